//! Conditional nodes. A condition is a word of device memory, and its address is its handle.

use crate::api::GraphNode;
use crate::call::Call;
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

impl Machine {
    /// It must be the next to be issued.
    pub fn plan_conditional(
        &mut self,
        call: &Call,
        place: Place,
        conditional: &Conditional,
    ) -> workload::Command {
        self.driver.hold_end(self.driver.operation_count() as OperationId);
        self.plan(call, place, Work::Marker, conditional.label().into())
    }

    /// Issues the body that the condition now asks for, if any.
    pub(super) fn take_branch(&mut self, id: OperationId, conditional: &Conditional) {
        if self.unknowns.host_is_in_doubt() || self.memory.has_unknown(conditional.condition, 4) {
            self.unknowns.give_up_total();
            return self.put_host_in_doubt();
        }
        let value = self.read_unsigned(conditional.condition).ok().filter(|_| self.cuda.fault.is_none());
        if let Some(body) = value.and_then(|value| conditional.body(value)) {
            let stream = self.lane(id, format!("Body of {}", conditional.label().to_lowercase()), 0);
            self.issue_within(id, stream, Vec::new(), &Command::Graph(body.clone()));
        }
    }
}
