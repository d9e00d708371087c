//! What a file says, in one form for all formats, in no order and not yet joined.

use crate::error::{MAX_GPUS, MAX_HOST_ROWS, MAX_NAME_BYTES, MAX_STREAMS, MAX_THREADS};
use crate::{Error, MAX_OPERATIONS, api, kernel_name};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Arc;
use streamlanes_model::capture::Format;
use streamlanes_model::workload::{BlockShape, Kernel, Work};
use streamlanes_model::{CallKind, Direction, MemoryKind, Stream, StreamId, StreamKind, ThreadId};

/// Nanoseconds on the profiler's clock.
pub type Moment = i64;
/// No sum or difference of a few moments within this overflows. It lies in the year 2116.
pub const LATEST: Moment = i64::MAX / 2;

/// More than any GPU holds, and little enough for its time on any link not to overflow.
const MOST_BYTES: i64 = 1 << 40;

/// A process, and a number that is unique in it.
pub type Correlation = (i64, i64);

#[derive(Clone, Debug)]
pub struct Name {
    pub full: Arc<str>,
    pub short: Arc<str>,
    /// What it does, if it is a call's. `None` for a call that only reads or sets a value.
    pub kind: Option<CallKind>,
}

/// Indexes [`Rows::names`].
pub type NameId = u32;

#[derive(Clone, Debug)]
pub struct OperationRow {
    pub start: Moment,
    pub end: Moment,
    pub stream: StreamId,
    pub name: NameId,
    pub work: Work,
    pub correlation: Option<Correlation>,
    /// Set only in our own exports.
    pub order: Option<Box<StatedOrder>>,
}

#[derive(Clone, Debug)]
pub struct StatedOrder {
    pub id: i64,
    /// The ids of the operations in other streams that it waits for.
    pub after: Vec<i64>,
}

#[derive(Clone, Copy, Debug)]
pub struct CallRow {
    pub start: Moment,
    pub end: Moment,
    pub thread: ThreadId,
    pub name: NameId,
    pub correlation: Option<Correlation>,
}

#[derive(Clone, Copy, Debug)]
pub struct RangeRow {
    pub start: Moment,
    pub end: Moment,
    pub thread: ThreadId,
    pub name: NameId,
    /// One of PyTorch's, such as `aten::add`, and not a range that the user named.
    pub is_operator: bool,
}

/// What some captures add about a record or a wait.
#[derive(Clone, Copy, Debug, Default)]
pub struct Subject {
    /// The stream that waits, is waited for, or gets the record.
    pub stream: Option<StreamId>,
    /// The stream in which the awaited event was recorded, and the call that did so.
    pub event_stream: Option<StreamId>,
    pub record: Option<Correlation>,
}

/// As much as the file tells.
#[derive(Clone, Debug, Default)]
pub struct Gpu {
    pub name: String,
    pub compute_major: Option<u32>,
    pub sms: Option<u32>,
    pub threads_per_sm: Option<u32>,
    pub shared_per_sm: Option<u32>,
}

#[derive(Default)]
pub struct Rows {
    pub format: Format,
    pub gpu: Gpu,
    pub names: Vec<Name>,
    pub streams: Vec<Stream>,
    pub operations: Vec<OperationRow>,
    pub calls: Vec<CallRow>,
    pub ranges: Vec<RangeRow>,
    pub subjects: FxHashMap<Correlation, Subject>,
    name_ids: FxHashMap<Arc<str>, NameId>,
    name_bytes: usize,
    /// By process and the file's own numbers.
    gpu_ids: FxHashMap<(i64, i64), u32>,
    stream_ids: FxHashMap<(u32, i64), StreamId>,
    thread_ids: FxHashMap<(i64, i64), ThreadId>,
}

/// Numbers the keys in the order in which they are first seen.
fn number<K: Eq + Hash>(ids: &mut FxHashMap<K, u32>, key: K) -> u32 {
    let next = ids.len() as u32;
    *ids.entry(key).or_insert(next)
}

impl Rows {
    pub fn name(&mut self, text: &str) -> Result<NameId, Error> {
        /// What a name takes beside its text.
        const OVERHEAD: usize = 128;
        if let Some(&id) = self.name_ids.get(text) {
            return Ok(id);
        }
        self.name_bytes += text.len() + OVERHEAD;
        Error::unless_within(self.name_bytes >> 20, MAX_NAME_BYTES >> 20, "MiB of names")?;
        let full: Arc<str> = text.into();
        let short = kernel_name::shorten(text).into();
        self.names.push(Name { full: full.clone(), short, kind: api::kind(text) });
        Ok(number(&mut self.name_ids, full))
    }

    pub fn thread(&mut self, process: i64, thread: i64) -> Result<ThreadId, Error> {
        let id = number(&mut self.thread_ids, (process, thread));
        Error::unless_within(self.thread_ids.len(), MAX_THREADS, "host threads")?;
        Ok(id)
    }

    pub fn thread_count(&self) -> usize {
        self.thread_ids.len()
    }

    /// Each process has GPUs of its own, since its numbers for them say nothing about another's.
    pub fn stream(&mut self, process: i64, device: i64, stream: i64) -> Result<StreamId, Error> {
        let device = number(&mut self.gpu_ids, (process, device));
        let id = number(&mut self.stream_ids, (device, stream));
        if id as usize == self.streams.len() {
            let name = format!("stream {stream}");
            self.streams.push(Stream { name, device, kind: StreamKind::NonBlocking, priority: 0 });
        }
        Error::unless_within(self.gpu_ids.len(), MAX_GPUS, "GPUs")?;
        Error::unless_within(self.streams.len(), MAX_STREAMS, "streams")?;
        Ok(id)
    }

    /// The streams so far that have this number in this process.
    pub fn streams_numbered(&self, process: i64, stream: i64) -> Vec<StreamId> {
        let gpus = self.gpu_ids.iter().filter(|((owner, _), _)| *owner == process);
        gpus.filter_map(|(_, &gpu)| self.stream_ids.get(&(gpu, stream)).copied()).collect()
    }

    pub fn add_operation(&mut self, row: OperationRow) -> Result<(), Error> {
        self.operations.push(row);
        Error::unless_within(self.operations.len(), MAX_OPERATIONS, "GPU operations")
    }

    pub fn add_call(&mut self, row: CallRow) -> Result<(), Error> {
        self.calls.push(row);
        Error::unless_within(self.calls.len(), MAX_HOST_ROWS, "calls")
    }

    /// Ranges only explain, so those past the limit are left out.
    pub fn add_range(&mut self, row: RangeRow) {
        if self.ranges.len() < MAX_HOST_ROWS {
            self.ranges.push(row);
        }
    }

    pub fn add_subject(&mut self, call: Correlation, subject: Subject) -> Result<(), Error> {
        self.subjects.insert(call, subject);
        Error::unless_within(self.subjects.len(), MAX_HOST_ROWS, "waits")
    }
}

/// `None` unless both lie between the clock's limits, in order.
pub fn interval(start: Moment, length: Moment) -> Option<(Moment, Moment)> {
    let end = start.checked_add(length)?;
    (start > -LATEST && end < LATEST && length >= 0).then_some((start, end))
}

pub fn kernel(grid: [i64; 3], block: [i64; 3], shared_bytes: i64, registers: i64) -> Work {
    let count = |value: i64| u32::try_from(value).unwrap_or(0);
    let [grid, block] = [grid, block].map(|sides| sides.map(|side| count(side).max(1)));
    let threads = block.iter().fold(1, |threads: u32, &side| threads.saturating_mul(side));
    let shape = BlockShape { threads, shared_bytes: count(shared_bytes), registers: count(registers) };
    Work::Kernel(Kernel { grid, block, shape, cooperative: false, runs: Vec::new(), waits: None })
}

/// `is_pageable` is about the end that is on the host.
pub fn copy(direction: Direction, bytes: i64, is_pageable: bool) -> Work {
    let host = if is_pageable { MemoryKind::Pageable } else { MemoryKind::Pinned };
    let (from, to) = match direction {
        Direction::Upload => (host, MemoryKind::Device),
        Direction::Download => (MemoryKind::Device, host),
        _ => (MemoryKind::Device, MemoryKind::Device),
    };
    // A copy within the host or to a peer is timed like one within the device: it leaves the link free.
    let direction = if from == to { Direction::WithinDevice } else { direction };
    Work::Copy { direction, bytes: bytes.clamp(0, MOST_BYTES) as u64, from, to }
}

pub fn memset(bytes: i64) -> Work {
    Work::Memset { bytes: bytes.clamp(0, MOST_BYTES) as u64, memory: MemoryKind::Device }
}
