//! What tells an operation or a call again in the run after an edit.

use std::mem::{Discriminant, discriminant};
use streamlanes_model::{CallKind, Direction, OperationKind, Trace};
use streamlanes_present::timeline::Item;
use streamlanes_scenario::{Generated, StepId};

/// A program has no steps and its lines move, so there only the kind is left to go by.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin {
    step: Option<StepId>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Copy(Direction),
    Operation(Discriminant<OperationKind>),
    Call(CallKind),
}

impl Origin {
    /// `code` is the scenario's that `trace` came from.
    pub fn of(item: Item, trace: &Trace, code: Option<&Generated>) -> Option<Self> {
        let (stack, kind) = match item {
            Item::Operation(id) => {
                let operation = trace.operations.get(id as usize)?;
                match &operation.kind {
                    OperationKind::Copy { direction, .. } => (operation.stack, Kind::Copy(*direction)),
                    kind => (operation.stack, Kind::Operation(discriminant(kind))),
                }
            }
            Item::HostSpan(index) => {
                trace.host.get(index as usize).map(|it| (it.stack, Kind::Call(it.call)))?
            }
            Item::Range(_) => return None,
        };
        Some(Self { step: code.and_then(|code| code.step_of(trace, stack)), kind })
    }
}
