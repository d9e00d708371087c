//! Making memory a buffer of the trace, whether CUDA allocated it or only came upon it.

use super::allocation::live_region;
use crate::buffers::History;
use crate::call::Call;
use crate::machine::Machine;
use crate::names::argument_name;
use std::ops::Range;
use streamlanes_model::workload::Request;
use streamlanes_model::{Buffer, BufferId, MemoryKind, StackId};
use streamlanes_vm::{Region, Space};

/// What a buffer is shown as, and the variable of the program that this comes from.
pub(super) struct BufferName {
    pub shown: String,
    pub variable: Option<String>,
}

pub(super) fn add_buffer(
    machine: &mut Machine,
    call: &mut Call,
    region: &Region,
    name: BufferName,
    kind: MemoryKind,
    device: u32,
    stack: StackId,
) -> BufferId {
    let id = machine.driver.add_buffer(Buffer {
        name: name.shown,
        kind,
        device,
        bytes: region.bytes,
        allocated: 0,
        freed: None,
        stack,
    });
    machine.request(call, Request::Allocate(id));
    machine.buffers.histories.push(History {
        address: region.base,
        variable: name.variable,
        thread: call.thread,
        freed: None,
    });
    id
}

/// Makes memory that CUDA did not allocate a buffer, named after an argument of the call.
pub(super) fn adopt(machine: &mut Machine, call: &mut Call, address: u64, argument: usize) {
    let Some(region) = live_region(address, &machine.memory) else { return };
    if let Some(local) = machine.host.local_at(address, &machine.executable) {
        let Range { start, end } = local.addresses;
        let region = Region { base: start, bytes: end - start, ..region };
        let buffer = machine
            .buffers
            .locals
            .id(&local)
            .unwrap_or_else(|| add_adopted(machine, call, &region, argument));
        machine.buffers.locals.note_use(local, buffer);
    } else if !machine.buffers.ids.contains_key(&region.id) {
        let buffer = add_adopted(machine, call, &region, argument);
        machine.buffers.ids.insert(region.id, buffer);
        machine.buffers.record_earlier_accesses(region.id, &machine.memory, &mut machine.driver);
    }
}

fn add_adopted(machine: &mut Machine, call: &mut Call, region: &Region, argument: usize) -> BufferId {
    // A library's own arguments are not those on the user's line.
    let argument = if machine.cuda.library_call_name(call).is_some() { usize::MAX } else { argument };
    let variable = argument_name(machine.executable.program(), &call.frames, argument);
    let name = BufferName { shown: variable.clone().unwrap_or_else(|| "data".into()), variable };
    let (kind, device) = match region.space {
        Space::Device(device) => (MemoryKind::Device, device),
        Space::Managed => (MemoryKind::Managed, 0),
        Space::Pinned => (MemoryKind::Pinned, 0),
        Space::Pageable | Space::ReadOnly => (MemoryKind::Pageable, 0),
    };
    add_buffer(machine, call, region, name, kind, device, 0)
}
