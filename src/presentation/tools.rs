//! The presenter's tools, which stay out of sight until the pointer or the focus comes to them.

use super::{
    Pane, Presenter,
    marker::{Marker, Tool},
    presenter::toggle_stage,
    qr::qr_dialog,
};
use crate::{
    shell::Panes,
    stage::Direction,
    state::State,
    storage::Documents,
    timeline::Viewer,
    views::Views,
    widgets::{button, icon_button, icons, menu},
};
use leptos::prelude::*;

/// A button that stays pressed while something holds.
fn switch(
    label: &'static str,
    is_on: impl Fn() -> bool + Send + Sync + 'static,
    toggle: impl Fn() + 'static,
) -> AnyView {
    view! { <button aria-pressed=move || is_on().to_string() on:click=move |_| toggle()>{label}</button> }
        .into_any()
}

fn flag(label: &'static str, flag: RwSignal<bool>) -> AnyView {
    switch(label, move || flag.get(), move || flag.update(|it| *it = !*it))
}

pub fn tools(marker: Marker) -> AnyView {
    let documents = expect_context::<Documents>();
    let presenter = expect_context::<Presenter>();
    let views = expect_context::<Views>();
    let state = documents.state;
    let panes = expect_context::<Panes>();
    let viewer = expect_context::<Viewer>();
    let qr_open = RwSignal::new(false);
    let tool = move |label, tool| {
        switch(label, move || marker.tool.get() == Some(tool), move || marker.toggle(tool))
    };
    let has_panes = move || state.document.read().textbook().is_none();
    let stage =
        move || switch("Stage", move || views.shows_stage(), move || toggle_stage(views, viewer.stepper));
    view! {
        <div class="tools">
            {icon_button(icons::PREVIOUS, "Previous step", move || viewer.step(Direction::Back))}
            {icon_button(icons::NEXT, "Next step", move || viewer.step(Direction::Forward))}
            {move || has_panes().then(stage)}
            {menu(|| "View".into_any(), move |_| arrangement(state, panes, presenter, views))}
            {flag("Edit", presenter.editing)}
            {tool("Spotlight", Tool::Spotlight)}
            {tool("Pen", Tool::Pen)}
            {move || marker.has_ink().then(|| button("", "Erase", move || marker.erase()))}
            {button("", "QR code", move || qr_open.set(documents.has_link()))}
        </div>
        {qr_dialog(documents, qr_open)}
    }
    .into_any()
}

fn arrangement(state: State, panes: Panes, presenter: Presenter, views: Views) -> AnyView {
    let is_scenario = state.document.read_untracked().scenario().is_some();
    let shown = move |pane| match pane {
        Pane::Builder => panes.builder,
        Pane::Code => panes.code,
        Pane::Timeline => panes.timeline,
        Pane::Details => panes.side,
    };
    let offered = || Pane::ALL.into_iter().filter(move |&pane| is_scenario || pane != Pane::Builder);
    let show = move |pane: Pane| {
        let toggle = move || {
            views.show_stage(false);
            presenter.filled.set(None);
            shown(pane).update(|it| *it = !*it);
        };
        switch(pane.name(), move || shown(pane).get(), toggle)
    };
    let fill = move |pane: Pane| {
        let toggle = move || {
            views.show_stage(false);
            shown(pane).set(true);
            presenter.filled.update(|filled| *filled = (*filled != Some(pane)).then_some(pane));
        };
        switch(pane.name(), move || presenter.filled.get() == Some(pane), toggle)
    };
    view! {
        <div class="arrangement">
            <span>"Show"</span>
            <div role="group" aria-label="Panes">{offered().map(show).collect_view()}</div>
            <span>"Fill the screen"</span>
            <div role="group" aria-label="Fill the screen">{offered().map(fill).collect_view()}</div>
            <span>"Text"</span>
            <div role="group" aria-label="Text">
                {button("", "Smaller", move || presenter.enlarge(-1))}
                {button("", "Larger", move || presenter.enlarge(1))}
            </div>
        </div>
    }
    .into_any()
}
