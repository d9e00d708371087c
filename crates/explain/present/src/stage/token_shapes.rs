//! How tokens look: work as a tile, a record as a pennant, and a wait as a gate.

use super::{Place, Shot, Stage, Token};
use crate::drawing::{Colour, Drawing, Font, Hue, Paint, Rect};
use crate::steps::Moment;
use streamlanes_model::{Operation, OperationId, OperationKind};

const RADIUS: f64 = 0.35;
const WHITE: Colour = "#ffffff";
const LARGEST_LABEL: f64 = 1.35;

pub fn draw(stage: &Stage, drawing: &mut Drawing, shot: Shot, tokens: &[Token], lit: Option<OperationId>) {
    let resting = tokens.iter().filter(|token| !token.is_travelling);
    for token in resting.clone() {
        tether(stage, drawing, token, tokens);
    }
    // What moves passes over what stays.
    for token in resting.chain(tokens.iter().filter(|token| token.is_travelling)) {
        drawing.faded(token.opacity, |drawing| {
            drawing.of_operation(token.operation, |drawing| shape(stage, drawing, shot, token));
            if lit == Some(token.operation) {
                ring(drawing, token.rect);
            }
        });
    }
}

pub fn ring(drawing: &mut Drawing, rect: Rect) {
    drawing.rect(rect.inset(-0.15, -0.15), RADIUS + 0.15, Paint::line(drawing.palette.accent.edge, 0.18));
}

/// The label as large as fits, or nothing where it would be smaller than all other text.
pub fn label(stage: &Stage, drawing: &mut Drawing, operation: &Operation, rect: Rect, colour: Colour) {
    if rect.height < 1.15 {
        return;
    }
    let width = rect.width - 0.5;
    let text = Font::BOLD.fit_label(&stage.trace, operation, width);
    let size = (0.52 * rect.height).min(width / Font::BOLD.width(&text)).clamp(1.0, LARGEST_LABEL);
    if !text.is_empty() {
        drawing.text(&text, rect.centre(), Font::BOLD.sized(size).centred(), colour);
    }
}

fn shape(stage: &Stage, drawing: &mut Drawing, shot: Shot, token: &Token) {
    let palette = drawing.palette;
    let operation = stage.operation(token.operation);
    let is_stuck = token.place == Place::Stuck;
    let hue = if is_stuck { palette.danger } else { stage.hue(palette, token.operation) };
    let ink = if is_stuck { WHITE } else { palette.ink };
    let rect = token.rect;
    if is_stuck {
        drawing.faded(0.25, |it| it.rect(rect.inset(-0.3, -0.3), 2.0 * RADIUS, Paint::fill(hue.fill)));
    }
    let body = Paint::fill(hue.fill).edged(hue.edge, 0.1);
    let face = match operation.kind {
        OperationKind::Record { .. } => pennant(drawing, rect, body),
        OperationKind::Wait { record, .. } => {
            // With no record before it, a gate is open from the moment that it is issued.
            let is_void = |moment: Moment| record.is_none() && moment.is_issued(token.operation, operation);
            gate(drawing, rect, hue, shot.blend(|it| it.has_ended(operation) || is_void(it)), is_stuck)
        }
        _ => {
            drawing.rect(rect, RADIUS, body);
            rect
        }
    };
    if token.place == Place::Engine {
        let done = Rect { width: rect.width * shot.progress(operation), ..rect };
        drawing.faded(0.4, |drawing| drawing.rect(done, RADIUS, Paint::fill(hue.edge)));
    }
    if is_stuck {
        // Red hides its stream's hue, so a tab keeps that in sight.
        let tab = Rect::new(rect.x + 0.25, rect.bottom() - 0.32, rect.width - 0.5, 0.2);
        drawing.rect(tab, 0.1, Paint::fill(stage.hue(palette, token.operation).fill));
    }
    label(stage, drawing, operation, face, ink);
}

/// Each of these gives the room that is left for the label.
fn pennant(drawing: &mut Drawing, rect: Rect, paint: Paint) -> Rect {
    let notch = (0.2 * rect.height).min(0.2 * rect.width);
    let outline = [
        (rect.x, rect.y),
        (rect.right(), rect.y),
        (rect.right(), rect.bottom()),
        (rect.x, rect.bottom()),
        (rect.x + notch, rect.centre().1),
    ];
    drawing.polygon(&outline, paint);
    rect.split_left(notch).1
}

/// Its barrier swings up as it gets `open`, from 0 to 1.
fn gate(drawing: &mut Drawing, rect: Rect, hue: Hue, open: f64, is_filled: bool) -> Rect {
    const BARRIER: f64 = 0.4;
    let palette = drawing.palette;
    let fill = if is_filled { hue.fill } else { palette.paper };
    drawing.rect(rect, RADIUS, Paint::fill(fill).edged(hue.edge, 0.1).dashed());
    let hinge = (rect.right() - BARRIER / 2.0, rect.y + BARRIER / 2.0);
    let (sine, cosine) = (open * std::f64::consts::FRAC_PI_2).sin_cos();
    let length = rect.height - BARRIER;
    let along = |part: f64| (hinge.0 + sine * length * part, hinge.1 + cosine * length * part);
    drawing.polygon(&[along(0.0), along(1.0)], Paint::line(palette.danger.fill, BARRIER));
    for part in [0.3, 0.7] {
        drawing.polygon(&[along(part - 0.03), along(part + 0.03)], Paint::line(WHITE, 0.6 * BARRIER));
    }
    rect.split_left(rect.width - BARRIER.min(rect.width)).0
}

/// A line from a gate to the record that will open it.
fn tether(stage: &Stage, drawing: &mut Drawing, gate: &Token, tokens: &[Token]) {
    let OperationKind::Wait { record: Some(id), .. } = stage.operation(gate.operation).kind else { return };
    let is_record = |token: &&Token| token.operation == id && gate.place != Place::Line;
    let Some(record) = tokens.iter().find(is_record) else { return };
    let from = record.rect.centre();
    let to = gate.rect.centre();
    let middle = from.1.midpoint(to.1);
    let paint = Paint::line(stage.hue(drawing.palette, id).edge, 0.14).dashed();
    drawing.faded(record.opacity, |it| it.curve(from, [(from.0, middle), (to.0, middle), to], paint));
}
