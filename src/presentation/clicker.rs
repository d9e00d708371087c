//! The keys that a presenter's clicker sends. They are heard before anything that has the focus.

use super::Presenter;
use crate::{
    stage::Direction,
    timeline::Viewer,
    widgets::{is_typing, target_is_in},
};
use leptos::{ev, prelude::*};
use wasm_bindgen::prelude::*;

pub fn listen(viewer: Viewer, presenter: Presenter) {
    let on_key = move |event: ev::KeyboardEvent| {
        let presenting = viewer.state.presenting.get_untracked();
        let has_modifier = event.ctrl_key() || event.meta_key() || event.alt_key();
        if has_modifier || !(presenting || viewer.stepper.passes_on()) {
            return;
        }
        // Some clickers send arrows, which whoever is editing needs for other things.
        let takes_arrows = presenting
            && !presenter.editing.get_untracked()
            && !is_typing(&event)
            && !target_is_in(&event, "[role=tablist]");
        match event.key().as_str() {
            "PageDown" => viewer.step(Direction::Forward),
            "PageUp" => viewer.step(Direction::Back),
            "ArrowRight" | "ArrowDown" if takes_arrows => viewer.step(Direction::Forward),
            "ArrowLeft" | "ArrowUp" if takes_arrows => viewer.step(Direction::Back),
            "F5" if presenting => viewer.toggle_play(),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    };
    let listener = Closure::<dyn Fn(_)>::new(on_key).into_js_value();
    _ = window().add_event_listener_with_callback_and_bool("keydown", listener.unchecked_ref(), true);
}
