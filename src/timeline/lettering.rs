//! Text on the canvas. Choosing a font and measuring are slow there, so neither is done twice.

use super::pen::Pen;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const MOST_WIDTHS: usize = 4000;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Font {
    weight: u32,
    hundredths_of_pixels: u32,
}

/// The font of the next text, and the one that the canvas has.
#[derive(Clone, Copy, Default)]
pub struct Fonts {
    wanted: Font,
    applied: Font,
}

/// A text that waits for the others of its font.
pub struct Caption {
    font: Font,
    text: String,
    at: (f64, f64),
}

thread_local!(static WIDTHS: RefCell<FxHashMap<Font, FxHashMap<String, f64>>> = RefCell::default());

impl Pen {
    /// `size` is in rem.
    pub fn font(&self, weight: u32, size: f64) {
        let wanted = Font { weight, hundredths_of_pixels: (100.0 * size * self.rem) as u32 };
        self.fonts.set(Fonts { wanted, ..self.fonts.get() });
    }

    fn apply_font(&self) {
        let Fonts { wanted, applied } = self.fonts.get();
        if wanted != applied {
            let weight = wanted.weight;
            let size = wanted.hundredths_of_pixels;
            self.context.set_font(&format!("{weight} {size}e-2px Inter, system-ui, sans-serif"));
            self.fonts.set(Fonts { wanted, applied: wanted });
        }
    }

    pub fn width_of(&self, text: &str) -> f64 {
        WIDTHS.with_borrow_mut(|widths| {
            let widths = widths.entry(self.fonts.get().wanted).or_default();
            widths.get(text).copied().unwrap_or_else(|| {
                if widths.len() >= MOST_WIDTHS {
                    widths.clear();
                }
                self.apply_font();
                let width = self.context.measure_text(text).map_or(0.0, |metrics| metrics.width());
                *widths.entry(text.into()).or_insert(width)
            })
        })
    }

    /// From `x`, and centred on `y`.
    pub fn text(&self, text: &str, x: f64, y: f64, colour: &str) {
        self.apply_font();
        self.context.set_fill(colour);
        self.context.write(text, x, y + 0.5);
    }

    /// As [`Self::text`], but it appears only with [`Self::write_captions`].
    pub fn caption(&self, text: String, x: f64, y: f64) {
        self.captions.borrow_mut().push(Caption { font: self.fonts.get().wanted, text, at: (x, y) });
    }

    pub fn write_captions(&self, colour: &str) {
        let mut captions = self.captions.take();
        self.context.set_fill(colour);
        while let Some(font) = captions.first().map(|caption| caption.font) {
            self.fonts.set(Fonts { wanted: font, ..self.fonts.get() });
            self.apply_font();
            for Caption { text, at: (x, y), .. } in captions.extract_if(.., |caption| caption.font == font) {
                self.context.write(&text, x, y + 0.5);
            }
        }
    }

    /// As much of `text` as fits in `max_width`, if that is worth reading. A number at its end is kept,
    /// because that is what tells "Upload 3" from "Upload 4".
    pub fn shortened(&self, text: &str, max_width: f64) -> Option<String> {
        if self.width_of(text) <= max_width {
            return Some(text.into());
        }
        let (name, number) = text.split_at(text.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let left = max_width - self.width_of(number);
        let fitting = (name.chars().count() as f64 * (left - 0.85 * self.rem) / self.width_of(name)) as usize;
        match fitting {
            0 | 1 => (left >= 0.0 && !number.is_empty()).then(|| number.into()),
            _ => Some(format!("{}…{number}", name.chars().take(fitting).collect::<String>().trim_end())),
        }
    }
}
