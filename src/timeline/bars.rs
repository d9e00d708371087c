//! How each kind of bar looks.

use super::{
    paint::{Frame, THINNEST},
    pen::Hue,
};
use streamlanes_model::{HostSpan, HostSpanKind, Operation, OperationId, OperationKind, Wave};
use streamlanes_present::drawing::Rect;
use streamlanes_present::timeline::{Bar, Item, LaneKind, Window, words};

/// In rem.
const BEGINNING_WIDTH: f64 = 5.5;

impl Frame<'_> {
    /// A call has the hue of the stream that it put work into.
    fn hue_number(&self, item: Item) -> usize {
        let trace = &self.scene.trace;
        let operation = match item {
            Item::Operation(id) => Some(id),
            Item::HostSpan(id) => trace.host[id as usize].issued.last().copied(),
            Item::Range(_) => None,
        };
        operation.map_or(0, |id| self.scene.hues[trace.operations[id as usize].stream as usize])
    }

    /// Short things go last, or the long bar beside one would cover it.
    pub fn row(&self, bars: &[&Bar], place: (f64, f64), lane: &LaneKind) {
        let hues = &self.palette.hues;
        let mut ticks = vec![Vec::new(); hues.len()];
        let mut marks = Vec::new();
        for bar in bars {
            let rect = self.rect(self.span(bar), place);
            let hue = self.hue_number(bar.item);
            let inset = Rect { x: rect.x + 0.5, width: rect.width - 1.0, ..rect };
            if let Some(operation) = self.timeless(bar.item) {
                marks.push((operation, rect, &hues[hue]));
            } else if rect.width < 2.0 * THINNEST {
                ticks[hue].push(Rect { width: rect.width.max(THINNEST), ..rect });
            } else if inset.width < 8.0 || inset.height < 6.0 {
                ticks[hue].push(inset);
            } else {
                self.bar(bar.item, inset.grown(-0.5), &hues[hue], lane);
            }
        }
        ticks.iter().zip(hues).for_each(|(ticks, hue)| self.pen.fill_all(ticks, &hue.edge));
        marks.into_iter().for_each(|(operation, rect, hue)| self.mark(operation, rect, hue));
    }

    fn timeless(&self, item: Item) -> Option<&Operation> {
        let Item::Operation(id) = item else { return None };
        Some(&self.scene.trace.operations[id as usize]).filter(|operation| operation.engine.is_none())
    }

    fn bar(&self, item: Item, body: Rect, hue: &Hue, lane: &LaneKind) {
        let trace = &self.scene.trace;
        match item {
            Item::Operation(id) => self.operation(&trace.operations[id as usize], body, hue, lane),
            Item::HostSpan(id) => self.host_span(&trace.host[id as usize], body, hue),
            Item::Range(id) => {
                self.pen.rounded(body).fill_path(&self.palette.sunken).stroke_path(&self.palette.accent, 1.0);
                self.caption(body, &[&trace.ranges[id as usize].name], &[], 500);
            }
        }
    }

    fn mark(&self, operation: &Operation, rect: Rect, hue: &Hue) {
        let pen = self.pen;
        let x = rect.x;
        let y = rect.middle();
        let size = 0.28 * pen.rem;
        match operation.kind {
            OperationKind::Record { .. } => {
                pen.circle((x, y), size).fill_path(&hue.edge).stroke_path(&self.palette.surface, 1.0);
            }
            OperationKind::Wait { .. } => {
                pen.circle((x, y), size - 0.5).fill_path(&self.palette.surface).stroke_path(&hue.edge, 1.5)
            }
            _ => {
                let corners = [(x - size, y), (x, y - size), (x + size, y), (x, y + size), (x - size, y)];
                pen.path(&corners).fill_path(&hue.fill).stroke_path(&hue.edge, 1.5);
            }
        }
    }

    fn operation(&self, operation: &Operation, body: Rect, hue: &Hue, lane: &LaneKind) {
        let pen = self.pen;
        let trace = &self.scene.trace;
        pen.rounded(body).fill_path(&hue.fill);
        match operation.ended {
            Some(_) => pen.stroke_path(&hue.edge, 1.0),
            None => pen.dashed(|| pen.stroke_path(&self.palette.danger, 1.5)),
        }
        let mut notes = Vec::new();
        match lane {
            LaneKind::Stream(_) => notes.extend(operation.engine.map(|engine| words::engine(trace, engine))),
            _ => notes.push(words::stream(trace, operation.stream)),
        }
        match &operation.kind {
            OperationKind::Copy { pageable: true, .. } => {
                pen.hatch(body, &hue.edge, 0.35);
                notes.push("pageable".into());
            }
            OperationKind::Kernel { waves, .. }
                if self.glide.is_none() && body.width > 6.0 * waves.len() as f64 =>
            {
                // A strip along the foot shows how much of the GPU each wave of blocks fills.
                let inside = body.grown(-0.5);
                let strip = |wave: &Wave| {
                    let height = (0.16 * body.height * f64::from(wave.share)).max(1.0);
                    let foot = (body.y + body.height - height, height);
                    self.rect(Window::new(wave.start, wave.end), foot).cut_to(inside)
                };
                pen.faded(0.45, || pen.fill_all(&Vec::from_iter(waves.iter().map(strip)), &hue.edge));
            }
            _ => {}
        }
        self.caption(body, &[&operation.label, &words::short_label(trace, operation)], &notes, 600);
    }

    /// An outline that starts at `x`, and is as long for every operation, so that it gives nothing away.
    pub fn beginning(&self, id: OperationId, x: f64) {
        let Some(bar) = self.rect_of_item(Item::Operation(id)) else { return };
        let pen = self.pen;
        let trace = &self.scene.trace;
        let operation = &trace.operations[id as usize];
        let width = (BEGINNING_WIDTH * pen.rem).min(self.geometry.size.width - x);
        let body = Rect { x, width, ..bar }.grown(-1.0);
        let hue = self.hue_number(Item::Operation(id));
        pen.dashed(|| {
            pen.rounded(body).fill_path(&self.palette.surface).stroke_path(&self.palette.hues[hue].edge, 1.5)
        });
        self.caption(body, &[&operation.label, &words::short_label(trace, operation)], &[], 600);
    }

    fn host_span(&self, span: &HostSpan, body: Rect, hue: &Hue) {
        let pen = self.pen;
        let palette = self.palette;
        let is_own_work = span.kind == HostSpanKind::Work;
        let fill = if is_own_work || !span.issued.is_empty() { &hue.fill } else { &palette.sunken };
        pen.rounded(body).fill_path(fill);
        let mut name = span.name.clone();
        if let Some((from, to)) = span.blocked {
            let waiting = self.rect(Window::new(from, to), (body.y, body.height));
            pen.within(body, 1.0, || {
                pen.fill(waiting, &palette.sunken);
                pen.hatch(waiting, &palette.line_strong, 0.55);
            });
            if waiting.width > body.width / 2.0 {
                name = format!("Waiting in {name}");
            }
        }
        pen.rounded(body)
            .stroke_path(if span.status == 0 { &palette.line_strong } else { &palette.danger }, 1.0);
        self.caption(body, &[&name], &[], if is_own_work { 600 } else { 400 });
    }

    /// The first of the titles that fits, and the notes under it or beside it where there is room.
    fn caption(&self, body: Rect, titles: &[&str], notes: &[String], weight: u32) {
        let pen = self.pen;
        let padding = (0.4 * pen.rem).min(body.width * 0.08);
        let left = body.x.max(self.geometry.gutter) + padding;
        let free_width = body.right().min(self.geometry.size.width) - left - padding;
        if free_width < 0.6 * pen.rem || body.height < 0.8 * pen.rem {
            return;
        }
        pen.font(weight, if body.height > 2.5 * pen.rem { 0.8125 } else { 0.75 });
        let title = titles.iter().find(|title| pen.width_of(title) <= free_width).or(titles.last());
        let Some(title) = title.and_then(|title| pen.shortened(title, free_width)) else { return };
        let two_lines = !notes.is_empty() && body.height >= 2.0 * pen.rem;
        let lift = if two_lines { 0.47 * pen.rem } else { 0.0 };
        let indent = if two_lines { 0.0 } else { pen.width_of(&title) + 0.4 * pen.rem };
        pen.caption(title, left, body.middle() - lift);
        if !notes.is_empty() {
            pen.font(400, 0.75);
            // A bare number would not say what it counts.
            let all = notes.join(" · ");
            let notes = if pen.width_of(&all) <= free_width - indent { &all } else { &notes[0] };
            let note = pen.shortened(notes, free_width - indent).filter(|it| it.parse::<u64>().is_err());
            if let Some(note) = note {
                pen.caption(note, left + indent, body.middle() + lift);
            }
        }
    }
}
