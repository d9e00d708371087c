//! A short tour for a first visit. It is a strip above the panes, so it covers nothing and blocks nothing.

use crate::{storage::local, widgets::button};
use leptos::prelude::*;

const KEY: &str = "streamlanes.toured";

/// What each step says, and the part of the page that it outlines.
const STEPS: [(&str, &str); 6] = [
    ("", "New here? This is a simulated GPU running a pipeline in three CUDA streams."),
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

#[derive(Clone, Copy)]
pub struct Tour {
    step: RwSignal<Option<usize>>,
}

impl Tour {
    pub fn new(first_visit: bool) -> Self {
        let seen = local::read(KEY).is_some();
        Self { step: RwSignal::new((first_visit && !seen).then_some(0)) }
    }

    pub fn start(self) {
        self.step.set(Some(1));
    }

    fn end(self) {
        self.step.set(None);
        local::write(KEY, "yes");
    }

    pub fn strip(self) -> AnyView {
        let step = move || self.step.get().unwrap_or(0);
        let is_last = move || step() + 1 == STEPS.len();
        Effect::new(move |_| {
            let part = Some(STEPS[step()].0).filter(|part| !part.is_empty())?;
            document().query_selector(&format!(".{part}")).ok()??.scroll_into_view_with_bool(false);
            Some(())
        });
        // The invitation speaks of the first example, so it goes when another document is opened.
        let opened = crate::state::use_state().opened;
        Effect::watch(
            move || opened.get(),
            move |_, _, _| self.step.update(|step| _ = step.take_if(|step| *step == 0)),
            false,
        );
        let next = move |_| if is_last() { self.end() } else { self.step.set(Some(step() + 1)) };
        let verb = move || match step() {
            0 => "Take the tour",
            _ if is_last() => "Done",
            _ => "Next",
        };
        let strip = move || {
            view! {
                <aside class="banner tour" aria-label="Tour" data-outlines=move || STEPS[step()].0>
                    {move || (step() > 0).then(|| view! { <b>{format!("{} of {}", step(), STEPS.len() - 1)}</b> })}
                    <p aria-live="polite">{move || STEPS[step()].1}</p>
                    <button class="primary" on:click=next>{verb}</button>
                    {button("quiet", "Skip", move || self.end())}
                </aside>
            }
        };
        let touring = Memo::new(move |_| self.step.read().is_some());
        (move || touring.get().then(strip)).into_any()
    }
}
