//! Launching kernels: checking the configuration, capturing the arguments, and occupancy.

use crate::call::{Call, Error, Outcome, require};
use crate::commands::{Command, KernelLaunch};
use crate::machine::Machine;
use std::rc::Rc;
use streamlanes_driver::{LaunchAttributes, blocks_per_sm};
use streamlanes_ir::{FunctionId, Kernel, KernelParameter};
use streamlanes_model::Rule;
use streamlanes_model::workload::{BlockShape, Dependence, Pace, Request};
use streamlanes_vm::Launch;

/// The numbers of `cudaFuncAttribute`.
/// Older GPUs have no programmatic dependent launch.
const FIRST_TO_OVERLAP: (u32, u32) = (9, 0);
const MAX_DYNAMIC_SHARED: i32 = 8;
const CARVEOUT: i32 = 9;
/// What `cudaFuncGetAttributes` reports for a kernel that states no count of registers.
const TYPICAL_REGISTERS: u32 = 32;
/// `__launch_bounds__` keeps a block within these.
const MOST_REGISTERS_PER_BLOCK: u32 = 65_536;

entries! {
    "__sl_cudaLaunchKernel" Stream(Launch) => |machine, call| launch(machine, call, false),
    "__sl_cudaLaunchCooperativeKernel" Stream(Launch) => |machine, call| launch(machine, call, true),
    "__sl_cudaLaunchKernelExC" Stream(Launch) => |machine, call| launch(machine, call, call.int(6) != 0),
    "__sl_cudaGraphKernelNodeGetAttribute" Lookup => |machine, call| {
        let Command::Kernel(launch) = &machine.node(call.word(0))?.command else { return Err(Error::InvalidValue) };
        let LaunchAttributes { overlaps, priority } = launch.attributes;
        let words = [overlaps.into(), priority.is_some().into(), i64::from(priority.unwrap_or(0))];
        machine.write_bytes(call.word(1), words.map(i64::to_le_bytes).as_flattened())
    },
    "__sl_cudaGraphKernelNodeSetAttribute" Setup(1_000) => |machine, call| {
        let attributes = machine.read_attributes(call.word(1))?;
        let Command::Kernel(launch) = &mut machine.node(call.word(0))?.command else { return Err(Error::InvalidValue) };
        Rc::make_mut(launch).attributes = attributes;
        Ok(())
    },
    "cudaFuncSetAttribute" Setup(1_000) => |machine, call| {
        let (id, _) = machine.load_kernel(call, call.word(0))?;
        if call.int(1) == MAX_DYNAMIC_SHARED {
            machine.driver.depends_on(Dependence::Gpu);
            let room = machine.driver.profile().opt_in_shared_bytes().saturating_sub(machine.executable.static_shared_bytes(id) as u32);
            require(call.unsigned(2) <= room, Error::InvalidValue)?;
            machine.cuda.kernel_settings.entry(id).or_default().dynamic_shared = Some(call.unsigned(2));
        } else {
            require(call.int(1) == CARVEOUT && (-1..=100).contains(&call.int(2)), Error::InvalidValue)?;
            machine.cuda.kernel_settings.entry(id).or_default().carveout = Some(call.unsigned(2));
        }
        Ok(())
    },
    "cudaFuncSetCacheConfig" Setup(1_000) => |machine, call| {
        let (id, _) = machine.load_kernel(call, call.word(0))?;
        require(call.unsigned(1) < 4, Error::InvalidValue)?;
        machine.cuda.kernel_settings.entry(id).or_default().cache_config = call.int(1);
        Ok(())
    },
    "cudaFuncGetAttributes" Setup(1_000) => attributes,
    "cudaOccupancyMaxActiveBlocksPerMultiprocessor" Setup(1_000) => |machine, call| {
        machine.driver.depends_on(Dependence::Gpu);
        let (id, kernel) = machine.load_kernel(call, call.word(1))?;
        require(call.int(2) > 0, Error::InvalidValue)?;
        let can_launch = call.unsigned(2) <= machine.max_threads(&kernel) && machine.fits_shared(id, call.word(3));
        let shape = machine.shape(id, &kernel, call.unsigned(2), call.word(3) as u32);
        machine.write_int(call.word(0), if can_launch { blocks_per_sm(machine.driver.profile(), shape) as i32 } else { 0 })
    },
}

#[derive(Clone, Copy, Default)]
pub(super) struct KernelSettings {
    /// Set where the kernel has opted in to more dynamic shared memory.
    dynamic_shared: Option<u32>,
    cache_config: i32,
    carveout: Option<u32>,
}

/// A launch as the program states it. `grid`, `block` and `arguments` are addresses.
pub(super) struct Configuration {
    pub kernel: u64,
    pub grid: u64,
    pub block: u64,
    pub arguments: u64,
    pub shared: u64,
    pub cooperative: bool,
}

impl Machine {
    pub fn kernel_at(&self, address: u64) -> Outcome<(FunctionId, Kernel)> {
        let id = self.executable.function_at(address).ok_or(Error::InvalidDeviceFunction)?;
        let kernel = self.executable.program().functions[id.index()].kernel.clone();
        Ok((id, kernel.ok_or(Error::InvalidResourceHandle)?))
    }

    /// Any call that names a kernel loads it, even during a capture.
    fn load_kernel(&mut self, call: &mut Call, address: u64) -> Outcome<(FunctionId, Kernel)> {
        let (id, kernel) = self.kernel_at(address)?;
        if self.current(call).loaded_kernels.insert(id) {
            self.request(call, Request::LoadKernel { device: call.device });
        }
        Ok((id, kernel))
    }

    fn max_threads(&self, kernel: &Kernel) -> u32 {
        kernel.max_threads.unwrap_or(u32::MAX).min(self.driver.profile().threads_per_block)
    }

    fn kernel_settings(&self, id: FunctionId) -> KernelSettings {
        self.cuda.kernel_settings.get(&id).copied().unwrap_or_default()
    }

    fn max_dynamic_shared(&self, id: FunctionId) -> Option<u32> {
        let usual = u64::from(self.driver.profile().shared_per_block)
            .checked_sub(self.executable.static_shared_bytes(id))?;
        Some(self.kernel_settings(id).dynamic_shared.unwrap_or(usual as u32))
    }

    fn fits_shared(&self, id: FunctionId, dynamic: u64) -> bool {
        self.max_dynamic_shared(id).is_some_and(|most| dynamic <= u64::from(most))
    }

    fn shape(&self, id: FunctionId, kernel: &Kernel, threads: u32, dynamic_shared: u32) -> BlockShape {
        let shared_bytes = dynamic_shared.saturating_add(self.executable.static_shared_bytes(id) as u32);
        let shape = BlockShape { threads, shared_bytes, registers: self.registers(id, kernel) };
        // A guess must not make a launch fail.
        let is_too_many = kernel.registers.is_none() && blocks_per_sm(self.driver.profile(), shape) == 0;
        BlockShape {
            registers: if is_too_many {
                self.driver.profile().registers_per_sm / threads.next_multiple_of(32) / 8 * 8
            } else {
                shape.registers
            },
            ..shape
        }
    }

    /// For each thread: as stated, or else as estimated.
    fn registers(&self, id: FunctionId, kernel: &Kernel) -> u32 {
        let within_bounds =
            kernel.max_threads.map_or(u32::MAX, |threads| MOST_REGISTERS_PER_BLOCK / threads.max(1));
        kernel.registers.unwrap_or_else(|| self.executable.estimated_registers(id).min(within_bounds))
    }

    /// Reads a `__sl_launch_attributes`.
    fn read_attributes(&self, address: u64) -> Outcome<LaunchAttributes> {
        let [overlaps, has_priority, priority] = self.read_words(address)?;
        let overlaps = overlaps != 0 && self.driver.profile().compute_capability >= FIRST_TO_OVERLAP;
        Ok(LaunchAttributes { overlaps, priority: (has_priority != 0).then_some(priority as i32) })
    }

    fn read_dimensions(&self, address: u64) -> Outcome<[u32; 3]> {
        let side = |index: u64| self.read_unsigned(address.wrapping_add(4 * index));
        Ok([side(0)?, side(1)?, side(2)?])
    }

    pub(super) fn plan_launch(&mut self, call: &mut Call, configuration: &Configuration) -> Outcome<Command> {
        let (id, kernel) = self.load_kernel(call, configuration.kernel)?;
        let (grid, block) =
            (self.read_dimensions(configuration.grid)?, self.read_dimensions(configuration.block)?);
        let bad_shape = if self.driver.profile().toolkit >= 13000 {
            Error::InvalidValue
        } else {
            Error::InvalidConfiguration
        };
        let too_large = Rule::LaunchTooLarge { grid, block, threads_per_block: self.max_threads(&kernel) };
        if !self.driver.profile().admits(grid, block) {
            let rule = if grid.contains(&0) || block.contains(&0) { Rule::EmptyLaunch } else { too_large };
            return Err(self.refuse(bad_shape, rule, 0));
        }
        let threads = block.iter().product();
        if threads > self.max_threads(&kernel) {
            return Err(self.refuse(Error::InvalidValue, too_large, 0));
        }
        if !self.fits_shared(id, configuration.shared) {
            let most = self.max_dynamic_shared(id).unwrap_or(0);
            return Err(self.refuse(
                Error::InvalidValue,
                Rule::TooMuchSharedMemory { wanted: configuration.shared, most },
                0,
            ));
        }
        let mut shape = self.shape(id, &kernel, threads, configuration.shared as u32);
        if shape.registers != self.registers(id, &kernel) {
            self.driver.depends_on(Dependence::Gpu);
        }
        if configuration.cooperative {
            shape.registers = kernel.registers.unwrap_or(0);
        }
        let resident = u64::from(blocks_per_sm(self.driver.profile(), shape) * self.driver.profile().sms);
        require(resident > 0, Error::LaunchOutOfResources)?;

        let device = &mut self.cuda.devices[call.device as usize];
        device.has_printed |= self.executable.prints(id);
        device.has_allocated |= self.executable.allocates(id);

        let arguments = self.read_arguments(&kernel, configuration.arguments)?;
        words_in(&arguments).for_each(|word| self.check_kernel_argument(call, word));
        let launch = KernelLaunch {
            cooperative: configuration.cooperative,
            length: self.take_stated_length(call),
            label: self.library_call_name(call),
            ..self.kernel_launch(
                (id, &kernel),
                [grid, block],
                configuration.shared as u32,
                arguments,
                call.device,
            )
        };
        if launch.cooperative {
            self.driver.depends_on(Dependence::Gpu);
        }
        require(!launch.cooperative || launch.blocks() <= resident, Error::CooperativeLaunchTooLarge)?;
        Ok(Command::Kernel(Rc::new(launch)))
    }

    /// A launch with nothing special about it.
    pub fn kernel_launch(
        &self,
        (id, kernel): (FunctionId, &Kernel),
        [grid, block]: [[u32; 3]; 2],
        dynamic_shared: u32,
        arguments: Vec<Vec<u8>>,
        device: u32,
    ) -> KernelLaunch {
        let mut pointers: Vec<u64> =
            words_in(&arguments).filter(|&word| self.buffer_range(word, 1).is_some()).take(64).collect();
        pointers.dedup();
        KernelLaunch {
            launch: Launch {
                kernel: id,
                grid,
                block,
                dynamic_shared,
                arguments,
                device,
                heap_bytes: self.cuda.devices[device as usize].heap_bytes(),
                clock_khz: self.driver.profile().clock_khz,
                pace: if self.executable.shows_pace(id) { self.driver.costs().pace() } else { Pace::NOMINAL },
            },
            shape: self.shape(id, kernel, block.iter().product(), dynamic_shared),
            cooperative: false,
            attributes: LaunchAttributes::default(),
            length: None,
            label: None,
            pointers,
        }
    }

    fn read_arguments(&self, kernel: &Kernel, pointers: u64) -> Outcome<Vec<Vec<u8>>> {
        let read = |(index, parameter): (usize, &KernelParameter)| {
            let size = match *parameter {
                KernelParameter::Scalar(kind) => kind.size(),
                KernelParameter::Aggregate { size, .. } => size,
            };
            let mut bytes = vec![0; size as usize];
            let address = self.read_word(pointers.wrapping_add(8 * index as u64))?;
            self.memory.read(address, &mut bytes).map(|()| bytes).map_err(|_| Error::InvalidValue)
        };
        kernel.parameters.iter().enumerate().map(read).collect()
    }
}

fn words_in(arguments: &[Vec<u8>]) -> impl Iterator<Item = u64> {
    arguments.iter().flat_map(|argument| argument.as_chunks().0).map(|&word| u64::from_le_bytes(word))
}

fn launch(machine: &mut Machine, call: &mut Call, cooperative: bool) -> Outcome {
    let stream = machine.stream(call, call.word(5))?;
    let device = machine.driver.stream(stream).device;
    if device != call.device {
        let rule = Rule::StreamOfOtherGpu { stream: device, current: call.device };
        return Err(machine.refuse(Error::InvalidResourceHandle, rule, 0));
    }
    let [kernel, grid, block, arguments, shared] = [0, 1, 2, 3, 4].map(|index| call.word(index));
    let mut command = machine
        .plan_launch(call, &Configuration { kernel, grid, block, arguments, shared, cooperative })
        .inspect_err(|&error| _ = machine.invalidate_capture(stream, error))?;
    if let Command::Kernel(launch) = &mut command {
        let attributes = &mut Rc::make_mut(launch).attributes;
        if call.word(7) != 0 {
            *attributes = machine.read_attributes(call.word(7))?;
        }
        // A node remembers the priority of the stream that it was captured from.
        if machine.capture_point(stream)?.is_some() {
            attributes.priority.get_or_insert(machine.driver.stream(stream).priority);
        }
    }

    let preference = machine.kernel_settings(machine.kernel_at(kernel)?.0).cache_config;
    if preference != 0
        && machine.current(call).last_cache_config.replace(preference).is_some_and(|last| last != preference)
    {
        machine.synchronize_implicitly(call);
    }
    // The documented flush at the start of a launch was not seen with CUDA 13.
    if machine.driver.profile().toolkit < 12000 && machine.guide.is_none() {
        machine.flush_prints();
    }
    machine.submit(call, stream, command)?;
    machine.update_managed_access();
    Ok(())
}

fn attributes(machine: &mut Machine, call: &mut Call) -> Outcome {
    machine.driver.depends_on(Dependence::Gpu);
    let (to, (id, kernel)) = (call.word(0), machine.load_kernel(call, call.word(1))?);
    let (major, minor) = machine.driver.profile().compute_capability;
    let version = major.saturating_mul(10).saturating_add(minor);
    let sizes = [machine.executable.static_shared_bytes(id), 0, 0];
    let registers =
        Some(machine.registers(id, &kernel)).filter(|&count| count > 0).unwrap_or(TYPICAL_REGISTERS);
    let counts = [
        machine.max_threads(&kernel),
        registers,
        version,
        version,
        machine.max_dynamic_shared(id).unwrap_or(0),
        0,
        machine.kernel_settings(id).carveout.unwrap_or(u32::MAX),
    ];
    let bytes: Vec<u8> = sizes
        .into_iter()
        .flat_map(u64::to_le_bytes)
        .chain(counts.into_iter().flat_map(u32::to_le_bytes))
        .collect();
    machine.write_bytes(to, &bytes)
}
