//! Launching kernels: checking the configuration, and capturing the arguments.

use super::functions::{kernel_at, load_kernel, max_threads, registers, shape};
use super::streams::stream_of;
use super::symbols::check_kernel_argument;
use crate::api::synchronize_implicitly;
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::{Command, KernelLaunch};
use crate::machine::Machine;
use std::rc::Rc;
use streamlanes_driver::{LaunchAttributes, blocks_per_sm};
use streamlanes_ir::{FunctionId, Kernel, KernelParameter};
use streamlanes_model::Rule;
use streamlanes_model::workload::{Dependence, Pace};
use streamlanes_vm::Launch;

/// Older GPUs have no programmatic dependent launch.
const FIRST_TO_OVERLAP: (u32, u32) = (9, 0);

entries! {
    "__sl_cudaLaunchKernel" Stream(Launch) => |machine, call| launch(machine, call, false),
    "__sl_cudaLaunchCooperativeKernel" Stream(Launch) => |machine, call| launch(machine, call, true),
    "__sl_cudaLaunchKernelExC" Stream(Launch) => |machine, call| launch(machine, call, call.int(6) != 0),
    "__sl_cudaGraphKernelNodeGetAttribute" Lookup => |machine, call| {
        let Command::Kernel(launch) = &machine.cuda.graphs.node(call.word(0))?.command else { return Err(Error::InvalidValue) };
        let LaunchAttributes { overlaps, priority } = launch.attributes;
        let words = [overlaps.into(), priority.is_some().into(), i64::from(priority.unwrap_or(0))];
        machine.write_bytes(call.word(1), words.map(i64::to_le_bytes).as_flattened())
    },
    "__sl_cudaGraphKernelNodeSetAttribute" Setup(1_000) => |machine, call| {
        let attributes = read_attributes(machine, call.word(1))?;
        let Command::Kernel(launch) = &mut machine.cuda.graphs.node(call.word(0))?.command else { return Err(Error::InvalidValue) };
        Rc::make_mut(launch).attributes = attributes;
        Ok(())
    },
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

/// Reads a `__sl_launch_attributes`.
fn read_attributes(machine: &Machine, address: u64) -> Outcome<LaunchAttributes> {
    let [overlaps, has_priority, priority] = machine.memory.read_words(address)?;
    let overlaps = overlaps != 0 && machine.driver.profile().compute_capability >= FIRST_TO_OVERLAP;
    Ok(LaunchAttributes { overlaps, priority: (has_priority != 0).then_some(priority as i32) })
}

fn read_dimensions(machine: &Machine, address: u64) -> Outcome<[u32; 3]> {
    let side = |index: u64| machine.memory.read_unsigned(address.wrapping_add(4 * index));
    Ok([side(0)?, side(1)?, side(2)?])
}

pub(super) fn plan_launch(
    machine: &mut Machine,
    call: &mut Call,
    configuration: &Configuration,
) -> Outcome<Command> {
    let (id, kernel) = load_kernel(machine, call, configuration.kernel)?;
    let grid = read_dimensions(machine, configuration.grid)?;
    let block = read_dimensions(machine, configuration.block)?;
    let bad_shape = if machine.driver.profile().toolkit >= 13000 {
        Error::InvalidValue
    } else {
        Error::InvalidConfiguration
    };
    let too_large =
        Rule::LaunchTooLarge { grid, block, threads_per_block: max_threads(&kernel, &machine.driver) };
    if !machine.driver.profile().admits(grid, block) {
        let rule = if grid.contains(&0) || block.contains(&0) { Rule::EmptyLaunch } else { too_large };
        return Err(machine.cuda.refuse(bad_shape, rule, 0));
    }
    let threads = block.iter().product();
    if threads > max_threads(&kernel, &machine.driver) {
        return Err(machine.cuda.refuse(Error::InvalidValue, too_large, 0));
    }
    if !machine.cuda.fits_shared(id, configuration.shared, &machine.executable, &machine.driver) {
        let most = machine.cuda.max_dynamic_shared(id, &machine.executable, &machine.driver).unwrap_or(0);
        return Err(machine.cuda.refuse(
            Error::InvalidValue,
            Rule::TooMuchSharedMemory { wanted: configuration.shared, most },
            0,
        ));
    }
    let mut shape =
        shape(id, &kernel, threads, configuration.shared as u32, &machine.executable, &machine.driver);
    if shape.registers != registers(id, &kernel, &machine.executable) {
        machine.driver.depends_on(Dependence::Gpu);
    }
    if configuration.cooperative {
        shape.registers = kernel.registers.unwrap_or(0);
    }
    let resident = u64::from(blocks_per_sm(machine.driver.profile(), shape) * machine.driver.profile().sms);
    require(resident > 0, Error::LaunchOutOfResources)?;

    let device = &mut machine.cuda.devices[call.device as usize];
    device.has_printed |= machine.executable.prints(id);
    device.has_allocated |= machine.executable.allocates(id);

    let arguments = read_arguments(machine, &kernel, configuration.arguments)?;
    words_in(&arguments).for_each(|word| check_kernel_argument(machine, call, word));
    let launch = KernelLaunch {
        cooperative: configuration.cooperative,
        length: machine.host.take_stated_length(call, &machine.driver),
        label: machine.cuda.library_call_name(call),
        ..kernel_launch(
            machine,
            (id, &kernel),
            [grid, block],
            configuration.shared as u32,
            arguments,
            call.device,
        )
    };
    if launch.cooperative {
        machine.driver.depends_on(Dependence::Gpu);
    }
    require(!launch.cooperative || launch.blocks() <= resident, Error::CooperativeLaunchTooLarge)?;
    Ok(Command::Kernel(Rc::new(launch)))
}

/// A launch with nothing special about it.
pub(crate) fn kernel_launch(
    machine: &Machine,
    (id, kernel): (FunctionId, &Kernel),
    [grid, block]: [[u32; 3]; 2],
    dynamic_shared: u32,
    arguments: Vec<Vec<u8>>,
    device: u32,
) -> KernelLaunch {
    let mut pointers: Vec<u64> = words_in(&arguments)
        .filter(|&word| machine.buffers.range(word, 1, &machine.memory).is_some())
        .take(64)
        .collect();
    pointers.dedup();
    KernelLaunch {
        launch: Launch {
            kernel: id,
            grid,
            block,
            dynamic_shared,
            arguments,
            device,
            heap_bytes: machine.cuda.devices[device as usize].heap_bytes(),
            clock_khz: machine.driver.profile().clock_khz,
            pace: if machine.executable.shows_pace(id) {
                machine.driver.costs().pace()
            } else {
                Pace::NOMINAL
            },
        },
        shape: shape(
            id,
            kernel,
            block.iter().product(),
            dynamic_shared,
            &machine.executable,
            &machine.driver,
        ),
        cooperative: false,
        attributes: LaunchAttributes::default(),
        length: None,
        label: None,
        pointers,
    }
}

fn read_arguments(machine: &Machine, kernel: &Kernel, pointers: u64) -> Outcome<Vec<Vec<u8>>> {
    let read = |(index, parameter): (usize, &KernelParameter)| {
        let size = match *parameter {
            KernelParameter::Scalar(kind) => kind.size(),
            KernelParameter::Aggregate { size, .. } => size,
        };
        let mut bytes = vec![0; size as usize];
        let address = machine.memory.read_word(pointers.wrapping_add(8 * index as u64))?;
        machine.memory.read(address, &mut bytes).map(|()| bytes).map_err(|_| Error::InvalidValue)
    };
    kernel.parameters.iter().enumerate().map(read).collect()
}

fn words_in(arguments: &[Vec<u8>]) -> impl Iterator<Item = u64> {
    arguments.iter().flat_map(|argument| argument.as_chunks().0).map(|&word| u64::from_le_bytes(word))
}

fn launch(machine: &mut Machine, call: &mut Call, cooperative: bool) -> Outcome {
    let stream = stream_of(machine, call, call.word(5))?;
    let device = machine.driver.stream(stream).device;
    if device != call.device {
        let rule = Rule::StreamOfOtherGpu { stream: device, current: call.device };
        return Err(machine.cuda.refuse(Error::InvalidResourceHandle, rule, 0));
    }
    let [kernel, grid, block, arguments, shared] = [0, 1, 2, 3, 4].map(|index| call.word(index));
    let mut command =
        plan_launch(machine, call, &Configuration { kernel, grid, block, arguments, shared, cooperative })
            .inspect_err(|&error| _ = machine.cuda.captures.invalidate(stream, error))?;
    if let Command::Kernel(launch) = &mut command {
        let attributes = &mut Rc::make_mut(launch).attributes;
        if call.word(7) != 0 {
            *attributes = read_attributes(machine, call.word(7))?;
        }
        // A node remembers the priority of the stream that it was captured from.
        if machine.cuda.captures.point(stream, &machine.driver)?.is_some() {
            attributes.priority.get_or_insert(machine.driver.stream(stream).priority);
        }
    }

    let preference = machine.cuda.kernel_settings(kernel_at(kernel, &machine.executable)?.0).cache_config;
    if preference != 0
        && machine
            .cuda
            .current(call)
            .last_cache_config
            .replace(preference)
            .is_some_and(|last| last != preference)
    {
        synchronize_implicitly(machine, call);
    }
    // The documented flush at the start of a launch was not seen with CUDA 13.
    if machine.driver.profile().toolkit < 12000 && machine.guide.is_none() {
        machine.flush_prints();
    }
    machine.submit(call, stream, command)?;
    machine.cuda.update_managed_access(&machine.gpu, &mut machine.memory, &machine.driver);
    Ok(())
}
