//! Where the document lives: links, the tab's history, drafts and files.
//!
//! Each history entry holds a link or a whole document, so Back, Forward and reloading need no storage.
//! Every edit is also written to a draft. A draft is written over only while it holds what this tab
//! last saw there; so a link, an example or another tab starts a new draft and destroys none.

pub mod drafts;
pub mod files;
pub mod suspect;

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
    kept: StoredValue<Kept>,
    warned: StoredValue<bool>,
}

/// The document as it was last opened or saved.
#[derive(Clone)]
struct Kept {
    document: Document,
    draft: Option<String>,
}

impl Kept {
    /// What the current history entry holds, or why its link cannot be opened.
    fn from_history() -> Result<Option<Self>, String> {
        if let Some(fragment) = fragment() {
            let document =
                link::decode(&fragment).map_err(|error| format!("{error} Your own work is untouched."))?;
            return Ok(Some(Self { document, draft: None }));
        }
        let entry = window().history().and_then(|history| history.state()).ok().and_then(|it| it.as_string());
        Ok(entry.and_then(|entry| {
            let (draft, text) = entry.split_once('\n')?;
            Some(Self { document: file::read(text).ok()?, draft: (!draft.is_empty()).then(|| draft.into()) })
        }))
    }

    fn from_draft(draft: drafts::Draft) -> Result<Self, file::FileError> {
        Ok(Self { document: file::read(&draft.text)?, draft: Some(draft.key) })
    }

    /// Puts it in the tab's history, under the page's address without a link.
    fn record(&self, as_new_entry: bool) {
        let entry = format!("{}\n{}", self.draft.as_deref().unwrap_or(""), file::write(&self.document));
        navigate(&entry.into(), &address(), as_new_entry);
    }
}

impl Keeper {
    /// Makes the state from the link, the tab's own history, the newest draft or the first example.
    /// An `embedded` app neither reads nor writes drafts, and leaves its host's history alone.
    pub fn start(embedded: bool) -> Self {
        let from_history = Kept::from_history();
        let newest_draft = || drafts::all().into_iter().find_map(|draft| Kept::from_draft(draft).ok());
        let found = from_history.clone().ok().flatten().or_else(|| (!embedded).then(newest_draft)?);
        let first_visit = found.is_none();
        let kept =
            found.unwrap_or_else(|| Kept { document: examples().swap_remove(0).document, draft: None });
        let state = State::new(kept.document.clone());
        if !embedded && !matches!(from_history, Ok(Some(_))) {
            kept.record(false);
        }
        if let Err(message) = from_history {
            state.complain(message);
        }
        let keeper =
            Self { state, first_visit, kept: StoredValue::new(kept), warned: StoredValue::new(false) };
        if !embedded {
            Effect::new(move || keeper.save(&state.document.get()));
        }
        window_event_listener(ev::popstate, move |_| keeper.follow_history());
        keeper
    }

    /// Opens an example. Back returns to what was open before.
    pub fn open(self, document: Document) {
        self.go_to(Kept { document, draft: None });
    }

    /// Opens something of the user's own, which is a draft from the start.
    pub fn open_as_draft(self, document: Document) {
        let text = file::write(&document);
        let same = drafts::all().into_iter().find(|draft| draft.text == text).map(|draft| draft.key);
        self.go_to(Kept { draft: drafts::write(same, &document.title, &text), document });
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
        let page = address().split('?').next().unwrap_or_default().to_owned();
        format!("{page}{query}#{}", link::encode(&self.state.document.read_untracked()))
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
        self.kept.set_value(kept);
    }

    fn follow_history(self) {
        match Kept::from_history() {
            Ok(Some(kept)) => self.show(kept),
            unusable => {
                self.kept.with_value(|kept| kept.record(false));
                if let Err(message) = unusable {
                    self.state.complain(message);
                }
            }
        }
    }

    fn save(self, document: &Document) {
        let mut kept = self.kept.write_value();
        if kept.document == *document {
            return;
        }
        // A program pasted over a scenario is another piece of work, and so is the reverse.
        let same_kind = discriminant(&kept.document.content) == discriminant(&document.content);
        let ours = |key: &String| drafts::read(key).is_some_and(|it| it.text == file::write(&kept.document));
        let key = kept.draft.clone().filter(|key| same_kind && ours(key));
        let draft = drafts::write(key, &document.title, &file::write(document));
        if draft.is_none() && !self.warned.get_value() {
            self.warned.set_value(true);
            self.state.complain(
                "This browser's storage is off or full, so your work lasts only as long as this tab. Use Save or Share to keep it.",
            );
        }
        *kept = Kept { document: document.clone(), draft };
        // The link in the address bar no longer describes the document, but Back still leads to it.
        kept.record(fragment().is_some());
    }
}

fn fragment() -> Option<String> {
    window().location().hash().ok()?.strip_prefix('#').filter(|text| !text.is_empty()).map(str::to_owned)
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
