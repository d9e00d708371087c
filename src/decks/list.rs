//! The slides of the open deck, which are put in order by dragging or with Alt and an arrow key.

use super::Decks;
use crate::widgets::{icon, icons};
use leptos::{ev, html, prelude::*};
use streamlanes_decks::Shows;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

/// A press that moves fewer pixels than this is a click.
const SLOP: i32 = 5;

#[derive(Clone, Copy, PartialEq)]
struct Drag {
    from: usize,
    pressed_at: i32,
    /// `None` while it may still be a click.
    to: Option<usize>,
}

/// Where the slide at `index` is, once one has moved.
fn after_move(index: usize, from: usize, to: usize) -> usize {
    match index {
        _ if index == from => to,
        _ if from < index && index <= to => index - 1,
        _ if to <= index && index < from => index + 1,
        _ => index,
    }
}

fn move_slide(decks: Decks, from: usize, to: usize) {
    if from != to && to < decks.deck.read_untracked().slides.len() {
        decks.change(|deck| deck.move_slide(from, to), |index| Some(after_move(index, from, to)));
    }
}

pub fn list(decks: Decks) -> AnyView {
    let drag = RwSignal::new(None::<Drag>);
    let list = NodeRef::<html::Ol>::new();
    let count = Memo::new(move |_| decks.deck.read().slides.len());
    view! {
        <ol class="slide-list" node_ref=list>
            <For each=move || 0..count.get() key=|index| *index children=move |index| row(decks, index, drag, list) />
        </ol>
    }
    .into_any()
}

fn row(decks: Decks, index: usize, drag: RwSignal<Option<Drag>>, list: NodeRef<html::Ol>) -> AnyView {
    let words = Memo::new(move |_| {
        let deck = decks.deck.get();
        let slide = deck.slides.get(index)?;
        let kind = match &slide.shows {
            Shows::Text => "text",
            Shows::Run(_) => "",
            Shows::Lesson(_) => "lesson",
        };
        Some((if slide.title.is_empty() { "Untitled".into() } else { slide.title.clone() }, kind))
    });
    let place = move || drag.get().and_then(|it| Some(after_move(index, it.from, it.to?))).unwrap_or(index);
    let on_down = move |event: ev::PointerEvent| {
        // A finger scrolls the list, except on the grip.
        let is_grip = crate::widgets::target_is_in(&event, ".grip");
        if event.button() == 0 && (is_grip || event.pointer_type() != "touch") {
            _ = event
                .current_target()
                .map(|it| it.unchecked_into::<Element>().set_pointer_capture(event.pointer_id()));
            drag.set(Some(Drag { from: index, pressed_at: event.client_y(), to: None }));
        }
    };
    let on_move = move |event: ev::PointerEvent| {
        let has_travelled = |it: &Drag| it.to.is_some() || (event.client_y() - it.pressed_at).abs() >= SLOP;
        let Some((held, list)) = drag.get_untracked().filter(has_travelled).zip(list.get_untracked()) else {
            return;
        };
        let area = list.get_bounding_client_rect();
        let count = list.child_element_count() as usize;
        let to = ((f64::from(event.client_y()) - area.top()) / area.height() * count as f64) as usize;
        drag.set(Some(Drag { to: Some(to.min(count - 1)), ..held }));
    };
    let was_dragged = StoredValue::new(false);
    let on_up = move |_| {
        let dropped = drag.write().take().and_then(|it| Some((it.from, it.to?)));
        was_dragged.set_value(dropped.is_some());
        dropped.into_iter().for_each(|(from, to)| move_slide(decks, from, to));
    };
    let on_click = move |event: ev::MouseEvent| {
        if event.detail() == 0 || !was_dragged.get_value() {
            decks.edited.set(Some(index));
            decks.go_to(index);
        }
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let to = match event.key().as_str() {
            "ArrowUp" if event.alt_key() => index.saturating_sub(1),
            "ArrowDown" if event.alt_key() => index + 1,
            _ => return,
        };
        event.prevent_default();
        move_slide(decks, index, to);
        let row = list
            .get_untracked()
            .and_then(|list| list.query_selector(&format!("li:nth-child({}) > button", to + 1)).ok()?);
        _ = row.map(|row| row.unchecked_into::<HtmlElement>().focus());
    };
    view! {
        <li prop:style=move || format!("translate: 0 {}%", 100 * (place() as isize - index as isize)) class:moving=move || drag.get().is_some_and(|it| it.to.is_some())>
            <button
                class="quiet"
                title="Drag, or press Alt with ↑ or ↓, to move it"
                aria-pressed=move || (decks.edited.get().or(decks.shown.get()) == Some(index)).to_string()
                on:pointerdown=on_down
                on:pointermove=on_move
                on:pointerup=on_up
                on:pointercancel=move |_| drag.set(None)
                on:click=on_click
                on:keydown=on_key
            >
                <span class="hint">{move || place() + 1}</span>
                <span class="slide-title">{move || words.get().map(|(title, _)| title)}</span>
                <span class="hint">{move || words.get().map(|(_, kind)| kind)}</span>
                <span class="grip">{icon(icons::GRIP)}</span>
            </button>
        </li>
    }
    .into_any()
}
