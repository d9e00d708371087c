//! The storage of registers that differ from lane to lane, one row for each warp.

use std::cell::Cell;

use super::mask::{WARP, Warp};

const CACHE_LINE: usize = 64;

/// One lane's part of a register.
pub(super) trait Lane: bytemuck::Pod + Default + Into<u64> {
    fn truncate(bits: u64) -> Self;
    fn pool(pools: &Pools) -> &[Warp<Self>];
    fn pool_mut(pools: &mut Pools) -> &mut [Warp<Self>];
    fn cells(cells: Cells<'_>) -> &[Cell<Warp<Self>>];
}

#[derive(Default)]
pub(super) struct Pools {
    narrow: Pool<u32>,
    wide: Pool<u64>,
}

/// Both pools, for an operation whose result may take the place of an operand.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    narrow: &'a [Cell<Warp<u32>>],
    wide: &'a [Cell<Warp<u64>>],
}

/// Rows that start on a cache line, as a vector that straddles two is slow.
#[derive(Default)]
struct Pool<L> {
    lanes: Vec<L>,
    start: usize,
}

impl<L: Lane> Pool<L> {
    fn resize(&mut self, rows: usize) {
        // Where the rows start differs from run to run, and what they hold at first must not.
        self.lanes.clear();
        self.lanes.resize((rows + 1) * WARP, L::default());
        self.start = self.lanes.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<L>();
    }

    #[inline(always)]
    fn rows_mut(&mut self) -> &mut [Warp<L>] {
        self.lanes[self.start..].as_chunks_mut().0
    }
}

impl Pools {
    pub fn resize(&mut self, narrow: usize, wide: usize) {
        self.narrow.resize(narrow);
        self.wide.resize(wide);
    }

    #[inline(always)]
    pub fn cells(&mut self) -> Cells<'_> {
        Cells {
            narrow: Cell::from_mut(self.narrow.rows_mut()).as_slice_of_cells(),
            wide: Cell::from_mut(self.wide.rows_mut()).as_slice_of_cells(),
        }
    }
}

macro_rules! lanes {
    ($($ty:ty: $pool:ident),*) => {$(
        impl Lane for $ty {
            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }
            #[inline(always)]
            fn pool(pools: &Pools) -> &[Warp<Self>] {
                pools.$pool.lanes[pools.$pool.start..].as_chunks().0
            }
            #[inline(always)]
            fn pool_mut(pools: &mut Pools) -> &mut [Warp<Self>] {
                pools.$pool.rows_mut()
            }
            #[inline(always)]
            fn cells(cells: Cells<'_>) -> &[Cell<Warp<Self>>] {
                cells.$pool
            }
        }
    )*};
}
lanes!(u32: narrow, u64: wide);

/// As `array::map`, which does not vectorize.
#[inline(always)]
pub(super) fn each<A: Copy, R: Lane>(values: &Warp<A>, step: impl Fn(A) -> R) -> Warp<R> {
    let mut results = [R::default(); WARP];
    (0..WARP).for_each(|lane| results[lane] = step(values[lane]));
    results
}
