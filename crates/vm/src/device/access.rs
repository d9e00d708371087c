//! Loads and stores by many lanes. The quick loops leave any lane that they are not sure of to
//! the checked path.

use super::Run;
use super::linear::{Linear, Row};
use super::mask::{Mask, WARP, Warp, bits};
use super::meter::Use;
use super::registers::{Lane, Source};
use super::traffic::{Addresses, Home, Request};
use crate::code::{Addressing, Op, Register};
use crate::memory::{Reader, Writer, window_base, window_of};
use crate::{AccessKind, Fault};

/// Rows shorter than this on average are quicker to do lane by lane.
const SHORTEST_ROWS: usize = 4;

impl Run<'_> {
    pub(super) fn load(&mut self, addressing: Addressing, op: &Op) -> Result<(), Fault> {
        let request = self.request(addressing, op.arguments[0], op.arguments[1], false);
        self.count(&request, addressing.size.into(), Use::Read, addressing.volatile);
        self.block.disturbances += u64::from(addressing.volatile && matches!(request.home, Home::Global(_)));
        self.watch(&request, addressing.size.into(), AccessKind::of(op));
        self.load_into(op.result, &request, addressing.size)
    }

    pub(super) fn store(&mut self, addressing: Addressing, op: &Op) -> Result<(), Fault> {
        let request = self.request(addressing, op.arguments[0], op.arguments[1], true);
        self.count(&request, addressing.size.into(), Use::Write, false);
        self.note_write(request.home, addressing.volatile);
        self.watch(&request, addressing.size.into(), AccessKind::of(op));
        self.store_from(op.arguments[2], &request, addressing.size)
    }

    #[inline]
    pub(super) fn load_into(&mut self, result: Register, request: &Request, size: u8) -> Result<(), Fault> {
        if matches!(request.addresses, Addresses::Linear(it) if it.is_uniform())
            && !matches!(request.home, Home::Local)
        {
            let value = self.load_lane(self.mask.first_lane(), request.first, size)?;
            self.registers.set_uniform(result, value, &self.mask, self.geometry);
            return Ok(());
        }
        match size {
            1 => self.load_lanes::<u32, 1>(result, request),
            2 => self.load_lanes::<u32, 2>(result, request),
            4 => self.load_lanes::<u32, 4>(result, request),
            _ => self.load_lanes::<u64, 8>(result, request),
        }
    }

    #[inline]
    pub(super) fn store_from(&mut self, value: Register, request: &Request, size: u8) -> Result<(), Fault> {
        if matches!(request.addresses, Addresses::Linear(it) if it.is_uniform())
            && !matches!(request.home, Home::Local)
        {
            let lane = self.mask.last_lane();
            return self.store_lane(
                lane,
                request.first,
                size,
                self.registers.lane(value, lane, self.geometry),
            );
        }
        match size {
            1 => self.store_lanes::<u32, 1>(value, request),
            2 => self.store_lanes::<u32, 2>(value, request),
            4 => self.store_lanes::<u32, 4>(value, request),
            _ => self.store_lanes::<u64, 8>(value, request),
        }
    }

    /// The formula of the offsets in their buffer, if the access is worth doing row by row.
    /// Otherwise lists the addresses.
    #[inline]
    fn by_rows(&mut self, request: &Request, size: usize) -> Option<Linear> {
        let Addresses::Linear(linear) = request.addresses else { return None };
        let aligned =
            linear.steps.iter().fold(linear.base, |all, &step| all | step as u64) % size as u64 == 0;
        if aligned && self.find_rows() * SHORTEST_ROWS <= self.lane_count as usize {
            return Some(Linear {
                base: linear.base.wrapping_sub(window_base(window_of(request.first))),
                ..linear
            });
        }
        self.list(&request.addresses);
        None
    }

    /// Makes [`super::Kernel::rows`] those of the running lanes, unless all run. Gives their number.
    pub(super) fn find_rows(&mut self) -> usize {
        if self.is_whole_block() {
            return self.geometry.rows.len();
        }
        if !std::mem::replace(&mut self.rows_found, true) {
            self.geometry.cut(&self.mask, &mut self.kernel.rows);
        }
        self.kernel.rows.len()
    }

    fn load_lanes<L: Lane, const SIZE: usize>(
        &mut self,
        result: Register,
        request: &Request,
    ) -> Result<(), Fault> {
        let row = self.registers.target(result);
        let mut left = Mask::default();
        if let Home::Local | Home::Doubtful = request.home {
            left = if self.load_local::<L>(row, request, SIZE) { left } else { self.mask };
        } else {
            let (offsets, window) = (self.by_rows(request, SIZE), window_of(request.first));
            let rows = if self.is_whole_block() { &self.geometry.rows } else { &self.kernel.rows };
            let reader = match request.home {
                Home::Shared(start, end) => Reader::Flat(&self.block.shared[start..end]),
                _ => self.memory.reader(window),
            };
            let values = &mut L::pool_mut(&mut self.registers.pools)[row..row + self.geometry.warps];
            match offsets {
                Some(offsets) => {
                    read_rows::<L, SIZE>(reader, &offsets, rows, values.as_flattened_mut(), &mut left)
                }
                None => {
                    for warp in self.mask.warps() {
                        let (addresses, lanes) = (&self.kernel.addresses[warp], self.mask.in_warp(warp));
                        left.add(
                            warp,
                            gather::<L, SIZE>(
                                reader,
                                window_base(window),
                                addresses,
                                lanes,
                                &mut values[warp],
                            ),
                        );
                    }
                }
            }
        }
        if !left.is_empty() {
            for lane in left.lanes() {
                let value = self.load_lane(lane, self.address(&request.addresses, lane), SIZE as u8)?;
                L::pool_mut(&mut self.registers.pools)[row + lane / WARP][lane % WARP] = L::truncate(value);
            }
        }
        self.registers.commit(result, &self.mask, self.geometry);
        Ok(())
    }

    fn store_lanes<L: Lane, const SIZE: usize>(
        &mut self,
        value: Register,
        request: &Request,
    ) -> Result<(), Fault> {
        let source = self.registers.source(value, self.geometry);
        let mut left = Mask::default();
        if let Home::Local | Home::Doubtful = request.home {
            left = if self.store_local::<L>(source, request, SIZE) { left } else { self.mask };
        } else {
            let (offsets, window) = (self.by_rows(request, SIZE), window_of(request.first));
            let rows = if self.is_whole_block() { &self.geometry.rows } else { &self.kernel.rows };
            let mut writer = match request.home {
                Home::Shared(start, end) => Writer::Flat(&mut self.block.shared[start..end]),
                _ => self.memory.writer(window),
            };
            let pool = L::pool(&self.registers.pools);
            match offsets {
                Some(offsets) => write_rows::<L, SIZE>(&mut writer, &offsets, rows, pool, source, &mut left),
                None => {
                    for warp in self.mask.warps() {
                        let (addresses, lanes) = (&self.kernel.addresses[warp], self.mask.in_warp(warp));
                        let values = &pool[source.at(warp)];
                        left.add(
                            warp,
                            scatter::<L, SIZE>(&mut writer, window_base(window), addresses, lanes, values),
                        );
                    }
                }
            }
        }
        if !left.is_empty() {
            for lane in left.lanes() {
                let bits = self.registers.lane(value, lane, self.geometry);
                self.store_lane(lane, self.address(&request.addresses, lane), SIZE as u8, bits)?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn decode<L: Lane, const SIZE: usize>(bytes: &[u8; SIZE]) -> L {
    let mut word = [0; 8];
    word[..SIZE].copy_from_slice(bytes);
    L::truncate(u64::from_le_bytes(word))
}

#[inline(always)]
pub(super) fn encode<L: Lane, const SIZE: usize>(value: L) -> [u8; SIZE] {
    let word = value.into().to_le_bytes();
    std::array::from_fn(|index| word[index])
}

/// Applies `step` to pairs of elements, sixteen at a time: a call of `memcpy` would cost more than
/// a short row does.
#[inline(always)]
fn in_pairs<A, B>(to: &mut [A], from: &[B], step: impl Fn(&B) -> A) {
    let length = to.len().min(from.len());
    let ((to, to_rest), (from, from_rest)) =
        (to[..length].as_chunks_mut::<16>(), from[..length].as_chunks::<16>());
    to.iter_mut().zip(from).for_each(|(to, from)| *to = std::array::from_fn(|index| step(&from[index])));
    to_rest.iter_mut().zip(from_rest).for_each(|(to, from)| *to = step(from));
}

fn read_rows<L: Lane, const SIZE: usize>(
    reader: Reader,
    offsets: &Linear,
    rows: &[Row],
    values: &mut [L],
    left: &mut Mask,
) {
    let step = offsets.steps[0];
    for row in rows {
        let (mut offset, mut lane, end) = (offsets.at(row.index), row.lane, row.lane + row.length);
        while lane < end {
            let (elements, values) = (reader.chunk(offset).as_chunks::<SIZE>().0, &mut values[lane..end]);
            let done = match elements.first() {
                None => {
                    left.add_lane(lane);
                    1
                }
                Some(_) if step == SIZE as i64 => {
                    in_pairs(values, elements, decode);
                    values.len().min(elements.len())
                }
                Some(element) if step == 0 => {
                    values.fill(decode(element));
                    values.len()
                }
                Some(_) => {
                    let pairs = values.iter_mut().zip(elements.iter().step_by(stride::<SIZE>(step)));
                    pairs.map(|(value, element)| *value = decode(element)).count()
                }
            };
            lane += done;
            offset = offset.wrapping_add((step as u64).wrapping_mul(done as u64));
        }
    }
}

fn write_rows<L: Lane, const SIZE: usize>(
    writer: &mut Writer,
    offsets: &Linear,
    rows: &[Row],
    pool: &[Warp<L>],
    source: Source,
    left: &mut Mask,
) {
    let step = offsets.steps[0];
    for row in rows {
        let (mut offset, mut lane, end) = (offsets.at(row.index), row.lane, row.lane + row.length);
        while lane < end {
            let elements = writer.chunk(offset).as_chunks_mut::<SIZE>().0;
            let values = source.lanes(pool, lane..end);
            let done = if elements.is_empty() {
                left.add_lane(lane);
                1
            } else if step == SIZE as i64 {
                in_pairs(elements, values, |&value| encode(value));
                values.len().min(elements.len())
            } else {
                let pairs = values.iter().zip(elements.iter_mut().step_by(stride::<SIZE>(step)));
                pairs.map(|(&value, element)| *element = encode(value)).count()
            };
            lane += done;
            offset = offset.wrapping_add((step as u64).wrapping_mul(done as u64));
        }
    }
}

/// A step in elements. One that does not go forwards leaves the chunk at once.
#[inline(always)]
fn stride<const SIZE: usize>(step: i64) -> usize {
    if (1..1 << 30).contains(&step) { step as usize / SIZE } else { usize::MAX }
}

/// Whether a whole warp's addresses follow one another.
#[inline(always)]
fn is_contiguous<const SIZE: usize>(addresses: &Warp<u64>, lanes: u32) -> bool {
    let misfit = |lane: usize| addresses[lane].wrapping_sub(addresses[0]) ^ (lane * SIZE) as u64;
    lanes == u32::MAX
        && misfit(WARP - 1) == 0
        && addresses[0] % SIZE as u64 == 0
        && (0..WARP).fold(0, |all, lane| all | misfit(lane)) == 0
}

/// Gives the lanes that it has not done, as does [`scatter`].
#[inline(always)]
fn gather<L: Lane, const SIZE: usize>(
    reader: Reader,
    base: u64,
    addresses: &Warp<u64>,
    lanes: u32,
    values: &mut Warp<L>,
) -> u32 {
    if is_contiguous::<SIZE>(addresses, lanes)
        && let Some(elements) =
            reader.chunk(addresses[0].wrapping_sub(base)).as_chunks::<SIZE>().0.first_chunk::<WARP>()
    {
        in_pairs(values, elements, decode);
        return 0;
    }
    let mut left = 0;
    for lane in bits(lanes) {
        match reader.element::<SIZE>(addresses[lane].wrapping_sub(base)) {
            Some(element) => values[lane] = decode(element),
            None => left |= 1 << lane,
        }
    }
    left
}

#[inline(always)]
fn scatter<L: Lane, const SIZE: usize>(
    writer: &mut Writer,
    base: u64,
    addresses: &Warp<u64>,
    lanes: u32,
    values: &Warp<L>,
) -> u32 {
    if is_contiguous::<SIZE>(addresses, lanes)
        && let Some(elements) =
            writer.chunk(addresses[0].wrapping_sub(base)).as_chunks_mut::<SIZE>().0.first_chunk_mut::<WARP>()
    {
        in_pairs(elements, values, |&value| encode(value));
        return 0;
    }
    let mut left = 0;
    for lane in bits(lanes) {
        match writer.element::<SIZE>(addresses[lane].wrapping_sub(base)) {
            Some(element) => *element = encode(values[lane]),
            None => left |= 1 << lane,
        }
    }
    left
}
