//! Why a capture is refused, and the limits past which it is.

/// Of JSON or CSV, unpacked. These are read as a stream.
pub const MAX_BYTES: u64 = 4 << 30;
/// A database is held in memory.
pub const MAX_DATABASE_BYTES: u64 = 512 << 20;
pub const MAX_OPERATIONS: usize = 1_000_000;
/// Of calls, and of ranges.
pub(crate) const MAX_HOST_ROWS: usize = 4_000_000;
pub(crate) const MAX_STREAMS: usize = 4096;
pub(crate) const MAX_THREADS: usize = 1024;
pub(crate) const MAX_GPUS: usize = 64;
pub(crate) const MAX_NAME_BYTES: usize = 128 << 20;
/// Of one event or line.
pub(crate) const MAX_RECORD_BYTES: usize = 16 << 20;
/// Real captures are up to 30 times smaller when gzipped.
pub(crate) const MAX_PACKING: u64 = 250;
pub(crate) const MAX_DAYS: i64 = 7;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it cannot be read: {0}")]
    Unreadable(String),
    #[error("it is empty")]
    Empty,
    #[error("it is cut off after {0} bytes; the profiler or a download may have been stopped early")]
    CutOff(u64),
    #[error("its gzip data is damaged: {0}")]
    DamagedGzip(String),
    #[error("it is not valid JSON at byte {at}: {problem}")]
    Json { at: u64, problem: String },
    #[error("{place} has no valid {field}")]
    Field { place: Place, field: &'static str },
    #[error("it is not valid CSV: {0}")]
    Csv(String),
    #[error("its database cannot be read: {0}")]
    Database(String),
    #[error(
        "it is an Nsight Systems report, which only Nsight Systems can read. Export it with \
         `nsys export --type sqlite REPORT.nsys-rep`, and open the .sqlite file"
    )]
    NsightReport,
    #[error("it is from nvprof, which is not supported. Record the program with `nsys profile` instead")]
    Nvprof,
    #[error("it is an SQLite database, but not an export of Nsight Systems: it has no table StringIds")]
    ForeignDatabase,
    #[error("it is JSON, but not a profiler's trace: it has no \"traceEvents\"")]
    ForeignJson,
    #[error(
        "it is not a capture. Those are PyTorch profiler JSON, the SQLite export of Nsight Systems, and \
         the CSV of `nsys stats --report cuda_gpu_trace --format csv`"
    )]
    Foreign,
    #[error(
        "it holds no kernel, copy or memset. Record with `ProfilerActivity.CUDA` in PyTorch, or \
         `--trace cuda` in Nsight Systems"
    )]
    NoGpuWork,
    #[error("it unpacks to over {MAX_PACKING} times its size, which no real capture does")]
    GzipBomb,
    #[error("it is over the limit of {most} {unit}; record a shorter part of the program")]
    TooLarge { most: u64, unit: &'static str },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Place {
    #[error("the event at byte {0}")]
    Byte(u64),
    #[error("line {0}")]
    Line(u64),
    #[error("a row of {0}")]
    Table(&'static str),
}

impl Error {
    pub(crate) fn unless_within(count: usize, most: usize, unit: &'static str) -> Result<(), Self> {
        if count > most { Err(Self::TooLarge { most: most as u64, unit }) } else { Ok(()) }
    }
}

/// The readers that wrap a file pass their own refusals through `io::Error`.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error.downcast().unwrap_or_else(|other| Self::Unreadable(other.to_string()))
    }
}
