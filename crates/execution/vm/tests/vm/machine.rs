//! Compiles a snippet and runs its `kernel` or its host function `work`, with no runtime.

use streamlanes_ir::{ExternId, FunctionId};
use streamlanes_lang::{Options, Sources, compile};
use streamlanes_model::workload::{Counts, Pace};
use streamlanes_vm::*;

pub const MEMORY_LATENCY: u32 = 480;

struct Snippet(String);

impl Sources for Snippet {
    fn user_file(&self, name: &str) -> Option<String> {
        (name == "main.cu").then(|| self.0.clone())
    }

    fn built_in(&self, name: &str) -> Option<&'static str> {
        streamlanes_stdlib::header(name)
    }

    fn unsupported(&self, _header: &str) -> Option<&'static str> {
        None
    }

    fn user_file_names(&self) -> Vec<String> {
        vec!["main.cu".into()]
    }
}

/// Answers only for the extern with this number.
struct Sevens(Option<usize>);

impl Natives for Sevens {
    fn call(&mut self, id: ExternId, _: &[u64], _: &mut Memory) -> Option<Result<(u64, u64), Fault>> {
        (Some(id.index()) == self.0).then_some(Ok((7, 5)))
    }

    fn draw(&mut self, _: ExternId, values: &mut [u64]) -> u64 {
        values.fill(7);
        5
    }

    fn put_back(&mut self, _: ExternId, _: usize) {}
}

pub struct Machine {
    pub executable: Executable,
    pub memory: Memory,
    pub estimate: bool,
    /// The fuel for each call of `run`, and what all of them have used.
    pub slice: u64,
    pub fuel_used: u64,
}

/// What a whole grid did.
#[derive(Default)]
pub struct Outcome {
    pub end: u64,
    pub waited: bool,
    pub finished: Vec<Finished>,
    pub faults: Vec<Fault>,
    pub prints: Vec<Print>,
    pub skipped_work: bool,
    pub deadlocked: bool,
    pub reach: [Vec<std::ops::Range<u64>>; 2],
}

impl Outcome {
    pub fn total(&self, count: impl Fn(&Counts) -> u64) -> u64 {
        self.finished.iter().map(|finished| count(&finished.counts)).sum()
    }
}

impl Machine {
    pub fn new(source: &str) -> Self {
        Self::compiled(source, true)
    }

    /// The snippet as the front end gives it, and optimized.
    pub fn both_ways(source: &str) -> [Self; 2] {
        [false, true].map(|optimize| Self::compiled(source, optimize))
    }

    fn compiled(source: &str, optimize: bool) -> Self {
        let entries = ["kernel", "work"].into_iter().filter(|name| source.contains(&format!(" {name}(")));
        let uses: String = entries.map(|name| format!("printf(\"%p\", (void *){name});")).collect();
        let snippet = Snippet(format!("{source}\nint main() {{ {uses} }}"));
        let compilation = compile(&["main.cu".into()], &snippet, &Options::default());
        let mut program =
            compilation.program.unwrap_or_else(|| panic!("{:#?}\n{source}", compilation.diagnostics));
        if optimize {
            streamlanes_optimizer::optimize(&mut program);
        }
        let rand = program.externs.iter().position(|it| it.name == "rand");
        let mut memory = Memory::new();
        let mut executable = Executable::load(program, &mut memory, 1).unwrap();
        if let Some(index) = rand {
            executable.set_skippable(ExternId(index as u32));
        }
        Self { executable, memory, estimate: false, slice: 1_000_000, fuel_used: 0 }
    }

    pub fn function(&self, name: &str) -> FunctionId {
        FunctionId(self.executable.program().functions.iter().position(|it| it.name == name).unwrap() as u32)
    }

    pub fn line(&self, fault: &Fault) -> u32 {
        let program = self.executable.program();
        let mut location = program.locations[fault.stack[0].index()];
        let mut callers = fault.stack[1..].iter().copied();
        while program.files[location.file as usize].built_in {
            location = program.locations[location.inlined_at.or_else(|| callers.next()).unwrap().index()];
        }
        location.line
    }

    /// Managed memory for so many 32-bit words.
    pub fn buffer(&mut self, words: u64) -> u64 {
        self.memory.allocate(4 * words, Space::Managed, "`data`").unwrap()
    }

    pub fn words(&self, address: u64, count: usize) -> Vec<u32> {
        let mut bytes = vec![0; 4 * count];
        self.memory.read(address, &mut bytes).unwrap();
        bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
    }

    pub fn thread(&mut self, arguments: &[u64]) -> Thread {
        let work = self.function("work");
        Thread::new(&self.executable, &mut self.memory, work, arguments)
    }

    /// Runs until the thread stops for anything but fuel. `rand` gives 7.
    pub fn run_thread(&mut self, thread: &mut Thread, horizon: u64) -> ThreadStop {
        let rand = self.executable.program().externs.iter().position(|it| it.name == "rand");
        loop {
            let mut budget = Budget { fuel: self.slice, horizon, estimate: self.estimate };
            let stop = thread.run(&self.executable, &mut self.memory, &mut budget, &mut Sevens(rand));
            self.fuel_used += self.slice - budget.fuel;
            if stop != ThreadStop::OutOfFuel {
                return stop;
            }
        }
    }

    pub fn call(&mut self, arguments: &[u64]) -> (ThreadStop, Thread) {
        let mut thread = self.thread(arguments);
        (self.run_thread(&mut thread, u64::MAX), thread)
    }

    /// A grid whose blocks are all resident from cycle 0.
    pub fn grid(&mut self, blocks: u32, block: [u32; 3], arguments: &[u64]) -> Grid {
        let launch = Launch {
            kernel: self.function("kernel"),
            grid: [blocks, 1, 1],
            block,
            dynamic_shared: 0,
            arguments: arguments.iter().map(|argument| argument.to_le_bytes().into()).collect(),
            device: 0,
            heap_bytes: 8 << 20,
            clock_khz: 1_000_000,
            pace: Pace { miss: MEMORY_LATENCY.into(), ..Pace::NOMINAL },
        };
        let mut grid = Grid::new(&self.executable, &mut self.memory, launch);
        grid.start(0..blocks.into(), 0);
        grid
    }

    /// Runs until the grid stops for anything but fuel.
    pub fn run_grid(&mut self, grid: &mut Grid, now: u64, horizon: u64) -> GridStop {
        loop {
            let mut budget = Budget { fuel: self.slice, horizon, estimate: self.estimate };
            let stop = grid.run(&self.executable, &mut self.memory, now, &mut budget);
            self.fuel_used += self.slice - budget.fuel;
            if stop != GridStop::OutOfFuel {
                return stop;
            }
        }
    }

    pub fn launch(&mut self, blocks: u32, threads: u32, arguments: &[u64]) -> Outcome {
        let grid = self.grid(blocks, [threads, 1, 1], arguments);
        self.finish(grid, 0)
    }

    pub fn finish(&mut self, mut grid: Grid, mut now: u64) -> Outcome {
        let stop = loop {
            match self.run_grid(&mut grid, now, u64::MAX) {
                GridStop::Waiting { wake: Some(wake), .. } => now = wake,
                stop => break stop,
            }
        };
        let finished = grid.take_finished();
        let mut faults = grid.take_faults();
        if let GridStop::Fault(fault) = &stop {
            faults.push(fault.clone());
        }
        Outcome {
            end: finished.iter().map(|it| it.end).max().unwrap_or(0),
            waited: finished.iter().any(|it| it.waited),
            finished,
            faults,
            prints: grid.take_prints(),
            skipped_work: grid.skipped_work(),
            reach: grid.take_reach(),
            deadlocked: matches!(stop, GridStop::Waiting { .. }),
        }
    }
}
