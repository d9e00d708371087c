//! The Timeline pane: lanes on a canvas, or the same run as a table.

mod bars;
mod canvas;
mod causes;
mod controls;
mod editing;
mod geometry;
mod keys;
mod lettering;
mod limit;
mod lit;
mod overlays;
mod paint;
mod pen;
mod playback;
mod pointer;
mod status;
mod strings;
mod table;
mod viewer;

pub use editing::DropZone;
pub use keys::KEYS;
pub use viewer::{Mode, Viewer, likes_motion};

use crate::hold;
use crate::runner::{Runner, Status};
use leptos::{html, prelude::*};

#[component]
pub fn Timeline() -> impl IntoView {
    let runner = expect_context::<Runner>();
    let viewer = expect_context::<Viewer>();
    keys::listen(viewer);
    let as_table = Memo::new(move |_| viewer.mode.get() == Mode::Table);
    let running = move || runner.status.get() == Status::Running;
    // From the edit on, though that may not be drawn yet.
    let pane = NodeRef::<html::Section>::new();
    hold::exempt_effect(move |_| {
        pane.get().map(|pane| pane.set_attribute("aria-busy", &running().to_string()))
    });
    view! {
        <section
            class="pane timeline"
            class:outdated=move || runner.stale.get() && (!running() || runner.is_slow.get())
            aria-label="Timeline"
            node_ref=pane
        >
            {controls::header(viewer, runner)}
            {limit::limit(viewer.state)}
            {status::banners(viewer.state, runner)}
            {controls::sentence(viewer)}
            {canvas::lanes(viewer, as_table)}
            {move || as_table.get().then(|| table::table(viewer))}
            {status::held_back(viewer.state)}
            {controls::transport(viewer)}
        </section>
    }
    .into_any()
}
