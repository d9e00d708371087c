//! The operations of a trace that Streamlanes exported. Its calls and ranges are written as Kineto's are.

use super::event::Event;
use super::kineto::{PROCESS, correlation, interval};
use crate::error::Place;
use crate::rows::{self, OperationRow, Rows, StatedOrder};
use crate::{Error, kernel_name};
use serde_json::Value;
use streamlanes_model::workload::Work;
use streamlanes_model::{Direction, Profile};

pub fn is_operation(event: &Event) -> bool {
    event.argument("issued_us").whole().is_some()
}

/// The first exports name their GPU only at the end of the title, if at all.
pub fn describe(about: &Value, rows: &mut Rows) {
    let title = about["title"].as_str().unwrap_or_default();
    let in_title = || Profile::all().into_iter().map(|it| it.name).find(|name| title.ends_with(name));
    if let Some(name) = about["gpu"].as_str().map(String::from).or_else(in_title) {
        rows.gpu.name = name;
    }
}

pub fn add_operation(event: &Event, place: Place, rows: &mut Rows) -> Result<(), Error> {
    let number = |name| event.argument(name).whole().unwrap_or(0);
    let work = match event.category.text() {
        "kernel" => {
            let [grid, block] = ["grid", "block"].map(|name| event.argument(name).sides());
            rows::kernel(grid, block, number("shared memory"), 0)
        }
        "memcpy" => {
            let (direction, is_pageable) = transfer(event);
            rows::copy(direction, number("bytes"), is_pageable)
        }
        "memset" => rows::memset(number("bytes")),
        "host_function" => Work::HostFunction,
        _ => return Ok(()),
    };
    let (start, end) = interval(event, place)?;
    // The first exports have only the stream's name, and neither ids nor correlations.
    let stream_name = event.argument("stream");
    let stream = event.argument("stream_id").whole().unwrap_or_else(|| stream_name.key());
    let stream = rows.stream(PROCESS, number("device"), stream)?;
    let description = &mut rows.streams[stream as usize];
    description.name = kernel_name::clipped(stream_name.text());
    if let Ok(kind) = serde_json::from_value(event.argument("stream_kind").text().into()) {
        description.kind = kind;
    }
    let after = event.argument("after").list().to_vec();
    let order = event.argument("id").whole().map(|id| Box::new(StatedOrder { id, after }));
    let name = rows.name(event.name.text())?;
    rows.add_operation(OperationRow {
        start,
        end,
        stream,
        name,
        work,
        correlation: correlation(event),
        order,
    })
}

/// A copy's direction, and whether its host memory is pageable.
fn transfer(event: &Event) -> (Direction, bool) {
    let Some(pageable) = event.argument("pageable").whole() else {
        return first_transfer(event.argument("what").text());
    };
    // That of a copy between GPUs is no text, and such a copy is timed like one within the device.
    let direction = serde_json::from_value(event.argument("direction").text().into());
    (direction.unwrap_or(Direction::WithinDevice), pageable != 0)
}

/// The first exports have both only in these words.
fn first_transfer(what: &str) -> (Direction, bool) {
    let direction = if what.contains("host to device") {
        Direction::Upload
    } else if what.contains("device to host") {
        Direction::Download
    } else {
        Direction::WithinDevice
    };
    (direction, what.ends_with("pageable"))
}
