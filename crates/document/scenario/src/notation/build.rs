//! Makes steps and buffers. The notation says nothing of data, so data flows only along a stream,
//! where it cannot race: a kernel reads what was uploaded before it, and a download takes its result.

use super::{
    Mistake, Parsed,
    fold::{fold, same_loop},
    operation::{Operation, Sheet},
    order::{answers, is_wait},
    vocabulary::{Verb, Way},
};
use crate::{
    Action, BufferId, Chunks, Duration, Kernel, Lane, MemoryKind, Order, Region, Scenario, Shape, Size, Step,
    StepId, StreamId,
};
use std::collections::HashMap;

/// These two matter only once ideal units are switched off.
const COPY_SIZE: Size = Size::megabytes(1);
const UNIT_TIME: Duration = Duration::microseconds(100);
/// So small that kernels overlap wherever the GPU lets them.
pub const SMALL_KERNEL: Shape = Shape::Grid { grid: [1, 1, 1], block: [256, 1, 1], shared: Size(0) };

/// The streams that a step goes into, and its number of chunks. Data flows within one of these.
type Path = (Vec<StreamId>, u32);

#[derive(Default)]
struct Flow {
    /// On the device, for the next kernel or download.
    fresh: Vec<BufferId>,
    after_kernel: bool,
}

struct Builder<'a> {
    all: &'a [Operation],
    scenario: Scenario,
    flows: HashMap<Path, Flow>,
}

pub fn scenario(sheet: &Sheet) -> Parsed<Scenario> {
    let scenario = Scenario { streams: sheet.streams.columns(), ..Scenario::default() };
    let mut builder = Builder { all: &sheet.operations, scenario, flows: HashMap::new() };
    let mut at = 0;
    for operations in sheet.operations.chunk_by(same_loop) {
        if let Some(folded) = fold(operations) {
            let path = (folded.streams.clone(), folded.count);
            let steps = (at..).zip(&folded.operations).map(|(at, it)| builder.step(at, it, &path));
            let steps = steps.collect::<Parsed<_>>()?;
            let chunks = Chunks {
                count: folded.count,
                streams: folded.streams,
                device_buffers: None,
                order: Order::DepthFirst,
                steps,
            };
            // The second round makes no step, so its place is free as an id.
            let id = id_at(at + folded.operations.len());
            builder.scenario.steps.push(Step::new(id, Lane::Host, Action::Chunks(chunks)));
        } else {
            for (at, operation) in (at..).zip(operations) {
                let streams = if let Lane::Stream(id) = operation.lane { vec![id] } else { Vec::new() };
                let step = builder.step(at, operation, &(streams, 1))?;
                builder.scenario.steps.push(step);
            }
        }
        at += operations.len();
    }
    Ok(builder.scenario)
}

fn id_at(place: usize) -> StepId {
    StepId(place as u32 + 1)
}

impl Builder<'_> {
    fn step(&mut self, at: usize, operation: &Operation, path: &Path) -> Parsed<Step> {
        let Operation { details, lane, .. } = operation;
        let time = Duration(UNIT_TIME.0 * u64::from(details.units.unwrap_or(1) * path.1));
        // The host's own steps share no data with a stream.
        let key = if *lane == Lane::Host { (Vec::new(), path.1) } else { path.clone() };
        let mut flow = self.flows.remove(&key).unwrap_or_default();
        let action = match operation.verb {
            _ if is_wait(operation) => Action::Wait { record: self.record_for(at), chunks_back: 0 },
            Verb::Copy(way) => self.copy(operation, way, &key, &mut flow),
            Verb::Memset => {
                let buffer = self.buffer(MemoryKind::Device, &key);
                flow.bring(buffer);
                Action::Memset { region: buffer.into(), value: 0 }
            }
            Verb::Kernel => {
                let reads: Vec<Region> = flow.fresh.iter().copied().map(Region::from).collect();
                flow.fresh.truncate(1);
                flow.after_kernel = true;
                let writes = flow.fresh.iter().copied().map(Region::from).collect();
                let shape = details.share.map_or(SMALL_KERNEL, Shape::Share);
                Action::Kernel(Kernel { shape, ..Kernel::timed(time.min(Duration::MAX), reads, writes) })
            }
            Verb::Record => Action::Record {},
            Verb::Wait | Verb::Synchronize | Verb::DeviceSynchronize => {
                Action::Synchronize { gpu: details.gpus.first().copied() }
            }
            Verb::Callback | Verb::HostWork => Action::HostWork { time: time.min(Duration::MAX) },
            Verb::PeerAccess => {
                let from = details.gpus.first().copied().unwrap_or(0);
                let to = details.gpus.get(1).copied().unwrap_or(u32::from(from == 0));
                Action::PeerAccess { from, to, disable: false }
            }
        };
        self.flows.insert(key, flow);
        if *lane == Lane::Host && !action.fits_host() {
            let name = if operation.verb == Verb::Record { "record" } else { &operation.name };
            return Err(Mistake::NeedsStream(name.into()).at(operation.line));
        }
        let is_named = action.takes_time() || operation.verb == Verb::Record;
        let name = if is_named { operation.name.clone() } else { String::new() };
        let units = details.units.filter(|_| action.takes_time());
        Ok(Step { id: id_at(at), name, lane: *lane, units, action })
    }

    /// The latest record before a wait, as in CUDA, or else the first one after it.
    fn record_for(&self, wait: usize) -> Option<StepId> {
        let is_it = |record: &Operation| answers(record, &self.all[wait]);
        self.all[..wait].iter().rposition(is_it).or_else(|| self.all.iter().position(is_it)).map(id_at)
    }

    fn copy(&mut self, operation: &Operation, way: Option<Way>, path: &Path, flow: &mut Flow) -> Action {
        let host = if operation.details.pageable { MemoryKind::Pageable } else { MemoryKind::Pinned };
        let gpu = self.gpu_of(path);
        let way = way.unwrap_or(if flow.after_kernel { Way::Download } else { Way::Upload });
        let from = match (way, flow.fresh.last()) {
            (Way::Upload, _) => self.buffer(host, path),
            (_, Some(result)) => *result,
            (_, None) => self.buffer(MemoryKind::Device, path),
        };
        let to = match way {
            Way::Upload => self.twin(from, MemoryKind::Device, gpu),
            Way::WithinDevice => self.buffer(MemoryKind::Device, path),
            Way::Download => self.twin(from, host, gpu),
            Way::Peer => {
                let other = operation.details.gpus.iter().copied().rfind(|other| *other != gpu);
                self.twin(from, MemoryKind::Device, other.unwrap_or(u32::from(gpu == 0)))
            }
        };
        if matches!(way, Way::Upload | Way::WithinDevice) {
            flow.bring(to);
        }
        Action::Copy { from: from.into(), to: to.into() }
    }

    fn gpu_of(&self, (streams, _): &Path) -> u32 {
        streams.first().and_then(|id| self.scenario.stream(*id)).map_or(0, |stream| stream.gpu)
    }

    fn buffer(&mut self, memory: MemoryKind, path: &Path) -> BufferId {
        let name = self.scenario.unused_buffer_name();
        self.scenario.add_buffer(&name, memory, Size(COPY_SIZE.0 * u64::from(path.1)), self.gpu_of(path))
    }

    /// The other end of a copy. A download goes back to where its data came from, if it can.
    fn twin(&mut self, id: BufferId, memory: MemoryKind, gpu: u32) -> BufferId {
        let original = self.scenario.buffer(id).expect("the flow holds only buffers that were added").clone();
        let mut buffers = self.scenario.buffers.iter();
        let home = buffers.find(|it| it.name == original.name && it.memory == memory && it.is_on_host());
        home.map(|it| it.id)
            .unwrap_or_else(|| self.scenario.add_buffer(&original.name, memory, original.size, gpu))
    }
}

impl Flow {
    fn bring(&mut self, buffer: BufferId) {
        if std::mem::take(&mut self.after_kernel) {
            self.fresh.clear();
        }
        self.fresh.push(buffer);
    }
}
