//! Keeps the engine's worker running the newest job, and puts its replies into the state.

use crate::connection::Connection;
use crate::{
    keeping::suspect,
    state::{Highlight, State},
};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_model::{Ending, Trace};
use streamlanes_protocol::{JobId, News, Progress, Reply, Request};

/// Milliseconds of quiet before a program that is being typed runs.
const TYPING_PAUSE: u32 = 400;
/// A worker that has not answered after this many milliseconds is stuck in one step, and is replaced.
const PATIENCE: u32 = 2500;

#[derive(Clone, PartialEq)]
pub enum Status {
    Running,
    Finished,
    /// The job does not compile; see [`State::diagnostics`].
    Refused,
    /// The worker was lost, with the reason. The trace is its last snapshot, if any.
    Died(String),
}

#[derive(Clone, Copy)]
pub struct Runner {
    state: State,
    pub status: RwSignal<Status>,
    pub progress: RwSignal<Option<Progress>>,
    /// The trace is that of an earlier job.
    pub stale: RwSignal<bool>,
    link: StoredValue<Link, LocalStorage>,
}

#[derive(Default)]
struct Link {
    worker: Option<Connection>,
    id: JobId,
    /// The pause before a run, or the patience for an answer.
    timer: Option<Timeout>,
    /// Whether the worker has been told of the job `id`.
    sent: bool,
    stopping: bool,
}

impl Runner {
    pub fn start(state: State) -> Self {
        let runner = Self {
            state,
            status: RwSignal::new(Status::Running),
            progress: RwSignal::default(),
            stale: RwSignal::new(false),
            link: StoredValue::new_local(Link::default()),
        };
        Effect::new(move |last_opened: Option<u32>| {
            state.job.track();
            let opened = state.opened.get();
            if last_opened != Some(opened) {
                state.trace.set(None);
                state.diagnostics.set(Vec::new());
            }
            if state.document.read_untracked().textbook().is_some() {
                runner.link.update_value(|link| *link = Link { id: link.id, ..Link::default() });
                runner.status.set(Status::Finished);
                return opened;
            }
            let typed = last_opened == Some(opened) && state.document.read_untracked().scenario().is_none();
            if last_opened.is_none() && suspect::is(&state.job.get_untracked()) {
                runner
                    .status
                    .set(Status::Died("This stopped the engine last time, so it was not run again.".into()));
            } else if typed {
                runner.begin();
                runner.after(TYPING_PAUSE, move || runner.send_job(false));
            } else {
                runner.run(false);
            }
            opened
        });
        window_event_listener_untyped("pagehide", move |_| {
            if runner.status.get_untracked() == Status::Running {
                suspect::clear();
            }
        });
        runner
    }

    /// Runs the current job afresh. Unless it is to `compute_everything`, heavy work is estimated.
    pub fn run(self, compute_everything: bool) {
        self.begin();
        self.send_job(compute_everything);
    }

    pub fn stop(self) {
        suspect::clear();
        if self.link.with_value(|link| link.sent) {
            self.link.update_value(|link| link.stopping = true);
            self.post(&Request::Stop);
            self.after(PATIENCE, move || self.abandon("You pressed Stop.".into()));
        } else {
            self.abandon("You pressed Stop.".into());
        }
    }

    fn begin(self) {
        self.link.update_value(|link| (link.id, link.sent, link.stopping) = (link.id + 1, false, false));
        self.status.set(Status::Running);
        self.progress.set(None);
        self.stale.set(true);
    }

    fn send_job(self, compute_everything: bool) {
        let job = Box::new((*self.state.job.get_untracked()).clone());
        let (id, loaded) =
            self.link.with_value(|link| (link.id, link.worker.as_ref().is_some_and(|w| w.loaded)));
        self.link.update_value(|link| (link.sent, link.timer) = (true, None));
        suspect::mark(&job);
        self.post(&Request::Run { id, job, compute_everything });
        if loaded {
            self.after(PATIENCE, move || {
                self.link.update_value(|link| link.worker = None);
                self.send_job(compute_everything);
            });
        }
    }

    fn after(self, milliseconds: u32, action: impl FnOnce() + 'static) {
        self.link.update_value(|link| link.timer = Some(Timeout::new(milliseconds, action)));
    }

    fn post(self, request: &Request) {
        let posted = (|| {
            let mut link = self.link.write_value();
            let connection = match &mut link.worker {
                Some(connection) => connection,
                empty => empty.insert(Connection::open(move |reply| match reply {
                    Ok(reply) => self.receive(reply),
                    Err(reason) => self.lose_worker(&reason),
                })?),
            };
            connection.post(request)
        })();
        if posted.is_err() {
            self.abandon("This browser would not start the engine's Web Worker.".into());
        }
    }

    fn lose_worker(self, reason: &str) {
        let (sent, unanswered) =
            self.link.with_value(|link| (link.sent, link.timer.is_some() && !link.stopping));
        if unanswered {
            // It died of an earlier job. The timer will give the newest one to a fresh worker.
            self.link.update_value(|link| link.worker = None);
        } else if sent {
            self.abandon(format!("The engine failed ({reason}). Your work is safe."));
        }
    }

    /// Gives up on the worker and keeps what it had sent. The next job starts another.
    fn abandon(self, reason: String) {
        self.link.update_value(|link| *link = Link { id: link.id, ..Link::default() });
        if !self.stale.get_untracked()
            && let Some(trace) = self.state.trace.get_untracked()
        {
            let ending = Ending::Stopped { reason: reason.clone() };
            self.state.trace.set(Some(Arc::new(Trace { ending, ..(*trace).clone() })));
        }
        self.status.set(Status::Died(reason));
    }

    fn receive(self, reply: Reply) {
        let last = matches!(reply.news, News::Finished(_) | News::Refused(_));
        {
            let mut link = self.link.write_value();
            if let Some(connection) = &mut link.worker {
                connection.loaded = true;
            }
            if reply.id != link.id {
                return;
            }
            if last || !link.stopping {
                link.timer = None;
            }
        }
        if last {
            suspect::clear();
        }
        match reply.news {
            News::Accepted | News::Answer(_) | News::Key(_) | News::Marks(_) => {}
            News::Progress(progress) => self.progress.set(Some(progress)),
            News::Snapshot(trace) => self.show(*trace),
            News::Refused(diagnostics) => {
                self.state.diagnostics.set(diagnostics);
                self.status.set(Status::Refused);
            }
            News::Finished(trace) => {
                self.show(*trace);
                self.status.set(Status::Finished);
            }
        }
    }

    fn show(self, mut trace: Trace) {
        let state = self.state;
        if let Some(generated) = state.generated.get_untracked() {
            generated.relabel(&mut trace);
        }
        // Operations are numbered in issue order, so after an edit a number may mean another one.
        for highlight in [state.hover, state.selection] {
            let name = |trace: &Trace| match *highlight.read_untracked() {
                Highlight::Operation(id) => trace.operations.get(id as usize).map(|it| it.label.clone()),
                Highlight::HostSpan(id) => trace.host.get(id as usize).map(|it| it.name.clone()),
                _ => None,
            };
            if state.trace.get_untracked().and_then(|old| name(&old)) != name(&trace) {
                highlight.set(Highlight::None);
            }
        }
        if matches!(*state.selection.read_untracked(), Highlight::Gap(_)) {
            state.selection.set(Highlight::None);
        }
        if *state.diagnostics.read_untracked() != trace.diagnostics {
            state.diagnostics.set(trace.diagnostics.clone());
        }
        self.stale.set(false);
        state.trace.set(Some(Arc::new(trace)));
    }
}
