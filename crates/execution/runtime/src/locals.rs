//! Local variables that operations use. Each is a buffer of its own, though a thread's whole stack is one allocation.

use rangemap::RangeMap;
use rustc_hash::FxHashMap;
use std::ops::Range;
use streamlanes_model::{BufferId, BufferRange};
use streamlanes_vm::Local;

#[derive(Default)]
pub(crate) struct LocalBuffers {
    ids: FxHashMap<Local, BufferId>,
    /// Calls reuse the stack, so an address belongs to the variable that was last used there.
    latest: RangeMap<u64, (BufferId, Range<u64>)>,
}

impl LocalBuffers {
    pub fn id(&self, local: &Local) -> Option<BufferId> {
        self.ids.get(local).copied()
    }

    pub fn note_use(&mut self, local: Local, buffer: BufferId) {
        self.latest.insert(local.addresses.clone(), (buffer, local.addresses.clone()));
        self.ids.insert(local, buffer);
    }

    /// The part of a variable that starts at `address`, cut at its end.
    pub fn range(&self, address: u64, bytes: u64) -> Option<BufferRange> {
        let (buffer, whole) = self.latest.get(&address)?;
        Some(BufferRange {
            buffer: *buffer,
            offset: address - whole.start,
            bytes: bytes.min(whole.end - address),
        })
    }
}
