//! The Chrome trace format, which PyTorch's profiler and our own export both use.

use super::event::Event;
use super::json::{Json, parse};
use super::{exported, kineto};
use crate::Error;
use crate::error::Place;
use crate::rows::{Gpu, Rows};
use serde::de::IgnoredAny;
use serde_json::Value;
use std::io::Read;
use streamlanes_model::capture::Format;

pub fn read(text: impl Read) -> Result<Rows, Error> {
    let mut json = Json::new(text);
    let mut rows = Rows::default();
    // PyTorch's first profiler wrote the events alone.
    let mut has_events = json.takes(b'[')?;
    if has_events && json.peek()?.is_some_and(|first| first != b'{') {
        return Err(Error::ForeignJson);
    } else if has_events {
        events(&mut json, &mut rows)?;
    } else {
        json.expect(b'{')?;
        json.each(b'}', |json| {
            let key: String = json.value()?;
            json.expect(b':')?;
            match key.as_str() {
                "traceEvents" => {
                    has_events = true;
                    json.expect(b'[')?;
                    events(json, &mut rows)?;
                }
                "deviceProperties" | "computeProperties" => rows.gpu = gpu(&json.value::<Value>()?[0]),
                "otherData" => exported::describe(&json.value()?, &mut rows),
                _ => skip(json)?,
            }
            Ok(())
        })?;
    }
    // Reading to the end also has gzip check its sum.
    if json.peek()?.is_some() {
        return Err(Error::Json { at: json.position(), problem: "more follows the end of the trace".into() });
    }
    if has_events { Ok(rows) } else { Err(Error::ForeignJson) }
}

/// A list may be too long to hold at once.
fn skip(json: &mut Json<impl Read>) -> Result<(), Error> {
    let whole = |json: &mut Json<_>| json.value().map(|IgnoredAny| ());
    if json.takes(b'[')? { json.each(b']', whole) } else { whole(json) }
}

fn events(json: &mut Json<impl Read>, rows: &mut Rows) -> Result<(), Error> {
    json.each(b']', |json| {
        let place = Place::Byte(json.position());
        json.borrowed(|bytes| parse(bytes).map(|(event, length)| (add(&event, place, rows), length)))?
    })
}

fn add(event: &Event, place: Place, rows: &mut Rows) -> Result<(), Error> {
    if event.phase.text() != "X" {
        return Ok(());
    }
    if exported::is_operation(event) {
        rows.format = Format::Exported;
        return exported::add_operation(event, place, rows);
    }
    kineto::add(event, place, rows)
}

fn gpu(properties: &Value) -> Gpu {
    let figure = |name: &str| u32::try_from(properties[name].as_u64()?).ok();
    Gpu {
        name: properties["name"].as_str().unwrap_or_default().into(),
        compute_major: figure("computeMajor"),
        sms: figure("numSms"),
        threads_per_sm: figure("maxThreadsPerMultiprocessor"),
        shared_per_sm: figure("sharedMemPerMultiprocessor"),
    }
}
