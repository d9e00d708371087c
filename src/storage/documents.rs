//! Opens documents, and saves each edit.
//!
//! Each history entry holds a link or a whole document, so Back, Forward and reloading need no storage.
//! Every edit is also written to a draft. A draft is written over only while it holds what this tab
//! last saw there; so a link, an example or another tab starts a new draft and destroys none.

use super::{
    drafts,
    history::{self, Entry, fragment, page_address},
};
use crate::{
    hold,
    state::{State, WorkId},
    widgets::copy_text,
};
use gloo_timers::future::TimeoutFuture;
use leptos::{ev, prelude::*, task::spawn_local};
use std::mem::discriminant;
use streamlanes_scenario::{Document, examples, file, link};
use wasm_bindgen::JsCast;

/// In bytes. Opening a longer document and drawing it would together be noticed.
const LONG_DOCUMENT: usize = 50_000;
/// Some chat and mail programs cut links that are longer.
const LONG_LINK: usize = 8000;
/// In a history entry, in the place of the key of a draft that could not be stored.
const UNSAVED: &str = "unsaved";

#[derive(Clone, Copy)]
pub struct Documents {
    pub state: State,
    /// There was no link and no earlier work.
    pub first_visit: bool,
    /// The lesson that the document belongs to.
    pub lesson: RwSignal<Option<LessonVisit>>,
    /// That lesson's own document, before any change to it.
    pub given: RwSignal<Option<Document>>,
    saved: StoredValue<Saved>,
}

#[derive(Clone)]
pub struct LessonVisit {
    /// The fragment, which stays in the address bar.
    pub link: String,
    /// False while the link has been followed, but the lessons pane has yet to [`Documents::settle`] it.
    pub has_document: bool,
}

/// The document as it was last opened or saved.
#[derive(Clone)]
struct Saved {
    document: Document,
    /// The document as a file.
    text: String,
    draft: Option<String>,
    /// A lesson's link. Changes to a lesson's document make no draft.
    lesson: Option<String>,
    /// It should be a draft, but storage is off or full.
    is_unsaved: bool,
    work: WorkId,
}

impl Saved {
    fn new(document: Document, draft: Option<String>) -> Self {
        Self {
            text: file::write(&document),
            document,
            draft,
            lesson: None,
            is_unsaved: false,
            work: WorkId::default(),
        }
    }

    /// Writes the document to the draft that `choose` gives for its text, or else to a new one.
    fn stored(document: Document, choose: impl FnOnce(&str) -> Option<String>) -> Self {
        let saved = Self::new(document, None);
        let draft = drafts::write(choose(&saved.text), &saved.document.title, &saved.text);
        Self { is_unsaved: draft.is_none(), draft, ..saved }
    }

    fn visit(&self) -> Option<LessonVisit> {
        self.lesson.clone().map(|link| LessonVisit { link, has_document: true })
    }

    /// What the current history entry holds, or why its link cannot be opened.
    fn from_history() -> Result<Option<Self>, String> {
        let Entry { fragment, state: entry } = history::arrive();
        let lesson = fragment.clone().filter(|link| stays_in_address(link));
        if let Some(fragment) = fragment.filter(|_| lesson.is_none()) {
            let document =
                link::decode(&fragment).map_err(|error| format!("{error} Your own work is untouched."))?;
            return Ok(Some(Self::new(document, None)));
        }
        Ok(entry.and_then(|entry| {
            let (draft, text) = entry.split_once('\n')?;
            let key = (!["", UNSAVED].contains(&draft)).then(|| draft.into());
            Some(Self { lesson, is_unsaved: draft == UNSAVED, ..Self::new(file::read(text).ok()?, key) })
        }))
    }

    fn from_draft(draft: drafts::Draft) -> Result<Self, file::FileError> {
        Ok(Self::new(file::read(&draft.text)?, Some(draft.key)))
    }

    /// Puts it in the tab's history, under the page's address without any link but a lesson's.
    fn record(&self, as_new_entry: bool) {
        let draft = self.draft.as_deref().unwrap_or(if self.is_unsaved { UNSAVED } else { "" });
        let state = Some(format!("{draft}\n{}", self.text));
        let write = if as_new_entry { history::push } else { history::replace };
        write(Entry { fragment: self.lesson.clone(), state });
    }
}

impl Documents {
    /// Makes the state from the link, the tab's own history, the newest draft or the first example.
    /// An `embedded` app neither reads nor writes drafts, and leaves its host's history alone.
    pub fn start(embedded: bool) -> Self {
        let from_history = Saved::from_history();
        let newest_draft = || drafts::all().into_iter().find_map(|draft| Saved::from_draft(draft).ok());
        let found = from_history.clone().ok().flatten().or_else(|| (!embedded).then(newest_draft)?);
        let first_visit = found.is_none() && followed_lesson().is_none();
        let saved = found.unwrap_or_else(|| Saved::new(examples().swap_remove(0).document, None));
        let state = State::new(saved.document.clone());
        let lesson = RwSignal::new(saved.visit().or_else(followed_lesson));
        if !embedded && !matches!(from_history, Ok(Some(_))) && followed_lesson().is_none() {
            saved.record(false);
        }
        if let Err(message) = from_history {
            state.complain(message);
        }
        let documents =
            Self { state, first_visit, lesson, given: RwSignal::default(), saved: StoredValue::new(saved) };
        if !embedded {
            hold::exempt_effect(move || documents.save(&state.document.get()));
            documents.save_again();
            for leaving in ["beforeunload", "pagehide"] {
                window_event_listener_untyped(leaving, |_| leave_field());
                // Apart, so that the field's edit has been saved by then.
                window_event_listener_untyped(leaving, |_| history::leave());
            }
        }
        window_event_listener(ev::popstate, move |_| documents.follow_history());
        documents
    }

    /// Opens an example. Back returns to what was open before.
    pub fn open(self, document: Document) {
        self.go_to(Saved::new(document, None));
    }

    pub fn open_lesson(self, link: String, document: Document) {
        self.go_to(Saved { lesson: Some(link), ..Saved::new(document, None) });
    }

    /// Gives a followed link of a lesson or an answer its document, in the same history entry.
    pub fn settle(self, lesson: Option<String>, document: Document) {
        let saved = Saved { lesson, ..Saved::new(document, None) };
        saved.record(false);
        self.show(saved);
    }

    /// Goes to the link of a lesson or a slide, as if it had been clicked.
    pub fn follow(self, link: String) {
        history::push(Entry { fragment: Some(link.clone()), state: None });
        self.lesson.set(Some(LessonVisit { link, has_document: false }));
    }

    /// Gives the open slide another link, when its deck has changed.
    pub fn relink(self, link: String) {
        let mut saved = self.saved.write_value();
        saved.lesson = Some(link);
        saved.record(false);
        // It is the same visit, so nothing is set up again.
        self.lesson.update_untracked(|visit| *visit = saved.visit());
    }

    /// Stays with the document that is open, and says why.
    pub fn refuse_link(self, message: String) {
        let saved = self.saved.get_value();
        saved.record(false);
        self.lesson.set(saved.visit());
        self.state.complain(message);
    }

    /// Opens something of the user's own, which is a draft from the start.
    pub fn open_as_draft(self, document: Document) {
        self.go_to(Saved::stored(document, drafts::holding));
    }

    /// The same for a file, which may be long: storing it and showing it each get a task.
    pub async fn open_file(self, document: Document) {
        TimeoutFuture::new(0).await;
        let saved = Saved::stored(document, drafts::holding);
        TimeoutFuture::new(0).await;
        self.go_to(saved);
    }

    pub fn open_draft(self, key: &str) {
        match drafts::read(key).map(Saved::from_draft) {
            Some(Ok(saved)) => self.go_to(saved),
            Some(Err(error)) => self.state.complain(format!("That draft cannot be opened. {error}")),
            None => self.state.complain("That draft was removed in another tab."),
        }
    }

    /// The link to the document as it is now, or to what is shown of a capture. `query` is empty or starts with `?`.
    pub fn url(self, query: &str) -> String {
        let shown = self.state.capture.get_untracked().and_then(|replay| replay.scenario().ok());
        let document = shown.map_or_else(|| self.state.document.get_untracked(), Into::into);
        // An ordinary link would drop a lesson's question, and show its answer.
        let lesson =
            self.lesson.get_untracked().filter(|_| self.given.read_untracked().as_ref() == Some(&*document));
        let fragment = lesson.map_or_else(|| link::encode(&document), |lesson| lesson.link);
        format!("{}{query}#{fragment}", page_address())
    }

    /// Tells the user why not: a capture may be too long for one.
    pub fn has_link(self) -> bool {
        let refusal = self.state.capture.get_untracked().and_then(|replay| replay.scenario().err());
        refusal.map(|reason| self.state.complain(reason)).is_none()
    }

    /// Puts the link in the address bar and, if the browser allows, on the clipboard.
    pub fn share(self) {
        if !self.has_link() {
            return;
        }
        let state = self.state;
        let url = self.url("");
        if window().location().href().ok().as_ref() != Some(&url) && !history::push_link(&url) {
            return state.complain("This is too large for a link. Save it as a file instead.");
        }
        spawn_local(async move {
            let copied = copy_text(&url).await;
            let place = if copied {
                "Link copied. It is also in the address bar."
            } else {
                "The link is in the address bar."
            };
            let caution = if url.len() > LONG_LINK {
                " It is long enough for some mail programs to cut it."
            } else {
                ""
            };
            state.say(format!("{place}{caution}"));
        });
    }

    fn go_to(self, saved: Saved) {
        saved.record(true);
        self.show(saved);
    }

    fn show(self, saved: Saved) {
        if saved.text.len() > LONG_DOCUMENT {
            hold::until_next_task();
        }
        self.state.notice.set(None);
        self.state.open(saved.document.clone());
        self.lesson.set(saved.visit());
        self.saved.set_value(Saved { work: self.state.work(), ..saved });
    }

    fn follow_history(self) {
        match Saved::from_history() {
            Ok(Some(saved)) => {
                self.show(saved);
                self.save_again();
            }
            Ok(None) if followed_lesson().is_some() => self.lesson.set(followed_lesson()),
            Ok(None) => self.saved.with_value(|saved| saved.record(false)),
            Err(message) => self.refuse_link(message),
        }
    }

    /// Tries again to store work that could not be. If it still cannot, the warning is shown.
    pub(super) fn save_again(self) {
        let mut saved = self.saved.write_value();
        if saved.is_unsaved {
            *saved = Saved { work: saved.work, ..Saved::stored(saved.document.clone(), drafts::holding) };
            saved.record(false);
        }
    }

    fn save(self, document: &Document) {
        let mut saved = self.saved.write_value();
        if saved.document == *document {
            return;
        }
        if saved.lesson.is_some() {
            saved.document = document.clone();
            saved.text = file::write(document);
            return saved.record(followed_lesson().is_none());
        }
        // A program pasted over another, or over a scenario, must leave that one's draft as it is.
        let work = self.state.work();
        let is_same_work =
            saved.work == work && discriminant(&saved.document.content) == discriminant(&document.content);
        let ours = |key: &String| drafts::read(key).is_some_and(|it| it.text == saved.text);
        let choose =
            |text: &str| if is_same_work { saved.draft.clone().filter(ours) } else { drafts::holding(text) };
        *saved = Saved { work, ..Saved::stored(document.clone(), choose) };
        // The link in the address bar no longer describes the document, but Back still leads to it.
        saved.record(fragment().is_some());
    }
}

/// A field hands its text over when it loses the focus.
fn leave_field() {
    _ = document()
        .active_element()
        .and_then(|it| it.dyn_into::<web_sys::HtmlElement>().ok())
        .map(|it| it.blur());
}

/// The address bar's link, if it is one for the lessons pane.
fn followed_lesson() -> Option<LessonVisit> {
    let link = fragment().filter(|link| stays_in_address(link))?;
    Some(LessonVisit { link, has_document: false })
}

/// Lessons and slides open a copy of their document, under their own link.
fn stays_in_address(link: &str) -> bool {
    streamlanes_lessons::link::is_one(link) || streamlanes_decks::link::is_one(link)
}
