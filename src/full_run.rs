//! Computes an estimated run in full, in a worker of its own, while the estimate stays on screen.

use crate::connection::Connection;
use crate::signals::SetIfNew;
use leptos::prelude::*;
use streamlanes_analysis::Assessment;
use streamlanes_model::{Ending, Job, Progress, Trace};
use streamlanes_protocol::{News, Reply, Request};

#[derive(Clone, PartialEq)]
pub enum Stage {
    Idle,
    Computing,
    /// With the reason, as a sentence.
    Failed(String),
}

#[derive(Clone, Copy)]
pub struct FullRun {
    pub stage: RwSignal<Stage>,
    /// How far it has come, and in how many seconds.
    pub progress: RwSignal<Option<(Progress, f64)>>,
    worker: StoredValue<Option<Connection>, LocalStorage>,
}

impl FullRun {
    pub fn new() -> Self {
        Self {
            stage: RwSignal::new(Stage::Idle),
            progress: RwSignal::default(),
            worker: StoredValue::new_local(None),
        }
    }

    pub fn start(self, job: Box<Job>, done: impl Fn(Trace, Assessment) + 'static) {
        self.stage.set(Stage::Computing);
        self.progress.set(None);
        // Loading and compiling say nothing about the speed, so the first report starts the clock.
        let started = std::cell::OnceCell::new();
        let receive = move |reply: Result<Reply, String>| match reply.map(|reply| reply.news) {
            Ok(News::Progress(progress)) => {
                let now = js_sys::Date::now();
                self.progress.set(Some((progress, (now - started.get_or_init(|| now)) / 1000.0)));
            }
            Ok(News::Shown { trace, assessment, is_last: true }) => match &trace.ending {
                Ending::Stopped { reason } => self.fail(reason),
                _ => {
                    self.stop();
                    done(*trace, assessment);
                }
            },
            Ok(_) => {}
            Err(reason) => self.fail(&reason),
        };
        let request = Request::Show { id: 0, job, compute_everything: true, is_short: false };
        match Connection::open(receive).and_then(|worker| worker.post(&request).map(|()| worker)) {
            Ok(worker) => self.worker.set_value(Some(worker)),
            Err(_) => self.fail("this browser would not start another Web Worker"),
        }
    }

    pub fn stop(self) {
        self.worker.set_value(None);
        self.stage.set_if_new(Stage::Idle);
    }

    fn fail(self, reason: &str) {
        self.worker.set_value(None);
        self.stage.set(Stage::Failed(format!("It could not be computed in full: {reason}.")));
    }
}
