//! The memory in which compiled code keeps a block's masks, counts and registers.

use std::ptr::NonNull;

use bytemuck::Pod;

use crate::code::Register;
use crate::device::{MOST_WARPS, WARP};
use crate::linking;

/// What is left, or on the host the ticks.
pub(super) const FUEL: usize = 0;
/// Set by the server after a fault that ends the run.
pub(super) const FAILED: usize = 8;
/// `blockIdx` and `gridDim`.
pub(super) const BLOCK_INDEX: usize = 16;
pub(super) const GRID_SIZE: usize = 28;
/// The real addresses of the block's shared and local memory, and the bytes of the first.
pub(super) const SHARED: usize = 40;
pub(super) const LOCAL: usize = 48;
pub(super) const SHARED_BYTES: usize = 56;
/// Four uniform operands for the server.
pub(super) const OPERANDS: usize = 64;
/// Set while a store has gone to a copy, and the server has yet to carry it out.
pub(super) const STORE_DUE: usize = 96;
/// How many random numbers have been drawn ahead and not used yet, and the ticks that each stands for.
pub(super) const DRAWS_LEFT: usize = 100;
pub(super) const DRAW_TICKS: usize = 104;
/// A strip's indices.
pub(super) const INDICES: usize = 128;
/// For each pattern of bits, the vector with those lanes set: four of 32 bits, and two of 64.
pub(super) const LANE_MASKS: [usize; 2] = [256, 512];
/// The running lanes.
pub(super) const RUNNING: usize = 576;
const HEADER_BYTES: usize = RUNNING + GROUP_BYTES;

/// A group of lanes is a word for each warp, and at this offset a bit for each warp that has any.
pub(super) const WARPS: usize = 4 * MOST_WARPS;
pub(super) const GROUP_BYTES: usize = WARPS + 16;

const CACHE_LINE: usize = 64;

/// Where things lie in the state.
pub(super) struct Layout {
    bytes: usize,
    pub warps: usize,
    pub strip: usize,
    /// For each segment, the group that waits there, if any ever does.
    pub groups: Vec<Option<usize>>,
    /// For each register that is not one number for the block, its lanes. One that is strided has a number in each strip's first.
    pub rows: Vec<Option<usize>>,
    pub thread_indices: [usize; 3],
    /// For each segment, how often all warps have run it, and then how often each has without the others.
    pub visits: usize,
    /// Random numbers that have been drawn ahead, the next one last, and how many are drawn at once.
    pub draws: usize,
    pub draws_at_once: usize,
}

impl Layout {
    pub fn new(warps: usize, strip: usize, segments: usize) -> Self {
        let groups = vec![None; segments];
        let rows = Vec::new();
        let mut layout = Self {
            bytes: HEADER_BYTES,
            warps,
            strip,
            groups,
            rows,
            thread_indices: [0; 3],
            visits: 0,
            draws: 0,
            draws_at_once: 0,
        };
        layout.visits = layout.reserve(16 * (segments * (warps + 1)).div_ceil(4));
        layout.thread_indices = [(); 3].map(|()| layout.reserve_row(4));
        layout
    }

    pub fn reserve(&mut self, bytes: usize) -> usize {
        let start = self.bytes.next_multiple_of(16);
        self.bytes = start + bytes;
        start
    }

    /// Rows start on a cache line, and do not lie whole pages apart, where caches would confuse them.
    pub fn reserve_row(&mut self, size: usize) -> usize {
        self.bytes = self.bytes.next_multiple_of(CACHE_LINE);
        self.reserve(size * self.warps * WARP + CACHE_LINE)
    }

    pub fn visits_of(&self, segment: usize) -> usize {
        self.visits + 4 * segment * (self.warps + 1)
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[expect(dead_code)] [u8; CACHE_LINE]);

/// Compiled code writes it through its address, so it is held by a raw pointer.
pub(crate) struct State {
    lines: NonNull<[Line]>,
    pub(super) layout: Layout,
}

impl Drop for State {
    fn drop(&mut self) {
        // SAFETY: it came from a box.
        drop(unsafe { Box::from_raw(self.lines.as_ptr()) });
    }
}

impl State {
    pub(super) fn new(layout: Layout) -> Self {
        let lines = vec![Line([0; CACHE_LINE]); layout.bytes.div_ceil(CACHE_LINE)];
        let mut state = Self { lines: NonNull::from(Box::leak(lines.into_boxed_slice())), layout };
        for (table, lanes) in LANE_MASKS.into_iter().zip([4, 2]) {
            for (pattern, words) in state.slice::<[i32; 4]>(table, 1 << lanes).iter_mut().enumerate() {
                *words = std::array::from_fn(|word| -(pattern as i32 >> (word * lanes / 4) & 1));
            }
        }
        state
    }

    #[inline(always)]
    pub(super) fn address(&self) -> usize {
        linking::real(self.lines.as_ptr())
    }

    #[inline(always)]
    pub(super) fn slice<T: Pod>(&mut self, offset: usize, length: usize) -> &mut [T] {
        assert!(
            offset + length * size_of::<T>() <= self.layout.bytes && offset.is_multiple_of(align_of::<T>())
        );
        // SAFETY: the lines are plain bytes, and compiled code is not running or is waiting for the server.
        unsafe { std::slice::from_raw_parts_mut(self.lines.as_ptr().byte_add(offset).cast(), length) }
    }

    #[inline(always)]
    pub(super) fn at<T: Pod>(&mut self, offset: usize) -> &mut T {
        &mut self.slice(offset, 1)[0]
    }

    pub(super) fn row<T: Pod>(&mut self, offset: usize) -> &mut [[T; WARP]] {
        self.slice(offset, self.layout.warps)
    }

    #[inline(always)]
    pub fn fuel(&mut self) -> &mut i64 {
        self.at(FUEL)
    }

    #[inline(always)]
    pub fn strip(&self) -> usize {
        self.layout.strip
    }

    #[inline(always)]
    pub fn set_block_index(&mut self, index: [u32; 3]) {
        *self.at(BLOCK_INDEX) = index;
    }

    pub fn set_grid_size(&mut self, size: [u32; 3]) {
        *self.at(GRID_SIZE) = size;
    }

    pub fn thread_indices(&mut self, axis: usize) -> &mut [[u32; WARP]] {
        self.row(self.layout.thread_indices[axis])
    }

    /// They must stay where they are while the code runs. Says whether the shared memory is where it was.
    pub fn lend_on_chip(&mut self, shared: &mut [u8], local: &mut [[u32; WARP]]) -> bool {
        let start = linking::real(shared.as_mut_ptr());
        *self.at(SHARED_BYTES) = shared.len() as u64;
        *self.at(LOCAL) = linking::real(local.as_mut_ptr());
        std::mem::replace(self.at(SHARED), start) == start
    }

    /// The lanes of a register that is not uniform.
    pub fn register<T: Pod>(&mut self, register: Register) -> &mut [[T; WARP]] {
        self.row(self.layout.rows[register].expect("it is not uniform"))
    }

    /// The running lanes of each warp, or those that wait at a segment.
    pub fn group(&mut self, waiting_at: Option<usize>) -> &[u32] {
        match waiting_at.map_or(Some(RUNNING), |segment| self.layout.groups[segment]) {
            Some(group) => self.slice(group, self.layout.warps),
            None => &[],
        }
    }

    #[inline(always)]
    pub fn set_group(&mut self, waiting_at: Option<usize>, lanes: &[u32; MOST_WARPS], warps: u32) {
        if let Some(group) = waiting_at.map_or(Some(RUNNING), |segment| self.layout.groups[segment]) {
            *self.at(group) = *lanes;
            *self.at(group + WARPS) = warps;
        }
    }

    /// As [`Layout::visits`], padded to whole vectors.
    #[inline(always)]
    pub fn visits(&mut self) -> &mut [[u32; 4]] {
        self.slice(self.layout.visits, (self.layout.groups.len() * (self.layout.warps + 1)).div_ceil(4))
    }
}
