//! Stepping through the host's code, or one GPU thread's, with the timeline following.

mod controls;
mod editor_marks;
mod questions;
mod variables;

pub use controls::{controls, index_text, launch_name, start_button};
pub use editor_marks::keep_marks_up_to_date;
pub use questions::{Questions, Topic};
pub use variables::variables;

use crate::{
    runner::{Runner, Status},
    state::State,
    timeline::Viewer,
};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_debugging::{Answer, Moment, Motion, Move, Question, Stop, Subject};
use streamlanes_model::{Ending, Job, SourceLocation, Time};

/// In the context.
#[derive(Clone, Copy)]
pub struct Debugger {
    state: State,
    viewer: Viewer,
    pub questions: Questions,
    /// The run on screen is the document's, and may be looked into.
    pub is_ready: Memo<bool>,
    pub breakpoints: RwSignal<Vec<SourceLocation>>,
    /// `None` unless something is being stepped.
    subject: RwSignal<Option<Subject>>,
    position: RwSignal<Position>,
    /// The job whose host code is to be stepped as soon as its run is on screen.
    wanted: StoredValue<Option<Arc<Job>>>,
}

#[derive(Clone, Default, PartialEq)]
enum Position {
    #[default]
    Starting,
    /// With the stop before it.
    At(Arc<Stop>, Option<Arc<Stop>>),
    /// The subject runs none of the user's lines.
    Nowhere,
}

impl Debugger {
    pub fn start(state: State, runner: Runner, viewer: Viewer) -> Self {
        let is_ready = Memo::new(move |_| {
            let has_ended = matches!(runner.status.get(), Status::Finished | Status::Died(_));
            let is_shown = state.trace.read().is_some() && !runner.stale.get() && !state.concealed.get();
            has_ended && is_shown && !state.is_capture.get()
        });
        let debugger = Self {
            state,
            viewer,
            questions: Questions::new(state),
            is_ready,
            breakpoints: state.per_document(Vec::new()),
            subject: RwSignal::new(None),
            position: RwSignal::default(),
            wanted: StoredValue::default(),
        };
        Effect::new(move || {
            state.job.track();
            is_ready.track();
            untrack(|| debugger.close());
            let wanted = debugger.wanted.write_value().take();
            if wanted.is_some_and(|job| job == state.job.get_untracked()) {
                debugger.step_through_host();
            }
        });
        debugger
    }

    pub fn stop(self) -> Option<Arc<Stop>> {
        if let Position::At(stop, _) = self.position.get() { Some(stop) } else { None }
    }

    /// The moment that the playhead stands for. Many steps of the host may have one time.
    pub fn moment(self) -> Option<Moment> {
        let trace = self.state.trace.get()?;
        let playhead = self.state.playhead.get();
        let is_at_step =
            |stop: &Arc<Stop>| playhead == Some(stop.time) && self.subject.get() == Some(Subject::Host);
        if let Some(stop) = self.stop().filter(is_at_step) {
            return Some(Moment::HostStep(stop.step));
        }
        let end = if matches!(trace.ending, Ending::Stopped { .. }) { trace.end } else { Time::MAX };
        Some(Moment::Time { time: playhead.unwrap_or(end), is_estimate: trace.estimated })
    }

    pub fn step_through_host(self) {
        let is_ready = self.is_ready.get_untracked();
        self.wanted.set_value((!is_ready).then(|| self.state.job.get_untracked()));
        if is_ready {
            self.step_through(Subject::Host, Motion::Start);
        }
    }

    pub fn step_through(self, subject: Subject, motion: Motion) {
        self.questions.withdraw(Topic::Step);
        self.subject.set(Some(subject));
        self.position.set(Position::Starting);
        self.make(motion);
    }

    /// Moves wait their turn, and each starts where the one before has ended.
    fn make(self, motion: Motion) {
        let Some(subject) = self.subject.get_untracked() else { return };
        let question = move || {
            let from = untrack(|| self.stop()).map_or(0, |stop| stop.step);
            Question::Step(subject, Move { from, motion, breakpoints: self.breakpoints.get_untracked() })
        };
        self.questions.ask(Topic::Step, question, move |answer| match answer {
            Answer::Step(Some(stop)) => self.arrive(stop),
            _ => self.position.set(Position::Nowhere),
        });
    }

    fn arrive(self, stop: Stop) {
        self.viewer.seek(stop.time as f64);
        untrack(|| self.viewer.bring_into_view(stop.time));
        self.state.reveal.set(stop.lines.first().map(|line| (line.clone(), 0)));
        self.position.set(Position::At(Arc::new(stop), untrack(|| self.stop())));
    }

    fn close(self) {
        if self.subject.get_untracked().is_some() {
            self.questions.withdraw(Topic::Step);
            self.subject.set(None);
            self.position.set(Position::Starting);
        }
    }
}
