//! A document as a URL fragment: `v1.LENGTH.DATA`. See `docs/formats.md`.

use crate::{
    Document,
    file::{self, FileError},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use miniz_oxide::{
    deflate::compress_to_vec_zlib,
    inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit},
};

/// A short link must not be able to fill the tab's memory.
const MAX_INFLATED_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("This is not a Streamlanes link.")]
    NotALink,
    #[error("This link was cut off: its end is missing. Copy all of it, or ask for a file instead.")]
    CutOff,
    #[error("This link is corrupt: some of its characters were changed. Ask for it again.")]
    Corrupt,
    #[error(
        "This link was made by a newer version of Streamlanes. Reload the page to update, then open it again."
    )]
    Newer,
    #[error("This link holds more than the limit of 16 MB.")]
    TooLarge,
    #[error("This link arrived whole, but what it holds cannot be opened. {0}")]
    Invalid(FileError),
}

/// The fragment, without its `#`.
pub fn encode(document: &Document) -> String {
    pack(&file::write_compact(document))
}

/// Any JSON in the form of a link.
pub fn pack(json: &str) -> String {
    let data = BASE64_URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json.as_bytes(), 9));
    format!("v{}.{}.{data}", file::VERSION, data.len())
}

/// Takes a fragment, with or without its `#`, or a whole URL.
pub fn decode(link: &str) -> Result<Document, LinkError> {
    file::read(&unpack(link)?).map_err(|error| match error {
        FileError::Newer => LinkError::Newer,
        error => LinkError::Invalid(error),
    })
}

/// The inverse of [`pack`].
pub fn unpack(link: &str) -> Result<String, LinkError> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    // Mail programs break long lines, and browsers then escape the breaks.
    let unescaped =
        ["%20", "%0A", "%0D"].iter().fold(fragment.to_string(), |text, gap| text.replace(gap, ""));
    let fragment: String = unescaped.split_whitespace().collect();
    let mut parts = fragment.strip_prefix('v').ok_or(LinkError::NotALink)?.splitn(3, '.');
    let version = parts.next().filter(|version| version.bytes().all(|byte| byte.is_ascii_digit()));
    match version.ok_or(LinkError::NotALink)? {
        "" => return Err(LinkError::CutOff),
        version if version.parse().is_ok_and(|version: u32| version <= file::VERSION) => {}
        _ => return Err(LinkError::Newer),
    }
    let (length, rest) = parts.next().zip(parts.next()).ok_or(LinkError::CutOff)?;
    let length: usize = length.parse().map_err(|_| LinkError::Corrupt)?;
    // Whatever follows the data, such as a sentence's full stop, is not ours to read.
    let data = rest.as_bytes().get(..length).ok_or(LinkError::CutOff)?;
    let compressed = BASE64_URL_SAFE_NO_PAD.decode(data).map_err(|_| LinkError::Corrupt)?;
    let json = decompress_to_vec_zlib_with_limit(&compressed, MAX_INFLATED_BYTES).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput { LinkError::TooLarge } else { LinkError::Corrupt }
    })?;
    String::from_utf8(json).map_err(|_| LinkError::Corrupt)
}
