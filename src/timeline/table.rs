//! The run as a table of operations in issue order, a page at a time.

use super::viewer::{Scene, Viewer};
use crate::signals::SetIfNew;
use crate::{
    state::{Highlight, State},
    widgets::{button, icon_button_if, icons},
};
use leptos::prelude::*;
use streamlanes_model::{OperationId, Time};
use streamlanes_present::timeline::words;

const PAGE: usize = 200;
const COLUMNS: [&str; 7] = ["Operation", "Stream", "Engine", "Issued", "Start", "End", "Length"];

pub fn table(viewer: Viewer) -> AnyView {
    let state = viewer.state;
    let count = Memo::new(move |_| state.trace.get().map_or(0, |trace| trace.operations.len()));
    let chosen = RwSignal::new(0);
    Effect::new(move || {
        if let Highlight::Operation(id) = state.selection.get() {
            chosen.set(id as usize / PAGE);
        }
    });
    let page = Memo::new(move |_| chosen.get().min(count.get().saturating_sub(1) / PAGE));
    let shown = move || page.get() * PAGE..count.get().min((page.get() + 1) * PAGE);
    let rows = move || {
        viewer.scene.get().map(|scene| shown().map(|id| row(state, &scene, id as u32)).collect_view())
    };
    let pager = move || {
        let turn = move |by| move || chosen.set(page.get_untracked().saturating_add_signed(by));
        view! {
            <div class="pager">
                {icon_button_if(icons::PREVIOUS, "Previous page", Signal::derive(move || page.get() > 0), turn(-1))}
                {move || format!("{} to {} of {}", shown().start + 1, shown().end, count.get())}
                {icon_button_if(icons::NEXT, "Next page", Signal::derive(move || shown().end < count.get()), turn(1))}
            </div>
        }
    };
    view! {
        <div class="pane-body">
            <table class="operations" aria-label="Operations in issue order">
                <thead><tr>{COLUMNS.map(|name| view! { <th scope="col">{name}</th> })}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
        {move || (count.get() > PAGE).then(pager)}
    }
    .into_any()
}

fn row(state: State, scene: &Scene, id: OperationId) -> AnyView {
    let trace = &scene.trace;
    let clock = scene.clock;
    let operation = &trace.operations[id as usize];
    let moment = |time: Option<Time>| time.map_or("never".into(), |time| clock.moment(time));
    let cells = [
        operation.engine.map(|engine| words::engine(trace, engine)).unwrap_or_default(),
        clock.moment(operation.issued),
        moment(operation.started),
        moment(operation.ended),
        operation
            .started
            .zip(operation.ended)
            .map(|(start, end)| clock.length(end - start))
            .unwrap_or_default(),
    ];
    let stack = trace.stacks[operation.stack as usize].clone();
    let selected = move || match &*state.selection.read() {
        Highlight::Lines(lines) => stack.iter().any(|place| lines.contains(place)),
        other => *other == Highlight::Operation(id),
    };
    view! {
        <tr
            class:selected=selected
            on:pointerenter=move |_| state.hover.set_if_new(Highlight::Operation(id))
            on:pointerleave=move |_| state.hover.set_if_new(Highlight::None)
        >
            <th scope="row">{button("link", &operation.label, move || state.selection.set(Highlight::Operation(id)))}</th>
            <td class=format!("stream-name hue-{}", scene.hues[operation.stream as usize])>{words::stream(trace, operation.stream)}</td>
            {cells.map(|text| view! { <td>{text}</td> })}
        </tr>
    }
    .into_any()
}
