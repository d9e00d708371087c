//! The Builder pane: a palette, a board whose columns are streams and whose rows are issue order,
//! and an inspector. The edits themselves are `streamlanes_scenario`'s; this only calls them.

mod board;
mod card;
mod commands;
mod drag;
mod editor;
mod fields;
mod forms;
mod inspector;
mod keys;
mod layout;
mod palette;
mod press;
mod window;

use crate::state::use_state;
use editor::Editor;
pub use keys::KEYS;
use leptos::prelude::*;

#[component]
pub fn Builder() -> impl IntoView {
    let editor = Editor::new(use_state());
    press::follow_pointer(editor);
    // A pen drags as a mouse does. It hovers first, which is in time to stop it from scrolling.
    let under_pen = RwSignal::new(false);
    view! {
        <section
            class="pane builder"
            class:dragging=move || editor.drag.read().is_some()
            class:under-pen=under_pen
            aria-label="Builder"
            on:pointerover=move |event| under_pen.set(event.pointer_type() == "pen")
            on:touchmove=move |event| press::hold_still(editor, &event)
            on:keydown=move |event| keys::handle(editor, &event)
        >
            {palette::palette(editor)}
            <div class="builder-main">{board::board(editor)} {inspector::inspector(editor)}</div>
            {drag::ghost(editor)}
            <p class="visually-hidden" aria-live="polite" data-testid="announcement">{editor.announcement}</p>
        </section>
    }
    .into_any()
}
