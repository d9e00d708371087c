//! Where a kernel's `__shared__` variables lie in a block's shared memory.

use rustc_hash::FxHashSet;
use streamlanes_ir::{Callee, FunctionId, GlobalId, Operation, Side, Storage, Symbol};

use crate::Executable;
use crate::executable::operations;
use crate::memory::window_of;

pub(crate) struct SharedLayout {
    variables: Vec<SharedVariable>,
    pub static_bytes: u64,
}

#[derive(Clone, Copy)]
pub(super) struct SharedVariable {
    pub id: GlobalId,
    window: u32,
    pub start: u64,
    /// `None` for the memory that the launch asks for.
    pub size: Option<u64>,
}

impl SharedLayout {
    pub fn new(executable: &Executable, kernel: FunctionId) -> Self {
        let (mut variables, mut static_bytes) = (Vec::new(), 0_u64);
        for id in reachable_variables(executable, kernel) {
            let global = &executable.program().globals[id.index()];
            let (window, start) = (
                window_of(executable.global_address(id, 0)),
                static_bytes.next_multiple_of(global.align.max(1).into()),
            );
            let size = (global.storage == Storage::Shared).then_some(global.size);
            static_bytes = size.map_or(static_bytes, |size| start.saturating_add(size).min(1 << 40));
            variables.push(SharedVariable { id, window, start, size });
        }
        let mut layout = Self { variables, static_bytes };
        let dynamic_start = layout.dynamic_start();
        layout.variables.iter_mut().filter(|it| it.size.is_none()).for_each(|it| it.start = dynamic_start);
        layout
    }

    pub(super) fn dynamic_start(&self) -> u64 {
        self.static_bytes.next_multiple_of(16)
    }

    #[inline]
    pub(super) fn find(&self, window: u32) -> Option<&SharedVariable> {
        self.variables.iter().find(|variable| variable.window == window)
    }
}

/// The shared variables that the kernel may use, in the order of their declaration.
fn reachable_variables(executable: &Executable, kernel: FunctionId) -> Vec<GlobalId> {
    let (mut seen, mut waiting, mut variables) = (FxHashSet::default(), vec![kernel], Vec::new());
    let mut calls_pointers = false;
    while let Some(function) = waiting.pop() {
        if !seen.insert(function) {
            continue;
        }
        for operation in operations(executable.function(function)) {
            match *operation {
                Operation::SymbolAddress(Symbol::Global(id))
                    if executable.is_shared(executable.global_address(id, 0)) =>
                {
                    variables.push(id);
                }
                Operation::Call { callee: Callee::Function(id), .. } => waiting.push(id),
                Operation::Call { callee: Callee::Pointer(_), .. } if !calls_pointers => {
                    calls_pointers = true;
                    waiting.extend(pointed_at(executable));
                }
                _ => {}
            }
        }
    }
    variables.sort_unstable();
    variables.dedup();
    variables
}

/// The device functions whose address is taken anywhere.
fn pointed_at(executable: &Executable) -> impl Iterator<Item = FunctionId> {
    let program = executable.program();
    let in_code = program.functions.iter().flat_map(operations).filter_map(|operation| match operation {
        Operation::SymbolAddress(symbol) => Some(*symbol),
        _ => None,
    });
    let in_data = program.globals.iter().flat_map(|global| &global.relocations).map(|it| it.target);
    in_code.chain(in_data).filter_map(|symbol| match symbol {
        Symbol::Function(id) => {
            let function = executable.function(id);
            (function.side == Side::Device && function.kernel.is_none()).then_some(id)
        }
        Symbol::Global(_) => None,
    })
}
