//! The commonest single-precision functions, without branches so that loops over them vectorize.
//!
//! Each sums a Taylor series in double precision, to well within a float's last place.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI};

use crate::Math;

/// Adding this rounds a double to a whole number, which is then in the low bits of the sum.
const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
/// π in two parts. The first has so few bits that its multiples here are exact.
const PI_HIGH: f64 = f64::from_bits(PI.to_bits() >> 24 << 24);
const PI_LOW: f64 = (PI - PI_HIGH) + 1.224_646_799_147_353_2e-16;

/// Whether [`series`] serves this function and argument.
#[inline(always)]
pub fn has_series(function: Math, x: f32) -> bool {
    match function {
        Math::Sin | Math::Cos => x.abs() <= 105_615.0,
        Math::Exp => x.abs() <= 200.0,
        Math::Log => (f32::MIN_POSITIVE..=f32::MAX).contains(&x),
        _ => false,
    }
}

#[inline(always)]
pub fn series(function: Math, x: f32) -> f32 {
    let x = f64::from(x);
    let result = match function {
        Math::Sin => shifted_sine(x, x * FRAC_1_PI + ROUNDER, 0.0),
        Math::Cos => shifted_sine(x, (x + FRAC_PI_2) * FRAC_1_PI + ROUNDER, 0.5),
        Math::Exp => exponential(x),
        _ => logarithm(x),
    };
    result as f32
}

/// `a * b + c`, rounded once.
#[inline(always)]
pub fn multiply_add(a: f32, b: f32, c: f32) -> f32 {
    // The product of two floats is an exact double. Rounding the sum to an odd double keeps the second rounding right.
    let product = f64::from(a) * f64::from(b);
    let addend = f64::from(c);
    let sum = product + addend;
    let added = sum - product;
    let error = (product - (sum - added)) + (addend - added);
    let is_inexact = u64::from(error.abs() > 0.0);
    let is_too_large = (error.to_bits() ^ sum.to_bits()) >> 63 & is_inexact;
    f64::from_bits((sum.to_bits() - is_too_large) | is_inexact) as f32
}

/// `sin(x + shift * π)`, given the nearest number of half turns plus [`ROUNDER`].
#[inline(always)]
fn shifted_sine(x: f64, rounded: f64, shift: f64) -> f64 {
    let half_turns = (rounded - ROUNDER) - shift;
    let rest = (x - half_turns * PI_HIGH) - half_turns * PI_LOW;
    let sine = rest * polynomial(-rest * rest, const { inverse_factorials::<8>(1, 2) });
    f64::from_bits(sine.to_bits() ^ rounded.to_bits() << 63)
}

#[inline(always)]
fn exponential(x: f64) -> f64 {
    let rounded = x * LOG2_E + ROUNDER;
    let power = polynomial(x - (rounded - ROUNDER) * LN_2, const { inverse_factorials::<10>(0, 1) });
    f64::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 52))
}

#[inline(always)]
fn logarithm(x: f64) -> f64 {
    // Splits x into a power of two and a factor between √½ and √2.
    let exponent = ((x * std::f64::consts::SQRT_2).to_bits() >> 52).wrapping_sub(1023);
    let factor = f64::from_bits(x.to_bits().wrapping_sub(exponent << 52));
    let ratio = (factor - 1.0) / (factor + 1.0);
    let odd_powers =
        polynomial(ratio * ratio, [1.0, 1.0 / 3.0, 0.2, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0]);
    (f64::from_bits(ROUNDER.to_bits().wrapping_add(exponent)) - ROUNDER) * LN_2 + 2.0 * ratio * odd_powers
}

#[inline(always)]
fn polynomial<const TERMS: usize>(x: f64, coefficients: [f64; TERMS]) -> f64 {
    let mut sum = coefficients[TERMS - 1];
    for index in (0..TERMS - 1).rev() {
        sum = sum * x + coefficients[index];
    }
    sum
}

/// `1 / first!`, `1 / (first + step)!` and so on.
const fn inverse_factorials<const TERMS: usize>(first: usize, step: usize) -> [f64; TERMS] {
    let mut terms = [1.0; TERMS];
    let mut factorial = 1.0;
    let mut n = 1;
    while n <= first + (TERMS - 1) * step {
        factorial *= n as f64;
        if (n - first).is_multiple_of(step) {
            terms[(n - first) / step] = 1.0 / factorial;
        }
        n += 1;
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multiply_add_rounds_once() {
        // Few bits in each operand make ties common, which is where rounding twice goes wrong.
        let spread = |n: u32| f32::from_bits(n.wrapping_mul(0x9e37_79b9) & 0xff80_0803);
        let ties = (1..200_000).map(|n| [spread(n), spread(n * 7), spread(n * 13)]);
        let twice_rounded = [1.0 + 2_f32.powi(-12), 1.0 + 2_f32.powi(-12), 2_f32.powi(-60)];
        for [a, b, c] in ties.chain([twice_rounded]) {
            let found = multiply_add(a, b, c);
            let exact = libm::fmaf(a, b, c);
            assert!(found.to_bits() == exact.to_bits() || found.is_nan() && exact.is_nan(), "{a} {b} {c}");
        }
    }

    #[test]
    fn each_series_rounds_as_the_exact_value_nearly_always_does() {
        let exact = [libm::sin, libm::cos, libm::exp, libm::log];
        for (function, exact) in [Math::Sin, Math::Cos, Math::Exp, Math::Log].into_iter().zip(exact) {
            let arguments = (0..=u32::MAX).step_by(10_007).chain([1 << 31]).map(f32::from_bits);
            let mut misses = 0;
            for x in arguments.filter(|&x| has_series(function, x)) {
                let distance = series(function, x).to_bits().abs_diff((exact(x.into()) as f32).to_bits());
                assert!(distance <= 1, "{function:?} of {x}");
                misses += distance;
            }
            assert!(misses < 10, "{function:?} missed {misses} times");
        }
    }
}
