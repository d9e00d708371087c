//! Two runs in one picture, on one time axis.

use super::{Picture, View, svg::timeline};
use crate::{
    drawing::{Drawing, Palette, Rect},
    timeline::{Clock, Summary, Window},
};
use streamlanes_model::Trace;

/// The `other` run goes underneath with a title of its own. Both start where their first work is issued.
pub fn comparison(own: &Trace, view: &View, other: &Trace, other_title: &str) -> Picture {
    let shift = Clock::new(own).origin as f64 - Clock::new(other).origin as f64;
    let work = Summary::new(own).work;
    let window =
        view.window.unwrap_or(Window { to: work.to.max(Summary::new(other).work.to + shift), ..work });
    let shifted = Window { from: window.from - shift, to: window.to - shift };
    let pictures = [
        timeline(own, &View { window: Some(window), ..view.clone() }),
        timeline(
            other,
            &View {
                title: other_title.into(),
                window: Some(shifted),
                grouping: view.grouping,
                notes: Vec::new(),
            },
        ),
    ];
    let mut drawing = Drawing::new(1.0, &Palette::LIGHT);
    let mut size = (0.0, 0.0);
    for picture in &pictures {
        let (width, height) = picture.size;
        drawing.picture(&picture.svg, picture.size, Rect::new(0.0, size.1, width, height));
        size = (width, size.1 + height);
    }
    Picture { svg: drawing.finish(size, &format!("{}, and {other_title}", view.title)), size }
}
