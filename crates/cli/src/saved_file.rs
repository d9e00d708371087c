//! An edit to a source file as it is saved: with its own encoding, byte-order mark and line ends.

use crate::sources;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use similar::{ChangeTag, TextDiff};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use streamlanes_model::SourceFile;

pub struct SavedFile {
    name: String,
    old: Vec<u8>,
    new: Vec<u8>,
}

impl SavedFile {
    /// `old` is the file as it was read, with plain line ends.
    pub fn edited(old: &SourceFile, new: &SourceFile, is_on_disk: bool) -> Result<Self, String> {
        let name = old.name.clone();
        let bytes = match is_on_disk {
            true => std::fs::read(&name).map_err(|error| format!("cannot read {name}: {error}"))?,
            false => old.text.clone().into_bytes(),
        };
        let (saved, encoding) = sources::decode(&bytes);
        if sources::with_plain_line_ends(&saved) != old.text {
            return Err(format!("{name} has changed since it was read"));
        }
        let mark = &bytes[..Encoding::for_bom(&bytes).map_or(0, |(_, length)| length)];
        let new = [mark, &encode(&with_line_ends_of(&saved, &old.text, &new.text), encoding)].concat();
        Ok(Self { name, old: bytes, new })
    }

    pub fn write(&self) -> Result<(), String> {
        std::fs::write(&self.name, &self.new).map_err(|error| format!("cannot write {}: {error}", self.name))
    }

    /// Without links, which `git apply` does not follow.
    pub fn path(&self) -> PathBuf {
        Path::new(&self.name).canonicalize().unwrap_or_else(|_| self.name.clone().into())
    }

    /// As `git diff` prints it, for `git apply` or `patch -p1` in `folder`.
    pub fn diff(&self, folder: &Path) -> Vec<u8> {
        let [old, new] = [&self.old, &self.new]
            .map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
        let path = self.path();
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        // A tab tells `patch` where a name with blanks ends.
        let name = format!("{name}{}", if name.contains(' ') { "\t" } else { "" });
        let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
        let mut text = Vec::new();
        diff.unified_diff()
            .header(&format!("a/{name}"), &format!("b/{name}"))
            .to_writer(&mut text)
            .expect("memory takes any bytes");
        text
    }
}

/// Lines that stay keep their ends, and a new one ends as the one before it does.
fn with_line_ends_of(saved: &str, old: &str, new: &str) -> String {
    let saved = TextDiff::from_lines(saved, "");
    let saved = saved.old_slices();
    let end_of = |index: usize| {
        Some(&saved[index][saved[index].trim_end_matches(['\r', '\n']).len()..]).filter(|it| !it.is_empty())
    };
    let mut text = String::new();
    let mut line_end = end_of(0).unwrap_or("\n");
    for line in TextDiff::from_lines(old, new).iter_all_changes() {
        line_end = line.old_index().and_then(end_of).unwrap_or(line_end);
        if line.tag() != ChangeTag::Delete {
            text += &line.value().replace('\n', line_end);
        }
    }
    text
}

/// `encoding_rs` writes no UTF-16.
fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(text).0.into_owned(),
    }
}
