//! The whole simulated computer, and the loop that decides what happens next.

use crate::api::{Callable, Cuda};
use crate::buffers::BufferTable;
use crate::checks::Checks;
use crate::compile::Compiled;
use crate::fuel::Fuel;
use crate::gpu_work::GpuWork;
use crate::guide::{Guide, Resource, next_turn};
use crate::host::{HostThreads, report_deadlock};
use crate::journal::Journal;
use crate::kernels::Intruder;
use crate::output::Console;
use crate::recorder::Recorder;
use crate::unknown::Unknowns;
use streamlanes_driver::{Driver, Hardware, Notice};
use streamlanes_model::workload::{Dependence, Workload};
use streamlanes_model::{Ending, Job, Time, Trace};
use streamlanes_stdlib::CLibrary;
use streamlanes_vm::{AccessKind, Accessor, Executable, LoadError, Memory, Space};

pub const MAX_OPERATIONS: usize = 1_000_000;
/// What one turn of the loop costs in fuel.
const TURN: u64 = 150;

pub(crate) struct Machine {
    pub memory: Memory,
    pub executable: Executable,
    pub callables: Vec<Callable>,
    pub library: CLibrary,
    pub driver: Driver,

    pub host: HostThreads,
    pub cuda: Cuda,
    pub gpu: GpuWork,

    pub buffers: BufferTable,
    pub recorder: Recorder,
    /// Only in a run that follows a schedule, and in one that is checked for races.
    pub guide: Option<Guide>,
    pub journal: Option<Journal>,
    pub checks: Option<Checks>,
    pub console: Console,
    pub fuel: Fuel,
    pub unknowns: Unknowns,
    pub ending: Option<Ending>,
}

impl Machine {
    pub fn new(job: &Job, compiled: Compiled, full_fuel: u64) -> Result<Self, LoadError> {
        let Compiled { program, profile, callables, diagnostics, depends_on_gpu } = compiled;
        let settings = &job.settings;
        let mut memory = Memory::new();
        let mut executable = Executable::load(program, &mut memory, settings.gpus)?;
        Callable::mark_natives(&mut executable);
        let mut driver = Driver::new(Hardware::new(profile, settings), settings.gpus, settings.ideal_units);
        if depends_on_gpu {
            driver.depends_on(Dependence::Gpu);
        }
        let mut machine = Self {
            cuda: Cuda::new(&mut driver, settings),
            library: CLibrary::new(&settings.environment, &settings.input),
            recorder: Recorder::new(job.labels.clone(), diagnostics),
            host: HostThreads::default(),
            buffers: BufferTable::default(),
            guide: settings.schedule.clone().map(Guide::new),
            journal: None,
            checks: None,
            console: Console::default(),
            fuel: Fuel::new(full_fuel),
            gpu: GpuWork::new(executable.program()),
            unknowns: Unknowns::default(),
            ending: None,
            memory,
            executable,
            callables,
            driver,
        };
        job.files.iter().for_each(|file| machine.library.add_file(&file.name, file.text.as_bytes()));
        let arguments = machine.main_arguments(&settings.arguments).ok_or(LoadError::Arguments)?;
        machine.host.spawn_thread(
            machine.executable.program().entry,
            &arguments,
            &machine.executable,
            &mut machine.memory,
            &mut machine.driver,
        );
        Ok(machine)
    }

    /// `argc` and `argv`.
    fn main_arguments(&mut self, arguments: &[String]) -> Option<[u64; 2]> {
        let words = ["./a.out"].into_iter().chain(arguments.iter().map(String::as_str));
        let mut pointers = Vec::new();
        for word in words {
            let address =
                self.memory.allocate(word.len() as u64 + 1, Space::Pageable, "a program argument")?;
            self.memory.write(address, word.as_bytes()).ok()?;
            pointers.extend(address.to_le_bytes());
        }
        let argv = self.memory.allocate(pointers.len() as u64 + 8, Space::Pageable, "`argv`")?;
        self.memory.write(argv, &pointers).ok()?;
        Some([pointers.len() as u64 / 8, argv])
    }

    pub fn now(&self) -> Time {
        self.driver.now()
    }

    /// Time counts to the nanosecond: no schedule decides the order, and no estimate skips work.
    pub fn is_timed_exactly(&self) -> bool {
        self.guide.is_none() && !self.fuel.is_estimating()
    }

    /// The first reason to end is the one that counts.
    pub fn end(&mut self, ending: Ending) {
        if let Ending::Crashed { .. } = ending {
            self.claim(AccessKind::Write, Resource::Everything);
        }
        std::mem::take(&mut self.host.failures).report(&ending, &mut self.recorder);
        let ending = self.known_ending(ending);
        self.ending.get_or_insert(ending);
    }

    pub fn end_at_operation_limit(&mut self) {
        let reason = format!("the program issued more than {MAX_OPERATIONS} operations, which is the limit");
        self.end(Ending::Stopped { reason });
    }

    /// Does the one thing that is due first.
    pub fn step(&mut self) {
        self.fuel.used += TURN + self.memory.take_fuel();
        let wave = self.gpu.in_flight.wave.take();
        self.gpu.yield_memory(&self.memory);
        if self.catch_up() || self.compute_routine() {
            return;
        }
        let now = self.now();
        if let Some(notice) = self.gpu.postponed.take().or_else(|| self.driver.next_notice()) {
            let must_wait = Intruder::of(&notice, &self.gpu)
                .is_some_and(|it| self.gpu.must_wait(&it, None, &self.memory, &self.driver));
            match notice {
                _ if must_wait => self.gpu.postponed = Some(notice),
                Notice::Blocks(id, blocks) => self.blocks_placed(id, blocks),
                Notice::HostFunction(id) => self.start_host_function(id),
                Notice::Held(id) => self.operation_held(id),
                Notice::Ended(id) => self.operation_ended(id),
            }
            return;
        }
        let kernel = self.next_kernel(None);
        let thread = self.next_thread();
        let scheduled = self.driver.scheduler().next_time();
        if kernel.is_none_or(|(time, _)| time > now)
            && let Some(id) = self.gpu.unsettled.pop_first()
        {
            self.driver.settle_blocks(id);
            return;
        }
        let first = [kernel.map(|(time, _)| time), scheduled, thread.map(|(time, _)| time)];
        match (first.into_iter().flatten().min(), kernel, thread) {
            (None, ..) => {
                if !next_turn(self) {
                    self.come_to_rest();
                }
            }
            (_, Some((time, id)), _) if time <= now => self.run_kernel_in_time(id, wave),
            (Some(time), ..) if time > now || scheduled == Some(now) => self.driver.advance(time),
            (_, _, Some((_, key))) => {
                if !self.advance_copies()
                    && !self.gpu.must_wait(
                        &Intruder::Anyone(Accessor::Host),
                        None,
                        &self.memory,
                        &self.driver,
                    )
                {
                    self.run_thread(key);
                }
            }
            _ => self.come_to_rest(),
        }
    }

    /// Nothing more can happen.
    pub fn come_to_rest(&mut self) {
        match self.host.exit_status.or(self.host.is_empty().then_some(0)) {
            Some(status) => {
                self.report_unflushed_prints();
                self.end(Ending::Exited(status));
            }
            None => {
                report_deadlock(self);
                self.end(Ending::Deadlock);
            }
        }
    }

    pub fn trace(&self) -> Trace {
        let still_running = Ending::Stopped { reason: "still running".into() };
        let mut trace = Trace {
            ending: self.ending.clone().unwrap_or(still_running),
            estimated: self.unknowns.estimated,
            gpus_wanted: self.cuda.gpus_wanted(&self.host, &self.executable, &self.driver),
            reads_input: self.library.reads_input(),
            output: self.console.pieces().to_vec(),
            ..self.driver.trace()
        };
        self.recorder.fill(&mut trace);
        self.unknowns.withhold(&mut trace);
        trace
    }

    /// `None` unless the program has exited, and the driver has kept what it did.
    pub fn workload(&self) -> Option<Workload> {
        let exit_status = self.host.exit_status.or(self.host.is_empty().then_some(0))?;
        let mut workload = self.driver.workload().filter(|_| self.ending.is_some())?;
        workload.exit_status = exit_status;
        workload.stacks = self.recorder.stacks().to_vec();
        workload.dependences.extend(self.unknowns.estimated.then_some(Dependence::Estimate));
        Some(workload)
    }
}
