//! Allocating, pinning and freeing memory, and telling what a pointer points to.

use super::Cuda;
use super::adoption::{BufferName, add_buffer, adopt};
use super::copies::refuse_pointer;
use crate::api::synchronize_implicitly;
use crate::call::{Call, Error, Outcome, require};
use crate::machine::Machine;
use rustc_hash::FxHashSet;
use std::ops::Range;
use streamlanes_driver::Driver;
use streamlanes_model::workload::{Dependence, Request, Scope};
use streamlanes_model::{BufferId, MemoryKind, OperationId, Rule};
use streamlanes_vm::{Memory, Region, Space};

const PORTABLE: u32 = 1;
const MAPPED: u32 = 2;
/// The simulated host has this much memory to pin or manage.
const HOST_BYTES: u64 = 256 << 30;
/// Device allocations take whole multiples of this, and so do the rows of pitched ones.
const GRAIN: u64 = 512;

entries! {
    "cudaMalloc" Allocate(60_000) => |machine, call| allocate_now(machine, call, call.word(1), MemoryKind::Device).map(drop),
    "cudaMallocPitch" Allocate(60_000) => |machine, call| {
        let width = if call.word(3) == 0 { 0 } else { call.word(2) };
        let pitch = width.checked_next_multiple_of(GRAIN).ok_or(Error::MemoryAllocation)?;
        machine.write_word(call.word(1), pitch)?;
        allocate_now(machine, call, pitch.saturating_mul(call.word(3)), MemoryKind::Device).map(drop)
    },
    "cudaMallocHost" Allocate(60_000) => |machine, call| allocate_pinned(machine, call, 0),
    "cudaHostAlloc" Allocate(60_000) => |machine, call| allocate_pinned(machine, call, call.unsigned(2)),
    "cudaMallocManaged" Allocate(20_000) => |machine, call| {
        machine.cuda.check_flags(matches!(call.unsigned(2), 1 | 2))?;
        let address = allocate_now(machine, call, call.word(1), MemoryKind::Managed)?;
        machine.cuda.manage(address, call.word(1), call.unsigned(2), &mut machine.driver);
        Ok(())
    },
    "cudaFree" Free(40_000) => |machine, call| free(machine, call, [MemoryKind::Device, MemoryKind::Managed]),
    "cudaFreeHost" Free(40_000) => |machine, call| free(machine, call, [MemoryKind::Pinned, MemoryKind::Mapped]),
    "cudaHostRegister" Setup(60_000) => register,
    "cudaHostUnregister" Setup(40_000) => |machine, call| {
        machine.cuda.captures.forbid_unless_relaxed(call)?;
        let is_pageable = live_region(call.word(0), &machine.memory).is_some_and(|region| region.space == Space::Pageable);
        let error = if is_pageable { Error::HostMemoryNotRegistered } else { Error::InvalidValue };
        machine.cuda.registered_at(call.word(0)).ok_or(error)?;
        wait_for_device(machine, call, call.device);
        call.then = Some(|machine, call| {
            let range = machine.cuda.registered_at(call.word(0)).ok_or(Error::HostMemoryNotRegistered)?;
            let bytes = range.end - range.start;
            machine.cuda.registered.remove(range);
            machine.memory.set_space(call.word(0), bytes, Space::Pageable);
            machine.journal.iter_mut().for_each(|journal| journal.note_unpinning(call.word(0), bytes));
            Ok(())
        });
        Ok(())
    },
    "cudaHostGetDevicePointer" Lookup => |machine, call| {
        let space = live_region(call.word(1), &machine.memory).map(|region| region.space);
        machine.cuda.check_flags(call.unsigned(2) == 0)?;
        if space != Some(Space::Pinned) {
            return Err(refuse_pointer(machine, call.word(1)));
        }
        machine.write_word(call.word(0), call.word(1))
    },
    "cudaHostGetFlags" Lookup => |machine, call| {
        let region = live_region(call.word(1), &machine.memory).filter(|region| region.space == Space::Pinned).ok_or(Error::InvalidValue)?;
        let flags = machine.cuda.allocations.get(&region.base).map_or(0, |allocation| allocation.flags);
        machine.write_int(call.word(0), (flags & !PORTABLE | MAPPED) as i32)
    },
    "cudaPointerGetAttributes" Lookup => pointer_attributes,
    "cudaMemGetInfo" Setup(10_000) => |machine, call| {
        machine.driver.depends_on(Dependence::Gpu);
        let used = machine.cuda.used_bytes(call.device, &machine.driver);
        let total = machine.driver.profile().memory_bytes;
        let wanted = [(call.word(0), total - used), (call.word(1), total)];
        wanted.into_iter().filter(|&(to, _)| to != 0).try_for_each(|(to, bytes)| machine.write_word(to, bytes))
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Driver,
    /// With the pool's handle.
    Pool(u64),
    /// It keeps its address and its room from one launch to the next.
    Graph,
}

pub(super) struct Allocation {
    pub buffer: BufferId,
    pub device: u32,
    pub source: Source,
    /// A free has been issued, but has not taken effect. A graph's memory is so until the graph is launched.
    pub doomed: bool,
    /// The device memory that it counts for.
    quota_bytes: u64,
    /// As given to `cudaHostAlloc`.
    flags: u32,
}

impl Allocation {
    /// It exists only from the launch of its graph on.
    pub(super) fn give_to_graph(&mut self) {
        self.source = Source::Graph;
        self.doomed = true;
    }
}

impl Cuda {
    /// The registered memory that starts just there.
    fn registered_at(&self, address: u64) -> Option<Range<u64>> {
        let (range, _) = self.registered.get_key_value(&address)?;
        (range.start == address).then(|| range.clone())
    }

    pub(super) fn release_quota(&mut self, address: u64) {
        if let Some(allocation) = self.allocations.get_mut(&address) {
            self.devices[allocation.device as usize].used -= std::mem::take(&mut allocation.quota_bytes);
        }
    }

    /// With what the device's pools keep for later.
    fn used_bytes(&mut self, device: u32, driver: &Driver) -> u64 {
        let kept: u64 = self.pools.iter_mut().map(|pool| pool.spare_bytes_on(device)).sum();
        (self.devices[device as usize].used + kept).min(driver.profile().memory_bytes)
    }
}

/// Allocates, and stores the address through the call's first argument. No bytes give null.
pub(super) fn allocate_buffer(
    machine: &mut Machine,
    call: &mut Call,
    bytes: u64,
    kind: MemoryKind,
    device: u32,
) -> Outcome<u64> {
    machine.write_word(call.word(0), 0)?;
    if bytes == 0 {
        return Ok(0);
    }
    let (space, available) = match kind {
        MemoryKind::Device => (
            Space::Device(device),
            machine.driver.profile().memory_bytes - machine.cuda.devices[device as usize].used,
        ),
        MemoryKind::Managed => (Space::Managed, HOST_BYTES),
        _ => (Space::Pinned, HOST_BYTES),
    };
    if bytes > available / GRAIN * GRAIN {
        return Err(machine.cuda.refuse(
            Error::MemoryAllocation,
            Rule::OutOfMemory { wanted: bytes, free: available },
            0,
        ));
    }
    let program = machine.executable.program();
    let of_library = machine.cuda.library_buffer_name(call, &machine.executable);
    let variable = of_library.clone().or_else(|| crate::names::argument_name(program, &call.frames, 0));
    let name = of_library
        .or_else(|| machine.recorder.names.created(program, &call.frames))
        .unwrap_or_else(|| format!("buffer {}", machine.driver.buffers().len() + 1));
    let address = machine
        .memory
        .allocate(bytes, space, &machine.recorder.names.describe_buffer(&name))
        .ok_or(Error::MemoryAllocation)?;
    let region = machine.memory.find(address).ok_or(Error::MemoryAllocation)?;
    let buffer =
        add_buffer(machine, call, &region, BufferName { shown: name, variable }, kind, device, call.stack);
    machine.buffers.ids.insert(region.id, buffer);
    let quota_bytes = if kind == MemoryKind::Device { bytes.next_multiple_of(GRAIN) } else { 0 };
    machine.cuda.devices[device as usize].used += quota_bytes;
    machine.checks.iter_mut().for_each(|checks| checks.allocated(address, bytes, call.stack));
    machine.cuda.allocations.insert(
        address,
        Allocation { buffer, device, source: Source::Driver, doomed: false, quota_bytes, flags: 0 },
    );
    machine.write_word(call.word(0), address).map(|()| address)
}

/// Frees it as the call returns.
pub(super) fn release_in(machine: &mut Machine, call: &mut Call, address: u64) {
    if let Some(allocation) = machine.cuda.allocations.get(&address) {
        machine.request(call, Request::Free(allocation.buffer));
    }
    release(machine, address);
}

pub(crate) fn release(machine: &mut Machine, address: u64) {
    machine.cuda.release_quota(address);
    if machine.cuda.allocations.remove(&address).is_none() {
        return;
    }
    machine.cuda.managed.remove(&address);
    free_memory(machine, address);
}

pub(crate) fn free_memory(machine: &mut Machine, address: u64) {
    if let (Some(checks), Some(region)) = (&mut machine.checks, machine.memory.find(address)) {
        checks.written(address, region.bytes);
    }
    machine.memory.free(address);
}

pub(super) fn live_region(address: u64, memory: &Memory) -> Option<Region> {
    memory.find(address).filter(|region| region.live)
}

fn allocate_now(machine: &mut Machine, call: &mut Call, bytes: u64, kind: MemoryKind) -> Outcome<u64> {
    machine.cuda.captures.forbid_unless_relaxed(call)?;
    let address = allocate_buffer(machine, call, bytes, kind, call.device)?;
    synchronize_implicitly(machine, call);
    Ok(address)
}

fn allocate_pinned(machine: &mut Machine, call: &mut Call, flags: u32) -> Outcome {
    machine.cuda.check_flags(flags < 8)?;
    let kind = if flags & MAPPED == 0 { MemoryKind::Pinned } else { MemoryKind::Mapped };
    let address = allocate_now(machine, call, call.word(1), kind)?;
    machine.cuda.allocations.entry(address).and_modify(|allocation| allocation.flags = flags);
    machine.request(call, Request::Pin { bytes: call.word(1) });
    Ok(())
}

/// The driver waits, but CUDA does not promise that it does, so this orders nothing.
fn wait_for_device(machine: &mut Machine, call: &mut Call, device: u32) {
    let scope = work_on_buffer(machine, call.word(0)).map_or(Scope::Device(device), Scope::Commands);
    machine.request(call, Request::Drain(scope));
}

/// With a schedule, a free follows only the work that names its buffer: the last of each stream.
fn work_on_buffer(machine: &Machine, address: u64) -> Option<Vec<OperationId>> {
    let Machine { guide, gpu, buffers, memory, driver, .. } = machine;
    let buffer = guide.as_ref().and(buffers.range(address, 1, memory))?.buffer;
    let mut streams = FxHashSet::default();
    let work = (0..driver.operation_count() as OperationId).rev().filter(|&id| {
        gpu.possible_accesses(id, buffers, memory, driver)
            .iter()
            .flatten()
            .any(|range| range.buffer == buffer)
            && streams.insert(driver.operation(id).stream)
    });
    Some(work.collect())
}

fn free(machine: &mut Machine, call: &mut Call, kinds: [MemoryKind; 2]) -> Outcome {
    machine.cuda.captures.forbid_unless_relaxed(call)?;
    if call.word(0) == 0 {
        return Ok(());
    }
    let allocation = machine.cuda.allocations.get_mut(&call.word(0)).ok_or(Error::InvalidValue)?;
    let kind = machine.driver.buffer(allocation.buffer).kind;
    require(kinds.contains(&kind) && !allocation.doomed, Error::InvalidValue)?;
    allocation.doomed = true;
    machine.buffers.histories[allocation.buffer as usize].freed = Some(call.stack);
    let device = allocation.device;
    match allocation.source {
        Source::Driver => wait_for_device(machine, call, device),
        Source::Pool(_) => {}
        Source::Graph => return Ok(()),
    }
    call.then = Some(|machine, call| {
        // With a schedule, a kernel that reaches the buffer through another may still be to come.
        match machine.guide.is_some() && !machine.gpu.issued.is_empty() {
            true => machine.cuda.release_quota(call.word(0)),
            false => release_in(machine, call, call.word(0)),
        }
        Ok(())
    });
    Ok(())
}

fn register(machine: &mut Machine, call: &mut Call) -> Outcome {
    machine.cuda.captures.forbid_unless_relaxed(call)?;
    let address = call.word(0);
    let bytes = call.word(1);
    let region = live_region(address, &machine.memory).ok_or(Error::InvalidValue)?;
    machine.cuda.check_flags(call.unsigned(2) < 16)?;
    require(bytes > 0 && !machine.cuda.allocations.contains_key(&region.base), Error::InvalidValue)?;
    let bytes = bytes.min(region.base + region.bytes - address);
    let range = address..address + bytes;
    require(!machine.cuda.registered.overlaps(&range), Error::HostMemoryAlreadyRegistered)?;
    require(region.space == Space::Pageable && !range.is_empty(), Error::InvalidValue)?;
    machine.cuda.registered.insert(range, address);
    machine.memory.set_space(address, bytes, Space::Pinned);
    adopt(machine, call, address, 0);
    if let Some(range) = machine.buffers.range(address, bytes, &machine.memory) {
        machine.driver.buffer_mut(range.buffer).kind = MemoryKind::Pinned;
    }
    synchronize_implicitly(machine, call);
    machine.request(call, Request::Pin { bytes });
    Ok(())
}

fn pointer_attributes(machine: &mut Machine, call: &mut Call) -> Outcome {
    let to = call.word(0);
    let pointer = call.word(1);
    let region = live_region(pointer, &machine.memory);
    let owner = region
        .and_then(|region| machine.cuda.allocations.get(&region.base))
        .map_or(0, |known| known.device as i32);
    let (kind, device, on_device, on_host) = match region.map(|region| region.space) {
        Some(Space::Pinned) => (1, owner, pointer, pointer),
        Some(Space::Device(device)) => (2, device as i32, pointer, 0),
        Some(Space::Managed) => (3, owner, pointer, pointer),
        // Before CUDA 11 a pointer that the runtime did not know was an error.
        _ => {
            machine.driver.depends_on(Dependence::Gpu);
            require(machine.driver.profile().toolkit >= 11000, Error::InvalidValue)?;
            (0, -2, 0, pointer)
        }
    };
    machine.write_int(to, kind)?;
    machine.write_int(to + 4, device)?;
    machine.write_word(to + 8, on_device)?;
    machine.write_word(to + 16, on_host)?;
    machine.write_int(to + 24, kind.min(2))?;
    machine.write_int(to + 28, (kind == 3).into())
}
