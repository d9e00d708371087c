//! Tells a file's format by its content, and reads it.

mod bounded;
mod chrome;
mod event;
mod exported;
mod gpu_trace;
mod json;
mod kineto;
#[cfg(not(target_family = "wasm"))]
mod native;
mod nsight;

#[cfg(not(target_family = "wasm"))]
pub use native::NativeSqlite;
pub use nsight::{Cell, Sqlite};

use crate::{Capture, Error, join};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{Cursor, Read};
use streamlanes_model::capture::{GZIP_MARK, HEAD_BYTES, REPORT_MARK, SQLITE_MARK};

/// Holds only the rows in memory, never the text.
pub fn read(file: impl Read, sqlite: &mut dyn Sqlite) -> Result<Capture, Error> {
    let (head, file) = with_head(file)?;
    let (head, file) = with_head(bounded::content(Box::new(file), head.starts_with(GZIP_MARK)))?;
    if head.starts_with(REPORT_MARK) {
        return Err(Error::NsightReport);
    }
    if head.starts_with(SQLITE_MARK) {
        return join::join(nsight::read(&head, file, sqlite)?);
    }
    // Kineto writes bytes that are not UTF-8, and PowerShell saves UTF-16.
    let text =
        DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file);
    let (head, text) = with_head(text)?;
    join::join(match head.trim_ascii_start().first() {
        None if head.len() < HEAD_BYTES => return Err(Error::Empty),
        None | Some(b'{' | b'[') => chrome::read(text)?,
        Some(_) => gpu_trace::read(&head, text)?,
    })
}

/// The first bytes, and the whole again.
fn with_head(mut file: impl Read) -> Result<(Vec<u8>, impl Read), Error> {
    let mut head = Vec::new();
    file.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(file)))
}
