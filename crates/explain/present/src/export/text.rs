//! The timeline in characters, for a terminal.

use crate::export::{View, caption, label, shortened};
use crate::timeline::{Clock, Item, LaneKind, Layout, Row, Window, words};
use streamlanes_model::{Time, Trace};

const TITLE_COLUMNS: usize = 16;
const MOST_ROWS: usize = 16;
const COLUMNS_PER_TICK: f64 = 12.0;
/// Stands for operations too short to draw, where they fill less than [`SOLID`] of a cell.
const PARTLY_BUSY: char = ':';
const SOLID: f64 = 0.8;

/// A GPU operation is a run of its stream's mark, with its name where that fits.
pub fn text(trace: &Trace, view: &View, columns: usize) -> String {
    let cells = columns.saturating_sub(TITLE_COLUMNS + 2).max(10);
    let scale = Scale { window: view.window(trace), cells };
    let mut lines = vec![shortened(&caption(trace), usize::MAX)];
    let mut add = |title: &str, body: String| {
        lines.push(format!("{:TITLE_COLUMNS$} {body}", shortened(title, TITLE_COLUMNS)).trim_end().into());
    };
    let mut is_partly_busy = false;
    let layout = Layout::new(trace, view.grouping);
    for lane in layout.lanes.iter().filter(|lane| !matches!(lane.kind, LaneKind::Memory(_) | LaneKind::Marks))
    {
        for (index, row) in lane.rows.iter().take(MOST_ROWS).enumerate() {
            let mut cells = scale.row(trace, row);
            for cell in scale.sparse_cells(row) {
                cells[cell] = PARTLY_BUSY;
                is_partly_busy = true;
            }
            add(if index == 0 { &lane.title } else { "" }, cells.into_iter().collect());
        }
        if lane.rows.len() > MOST_ROWS {
            add("", format!("and {}", words::counted((lane.rows.len() - MOST_ROWS) as u64, "more row")));
        }
    }
    add("", scale.axis(Clock::new(trace)));
    let used =
        |&stream: &u32| trace.operations.iter().any(|work| work.stream == stream && work.engine.is_some());
    let streams = (0..trace.streams.len().min(MARKS.len()) as u32).filter(used);
    let key =
        streams.map(|stream| format!("{} {}", mark(stream), shortened(&words::stream(trace, stream), 24)));
    let key = key.chain(is_partly_busy.then(|| format!("{PARTLY_BUSY} partly busy")));
    lines.push(key.chain(["= host busy".into(), ". host waiting".into()]).collect::<Vec<_>>().join("   "));
    lines.join("\n") + "\n"
}

const MARKS: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

fn mark(stream: u32) -> char {
    MARKS.get(stream as usize).map_or('#', |&mark| mark.into())
}

struct Scale {
    window: Window,
    cells: usize,
}

impl Scale {
    fn cell(&self, time: f64) -> usize {
        (((time - self.window.from) / self.window.length() * self.cells as f64).round() as usize)
            .min(self.cells)
    }

    /// Anything that takes time gets a cell.
    fn range(&self, start: Time, end: Time) -> std::ops::Range<usize> {
        if start == end || end as f64 <= self.window.from || start as f64 >= self.window.to {
            return 0..0;
        }
        let first = self.cell(start as f64).min(self.cells - 1);
        first..self.cell(end as f64).max(first + 1)
    }

    fn row(&self, trace: &Trace, row: &Row) -> Vec<char> {
        let mut cells = vec![' '; self.cells];
        for bar in row.visible(self.window, self.window.length() / self.cells as f64 / 2.0) {
            let range = self.range(bar.start, bar.end);
            cells[range.clone()].fill(match bar.item {
                Item::Operation(id) => mark(trace.operations[id as usize].stream),
                Item::HostSpan(_) => '=',
                Item::Range(_) => '-',
            });
            if let Item::HostSpan(id) = bar.item
                && let Some((from, to)) = trace.host[id as usize].blocked
            {
                cells[self.range(from, to)].fill('.');
            }
            if range.len() >= 9 {
                let name = format!(" {} ", shortened(label(trace, bar.item), range.len() - 4));
                let start = range.start + (range.len() - name.chars().count()) / 2;
                cells[start..].iter_mut().zip(name.chars()).for_each(|(cell, letter)| *cell = letter);
            }
        }
        cells
    }

    /// The cells of a stretch that would look solid, though its bars leave much of it idle.
    fn sparse_cells(&self, row: &Row) -> Vec<usize> {
        let width = self.window.length() / self.cells as f64;
        let mut busy = vec![0.0; self.cells];
        let mut is_crowded = vec![false; self.cells];
        let mut has_long_bar = vec![false; self.cells];
        let mut previous_end = None;
        for bar in row.0.iter().filter(|bar| !self.range(bar.start, bar.end).is_empty()) {
            let range = self.range(bar.start, bar.end);
            let part = (bar.end - bar.start) as f64 / width;
            if part >= SOLID {
                has_long_bar[range].fill(true);
                continue;
            }
            busy[range.start] += part;
            // A short bar that stands alone keeps its mark.
            if let Some(end) = previous_end.replace(range.end).filter(|&end| end >= range.start) {
                is_crowded[end - 1] = true;
                is_crowded[range.start] = true;
            }
        }
        // Whole bars count for one cell, so its neighbours even out the rounding.
        let is_sparse = |cell: usize| {
            let near = (cell.saturating_sub(1)..(cell + 2).min(self.cells)).filter(|&it| is_crowded[it]);
            near.clone().map(|it| busy[it]).sum::<f64>() < SOLID * near.count() as f64
        };
        (0..self.cells).filter(|&cell| is_crowded[cell] && !has_long_bar[cell] && is_sparse(cell)).collect()
    }

    fn axis(&self, clock: Clock) -> String {
        let mut axis = String::new();
        for (time, label) in clock.ticks(self.window, self.cells as f64 / COLUMNS_PER_TICK) {
            let cell = self.cell(time);
            let tick = format!("|{label}");
            if let Some(gap) = cell.checked_sub(axis.chars().count())
                && cell + tick.chars().count() <= self.cells + 1
            {
                axis += &(" ".repeat(gap) + &tick);
            }
        }
        axis
    }
}
