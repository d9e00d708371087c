//! What the calibration program prints: a header, a line of `name value` for each figure, and an end.

use crate::report::{Figure, Report, capability};
use crate::{Error, lines};
use streamlanes_model::Evidence;

pub const HEADER: &str = "streamlanes-calibration";
pub const VERSION: &str = "1";
pub const END: &str = "end";

/// A profile that lacked one of these could not be called measured.
const MEASURED: [&str; 4] = ["upload_speed", "download_speed", "call_cost", "start_latency"];

fn entries(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    lines(text).filter(|(_, line)| !line.is_empty()).map(|(number, line)| {
        let (name, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        (number, name, value.trim_start())
    })
}

pub fn is_one(text: &str) -> bool {
    entries(text).any(|(_, name, _)| name == HEADER)
}

pub fn read(text: &str) -> Result<Report, Error> {
    let mut report = Report::new(Evidence::Measured);
    for (line, name, value) in entries(text).skip_while(|(_, name, _)| *name != HEADER) {
        let unreadable = || Error::Figure { line, name: name.into() };
        match name {
            HEADER if value == VERSION => report = Report::new(Evidence::Measured),
            HEADER => return Err(Error::Version(value.into())),
            "failed" => return Err(Error::Failed(value.into())),
            "name" => report.name = Some(value.into()),
            "compute_capability" => report.capability = Some(capability(value).ok_or_else(unreadable)?),
            END => return report.require(&MEASURED).map(|()| report),
            _ => {
                let value = value.parse().map_err(|_| unreadable())?;
                report.figures.push(Figure { line, name: name.into(), value });
            }
        }
    }
    Err(Error::CutOff)
}
