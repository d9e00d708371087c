//! The calm of a first visit: few controls and one thing to try, until the visitor does something.

use crate::{
    state::{Highlight, State},
    storage::local,
    widgets::{icon, icons},
};
use leptos::prelude::*;

const KEY: &str = "streamlanes.toured";
const INVITATION: &str = "Three streams keep this simulated GPU busy. Drag the right edge of a kernel's bar, and watch the pipeline change.";

#[derive(Clone, Copy)]
pub struct Welcome {
    /// style/first-visit.css hides what can wait.
    is_calm: RwSignal<bool>,
}

impl Welcome {
    pub fn start(state: State, first_visit: bool, inside: RwSignal<bool>) -> Self {
        let welcome = Self { is_calm: RwSignal::new(first_visit && local::read(KEY).is_none()) };
        crate::widgets::mark_body("calm", move || welcome.is_calm.get());
        Effect::new(move || {
            let has_selected = *state.selection.read() != Highlight::None;
            if has_selected
                || state.can_undo()
                || state.opened.get() > 0
                || state.presenting.get()
                || inside.get()
            {
                welcome.end();
            }
        });
        welcome
    }

    fn end(self) {
        if self.is_calm.get_untracked() {
            self.is_calm.set(false);
            local::write(KEY, "yes");
        }
    }

    /// For the top bar.
    pub fn more_button(self) -> AnyView {
        let label = "Show all controls";
        let button = move || view! { <button class="quiet square more" aria-label=label title=label on:click=move |_| self.end()>{icon(icons::MORE)}</button> };
        (move || self.is_calm.get().then(button)).into_any()
    }

    pub fn invitation(self) -> AnyView {
        (move || self.is_calm.get().then(|| view! { <p class="invitation">{INVITATION}</p> })).into_any()
    }
}
