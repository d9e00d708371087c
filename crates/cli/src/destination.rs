//! Refuses before a long run the pictures that could not be saved after it, or would destroy a file.

use crate::arguments::{Input, Pictures};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use streamlanes_scenario::file;

/// Enough to tell a scenario file from other JSON.
const EXAMINED_BYTES: u64 = 64 << 20;

pub fn check(pictures: &Pictures, input: &Input) -> Result<(), String> {
    if let Some(path) = pictures.svg.as_ref().filter(|_| pictures.svg == pictures.trace) {
        return Err(format!(
            "cannot write {}: it is named for both the picture and the trace",
            path.display()
        ));
    }
    for (path, extension) in [(&pictures.svg, "svg"), (&pictures.trace, "json")] {
        if let Some(path) = path
            && let Some(problem) = problem(path, extension, input)
        {
            return Err(format!("cannot write {}: {problem}", path.display()));
        }
    }
    Ok(())
}

fn problem(path: &Path, extension: &str, input: &Input) -> Option<String> {
    let real = path.canonicalize().ok();
    if real.is_some() && input.inputs.iter().any(|input| Path::new(input).canonicalize().ok() == real) {
        Some("it is one of the inputs".into())
    } else if path.is_dir() {
        Some("it is a folder".into())
    } else if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some("its folder does not exist".into())
    } else if real.is_some_and(|real| holds_other_work(&real, extension)) {
        Some(format!(
            "it exists and holds something else; name a .{extension} file to write, or remove it first"
        ))
    } else {
        None
    }
}

/// An option whose value is forgotten takes the next source file for it.
fn holds_other_work(path: &Path, extension: &str) -> bool {
    if !path.is_file() {
        return false;
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(EXAMINED_BYTES).read_to_end(&mut bytes)).ok();
    let text = String::from_utf8_lossy(&bytes);
    let is_named_so = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let is_trace = text.starts_with('{') && text.contains("\"traceEvents\"");
    let is_export = text.starts_with("<svg") || is_trace;
    !text.is_empty() && !is_export && (!is_named_so || file::is_document(&text))
}
