//! Each GPU's card: its engines, and the blocks on its SMs. A card is dark in either theme.

use super::{
    Place, Shot, Stage, Token,
    layout::{EngineBox, SPINE, TITLE_HEIGHT},
};
use crate::{
    drawing::{Drawing, Font, Paint, Palette, Rect},
    timeline::words,
    views::sms,
};
use std::collections::BTreeMap;
use streamlanes_model::{Engine, EngineKind, OperationId, Time};

const ON_BOARD: &Palette = &Palette::DARK;
/// Thinner blocks are drawn as one band.
const LEAST_BLOCK_HEIGHT: f64 = 0.22;

pub fn draw(stage: &Stage, drawing: &mut Drawing, shot: Shot, tokens: &[Token]) {
    let board = drawing.palette.board;
    for (gpu, band) in stage.cast.gpus.iter().zip(&stage.layout.bands) {
        drawing.rect(band.card, 0.8, Paint::fill(board.fill).edged(board.edge, 0.1));
        title(stage, drawing, gpu.device, band.card);
        for engine in &band.engines {
            let own = Some(Engine { device: gpu.device, kind: engine.kind });
            let is_inside =
                |it: &&Token| it.place == Place::Engine && stage.operation(it.operation).engine == own;
            let working = tokens.iter().find(is_inside).map(|token| token.operation);
            engine_box(stage, drawing, engine, working);
            if let Some(area) = engine.sms {
                blocks(stage, drawing, shot, gpu.device, area);
            }
        }
    }
}

fn title(stage: &Stage, drawing: &mut Drawing, device: u32, card: Rect) {
    if stage.cast.gpus.len() > 1 {
        let at = (card.x + SPINE / 2.0 + 0.1, card.centre().1);
        return drawing.upright_text(&format!("GPU {device}"), at, Font::BOLD, ON_BOARD.ink);
    }
    let middle = card.y + TITLE_HEIGHT / 2.0 + 0.1;
    let name = if stage.trace.gpus > 1 { format!("GPU {device}") } else { "GPU".into() };
    drawing.text(&name, (card.x + 0.9, middle), Font::BOLD.sized(1.2), ON_BOARD.ink);
    let font = Font::PLAIN.at_end();
    let width = card.width - 6.0;
    let in_full = format!("{}, {}", stage.hardware.name, words::counted(stage.hardware.sms.into(), "SM"));
    let model = if font.width(&in_full) <= width { in_full } else { font.fit(&stage.hardware.name, width) };
    drawing.text(&model, (card.right() - 0.9, middle), font, ON_BOARD.soft_ink);
}

fn engine_box(stage: &Stage, drawing: &mut Drawing, engine: &EngineBox, working: Option<OperationId>) {
    let edge = working.map_or(ON_BOARD.strong_line, |id| stage.hue(ON_BOARD, id).edge);
    drawing.rect(engine.frame, 0.5, Paint::fill(ON_BOARD.line).edged(edge, 0.1));
    let (name, sign) = match engine.kind {
        EngineKind::Upload => ("Upload", "↑"),
        EngineKind::Download => ("Download", "↓"),
        EngineKind::Copy => ("Copy", "↑↓"),
        EngineKind::Compute | EngineKind::HostFunctions => ("Compute", "SMs"),
    };
    let ink = if working.is_some() { ON_BOARD.ink } else { ON_BOARD.soft_ink };
    if engine.slot.x - engine.frame.x > Font::BOLD.width(name) {
        drawing.text(name, (engine.frame.x + 0.6, engine.slot.centre().1), Font::BOLD, ink);
        drawing.rect(engine.slot, 0.35, Paint::fill(ON_BOARD.paper));
    } else if working.is_none() {
        let text = if Font::BOLD.width(name) < engine.slot.width { name } else { sign };
        drawing.text(text, engine.slot.centre(), Font::BOLD.centred(), ink);
    }
}

/// The SMs as boxes, which fill from the bottom as a kernel's token arrives.
fn blocks(stage: &Stage, drawing: &mut Drawing, shot: Shot, device: u32, area: Rect) {
    let count = stage.hardware.sms.max(1) as usize;
    let rows = ((count as f64 * area.height / area.width / 1.5).sqrt().round() as usize).max(1);
    let columns = count.div_ceil(rows);
    let gap = (0.16 * area.width / columns as f64).min(0.25);
    let cell = |index: usize| area.row(index / columns, rows, gap).column(index % columns, columns, gap);
    drawing.rects((0..count).map(cell), Paint::fill(ON_BOARD.paper).edged(ON_BOARD.strong_line, 0.04));

    let residents = sms::residents(&stage.trace, device, shot.time as Time);
    let mut filled = BTreeMap::<OperationId, Vec<Rect>>::new();
    for (index, sm) in sms::deal(&residents, count as u32).iter().enumerate() {
        let cell = cell(index);
        let mut floor = cell.bottom();
        for resident in sm {
            let arrived = shot.blend(|moment| moment.has_started(stage.operation(resident.kernel)));
            let whole =
                (cell.height * f64::from(resident.share)).max(LEAST_BLOCK_HEIGHT + 0.01).min(floor - cell.y);
            let height = whole * arrived;
            floor -= height;
            let band = Rect { y: floor, height, ..cell };
            let is_thick = height / f64::from(resident.blocks) >= LEAST_BLOCK_HEIGHT;
            let pieces = if is_thick { resident.blocks as usize } else { 1 };
            filled
                .entry(resident.kernel)
                .or_default()
                .extend((0..pieces).map(|it| band.row(it, pieces, 0.06)));
        }
    }
    for (kernel, rects) in filled {
        drawing.rects(rects, Paint::fill(stage.hue(ON_BOARD, kernel).edge));
    }
}
