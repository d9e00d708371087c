//! Simulated memory: one address space for the host and all GPUs.
//!
//! Each allocation has a window of addresses to itself, numbered by the high bits. So finding the
//! allocation of an address is one index, and a stray pointer still names the buffer it came from.

mod contents;
mod direct;
mod inspection;
mod managed;
mod rules;
mod snapshot;
mod transfer;
mod unknown;
mod withheld;

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use rangemap::RangeMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use contents::PAGE;
pub(crate) use direct::{Reader, Writer, little_endian};
pub(crate) use inspection::overlap;
pub use inspection::{Copied, FreedBuffer, Inspection, Kept, WriteRecord, WriteWatch};
pub use rules::{Access, Accessor};
pub use snapshot::Snapshot;
pub use withheld::Withheld;

use contents::{Contents, Store};

pub(crate) const WINDOW_BITS: u32 = 37;
/// The end of each window counts as lying before the next allocation.
const UNDERRUN: u64 = 1 << 34;
const LARGEST_ALLOCATION: u64 = (1 << WINDOW_BITS) - 2 * UNDERRUN;
const MOST_ALLOCATIONS: usize = 1 << 24;
/// How many freed host allocations are remembered, to catch their use, before numbers are reused.
const QUARANTINE: usize = 1 << 16;

/// Windows that hold no allocation, after that of the null pointer.
pub(crate) const FUNCTION_WINDOW: u32 = 1;
pub(crate) const LOCAL_WINDOW: u32 = 2;
const RESERVED_WINDOWS: u32 = 3;

#[inline(always)]
pub fn window_of(address: u64) -> u32 {
    (address >> WINDOW_BITS) as u32
}

#[inline(always)]
pub(crate) fn offset_of(address: u64) -> u64 {
    address & ((1 << WINDOW_BITS) - 1)
}

pub fn window_base(window: u32) -> u64 {
    u64::from(window) << WINDOW_BITS
}

/// The window that an address strayed from, and its distance from the start of that.
pub(crate) fn nearest_window(address: u64) -> (u32, i64) {
    let window = window_of(address.wrapping_add(UNDERRUN));
    (window, address.wrapping_sub(window_base(window)) as i64)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// `malloc`, host stacks and host variables.
    Pageable,
    Pinned,
    Managed,
    Device(u32),
    ReadOnly,
}

impl Space {
    fn is_plain_host_memory(self) -> bool {
        matches!(self, Self::Pageable | Self::Pinned | Self::ReadOnly)
    }
}

/// An allocation, as seen from one address in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub id: u32,
    pub base: u64,
    pub bytes: u64,
    /// The space at that address: [`Memory::set_space`] may have changed only a part.
    pub space: Space,
    pub live: bool,
}

struct Allocation {
    contents: Contents,
    bytes: u64,
    space: Space,
    name: u32,
    live: bool,
    /// Whether host code may touch it with no more than a check of the bounds.
    open_to_host: bool,
    is_stack: bool,
}

pub struct Memory {
    allocations: Vec<Allocation>,
    store: Store,
    freed: VecDeque<u32>,
    names: Vec<Rc<str>>,
    name_numbers: FxHashMap<Rc<str>, u32>,
    /// Parts of allocations that lie in another space.
    parts: RangeMap<u64, Space>,
    peers: FxHashSet<(u32, u32)>,
    managed: FxHashMap<u32, managed::HostUse>,
    /// Bytes written outside any allocation, which a real machine would also give back.
    strays: FxHashMap<u64, u8>,
    version: u64,
    unknown: unknown::UnknownBytes,
    /// Set this to have the accesses of threads and kernels recorded.
    pub watch: Option<Box<crate::Watch>>,
    pub inspection: Option<Box<Inspection>>,
}

impl Default for Memory {
    fn default() -> Self {
        Self::new()
    }
}

impl Memory {
    pub fn new() -> Self {
        let mut memory = Self {
            allocations: Vec::new(),
            store: Store::new(),
            freed: VecDeque::new(),
            names: Vec::new(),
            name_numbers: FxHashMap::default(),
            parts: RangeMap::new(),
            peers: FxHashSet::default(),
            managed: FxHashMap::default(),
            strays: FxHashMap::default(),
            version: 0,
            unknown: Default::default(),
            watch: None,
            inspection: None,
        };
        for _ in 0..RESERVED_WINDOWS {
            memory.allocate(0, Space::Pageable, "");
        }
        memory
    }

    /// Zeroed memory, aligned to any power of two that a program may ask for. Messages show `name`
    /// as it is given.
    pub fn allocate(&mut self, bytes: u64, space: Space, name: &str) -> Option<u64> {
        // To a watcher, accesses to a reused number would look like races with those to its last owner.
        let quarantine = if self.watch.is_some() { MOST_ALLOCATIONS / 8 } else { QUARANTINE };
        let reuse = space == Space::Pageable && self.freed.len() > quarantine;
        if bytes > LARGEST_ALLOCATION || (!reuse && self.allocations.len() == MOST_ALLOCATIONS) {
            return None;
        }
        let contents = Contents::new(bytes, &mut self.store);
        let name = self.number_name(name);
        let open_to_host = space.is_plain_host_memory();
        let allocation =
            Allocation { contents, bytes, space, name, live: true, open_to_host, is_stack: false };
        if reuse {
            let id = self.freed.pop_front()?;
            self.allocations[id as usize] = allocation;
            return Some(window_base(id));
        }
        self.allocations.push(allocation);
        Some(window_base(self.allocations.len() as u32 - 1))
    }

    pub(crate) fn allocate_stack(&mut self, bytes: u64) -> Option<u64> {
        let address = self.allocate(bytes, Space::Pageable, "a host thread's stack")?;
        let id = self.find(address)?.id;
        self.allocations[id as usize].is_stack = true;
        Some(address)
    }

    pub fn is_stack(&self, region: Region) -> bool {
        self.allocations[region.id as usize].is_stack
    }

    /// Frees the allocation that starts at `address`, and says whether there was a live one.
    pub fn free(&mut self, address: u64) -> bool {
        let Some(region) = self.find(address).filter(|region| region.live && region.base == address) else {
            return false;
        };
        self.keep_freed(region);
        self.clear_parts(address..address + region.bytes);
        self.mark_known(address, region.bytes);
        let allocation = &mut self.allocations[region.id as usize];
        allocation.live = false;
        allocation.open_to_host = false;
        self.managed.remove(&region.id);
        allocation.contents.discard(&mut self.store);
        if allocation.space == Space::Pageable {
            self.freed.push_back(region.id);
        }
        self.version += 1;
        true
    }

    /// Moves a range, which may be part of an allocation, between the host's spaces.
    pub fn set_space(&mut self, address: u64, bytes: u64, space: Space) {
        let Some(region) = self.find(address) else { return };
        let end = address.saturating_add(bytes).min(region.base + region.bytes);
        self.clear_parts(address..end);
        let is_known = !self.window_has_unknown(region.id);
        let allocation = &mut self.allocations[region.id as usize];
        if end - address == region.bytes {
            allocation.space = space;
            allocation.open_to_host = is_known && allocation.live && space.is_plain_host_memory();
        } else if space != allocation.space && address < end {
            self.parts.insert(address..end, space);
        }
    }

    /// The allocation, live or freed, that holds `address`. An empty one holds its base.
    pub fn find(&self, address: u64) -> Option<Region> {
        let id = window_of(address);
        let allocation = self.allocations.get(id as usize).filter(|_| id >= RESERVED_WINDOWS)?;
        (offset_of(address) < allocation.bytes.max(1)).then(|| Region {
            id,
            base: window_base(id),
            bytes: allocation.bytes,
            space: self.parts.get(&address).copied().unwrap_or(allocation.space),
            live: allocation.live,
        })
    }

    pub fn set_name(&mut self, address: u64, name: &str) {
        if let Some(region) = self.find(address) {
            self.allocations[region.id as usize].name = self.number_name(name);
        }
    }

    pub fn name(&self, id: u32) -> &str {
        self.allocations.get(id as usize).map_or("", |allocation| &self.names[allocation.name as usize])
    }

    /// Whether kernels on GPU `from` may touch the memory of GPU `to`.
    pub fn set_peer_access(&mut self, from: u32, to: u32, allowed: bool) {
        if allowed {
            self.peers.insert((from, to));
        } else {
            self.peers.remove(&(from, to));
        }
    }

    /// Changes whenever a parked poller may now see another value.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The real memory that the contents take.
    pub fn held_bytes(&self) -> u64 {
        self.store.held()
    }

    /// The real work on pages that no budget has been charged with, since this was last called.
    pub fn take_fuel(&mut self) -> u64 {
        self.store.fuel.take()
    }

    /// Tells parked pollers that a thread or a block has run.
    pub(crate) fn touch(&mut self) {
        self.version += 1;
    }

    fn number_name(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.name_numbers.get(name) {
            return number;
        }
        let name = Rc::<str>::from(name);
        let number = self.names.len() as u32;
        self.names.push(name.clone());
        self.name_numbers.insert(name, number);
        number
    }

    fn clear_parts(&mut self, addresses: Range<u64>) {
        if !addresses.is_empty() {
            self.parts.remove(addresses);
        }
    }
}
