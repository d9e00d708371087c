//! The host's card: its calls in the order in which it makes them, and whether it is blocked.

use super::{Shot, Stage, layout::TITLE_HEIGHT};
use crate::{
    drawing::{Drawing, Font, Paint, Rect, mix},
    steps::Moment,
};
use std::ops::Range;
use streamlanes_model::{Ending, HostSpan, OperationId, OperationKind};

const NUMBER_WIDTH: f64 = 2.4;
const TOKEN_WIDTH: f64 = 6.6;
/// A blocked thread is looked for among this many of the latest calls.
const MOST_SEARCHED: usize = 64;

/// The list scrolls to keep the latest call a little above its middle.
pub fn lines_in_sight(stage: &Stage, moment: Moment) -> Range<usize> {
    let host = &stage.layout.host;
    let count = host.lines.map_or(0, |lines| (lines.height / host.pitch + 0.01) as usize);
    let first = moment.calls.saturating_sub(count / 2).min(stage.cast.calls.saturating_sub(count));
    first..stage.cast.calls.min(first + count)
}

/// Where a call's token rests while the list starts at the call `first`.
pub fn token_rect(stage: &Stage, call: usize, first: usize) -> Rect {
    let host = &stage.layout.host;
    let Some(lines) = host.lines else { return host.card.inset(0.0, host.card.height / 2.0 - 1.0) };
    let row = (call as f64 - first as f64).clamp(-0.5, lines.height / host.pitch - 0.5);
    line_rect(lines, host.pitch, row).inset(0.2, 0.16).split_left(lines.width - TOKEN_WIDTH).1
}

fn line_rect(lines: Rect, pitch: f64, row: f64) -> Rect {
    Rect { y: lines.y + row * pitch, height: pitch, ..lines }
}

pub fn draw(stage: &Stage, drawing: &mut Drawing, shot: Shot) {
    let palette = drawing.palette;
    let host = &stage.layout.host;
    let blocked = blocked_call(stage, if shot.part < 0.5 { shot.from } else { shot.to });
    let Some(lines) = host.lines else {
        let fill = if blocked.is_some() { palette.warning.fill } else { palette.sunken };
        drawing.rect(host.card, 0.7, Paint::fill(fill).edged(palette.strong_line, 0.1));
        let name = if blocked.is_some() { "Host, blocked" } else { "Host" };
        return drawing.upright_text(name, host.card.centre(), Font::BOLD, palette.ink);
    };
    drawing.rect(host.card, 0.8, Paint::fill(palette.sunken).edged(palette.strong_line, 0.1));
    let title = (host.card.x + 0.9, host.card.y + TITLE_HEIGHT / 2.0 + 0.1);
    drawing.text("Host", title, Font::BOLD.sized(1.2), palette.ink);
    calls(stage, drawing, shot, lines, blocked);
    if let Some(frame) = host.functions {
        drawing.rect(frame, 0.45, Paint::fill(palette.paper).edged(palette.strong_line, 0.08));
        drawing.text("Host functions", (frame.x + 0.6, frame.centre().1), Font::BOLD, palette.soft_ink);
    }
    if let Some(call) = blocked {
        let font = Font::BOLD.centred();
        let text = format!("Blocked in {}", span(stage, call).name);
        drawing.rect(host.status, 0.45, Paint::fill(palette.warning.fill));
        drawing.text(
            &font.fit(&text, host.status.width - 0.6),
            host.status.centre(),
            font,
            palette.warning.edge,
        );
    }
}

fn span(stage: &Stage, call: usize) -> &HostSpan {
    &stage.trace.host[stage.steps.calls[call].span as usize]
}

fn blocked_call(stage: &Stage, moment: Moment) -> Option<usize> {
    let trace = &stage.trace;
    let is_blocked = |&call: &usize| {
        let span = span(stage, call);
        let hangs = trace.ending == Ending::Deadlock && span.end >= trace.end;
        span.blocked.is_some_and(|(_, until)| moment.time < until || hangs)
    };
    (0..moment.calls).rev().take(MOST_SEARCHED).find(is_blocked)
}

fn calls(stage: &Stage, drawing: &mut Drawing, shot: Shot, lines: Rect, blocked: Option<usize>) {
    let palette = drawing.palette;
    let pitch = stage.layout.host.pitch;
    let before = lines_in_sight(stage, shot.from);
    let after = lines_in_sight(stage, shot.to);
    let first = mix(before.start as f64, after.start as f64, shot.part);
    let latest = mix(shot.from.calls as f64, shot.to.calls as f64, shot.part) - 1.0;
    let hue =
        if blocked.is_some_and(|call| call + 1 == shot.to.calls) { palette.warning } else { palette.accent };
    let cursor = line_rect(lines, pitch, latest.max(0.0) - first);
    drawing.faded(latest + 1.0, |it| it.rect(cursor, 0.4, Paint::fill(hue.fill).edged(hue.edge, 0.08)));
    let end = (first.ceil() as usize + after.len()).min(stage.cast.calls);
    for call in first as usize..end {
        let row = call as f64 - first;
        let outside = (-row).max(row + 1.0 - after.len() as f64).max(0.0);
        let rect = line_rect(lines, pitch, row);
        drawing.faded(1.0 - 2.0 * outside, |drawing| line(stage, drawing, shot, call, rect));
    }
}

fn line(stage: &Stage, drawing: &mut Drawing, shot: Shot, call: usize, rect: Rect) {
    let palette = drawing.palette;
    let span = span(stage, call);
    let middle = rect.centre().1;
    let place = stage.trace.stacks.get(span.stack as usize).and_then(|stack| stack.first());
    if let Some(place) = place {
        let number = Font::CODE.fit(&place.line.to_string(), NUMBER_WIDTH - 0.4);
        drawing.text(&number, (rect.x + NUMBER_WIDTH - 0.4, middle), Font::CODE.at_end(), palette.soft_ink);
    }
    let issued = first_token(stage, span);
    let width = rect.width - NUMBER_WIDTH - if issued.is_some() { TOKEN_WIDTH } else { 0.0 };
    let text = match issued.map(|id| stage.operation(id)) {
        Some(it) if matches!(it.kind, OperationKind::Kernel { .. }) && span.issued.len() == 1 => {
            "kernel<<<...>>>"
        }
        _ => &span.name,
    };
    let ink = if call < shot.to.calls { palette.ink } else { palette.soft_ink };
    drawing.text(&Font::CODE.fit(text, width), (rect.x + NUMBER_WIDTH, middle), Font::CODE, ink);
    // The line keeps the name of the token that has left it.
    if let Some(id) = issued {
        let operation = stage.operation(id);
        let font = Font::PLAIN.centred();
        let label = font.fit_label(&stage.trace, operation, TOKEN_WIDTH - 0.1);
        let at = (rect.right() - TOKEN_WIDTH / 2.0, middle);
        let colour = stage.hue(palette, id).edge;
        drawing.faded(shot.blend(|it| it.is_issued(id, operation)), |it| it.text(&label, at, font, colour));
    }
}

fn first_token(stage: &Stage, span: &HostSpan) -> Option<OperationId> {
    span.issued.iter().copied().find(|&id| stage.operation(id).kind != OperationKind::Marker)
}
