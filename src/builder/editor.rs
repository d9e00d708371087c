//! What the builder's parts share: the scenario, the selection, and the way to change both.

use super::{drag::Drag, layout::Layout, press::Press, window::FIRST_ROWS};
use crate::hold;
use crate::runner::Runner;
use crate::signals::SetIfNew;
use crate::state::{Highlight, State};
use crate::timeline::Viewer;
use leptos::{html, prelude::*};
use std::{collections::BTreeSet, ops::Range, sync::Arc};
use streamlanes_model::{SourceLocation, Time};
use streamlanes_scenario::{Document, GENERATED_FILE, Scenario, Step, StepId, StreamId};

/// Storing an edit to more steps than this and drawing it would together be noticed.
const MANY_STEPS: usize = 200;

/// What the inspector shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Panel {
    Steps,
    Stream(StreamId),
    Buffers,
}

#[derive(Clone, Copy)]
pub struct Editor {
    pub state: State,
    pub runner: Runner,
    viewer: Viewer,
    pub scenario: Memo<Arc<Scenario>>,
    /// Of the scenario as the board shows it, which while dragging is as a drop would leave it.
    pub layout: Memo<Layout>,
    /// The rows in view, and some around them.
    pub window: RwSignal<Range<usize>>,
    /// The last is the one that the keyboard is on.
    pub selected: RwSignal<Vec<StepId>>,
    /// The card that had the focus last, which "Select all" leaves where it is.
    pub focused: RwSignal<Option<StepId>>,
    pub hovered: Memo<Vec<StepId>>,
    /// The steps that are under way at the playhead.
    pub running: Memo<BTreeSet<StepId>>,
    pub panel: RwSignal<Option<Panel>>,
    /// Which part of a long list the panel of buffers shows.
    pub buffer_page: RwSignal<usize>,
    /// The step that another will wait for, while that other is being chosen by key or click.
    pub linking: RwSignal<Option<StepId>>,
    pub press: RwSignal<Option<Press>>,
    /// The last press was a drag or a hold, so the click that may follow it means nothing.
    pub is_click_spent: StoredValue<bool>,
    pub drag: RwSignal<Option<Drag>>,
    /// In the window's pixels.
    pub pointer: RwSignal<(f64, f64)>,
    pub announcement: RwSignal<String>,
    /// The other place where a palette item can be dropped.
    pub timeline: crate::timeline::DropZone,
    pub palette: NodeRef<html::Header>,
    pub scroller: NodeRef<html::Div>,
    /// The area in which [`Layout`]'s rows and columns lie.
    pub sheet: NodeRef<html::Div>,
    /// The selection as last told to the other panes, to tell it from one made there.
    published: StoredValue<Highlight>,
}

impl Editor {
    pub fn new(state: State) -> Self {
        let scenario =
            Memo::new(move |_| Arc::new(state.document.read().scenario().cloned().unwrap_or_default()));
        let drag = RwSignal::new(None::<Drag>);
        let layout = Memo::new(move |_| {
            let ideal_units = state.document.read().settings.ideal_units;
            let preview = state.preview.get().filter(|_| drag.read().as_ref().is_some_and(Drag::rearranges));
            Layout::new(&preview.map_or_else(|| scenario.get(), Arc::new), ideal_units)
        });
        let editor = Self {
            state,
            runner: expect_context(),
            viewer: expect_context(),
            scenario,
            layout,
            window: RwSignal::new(FIRST_ROWS),
            selected: RwSignal::default(),
            focused: RwSignal::default(),
            hovered: Memo::new(move |_| steps_at(state, &state.hovered_lines.read())),
            running: running_steps(state),
            panel: RwSignal::default(),
            buffer_page: RwSignal::default(),
            linking: RwSignal::default(),
            press: RwSignal::default(),
            is_click_spent: StoredValue::default(),
            drag,
            pointer: RwSignal::default(),
            announcement: RwSignal::default(),
            timeline: expect_context(),
            palette: NodeRef::new(),
            scroller: NodeRef::new(),
            sheet: NodeRef::new(),
            published: StoredValue::default(),
        };
        editor.keep_selection_in_step();
        editor.show_what_is_undone();
        state.on_open(move || {
            editor.scroller.get_untracked().iter().for_each(|board| board.set_scroll_top(0))
        });
        editor
    }

    fn keep_selection_in_step(self) {
        let state = self.state;
        let is_ours = move || *state.selection.read_untracked() == *self.published.read_value();
        Effect::new(move || {
            state.selection.track();
            if !is_ours() {
                self.published.set_value(Highlight::None);
                self.selected.set(untrack(|| steps_at(state, &state.selected_lines.read())));
                self.reveal(false);
            }
        });
        // An edit or an undo moves the selected steps' lines, and may remove the steps.
        hold::exempt_effect(move || {
            state.generated.track();
            let scenario = self.scenario.get();
            let mut selected = self.selected.get_untracked();
            selected.retain(|id| scenario.step(*id).is_some());
            if is_ours() {
                self.select(selected)
            } else {
                self.selected.set_if_new(selected)
            }
            if self.linking.get_untracked().is_some_and(|id| scenario.step(id).is_none()) {
                self.linking.set(None);
            }
        });
        Effect::new(move || {
            state.opened.track();
            self.select(Vec::new());
            self.panel.set(None);
            self.buffer_page.set(0);
            self.linking.set(None);
        });
    }

    fn show_what_is_undone(self) {
        let show = move |before: &Scenario| {
            let scenario = self.scenario.get_untracked();
            let mut old = before.all_steps();
            let is_changed = |step: &&Step| {
                old.next().is_none_or(|old| old.id != step.id || !step.is_group() && old != *step)
            };
            if let Some(step) = scenario.all_steps().find(is_changed).map(|step| step.id) {
                request_animation_frame(move || {
                    if !self.scroller.is_disposed() {
                        super::board::scroll_to(self, step);
                    }
                });
            }
        };
        let undone = self.state.undone;
        Effect::watch(
            move || undone.get(),
            move |before, _, _| _ = before.as_ref().and_then(|it| it.scenario()).map(show),
            false,
        );
    }

    fn highlight(self, steps: &[StepId]) -> Highlight {
        let Some(generated) = self.state.generated.get_untracked().filter(|_| !steps.is_empty()) else {
            return Highlight::None;
        };
        let scenario = self.scenario.get_untracked();
        let children = steps.iter().filter_map(|id| scenario.step(*id)).flat_map(|step| step.children());
        let all: BTreeSet<StepId> = steps.iter().copied().chain(children.map(|step| step.id)).collect();
        let lines = (1..).zip(&generated.lines).filter(|(_, step)| step.is_some_and(|id| all.contains(&id)));
        Highlight::Lines(
            lines.map(|(line, _)| SourceLocation { file: GENERATED_FILE.into(), line }).collect(),
        )
    }

    pub fn select(self, steps: Vec<StepId>) {
        let highlight = self.highlight(&steps);
        self.selected.set_if_new(steps);
        self.published.set_value(highlight.clone());
        self.state.selection.set_if_new(highlight);
    }

    pub fn hover(self, step: Option<StepId>) {
        if self.drag.read_untracked().is_none() {
            self.state.hover.set_if_new(self.highlight(step.as_slice()));
        }
    }

    pub fn cursor(self) -> Option<StepId> {
        self.selected.read_untracked().last().copied()
    }

    /// Changes the scenario as one step of undo, unless the change fails or passes a limit.
    pub fn try_edit<T>(self, change: impl FnOnce(&mut Scenario) -> Result<T, String>) -> Result<T, String> {
        let mut scenario = (*self.scenario.get_untracked()).clone();
        let result = change(&mut scenario)?;
        scenario.check().map_err(|reason| format!("That cannot be done: {reason}."))?;
        let is_long = scenario.steps.len() > MANY_STEPS;
        let store = |document: &mut Document| {
            document.settings.gpus = document.settings.gpus.max(scenario.gpus());
            if let Some(stored) = document.scenario_mut() {
                *stored = scenario;
            }
        };
        self.runner.hurry(|| self.state.edit(store));
        // While the timeline moves, frames are drawn anyway.
        if self.runner.is_awaited.get_untracked() && !untrack(|| self.viewer.is_moving()) {
            hold::begin();
        } else if is_long {
            hold::until_next_task();
        }
        Ok(result)
    }

    /// As [`Self::try_edit`], and tells the user if it fails.
    pub fn edit<T>(self, change: impl FnOnce(&mut Scenario) -> Result<T, String>) -> Option<T> {
        self.try_edit(change).map_err(|reason| self.state.say(reason)).ok()
    }

    /// Tells a screen reader what happened.
    pub fn announce(self, text: impl Into<String>) {
        self.announcement.set(text.into());
    }

    /// Scrolls to the step that the keyboard is on, once the board has been drawn again.
    pub fn reveal(self, focus: bool) {
        hold::when_drawn(move || {
            let step = self.selected.try_with_untracked(|selected| selected.last().copied()).flatten();
            let (Some(scroller), Some(step)) = (self.scroller.try_get_untracked().flatten(), step) else {
                return;
            };
            let card = scroller.query_selector(&format!("[data-step='{}']", step.0)).ok().flatten();
            if let Some(card) = card.map(wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>) {
                super::board::scroll_to(self, step);
                if focus {
                    _ = card.focus();
                }
            }
        });
    }
}

fn steps_at(state: State, lines: &[SourceLocation]) -> Vec<StepId> {
    let Some(generated) = state.generated.get() else { return Vec::new() };
    let steps: BTreeSet<StepId> =
        lines.iter().filter_map(|place| generated.step_at_line(place.line)).collect();
    steps.into_iter().collect()
}

fn running_steps(state: State) -> Memo<BTreeSet<StepId>> {
    let spans = Memo::new(move |_| -> Vec<(Time, Time, StepId)> {
        let (Some(trace), Some(generated)) = (state.trace.get(), state.generated.get_untracked()) else {
            return Vec::new();
        };
        let span = |work: &streamlanes_model::Operation| {
            Some((work.started?, work.ended?, generated.step_of(&trace, work.stack)?))
        };
        trace.operations.iter().filter_map(span).collect()
    });
    let stepper = expect_context::<crate::stage::Stepper>();
    let called = move || state.generated.get()?.step_of(&*state.trace.get()?, stepper.call()?);
    Memo::new(move |_| {
        let Some(now) = state.playhead.get() else { return BTreeSet::new() };
        if stepper.call().is_some() {
            return called().into_iter().collect();
        }
        spans
            .read()
            .iter()
            .filter(|(start, end, _)| (*start..*end).contains(&now))
            .map(|span| span.2)
            .collect()
    })
}
