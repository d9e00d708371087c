//! The one place that puts findings into words. Backticks mark code.

mod defects;
mod failed_calls;

use crate::timeline::Clock;
use serde::Serialize;
use streamlanes_model::{
    Allocation, BufferHistory, Cause, Fact, Finding, MissingOrder, Names, OperationId, Promise, Race, Saving,
    Severity, SourceLocation, Stall, Time, Unlinked, Waiter, capitalized, describe_thread,
};

/// A long cycle is told by its first and last few links.
const TOLD: usize = 4;

/// A finding or a piece of advice as `check` shows it, and as its JSON holds it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Statement {
    pub kind: &'static str,
    pub severity: Severity,
    pub message: String,
    pub locations: Vec<SourceLocation>,
    pub operations: Vec<OperationId>,
    pub time: Time,
}

impl Statement {
    pub fn new(finding: &Finding, names: &Names) -> Self {
        Self {
            kind: finding.kind(),
            severity: finding.severity,
            message: message(finding, names),
            locations: finding.locations.clone(),
            operations: finding.operations.clone(),
            time: finding.time,
        }
    }
}

pub fn message(finding: &Finding, names: &Names) -> String {
    let label = |id: &OperationId| &names.operation(*id).label;
    let at = |place: &Option<SourceLocation>| at(place, finding);
    match &finding.fact {
        Fact::Fault { detail, history: None, .. } => detail.clone(),
        Fact::Fault { detail, history: Some(history), .. } => {
            format!("{detail}.{}", buffer_history(history, at))
        }
        Fact::KernelRace(race) => defects::kernel_race(race, names),
        Fact::UninitializedRead(read) => defects::uninitialized_read(read, names),
        Fact::FailedCall(failed) => failed_calls::failed_call(failed, &at(&failed.other)),
        Fact::EscapedCapture { operation, begun } => format!(
            "{} is issued during the capture that began{}, but its stream is no part of that. It runs once, now, and is \
             missing from the graph. Give it the captured stream.",
            capitalized(&names.operation(*operation).in_full),
            at(begun)
        ),
        Fact::PoolRelease { cost, saving: saved } => format!(
            "The pool gives its memory back at every synchronization, so this allocation takes it again, at {} each time. \
             Raise the pool's cudaMemPoolAttrReleaseThreshold.{}",
            Clock::default().length(*cost),
            saved.map_or(String::new(), |saved| format!(
                " ({})",
                saving("the total", saved, Clock::default())
            ))
        ),
        Fact::Race(found) => race(found, names),
        Fact::Deadlock(cycle) => deadlock(cycle, names),
        Fact::ReliesOnOverlap { spinner, needed } => {
            let spinner = names.operation(*spinner);
            let needed = names.operation(*needed);
            let or_else = if needed.is_kernel { ", or join the two in one cooperative launch" } else { "" };
            format!(
                "{} spins until {} has run. CUDA never promises to run them together: if {} starts first and has the \
                 GPU to itself, the program hangs. Make its stream wait for an event instead of spinning{or_else}.",
                capitalized(&spinner.in_full),
                needed.in_full,
                spinner.label
            )
        }
        Fact::CallInCallback { call } => format!(
            "A host function calls {call}. CUDA calls are not permitted there, so this one fails with \
             cudaErrorNotPermitted."
        ),
        Fact::PrintsOverwritten { capacity } => format!(
            "The device's printf buffer holds about {capacity} prints, and the oldest were lost. Synchronize more \
             often, or raise cudaLimitPrintfFifoSize."
        ),
        Fact::PrintsNeverFlushed { kernel } => format!(
            "What {} printed never reaches the terminal, because the program ends without synchronizing. Call \
             cudaDeviceSynchronize() first.",
            label(kernel)
        ),
        Fact::Watchdog { kernel } => format!(
            "{} runs for more than two seconds, so Windows ends it with cudaErrorLaunchTimeout.",
            label(kernel)
        ),
        Fact::IgnoredError { call, code, code_name, count } => {
            let (what, remedy) = match call {
                Some(call) => (call.as_str(), "Check the result of every CUDA call."),
                None => ("A launch", "Call cudaGetLastError after each launch."),
            };
            let error = failed_calls::error(*code, code_name.as_deref());
            let repeats = if *count > 1 { format!(" In all, {count} calls fail so.") } else { String::new() };
            format!("{what} fails with {error}, and the program goes on without noticing.{repeats} {remedy}")
        }
    }
}

/// "simulated with this remedy, the total goes from 3 ms to 1 ms".
pub fn saving(measure: &str, Saving { before, after }: Saving, clock: Clock) -> String {
    format!(
        "simulated with this remedy, {measure} goes from {} to {}",
        clock.length(before),
        clock.length(after)
    )
}

/// " at line 7", with the file if the finding has places in several.
fn at(place: &Option<SourceLocation>, finding: &Finding) -> String {
    let Some(place) = place else { return String::new() };
    let is_elsewhere = finding.locations.iter().any(|other| other.file != place.file);
    let name = place.file.rsplit('/').next().filter(|_| is_elsewhere);
    format!(" at line {}{}", place.line, name.map_or(String::new(), |name| format!(" of {name}")))
}

fn buffer_history(history: &BufferHistory, at: impl Fn(&Option<SourceLocation>) -> String) -> String {
    let thread = history.thread.map_or(String::new(), |thread| format!(" by {}", describe_thread(thread)));
    let gpu = history.gpu.map_or(String::new(), |gpu| format!(" on GPU {gpu}"));
    let freed =
        history.freed.as_ref().map_or(String::new(), |_| format!(", and freed{}", at(&history.freed)));
    let allocated = history
        .allocated
        .as_ref()
        .map(|_| format!(" It was allocated{}{thread}{gpu}{freed}.", at(&history.allocated)));
    let graph = history
        .graph_launch
        .as_ref()
        .map(|_| format!(" The graph was launched{}.", at(&history.graph_launch)));
    allocated.into_iter().chain(graph).collect()
}

fn race(race: &Race, names: &Names) -> String {
    let [first, second] = race.accesses.each_ref().map(|access| {
        let line = access.locations.first().map_or(String::new(), |at| format!(" (line {})", at.line));
        format!("{}{line} {}", names.agent(access.agent), if access.write { "writes" } else { "reads" })
    });
    let Race { offset, bytes, count, .. } = *race;
    let range = match bytes {
        _ if race.allocation == Allocation::Stack => {
            format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" })
        }
        _ => byte_range(offset, bytes),
    };
    let repeats = if count > 1 { format!(" This happens {count} times.") } else { String::new() };
    format!(
        "{} {range} of {}, and {second} the same bytes; CUDA allows either order.{repeats} {}{}",
        capitalized(&first),
        names.allocation(&race.allocation),
        missing_order(race.missing, names),
        other_races(&race.others, names)
    )
}

/// A sentence with a space before it, or nothing.
pub fn other_races(others: &[Race], names: &Names) -> String {
    let describe = |race: &Race| {
        let lines = race.accesses.iter().filter_map(|access| access.locations.first());
        let lines: Vec<_> = lines.map(|at| format!("line {}", at.line)).collect();
        format!("on {} ({})", names.allocation(&race.allocation), lines.join(" and "))
    };
    let told: Vec<_> = others.iter().take(TOLD).map(describe).collect();
    match others.len() {
        0 => String::new(),
        1 => format!(" That also mends a race {}.", told[0]),
        count if count <= TOLD => format!(" That also mends races {}.", told.join(", ")),
        count => format!(" That also mends {count} more races, such as {}.", told.join(", ")),
    }
}

/// The ordering that a race lacks and how to add it, in a sentence or two.
pub fn missing_order(missing: MissingOrder, names: &Names) -> String {
    match missing {
        MissingOrder::BetweenThreads => "No join, lock or barrier orders the two threads.".into(),
        MissingOrder::HostWait { operation, is_staged } => {
            let why = if is_staged {
                "A copy from pageable memory may read it during the call, and the"
            } else {
                "The"
            };
            let operation = names.operation(operation);
            format!(
                "{why} host does not wait for “{}”. Synchronize {} first.",
                operation.label, operation.stream
            )
        }
        MissingOrder::GraphEdge { from, to } => {
            let [from, to] = [from, to].map(|id| &names.operation(id).label);
            format!("No edge of a graph leads from “{from}” to “{to}”. Add one.")
        }
        MissingOrder::Event { why, after, before } => {
            let why = match why {
                Unlinked::EarlyReturn => {
                    "A cudaMemcpy from pageable memory may return before the data has arrived."
                }
                Unlinked::Gpus => "Streams of different GPUs are independent.",
                Unlinked::NonBlocking => {
                    "The default stream and a non-blocking stream do not wait for each other."
                }
                Unlinked::Streams => "Nothing links the two streams.",
            };
            let after = names.operation(after);
            let before = names.operation(before);
            format!(
                "{why} Record an event in {} after “{}”, and make {} wait for it before “{}”.",
                after.stream, after.label, before.stream, before.label
            )
        }
    }
}

fn deadlock(cycle: &[Waiter], names: &Names) -> String {
    let sentence =
        |waiter: &Waiter| format!("{} {}.", capitalized(&names.agent(waiter.agent)), stall(waiter, names));
    let mut sentences: Vec<String> = cycle.iter().map(sentence).collect();
    if sentences.len() > 2 * TOLD + 1 {
        let untold = format!("{} more wait in turn.", sentences.len() - 2 * TOLD);
        sentences.splice(TOLD..sentences.len() - TOLD, [untold]);
    }
    format!("The program hangs. {}", sentences.join(" "))
}

/// The rest of a sentence that starts with the waiter's name, without a full stop.
pub fn stall(waiter: &Waiter, names: &Names) -> String {
    let on = waiter.on.map(|agent| names.agent(agent));
    let whom = on.as_deref().unwrap_or("something that will never happen");
    match (&waiter.stall, &on) {
        (Stall::Ended, _) => "has ended".into(),
        (Stall::Blocked(call), _) => format!("is blocked in {call}, waiting for {whom}"),
        (Stall::Polling, _) => format!("polls, waiting for {whom}"),
        (Stall::Queued(cause), Some(on)) => format!("waits for {on}, which {}", obstacle(*cause)),
        (Stall::Queued(_), None) => "cannot go on".into(),
        (Stall::Looping, _) => "loops for ever".into(),
        (Stall::Spinning(polled), Some(on)) => {
            format!("spins on {}, waiting for {on} to change it", names.allocation(polled))
        }
        (Stall::Spinning(polled), None) => {
            format!("spins on {}, which nothing will change", names.allocation(polled))
        }
        (Stall::SpinningForOwnBlocks(polled, blocks), _) => format!(
            "spins on {}, waiting for {blocks} of its own blocks, for which the SMs have no room until the spinning \
             ones end",
            names.allocation(polled)
        ),
    }
}

fn obstacle(cause: Option<Cause>) -> &'static str {
    match cause {
        Some(Cause::Promise(Promise::StreamOrder)) => "comes before it in that stream",
        Some(Cause::Promise(Promise::Event)) => "has to complete the event",
        Some(Cause::Promise(Promise::DefaultStream)) => "the default stream orders before it",
        Some(Cause::Promise(Promise::Graph | Promise::PeerCopy)) => "CUDA orders before it",
        Some(Cause::ImplicitSync) => "an implicit synchronization puts before it",
        Some(Cause::LazyLoading) => {
            "must end before a kernel can be loaded (CUDA_MODULE_LOADING=EAGER loads them all at the start)"
        }
        Some(Cause::QueueHead) => "is stuck ahead of it in the hardware queue",
        Some(Cause::NoRoom(_) | Cause::EarlierKernel | Cause::Priority) => "leaves it no room on the SMs",
        Some(Cause::EngineBusy | Cause::KernelLimit) => "holds a GPU that cannot run both at once",
        _ => "has the GPU to itself in this schedule",
    }
}

fn byte_range(offset: u64, bytes: u64) -> String {
    if bytes == 1 { format!("byte {offset}") } else { format!("bytes {offset} to {}", offset + bytes - 1) }
}
