//! The stage as pictures that stand alone, each under its step's sentence: stills, and the frames of an
//! animation.

use super::Picture;
use crate::{
    drawing::{Drawing, Font, Palette, Point},
    stage::{Hardware, Shot, Stage},
    steps::{Moment, Sentence, Steps},
};
use std::sync::Arc;
use streamlanes_model::Trace;

/// 1280 by 720 pixels.
const SIZE: Point = (64.0, 36.0);
const SCALE: f64 = 20.0;
const SENTENCE_HEIGHT: f64 = 4.6;
const SENTENCE_SIZES: [f64; 3] = [1.5, 1.25, 1.0];
const LINE_HEIGHT: f64 = 1.25;
const MARGIN: f64 = 0.9;
/// A longer run is told in this many of its steps, evenly spread.
pub const MOST_STEPS: usize = 60;
/// Milliseconds for which a step stays: some for any, more for each letter of its sentence, and more at the end.
const REST: f64 = 300.0;
const REST_PER_LETTER: f64 = 16.0;
const LAST_REST: f64 = 2000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub shot: Shot,
    /// Whose sentence it shows. `None` shows the title.
    pub step: Option<usize>,
    pub milliseconds: f64,
}

pub struct Film {
    title: String,
    trace: Arc<Trace>,
    steps: Arc<Steps>,
    stage: Stage,
}

impl Film {
    pub fn new(title: &str, trace: Arc<Trace>, hardware: Hardware) -> Self {
        let steps = Arc::new(Steps::new(&trace));
        let stage = Stage::new(trace.clone(), steps.clone(), hardware, (SIZE.0, SIZE.1 - SENTENCE_HEIGHT));
        Self { title: title.into(), trace, steps, stage }
    }

    pub fn steps(&self) -> &Steps {
        &self.steps
    }

    /// The stage at rest after a step, or before the first.
    pub fn still(&self, step: Option<usize>) -> Frame {
        let step = step.zip(self.steps.list.len().checked_sub(1)).map(|(step, last)| step.min(last));
        let moment = step.map_or(Moment::OPENING, |step| self.steps.list[step].moment);
        let letters = self.sentence(step).to_string().chars().count();
        Frame { shot: Shot::still(moment), step, milliseconds: REST + REST_PER_LETTER * letters as f64 }
    }

    pub fn picture(&self, step: Option<usize>) -> Picture {
        Picture { svg: self.svg(self.still(step)), size: (SIZE.0 * SCALE, SIZE.1 * SCALE) }
    }

    /// The whole animation. While things move, a frame lasts `interval` milliseconds.
    pub fn frames(&self, interval: f64) -> Vec<Frame> {
        let count = self.steps.list.len();
        let told = count.min(MOST_STEPS);
        let mut last = self.still(None);
        let mut frames = Vec::new();
        for step in (1..=told).map(|index| index * count / told - 1) {
            frames.push(last);
            let next = self.still(Some(step));
            let from = last.shot.to;
            let to = next.shot.to;
            let moving = (self.stage.duration(from, to) / interval).ceil() as usize;
            frames.extend((1..moving).map(|index| Frame {
                shot: self.stage.shot(from, to, index as f64 / moving as f64),
                step: next.step,
                milliseconds: interval,
            }));
            last = next;
        }
        frames.push(Frame { milliseconds: last.milliseconds + LAST_REST, ..last });
        frames
    }

    pub fn svg(&self, frame: Frame) -> String {
        let mut drawing = Drawing::new(SCALE, &Palette::LIGHT);
        let sentence = self.sentence(frame.step);
        self.write(&mut drawing, &sentence);
        drawing.moved((0.0, SENTENCE_HEIGHT), |drawing| self.stage.draw(drawing, frame.shot, None));
        drawing.finish(SIZE, &sentence.to_string())
    }

    fn sentence(&self, step: Option<usize>) -> Sentence {
        step.map_or_else(|| Sentence::plain(&*self.title), |step| self.steps.sentence(&self.trace, step))
    }

    /// In the largest type that fits.
    fn write(&self, drawing: &mut Drawing, sentence: &Sentence) {
        let palette = drawing.palette;
        let colour =
            |operation: Option<u32>| operation.map_or(palette.ink, |id| self.stage.hue(palette, id).edge);
        let pieces: Vec<_> = sentence.0.iter().map(|it| (it.text.as_str(), colour(it.operation))).collect();
        let most_lines = |size: f64| (SENTENCE_HEIGHT / (size * LINE_HEIGHT)) as usize;
        let wrapped = |size: f64| Font::BOLD.sized(size).wrap(&pieces, SIZE.0 - 2.0 * MARGIN);
        let size =
            SENTENCE_SIZES.into_iter().find(|&size| wrapped(size).len() <= most_lines(size)).unwrap_or(1.0);
        let mut lines = wrapped(size);
        lines.truncate(most_lines(size));
        let pitch = size * LINE_HEIGHT;
        let top = (SENTENCE_HEIGHT - pitch * (lines.len() - 1) as f64) / 2.0 + 0.15;
        for (index, line) in lines.iter().enumerate() {
            drawing.coloured_text(line, (MARGIN, top + index as f64 * pitch), Font::BOLD.sized(size));
        }
    }
}
