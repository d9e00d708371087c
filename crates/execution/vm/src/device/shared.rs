//! Where a kernel's `__shared__` variables lie in a block's shared memory.

use streamlanes_ir::{FunctionId, GlobalId, SharedMemory};

use crate::Executable;
use crate::memory::window_of;

pub(crate) struct SharedLayout {
    variables: Vec<SharedVariable>,
    pub static_bytes: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct SharedVariable {
    pub id: GlobalId,
    window: u32,
    pub start: u64,
    /// `None` for the memory that the launch asks for.
    pub size: Option<u64>,
}

impl SharedLayout {
    pub fn new(executable: &Executable, kernel: FunctionId) -> Self {
        let SharedMemory { variables, static_bytes } = executable.program().shared_memory(kernel);
        let mut layout = Self { variables: Vec::new(), static_bytes };
        for (id, offset) in variables {
            let window = window_of(executable.global_address(id, 0));
            let size = offset.map(|_| executable.program().globals[id.index()].size);
            let start = offset.unwrap_or(layout.dynamic_start());
            layout.variables.push(SharedVariable { id, window, start, size });
        }
        layout
    }

    pub(super) fn dynamic_start(&self) -> u64 {
        self.static_bytes.next_multiple_of(16)
    }

    #[inline]
    pub fn find(&self, window: u32) -> Option<&SharedVariable> {
        self.variables.iter().find(|variable| variable.window == window)
    }
}
