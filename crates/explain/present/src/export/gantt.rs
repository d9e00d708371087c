//! The textbook scheduler's chart as a picture for slides.

use super::Picture;
use crate::drawing::{Drawing, Font, Paint, Palette, Rect};
use std::ops::Range;

const WIDTH: f64 = 60.0;
const SCALE: f64 = 20.0;
const MARGIN: f64 = 1.0;
const NAME_WIDTH: f64 = 8.0;
const UNIT_HEIGHT: f64 = 3.0;
const ROW_PITCH: f64 = 1.9;

pub struct Task {
    pub name: String,
    /// Indexes [`Palette::hues`].
    pub hue: usize,
    /// From its arrival to its end.
    pub stay: Range<u32>,
    pub turns: Vec<Range<u32>>,
}

/// The unit's turns, and under them a row for each task.
pub fn gantt(title: &str, remark: &str, tasks: &[Task]) -> Picture {
    let palette = &Palette::LIGHT;
    let mut drawing = Drawing::new(SCALE, palette);
    let heading = Font::BOLD.sized(1.3);
    drawing.text(&heading.fit(title, WIDTH - 2.0 * MARGIN), (MARGIN, 1.5), heading, palette.ink);
    drawing.text(
        &Font::PLAIN.fit(remark, WIDTH - 2.0 * MARGIN),
        (MARGIN, 3.3),
        Font::PLAIN,
        palette.soft_ink,
    );

    let unit = Rect::new(MARGIN + NAME_WIDTH, 4.8, WIDTH - NAME_WIDTH - 2.5 * MARGIN, UNIT_HEIGHT);
    let end = tasks.iter().map(|task| task.stay.end).max().unwrap_or(0).max(1);
    let x = |time: u32| unit.x + unit.width * f64::from(time) / f64::from(end);
    let span = |row: Rect, times: &Range<u32>| Rect {
        x: x(times.start),
        width: x(times.end) - x(times.start),
        ..row
    };
    drawing.text("The unit", (MARGIN, unit.centre().1), Font::BOLD, palette.ink);
    drawing.rect(unit, 0.3, Paint::fill(palette.sunken));
    let mut row = Rect { y: unit.bottom() + 2.2, height: ROW_PITCH - 0.5, ..unit };
    for task in tasks {
        let hue = palette.hues[task.hue % palette.hues.len()];
        let paint = Paint::fill(hue.fill).edged(hue.edge, 0.06);
        drawing.text(
            &Font::PLAIN.fit(&task.name, NAME_WIDTH),
            (MARGIN, row.centre().1),
            Font::PLAIN,
            palette.ink,
        );
        drawing.rect(
            span(row, &task.stay).inset(0.0, row.height / 2.0 - 0.06),
            0.0,
            Paint::fill(palette.strong_line),
        );
        for turn in &task.turns {
            let bar = span(unit, turn);
            drawing.rect(span(row, turn), 0.2, paint);
            drawing.rect(bar, 0.2, paint);
            drawing.text(
                &Font::BOLD.fit(&task.name, bar.width),
                bar.centre(),
                Font::BOLD.centred(),
                palette.ink,
            );
        }
        row.y += ROW_PITCH;
    }

    let mut times: Vec<u32> =
        tasks.iter().flat_map(|task| &task.turns).flat_map(|it| [it.start, it.end]).collect();
    times.sort_unstable();
    times.dedup_by(|time, before| x(*time) - x(*before) < Font::PLAIN.width(&time.to_string()) + 0.2);
    for time in times {
        drawing.text(
            &time.to_string(),
            (x(time), unit.bottom() + 1.0),
            Font::PLAIN.centred(),
            palette.soft_ink,
        );
    }
    let height = row.y + MARGIN;
    Picture { size: (WIDTH * SCALE, height * SCALE), svg: drawing.finish((WIDTH, height), title) }
}
