//! Which local variable an address on a thread's stack belongs to.

use std::ops::Range;

use streamlanes_ir::FunctionId;

use super::Thread;
use super::general::CALL_BYTES;
use crate::Executable;

/// Calls of one function at the same depth have equal ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Local {
    function: FunctionId,
    pub addresses: Range<u64>,
}

impl Thread {
    /// The arrays of one call whose lengths are known only at run time count as one variable.
    pub fn local_at(&self, executable: &Executable, address: u64) -> Option<Local> {
        let depth = self.calls.partition_point(|call| call.stack_top <= address);
        let call = self.calls.get(depth)?;
        let code = executable.code(call.function);
        let below = self.calls[..depth].last().map_or(self.stack_base, |caller| caller.stack_top);
        let frame = below.next_multiple_of(code.frame_align);
        let fixed = code.slots.iter().map(|slot| frame + slot.start..frame + slot.end);
        let variable = (frame + code.frame_bytes + CALL_BYTES).next_multiple_of(16)..call.stack_top;
        let addresses = fixed.chain([variable]).find(|addresses| addresses.contains(&address))?;
        Some(Local { function: call.function, addresses })
    }
}
