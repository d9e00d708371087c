//! What can go wrong, or come out differently, in the other orders that CUDA allows.

use crate::{
    Agent, Allocation, Ending, Finding, Granularity, Names, OperationId, Schedule, SourceLocation, Time,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hazards {
    pub hazards: Vec<Hazard>,
    /// Why only a part of the run was checked, if so. A sentence.
    pub limit: Option<String>,
    /// The kernels whose threads were compared with each other only in a part of their work.
    pub sampled_kernels: Vec<String>,
    pub names: Names,
}

/// What only a run that watches every access can find. Its ids and times are those of the job's own trace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hazard {
    pub finding: Finding,
    /// Shows it going wrong: the race in the order that a wait would rule out, or the hang.
    pub schedule: Option<Schedule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Race {
    /// In the order in which they happened in this run.
    pub accesses: [RacingAccess; 2],
    pub allocation: Allocation,
    /// From the first to the last byte that both touch.
    pub offset: u64,
    pub bytes: u64,
    /// How many pairs of operations race at these two places.
    pub count: u32,
    pub missing: MissingOrder,
    /// Which of `accesses` that wait would put first. `None` between host threads.
    pub waited_first: Option<usize>,
    /// What the program prints in each order, where both were tried.
    pub orders: Option<RaceOrders>,
    /// The other races that the same wait mends.
    pub others: Vec<Race>,
}

/// Long outputs are cut down to where they first differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RaceOrders {
    pub waited: PossibleOutput,
    pub unwaited: PossibleOutput,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RacingAccess {
    /// Where the host reads pageable memory for a copy, this is the copy.
    pub agent: Agent,
    pub write: bool,
    pub time: Time,
    /// The access, then the calls that led to it.
    pub locations: Vec<SourceLocation>,
}

/// What would put the two sides of a race in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MissingOrder {
    BetweenThreads,
    /// With `is_staged`, the host reads a copy's pageable source during the call.
    HostWait {
        operation: OperationId,
        is_staged: bool,
    },
    GraphEdge {
        from: OperationId,
        to: OperationId,
    },
    /// Recorded after one operation, and awaited before another.
    Event {
        why: Unlinked,
        after: OperationId,
        before: OperationId,
    },
}

/// Why nothing orders two operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unlinked {
    /// A blocking copy from pageable memory returns before the data has arrived.
    EarlyReturn,
    Gpus,
    /// One is in the default stream, and the other in a non-blocking one.
    NonBlocking,
    Streams,
}

impl Race {
    pub fn with_others(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.others)
    }
}

impl MissingOrder {
    pub fn operations(self) -> Vec<OperationId> {
        match self {
            Self::BetweenThreads => Vec::new(),
            Self::HostWait { operation, .. } => vec![operation],
            Self::GraphEdge { from, to } => vec![from, to],
            Self::Event { after, before, .. } => vec![after, before],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OutputOptions {
    pub granularity: Granularity,
    pub print_order: PrintOrder,
    /// As [`Schedule::implicit_sync`].
    pub implicit_sync: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PrintOrder {
    /// As stdout receives them: a kernel's prints wait until the host synchronizes.
    #[default]
    Stdout,
    AsRun,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outputs {
    pub options: OutputOptions,
    /// Why `outputs` may lack some, if so. A sentence.
    pub bound: Option<String>,
    /// How many times the program was run.
    pub runs: u32,
    pub outputs: Vec<PossibleOutput>,
    /// Every kernel, copy, memset and host function in `orders`.
    pub operations: Vec<OrderedOperation>,
    pub orders: Vec<PossibleOrder>,
    pub orders_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PossibleOutput {
    pub text: String,
    /// [`Ending::Deadlock`] for a hang, with `text` what is printed before it.
    pub ending: Ending,
    /// `None` if only the GPU's own order is known to print it.
    pub schedule: Option<Schedule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderedOperation {
    pub label: String,
    pub stream: String,
    /// The call that issued it, innermost first.
    pub locations: Vec<SourceLocation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PossibleOrder {
    /// Indexes [`Outputs::operations`], in the order in which they start.
    pub operations: Vec<u32>,
    pub schedule: Schedule,
}

/// The answer to "is this output possible?".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Possible(PossibleOutput),
    /// `reason` names the ordering that forbids it.
    Impossible {
        reason: String,
        locations: Vec<SourceLocation>,
    },
    /// A bound was hit first.
    Unknown {
        reason: String,
    },
}

impl RaceOrders {
    pub fn differ(&self) -> bool {
        (&self.waited.text, &self.waited.ending) != (&self.unwaited.text, &self.unwaited.ending)
    }
}

impl Outputs {
    /// What the list covers, in a sentence or two.
    pub fn summary(&self) -> String {
        let count = self.outputs.len();
        let granularity = self.options.granularity;
        let outputs = if count == 1 { "output" } else { "outputs" };
        let extent = match &self.bound {
            None => format!("{count} possible {outputs}: the list is complete at {granularity} granularity."),
            Some(bound) => {
                format!("At least {count} possible {outputs} at {granularity} granularity. {bound}")
            }
        };
        let order = match self.options.print_order {
            PrintOrder::Stdout => "as stdout would receive them",
            PrintOrder::AsRun => "in the order they ran",
        };
        format!("{extent} Device prints are shown {order}.")
    }
}
