//! The gap between two panes, which can be dragged or moved with the arrow keys.

use leptos::{ev, prelude::*};
use web_sys::Element;

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Across,
    Down,
}

/// `part` is how much of the workspace lies before the gap.
pub fn splitter(label: &'static str, axis: Axis, part: RwSignal<f64>) -> AnyView {
    let set = move |value: f64| part.set(value.clamp(0.12, 0.88));
    let on_down = |event: ev::PointerEvent| {
        event.prevent_default();
        _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
    };
    let on_move = move |event: ev::PointerEvent| {
        let gap = event_target::<Element>(&event);
        if let Some(parent) =
            gap.closest("main").ok().flatten().filter(|_| gap.has_pointer_capture(event.pointer_id()))
        {
            let area = parent.get_bounding_client_rect();
            set(match axis {
                Axis::Across => (f64::from(event.client_x()) - area.left()) / area.width(),
                Axis::Down => (f64::from(event.client_y()) - area.top()) / area.height(),
            });
        }
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => -0.04,
            "ArrowRight" | "ArrowDown" => 0.04,
            _ => return,
        };
        event.prevent_default();
        set(part.get_untracked() + step);
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if axis == Axis::Across { "vertical" } else { "horizontal" }
            aria-valuenow=move || (part.get() * 100.0).round()
            on:pointerdown=on_down
            on:pointermove=on_move
            on:keydown=on_key
        />
    }
    .into_any()
}
