//! `c = alpha a b + beta c`, for one set of matrices or a batch.

use super::matrix::{Element, Matrix, Real};
use super::{Computation, Cost, Footprint, SECTOR_BYTES, is_all_zero, tolerated};
use crate::copy::{Area, Extent};
use std::ops::Range;
use streamlanes_model::Profile;
use streamlanes_model::workload::{Chain, Counts};
use streamlanes_vm::{Fault, FaultKind, Memory};

/// The rows and columns of `c`, and the depth, that one slice of the computation takes.
const SLICE: [u64; 3] = [256, 64, 128];
/// How many multiply-adds take as long here as one instruction of the executor.
const PRODUCTS_PER_FUEL: u64 = 8;
const MOST_IN_A_BATCH: u64 = 1 << 20;

/// The part of the peak that cuBLAS reaches on an H100, in single precision and in double.
const SINGLE_EFFICIENCY: f64 = 0.79;
const DOUBLE_EFFICIENCY: f64 = 0.95;
/// A block takes a square of `c`: the largest of these that gives enough blocks, or else a part of the depth too.
/// Beside each side is the part of that speed which such blocks keep.
const TILES: [(u64, f64); 3] = [(128, 1.0), (64, 0.72), (32, 0.7)];
const ENOUGH_BLOCKS: u64 = 128;
const MOST_BLOCKS: u64 = 1 << 30;
/// The depth that a block covers for each load that it has to wait for, and the loads around its loop.
const DEPTH_PER_WAIT: u64 = 64;
const OUTER_WAITS: u64 = 10;
const SHORTEST_SPLIT: u64 = 256;

#[derive(Clone, Copy)]
struct Factor {
    value: f64,
    /// If it is not 0, the value is read from here.
    address: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Product {
    rows: u64,
    columns: u64,
    depth: u64,
    batch: u64,
    /// Each matrix's address leads to an array of addresses.
    is_indirect: bool,
    allows_tf32: bool,
    factor_element: Element,
    factors: [Factor; 2],
    matrices: [Matrix; 3],
}

impl Product {
    /// From a `__sl_product`.
    pub fn from_words(words: [u64; 26]) -> Option<Self> {
        let [rows, columns, depth, batch, is_indirect, factor_element, allows_tf32, ..] = words;
        let factor = |at: usize| Factor { value: f64::from_bits(words[at]), address: words[at + 1] };
        let matrix = |at: usize| Matrix::from_words(&words[at..at + 5]);
        let is_size = |size: &u64| (1..=i32::MAX as u64).contains(size);
        [rows, columns, depth.max(1), batch].iter().all(is_size).then_some(Self {
            rows,
            columns,
            depth,
            batch,
            is_indirect: is_indirect != 0,
            allows_tf32: allows_tf32 != 0,
            factor_element: Element::from_number(factor_element)?,
            factors: [factor(7), factor(9)],
            matrices: [matrix(11)?, matrix(16)?, matrix(21)?],
        })
    }

    pub(super) fn pointers(&self) -> Vec<u64> {
        self.matrices.iter().map(|matrix| matrix.address).chain(self.factors.map(|it| it.address)).collect()
    }

    /// How many times as fast the tensor cores are for these numbers as the ordinary units.
    fn tensor_speedup(&self, profile: &Profile) -> f64 {
        let (half, tf32, double) = match profile.compute_capability {
            (..7, _) => (1.0, 1.0, 1.0),
            (7, _) => (6.0, 1.0, 1.0),
            (8, 0) | (9 | 10, _) => (15.0, 7.5, 2.0),
            _ => (2.5, 1.25, 1.0),
        };
        match self.matrices[0].element {
            Element::Half | Element::Bfloat => half,
            Element::Single if self.allows_tf32 => tf32,
            Element::Single => 1.0,
            Element::Double => double,
        }
    }

    pub(super) fn cost(&self, profile: &Profile) -> Cost {
        let tiles =
            |side: u64| (self.rows.div_ceil(side) * self.columns.div_ceil(side)).saturating_mul(self.batch);
        let fills = |side: &u64| tiles(*side) >= ENOUGH_BLOCKS && *side <= self.rows.max(self.columns);
        let (side, speed) = TILES.into_iter().find(|(side, _)| fills(side)).unwrap_or(TILES[2]);
        let splits = (8 * ENOUGH_BLOCKS / tiles(side)).min(self.depth / SHORTEST_SPLIT).max(1);
        let splits = if tiles(side) > ENOUGH_BLOCKS { 1 } else { splits };

        let [rows, columns, depth, batch] =
            [self.rows, self.columns, self.depth, self.batch].map(|it| it as f64);
        let instructions = batch * rows * columns * depth / 32.0 / (speed * self.tensor_speedup(profile));
        let [a, _, c] = self.matrices.map(|matrix| matrix.element);
        let c_passes = if self.factors[1].value == 0.0 { 1.0 } else { 2.0 };
        let bytes =
            (rows + columns) * depth * a.bytes() as f64 + rows * columns * c_passes * c.bytes() as f64;
        let sectors = (batch * bytes) as u64 / SECTOR_BYTES;
        let mut counts = Counts { sectors, new_sectors: sectors, ..Counts::default() };
        if a == Element::Double {
            counts.double = (instructions / DOUBLE_EFFICIENCY) as u64;
        } else {
            counts.issue = (instructions / SINGLE_EFFICIENCY) as u64;
        }
        let waits = OUTER_WAITS + self.depth / splits / DEPTH_PER_WAIT;
        let chain = Chain { misses: waits * Chain::ONE, ..Chain::default() };
        Cost { blocks: (tiles(side) * splits).min(MOST_BLOCKS), counts, chain }
    }

    pub(super) fn start(&self, memory: &Memory) -> Result<(Footprint, Box<dyn Computation>), Fault> {
        if self.batch > MOST_IN_A_BATCH {
            let message = format!("the batch is past the limit of {MOST_IN_A_BATCH} matrices");
            return Err(Fault::fatal(FaultKind::MemoryLimit, message));
        }
        let mut reads = Vec::new();
        let mut writes = Vec::new();
        let mut read = |address: u64, bytes: u64| {
            let mut found = vec![0; bytes as usize];
            reads.push((Area::at(address), Extent::line(bytes)));
            tolerated(memory.read(address, &mut found)).map(|()| found)
        };
        let mut factors = [0.0; 2];
        for (value, factor) in factors.iter_mut().zip(self.factors) {
            *value = match factor.address {
                0 => factor.value,
                address => self.factor_element.decode(&read(address, self.factor_element.bytes())?),
            };
        }
        let mut members = vec![self.matrices; self.batch as usize];
        for (which, first) in self.matrices.into_iter().enumerate() {
            let table = if self.is_indirect { read(first.address, 8 * self.batch)? } else { Vec::new() };
            for (index, member) in members.iter_mut().enumerate() {
                member[which] = match table.as_chunks().0.get(index) {
                    Some(&word) => Matrix { address: u64::from_le_bytes(word), ..first },
                    None => first.moved(first.batch_step.wrapping_mul(index as i64)),
                };
            }
        }
        // As in BLAS, what is multiplied by zero is not read.
        let depth = if factors[0] == 0.0 { 0 } else { self.depth };
        for [a, b, c] in &members {
            if depth > 0 {
                reads.extend([a.area(self.rows, depth), b.area(depth, self.columns)]);
            }
            reads.extend((factors[1] != 0.0).then(|| c.area(self.rows, self.columns)));
            writes.push(c.area(self.rows, self.columns));
        }
        let sizes = [self.rows, self.columns, depth];
        let computation: Box<dyn Computation> = match self.matrices[0].element {
            Element::Double => Box::new(Multiplying::<f64>::new(members, sizes, factors)),
            _ => Box::new(Multiplying::<f32>::new(members, sizes, factors)),
        };
        Ok(([reads, writes], computation))
    }
}

/// Goes through the tiles of each `c`, and for each tile through the depth.
struct Multiplying<T> {
    /// The sets of matrices that are left; the last is in hand.
    members: Vec<[Matrix; 3]>,
    /// Rows, columns and depth; and where the next slice starts in each.
    sizes: [u64; 3],
    next: [u64; 3],
    alpha: T,
    beta: T,
    sums: Vec<T>,
}

impl<T: Real> Multiplying<T> {
    fn new(members: Vec<[Matrix; 3]>, sizes: [u64; 3], [alpha, beta]: [f64; 2]) -> Self {
        Self {
            members,
            sizes,
            next: [0; 3],
            alpha: T::nearest(alpha),
            beta: T::nearest(beta),
            sums: Vec::new(),
        }
    }

    /// Programs that only time a product often leave its matrices empty.
    fn is_zero(&self, memory: &Memory, [a, b, c]: [Matrix; 3]) -> bool {
        let [rows, columns, depth] = self.sizes;
        let is_empty = |(area, extent): (Area, Extent)| is_all_zero(memory, area.address, area.span(extent));
        depth > 0
            && is_empty(a.area(rows, depth))
            && is_empty(b.area(depth, columns))
            && (self.beta == T::default() || is_empty(c.area(rows, columns)))
    }

    fn finish_tile(
        &mut self,
        memory: &mut Memory,
        c: Matrix,
        rows: &Range<u64>,
        columns: &Range<u64>,
    ) -> Result<(), Fault> {
        let mut values = std::mem::take(&mut self.sums);
        values.iter_mut().for_each(|value| *value = self.alpha * *value);
        if self.beta != T::default() {
            let old: Vec<T> = c.load(memory, rows, columns)?;
            values.iter_mut().zip(old).for_each(|(value, old)| *value = *value + self.beta * old);
        }
        c.store(memory, rows, columns.start, &values)
    }
}

impl<T: Real> Computation for Multiplying<T> {
    fn advance(&mut self, memory: &mut Memory) -> Result<Option<u64>, Fault> {
        let Some(&[a, b, c]) = self.members.last() else { return Ok(None) };
        if self.next == [0; 3] && self.is_zero(memory, [a, b, c]) {
            let (area, extent) = c.area(self.sizes[0], self.sizes[1]);
            area.rows(extent).try_for_each(|line| tolerated(memory.fill(line, 0, extent.0[0])))?;
            self.members.pop();
            return Ok(Some(extent.bytes() / SECTOR_BYTES));
        }
        let [rows, columns, depth] =
            [0, 1, 2].map(|side| self.next[side]..self.sizes[side].min(self.next[side] + SLICE[side]));
        let [height, width, length] =
            [&rows, &columns, &depth].map(|range| (range.end - range.start) as usize);
        self.sums.resize(height * width, T::default());
        if length > 0 {
            let (left, right): (Vec<T>, Vec<T>) =
                (a.load(memory, &rows, &depth)?, b.load(memory, &depth, &columns)?);
            for (sums, factors) in self.sums.chunks_exact_mut(height).zip(right.chunks_exact(length)) {
                for (column, &factor) in left.chunks_exact(height).zip(factors) {
                    sums.iter_mut().zip(column).for_each(|(sum, &value)| *sum = *sum + value * factor);
                }
            }
        }
        self.next[2] = depth.end;
        if depth.end == self.sizes[2] {
            self.finish_tile(memory, c, &rows, &columns)?;
            self.next =
                if rows.end < self.sizes[0] { [rows.end, columns.start, 0] } else { [0, columns.end, 0] };
        }
        if self.next[1] == self.sizes[1] {
            self.next = [0; 3];
            self.members.pop();
        }
        Ok(Some((height * (width * length / PRODUCTS_PER_FUEL as usize + width + length)) as u64))
    }

    fn fuel(&self) -> u64 {
        self.sizes.into_iter().fold(self.members.len() as u64, u64::saturating_mul) / PRODUCTS_PER_FUEL
    }
}
