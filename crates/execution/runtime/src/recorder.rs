//! The parts of the trace that the driver does not keep: stacks and findings.

use crate::frames::{source_location, user_frames};
use crate::names::Namer;
use rustc_hash::FxHashMap;
use streamlanes_driver::Driver;
use streamlanes_ir::{LocationId, Program};
use streamlanes_model::{Diagnostic, Fact, Finding, Labels, OperationId, SourceLocation, StackId, Trace};

const MAX_FINDINGS: usize = 200;

pub(crate) struct Recorder {
    pub names: Namer,
    /// Set if a caller has asked for it.
    pub work_log: Option<crate::WorkLog>,
    pub library_calls: std::collections::BTreeMap<StackId, streamlanes_model::Library>,
    stacks: Vec<Vec<SourceLocation>>,
    stack_ids: FxHashMap<Vec<LocationId>, StackId>,
    findings: Vec<Finding>,
    diagnostics: Vec<Diagnostic>,
}

impl Recorder {
    pub fn new(labels: Option<Labels>, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            names: Namer::new(labels),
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

    /// As [`Self::stack`], for a stack that may lead through built-in code.
    pub fn user_stack(&mut self, program: &Program, stack: &[LocationId]) -> StackId {
        self.stack(program, &user_frames(program, stack))
    }

    /// The places in these stacks, each once.
    pub fn locations(&self, stacks: &[StackId]) -> Vec<SourceLocation> {
        SourceLocation::distinct(stacks.iter().flat_map(|&stack| &self.stacks[stack as usize]))
    }

    /// A finding at `stack`, and at the call that issued the operation.
    pub fn finding(
        &self,
        fact: Fact,
        stack: StackId,
        operation: Option<OperationId>,
        driver: &Driver,
    ) -> Finding {
        let issued = operation.map_or(0, |id| driver.operation(id).stack);
        Finding::new(fact, self.locations(&[stack, issued]), Vec::from_iter(operation), driver.now())
    }

    pub fn report(&mut self, fact: Fact, stack: StackId, operation: Option<OperationId>, driver: &Driver) {
        self.add_finding(self.finding(fact, stack, operation, driver));
    }

    /// Keeps one finding of each kind for each place.
    pub fn add_finding(&mut self, finding: Finding) {
        let same = |known: &Finding| {
            known.kind() == finding.kind() && known.locations.first() == finding.locations.first()
        };
        let is_within_limit = self.findings.len() < MAX_FINDINGS || finding.deadlock().is_some();
        if is_within_limit && !self.findings.iter().any(same) {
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
