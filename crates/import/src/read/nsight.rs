//! The SQLite export of Nsight Systems. The tables with the host's name and environment are never read.

mod database;

pub use database::{Cell, Sqlite};

use crate::Error;
use crate::error::{MAX_HOST_ROWS, Place};
use crate::rows::{self, CallRow, Correlation, Gpu, Moment, OperationRow, RangeRow, Rows, Subject};
use database::Database;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::io::Read;
use streamlanes_model::capture::Format;
use streamlanes_model::workload::Work;
use streamlanes_model::{Direction, StreamId, StreamKind};

const KERNELS: &str = "CUPTI_ACTIVITY_KIND_KERNEL";
const COPIES: &str = "CUPTI_ACTIVITY_KIND_MEMCPY";
const MEMSETS: &str = "CUPTI_ACTIVITY_KIND_MEMSET";
const GRAPHS: &str = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
const CALLS: &str = "CUPTI_ACTIVITY_KIND_RUNTIME";
const WAITS: &str = "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION";
const RECORDS: &str = "CUPTI_ACTIVITY_KIND_CUDA_EVENT";
/// Stands for no stream, or no event.
const NONE: i64 = u32::MAX as i64;
const PAGEABLE: Option<i64> = Some(0);

/// These come first in every scan of operations.
macro_rules! with_common {
    ($($column:literal),*) => { ["start", "end", "globalPid", "deviceId", "streamId", "correlationId", $($column),*] };
}

pub fn read(head: &[u8], file: impl Read, sqlite: &mut dyn Sqlite) -> Result<Rows, Error> {
    let mut database = Database::load(head, file, sqlite)?;
    if database.columns("StringIds")?.is_empty() {
        let is_nvprof = !database.columns("StringTable")?.is_empty();
        return Err(if is_nvprof { Error::Nvprof } else { Error::ForeignDatabase });
    }
    let mut strings = FxHashMap::default();
    database.scan("StringIds", ["id", "value"], |[id, value]| {
        strings.insert(id.or_zero(), value.text().unwrap_or_default().to_owned());
        Error::unless_within(strings.len(), MAX_HOST_ROWS, "names")
    })?;
    let string = |id: &Cell| strings.get(&id.integer()?).map(String::as_str);
    let mut rows = Rows::default();
    rows.format = Format::NsightSystems;
    operations(&mut database, &string, &mut rows)?;
    host(&mut database, &string, &mut rows)?;
    waits(&mut database, &mut rows)?;
    describe(&mut database, &mut rows)?;
    Ok(rows)
}

/// From a global id of a process or a thread.
fn process(id: &Cell) -> i64 {
    id.or_zero() >> 24 & 0xff_ffff
}

fn interval(table: &'static str, start: &Cell, end: &Cell) -> Result<(Moment, Moment), Error> {
    let times = start.integer().zip(end.integer());
    let interval = times.and_then(|(start, end)| rows::interval(start, end.checked_sub(start)?));
    interval.ok_or(Error::Field { place: Place::Table(table), field: "start and end" })
}

fn add(table: &'static str, row: &[Cell], name: &str, work: Work, rows: &mut Rows) -> Result<(), Error> {
    let [start, end, owner, device, stream, correlation, ..] = row else { return Ok(()) };
    let (start, end) = interval(table, start, end)?;
    let stream = rows.stream(process(owner), device.or_zero(), stream.or_zero())?;
    let correlation = correlation.integer().map(|id| (process(owner), id));
    let name = rows.name(name)?;
    rows.add_operation(OperationRow { start, end, stream, name, work, correlation, order: None })
}

fn operations<'a>(
    database: &mut Database,
    string: &impl Fn(&Cell) -> Option<&'a str>,
    rows: &mut Rows,
) -> Result<(), Error> {
    let columns = with_common!(
        "demangledName",
        "shortName",
        "gridX",
        "gridY",
        "gridZ",
        "blockX",
        "blockY",
        "blockZ",
        "staticSharedMemory",
        "dynamicSharedMemory",
        "registersPerThread"
    );
    database.scan(KERNELS, columns, |row| {
        let [.., full, short, _, _, _, _, _, _, _, _, _] = row;
        let [.., x, y, z, width, height, depth, fixed, dynamic, registers] =
            row.each_ref().map(Cell::or_zero);
        let work = rows::kernel([x, y, z], [width, height, depth], fixed.saturating_add(dynamic), registers);
        add(KERNELS, row, string(full).or(string(short)).unwrap_or("kernel"), work, rows)
    })?;
    database.scan(COPIES, with_common!("bytes", "copyKind", "srcKind", "dstKind"), |row| {
        let [.., bytes, kind, from, to] = row;
        // To or from the device, an array, or managed memory.
        let direction = match kind.or_zero() {
            1 | 3 | 11 => Direction::Upload,
            2 | 4 | 12 => Direction::Download,
            _ => Direction::WithinDevice,
        };
        let is_pageable = [from.integer(), to.integer()].contains(&PAGEABLE);
        add(COPIES, row, "Memcpy", rows::copy(direction, bytes.or_zero(), is_pageable), rows)
    })?;
    database.scan(MEMSETS, with_common!("bytes"), |row @ [.., bytes]| {
        add(MEMSETS, row, "Memset", rows::memset(bytes.or_zero()), rows)
    })?;
    // Unless its nodes were traced, a graph is one row.
    database.scan(GRAPHS, with_common!("graphId"), |row @ [.., graph]| {
        add(GRAPHS, row, &format!("Graph {}", graph.or_zero()), rows::kernel([1; 3], [1; 3], 0, 0), rows)
    })
}

fn host<'a>(
    database: &mut Database,
    string: &impl Fn(&Cell) -> Option<&'a str>,
    rows: &mut Rows,
) -> Result<(), Error> {
    let columns = ["start", "end", "globalTid", "correlationId", "nameId"];
    database.scan(CALLS, columns, |[start, end, thread, correlation, name]| {
        let (start, end) = interval(CALLS, start, end)?;
        let correlation = correlation.integer().map(|id| (process(thread), id));
        let thread = rows.thread(process(thread), thread.or_zero())?;
        let name = rows.name(string(name).unwrap_or_default())?;
        rows.add_call(CallRow { start, end, thread, name, correlation })
    })?;
    let columns = ["start", "end", "globalTid", "text", "textId"];
    database.scan("NVTX_EVENTS", columns, |[start, end, thread, text, text_id]| {
        // Marks, and the names of domains and streams, have no end.
        if let (Ok((start, end)), Some(name)) = (interval("", start, end), text.text().or(string(text_id))) {
            let thread = rows.thread(process(thread), thread.or_zero())?;
            let name = rows.name(name)?;
            rows.add_range(RangeRow { start, end, thread, name, is_operator: false });
        }
        Ok(())
    })
}

/// A wait is for the latest earlier record of its event. Correlation ids rise with the calls.
fn waits(database: &mut Database, rows: &mut Rows) -> Result<(), Error> {
    let columns = ["globalPid", "deviceId", "streamId", "correlationId", "eventId"];
    let stream_of = |[owner, device, stream, ..]: &[Cell; 5], rows: &mut Rows| {
        let number = stream.integer().filter(|&number| number != NONE);
        number.map(|number| rows.stream(process(owner), device.or_zero(), number)).transpose()
    };
    let mut records = BTreeMap::<(i64, Correlation), Option<StreamId>>::new();
    database.scan(RECORDS, columns, |row @ [owner, .., call, event]| {
        records.insert((event.or_zero(), (process(owner), call.or_zero())), stream_of(row, rows)?);
        Error::unless_within(records.len(), MAX_HOST_ROWS, "events")
    })?;
    database.scan(WAITS, columns, |row @ [owner, .., call, event]| {
        let event = event.or_zero();
        let call = (process(owner), call.or_zero());
        let record = records.range((event, (call.0, i64::MIN))..=(event, call)).next_back();
        let subject = Subject {
            stream: stream_of(row, rows)?,
            event_stream: record.and_then(|(_, &stream)| stream),
            record: record.map(|(&(_, call), _)| call),
        };
        rows.add_subject(call, subject)
    })
}

fn describe(database: &mut Database, rows: &mut Rows) -> Result<(), Error> {
    let columns = ["name", "computeMajor", "smCount", "maxWarpsPerSm", "maxShmemPerSm"];
    database.scan("TARGET_INFO_GPU", columns, |[name, major, sms, warps, shared]| {
        let figure = |cell: &Cell| u32::try_from(cell.integer()?).ok();
        rows.gpu = Gpu {
            name: name.text().unwrap_or_default().into(),
            compute_major: figure(major),
            sms: figure(sms),
            threads_per_sm: figure(warps).map(|warps| warps.saturating_mul(32)),
            shared_per_sm: figure(shared),
        };
        Ok(())
    })?;
    let columns = ["processId", "streamId", "flag", "priority"];
    database.scan("TARGET_INFO_CUDA_STREAM", columns, |[owner, number, flag, priority]| {
        for id in rows.streams_numbered(owner.or_zero(), number.or_zero()) {
            let stream = &mut rows.streams[id as usize];
            stream.priority = priority.or_zero() as i32;
            stream.kind = match flag.or_zero() {
                1 => StreamKind::Blocking,
                3 => StreamKind::Legacy,
                _ => StreamKind::NonBlocking,
            };
        }
        Ok(())
    })
}
