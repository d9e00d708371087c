//! Small blocks from a fixed arena, with a free list for each size.

use std::alloc::Layout;
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// Sizes are rounded up to this, and blocks are aligned to it.
const GRAIN: usize = 16;
const LARGEST: usize = 512;

/// A free block holds the address of the next.
type Link = Option<NonNull<u8>>;

/// A block keeps its size for good, so `BYTES` bounds what one run can leave of no use to the next.
#[repr(C, align(16))]
pub struct Pool<const BYTES: usize> {
    arena: UnsafeCell<MaybeUninit<[u8; BYTES]>>,
    used: Cell<usize>,
    free: [Cell<Link>; LARGEST / GRAIN],
}

/// Which list holds blocks of this size, if any does.
fn class(size: usize) -> usize {
    size.wrapping_sub(1) / GRAIN
}

impl<const BYTES: usize> Default for Pool<BYTES> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const BYTES: usize> Pool<BYTES> {
    pub const fn new() -> Self {
        Self {
            arena: UnsafeCell::new(MaybeUninit::uninit()),
            used: Cell::new(0),
            free: [const { Cell::new(None) }; LARGEST / GRAIN],
        }
    }

    /// None if the block is too large or too strictly aligned, or if the arena is used up.
    #[inline]
    pub fn take(&self, layout: Layout) -> Option<NonNull<u8>> {
        let class = class(layout.size());
        let list = self.free.get(class).filter(|_| layout.align() <= GRAIN)?;
        if let Some(block) = list.get() {
            // SAFETY: `give_back` wrote a link there.
            list.set(unsafe { block.cast::<Link>().read() });
            return Some(block);
        }
        let start = self.used.get();
        let end = start + (class + 1) * GRAIN;
        if end > BYTES {
            return None;
        }
        self.used.set(end);
        NonNull::new(self.arena.get().cast::<u8>().wrapping_add(start))
    }

    #[inline]
    pub fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.arena.get().addr()) < BYTES
    }

    /// Whether a block of one size can stand for one of the other.
    #[inline]
    pub fn interchangeable(size: usize, other: usize) -> bool {
        class(size) == class(other)
    }

    /// # Safety
    /// `take` gave the block for this size or an interchangeable one, and it is not used afterwards.
    #[inline]
    pub unsafe fn give_back(&self, block: *mut u8, size: usize) {
        let list = &self.free[class(size)];
        // SAFETY: a block is at least as large as a link, and aligned for one.
        unsafe { block.cast::<Link>().write(list.replace(NonNull::new(block))) }
    }
}
