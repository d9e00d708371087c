//! A capture whose operations are joined to their calls, both in the order of issue.

use crate::Rebuilt;
use crate::rows::{Gpu, Moment, Name, NameId, OperationRow, RangeRow, Subject};
use crate::steps::{self, Step};
use std::ops::Range;
use streamlanes_model::capture::{Format, RecordedStep};
use streamlanes_model::workload::Work;
use streamlanes_model::{CallKind, Direction, Stream, ThreadId, Time};

/// The GPU starts work within this long of its being free to.
pub const PROMPTLY: Moment = 12_000;

pub struct Capture {
    pub(crate) format: Format,
    pub(crate) gpu: Gpu,
    pub(crate) names: Vec<Name>,
    pub(crate) streams: Vec<Stream>,
    /// Within a stream these never overlap.
    pub(crate) operations: Vec<OperationRow>,
    /// By their starts. Within a thread these never overlap.
    pub(crate) calls: Vec<Call>,
    /// By their starts, the outer first.
    pub(crate) ranges: Vec<RangeRow>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub start: Moment,
    pub end: Moment,
    pub thread: ThreadId,
    /// `None` for one that is not in the file, and stands in for whatever issued its operations.
    pub name: Option<NameId>,
    pub kind: CallKind,
    /// Indexes the capture's operations.
    pub issued: Range<usize>,
    pub subject: Subject,
    /// When the call that [`Subject::record`] names began.
    pub recorded: Option<Moment>,
}

impl Capture {
    /// Empty if nothing repeats.
    pub fn steps(&self) -> Vec<RecordedStep> {
        let describe = |step: &Step| {
            let operations = &self.operations[step.operations.clone()];
            RecordedStep {
                name: step.name.clone(),
                operations: operations.len() as u32,
                span: span(operations),
            }
        };
        self.steps.iter().map(describe).collect()
    }

    pub fn operation_count(&self) -> usize {
        self.operations.len()
    }

    /// The workload of one of [`Self::steps`], or else of the whole.
    pub fn rebuild(&self, step: Option<usize>) -> Rebuilt {
        let step = step.and_then(|index| self.steps.get(index));
        Rebuilt::new(self, step.map_or(0..self.calls.len(), |step| step.calls.clone()))
    }

    pub(crate) fn with_steps(self) -> Self {
        Self { steps: steps::find(&self), ..self }
    }
}

pub fn span(operations: &[OperationRow]) -> Time {
    let start = operations.iter().map(|operation| operation.start).min().unwrap_or(0);
    elapsed(start, operations.iter().map(|operation| operation.end).max().unwrap_or(0))
}

pub fn elapsed(from: Moment, to: Moment) -> Time {
    (to - from).max(0) as Time
}

/// The way of a copy that takes a copy engine.
pub fn transfer(work: &Work) -> Option<Direction> {
    match *work {
        Work::Copy { direction: direction @ (Direction::Upload | Direction::Download), .. } => {
            Some(direction)
        }
        _ => None,
    }
}

pub fn median(values: impl Iterator<Item = Moment>) -> Option<Moment> {
    let mut values: Vec<Moment> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable(middle).1)
}
