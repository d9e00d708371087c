//! Remembers the job under way across a crash of the worker or the tab, so that a reload does not repeat it.

use super::session;
use leptos::prelude::window;
use rustc_hash::FxBuildHasher;
use std::{cell::Cell, hash::BuildHasher};
use streamlanes_model::Job;

const KEY: &str = "streamlanes.running";

// An earlier visit may have left one.
thread_local!(static MAY_BE_MARKED: Cell<bool> = const { Cell::new(true) });

pub fn mark(job: &Job) {
    MAY_BE_MARKED.set(true);
    let mark = fingerprint(job);
    if !session::write(KEY, &mark) {
        // A window's name also outlives a reload, and needs no storage. But Chromium may copy it before
        // the page can clear it, so a reload in the middle of a sound run can then be suspected too.
        _ = window().set_name(&mark);
    }
}

pub fn clear() {
    if !MAY_BE_MARKED.replace(false) {
        return;
    }
    session::remove(KEY);
    if window().name().is_ok_and(|name| name.starts_with(KEY)) {
        _ = window().set_name("");
    }
}

pub fn is(job: &Job) -> bool {
    [session::read(KEY), window().name().ok()].contains(&Some(fingerprint(job)))
}

/// With the settings, since a course page may embed one program on two GPUs, and those share the storage.
fn fingerprint(job: &Job) -> String {
    format!("{KEY} {}", FxBuildHasher.hash_one(serde_json::to_string(job).ok()))
}
