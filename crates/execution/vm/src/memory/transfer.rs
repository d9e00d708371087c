//! Reading, writing, copying and filling, in any space.
//!
//! An `Err` whose fault is not fatal means that the operation was carried out all the same.

use super::contents::are_equal;
use super::{Access, Accessor, Allocation, Memory, PAGE, offset_of, window_of};
use crate::Fault;

/// What one stray byte takes in its table.
const STRAY_COST: usize = 32;

impl Memory {
    pub fn read(&self, address: u64, into: &mut [u8]) -> Result<(), Fault> {
        let verdict = self.admit(address, into.len() as u64, false)?;
        self.note_read(address, into.len() as u64);
        self.read_anywhere(address, into);
        verdict
    }

    pub fn write(&mut self, address: u64, from: &[u8]) -> Result<(), Fault> {
        let verdict = self.admit(address, from.len() as u64, true)?;
        self.version += 1;
        self.mark_known(address, from.len() as u64);
        self.note_write(address, from.len() as u64);
        self.write_anywhere(address, from)?;
        verdict
    }

    /// For bytes that no loop can be waiting for: the version stays.
    pub fn write_unnoticed(&mut self, address: u64, from: &[u8]) -> Result<(), Fault> {
        let version = self.version;
        self.write(address, from).map(|()| self.version = version)
    }

    /// As `memmove`.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        let verdict = self.admit(from, bytes, false)?.and(self.admit(to, bytes, true)?);
        self.version += 1;
        let unknown = self.unknown_parts(from, bytes);
        self.mark_known(to, bytes);
        let backwards = to.wrapping_sub(from) < bytes;
        let (head, pages) = whole_pages(to, bytes);
        if verdict.is_ok() && !backwards && pages > 0 && to % PAGE == from % PAGE {
            let tail = head + pages * PAGE;
            self.copy_bytes(to, from, head, false)?;
            self.share_pages(to + head, from + head, pages);
            self.copy_bytes(to + tail, from + tail, bytes - tail, false)?;
        } else if let Some(byte) = self.only_byte(from).filter(|_| verdict.is_ok()) {
            self.fill(to, byte, bytes)?;
        } else {
            self.copy_bytes(to, from, bytes, backwards)?;
        }
        unknown.iter().for_each(|part| self.mark_unknown(to + part.start, part.end - part.start));
        self.note_copy(to, from, bytes);
        verdict
    }

    pub fn fill(&mut self, to: u64, byte: u8, bytes: u64) -> Result<(), Fault> {
        let verdict = self.admit(to, bytes, true)?;
        self.version += 1;
        self.mark_known(to, bytes);
        self.note_write(to, bytes);
        if self.only_byte(to) == Some(byte) && verdict.is_ok() {
            return verdict;
        }
        let page = self.store.uniform(byte);
        let mut done = 0;
        while done < bytes {
            let address = to.wrapping_add(done);
            let left = bytes - done;
            let mut length = left.min(PAGE - address % PAGE);
            let remaining = self.remaining(address);
            let allocation =
                self.allocations.get_mut(window_of(address) as usize).filter(|_| remaining >= length);
            match allocation.and_then(|allocation| allocation.contents.paged_mut()) {
                Some(paged) if offset_of(address) == 0 && left >= remaining => {
                    paged.set_all(page.clone(), &mut self.store);
                    length = remaining;
                }
                Some(paged) if length == PAGE => {
                    paged.set_page((offset_of(address) / PAGE) as usize, &page, &mut self.store);
                }
                _ => self.write_anywhere(address, &page[..length as usize])?,
            }
            done += length;
        }
        verdict
    }

    /// The bytes up to the first zero. A string that runs to the end of its buffer ends there.
    pub fn read_c_string(&self, address: u64) -> Result<Vec<u8>, Fault> {
        self.admit(address, 1, false)??;
        let mut text = Vec::new();
        loop {
            let chunk = self.chunk(address + text.len() as u64);
            let end = chunk.iter().position(|&byte| byte == 0);
            text.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            if end.is_some() || chunk.is_empty() {
                self.note_read(address, text.len() as u64 + 1);
                return Ok(text);
            }
        }
    }

    /// Roughly how many bytes a copy has to move. Pages that were never written need none, and those that it
    /// can share only their addresses.
    pub fn moved_bytes(&self, to: u64, from: u64, bytes: u64) -> u64 {
        const PER_SHARED_PAGE: u64 = 64;
        let start = offset_of(from);
        let bytes = bytes.min(self.remaining(from));
        let paged = self.live(from).and_then(|allocation| allocation.contents.paged());
        let written = paged.map_or(bytes, |paged| paged.reach().saturating_sub(start).min(bytes));
        let shared = if to % PAGE == from % PAGE { whole_pages(to, written).1 } else { 0 };
        written - shared * (PAGE - PER_SHARED_PAGE)
    }

    /// Sorts a verdict into faults that stop the operation and those reported after it.
    fn admit(&self, address: u64, bytes: u64, write: bool) -> Result<Result<(), Fault>, Fault> {
        if bytes <= self.remaining(address) {
            return Ok(Ok(()));
        }
        match self.check(Access { by: Accessor::Runtime, address, bytes, write }) {
            Err(fault) if fault.fatal => Err(fault),
            verdict => Ok(verdict),
        }
    }

    fn live(&self, address: u64) -> Option<&Allocation> {
        self.allocations.get(window_of(address) as usize).filter(|allocation| allocation.live)
    }

    /// How many bytes of a live allocation there are from `address` on.
    fn remaining(&self, address: u64) -> u64 {
        self.live(address).map_or(0, |allocation| allocation.bytes.saturating_sub(offset_of(address)))
    }

    /// The bytes from `address` to the end of its page or allocation.
    #[inline]
    pub(super) fn chunk(&self, address: u64) -> &[u8] {
        self.live(address).map_or(&[], |allocation| allocation.reader().chunk(offset_of(address)))
    }

    /// The one value of all the bytes in the allocation of `address`, if it is known to have one.
    fn only_byte(&self, address: u64) -> Option<u8> {
        Some(self.live(address)?.contents.paged()?.only_page()?[0])
    }

    pub(crate) fn read_anywhere(&self, mut address: u64, mut into: &mut [u8]) {
        while !into.is_empty() {
            let chunk = self.chunk(address);
            let length = chunk.len().clamp(1, into.len());
            if chunk.is_empty() {
                into[0] = self.strays.get(&address).copied().unwrap_or(0);
            } else {
                into[..length].copy_from_slice(&chunk[..length]);
            }
            into = &mut into[length..];
            address = address.wrapping_add(length as u64);
        }
    }

    pub(crate) fn write_anywhere(&mut self, mut address: u64, mut from: &[u8]) -> Result<(), Fault> {
        while !from.is_empty() {
            let length = self.chunk(address).len().min(from.len());
            if length == 0 {
                if self.strays.insert(address, from[0]).is_none() {
                    self.store.claim(STRAY_COST)?;
                }
            } else if !are_equal(&self.chunk(address)[..length], &from[..length]) {
                let Allocation { contents, bytes, .. } = &mut self.allocations[window_of(address) as usize];
                contents.chunk_mut(offset_of(address), *bytes, &mut self.store)?[..length]
                    .copy_from_slice(&from[..length]);
            }
            from = &from[length.max(1)..];
            address = address.wrapping_add(length.max(1) as u64);
        }
        Ok(())
    }

    fn copy_bytes(&mut self, to: u64, from: u64, bytes: u64, backwards: bool) -> Result<(), Fault> {
        const SHORT: u64 = 64;
        let mut short = [0; SHORT as usize];
        let mut long = Vec::new();
        if bytes > SHORT {
            long.resize(bytes.min(PAGE) as usize, 0);
        }
        let buffer: &mut [u8] = if bytes > SHORT { &mut long } else { &mut short };
        let mut done = 0;
        while done < bytes {
            let length = (bytes - done).min(PAGE);
            let start = if backwards { bytes - done - length } else { done };
            self.read_anywhere(from.wrapping_add(start), &mut buffer[..length as usize]);
            self.write_anywhere(to.wrapping_add(start), &buffer[..length as usize])?;
            done += length;
        }
        Ok(())
    }

    /// Copies whole pages, in bounds, by sharing them.
    fn share_pages(&mut self, to: u64, from: u64, pages: u64) {
        let source = self.only_byte(from);
        if source.is_some() && source == self.only_byte(to) {
            return;
        }
        let target = window_of(to) as usize;
        let origin = window_of(from) as usize;
        for index in 0..pages {
            let to = to + index * PAGE;
            let from = from + index * PAGE;
            let page = self.allocations[origin].contents.paged();
            let page = page.map(|paged| paged.page((offset_of(from) / PAGE) as usize).clone());
            match (page, self.allocations[target].contents.paged_mut()) {
                (Some(page), Some(paged)) => {
                    paged.set_page((offset_of(to) / PAGE) as usize, &page, &mut self.store)
                }
                _ => unreachable!("only paged allocations have whole pages"),
            }
        }
    }
}

/// The bytes of a range that come before its first page boundary, and the whole pages after that.
/// A lone page does not count, as it may be an allocation that is not paged.
fn whole_pages(address: u64, bytes: u64) -> (u64, u64) {
    let head = (address.wrapping_neg() % PAGE).min(bytes);
    (head, if bytes > PAGE { (bytes - head) / PAGE } else { 0 })
}
