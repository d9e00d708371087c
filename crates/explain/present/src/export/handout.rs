//! Slides as the pages of a handout, on A4 paper that lies on its side.

use super::Picture;
use crate::drawing::{Drawing, Font, Paint, Palette, Point, Rect};

const SIZE: Point = (70.0, 49.5);
const SCALE: f64 = 18.0;
const MARGIN: f64 = 3.0;
const WIDTH: f64 = SIZE.0 - 2.0 * MARGIN;
const BOTTOM: f64 = SIZE.1 - 3.5;
/// A picture that would have to be made lower than this goes on the next page.
const LEAST_PICTURE_HEIGHT: f64 = 20.0;
const GAP: f64 = 0.5;
const LINE_HEIGHT: f64 = 1.3;
/// Up to this many lines of code are as large as the caption.
const SHORT_CODE: usize = 8;
const TITLE: Font = Font { size: 2.0, ..Font::BOLD };
const CAPTION: Font = Font { size: 1.25, ..Font::PLAIN };
const CODE: Font = Font { size: 0.85, ..Font::CODE };

/// What is printed of one slide.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub title: String,
    pub paragraphs: Vec<String>,
    pub picture: Option<Picture>,
    pub code: String,
}

/// An SVG file for each page. Each slide starts one, and goes on to another if it must.
pub fn pages(deck_title: &str, sheets: &[Sheet]) -> Vec<String> {
    let mut pages = Vec::new();
    for (number, sheet) in (1..).zip(sheets) {
        let footer = (deck_title, format!("{number} / {}", sheets.len()));
        let mut page = Page { pages: &mut pages, footer, drawing: blank(), y: MARGIN };
        page.write(&sheet.title, TITLE);
        page.drawing.rect(
            Rect::new(MARGIN, page.y + 0.2, WIDTH, 0.15),
            0.0,
            Paint::fill(Palette::LIGHT.accent.edge),
        );
        page.y += 1.2;
        for paragraph in &sheet.paragraphs {
            page.write(paragraph, CAPTION);
            page.y += GAP;
        }
        let code: Vec<_> = sheet.code.lines().filter(|line| !line.trim().is_empty()).collect();
        let font = if code.len() <= SHORT_CODE { CODE.sized(CAPTION.size) } else { CODE };
        if let Some(picture) = &sheet.picture {
            page.place(picture, code.len() as f64 * LINE_HEIGHT * font.size + 2.0 * GAP);
        }
        page.y += GAP;
        for line in code {
            // SVG would drop plain spaces, and the indentation with them.
            page.write(&line.replace('\t', "    ").replace(' ', "\u{a0}"), font);
        }
        page.turn();
    }
    pages
}

fn blank() -> Drawing {
    Drawing::new(SCALE, &Palette::LIGHT)
}

struct Page<'a> {
    pages: &'a mut Vec<String>,
    footer: (&'a str, String),
    drawing: Drawing,
    y: f64,
}

impl Page<'_> {
    fn write(&mut self, text: &str, font: Font) {
        let pitch = LINE_HEIGHT * font.size;
        for line in font.wrap(&[(text, Palette::LIGHT.ink)], WIDTH) {
            self.reserve_height(pitch);
            self.drawing.coloured_text(&line, (MARGIN, self.y + pitch / 2.0), font);
            self.y += pitch;
        }
    }

    /// It is made smaller if that leaves the height `below` free for what follows.
    fn place(&mut self, picture: &Picture, below: f64) {
        let natural = WIDTH * picture.size.1 / picture.size.0;
        self.reserve_height(natural.min(LEAST_PICTURE_HEIGHT));
        let height = natural.min((BOTTOM - self.y - below).max(LEAST_PICTURE_HEIGHT));
        self.drawing.picture(&picture.svg, picture.size, Rect::new(MARGIN, self.y, WIDTH, height));
        self.y += height;
    }

    fn reserve_height(&mut self, height: f64) {
        if self.y + height > BOTTOM {
            self.turn();
        }
    }

    fn turn(&mut self) {
        let mut drawing = std::mem::replace(&mut self.drawing, blank());
        let (title, number) = &self.footer;
        let y = BOTTOM + 1.5;
        let ink = Palette::LIGHT.soft_ink;
        drawing.text(&Font::PLAIN.fit(title, 0.8 * WIDTH), (MARGIN, y), Font::PLAIN, ink);
        drawing.text(number, (MARGIN + WIDTH, y), Font::PLAIN.at_end(), ink);
        self.pages.push(drawing.finish(SIZE, title));
        self.y = MARGIN;
    }
}
