//! Names in a sentence that lead to an operation or to a line of code.

use crate::{
    state::{Highlight, State},
    widgets::button,
};
use leptos::prelude::*;
use streamlanes_model::{OperationId, SourceLocation, Trace};
use streamlanes_timeline::words;

pub fn operation(state: State, trace: &Trace, id: OperationId) -> AnyView {
    let operation = &trace.operations[id as usize];
    let on_click = move |_| {
        state.set_hover(Highlight::None);
        state.selection.set(Highlight::Operation(id));
    };
    view! {
        <button
            class="link"
            on:click=on_click
            on:pointerenter=move |_| state.set_hover(Highlight::Operation(id))
            on:pointerleave=move |_| state.set_hover(Highlight::None)
        >
            {format!("{} ({})", operation.label, words::stream(trace, operation.stream))}
        </button>
    }
    .into_any()
}

/// A sentence in which `{}` stands for an operation.
pub fn sentence(state: State, trace: &Trace, text: &str, about: Option<OperationId>) -> AnyView {
    match (text.split_once("{}"), about) {
        (Some((before, after)), Some(id)) => {
            (before.to_owned(), operation(state, trace, id), after.to_owned()).into_any()
        }
        _ => text.replace("{}", "other work").into_any(),
    }
}

pub fn places(state: State, places: &[SourceLocation]) -> AnyView {
    let link = |place: &SourceLocation| {
        let target = place.clone();
        button("link", format!("{}:{}", place.file, place.line), move || {
            state.reveal.set(Some((target.clone(), 1)))
        })
    };
    view! { <span class="links">{places.iter().map(link).collect_view()}</span> }.into_any()
}
