//! Where each operation is on its way from the host, through its queues, into an engine.

use crate::views::{has_ended, is_running};
use std::collections::{BTreeMap, BTreeSet};
use streamlanes_model::*;

/// One hardware queue. Before Hyper-Q an engine has only one, which all streams share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queue {
    pub engine: Engine,
    /// Kernels of different priority never share a queue.
    pub priority: i32,
    pub number: u32,
}

/// The link between two ends, each a GPU or else the host.
pub type Link = (Option<u32>, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    NotIssued,
    Running,
    /// For something that the program asked it to follow.
    AwaitsWork,
    /// It could run, but another stream's operation is stalled ahead of it in its hardware queue.
    BehindHead,
    /// For its engine, for room, or for the driver.
    AwaitsHardware,
}

/// What held an operation at this moment.
pub fn wait_at(operation: &Operation, now: Time) -> Option<&Wait> {
    let last = operation.waits.last().filter(|last| operation.started.is_none() && last.from <= now);
    operation.waits.iter().find(|wait| (wait.from..wait.to).contains(&now)).or(last)
}

pub fn status(operation: &Operation, now: Time) -> Status {
    match wait_at(operation, now).map(|wait| wait.cause) {
        _ if now < operation.issued => Status::NotIssued,
        _ if is_running(operation, now) => Status::Running,
        Some(Cause::Promise(_)) | None => Status::AwaitsWork,
        Some(Cause::QueueHead) => Status::BehindHead,
        Some(_) => Status::AwaitsHardware,
    }
}

/// Every list is in issue order. The maps have the same keys at every moment of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Machine {
    pub not_issued: Vec<OperationId>,
    /// Issued and not ended.
    pub streams: BTreeMap<StreamId, Vec<OperationId>>,
    /// Issued and not started.
    pub queues: BTreeMap<Queue, Vec<OperationId>>,
    pub engines: BTreeMap<Engine, Vec<OperationId>>,
    /// Copies whose data is passing through the driver's pinned buffer. `None` if no copy ever does.
    pub staging: Option<Vec<OperationId>>,
    pub links: BTreeMap<Link, Vec<OperationId>>,
}

impl Machine {
    pub fn at(trace: &Trace, now: Time) -> Self {
        let used: BTreeSet<u32> = trace.operations.iter().filter_map(|it| Some(it.engine?.device)).collect();
        let engines = trace.engines.iter().filter(|engine| {
            engine.kind != EngineKind::HostFunctions && (used.is_empty() || used.contains(&engine.device))
        });
        let mut machine =
            Self { engines: engines.map(|&engine| (engine, Vec::new())).collect(), ..Self::default() };
        for (id, operation) in (0..).zip(&trace.operations).filter(|(_, it)| it.kind != OperationKind::Marker)
        {
            machine.place(trace, id, operation, now);
        }
        machine
    }

    fn place(&mut self, trace: &Trace, id: OperationId, operation: &Operation, now: Time) {
        let is_issued = operation.issued <= now;
        let is_pending = is_issued && !has_ended(operation, now);
        let running = is_running(operation, now).then_some(id);
        self.not_issued.extend((!is_issued).then_some(id));
        self.streams.entry(operation.stream).or_default().extend(is_pending.then_some(id));
        let Some(engine) = operation.engine else { return };
        self.engines.entry(engine).or_default().extend(running);
        if engine.kind != EngineKind::HostFunctions {
            let priority = trace.streams[operation.stream as usize].priority
                * i32::from(engine.kind == EngineKind::Compute);
            let queue = self.queues.entry(Queue { engine, priority, number: operation.queue }).or_default();
            queue.extend((is_pending && running.is_none()).then_some(id));
        }
        let OperationKind::Copy { direction, pageable, .. } = operation.kind else { return };
        let link = match direction {
            Direction::Upload | Direction::Download => (None, engine.device),
            Direction::Peer { from, to } => (Some(from.min(to)), from.max(to)),
            Direction::WithinDevice | Direction::WithinHost => return,
        };
        self.links.entry(link).or_default().extend(running);
        if pageable {
            self.staging.get_or_insert_default().extend(running);
        }
    }
}
