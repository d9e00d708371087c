//! The program's standard input, shown once the program reads it.

use crate::state::State;
use leptos::prelude::*;

pub fn standard_input(state: State) -> AnyView {
    let text = Memo::new(move |_| state.document.read().settings.input.clone());
    // It stays while a new run is under way, or it would vanish under the typist's hands.
    let is_wanted = Memo::new(move |was: Option<&bool>| {
        let reads = state.trace.read().as_ref().map(|trace| trace.reads_input);
        !text.read().is_empty() || reads.unwrap_or(was == Some(&true))
    });
    let on_input = move |event| {
        let typed = event_target_value(&event);
        state.edit_merging("Standard input", |document| document.settings.input = typed);
    };
    let field = move || {
        view! {
            <label class="field standard-input">
                <span>"Standard input"</span>
                <textarea class="code" rows="2" spellcheck="false" placeholder="The program reads what you type here" prop:value=text on:input=on_input />
            </label>
        }
    };
    (move || is_wanted.get().then(field)).into_any()
}
