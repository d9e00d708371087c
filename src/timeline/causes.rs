//! The analysis on the lanes: chains of causes, the critical path, gaps, and what CUDA puts in order.

use super::paint::Frame;
use streamlanes_analysis::{Gap, Link, Relation};
use streamlanes_present::drawing::Rect;
use streamlanes_present::timeline::{Item, Window};

/// How strongly a bar that is beside the point is washed out.
const VEIL: f64 = 0.55;
/// More links than this in view would hide the bars.
const MOST_LINKS: usize = 200;

impl Frame<'_> {
    /// What may overlap the selection, or lies on the critical path, keeps its colour.
    pub fn shading(&self) {
        let drawing = self.drawing;
        if let Some(gap) = drawing.gap {
            self.gap(gap);
        }
        if drawing.path.is_none() && (drawing.relations.is_empty() || !self.shows_order) {
            return;
        }
        let lanes = self.scene.layout.lanes.iter().enumerate().filter(|(lane, _)| self.lane_in_view(*lane));
        for (index, lane) in lanes.filter(|(_, lane)| lane.track.is_some()) {
            for (number, row) in lane.rows.iter().enumerate() {
                for bar in self.bars_in(row, self.window) {
                    let Item::Operation(id) = bar.item else { continue };
                    let rect = self.rect(self.span(bar), self.geometry.row(index, number));
                    match (&drawing.path, drawing.relations.get(id as usize)) {
                        (Some(path), _) if !path.contains(&bar.item) => self.veil(rect, None),
                        (_, Some(Relation::Precedes)) => self.veil(rect, Some(-1.0)),
                        (_, Some(Relation::Follows)) => self.veil(rect, Some(1.0)),
                        _ => {}
                    }
                }
            }
        }
    }

    /// `sense` adds a mark that points to the past (-1) or the future (1).
    fn veil(&self, rect: Rect, sense: Option<f64>) {
        let pen = self.pen;
        let size = 0.25 * self.pen.rem;
        let rect = Rect { width: rect.width.max(2.0), ..rect };
        pen.faded(VEIL, || pen.fill(rect, &self.palette.surface));
        if let Some(sense) = sense.filter(|_| rect.width > 4.0 * size && rect.height > 3.0 * size) {
            let x = rect.right().min(self.geometry.size.width) - 2.0 * size;
            let y = rect.y + 1.75 * size;
            let tip = x + 0.7 * sense * size;
            let base = x - 0.7 * sense * size;
            pen.path(&[(tip, y), (base, y - size), (base, y + size)]).fill_path(&self.palette.ink_soft);
        }
    }

    fn gap(&self, gap: Gap) {
        let lanes = &self.scene.layout.lanes;
        let Some(lane) = lanes.iter().position(|lane| lane.track == Some(gap.track)) else { return };
        let (top, _) = self.geometry.row(lane, 0);
        let (last, height) = self.geometry.row(lane, lanes[lane].rows.len() - 1);
        let rect = self.rect(Window::new(gap.from, gap.to), (top, last + height - top)).grown(-1.0);
        let pen = self.pen;
        pen.within(rect, 0.1, || pen.fill(rect, &self.palette.accent));
        pen.dashed(|| pen.rounded(rect).stroke_path(&self.palette.accent, 1.5));
        pen.font(500, 0.75);
        let text = format!("Idle for {}", self.scene.clock.length(gap.to - gap.from));
        let left = rect.x.max(self.geometry.gutter) + 0.5 * pen.rem;
        if left + pen.width_of(&text) < rect.right() {
            pen.text(&text, left, rect.middle(), &self.palette.accent);
        }
    }

    pub fn causes(&self) {
        // A chain leads back in time.
        let links = &self.drawing.links;
        let first = links.partition_point(|link| link.time as f64 > self.window.to);
        let count = links[first..].partition_point(|link| link.time as f64 >= self.window.from);
        let is_path = self.drawing.path.is_some();
        for (index, link) in
            links.iter().enumerate().skip(first).take(if count > MOST_LINKS { 0 } else { count + 1 })
        {
            self.link(link, index == 0 && !is_path);
        }
    }

    /// An arrow from just inside the cause to just inside its effect. The nearest cause is also named.
    fn link(&self, link: &Link, is_nearest: bool) {
        let (Some(from), Some(to)) = (self.rect_of_item(link.cause), self.rect_of_item(link.effect)) else {
            return;
        };
        let pen = self.pen;
        let palette = self.palette;
        let rem = self.pen.rem;
        let inset = |rect: Rect| (0.55 * rem).min(rect.width / 2.0);
        let released = self.x(link.time as f64);
        // Along the foot of a row, or between the facing edges of two, where it crosses no label.
        let edge = |rect: Rect, other: Rect| match other.y < rect.y - 1.0 {
            true => rect.y + (0.35 * rem).min(rect.height / 2.0),
            false => rect.y + rect.height - (0.35 * rem).min(rect.height / 2.0),
        };
        let start = (
            (released - inset(from)).clamp(from.x + inset(from), from.right().max(from.x + inset(from))),
            edge(from, to),
        );
        // A blocked call is let go at its end; everything else at its start.
        let tip = match link.effect {
            Item::HostSpan(_) if released > to.x => (to.right().min(released) - 1.0, edge(to, from)),
            _ => (to.x + inset(to), edge(to, from)),
        };
        let length = (tip.0 - start.0).hypot(tip.1 - start.1).max(1.0);
        let along = ((tip.0 - start.0) / length, (tip.1 - start.1) / length);
        let head = (0.42 * rem).min(length);
        let base = (tip.0 - along.0 * head, tip.1 - along.1 * head);
        let wing = |side: f64| (base.0 - side * along.1 * 0.55 * head, base.1 + side * along.0 * 0.55 * head);
        let width = if is_nearest { 2.25 } else { 1.5 };
        pen.path(&[start, base]).stroke_path(&palette.surface, width + 2.0);
        pen.path(&[start, base]).stroke_path(&palette.accent, width);
        pen.path(&[tip, wing(1.0), wing(-1.0)]).fill_path(&palette.accent);
        pen.circle(start, 0.16 * rem).fill_path(&palette.accent);
        if is_nearest {
            pen.font(600, 0.75);
            let width = pen.width_of(link.reason) + 0.7 * rem;
            let height = 1.05 * rem;
            let is_level = (tip.1 - start.1).abs() < height;
            let x = if is_level {
                start.0.midpoint(tip.0) - width / 2.0
            } else {
                start.0.midpoint(tip.0) - width - 0.4 * rem
            };
            let y = if is_level { tip.1 + 0.45 * rem } else { start.1.midpoint(tip.1) - height / 2.0 };
            let x = x.min(self.geometry.size.width - width - 2.0).max(self.geometry.gutter + 2.0);
            let label = Rect { x, y, width, height };
            pen.rounded(label).fill_path(&palette.accent);
            pen.text(link.reason, x + 0.35 * rem, label.middle(), &palette.on_accent);
        }
    }
}
