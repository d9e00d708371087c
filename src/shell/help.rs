//! The list of keys.

use super::tour::Tour;
use crate::{
    builder, inspector,
    presentation::presenter,
    timeline,
    widgets::{button, dialog, icon_button, icons, is_typing},
};
use leptos::{ev, prelude::*};

type Keys = &'static [(&'static str, &'static str)];

const EVERYWHERE: Keys = &[
    ("Ctrl+Z", "Undo"),
    ("Ctrl+Shift+Z", "Redo"),
    ("Ctrl+F", "Search, in the code"),
    ("Esc, then Tab", "Leave the code editor"),
    ("?", "This list"),
];

pub fn help() -> AnyView {
    let open = RwSignal::new(false);
    window_event_listener(ev::keydown, move |event| {
        if event.key() == "?" && !is_typing(&event) {
            open.set(true);
        }
    });
    let section = |title: &'static str, keys: Keys| {
        let lines = keys.iter().map(|&(key, action)| view! { <dt><kbd>{key}</kbd></dt><dd>{action}</dd> });
        view! { <h3>{title}</h3><dl>{lines.collect_view()}</dl> }
    };
    let tour = expect_context::<Tour>();
    let panes = expect_context::<super::Panes>();
    let start_tour = move || {
        open.set(false);
        tour.start(panes);
    };
    let body = move || {
        view! {
            <div class="keys">
                <div>{section("Timeline", timeline::KEYS)}{section("Presenting", presenter::KEYS)}</div>
                <div>{section("Builder", builder::KEYS)}{section("Why", inspector::KEYS)}{section("Everywhere", EVERYWHERE)}{button("", "Take the tour", start_tour)}</div>
            </div>
        }
        .into_any()
    };
    (icon_button(icons::HELP, "Keys", move || open.set(true)), dialog("Keys", open, body)).into_any()
}
