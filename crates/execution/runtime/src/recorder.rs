//! The parts of the trace that the driver does not keep: stacks and findings.

use crate::locals::LocalBuffers;
use crate::machine::Machine;
use crate::names::Namer;
use rustc_hash::FxHashMap;
use streamlanes_ir::{LocationId, Program};
use streamlanes_model::{
    BufferHistory, BufferId, Diagnostic, Fact, Finding, Labels, MemoryKind, OperationId, SourceLocation,
    StackId, ThreadId, Trace, Violation,
};
use streamlanes_vm::{Fault, FaultKind};

const MAX_FINDINGS: usize = 200;
/// Deep recursion keeps its innermost frames.
const MAX_FRAMES: usize = 32;

pub(crate) struct Recorder {
    pub names: Namer,
    /// By the id of the memory region.
    pub buffer_ids: FxHashMap<u32, BufferId>,
    pub unnamed: crate::kernels::Unnamed,
    pub locals: LocalBuffers,
    /// One for each buffer.
    pub histories: Vec<History>,
    /// Set if a caller has asked for it.
    pub work_log: Option<crate::WorkLog>,
    pub library_calls: std::collections::BTreeMap<StackId, streamlanes_model::Library>,
    stacks: Vec<Vec<SourceLocation>>,
    stack_ids: FxHashMap<Vec<LocationId>, StackId>,
    findings: Vec<Finding>,
    diagnostics: Vec<Diagnostic>,
}

/// What the trace does not say of a buffer.
pub(crate) struct History {
    pub address: u64,
    /// The thread that allocated it, and the call that freed it.
    pub thread: ThreadId,
    pub freed: Option<StackId>,
}

pub fn source_location(program: &Program, frame: &LocationId) -> SourceLocation {
    let location = program.locations[frame.index()];
    SourceLocation { file: program.files[location.file as usize].name.clone(), line: location.line }
}

impl Recorder {
    pub fn new(labels: Option<Labels>, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            names: Namer::new(labels),
            buffer_ids: FxHashMap::default(),
            unnamed: Default::default(),
            locals: LocalBuffers::default(),
            histories: Vec::new(),
            work_log: None,
            library_calls: Default::default(),
            stacks: vec![Vec::new()],
            stack_ids: FxHashMap::from_iter([(Vec::new(), 0)]),
            findings: Vec::new(),
            diagnostics,
        }
    }

    pub fn stacks(&self) -> &[Vec<SourceLocation>] {
        &self.stacks
    }

    pub fn stack(&mut self, program: &Program, frames: &[LocationId]) -> StackId {
        if let Some(&id) = self.stack_ids.get(frames) {
            return id;
        }
        self.stacks.push(frames.iter().map(|frame| source_location(program, frame)).collect());
        self.stack_ids.insert(frames.to_vec(), self.stacks.len() as StackId - 1);
        self.stacks.len() as StackId - 1
    }

    /// The places in these stacks, each once.
    pub fn locations(&self, stacks: &[StackId]) -> Vec<SourceLocation> {
        SourceLocation::distinct(stacks.iter().flat_map(|&stack| &self.stacks[stack as usize]))
    }

    /// Keeps one finding of each kind for each place.
    pub fn add_finding(&mut self, finding: Finding) {
        let same = |known: &Finding| {
            known.kind() == finding.kind() && known.locations.first() == finding.locations.first()
        };
        let has_room = self.findings.len() < MAX_FINDINGS || finding.deadlock().is_some();
        if has_room && !self.findings.iter().any(same) {
            self.findings.push(finding);
        }
    }

    pub fn fill(&self, trace: &mut Trace) {
        trace.stacks = self.stacks.clone();
        trace.library_calls = Vec::from_iter(self.library_calls.clone());
        trace.findings = self.findings.clone();
        trace.diagnostics = self.diagnostics.clone();
    }
}

impl Machine {
    /// The frames of a stack that lie in the user's files, with inlined calls restored.
    pub fn user_frames(&self, stack: &[LocationId]) -> Vec<LocationId> {
        let program = self.executable.program();
        let location = |id: &LocationId| program.locations.get(id.index());
        let frames =
            stack.iter().flat_map(|&id| std::iter::successors(Some(id), |id| location(id)?.inlined_at));
        // The hidden function that calls `main` stands at its name, and is no call of the user's.
        let start = location(&program.functions[program.entry.index()].location);
        let is_users = |id: &LocationId| {
            location(id).filter(|&at| Some(at) != start).is_some_and(|at| {
                at.line > 0 && program.files.get(at.file as usize).is_some_and(|file| !file.built_in)
            })
        };
        frames.filter(is_users).take(MAX_FRAMES).collect()
    }

    /// A finding at these frames, and at the call that issued the operation.
    pub fn report(&mut self, fact: Fact, frames: &[LocationId], operation: Option<OperationId>) {
        let finding = self.finding(fact, frames, operation);
        self.recorder.add_finding(finding);
    }

    fn finding(&mut self, fact: Fact, frames: &[LocationId], operation: Option<OperationId>) -> Finding {
        let mut stacks = vec![self.recorder.stack(self.executable.program(), frames)];
        stacks.extend(operation.map(|id| self.driver.operation(id).stack));
        let (locations, operations) = (self.recorder.locations(&stacks), Vec::from_iter(operation));
        Finding::new(fact, locations, operations, self.now())
    }

    pub fn report_fault(&mut self, fault: &Fault, operation: Option<OperationId>) {
        let kind = match fault.kind {
            FaultKind::OutOfBounds => Violation::OutOfBounds,
            FaultKind::UseAfterFree => Violation::UseAfterFree,
            FaultKind::WrongMemorySpace => Violation::WrongMemorySpace,
            FaultKind::Misaligned => Violation::MisalignedAccess,
            FaultKind::BarrierDivergence => Violation::BarrierDivergence,
            FaultKind::Assert => Violation::FailedAssertion,
            FaultKind::Trap | FaultKind::BadCall => Violation::Trap,
            FaultKind::StackOverflow => Violation::StackOverflow,
            FaultKind::DivideByZero => Violation::DivideByZero,
            FaultKind::MemoryLimit => return,
        };
        // Values that were never computed make false faults, such as an index read from memory.
        if self.unknowns.is_in_doubt(operation) {
            return;
        }
        let history = self.buffer_history(fault, operation);
        let places =
            history.iter().flat_map(|it| [&it.graph_launch, &it.allocated, &it.freed]).flatten().cloned();
        let places: Vec<_> = places.collect();
        let fact = Fact::Fault { kind, detail: fault.message.clone(), history: history.map(Box::new) };
        let mut finding = self.finding(fact, &self.user_frames(&fault.stack), operation);
        finding.locations = SourceLocation::distinct(finding.locations.iter().chain(&places));
        self.recorder.add_finding(finding);
    }

    /// `None` if there is nothing to tell.
    fn buffer_history(&self, fault: &Fault, operation: Option<OperationId>) -> Option<BufferHistory> {
        let id = self.buffer_range(fault.allocation?, 1)?.buffer;
        let (buffer, history) = (self.driver.buffer(id), &self.recorder.histories[id as usize]);
        let place = |stack: Option<StackId>| self.recorder.stacks[stack? as usize].first().cloned();
        let told = BufferHistory {
            allocated: place(Some(buffer.stack)),
            freed: place(history.freed),
            thread: (self.driver.thread_count() > 1).then_some(history.thread),
            gpu: (self.driver.gpus() > 1 && buffer.kind == MemoryKind::Device).then_some(buffer.device),
            graph_launch: place(operation.and_then(|id| self.gpu.issued.get(&id)?.graph_launch)),
        };
        (told.allocated.is_some() || told.graph_launch.is_some()).then_some(told)
    }
}
