//! The Slides pane: the open deck, ways to hand it out, and the other decks.

use super::{
    Decks,
    editor::{Deleted, editor},
    library,
    list::list,
};
use crate::{
    presentation::qr::link_dialog,
    storage::files,
    widgets::{button, choice, icon_button, icons},
};
use leptos::prelude::*;
use streamlanes_decks::{Shipped, Slide, file, link};
use streamlanes_scenario::counted;

impl Decks {
    /// For the top bar.
    pub fn button(self) -> AnyView {
        let toggle = move |_| {
            // Work on the newest deck goes on after a reload.
            if self.deck.read_untracked().slides.is_empty() && !self.is_pane_open.get_untracked() {
                library::all().into_iter().take(1).for_each(|newest| self.adopt(newest.deck, None));
            }
            self.is_pane_open.update(|open| *open = !*open);
        };
        view! { <button class="slides-button" aria-pressed=move || self.is_pane_open.get().to_string() on:click=toggle>"Slides"</button> }.into_any()
    }

    /// The shipped decks, as lines of a menu that `open` closes.
    pub fn lectures(self, open: RwSignal<bool>) -> AnyView {
        let line = move |Shipped { id, summary, deck }: Shipped| {
            choice(deck.title.clone(), summary, open, move || {
                self.open(deck.clone(), Some(link::to_shipped(&id)))
            })
        };
        let lines = move || match self.shipped() {
            Some(Ok(all)) => all.iter().cloned().map(line).collect_view().into_any(),
            Some(Err(reason)) => view! { <p class="hint">{reason}</p> }.into_any(),
            None => ().into_any(),
        };
        lines.into_any()
    }

    pub fn pane(self) -> AnyView {
        (move || self.is_pane_open.get().then(|| untrack(|| pane(self)))).into_any()
    }
}

fn pane(decks: Decks) -> AnyView {
    let state = decks.documents.state;
    let deleted = Deleted::default();
    let has_slides = Memo::new(move |_| !decks.deck.read().slides.is_empty());
    let add_text = move || {
        let added = decks.add(Slide { title: "Heading".into(), ..Slide::default() });
        added.into_iter().for_each(|index| decks.go_to(index));
    };
    let undelete = move |(index, slide): (usize, Slide)| {
        let label = format!("Bring back “{}”", slide.title);
        button("link", label, move || {
            let place = index.min(decks.deck.read_untracked().slides.len());
            let moved = |other| Some(other + usize::from(other >= place));
            decks.change(|deck| deck.slides.insert(place, slide.clone()), moved);
            deleted.set(None);
        })
    };
    let shows_text = move || decks.slide().is_some_and(|slide| slide.document().is_none());
    let edited = Memo::new(move |_| decks.edited.get());
    view! {
        <section class="pane slides" aria-label="Slides" hidden=state.presenting>
            <header class="pane-header">
                <h2>"Slides"</h2>
                <span class="spacer" />
                <button class="primary" disabled=shows_text on:click=move |_| _ = decks.add(decks.screen.capture())>"Add as slide"</button>
                {button("", "Add text", add_text)}
                {icon_button(icons::CLOSE, "Close the slides", move || decks.is_pane_open.set(false))}
            </header>
            <div class="pane-body">
                <p class="hint" hidden=has_slides>
                    "“Add as slide” keeps what is on screen: the document, its GPU, the panes, the zoom and the step. A whole deck is one link."
                </p>
                {move || has_slides.get().then(|| untrack(|| heading(decks)))}
                {list(decks)}
                {move || deleted.get().map(undelete)}
                {move || edited.get().map(|index| untrack(|| editor(decks, index, deleted)))}
                {others(decks, has_slides)}
            </div>
        </section>
    }
    .into_any()
}

fn heading(decks: Decks) -> AnyView {
    let documents = decks.documents;
    let qr_open = RwSignal::new(false);
    let rename = move |event| {
        let title = event_target_value(&event);
        decks.change(|deck| deck.title = title, Some);
    };
    let present = move || {
        decks.go_to(0);
        documents.state.presenting.set(true);
    };
    let share = move || {
        decks.go_to(0);
        documents.share();
    };
    let save = move || {
        let deck = decks.deck.get_untracked();
        let name = format!("{}.{}", files::stem(&deck.title), file::EXTENSION);
        files::report(documents.state, files::download_text(&name, "application/json", &file::write(&deck)));
    };
    view! {
        <input class="deck-title" aria-label="Title of the deck" maxlength="100" prop:value=move || decks.deck.read().title.clone() on:input=rename />
        <div class="buttons">
            {button("", "Present the deck", present)}
            {button("", "Copy its link", share)}
            {button("", "QR code", move || qr_open.set(true))}
            {button("", "Save the deck", save)}
        </div>
        {link_dialog(move || (decks.url(), Some(decks.deck.get())), qr_open)}
    }
    .into_any()
}

fn others(decks: Decks, has_slides: Memo<bool>) -> AnyView {
    let stays_open = RwSignal::new(true);
    let is_unfolded = RwSignal::new(false);
    let is_listed = move || is_unfolded.get() || !has_slides.get();
    let own = move || {
        let open = decks.deck.get();
        let line = |stored: library::Stored| {
            let detail = counted(stored.deck.slides.len() as u32, "slide");
            choice(stored.deck.title.clone(), detail, stays_open, move || {
                decks.open(stored.deck.clone(), None)
            })
        };
        let lines: Vec<_> = library::all().into_iter().filter(|it| it.deck != *open).map(line).collect();
        (!lines.is_empty()).then(|| view! { <h3>"Your decks in this browser"</h3>{lines} })
    };
    view! {
        <div class="other-decks">
            <div class="buttons" hidden=move || !has_slides.get()>
                {button("link", "New deck", move || decks.start_afresh())}
                <button class="link" aria-expanded=move || is_unfolded.get().to_string() on:click=move |_| is_unfolded.update(|it| *it = !*it)>"Other decks"</button>
            </div>
            {move || is_listed().then(|| view! { {own}<h3>"Lectures"</h3>{decks.lectures(stays_open)} })}
        </div>
    }
    .into_any()
}
