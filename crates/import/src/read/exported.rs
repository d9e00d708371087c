//! The operations of a trace that Streamlanes exported. Its calls and ranges are written as Kineto's are.

use super::event::Event;
use super::kineto::{PROCESS, correlation, interval};
use crate::error::Place;
use crate::rows::{self, OperationRow, Rows, StatedOrder};
use crate::{Error, kernel_name};
use serde_json::Value;
use streamlanes_model::Direction;
use streamlanes_model::workload::Work;

pub fn is_operation(event: &Event) -> bool {
    event.argument("issued_us").whole().is_some()
}

/// The title ends in the name of the GPU.
pub fn describe(about: &Value, rows: &mut Rows) {
    if let Some(name) = about["title"].as_str().and_then(|title| title.rsplit(" on ").next()) {
        rows.gpu.name = name.into();
    }
}

pub fn add_operation(event: &Event, place: Place, rows: &mut Rows) -> Result<(), Error> {
    let number = |name| event.argument(name).whole().unwrap_or(0);
    let what = event.argument("what").text();
    let work = match event.category.text() {
        "kernel" => {
            let [grid, block] = ["grid", "block"].map(|name| event.argument(name).sides());
            rows::kernel(grid, block, number("shared memory"), 0)
        }
        "memcpy" => rows::copy(direction(what), number("bytes"), what.ends_with("pageable")),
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

fn direction(what: &str) -> Direction {
    if what.contains("host to device") {
        Direction::Upload
    } else if what.contains("device to host") {
        Direction::Download
    } else {
        Direction::WithinDevice
    }
}
