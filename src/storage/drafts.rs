//! The user's documents in the browser's storage. Only the user deletes one.

use super::local;

const PREFIX: &str = "streamlanes.draft.";

/// Stored as the time, the title and the document's file, with a line for each of the first two.
pub struct Draft {
    pub key: String,
    /// Milliseconds since 1970.
    pub changed: f64,
    pub title: String,
    pub text: String,
}

/// Newest first.
pub fn all() -> Vec<Draft> {
    let mut drafts: Vec<_> = local::keys(PREFIX).iter().filter_map(|key| read(key)).collect();
    drafts.sort_unstable_by(|a, b| b.changed.total_cmp(&a.changed));
    drafts
}

pub fn read(key: &str) -> Option<Draft> {
    let stored = local::read(key)?;
    let (changed, rest) = stored.split_once('\n')?;
    let (title, text) = rest.split_once('\n')?;
    Some(Draft { key: key.into(), changed: changed.parse().ok()?, title: title.into(), text: text.into() })
}

/// Writes over the draft `key`, or else starts another. Gives its key, or `None` if it was not stored.
pub fn write(key: Option<String>, title: &str, text: &str) -> Option<String> {
    let now = js_sys::Date::now();
    let key = key.unwrap_or_else(|| format!("{PREFIX}{now}-{}", (js_sys::Math::random() * 1e9) as u32));
    local::keep(PREFIX, &key, &stored(now, title, text)).then_some(key)
}

/// The key of a draft that holds just this text.
pub fn holding(text: &str) -> Option<String> {
    all().into_iter().find(|draft| draft.text == text).map(|draft| draft.key)
}

/// Deletes a draft, and gives it for [`restore`].
pub fn take(key: &str) -> Option<Draft> {
    let draft = read(key);
    local::remove(key);
    draft
}

/// Says whether there was room.
pub fn restore(draft: &Draft) -> bool {
    local::write(&draft.key, &stored(draft.changed, &draft.title, &draft.text))
}

fn stored(changed: f64, title: &str, text: &str) -> String {
    format!("{changed}\n{}\n{text}", title.replace('\n', " "))
}
