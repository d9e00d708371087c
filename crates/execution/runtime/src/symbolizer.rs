//! Puts addresses and watched sites into the program's own terms.

use crate::buffers::BufferTable;
use crate::frames::user_locations;
use streamlanes_ir::{LocationId, Storage};
use streamlanes_model::{Allocation, BufferId, SourceLocation};
use streamlanes_stdlib::CLibrary;
use streamlanes_vm::{Executable, Memory, Site};

#[derive(Clone, Copy)]
pub(crate) struct Symbolizer<'a> {
    pub executable: &'a Executable,
    pub memory: &'a Memory,
    pub buffers: &'a BufferTable,
    pub library: &'a CLibrary,
}

/// The allocation that an address lies in.
pub struct Place {
    pub allocation: Allocation,
    pub base: u64,
    pub buffer: Option<BufferId>,
    pub is_errno: bool,
}

impl Symbolizer<'_> {
    pub fn place(self, address: u64) -> Place {
        let region = self.memory.find(address);
        let range = self.buffers.range(address, 1, self.memory);
        let buffer = range.map(|range| range.buffer);
        let own_name = region.map_or("memory outside any buffer", |region| self.memory.name(region.id));
        let allocation = match buffer {
            _ if region.is_some_and(|region| self.memory.is_stack(region)) => Allocation::Stack,
            Some(buffer) => Allocation::Buffer(buffer),
            None => Allocation::Other(own_name.into()),
        };
        let base = range.map(|range| address - range.offset).or(region.map(|region| region.base));
        let is_errno = region.is_some_and(|region| self.library.errno() == Some(region.base));
        Place { allocation, base: base.unwrap_or(address), buffer, is_errno }
    }

    /// With the address's offset in it. Unlike [`Self::place`], it knows a block's shared memory.
    pub fn allocation_at(self, address: u64) -> (Allocation, u64) {
        let globals = &self.executable.program().globals;
        match self.executable.global_at(address).map(|(id, offset)| (&globals[id.index()], offset)) {
            Some((global, offset)) if matches!(global.storage, Storage::Shared | Storage::DynamicShared) => {
                (Allocation::Other(format!("shared `{}`", global.name)), offset)
            }
            _ => {
                let place = self.place(address);
                (place.allocation, address - place.base)
            }
        }
    }

    /// The site and the calls that led to it, as far as they lie in the user's files.
    pub fn locations(self, site: Site) -> Vec<SourceLocation> {
        user_locations(self.executable.program(), &self.stack(site))
    }

    pub fn is_built_in(self, site: Site) -> bool {
        let program = self.executable.program();
        let location = self.stack(site).first().and_then(|id| program.locations.get(id.index()));
        location.and_then(|at| program.files.get(at.file as usize)).is_some_and(|file| file.built_in)
    }

    fn stack(self, site: Site) -> Vec<LocationId> {
        self.memory.watch.as_ref().map_or(Vec::new(), |watch| watch.stack(site))
    }
}
