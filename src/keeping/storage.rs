//! The browser's storage, which may be off, full or shared with other tabs.

use crate::widgets::{banner, button};
use leptos::{ev, prelude::*};
use std::{collections::BTreeSet, sync::LazyLock};
use web_sys::Storage;

const NOT_STORED: &str = "This browser's storage is off or full, so your work lasts only as long as this tab. \
                          Use Save or Share to keep it, or delete drafts under Examples to make room.";
const WRITTEN_OVER: &str = "Another tab has the same lesson open, and its version is now the one that this \
                            browser keeps. The next change here keeps this one instead.";

/// What the user must know about work that is not in storage.
static RISK: LazyLock<ArcRwSignal<Option<&str>>> = LazyLock::new(ArcRwSignal::default);
/// The keys that this tab has written with [`keep_sole`].
static SOLE_KEYS: LazyLock<ArcStoredValue<BTreeSet<String>>> = LazyLock::new(ArcStoredValue::default);

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn keys() -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
}

pub fn read(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

/// For a preference, which is not worth a warning. Says whether it was stored.
pub fn write(key: &str, text: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(key, text).is_ok())
}

/// For the user's work: a failure shows a [`warning`] until work is stored again.
pub fn keep(key: &str, text: &str) -> bool {
    let is_stored = write(key, text);
    let risk = (!is_stored).then_some(NOT_STORED);
    if RISK.get_untracked() != risk {
        RISK.set(risk);
    }
    is_stored
}

/// As [`keep`], for work of which all tabs share one copy. It also warns if another tab replaces that.
pub fn keep_sole(key: &str, text: &str) {
    SOLE_KEYS.write_value().insert(key.into());
    keep(key, text);
}

pub fn remove(key: &str) {
    _ = storage().map(|storage| storage.remove_item(key));
}

pub fn warning() -> AnyView {
    window_event_listener(ev::storage, |event| {
        if event.key().is_some_and(|key| SOLE_KEYS.write_value().remove(&key)) {
            RISK.set(Some(WRITTEN_OVER));
        }
    });
    // Once for each cause, or with storage off it would come back with every edit.
    let dismissed = RwSignal::new(None);
    Effect::new(move || {
        if RISK.get().is_none() {
            dismissed.set(None);
        }
    });
    let shown = move || {
        let risk = RISK.get().filter(|&risk| dismissed.get() != Some(risk))?;
        Some(banner("error", risk, Some(button("quiet", "Dismiss", move || dismissed.set(Some(risk))))))
    };
    shown.into_any()
}
