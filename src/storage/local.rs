//! The browser's storage, which may be off, full or shared with other tabs.

use crate::widgets::{banner, button};
use leptos::{ev, prelude::*};
use std::{collections::BTreeSet, sync::LazyLock};
use web_sys::Storage;

const NOT_STORED: &str = "This browser's storage is off or full, so your work lasts only as long as this tab. \
                          Use Save or Share to keep it, or delete drafts under File to make room.";
const WRITTEN_OVER: &str = "Another tab has the same lesson open, and its version is now the one that this \
                            browser keeps. The next change here keeps this one instead.";

/// A piece of work that is not in storage.
struct Risk {
    work: String,
    warning: &'static str,
    is_dismissed: bool,
}

static RISKS: LazyLock<ArcRwSignal<Vec<Risk>>> = LazyLock::new(ArcRwSignal::default);
/// The keys that this tab has written with [`keep_sole`].
static SOLE_KEYS: LazyLock<ArcStoredValue<BTreeSet<String>>> = LazyLock::new(ArcStoredValue::default);

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn keys(prefix: &str) -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    let all = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    all.filter(|key| key.starts_with(prefix)).collect()
}

pub fn read(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

/// For a preference, which is not worth a warning. Says whether it was stored.
pub fn write(key: &str, text: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(key, text).is_ok())
}

/// For the user's `work`, which may take a new key each time. A failure shows a [`warning`] until that
/// same work is stored.
pub fn keep(work: &str, key: &str, text: &str) -> bool {
    let is_stored = write(key, text);
    set_risk(work, (!is_stored).then_some(NOT_STORED));
    is_stored
}

/// As [`keep`], for work of which all tabs share one copy. It also warns if another tab replaces that.
pub fn keep_sole(key: &str, text: &str) {
    SOLE_KEYS.write_value().insert(key.into());
    keep(key, key, text);
}

pub fn remove(key: &str) {
    _ = storage().map(|storage| storage.remove_item(key));
}

/// A warning that has been dismissed stays so, or with storage off it would come back with every edit.
fn set_risk(work: &str, warning: Option<&'static str>) {
    if RISKS.read_untracked().iter().find(|risk| risk.work == work).map(|risk| risk.warning) != warning {
        let mut risks = RISKS.write();
        risks.retain(|risk| risk.work != work);
        risks.extend(warning.map(|warning| Risk { work: work.into(), warning, is_dismissed: false }));
    }
}

pub fn warning() -> AnyView {
    window_event_listener(ev::storage, |event| {
        if let Some(key) = event.key().filter(|key| SOLE_KEYS.write_value().remove(key)) {
            set_risk(&key, Some(WRITTEN_OVER));
        }
    });
    let shown = || {
        let warning = RISKS.read().iter().find(|risk| !risk.is_dismissed)?.warning;
        let dismiss =
            move || RISKS.write().iter_mut().for_each(|risk| risk.is_dismissed |= risk.warning == warning);
        Some(banner("error", warning, Some(button("quiet", "Dismiss", dismiss))))
    };
    shown.into_any()
}
