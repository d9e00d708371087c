//! What limits the run, in one line above the lanes.

use crate::state::State;
use leptos::prelude::*;

/// The line keeps its place while it is empty, or the lanes would jump with each edit.
pub fn limit(state: State) -> AnyView {
    let sentences = Memo::new(move |_| {
        let trace = state.trace.get().filter(|_| !state.concealed.get())?;
        Some(state.assessment.read().account.as_ref()?.sentences(&trace).join(" "))
    });
    view! { <p class="hint limit" title=sentences>{sentences}</p> }.into_any()
}
