//! A kernel's place under the GPU's two roofs, on logarithmic axes.

use crate::timeline::words::decimal;
use streamlanes_model::{Operations, Roofline};

/// Each axis spans at least so many powers of ten, and at most so many.
const FEWEST_DECADES: f64 = 3.0;
const MOST_DECADES: f64 = 8.0;

/// Places run from 0 to 1, rightwards and upwards.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// From the edge, over the ridge, to the right edge.
    pub roof: [[f64; 2]; 3],
    pub kernel: [f64; 2],
    /// Of the two axes: their titles, and their marks.
    pub titles: [String; 2],
    pub marks: [Vec<(f64, String)>; 2],
    /// Of the sloping roof and the flat one.
    pub roofs: [String; 2],
}

/// For a rate, and for one operation.
fn units(operations: Operations) -> [&'static str; 2] {
    match operations {
        Operations::Single => ["GFLOP/s", "FLOP"],
        Operations::Double => ["GFLOP/s (double)", "FLOP"],
        Operations::Instructions => ["G instructions/s", "instructions"],
    }
}

fn source(roofline: &Roofline) -> &'static str {
    if roofline.is_cached { "L2 cache" } else { "DRAM" }
}

fn amount(value: f64) -> String {
    decimal(value, (1.0 - value.max(1e-6).log10().floor()).max(0.0) as usize)
}

pub fn sentence(roofline: &Roofline) -> String {
    let [rate, _] = units(roofline.operation);
    let [done, peak, speed, peak_speed] =
        [roofline.rate, roofline.peak_rate, roofline.speed, roofline.peak_speed].map(|it| amount(it.into()));
    format!("{done} of {peak} {rate}, and {speed} of {peak_speed} GB/s from {}", source(roofline))
}

pub fn chart(roofline: &Roofline) -> Chart {
    let power = |value: f32| f64::from(value).max(1e-9).log10();
    let peak = power(roofline.peak_rate);
    let slope = power(roofline.peak_speed);
    let rate = power(roofline.rate);
    let ridge = peak - slope;
    // A kernel that moves nothing stands at the right edge.
    let intensity =
        (rate - power(roofline.speed)).clamp(ridge - MOST_DECADES / 2.0, ridge + MOST_DECADES / 2.0);
    let across = [(intensity - 0.3).min(ridge - 2.0).floor(), (intensity + 0.3).max(ridge + 1.0).ceil()];
    let top = peak + 0.6;
    let up = [(rate - 0.3).clamp(top - MOST_DECADES, top - FEWEST_DECADES).floor(), top];
    let along = |[low, high]: [f64; 2], power: f64| ((power - low) / (high - low)).clamp(0.0, 1.0);
    let place = |x: f64, y: f64| [along(across, x), along(up, y)];
    let marks = |axis: [f64; 2]| {
        let powers =
            (axis[0] as i32..=axis[1].floor() as i32).step_by(if axis[1] - axis[0] > 5.5 { 2 } else { 1 });
        powers.map(|power| (along(axis, power.into()), power_of_ten(power))).collect()
    };
    let start = across[0].max(up[0] - slope);
    let [rate_unit, operation] = units(roofline.operation);
    Chart {
        roof: [place(start, start + slope), place(ridge, peak), place(across[1], peak)],
        kernel: place(intensity, rate),
        titles: [format!("{operation} per byte"), rate_unit.into()],
        marks: [marks(across), marks(up)],
        roofs: [source(roofline).into(), "Peak".into()],
    }
}

fn power_of_ten(power: i32) -> String {
    match power {
        ..3 => decimal(10_f64.powi(power), (-power).max(0) as usize),
        3..6 => format!("{}k", 10_u32.pow(power as u32 - 3)),
        _ => format!("{}M", 10_f64.powi(power - 6)),
    }
}
