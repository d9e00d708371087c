//! Where registers are assigned, and where their values are still needed.

use crate::graph::{Flow, Nodes};
use crate::query::{for_each_read, lists, tested};
use streamlanes_ir::{Function, Register};

pub struct Liveness {
    /// For each register, the blocks that assign it, once for each assignment.
    pub assigned: Vec<Nodes>,
    /// For each register, the blocks that read it before assigning it.
    pub exposed: Vec<Nodes>,
    /// For each block, the last register found live at its start, and the last found assigned in it.
    live: Vec<Option<Register>>,
    killed: Vec<Option<Register>>,
}

impl Liveness {
    pub fn new(function: &Function) -> Self {
        let [mut assigned, mut exposed] = [(); 2].map(|()| lists::<Nodes>(function.registers.len()));
        for parameter in &function.parameters {
            assigned[parameter.index()].push(0);
        }
        for (index, block) in function.blocks.iter().enumerate() {
            let mut read = |register: Register, assigned: &[Nodes]| {
                let exposed = &mut exposed[register.index()];
                if assigned[register.index()].last() != Some(&index) && exposed.last() != Some(&index) {
                    exposed.push(index);
                }
            };
            for instruction in &block.instructions {
                for_each_read(&instruction.operation, |register| read(register, &assigned));
                if let Some(result) = instruction.result {
                    assigned[result.index()].push(index);
                }
            }
            if let Some(register) = tested(&block.terminator) {
                read(register, &assigned);
            }
        }
        let blocks = vec![None; function.blocks.len()];
        Self { assigned, exposed, live: blocks.clone(), killed: blocks }
    }

    /// The blocks at whose start the register is live. Ask once for each register.
    pub fn trace(&mut self, register: Register, flow: &Flow) -> Vec<usize> {
        let mark = Some(register);
        for &block in &self.assigned[register.index()] {
            self.killed[block] = mark;
        }
        let mut found = self.exposed[register.index()].to_vec();
        for &block in &found {
            self.live[block] = mark;
        }
        let mut next = 0;
        while let Some(&block) = found.get(next) {
            next += 1;
            for &earlier in &flow.predecessors[block] {
                if self.killed[earlier] != mark && std::mem::replace(&mut self.live[earlier], mark) != mark {
                    found.push(earlier);
                }
            }
        }
        found
    }

    /// Answers for the register that was traced last.
    pub fn is_live_in(&self, register: Register, block: usize) -> bool {
        self.live[block] == Some(register)
    }
}
