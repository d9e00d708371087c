//! The grid of panes.

use super::{
    Panes,
    splitter::{Axis, splitter},
};
use crate::{
    builder::Builder,
    capture::Captures,
    code::Code,
    inspector::Inspector,
    lessons::Lessons,
    notation::Notation,
    state::State,
    textbook::textbook,
    timeline::Timeline,
    views::{self, Views},
};
use leptos::prelude::*;

pub fn workspace(state: State, panes: Panes) -> AnyView {
    let is_scenario = Memo::new(move |_| state.document.read().scenario().is_some());
    let rows_at_desk = RwSignal::new(0.52);
    let rows_when_presenting = RwSignal::new(0.46);
    let bottom = RwSignal::new(0.75);
    // A prediction is made from the code or the builder, while the timeline is still blank.
    let rows_for_predicting = RwSignal::new(0.76);
    // A capture has lanes for its ranges and threads, and the recording under them.
    let rows_for_capture = RwSignal::new(0.38);
    let rows = move || match (state.presenting.get(), state.concealed.get()) {
        (true, _) => rows_when_presenting,
        (false, true) => rows_for_predicting,
        (false, false) if state.is_capture.get() => rows_for_capture,
        (false, false) => rows_at_desk,
    };
    let has_timeline = Memo::new(move |_| panes.timeline.get() || !panes.side.get());
    let has_results = Memo::new(move |_| panes.timeline.get() && panes.side.get());
    let top = RwSignal::new(0.56);
    let beside_builder = RwSignal::new(0.7);
    let beside_code = RwSignal::new(0.56);
    let is_textbook = Memo::new(move |_| state.document.read().textbook().is_some());
    let views = expect_context::<Views>();
    let inside = views.open;
    let has_builder = Memo::new(move |_| panes.builder.get() && (is_scenario.get() || inside.get()));
    let has_notation = Memo::new(move |_| panes.shows_notation());
    let has_top = Memo::new(move |_| has_builder.get() || panes.code.get());
    let has_both = Memo::new(move |_| has_builder.get() && panes.code.get());
    // Beside a single pane there is room for the details, which leaves the timeline the whole width.
    let lessons = expect_context::<Lessons>();
    let notation = expect_context::<Notation>();
    let details_above = Memo::new(move |_| {
        let is_at_desk = !state.presenting.get() && lessons.open_lesson().is_none();
        is_at_desk && has_results.get() && has_top.get() && !has_both.get()
    });
    let before_details = move || match (details_above.get(), has_builder.get()) {
        (true, true) => beside_builder,
        (true, false) => beside_code,
        (false, _) => bottom,
    };
    let tracks = |split: bool, part: f64| match split {
        // Below 1fr, a track would leave room unused once the other is held at its least size.
        true => format!(
            "minmax(var(--first, 0px), {}fr) auto minmax(var(--second, 0px), {}fr)",
            100.0 * part,
            100.0 * (1.0 - part)
        ),
        false => "minmax(0, 1fr)".into(),
    };
    let captures = expect_context::<Captures>();
    let builder = move || match (inside.get(), is_scenario.get()) {
        (true, _) => views::pane(),
        (false, _) if state.is_capture.get() => untrack(|| captures.pane()),
        (false, true) => view! { <Builder /> }.into_any(),
        (false, false) => ().into_any(),
    };
    view! {
        {move || is_textbook.get().then(textbook)}
        <main
            hidden=is_textbook
            class:concealed=state.concealed
            class:on-stage=move || views.shows_stage()
            class:details-above=details_above
            class:with-notation=has_notation
            class:without-builder=move || !has_builder.get()
            class:without-code=move || !panes.code.get()
            class:without-timeline=move || !has_timeline.get()
            class:without-side=move || !panes.side.get()
            style:grid-template-rows=move || tracks(has_top.get(), rows().get())
            style:grid-template-columns=move || tracks(details_above.get(), before_details().get())
        >
            <div class="pane-row authoring" hidden=move || !has_top.get() style:grid-template-columns=move || tracks(has_both.get(), top.get())>
                {builder}
                {move || has_both.get().then(|| splitter("Width of the builder", Axis::Across, top))}
                <Code />
                {move || has_notation.get().then(|| untrack(|| notation.pane()))}
            </div>
            {move || has_top.get().then(|| splitter("Height of the builder and the code", Axis::Down, rows()))}
            <div class="pane-row results" style:grid-template-columns=move || tracks(has_results.get(), bottom.get())>
                <Timeline />
                {move || has_results.get().then(|| splitter("Width of the details", Axis::Across, before_details()))}
                <Inspector />
            </div>
        </main>
    }
    .into_any()
}
