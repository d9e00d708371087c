//! A short tour, on request. It is a strip above the panes, so it covers nothing and blocks nothing.

use super::Panes;
use crate::widgets::button;
use leptos::prelude::*;

/// What each step says, and the part of the page that it outlines.
const STEPS: [(&str, &str); 5] = [
    (
        "builder",
        "In the builder, columns are streams and rows are the order of issue. Drag operations in, across, up and down.",
    ),
    (
        "timeline",
        "The timeline shows when each one runs, and on which engine. It follows every change at once.",
    ),
    ("inspector", "Select an operation, and this panel says what it waited for."),
    (
        "code",
        "This is the CUDA C++ that really runs. Paste a program of your own over it, or drop files on the page.",
    ),
    (
        "top-bar",
        "Try an older GPU, where the order of issue matters, or another example. Share puts it all in a link.",
    ),
];

#[derive(Clone, Copy, Default)]
pub struct Tour {
    step: RwSignal<Option<usize>>,
}

impl Tour {
    pub fn start(self, panes: Panes) {
        [panes.builder, panes.code, panes.side, panes.timeline].iter().for_each(|shown| shown.set(true));
        panes.notation.set(false);
        self.step.set(Some(0));
    }

    pub fn strip(self) -> AnyView {
        let step = move || self.step.get().unwrap_or(0);
        let is_last = move || step() + 1 == STEPS.len();
        Effect::new(move |_| {
            let (part, _) = STEPS[self.step.get()?];
            document().query_selector(&format!(".{part}")).ok()??.scroll_into_view_with_bool(false);
            Some(())
        });
        Effect::new(move |_| {
            let part = self.step.get().map_or("", |step| STEPS[step].0);
            document().body()?.set_attribute("data-outlines", part).ok()
        });
        let next = move |_| self.step.set((!is_last()).then(|| step() + 1));
        let strip = move || {
            view! {
                <aside class="banner tour" aria-label="Tour">
                    <b>{move || format!("{} of {}", step() + 1, STEPS.len())}</b>
                    <p aria-live="polite">{move || STEPS[step()].1}</p>
                    <button class="primary" on:click=next>{move || if is_last() { "Done" } else { "Next" }}</button>
                    {button("quiet", "Skip", move || self.step.set(None))}
                </aside>
            }
        };
        let touring = Memo::new(move |_| self.step.read().is_some());
        (move || touring.get().then(strip)).into_any()
    }
}
