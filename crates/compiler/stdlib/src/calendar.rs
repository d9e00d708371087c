//! Dates, always in UTC.

use std::fmt::Write;

use chrono::{DateTime, Datelike, Months, NaiveDate, TimeDelta, Timelike, Utc};
use streamlanes_vm::Fault;

use crate::call::{Call, Errno, Function, Outcome};

/// The `int`s that `struct tm` starts with.
const FIELDS: usize = 9;

pub const FUNCTIONS: &[Function] = &[
    ("gmtime_r", 40, |call| {
        let seconds = call.read_word(call.argument(0))? as i64;
        match DateTime::from_timestamp(seconds, 0) {
            Some(time) => store(call, call.argument(1), time).map(|()| call.argument(1)),
            None => call.fail(Errno::Range, 0),
        }
    }),
    ("mktime", 200, |call| match load(call, call.argument(0))? {
        Some(time) => store(call, call.argument(0), time).map(|()| time.timestamp() as u64),
        None => call.fail(Errno::Range, u64::MAX),
    }),
    ("strftime", 150, strftime),
];

/// Fields outside their range carry into the next, as for `mktime`.
fn load(call: &mut Call, address: u64) -> Result<Option<DateTime<Utc>>, Fault> {
    let bytes: [u8; 4 * FIELDS] = call.read_array(address)?;
    let [second, minute, hour, day, month, year] =
        std::array::from_fn(|index| i64::from(i32::from_le_bytes(bytes.as_chunks().0[index])));
    let time = || {
        let months = Months::new(u32::try_from((year + 1900) * 12 + month).ok()?);
        let first = NaiveDate::from_ymd_opt(0, 1, 1)?.checked_add_months(months)?.and_hms_opt(0, 0, 0)?;
        first.and_utc().checked_add_signed(TimeDelta::try_seconds(
            (((day - 1) * 24 + hour) * 60 + minute) * 60 + second,
        )?)
    };
    Ok(time())
}

fn store(call: &mut Call, address: u64, time: DateTime<Utc>) -> Result<(), Fault> {
    let year = (time.year() - 1900) as u32;
    let weekday = time.weekday().num_days_from_sunday();
    let fields: [u32; FIELDS] = [
        time.second(),
        time.minute(),
        time.hour(),
        time.day(),
        time.month0(),
        year,
        weekday,
        time.ordinal0(),
        0,
    ];
    let mut bytes = fields.map(u32::to_le_bytes).concat();
    // Padding and `tm_gmtoff`, then `tm_zone`.
    bytes.extend([0; 12]);
    bytes.extend(call.lend_string(b"UTC")?.to_le_bytes());
    call.write(address, &bytes)
}

fn strftime(call: &mut Call) -> Outcome {
    let format = call.string(2)?;
    let Some(time) = load(call, call.argument(3))? else { return Ok(0) };
    let mut text = String::new();
    let written = write!(text, "{}", time.format(&String::from_utf8_lossy(&format)));
    let length = text.len() as u64;
    if written.is_err() || length >= call.argument(1) {
        return Ok(0);
    }
    call.write_string(call.argument(0), text.into_bytes()).map(|()| length)
}
