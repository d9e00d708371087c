//! Putting an operation into its stream and its hardware queue.

use crate::queues::QueueKey;
use crate::scheduler::Pending;
use crate::{Request, Scheduler, Work};
use streamlanes_model::{Cause, Engine, EngineKind, Operation, OperationId, OperationKind};

impl Scheduler {
    pub fn issue(&mut self, request: Request) -> OperationId {
        let id = self.operations.len() as OperationId;
        let Request { stream, device, work, .. } = request;
        let previous = self.streams.all[stream as usize].last;
        let mut after = self.streams.append(stream, id, self.config.profile.hardware_queues);
        for extra in request.after {
            if after.iter().all(|known| known.on != extra.on) {
                after.push(extra);
            }
        }
        let until_trigger = self.overlap(id, previous, &mut after);
        let is_from_host = !self.is_fed_from_device(stream);
        let is_batched = self.config.wddm && is_from_host;

        let mut obstacles: Vec<_> = after.iter().map(|edge| (edge.on, Cause::Promise(edge.reason))).collect();
        obstacles.retain(|&(on, _)| !self.has_ended(on));
        let of_hardware =
            is_from_host.then(|| self.hardware_obstacles(id, stream, previous, device, work, &after));
        for (on, cause) in of_hardware.into_iter().flatten().chain(until_trigger) {
            if !self.has_ended(on) && obstacles.iter().all(|&(known, _)| known != on) {
                obstacles.push((on, cause));
            }
        }
        let promises =
            obstacles.iter().filter(|(_, cause)| matches!(cause, Cause::Promise(_))).count() as u32;
        for &(on, cause) in &obstacles {
            self.pending[on as usize].dependants.push((id, cause));
        }

        // Taking an event's time holds up a kernel that is queued behind it, for as long as a start does.
        let is_pending_record =
            |id| !self.has_ended(id) && matches!(self.operation(id).kind, OperationKind::Record { .. });
        let follows_record = matches!(work, Work::Kernel { .. }) && previous.is_some_and(is_pending_record);
        let engine = self.engine_for(work, device);
        self.operations.push(Operation {
            kind: request.kind,
            label: request.label,
            stream,
            thread: request.thread,
            stack: request.stack,
            engine,
            queue: self.streams.all[stream as usize].connection,
            issued: self.now,
            ready: (promises == 0).then_some(self.now),
            started: None,
            ended: None,
            alone: match work {
                Work::Transfer { length, .. } | Work::Fill { length, .. } | Work::Measured { length, .. } => {
                    length
                }
                _ => 0,
            },
            after,
            waits: Vec::new(),
            reads: request.reads,
            writes: request.writes,
        });
        self.pending.push(Pending {
            work,
            device,
            latency: request.latency * if follows_record { 2 } else { 1 },
            earliest: self.now + request.transit,
            promises,
            obstacles: obstacles.len() as u32 + u32::from(is_batched),
            dependants: Vec::new(),
            held: None,
        });
        if self.turns.is_none() {
            self.enter_queue(id);
        }
        if is_batched {
            self.add_to_command_buffer(device, id);
        } else if obstacles.is_empty() {
            self.freed.push_back(id);
            self.settle();
        }
        id
    }

    pub(crate) fn enter_queue(&mut self, id: OperationId) {
        if let Some(key) = self.queue_of(id) {
            self.devices[self.pending[id as usize].device as usize].queues.push(key, id);
        }
    }

    fn engine_for(&self, work: Work, device: u32) -> Option<Engine> {
        let kind = match work {
            Work::Nothing => return None,
            Work::HostFunction => return Some(Engine { device: 0, kind: EngineKind::HostFunctions }),
            Work::Fill { .. } | Work::Kernel { .. } | Work::Measured { upload: None, .. } => {
                EngineKind::Compute
            }
            _ if self.config.profile.copy_engines < 2 => EngineKind::Copy,
            Work::Transfer { upload: true, .. } | Work::Measured { upload: Some(true), .. } => {
                EngineKind::Upload
            }
            Work::Transfer { .. } | Work::Measured { .. } => EngineKind::Download,
        };
        Some(Engine { device, kind })
    }

    pub(crate) fn queue_of(&self, id: OperationId) -> Option<QueueKey> {
        let operation = self.operation(id);
        let engine = operation.engine.filter(|engine| engine.kind != EngineKind::HostFunctions)?.kind;
        let priority = if engine == EngineKind::Compute { self.priority_of(id) } else { 0 };
        let connection =
            if self.is_fed_from_device(operation.stream) { !operation.stream } else { operation.queue };
        Some(QueueKey { engine, connection, priority })
    }

    pub(crate) fn priority_of(&self, id: OperationId) -> i32 {
        let own = self.nesting.attributes.get(&id).and_then(|attributes| attributes.priority);
        own.unwrap_or_else(|| self.stream(self.operation(id).stream).priority)
    }
}
