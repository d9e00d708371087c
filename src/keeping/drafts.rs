//! The user's work in the browser's storage, which may be missing, full or shared with other tabs.

use leptos::prelude::window;
use web_sys::Storage;

const PREFIX: &str = "streamlanes.draft.";
/// Beyond this many, the draft that was changed longest ago is dropped.
const MOST_DRAFTS: usize = 30;

/// Stored as the time, the title and the document's file, with a line for each of the first two.
pub struct Draft {
    pub key: String,
    /// Milliseconds since 1970.
    pub changed: f64,
    pub title: String,
    pub text: String,
}

pub fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

/// Newest first.
pub fn all() -> Vec<Draft> {
    let Some(storage) = storage() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok().flatten());
    let mut drafts: Vec<_> =
        keys.filter(|key| key.starts_with(PREFIX)).filter_map(|key| read(&key)).collect();
    drafts.sort_by(|a, b| b.changed.total_cmp(&a.changed));
    drafts
}

pub fn read(key: &str) -> Option<Draft> {
    let stored = storage()?.get_item(key).ok()??;
    let (changed, rest) = stored.split_once('\n')?;
    let (title, text) = rest.split_once('\n')?;
    Some(Draft { key: key.into(), changed: changed.parse().ok()?, title: title.into(), text: text.into() })
}

/// Writes over the draft `key`, or else starts another. Gives its key, or `None` if it was not stored.
pub fn write(key: Option<String>, title: &str, text: &str) -> Option<String> {
    let now = js_sys::Date::now();
    let is_new = key.is_none();
    let key = key.unwrap_or_else(|| format!("{PREFIX}{now}-{}", (js_sys::Math::random() * 1e9) as u32));
    storage()?.set_item(&key, &format!("{now}\n{}\n{text}", title.replace('\n', " "))).ok()?;
    if is_new {
        all().iter().skip(MOST_DRAFTS).for_each(|draft| remove(&draft.key));
    }
    Some(key)
}

pub fn remove(key: &str) {
    if let Some(storage) = storage() {
        _ = storage.remove_item(key);
    }
}
