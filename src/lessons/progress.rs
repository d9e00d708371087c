//! Which lessons of the course are done.

use crate::storage::local::{keep, read};
use std::collections::BTreeSet;

const DONE: &str = "streamlanes.lessons.done";

pub fn done() -> BTreeSet<String> {
    read(DONE).unwrap_or_default().lines().map(String::from).collect()
}

/// Reads first, since another tab may have finished others.
pub fn add_done(id: &str) -> BTreeSet<String> {
    let mut done = done();
    done.insert(id.into());
    keep(DONE, DONE, &done.iter().map(|id| format!("{id}\n")).collect::<String>());
    done
}
