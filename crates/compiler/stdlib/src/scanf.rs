//! The conversions of `scanf`.

use crate::numbers::{self, is_space};
use crate::printf::{take_number, take_size};

#[derive(Default)]
pub struct Scanned {
    /// The bytes to store through each pointer in turn.
    pub values: Vec<Vec<u8>>,
    /// What the C function returns.
    pub result: i32,
    pub consumed: usize,
    /// Whether it tried to read past the end.
    pub reached_end: bool,
}

enum Stop {
    EndOfInput,
    Mismatch,
}

pub fn scan(mut format: &[u8], input: &[u8]) -> Scanned {
    let mut scanner = Scanner { input, scanned: Scanned::default() };
    while let Some(&first) = format.split_off_first() {
        let step = match first {
            b'%' => scanner.conversion(&mut format),
            _ if is_space(first) => {
                scanner.skip_spaces();
                Ok(())
            }
            _ => scanner.literal(first),
        };
        match step {
            Ok(()) => continue,
            Err(Stop::EndOfInput) if scanner.scanned.result == 0 => scanner.scanned.result = -1,
            Err(_) => {}
        }
        break;
    }
    scanner.scanned
}

struct Scanner<'a> {
    input: &'a [u8],
    scanned: Scanned,
}

impl<'a> Scanner<'a> {
    /// The next `most` bytes or fewer, of which there must be some.
    fn ahead(&mut self, most: usize) -> Result<&'a [u8], Stop> {
        self.scanned.reached_end |= self.input.is_empty();
        Some(&self.input[..most.min(self.input.len())])
            .filter(|ahead| !ahead.is_empty())
            .ok_or(Stop::EndOfInput)
    }

    /// Finding the end of a field shorter than `most` means looking at the byte after it.
    fn take(&mut self, length: usize, most: usize) -> &'a [u8] {
        let (taken, rest) = self.input.split_at(length);
        self.input = rest;
        self.scanned.consumed += length;
        self.scanned.reached_end |= rest.is_empty() && length < most;
        taken
    }

    fn skip_spaces(&mut self) {
        self.take(self.input.iter().take_while(|&&byte| is_space(byte)).count(), usize::MAX);
    }

    fn literal(&mut self, expected: u8) -> Result<(), Stop> {
        self.run(1, |byte| byte == expected).map(drop)
    }

    fn run(&mut self, most: usize, accepts: impl Fn(u8) -> bool) -> Result<Vec<u8>, Stop> {
        match self.ahead(most)?.iter().take_while(|&&byte| accepts(byte)).count() {
            0 => Err(Stop::Mismatch),
            length => Ok(self.take(length, most).to_vec()),
        }
    }

    fn string(&mut self, most: usize, accepts: impl Fn(u8) -> bool) -> Result<Vec<u8>, Stop> {
        let mut text = self.run(most, accepts)?;
        text.push(0);
        Ok(text)
    }

    fn number(
        &mut self,
        most: usize,
        bytes: usize,
        parse: impl Fn(&[u8]) -> numbers::Parsed,
    ) -> Result<Vec<u8>, Stop> {
        let parsed = parse(self.ahead(most)?);
        if parsed.length == 0 {
            return Err(Stop::Mismatch);
        }
        self.take(parsed.length, most);
        Ok(parsed.bits.to_le_bytes()[..bytes].to_vec())
    }

    fn conversion(&mut self, format: &mut &[u8]) -> Result<(), Stop> {
        let stored = !take_mark(format, b'*');
        let width = Some(take_number(format)).filter(|&width| width > 0);
        let most = width.unwrap_or(usize::MAX);
        let bytes = take_size(format);
        let letter = *format.split_off_first().ok_or(Stop::Mismatch)?;
        if !b"c[n".contains(&letter) {
            self.skip_spaces();
        }
        let value = match letter.to_ascii_lowercase() {
            b'%' => return self.literal(b'%'),
            b'n' => (self.scanned.consumed as u64).to_le_bytes()[..bytes].to_vec(),
            b'c' => self.run(width.unwrap_or(1), |_| true)?,
            b's' => self.string(most, |byte| !is_space(byte))?,
            b'[' => {
                let set = take_set(format)?;
                self.string(most, |byte| set[usize::from(byte)])?
            }
            b'd' => self.number(most, bytes, |text| numbers::integer(text, 10, true))?,
            b'i' => self.number(most, bytes, |text| numbers::integer(text, 0, true))?,
            b'u' => self.number(most, bytes, |text| numbers::integer(text, 10, false))?,
            b'o' => self.number(most, bytes, |text| numbers::integer(text, 8, false))?,
            b'x' => self.number(most, bytes, |text| numbers::integer(text, 16, false))?,
            b'p' => self.number(most, 8, |text| numbers::integer(text, 16, false))?,
            b'a' | b'e' | b'f' | b'g' => {
                self.number(most, bytes.max(4), |text| numbers::real(text, bytes < 8))?
            }
            _ => return Err(Stop::Mismatch),
        };
        if stored {
            self.scanned.values.push(value);
            self.scanned.result += i32::from(letter != b'n');
        }
        Ok(())
    }
}

fn take_mark(format: &mut &[u8], mark: u8) -> bool {
    format.strip_prefix(&[mark]).map(|rest| *format = rest).is_some()
}

/// The bytes that the rest of a `%[...]` accepts.
fn take_set(format: &mut &[u8]) -> Result<[bool; 256], Stop> {
    let inverted = take_mark(format, b'^');
    // A bracket in the first place is a member.
    let end = 1 + format.iter().skip(1).position(|&byte| byte == b']').ok_or(Stop::Mismatch)?;
    let mut members = &format[..end];
    *format = &format[end + 1..];
    let mut set = [inverted; 256];
    loop {
        let (low, high, rest) = match *members {
            [low, b'-', high, ref rest @ ..] if low <= high => (low, high, rest),
            [only, ref rest @ ..] => (only, only, rest),
            [] => return Ok(set),
        };
        set[usize::from(low)..=usize::from(high)].fill(!inverted);
        members = rest;
    }
}
