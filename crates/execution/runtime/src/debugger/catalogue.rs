//! The buffers that runs have made so far: where they lie, and the types of their elements.

use crate::commands::Command;
use crate::machine::Machine;
use std::collections::BTreeMap;
use streamlanes_ir::{DataKind, DebugInfo, GlobalId, Location, TypeId, VariableHome};
use streamlanes_model::{BufferId, BufferRange, OperationId};
use streamlanes_vm::Local;

/// An address that is this far outside a buffer is still taken to have strayed from it.
const STRAY_BYTES: u64 = 1 << 33;

/// All runs of one program at one effort make the same buffers, and share one of these.
#[derive(Default)]
pub(super) struct Catalogue {
    pub buffers: Vec<Entry>,
    /// Without those on stacks, whose addresses are used again.
    by_address: BTreeMap<u64, BufferId>,
    operations_seen: usize,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub name: String,
    pub address: u64,
    pub bytes: u64,
    pub local: Option<Local>,
    pub element: Option<TypeId>,
    /// The kernels that were given a pointer into it.
    pub launches: Vec<OperationId>,
}

impl Catalogue {
    /// Call it after each step of a machine.
    pub fn update(&mut self, machine: &Machine, info: &DebugInfo) {
        for id in self.buffers.len()..machine.buffers.histories.len() {
            let buffer = machine.driver.buffer(id as BufferId);
            let address = machine.buffers.histories[id].address;
            let name = buffer.name.clone();
            let bytes = buffer.bytes;
            let local = machine.host.local_at(address, &machine.executable);
            if local.is_none() {
                self.by_address.insert(address, id as BufferId);
            }
            self.buffers.push(Entry { name, address, bytes, local, element: None, launches: Vec::new() });
            self.learn(id as BufferId, declared_element(machine, info, id as BufferId), info);
        }
        for id in self.operations_seen..machine.driver.operation_count() {
            self.learn_from_operation(machine, info, id as OperationId);
            self.operations_seen = id + 1;
        }
    }

    /// The buffer that an address lies in or near, and its distance from the start.
    pub fn near(&self, address: u64) -> Option<(BufferId, &Entry, i64)> {
        let (_, &id) = self.by_address.range(..=address.saturating_add(STRAY_BYTES)).next_back()?;
        let entry = &self.buffers[id as usize];
        let is_near = address < entry.address + entry.bytes + STRAY_BYTES;
        is_near.then(|| (id, entry, address.wrapping_sub(entry.address) as i64))
    }

    pub fn range(&self, address: u64, bytes: u64) -> Option<BufferRange> {
        let (buffer, entry, offset) = self.near(address)?;
        let offset = u64::try_from(offset).ok().filter(|&offset| offset < entry.bytes)?;
        Some(BufferRange { buffer, offset, bytes })
    }

    /// A buffer's name, and how many earlier ones have it. Stepped code is inlined differently, which can
    /// change how many local variables become buffers, and so the numbers of all later ones.
    pub fn identity(&self, id: BufferId) -> Option<(String, usize)> {
        let name = &self.buffers.get(id as usize)?.name;
        Some((name.clone(), self.buffers[..id as usize].iter().filter(|it| it.name == *name).count()))
    }

    pub fn find(&self, (name, earlier): &(String, usize)) -> Option<BufferId> {
        (0..).zip(&self.buffers).filter(|(_, entry)| entry.name == *name).nth(*earlier).map(|(id, _)| id)
    }

    /// The same range, as another catalogue numbers it.
    pub fn translate(&self, range: BufferRange, other: &Self) -> Option<BufferRange> {
        Some(BufferRange { buffer: other.find(&self.identity(range.buffer)?)?, ..range })
    }

    fn learn(&mut self, id: BufferId, element: Option<TypeId>, info: &DebugInfo) {
        let says_something =
            |&ty: &TypeId| info.types[ty].kind != DataKind::Opaque && info.types[ty].size > 0;
        let known = &mut self.buffers[id as usize].element;
        *known = known.or(element.filter(says_something));
    }

    /// A buffer that was made through a `void *` has the type that a kernel, or the other end of a copy, gives it.
    fn learn_from_operation(&mut self, machine: &Machine, info: &DebugInfo, id: OperationId) {
        match machine.gpu.issued.get(&id).map(|issued| &issued.command) {
            Some(Command::Kernel(kernel)) => {
                for range in kernel
                    .pointers
                    .iter()
                    .filter_map(|&address| machine.buffers.range(address, 0, &machine.memory))
                {
                    self.buffers[range.buffer as usize].launches.push(id);
                }
                let function = &machine.executable.program().functions[kernel.launch.kernel.index()];
                let types =
                    info.kernels.get(&(function.location, function.name.clone())).into_iter().flatten();
                for (&ty, bytes) in types.zip(&kernel.launch.arguments) {
                    self.learn_from_argument(ty, bytes, info);
                }
            }
            Some(Command::Copy(_)) => {
                let operation = machine.driver.operation(id);
                if let ([from], [to]) = (&operation.reads[..], &operation.writes[..]) {
                    self.learn(to.buffer, self.buffers[from.buffer as usize].element, info);
                    self.learn(from.buffer, self.buffers[to.buffer as usize].element, info);
                }
            }
            _ => {}
        }
    }

    fn learn_from_argument(&mut self, ty: TypeId, bytes: &[u8], info: &DebugInfo) {
        match &info.types[ty].kind {
            &DataKind::Pointer(pointee) => {
                if let Some(range) =
                    bytes.first_chunk().and_then(|&word| self.range(u64::from_le_bytes(word), 0))
                {
                    self.learn(range.buffer, Some(innermost(pointee, info)), info);
                }
            }
            DataKind::Record(members) => {
                for member in members {
                    self.learn_from_argument(
                        member.ty,
                        bytes.get(member.offset as usize..).unwrap_or(&[]),
                        info,
                    );
                }
            }
            _ => {}
        }
    }
}

fn innermost(ty: TypeId, info: &DebugInfo) -> TypeId {
    if let DataKind::Array(element, _) = info.types[ty].kind { innermost(element, info) } else { ty }
}

/// The variable of the user's that has this home.
pub(super) fn global_variable(id: GlobalId, info: &DebugInfo) -> Option<&streamlanes_ir::Variable> {
    info.variables.iter().find(|variable| variable.home == VariableHome::Global(id))
}

/// For a buffer that has just been made, by the variable after which the call named it.
fn declared_element(machine: &Machine, info: &DebugInfo, id: BufferId) -> Option<TypeId> {
    let history = &machine.buffers.histories[id as usize];
    if let Some((global, _)) = machine.executable.global_at(history.address) {
        return Some(innermost(global_variable(global, info)?.ty, info));
    }
    let name = history.variable.as_deref()?;
    let locations = &machine.executable.program().locations;
    let frames = machine.host.live.values().flat_map(|thread| thread.call_frames());
    let sites =
        frames.filter_map(|at| info.call_sites.get(&Location { inlined_at: None, ..locations[at.index()] }));
    let is_allocated = machine.cuda.address_of(id).is_some();
    let named = sites.flatten().filter(|variable| variable.name == name);
    let mut elements =
        named.filter_map(|variable| if is_allocated { variable.allocated } else { variable.used });
    elements.find(|&ty| info.types[ty].kind != DataKind::Opaque)
}
