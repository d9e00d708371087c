//! Shapes on the canvas, in the colours of the page's style sheets.

use super::lettering::{Caption, Fonts};
use super::strings::Context;
use leptos::prelude::{document, window};
use std::cell::{Cell, RefCell};
use streamlanes_present::drawing::Rect;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlElement};

const HUES: usize = 9;

#[derive(Clone, Default, PartialEq)]
pub struct Hue {
    pub edge: String,
    pub fill: String,
}

#[derive(Clone, Default, PartialEq)]
pub struct Palette {
    pub surface: String,
    pub sunken: String,
    pub line: String,
    pub line_strong: String,
    pub ink: String,
    pub ink_soft: String,
    pub accent: String,
    pub on_accent: String,
    pub danger: String,
    pub hues: Vec<Hue>,
}

impl Palette {
    /// A canvas knows no CSS variables, so each is resolved on an element.
    pub fn read() -> Option<Self> {
        let probe: HtmlElement = document().create_element("span").ok()?.unchecked_into();
        document().body()?.append_child(&probe).ok()?;
        let style = window().get_computed_style(&probe).ok()??;
        let colour = |name: &str| {
            _ = probe.style().set_property("color", &format!("var(--{name})"));
            style.get_property_value("color").unwrap_or_default()
        };
        let hue = |number| {
            probe.set_class_name(&format!("hue-{number}"));
            Hue { edge: colour("hue"), fill: colour("hue-fill") }
        };
        let palette = Self {
            surface: colour("surface"),
            sunken: colour("surface-sunken"),
            line: colour("line"),
            line_strong: colour("line-strong"),
            ink: colour("ink"),
            ink_soft: colour("ink-soft"),
            accent: colour("accent"),
            on_accent: colour("on-accent"),
            danger: colour("danger"),
            hues: (0..HUES).map(hue).collect(),
        };
        probe.remove();
        Some(palette)
    }
}

pub struct Pen {
    pub context: Context,
    pub rem: f64,
    pub fonts: Cell<Fonts>,
    pub captions: RefCell<Vec<Caption>>,
}

impl Pen {
    pub fn new(context: CanvasRenderingContext2d, rem: f64) -> Self {
        Self { context: context.unchecked_into(), rem, fonts: Cell::default(), captions: RefCell::default() }
    }

    /// Undoes what `draw` sets on the canvas.
    pub fn apart(&self, draw: impl FnOnce()) {
        let fonts = self.fonts.get();
        self.context.save();
        draw();
        self.context.restore();
        self.fonts.set(fonts);
    }

    pub fn fill(&self, rect: Rect, colour: &str) {
        self.context.set_fill(colour);
        self.context.fill_rect(rect.x, rect.y, rect.width, rect.height);
    }

    /// Quicker than one by one, as the canvas parses a colour each time that it is given one.
    pub fn fill_all(&self, rects: &[Rect], colour: &str) {
        if !rects.is_empty() {
            self.context.set_fill(colour);
            rects.iter().for_each(|rect| self.context.fill_rect(rect.x, rect.y, rect.width, rect.height));
        }
    }

    /// Starts a path; follow it with [`Self::fill_path`] or [`Self::stroke_path`].
    pub fn rounded(&self, rect: Rect) -> &Self {
        self.context.begin_path();
        let radius = (0.25 * self.rem).min(rect.width / 3.0).min(rect.height / 3.0).max(0.0);
        _ = self.context.round_rect_with_f64(rect.x, rect.y, rect.width, rect.height, radius);
        self
    }

    pub fn path(&self, points: &[(f64, f64)]) -> &Self {
        self.context.begin_path();
        points.iter().for_each(|&(x, y)| self.context.line_to(x, y));
        self
    }

    pub fn circle(&self, (x, y): (f64, f64), radius: f64) -> &Self {
        self.context.begin_path();
        _ = self.context.arc(x, y, radius, 0.0, std::f64::consts::TAU);
        self
    }

    pub fn fill_path(&self, colour: &str) -> &Self {
        self.context.set_fill(colour);
        self.context.fill();
        self
    }

    pub fn stroke_path(&self, colour: &str, width: f64) {
        self.context.set_stroke(colour);
        self.context.set_line_width(width);
        self.context.stroke();
    }

    pub fn dashed(&self, draw: impl FnOnce()) {
        self.apart(|| {
            _ = self.context.set_line_dash(&[4, 3].map(JsValue::from).iter().collect::<js_sys::Array>());
            draw();
        });
    }

    /// Draws this much as strongly as otherwise.
    pub fn faded(&self, opacity: f64, draw: impl FnOnce()) {
        let before = self.context.global_alpha();
        self.context.set_global_alpha(before * opacity);
        draw();
        self.context.set_global_alpha(before);
    }

    /// Draws only within `rect`, and this much as strongly as otherwise.
    pub fn within(&self, rect: Rect, opacity: f64, draw: impl FnOnce()) {
        let context = &self.context;
        self.apart(|| {
            context.begin_path();
            context.rect(rect.x, rect.y, rect.width, rect.height);
            context.clip();
            self.faded(opacity, draw);
        });
    }

    /// Slanted lines, so that hue is never the only sign.
    pub fn hatch(&self, rect: Rect, colour: &str, opacity: f64) {
        self.within(rect, opacity, || {
            self.context.begin_path();
            let mut x = rect.x - rect.height;
            while x < rect.right() {
                self.context.move_to(x, rect.y + rect.height);
                self.context.line_to(x + rect.height, rect.y);
                x += 7.0;
            }
            self.stroke_path(colour, 1.0);
        });
    }
}
