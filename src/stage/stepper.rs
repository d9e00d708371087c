//! Which of the teacher's steps is shown.
//!
//! A slide keeps [`Stepper::position`], and gives it to [`Stepper::open_at`] right after it has opened
//! its document. [`Stepper::pass_on_to`] lets the clicker go on to the neighbouring slides.

use crate::{state::State, views::Views};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_model::{Job, OperationId, StackId, Trace};
use streamlanes_present::steps::{Happening, Moment, Steps};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Nothing of the run is shown, so that it can be predicted.
    Before,
    /// An index into the run's steps, or into the textbook scheduler's turns.
    Step(usize),
    /// The whole run is shown.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

/// Where a slide opened its document. It lapses when that is edited or another is opened.
struct Cue {
    opened: u32,
    job: Arc<Job>,
    position: Position,
}

/// In the context.
#[derive(Clone, Copy)]
pub struct Stepper {
    state: State,
    views: Views,
    /// Worked out only when it is read.
    pub run: Memo<Option<(Arc<Trace>, Arc<Steps>)>>,
    /// `None` unless the position is a step.
    pub current: RwSignal<Option<usize>>,
    /// The run is under way, so its steps cannot be counted yet.
    running: Signal<bool>,
    cue: StoredValue<Option<Cue>>,
    beyond: RwSignal<Option<Callback<Direction>>>,
}

impl Stepper {
    pub fn start(state: State, running: Signal<bool>) -> Self {
        let run =
            move |_: Option<&_>| state.trace.get().map(|trace| (trace.clone(), Arc::new(Steps::new(&trace))));
        let stepper = Self {
            state,
            views: expect_context(),
            run: Memo::new_with_compare(run, |_, _| true),
            current: state.per_document(None),
            running,
            cue: StoredValue::new(None),
            beyond: RwSignal::new(None),
        };
        // A step can be chosen before its run has come, and may then turn out not to exist.
        Effect::new(move || {
            let Some(index) = stepper.current.get() else { return };
            if index < stepper.count() {
                state.playhead.set(stepper.step_moment().map(|moment| moment.time));
            } else if !running.get() {
                untrack(|| stepper.go_to(Position::After));
            }
        });
        stepper
    }

    pub fn position(self) -> Position {
        match self.current.get() {
            Some(index) => Position::Step(index),
            None if self.state.concealed.get() => Position::Before,
            None => Position::After,
        }
    }

    /// Only a presenter hides and reveals results in this way: a student's wait for an answer.
    pub fn go_to(self, position: Position) {
        self.current.set(if let Position::Step(index) = position { Some(index) } else { None });
        self.state.playhead.set(None);
        if self.state.presenting.get_untracked() {
            self.state.concealed.set(position != Position::After);
        }
    }

    /// As [`Self::go_to`], for a document that has just been opened. It then neither plays nor is hidden
    /// by itself, Present leaves its panes as they are, and going back from here leaves the slide.
    pub fn open_at(self, position: Position) {
        let opened = self.state.opened.get_untracked();
        let job = self.state.job.get_untracked();
        self.cue.set_value(Some(Cue { opened, job, position }));
        self.go_to(position);
    }

    /// The position given to [`Self::open_at`], while that document is open and unchanged.
    pub fn cue(self) -> Option<Position> {
        let opened = self.state.opened.get_untracked();
        let job = self.state.job.get_untracked();
        let cue = self.cue.read_value();
        cue.as_ref().filter(|cue| cue.opened == opened && cue.job == job).map(|cue| cue.position)
    }

    /// Calls `turn` when the clicker is pressed and the steps have run out, until the part of the page
    /// that is being built is removed. Meanwhile the clicker also works outside Present.
    pub fn pass_on_to(self, turn: impl Fn(Direction) + Send + Sync + 'static) {
        self.beyond.set(Some(Callback::new(turn)));
        on_cleanup(move || self.beyond.set(None));
    }

    pub fn passes_on(self) -> bool {
        self.beyond.read_untracked().is_some()
    }

    /// One press of the clicker.
    pub fn step(self, direction: Direction) {
        let next = untrack(|| self.neighbour(direction));
        match (next, self.beyond.get_untracked()) {
            (Some(position), _) => self.go_to(position),
            (None, Some(turn)) => turn.run(direction),
            (None, None) => {}
        }
    }

    /// `None` where the steps run out.
    fn neighbour(self, direction: Direction) -> Option<Position> {
        if self.is_held_back() {
            return None;
        }
        let is_lecture = self.state.presenting.get() || self.passes_on();
        // On the stage the last step looks just as the end does, and a press must not seem to do nothing.
        let distinct = self.count().saturating_sub(usize::from(is_lecture && self.is_on_stage()));
        let count = if self.running.get() { usize::MAX } else { distinct };
        let step_or_end = |index| if index < count { Position::Step(index) } else { Position::After };
        let position = self.position();
        if direction == Direction::Back && self.passes_on() && self.cue() == Some(position) {
            return None;
        }
        if let Some(time) = self.state.playhead.get().filter(|_| self.current.get().is_none()) {
            let passed = self.run.get()?.1.index_at(time);
            return Some(match direction {
                Direction::Forward => step_or_end(passed.map_or(0, |index| index + 1)),
                Direction::Back => step_or_end(passed.unwrap_or(0)),
            });
        }
        let opening = self.state.presenting.get().then_some(Position::Before);
        match (position, direction) {
            (Position::Before, Direction::Forward) => Some(step_or_end(0)),
            (Position::Before, Direction::Back) => None,
            (Position::Step(index), Direction::Forward) => Some(step_or_end(index + 1)),
            (Position::Step(index), Direction::Back) => index.checked_sub(1).map(Position::Step).or(opening),
            // A clicker pressed once too often should not start all over.
            (Position::After, Direction::Forward) => (!is_lecture).then(|| step_or_end(0)),
            (Position::After, Direction::Back) => distinct.checked_sub(1).map(Position::Step).or(opening),
        }
    }

    pub fn is_on_stage(self) -> bool {
        self.views.shows_stage() && self.state.document.read().textbook().is_none()
    }

    /// A student has a question to answer first.
    pub fn is_held_back(self) -> bool {
        self.state.concealed.get() && !self.state.presenting.get()
    }

    pub fn count(self) -> usize {
        match self.state.document.read().textbook() {
            Some(table) => table.schedule().slices.len(),
            None => self.run.read().as_ref().map_or(0, |(_, steps)| steps.list.len()),
        }
    }

    fn step_moment(self) -> Option<Moment> {
        let index = self.current.get().filter(|_| self.state.document.read().textbook().is_none())?;
        Some(self.run.get()?.1.list.get(index)?.moment)
    }

    /// The step that is shown, or else the last one before the playhead or the end.
    pub fn latest(self) -> Option<usize> {
        let (_, steps) = self.run.get()?;
        match (self.position(), self.state.playhead.get()) {
            (Position::Step(index), _) => (index < steps.list.len()).then_some(index),
            (_, Some(time)) => steps.index_at(time),
            (Position::Before, None) => None,
            (Position::After, None) => steps.list.len().checked_sub(1),
        }
    }

    pub fn moment(self) -> Moment {
        let Some((_, steps)) = self.run.get() else { return Moment::OPENING };
        match self.state.playhead.get().filter(|_| self.current.get().is_none()) {
            Some(time) => steps.moment_at(time),
            None => self.latest().map_or(Moment::OPENING, |index| steps.list[index].moment),
        }
    }

    /// The operations that start in the step that is shown.
    pub fn begun(self) -> Vec<OperationId> {
        let step = self.current.get().and_then(|index| self.run.get()?.1.list.get(index).cloned());
        match step.map(|step| step.happening) {
            Some(Happening::Events { started, .. }) => started,
            _ => Vec::new(),
        }
    }

    /// Where in the code the step's call is made, if the step is a call.
    pub fn call(self) -> Option<StackId> {
        let index = self.current.get()?;
        let (trace, steps) = self.run.get()?;
        let Happening::Call(span) = steps.list.get(index)?.happening else { return None };
        Some(trace.host[span as usize].stack)
    }
}
