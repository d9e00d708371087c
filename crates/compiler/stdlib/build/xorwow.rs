//! The table with which cuRAND's XORWOW generator jumps ahead.
//!
//! One step is a linear map on 160 bits. So `n` steps equal a polynomial in that map: x^n, reduced by
//! the map's characteristic polynomial.

use std::array;

const DEGREE: usize = 160;
/// Subsequences lie 2^67 steps apart.
const SUBSEQUENCE_BITS: usize = 67;

/// Coefficients over GF(2), lowest first.
type Polynomial = [bool; DEGREE];

fn step([a, b, c, d, e]: [u32; 5]) -> [u32; 5] {
    let mixed = a ^ a >> 2;
    [b, c, d, e, e ^ e << 4 ^ mixed ^ mixed << 1]
}

/// What x^160 reduces to, found by Berlekamp and Massey's method from one bit of the output.
fn feedback() -> Polynomial {
    let states = std::iter::successors(Some([1, 2, 3, 4, 5]), |&state| Some(step(state)));
    let bits: Vec<bool> = states.map(|state| state[4] & 1 == 1).take(2 * DEGREE).collect();
    let mut taps: [bool; DEGREE + 1] = array::from_fn(|power| power == 0);
    let mut earlier = taps;
    let mut length = 0;
    let mut shift = 1;
    for at in 0..bits.len() {
        if (0..=length).fold(false, |sum, back| sum ^ (taps[back] & bits[at - back])) {
            let before = taps;
            taps.iter_mut().skip(shift).zip(earlier).for_each(|(tap, old)| *tap ^= old);
            if 2 * length <= at {
                earlier = before;
                length = at + 1 - length;
                shift = 0;
            }
        }
        shift += 1;
    }
    assert_eq!(length, DEGREE);
    array::from_fn(|power| taps[DEGREE - power])
}

fn multiply(a: &Polynomial, b: &Polynomial, feedback: &Polynomial) -> Polynomial {
    a.iter().rev().fold([false; DEGREE], |sum, &coefficient| {
        let shifted = |power: usize| (power > 0 && sum[power - 1]) ^ (sum[DEGREE - 1] & feedback[power]);
        array::from_fn(|power| shifted(power) ^ (coefficient & b[power]))
    })
}

/// A header with the jump for each hexadecimal digit of an offset, and then of a subsequence.
pub fn jump_table() -> String {
    let feedback = feedback();
    let power_of_x = |wanted| -> Polynomial { array::from_fn(|power| power == wanted) };
    let subsequence = (0..SUBSEQUENCE_BITS).fold(power_of_x(1), |jump, _| multiply(&jump, &jump, &feedback));
    let mut words = String::new();
    for mut unit in [power_of_x(1), subsequence] {
        for _place in 0..16 {
            let mut jump = power_of_x(0);
            for _digit in 0..16 {
                for bits in jump.chunks(32) {
                    words += &format!(
                        "{:#x},",
                        bits.iter().rev().fold(0u32, |word, &bit| word << 1 | u32::from(bit))
                    );
                }
                jump = multiply(&jump, &unit, &feedback);
            }
            unit = jump;
        }
    }
    format!("#pragma once\nconstexpr unsigned __sl_xorwow_jumps[2 * 16 * 16 * 5] = {{{words}}};\n")
}
