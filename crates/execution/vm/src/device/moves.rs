//! The inner loops of loads and stores. Each adds to `left` the lanes that it could not do.

use super::linear::{Linear, Row};
use super::mask::{Mask, WARP, Warp, bits};
use super::pools::Lane;
use super::registers::Source;
use crate::memory::{Reader, Writer};

#[inline(always)]
pub(super) fn decode<L: Lane, const SIZE: usize>(bytes: &[u8; SIZE]) -> L {
    let mut word = [0; 8];
    word[..SIZE].copy_from_slice(bytes);
    L::truncate(u64::from_le_bytes(word))
}

#[inline(always)]
pub(super) fn encode<L: Lane, const SIZE: usize>(value: L) -> [u8; SIZE] {
    let mut bytes = [0; SIZE];
    bytes.copy_from_slice(&value.into().to_le_bytes()[..SIZE]);
    bytes
}

/// Each moves as many elements as both sides have, and gives their number.
#[inline(always)]
fn read<L: Lane, const SIZE: usize>(values: &mut [L], elements: &[[u8; SIZE]]) -> usize {
    convert(values, elements, decode)
}

#[inline(always)]
fn write<L: Lane, const SIZE: usize>(elements: &mut [[u8; SIZE]], values: &[L]) -> usize {
    convert(elements, values, |&value| encode(value))
}

#[inline(always)]
fn convert<A, B>(to: &mut [A], from: &[B], step: impl Fn(&B) -> A) -> usize {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = step(from));
    to.len().min(from.len())
}

/// A step in elements. One that does not go forwards leaves the chunk at once.
#[inline(always)]
fn stride<const SIZE: usize>(step: i64) -> usize {
    if (1..1 << 30).contains(&step) { step as usize / SIZE } else { 1 << 30 }
}

/// Offers each row to `step` with its offset and its lanes, until `step` has done them all.
#[inline(always)]
fn each_row(
    offsets: &Linear,
    rows: &[Row],
    left: &mut Vec<usize>,
    mut step: impl FnMut(u64, usize, usize) -> usize,
) {
    for row in rows {
        let mut offset = offsets.at(row.index);
        let mut lane = row.lane;
        let end = row.lane + row.length;
        loop {
            let mut done = step(offset, lane, end);
            if lane + done == end {
                break;
            } else if done == 0 {
                leave(left, lane);
                done = 1;
            }
            lane += done;
            offset = offset.wrapping_add((offsets.steps[0] as u64).wrapping_mul(done as u64));
        }
    }
}

#[cold]
fn leave(left: &mut Vec<usize>, lane: usize) {
    left.push(lane);
}

#[inline(never)]
pub(super) fn read_rows<L: Lane, const SIZE: usize>(
    reader: Reader,
    offsets: &Linear,
    rows: &[Row],
    values: &mut [L],
    left: &mut Vec<usize>,
) {
    let elements = |offset| reader.chunk(offset).as_chunks::<SIZE>().0;
    match offsets.steps[0] {
        0 => each_row(offsets, rows, left, |offset, lane, end| {
            let Some(value) = reader.element::<SIZE>(offset).map(decode::<L, SIZE>) else { return 0 };
            values[lane..end].fill(value);
            end - lane
        }),
        step if step == SIZE as i64 => {
            each_row(offsets, rows, left, |offset, lane, end| read(&mut values[lane..end], elements(offset)));
        }
        step => each_row(offsets, rows, left, |offset, lane, end| {
            let elements = elements(offset);
            let mut at = 0;
            let mut done = 0;
            while let (Some(element), Some(value)) = (elements.get(at), values[lane..end].get_mut(done)) {
                *value = decode(element);
                at += stride::<SIZE>(step);
                done += 1;
            }
            done
        }),
    }
}

#[inline(never)]
pub(super) fn write_rows<L: Lane, const SIZE: usize>(
    mut writer: Writer,
    offsets: &Linear,
    rows: &[Row],
    (pool, source): (&[Warp<L>], Source),
    left: &mut Vec<usize>,
) {
    let step = offsets.steps[0];
    each_row(offsets, rows, left, |offset, lane, end| {
        let elements = writer.chunk(offset).as_chunks_mut::<SIZE>().0;
        let values = source.lanes(pool, lane..end);
        if step == SIZE as i64 {
            return write(elements, values);
        }
        let pairs = values.iter().zip(elements.iter_mut().step_by(stride::<SIZE>(step)));
        pairs.map(|(&value, element)| *element = encode(value)).count()
    });
}

/// Whether a whole warp's addresses follow one another.
#[inline(always)]
fn is_contiguous<const SIZE: usize>(addresses: &Warp<u64>, lanes: u32) -> bool {
    let misfit = |lane: usize| addresses[lane].wrapping_sub(addresses[0]) ^ (lane * SIZE) as u64;
    lanes == u32::MAX
        && misfit(WARP - 1) == 0
        && addresses[0].is_multiple_of(SIZE as u64)
        && (0..WARP).fold(0, |all, lane| all | misfit(lane)) == 0
}

/// Calls `step` for the lanes of a warp, and gives those for which it failed.
#[inline(always)]
fn each_lane(lanes: u32, mut step: impl FnMut(usize) -> Option<()>) -> u32 {
    let mut left = lanes;
    if lanes == u32::MAX {
        let Some(failed) = (0..WARP).position(|lane| step(lane).is_none()) else { return 0 };
        left <<= failed;
    }
    bits(left).filter(|&lane| step(lane).is_none()).fold(0, |failed, lane| failed | 1 << lane)
}

/// The lanes and addresses of an access to the buffer at `base`.
#[derive(Clone, Copy)]
pub(super) struct Listed<'a> {
    pub mask: &'a Mask,
    pub addresses: &'a [Warp<u64>],
    pub base: u64,
}

#[inline(never)]
pub(super) fn gather<L: Lane, const SIZE: usize>(
    reader: Reader,
    listed: Listed,
    values: &mut [Warp<L>],
    left: &mut Vec<usize>,
) {
    for warp in listed.mask.warps() {
        let addresses = &listed.addresses[warp];
        let lanes = listed.mask.in_warp(warp);
        let values = &mut values[warp];
        let offset = |lane: usize| addresses[lane].wrapping_sub(listed.base);
        if is_contiguous::<SIZE>(addresses, lanes)
            && read(values, reader.chunk(offset(0)).as_chunks::<SIZE>().0) == WARP
        {
            continue;
        }
        let mut step =
            |reader: Reader, lane| reader.element::<SIZE>(offset(lane)).map(|it| values[lane] = decode(it));
        // Each kind of buffer gets a loop of its own.
        let failed = match reader {
            Reader::Flat(bytes) => each_lane(lanes, |lane| step(Reader::Flat(bytes), lane)),
            Reader::Paged(paged, size) => each_lane(lanes, |lane| step(Reader::Paged(paged, size), lane)),
        };
        bits(failed).for_each(|lane| leave(left, warp * WARP + lane));
    }
}

#[inline(never)]
pub(super) fn scatter<L: Lane, const SIZE: usize>(
    mut writer: Writer,
    listed: Listed,
    (pool, source): (&[Warp<L>], Source),
    left: &mut Vec<usize>,
) {
    for warp in listed.mask.warps() {
        let addresses = &listed.addresses[warp];
        let lanes = listed.mask.in_warp(warp);
        let values = &pool[source.at(warp)];
        let offset = |lane: usize| addresses[lane].wrapping_sub(listed.base);
        if is_contiguous::<SIZE>(addresses, lanes)
            && write(writer.chunk(offset(0)).as_chunks_mut::<SIZE>().0, values) == WARP
        {
            continue;
        }
        let failed =
            writer.each_element::<SIZE>(lanes, offset, |lane, element| *element = encode(values[lane]));
        bits(failed).for_each(|lane| leave(left, warp * WARP + lane));
    }
}

impl Writer<'_> {
    /// Visits the element of each of a warp's lanes, and gives the lanes that have none.
    #[inline(always)]
    pub(super) fn each_element<const SIZE: usize>(
        &mut self,
        lanes: u32,
        offset: impl Fn(usize) -> u64,
        mut visit: impl FnMut(usize, &mut [u8; SIZE]),
    ) -> u32 {
        let mut step =
            |mut writer: Writer, lane| writer.element::<SIZE>(offset(lane)).map(|it| visit(lane, it));
        match self {
            Self::Flat(bytes) => each_lane(lanes, |lane| step(Writer::Flat(bytes), lane)),
            Self::Paged(paged) => each_lane(lanes, |lane| step(Writer::Paged(paged), lane)),
        }
    }
}
