//! `malloc` and its kin, and anonymous `mmap`. Each block is an allocation of its own, so that
//! an overrun names its block.

use rustc_hash::FxHashMap;
use streamlanes_vm::{Fault, FaultKind, Space, Span};

use crate::call::{Call, Errno, FAILED, Function, Outcome};

/// What the simulated host can promise at once. Blocks take real memory only where written.
const HOST_MEMORY: u64 = 128 << 30;
const PAGE: u64 = 4096;
const MAP_ANONYMOUS: i32 = 0x20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Malloc,
    Mmap,
}

#[derive(Default)]
pub struct Heap {
    blocks: FxHashMap<u64, (Origin, u64)>,
    promised: u64,
}

pub const FUNCTIONS: &[Function] = &[
    ("__sl_host_malloc", 30, |call| malloc_uninitialized(call, call.argument(0))),
    ("calloc", 40, |call| malloc(call, call.argument(0).saturating_mul(call.argument(1)))),
    ("aligned_alloc", 60, |call| malloc_uninitialized(call, call.argument(1))),
    ("realloc", 50, realloc),
    ("__sl_host_free", 20, |call| free(call, call.argument(0))),
    ("mmap", 1500, mmap),
    ("munmap", 1500, munmap),
];

pub fn malloc(call: &mut Call, bytes: u64) -> Outcome {
    allocate(call, bytes, Origin::Malloc).map_or_else(|| call.fail(Errno::NoMemory, 0), Ok)
}

/// The block holds zeros here, on which no program may rely.
fn malloc_uninitialized(call: &mut Call, bytes: u64) -> Outcome {
    let address = malloc(call, bytes)?;
    if let Some(watch) = call.memory.watch.as_mut().filter(|_| address != 0) {
        watch.note_uninitialized(address, bytes);
    }
    Ok(address)
}

/// A copy of `text` that the program may free.
pub fn duplicate(call: &mut Call, text: &[u8]) -> Outcome {
    let address = malloc(call, text.len() as u64 + 1)?;
    if address != 0 {
        call.write(address, text)?;
    }
    Ok(address)
}

pub fn free(call: &mut Call, address: u64) -> Outcome {
    if address != 0 {
        size_of_block(call, address)?;
        release(call, address);
    }
    Ok(0)
}

fn allocate(call: &mut Call, bytes: u64, origin: Origin) -> Option<u64> {
    let heap = &mut call.library.heap;
    let promised = heap.promised.checked_add(bytes).filter(|&total| total <= HOST_MEMORY)?;
    let name = if origin == Origin::Mmap { "a block from mmap" } else { "a block from malloc or new" };
    let address = call.memory.allocate(bytes, Space::Pageable, name)?;
    heap.promised = promised;
    heap.blocks.insert(address, (origin, bytes));
    Some(address)
}

fn release(call: &mut Call, address: u64) {
    let heap = &mut call.library.heap;
    let bytes = heap.blocks.remove(&address).map_or(0, |(_, bytes)| bytes);
    heap.promised -= bytes;
    if let Some(watch) = &mut call.memory.watch {
        watch.allocations.freed.push(Span::new(address, bytes));
    }
    call.memory.free(address);
}

/// The size of a live block from `malloc`. glibc aborts or crashes on any other pointer.
fn size_of_block(call: &Call, address: u64) -> Outcome {
    if let Some(&(Origin::Malloc, bytes)) = call.library.heap.blocks.get(&address) {
        return Ok(bytes);
    }
    let Some(region) = call.memory.find(address) else {
        return Err(Fault::fatal(
            FaultKind::BadCall,
            format!("the pointer {address:#x} did not come from malloc or new"),
        ));
    };
    let (kind, problem) = match region.space {
        _ if !region.live => (FaultKind::UseAfterFree, "has already been freed"),
        Space::Device(_) | Space::Managed => (FaultKind::WrongMemorySpace, "must be freed with cudaFree"),
        Space::Pinned if address == region.base => {
            (FaultKind::WrongMemorySpace, "must be freed with cudaFreeHost")
        }
        _ if call.library.heap.blocks.contains_key(&region.base) && address != region.base => {
            (FaultKind::BadCall, "can be freed only through a pointer to its start")
        }
        _ => (FaultKind::BadCall, "did not come from malloc or new"),
    };
    let name = Some(call.memory.name(region.id)).filter(|name| !name.is_empty()).unwrap_or("the buffer");
    Err(Fault::fatal(kind, format!("{name} {problem}")))
}

fn realloc(call: &mut Call) -> Outcome {
    let old = call.argument(0);
    let bytes = call.argument(1);
    if old == 0 {
        return malloc(call, bytes);
    }
    if bytes == 0 {
        return free(call, old);
    }
    let kept = size_of_block(call, old)?.min(bytes);
    let new = malloc(call, bytes)?;
    if new != 0 {
        call.memory.copy(new, old, kept)?;
        release(call, old);
    }
    Ok(new)
}

fn mmap(call: &mut Call) -> Outcome {
    let bytes = call.argument(1).div_ceil(PAGE).saturating_mul(PAGE);
    let mapped = match bytes {
        0 => Err(Errno::Invalid),
        _ if call.int(3) & MAP_ANONYMOUS == 0 => Err(Errno::NoDevice),
        _ => allocate(call, bytes, Origin::Mmap).ok_or(Errno::NoMemory),
    };
    mapped.or_else(|errno| call.fail(errno, u64::MAX))
}

/// Unmapping a part of a block succeeds, and leaves it readable.
fn munmap(call: &mut Call) -> Outcome {
    let address = call.argument(0);
    let bytes = call.argument(1);
    if !address.is_multiple_of(PAGE) || bytes == 0 {
        return call.fail(Errno::Invalid, FAILED);
    }
    if matches!(call.library.heap.blocks.get(&address), Some(&(Origin::Mmap, whole)) if bytes > whole - PAGE)
    {
        release(call, address);
    }
    Ok(0)
}
