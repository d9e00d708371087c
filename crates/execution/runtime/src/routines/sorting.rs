//! A stable sort of numbers by some of their bits, eight at a time, with values alongside.

use super::{Computation, Cost, Footprint, SECTOR_BYTES, is_all_zero, tolerated};
use crate::copy::{Area, Extent};
use streamlanes_model::workload::{Chain, Counts};
use streamlanes_vm::{Fault, FaultKind, Memory};

const DIGIT_BITS: u64 = 8;
/// How many elements one slice of a pass takes.
const SLICE: usize = 1 << 18;
const FUEL_PER_ELEMENT: u64 = 4;
/// The most that keys and values may take together, as two copies are held.
const MOST_BYTES: u64 = 512 << 20;

/// What one block sorts. Fewer elements than this are sorted within it.
const TILE: u64 = 4096;
const MOST_BLOCKS: u64 = 512;
/// Fitted to CUB: the loads that a pass waits for in turn, alone and among blocks, and the cost of scattered stores.
const WAITS_WITHIN_A_BLOCK: u64 = 6;
const WAITS_AMONG_BLOCKS: u64 = 42;
const SCATTERING: f64 = 1.7;

#[derive(Clone, Copy)]
enum KeyKind {
    Unsigned,
    Signed,
    Real,
}

#[derive(Clone, Copy)]
pub(crate) struct Sorting {
    count: u64,
    kind: KeyKind,
    first_bit: u64,
    end_bit: u64,
    is_descending: bool,
    /// Of the keys and of the values: the bytes in each, where they are, and where they go.
    sizes: [u64; 2],
    from: [u64; 2],
    to: [u64; 2],
}

impl Sorting {
    /// From a `__sl_sorting`.
    pub fn from_words(words: [u64; 11]) -> Option<Self> {
        let [
            count,
            key_bytes,
            kind,
            first_bit,
            end_bit,
            descends,
            value_bytes,
            keys,
            sorted_keys,
            values,
            sorted_values,
        ] = words;
        let is_sound = (1..=8).contains(&key_bytes) && first_bit <= end_bit && end_bit <= 8 * key_bytes;
        (is_sound && count > 0 && count < 1 << 40 && value_bytes < 1 << 16).then_some(Self {
            count,
            kind: *[KeyKind::Unsigned, KeyKind::Signed, KeyKind::Real].get(kind as usize)?,
            first_bit,
            end_bit,
            is_descending: descends != 0,
            sizes: [key_bytes, value_bytes],
            from: [keys, values],
            to: [sorted_keys, sorted_values],
        })
    }

    pub(super) fn pointers(&self) -> Vec<u64> {
        [self.from, self.to].concat()
    }

    fn passes(&self) -> u64 {
        (self.end_bit - self.first_bit).div_ceil(DIGIT_BITS)
    }

    fn bytes(&self) -> u64 {
        self.count * (self.sizes[0] + self.sizes[1])
    }

    pub(super) fn cost(&self) -> Cost {
        let traffic = (2 * self.passes() * self.bytes() + self.count * self.sizes[0]) as f64 * SCATTERING;
        let sectors = traffic as u64 / SECTOR_BYTES;
        let waits =
            self.passes() * if self.count <= TILE { WAITS_WITHIN_A_BLOCK } else { WAITS_AMONG_BLOCKS };
        Cost {
            blocks: self.count.div_ceil(TILE).min(MOST_BLOCKS),
            counts: Counts { sectors, new_sectors: sectors, ..Counts::default() },
            chain: Chain { misses: waits * Chain::ONE, ..Chain::default() },
        }
    }

    pub(super) fn start(&self) -> (Footprint, Box<dyn Computation>) {
        let arrays = |addresses: [u64; 2]| {
            let used = addresses.into_iter().zip(self.sizes).filter(|&(_, size)| size > 0);
            used.map(|(address, size)| (Area::at(address), Extent::line(self.count * size))).collect()
        };
        let passes = Passes {
            sorting: *self,
            stage: Stage::Loading,
            bit: self.first_bit,
            done: 0,
            places: [0; 256],
            arrays: Default::default(),
            spare: Default::default(),
        };
        ([arrays(self.from), arrays(self.to)], Box::new(passes))
    }

    /// The key's digit that starts at `bit`, such that the digits are in the order wanted.
    fn digit(&self, key: &[u8], bit: u64) -> usize {
        let bits = key.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let sign = 1 << (8 * key.len() - 1);
        let ordered = match self.kind {
            KeyKind::Unsigned => bits,
            KeyKind::Signed => bits ^ sign,
            // The two zeros count as equal.
            KeyKind::Real if bits > sign => !bits,
            KeyKind::Real => bits | sign,
        };
        let mask = (1 << (self.end_bit - bit).min(DIGIT_BITS)) - 1;
        ((if self.is_descending { !ordered } else { ordered }) >> bit & mask) as usize
    }
}

enum Stage {
    Loading,
    Counting,
    Moving,
    Stored,
}

struct Passes {
    sorting: Sorting,
    stage: Stage,
    /// Where this pass's digit starts, and how many elements its stage has seen.
    bit: u64,
    done: usize,
    /// For each digit: how many keys have it, and then where the next of them goes.
    places: [usize; 256],
    arrays: [Vec<u8>; 2],
    spare: [Vec<u8>; 2],
}

impl Passes {
    fn load(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        let Sorting { count, sizes, from, to, .. } = self.sorting;
        let used = (0..2).filter(|&which| sizes[which] > 0);
        // Programs that only time a sort often leave its keys empty.
        if is_all_zero(memory, from[0], count * sizes[0]) {
            self.stage = Stage::Stored;
            return used
                .into_iter()
                .try_for_each(|it| tolerated(memory.copy(to[it], from[it], count * sizes[it])));
        }
        if self.sorting.bytes() > MOST_BYTES {
            let message = format!("a sort is past the limit of {} MiB", MOST_BYTES >> 20);
            return Err(Fault::fatal(FaultKind::MemoryLimit, message));
        }
        self.arrays = sizes.map(|size| vec![0; (count * size) as usize]);
        self.spare = self.arrays.clone();
        self.stage = Stage::Counting;
        used.into_iter().try_for_each(|which| tolerated(memory.read(from[which], &mut self.arrays[which])))
    }

    fn store(&mut self, memory: &mut Memory) -> Result<(), Fault> {
        self.stage = Stage::Stored;
        let mut used = self.sorting.to.into_iter().zip(&self.arrays).filter(|(_, bytes)| !bytes.is_empty());
        used.try_for_each(|(to, bytes)| tolerated(memory.write(to, bytes)))
    }

    fn pass_over_slice(&mut self) {
        let count = self.sorting.count as usize;
        let sizes = self.sorting.sizes.map(|size| size as usize);
        let is_moving = matches!(self.stage, Stage::Moving);
        let end = count.min(self.done + SLICE);
        for index in self.done..end {
            let place = &mut self.places
                [self.sorting.digit(&self.arrays[0][index * sizes[0]..][..sizes[0]], self.bit)];
            if is_moving {
                for ((to, from), size) in self.spare.iter_mut().zip(&self.arrays).zip(sizes) {
                    to[*place * size..][..size].copy_from_slice(&from[index * size..][..size]);
                }
            }
            *place += 1;
        }
        self.done = end % count;
        if end == count && is_moving {
            std::mem::swap(&mut self.arrays, &mut self.spare);
            self.places = [0; 256];
            self.bit += DIGIT_BITS;
            self.stage = Stage::Counting;
        } else if end == count {
            self.places.iter_mut().fold(0, |before, place| before + std::mem::replace(place, before));
            self.stage = Stage::Moving;
        }
    }
}

impl Computation for Passes {
    fn advance(&mut self, memory: &mut Memory) -> Result<Option<u64>, Fault> {
        match self.stage {
            Stage::Stored => return Ok(None),
            Stage::Loading => self.load(memory)?,
            _ if self.bit >= self.sorting.end_bit => self.store(memory)?,
            Stage::Counting | Stage::Moving => self.pass_over_slice(),
        }
        Ok(Some(self.sorting.count.min(SLICE as u64) * FUEL_PER_ELEMENT))
    }

    fn fuel(&self) -> u64 {
        match self.stage {
            Stage::Stored => 0,
            _ => 2 * self.sorting.passes() * self.sorting.count * FUEL_PER_ELEMENT,
        }
    }
}
