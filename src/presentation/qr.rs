//! The link of the lesson, the deck or the document as a QR code, for a room to scan.

use crate::{
    decks::Decks,
    storage::{Documents, page_address},
    widgets::dialog,
};
use fast_qr::{ECL, QRBuilder};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_decks::{
    Deck,
    link::{Part, to_parts},
};

/// The blank border that scanners need, in modules.
const QUIET_ZONE: usize = 4;
/// What the largest code holds.
const MOST_CHARACTERS: usize = 2953;
/// A longer link makes a code that is hard to scan across a room.
const DENSE_CHARACTERS: usize = 1367;

pub fn qr_dialog(documents: Documents, open: RwSignal<bool>) -> AnyView {
    let decks = expect_context::<Decks>();
    link_dialog(move || (documents.url(""), decks.shown_deck()), open)
}

/// `link` gives the address, and the deck if it leads to one.
pub fn link_dialog(
    link: impl Fn() -> (String, Option<Arc<Deck>>) + Send + 'static,
    open: RwSignal<bool>,
) -> AnyView {
    dialog("Scan to open", open, move || {
        let (url, deck) = link();
        let short = RwSignal::new(String::new());
        let is_long = url.len() > DENSE_CHARACTERS;
        let shown = move || match short.read().trim() {
            "" => whole_link(&url, deck.as_deref()),
            short => code(short),
        };
        let is_local = ["localhost", "127.0.0.1", "[::1]"]
            .contains(&window().location().hostname().unwrap_or_default().as_str());
        let field = move || {
            view! {
                <label class="field">
                    <span>"For one coarse code, post the link on your course page, and give its address here"</span>
                    <input type="url" placeholder="https://" maxlength=DENSE_CHARACTERS bind:value=short />
                </label>
            }
        };
        view! {
            <div class="qr-sheet">
                {shown}
                {is_long.then(field)}
                {is_local.then(|| view! { <p class="hint">"The link leads to this computer only. Put the site on a web host for others to open it."</p> })}
            </div>
        }
        .into_any()
    })
}

fn whole_link(url: &str, deck: Option<&Deck>) -> AnyView {
    let address = format!("{}#", page_address());
    let too_long = deck.filter(|_| url.len() > MOST_CHARACTERS);
    let Some(parts) = too_long.and_then(|deck| to_parts(deck, MOST_CHARACTERS.saturating_sub(address.len())))
    else {
        return code(url);
    };
    let chosen = RwSignal::new(0);
    let choice = |(index, Part { slides, .. }): (usize, &Part)| {
        let label = format!("Slides {} to {}", slides.start(), slides.end());
        view! { <button aria-pressed=move || (chosen.get() == index).to_string() on:click=move |_| chosen.set(index)>{label}</button> }
    };
    let choices = parts.iter().enumerate().map(choice).collect_view();
    view! {
        <div class="segmented" role="group" aria-label="The deck is too long for one code, so each part has its own">{choices}</div>
        {move || code(&format!("{address}{}", parts[chosen.get()].fragment))}
    }
    .into_any()
}

fn code(url: &str) -> AnyView {
    let Ok(code) = QRBuilder::new(url).ecl(ECL::L).build() else {
        let text = format!("This link has {} characters, and a QR code holds at most 2,953.", url.len());
        return view! { <p>{text}</p> }.into_any();
    };
    let side = code.size;
    let modules = side + 2 * QUIET_ZONE;
    let dark = (0..side * side).filter(|&index| code.data[index].value());
    let path: String = dark
        .map(|index| format!("M{} {}h1v1h-1z", index % side + QUIET_ZONE, index / side + QUIET_ZONE))
        .collect();
    view! {
        <svg class="qr" role="img" aria-label="QR code of the link" viewBox=format!("0 0 {modules} {modules}") prop:style=format!("--modules: {modules}px")>
            <path d=path />
        </svg>
    }
    .into_any()
}
