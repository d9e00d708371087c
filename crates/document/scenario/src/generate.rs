//! Writes a scenario as a CUDA C++ program, and remembers which step each line came from.

mod groups;
mod helpers;
mod kernels;
mod labels;
mod names;
mod resources;
mod source_map;
mod steps;
mod writer;

use crate::{BufferId, Scenario, StepId, StepIndex, StreamId};
use helpers::Helper;
use names::Names;
pub use source_map::*;
use std::collections::{BTreeSet, HashMap};
use std::mem::take;
use streamlanes_model::Settings;
use writer::{Writer, emit};

/// The name of the one file in a scenario's job.
pub const GENERATED_FILE: &str = "scenario.cu";

/// The parts of the program grow side by side, so that a step can add whatever it needs to each.
struct Generator<'a> {
    scenario: &'a Scenario,
    index: StepIndex<'a>,
    gpus: u32,
    ideal_units: bool,
    /// Threads in a block, where the scenario does not say.
    threads: u32,
    problems: HashMap<StepId, String>,
    names: Names,
    streams: HashMap<StreamId, String>,
    buffers: HashMap<BufferId, String>,
    /// How much of each buffer the steps reach.
    needed_bytes: HashMap<BufferId, u64>,
    events: HashMap<StepId, String>,
    loops: HashMap<StepId, groups::LoopNames>,
    locals: groups::Locals,
    /// The name to launch, for each kernel defined so far.
    defined: HashMap<kernels::Definition<'a>, String>,
    /// Buffers that are allocated at this point of the program.
    live: BTreeSet<BufferId>,
    helpers: BTreeSet<Helper>,
    kernels: Writer,
    setup: Writer,
    work: Writer,
    cleanup: Writer,
}

impl Scenario {
    /// A step that has a [`crate::Problem`] becomes a comment that says so.
    pub fn generate(&self, settings: &Settings) -> Generated {
        let gpus = self.gpus();
        let several_gpus = gpus > 1;
        let mut generator = Generator {
            scenario: self,
            index: self.index(),
            gpus,
            ideal_units: settings.ideal_units,
            // 256 threads divide evenly into the SMs of every built-in GPU.
            threads: settings.custom.as_ref().map_or(256, |profile| profile.threads_per_block.min(256)),
            problems: self.problems().into_iter().map(|problem| (problem.step, problem.message)).collect(),
            names: Names::default(),
            streams: HashMap::new(),
            buffers: HashMap::new(),
            needed_bytes: resources::needed_bytes(self),
            events: HashMap::new(),
            loops: HashMap::new(),
            locals: groups::Locals::default(),
            defined: HashMap::new(),
            live: BTreeSet::new(),
            helpers: BTreeSet::from([Helper::Check]),
            kernels: Writer::default(),
            setup: Writer::in_main(several_gpus),
            work: Writer::in_main(several_gpus),
            cleanup: Writer::in_main(false),
        };
        generator.create_resources();
        generator.work.comment("Issue the work.");
        for step in &self.steps {
            generator.step(step, None);
        }
        generator.finish_work();
        generator.destroy_resources();
        generator.assemble()
    }
}

impl Generator<'_> {
    fn finish_work(&mut self) {
        self.work.step = None;
        self.work.blank();
        self.work.comment("Wait for all of it, and report any launch that failed.");
        for gpu in 0..self.gpus {
            self.work.use_gpu(gpu);
            emit!(self.work, "CHECK(cudaDeviceSynchronize());");
        }
        emit!(self.work, "CHECK(cudaGetLastError());");
    }

    fn assemble(mut self) -> Generated {
        let mut program = helpers::preamble(&self.helpers, self.threads);
        program.append(take(&mut self.kernels));
        emit!(program, "int main() {{");
        if !self.defined.is_empty() {
            emit!(program, "    putenv((char *)\"CUDA_MODULE_LOADING=EAGER\");  // Load the kernels first.");
        }
        for part in [&mut self.setup, &mut self.work, &mut self.cleanup] {
            program.append(take(part));
        }
        emit!(program, "    return 0;\n}}");
        let (text, lines) = program.finish();
        Generated { labels: self.labels(&lines), text, lines, gpus: self.gpus }
    }
}
