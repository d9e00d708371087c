//! A window onto a long JSON text, from which `serde_json` takes one value at a time.

use crate::Error;
use crate::error::MAX_RECORD_BYTES;
use serde::Deserialize;
use std::io::Read;

const CHUNK_BYTES: usize = 1 << 20;
/// With this much ahead, a number cannot be mistaken for its first digits.
const LOOKAHEAD: usize = 4096;
/// Each string that is mended in a value means parsing that value again.
const MOST_MENDED: usize = 16;

pub struct Json<R> {
    text: R,
    window: Vec<u8>,
    /// The next byte's place in the window, and the window's in the text.
    at: usize,
    offset: u64,
    has_all: bool,
}

/// A value and its length.
pub type Parsed<T> = serde_json::Result<(T, usize)>;

/// The value at the start of `bytes`, which are not blank.
pub fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Parsed<T> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_slice(bytes))?;
    Ok((value, values.byte_offset()))
}

impl<R: Read> Json<R> {
    pub fn new(text: R) -> Self {
        Self { text, window: Vec::new(), at: 0, offset: 0, has_all: false }
    }

    pub fn position(&self) -> u64 {
        self.offset + self.at as u64
    }

    fn extend(&mut self) -> Result<(), Error> {
        self.window.drain(..self.at);
        self.offset += std::mem::take(&mut self.at) as u64;
        Error::unless_within(self.window.len() >> 20, MAX_RECORD_BYTES >> 20, "MiB for one event")?;
        let count = self.text.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut self.window)?;
        self.has_all = count < CHUNK_BYTES;
        // Kineto leaves control characters in names. Between values a space is as good.
        let old = self.window.len() - count;
        self.window[old..].iter_mut().for_each(|byte| *byte = (*byte).max(b' '));
        Ok(())
    }

    /// The next byte that is not blank.
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        loop {
            self.at += self.window[self.at..].iter().take_while(|&&byte| byte == b' ').count();
            if self.has_all || self.window.len() - self.at >= LOOKAHEAD {
                return Ok(self.window.get(self.at).copied());
            }
            self.extend()?;
        }
    }

    /// Passes this mark, if it is next.
    pub fn takes(&mut self, mark: u8) -> Result<bool, Error> {
        let is_next = self.peek()?.ok_or(Error::CutOff(self.position()))? == mark;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    pub fn expect(&mut self, mark: u8) -> Result<(), Error> {
        if self.takes(mark)? {
            return Ok(());
        }
        Err(Error::Json { at: self.position(), problem: format!("expected `{}`", char::from(mark)) })
    }

    /// Calls `item` for each of the items up to `close`. Kineto may leave a comma after the last.
    pub fn each(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while !self.takes(close)? {
            item(self)?;
            if !self.takes(b',')? {
                return self.expect(close);
            }
        }
        Ok(())
    }

    pub fn value<T: for<'a> Deserialize<'a>>(&mut self) -> Result<T, Error> {
        self.borrowed(|bytes| parse(bytes))
    }

    /// For a value that borrows its strings. `parse` is called again if it needs more of the text.
    pub fn borrowed<T>(&mut self, mut parse: impl FnMut(&[u8]) -> Parsed<T>) -> Result<T, Error> {
        self.peek()?;
        let mut mended = 0;
        loop {
            match parse(&self.window[self.at..]) {
                Ok((value, length)) => {
                    self.at += length;
                    return Ok(value);
                }
                Err(error) if !error.is_eof() => {
                    self.mend(&error, mended < MOST_MENDED)?;
                    mended += 1;
                }
                Err(_) if self.has_all => return Err(Error::CutOff(self.offset + self.window.len() as u64)),
                Err(_) => self.extend()?,
            }
        }
    }

    /// On Windows, Kineto writes paths with bare backslashes. Those of the string at fault become slashes.
    fn mend(&mut self, error: &serde_json::Error, may_mend: bool) -> Result<(), Error> {
        let fault = (self.at + error.column().saturating_sub(1)).min(self.window.len());
        let before = self.window[self.at..fault].iter().rposition(|&byte| byte == b'"');
        let rest = &mut self.window[self.at + before.map_or(0, |quote| quote + 1)..];
        let mut strings = rest.split_mut(|&byte| byte == b'"');
        match strings.next().filter(|string| may_mend && error.is_syntax() && string.contains(&b'\\')) {
            Some(string) => string.iter_mut().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'/'),
            None => {
                let text = error.to_string();
                let problem = text.split(" at line ").next().unwrap_or_default().to_owned();
                return Err(Error::Json { at: self.offset + fault as u64, problem });
            }
        }
        Ok(())
    }
}
