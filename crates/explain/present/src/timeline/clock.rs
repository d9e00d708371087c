//! Times as people read them.

use crate::timeline::{Window, words::decimal};
use streamlanes_model::{Time, Trace, UNIT};

const SCALES: [(f64, &str); 4] = [(1e9, "s"), (1e6, "ms"), (1e3, "µs"), (1.0, "ns")];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    /// Shown as zero: when the first GPU work was issued, so that set-up does not pad every figure.
    pub origin: Time,
    pub ideal_units: bool,
}

impl Clock {
    pub fn new(trace: &Trace) -> Self {
        let first = trace.operations.iter().find(|operation| operation.engine.is_some());
        let origin = first.filter(|_| !trace.ideal_units).map_or(0, |operation| operation.issued);
        Self { origin, ideal_units: trace.ideal_units }
    }

    /// "5.31 ms" or "6 units".
    pub fn length(self, length: Time) -> String {
        if self.ideal_units {
            let number = decimal(length as f64 / UNIT as f64, 2);
            return format!("{number} {}", if number == "1" { "unit" } else { "units" });
        }
        let (scale, unit) = scale_for(length as f64);
        let value = length as f64 / scale;
        let places = 2 - usize::from(value >= 10.0) - usize::from(value >= 100.0);
        format!("{} {unit}", decimal(value, places))
    }

    /// A moment, with digits enough to tell neighbours apart: "5.312 ms", or "6" in ideal units.
    pub fn moment(self, time: Time) -> String {
        let since = time as f64 - self.origin as f64;
        if self.ideal_units {
            return decimal(since / UNIT as f64, 2);
        }
        let (scale, unit) = scale_for(since.abs());
        format!("{} {unit}", decimal(since / scale, if scale == 1e9 { 6 } else { 3 }))
    }

    /// Round times within the window, at most about `most` of them, with their labels.
    pub fn ticks(self, window: Window, most: f64) -> Vec<(f64, String)> {
        let mut least = (window.length() / most.max(1.0)).max(1.0);
        if self.ideal_units && window.length() >= 2.0 * UNIT as f64 {
            least = least.max(UNIT as f64);
        }
        let power = 10f64.powi(least.log10().floor() as i32);
        let step = [1.0, 2.0, 5.0].map(|n| n * power).into_iter().find(|&step| step >= least);
        let step = step.unwrap_or(10.0 * power);
        let from = window.from - self.origin as f64;
        let to = window.to - self.origin as f64;
        let (scale, unit) = if self.ideal_units { (UNIT as f64, "") } else { scale_for(from.abs().max(to)) };
        let places = (scale / step).log10().ceil().max(0.0) as usize;
        ((from / step).ceil() as i64..=(to / step).floor() as i64)
            .map(|index| {
                let since = index as f64 * step;
                let number = decimal(since / scale, places);
                let label = if index == 0 || unit.is_empty() { number } else { format!("{number} {unit}") };
                (since + self.origin as f64, label)
            })
            .collect()
    }
}

fn scale_for(nanoseconds: f64) -> (f64, &'static str) {
    SCALES.into_iter().find(|(scale, _)| nanoseconds >= *scale).unwrap_or(SCALES[3])
}
