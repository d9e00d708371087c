//! Reads source files, and the headers that they include, from disk. The engine has no disk.

use crate::report;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use streamlanes_model::{MAX_FILES, SourceFile};
use streamlanes_preprocessor::{beside, included_names, normalize_path};

/// More than any source or scenario file may hold, so that an endless stream is refused.
const MAX_READ_BYTES: u64 = 64 << 20;

pub fn read(path: &str) -> Result<SourceFile, String> {
    let (name, reader): (String, io::Result<Box<dyn Read>>) = match path {
        "-" => ("stdin.cu".into(), Ok(Box::new(io::stdin()))),
        _ => (normalize_path(path), File::open(path).map(|file| Box::new(file) as _)),
    };
    let mut bytes = Vec::new();
    let count = reader.and_then(|reader| reader.take(MAX_READ_BYTES + 1).read_to_end(&mut bytes));
    if count.map_err(|error| format!("cannot read {path}: {error}"))? as u64 > MAX_READ_BYTES {
        return Err(format!("{path} is over the limit of {} MiB", MAX_READ_BYTES >> 20));
    }
    let (text, encoding) = decode(&bytes);
    if encoding != UTF_8 {
        report::note(&format!("{name}: the file was read as {}", encoding.name()));
    }
    Ok(SourceFile { name, text: with_plain_line_ends(&text) })
}

pub fn decode(bytes: &[u8]) -> (String, &'static Encoding) {
    // A byte-order mark overrides either.
    let assumed = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (text, encoding, _) = assumed.decode(bytes);
    (text.into_owned(), encoding)
}

pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn add(files: &mut Vec<SourceFile>, file: SourceFile) -> Result<(), String> {
    files.push(file);
    if files.len() > MAX_FILES {
        Err(format!("the program has more than the limit of {MAX_FILES} files"))
    } else if files.iter().map(|file| file.text.len() as u64).sum::<u64>() > MAX_READ_BYTES {
        Err(format!("the files together are over the limit of {} MiB", MAX_READ_BYTES >> 20))
    } else {
        Ok(())
    }
}

/// A header that is not found is left for the preprocessor to report, if it is really included.
pub fn add_included(files: &mut Vec<SourceFile>, folders: &[String]) -> Result<(), String> {
    let mut next = 0;
    while let Some(file) = files.get(next) {
        let includer = file.name.clone();
        for name in included_names(&file.text) {
            // A toolkit's or system's own headers on the search path would not compile here.
            let is_ours = streamlanes_stdlib::header(&name).is_some() && !name.starts_with("helper_");
            let searched = folders
                .iter()
                .filter(|_| !is_ours && streamlanes_stdlib::unsupported_header(&name).is_none());
            let elsewhere = searched.map(|folder| normalize_path(&format!("{folder}/{name}")));
            let found = [beside(&includer, &name)]
                .into_iter()
                .chain(elsewhere)
                .find(|path| Path::new(path).is_file());
            if let Some(path) = found.filter(|path| files.iter().all(|file| file.name != *path)) {
                add(files, read(&path)?)?;
            }
        }
        next += 1;
    }
    Ok(())
}

/// Drops the folders that all the names start with, which say nothing about the program and may
/// say something about its author.
pub fn drop_common_folders(files: &mut [SourceFile]) {
    while let Some(folder) =
        files.first().and_then(|first| Some(first.name[..=first.name.find('/')?].to_owned()))
        && files.iter().all(|file| file.name.starts_with(&folder))
    {
        files.iter_mut().for_each(|file| file.name.replace_range(..folder.len(), ""));
    }
}
