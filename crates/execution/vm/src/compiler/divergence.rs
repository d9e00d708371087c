//! Where lanes may wait while others run, and what follows from that for each register.
//!
//! A register that is written while waiting lanes still need it must be held lane by lane. That can make
//! more branches diverge, so the segments are planned again until nothing changes.

use std::collections::BTreeSet;

use super::Target;
use super::plan::{Plan, plan};
use super::shapes::{Facts, Shape};
use crate::code::{Code, Register};

pub(crate) struct Divergence {
    /// For each register that outlives a segment. `None` for one that the code never uses.
    pub registers: Vec<Option<Facts>>,
    /// For each segment, the later ones at which lanes may wait while it runs.
    pub waiting: Vec<BTreeSet<usize>>,
    /// Whether the address of a local variable is ever stored, so that any load may give one.
    pub(super) locals_escape: bool,
}

impl Divergence {
    pub fn shape(&self, register: Register) -> Option<Shape> {
        self.registers[register].map(|facts| facts.shape)
    }

    /// Whether it is held as one number, and not in a row.
    pub fn is_block_wide(&self, register: Register) -> bool {
        self.registers[register].is_none_or(Facts::is_block_wide)
    }

    /// Whether lanes that wait while a segment runs may still need the register.
    pub(super) fn protects(&self, code: &Code, at: usize, register: Register) -> bool {
        self.waiting[at].iter().any(|&other| code.segments[other].needs(register))
    }

    /// Says whether that is news.
    fn learn(&mut self, register: Register, facts: Facts) -> bool {
        let joined = Some(self.registers[register].map_or(facts, |known| known.join(facts)));
        std::mem::replace(&mut self.registers[register], joined) != joined
    }

    /// Passes on who may be waiting to the segments that can run next. Says whether that is news.
    fn spread(&mut self, at: usize, plan: &Plan) -> bool {
        let before = self.waiting[at].clone();
        let targets = plan.targets();
        let mut changed = false;
        for &next in before.union(&targets) {
            // Where the lanes that just ran go on as one, they have left nobody behind.
            let parts = plan.diverges() || before.contains(&next);
            let left = before.iter().chain(targets.iter().filter(|_| parts));
            if targets.last().is_none_or(|&last| next <= last) {
                left.filter(|&&other| other > next).for_each(|&it| changed |= self.waiting[next].insert(it));
            }
        }
        changed
    }
}

/// Gives a plan for each segment that can be compiled.
pub(super) fn analyze(target: &Target) -> (Divergence, Vec<Option<Plan>>) {
    let code = target.code;
    let mut divergence = Divergence {
        registers: vec![None; code.first_temporary],
        waiting: vec![BTreeSet::new(); code.segments.len()],
        locals_escape: false,
    };
    loop {
        let mut plans = Vec::from_iter(code.segments.iter().map(|_| None));
        let mut changed = false;
        for at in target.segments.clone() {
            // What no earlier segment has written is a parameter, or comes from the interpreter.
            for register in code.variables().filter(|&it| code.segments[at].needs(it)) {
                divergence.registers[register].get_or_insert(Facts::of(Shape::Uniform));
            }
            let Some(plan) = plan(target, &divergence, at) else { continue };
            for &(register, value) in &plan.commits {
                let facts = plan.values[value].facts;
                let shape =
                    if divergence.protects(code, at, register) { Shape::Varying } else { facts.shape };
                changed |= divergence.learn(register, Facts { shape, ..facts });
            }
            changed |= plan.stores_local_address && !std::mem::replace(&mut divergence.locals_escape, true);
            changed |= divergence.spread(at, &plan);
            plans[at] = Some(plan);
        }
        if !changed {
            return (divergence, plans);
        }
    }
}
