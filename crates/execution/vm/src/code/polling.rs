//! Tells the loops that may wait for others from those that only work with atomics or volatile memory.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use streamlanes_ir::Effect;

use super::{Exit, Kind, Op, Segment, ZERO};
use crate::Executable;

/// The segments of a function, and the range of one of its loops.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a>(pub &'a [Segment], pub &'a RangeInclusive<usize>);

impl<'a> Candidate<'a> {
    /// Whether it reads a clock, or memory that others write.
    pub fn polls(self, executable: &Executable) -> bool {
        self.polls_blindly(executable) || self.ops().any(|op| op.is_ordered() && op.result != ZERO)
    }

    /// Whether it ends by arithmetic alone and tests no flag, as a loop does that only takes places with an atomic.
    pub fn only_works(self, executable: &Executable) -> bool {
        let Self(segments, range) = self;
        let leaves = |&at: &usize| {
            let targets = segments[at].exit.successors(at);
            targets.is_empty() || targets.iter().any(|target| !range.contains(target))
        };
        let is_data = |op: &Op| !matches!(op.kind, Kind::Pure(_) | Kind::Index(_) | Kind::Global(_));
        let is_flag = |op: &Op| matches!(op.kind, Kind::Load(addressing) if addressing.volatile);
        !self.polls_blindly(executable)
            && range.clone().any(|at| leaves(&at))
            && !self.steered_by(is_data).iter().any(leaves)
            && self.steered_by(is_flag).is_empty()
    }

    fn ops(self) -> impl Iterator<Item = &'a Op> {
        self.0[self.1.clone()].iter().flat_map(|segment| &segment.ops)
    }

    /// By a clock, or in a function that it calls.
    fn polls_blindly(self, executable: &Executable) -> bool {
        let calls =
            |it: &Segment| matches!(it.exit, Exit::Call { target, .. } if executable.may_poll(target));
        self.ops().any(|op| matches!(op.kind, Kind::Effect(Effect::Clock | Effect::Sleep)))
            || self.0[self.1.clone()].iter().any(calls)
    }

    /// The segments whose exit, or whether they run at all, may depend on such an operation or on a call.
    fn steered_by(self, is_source: impl Fn(&Op) -> bool) -> FxHashSet<usize> {
        let Self(segments, range) = self;
        let (mut registers, mut conditional, mut steered) = Default::default();
        loop {
            let before = (FxHashSet::len(&registers), FxHashSet::len(&conditional), FxHashSet::len(&steered));
            for at in range.clone() {
                let segment = &segments[at];
                let is_conditional = conditional.contains(&at);
                for op in segment.ops.iter().filter(|op| op.result != ZERO) {
                    if is_conditional || is_source(op) || op.arguments.iter().any(|it| registers.contains(it))
                    {
                        registers.insert(op.result);
                    }
                }
                if let Exit::Call { result: result @ 1.., .. } = segment.exit {
                    registers.insert(result);
                }
                if is_conditional || registers.contains(&segment.exit.selector()) {
                    steered.insert(at);
                    // Segments keep the order of the source, so the paths meet again at the farthest target.
                    for target in segment.exit.successors(at) {
                        conditional.extend(if target > at { at + 1..target } else { target..at + 1 });
                    }
                }
            }
            if before == (registers.len(), conditional.len(), steered.len()) {
                return steered;
            }
        }
    }
}
