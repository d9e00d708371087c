//! A refusal in the place of an abort, when the system has no more memory to give.

use std::alloc::{GlobalAlloc, Layout, System};

struct Refusing;

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        // Neither of these allocates.
        crate::report::to_stderr("error: the program needs more memory than the system allows\n");
        std::process::exit(crate::REFUSED.into());
    }
    block
}

// SAFETY: each method hands its arguments to the system's allocator, and returns that one's result.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
