//! Which `__shared__` variables a kernel may use, and where they lie in a block's shared memory.

use crate::{Callee, Function, FunctionId, GlobalId, Operation, Program, Side, Storage, Symbol};
use std::collections::BTreeSet;

/// Far beyond any GPU, and low enough that sums do not overflow.
const MOST_BYTES: u64 = 1 << 40;

pub struct SharedMemory {
    /// In the order of their declaration, each with its offset. An `extern` one has none.
    pub variables: Vec<(GlobalId, Option<u64>)>,
    pub static_bytes: u64,
}

impl Program {
    /// Of a kernel and all that it may call.
    pub fn shared_memory(&self, kernel: FunctionId) -> SharedMemory {
        let mut variables = Vec::new();
        let mut static_bytes = 0_u64;
        for id in self.shared_variables(kernel) {
            let global = &self.globals[id.index()];
            let start = static_bytes.next_multiple_of(global.align.max(1).into());
            let is_static = global.storage == Storage::Shared;
            if is_static {
                static_bytes = start.saturating_add(global.size).min(MOST_BYTES);
            }
            variables.push((id, is_static.then_some(start)));
        }
        SharedMemory { variables, static_bytes }
    }

    fn shared_variables(&self, kernel: FunctionId) -> BTreeSet<GlobalId> {
        let mut seen = BTreeSet::new();
        let mut waiting = vec![kernel];
        let mut variables = BTreeSet::new();
        let mut calls_pointers = false;
        while let Some(function) = waiting.pop() {
            if !seen.insert(function) {
                continue;
            }
            for operation in operations(&self.functions[function.index()]) {
                match *operation {
                    Operation::SymbolAddress(Symbol::Global(id))
                        if matches!(
                            self.globals[id.index()].storage,
                            Storage::Shared | Storage::DynamicShared
                        ) =>
                    {
                        variables.insert(id);
                    }
                    Operation::Call { callee: Callee::Function(id), .. } => waiting.push(id),
                    Operation::Call { callee: Callee::Pointer(_), .. } if !calls_pointers => {
                        calls_pointers = true;
                        waiting.extend(self.pointed_at());
                    }
                    _ => {}
                }
            }
        }
        variables
    }

    /// The device functions whose address is taken anywhere.
    fn pointed_at(&self) -> impl Iterator<Item = FunctionId> {
        let in_code = self.functions.iter().flat_map(operations).filter_map(|operation| match operation {
            Operation::SymbolAddress(symbol) => Some(*symbol),
            _ => None,
        });
        let in_data = self.globals.iter().flat_map(|global| &global.relocations).map(|it| it.target);
        in_code.chain(in_data).filter_map(|symbol| match symbol {
            Symbol::Function(id) => {
                let function = &self.functions[id.index()];
                (function.side == Side::Device && function.kernel.is_none()).then_some(id)
            }
            Symbol::Global(_) => None,
        })
    }
}

fn operations(function: &Function) -> impl Iterator<Item = &Operation> {
    function.blocks.iter().flat_map(|block| &block.instructions).map(|instruction| &instruction.operation)
}
