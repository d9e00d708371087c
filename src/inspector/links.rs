//! Names in a sentence that lead to an operation or to a line of code.

use crate::signals::SetIfNew;
use crate::{
    state::{Highlight, State},
    widgets::button,
};
use leptos::{ev, prelude::*};
use streamlanes_analysis::{Item, Piece, Sentence, name};
use streamlanes_model::{SourceLocation, Trace};

/// More places than this are counted, not listed.
const MOST_PLACES: usize = 6;

pub fn item(state: State, trace: &Trace, item: Item) -> AnyView {
    let select = move || {
        state.hover.set_if_new(Highlight::None);
        state.selection.set(Highlight::of(Some(item)));
    };
    let on_key = move |event: ev::KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            select();
        }
    };
    // Unlike a button element, this wraps with the words around it.
    view! {
        <span
            class="name"
            role="button"
            tabindex="0"
            on:click=move |_| select()
            on:keydown=on_key
            on:pointerenter=move |_| state.hover.set_if_new(Highlight::of(Some(item)))
            on:pointerleave=move |_| state.hover.set_if_new(Highlight::None)
        >
            {name(trace, item)}
        </span>
    }
    .into_any()
}

pub fn sentence(state: State, trace: &Trace, sentence: &Sentence) -> AnyView {
    let piece = |piece: &Piece| match piece {
        Piece::Words(words) => words.clone().into_any(),
        Piece::Name(named) => item(state, trace, *named),
    };
    sentence.0.iter().map(piece).collect_view().into_any()
}

pub fn places(state: State, places: &[SourceLocation]) -> AnyView {
    let link = |(index, place): (usize, &SourceLocation)| {
        let label = match index > 0 && places[index - 1].file == place.file {
            true => format!("line {}", place.line),
            false => format!("{}:{}", place.file, place.line),
        };
        let target = place.clone();
        button("link", label, move || state.reveal.set(Some((target.clone(), 1))))
    };
    let more = (places.len() > MOST_PLACES).then(|| format!("and {} more", places.len() - MOST_PLACES));
    view! { <span class="links">{places.iter().take(MOST_PLACES).enumerate().map(link).collect_view()}{more}</span> }
        .into_any()
}

/// Text in which backticks mark code.
pub fn with_code(text: &str) -> AnyView {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(part).collect_view().into_any()
}
