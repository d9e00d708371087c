//! The panel that edits the selected steps, a stream or the buffers.

use super::{
    editor::{Editor, Panel},
    fields::fields,
    forms,
    palette::BIN,
};
use crate::widgets::{icon_button, icons, scroll_into_view};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

const DUPLICATE: &str = "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8";

pub fn inspector(editor: Editor) -> AnyView {
    let form = Memo::new_with_compare(
        move |_| {
            let ideal_units = editor.state.document.read().settings.ideal_units;
            forms::form(
                editor.panel.get()?,
                &editor.scenario.get(),
                &editor.selected.read(),
                ideal_units,
                editor.buffer_page.get(),
            )
        },
        |_, _| true,
    );
    let is_open = Memo::new(move |_| form.read().is_some());
    // A panel whose subject is gone must not come back with the next selection.
    Effect::new(move || {
        if is_open.get() { request_animation_frame(bring_into_view) } else { editor.panel.set(None) }
    });
    let panel = move || {
        view! {
            <aside class="builder-inspector" aria-label="Edit" tabindex="-1">
                <header>
                    <h3>{move || form.read().as_ref().map(|form| form.title.clone())}</h3>
                    <span class="builder-actions" hidden=move || editor.panel.get() != Some(Panel::Steps)>
                        {icon_button(DUPLICATE, "Duplicate", move || editor.duplicate())}
                        {icon_button(BIN, "Remove", move || editor.remove())}
                    </span>
                    {icon_button(icons::CLOSE, "Close the editor", move || close(editor))}
                </header>
                <div class="builder-form">
                    {fields(editor, form)}
                </div>
            </aside>
        }
        .into_any()
    };
    (move || is_open.get().then(panel)).into_any()
}

pub fn open_and_focus(editor: Editor, panel: Panel) {
    editor.panel.set(Some(panel));
    crate::hold::when_drawn(|| focus(".builder-inspector"));
}

/// Hands the keyboard back to where it came from.
pub fn close(editor: Editor) {
    match editor.panel.get_untracked() {
        Some(Panel::Steps) => editor.reveal(true),
        _ => focus(".builder-head[aria-pressed=true], .builder-buffers[aria-pressed=true]"),
    }
    editor.panel.set(None);
}

/// On a phone the panel opens below the board, which may be below the window's edge.
fn bring_into_view() {
    if let Ok(Some(panel)) = document().query_selector(".builder-inspector") {
        scroll_into_view(&panel);
    }
}

fn focus(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        _ = element.unchecked_into::<web_sys::HtmlElement>().focus();
    }
}
