//! What is known of a kernel apart from any launch: its attributes, the room that a block takes, and occupancy.

use super::Cuda;
use crate::call::{Call, Error, Outcome, require};
use crate::machine::Machine;
use streamlanes_driver::{Driver, blocks_per_sm};
use streamlanes_ir::{FunctionId, Kernel};
use streamlanes_model::workload::{BlockShape, Dependence, Request};
use streamlanes_vm::Executable;

/// The numbers of `cudaFuncAttribute`.
const MAX_DYNAMIC_SHARED: i32 = 8;
const CARVEOUT: i32 = 9;
/// What `cudaFuncGetAttributes` reports for a kernel that states no count of registers.
const TYPICAL_REGISTERS: u32 = 32;
/// `__launch_bounds__` keeps a block within these.
const MOST_REGISTERS_PER_BLOCK: u32 = 65_536;

entries! {
    "cudaFuncSetAttribute" Setup(1_000) => |machine, call| {
        let (id, _) = load_kernel(machine, call, call.word(0))?;
        if call.int(1) == MAX_DYNAMIC_SHARED {
            machine.driver.depends_on(Dependence::Gpu);
            let most = machine.driver.profile().opt_in_shared_bytes().saturating_sub(machine.executable.static_shared_bytes(id) as u32);
            require(call.unsigned(2) <= most, Error::InvalidValue)?;
            machine.cuda.kernel_settings.entry(id).or_default().dynamic_shared = Some(call.unsigned(2));
        } else {
            require(call.int(1) == CARVEOUT && (-1..=100).contains(&call.int(2)), Error::InvalidValue)?;
            machine.cuda.kernel_settings.entry(id).or_default().carveout = Some(call.unsigned(2));
        }
        Ok(())
    },
    "cudaFuncSetCacheConfig" Setup(1_000) => |machine, call| {
        let (id, _) = load_kernel(machine, call, call.word(0))?;
        require(call.unsigned(1) < 4, Error::InvalidValue)?;
        machine.cuda.kernel_settings.entry(id).or_default().cache_config = call.int(1);
        Ok(())
    },
    "cudaFuncGetAttributes" Setup(1_000) => attributes,
    "cudaOccupancyMaxActiveBlocksPerMultiprocessor" Setup(1_000) => |machine, call| {
        machine.driver.depends_on(Dependence::Gpu);
        let (id, kernel) = load_kernel(machine, call, call.word(1))?;
        require(call.int(2) > 0, Error::InvalidValue)?;
        let fits = machine.cuda.fits_shared(id, call.word(3), &machine.executable, &machine.driver);
        let can_launch = fits && call.unsigned(2) <= max_threads(&kernel, &machine.driver);
        let shape = shape(id, &kernel, call.unsigned(2), call.word(3) as u32, &machine.executable, &machine.driver);
        machine.write_int(call.word(0), if can_launch { blocks_per_sm(machine.driver.profile(), shape) as i32 } else { 0 })
    },
}

#[derive(Clone, Copy, Default)]
pub(super) struct KernelSettings {
    /// Set where the kernel has opted in to more dynamic shared memory.
    dynamic_shared: Option<u32>,
    pub cache_config: i32,
    carveout: Option<u32>,
}

impl Cuda {
    pub(super) fn kernel_settings(&self, id: FunctionId) -> KernelSettings {
        self.kernel_settings.get(&id).copied().unwrap_or_default()
    }

    pub(super) fn max_dynamic_shared(
        &self,
        id: FunctionId,
        executable: &Executable,
        driver: &Driver,
    ) -> Option<u32> {
        let usual =
            u64::from(driver.profile().shared_per_block).checked_sub(executable.static_shared_bytes(id))?;
        Some(self.kernel_settings(id).dynamic_shared.unwrap_or(usual as u32))
    }

    pub(super) fn fits_shared(
        &self,
        id: FunctionId,
        dynamic: u64,
        executable: &Executable,
        driver: &Driver,
    ) -> bool {
        self.max_dynamic_shared(id, executable, driver).is_some_and(|most| dynamic <= u64::from(most))
    }
}

pub(crate) fn kernel_at(address: u64, executable: &Executable) -> Outcome<(FunctionId, Kernel)> {
    let id = executable.function_at(address).ok_or(Error::InvalidDeviceFunction)?;
    let kernel = executable.program().functions[id.index()].kernel.clone();
    Ok((id, kernel.ok_or(Error::InvalidResourceHandle)?))
}

/// Any call that names a kernel loads it, even during a capture.
pub(super) fn load_kernel(
    machine: &mut Machine,
    call: &mut Call,
    address: u64,
) -> Outcome<(FunctionId, Kernel)> {
    let (id, kernel) = kernel_at(address, &machine.executable)?;
    if machine.cuda.current(call).loaded_kernels.insert(id) {
        machine.request(call, Request::LoadKernel { device: call.device });
    }
    Ok((id, kernel))
}

pub(super) fn max_threads(kernel: &Kernel, driver: &Driver) -> u32 {
    kernel.max_threads.unwrap_or(u32::MAX).min(driver.profile().threads_per_block)
}

pub(super) fn shape(
    id: FunctionId,
    kernel: &Kernel,
    threads: u32,
    dynamic_shared: u32,
    executable: &Executable,
    driver: &Driver,
) -> BlockShape {
    let shared_bytes = dynamic_shared.saturating_add(executable.static_shared_bytes(id) as u32);
    let shape = BlockShape { threads, shared_bytes, registers: registers(id, kernel, executable) };
    // A guess must not make a launch fail.
    let is_too_many = kernel.registers.is_none() && blocks_per_sm(driver.profile(), shape) == 0;
    BlockShape {
        registers: if is_too_many {
            driver.profile().registers_per_sm / threads.next_multiple_of(32) / 8 * 8
        } else {
            shape.registers
        },
        ..shape
    }
}

/// For each thread: as stated, or else as estimated.
pub(super) fn registers(id: FunctionId, kernel: &Kernel, executable: &Executable) -> u32 {
    let within_bounds =
        kernel.max_threads.map_or(u32::MAX, |threads| MOST_REGISTERS_PER_BLOCK / threads.max(1));
    kernel.registers.unwrap_or_else(|| executable.estimated_registers(id).min(within_bounds))
}

fn attributes(machine: &mut Machine, call: &mut Call) -> Outcome {
    machine.driver.depends_on(Dependence::Gpu);
    let to = call.word(0);
    let (id, kernel) = load_kernel(machine, call, call.word(1))?;
    let (major, minor) = machine.driver.profile().compute_capability;
    let version = major.saturating_mul(10).saturating_add(minor);
    let sizes = [machine.executable.static_shared_bytes(id), 0, 0];
    let registers = Some(registers(id, &kernel, &machine.executable))
        .filter(|&count| count > 0)
        .unwrap_or(TYPICAL_REGISTERS);
    let counts = [
        max_threads(&kernel, &machine.driver),
        registers,
        version,
        version,
        machine.cuda.max_dynamic_shared(id, &machine.executable, &machine.driver).unwrap_or(0),
        0,
        machine.cuda.kernel_settings(id).carveout.unwrap_or(u32::MAX),
    ];
    let bytes: Vec<u8> = sizes
        .into_iter()
        .flat_map(u64::to_le_bytes)
        .chain(counts.into_iter().flat_map(u32::to_le_bytes))
        .collect();
    machine.write_bytes(to, &bytes)
}
