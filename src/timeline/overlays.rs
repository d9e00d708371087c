//! What is drawn over the bars: arrows, highlights, the marked range and the playhead.

use super::{lit::Lit, paint::Frame};
use crate::state::Highlight;
use streamlanes_model::OperationId;
use streamlanes_present::drawing::Rect;
use streamlanes_present::timeline::{Arrow, Item, Window};

/// More arrows than this in view would hide the bars, so then only the selection's are drawn.
const MOST_ARROWS: usize = 150;

impl Frame<'_> {
    pub fn arrows(&self) {
        let operations = &self.scene.trace.operations;
        let in_view = |arrow: &&Arrow| {
            operations[arrow.from as usize].ended.is_some_and(|time| time as f64 <= self.window.to)
                && operations[arrow.to as usize].started.is_some_and(|time| time as f64 >= self.window.from)
        };
        let arrows: Vec<_> = self.scene.layout.arrows.iter().filter(in_view).take(MOST_ARROWS + 1).collect();
        if arrows.len() <= MOST_ARROWS {
            arrows.into_iter().for_each(|arrow| self.arrow(arrow, &self.palette.ink_soft, 1.25));
        }
    }

    fn rect_of(&self, id: OperationId) -> Option<Rect> {
        self.rect_of_item(Item::Operation(id))
    }

    pub fn rect_of_item(&self, item: Item) -> Option<Rect> {
        let place = self.scene.layout.place(item)?;
        Some(self.rect(self.span(self.scene.layout.bar(place)?), self.geometry.row_of(place)))
    }

    /// From the end of one bar into the near edge of another, just after its start.
    fn arrow(&self, arrow: &Arrow, colour: &str, width: f64) {
        let (Some(from), Some(to)) = (self.rect_of(arrow.from), self.rect_of(arrow.to)) else { return };
        let pen = self.pen;
        let head = 0.4 * self.pen.rem;
        let x = from.right();
        let y = from.middle();
        // 1 where the arrow points down into its target, -1 where it points up.
        let sense = if to.middle() >= y { 1.0 } else { -1.0 };
        let tip = (
            to.x + (0.5 * pen.rem).min(to.width / 2.0),
            to.middle() - sense * (to.height / 2.0 - head / 2.0),
        );
        let base = tip.1 - sense * head;
        pen.path(&[(x, y)]);
        pen.context.bezier_curve_to(x.midpoint(tip.0), y, tip.0, base - sense * pen.rem, tip.0, base);
        pen.stroke_path(colour, width);
        pen.path(&[tip, (tip.0 - 0.6 * head, base), (tip.0 + 0.6 * head, base)]).fill_path(colour);
        pen.circle((x, y), 0.17 * pen.rem).fill_path(colour);
    }

    pub fn highlights(&self) {
        self.outline(self.hovered, &self.palette.ink_soft, 1.5);
        self.outline(self.selected, &self.palette.ink, 2.25);
        let Highlight::Operation(id) = *self.selection else { return };
        let involves = |arrow: &&Arrow| arrow.from == id || arrow.to == id || arrow.through.contains(&id);
        for arrow in self.scene.layout.arrows.iter().filter(involves).take(MOST_ARROWS) {
            self.arrow(arrow, &self.palette.ink, 2.0);
        }
        // A dashed line leads from when the selection was issued to when it started.
        if let Some((rect, operation)) = self.rect_of(id).zip(self.scene.trace.operations.get(id as usize)) {
            let issued = self.x(operation.issued as f64).max(self.geometry.gutter - self.pen.rem);
            let pen = self.pen;
            let y = rect.y + rect.height + 1.5;
            if rect.x - issued > 4.0 {
                pen.dashed(|| pen.path(&[(issued, y), (rect.x, y)]).stroke_path(&self.palette.ink, 1.5));
                pen.circle((issued, y), 2.5).fill_path(&self.palette.ink);
            }
        }
    }

    fn outline(&self, lit: &Lit, colour: &str, width: f64) {
        for (&(lane, row), bars) in lit.0.iter().filter(|((lane, _), _)| self.lane_in_view(*lane as usize)) {
            for bar in self.bars_in(bars, self.window) {
                let rect = self.rect(self.span(bar), self.geometry.row(lane as usize, row as usize));
                let rect = if rect.width < 6.0 { Rect { x: rect.x - 3.0, width: 8.0, ..rect } } else { rect };
                self.pen.rounded(rect).stroke_path(colour, width);
            }
        }
    }

    /// The marked range and the playhead, each with its figure on the ruler.
    pub fn markers(&self) {
        let pen = self.pen;
        let clock = self.scene.clock;
        let full_height = (0.0, self.geometry.size.height);
        if let Some(range) = self.range {
            let rect = self.rect(range, full_height);
            pen.within(rect, 0.14, || pen.fill(rect, &self.palette.accent));
            self.flag(&clock.length(range.length().round() as u64), rect.x + rect.width / 2.0);
        }
        if let Some(time) = self.playhead.filter(|&time| self.window.contains(time as f64)) {
            let line = self.rect(Window { from: time as f64, to: time as f64 }, full_height);
            pen.fill(Rect { x: line.x - 0.75, width: 1.5, ..line }, &self.palette.accent);
            self.flag(&clock.moment(time), line.x);
        }
    }

    fn flag(&self, text: &str, x: f64) {
        let pen = self.pen;
        let geometry = self.geometry;
        pen.font(600, 0.75);
        // In whole steps, so that it does not quiver as its digits change.
        let width = ((pen.width_of(text) / pen.rem + 0.6).ceil() * pen.rem)
            .max(if self.scene.clock.ideal_units { 0.0 } else { 4.0 * pen.rem });
        let left = (x - width / 2.0).min(geometry.size.width - width).max(geometry.gutter);
        let rect = Rect { x: left, y: 3.0, width, height: geometry.ruler - 6.0 };
        pen.rounded(rect).fill_path(&self.palette.accent);
        pen.text(text, left + (width - pen.width_of(text)) / 2.0, rect.middle(), &self.palette.on_accent);
    }
}
