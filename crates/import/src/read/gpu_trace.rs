//! The CSV of `nsys stats --report cuda_gpu_trace`, which has the GPU's operations and no calls.

use crate::Error;
use crate::error::{MAX_RECORD_BYTES, Place};
use crate::rows::{self, OperationRow, Rows};
use csv::StringRecord;
use std::cell::Cell;
use std::io::{self, Read};
use streamlanes_model::Direction;
use streamlanes_model::capture::Format;
use streamlanes_model::workload::Work;

/// Notices may come before the header.
const MOST_NOTICES: usize = 100;

pub fn read(head: &[u8], text: impl Read) -> Result<Rows, Error> {
    let head = String::from_utf8_lossy(head);
    if head.contains("Registers Per Thread") {
        return Err(Error::Nvprof);
    }
    let header = head.lines().find(|line| line.contains("Strm")).ok_or(Error::Foreign)?;
    // A spreadsheet may have saved it with another separator.
    let separator = [',', ';', '\t'].into_iter().max_by_key(|&mark| header.matches(mark).count());
    let unread = Cell::new(0);
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator.map_or(b',', |mark| mark as u8))
        .from_reader(LineLimit { text, in_line: &unread });
    let mut record = StringRecord::new();
    let mut next = |record: &mut StringRecord| {
        unread.set(0);
        reader.read_record(record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => Error::from(error),
            other => Error::Csv(format!("{other:?}")),
        })
    };
    let mut notices = 0;
    while !record.iter().any(|title| title.trim() == "Strm") {
        notices += 1;
        if !next(&mut record)? || notices > MOST_NOTICES {
            return Err(Error::Foreign);
        }
    }
    let columns = Columns::new(&record);
    let mut rows = Rows::default();
    rows.format = Format::GpuTrace;
    while next(&mut record)? {
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            add(&Line { columns: &columns, record: &record }, &mut rows)?;
        }
    }
    Ok(rows)
}

/// Keeps an endless line from filling the memory.
struct LineLimit<'a, R> {
    text: R,
    in_line: &'a Cell<usize>,
}

impl<R: Read> Read for LineLimit<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        self.in_line.set(self.in_line.get() + count);
        Error::unless_within(self.in_line.get() >> 20, MAX_RECORD_BYTES >> 20, "MiB for one line")
            .map_err(io::Error::other)?;
        Ok(count)
    }
}

/// Each title without its unit, and how many nanoseconds or bytes that unit has.
struct Columns(Vec<(String, f64)>);

impl Columns {
    fn new(header: &StringRecord) -> Self {
        let column = |title: &str| {
            let (name, unit) = title.split_once(['(', ':']).unwrap_or((title, ""));
            let factor = match unit.trim_end_matches([')', ' ']) {
                "us" | "µs" | "μs" | "usec" | "KB" => 1e3,
                "ms" | "msec" | "MB" => 1e6,
                "s" | "sec" | "GB" => 1e9,
                "KiB" => 1024.0,
                "MiB" => 1024.0 * 1024.0,
                "GiB" => 1024.0 * 1024.0 * 1024.0,
                _ => 1.0,
            };
            (name.trim().to_owned(), factor)
        };
        Self(header.iter().map(column).collect())
    }
}

struct Line<'a> {
    columns: &'a Columns,
    record: &'a StringRecord,
}

impl Line<'_> {
    fn cell(&self, title: &str) -> Option<(&str, f64)> {
        let index = self.columns.0.iter().position(|(name, _)| name == title)?;
        Some((self.record.get(index)?.trim(), self.columns.0[index].1))
    }

    fn text(&self, title: &str) -> &str {
        self.cell(title).map_or("", |(text, _)| text)
    }

    fn number(&self, title: &str) -> Option<i64> {
        let (text, factor) = self.cell(title)?;
        let value = text.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())?;
        Some((value * factor).round() as i64)
    }
}

fn add(line: &Line, rows: &mut Rows) -> Result<(), Error> {
    let place = Place::Line(line.record.position().map_or(0, csv::Position::line));
    let missing = |field| Error::Field { place, field };
    if line.record.len() < line.columns.0.len() {
        return Err(Error::Csv(format!("{place} has too few columns, so the file may be cut off")));
    }
    let start = line.number("Start").ok_or(missing("Start"))?;
    let (start, end) = line
        .number("Duration")
        .and_then(|length| rows::interval(start, length))
        .ok_or(missing("Duration"))?;
    // As in `Tesla V100-SXM2-16GB (0)`.
    let (gpu, device) = line.text("Device").rsplit_once(" (").unwrap_or((line.text("Device"), ""));
    if rows.gpu.name.is_empty() {
        rows.gpu.name = gpu.into();
    }
    let device = device.trim_end_matches(')').parse().unwrap_or(0);
    // Migrations of managed memory have no stream.
    let stream = rows.stream(0, device, line.number("Strm").unwrap_or(0))?;
    let name = rows.name(line.text("Name"))?;
    rows.add_operation(OperationRow {
        start,
        end,
        stream,
        name,
        work: work(line),
        correlation: None,
        order: None,
    })
}

fn work(line: &Line) -> Work {
    let number = |title| line.number(title).unwrap_or(0);
    let name = line.text("Name");
    if !name.starts_with("[CUDA ") {
        let [grid, block] = [["GrdX", "GrdY", "GrdZ"], ["BlkX", "BlkY", "BlkZ"]].map(|axes| axes.map(number));
        return rows::kernel(
            grid,
            block,
            number("StcSMem").saturating_add(number("DymSMem")),
            number("Reg/Trd"),
        );
    }
    if name.contains("memset") {
        return rows::memset(number("Bytes"));
    }
    let is_named = |marks: [&str; 3]| marks.iter().any(|mark| name.contains(mark));
    let direction = if is_named(["Host-to-Device", "Host-to-Array", "HtoD"]) {
        Direction::Upload
    } else if is_named(["Device-to-Host", "Array-to-Host", "DtoH"]) {
        Direction::Download
    } else {
        Direction::WithinDevice
    };
    rows::copy(
        direction,
        number("Bytes"),
        [line.text("SrcMemKd"), line.text("DstMemKd")].contains(&"Pageable"),
    )
}
