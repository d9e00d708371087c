//! The names and figures of a trace in plain words.

use streamlanes_model::{
    BufferRange, Cause, Direction, Ending, Engine, EngineKind, Operation, OperationKind, Profile, Promise,
    Resource, Stream, StreamId, StreamKind, Trace,
};

/// With at most this many decimal places, and no trailing zeros.
pub fn decimal(value: f64, places: usize) -> String {
    let text = format!("{value:.places$}");
    let text = if places > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.replace('-', "−") }
}

pub fn percent(part: f64) -> String {
    if part > 0.0 && part < 0.005 { "<1%".into() } else { format!("{:.0}%", part * 100.0) }
}

/// "2.5× faster", for a time that was `before` and is `after`.
pub fn speedup(before: u64, after: u64) -> String {
    let ratio = |long: u64, short: u64| decimal(long as f64 / short.max(1) as f64, 2);
    match before.abs_diff(after) {
        difference if difference <= before / 200 => "no change".into(),
        _ if after < before => format!("{}× faster", ratio(before, after)),
        _ => format!("{}× slower", ratio(after, before)),
    }
}

/// In powers of 1024, as sizes are written in programs.
pub fn bytes(count: u64) -> String {
    let units = [(40, "TB"), (30, "GB"), (20, "MB"), (10, "KB")];
    match units.into_iter().find(|(shift, _)| count >> shift > 0) {
        Some((shift, unit)) => format!("{} {unit}", decimal(count as f64 / (1u64 << shift) as f64, 2)),
        None => counted(count, "byte"),
    }
}

/// "1 block" or "2,048 blocks".
pub fn counted(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..=digits.len().saturating_sub(3)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Without the maker, the brand or the variant: "H100", "GTX 480".
pub fn gpu(profile: &Profile) -> String {
    let name = profile.name.replace("Laptop GPU", "Laptop");
    let words = name.split([' ', '-']).filter(|word| !["NVIDIA", "GeForce"].contains(word));
    let is_variant = |word: &&str| word.ends_with("GB") || word.starts_with("SXM");
    words.take_while(|word| !is_variant(word)).collect::<Vec<_>>().join(" ")
}

pub fn engine(trace: &Trace, engine: Engine) -> String {
    let name = match engine.kind {
        EngineKind::Upload => "Upload",
        EngineKind::Copy => "Copy",
        EngineKind::Compute => "Compute",
        EngineKind::Download => "Download",
        EngineKind::HostFunctions => return "Host functions".into(),
    };
    if trace.gpus > 1 { format!("GPU {} {}", engine.device, name.to_lowercase()) } else { name.into() }
}

pub fn stream(trace: &Trace, id: StreamId) -> String {
    /// Streams that one variable held in turn are numbered, unless there are more than this in all.
    const MOST_COMPARED: usize = 256;
    let count = |streams: &[Stream], name: &str| streams.iter().filter(|stream| stream.name == name).count();
    match &trace.streams[id as usize].name {
        name if name.is_empty() => format!("stream {id}"),
        name if trace.streams.len() <= MOST_COMPARED
            && trace.streams[id as usize].kind != StreamKind::Legacy
            && count(&trace.streams, name.as_str()) > 1 =>
        {
            format!("{name} #{}", count(&trace.streams[..=id as usize], name.as_str()))
        }
        name => name.clone(),
    }
}

/// What sets a stream apart from an ordinary one.
pub fn stream_traits(trace: &Trace, stream: &Stream) -> String {
    let kind = match stream.kind {
        StreamKind::Legacy => Some("legacy"),
        StreamKind::PerThread => Some("per-thread"),
        StreamKind::Blocking => None,
        StreamKind::NonBlocking => Some("non-blocking"),
        StreamKind::Graph => Some("in a graph"),
    };
    let traits = [
        (trace.gpus > 1).then(|| format!("GPU {}", stream.device)),
        kind.map(str::to_owned),
        (stream.priority != 0).then(|| format!("priority {}", stream.priority)),
    ];
    traits.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// "64 MB, host to device".
pub fn operation(operation: &Operation) -> String {
    match &operation.kind {
        OperationKind::Copy { direction, bytes: count, pageable } => {
            let way = match direction {
                Direction::Upload => "host to device".into(),
                Direction::Download => "device to host".into(),
                Direction::WithinDevice => "within the device".into(),
                Direction::WithinHost => "within the host".into(),
                Direction::Peer { from, to } => format!("GPU {from} to GPU {to}"),
            };
            format!("{}, {way}{}", bytes(*count), if *pageable { ", pageable" } else { "" })
        }
        OperationKind::Memset { bytes: count } => format!("Fills {}", bytes(*count)),
        OperationKind::Kernel { grid, block, .. } => {
            let size =
                |sides: &[u32; 3]| sides.iter().fold(1u64, |size, &side| size.saturating_mul(side.into()));
            format!("{} of {}", counted(size(grid), "block"), counted(size(block), "thread"))
        }
        OperationKind::Record { .. } => "Marks this point of its stream with an event".into(),
        OperationKind::Wait { record: Some(_), .. } => "Holds its stream until an event has happened".into(),
        OperationKind::Wait { .. } => "Does nothing, because the event had not been recorded".into(),
        OperationKind::HostFunction => "Runs on the host, in its stream's order".into(),
        OperationKind::Allocate { .. } => "Allocates memory in its stream's order".into(),
        OperationKind::Free { .. } => "Frees memory in its stream's order".into(),
        OperationKind::Marker => "Only puts other operations in order".into(),
    }
}

pub fn buffer_range(trace: &Trace, range: BufferRange) -> String {
    let buffer = &trace.buffers[range.buffer as usize];
    let name = if buffer.name.is_empty() { "a buffer" } else { &buffer.name };
    match (range.offset, range.bytes) {
        (0, count) if count == buffer.bytes => name.into(),
        (0, count) => format!("the first {} of {name}", bytes(count)),
        (offset, count) => format!("{} of {name} from {}", bytes(count), bytes(offset)),
    }
}

/// Goes on from "Waited 1.2 ms". Each `{}` stands for the operation that was in the way.
pub fn cause(operation: &Operation, cause: Cause) -> &'static str {
    match cause {
        Cause::Promise(Promise::StreamOrder) => "for {}, which comes before it in the same stream.",
        Cause::Promise(Promise::Event) => "for an event in another stream: {}.",
        Cause::Promise(Promise::Inferred) => "for {} in another stream, as inferred from the timing.",
        Cause::Promise(Promise::DefaultStream) => {
            "for {}, because the default stream takes turns with every blocking stream."
        }
        Cause::Promise(Promise::Graph) => "for {}, on which it depends in the graph.",
        Cause::Promise(Promise::PeerCopy) => {
            "for {}, because cudaMemcpyPeer takes turns with all work on both GPUs."
        }
        Cause::ImplicitSync => "for {}, because a call issued between them keeps streams apart on this GPU.",
        Cause::LazyLoading => "for {}, because a kernel was loaded between them, at its first use.",
        Cause::EngineBusy => match operation.engine.map(|engine| engine.kind) {
            Some(EngineKind::Upload) => "for the upload engine, busy with {}.",
            Some(EngineKind::Download) => "for the download engine, busy with {}.",
            Some(EngineKind::Copy) => "for the only copy engine, busy with {}.",
            Some(EngineKind::HostFunctions) => "for the one thread that runs host functions, busy with {}.",
            _ => "for the GPU, busy with {}.",
        },
        Cause::QueueHead => {
            "behind {}, which was stalled ahead of it in the same hardware queue. It does not depend on it."
        }
        Cause::DelayedSignal => {
            "for {}, because this GPU announces kernels issued back to back only when all of them have ended."
        }
        Cause::NoRoom(Resource::Threads) => "for room on the SMs, whose threads were taken by {}.",
        Cause::NoRoom(Resource::Blocks) => "for room on the SMs, whose block slots were taken by {}.",
        Cause::NoRoom(Resource::SharedMemory) => "for room on the SMs, whose shared memory was taken by {}.",
        Cause::NoRoom(Resource::Registers) => "for room on the SMs, whose registers were taken by {}.",
        Cause::EarlierKernel => "for {}, which came earlier and still had blocks to place.",
        Cause::Priority => "for {}, which has a higher priority and still had blocks to place.",
        Cause::KernelLimit => "for {}, because this GPU runs no more kernels at once.",
        Cause::Batched => "in a WDDM command buffer that the driver had not yet submitted.",
        Cause::Schedule => "for its turn in the schedule being played.",
        Cause::Latency => "for the GPU to pick it up, a delay that every operation has.",
    }
}

/// `None` for a program that ran to its end and reported success.
pub fn ending(ending: &Ending) -> Option<String> {
    Some(match ending {
        Ending::Exited(0) => return None,
        Ending::Exited(status) => format!("The program exited with status {status}."),
        Ending::Crashed { reason, .. } => format!("The program crashed: {}.", reason.trim_end_matches('.')),
        Ending::Deadlock => "Deadlock: nothing can go on, so the program would hang here.".into(),
        Ending::Unknown => "How the program ends depends on values that were not computed.".into(),
        Ending::Stopped { reason } => {
            format!("Stopped: {}. This is the run so far.", reason.trim_end_matches('.'))
        }
    })
}

/// For where there is little space. A sign or a shape stands for the kind's verb; any other name stays whole.
pub fn short_label(trace: &Trace, operation: &Operation) -> String {
    let (verb, sign) = match operation.kind {
        OperationKind::Copy { direction: Direction::Upload, .. } => ("Upload ", "↑ "),
        OperationKind::Copy { direction: Direction::Download, .. } => ("Download ", "↓ "),
        OperationKind::Record { .. } => ("Record ", ""),
        OperationKind::Wait { record: Some(id), .. } => {
            return short_label(trace, &trace.operations[id as usize]);
        }
        _ => return operation.label.clone(),
    };
    operation.label.strip_prefix(verb).map_or_else(|| operation.label.clone(), |rest| format!("{sign}{rest}"))
}
