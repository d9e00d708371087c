//! The functions that a program can call, one table for each subject, and the state behind them.

/// A table of functions: `"name" Class => handler`.
macro_rules! entries {
    ($($name:literal $class:ident $(($detail:expr))? => $handler:expr),* $(,)?) => {
        pub(super) static ENTRIES: &[$crate::call::Entry] = &[$(
            $crate::call::Entry { name: $name, class: {
                #[allow(unused_imports)]
                use {streamlanes_model::{Awaited, CallKind::*}, $crate::call::ThreadCall};
                $crate::call::Class::$class $(($detail))?
            }, handler: $handler }
        ),*];
    };
}

mod adoption;
mod advice;
mod allocation;
mod attributes;
mod capture;
mod conditional_nodes;
mod conditions;
mod copies;
mod device;
mod events;
mod failures;
mod functions;
mod graph_editing;
mod graph_launch;
mod graph_memory;
mod graphs;
mod handles;
mod launch;
mod libraries;
mod managed;
mod nvtx;
mod pools;
pub(crate) mod stepping;
mod streams;
mod symbols;
mod threads;
mod user_objects;

pub(crate) use allocation::{free_memory, release};
pub(crate) use capture::check_for_escape;
pub(crate) use events::{enqueue_record, enqueue_wait};
pub(crate) use failures::blame;
pub(crate) use functions::kernel_at;
pub(crate) use graph_launch::{GraphNode, enqueue_graph};
pub(crate) use launch::kernel_launch;
pub(crate) use managed::migrate_for_kernel;
pub(crate) use streams::stream_of;
pub(crate) use threads::Locks;

use crate::call::{Call, Entry, Error};
use crate::machine::Machine;
use handles::Handles;
use rangemap::RangeMap;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use streamlanes_driver::Driver;
use streamlanes_ir::{ExternId, FunctionId, GlobalId};
use streamlanes_model::workload::{Dependence, Environment, Request};
use streamlanes_model::{BufferId, Settings, StreamId};
use streamlanes_stdlib::{CLibrary, Native};
use streamlanes_vm::Executable;

/// Who supplies one of a program's externs.
#[derive(Clone, Copy)]
pub(crate) enum Callable {
    Runtime(&'static Entry),
    /// One that `prints` is carried out at its own time, so that output comes in the right order.
    Native {
        native: Native,
        prints: bool,
    },
}

impl Callable {
    pub fn find(name: &str) -> Option<Self> {
        let tables = [
            advice::ENTRIES,
            allocation::ENTRIES,
            attributes::ENTRIES,
            capture::ENTRIES,
            conditions::ENTRIES,
            conditional_nodes::ENTRIES,
            copies::ENTRIES,
            device::ENTRIES,
            events::ENTRIES,
            functions::ENTRIES,
            graph_editing::ENTRIES,
            graph_launch::ENTRIES,
            graph_memory::ENTRIES,
            graphs::ENTRIES,
            launch::ENTRIES,
            libraries::ENTRIES,
            managed::ENTRIES,
            nvtx::ENTRIES,
            pools::ENTRIES,
            stepping::ENTRIES,
            streams::ENTRIES,
            symbols::ENTRIES,
            threads::ENTRIES,
            user_objects::ENTRIES,
        ];
        let entry = tables.into_iter().flatten().find(|entry| entry.name == name);
        entry.map(Self::Runtime).or_else(|| {
            streamlanes_stdlib::resolve(name).map(|native| Self::Native { native, prints: native.prints() })
        })
    }

    /// Tells the executor which calls an estimate may leave out of a loop, and which only draw a number.
    pub fn mark_natives(executable: &mut Executable) {
        let externs = executable.program().externs.iter();
        let natives: Vec<_> = externs.map(|function| streamlanes_stdlib::resolve(&function.name)).collect();
        for (id, native) in (0..).map(ExternId).zip(natives) {
            if native.is_some_and(Native::is_skippable) {
                executable.set_skippable(id);
            }
            if native.is_some_and(Native::is_generator) {
                executable.set_generator(id);
            }
        }
    }
}

/// What the CUDA runtime and driver remember.
pub(crate) struct Cuda {
    started: bool,
    /// As it was at the first `cudaSetDevice`.
    environment_at_choice: Option<Environment>,
    per_thread_default_stream: bool,
    /// A kernel's fault, and the same once a call that waits or asks has noticed it.
    pub fault: Option<Error>,
    pub sticky_error: Option<Error>,
    /// Why the call that is failing does so, if its handler has said.
    blame: Option<failures::Blame>,
    devices: Vec<device::Device>,
    /// The program asked how many GPUs there are; and the most that it tried to use.
    counted_gpus: bool,
    gpus_used: u32,
    visible_gpus: Option<u32>,

    streams: Handles<StreamId>,
    created_streams: u32,
    events: Handles<events::Event>,
    /// By address.
    allocations: BTreeMap<u64, allocation::Allocation>,
    /// Each range maps to its start, which keeps it apart from its neighbours.
    registered: RangeMap<u64, u64>,
    managed: BTreeMap<u64, managed::Managed>,
    /// The variables whose addresses on the GPU the program has asked for.
    fetched_symbols: BTreeSet<GlobalId>,
    advice: advice::Advice,
    pools: Handles<pools::Pool>,
    kernel_settings: FxHashMap<FunctionId, functions::KernelSettings>,
    captures: capture::Captures,
    graphs: graphs::Graphs,
    user_objects: user_objects::UserObjects,
    library_calls: FxHashMap<u32, libraries::LibraryCall>,
    /// The NVTX ranges that each thread has pushed.
    open_ranges: FxHashMap<u32, Vec<Option<u32>>>,
}

impl Cuda {
    pub fn handles_made(&self) -> usize {
        let graphs = self.graphs.graphs.made() + self.graphs.executables.made();
        self.streams.made() + self.events.made() + self.pools.made() + graphs
    }

    /// Whether work may be issued to anything but one default stream.
    pub fn has_streams(&self) -> bool {
        self.created_streams > 0 || self.per_thread_default_stream || self.devices.len() > 1
    }

    pub fn address_of(&self, buffer: BufferId) -> Option<u64> {
        self.allocations
            .iter()
            .rev()
            .find(|(_, allocation)| allocation.buffer == buffer)
            .map(|(&address, _)| address)
    }

    pub fn new(driver: &mut Driver, settings: &Settings) -> Self {
        let is_per_thread =
            |define: &String| define.split('=').next() == Some("CUDA_API_PER_THREAD_DEFAULT_STREAM");
        let mut pools = Handles::new(3);
        Self {
            started: false,
            environment_at_choice: None,
            per_thread_default_stream: settings.per_thread_default_stream
                || settings.defines.iter().any(is_per_thread),
            fault: None,
            sticky_error: None,
            blame: None,
            devices: (0..driver.gpus()).map(|index| device::Device::new(index, driver, &mut pools)).collect(),
            counted_gpus: false,
            gpus_used: 0,
            visible_gpus: None,
            streams: Handles::new(1),
            created_streams: 0,
            events: Handles::new(2),
            allocations: BTreeMap::new(),
            registered: RangeMap::new(),
            managed: BTreeMap::new(),
            fetched_symbols: BTreeSet::new(),
            advice: advice::Advice::default(),
            pools,
            kernel_settings: FxHashMap::default(),
            captures: capture::Captures::default(),
            graphs: graphs::Graphs::default(),
            user_objects: user_objects::UserObjects::default(),
            library_calls: FxHashMap::default(),
            open_ranges: FxHashMap::default(),
        }
    }

    fn note_choice_of_device(&mut self, library: &CLibrary) {
        self.environment_at_choice.get_or_insert_with(|| environment(library));
    }

    /// The driver reads its environment once, when the first call needs a context.
    pub fn start(&mut self, library: &CLibrary, driver: &mut Driver) {
        if std::mem::replace(&mut self.started, true) {
            return;
        }
        let present = environment(library);
        let at_choice = self.environment_at_choice.unwrap_or(present);
        if at_choice != present {
            driver.depends_on(Dependence::Gpu);
        }
        // Since CUDA 12, `cudaSetDevice` makes the context.
        driver.set_environment(if driver.profile().toolkit >= 12000 { at_choice } else { present });
    }
}

fn environment(library: &CLibrary) -> Environment {
    let number = |name| library.getenv(name).and_then(|value| value.trim().parse::<u32>().ok());
    Environment {
        launch_blocking: number("CUDA_LAUNCH_BLOCKING") == Some(1),
        connections: number("CUDA_DEVICE_MAX_CONNECTIONS"),
        lazy_loading: match library.getenv("CUDA_MODULE_LOADING") {
            Some("LAZY") => Some(true),
            Some("EAGER") => Some(false),
            _ => None,
        },
    }
}

/// What follows any call that waits for the device or asks about it.
pub(crate) fn after_synchronizing(machine: &mut Machine) {
    machine.cuda.sticky_error = machine.cuda.fault;
    machine.cuda.trim_pools();
    machine.cuda.update_managed_access(&machine.gpu, &mut machine.memory, &machine.driver);
}

/// On older GPUs, allocations and the like keep streams apart.
fn synchronize_implicitly(machine: &mut Machine, call: &mut Call) {
    if machine.driver.profile().implicit_sync {
        machine
            .journal
            .iter_mut()
            .for_each(|journal| journal.note_implicit_sync(call.device, &machine.driver));
    }
    machine.request(call, Request::Separate { device: call.device });
}
