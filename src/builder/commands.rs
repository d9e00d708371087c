//! What the user can do to the selection, whether by key, button or pointer.

use super::editor::{Editor, Panel};
use leptos::{prelude::*, task::spawn_local};
use streamlanes_scenario::{Lane, Scenario, Spot, StepId, StreamKind, Template, counted};

impl Editor {
    /// A step's label and place, or the number of steps.
    pub fn describe(self, steps: &[StepId]) -> String {
        match steps {
            [step] => self
                .layout
                .read_untracked()
                .cards
                .get(step)
                .map(|card| card.description.clone())
                .unwrap_or_default(),
            _ => counted(steps.len() as u32, "step"),
        }
    }

    /// Makes an edit that leaves some steps selected, and says what happened to them.
    pub fn change(
        self,
        verb: &'static str,
        edit: impl FnOnce(&mut Scenario, Vec<StepId>) -> Result<Vec<StepId>, String>,
    ) {
        let selected = self.selection();
        if let Some(steps) = self.edit(|scenario| edit(scenario, selected)) {
            // Describing them lays the board out, which can wait as the drawing does.
            let changed = steps.clone();
            spawn_local(async move {
                if !self.scroller.is_disposed() {
                    self.announce(format!("{verb} {}.", self.describe(&changed)));
                }
            });
            self.select(steps);
            self.reveal(self.is_on_a_card());
        }
    }

    fn selection(self) -> Vec<StepId> {
        self.selected.get_untracked()
    }

    fn is_on_a_card(self) -> bool {
        document().active_element().is_some_and(|element| element.has_attribute("data-step"))
    }

    /// Adds below the selected step and in its stream; with no selection, at the end.
    pub fn add(self, template: Template) {
        let open_stream = match self.panel.get_untracked() {
            Some(Panel::Stream(id)) => Some(Lane::Stream(id)),
            _ => None,
        };
        self.change("Added", |scenario, selected| {
            let anchor = selected.last().copied().filter(|_| open_stream.is_none());
            let spot = match anchor.and_then(|id| scenario.step(id)) {
                Some(step) if step.is_group() => Spot { group: Some(step.id), before: None },
                Some(step) => scenario.spot_after(step.id),
                None => Spot::default(),
            };
            let in_group = spot.group.and_then(|id| scenario.step(id)?.chunks()?.streams.first().copied());
            let streams = [open_stream, anchor.map(|id| scenario.column_of(id)), in_group.map(Lane::Stream)];
            let stream =
                streams.into_iter().flatten().chain(scenario.lanes()).find(|lane| *lane != Lane::Host);
            let column = stream.filter(|_| !template.prefers_host()).unwrap_or_default();
            Ok(vec![scenario.add(template, spot, column)])
        });
    }

    pub fn add_stream(self) {
        if self.edit(|scenario| Ok(scenario.add_stream(StreamKind::Blocking))).is_some() {
            self.announce("Added a stream.");
        }
    }

    pub fn nudge(self, down: bool) {
        self.change("Moved", |scenario, steps| {
            scenario.nudge_steps(&steps, down);
            Ok(steps)
        });
    }

    pub fn shift(self, columns: isize) {
        self.change("Moved", |scenario, steps| {
            scenario.shift_steps(&steps, columns);
            Ok(steps)
        });
    }

    pub fn duplicate(self) {
        self.change("Duplicated as", |scenario, steps| Ok(scenario.duplicate(&steps)));
    }

    pub fn group(self, template: Template) {
        self.change("Grouped as", |scenario, steps| Ok(vec![scenario.group(&steps, template)?]));
    }

    /// The keyboard lands on the next step, so that it keeps its place.
    pub fn remove(self) {
        let steps = self.selection();
        let order = self.layout.read_untracked().steps();
        let what = self.describe(&steps);
        let by_key = self.is_on_a_card();
        let neighbour = self.edit(|scenario| {
            scenario.remove_steps(&steps);
            let (above, below) = order.split_at(order.iter().position(|id| steps.contains(id)).unwrap_or(0));
            Ok(below.iter().chain(above.iter().rev()).copied().find(|id| scenario.step(*id).is_some()))
        });
        self.select(neighbour.flatten().filter(|_| by_key).into_iter().collect());
        self.announce(format!("Removed {what}."));
        self.reveal(by_key);
    }

    /// Starts from the selected step, or if one is started, makes the selected step wait for it.
    pub fn link(self) {
        let Some(step) = self.cursor() else { return };
        match self.linking.get_untracked() {
            Some(source) => self.connect(source, step),
            None => {
                self.linking.set(Some(step));
                self.announce("Go to the step that must wait for this one and press Enter. Escape cancels.");
                self.reveal(true);
            }
        }
    }

    pub fn connect(self, from: StepId, to: StepId) {
        self.linking.set(None);
        if from != to {
            self.change("Added", |scenario, _| Ok(vec![scenario.connect(from, to)?]));
        }
    }

    /// Selects from the first selected step to this one.
    pub fn select_through(self, step: StepId) {
        let order = self.layout.read_untracked().steps();
        let place = |step| order.iter().position(|id| *id == step);
        let anchor = self.selection().first().copied().unwrap_or(step);
        let Some((from, to)) = place(anchor).zip(place(step)) else { return };
        let mut range = order[from.min(to)..=from.max(to)].to_vec();
        if to < from {
            range.reverse();
        }
        self.select(range);
    }

    pub fn toggle(self, step: StepId) {
        let mut steps = self.selection();
        match steps.iter().position(|id| *id == step) {
            Some(index) => _ = steps.remove(index),
            None => steps.push(step),
        }
        self.select(steps);
    }
}
