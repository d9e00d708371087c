//! The spotlight and the pen, on a sheet of glass over the whole screen.

use crate::state::State;
use leptos::{ev, prelude::*};
use std::fmt::Write as _;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Spotlight,
    Pen,
}

#[derive(Clone, Copy)]
pub struct Marker {
    pub tool: RwSignal<Option<Tool>>,
    /// What has been drawn, as an SVG path in the window's pixels.
    ink: RwSignal<String>,
}

impl Marker {
    pub fn new(state: State) -> Self {
        Self { tool: RwSignal::new(None), ink: state.per_document(String::new()) }
    }

    pub fn toggle(self, tool: Tool) {
        self.tool.update(|held| *held = (*held != Some(tool)).then_some(tool));
    }

    pub fn has_ink(self) -> bool {
        !self.ink.read().is_empty()
    }

    pub fn erase(self) {
        self.ink.set(String::new());
    }

    pub fn glass(self) -> AnyView {
        let spot = RwSignal::new(None::<(i32, i32)>);
        let trace = move |event: &ev::PointerEvent, is_start: bool| {
            let x = event.client_x();
            let y = event.client_y();
            spot.set(Some((x, y)));
            if self.tool.get_untracked() == Some(Tool::Pen) && event.buttons() != 0 {
                let mut ink = self.ink.write();
                _ = if is_start || ink.is_empty() {
                    write!(ink, "M{x} {y}h0")
                } else {
                    write!(ink, "L{x} {y}")
                };
            }
        };
        view! {
            <div
                class="glass"
                class:spotlight=move || self.tool.get() == Some(Tool::Spotlight)
                class:pen=move || self.tool.get() == Some(Tool::Pen)
                prop:style=move || spot.get().map(|(x, y)| format!("--x: {x}px; --y: {y}px")).unwrap_or_default()
                on:pointerdown=move |event| trace(&event, true)
                on:pointermove=move |event| trace(&event, false)
                // Or a quick stroke counts as a fling, and the next tap only stops that.
                on:touchmove=|event| event.prevent_default()
            >
                <svg aria-hidden="true"><path d=self.ink /></svg>
            </div>
        }
        .into_any()
    }
}
