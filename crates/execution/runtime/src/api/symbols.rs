//! `__device__` and `__constant__` variables, as host code sees them.
//!
//! On a real machine such a name stands for a dummy in host memory. Here it is the variable's own address,
//! so a pointer to one counts as the dummy until the program has asked for the true address.

use super::Cuda;
use crate::call::{Call, Error, Outcome, require};
use crate::machine::Machine;
use streamlanes_ir::{GlobalId, Operation, Side, Storage, Symbol};
use streamlanes_model::{Fact, Violation};
use streamlanes_vm::Executable;

entries! {
    "cudaGetSymbolAddress" Lookup => |machine, call| {
        let (id, address, _) = symbol(call, call.word(1), &machine.executable)?;
        machine.cuda.fetched_symbols.insert(id);
        machine.write_word(call.word(0), address)
    },
    "cudaGetSymbolSize" Lookup => |machine, call| machine.write_word(call.word(0), symbol(call, call.word(1), &machine.executable)?.2),
}

impl Cuda {
    /// The name of the variable, if the address would be that of its dummy.
    pub(super) fn dummy_at(&self, address: u64, executable: &Executable) -> Option<String> {
        let (id, _) = executable.global_at(address)?;
        let program = executable.program();
        let global = &program.globals[id.index()];
        if !matches!(global.storage, Storage::Device | Storage::Constant)
            || self.fetched_symbols.contains(&id)
        {
            return None;
        }
        // Otherwise a kernel has handed the address out.
        let host_code = program.functions.iter().filter(|function| function.side == Side::Host);
        let mut instructions =
            host_code.flat_map(|function| &function.blocks).flat_map(|block| &block.instructions);
        let is_named = instructions.any(|it| it.operation == Operation::SymbolAddress(Symbol::Global(id)));
        is_named.then(|| global.name.clone())
    }
}

/// The variable, with its address on the caller's GPU and its size.
pub(super) fn symbol(call: &Call, on_host: u64, executable: &Executable) -> Outcome<(GlobalId, u64, u64)> {
    let (id, offset) = executable.global_at(on_host).ok_or(Error::InvalidSymbol)?;
    let global = &executable.program().globals[id.index()];
    let is_symbol = matches!(global.storage, Storage::Device | Storage::Constant | Storage::Managed);
    require(offset == 0 && is_symbol, Error::InvalidSymbol)?;
    Ok((id, executable.global_address(id, call.device), global.size))
}

pub(super) fn check_kernel_argument(machine: &mut Machine, call: &Call, word: u64) {
    let Some(name) = machine.cuda.dummy_at(word, &machine.executable) else { return };
    let detail = format!(
        "the kernel is given `{name}`, which in host code is not the variable's address on the GPU; \
         name it in the kernel, or get the address from cudaGetSymbolAddress"
    );
    machine.recorder.report(
        Fact::Fault { kind: Violation::WrongMemorySpace, detail, history: None },
        call.stack,
        None,
        &machine.driver,
    );
}
