//! A whole buffer as shades.

use super::text::magnitude;
use streamlanes_debugging::{Picture, Pixel};
use streamlanes_ir::{DataType, DebugInfo};

const MOST_PIXELS_A_SIDE: u64 = 256;
/// So few elements make one row.
const LONGEST_SINGLE_ROW: u64 = 32;

/// `element` gives the bytes of one, if they are known. With a `row` of 0, one is chosen.
pub(super) fn picture(
    length: u64,
    row: u64,
    ty: &DataType,
    info: &DebugInfo,
    element: impl Fn(u64) -> Option<Vec<u8>>,
) -> Picture {
    let row = if row == 0 { likely_row(length) } else { row.min(length) };
    let sides = [row, length.div_ceil(row)];
    let strides = sides.map(|side| side.div_ceil(MOST_PIXELS_A_SIDE));
    let [width, height] = [0, 1].map(|axis| sides[axis].div_ceil(strides[axis]) as u32);
    let mut picture = Picture { row, strides, width, pixels: Vec::new(), least_and_greatest: None };
    let number = |index| match index < length {
        true => element(index).map(|bytes| magnitude(ty, &bytes, info)).ok_or(Pixel::Unknown),
        false => Err(Pixel::PastTheEnd),
    };
    let finite = |number: f64| if number.is_finite() { Ok(number) } else { Err(Pixel::NotFinite) };
    let indices = (0..width * height).map(|at| picture.element_at(at % width, at / width));
    let numbers: Vec<_> = indices.map(|index| number(index).and_then(finite)).collect();
    let extreme = |choose: fn(f64, f64) -> f64| numbers.iter().flatten().copied().reduce(choose);
    let bounds = extreme(f64::min).zip(extreme(f64::max));
    let (least, greatest) = bounds.unwrap_or_default();
    // Halved, so that the difference of two doubles is finite.
    let shade = |number: f64| {
        Pixel::Shade((255.0 * ((number / 2.0 - least / 2.0) / (greatest / 2.0 - least / 2.0))) as u8)
    };
    picture.pixels = numbers.iter().map(|number| number.map_or_else(|pixel| pixel, shade)).collect();
    picture.least_and_greatest = bounds.map(|_| [least, greatest].map(brief));
    picture
}

/// A square number of elements is most often a square matrix or image.
fn likely_row(length: u64) -> u64 {
    match length.isqrt() {
        _ if length <= LONGEST_SINGLE_ROW => length,
        side if side * side == length => side,
        side => side.next_power_of_two(),
    }
}

fn brief(number: f64) -> String {
    const EXACT_INTEGERS: f64 = 1e15;
    match number as f32 {
        _ if number.fract() == 0.0 && number.abs() < EXACT_INTEGERS => number.to_string(),
        single if single.is_normal() => format!("{single:?}"),
        _ => format!("{number:e}"),
    }
}
