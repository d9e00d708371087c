//! Presenter mode: full screen, large type, and results that appear a click at a time.

use super::{
    marker::{Marker, Tool},
    tools::tools,
};
use crate::{
    lessons::Lessons,
    presentation::Presenter,
    shell::{Panes, gpu_menu::gpu_menu},
    stage::{Position, Stepper, caption},
    state::{State, use_state},
    timeline::Viewer,
    views::Views,
    widgets::{icon_button, icons, is_typing, listen_on_document},
};
use leptos::{ev, prelude::*};

pub const KEYS: &[(&str, &str)] = &[
    ("Page Down →", "The next step"),
    ("Page Up ←", "The step before"),
    ("B .", "Reveal the result, or hide it"),
    ("F5", "Play"),
    ("G", "The stage, or back to the panes"),
    ("L P E", "Spotlight, pen, and erase"),
    ("< >", "Smaller or larger text"),
    ("Esc", "Put the tool down; stop presenting"),
];

/// The bar that stands in for the top bar. Presenting lasts as long as it is on the page.
pub fn presenter_bar() -> AnyView {
    let state = use_state();
    let viewer = expect_context::<Viewer>();
    let views = expect_context::<Views>();
    let stepper = viewer.stepper;
    let marker = Marker::new(state);
    take_the_screen(state, stepper, expect_context::<Panes>());
    // Each change of the scenario is a new question for the room.
    Effect::new(move || {
        state.job.track();
        state.opened.track();
        viewer.playing.set(false);
        stepper.go_to(stepper.cue().unwrap_or(Position::Before));
    });
    let lessons = expect_context::<Lessons>();
    on_cleanup(move || {
        state.concealed.set(lessons.is_unanswered());
        // A step that was left on screen would tell a student what happens.
        if lessons.is_unanswered() {
            viewer.show_all();
        }
    });
    listen_for_keys(viewer, marker);

    let has_sentence = Memo::new(move |_| {
        let is_told = stepper.position() != Position::After || views.shows_stage();
        is_told && state.document.read().textbook().is_none()
    });
    view! {
        <header class="top-bar presenter-bar">
            <h1 class="shown-title">{move || state.document.read().title.clone()}</h1>
            {tools(marker)}
            <fieldset disabled=state.locked>{gpu_menu(state, None)}</fieldset>
            <button class="primary reveal" on:click=move |_| reveal_or_hide(viewer)>{move || if state.concealed.get() { "Reveal" } else { "Hide" }}</button>
            {icon_button(icons::CLOSE, "Stop presenting", move || state.presenting.set(false))}
        </header>
        {lessons.presented()}
        {move || has_sentence.get().then(|| caption(stepper))}
        {marker.glass()}
    }
    .into_any()
}

fn reveal_or_hide(viewer: Viewer) {
    viewer.playing.set(false);
    viewer.stepper.go_to(if viewer.state.concealed.get_untracked() {
        Position::After
    } else {
        Position::Before
    });
}

/// A slide that opens on its whole run has no steps to go back through, so its stage starts from the beginning.
pub(super) fn toggle_stage(views: Views, stepper: Stepper) {
    let (was_shown, position) = untrack(|| (views.shows_stage(), stepper.position()));
    views.show_stage(!was_shown);
    if !was_shown && position == Position::After && stepper.cue() == Some(Position::After) {
        stepper.go_to(Position::Before);
    }
}

/// On the document, which hears a key before the timeline's listener on the window does.
fn listen_for_keys(viewer: Viewer, marker: Marker) {
    let presenter = expect_context::<Presenter>();
    let views = expect_context::<Views>();
    listen_on_document("keydown", move |event: ev::KeyboardEvent| {
        let has_modifier = event.ctrl_key() || event.meta_key() || event.alt_key();
        if event.default_prevented() || has_modifier || is_typing(&event) {
            return;
        }
        match event.key().to_lowercase().as_str() {
            "b" | "." => reveal_or_hide(viewer),
            "g" => toggle_stage(views, viewer.stepper),
            "l" => marker.toggle(Tool::Spotlight),
            "p" => marker.toggle(Tool::Pen),
            "e" => marker.erase(),
            "<" => presenter.enlarge(-1),
            ">" => presenter.enlarge(1),
            "escape" if marker.tool.get_untracked().is_some() => marker.tool.set(None),
            "escape" => viewer.state.presenting.set(false),
            _ => return,
        }
        event.prevent_default();
    });
}

impl Panes {
    /// A projector has room for the builder or the code, beside one pane of results.
    pub fn thin_out(self, state: State) {
        let is_scenario = state.document.read_untracked().scenario().is_some();
        self.builder.update(|shown| *shown &= is_scenario);
        self.code.update(|shown| *shown &= !self.builder.get_untracked());
        self.side.update(|shown| *shown &= !self.timeline.get_untracked());
    }
}

/// Goes to full screen with few panes, and puts both back on cleanup.
fn take_the_screen(state: State, stepper: Stepper, panes: Panes) {
    let before = [panes.builder, panes.code, panes.side].map(|shown| (shown, shown.get_untracked()));
    if stepper.cue().is_none() {
        panes.thin_out(state);
    }
    // Where full screen is not allowed, as on some phones, the rest still works.
    if document().fullscreen_enabled() {
        _ = document().document_element().map(|root| root.request_fullscreen());
    }
    // The browser keeps Esc for itself while in full screen.
    listen_on_document("fullscreenchange", move |_: web_sys::Event| {
        if document().fullscreen_element().is_none() {
            state.presenting.set(false);
        }
    });
    on_cleanup(move || {
        before.into_iter().for_each(|(shown, was)| shown.set(was));
        if document().fullscreen_element().is_some() {
            document().exit_fullscreen();
        }
    });
}
