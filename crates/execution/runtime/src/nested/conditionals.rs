//! Conditional nodes. A condition is a word of device memory, and its address is its handle.

use crate::api::GraphNode;
use crate::call::{Call, ReadValues};
use crate::commands::{Command, Place};
use crate::machine::Machine;
use std::rc::Rc;
use streamlanes_model::OperationId;
use streamlanes_model::workload::{self, Work};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ConditionalKind {
    If,
    While,
    Switch,
}

#[derive(Clone)]
pub(crate) struct Conditional {
    pub kind: ConditionalKind,
    pub condition: u64,
    /// The handles of its bodies, and once it has been instantiated, their nodes.
    pub graphs: Vec<u64>,
    pub bodies: Vec<Rc<Vec<GraphNode>>>,
}

impl Conditional {
    fn label(&self) -> &'static str {
        match self.kind {
            ConditionalKind::If => "If node",
            ConditionalKind::While => "While node",
            ConditionalKind::Switch => "Switch node",
        }
    }

    fn body(&self, value: u32) -> Option<&Rc<Vec<GraphNode>>> {
        self.bodies.get(match self.kind {
            ConditionalKind::If | ConditionalKind::While => usize::from(value == 0),
            ConditionalKind::Switch => value as usize,
        })
    }
}

/// It must be the next to be issued.
pub(crate) fn plan_conditional(
    machine: &mut Machine,
    call: &Call,
    place: Place,
    conditional: &Conditional,
) -> workload::Command {
    machine.driver.hold_end(machine.driver.operation_count() as OperationId);
    machine.plan(call, place, Work::Marker, conditional.label().into())
}

/// Issues the body that the condition now asks for, if any.
pub(super) fn take_branch(machine: &mut Machine, id: OperationId, conditional: &Conditional) {
    if machine.unknowns.host_is_in_doubt() || machine.memory.has_unknown(conditional.condition, 4) {
        machine.unknowns.give_up_total();
        return machine.put_host_in_doubt();
    }
    let value =
        machine.memory.read_unsigned(conditional.condition).ok().filter(|_| machine.cuda.fault.is_none());
    if let Some(body) = value.and_then(|value| conditional.body(value)) {
        let stream = machine.gpu.nested.lane(
            id,
            format!("Body of {}", conditional.label().to_lowercase()),
            0,
            &mut machine.driver,
        );
        machine.issue_within(id, stream, Vec::new(), &Command::Graph(body.clone()));
    }
}
