//! The slide on screen: its title and caption, and the way to its neighbours.

use super::Decks;
use crate::{
    lessons::prose,
    stage::Direction,
    widgets::{icon_button, icon_button_if, icons},
};
use leptos::prelude::*;
use streamlanes_decks::Shows;

impl Decks {
    /// Above the panes, or in their place for a slide of text.
    pub fn strip(self) -> AnyView {
        let is_showing = Memo::new(move |_| self.shown.read().is_some());
        (move || is_showing.get().then(|| untrack(|| strip(self)))).into_any()
    }
}

fn strip(decks: Decks) -> AnyView {
    let viewer = decks.screen.viewer;
    viewer.stepper.pass_on_to(move |direction| decks.turn(direction));
    let slide = Memo::new(move |_| decks.slide().unwrap_or_default());
    let caption = Memo::new(move |_| slide.read().caption.clone());
    let index = move || decks.shown.get().unwrap_or(0);
    let count = move || decks.deck.read().slides.len();
    let has_previous = Signal::derive(move || index() > 0);
    let has_next = Signal::derive(move || index() + 1 < count());
    let is_text = move || slide.read().shows == Shows::Text;
    let restore = move |_| decks.go_to(untrack(index));
    let may_restore = move || !decks.is_unchanged() && !matches!(slide.read().shows, Shows::Lesson(_));
    view! {
        <section class="slide" class:text=is_text class:first=move || index() == 0 aria-label="Slide">
            <div class="slide-words" aria-live="polite">
                <h2>{move || slide.read().title.clone()}</h2>
                {move || prose(&caption.read())}
            </div>
            <nav aria-label="Slides of the deck">
                <button class="link" hidden=move || !may_restore() on:click=restore>"Put it back"</button>
                {icon_button_if(icons::PREVIOUS, "Previous slide", has_previous, move || decks.turn(Direction::Back))}
                <span data-testid="slide-number">{move || format!("{} / {}", index() + 1, count())}</span>
                {icon_button_if(icons::NEXT, "Next slide", has_next, move || decks.turn(Direction::Forward))}
                {icon_button(icons::CLOSE, "Leave the deck", move || decks.close())}
            </nav>
        </section>
    }
    .into_any()
}
