//! The tracks in which tokens wait, each pointing at the GPU.

use super::{
    Place, Stage, Token,
    cast::{Gpu, Queue},
    layout::QueueRow,
};
use crate::{
    drawing::{Drawing, Font, Paint},
    timeline::words,
};
use streamlanes_model::{EngineKind, StreamKind, Trace};

/// The length of a track's point.
pub const POINT: f64 = 0.8;

/// The name of one of a GPU's `rows`.
pub fn name(trace: &Trace, gpu: &Gpu, row: usize, rows: usize) -> String {
    let (engine, priority, number) = match held(gpu, row, rows) {
        &[(Queue::Stream(id), _)] if trace.streams[id as usize].kind == StreamKind::Legacy => {
            return "Default stream".into();
        }
        [(Queue::Stream(id), _)] => return words::stream(trace, *id),
        &[(Queue::Hardware { engine, priority, number }, _)] => (engine, priority, number),
        several if row == 0 => return format!("{} queues", several.len()),
        several => return format!("{} more queues", several.len()),
    };
    let work = match engine {
        EngineKind::Upload => "Upload",
        EngineKind::Download => "Download",
        EngineKind::Copy => "Copy",
        EngineKind::Compute | EngineKind::HostFunctions => "Kernel",
    };
    match (priority, number) {
        (0, 0) => format!("{work} queue"),
        (0, _) => format!("{work} queue {}", number + 1),
        _ => format!("{work} queue, priority {priority}"),
    }
}

fn held(gpu: &Gpu, row: usize, rows: usize) -> &[(Queue, usize)] {
    if row + 1 == rows { &gpu.queues[row..] } else { &gpu.queues[row..=row] }
}

pub fn draw(stage: &Stage, drawing: &mut Drawing, tokens: &[Token]) {
    let palette = drawing.palette;
    for (gpu, band) in stage.cast.gpus.iter().zip(&stage.layout.bands) {
        for (index, row) in band.rows.iter().enumerate() {
            let (edge, ink) = match held(gpu, index, band.rows.len()) {
                &[(Queue::Stream(id), _)] => {
                    let hue = palette.hues[stage.cast.hues[id as usize]];
                    (hue.edge, hue.edge)
                }
                _ => (palette.strong_line, palette.soft_ink),
            };
            let track = row.track;
            let shoulder = track.right() - POINT;
            let outline = [
                (track.x, track.y),
                (shoulder, track.y),
                (track.right(), track.centre().1),
                (shoulder, track.bottom()),
                (track.x, track.bottom()),
            ];
            drawing.polygon(&outline, Paint::fill(palette.sunken).edged(edge, 0.08));
            let name = name(&stage.trace, gpu, index, band.rows.len());
            let indent = if row.name.y < track.y { 0.0 } else { 0.5 };
            let at = (row.name.x + indent, row.name.centre().1);
            drawing.text(&Font::BOLD.fit(&name, row.name.width - indent), at, Font::BOLD, ink);
            if row.name.y < track.y {
                mark_stuck(drawing, row, at.0 + Font::BOLD.width(&name), tokens);
            }
        }
    }
}

/// A word over the first stuck token of a row, for those who cannot tell red. It keeps clear of `name_end`.
fn mark_stuck(drawing: &mut Drawing, row: &QueueRow, name_end: f64, tokens: &[Token]) {
    const WORD: &str = "stuck";
    let font = Font::BOLD.centred();
    let is_here = |token: &&Token| token.place == Place::Stuck && (token.rect.y - row.slots.y).abs() < 0.01;
    if let Some(token) = tokens.iter().find(is_here) {
        let x = token.rect.centre().0.max(name_end + font.width(WORD));
        drawing.text(WORD, (x, row.name.centre().1 - 0.1), font, drawing.palette.danger.edge);
    }
}
