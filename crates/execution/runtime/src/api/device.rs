//! Choosing, waiting for and resetting a GPU; its limits; peer access; and the last error.

use super::Cuda;
use super::handles::Handles;
use super::pools::Pool;
use crate::call::{Call, Error, Outcome, require};
use crate::machine::Machine;
use streamlanes_driver::Driver;
use streamlanes_model::workload::{Dependence, Request, Scope};
use streamlanes_model::{MAX_GPUS, PeerLink, Stream, StreamId, StreamKind};

const PRINTF_LIMIT: usize = 1;

entries! {
    "cudaGetLastError" LastError => |machine, call| last_error(machine, call, true),
    "cudaPeekAtLastError" LastError => |machine, call| last_error(machine, call, false),
    "cudaGetDeviceCount" Lookup => |machine, call| {
        machine.cuda.counted_gpus = true;
        machine.write_int(call.word(0), machine.driver.gpus() as i32)
    },
    "cudaGetDevice" Lookup => |machine, call| machine.write_int(call.word(0), call.device as i32),
    "cudaSetDevice" Lookup => |machine, call| {
        machine.caller(call).device = machine.device_number(call.int(0))?;
        // Since CUDA 12 this call makes the context.
        if machine.driver.profile().toolkit >= 12000 {
            machine.start_cuda();
        }
        Ok(())
    },
    "cudaSetDeviceFlags" Lookup => |machine, call| {
        require(call.unsigned(0) < 0x100, Error::InvalidValue)?;
        machine.current(call).flags = call.int(0);
        Ok(())
    },
    "cudaGetDeviceFlags" Lookup => |machine, call| {
        const MAP_HOST: i32 = 8;
        let flags = machine.current(call).flags | MAP_HOST;
        machine.write_int(call.word(0), flags)
    },
    "cudaRuntimeGetVersion" Property => |machine, call| machine.write_int(call.word(0), machine.driver.profile().toolkit as i32),
    "cudaDeviceSynchronize" Stream(Synchronize(Awaited::Device)) => synchronize,
    "cudaDeviceReset" Reset => |machine, call| {
        call.then = Some(reset);
        synchronize(machine, call)
    },
    "cudaDeviceSetLimit" Setup(1_000) => |machine, call| {
        *limit(machine, call, 0)? = call.word(1);
        Ok(())
    },
    "cudaDeviceGetLimit" Property => |machine, call| {
        let value = *limit(machine, call, 1)?;
        machine.write_word(call.word(0), value)
    },
    "cudaDeviceSetCacheConfig" Setup(1_000) => |machine, call| {
        require(call.unsigned(0) < 4, Error::InvalidValue)?;
        machine.current(call).cache_config = call.int(0);
        machine.synchronize_implicitly(call);
        Ok(())
    },
    "cudaDeviceGetCacheConfig" Lookup => |machine, call| {
        let config = machine.current(call).cache_config;
        machine.write_int(call.word(0), config)
    },
    "cudaDeviceCanAccessPeer" Property => |machine, call| {
        let (device, peer) = (machine.device_number(call.int(1))?, machine.device_number(call.int(2))?);
        machine.write_int(call.word(0), can_access(machine, device, peer).into())
    },
    "cudaDeviceEnablePeerAccess" Setup(50_000) => |machine, call| {
        require(call.unsigned(1) == 0, Error::InvalidValue)?;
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
    flags: i32,
    /// By `cudaLimit`.
    limits: [u64; 7],
    /// The GPUs whose memory it may reach, one bit each.
    peers: u8,
}

impl Device {
    pub fn new(index: u32, driver: &mut Driver, pools: &mut Handles<Pool>) -> Self {
        let name =
            if driver.gpus() > 1 { format!("Default stream, GPU {index}") } else { "Default stream".into() };
        let pool = pools.add(Pool::new(index));
        // An H100 reports 8,650,752 bytes; the documented default is 1 MB.
        let printf_bytes = (u64::from(driver.profile().sms) << 16).max(1 << 20);
        Self {
            legacy_stream: driver.create_stream(Stream {
                name,
                device: index,
                kind: StreamKind::Legacy,
                priority: 0,
            }),
            used: 0,
            default_pool: pool,
            pool,
            cache_config: 0,
            last_cache_config: None,
            flags: 0,
            limits: [1024, printf_bytes, 8 << 20, 2, 2048, 64, 0],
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
}

impl Machine {
    pub(super) fn current(&mut self, call: &Call) -> &mut Device {
        &mut self.cuda.devices[call.device as usize]
    }

    pub(super) fn device_number(&mut self, number: i32) -> Outcome<u32> {
        let number =
            u32::try_from(number).ok().filter(|&number| number < MAX_GPUS).ok_or(Error::InvalidDevice)?;
        self.cuda.gpus_used = self.cuda.gpus_used.max(number + 1);
        require(number < self.driver.gpus(), Error::InvalidDevice).map(|()| number)
    }

    /// A program wants more GPUs if it named one that is not there, or counted them and gave up.
    pub fn gpus_wanted(&self) -> Option<u32> {
        let gave_up =
            self.cuda.counted_gpus && self.exit_status.is_some() && self.driver.operation_count() == 0;
        let has_kernels =
            self.executable.program().functions.iter().any(|function| function.kernel.is_some());
        let wanted = self.cuda.gpus_used.max(if gave_up && has_kernels { 2 } else { 0 });
        (wanted > self.driver.gpus()).then_some(wanted)
    }
}

fn last_error(machine: &mut Machine, call: &mut Call, clear: bool) -> Outcome {
    let thread = machine.caller(call);
    let error = if clear { thread.last_error.take() } else { thread.last_error };
    call.value = error.map_or(0, |error| error as u64);
    Ok(())
}

fn synchronize(machine: &mut Machine, call: &mut Call) -> Outcome {
    machine.forbid_while_device_captures(call.device)?;
    machine.request(call, Request::Synchronize(Scope::Device(call.device)));
    Ok(())
}

fn reset(machine: &mut Machine, call: &mut Call) -> Outcome {
    let device = call.device;
    let own = machine.cuda.allocations.iter().filter(|(_, allocation)| allocation.device == device);
    let addresses: Vec<u64> = own.map(|(&address, _)| address).collect();
    addresses.into_iter().for_each(|address| machine.release_in(call, address));
    machine.cuda.streams.remove_where(|&stream| machine.driver.stream(stream).device == device);
    machine.cuda.events.remove_where(|event| event.device == device);
    machine.current(call).peers = 0;
    (0..machine.driver.gpus()).for_each(|peer| machine.memory.set_peer_access(device, peer, peer == device));
    Ok(())
}

fn limit<'a>(machine: &'a mut Machine, call: &Call, argument: usize) -> Outcome<&'a mut u64> {
    machine.current(call).limits.get_mut(call.unsigned(argument) as usize).ok_or(Error::UnsupportedLimit)
}

fn can_access(machine: &Machine, device: u32, peer: u32) -> bool {
    device != peer
        && machine.driver.hardware().peer_link != PeerLink::None
        && machine.driver.profile().compute_capability.0 >= 2
}

fn set_peer_access(machine: &mut Machine, call: &Call, enable: bool) -> Outcome {
    let peer = machine.device_number(call.int(0))?;
    machine.driver.depends_on(Dependence::Gpu);
    require(!enable || can_access(machine, call.device, peer), Error::PeerAccessUnsupported)?;
    let peers = &mut machine.current(call).peers;
    let unchanged = if enable { Error::PeerAccessAlreadyEnabled } else { Error::PeerAccessNotEnabled };
    require((*peers & 1 << peer != 0) != enable, unchanged)?;
    *peers ^= 1 << peer;
    machine.memory.set_peer_access(call.device, peer, enable);
    Ok(())
}
