//! The pane that takes the builder's place while a capture is open, and the progress of reading one.

use super::{Captures, gain_list, plan};
use crate::widgets::{button, choice};
use leptos::prelude::*;
use streamlanes_changes::what_if::Change;
use streamlanes_model::capture::RecordedStep;
use streamlanes_present::capture::{RACES_NOT_CHECKED, guesses, source};
use streamlanes_present::timeline::{Clock, words};

impl Captures {
    pub fn progress(self) -> AnyView {
        let name = Memo::new(move |_| self.reading.read().as_ref().map(|(name, _)| name.clone()));
        let part = move || self.reading.read().as_ref().map_or(0.0, |(_, part)| *part);
        let shown = move |name| {
            view! {
                <div class="banner reading-capture">
                    <p role="status">{format!("Reading {name}")}</p>
                    <progress aria-label="Part of the capture that has been read" value=part />
                    {button("", "Stop", move || self.stop_reading())}
                </div>
            }
        };
        (move || name.get().map(shown)).into_any()
    }

    /// For the Examples menu.
    pub fn example(self, open: RwSignal<bool>) -> AnyView {
        let detail = "A PyTorch capture from an H100: ask what each change would gain";
        choice("A real training loop", detail, open, move || self.open_example())
    }

    pub fn pane(self) -> AnyView {
        let name = move || self.opened.get().map(|opened| opened.name.clone());
        let chosen = Signal::derive(move || self.plan.read().changes.clone());
        let choose = move |changes: Vec<Change>| {
            self.change(|plan| plan.changes = if plan.changes == changes { Vec::new() } else { changes })
        };
        let gains = move || match self.gains.get().zip(self.baseline.get()) {
            Some((gains, before)) => gain_list(gains, &before, chosen, choose),
            None => view! { <p class="hint">"Simulating changes…"</p> }.into_any(),
        };
        // The class repeats `aria-busy`, as a rule that named that would restyle the timeline after each edit.
        view! {
            <section class="pane capture" class:waiting=move || self.is_waiting.get() aria-label="What if" aria-busy=move || self.is_waiting.get().to_string()>
                <div class="pane-header">
                    <h2 title=name>{name}</h2>
                    {move || self.step_menu()}
                    {button("", "Open in builder", move || self.open_in_builder())}
                </div>
                <p class="totals" role="status">{move || self.totals()}</p>
                <div class="pane-body">
                    <div><h3>"Changes by gain"</h3>{gains}</div>
                    <div><h3>"What if…"</h3>{plan::controls(self)}</div>
                    <p class="hint about">{move || self.about()}</p>
                </div>
            </section>
        }
        .into_any()
    }

    fn step_menu(self) -> Option<AnyView> {
        let opened = self.opened.get().filter(|opened| !opened.steps.is_empty())?;
        let current = self.step.get_untracked();
        let option = |(index, RecordedStep { name, span, .. }): (u32, &RecordedStep)| {
            let text = format!("{name}: {}", Clock::default().length(*span));
            view! { <option value=index selected=current == Some(index)>{text}</option> }
        };
        let menu = view! {
            <select aria-label="Step" on:change=move |event| self.pick_step(event_target_value(&event).parse().ok())>
                <option value="">{format!("All {}", words::counted(opened.steps.len() as u64, "step"))}</option>
                {(0..).zip(&opened.steps).map(option).collect_view()}
            </select>
        };
        Some(menu.into_any())
    }

    fn totals(self) -> Option<AnyView> {
        let replay = self.state.capture.get()?;
        let before = self.baseline.get()?;
        let length = |time| Clock::default().length(time);
        let replayed = before.total();
        let prediction = self.total.get().map(|predicted| {
            view! { <span class="predicted">"Predicted "<b>{length(predicted)}</b>", "{words::speedup(replayed, predicted)}</span> }
        });
        let totals = view! {
            <span>"Recorded "<b>{length(replay.predicted.summary.span)}</b></span>
            <span>"Replayed "<b>{length(replayed)}</b></span>
            {prediction}
        };
        Some(totals.into_any())
    }

    fn about(self) -> Option<String> {
        let predicted = &self.state.capture.get()?.predicted;
        let operations = words::counted(predicted.summary.operations.into(), "operation");
        let what =
            format!("{}: {operations} on {}.", source(predicted.summary.format), predicted.profile.name);
        Some(
            [what]
                .into_iter()
                .chain(guesses(&predicted.summary))
                .chain([RACES_NOT_CHECKED.into()])
                .collect::<Vec<_>>()
                .join(" "),
        )
    }
}
