//! The stage: one picture of host, link and GPU, in which each operation is one token that leaves its
//! line of code, queues, enters an engine and lands on the timeline.

mod cast;
mod gpus;
mod host;
mod layout;
mod links;
mod queues;
mod strip;
mod token_shapes;
mod tokens;

pub use cast::Hardware;
pub use tokens::{Place, Token};

use crate::{
    drawing::{Drawing, Hue, Palette, Point, mix},
    steps::{Moment, Steps},
};
use cast::Cast;
use layout::Layout;
use std::sync::Arc;
use streamlanes_model::{Operation, OperationId, Trace};

/// Milliseconds for tokens to change places, and for the clock to run on from one step to the next.
const TRAVEL: f64 = 550.0;
const RUN: f64 = 650.0;
/// The clock is not seen to run for less than this part of the timeline.
const LEAST_RUN: f64 = 0.005;

/// One frame of the animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// What the clock shows.
    pub time: f64,
    /// Tokens are a `part` of the way from their places at one moment to those at the other.
    pub from: Moment,
    pub to: Moment,
    pub part: f64,
}

impl Shot {
    pub fn still(moment: Moment) -> Self {
        Self { time: moment.time as f64, from: moment, to: moment, part: 1.0 }
    }

    /// From 0 to 1, as `holds` turns from false to true.
    fn blend(self, holds: impl Fn(Moment) -> bool) -> f64 {
        mix(f64::from(holds(self.from)), f64::from(holds(self.to)), self.part)
    }

    /// How much of an operation's work is done.
    fn progress(self, operation: &Operation) -> f64 {
        let Some((start, end)) = operation.started.zip(operation.ended) else { return 0.0 };
        ((self.time - start as f64) / (end - start).max(1) as f64).clamp(0.0, 1.0)
    }
}

/// A run, laid out at one size.
pub struct Stage {
    trace: Arc<Trace>,
    steps: Arc<Steps>,
    hardware: Hardware,
    cast: Cast,
    layout: Layout,
    size: Point,
}

impl Stage {
    /// In ems. A narrower stage leaves out the host's lines.
    pub const FULL_WIDTH: f64 = 58.0;
    pub const LEAST_SIZE: Point = (32.0, 21.0);

    /// `size` is in ems.
    pub fn new(trace: Arc<Trace>, steps: Arc<Steps>, hardware: Hardware, size: Point) -> Self {
        let size = (size.0.max(Self::LEAST_SIZE.0), size.1.max(Self::LEAST_SIZE.1));
        let cast = Cast::new(&trace, &steps);
        let layout = Layout::new(&trace, &cast, size);
        Self { trace, steps, hardware, cast, layout, size }
    }

    /// Milliseconds that the way between two moments takes, in either direction.
    pub fn duration(&self, from: Moment, to: Moment) -> f64 {
        let is_seen = from.time.abs_diff(to.time) as f64 > LEAST_RUN * self.cast.window.length();
        if is_seen { RUN + TRAVEL } else { TRAVEL }
    }

    /// The clock runs on first, and then the tokens move. `progress` is from 0 to 1.
    pub fn shot(&self, from: Moment, to: Moment, progress: f64) -> Shot {
        if to < from {
            return self.shot(to, from, 1.0 - progress);
        }
        let duration = self.duration(from, to);
        let elapsed = progress.clamp(0.0, 1.0) * duration;
        let running = duration - TRAVEL;
        if elapsed < running {
            return Shot {
                time: mix(from.time as f64, to.time as f64, elapsed / running),
                ..Shot::still(from)
            };
        }
        let part = (elapsed - running) / TRAVEL;
        Shot { time: to.time as f64, from, to, part: part * part * (3.0 - 2.0 * part) }
    }

    /// `scale` is the pixels in an em. The operation that is `lit` gets a ring.
    pub fn svg(&self, shot: Shot, scale: f64, palette: &'static Palette, lit: Option<OperationId>) -> String {
        let mut drawing = Drawing::new(scale, palette);
        self.draw(&mut drawing, shot, lit);
        drawing.finish(self.size, "The host, its queues and the GPU's engines, above the timeline so far")
    }

    pub(crate) fn draw(&self, drawing: &mut Drawing, shot: Shot, lit: Option<OperationId>) {
        let tokens = self.tokens(shot);
        links::draw(self, drawing, shot, &tokens);
        host::draw(self, drawing, shot);
        queues::draw(self, drawing, &tokens);
        gpus::draw(self, drawing, shot, &tokens);
        strip::draw(self, drawing, shot, lit);
        token_shapes::draw(self, drawing, shot, &tokens, lit);
    }

    fn operation(&self, id: OperationId) -> &Operation {
        &self.trace.operations[id as usize]
    }

    pub(crate) fn hue(&self, palette: &Palette, id: OperationId) -> Hue {
        palette.hues[self.cast.hues[self.operation(id).stream as usize]]
    }
}
