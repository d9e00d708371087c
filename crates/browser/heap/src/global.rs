//! The global allocator of a WebAssembly module with one thread.

use crate::Pool;
use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

const PAGE_BYTES: usize = 1 << 16;
/// The heap grows by this part of its size, and by at least so many bytes.
const GROWTH_PART: usize = 16;
const LEAST_GROWTH: usize = 4 << 20;

type SmallBlocks = Pool<{ 8 << 20 }>;

#[derive(Default)]
pub struct Heap(SmallBlocks);

// SAFETY: a module that is built without atomics has one thread.
unsafe impl Sync for Heap {}

impl Heap {
    pub const fn new() -> Self {
        Self(Pool::new())
    }
}

/// Growing the heap takes a browser milliseconds, and the standard allocator does it in small steps.
#[inline(always)]
fn with_headroom(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size(0);
    let allocated = allocate();
    if memory_size(0) != pages {
        reserve((pages / GROWTH_PART * PAGE_BYTES).max(LEAST_GROWTH));
    }
    allocated
}

/// A large block that is taken and given back stays with the allocator.
#[cold]
fn reserve(bytes: usize) {
    let Ok(layout) = Layout::array::<u8>(bytes) else { return };
    // SAFETY: the size is not zero, and the block is freed as it was allocated.
    unsafe {
        let block = std::hint::black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
    }
}

// None is inlined. LLVM would take the allocator's look at the header before a block for a read out of bounds.
// SAFETY: a block goes back to where it came from, which its address tells.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match self.0.take(layout) {
            Some(block) => block.as_ptr(),
            None => with_headroom(|| unsafe { System.alloc(layout) }),
        }
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(block) = self.0.take(layout) else {
            return with_headroom(|| unsafe { System.alloc_zeroed(layout) });
        };
        unsafe { block.write_bytes(0, layout.size()) };
        block.as_ptr()
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !self.0.holds(block) {
            return with_headroom(|| unsafe { System.realloc(block, layout, size) });
        }
        if SmallBlocks::interchangeable(layout.size(), size) {
            return block;
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.0.give_back(block, layout.size());
            }
            moved
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if self.0.holds(block) {
            unsafe { self.0.give_back(block, layout.size()) }
        } else {
            unsafe { System.dealloc(block, layout) }
        }
    }
}
