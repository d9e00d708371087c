//! The Builder pane.

use leptos::prelude::*;

pub const KEYS: &[(&str, &str)] = &[];

#[component]
pub fn Builder() -> impl IntoView {
    view! { <section class="pane" aria-label="Builder" /> }
}
