//! Presenter mode: full screen, large type, and results that appear a click at a time.

use super::qr::qr_dialog;
use crate::{
    lessons::Lessons,
    shell::{Panes, gpu_menu::gpu_menu},
    storage::Keeper,
    timeline::Viewer,
    widgets::{button, icon_button, icons, listen_on_document, target_is_in},
};
use leptos::{ev, prelude::*};

pub const KEYS: &[(&str, &str)] = &[
    ("Page Down →", "Show the run up to its next event"),
    ("Page Up ←", "Go back one event"),
    ("B .", "Reveal the result, or hide it"),
    ("F5", "Play"),
    ("Esc", "Stop presenting"),
];

/// The bar that stands in for the top bar. Presenting lasts as long as it is on the page.
pub fn presenter_bar() -> AnyView {
    let (keeper, viewer, panes) =
        (expect_context::<Keeper>(), expect_context::<Viewer>(), expect_context::<Panes>());
    let state = keeper.state;
    let leave = move || state.presenting.set(false);
    let toggle = move || {
        viewer.show_all();
        state.concealed.update(|concealed| *concealed = !*concealed);
    };
    take_the_screen(panes, leave);
    // Each change of the scenario is a new question for the room.
    Effect::new(move || {
        state.job.track();
        viewer.show_all();
        state.concealed.set(true);
    });
    on_cleanup(move || state.concealed.set(false));

    // On the document, which hears a key before the timeline's listener on the window does.
    let on_key = move |event: ev::KeyboardEvent| {
        if event.default_prevented()
            || target_is_in(&event, "input:not([type=range]), textarea, select, dialog")
        {
            return;
        }
        let in_editor = target_is_in(&event, "[contenteditable]");
        match event.key().as_str() {
            "PageDown" => viewer.step(true),
            "PageUp" => viewer.step(false),
            "F5" if !event.ctrl_key() => viewer.toggle_play(),
            "b" | "B" | "." if !in_editor => toggle(),
            "Escape" if !in_editor => leave(),
            _ => return,
        }
        event.prevent_default();
    };
    listen_on_document("keydown", on_key);

    let qr_open = RwSignal::new(false);
    let pane = |label: &'static str, shown: RwSignal<bool>| {
        view! { <button aria-pressed=move || shown.get().to_string() on:click=move |_| shown.update(|it| *it = !*it)>{label}</button> }
    };
    view! {
        <header class="top-bar">
            <h1 class="shown-title">{move || state.document.read().title.clone()}</h1>
            <fieldset disabled=state.locked>{gpu_menu(state, None)}</fieldset>
            <div class="segmented" role="group" aria-label="Panes">
                {pane("Builder", panes.builder)}
                {pane("Code", panes.code)}
                {pane("Details", panes.side)}
            </div>
            {button("", "QR code", move || qr_open.set(true))}
            <button class="primary reveal" on:click=move |_| toggle()>{move || if state.concealed.get() { "Reveal" } else { "Hide" }}</button>
            {icon_button(icons::CLOSE, "Stop presenting", leave)}
        </header>
        {expect_context::<Lessons>().presented()}
        {qr_dialog(keeper, qr_open)}
    }
    .into_any()
}

/// Goes to full screen with few panes, and puts both back on cleanup.
fn take_the_screen(panes: Panes, leave: impl Fn() + 'static) {
    let before = [panes.builder, panes.code, panes.side].map(|shown| (shown, shown.get_untracked()));
    let is_scenario = expect_context::<Keeper>().state.document.read_untracked().scenario().is_some();
    panes.builder.set(is_scenario && panes.builder.get_untracked());
    panes.code.set(!is_scenario && panes.code.get_untracked());
    panes.side.set(false);
    // Where full screen is not allowed, as on some phones, the rest still works.
    if document().fullscreen_enabled() {
        _ = document().document_element().map(|root| root.request_fullscreen());
    }
    // The browser keeps Esc for itself while in full screen.
    listen_on_document("fullscreenchange", move |_: web_sys::Event| {
        if document().fullscreen_element().is_none() {
            leave();
        }
    });
    on_cleanup(move || {
        before.into_iter().for_each(|(shown, was)| shown.set(was));
        if document().fullscreen_element().is_some() {
            document().exit_fullscreen();
        }
    });
}
