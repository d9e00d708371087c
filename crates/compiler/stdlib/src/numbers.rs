//! Reading numbers from text, for `strtol`, `strtod` and `scanf`.

use streamlanes_vm::Fault;

use crate::call::{Call, Errno, Function, Outcome};

/// A number at the start of some text.
pub struct Parsed {
    /// An integer, or the bits of a `float` or `double`.
    pub bits: u64,
    /// Zero when there is no number.
    pub length: usize,
    pub out_of_range: bool,
}

const NO_NUMBER: Parsed = Parsed { bits: 0, length: 0, out_of_range: false };

pub const FUNCTIONS: &[Function] = &[
    ("strtol", 15, |call| convert_integer(call, true)),
    ("strtoul", 15, |call| convert_integer(call, false)),
    ("strtod", 60, |call| convert(call, |text| real(text, false))),
    ("strtof", 60, |call| convert(call, |text| real(text, true))),
];

pub fn is_space(byte: u8) -> bool {
    byte == b' ' || (b'\t'..=b'\r').contains(&byte)
}

fn convert_integer(call: &mut Call, signed: bool) -> Outcome {
    match call.int(2) {
        base @ (0 | 2..=36) => convert(call, |text| integer(text, base as u32, signed)),
        _ => call.fail(Errno::Invalid, 0),
    }
}

fn convert(call: &mut Call, parse: impl Fn(&[u8]) -> Parsed) -> Result<u64, Fault> {
    let start = call.argument(0);
    let first = start.wrapping_add(call.read_until(start, u64::MAX, |byte| !is_space(byte))?.len() as u64);
    let word =
        call.read_until(first, u64::MAX, |byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(&byte))?;
    let parsed = parse(&word);
    if call.argument(1) != 0 {
        let end = if parsed.length == 0 { start } else { first.wrapping_add(parsed.length as u64) };
        call.write(call.argument(1), &end.to_le_bytes())?;
    }
    if parsed.out_of_range { call.fail(Errno::Range, parsed.bits) } else { Ok(parsed.bits) }
}

/// Whether there is a minus sign, and what follows any sign.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn digits(text: &[u8], base: u32) -> impl Iterator<Item = u32> {
    text.iter().map_while(move |&byte| char::from(byte).to_digit(base))
}

fn starts_with(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

/// A `long` or `unsigned long`. Base 0 goes by the prefix, as C does.
pub fn integer(text: &[u8], base: u32, signed: bool) -> Parsed {
    let (negative, unsigned) = split_sign(text);
    let has_prefix = starts_with(unsigned, "0x") && digits(&unsigned[2..], 16).next().is_some();
    let (base, body) = match base {
        0 | 16 if has_prefix => (16, &unsigned[2..]),
        0 => (if starts_with(unsigned, "0") { 8 } else { 10 }, unsigned),
        _ => (base, unsigned),
    };
    let count = digits(body, base).count();
    if count == 0 {
        return NO_NUMBER;
    }
    let magnitude = digits(body, base)
        .try_fold(0u64, |value, digit| value.checked_mul(base.into())?.checked_add(digit.into()));
    let limit = if signed { i64::MAX as u64 + u64::from(negative) } else { u64::MAX };
    let fitting = magnitude.filter(|&magnitude| magnitude <= limit);
    Parsed {
        bits: fitting.map_or(limit, |magnitude| if negative { magnitude.wrapping_neg() } else { magnitude }),
        length: text.len() - body.len() + count,
        out_of_range: fitting.is_none(),
    }
}

/// The parts of a finite number without its sign or prefix.
struct Numeral<'a> {
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i64,
    length: usize,
}

impl<'a> Numeral<'a> {
    fn read(text: &'a [u8], base: u32, exponent_mark: &str) -> Option<Self> {
        let (whole, rest) = text.split_at(digits(text, base).count());
        let rest = rest
            .strip_prefix(b".")
            .map_or((&rest[..0], rest), |rest| rest.split_at(digits(rest, base).count()));
        let (fraction, rest) = rest;
        let exponent =
            if starts_with(rest, exponent_mark) { integer(&rest[1..], 10, true) } else { NO_NUMBER };
        let length = text.len() - rest.len() + if exponent.length > 0 { exponent.length + 1 } else { 0 };
        (whole.len() + fraction.len() > 0).then_some(Self {
            whole,
            fraction,
            exponent: exponent.bits as i64,
            length,
        })
    }

    fn is_zero(&self) -> bool {
        self.whole.iter().chain(self.fraction).all(|&digit| digit == b'0')
    }

    fn hexadecimal_value(&self) -> f64 {
        let mut mantissa = 0u64;
        let mut exponent = self.exponent.saturating_sub(4 * self.fraction.len() as i64);
        for digit in digits(self.whole, 16).chain(digits(self.fraction, 16)) {
            if mantissa >> 60 == 0 {
                mantissa = mantissa << 4 | u64::from(digit);
            } else {
                // Dropped digits still decide a tie.
                mantissa |= u64::from(digit != 0);
                exponent = exponent.saturating_add(4);
            }
        }
        libm::ldexp(mantissa as f64, exponent.clamp(-5000, 5000) as i32)
    }
}

/// A `double`, or a `float` if `single`.
pub fn real(text: &[u8], single: bool) -> Parsed {
    let (negative, body) = split_sign(text);
    let words = [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    let hexadecimal = if starts_with(body, "0x") { Numeral::read(&body[2..], 16, "p") } else { None };
    let (value, length, has_range) =
        if let Some((word, value)) = words.iter().find(|word| starts_with(body, word.0)) {
            (*value, word.len(), false)
        } else if let Some(numeral) = hexadecimal {
            (numeral.hexadecimal_value(), numeral.length + 2, !numeral.is_zero())
        } else if let Some(numeral) = Numeral::read(body, 10, "e") {
            let spelling = String::from_utf8_lossy(&body[..numeral.length]);
            let value = if single { spelling.parse::<f32>().map(f64::from) } else { spelling.parse() };
            (value.unwrap_or(0.0), numeral.length, !numeral.is_zero())
        } else {
            return NO_NUMBER;
        };
    let value = if negative { -value } else { value };
    let (bits, is_normal) = match single {
        true => ((value as f32).to_bits().into(), (value as f32).is_normal()),
        false => (value.to_bits(), value.is_normal()),
    };
    Parsed { bits, length: text.len() - body.len() + length, out_of_range: has_range && !is_normal }
}
