//! Work that the GPU starts by itself: launches from kernels, the bodies of conditional nodes, and kernels that
//! are let in early. The operation that such work lies within ends only after it.

mod children;
mod conditionals;
mod dependent;

pub(crate) use children::collect_children;
pub(crate) use conditionals::{Conditional, ConditionalKind, plan_conditional};

use children::issue_children;
use conditionals::take_branch;

use crate::call::{Call, Class, Entry};
use crate::commands::{Command, Place};
use crate::journal::Agent;
use crate::machine::{MAX_OPERATIONS, Machine};
use rustc_hash::FxHashMap;
use streamlanes_driver::Driver;
use streamlanes_ir::{GlobalId, Program};
use streamlanes_model::{CallKind, Dependency, OperationId, Stream, StreamId, StreamKind};

static FROM_THE_GPU: Entry = Entry {
    name: "a launch from the GPU",
    class: Class::Stream(CallKind::GraphLaunch),
    handler: |_, _| Ok(()),
};

pub(crate) struct Nested {
    children: children::Children,
    pub dependent: dependent::DependentLaunches,
    /// The values that conditions get when each launch of a graph starts, by its first operation.
    pub defaults: FxHashMap<OperationId, Vec<(u64, u32)>>,
    /// The operation that waits for each.
    parents: FxHashMap<OperationId, OperationId>,
    /// By the parent's stream and name, and a number.
    lanes: FxHashMap<(StreamId, String, usize), StreamId>,
    lanes_named: FxHashMap<String, u32>,
}

impl Nested {
    pub fn new(program: &Program) -> Self {
        Self {
            children: children::Children::new(program),
            dependent: dependent::DependentLaunches::new(program),
            defaults: FxHashMap::default(),
            parents: FxHashMap::default(),
            lanes: FxHashMap::default(),
            lanes_named: FxHashMap::default(),
        }
    }

    /// Whether any kernel of the program launches another.
    pub fn has_children(&self) -> bool {
        self.children.newest.is_some()
    }

    /// Whether the runtime changes memory under running kernels, which no recording could follow.
    pub fn steers_kernels(&self) -> bool {
        self.dependent.is_used()
    }

    /// A stream for what lies within an operation. `name` says what that is.
    fn lane(&mut self, parent: OperationId, name: String, number: usize, driver: &mut Driver) -> StreamId {
        let outer = driver.operation(parent).stream;
        let Nested { lanes, lanes_named, .. } = self;
        *lanes.entry((outer, name.clone(), number)).or_insert_with(|| {
            let count = lanes_named.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let name = if *count > 1 { format!("{name} ({count})") } else { name };
            driver.create_device_stream(Stream {
                name,
                kind: StreamKind::Graph,
                ..driver.stream(outer).clone()
            })
        })
    }
}

/// A variable of the built-in headers, if the program uses it.
fn variable(program: &Program, name: &str) -> Option<GlobalId> {
    program.globals.iter().position(|global| global.name == name).map(|index| GlobalId(index as u32))
}

impl Machine {
    /// Issues a command that `parent` waits for. `None` past the limit on operations.
    fn issue_within(
        &mut self,
        parent: OperationId,
        stream: StreamId,
        after: Vec<Dependency>,
        command: &Command,
    ) -> Option<OperationId> {
        if self.driver.operation_count() > MAX_OPERATIONS {
            self.end_at_operation_limit();
            return None;
        }
        let thread = self.driver.operation(parent).thread;
        let stack = self.driver.operation(parent).stack;
        let (timing, _) = self.driver.begin_call(thread, FROM_THE_GPU.head(stack), false);
        let mut call = Call {
            entry: &FROM_THE_GPU,
            arguments: Vec::new(),
            key: 0,
            thread,
            agent: Agent::Operation(parent),
            device: self.driver.stream(stream).device,
            frames: Vec::new(),
            stack,
            timing,
            value: 0,
            asleep: None,
            then: None,
        };
        self.driver.hold_end(parent);
        let id =
            self.enqueue(&mut call, Place { after, own_priorities: false, ..Place::end_of(stream) }, command);
        self.gpu.nested.parents.insert(id, parent);
        Some(id)
    }

    /// The operation has done its own work, and its end is held.
    pub fn operation_held(&mut self, id: OperationId) {
        match self.gpu.issued.get(&id).map(|issued| issued.command.clone()) {
            Some(Command::Conditional(conditional)) => {
                take_branch(self, id, &conditional);
                self.driver.release_end(id);
            }
            Some(Command::Kernel(_)) => {
                self.note_parts_done(id);
                self.kernel_ended(id);
                issue_children(self, id);
            }
            _ => {}
        }
    }

    pub fn nested_work_ended(&mut self, id: OperationId) {
        let dependent = &mut self.gpu.nested.dependent;
        if let Some(follower) = dependent.primary_ended(id, &self.executable, &mut self.memory, &self.driver)
        {
            self.note_awaited(follower, id);
        }
        for (address, value) in self.gpu.nested.defaults.remove(&id).into_iter().flatten() {
            self.memory.write(address, &value.to_le_bytes()).ok();
        }
        let Some(parent) = self.gpu.nested.parents.remove(&id) else { return };
        self.note_awaited(parent, id);
        if let Some(Command::Conditional(conditional)) =
            self.gpu.issued.get(&parent).map(|it| it.command.clone())
            && conditional.kind == ConditionalKind::While
        {
            take_branch(self, parent, &conditional);
        }
        self.driver.release_end(parent);
    }
}
