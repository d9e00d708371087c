//! Stream-ordered allocation, and the pools behind it.

use super::Cuda;
use super::allocation::{Source, allocate_buffer};
use super::device::device_number;
use super::streams::stream_of;
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::Command;
use crate::machine::Machine;
use streamlanes_model::workload::Request;
use streamlanes_model::{Buffer, Fact, MemoryKind};

/// A pool takes memory from the system in pieces of this size.
const PIECE: u64 = 32 << 20;
/// A pool that has to take its memory again this often is worth a word.
const WASTEFUL_REGROWTHS: u32 = 3;

/// The numbers of `cudaMemPoolAttr`. The three before these are switches, held in `int`s.
const RELEASE_THRESHOLD: usize = 4;
const RESERVED: usize = 5;
const USED: usize = 7;
/// A `cudaMemAccessFlags`.
const READ_AND_WRITE: i32 = 3;
/// The values of `cudaMemAllocationType` and `cudaMemLocationType`.
const PINNED_ALLOCATION: u32 = 1;
const ON_DEVICE: u32 = 1;
const ON_HOST: u32 = 2;

entries! {
    "cudaMallocAsync" Stream(AllocateAsync) => |machine, call| allocate(machine, call, None, call.word(2)),
    "cudaMallocFromPoolAsync" Stream(AllocateAsync) => |machine, call| allocate(machine, call, Some(call.word(2)), call.word(3)),
    "cudaFreeAsync" Stream(FreeAsync) => free,
    "cudaDeviceGetDefaultMemPool" Lookup => |machine, call| {
        let device = device_number(machine, call.int(1))?;
        machine.write_word(call.word(0), machine.cuda.devices[device as usize].default_pool)
    },
    "cudaDeviceGetMemPool" Lookup => |machine, call| {
        let device = device_number(machine, call.int(1))?;
        machine.write_word(call.word(0), machine.cuda.devices[device as usize].pool)
    },
    "cudaDeviceSetMemPool" Lookup => |machine, call| {
        let device = device_number(machine, call.int(0))?;
        require(machine.cuda.pool(call.word(1))?.device == device, Error::InvalidValue)?;
        machine.cuda.devices[device as usize].pool = call.word(1);
        Ok(())
    },
    "cudaMemPoolCreate" Setup(10_000) => create,
    "cudaMemPoolDestroy" Setup(10_000) => |machine, call| {
        let owner = machine.cuda.pool(call.word(0))?.device;
        let device = &mut machine.cuda.devices[owner as usize];
        require(call.word(0) != device.default_pool, Error::InvalidValue)?;
        if device.pool == call.word(0) {
            device.pool = device.default_pool;
        }
        machine.cuda.pools.remove(call.word(0)).map(drop)
    },
    "cudaMemPoolSetAttribute" Lookup => |machine, call| {
        let index = attribute_index(call)?;
        require(index != RESERVED && index != USED, Error::InvalidValue)?;
        let is_switch = index < RELEASE_THRESHOLD;
        let value = if is_switch { machine.memory.read_unsigned(call.word(2))?.into() } else { machine.memory.read_word(call.word(2))? };
        // The highest values so far can only be reset.
        require(index <= RELEASE_THRESHOLD || value == 0, Error::InvalidValue)?;
        machine.cuda.pool(call.word(0))?.attributes[index] = value;
        Ok(())
    },
    "cudaMemPoolGetAttribute" Lookup => |machine, call| {
        let index = attribute_index(call)?;
        let value = machine.cuda.pool(call.word(0))?.attributes[index].to_le_bytes();
        machine.write_bytes(call.word(2), &value[..if index < RELEASE_THRESHOLD { 4 } else { 8 }])
    },
    "__sl_cudaMemPoolSetAccess" Setup(10_000) => |machine, call| {
        let owner = machine.cuda.pool(call.word(0))?.device;
        let peer = device_number(machine, call.int(1))?;
        machine.cuda.check_flags(matches!(call.int(2), 0 | 1 | READ_AND_WRITE))?;
        require(peer != owner || call.int(2) == READ_AND_WRITE, Error::InvalidDevice)?;
        machine.cuda.pool(call.word(0))?.reached_by[peer as usize] = call.int(2) != 0;
        if peer != owner {
            machine.memory.set_peer_access(peer, owner, call.int(2) != 0);
        }
        Ok(())
    },
    "__sl_cudaMemPoolGetAccess" Lookup => |machine, call| {
        let peer = device_number(machine, call.int(2))?;
        let pool = machine.cuda.pool(call.word(1))?;
        let flags = if peer == pool.device || pool.reached_by[peer as usize] { READ_AND_WRITE } else { 0 };
        machine.write_int(call.word(0), flags)
    },
    "cudaMemPoolTrimTo" Setup(10_000) => |machine, call| machine.cuda.pool(call.word(0)).map(|pool| pool.trim(call.word(1))),
}

pub(super) struct Pool {
    device: u32,
    memory: MemoryKind,
    max_bytes: u64,
    was_used: bool,
    reached_by: [bool; streamlanes_model::MAX_GPUS as usize],
    /// Whether it has given memory back at a synchronization since it last grew, and how often it has grown after that.
    has_shrunk: bool,
    regrowths: u32,
    /// By `cudaMemPoolAttr`. The highest value of `RESERVED` and of `USED` follows each.
    attributes: [u64; 9],
}

impl Pool {
    pub fn new(device: u32) -> Self {
        Self {
            device,
            memory: MemoryKind::Device,
            max_bytes: u64::MAX,
            was_used: false,
            reached_by: Default::default(),
            has_shrunk: false,
            regrowths: 0,
            attributes: [0, 1, 1, 1, 0, 0, 0, 0, 0],
        }
    }

    /// What it has taken from this device and not handed out.
    pub fn spare_bytes_on(&self, device: u32) -> u64 {
        let is_there = self.memory == MemoryKind::Device && self.device == device;
        if is_there { self.attributes[RESERVED] - self.attributes[USED] } else { 0 }
    }

    fn set(&mut self, index: usize, value: u64) {
        self.attributes[index] = value;
        self.attributes[index + 1] = self.attributes[index + 1].max(value);
    }

    /// Says by how much the pool has to grow, and whether this is its first use.
    fn take(&mut self, bytes: u64) -> (u64, bool) {
        let reserved = self.attributes[RESERVED];
        let is_first_use = !std::mem::replace(&mut self.was_used, true);
        self.set(USED, self.attributes[USED] + bytes);
        self.set(RESERVED, reserved.max(self.attributes[USED].next_multiple_of(PIECE)));
        let grown = self.attributes[RESERVED] - reserved;
        self.regrowths += u32::from(grown > 0 && std::mem::take(&mut self.has_shrunk));
        (grown, is_first_use)
    }

    fn trim(&mut self, keep: u64) {
        let needed = self.attributes[RESERVED].min(keep).max(self.attributes[USED]);
        self.set(RESERVED, needed.next_multiple_of(PIECE));
    }
}

impl Cuda {
    fn pool(&mut self, handle: u64) -> Outcome<&mut Pool> {
        self.pools.get(handle).map_err(|_| Error::InvalidValue)
    }

    /// At a synchronization, pools give back what they hold beyond their thresholds.
    pub(super) fn trim_pools(&mut self) {
        for pool in self.pools.iter_mut() {
            let reserved = pool.attributes[RESERVED];
            pool.trim(pool.attributes[RELEASE_THRESHOLD]);
            pool.has_shrunk |= pool.attributes[RESERVED] < reserved;
        }
    }
}

fn attribute_index(call: &Call) -> Outcome<usize> {
    Some(call.unsigned(1) as usize).filter(|index| (1..9).contains(index)).ok_or(Error::InvalidValue)
}

/// Reads a `cudaMemPoolProps`.
fn create(machine: &mut Machine, call: &mut Call) -> Outcome {
    let [kinds, location, _, max_bytes] = machine.memory.read_words(call.word(1))?;
    require(kinds as u32 == PINNED_ALLOCATION, Error::InvalidValue)?;
    let (memory, device) = match location as u32 {
        ON_DEVICE => (
            MemoryKind::Device,
            device_number(machine, (location >> 32) as i32).map_err(|_| Error::InvalidValue)?,
        ),
        ON_HOST => (MemoryKind::Pinned, call.device),
        _ => return Err(Error::InvalidValue),
    };
    let max_bytes = if max_bytes == 0 { u64::MAX } else { max_bytes };
    let handle = machine.cuda.pools.add(Pool { memory, max_bytes, ..Pool::new(device) });
    machine.write_word(call.word(0), handle)
}

fn allocate(machine: &mut Machine, call: &mut Call, pool: Option<u64>, stream: u64) -> Outcome {
    let stream = stream_of(machine, call, stream)?;
    let bytes = call.word(1);
    let is_captured = machine.cuda.captures.point(stream, &machine.driver)?.is_some();
    if !is_captured {
        machine.cuda.captures.forbid_unless_relaxed(call)?;
    }
    let pool = pool.unwrap_or(machine.cuda.devices[machine.driver.stream(stream).device as usize].pool);
    let &mut Pool { device, memory, max_bytes, attributes, .. } = machine.cuda.pool(pool)?;
    require(attributes[USED].saturating_add(bytes) <= max_bytes, Error::MemoryAllocation)?;
    let address = allocate_buffer(machine, call, bytes, memory, device)?;
    let Some(allocation) = machine.cuda.allocations.get_mut(&address) else { return Ok(()) };
    let command = Command::Allocate(allocation.buffer);
    if is_captured {
        allocation.give_to_graph();
    } else {
        allocation.source = Source::Pool(pool);
        let pool = machine.cuda.pool(pool)?;
        let given_back = pool.attributes[RESERVED + 1].saturating_sub(pool.attributes[RESERVED]);
        let (grown, is_first_use) = pool.take(bytes);
        let cost = machine.driver.costs().pool_growth(grown, false);
        if pool.regrowths >= WASTEFUL_REGROWTHS && cost > 0 {
            machine.recorder.report(
                Fact::PoolRelease { cost, saving: None },
                call.stack,
                None,
                &machine.driver,
            );
        }
        machine
            .request(call, Request::GrowPool { bytes: grown, regained: grown.min(given_back), is_first_use });
    }
    machine.submit(call, stream, command).map(drop)
}

fn free(machine: &mut Machine, call: &mut Call) -> Outcome {
    let address = call.word(0);
    let stream = stream_of(machine, call, call.word(1))?;
    if address == 0 {
        return Ok(());
    }
    let is_captured = machine.cuda.captures.point(stream, &machine.driver)?.is_some();
    if !is_captured {
        machine.cuda.captures.forbid_unless_relaxed(call)?;
    }
    let allocation = machine.cuda.allocations.get_mut(&address).ok_or(Error::InvalidValue)?;
    let buffer = allocation.buffer;
    let source = allocation.source;
    let &Buffer { kind, bytes, .. } = machine.driver.buffer(buffer);
    if is_captured {
        require(source == Source::Graph, Error::InvalidValue)?;
    } else {
        require(kind != MemoryKind::Managed || source != Source::Driver, Error::NotSupported)?;
        require(
            (kind == MemoryKind::Device || source != Source::Driver) && !allocation.doomed,
            Error::InvalidValue,
        )?;
        allocation.doomed = true;
        machine.buffers.histories[buffer as usize].freed = Some(call.stack);
    }
    // Later work of the stream can reuse the memory, so it counts as free from now on.
    machine.cuda.release_quota(address);
    if let Source::Pool(pool) = source
        && let Ok(pool) = machine.cuda.pools.get(pool)
    {
        pool.attributes[USED] -= bytes;
    }
    let address = (source != Source::Graph).then_some(address);
    machine.submit(call, stream, Command::Free { buffer, address }).map(drop)
}
