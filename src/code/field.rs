//! A few lines of code in a form.

use super::editor::{self, Field};
use crate::state::use_state;
use leptos::{html, prelude::*, task::spawn_local};

/// It gives `commit` its text when the user pauses or leaves it.
pub fn field(
    label: String,
    text: Memo<String>,
    read_only: Signal<bool>,
    commit: impl Fn(String) + 'static,
) -> AnyView {
    let state = use_state();
    let host = NodeRef::<html::Div>::new();
    let field = RwSignal::new_local(None::<Field>);
    host.on_load(move |host| {
        spawn_local(async move {
            // The form may be closed before the editor has arrived.
            if let Some(module) = editor::load(state).await.filter(|_| !field.is_disposed()) {
                field.set(Some(module.field(&host, &label, commit)));
            }
        });
    });
    Effect::new(move |_| field.get().map(|field| field.set(&text.read(), read_only.get())));
    on_cleanup(move || _ = field.get_untracked().map(|field| field.destroy()));
    view! { <div class="editor code-field" node_ref=host /> }.into_any()
}
