//! The conversions of `printf`, as glibc writes them.

mod real;

use streamlanes_vm::{Fault, FaultKind, Memory};

use crate::call::too_long;

/// The most that one call may produce.
const LONGEST_RESULT: usize = 32 << 20;

/// Where a format finds its values.
pub(crate) trait Arguments {
    fn next(&mut self) -> Result<u64, Fault>;
    /// At most `most` bytes of the string at `address`.
    fn string(&mut self, address: u64, most: u64) -> Result<Vec<u8>, Fault>;
}

/// The text of a `printf` whose arguments were saved earlier, as a kernel's are.
pub fn format(format: &[u8], arguments: &mut dyn FnMut() -> u64, memory: &Memory) -> Result<Vec<u8>, Fault> {
    struct Saved<'a>(&'a mut dyn FnMut() -> u64, &'a Memory);

    impl Arguments for Saved<'_> {
        fn next(&mut self) -> Result<u64, Fault> {
            Ok(self.0())
        }

        fn string(&mut self, address: u64, most: u64) -> Result<Vec<u8>, Fault> {
            let mut text = self.1.read_c_string(address)?;
            text.truncate(most.min(text.len() as u64) as usize);
            Ok(text)
        }
    }

    expand(format, &mut Saved(arguments, memory))
}

pub(crate) fn expand(mut format: &[u8], arguments: &mut dyn Arguments) -> Result<Vec<u8>, Fault> {
    let mut out = Vec::with_capacity(format.len() + 16);
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        out.extend_from_slice(&format[..start]);
        let mut rest = &format[start + 1..];
        let conversion = Conversion::read(&mut rest, arguments)?;
        if out.len() + conversion.width > LONGEST_RESULT {
            return Err(result_too_long());
        }
        match conversion.field(arguments)? {
            Some(field) => conversion.pad(field, &mut out),
            // glibc prints a conversion that it does not know, unless the format ends within it.
            None if conversion.letter != 0 => {
                out.extend_from_slice(&format[start..format.len() - rest.len()])
            }
            None => {}
        }
        format = rest;
    }
    out.extend_from_slice(format);
    Ok(out)
}

fn result_too_long() -> Fault {
    too_long("the formatted text", LONGEST_RESULT as u64)
}

/// Takes a run of digits off the front of `text`.
pub(crate) fn take_number(text: &mut &[u8]) -> usize {
    let mut number = 0usize;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        number = number.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
        *text = rest;
    }
    number
}

/// Takes a length modifier off the front of `text`, and gives the bytes of its integer type.
pub(crate) fn take_size(text: &mut &[u8]) -> usize {
    let (bytes, letters) = match text {
        [b'h', b'h', ..] => (1, 2),
        [b'h', ..] => (2, 1),
        [b'l', b'l', ..] => (8, 2),
        [b'l' | b'L' | b'q' | b'j' | b'z' | b'Z' | b't', ..] => (8, 1),
        _ => (4, 0),
    };
    *text = &text[letters..];
    bytes
}

#[derive(Default)]
struct Conversion {
    left: bool,
    zeros: bool,
    alternate: bool,
    plus: bool,
    space: bool,
    width: usize,
    precision: Option<usize>,
    integer_bytes: usize,
    letter: u8,
}

/// A converted value. Zeros that pad it go between the prefix and the body.
struct Field {
    prefix: String,
    body: Vec<u8>,
    takes_zeros: bool,
}

impl Field {
    fn text(body: impl Into<Vec<u8>>) -> Self {
        Self { prefix: String::new(), body: body.into(), takes_zeros: false }
    }
}

impl Conversion {
    fn read(text: &mut &[u8], arguments: &mut dyn Arguments) -> Result<Self, Fault> {
        let mut conversion = Self::default();
        while let [flag, rest @ ..] = text {
            match flag {
                b'-' => conversion.left = true,
                b'0' => conversion.zeros = true,
                b'#' => conversion.alternate = true,
                b'+' => conversion.plus = true,
                b' ' => conversion.space = true,
                b'\'' => {}
                _ => break,
            }
            *text = rest;
        }
        let width = Self::amount(text, arguments)?;
        conversion.left |= width < 0;
        conversion.width = width.unsigned_abs() as usize;
        if let Some(rest) = text.strip_prefix(b".") {
            *text = rest;
            conversion.precision = usize::try_from(Self::amount(text, arguments)?).ok();
        }
        conversion.integer_bytes = take_size(text);
        conversion.letter = text.split_off_first().copied().unwrap_or(0);
        Ok(conversion)
    }

    /// A width or a precision.
    fn amount(text: &mut &[u8], arguments: &mut dyn Arguments) -> Result<i32, Fault> {
        if let Some(rest) = text.strip_prefix(b"*") {
            *text = rest;
            return Ok(arguments.next()? as i32);
        }
        Ok(i32::try_from(take_number(text)).unwrap_or(i32::MAX))
    }

    fn field(&self, arguments: &mut dyn Arguments) -> Result<Option<Field>, Fault> {
        if self.letter != b's' && self.precision > Some(LONGEST_RESULT) {
            return Err(result_too_long());
        }
        Ok(Some(match self.letter {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => self.integer(arguments.next()?),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                self.real(f64::from_bits(arguments.next()?))
            }
            b'c' => Field::text([arguments.next()? as u8]),
            b's' => match (arguments.next()?, self.precision.map_or(u64::MAX, |most| most as u64)) {
                (0, most) => Field::text(if most < 6 { "" } else { "(null)" }),
                (address, most) => Field::text(arguments.string(address, most)?),
            },
            b'p' => match arguments.next()? {
                0 => Field::text("(nil)"),
                address => Self { letter: b'x', alternate: true, integer_bytes: 8, ..*self }.integer(address),
            },
            b'%' => Field::text("%"),
            b'n' => return Err(Fault::fatal(FaultKind::BadCall, "the conversion %n is not supported")),
            b'$' => {
                return Err(Fault::fatal(
                    FaultKind::BadCall,
                    "numbered arguments such as %1$d are not supported",
                ));
            }
            _ => return Ok(None),
        }))
    }

    fn sign(&self, negative: bool) -> &'static str {
        match () {
            () if negative => "-",
            () if self.plus => "+",
            () if self.space => " ",
            () => "",
        }
    }

    fn integer(&self, slot: u64) -> Field {
        let unused = 64 - 8 * self.integer_bytes;
        let signed = (slot << unused) as i64 >> unused;
        let unsigned = slot << unused >> unused;
        let marked = |prefix| if self.alternate && unsigned != 0 { prefix } else { "" };
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            _ => (marked("0X"), format!("{unsigned:X}")),
        };
        let digits = digits.trim_start_matches('0');
        let least_zeros = usize::from(self.alternate && self.letter == b'o');
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len()).max(least_zeros);
        let body = ("0".repeat(zeros) + digits).into_bytes();
        Field { prefix: prefix.into(), body, takes_zeros: self.precision.is_none() }
    }

    fn real(&self, value: f64) -> Field {
        let letter = self.letter.to_ascii_lowercase();
        let mut prefix = String::from(self.sign(value.is_sign_negative()));
        if letter == b'a' && value.is_finite() {
            prefix.push_str("0x");
        }
        let mut body = real::digits(value.abs(), letter, self.precision, self.alternate);
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        Field { prefix, body: body.into_bytes(), takes_zeros: value.is_finite() }
    }

    fn pad(&self, field: Field, out: &mut Vec<u8>) {
        let width = if self.letter == b'%' { 0 } else { self.width };
        let gap = width.saturating_sub(field.prefix.len() + field.body.len());
        let (before, zeros, after) = match () {
            () if self.left => (0, 0, gap),
            () if self.zeros && field.takes_zeros => (0, gap, 0),
            () => (gap, 0, 0),
        };
        out.resize(out.len() + before, b' ');
        out.extend_from_slice(field.prefix.as_bytes());
        out.resize(out.len() + zeros, b'0');
        out.extend_from_slice(&field.body);
        out.resize(out.len() + after, b' ');
    }
}
