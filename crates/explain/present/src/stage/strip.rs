//! The timeline that grows under the machine. It shows nothing of what is still to come.

use super::{
    Shot, Stage,
    layout::AXIS_HEIGHT,
    token_shapes::{label, ring},
};
use crate::{
    drawing::{Drawing, Font, Paint, Rect},
    timeline::{Clock, Item, Window, words},
};
use streamlanes_model::{EngineKind, OperationId, Time};

const THINNEST_BAR: f64 = 0.1;
/// Thinner lanes are named by their GPU alone.
const LEAST_NAMED: f64 = 1.0;
const TICK_SPACING: f64 = 6.0;
/// Further rows of concurrent kernels share the last.
const MOST_ROWS: usize = 8;

fn x(stage: &Stage, time: f64) -> f64 {
    let window = stage.cast.window;
    let plot = stage.layout.plot;
    plot.x + ((time - window.from) / window.length()).clamp(0.0, 1.0) * plot.width
}

/// An operation's bar, as far as it has come by the time `until`.
pub fn bar_rect(stage: &Stage, id: OperationId, until: f64) -> Option<Rect> {
    let cast = &stage.cast;
    let place = cast.timeline.place(Item::Operation(id))?;
    let index = cast.lanes.iter().position(|lane| lane.0 == place.lane as usize)?;
    let rows = cast.timeline.lanes[place.lane as usize].rows.len().min(MOST_ROWS);
    let lane = stage.layout.lanes[index];
    let row = lane.row((place.row as usize).min(rows - 1), rows, 0.0);
    let bar = cast.timeline.bar(place)?;
    let left = x(stage, bar.start as f64);
    let right = x(stage, until.min(bar.end as f64));
    Some(Rect { x: left, width: (right - left).max(THINNEST_BAR), ..row })
}

pub fn draw(stage: &Stage, drawing: &mut Drawing, shot: Shot, lit: Option<OperationId>) {
    let cast = &stage.cast;
    let plot = stage.layout.plot;
    if cast.lanes.is_empty() {
        return;
    }
    drawing.rects(stage.layout.lanes.iter().copied(), Paint::fill(drawing.palette.sunken));
    names(stage, drawing);
    axis(stage, drawing, shot.time);
    let past = Window { to: shot.time, ..cast.window };
    let grain = cast.window.length() * 2.0 * THINNEST_BAR / plot.width;
    let rows = cast.lanes.iter().flat_map(|lane| &cast.timeline.lanes[lane.0].rows);
    for bar in rows.flat_map(|row| row.visible(past, grain)) {
        if let Item::Operation(id) = bar.item {
            draw_bar(stage, drawing, shot, id, lit == Some(id));
        }
    }
    playhead(stage, drawing, shot.time);
}

/// Until its token lands, a bar is only an outline.
fn draw_bar(stage: &Stage, drawing: &mut Drawing, shot: Shot, id: OperationId, is_lit: bool) {
    let palette = drawing.palette;
    let operation = stage.operation(id);
    let Some(rect) = bar_rect(stage, id, shot.time).filter(|_| shot.to.has_started(operation)) else {
        return;
    };
    let hue = stage.hue(palette, id);
    if shot.blend(|moment| moment.has_ended(operation)) < 1.0 {
        return drawing.rect(rect, 0.3, Paint::fill(palette.paper).edged(hue.edge, 0.1).dashed());
    }
    drawing.of_operation(id, |drawing| {
        drawing.rect(rect, 0.3, Paint::fill(hue.fill).edged(hue.edge, 0.08));
        label(stage, drawing, operation, rect, palette.ink);
    });
    if is_lit {
        ring(drawing, rect);
    }
}

fn names(stage: &Stage, drawing: &mut Drawing) {
    let area = stage.layout.lane_names;
    let lanes: Vec<_> = stage.cast.lanes.iter().map(|lane| lane.1).zip(&stage.layout.lanes).collect();
    let by_gpu = stage.trace.gpus > 1 && lanes.iter().any(|(_, rect)| rect.height < LEAST_NAMED);
    for group in lanes.chunk_by(|a, b| by_gpu && a.0.device == b.0.device) {
        let (engine, first) = group[0];
        let height = group[group.len() - 1].1.bottom() - first.y;
        let name = match engine.kind {
            _ if by_gpu => format!("GPU {}", engine.device),
            EngineKind::HostFunctions => "Callbacks".into(),
            _ => words::engine(&stage.trace, engine),
        };
        if height >= LEAST_NAMED {
            let name = Font::PLAIN.fit(&name, area.width - 0.2);
            drawing.text(&name, (area.x, first.y + height / 2.0), Font::PLAIN, drawing.palette.soft_ink);
        }
    }
    if stage.cast.gpus_left_out > 0 {
        let note = format!("+{}", words::counted(stage.cast.gpus_left_out as u64, "GPU"));
        drawing.text(&note, (area.x, axis_middle(stage)), Font::PLAIN, drawing.palette.soft_ink);
    }
}

fn axis_middle(stage: &Stage) -> f64 {
    stage.layout.plot.bottom() + AXIS_HEIGHT / 2.0 + 0.15
}

fn axis(stage: &Stage, drawing: &mut Drawing, now: f64) {
    let palette = drawing.palette;
    let plot = stage.layout.plot;
    let (_, badge) = clock_badge(stage, now);
    let ticks = Clock::new(&stage.trace).ticks(stage.cast.window, plot.width / TICK_SPACING);
    for (time, text) in ticks.into_iter().filter(|tick| tick.0 <= now) {
        let x = x(stage, time);
        drawing.polygon(&[(x, plot.y), (x, plot.bottom() + 0.2)], Paint::line(palette.strong_line, 0.05));
        if x + Font::PLAIN.width(&text) / 2.0 + 0.2 < badge.x {
            drawing.text(&text, (x, axis_middle(stage)), Font::PLAIN.centred(), palette.soft_ink);
        }
    }
}

fn clock_badge(stage: &Stage, now: f64) -> (String, Rect) {
    let clock = Clock::new(&stage.trace);
    let text = clock.moment((now as Time).max(clock.origin));
    let width = Font::BOLD.width(&text) + 1.2;
    let left = (x(stage, now) - width / 2.0).min(stage.size.0 - width - 0.2);
    (text, Rect::new(left, axis_middle(stage) - 0.7, width, 1.4))
}

fn playhead(stage: &Stage, drawing: &mut Drawing, now: f64) {
    let palette = drawing.palette;
    let (text, badge) = clock_badge(stage, now);
    let x = x(stage, now);
    drawing.polygon(&[(x, stage.layout.plot.y - 0.2), (x, badge.y)], Paint::line(palette.accent.edge, 0.12));
    drawing.rect(badge, 0.7, Paint::fill(palette.accent.edge));
    drawing.text(&text, badge.centre(), Font::BOLD.centred(), palette.paper);
}
