//! Writes the tab's history no faster than browsers allow.
//!
//! WebKit refuses more than 100 writes in 30 seconds, so an entry may be behind while the user types. Until
//! it has caught up, what it should hold goes to the tab's session storage, where a reload or Back finds it.

use super::session;
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, hash::BuildHasher};
use wasm_bindgen::JsValue;

const PAUSE_MILLISECONDS: u32 = 500;
const SLACK_BYTES: usize = 1000;
/// A longer entry is written in a task of its own, and not in that of its edit.
const LONG_BYTES: usize = 200_000;
const PREFIX: &str = "streamlanes.entry.";

#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub fragment: Option<String>,
    pub state: Option<String>,
}

impl Entry {
    fn size(&self) -> usize {
        self.fragment.iter().chain(&self.state).map(String::len).sum()
    }
}

#[derive(Serialize, Deserialize)]
struct Write {
    entry: Entry,
    is_new: bool,
    /// The storage key of the entry that it replaces or follows.
    key: String,
}

#[derive(Default)]
struct Writer {
    waiting: Option<Write>,
    /// Runs from each attempt until the next is allowed.
    pause: Option<Timeout>,
}

thread_local! {
    static WRITER: RefCell<Writer> = RefCell::default();
}

/// What the tab has arrived at, by loading or by Back or Forward.
pub fn arrive() -> Entry {
    leave();
    let standing = standing();
    let missed = session::read(&key_of(&standing)).and_then(|json| serde_json::from_str::<Write>(&json).ok());
    let entry = missed.as_ref().map_or(standing, |write| write.entry.clone());
    WRITER.with_borrow_mut(|writer| writer.waiting = missed);
    flush();
    entry
}

/// Call it when the tab leaves its entry.
pub fn leave() {
    WRITER.with_borrow(|writer| writer.waiting.as_ref().map(set_aside));
}

pub fn replace(entry: Entry) {
    write(entry, false);
}

pub fn push(entry: Entry) {
    // The entry that is left must hold its last version.
    flush();
    write(entry, true);
}

/// Adds an entry that is only a link. Says whether the browser took it.
pub fn push_link(url: &str) -> bool {
    flush();
    navigate(&JsValue::NULL, url, true)
}

fn write(entry: Entry, is_new: bool) {
    let earlier = WRITER.with_borrow_mut(|writer| writer.waiting.take());
    let is_new = is_new || earlier.as_ref().is_some_and(|earlier| earlier.is_new);
    let write = Write { entry, is_new, key: key_of(&standing()) };
    let is_paused = WRITER.with_borrow(|writer| writer.pause.is_some());
    // Storing is slow. So the first write of a pause shows that it works, and later ones of about its size wait for `leave`.
    let fits = earlier.is_some_and(|earlier| write.entry.size() <= earlier.entry.size() + SLACK_BYTES);
    let can_wait = is_paused && !is_new && (fits || set_aside(&write));
    let is_long = !is_new && write.entry.size() > LONG_BYTES;
    WRITER.with_borrow_mut(|writer| writer.waiting = Some(write));
    if is_long && !is_paused {
        WRITER.with_borrow_mut(|writer| writer.pause = Some(pause(0)));
    } else if !can_wait {
        flush();
    }
}

/// Makes the write that is waiting. If the browser refuses, it is tried again after a pause.
fn flush() {
    let waiting = WRITER.with_borrow_mut(|writer| writer.waiting.take());
    // The tab may have moved to another entry meanwhile.
    let Some(write) = waiting.filter(|write| write.key == key_of(&standing())) else { return };
    let Entry { fragment, state } = &write.entry;
    let url = address() + &fragment.as_ref().map(|fragment| format!("#{fragment}")).unwrap_or_default();
    let is_written = navigate(&state.as_deref().map_or(JsValue::NULL, JsValue::from), &url, write.is_new);
    if is_written {
        session::remove(&write.key);
        // An equal entry may have been left behind earlier.
        session::remove(&key_of(&write.entry));
    } else {
        set_aside(&write);
    }
    WRITER.set(Writer { waiting: (!is_written).then_some(write), pause: Some(pause(PAUSE_MILLISECONDS)) });
}

fn pause(milliseconds: u32) -> Timeout {
    Timeout::new(milliseconds, || {
        WRITER.with_borrow_mut(|writer| writer.pause = None);
        flush();
    })
}

fn set_aside(write: &Write) -> bool {
    let is_kept = serde_json::to_string(write).is_ok_and(|json| session::write(&write.key, &json));
    if !is_kept {
        session::remove(&write.key);
    }
    is_kept
}

fn key_of(entry: &Entry) -> String {
    format!("{PREFIX}{}", FxBuildHasher.hash_one(entry))
}

/// The entry as the browser has it.
fn standing() -> Entry {
    let state = window().history().and_then(|history| history.state()).ok().and_then(|it| it.as_string());
    Entry { fragment: fragment(), state }
}

pub fn fragment() -> Option<String> {
    window().location().hash().ok()?.strip_prefix('#').filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The page's address, without a query or a link.
pub fn page_address() -> String {
    address().split('?').next().unwrap_or_default().to_owned()
}

fn address() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().to_owned()
}

fn navigate(state: &JsValue, url: &str, as_new_entry: bool) -> bool {
    let write = if as_new_entry {
        web_sys::History::push_state_with_url
    } else {
        web_sys::History::replace_state_with_url
    };
    window().history().and_then(|history| write(&history, state, "", Some(url))).is_ok()
}
