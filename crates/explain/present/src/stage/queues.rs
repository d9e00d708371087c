//! The tracks in which tokens wait, each pointing at the GPU.

use super::{
    Stage,
    cast::{Gpu, Queue},
};
use crate::{
    drawing::{Drawing, Font, Paint},
    timeline::words,
};
use streamlanes_model::{EngineKind, Trace};

/// The length of a track's point.
pub const POINT: f64 = 0.8;

/// The name of one of a GPU's `rows`.
pub fn name(trace: &Trace, gpu: &Gpu, row: usize, rows: usize) -> String {
    let (engine, priority, number) = match held(gpu, row, rows) {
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

pub fn draw(stage: &Stage, drawing: &mut Drawing) {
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
        }
    }
}
