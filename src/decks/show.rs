//! The open deck, and which of its slides is on screen.
//!
//! A slide is opened as a lesson is: its link stays in the address bar, and its document is a copy. So
//! Back and reloading work, and what is changed in class leaves the deck as it was.

use super::{capture::Screen, library};
use crate::{
    stage::Direction,
    storage::{Documents, LessonVisit, page_address},
    widgets::mark_body,
};
use leptos::{prelude::*, task::spawn_local};
use std::sync::Arc;
use streamlanes_decks::{
    Deck, MOST_SLIDES, Shipped, Slide,
    link::{self, Link, Source},
};
use streamlanes_scenario::{Content, Document, Scenario};

const UNTITLED: &str = "Untitled deck";

#[derive(Clone, Default)]
struct Home {
    /// Where it is stored, once the user has changed it.
    key: Option<String>,
    /// Its link, once that has been needed.
    fragment: Option<String>,
}

/// In the context.
#[derive(Clone, Copy)]
pub struct Decks {
    pub(super) documents: Documents,
    pub(super) screen: Screen,
    /// It has no slides until one is added or a deck is opened.
    pub deck: RwSignal<Arc<Deck>>,
    home: StoredValue<Home>,
    /// The slide that the open document comes from.
    pub(super) shown: RwSignal<Option<usize>>,
    /// The slide in the pane's form.
    pub(super) edited: RwSignal<Option<usize>>,
    pub(super) is_pane_open: RwSignal<bool>,
    /// Fetched when they are first needed.
    shipped: RwSignal<Option<Result<Arc<Vec<Shipped>>, String>>>,
    /// The count of opened documents when a slide was last put on screen.
    arranged: StoredValue<Option<u32>>,
    /// What was open before the slides were.
    interrupted: StoredValue<Option<Arc<Document>>>,
}

/// A slide of text has an empty one, which has no steps to go through.
fn document_of(slide: &Slide) -> Document {
    let blank = || Document {
        title: String::new(),
        settings: Default::default(),
        content: Content::Scenario(Scenario::default()),
    };
    let mut document = slide.document().cloned().unwrap_or_else(blank);
    // A lesson knows its own document by equality.
    if !matches!(slide.shows, streamlanes_decks::Shows::Lesson(_)) {
        document.title.clone_from(&slide.title);
    }
    document
}

impl Decks {
    pub fn start(documents: Documents) -> Self {
        let decks = Self {
            documents,
            screen: Screen::start(),
            deck: RwSignal::default(),
            home: StoredValue::default(),
            shown: RwSignal::default(),
            edited: RwSignal::default(),
            is_pane_open: RwSignal::default(),
            shipped: RwSignal::default(),
            arranged: StoredValue::default(),
            interrupted: StoredValue::default(),
        };
        Effect::new(move || match documents.lesson.get().filter(|visit| link::is_one(&visit.link)) {
            Some(visit) => decks.visit(visit),
            None => untrack(|| decks.leave()),
        });
        Effect::watch(
            move || documents.state.presenting.get(),
            move |_, _, _| untrack(|| decks.cue_again()),
            false,
        );
        let shows_text = move || Some(decks.deck.read().slides.get(decks.shown.get()?)?.document().is_none());
        mark_body("text-slide", move || shows_text() == Some(true));
        mark_body("following-deck", move || decks.shown.read().is_some() && !decks.is_pane_open.get());
        decks
    }

    /// The deck that the open document comes from.
    pub fn shown_deck(self) -> Option<Arc<Deck>> {
        self.shown.read().is_some().then(|| self.deck.get())
    }

    /// Runs in an effect, and so again once shipped decks that it has asked for arrive.
    fn visit(self, LessonVisit { link: fragment, has_document }: LessonVisit) {
        let found = match link::decode(&fragment) {
            Some(Ok(Link { source: Source::Whole(deck), slide })) => Ok((deck, None, slide)),
            Some(Ok(Link { source: Source::Shipped(id), slide })) => match self.shipped() {
                None => return,
                Some(all) => all.and_then(|all| {
                    let shipped =
                        all.iter().find(|it| it.id == id).ok_or(format!("No deck is called “{id}”."))?;
                    Ok((shipped.deck.clone(), Some(link::to_shipped(&id)), slide))
                }),
            },
            Some(Err(error)) => Err(error.to_string()),
            None => return,
        };
        untrack(|| match found {
            Ok((deck, short_link, slide)) => {
                let index = slide.min(deck.slides.len() - 1);
                self.adopt(deck, short_link);
                if has_document {
                    self.arrange(index);
                } else {
                    self.documents.settle(Some(fragment), document_of(&self.deck.read().slides[index]));
                }
            }
            Err(reason) => self.documents.refuse_link(format!("{reason} Your own work is untouched.")),
        });
    }

    pub(super) fn adopt(self, deck: Deck, short_link: Option<String>) {
        if **self.deck.read_untracked() != deck {
            self.home.set_value(Home { key: library::key_of(&deck), fragment: short_link });
            self.edited.set(None);
            self.deck.set(Arc::new(deck));
        }
    }

    fn arrange(self, index: usize) {
        let opened = Some(self.documents.state.opened.get_untracked());
        if self.arranged.get_value() == opened {
            return;
        }
        self.arranged.set_value(opened);
        let deck = self.deck.get_untracked();
        self.shown.set(Some(index));
        self.edited.update(|edited| *edited = edited.and(Some(index)));
        self.screen.restore(&deck.slides[index]);
        self.documents.given.set(Some(document_of(&deck.slides[index])));
    }

    /// Present puts back the panes that it found, which suit only the slide that it found.
    fn cue_again(self) {
        let Some(slide) = self.slide() else { return };
        if self.is_unchanged() {
            self.screen.cue(&slide);
        }
        if !self.documents.state.presenting.get_untracked() {
            // After the lessons have had their turn at the panes.
            let arrange = move || {
                if let Some(run) = untrack(|| self.slide()).as_ref().and_then(Slide::run) {
                    self.screen.arrange_panes(run);
                }
            };
            request_animation_frame(move || request_animation_frame(arrange));
        }
    }

    fn leave(self) {
        if self.shown.get_untracked().is_some() {
            self.shown.set(None);
            self.interrupted.set_value(None);
            if self.documents.lesson.read_untracked().is_none() {
                self.documents.given.set(None);
                self.screen.reset_panes();
            }
        }
    }

    pub(super) fn slide(self) -> Option<Slide> {
        self.deck.read().slides.get(self.shown.get()?).cloned()
    }

    pub(super) fn is_unchanged(self) -> bool {
        self.documents.given.read().as_ref() == Some(&**self.documents.state.document.read())
    }

    /// `None` until they have been fetched.
    pub(super) fn shipped(self) -> Option<Result<Arc<Vec<Shipped>>, String>> {
        let shipped = self.shipped.get();
        if shipped.is_none() {
            spawn_local(async move { self.shipped.set(Some(library::shipped().await.map(Arc::new))) });
        }
        shipped
    }

    pub(super) fn fragment(self) -> String {
        let mut home = self.home.write_value();
        home.fragment.get_or_insert_with(|| link::to_deck(&self.deck.read_untracked())).clone()
    }

    pub(super) fn url(self) -> String {
        format!("{}#{}", page_address(), self.fragment())
    }

    /// Opens a deck at its first slide.
    pub fn open(self, deck: Deck, short_link: Option<String>) {
        self.adopt(deck, short_link);
        self.go_to(0);
    }

    pub(super) fn go_to(self, index: usize) {
        let Some(document) = self.deck.read_untracked().slides.get(index).map(document_of) else { return };
        if self.shown.get_untracked().is_none() {
            self.interrupted.set_value(Some(self.documents.state.document.get_untracked()));
        }
        self.documents.open_lesson(link::to_slide(&self.fragment(), index), document);
        untrack(|| self.arrange(index));
    }

    pub(super) fn turn(self, direction: Direction) {
        let step = if direction == Direction::Forward { 1 } else { -1 };
        if let Some(index) = self.shown.get_untracked().and_then(|index| index.checked_add_signed(step)) {
            self.go_to(index);
        }
    }

    /// Goes back to the work that the slides interrupted. A slide's document that was changed stays open.
    pub(super) fn close(self) {
        if self.shown.get_untracked().is_some() {
            let interrupted = self.interrupted.get_value().filter(|_| untrack(|| self.is_unchanged()));
            let document = interrupted.unwrap_or_else(|| self.documents.state.document.get_untracked());
            self.documents.open((*document).clone());
        }
    }

    /// Changes the deck and stores it. `moved` says where each slide has gone.
    pub(super) fn change(self, change: impl FnOnce(&mut Deck), moved: impl Fn(usize) -> Option<usize>) {
        let before = self.deck.get_untracked();
        let mut deck = (*before).clone();
        change(&mut deck);
        if deck.title.trim().is_empty() && before.slides.is_empty() {
            deck.title = UNTITLED.into();
        }
        let key = library::write(self.home.get_value().key, &before, &deck);
        self.home.set_value(Home { key: Some(key), fragment: None });
        self.deck.set(Arc::new(deck));
        let edited = self.edited.get_untracked().and_then(&moved);
        if edited != self.edited.get_untracked() {
            self.edited.set(edited);
        }
        match self.shown.get_untracked().map(moved) {
            Some(Some(index)) => {
                self.shown.set(Some(index));
                self.documents.relink(link::to_slide(&self.fragment(), index));
            }
            Some(None) => self.close(),
            None => {}
        }
    }

    /// After the slide that is on screen, or else at the end.
    pub(super) fn add(self, slide: Slide) -> Option<usize> {
        let count = self.deck.read_untracked().slides.len();
        if count == MOST_SLIDES {
            self.documents.state.complain(streamlanes_decks::DeckError::TooManySlides.to_string());
            return None;
        }
        let after = self.shown.get_untracked().map(|shown| self.edited.get_untracked().unwrap_or(shown));
        let place = after.map_or(count, |index| index + 1);
        self.change(
            |deck| deck.slides.insert(place, slide),
            |index| Some(index + usize::from(index >= place)),
        );
        self.edited.set(Some(place));
        self.is_pane_open.set(true);
        Some(place)
    }

    pub(super) fn start_afresh(self) {
        self.close();
        self.adopt(Deck::default(), None);
    }
}
