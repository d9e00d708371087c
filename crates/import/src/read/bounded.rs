//! A file's content, unpacked, and refused as soon as there is too much of it.

use crate::error::MAX_PACKING;
use crate::{Error, MAX_BYTES};
use flate2::read::MultiGzDecoder;
use std::cell::Cell;
use std::io::{self, ErrorKind, Read};
use std::rc::Rc;

/// A small file may be packed however tightly.
const FREE_BYTES: u64 = 16 << 20;

pub fn content<'a>(file: Box<dyn Read + 'a>, is_gzipped: bool) -> impl Read + 'a {
    let packed = Rc::new(Cell::new(0));
    let file = Counted { file, count: packed.clone() };
    let content: Box<dyn Read> =
        if is_gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    Bounded { content, packed, unpacked: 0 }
}

struct Counted<'a> {
    file: Box<dyn Read + 'a>,
    count: Rc<Cell<u64>>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.count.set(self.count.get() + count as u64);
        Ok(count)
    }
}

struct Bounded<'a> {
    content: Box<dyn Read + 'a>,
    packed: Rc<Cell<u64>>,
    unpacked: u64,
}

impl Read for Bounded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.content.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => io::Error::other(Error::CutOff(self.packed.get())),
            ErrorKind::InvalidInput => io::Error::other(Error::DamagedGzip(error.to_string())),
            _ => error,
        })?;
        self.unpacked += count as u64;
        if self.unpacked > FREE_BYTES + self.packed.get() * MAX_PACKING {
            return Err(io::Error::other(Error::GzipBomb));
        }
        if self.unpacked > MAX_BYTES {
            return Err(io::Error::other(Error::TooLarge { most: MAX_BYTES >> 30, unit: "GiB" }));
        }
        Ok(count)
    }
}
