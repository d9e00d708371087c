//! The links between the host and each GPU and between GPUs, with the data that is crossing them.

use super::{Shot, Stage, Token, cast::device_of};
use crate::drawing::{Drawing, Font, Hue, Paint, Point, Rect, mix};
use streamlanes_model::{Direction, OperationKind, PeerLink};

const PACKET_PITCH: f64 = 1.7;
/// The length of the train of packets that one copy sends, however large it is.
const TRAIN: f64 = 8.0 * PACKET_PITCH;
const STAGING_WIDTH: f64 = 5.0;
/// A thinner link has no name.
const LEAST_NAMED: f64 = 1.2;

/// A copy that is under way.
#[derive(Clone, Copy)]
struct Flow {
    device: u32,
    direction: Direction,
    is_staged: bool,
    hue: Hue,
    progress: f64,
    /// From 0 to 1, as its token enters and leaves the engine.
    strength: f64,
}

pub fn draw(stage: &Stage, drawing: &mut Drawing, shot: Shot, tokens: &[Token]) {
    let palette = drawing.palette;
    let flow = |token: &Token| {
        let operation = stage.operation(token.operation);
        let OperationKind::Copy { direction, pageable, .. } = operation.kind else { return None };
        let strength = shot.blend(|moment| moment.has_started(operation) && !moment.has_ended(operation));
        (strength > 0.0).then(|| Flow {
            device: device_of(&stage.trace, operation),
            direction,
            is_staged: pageable,
            hue: stage.hue(palette, token.operation),
            progress: shot.progress(operation),
            strength,
        })
    };
    let flows: Vec<_> = tokens.iter().filter_map(flow).collect();
    for (gpu, band) in stage.cast.gpus.iter().zip(&stage.layout.bands) {
        for (direction, pipe) in [(Direction::Upload, band.up_link), (Direction::Download, band.down_link)] {
            let is_here = |flow: &&Flow| flow.device == gpu.device && flow.direction == direction;
            let own: Vec<_> = flows.iter().filter(is_here).copied().collect();
            host_link(drawing, pipe, direction, &own);
            if stage.cast.staged.contains(&(gpu.device, direction)) {
                staging_buffer(drawing, pipe, own.iter().find(|flow| flow.is_staged));
            }
        }
    }
    if let Some(column) = stage.layout.peer_link {
        peer_link(stage, drawing, column, &flows);
    }
}

fn host_link(drawing: &mut Drawing, pipe: Rect, direction: Direction, flows: &[Flow]) {
    let palette = drawing.palette;
    drawing.rect(pipe, 0.0, Paint::fill(palette.line));
    let middle = pipe.centre().1;
    let host = (pipe.x, middle);
    let gpu = (pipe.right(), middle);
    let (from, to, name) = match direction {
        Direction::Upload => (host, gpu, "PCIe, to the GPU"),
        _ => (gpu, host, "PCIe, to the host"),
    };
    if pipe.height >= LEAST_NAMED {
        let name =
            if Font::PLAIN.width(name) + 2.0 * STAGING_WIDTH + 2.0 < pipe.width { name } else { "PCIe" };
        let idle = 1.0 - flows.iter().map(|flow| flow.strength).sum::<f64>();
        drawing.faded(idle, |it| it.text(name, pipe.centre(), Font::PLAIN.centred(), palette.soft_ink));
    }
    for flow in flows {
        packets(drawing, pipe, from, to, flow);
    }
}

/// The driver's pinned buffer, through which pageable data has to pass.
fn staging_buffer(drawing: &mut Drawing, pipe: Rect, flow: Option<&Flow>) {
    let palette = drawing.palette;
    let rect = Rect { x: pipe.x + 0.7, width: STAGING_WIDTH, ..pipe }.inset(0.0, -0.2);
    drawing.rect(rect, 0.35, Paint::fill(palette.paper).edged(palette.warning.edge, 0.1));
    if let Some(flow) = flow {
        // It fills and empties for each piece of the copy.
        let level = 1.0 - (flow.progress * TRAIN / PACKET_PITCH / 2.0).fract();
        let held = Rect { width: rect.width * level, ..rect }.inset(0.05, 0.05);
        drawing.faded(flow.strength, |drawing| drawing.rect(held, 0.3, Paint::fill(flow.hue.fill)));
    }
    if rect.height >= LEAST_NAMED {
        drawing.text("Staging", rect.centre(), Font::BOLD.centred(), palette.ink);
    }
}

fn peer_link(stage: &Stage, drawing: &mut Drawing, column: Rect, flows: &[Flow]) {
    let palette = drawing.palette;
    let bands = &stage.layout.bands;
    let port = |index: usize| (column.centre().0, bands[index].card.centre().1);
    let between = |from: Point, to: Point| {
        Rect { y: from.1.min(to.1), height: (to.1 - from.1).abs(), ..column }.inset(0.0, -column.width / 2.0)
    };
    for band in bands {
        let stub =
            Rect::new(band.card.right(), band.card.centre().1, column.centre().0 - band.card.right(), 0.0);
        drawing.rect(stub.inset(0.0, -column.width / 2.0), 0.0, Paint::fill(palette.line));
    }
    let pipe = between(port(0), port(bands.len() - 1));
    drawing.rect(pipe, 0.4, Paint::fill(palette.line));
    let mut idle = 1.0;
    for flow in flows {
        if let Direction::Peer { from, to } = flow.direction
            && let Some((from, to)) = stage.cast.gpu_index(from).zip(stage.cast.gpu_index(to))
        {
            packets(drawing, between(port(from), port(to)), port(from), port(to), flow);
            idle -= flow.strength;
        }
    }
    let name = if stage.hardware.peer_link == PeerLink::Nvlink { "NVLink" } else { "PCIe" };
    drawing.faded(idle, |it| it.upright_text(name, pipe.centre(), Font::PLAIN, palette.soft_ink));
}

/// Arrowheads along a pipe, which move on as the copy does.
fn packets(drawing: &mut Drawing, pipe: Rect, from: Point, to: Point, flow: &Flow) {
    let length = (to.0 - from.0).hypot(to.1 - from.1).max(PACKET_PITCH);
    let dx = (to.0 - from.0) / length;
    let dy = (to.1 - from.1) / length;
    let half = 0.32 * pipe.width.min(pipe.height);
    let outline = [(-0.5, -half), (0.1, -half), (0.55, 0.0), (0.1, half), (-0.5, half), (-0.05, 0.0)];
    drawing.faded(flow.strength, |drawing| {
        drawing.rect(pipe, 0.0, Paint::fill(flow.hue.fill));
        let offset = (flow.progress * TRAIN + PACKET_PITCH / 2.0) % PACKET_PITCH;
        for index in 0..((length - offset) / PACKET_PITCH).ceil() as usize {
            let part = (offset + index as f64 * PACKET_PITCH) / length;
            let x = mix(from.0, to.0, part);
            let y = mix(from.1, to.1, part);
            let points =
                outline.map(|(along, across)| (x + along * dx - across * dy, y + along * dy + across * dx));
            drawing.polygon(&points, Paint::fill(flow.hue.edge));
        }
    });
}
