//! How wide text is, and how it is made to fit. No font is embedded, so widths are generous guesses.

use super::Colour;
use crate::timeline::words::short_label;
use streamlanes_model::{Operation, Trace};

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub bold: bool,
    pub mono: bool,
    pub align: Align,
}

impl Font {
    pub const PLAIN: Self = Self { size: 1.0, bold: false, mono: false, align: Align::Start };
    pub const BOLD: Self = Self { bold: true, ..Self::PLAIN };
    pub const CODE: Self = Self { mono: true, ..Self::PLAIN };

    pub fn sized(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub fn centred(self) -> Self {
        Self { align: Align::Middle, ..self }
    }

    pub fn at_end(self) -> Self {
        Self { align: Align::End, ..self }
    }

    pub fn width(self, text: &str) -> f64 {
        let letter = |letter: char| match letter {
            '\u{2e80}'.. => 1.0,
            _ if self.mono => 0.61,
            ' ' | 'i' | 'l' | 'j' | 'I' | '.' | ',' | ':' | ';' | '\'' | '!' => 0.28,
            'f' | 't' | 'r' | '(' | ')' | '[' | ']' | '-' => 0.39,
            'm' | 'w' | 'M' | 'W' | '%' | '…' | '↑' | '↓' => 0.92,
            'A'..='Z' => 0.71,
            '0'..='9' => 0.63,
            _ => 0.6,
        };
        text.chars().map(letter).sum::<f64>() * self.size
    }

    /// As much of `text` as fits. A number at its end is kept, because that tells "Upload 3" from "Upload 4".
    pub fn fit(self, text: &str, width: f64) -> String {
        if self.width(text) <= width {
            return text.into();
        }
        let (name, number) = text.split_at(text.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let mut left = width - self.width("…") - self.width(number);
        let fits = |letter: &char| {
            left -= self.width(letter.encode_utf8(&mut [0; 4]));
            left >= 0.0
        };
        match name.chars().take_while(fits).collect::<String>().trim_end() {
            "" if self.width(number) <= width => number.into(),
            "" => String::new(),
            start => format!("{start}…{number}"),
        }
    }

    /// An operation's label in full if that fits, or else in short.
    pub fn fit_label(self, trace: &Trace, operation: &Operation, width: f64) -> String {
        match self.width(&operation.label) <= width {
            true => operation.label.clone(),
            false => self.fit(&short_label(trace, operation), width),
        }
    }

    /// Breaks coloured text into lines at its spaces, and within a word that is longer than a line.
    pub fn wrap<'a>(self, pieces: &[(&'a str, Colour)], width: f64) -> Vec<Vec<(&'a str, Colour)>> {
        let mut lines = vec![Vec::new()];
        let mut used = 0.0;
        let mut may_break = false;
        for &(text, colour) in pieces {
            for word in text.split_inclusive(' ') {
                let is_long = self.width(word) > width;
                for part in word.split_inclusive(|_| is_long) {
                    if (may_break || is_long) && used + self.width(part.trim_end()) > width {
                        lines.push(Vec::new());
                        used = 0.0;
                    }
                    used += self.width(part);
                    may_break = part.ends_with(' ');
                    lines.last_mut().into_iter().for_each(|line| line.push((part, colour)));
                }
            }
        }
        lines
    }
}
