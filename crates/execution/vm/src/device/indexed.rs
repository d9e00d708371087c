//! Accesses to `array[index]` with any index in each lane. One check of the least and the greatest
//! stands for all, and the offsets then take 32 bits.

use super::Run;
use super::mask::{Mask, WARP, Warp, bits};
use super::moves::{decode, encode, read, write};
use super::pools::Lane;
use super::simd::{Scaling, follow_on, scale_indices};
use super::traffic::{Addresses, Home, Request};
use crate::code::{Addressing, Register};
use crate::memory::{PAGE, Paged, Reader, Writer, window_base, window_of};

/// With fewer running lanes than this, a warp's loads are done only for them.
const FEW_LANES: u32 = 16;
const NEAR_PAGES: usize = 64;

/// The offsets in [`super::Kernel::offsets`], which are aligned and in bounds for whole warps.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    /// The address of the buffer.
    pub base: u64,
    /// The least and the greatest.
    pub extent: [u32; 2],
}

impl Indexed {
    /// The start of the page that holds them all, if one does.
    fn only_page(self) -> Option<u32> {
        let [first, last] = self.extent.map(|offset| offset - offset % PAGE as u32);
        (first == last).then_some(first)
    }
}

impl Run<'_> {
    #[inline(never)]
    pub(super) fn request_indexed(
        &mut self,
        addressing: Addressing,
        [base, index]: [Register; 2],
        write: bool,
    ) -> Option<Request> {
        let base = self.registers.uniform(base).filter(|_| !self.registers.is_wide(index))?;
        let first_index = self.lane(index, self.mask.first_lane());
        let first = addressing.address(base, first_index);
        let (home, buffer) = (self.home(window_of(first), write), window_base(window_of(first)));
        let room = match home {
            Home::Shared(start, end) => (end - start) as u64,
            Home::Global(_) => self.memory.reader(window_of(first)).size(),
            Home::Local | Home::Doubtful => return None,
        };
        let source = self.registers.source(index, self.geometry);
        let (origin, pool) = (addressing.address(base, 0) as u32, u32::pool(&self.registers.pools));
        let bias = u32::from(addressing.signed) << 31;
        let scaling = Scaling { bias, filler: first_index as u32, scale: addressing.scale, origin };
        let [least, greatest] = scale_indices((pool, source), &self.mask, scaling, &mut self.kernel.offsets)
            .map(|index| addressing.address(base, (index ^ bias).into()).wrapping_sub(buffer));
        let size = u64::from(addressing.size);
        let fits = least <= greatest && greatest <= room.min(u32::MAX.into()).checked_sub(size)?;
        let addresses = Addresses::Indexed(Indexed { base: buffer, extent: [least as u32, greatest as u32] });
        (fits && (least | u64::from(addressing.scale)).is_multiple_of(size)).then_some(Request {
            addresses,
            first,
            home,
        })
    }
}

#[inline(never)]
pub(super) fn gather<'a, L: Lane, const SIZE: usize>(
    reader: Reader<'a>,
    (indexed, offsets): (Indexed, &[Warp<u32>]),
    mask: &Mask,
    values: &mut [Warp<L>],
) {
    let number = |offset: u32| offset as usize / SIZE;
    // Each kind of buffer gets a loop of its own.
    let Reader::Paged(paged, _) = reader else {
        let elements = reader.chunk(0).as_chunks::<SIZE>().0;
        return gather_by(reader, offsets, mask, values, |offset| &elements[number(offset)]);
    };
    let in_page = |page: &'a [u8], offset: u32| &page.as_chunks::<SIZE>().0[number(offset % PAGE as u32)];
    match near_pages(paged, indexed.extent, mask) {
        Some(ref pages) => {
            gather_by(reader, offsets, mask, values, |at| in_page(pages[page_of(at) % NEAR_PAGES], at))
        }
        None => gather_by(reader, offsets, mask, values, |at| in_page(paged.page(page_of(at)), at)),
    }
}

#[inline(always)]
fn page_of(offset: u32) -> usize {
    offset as usize / PAGE as usize
}

/// The pages of an extent, by the low bits of their numbers. Their fixed size spares each lane its checks.
#[inline(always)]
fn near_pages<'a>(
    paged: &'a Paged,
    extent: [u32; 2],
    mask: &Mask,
) -> Option<[&'a [u8; PAGE as usize]; NEAR_PAGES]> {
    let [first, last] = extent.map(page_of);
    if last - first >= NEAR_PAGES.min(4 * mask.warp_count() as usize) {
        return None;
    }
    let mut pages = [paged.page(last).first_chunk()?; NEAR_PAGES];
    for number in first..last {
        pages[number % NEAR_PAGES] = paged.page(number).first_chunk()?;
    }
    Some(pages)
}

#[inline(always)]
fn gather_by<'a, L: Lane, const SIZE: usize>(
    reader: Reader,
    offsets: &[Warp<u32>],
    mask: &Mask,
    values: &mut [Warp<L>],
    element: impl Fn(u32) -> &'a [u8; SIZE],
) {
    for warp in mask.warps() {
        let (offsets, values, lanes) = (&offsets[warp], &mut values[warp], mask.in_warp(warp));
        if follow_on(offsets, SIZE as u32)
            && let Some(row) = reader.chunk(offsets[0].into()).as_chunks::<SIZE>().0.first_chunk::<WARP>()
        {
            read(values, row);
        } else if lanes.count_ones() < FEW_LANES {
            bits(lanes).for_each(|lane| values[lane] = decode(element(offsets[lane])));
        } else {
            (0..WARP).for_each(|lane| values[lane] = decode(element(offsets[lane])));
        }
    }
}

impl Writer<'_> {
    /// Stores a warp's values, and gives the lanes whose page has yet to be written.
    #[inline(always)]
    pub(super) fn scatter<L: Lane, const SIZE: usize>(
        &mut self,
        lanes: u32,
        (indexed, offsets): (Indexed, &Warp<u32>),
        values: &Warp<L>,
    ) -> u32 {
        if lanes == u32::MAX
            && follow_on(offsets, SIZE as u32)
            && let Some(row) =
                self.chunk(offsets[0].into()).as_chunks_mut::<SIZE>().0.first_chunk_mut::<WARP>()
        {
            write(row, values);
            return 0;
        }
        self.each_indexed::<SIZE>(lanes, (indexed, offsets), |lane, element| *element = encode(values[lane]))
    }

    /// As [`Self::each_element`].
    #[inline(always)]
    pub(super) fn each_indexed<const SIZE: usize>(
        &mut self,
        lanes: u32,
        (indexed, offsets): (Indexed, &Warp<u32>),
        mut visit: impl FnMut(usize, &mut [u8; SIZE]),
    ) -> u32 {
        let Some(start) = indexed.only_page().or(matches!(self, Self::Flat(_)).then_some(0)) else {
            return self.each_element(lanes, |lane| offsets[lane].into(), visit);
        };
        let Some(bytes) = self.chunk(start.into()).get_mut(..(indexed.extent[1] - start) as usize + SIZE)
        else {
            return lanes;
        };
        let mut step = |lane: usize| {
            // SAFETY: all offsets lie within the extent, and so does `bytes`, with room for the last element.
            visit(lane, unsafe { &mut *bytes.as_mut_ptr().add((offsets[lane] - start) as usize).cast() })
        };
        if lanes == u32::MAX {
            (0..WARP).for_each(&mut step)
        } else {
            bits(lanes).for_each(step)
        }
        0
    }
}
