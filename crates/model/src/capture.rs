//! What is said of a profiler's capture, and how a file is known for one without loading its reader.

use crate::Time;
use serde::{Deserialize, Serialize};

/// How much of a file is enough to tell its format.
pub const HEAD_BYTES: usize = 8192;
pub const GZIP_MARK: &[u8] = &[0x1f, 0x8b];
pub const SQLITE_MARK: &[u8] = b"SQLite format 3\0";
/// Of a `.nsys-rep` or a `.qdrep`.
pub const REPORT_MARK: &[u8] = b"NVIDIA Tegra Profiler Report";

const EXTENSIONS: [&str; 7] = [".gz", ".sqlite", ".nsys-rep", ".qdrep", ".nvvp", ".trace.json", ".csv"];
const JSON_KEYS: [&str; 5] =
    ["\"traceEvents\"", "\"schemaVersion\"", "\"deviceProperties\"", "\"distributedInfo\"", "\"ph\""];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    #[default]
    PyTorch,
    NsightSystems,
    GpuTrace,
    Exported,
}

/// What a capture, or a step of one, holds, and how far a replay of it rests on guesses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format: Format,
    pub operations: u32,
    /// From the first GPU work's start to the last one's end, as recorded.
    pub span: Time,
    /// Waits between streams that the file does not state.
    pub inferred_waits: u32,
    /// Operations whose call is not in the file.
    pub without_call: u32,
    /// The long delays for which no cause was found. They are kept as they were.
    pub unexplained: Time,
    /// Whether the link's speed comes from the capture's own pinned copies, and not from the GPU's name.
    pub link_is_measured: bool,
}

/// One round of the loop that was recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedStep {
    pub name: String,
    pub operations: u32,
    pub span: Time,
}

/// Whether a file that starts with `head` is meant as a capture. It may still be refused as one.
pub fn is_capture(name: &str, head: &[u8]) -> bool {
    if [GZIP_MARK, SQLITE_MARK, REPORT_MARK].iter().any(|mark| head.starts_with(mark)) {
        return true;
    }
    // This leaves out a byte-order mark, and the zeros of UTF-16.
    let text: String =
        head.iter().filter(|byte| byte.is_ascii_graphic()).map(|&byte| char::from(byte)).collect();
    let is_trace = text.starts_with(['{', '[']) && JSON_KEYS.iter().any(|key| text.contains(key));
    let name = name.to_ascii_lowercase();
    is_trace
        || text.contains(",Ctx,Strm,Name")
        || EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}
