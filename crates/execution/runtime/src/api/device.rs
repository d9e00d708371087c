//! Choosing, waiting for and resetting a GPU; its limits; peer access; and the last error.

use super::Cuda;
use super::allocation::{Source, release_in};
use super::handles::Handles;
use super::pools::Pool;
use crate::api::synchronize_implicitly;
use crate::call::{Call, Error, Outcome, require};
use crate::host::HostThreads;
use crate::machine::Machine;
use std::collections::BTreeSet;
use streamlanes_driver::Driver;
use streamlanes_ir::FunctionId;
use streamlanes_model::workload::{Dependence, Request, Scope};
use streamlanes_model::{MAX_GPUS, PeerLink, Profile, Rule, Stream, StreamId, StreamKind};
use streamlanes_stdlib::CLibrary;
use streamlanes_vm::{Executable, Space};

/// The numbers of `cudaLimit`.
const STACK_LIMIT: usize = 0;
const PRINTF_LIMIT: usize = 1;
const HEAP_LIMIT: usize = 2;
const SYNC_DEPTH_LIMIT: usize = 3;
const FETCH_LIMIT: usize = 5;
const PERSISTING_LIMIT: usize = 6;
const MOST_STACK_BYTES: u64 = 512 << 10;
const MOST_FETCH_BYTES: u64 = 128;
/// The device's flags name at most one way to wait.
const SCHEDULE_FLAGS: u32 = 7;

entries! {
    "cudaGetLastError" LastError => |machine, call| last_error(machine, call, true),
    "cudaPeekAtLastError" LastError => |machine, call| last_error(machine, call, false),
    "cudaGetDeviceCount" Lookup => |machine, call| {
        machine.cuda.counted_gpus = true;
        let count = machine.cuda.visible_gpus(&machine.library, &machine.driver);
        machine.write_int(call.word(0), count as i32)?;
        require(count > 0, Error::NoDevice)
    },
    "cudaGetDevice" Lookup => |machine, call| machine.write_int(call.word(0), call.device as i32),
    "cudaSetDevice" Lookup => |machine, call| {
        machine.host.caller(call).device = device_number(machine, call.int(0))?;
        machine.cuda.note_choice_of_device(&machine.library);
        Ok(())
    },
    "cudaSetDeviceFlags" Lookup => |machine, call| {
        machine.cuda.check_flags(call.unsigned(0) < 0x100 && (call.unsigned(0) & SCHEDULE_FLAGS).count_ones() <= 1)?;
        machine.cuda.current(call).flags = call.int(0);
        Ok(())
    },
    "cudaGetDeviceFlags" Lookup => |machine, call| {
        const MAP_HOST: i32 = 8;
        let flags = machine.cuda.current(call).flags | MAP_HOST;
        machine.write_int(call.word(0), flags)
    },
    "cudaRuntimeGetVersion" Property => |machine, call| machine.write_int(call.word(0), machine.driver.profile().toolkit as i32),
    "cudaDeviceSynchronize" Stream(Synchronize(Awaited::Device)) => synchronize,
    "cudaDeviceReset" Reset => |machine, call| {
        call.then = Some(reset);
        synchronize(machine, call)
    },
    "cudaDeviceSetLimit" Setup(1_000) => set_limit,
    "cudaDeviceGetLimit" Property => |machine, call| {
        let value = *limit(machine, call, 1)?;
        machine.write_word(call.word(0), value)
    },
    "cudaDeviceSetCacheConfig" Setup(1_000) => |machine, call| {
        require(call.unsigned(0) < 4, Error::InvalidValue)?;
        machine.cuda.captures.forbid_unless_relaxed(call)?;
        machine.cuda.current(call).cache_config = call.int(0);
        synchronize_implicitly(machine, call);
        Ok(())
    },
    "cudaDeviceGetCacheConfig" Lookup => |machine, call| {
        let config = machine.cuda.current(call).cache_config;
        machine.write_int(call.word(0), config)
    },
    "cudaDeviceCanAccessPeer" Property => |machine, call| {
        let device = device_number(machine, call.int(1))?;
        let peer = device_number(machine, call.int(2))?;
        machine.write_int(call.word(0), can_access(machine, device, peer).into())
    },
    "cudaDeviceGetP2PAttribute" Property => |machine, call| {
        const ACCESS_SUPPORTED: u32 = 2;
        let device = device_number(machine, call.int(2))?;
        let peer = device_number(machine, call.int(3))?;
        require(device != peer, Error::InvalidDevice)?;
        require((1..=4).contains(&call.unsigned(1)), Error::InvalidValue)?;
        machine.write_int(call.word(0), (call.unsigned(1) == ACCESS_SUPPORTED && can_access(machine, device, peer)).into())
    },
    "cudaDeviceEnablePeerAccess" Setup(50_000) => |machine, call| {
        machine.cuda.check_flags(call.unsigned(1) == 0)?;
        set_peer_access(machine, call, true)
    },
    "cudaDeviceDisablePeerAccess" Setup(50_000) => |machine, call| set_peer_access(machine, call, false),
}

pub(super) struct Device {
    pub legacy_stream: StreamId,
    /// The bytes of its memory that are allocated.
    pub used: u64,
    pub default_pool: u64,
    pub pool: u64,
    pub cache_config: i32,
    /// The cache preference of the kernel that was launched last.
    pub last_cache_config: Option<i32>,
    pub loaded_kernels: BTreeSet<FunctionId>,
    flags: i32,
    /// By `cudaLimit`.
    limits: [u64; 7],
    /// Whether a kernel that prints, and one that allocates, has been launched. That fixes its limit.
    pub has_printed: bool,
    pub has_allocated: bool,
    /// The GPUs whose memory it may reach, one bit each.
    peers: u8,
}

impl Device {
    pub fn new(index: u32, driver: &mut Driver, pools: &mut Handles<Pool>) -> Self {
        let name =
            if driver.gpus() > 1 { format!("Default stream, GPU {index}") } else { "Default stream".into() };
        let stream =
            driver.create_stream(Stream { name, device: index, kind: StreamKind::Legacy, priority: 0 });
        Self::with(stream, pools.add(Pool::new(index)), driver.profile())
    }

    pub fn heap_bytes(&self) -> u64 {
        self.limits[HEAP_LIMIT]
    }

    fn with(legacy_stream: StreamId, pool: u64, profile: &Profile) -> Self {
        // An H100 reports 8,650,752 bytes; the documented default is 1 MB.
        let printf_bytes = (u64::from(profile.sms) << 16).max(1 << 20);
        Self {
            legacy_stream,
            used: 0,
            default_pool: pool,
            pool,
            cache_config: 0,
            last_cache_config: None,
            loaded_kernels: BTreeSet::new(),
            flags: 0,
            limits: [1024, printf_bytes, 8 << 20, 2, 2048, 64, 0],
            has_printed: false,
            has_allocated: false,
            peers: 0,
        }
    }
}

impl Cuda {
    /// Whether a copy between the two goes directly.
    pub fn are_peers(&self, a: u32, b: u32) -> bool {
        self.devices[a as usize].peers & 1 << b != 0 || self.devices[b as usize].peers & 1 << a != 0
    }

    pub fn printf_buffer_bytes(&self) -> u64 {
        self.devices.iter().map(|device| device.limits[PRINTF_LIMIT]).max().unwrap_or(0)
    }

    pub(super) fn current(&mut self, call: &Call) -> &mut Device {
        &mut self.devices[call.device as usize]
    }

    /// The driver reads `CUDA_VISIBLE_DEVICES` once. Its list ends at the first entry that names no GPU.
    pub fn visible_gpus(&mut self, library: &CLibrary, driver: &Driver) -> u32 {
        *self.visible_gpus.get_or_insert_with(|| {
            let gpus = driver.gpus();
            let Some(list) = library.getenv("CUDA_VISIBLE_DEVICES") else { return gpus };
            let numbers = list
                .split(',')
                .map_while(|entry| entry.trim().parse().ok().filter(|&number: &u32| number < gpus));
            numbers.collect::<BTreeSet<_>>().len() as u32
        })
    }

    /// A program wants more GPUs if it named one that is not there, or counted them and gave up.
    pub fn gpus_wanted(&self, host: &HostThreads, executable: &Executable, driver: &Driver) -> Option<u32> {
        let gave_up = self.counted_gpus && host.exit_status.is_some() && driver.operation_count() == 0;
        let has_kernels = executable.program().functions.iter().any(|function| function.kernel.is_some());
        let wanted = self.gpus_used.max(if gave_up && has_kernels { 2 } else { 0 });
        (wanted > driver.gpus()).then_some(wanted)
    }
}

pub(super) fn device_number(machine: &mut Machine, number: i32) -> Outcome<u32> {
    let number =
        u32::try_from(number).ok().filter(|&number| number < MAX_GPUS).ok_or(Error::InvalidDevice)?;
    machine.cuda.gpus_used = machine.cuda.gpus_used.max(number + 1);
    let visible = machine.cuda.visible_gpus(&machine.library, &machine.driver);
    require(visible > 0, Error::NoDevice)?;
    if number >= visible {
        return Err(machine.cuda.refuse(Error::InvalidDevice, Rule::NoSuchGpu { gpus: visible }, 0));
    }
    Ok(number)
}

fn last_error(machine: &mut Machine, call: &mut Call, clear: bool) -> Outcome {
    let thread = machine.host.caller(call);
    let error = if clear { thread.last_error.take() } else { thread.last_error };
    call.value = error.map_or(0, |error| error as u64);
    Ok(())
}

fn synchronize(machine: &mut Machine, call: &mut Call) -> Outcome {
    machine.cuda.captures.forbid_on_device(call.device, &machine.driver)?;
    machine.request(call, Request::Synchronize(Scope::Device(call.device)));
    Ok(())
}

/// Stream-ordered allocations and the kernels' attributes outlive it.
fn reset(machine: &mut Machine, call: &mut Call) -> Outcome {
    let device = call.device;
    let own = machine
        .cuda
        .allocations
        .iter()
        .filter(|(_, allocation)| allocation.device == device && allocation.source == Source::Driver);
    let addresses: Vec<u64> = own.map(|(&address, _)| address).collect();
    addresses.into_iter().for_each(|address| release_in(machine, call, address));
    machine.cuda.streams.remove_where(|&stream| machine.driver.stream(stream).device == device);
    machine.cuda.events.remove_where(|event| event.device == device);
    for (range, _) in std::mem::take(&mut machine.cuda.registered) {
        machine.memory.set_space(range.start, range.end - range.start, Space::Pageable);
    }
    machine.executable.reset_device(device, &mut machine.memory);
    let old = &machine.cuda.devices[device as usize];
    let fresh = Device::with(old.legacy_stream, old.default_pool, machine.driver.profile());
    machine.cuda.devices[device as usize] = Device { used: old.used, ..fresh };
    (0..machine.driver.gpus()).for_each(|peer| machine.memory.set_peer_access(device, peer, peer == device));
    Ok(())
}

fn set_limit(machine: &mut Machine, call: &mut Call) -> Outcome {
    machine.cuda.captures.forbid_unless_relaxed(call)?;
    let value = call.word(1);
    let cache_bytes = machine.driver.profile().l2_bytes;
    let (is_fixed, most, grain) = match call.unsigned(0) as usize {
        STACK_LIMIT => (false, MOST_STACK_BYTES, 16),
        PRINTF_LIMIT => (machine.cuda.current(call).has_printed, u64::MAX, 1),
        HEAP_LIMIT => (machine.cuda.current(call).has_allocated, u64::MAX, 1),
        FETCH_LIMIT => (false, MOST_FETCH_BYTES, 1),
        PERSISTING_LIMIT => (false, cache_bytes.into(), 1),
        _ => (false, u64::MAX, 1),
    };
    if is_fixed {
        return Err(machine.cuda.refuse(Error::InvalidValue, Rule::LimitIsFixed, 0));
    }
    require(value <= most, Error::InvalidValue)?;
    *limit(machine, call, 0)? = value.next_multiple_of(grain);
    Ok(())
}

fn limit<'a>(machine: &'a mut Machine, call: &Call, argument: usize) -> Outcome<&'a mut u64> {
    let index = call.unsigned(argument) as usize;
    if [SYNC_DEPTH_LIMIT, PERSISTING_LIMIT].contains(&index) {
        machine.driver.depends_on(Dependence::Gpu);
    }
    // From Hopper on, a kernel cannot wait for those that it launches.
    require(
        index != SYNC_DEPTH_LIMIT || machine.driver.profile().compute_capability.0 < 9,
        Error::UnsupportedLimit,
    )?;
    machine.cuda.current(call).limits.get_mut(index).ok_or(Error::InvalidValue)
}

fn can_access(machine: &Machine, device: u32, peer: u32) -> bool {
    device != peer
        && machine.driver.hardware().peer_link != PeerLink::None
        && machine.driver.profile().compute_capability.0 >= 2
}

fn set_peer_access(machine: &mut Machine, call: &Call, enable: bool) -> Outcome {
    let peer = device_number(machine, call.int(0))?;
    machine.driver.depends_on(Dependence::Gpu);
    require(!enable || can_access(machine, call.device, peer), Error::PeerAccessUnsupported)?;
    let peers = &mut machine.cuda.current(call).peers;
    let unchanged = if enable { Error::PeerAccessAlreadyEnabled } else { Error::PeerAccessNotEnabled };
    require((*peers & 1 << peer != 0) != enable, unchanged)?;
    *peers ^= 1 << peer;
    machine.memory.set_peer_access(call.device, peer, enable);
    Ok(())
}
