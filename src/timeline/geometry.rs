//! Where the lanes lie, in CSS pixels from the top left of the scrolled content.

use streamlanes_present::timeline::{Lane, LaneKind, Place, Window};

/// Titles of this many letters fit the gutter of a narrow pane.
const SHORT_TITLE: usize = 10;
/// Where there is room, lanes grow past their usual height by so many times their usual range.
const MOST_STRETCH: f64 = 1.8;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
    /// Everything grows with the page's type.
    pub rem: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Band {
    pub top: f64,
    pub height: f64,
    rows: usize,
}

#[derive(Clone, Default, PartialEq)]
pub struct Geometry {
    pub size: Size,
    /// The width of the lanes' titles.
    pub gutter: f64,
    /// The height of the time axis, which stays at the top.
    pub ruler: f64,
    pub bands: Vec<Band>,
    pub content_height: f64,
}

impl Geometry {
    pub fn new(lanes: &[Lane], size: Size) -> Self {
        let rem = size.rem;
        let ruler = (1.6 * rem).round();
        let (least, most): (f64, f64) =
            lanes.iter().map(heights).fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let stretch =
            (((size.height - ruler) / rem - least) / (most - least).max(0.01)).clamp(0.0, MOST_STRETCH);
        let mut top = ruler;
        let band = |lane: &Lane| {
            let (least, most) = heights(lane);
            let height = ((least + (most - least) * stretch) * rem).floor();
            top += height;
            Band { top: top - height, height, rows: lane.rows.len() }
        };
        let bands = lanes.iter().map(band).collect();
        let has_short_titles = lanes.iter().all(|lane| lane.title.chars().count() <= SHORT_TITLE);
        let gutter = (if size.width < 36.0 * rem && has_short_titles { 5.75 } else { 8.0 } * rem).round();
        Self { size, gutter, ruler, bands, content_height: top.max(size.height) }
    }

    /// The empty height under the last lane.
    pub fn spare_height(&self) -> f64 {
        self.bands.last().map_or(0.0, |band| self.content_height - band.top - band.height)
    }

    pub fn plot_width(&self) -> f64 {
        (self.size.width - self.gutter).max(1.0)
    }

    pub fn x(&self, window: Window, time: f64) -> f64 {
        self.gutter + (time - window.from) / window.length() * self.plot_width()
    }

    /// How far across the lanes `x` is, from 0 to 1.
    pub fn part(&self, x: f64) -> f64 {
        ((x - self.gutter) / self.plot_width()).clamp(0.0, 1.0)
    }

    /// The top and the height of the bars in a row.
    pub fn row(&self, lane: usize, row: usize) -> (f64, f64) {
        let band = self.bands[lane];
        let padding = (band.height * 0.1).clamp(2.0, 0.35 * self.size.rem).round();
        let pitch = (band.height - 2.0 * padding) / band.rows as f64;
        let gap = if band.rows > 1 { (pitch * 0.12).min(2.0) } else { 0.0 };
        (band.top + padding + row as f64 * pitch + gap / 2.0, pitch - gap)
    }

    pub fn row_of(&self, place: Place) -> (f64, f64) {
        self.row(place.lane as usize, place.row as usize)
    }

    /// The lane and the row at `y`.
    pub fn row_at(&self, y: f64) -> Option<(usize, usize)> {
        let lane = self.bands.iter().position(|band| (band.top..band.top + band.height).contains(&y))?;
        Some((lane, (1..self.bands[lane].rows).take_while(|&row| self.row(lane, row).0 <= y).count()))
    }
}

/// The least and the most height of a lane, in rem.
fn heights(lane: &Lane) -> (f64, f64) {
    let rows = lane.rows.len() as f64;
    match lane.kind {
        LaneKind::Host => (0.4 + 1.35 * rows.min(4.0), 0.9 + 1.6 * rows.min(4.0)),
        LaneKind::Ranges => (0.3 + 1.15 * rows, 0.3 + 1.4 * rows),
        LaneKind::Marks => (0.8 + 0.55 * rows, 0.9 + 0.8 * rows),
        LaneKind::Memory(_) => (1.4, 2.4),
        // Many concurrent kernels get thin rows before they push the other lanes out of sight.
        LaneKind::Engine(_) | LaneKind::Stream(_) => {
            ((1.2 * rows).clamp(1.4, 5.0).max(0.2 * rows), (2.4 * rows).clamp(4.25, 16.0).max(0.3 * rows))
        }
    }
}
