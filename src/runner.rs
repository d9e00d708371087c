//! Keeps the engine's worker running the newest job, and puts its replies into the state.

use crate::{
    connection::Connection,
    disposal,
    full_run::FullRun,
    hold,
    origin::Origin,
    signals::SetIfNew,
    state::{Highlight, State},
    storage::suspect,
    widgets::fetch,
};
use gloo_timers::callback::Timeout;
use leptos::{prelude::*, task::spawn_local};
use std::sync::Arc;
use streamlanes_analysis::Assessment;
use streamlanes_model::{Ending, Job, Progress, Trace};
use streamlanes_protocol::{JobId, News, Reply, Request};
use streamlanes_scenario::examples;

/// The engine's last reply for the first example, as tools/opening.ts got it when the site was built.
const OPENING_URL: &str = "assets/opening.bin";
/// Milliseconds for which the opening's timeline has the page and the network to itself.
const OPENING_PAUSE: u32 = 250;
/// Milliseconds of quiet before a program that is being typed runs.
const TYPING_PAUSE: u32 = 400;
/// Milliseconds after which a run is no longer over in a blink, so that the last one must make way.
const BLINK: u32 = 300;
/// A worker that has not answered after this many milliseconds is stuck in one step, and is replaced.
const PATIENCE: u32 = 2500;
/// A run reports ten times a second. One that is silent for this many milliseconds has lost its worker.
const SILENCE: u32 = 30_000;
/// Replies to this job are ignored, as the page's own are numbered from 1.
const REHEARSAL: JobId = 0;
const STOPPED: &str = "You pressed Stop.";
const SUSPECTED: &str = "This may have stopped the engine last time, so it was not run again.";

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
    /// The run under way is taking long enough to be noticed.
    pub is_slow: RwSignal<bool>,
    /// A scenario has been edited, and its timeline is a blink away. What would only delay that can wait.
    pub is_awaited: Memo<bool>,
    pub full_run: FullRun,
    /// The worker has answered, so silence no longer means that it is still being fetched.
    pub loaded: RwSignal<bool>,
    /// The first example's timeline is on its way or just shown, and nothing else should take the network.
    pub opening: RwSignal<bool>,
    link: StoredValue<Link, LocalStorage>,
}

#[derive(Default)]
struct Link {
    worker: Option<Connection>,
    id: JobId,
    stage: Stage,
    /// The pause before a run, or the patience for an answer.
    timer: Option<Timeout>,
    /// The job that [`Runner::hurry`] has sent before the effect that follows jobs has seen it.
    hurried: Option<Arc<Job>>,
}

/// How far the worker has come with the newest job.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// It has not been sent, or is done.
    #[default]
    Idle,
    /// Sent to a worker that may still be busy with an earlier job.
    Queued,
    Taken,
    Stopping,
}

impl Runner {
    pub fn start(state: State) -> Self {
        let is_opening = **state.document.read_untracked() == examples()[0].document;
        let status = RwSignal::new(Status::Running);
        let [stale, is_slow, loaded] = [false; 3].map(RwSignal::new);
        let is_awaited = Memo::new(move |_| {
            let is_quick = status.get() == Status::Running && stale.get() && !is_slow.get() && loaded.get();
            is_quick && state.generated.read().is_some() && state.trace.read().is_some()
        });
        let runner = Self {
            state,
            status,
            progress: RwSignal::default(),
            stale,
            is_slow,
            is_awaited,
            full_run: FullRun::new(),
            loaded,
            opening: RwSignal::new(is_opening),
            link: StoredValue::new_local(Link::default()),
        };
        hold::exempt_effect(move |last_opened: Option<u32>| {
            state.job.track();
            // A copy's name is not in the code, but the trace shows it.
            state.generated.track();
            let opened = state.opened.get();
            let hurried = runner.link.write_value().hurried.take();
            if last_opened != Some(opened) {
                forget_run(state);
            } else if hurried.is_some_and(|job| Arc::ptr_eq(&job, &state.job.read_untracked())) {
                return opened;
            }
            let capture = state.capture.get();
            if let Some(replay) = &capture {
                runner.begin();
                runner.show_shared(replay.trace.clone(), replay.assessment.clone());
            }
            if capture.is_some() || state.document.read_untracked().textbook().is_some() {
                runner.disconnect();
                runner.full_run.stop();
                runner.status.set(Status::Finished);
                return opened;
            }
            let typed = last_opened == Some(opened) && state.document.read_untracked().scenario().is_none();
            if last_opened.is_none() && is_opening {
                runner.show_opening();
            } else if last_opened.is_none() && suspect::is(&state.job.get_untracked()) {
                runner.status.set(Status::Died(SUSPECTED.into()));
            } else if typed {
                runner.begin();
                runner.after(TYPING_PAUSE, move || runner.send_job());
            } else {
                runner.run();
            }
            opened
        });
        // web/boot.ts waits for this before it fetches the rest of the site.
        let has_network_to_spare = Memo::new(move |was: Option<&bool>| {
            was == Some(&true) || loaded.get() || status.get() != Status::Running
        });
        Effect::new(move |_| {
            let event =
                web_sys::Event::new("streamlanes-started").ok().filter(|_| has_network_to_spare.get())?;
            window().dispatch_event(&event).ok()
        });
        disposal::dispose_of_old(state.trace);
        window_event_listener_untyped("pagehide", move |_| {
            if runner.status.get_untracked() == Status::Running {
                suspect::clear();
            }
        });
        runner
    }

    /// Runs the current job afresh. Heavy work is estimated first.
    pub fn run(self) {
        self.begin();
        self.send_job();
    }

    /// Has the worker start on the scenario that `edit` leaves at once, and not after the page has redrawn.
    pub fn hurry(self, edit: impl FnOnce()) {
        let state = self.state;
        let before = self.state.job.get_untracked();
        edit();
        let job = state.job.get_untracked();
        if state.generated.read_untracked().is_some() && job != before {
            self.run();
            self.link.write_value().hurried = Some(job);
        }
    }

    /// Replaces the estimate that is shown with the true run, once that has been computed.
    pub fn compute_everything(self) {
        self.full_run.start(self.job(), move |trace, assessment| {
            self.show(trace, assessment);
            self.status.set(Status::Finished);
        });
    }

    pub fn stop(self) {
        suspect::clear();
        if self.progress.read_untracked().is_none() {
            // The worker is still loading or compiling, so it has nothing to keep and may not listen.
            return self.abandon(STOPPED.into());
        }
        self.link.update_value(|link| link.stage = Stage::Stopping);
        self.progress.update(|progress| {
            progress.iter_mut().for_each(|it| (it.activity, it.fraction) = ("Stopping".into(), None))
        });
        self.post(&Request::Stop);
        self.after(PATIENCE, move || self.abandon(STOPPED.into()));
    }

    fn begin(self) {
        self.link.update_value(|link| (link.id, link.stage, link.timer) = (link.id + 1, Stage::Idle, None));
        self.full_run.stop();
        self.is_slow.set_if_new(false);
        self.status.set(Status::Running);
        self.progress.set_if_new(None);
        self.stale.set(true);
    }

    /// Shows the first example without waiting for the engine, which is most of the site's size.
    fn show_opening(self) {
        self.begin();
        let id = self.link.with_value(|link| link.id);
        spawn_local(async move {
            let reply = fetch(OPENING_URL).await.and_then(|bytes| Reply::decode(&bytes).ok());
            Timeout::new(OPENING_PAUSE, move || self.opening.set(false)).forget();
            if self.link.with_value(|link| link.id != id) || self.status.get_untracked() != Status::Running {
                return;
            }
            let Some(Reply { news, .. }) = reply else { return self.send_job() };
            self.receive(Reply { id, news });
            // A browser compiles the engine as it is used, and the first edit should not wait for that.
            let job = self.job();
            self.after(OPENING_PAUSE, move || {
                self.post(&Request::Run { id: REHEARSAL, job, compute_everything: false })
            });
        });
    }

    fn job(self) -> Box<Job> {
        Box::new((*self.state.job.get_untracked()).clone())
    }

    fn send_job(self) {
        let id = self.link.with_value(|link| link.id);
        let job = self.job();
        let is_loaded = self.loaded.get_untracked();
        let stage = if is_loaded { Stage::Queued } else { Stage::Taken };
        self.link.update_value(|link| (link.stage, link.timer) = (stage, None));
        let is_blink = self.is_awaited.get_untracked();
        self.post(&Request::Show { id, job, compute_everything: false, is_short: is_blink });
        // An edit that is run in a blink cannot bring the tab down, and there may be many in a second.
        let mark = move || suspect::mark(&self.state.job.read_untracked());
        if !is_blink {
            mark();
        }
        let notice = move || {
            if self.link.with_value(|link| link.id == id) && self.status.get_untracked() == Status::Running {
                if is_blink {
                    mark();
                }
                self.is_slow.set(true);
            }
        };
        Timeout::new(BLINK, notice).forget();
        if is_loaded {
            self.after(PATIENCE, move || {
                self.disconnect();
                self.send_job();
            });
        }
    }

    /// Ends the worker. The next request starts another.
    fn disconnect(self) {
        self.link.update_value(|link| *link = Link { id: link.id, ..Link::default() });
        self.loaded.set(false);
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
                    Ok(reply) => {
                        if !self.loaded.get_untracked() {
                            self.loaded.set(true);
                        }
                        self.receive(reply);
                    }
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
        if matches!(self.link.with_value(|link| link.stage), Stage::Idle | Stage::Queued) {
            // It died of an earlier job, or of none. The timer will give any newer one to a fresh worker.
            self.link.update_value(|link| link.worker = None);
            self.loaded.set(false);
        } else if self.loaded.get_untracked() {
            self.abandon(format!("The engine failed ({reason}) and was restarted. Your work is safe."));
            // With nothing to stop, this only starts a worker.
            self.post(&Request::Stop);
        } else {
            suspect::clear();
            self.abandon(format!("The engine could not be loaded ({reason}). Check the connection."));
        }
    }

    /// Gives up on the worker and keeps what it had sent. The next job starts another.
    fn abandon(self, reason: String) {
        self.disconnect();
        if self.stale.get_untracked() {
            forget_run(self.state);
        } else if let Some(trace) = self.state.trace.get_untracked() {
            let ending = Ending::Stopped { reason: reason.clone() };
            self.state.trace.set(Some(Arc::new(Trace { ending, ..(*trace).clone() })));
        }
        self.status.set(Status::Died(reason));
    }

    fn receive(self, reply: Reply) {
        let (id, stage) = self.link.with_value(|link| (link.id, link.stage));
        if reply.id != id {
            return;
        }
        if matches!(reply.news, News::Shown { is_last: true, .. } | News::Refused(_)) {
            self.link.update_value(|link| (link.stage, link.timer) = (Stage::Idle, None));
            suspect::clear();
        } else if stage == Stage::Stopping {
            return;
        } else {
            self.link.update_value(|link| link.stage = Stage::Taken);
            self.after(SILENCE, move || self.lose_worker("it stopped answering"));
        }
        match reply.news {
            News::Progress(progress) => self.progress.set(Some(progress)),
            News::Refused(diagnostics) => {
                self.state.diagnostics.set(diagnostics);
                self.status.set(Status::Refused);
            }
            News::Shown { trace, assessment, is_last } => {
                let is_estimate = trace.estimated && !matches!(trace.ending, Ending::Stopped { .. });
                self.show(*trace, assessment);
                if is_last {
                    self.status.set(Status::Finished);
                }
                hold::end();
                if is_last && is_estimate {
                    self.compute_everything();
                }
            }
            _ => {}
        }
    }

    fn show(self, trace: Trace, assessment: Assessment) {
        self.show_shared(Arc::new(trace), Arc::new(assessment));
    }

    fn show_shared(self, trace: Arc<Trace>, assessment: Arc<Assessment>) {
        let state = self.state;
        let old_code = state.traced_code.get_value();
        let code = state.generated.get_untracked();
        // Operations are numbered in issue order, so after an edit a number may mean another one.
        for highlight in [state.hover, state.selection] {
            let Some(item) = highlight.read_untracked().item() else { continue };
            let old = state.trace.get_untracked().and_then(|old| Origin::of(item, &old, old_code.as_deref()));
            if old != Origin::of(item, &trace, code.as_deref()) {
                highlight.set(Highlight::None);
            }
        }
        state.traced_code.set_value(code);
        if matches!(*state.selection.read_untracked(), Highlight::Gap(_)) {
            state.selection.set(Highlight::None);
        }
        state.diagnostics.set_if_new(trace.diagnostics.clone());
        self.stale.set(false);
        state.assessment.set(assessment);
        state.trace.set(Some(trace));
    }
}

fn forget_run(state: State) {
    state.trace.set(None);
    state.assessment.set(Arc::default());
    state.diagnostics.set(Vec::new());
}
