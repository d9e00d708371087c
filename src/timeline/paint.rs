//! One frame of the canvas. Its cost depends on the size of the view, not on the length of the run.

use super::{
    geometry::Geometry,
    lit::Lit,
    pen::{Palette, Pen},
    viewer::{Glide, Scene, eased},
};
use crate::{inspector::Drawing, state::Highlight};
use streamlanes_model::{OperationId, Time};
use streamlanes_present::drawing::Rect;
use streamlanes_present::timeline::{Bar, Item, LaneKind, Row, Window};

/// No bar is drawn narrower, so that every operation can be seen and pointed at.
pub const THINNEST: f64 = 2.0;
/// How strongly what lies after the playhead is drawn.
const FUTURE_OPACITY: f64 = 0.25;

pub struct Frame<'a> {
    pub pen: &'a Pen,
    pub palette: &'a Palette,
    pub scene: &'a Scene,
    pub geometry: &'a Geometry,
    pub window: Window,
    pub scroll: f64,
    pub glide: Option<&'a Glide>,
    /// Nothing after the playhead is drawn, and nothing at all if there is none.
    pub concealed: bool,
    pub playhead: Option<Time>,
    /// What has just started at the playhead of a concealed run, and so has no bar to show yet.
    pub begun: &'a [OperationId],
    pub range: Option<Window>,
    pub selection: &'a Highlight,
    pub selected: &'a Lit,
    pub hovered: &'a Lit,
    pub drawing: &'a Drawing,
    pub shows_order: bool,
}

impl Frame<'_> {
    pub fn paint(&self) {
        let pen = self.pen;
        let geometry = self.geometry;
        let mut ticks = self.scene.clock.ticks(self.window, geometry.plot_width() / (5.0 * pen.rem));
        if self.concealed {
            // The length of the axis would give the total away.
            ticks.retain(|(time, _)| self.playhead.is_some_and(|now| *time <= now as f64));
        }
        let left = geometry.gutter;
        let right = geometry.size.width;
        let full_height = (self.scroll, geometry.size.height);

        pen.apart(|| {
            _ = pen.context.translate(0.0, -self.scroll);
            self.grid(&ticks);
            let now = self.playhead.map_or(if self.concealed { left } else { right }, |time| {
                self.x(time as f64).clamp(left, right)
            });
            for (from, to, opacity) in [(left, now, 1.0), (now, right, FUTURE_OPACITY)] {
                if from < to && (opacity == 1.0 || !self.concealed) {
                    let reach = pen.rem;
                    let seen = Window { from: self.time_at(from - reach), to: self.time_at(to + reach) };
                    pen.within(Rect::between(from, to, full_height), opacity, || self.contents(seen));
                }
            }
            self.begun.iter().for_each(|&id| self.beginning(id, now));
            pen.write_captions(&self.palette.ink);
            let shown = Rect::between(left, if self.concealed { now } else { right }, full_height);
            pen.within(shown, 1.0, || {
                self.shading();
                self.highlights();
                self.causes();
            });
        });

        self.ruler(&ticks);
        pen.within(Rect::between(left, right, (0.0, geometry.size.height)), 1.0, || self.markers());
    }

    pub fn x(&self, time: f64) -> f64 {
        self.geometry.x(self.window, time)
    }

    fn time_at(&self, x: f64) -> f64 {
        self.window.from + (x - self.geometry.gutter) * self.pixel()
    }

    /// The time that one pixel stands for.
    pub fn pixel(&self) -> f64 {
        self.window.length() / self.geometry.plot_width()
    }

    /// Cut off just outside the view, because canvases lose precision with huge shapes.
    pub fn rect(&self, span: Window, row: (f64, f64)) -> Rect {
        let beyond = 2.0 * self.pen.rem;
        let x = |time| self.x(time).clamp(self.geometry.gutter - beyond, self.geometry.size.width + beyond);
        Rect::between(x(span.from), x(span.to), row)
    }

    /// Where a bar is now, on its way from where it was before an edit.
    pub fn span(&self, bar: &Bar) -> Window {
        let span = Window { from: bar.start as f64, to: bar.end as f64 };
        let (Some(glide), Item::Operation(id)) = (self.glide, bar.item) else { return span };
        glide.bars.get(&id).map_or(span, |before| before.towards(span, eased(glide.part)))
    }

    pub fn bars_in<'a>(&self, row: &'a Row, seen: Window) -> Vec<&'a Bar> {
        let is_operation = |bar: &Bar| matches!(bar.item, Item::Operation(_));
        match self.glide.is_some_and(|glide| !glide.bars.is_empty())
            && row.0.first().is_some_and(is_operation)
        {
            true => row.0.iter().collect(),
            false => row.visible(seen, self.pixel() * THINNEST).collect(),
        }
    }

    pub fn lane_in_view(&self, lane: usize) -> bool {
        let band = self.geometry.bands[lane];
        band.top + band.height > self.scroll && band.top < self.scroll + self.geometry.size.height
    }

    fn grid(&self, ticks: &[(f64, String)]) {
        let pen = self.pen;
        let geometry = self.geometry;
        let bottom = geometry.bands.last().map_or(0.0, |band| band.top + band.height);
        for (time, _) in ticks {
            let x = self.x(*time).floor();
            pen.fill(Rect::between(x, x + 1.0, (0.0, bottom)), &self.palette.line);
        }
        for (_, band) in geometry.bands.iter().enumerate().filter(|(lane, _)| self.lane_in_view(*lane)) {
            pen.fill(
                Rect::between(0.0, geometry.size.width, (band.top + band.height - 1.0, 1.0)),
                &self.palette.line,
            );
        }
    }

    fn contents(&self, seen: Window) {
        for (index, lane) in
            self.scene.layout.lanes.iter().enumerate().filter(|(lane, _)| self.lane_in_view(*lane))
        {
            if let LaneKind::Memory(levels) = &lane.kind {
                self.memory(levels, self.geometry.row(index, 0));
            }
            for (number, row) in lane.rows.iter().enumerate() {
                self.row(&self.bars_in(row, seen), self.geometry.row(index, number), &lane.kind);
            }
        }
        self.pen.write_captions(&self.palette.ink);
        self.arrows();
    }

    /// Each column of pixels shows the most that was in use during it.
    fn memory(&self, levels: &[(Time, u64)], (top, height): (f64, f64)) {
        let peak = levels.iter().map(|&(_, bytes)| bytes).max().unwrap_or(0).max(1) as f64;
        let y = |bytes: u64| top + height * (1.0 - bytes as f64 / peak);
        let first = levels.partition_point(|&(time, _)| time as f64 <= self.window.from);
        let mut level = first.checked_sub(1).map_or(0, |index| levels[index].1);
        let left = self.geometry.gutter - 2.0;
        let mut points = vec![(left, y(0)), (left, y(level))];
        let changes =
            &levels[first..levels.partition_point(|&(time, _)| time as f64 <= self.window.to).max(first)];
        let column = |time: Time| self.x(time as f64).round();
        for together in changes.chunk_by(|a, b| column(a.0) == column(b.0)) {
            let most = together.iter().map(|&(_, bytes)| bytes).fold(level, u64::max);
            let after = together[together.len() - 1].1;
            points.extend([level, most, after].map(|bytes| (column(together[0].0), y(bytes))));
            level = after;
        }
        let right = self.x(self.scene.trace.end as f64).clamp(left, self.geometry.size.width + 2.0);
        points.extend([(right, y(level)), (right, y(0))]);
        let whole = Rect::between(left, self.geometry.size.width, (top - 1.0, height + 1.0));
        let hue = &self.palette.hues[0];
        self.pen
            .within(whole, 0.45, || self.pen.path(&points).fill_path(&hue.fill).stroke_path(&hue.edge, 1.0));
    }

    fn ruler(&self, ticks: &[(f64, String)]) {
        let pen = self.pen;
        let geometry = self.geometry;
        let palette = self.palette;
        pen.fill(Rect::between(0.0, geometry.size.width, (0.0, geometry.ruler)), &palette.sunken);
        pen.fill(Rect::between(0.0, geometry.size.width, (geometry.ruler - 1.0, 1.0)), &palette.line);
        pen.font(400, 0.75);
        let title = if self.scene.clock.ideal_units { "Units" } else { "Time" };
        pen.text(title, 0.75 * pen.rem, geometry.ruler / 2.0, &palette.ink_soft);
        for (time, label) in ticks {
            let x = self.x(*time).floor();
            let width = pen.width_of(label);
            pen.fill(Rect::between(x, x + 1.0, (geometry.ruler - 4.0, 4.0)), &palette.line_strong);
            let start = (x - width / 2.0).min(geometry.size.width - width - 2.0);
            pen.text(label, start, geometry.ruler / 2.0 - 1.0, &palette.ink_soft);
        }
    }
}
