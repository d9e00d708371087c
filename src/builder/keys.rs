//! Everything that a pointer can do on the board, by keyboard.

use super::editor::{Editor, Panel};
use crate::widgets::{is_typing, target_is_in};
use leptos::{ev::KeyboardEvent, prelude::*};

/// For the list of keys.
pub const KEYS: &[(&str, &str)] = &[
    ("Enter", "On the palette: add below the selected step. On a step: edit it"),
    ("↑ ↓", "Go to the step above or below; with Shift, select it too"),
    ("Alt ↑ ↓", "Issue the selected steps earlier or later"),
    ("Alt ← →", "Move them to another stream"),
    ("L", "Make another step wait for this one: go to it, then press Enter"),
    ("Ctrl D", "Duplicate"),
    ("Ctrl A", "Select every step"),
    ("Delete", "Remove"),
    ("Esc", "Cancel a drag, close the editor or clear the selection"),
];

pub fn handle(editor: Editor, event: &KeyboardEvent) {
    let within = |selector| target_is_in(event, selector);
    let on_card = within("[data-step]");
    let command = event.ctrl_key() || event.meta_key();
    let has_selection = editor.cursor().is_some();
    match event.key().as_str() {
        "Escape" if back_out(editor) => {}
        _ if is_typing(event) => return,
        key @ ("ArrowUp" | "ArrowDown") if event.alt_key() && has_selection => {
            editor.nudge(key == "ArrowDown")
        }
        "ArrowLeft" if event.alt_key() && has_selection => editor.shift(-1),
        "ArrowRight" if event.alt_key() && has_selection => editor.shift(1),
        "Delete" | "Backspace" if has_selection && !within(".builder-inspector") => editor.remove(),
        "d" | "D" if command && has_selection => editor.duplicate(),
        "a" | "A" if command => editor.select(editor.layout.read_untracked().steps()),
        "l" | "L" if !command && has_selection => editor.link(),
        "Enter" if on_card && editor.linking.get_untracked().is_some() => editor.link(),
        "Enter" if on_card => super::inspector::open_and_focus(editor, Panel::Steps),
        key @ ("ArrowUp" | "ArrowDown" | "Home" | "End") if on_card => go(editor, key, event.shift_key()),
        _ => return,
    }
    event.prevent_default();
}

/// Undoes the innermost of what the user is in the middle of. Returns whether there was any.
fn back_out(editor: Editor) -> bool {
    if editor.drag.read_untracked().is_some() {
        super::drag::cancel(editor);
    } else if editor.linking.get_untracked().is_some() {
        editor.linking.set(None);
        editor.announce("Cancelled.");
    } else if editor.panel.get_untracked().is_some() {
        super::inspector::close(editor);
    } else if editor.cursor().is_some() {
        editor.select(Vec::new());
    } else {
        return false;
    }
    true
}

fn go(editor: Editor, key: &str, extend: bool) {
    let order = editor.layout.read_untracked().steps();
    let last = order.len().saturating_sub(1);
    let index = match (key, order.iter().position(|id| Some(*id) == editor.cursor())) {
        ("End", _) => last,
        ("ArrowUp", Some(index)) => index.saturating_sub(1),
        ("ArrowDown", Some(index)) => (index + 1).min(last),
        _ => 0,
    };
    let Some(&step) = order.get(index) else { return };
    if extend {
        editor.select_through(step)
    } else {
        editor.select(vec![step])
    }
    editor.reveal(true);
}
