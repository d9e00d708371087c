//! The events of PyTorch's profiler. Those with a capital letter are from 2021.

use super::event::Event;
use crate::Error;
use crate::error::Place;
use crate::rows::{self, CallRow, Correlation, Moment, OperationRow, RangeRow, Rows, Subject};
use streamlanes_model::workload::Work;
use streamlanes_model::{Direction, StreamId};

/// A file holds one process.
pub const PROCESS: i64 = 0;

pub fn add(event: &Event, place: Place, rows: &mut Rows) -> Result<(), Error> {
    let number = |name| event.argument(name).whole().unwrap_or(0);
    let work = match event.category.text() {
        "kernel" | "Kernel" => rows::kernel(
            event.argument("grid").sides(),
            event.argument("block").sides(),
            number("shared memory"),
            number("registers per thread"),
        ),
        "gpu_memcpy" | "Memcpy" => copy(event.name.text(), number("bytes")),
        "gpu_memset" | "Memset" => rows::memset(number("bytes")),
        "cuda_runtime" | "cuda_driver" | "Runtime" | "cuda_api" => return add_call(event, place, rows),
        "cuda_sync" | "cuda_event" => return add_subject(event, rows),
        "cpu_op" | "Operator" => {
            return add_range(event, !event.name.text().starts_with("ProfilerStep#"), rows);
        }
        "user_annotation" | "nvtx" => return add_range(event, false, rows),
        _ => return Ok(()),
    };
    let (start, end) = interval(event, place)?;
    let stream = event.argument("stream").whole().unwrap_or_else(|| event.thread.key());
    let stream = rows.stream(PROCESS, device(event), stream)?;
    if let Some(priority) = event.argument("priority").whole() {
        rows.streams[stream as usize].priority = priority as i32;
    }
    let name = rows.name(event.name.text())?;
    rows.add_operation(OperationRow {
        start,
        end,
        stream,
        name,
        work,
        correlation: correlation(event),
        order: None,
    })
}

pub fn interval(event: &Event, place: Place) -> Result<(Moment, Moment), Error> {
    event.interval().ok_or(Error::Field { place, field: "\"ts\" and \"dur\"" })
}

pub fn correlation(event: &Event) -> Option<Correlation> {
    Some((PROCESS, event.argument("correlation").whole()?))
}

fn device(event: &Event) -> i64 {
    let stated = event.argument("device").whole().or(event.argument("inDevice").whole());
    stated.unwrap_or_else(|| event.process.key())
}

/// All is in the name: `Memcpy HtoD (Pageable -> Device)`. An `A` stands for an array on the device.
fn copy(name: &str, bytes: i64) -> Work {
    let direction = match name.split(' ').nth(1) {
        Some("HtoD" | "HtoA") => Direction::Upload,
        Some("DtoH" | "AtoH") => Direction::Download,
        _ => Direction::WithinDevice,
    };
    rows::copy(direction, bytes, name.contains("Pageable"))
}

fn add_call(event: &Event, place: Place, rows: &mut Rows) -> Result<(), Error> {
    let (start, end) = interval(event, place)?;
    let thread = rows.thread(PROCESS, event.thread.key())?;
    let name = rows.name(event.name.text())?;
    rows.add_call(CallRow { start, end, thread, name, correlation: correlation(event) })
}

/// A range that was still open when the profiler stopped has no length, and is left out.
fn add_range(event: &Event, is_operator: bool, rows: &mut Rows) -> Result<(), Error> {
    if let Some((start, end)) = event.interval() {
        let thread = rows.thread(PROCESS, event.thread.key())?;
        let name = rows.name(event.name.text())?;
        rows.add_range(RangeRow { start, end, thread, name, is_operator });
    }
    Ok(())
}

fn add_subject(event: &Event, rows: &mut Rows) -> Result<(), Error> {
    let Some(call) = correlation(event) else { return Ok(()) };
    // "None" is -1, as 32 bits with or without a sign.
    let known = |name| event.argument(name).whole().filter(|value| (0..u32::MAX.into()).contains(value));
    let mut stream = |name| -> Result<Option<StreamId>, Error> {
        known(name).map(|number| rows.stream(PROCESS, device(event), number)).transpose()
    };
    let subject = Subject {
        stream: stream("stream")?,
        event_stream: stream("wait_on_stream")?,
        record: known("wait_on_cuda_event_record_corr_id").map(|id| (PROCESS, id)),
    };
    rows.add_subject(call, subject)
}
