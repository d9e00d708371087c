//! Where the fixed parts of the stage lie, in ems: the host at the left, a card for each GPU at the
//! right, links and queues between them, and the timeline underneath.

use super::{
    Stage,
    cast::{Cast, Gpu, shown},
    queues,
};
use crate::drawing::{Font, Point, Rect};
use crate::timeline::words::short_label;
use streamlanes_model::{EngineKind, Trace};

const MARGIN: f64 = 0.7;
pub const GAP: f64 = 0.4;
pub const TITLE_HEIGHT: f64 = 2.1;
pub const AXIS_HEIGHT: f64 = 1.7;
/// The width of a name that runs upwards.
pub const SPINE: f64 = 1.7;
const HOST_WIDTH: f64 = 21.5;
const PEER_LINK_WIDTH: f64 = 2.4;
const ENGINE_NAME_WIDTH: f64 = 5.6;
const LANE_NAME_WIDTH: f64 = 8.4;
/// The timeline takes at most this part of the height.
const STRIP_SHARE: f64 = 0.26;
/// In a lower card the engines stand side by side.
const LEAST_STACKED_HEIGHT: f64 = 6.6;
const LEAST_QUEUE_PITCH: f64 = 1.75;
/// From this pitch on, a queue's name stands above it.
const NAME_ABOVE_PITCH: f64 = 3.7;
const TALLEST_TOKEN: f64 = 2.8;

pub struct Host {
    pub card: Rect,
    /// The calls. `None` on a narrow stage.
    pub lines: Option<Rect>,
    pub pitch: f64,
    pub functions: Option<Rect>,
    pub status: Rect,
}

pub struct EngineBox {
    pub kind: EngineKind,
    pub frame: Rect,
    /// Where its running tokens go. It has no room for the engine's name if it starts at the frame's edge.
    pub slot: Rect,
    pub sms: Option<Rect>,
}

pub struct QueueRow {
    pub track: Rect,
    pub name: Rect,
    /// Where its tokens go, with the head at the right.
    pub slots: Rect,
    pub token_width: f64,
}

pub struct Band {
    pub card: Rect,
    pub engines: Vec<EngineBox>,
    pub up_link: Rect,
    pub down_link: Rect,
    /// If there are fewer than the GPU's queues, the last holds all the rest.
    pub rows: Vec<QueueRow>,
}

pub struct Layout {
    pub host: Host,
    pub bands: Vec<Band>,
    pub peer_link: Option<Rect>,
    /// The timeline's bars, without names and axis.
    pub plot: Rect,
    /// One for each of [`Cast::lanes`].
    pub lanes: Vec<Rect>,
    pub lane_names: Rect,
}

impl Layout {
    pub fn new(trace: &Trace, cast: &Cast, (width, height): Point) -> Self {
        let whole = Rect::new(0.0, 0.0, width, height).inset(MARGIN, GAP);
        let wanted: Vec<_> =
            cast.lanes.iter().map(|lane| lane_height(cast.timeline.lanes[lane.0].rows.len())).collect();
        let lanes_height = wanted.iter().sum::<f64>().min(STRIP_SHARE * height);
        let (machine, _) = whole.split_top(whole.height - lanes_height - AXIS_HEIGHT - MARGIN);
        let strip = Rect::new(whole.x, machine.bottom() + MARGIN, whole.width - MARGIN, lanes_height);
        let is_wide = width >= Stage::FULL_WIDTH;
        let name_width = if is_wide && trace.gpus > 1 { LANE_NAME_WIDTH } else { ENGINE_NAME_WIDTH };
        let (lane_names, plot) = strip.split_left(name_width);

        let (host, rest) = machine.split_left(if is_wide { HOST_WIDTH } else { SPINE + GAP });
        let (rest, peers) =
            rest.split_left(rest.width - if cast.has_peer_copies { PEER_LINK_WIDTH } else { 0.0 });
        let widths = token_widths(trace);
        let band = |(index, gpu)| {
            let area = rest.row(index, cast.gpus.len(), 2.0 * GAP);
            Band::new(trace, gpu, area, cast.gpus.len() == 1, widths)
        };
        Self {
            host: Host::new(host, cast, is_wide),
            bands: cast.gpus.iter().enumerate().map(band).collect(),
            peer_link: cast.has_peer_copies.then(|| peers.split_left(PEER_LINK_WIDTH - 1.4).1),
            plot,
            lanes: lanes(plot, &wanted),
            lane_names,
        }
    }
}

/// Kernels that run together are stacked in `rows`.
fn lane_height(rows: usize) -> f64 {
    (1.6 * rows.min(4) as f64).max(2.3)
}

/// Shares out the plot's height in proportion to what each lane wants.
fn lanes(plot: Rect, wanted: &[f64]) -> Vec<Rect> {
    let scale = plot.height / wanted.iter().sum::<f64>();
    let mut rest = plot;
    let lane = |height: &f64| {
        let (lane, below) = rest.split_top(height * scale);
        rest = below;
        lane.inset(0.0, 0.06)
    };
    wanted.iter().map(lane).collect()
}

/// What a token needs for the longest label in short, and in full.
fn token_widths(trace: &Trace) -> (f64, f64) {
    const MOST_MEASURED: usize = 200;
    let operations = || shown(trace).take(MOST_MEASURED).map(|(_, operation)| operation);
    let short = operations().map(|it| Font::BOLD.width(&short_label(trace, it))).fold(0.0, f64::max);
    let full = operations().map(|it| Font::BOLD.sized(1.2).width(&it.label)).fold(0.0, f64::max);
    let short = (short + 0.7).clamp(3.2, 7.5);
    (short, (full + 1.4).clamp(5.0, 9.0).max(short))
}

impl Host {
    fn new(card: Rect, cast: &Cast, is_wide: bool) -> Self {
        let (_, body) = card.inset(GAP, GAP).split_top(TITLE_HEIGHT - GAP);
        let (body, status) = body.split_top(body.height - 1.8);
        let has_functions = is_wide && cast.has_host_functions();
        let (lines, functions) = body.split_top(body.height - GAP - if has_functions { 2.8 } else { 0.0 });
        Self {
            card,
            lines: is_wide.then_some(lines),
            pitch: (lines.height / cast.calls.max(1) as f64).clamp(1.75, 2.5),
            functions: has_functions.then(|| functions.inset(0.0, GAP)),
            status,
        }
    }
}

impl Band {
    fn new(trace: &Trace, gpu: &Gpu, area: Rect, is_alone: bool, token_widths: (f64, f64)) -> Self {
        let (middle, card) = area.split_left(area.width - (0.37 * area.width).clamp(13.0, 22.0));
        let inside = match is_alone {
            true => card.inset(0.6, 0.6).split_top(TITLE_HEIGHT - 0.6).1,
            false => card.inset(GAP, GAP).split_left(SPINE - GAP).1,
        };
        let link_height = if is_alone { 1.7 } else { (0.14 * area.height).clamp(0.6, 1.3) };
        let top = if is_alone { inside.y + 0.2 } else { area.y + GAP };
        let up_link = Rect::new(middle.x, top, middle.width, link_height);
        let shares_engine = gpu.engines.contains(&EngineKind::Copy);
        let down_top =
            if shares_engine { up_link.bottom() + 0.2 } else { inside.bottom() - link_height - 0.2 };
        let down_link = Rect { y: down_top, ..up_link };
        let (from, to) =
            if shares_engine { (down_link.bottom(), area.bottom()) } else { (up_link.bottom(), down_top) };
        let between = Rect::new(middle.x, from, middle.width, to - from).inset(0.8, 0.15);
        Self {
            card,
            engines: engines(gpu, inside),
            up_link,
            down_link,
            rows: rows(trace, gpu, between, token_widths),
        }
    }
}

fn engines(gpu: &Gpu, inside: Rect) -> Vec<EngineBox> {
    let count = gpu.engines.len();
    if inside.height < LEAST_STACKED_HEIGHT {
        let side_by_side = |(index, &kind)| {
            let frame = inside.column(index, count, GAP);
            EngineBox { kind, frame, slot: frame.inset(0.15, 0.15), sms: None }
        };
        return gpu.engines.iter().enumerate().map(side_by_side).collect();
    }
    let copy_height = inside.row(0, count, GAP).height.min((0.2 * inside.height).clamp(2.4, 4.0));
    let compute_height = inside.height - count.saturating_sub(1) as f64 * (copy_height + GAP);
    let mut y = inside.y;
    let stacked = |&kind: &EngineKind| {
        let height = if kind == EngineKind::Compute { compute_height } else { copy_height };
        let frame = Rect { y, height, ..inside };
        y += height + GAP;
        let padding = (0.14 * copy_height).min(0.5);
        let content = frame.inset(padding, padding);
        let has_sms = kind == EngineKind::Compute && height >= copy_height + 1.5;
        let token_height = copy_height - 2.0 * padding;
        let slot_height = if has_sms {
            (0.42 * content.height).clamp(token_height, 3.6f64.max(token_height))
        } else {
            content.height
        };
        let (top, sms) = content.split_top(slot_height);
        EngineBox {
            kind,
            frame,
            slot: top.split_left(ENGINE_NAME_WIDTH).1,
            sms: has_sms.then(|| sms.split_top(GAP).1),
        }
    };
    gpu.engines.iter().map(stacked).collect()
}

fn rows(trace: &Trace, gpu: &Gpu, area: Rect, (short, full): (f64, f64)) -> Vec<QueueRow> {
    let count = gpu.queues.len().min((area.height / LEAST_QUEUE_PITCH) as usize).max(1);
    let pitch = (area.height / count as f64).min(5.4);
    let area = area.inset(0.0, (area.height - pitch * count as f64) / 2.0);
    let name_width = |index| Font::BOLD.width(&queues::name(trace, gpu, index, count)) + 1.2;
    let name_width = (0..count).map(name_width).fold(0.0, f64::max).min(0.42 * area.width);
    let longest = gpu.queues.iter().map(|queue| queue.1).max().unwrap_or(1);
    let row = |index| {
        let whole = area.row(index, count, 0.0);
        let is_named_above = pitch >= NAME_ABOVE_PITCH;
        let name_height = if is_named_above { 1.4 } else { 0.0 };
        let track_height = (pitch - name_height - 0.2).min(TALLEST_TOKEN + 0.5);
        let (above, track) =
            whole.inset(0.0, (pitch - name_height - track_height) / 2.0).split_top(name_height);
        let (beside, rest) = track.split_left(if is_named_above { 0.0 } else { name_width });
        let slots = rest.split_left(rest.width - queues::POINT).0.inset(0.25, 0.08 * track_height);
        let token_width = (slots.width / longest as f64 - 0.25).clamp(short, full).min(slots.width);
        QueueRow { track, name: if is_named_above { above } else { beside }, slots, token_width }
    };
    (0..count).map(row).collect()
}
