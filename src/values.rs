//! The Values tab: any element of any buffer at the playhead, and who wrote it.

mod picture;
mod tab;
mod writers;

pub use tab::tab;

use crate::{
    debugger::{Debugger, Topic},
    shell::Panes,
    state::State,
};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_debugging::{self as debugging, Answer, Moment, Number, Question, View, Writers};
use streamlanes_model::{BufferId, BufferRange, OperationKind, Trace};

/// How many elements are listed at once.
const PAGE: u64 = 64;

/// In the context, so that the tab keeps its place while another is shown.
#[derive(Clone, Copy)]
pub struct Values {
    state: State,
    debugger: Debugger,
    panes: Panes,
    /// Notified when the tab should come to the front.
    pub wanted: Trigger,
    /// The buffer, and an offset into the selected element.
    chosen: RwSignal<Option<(BufferId, u64)>>,
    read_as: RwSignal<Option<Number>>,
    /// Set while the picture is shown, as [`View::picture_row`].
    picture_row: RwSignal<Option<u64>>,
    /// With the moment that each is about.
    shown: RwSignal<Option<(Arc<debugging::Values>, Moment)>>,
    writers: RwSignal<Option<(Arc<Writers>, Moment)>>,
}

impl Values {
    pub fn start(state: State, debugger: Debugger, panes: Panes) -> Self {
        let values = Self {
            state,
            debugger,
            panes,
            wanted: Trigger::new(),
            chosen: state.per_document(None),
            read_as: state.per_document(None),
            picture_row: state.per_document(None),
            shown: RwSignal::new(None),
            writers: RwSignal::new(None),
        };
        // They belong to one run.
        Effect::new(move || {
            state.trace.track();
            if values.shown.read_untracked().is_some() {
                debugger.questions.withdraw(Topic::Writers);
                values.shown.set(None);
                values.writers.set(None);
            }
        });
        values
    }

    /// Opens the tab at an element.
    pub fn show(self, range: BufferRange) {
        self.select(range.buffer, range.offset);
        self.panes.side.set(true);
        self.wanted.notify();
    }

    fn select(self, buffer: BufferId, offset: u64) {
        if untrack(|| self.selection()).is_some_and(|(old, _)| old != buffer) {
            self.read_as.set(None);
            self.picture_row.update(|row| *row = row.and(Some(0)));
        }
        self.debugger.questions.withdraw(Topic::Writers);
        self.writers.set(None);
        self.chosen.set(Some((buffer, offset)));
    }

    fn select_element(self, index: u64) {
        if let Some(shown) = untrack(|| self.current()) {
            self.select(shown.buffer, index.min(shown.length.saturating_sub(1)) * shown.element_bytes);
        }
    }

    fn selection(self) -> Option<(BufferId, u64)> {
        let trace = self.state.trace.get()?;
        let fits = |&(buffer, offset): &(BufferId, u64)| {
            trace.buffers.get(buffer as usize).is_some_and(|it| offset <= it.bytes)
        };
        self.chosen.get().filter(fits).or_else(|| Some((first_of_interest(&trace)?, 0)))
    }

    /// What is known of the selected buffer.
    fn current(self) -> Option<Arc<debugging::Values>> {
        let (buffer, _) = self.selection()?;
        self.shown.get().map(|(shown, _)| shown).filter(|shown| shown.buffer == buffer)
    }

    fn selected_index(self) -> Option<u64> {
        let shown = self.current()?;
        Some((self.selection()?.1 / shown.element_bytes).min(shown.length.checked_sub(1)?))
    }

    /// Keeps what is shown up to date, for as long as the calling part of the page exists.
    fn follow_playhead(self) {
        let wanted = Memo::new(move |_| {
            let (buffer, offset) = self.selection()?;
            let moment = self.debugger.moment()?;
            // Until the size of an element is known, this is a guess.
            let index = offset / self.current().map_or(4, |shown| shown.element_bytes);
            let read_as = self.read_as.get();
            let picture_row = self.picture_row.get();
            let view = View { buffer, read_as, first: index / PAGE * PAGE, count: PAGE, picture_row };
            self.debugger.is_ready.get().then_some((view, moment))
        });
        Effect::new(move || {
            self.state.trace.track();
            let Some((view, moment)) = wanted.get() else { return };
            let done = move |answer| {
                if let Answer::Values(values) = answer {
                    self.shown.set(values.map(|values| (Arc::new(values), moment)));
                }
            };
            self.debugger.questions.skip(Topic::Values);
            self.debugger.questions.ask(Topic::Values, move || Question::Values(view, moment), done);
        });
    }

    fn ask_who_wrote(self) -> Option<()> {
        let (shown, index, moment) =
            untrack(|| Some((self.current()?, self.selected_index()?, self.debugger.moment()?)))?;
        let range = BufferRange {
            buffer: shown.buffer,
            offset: index * shown.element_bytes,
            bytes: shown.element_bytes,
        };
        let done = move |answer| {
            if let Answer::Writers(writers) = answer {
                self.writers.set(Some((Arc::new(writers), moment)));
            }
        };
        self.debugger.questions.skip(Topic::Writers);
        self.debugger.questions.ask(Topic::Writers, move || Question::Writers(range, moment), done);
        Some(())
    }
}

/// The one that a kernel writes first, if any.
fn first_of_interest(trace: &Trace) -> Option<BufferId> {
    let kernels = trace.operations.iter().filter(|it| matches!(it.kind, OperationKind::Kernel { .. }));
    let written = kernels.flat_map(|kernel| &kernel.writes).map(|range| range.buffer).next();
    written.or((!trace.buffers.is_empty()).then_some(0))
}
