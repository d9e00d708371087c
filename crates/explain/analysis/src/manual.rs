//! The entries of `docs/findings.md`, built in so that they can be read offline.

const MANUAL: &str = include_str!(concat!("../", env!("CARGO_PKG_README")));

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub title: &'static str,
    /// Markdown with no marks but `code`.
    pub paragraphs: Vec<&'static str>,
}

/// An entry is a heading with the kind, a bold title, and paragraphs.
pub fn entry(kind: &str) -> Option<Entry> {
    let (_, rest) = MANUAL.split_once(&format!("\n### {kind}\n"))?;
    let mut paragraphs = rest.split("\n#").next()?.split("\n\n").map(str::trim).filter(|it| !it.is_empty());
    Some(Entry { title: paragraphs.next()?.trim_matches('*'), paragraphs: paragraphs.collect() })
}
