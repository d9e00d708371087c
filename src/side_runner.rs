//! Asks the engine for more than the document's own run, in another worker, so that editing never waits.

use crate::connection::Connection;
use leptos::prelude::*;
use streamlanes_model::{Job, Trace};
use streamlanes_protocol::{Answer, Inquiry, JobId, News, Reply, Request};

type Done = Box<dyn FnOnce(Result<News, String>)>;

/// The worker starts with the first request, and ends with the reactive owner of this.
#[derive(Clone, Copy)]
pub struct SideRunner(StoredValue<Link, LocalStorage>);

#[derive(Default)]
struct Link {
    connection: Option<Connection>,
    id: JobId,
    done: Option<Done>,
}

impl SideRunner {
    pub fn new() -> Self {
        Self(StoredValue::new_local(Link::default()))
    }

    /// Heavy work is estimated. An error is a whole sentence.
    pub fn run(self, job: Job, done: impl FnOnce(Result<Trace, String>) + 'static) {
        let request = |id| Request::Run { id, job: Box::new(job), compute_everything: false };
        self.ask(request, |news| {
            done(news.and_then(|news| match news {
                News::Finished(trace) => Ok(*trace),
                _ => Err("It does not compile.".into()),
            }));
        });
    }

    /// As [`Self::run`], for the times alone. Another GPU may then need no run of its own.
    pub fn time(self, job: Job, done: impl FnOnce(Result<Trace, String>) + 'static) {
        self.inquire(job, Inquiry::Timeline, |answer| {
            done(answer.and_then(|answer| match answer {
                Answer::Timeline(trace) => Ok(*trace),
                _ => Err(String::new()),
            }));
        });
    }

    pub fn inquire(self, job: Job, inquiry: Inquiry, done: impl FnOnce(Result<Answer, String>) + 'static) {
        let request = |id| Request::Inquire { id, job: Box::new(job), inquiry: Box::new(inquiry) };
        self.ask(request, |news| {
            done(news.and_then(|news| match news {
                News::Answer(answer) => Ok(*answer),
                _ => Err("It does not compile.".into()),
            }));
        });
    }

    /// Cuts the request under way short. Its `done` gets what there is so far.
    pub fn stop(self) {
        self.0.with_value(|link| link.connection.as_ref().map(|it| it.post(&Request::Stop)));
    }

    /// As [`Self::cancel`], but keeps the worker for the next request.
    pub fn forget(self) {
        if self.0.write_value().done.take().is_some() {
            self.stop();
        }
    }

    /// `done` gets the last reply. This replaces any request under way, whose `done` is never called.
    pub fn ask(
        self,
        request: impl FnOnce(JobId) -> Request,
        done: impl FnOnce(Result<News, String>) + 'static,
    ) {
        let posted = (|| {
            let mut link = self.0.write_value();
            link.id += 1;
            link.done = Some(Box::new(done) as Done);
            let request = request(link.id);
            let connection = match &mut link.connection {
                Some(connection) => connection,
                empty => empty.insert(Connection::open(move |reply| self.receive(reply))?),
            };
            connection.post(&request)
        })();
        if posted.is_err() {
            self.receive(Err("this browser would not start another Web Worker".into()));
        }
    }

    /// Ends the request under way, and its worker.
    pub fn cancel(self) {
        self.0.update_value(|link| (link.connection, link.done) = (None, None));
    }

    fn receive(self, reply: Result<Reply, String>) {
        let outcome = match reply {
            Ok(reply) if reply.id != self.0.with_value(|link| link.id) => return,
            Ok(Reply { news: News::Accepted | News::Progress(_), .. }) => return,
            Ok(reply) => Ok(reply.news),
            Err(reason) => {
                self.0.update_value(|link| link.connection = None);
                Err(format!("The engine failed ({reason})."))
            }
        };
        let done = self.0.write_value().done.take();
        if let Some(done) = done {
            done(outcome);
        }
    }
}
