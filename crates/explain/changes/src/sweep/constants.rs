//! The whole numbers that a program names, in its files or among its macros.

use std::collections::HashSet;
use streamlanes_preprocessor::outline::{integer_constants, integer_value};
use streamlanes_scenario::{Content, Document};

const COUNTS: [u64; 6] = [1, 2, 4, 8, 16, 32];
/// In eighths of a constant that is larger than those.
const EIGHTHS: [u64; 5] = [1, 2, 4, 16, 32];

/// Each name once, with its first value. A macro of the settings comes before the files.
pub fn find(document: &Document) -> Vec<(String, u64)> {
    let Content::Program(files) = &document.content else { return Vec::new() };
    let defined = document.settings.defines.iter().filter_map(|entry| {
        let (name, value) = entry.split_once('=')?;
        Some((name.to_owned(), integer_value(value)?))
    });
    let written = files.iter().flat_map(|file| integer_constants(&file.text)).map(|it| (it.name, it.value));
    let mut seen = HashSet::new();
    defined.chain(written).filter(|(name, _)| seen.insert(name.clone())).collect()
}

/// Everywhere, since which branch of an `#if` counts is not known here.
pub fn set(document: &mut Document, name: &str, value: u64) {
    for entry in &mut document.settings.defines {
        if entry.split('=').next() == Some(name) {
            *entry = format!("{name}={value}");
        }
    }
    let Content::Program(files) = &mut document.content else { return };
    for file in files {
        let constants = integer_constants(&file.text).into_iter().rev();
        for constant in constants.filter(|it| it.name == name && it.value != value) {
            file.text.replace_range(constant.place, &format!("{value}{}", constant.suffix));
        }
    }
}

pub fn usual_values(own: u64) -> Vec<u64> {
    if own <= COUNTS[COUNTS.len() - 1] {
        return COUNTS.into();
    }
    // What fits an `int` must go on fitting it.
    let most = if own <= i32::MAX as u64 { i32::MAX as u64 } else { i64::MAX as u64 };
    EIGHTHS
        .into_iter()
        .filter_map(|eighths| Some(own.checked_mul(eighths)? / 8))
        .filter(|&it| it <= most)
        .collect()
}

pub fn counts_streams_or_chunks(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&["stream", "chunk", "batches", "segments", "pieces", "slices"])
        && !has(&["size", "bytes", "len", "elem", "per"])
}
