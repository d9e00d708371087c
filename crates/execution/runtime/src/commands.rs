//! Work for a stream or a graph node: issuing it to the scheduler, and its effect when it ends.

use crate::api::GraphNode;
use crate::call::{Call, Outcome};
use crate::copy::{Copy, Fill};
use crate::kernel_cost::{MEMORY_EFFICIENCY, transfer_time};
use crate::machine::Machine;
use std::rc::Rc;
use streamlanes_ir::FunctionId;
use streamlanes_model::{
    BufferId, BufferRange, Dependency, OperationId, OperationKind, StreamId, Time, UNIT,
};
use streamlanes_scheduler::{BlockShape, Request, Work};
use streamlanes_vm::Launch;

/// A tiny memset needs no SM. On an H100 that holds at 4 bytes and not at 64 MB; the limit is assumed.
const INLINE_FILL: u64 = 4096;

#[derive(Clone)]
pub(crate) enum Command {
    Kernel(Rc<KernelLaunch>),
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
    Graph(Rc<Vec<GraphNode>>),
    Empty,
}

pub(crate) struct KernelLaunch {
    pub launch: Launch,
    pub shape: BlockShape,
    pub cooperative: bool,
    pub ideal_length: Time,
    /// The words among its arguments that point into buffers.
    pub pointers: Vec<u64>,
}

impl KernelLaunch {
    pub fn blocks(&self) -> u64 {
        self.launch.grid.iter().map(|&side| u64::from(side)).product()
    }
}

pub(crate) struct Issued {
    pub command: Command,
    /// Pageable data that was staged at the call, to be freed with the operation.
    pub staged: Option<u64>,
}

/// Where in the order of things a command goes.
pub(crate) struct Place {
    pub stream: StreamId,
    pub after: Vec<Dependency>,
    /// How many graphs it lies within.
    pub depth: u32,
}

impl Place {
    pub fn end_of(stream: StreamId) -> Self {
        Self { stream, after: Vec::new(), depth: 0 }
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
        if self.capture(stream, &command, call)? {
            return Ok(None);
        }
        call.blockers.extend(self.scheduler.launch_queue_full(stream));
        let id = self.enqueue(call, Place::end_of(stream), &command);
        Ok(Some(id))
    }

    /// Gives the last of the operations that the command becomes.
    pub fn enqueue(&mut self, call: &mut Call, place: Place, command: &Command) -> OperationId {
        let request = match command {
            Command::Graph(nodes) => return self.enqueue_graph(call, place, nodes),
            Command::Copy(copy) => return self.enqueue_copy(call, place, copy),
            Command::Kernel(launch) => self.kernel_request(call, place, launch),
            Command::Fill(fill) => {
                let target = self.buffer_range(fill.to.address, fill.to.span(fill.extent));
                let (bytes, label) = (fill.extent.bytes(), self.label("Memset", target));
                let moving = transfer_time(bytes, self.profile.memory_speed * MEMORY_EFFICIENCY);
                let length = self.length(self.profile.start_latency / 4 + moving, fill.ideal_length);
                let request = self.request(call, place, OperationKind::Memset { bytes }, label);
                Request {
                    work: Work::Fill { length, needs_room: bytes > INLINE_FILL },
                    writes: Vec::from_iter(target),
                    ..request
                }
            }
            Command::HostFunction { function, .. } => {
                let label = self.function_label(*function);
                Request {
                    work: Work::HostFunction,
                    ..self.request(call, place, OperationKind::HostFunction, label)
                }
            }
            &Command::Allocate(buffer) => {
                let label = format!("Allocate {}", self.recorder.buffers[buffer as usize].name);
                self.request(call, place, OperationKind::Allocate { buffer }, label)
            }
            &Command::Free { buffer, .. } => {
                let label = format!("Free {}", self.recorder.buffers[buffer as usize].name);
                self.request(call, place, OperationKind::Free { buffer }, label)
            }
            Command::Empty => self.request(call, place, OperationKind::Marker, "Empty node".into()),
        };
        let id = self.issue(call, request);
        self.issued.insert(id, Issued { command: command.clone(), staged: None });
        id
    }

    fn kernel_request(&mut self, call: &mut Call, place: Place, launch: &KernelLaunch) -> Request {
        self.migrate_for_kernel(call, &place, &launch.pointers);
        let Launch { grid, block, kernel, .. } = launch.launch;
        let kind =
            OperationKind::Kernel { grid, block, shared_bytes: launch.shape.shared_bytes, waves: Vec::new() };
        let touched: Vec<_> =
            launch.pointers.iter().filter_map(|&address| self.buffer_range(address, u64::MAX)).collect();
        Request {
            work: Work::Kernel { blocks: launch.blocks(), shape: launch.shape, together: launch.cooperative },
            reads: touched.clone(),
            writes: touched,
            ..self.request(call, place, kind, self.function_label(kernel))
        }
    }

    /// A request for an operation that takes no time; other kinds start from it.
    pub fn request(&self, call: &Call, place: Place, kind: OperationKind, label: String) -> Request {
        Request {
            stream: place.stream,
            device: self.scheduler.stream(place.stream).device,
            work: Work::Nothing,
            after: place.after,
            // A graph was prepared beforehand, so its nodes follow each other closely.
            latency: self.profile.start_latency / if place.depth > 0 { 5 } else { 1 },
            kind,
            label,
            thread: call.thread,
            stack: call.stack,
            reads: Vec::new(),
            writes: Vec::new(),
        }
    }

    pub fn issue(&mut self, call: &mut Call, request: Request) -> OperationId {
        self.fuel_used += 1_000;
        let id = self.scheduler.issue(request);
        call.issued.push(id);
        self.operation_issued(call, id);
        id
    }

    fn function_label(&self, function: FunctionId) -> String {
        self.executable.program().functions[function.index()].name.clone()
    }

    /// "Upload a", or just "Upload".
    pub fn label(&self, verb: &str, range: Option<BufferRange>) -> String {
        range.map_or(verb.into(), |range| {
            format!("{verb} {}", self.recorder.buffers[range.buffer as usize].name)
        })
    }

    pub fn length(&self, real: Time, ideal: Time) -> Time {
        if self.settings.ideal_units { ideal } else { real }
    }

    /// The length that `UNITS` gave the caller's next operation.
    pub fn take_ideal_length(&mut self, call: &Call) -> Time {
        self.caller(call)
            .units
            .take()
            .map_or(UNIT, |units| (units.clamp(0.0, 1e6) * UNIT as f64).round() as Time)
    }

    pub fn start_host_function(&mut self, id: OperationId) {
        let Some(&Issued { command: Command::HostFunction { function, data, callback }, .. }) =
            self.issued.get(&id)
        else {
            return;
        };
        // After a fault only the older kind of callback runs, to be told of it.
        let status = self.cuda.fault.map_or(0, |error| error as u64);
        if self.exit_status.is_some() || status != 0 && callback.is_none() {
            return self.scheduler.finish_host_function(id);
        }
        self.flush_prints();
        let arguments = callback.map_or(vec![data], |stream| vec![stream, status, data]);
        self.spawn(function, &arguments, self.scheduler.operation(id).thread).host_function = Some(id);
    }

    pub fn operation_ended(&mut self, id: OperationId) {
        self.note_end(id);
        if let Some(Issued { command, staged }) = self.issued.remove(&id) {
            match command {
                Command::Kernel(_) => self.kernel_ended(id),
                Command::Copy(copy) if self.cuda.fault.is_none() => self.carry_out_copy(&copy, Some(id)),
                Command::Fill(fill) if self.cuda.fault.is_none() => self.carry_out_fill(&fill, id),
                Command::Free { address: Some(address), .. } => self.release(address),
                _ => {}
            }
            self.sample_writes(id);
            staged.map(|address| self.memory.free(address));
        }
        self.release_threads(id);
    }
}
