//! The stretch of time in view.

use streamlanes_model::Time;

/// No window is shorter, in nanoseconds.
const SHORTEST: f64 = 20.0;

/// In nanoseconds, with fractions so that zooming is smooth. It may start before time 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub from: f64,
    pub to: f64,
}

impl Window {
    pub fn new(from: Time, to: Time) -> Self {
        Self { from: from as f64, to: (to as f64).max(from as f64 + SHORTEST) }
    }

    pub fn length(self) -> f64 {
        self.to - self.from
    }

    pub fn contains(self, time: f64) -> bool {
        (self.from..=self.to).contains(&time)
    }

    /// The time at a `part` of the way from 0 to 1.
    pub fn at(self, part: f64) -> f64 {
        self.from + part * self.length()
    }

    /// With a margin of this `part` of its length on either side.
    pub fn padded(self, part: f64) -> Self {
        Self { from: self.at(-part), to: self.at(1.0 + part) }
    }

    /// Magnified about the point at `part` of the way, which stays where it is.
    pub fn zoomed(self, factor: f64, part: f64) -> Self {
        let length = (self.length() / factor).max(SHORTEST);
        let from = self.at(part) - part * length;
        Self { from, to: from + length }
    }

    /// Moved by a `part` of its length.
    pub fn panned(self, part: f64) -> Self {
        Self { from: self.at(part), to: self.at(1.0 + part) }
    }

    /// Moved, and shortened if it must be, to lie inside `bounds`.
    pub fn within(self, bounds: Self) -> Self {
        let length = self.length().min(bounds.length());
        let from = self.from.min(bounds.to - length).max(bounds.from);
        Self { from, to: from + length }
    }

    /// A `part` of the way to `other`.
    pub fn towards(self, other: Self, part: f64) -> Self {
        Self { from: self.from + (other.from - self.from) * part, to: self.to + (other.to - self.to) * part }
    }
}
