//! Managed memory: an estimate of its migrations, and when the host may not touch it.
//!
//! A buffer's written part moves as a whole: to a GPU before a kernel that is given a pointer into
//! it, and back when the host next touches it. Real GPUs move pages one fault at a time.

use super::Cuda;
use super::advice::Topic;
use super::allocation::live_region;
use super::copies::refuse_pointer;
use super::device::device_number;
use super::streams::stream_of;
use crate::call::{Call, Error, Outcome, require};
use crate::commands::Place;
use crate::gpu_work::GpuWork;
use crate::machine::Machine;
use std::ops::{Range, RangeInclusive};
use streamlanes_driver::Driver;
use streamlanes_model::workload::{self, Dependence, Migration, Work};
use streamlanes_model::{Direction, StreamId, StreamKind, Time};
use streamlanes_vm::{Memory, Space};

const ATTACH_GLOBAL: u32 = 1;
const ATTACH_HOST: u32 = 2;
const ATTACH_SINGLE: u32 = 4;
/// `cudaCpuDeviceId`.
const HOST: i32 = -1;
/// The values of `cudaMemoryAdvise`, and those for which the place matters.
const ADVICE: RangeInclusive<i32> = 1..=6;
const ADVICE_WITH_PLACE: [i32; 3] = [3, 5, 6];
/// Smaller migrations are left out of the timeline.
const DRAWN_BYTES: u64 = 64 * 1024;

entries! {
    "cudaMemPrefetchAsync" Stream(Prefetch) => prefetch,
    "cudaMemAdvise" Setup(2_000) => advise,
    "cudaStreamAttachMemAsync" Stream(StreamSetting) => attach,
}

pub(super) struct Managed {
    bytes: u64,
    /// The offsets whose data is in host memory.
    on_host: Range<u64>,
    used_by_gpu: bool,
    /// A `cudaMemAttach` flag, and the stream that a single attachment is to.
    attachment: u32,
    stream: StreamId,
}

impl Cuda {
    pub(super) fn manage(&mut self, address: u64, bytes: u64, attachment: u32, driver: &mut Driver) {
        driver.depends_on(Dependence::Gpu);
        if address != 0 {
            self.managed
                .insert(address, Managed { bytes, on_host: 0..0, used_by_gpu: false, attachment, stream: 0 });
        }
    }

    /// Notes what host code has just touched, and gives the time that bringing it back took.
    pub fn migrate_to_host(&mut self, memory: &mut Memory, driver: &Driver) -> Time {
        let mut bytes = 0;
        for (&address, managed) in &mut self.managed {
            let Some(touched) = memory.take_host_use(address) else { continue };
            let before = std::mem::replace(&mut managed.on_host, touched);
            if !before.is_empty() {
                managed.on_host =
                    before.start.min(managed.on_host.start)..before.end.max(managed.on_host.end);
            }
            if managed.used_by_gpu {
                bytes +=
                    (managed.on_host.end - managed.on_host.start) - before.end.saturating_sub(before.start);
            }
        }
        driver.costs().host_page_faults(bytes)
    }

    /// Without concurrent access, the host may touch managed memory only while the GPU is idle.
    pub(super) fn update_managed_access(&mut self, gpu: &GpuWork, memory: &mut Memory, driver: &Driver) {
        let has_managed_memory = driver.profile().compute_capability.0 >= 3;
        if self.managed.is_empty() || driver.hardware().has_page_faults() || !has_managed_memory {
            return;
        }
        let scheduler = driver.scheduler();
        let is_busy = |work: Vec<_>| work.into_iter().any(|id| !scheduler.has_ended(id));
        let any_kernel = gpu.issued.values().any(|issued| issued.command.is_kernel());
        for (&address, managed) in &self.managed {
            let barred = match managed.attachment {
                ATTACH_GLOBAL => any_kernel,
                ATTACH_SINGLE => any_kernel && is_busy(scheduler.stream_frontier(managed.stream)),
                _ => false,
            };
            memory.set_host_barred(address, barred);
        }
    }
}

pub(crate) fn migrate_for_kernel(machine: &mut Machine, call: &mut Call, place: &Place, pointers: &[u64]) {
    for &pointer in pointers {
        let Ok(base) = managed_base(machine, pointer) else { continue };
        let Some(managed) = machine.cuda.managed.get_mut(&base) else { continue };
        managed.used_by_gpu = true;
        let moved = std::mem::take(&mut managed.on_host);
        let bytes = moved.end.saturating_sub(moved.start);
        if bytes >= DRAWN_BYTES && !machine.driver.costs().ideal_units() {
            let place = Place { after: place.after.clone(), ..*place };
            let migration =
                plan_migration(machine, call, place, base, bytes, Direction::Upload, Migration::Demand);
            machine.issue(call, migration);
        }
    }
}

/// It changes no value, so it reads and writes nothing.
fn plan_migration(
    machine: &Machine,
    call: &Call,
    place: Place,
    base: u64,
    bytes: u64,
    direction: Direction,
    by: Migration,
) -> workload::Command {
    let verb = match by {
        Migration::Prefetch => "Prefetch",
        Migration::Demand => "Migrate",
    };
    let label = machine.label(verb, machine.buffers.range(base, bytes, &machine.memory));
    machine.plan(call, place, Work::Migration { direction, bytes, by }, label)
}

fn managed_base(machine: &Machine, pointer: u64) -> Outcome<u64> {
    let (&base, managed) = machine.cuda.managed.range(..=pointer).next_back().ok_or(Error::InvalidValue)?;
    require(pointer - base < managed.bytes, Error::InvalidValue).map(|()| base)
}

/// The start of the allocation or `__managed__` variable that holds all of the range.
pub(super) fn managed_range(machine: &mut Machine, pointer: u64, bytes: u64) -> Outcome<u64> {
    let region = live_region(pointer, &machine.memory).filter(|region| region.space == Space::Managed);
    let region = region.ok_or_else(|| refuse_pointer(machine, pointer))?;
    require(bytes <= region.base + region.bytes - pointer, Error::InvalidValue)?;
    if !machine.cuda.managed.contains_key(&region.base) {
        machine.cuda.manage(region.base, region.bytes, ATTACH_GLOBAL, &mut machine.driver);
    }
    Ok(region.base)
}

fn advise(machine: &mut Machine, call: &mut Call) -> Outcome {
    let advice = call.int(2);
    let device = call.int(3);
    machine.cuda.captures.forbid_unless_relaxed(call)?;
    require(ADVICE.contains(&advice) && call.word(1) > 0, Error::InvalidValue)?;
    let names_place = ADVICE_WITH_PLACE.contains(&advice);
    require(!names_place || (HOST..machine.driver.gpus() as i32).contains(&device), Error::InvalidValue)?;
    managed_range(machine, call.word(0), call.word(1))?;
    // Each kind of advice is followed by the one that takes it back.
    let (topic, value) =
        [(Topic::ReadMostly, 1), (Topic::Preferred, device), (Topic::AccessedBy(device), device)]
            [(advice as usize - 1) / 2];
    machine.cuda.advice.set(topic, call.word(0), call.word(1), (advice % 2 == 1).then_some(value));
    Ok(())
}

/// Only a whole allocation can be attached, and the legacy stream cannot have one to itself.
fn attach(machine: &mut Machine, call: &mut Call) -> Outcome {
    let stream = stream_of(machine, call, call.word(0))?;
    let pointer = call.word(1);
    let bytes = call.word(2);
    let flags = call.unsigned(3);
    machine.cuda.captures.forbid_in(stream, &machine.driver)?;
    let is_legacy = machine.driver.stream(stream).kind == StreamKind::Legacy;
    require(
        matches!(flags, ATTACH_GLOBAL | ATTACH_HOST) || flags == ATTACH_SINGLE && !is_legacy,
        Error::InvalidValue,
    )?;
    managed_range(machine, pointer, bytes)?;
    let managed = machine.cuda.managed.get_mut(&pointer).ok_or(Error::InvalidValue)?;
    require(bytes == 0 || bytes == managed.bytes, Error::InvalidValue)?;
    managed.attachment = flags;
    managed.stream = stream;
    Ok(())
}

fn prefetch(machine: &mut Machine, call: &mut Call) -> Outcome {
    let pointer = call.word(0);
    let bytes = call.word(1);
    let stream = stream_of(machine, call, call.word(3))?;
    let base = managed_range(machine, pointer, bytes)?;
    require(bytes > 0, Error::InvalidValue)?;
    let target = if call.int(2) == HOST { None } else { Some(device_number(machine, call.int(2))?) };
    require(target.is_none() || machine.driver.hardware().has_page_faults(), Error::InvalidDevice)?;
    machine.cuda.captures.forbid_in(stream, &machine.driver)?;
    machine.cuda.advice.set(Topic::Prefetched, pointer, bytes, Some(call.int(2)));
    let managed = machine.cuda.managed.get_mut(&base).ok_or(Error::InvalidValue)?;
    let start = pointer - base;
    let end = start + bytes;
    let on_host = managed.on_host.clone();
    // One range stands for what is on the host, so a prefetch can only trim or widen it.
    managed.on_host = match target {
        Some(_) if start <= on_host.start => end.clamp(on_host.start, on_host.end)..on_host.end,
        Some(_) if end >= on_host.end => on_host.start..start.min(on_host.end),
        Some(_) => on_host,
        None if on_host.is_empty() => start..end,
        None => start.min(on_host.start)..end.max(on_host.end),
    };
    managed.used_by_gpu |= target.is_some();
    let direction = if target.is_some() { Direction::Upload } else { Direction::Download };
    let mut migration =
        plan_migration(machine, call, Place::end_of(stream), base, bytes, direction, Migration::Prefetch);
    migration.length = machine.host.take_stated_length(call, &machine.driver);
    migration.device = target.unwrap_or(migration.device);
    machine.issue(call, migration);
    Ok(())
}
