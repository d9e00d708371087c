//! Identifiers. One may echo the letters and digits of a user's name, but always with a prefix or
//! suffix of ours, so that no name can be a keyword, hide a function or carry code.

use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    /// The last number that was given to each name.
    numbers: HashMap<String, u32>,
}

impl Names {
    /// `wanted`, with a number if that is taken.
    pub fn unique(&mut self, wanted: &str) -> String {
        let gap = if wanted.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" };
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(wanted.into()).or_insert(1);
            *number += 1;
            name = format!("{wanted}{gap}{number}");
        }
        name
    }

    /// `d_input` for the prefix `d` and the name "Input".
    pub fn prefixed(&mut self, prefix: &str, name: &str) -> String {
        let name = camel_case(name);
        self.unique(&format!("{prefix}_{}", if name.is_empty() { "data" } else { &name }))
    }

    /// For the kind `Stream`: `uploadStream` for "Upload", and `stream2` for "Stream 2" or "s2".
    pub fn suffixed(&mut self, name: &str, kind: &str) -> String {
        let name = camel_case(name);
        let plain = kind.to_ascii_lowercase();
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        if plain.starts_with(stem) {
            return self.unique(&format!("{plain}{}", &name[stem.len()..]));
        }
        let is_usable =
            name.starts_with(|first: char| first.is_ascii_alphabetic()) && !name.starts_with("cu");
        let guard = if is_usable { "" } else { "the_" };
        self.unique(&format!("{guard}{}{kind}", name.trim_end_matches(kind)))
    }
}

fn camel_case(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let cased = words.enumerate().map(|(index, word)| {
        let (first, rest) = word.split_at(1);
        (if index == 0 { first.to_ascii_lowercase() } else { first.to_ascii_uppercase() }) + rest
    });
    cased.collect::<String>().chars().take(32).collect()
}
