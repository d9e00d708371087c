//! Remembers the job under way across a crash of the worker or the tab, so that a reload does not repeat it.

use leptos::prelude::window;
use std::hash::{DefaultHasher, Hash, Hasher};
use streamlanes_model::Job;
use web_sys::Storage;

const KEY: &str = "streamlanes.running";

pub fn mark(job: &Job) {
    _ = storage().map(|storage| storage.set_item(KEY, &fingerprint(job)));
}

pub fn clear() {
    _ = storage().map(|storage| storage.remove_item(KEY));
}

pub fn is(job: &Job) -> bool {
    storage().and_then(|storage| storage.get_item(KEY).ok()?) == Some(fingerprint(job))
}

fn storage() -> Option<Storage> {
    window().session_storage().ok()?
}

fn fingerprint(job: &Job) -> String {
    let mut hasher = DefaultHasher::new();
    job.files.iter().for_each(|file| file.text.hash(&mut hasher));
    hasher.finish().to_string()
}
