//! Work for a stream or a graph node: issuing it to the driver, and its effect when it ends.

use crate::api::{
    GraphNode, check_for_escape, enqueue_graph, enqueue_record, enqueue_wait, free_memory,
    migrate_for_kernel, release,
};
use crate::call::{Call, Outcome};
use crate::condensed::{Condensed, carry_out_condensed, plan_condensed};
use crate::copy::{Copy, Fill, enqueue_copy};
use crate::machine::Machine;
use crate::nested::{Conditional, plan_conditional};
use crate::routines::{Routine, plan_routine};
use crate::work_log::log_work;
use std::rc::Rc;
use streamlanes_driver::LaunchAttributes;
use streamlanes_ir::FunctionId;
use streamlanes_model::workload::{self, BlockShape, Work};
use streamlanes_model::{BufferId, BufferRange, Dependency, OperationId, StackId, StreamId, Time};
use streamlanes_vm::{Executable, Launch};

/// What issuing an operation costs in fuel.
const ISSUE_FUEL: u64 = 6_000;

#[derive(Clone)]
pub(crate) enum Command {
    Kernel(Rc<KernelLaunch>),
    Routine(Rc<Routine>),
    Copy(Copy),
    Fill(Fill),
    /// `callback` holds the stream handle that the older kind of callback is given.
    HostFunction {
        function: FunctionId,
        data: u64,
        callback: Option<u64>,
    },
    Allocate(BufferId),
    /// `address` is `None` in a graph, whose memory lives on for its next launch.
    Free {
        buffer: BufferId,
        address: Option<u64>,
    },
    /// A graph's nodes for an event, by its handle.
    Record(u64),
    Wait(u64),
    Graph(Rc<Vec<GraphNode>>),
    /// An estimate of a whole launch of a graph.
    Condensed(Rc<Condensed>),
    Conditional(Rc<Conditional>),
    Empty,
}

#[derive(Clone)]
pub(crate) struct KernelLaunch {
    pub launch: Launch,
    pub shape: BlockShape,
    pub cooperative: bool,
    pub attributes: LaunchAttributes,
    pub length: Option<Time>,
    /// The library call that it is a part of.
    pub label: Option<Rc<str>>,
    /// The words among its arguments that point into buffers.
    pub pointers: Vec<u64>,
}

impl KernelLaunch {
    pub fn blocks(&self) -> u64 {
        self.launch.grid.iter().map(|&side| u64::from(side)).product()
    }

    /// All that says what its threads do, but for their arguments.
    pub fn configuration(&self) -> impl Iterator<Item = u64> {
        let Launch { kernel, grid, block, dynamic_shared, device, .. } = self.launch;
        [kernel.0, dynamic_shared, device].into_iter().chain(grid).chain(block).map(u64::from)
    }
}

#[derive(Clone)]
pub(crate) struct Issued {
    pub command: Command,
    /// Pageable data that was staged at the call, to be freed with the operation.
    pub staged: Option<u64>,
    /// The call that launched the graph that it is a node of.
    pub graph_launch: Option<StackId>,
}

impl Issued {
    pub fn new(command: Command) -> Self {
        Self { command, staged: None, graph_launch: None }
    }
}

/// Where in the order of things a command goes.
pub(crate) struct Place {
    pub stream: StreamId,
    pub after: Vec<Dependency>,
    /// How many graphs it lies within.
    pub depth: u32,
    /// Whether a kernel's own priority counts. In a graph it does so only on request.
    pub own_priorities: bool,
}

impl Place {
    pub fn end_of(stream: StreamId) -> Self {
        Self { stream, after: Vec::new(), depth: 0, own_priorities: true }
    }
}

impl Machine {
    /// Issues the command, or adds it to the graph that the stream is being captured into.
    pub fn submit(
        &mut self,
        call: &mut Call,
        stream: StreamId,
        command: Command,
    ) -> Outcome<Option<OperationId>> {
        if self.cuda.capture(stream, &command, call, &self.driver)? {
            return Ok(None);
        }
        let id = self.enqueue(call, Place::end_of(stream), &command);
        check_for_escape(self, call, id);
        Ok(Some(id))
    }

    /// Gives the last of the operations that the command becomes.
    pub fn enqueue(&mut self, call: &mut Call, place: Place, command: &Command) -> OperationId {
        let buffer_name = |buffer| &self.driver.buffer(buffer).name;
        let planned = match command {
            Command::Graph(nodes) => return enqueue_graph(self, call, place, nodes),
            Command::Copy(copy) => return enqueue_copy(self, call, place, copy),
            Command::Kernel(launch) => {
                migrate_for_kernel(self, call, &place, &launch.pointers);
                let priority = launch.attributes.priority.filter(|_| place.own_priorities);
                if launch.attributes.overlaps || priority.is_some() {
                    self.driver.set_attributes(LaunchAttributes { priority, ..launch.attributes });
                }
                let Launch { grid, block, kernel, .. } = launch.launch;
                let KernelLaunch { shape, cooperative, length, .. } = **launch;
                let work = Work::Kernel(workload::Kernel {
                    grid,
                    block,
                    shape,
                    cooperative,
                    runs: Vec::new(),
                    waits: None,
                });
                let label = launch
                    .label
                    .as_deref()
                    .map_or_else(|| function_label(kernel, &self.executable), String::from);
                workload::Command { length, ..self.plan(call, place, work, label) }
            }
            Command::Routine(routine) => plan_routine(self, call, place, routine),
            Command::Condensed(condensed) => plan_condensed(self, call, place, condensed),
            Command::Conditional(conditional) => plan_conditional(self, call, place, conditional),
            &Command::Record(event) => return enqueue_record(self, call, place, event),
            &Command::Wait(event) => return enqueue_wait(self, call, place, event),
            Command::Fill(fill) => {
                let target = self.buffers.range(fill.to.address, fill.to.span(fill.extent), &self.memory);
                let work = Work::Memset { bytes: fill.extent.bytes(), memory: fill.side.memory() };
                let planned = self.plan(call, place, work, self.label("Memset", target));
                workload::Command { length: fill.length, writes: Vec::from_iter(target), ..planned }
            }
            Command::HostFunction { function, .. } => {
                self.plan(call, place, Work::HostFunction, function_label(*function, &self.executable))
            }
            &Command::Allocate(buffer) => {
                self.plan(call, place, Work::Allocate { buffer }, format!("Allocate {}", buffer_name(buffer)))
            }
            &Command::Free { buffer, .. } => {
                self.plan(call, place, Work::Free { buffer }, format!("Free {}", buffer_name(buffer)))
            }
            Command::Empty => self.plan(call, place, Work::Marker, "Empty node".into()),
        };
        let id = self.issue(call, planned);
        self.gpu.issued.insert(id, Issued::new(command.clone()));
        if matches!(command, Command::Kernel(launch) if launch.attributes.overlaps) {
            self.gpu.nested.dependent.follower_issued(id, &self.driver);
        }
        id
    }

    /// A command for the driver that touches nothing; those that do start from it.
    pub fn plan(&self, call: &Call, place: Place, work: Work, label: String) -> workload::Command {
        let device = self.driver.stream(place.stream).device;
        workload::Command {
            after: place.after,
            in_graph: place.depth > 0,
            stack: call.stack,
            ..workload::Command::new(work, place.stream, device, label)
        }
    }

    pub fn issue(&mut self, call: &mut Call, command: workload::Command) -> OperationId {
        self.fuel.used += ISSUE_FUEL;
        let id = self.driver.issue(&mut call.timing, command);
        self.operation_issued(call, id);
        id
    }

    pub fn request(&mut self, call: &mut Call, request: workload::Request) {
        self.driver.request(&mut call.timing, request);
    }

    /// "Upload a", or just "Upload".
    pub fn label(&self, verb: &str, range: Option<BufferRange>) -> String {
        range.map_or(verb.into(), |range| format!("{verb} {}", self.driver.buffer(range.buffer).name))
    }

    pub fn start_host_function(&mut self, id: OperationId) {
        let Some(&Issued { command: Command::HostFunction { function, data, callback }, .. }) =
            self.gpu.issued.get(&id)
        else {
            return;
        };
        // After a fault only the older kind of callback runs, to be told of it.
        let status = self.cuda.fault.map_or(0, |error| error as u64);
        if self.host.exit_status.is_some() || status != 0 && callback.is_none() {
            return self.driver.finish_host_function(id);
        }
        self.flush_prints();
        let arguments = callback.map_or(vec![data], |stream| vec![stream, status, data]);
        self.host
            .spawn(
                function,
                &arguments,
                self.driver.operation(id).thread,
                &self.executable,
                &mut self.memory,
                &self.driver,
            )
            .host_function = Some(id);
    }

    pub fn operation_ended(&mut self, id: OperationId) {
        self.note_end(id);
        self.memory.set_agent(crate::Agent::Operation(id));
        if let Some(Issued { command, staged, .. }) = self.gpu.issued.get(&id).cloned() {
            match command.clone() {
                Command::Kernel(_) => self.kernel_ended(id),
                Command::Routine(_) => drop(self.gpu.routines.footprints.remove(&id)),
                Command::Copy(copy) if self.cuda.fault.is_none() => {
                    let rest = self.gpu.in_flight.rest_of(id, copy);
                    self.carry_out_copy(&rest, id);
                }
                Command::Fill(fill) if self.cuda.fault.is_none() => self.carry_out_fill(&fill, id),
                Command::Condensed(graph) if self.cuda.fault.is_none() => carry_out_condensed(self, &graph),
                Command::Free { address: Some(address), .. } => release(self, address),
                _ => {}
            }
            self.gpu.issued.remove(&id);
            log_work(self, id, &command);
            staged.into_iter().for_each(|address| free_memory(self, address));
        }
        self.nested_work_ended(id);
        self.host.release_threads(id, &mut self.driver);
    }
}

pub(crate) fn function_label(function: FunctionId, executable: &Executable) -> String {
    executable.program().functions[function.index()].name.clone()
}
