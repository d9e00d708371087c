//! Allocating, pinning and freeing memory, and telling what a pointer points to.

use crate::call::{Call, Error, Outcome, require};
use crate::machine::Machine;
use crate::recorder::History;
use std::ops::Range;
use streamlanes_model::workload::{Dependence, Request, Scope};
use streamlanes_model::{Buffer, BufferId, BufferRange, MemoryKind, Rule, StackId};
use streamlanes_vm::{Region, Space};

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
        machine.check_flags(matches!(call.unsigned(2), 1 | 2))?;
        let address = allocate_now(machine, call, call.word(1), MemoryKind::Managed)?;
        machine.manage(address, call.word(1), call.unsigned(2));
        Ok(())
    },
    "cudaFree" Free(40_000) => |machine, call| free(machine, call, [MemoryKind::Device, MemoryKind::Managed]),
    "cudaFreeHost" Free(40_000) => |machine, call| free(machine, call, [MemoryKind::Pinned, MemoryKind::Mapped]),
    "cudaHostRegister" Setup(60_000) => register,
    "cudaHostUnregister" Setup(40_000) => |machine, call| {
        machine.forbid_unless_capture_is_relaxed(call)?;
        let is_pageable = machine.live_region(call.word(0)).is_some_and(|region| region.space == Space::Pageable);
        let error = if is_pageable { Error::HostMemoryNotRegistered } else { Error::InvalidValue };
        require(machine.cuda.registered.contains_key(&call.word(0)), error)?;
        wait_for_device(machine, call, call.device);
        call.then = Some(|machine, call| {
            let bytes = machine.cuda.registered.remove(&call.word(0)).ok_or(Error::HostMemoryNotRegistered)?;
            machine.memory.set_space(call.word(0), bytes, Space::Pageable);
            machine.note_settled(call.word(0), bytes);
            Ok(())
        });
        Ok(())
    },
    "cudaHostGetDevicePointer" Lookup => |machine, call| {
        let space = machine.live_region(call.word(1)).map(|region| region.space);
        machine.check_flags(call.unsigned(2) == 0)?;
        if space != Some(Space::Pinned) {
            return Err(machine.refuse_pointer(call.word(1)));
        }
        machine.write_word(call.word(0), call.word(1))
    },
    "cudaHostGetFlags" Lookup => |machine, call| {
        let region = machine.live_region(call.word(1)).filter(|region| region.space == Space::Pinned).ok_or(Error::InvalidValue)?;
        let flags = machine.cuda.allocations.get(&region.base).map_or(0, |allocation| allocation.flags);
        machine.write_int(call.word(0), (flags & !PORTABLE | MAPPED) as i32)
    },
    "cudaPointerGetAttributes" Lookup => pointer_attributes,
    "cudaMemGetInfo" Setup(10_000) => |machine, call| {
        machine.driver.depends_on(Dependence::Gpu);
        let (used, total) = (machine.used_bytes(call.device), machine.driver.profile().memory_bytes);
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
    room: u64,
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

impl Machine {
    /// Allocates, and stores the address through the call's first argument. No bytes give null.
    pub(super) fn allocate(
        &mut self,
        call: &mut Call,
        bytes: u64,
        kind: MemoryKind,
        device: u32,
    ) -> Outcome<u64> {
        self.write_word(call.word(0), 0)?;
        if bytes == 0 {
            return Ok(0);
        }
        let (space, room) = match kind {
            MemoryKind::Device => (
                Space::Device(device),
                self.driver.profile().memory_bytes - self.cuda.devices[device as usize].used,
            ),
            MemoryKind::Managed => (Space::Managed, HOST_BYTES),
            _ => (Space::Pinned, HOST_BYTES),
        };
        if bytes > room / GRAIN * GRAIN {
            return Err(self.refuse(
                Error::MemoryAllocation,
                Rule::OutOfMemory { wanted: bytes, free: room },
                0,
            ));
        }
        let name = self
            .library_buffer_name(call)
            .or_else(|| self.recorder.names.created(self.executable.program(), &call.frames))
            .unwrap_or_else(|| format!("buffer {}", self.driver.buffers().len() + 1));
        let address = self
            .memory
            .allocate(bytes, space, &self.recorder.names.describe_buffer(&name))
            .ok_or(Error::MemoryAllocation)?;
        let region = self.memory.find(address).ok_or(Error::MemoryAllocation)?;
        let buffer = self.add_buffer(call, &region, name, kind, device, call.stack);
        self.recorder.buffer_ids.insert(region.id, buffer);
        let room = if kind == MemoryKind::Device { bytes.next_multiple_of(GRAIN) } else { 0 };
        self.cuda.devices[device as usize].used += room;
        self.checks.iter_mut().for_each(|checks| checks.allocated(address, bytes, call.stack));
        self.cuda.allocations.insert(
            address,
            Allocation { buffer, device, source: Source::Driver, doomed: false, room, flags: 0 },
        );
        self.write_word(call.word(0), address).map(|()| address)
    }

    /// Frees it as the call returns.
    pub(super) fn release_in(&mut self, call: &mut Call, address: u64) {
        if let Some(allocation) = self.cuda.allocations.get(&address) {
            self.request(call, Request::Free(allocation.buffer));
        }
        self.release(address);
    }

    pub fn release(&mut self, address: u64) {
        self.return_room(address);
        if self.cuda.allocations.remove(&address).is_none() {
            return;
        }
        self.cuda.managed.remove(&address);
        self.free_memory(address);
    }

    pub fn free_memory(&mut self, address: u64) {
        if let (Some(checks), Some(region)) = (&mut self.checks, self.memory.find(address)) {
            checks.written(address, region.bytes);
        }
        self.memory.free(address);
    }

    pub(super) fn return_room(&mut self, address: u64) {
        if let Some(allocation) = self.cuda.allocations.get_mut(&address) {
            self.cuda.devices[allocation.device as usize].used -= std::mem::take(&mut allocation.room);
        }
    }

    /// With what the device's pools keep for later.
    fn used_bytes(&mut self, device: u32) -> u64 {
        let kept: u64 = self.cuda.pools.iter_mut().map(|pool| pool.spare_bytes_on(device)).sum();
        (self.cuda.devices[device as usize].used + kept).min(self.driver.profile().memory_bytes)
    }

    pub(super) fn live_region(&self, address: u64) -> Option<Region> {
        self.memory.find(address).filter(|region| region.live)
    }

    fn add_buffer(
        &mut self,
        call: &mut Call,
        region: &Region,
        name: String,
        kind: MemoryKind,
        device: u32,
        stack: StackId,
    ) -> BufferId {
        let id = self.driver.add_buffer(Buffer {
            name,
            kind,
            device,
            bytes: region.bytes,
            allocated: 0,
            freed: None,
            stack,
        });
        self.request(call, Request::Allocate(id));
        self.recorder.histories.push(History { address: region.base, thread: call.thread, freed: None });
        id
    }

    /// Makes memory that CUDA did not allocate a buffer, named after an argument of the call.
    pub(super) fn adopt(&mut self, call: &mut Call, address: u64, argument: usize) {
        let Some(region) = self.live_region(address) else { return };
        if let Some(local) = self.local_at(address) {
            let Range { start, end } = local.addresses;
            let region = Region { base: start, bytes: end - start, ..region };
            let buffer =
                self.recorder.locals.id(&local).unwrap_or_else(|| self.add_adopted(call, &region, argument));
            self.recorder.locals.note_use(local, buffer);
        } else if !self.recorder.buffer_ids.contains_key(&region.id) {
            let buffer = self.add_adopted(call, &region, argument);
            self.recorder.buffer_ids.insert(region.id, buffer);
            self.record_earlier_accesses(region.id);
        }
    }

    fn add_adopted(&mut self, call: &mut Call, region: &Region, argument: usize) -> BufferId {
        // A library's own arguments are not those on the user's line.
        let argument = if self.library_call_name(call).is_some() { usize::MAX } else { argument };
        let name = crate::names::argument_name(self.executable.program(), &call.frames, argument)
            .unwrap_or_else(|| "data".into());
        let (kind, device) = match region.space {
            Space::Device(device) => (MemoryKind::Device, device),
            Space::Managed => (MemoryKind::Managed, 0),
            Space::Pinned => (MemoryKind::Pinned, 0),
            Space::Pageable | Space::ReadOnly => (MemoryKind::Pageable, 0),
        };
        self.add_buffer(call, region, name, kind, device, 0)
    }

    /// The part of a known buffer that starts at `address`, cut at the buffer's end.
    pub fn buffer_range(&self, address: u64, bytes: u64) -> Option<BufferRange> {
        if let Some(range) = self.recorder.locals.range(address, bytes) {
            return Some(range);
        }
        let region = self.memory.find(address)?;
        let offset = address - region.base;
        let buffer = *self.recorder.buffer_ids.get(&region.id)?;
        Some(BufferRange { buffer, offset, bytes: bytes.min(region.bytes.saturating_sub(offset)) })
    }
}

fn allocate_now(machine: &mut Machine, call: &mut Call, bytes: u64, kind: MemoryKind) -> Outcome<u64> {
    machine.forbid_unless_capture_is_relaxed(call)?;
    let address = machine.allocate(call, bytes, kind, call.device)?;
    machine.synchronize_implicitly(call);
    Ok(address)
}

fn allocate_pinned(machine: &mut Machine, call: &mut Call, flags: u32) -> Outcome {
    machine.check_flags(flags < 8)?;
    let kind = if flags & MAPPED == 0 { MemoryKind::Pinned } else { MemoryKind::Mapped };
    let address = allocate_now(machine, call, call.word(1), kind)?;
    machine.cuda.allocations.entry(address).and_modify(|allocation| allocation.flags = flags);
    machine.request(call, Request::Pin { bytes: call.word(1) });
    Ok(())
}

/// The driver waits, but CUDA does not promise that it does, so this orders nothing.
fn wait_for_device(machine: &mut Machine, call: &mut Call, device: u32) {
    let scope = machine.work_on_buffer(call.word(0)).map_or(Scope::Device(device), Scope::Commands);
    machine.request(call, Request::Drain(scope));
}

fn free(machine: &mut Machine, call: &mut Call, kinds: [MemoryKind; 2]) -> Outcome {
    machine.forbid_unless_capture_is_relaxed(call)?;
    if call.word(0) == 0 {
        return Ok(());
    }
    let allocation = machine.cuda.allocations.get_mut(&call.word(0)).ok_or(Error::InvalidValue)?;
    let kind = machine.driver.buffer(allocation.buffer).kind;
    require(kinds.contains(&kind) && !allocation.doomed, Error::InvalidValue)?;
    allocation.doomed = true;
    machine.recorder.histories[allocation.buffer as usize].freed = Some(call.stack);
    let device = allocation.device;
    match allocation.source {
        Source::Driver => wait_for_device(machine, call, device),
        Source::Pool(_) => {}
        Source::Graph => return Ok(()),
    }
    call.then = Some(|machine, call| {
        // With a schedule, a kernel that reaches the buffer through another may still be to come.
        match machine.guide.is_some() && !machine.gpu.issued.is_empty() {
            true => machine.return_room(call.word(0)),
            false => machine.release_in(call, call.word(0)),
        }
        Ok(())
    });
    Ok(())
}

fn register(machine: &mut Machine, call: &mut Call) -> Outcome {
    machine.forbid_unless_capture_is_relaxed(call)?;
    let (address, bytes) = (call.word(0), call.word(1));
    let region = machine.live_region(address).ok_or(Error::InvalidValue)?;
    machine.check_flags(call.unsigned(2) < 16)?;
    require(bytes > 0 && !machine.cuda.allocations.contains_key(&region.base), Error::InvalidValue)?;
    let bytes = bytes.min(region.base + region.bytes - address);
    let last_before_end = machine.cuda.registered.range(..address + bytes).next_back();
    require(
        last_before_end.is_none_or(|(start, length)| start + length <= address),
        Error::HostMemoryAlreadyRegistered,
    )?;
    require(region.space == Space::Pageable, Error::InvalidValue)?;
    machine.cuda.registered.insert(address, bytes);
    machine.memory.set_space(address, bytes, Space::Pinned);
    machine.adopt(call, address, 0);
    if let Some(range) = machine.buffer_range(address, bytes) {
        machine.driver.buffer_mut(range.buffer).kind = MemoryKind::Pinned;
    }
    machine.synchronize_implicitly(call);
    machine.request(call, Request::Pin { bytes });
    Ok(())
}

fn pointer_attributes(machine: &mut Machine, call: &mut Call) -> Outcome {
    let (to, pointer) = (call.word(0), call.word(1));
    let region = machine.live_region(pointer);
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
