//! The interpreters' way to memory. Each quick path gives `None` where it is not sure, and the
//! checked path then decides.

use super::contents::Paged;
use super::{Access, Accessor, Allocation, Memory, PAGE, Space, offset_of, window_of};
use crate::Fault;

/// The bytes of one allocation or shared variable, which may be read.
#[derive(Clone, Copy)]
pub(crate) enum Reader<'a> {
    Flat(&'a [u8]),
    Paged(&'a Paged, u64),
}

/// As [`Reader`], for writing.
pub(crate) enum Writer<'a> {
    Flat(&'a mut [u8]),
    Paged(&'a mut Paged),
}

/// The number of the element at an offset. That of a misaligned one is too large for any slice.
#[inline(always)]
fn element_number<const SIZE: usize>(offset: u64) -> Option<usize> {
    usize::try_from(offset.rotate_right(SIZE.ilog2())).ok()
}

#[inline(always)]
fn element_in_page<const SIZE: usize>(offset: u64) -> usize {
    ((offset % PAGE) as u32).rotate_right(SIZE.ilog2()) as usize
}

impl<'a> Reader<'a> {
    pub fn size(self) -> u64 {
        match self {
            Self::Flat(bytes) => bytes.len() as u64,
            Self::Paged(_, size) => size,
        }
    }

    /// The bytes from `offset` to the end of its page or of the allocation.
    #[inline(always)]
    pub fn chunk(self, offset: u64) -> &'a [u8] {
        match self {
            Self::Flat(bytes) if offset < bytes.len() as u64 => &bytes[offset as usize..],
            // A shared page may reach past the end of the allocation.
            Self::Paged(paged, size) if offset < size => {
                let chunk = &paged.page((offset / PAGE) as usize)[(offset % PAGE) as usize..];
                &chunk[..(size - offset).min(chunk.len() as u64) as usize]
            }
            _ => &[],
        }
    }

    /// The element at `offset`, if that is aligned and in bounds.
    #[inline(always)]
    pub fn element<const SIZE: usize>(self, offset: u64) -> Option<&'a [u8; SIZE]> {
        match self {
            Self::Flat(bytes) => bytes.as_chunks().0.get(element_number::<SIZE>(offset)?),
            Self::Paged(paged, size) if offset <= size - SIZE as u64 => {
                paged.page((offset / PAGE) as usize).as_chunks().0.get(element_in_page::<SIZE>(offset))
            }
            Self::Paged(..) => None,
        }
    }
}

impl<'a> Writer<'a> {
    /// As [`Reader::chunk`], but empty for a page that has yet to be written.
    #[inline(always)]
    pub fn into_chunk(self, offset: u64) -> &'a mut [u8] {
        let chunk = match self {
            Self::Flat(bytes) => usize::try_from(offset).ok().and_then(|offset| bytes.get_mut(offset..)),
            Self::Paged(paged) => {
                paged.owned_page(offset).and_then(|page| page.get_mut((offset % PAGE) as usize..))
            }
        };
        chunk.unwrap_or_default()
    }

    #[inline(always)]
    pub fn chunk(&mut self, offset: u64) -> &mut [u8] {
        match self {
            Self::Flat(bytes) => Writer::Flat(bytes).into_chunk(offset),
            Self::Paged(paged) => Writer::Paged(paged).into_chunk(offset),
        }
    }

    #[inline(always)]
    pub fn element<const SIZE: usize>(&mut self, offset: u64) -> Option<&mut [u8; SIZE]> {
        match self {
            Self::Flat(bytes) => bytes.as_chunks_mut().0.get_mut(element_number::<SIZE>(offset)?),
            Self::Paged(paged) => {
                paged.owned_page(offset)?.as_chunks_mut().0.get_mut(element_in_page::<SIZE>(offset))
            }
        }
    }
}

/// Memory as host code sees it.
impl Memory {
    #[inline(always)]
    pub(crate) fn load<const SIZE: usize>(&self, address: u64) -> Option<u64> {
        let allocation = self.allocations.get(window_of(address) as usize).filter(|it| it.open_to_host)?;
        let mut bytes = [0; 8];
        bytes[..SIZE].copy_from_slice(allocation.reader().element::<SIZE>(offset_of(address))?);
        Some(u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    pub(crate) fn store<const SIZE: usize>(&mut self, address: u64, value: u64) -> Option<()> {
        let allocation = self.allocations.get_mut(window_of(address) as usize);
        let allocation = allocation.filter(|it| it.open_to_host && it.space != Space::ReadOnly)?;
        let mut writer = allocation.contents.writer();
        writer.element::<SIZE>(offset_of(address))?.copy_from_slice(&value.to_le_bytes()[..SIZE]);
        Some(())
    }

    /// The size of the allocation in a window, if the host may touch all of it.
    pub(crate) fn open_to_host(&self, window: u32, write: bool) -> Option<u64> {
        let allocation = self.allocations.get(window as usize)?;
        (allocation.open_to_host && !(write && allocation.space == Space::ReadOnly))
            .then_some(allocation.bytes)
    }
}

impl Allocation {
    #[inline(always)]
    pub(super) fn reader(&self) -> Reader<'_> {
        self.contents.reader(self.bytes)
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
        self.allocations[window as usize].reader()
    }

    /// Only for a window that is [`Self::open_to_device`].
    #[inline]
    pub(crate) fn writer(&mut self, window: u32) -> Writer<'_> {
        self.allocations[window as usize].contents.writer()
    }

    /// The bytes from an address to the end of its page, in an allocation that is open.
    pub(crate) fn page(&mut self, address: u64, write: bool) -> Option<*const [u8]> {
        match write {
            true => self.hold(address).ok().map(|bytes| std::ptr::from_mut(bytes).cast_const()),
            false => Some(self.reader(window_of(address)).chunk(offset_of(address))),
        }
    }

    /// Up to eight bytes at any address, with no checks.
    pub(crate) fn peek(&self, address: u64, size: u8) -> u64 {
        self.note_read(address, size.into());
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

    /// Makes the page of an address ready for the quick path's writes, and gives it from there on.
    pub(crate) fn hold(&mut self, address: u64) -> Result<&mut [u8], Fault> {
        let allocation = self.allocations.get_mut(window_of(address) as usize);
        match allocation.filter(|it| it.live && offset_of(address) < it.bytes) {
            Some(it) => it.contents.chunk_mut(offset_of(address), it.bytes, &mut self.store),
            None => Ok(&mut []),
        }
    }

    /// Writes up to eight bytes at any address, with no checks.
    pub(crate) fn poke(&mut self, address: u64, size: u8, value: u64) -> Result<(), Fault> {
        self.note_store(address, size.into());
        let Some(bytes) = self.hold(address)?.first_chunk_mut::<8>() else {
            return self.write_anywhere(address, &value.to_le_bytes()[..size.into()]);
        };
        *bytes = (u64::from_le_bytes(*bytes) & !low_bytes(size) | value & low_bytes(size)).to_le_bytes();
        Ok(())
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
