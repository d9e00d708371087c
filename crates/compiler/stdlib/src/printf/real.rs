//! The digits of `%f`, `%e`, `%g` and `%a`.

/// No `double` has a digit other than zero further than this after its point.
const EXACT_DIGITS: usize = 1100;

/// `value` has no sign, and `letter` is in lower case. `alternate` is the flag `#`.
pub fn digits(value: f64, letter: u8, precision: Option<usize>, alternate: bool) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let decimals = precision.unwrap_or(6);
    let (mut mantissa, exponent) = match letter {
        b'f' => (fixed(value, decimals), None),
        b'e' => scientific(value, decimals),
        b'g' => general(value, decimals.max(1)),
        _ => hexadecimal(value, precision),
    };
    let has_point = mantissa.contains('.');
    if alternate && !has_point {
        mantissa.push('.');
    } else if !alternate && has_point && (letter == b'g' || (letter == b'a' && precision.is_none())) {
        mantissa.truncate(mantissa.trim_end_matches('0').trim_end_matches('.').len());
    }
    match exponent {
        None => mantissa,
        Some(exponent) if letter == b'a' => format!("{mantissa}p{exponent:+}"),
        Some(exponent) => format!("{mantissa}e{exponent:+03}"),
    }
}

fn fixed(value: f64, decimals: usize) -> String {
    let exact = decimals.min(EXACT_DIGITS);
    format!("{value:.exact$}") + &"0".repeat(decimals - exact)
}

fn scientific(value: f64, decimals: usize) -> (String, Option<i32>) {
    let exact = decimals.min(EXACT_DIGITS);
    let text = format!("{value:.exact$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned() + &"0".repeat(decimals - exact), exponent.parse().ok())
}

fn general(value: f64, significant: usize) -> (String, Option<i32>) {
    match scientific(value, significant - 1) {
        (_, Some(exponent)) if (-4..significant as i32).contains(&exponent) => {
            (fixed(value, (significant as i32 - 1 - exponent) as usize), None)
        }
        scientific => scientific,
    }
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, Option<i32>) {
    const PLACES: usize = 13;
    let stored_exponent = (value.to_bits() >> 52) as i32;
    let fraction = value.to_bits() & ((1 << 52) - 1);
    let exponent = if value == 0.0 { 0 } else { stored_exponent.max(1) - 1023 };
    let mut mantissa = u64::from(stored_exponent != 0) << 52 | fraction;
    let places = precision.unwrap_or(PLACES);
    let exact = places.min(PLACES);
    let dropped = 4 * (PLACES - exact);
    if dropped > 0 {
        // Round to nearest, with ties to even.
        mantissa = (mantissa + (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1)) >> dropped;
    }
    let mut text = format!("{mantissa:0width$x}", width = exact + 1) + &"0".repeat(places - exact);
    if places > 0 {
        text.insert(1, '.');
    }
    (text, Some(exponent))
}
