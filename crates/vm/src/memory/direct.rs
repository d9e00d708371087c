//! The interpreters' way to memory. Each quick path gives `None` where it is not sure, and the
//! checked path then decides.

use super::contents::Contents;
use super::{Access, Accessor, Memory, Space, offset_of, window_of};
use crate::Fault;
use crate::scalar::Bus;

/// The bytes of one allocation or shared variable, which may be read.
#[derive(Clone, Copy)]
pub(crate) enum Reader<'a> {
    Flat(&'a [u8]),
    Paged(&'a Contents, u64),
}

/// As [`Reader`], for writing.
pub(crate) enum Writer<'a> {
    Flat(&'a mut [u8]),
    Paged(&'a mut Contents),
}

impl<'a> Reader<'a> {
    /// The bytes from `offset` to the end of its page or of the allocation.
    #[inline(always)]
    pub fn chunk(self, offset: u64) -> &'a [u8] {
        match self {
            Self::Flat(bytes) if offset < bytes.len() as u64 => &bytes[offset as usize..],
            Self::Paged(contents, size) if offset < size => {
                let chunk = contents.chunk(offset);
                &chunk[..(size - offset).min(chunk.len() as u64) as usize]
            }
            _ => &[],
        }
    }

    /// The element at `offset`, if that is aligned and in bounds.
    #[inline(always)]
    pub fn element<const SIZE: usize>(self, offset: u64) -> Option<&'a [u8; SIZE]> {
        self.chunk(offset).first_chunk().filter(|_| offset.is_multiple_of(SIZE as u64))
    }
}

impl Writer<'_> {
    /// As [`Reader::chunk`], but empty for a page that has yet to be written.
    #[inline(always)]
    pub fn chunk(&mut self, offset: u64) -> &mut [u8] {
        match self {
            Self::Flat(bytes) if offset < bytes.len() as u64 => &mut bytes[offset as usize..],
            Self::Paged(contents) if window_of(offset) == 0 => {
                contents.owned_chunk(offset).unwrap_or_default()
            }
            _ => &mut [],
        }
    }

    #[inline(always)]
    pub fn element<const SIZE: usize>(&mut self, offset: u64) -> Option<&mut [u8; SIZE]> {
        self.chunk(offset).first_chunk_mut().filter(|_| offset.is_multiple_of(SIZE as u64))
    }
}

/// Memory as host code sees it.
impl Bus for Memory {
    #[inline(always)]
    fn load<const SIZE: usize>(&self, address: u64) -> Option<u64> {
        let allocation = self.allocations.get(window_of(address) as usize).filter(|it| it.open_to_host)?;
        if offset_of(address) + SIZE as u64 > allocation.bytes {
            return None;
        }
        let mut bytes = [0; 8];
        bytes[..SIZE].copy_from_slice(allocation.contents.chunk(offset_of(address)).first_chunk::<SIZE>()?);
        Some(u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    fn store<const SIZE: usize>(&mut self, address: u64, value: u64) -> Option<()> {
        let allocation = self.allocations.get_mut(window_of(address) as usize);
        let allocation = allocation.filter(|it| it.open_to_host && it.space != Space::ReadOnly)?;
        let bytes = allocation.contents.owned_chunk(offset_of(address))?.first_chunk_mut::<SIZE>()?;
        bytes.copy_from_slice(&value.to_le_bytes()[..SIZE]);
        Some(())
    }
}

impl Memory {
    /// The space of the live allocation in a window, if a kernel may touch all of it.
    #[inline]
    pub(crate) fn open_to_device(&self, window: u32, device: u32, write: bool) -> Option<Space> {
        let allocation = self.allocations.get(window as usize).filter(|it| it.live)?;
        let open = self.reaches(Accessor::Device(device), allocation.space, write)
            && (allocation.space != Space::Pinned || self.parts.is_empty());
        open.then_some(allocation.space)
    }

    /// Only for a window that is [`Self::open_to_device`].
    #[inline]
    pub(crate) fn reader(&self, window: u32) -> Reader<'_> {
        let allocation = &self.allocations[window as usize];
        match &allocation.contents {
            Contents::Small(bytes) if !bytes.is_empty() => Reader::Flat(bytes),
            contents => Reader::Paged(contents, allocation.bytes),
        }
    }

    /// Only for a window that is [`Self::open_to_device`].
    #[inline]
    pub(crate) fn writer(&mut self, window: u32) -> Writer<'_> {
        match &mut self.allocations[window as usize].contents {
            Contents::Small(bytes) => Writer::Flat(bytes),
            contents => Writer::Paged(contents),
        }
    }

    /// Up to eight bytes at any address, with no checks.
    pub(crate) fn peek(&self, address: u64, size: u8) -> u64 {
        let chunk = self.chunk(address);
        if chunk.len() >= size.into() {
            return little_endian(chunk, size);
        }
        let mut bytes = [0; 8];
        self.read_anywhere(address, &mut bytes[..size.into()]);
        u64::from_le_bytes(bytes)
    }

    /// As [`Self::peek`], unless the access breaks a rule.
    pub(crate) fn peek_as(&self, by: Accessor, address: u64, size: u8, write: bool) -> Option<u64> {
        self.check(Access { by, address, bytes: size.into(), write }).ok().map(|()| self.peek(address, size))
    }

    /// Writes up to eight bytes at any address, with no checks. The page is held even if they
    /// change nothing, so that the next store takes the quick path.
    pub(crate) fn poke(&mut self, address: u64, size: u8, value: u64) -> Result<(), Fault> {
        let allocation = self.allocations.get_mut(window_of(address) as usize);
        if let Some(allocation) = allocation.filter(|it| it.live && offset_of(address) < it.bytes) {
            let chunk =
                allocation.contents.chunk_mut(offset_of(address), allocation.bytes, &mut self.store)?;
            if let Some(bytes) = chunk.first_chunk_mut::<8>() {
                let kept = u64::from_le_bytes(*bytes) & !low_bytes(size);
                *bytes = (kept | value & low_bytes(size)).to_le_bytes();
                return Ok(());
            }
        }
        self.write_anywhere(address, &value.to_le_bytes()[..size.into()])
    }
}

/// The number in the first `size` bytes.
#[inline]
pub(crate) fn little_endian(bytes: &[u8], size: u8) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word) & low_bytes(size),
        None => bytes[..size.into()].iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

fn low_bytes(count: u8) -> u64 {
    u64::MAX >> (64 - 8 * count)
}
