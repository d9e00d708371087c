//! Growing a WebAssembly heap takes a browser milliseconds, and the standard allocator does it in small steps.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

const PAGE_BYTES: usize = 1 << 16;
/// The heap grows by this part of its size, and by at least so many bytes.
const GROWTH_PART: usize = 16;
const LEAST_GROWTH: usize = 4 << 20;

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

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
// SAFETY: each call is passed on as it is.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_headroom(|| unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        with_headroom(|| unsafe { System.alloc_zeroed(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        with_headroom(|| unsafe { System.realloc(block, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
