//! Opens documents, and saves each edit.
//!
//! Each history entry holds a link or a whole document, so Back, Forward and reloading need no storage.
//! Every edit is also written to a draft. A draft is written over only while it holds what this tab
//! last saw there; so a link, an example or another tab starts a new draft and destroys none.

use super::drafts;
use crate::{state::State, widgets::copy_text};
use leptos::{ev, prelude::*, task::spawn_local};
use std::mem::discriminant;
use streamlanes_scenario::{Document, examples, file, link};
use wasm_bindgen::JsValue;

/// Some chat and mail programs cut links that are longer.
const LONG_LINK: usize = 8000;

#[derive(Clone, Copy)]
pub struct Keeper {
    pub state: State,
    /// There was no link and no earlier work.
    pub first_visit: bool,
    /// The lesson that the document belongs to.
    pub lesson: RwSignal<Option<LessonVisit>>,
    kept: StoredValue<Kept>,
}

#[derive(Clone)]
pub struct LessonVisit {
    /// The fragment, which stays in the address bar.
    pub link: String,
    /// False while the link has been followed, but the lessons pane has yet to [`Keeper::settle`] it.
    pub has_document: bool,
}

/// The document as it was last opened or saved.
#[derive(Clone)]
struct Kept {
    document: Document,
    draft: Option<String>,
    /// A lesson's link. Changes to a lesson's document make no draft.
    lesson: Option<String>,
}

impl Kept {
    fn new(document: Document, draft: Option<String>) -> Self {
        Self { document, draft, lesson: None }
    }

    fn visit(&self) -> Option<LessonVisit> {
        self.lesson.clone().map(|link| LessonVisit { link, has_document: true })
    }

    /// What the current history entry holds, or why its link cannot be opened.
    fn from_history() -> Result<Option<Self>, String> {
        let lesson = followed_lesson().map(|visit| visit.link);
        if let Some(fragment) = fragment().filter(|_| lesson.is_none()) {
            let document =
                link::decode(&fragment).map_err(|error| format!("{error} Your own work is untouched."))?;
            return Ok(Some(Self::new(document, None)));
        }
        let entry = window().history().and_then(|history| history.state()).ok().and_then(|it| it.as_string());
        Ok(entry.and_then(|entry| {
            let (draft, text) = entry.split_once('\n')?;
            Some(Self {
                document: file::read(text).ok()?,
                draft: (!draft.is_empty()).then(|| draft.into()),
                lesson,
            })
        }))
    }

    fn from_draft(draft: drafts::Draft) -> Result<Self, file::FileError> {
        Ok(Self::new(file::read(&draft.text)?, Some(draft.key)))
    }

    /// Puts it in the tab's history, under the page's address without any link but a lesson's.
    fn record(&self, as_new_entry: bool) {
        let entry = format!("{}\n{}", self.draft.as_deref().unwrap_or(""), file::write(&self.document));
        let lesson = self.lesson.as_ref().map(|link| format!("#{link}")).unwrap_or_default();
        navigate(&entry.into(), &(address() + &lesson), as_new_entry);
    }
}

impl Keeper {
    /// Makes the state from the link, the tab's own history, the newest draft or the first example.
    /// An `embedded` app neither reads nor writes drafts, and leaves its host's history alone.
    pub fn start(embedded: bool) -> Self {
        let from_history = Kept::from_history();
        let newest_draft = || drafts::all().into_iter().find_map(|draft| Kept::from_draft(draft).ok());
        let found = from_history.clone().ok().flatten().or_else(|| (!embedded).then(newest_draft)?);
        let first_visit = found.is_none() && followed_lesson().is_none();
        let kept = found.unwrap_or_else(|| Kept::new(examples().swap_remove(0).document, None));
        let state = State::new(kept.document.clone());
        let lesson = RwSignal::new(kept.visit().or_else(followed_lesson));
        if !embedded && !matches!(from_history, Ok(Some(_))) && followed_lesson().is_none() {
            kept.record(false);
        }
        if let Err(message) = from_history {
            state.complain(message);
        }
        let keeper = Self { state, first_visit, lesson, kept: StoredValue::new(kept) };
        if !embedded {
            Effect::new(move || keeper.save(&state.document.get()));
        }
        window_event_listener(ev::popstate, move |_| keeper.follow_history());
        keeper
    }

    /// Opens an example. Back returns to what was open before.
    pub fn open(self, document: Document) {
        self.go_to(Kept::new(document, None));
    }

    pub fn open_lesson(self, link: String, document: Document) {
        self.go_to(Kept { document, draft: None, lesson: Some(link) });
    }

    /// Gives a followed link of a lesson or an answer its document, in the same history entry.
    pub fn settle(self, lesson: Option<String>, document: Document) {
        let kept = Kept { document, draft: None, lesson };
        kept.record(false);
        self.show(kept);
    }

    /// Stays with the document that is open, and says why.
    pub fn refuse_link(self, message: String) {
        let kept = self.kept.get_value();
        kept.record(false);
        self.lesson.set(kept.visit());
        self.state.complain(message);
    }

    /// Opens something of the user's own, which is a draft from the start.
    pub fn open_as_draft(self, document: Document) {
        let text = file::write(&document);
        let same = drafts::all().into_iter().find(|draft| draft.text == text).map(|draft| draft.key);
        let draft = drafts::write(same, &document.title, &text);
        self.go_to(Kept::new(document, draft));
    }

    pub fn open_draft(self, key: &str) {
        match drafts::read(key).map(Kept::from_draft) {
            Some(Ok(kept)) => self.go_to(kept),
            Some(Err(error)) => self.state.complain(format!("That draft cannot be opened. {error}")),
            None => self.state.complain("That draft was removed in another tab."),
        }
    }

    /// The link to the document as it is now. `query` is empty or starts with `?`.
    pub fn url(self, query: &str) -> String {
        format!("{}{query}#{}", page_address(), link::encode(&self.state.document.read_untracked()))
    }

    /// Puts the link in the address bar and, if the browser allows, on the clipboard.
    pub fn share(self) {
        let state = self.state;
        let url = self.url("");
        if window().location().href().ok().as_ref() != Some(&url) && !navigate(&JsValue::NULL, &url, true) {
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

    fn go_to(self, kept: Kept) {
        kept.record(true);
        self.show(kept);
    }

    fn show(self, kept: Kept) {
        self.state.notice.set(None);
        self.state.open(kept.document.clone());
        self.lesson.set(kept.visit());
        self.kept.set_value(kept);
    }

    fn follow_history(self) {
        match Kept::from_history() {
            Ok(Some(kept)) => self.show(kept),
            Ok(None) if followed_lesson().is_some() => self.lesson.set(followed_lesson()),
            Ok(None) => self.kept.with_value(|kept| kept.record(false)),
            Err(message) => self.refuse_link(message),
        }
    }

    fn save(self, document: &Document) {
        let mut kept = self.kept.write_value();
        if kept.document == *document {
            return;
        }
        if kept.lesson.is_some() {
            kept.document = document.clone();
            return kept.record(followed_lesson().is_none());
        }
        // A program pasted over a scenario is another piece of work, and so is the reverse.
        let same_kind = discriminant(&kept.document.content) == discriminant(&document.content);
        let ours = |key: &String| drafts::read(key).is_some_and(|it| it.text == file::write(&kept.document));
        let key = kept.draft.clone().filter(|key| same_kind && ours(key));
        let draft = drafts::write(key, &document.title, &file::write(document));
        *kept = Kept::new(document.clone(), draft);
        // The link in the address bar no longer describes the document, but Back still leads to it.
        kept.record(fragment().is_some());
    }
}

fn fragment() -> Option<String> {
    window().location().hash().ok()?.strip_prefix('#').filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The address bar's link, if it is one for the lessons pane.
fn followed_lesson() -> Option<LessonVisit> {
    let link = fragment().filter(|link| streamlanes_lessons::link::is_one(link))?;
    Some(LessonVisit { link, has_document: false })
}

/// The page's address, without a query or a link.
pub fn page_address() -> String {
    address().split('?').next().unwrap_or_default().to_owned()
}

fn address() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().to_owned()
}

fn navigate(entry: &JsValue, url: &str, as_new_entry: bool) -> bool {
    let write = if as_new_entry {
        web_sys::History::push_state_with_url
    } else {
        web_sys::History::replace_state_with_url
    };
    window().history().and_then(|history| write(&history, entry, "", Some(url))).is_ok()
}
