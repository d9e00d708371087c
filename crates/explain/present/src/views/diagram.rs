//! Lays the machine out in four columns: host, streams, hardware queues and engines.
//!
//! An issued operation is in its stream and in a hardware queue at once, so it has two tokens. Both
//! start at the host. Places across are percentages, and places down are rows.

use crate::timeline::words;
use crate::views::machine::{Machine, Queue};
use streamlanes_model::{OperationId, StreamId, Time, Trace};

/// The left edge and width of each column.
pub const COLUMNS: [(&str, f64, f64); 4] =
    [("Host", 0.0, 13.0), ("Streams", 15.0, 33.0), ("Hardware queues", 50.0, 27.0), ("Engines", 79.0, 21.0)];
const TOKEN_WIDTH: f64 = 8.6;
const TOKENS_IN_ROW: usize = 3;
const MOST_NOT_ISSUED: usize = 6;
const MOST_STREAMS: usize = 16;
const MOST_QUEUES_OF_ENGINE: usize = 4;
const MOST_RUNNING: usize = 4;
/// Between the rows of two engines.
const GAP: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub left: f64,
    pub width: f64,
    pub top: f64,
    pub rows: f64,
}

impl Area {
    /// 0 for the host and the streams, and 1 for the hardware.
    pub fn half(self) -> usize {
        usize::from(self.left >= COLUMNS[2].1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    InStream,
    /// Goes through a hardware queue into an engine.
    InHardware,
    InStaging,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    Stream(StreamId),
    Queue,
    Engine(String),
    Staging,
    /// Says how many tokens or rows had no room.
    More(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagram {
    pub frames: Vec<(Frame, Area)>,
    pub tokens: Vec<((OperationId, Role), Area)>,
    /// The height, with both halves side by side.
    pub rows: f64,
}

fn area(column: usize, top: f64, rows: usize) -> Area {
    Area { left: COLUMNS[column].1, width: COLUMNS[column].2, top, rows: rows as f64 }
}

/// All the rows if they fit, or else the first busy ones; and how many busy ones are left out.
fn fitting<K>(mut rows: Vec<(K, &Vec<OperationId>)>, most: usize) -> (Vec<(K, &Vec<OperationId>)>, usize) {
    if rows.len() > most {
        rows.retain(|(_, operations)| !operations.is_empty());
    }
    let left_out = rows.len().saturating_sub(most);
    rows.truncate(most);
    (rows, left_out)
}

/// A label for where there is little room: "↑ a" for "Upload a".
pub fn short_label(label: &str) -> String {
    let arrow = |(word, arrow)| Some(format!("{arrow} {}", label.strip_prefix(word)?));
    [("Upload ", '↑'), ("Download ", '↓')].into_iter().find_map(arrow).unwrap_or_else(|| label.into())
}

impl Diagram {
    pub fn at(trace: &Trace, now: Time) -> Self {
        let machine = Machine::at(trace, now);
        let mut diagram = Self::default();
        diagram.host(trace, &machine);
        let (streams, left_out) = fitting(machine.streams.iter().collect(), MOST_STREAMS);
        for (row, &(&stream, operations)) in streams.iter().enumerate() {
            diagram.row(Frame::Stream(stream), area(1, row as f64, 1), operations, Role::InStream);
        }
        diagram.more(left_out, " more streams", area(1, streams.len() as f64, 1));
        diagram.hardware(trace, &machine);
        // A steady order keeps the page from moving elements, which would cut their motion short.
        diagram.tokens.sort_by_key(|token| token.0);
        diagram.rows = diagram.rows_of_half(0).max(diagram.rows_of_half(1));
        diagram
    }

    /// See [`Area::half`].
    pub fn rows_of_half(&self, half: usize) -> f64 {
        let areas = self.frames.iter().map(|frame| frame.1).chain(self.tokens.iter().map(|token| token.1));
        areas.filter(|area| area.half() == half).map(|area| area.top + area.rows).fold(0.0, f64::max)
    }

    fn more(&mut self, count: usize, what: &str, area: Area) {
        if count > 0 {
            self.frames.push((Frame::More(format!("+{count}{what}")), area));
        }
    }

    fn host(&mut self, trace: &Trace, machine: &Machine) {
        let mut top = 0.0;
        if let Some(staging) = &machine.staging {
            self.frames.push((Frame::Staging, area(0, MOST_NOT_ISSUED as f64 + 1.0, 2)));
            let place = area(0, MOST_NOT_ISSUED as f64 + 2.0, 1);
            self.tokens.extend(staging.first().map(|&id| ((id, Role::InStaging), place)));
        }
        for &id in machine.not_issued.iter().take(MOST_NOT_ISSUED) {
            self.tokens.push(((id, Role::InStream), area(0, top, 1)));
            if trace.operations[id as usize].engine.is_some() {
                self.tokens.push(((id, Role::InHardware), area(0, top, 1)));
            }
            top += 1.0;
        }
        self.more(machine.not_issued.len().saturating_sub(MOST_NOT_ISSUED), " more", area(0, top, 1));
    }

    /// The head is at the right, next to where it goes.
    fn row(&mut self, frame: Frame, row: Area, operations: &[OperationId], role: Role) {
        self.frames.push((frame, row));
        let shown = if operations.len() > TOKENS_IN_ROW { TOKENS_IN_ROW - 1 } else { TOKENS_IN_ROW };
        let place = |index: usize| Area {
            left: row.left + row.width - (index + 1) as f64 * TOKEN_WIDTH,
            width: TOKEN_WIDTH,
            ..row
        };
        self.tokens
            .extend(operations.iter().take(shown).enumerate().map(|(index, &id)| ((id, role), place(index))));
        self.more(operations.len().saturating_sub(shown), " more", place(shown));
    }

    fn hardware(&mut self, trace: &Trace, machine: &Machine) {
        let mut top = 0.0;
        for (&engine, running) in &machine.engines {
            let own: Vec<(&Queue, _)> =
                machine.queues.iter().filter(|(queue, _)| queue.engine == engine).collect();
            let rows = own.len().clamp(2, MOST_QUEUES_OF_ENGINE + 1);
            let (queues, left_out) = fitting(own, if rows > MOST_QUEUES_OF_ENGINE { rows - 1 } else { rows });
            // A single queue lies level with the place where its operations run.
            let first = top + f64::from(u8::from(queues.len() == 1 && rows == 2));
            for (row, (_, operations)) in queues.iter().enumerate() {
                self.row(Frame::Queue, area(2, first + row as f64, 1), operations, Role::InHardware);
            }
            self.more(left_out, " more queues", area(2, top + queues.len() as f64, 1));

            let body = area(3, top, rows);
            self.frames.push((Frame::Engine(words::engine(trace, engine)), body));
            let room = MOST_RUNNING.min(2 * (rows - 1));
            let shown = if running.len() > room { room - 1 } else { room };
            let across = if running.len() < rows { 1 } else { 2 };
            let width = body.width / across as f64;
            let place = |index: usize| Area {
                left: body.left + (index % across) as f64 * width,
                width,
                top: top + 1.0 + (index / across) as f64,
                rows: 1.0,
            };
            self.tokens.extend(
                running
                    .iter()
                    .take(shown)
                    .enumerate()
                    .map(|(index, &id)| ((id, Role::InHardware), place(index))),
            );
            self.more(running.len().saturating_sub(shown), " more", place(shown));
            top += rows as f64 + GAP;
        }
    }
}
