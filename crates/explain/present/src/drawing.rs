//! Shapes and text, written as SVG with plain attributes, since slide programs ignore style sheets.
//!
//! Lengths are in ems: the height of the smallest text is 1.

mod lettering;
mod palette;

pub use lettering::{Align, Font};
pub use palette::{Hue, Palette};

use std::fmt::Write;

const SANS: &str = "Inter, Helvetica, Arial, sans-serif";
const MONO: &str = "'JetBrains Mono', Menlo, Consolas, monospace";
/// From the middle of a line of text down to its baseline.
const BASELINE: f64 = 0.35;

pub type Colour = &'static str;
pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width: width.max(0.0), height: height.max(0.0) }
    }

    pub fn between(left: f64, right: f64, (y, height): (f64, f64)) -> Self {
        Self { x: left, y, width: right - left, height }
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn middle(self) -> f64 {
        self.centre().1
    }

    pub fn cut_to(self, frame: Self) -> Self {
        let x = self.x.max(frame.x);
        let y = self.y.max(frame.y);
        Self::new(x, y, self.right().min(frame.right()) - x, self.bottom().min(frame.bottom()) - y)
    }

    pub fn grown(self, by: f64) -> Self {
        Self { x: self.x - by, y: self.y - by, width: self.width + 2.0 * by, height: self.height + 2.0 * by }
    }

    pub fn inset(self, across: f64, down: f64) -> Self {
        Self::new(self.x + across, self.y + down, self.width - 2.0 * across, self.height - 2.0 * down)
    }

    /// The first `height` of it, and the rest.
    pub fn split_top(self, height: f64) -> (Self, Self) {
        (Self { height, ..self }, Self::new(self.x, self.y + height, self.width, self.height - height))
    }

    /// The first `width` of it, and the rest.
    pub fn split_left(self, width: f64) -> (Self, Self) {
        (Self { width, ..self }, Self::new(self.x + width, self.y, self.width - width, self.height))
    }

    /// One of `count` equal rows with a `gap` between them.
    pub fn row(self, index: usize, count: usize, gap: f64) -> Self {
        let pitch = (self.height + gap) / count.max(1) as f64;
        Self::new(self.x, self.y + index as f64 * pitch, self.width, pitch - gap)
    }

    /// One of `count` equal columns with a `gap` between them.
    pub fn column(self, index: usize, count: usize, gap: f64) -> Self {
        let pitch = (self.width + gap) / count.max(1) as f64;
        Self::new(self.x + index as f64 * pitch, self.y, pitch - gap, self.height)
    }

    /// A `part` of the way to `other`.
    pub fn towards(self, other: Self, part: f64) -> Self {
        Self {
            x: mix(self.x, other.x, part),
            y: mix(self.y, other.y, part),
            width: mix(self.width, other.width, part),
            height: mix(self.height, other.height, part),
        }
    }
}

pub fn mix(from: f64, to: f64, part: f64) -> f64 {
    from + (to - from) * part
}

#[derive(Clone, Copy, Default)]
pub struct Paint {
    fill: Option<Colour>,
    edge: Option<(Colour, f64)>,
    dashed: bool,
}

impl Paint {
    pub fn fill(colour: Colour) -> Self {
        Self { fill: Some(colour), ..Self::default() }
    }

    pub fn line(colour: Colour, width: f64) -> Self {
        Self::default().edged(colour, width)
    }

    pub fn edged(self, colour: Colour, width: f64) -> Self {
        Self { edge: Some((colour, width)), ..self }
    }

    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }
}

pub struct Drawing {
    /// Pixels in an em.
    scale: f64,
    pub palette: &'static Palette,
    body: String,
}

impl Drawing {
    pub fn new(scale: f64, palette: &'static Palette) -> Self {
        Self { scale, palette, body: String::new() }
    }

    /// A whole picture on the palette's paper. `description` is for those who cannot see it.
    pub fn finish(self, (width, height): Point, description: &str) -> String {
        let width = (width * self.scale).floor();
        let height = (height * self.scale).floor();
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{}" font-family="{SANS}" stroke-linejoin="round" stroke-linecap="round"><rect width="{width}" height="{height}" fill="{}"/>{}</svg>"#,
            escaped(description),
            self.palette.paper,
            self.body
        )
    }

    pub fn rect(&mut self, rect: Rect, radius: f64, paint: Paint) {
        let radius = radius.min(rect.width / 2.0).min(rect.height / 2.0);
        self.body.push_str("<rect");
        self.lengths(&[
            ("x", rect.x),
            ("y", rect.y),
            ("width", rect.width),
            ("height", rect.height),
            ("rx", radius),
        ]);
        self.close(paint);
    }

    /// Many plain rectangles as one element.
    pub fn rects(&mut self, rects: impl IntoIterator<Item = Rect>, paint: Paint) {
        self.body.push_str(r#"<path d=""#);
        for rect in rects {
            let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(|it| self.pixels(it));
            _ = write!(self.body, "M{x} {y}h{width}v{height}h-{width}z");
        }
        self.body.push('"');
        self.close(paint);
    }

    /// Straight lines through the points, and back to the first if it is filled.
    pub fn polygon(&mut self, points: &[Point], paint: Paint) {
        self.path("M", points, if paint.fill.is_some() { "z" } else { "" }, paint);
    }

    pub fn curve(&mut self, from: Point, rest: [Point; 3], paint: Paint) {
        let start = format!("M{} {}C", self.pixels(from.0), self.pixels(from.1));
        self.path(&start, &rest, "", paint);
    }

    /// `at` is on the middle of the line of text.
    pub fn text(&mut self, text: &str, at: Point, font: Font, colour: Colour) {
        self.coloured_text(&[(text, colour)], at, font);
    }

    pub fn coloured_text(&mut self, pieces: &[(&str, Colour)], (x, y): Point, font: Font) {
        self.body.push_str("<text");
        self.lengths(&[("x", x), ("y", y + BASELINE * font.size), ("font-size", font.size)]);
        self.body.push_str(match font.align {
            Align::Start => "",
            Align::Middle => r#" text-anchor="middle""#,
            Align::End => r#" text-anchor="end""#,
        });
        if font.bold {
            self.body.push_str(r#" font-weight="600""#);
        }
        if font.mono {
            _ = write!(self.body, r#" font-family="{MONO}""#);
        }
        self.body.push('>');
        for (text, colour) in pieces {
            _ = write!(self.body, r#"<tspan fill="{colour}">{}</tspan>"#, escaped(text));
        }
        self.body.push_str("</text>");
    }

    /// Text that runs upwards, centred on `at`.
    pub fn upright_text(&mut self, text: &str, at: Point, font: Font, colour: Colour) {
        let turn = format!(r#"transform="rotate(-90 {} {})""#, self.pixels(at.0), self.pixels(at.1));
        self.group(&turn, |drawing| drawing.text(text, at, font.centred(), colour));
    }

    pub fn faded(&mut self, opacity: f64, draw: impl FnOnce(&mut Self)) {
        if opacity >= 1.0 {
            draw(self);
        } else if opacity > 0.0 {
            self.group(&format!(r#"opacity="{opacity:.2}""#), draw);
        }
    }

    pub fn moved(&mut self, (x, y): Point, draw: impl FnOnce(&mut Self)) {
        self.group(&format!(r#"transform="translate({} {})""#, self.pixels(x), self.pixels(y)), draw);
    }

    /// Shapes that the page can tell by `data-operation` when they are pointed at.
    pub fn of_operation(&mut self, id: u32, draw: impl FnOnce(&mut Self)) {
        self.group(&format!(r#"data-operation="{id}""#), draw);
    }

    /// Another whole picture, made as large as fits in `rect`.
    pub fn picture(&mut self, svg: &str, (width, height): Point, rect: Rect) {
        let factor = (rect.width / width).min(rect.height / height);
        let left = rect.centre().0 - factor * width / 2.0;
        let scaled = format!(r#"transform="scale({:.4})""#, factor * self.scale);
        self.moved((left, rect.y), |drawing| drawing.group(&scaled, |drawing| drawing.body.push_str(svg)));
    }

    fn group(&mut self, attributes: &str, draw: impl FnOnce(&mut Self)) {
        _ = write!(self.body, "<g {attributes}>");
        draw(self);
        self.body.push_str("</g>");
    }

    fn path(&mut self, start: &str, points: &[Point], end: &str, paint: Paint) {
        _ = write!(self.body, r#"<path d="{start}"#);
        for &(x, y) in points {
            let x = self.pixels(x);
            let y = self.pixels(y);
            _ = write!(self.body, "{x} {y} ");
        }
        _ = write!(self.body, r#"{end}""#);
        self.close(paint);
    }

    fn close(&mut self, paint: Paint) {
        _ = write!(self.body, r#" fill="{}""#, paint.fill.unwrap_or("none"));
        if let Some((colour, width)) = paint.edge {
            _ = write!(self.body, r#" stroke="{colour}""#);
            self.lengths(&[("stroke-width", width)]);
        }
        if paint.dashed {
            self.lengths(&[("stroke-dasharray", 0.35)]);
        }
        self.body.push_str("/>");
    }

    fn lengths(&mut self, attributes: &[(&str, f64)]) {
        for &(name, length) in attributes {
            let pixels = self.pixels(length);
            _ = write!(self.body, r#" {name}="{pixels}""#);
        }
    }

    fn pixels(&self, length: f64) -> f64 {
        (length * self.scale * 10.0).round() / 10.0
    }
}

fn escaped(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&crate::export::shortened(text, usize::MAX)).into_owned()
}
