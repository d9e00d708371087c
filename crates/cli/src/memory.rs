//! The last limit: whatever a program makes Streamlanes keep, it ends in a refusal and not in an abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

const MOST_BYTES: u64 = 8 << 30;
const PAST_LIMIT: &str = "error: the program needs more memory than the limit of 8 GiB\n";
const DENIED: &str = "error: the program needs more memory than the system allows\n";

struct Bounded(AtomicUsize);

#[global_allocator]
static ALLOCATOR: Bounded = Bounded(AtomicUsize::new(0));

impl Bounded {
    #[inline]
    fn take(&self, bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        if self.0.fetch_add(bytes, Ordering::Relaxed) as u64 + bytes as u64 > MOST_BYTES {
            self.refuse(bytes, PAST_LIMIT);
        }
        let block = allocate();
        if block.is_null() {
            self.refuse(bytes, DENIED);
        }
        block
    }

    #[cold]
    fn refuse(&self, bytes: usize, message: &str) -> ! {
        self.0.fetch_sub(bytes, Ordering::Relaxed);
        crate::report::to_stderr(message);
        std::process::exit(crate::REFUSED.into())
    }
}

// SAFETY: each method hands its arguments to the system's allocator, and returns that one's result.
unsafe impl GlobalAlloc for Bounded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.take(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.take(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.0.fetch_sub(layout.size(), Ordering::Relaxed);
        self.take(size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Ordering::Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}
