//! The copy and memset calls: what they accept, and what they issue.

use super::Cuda;
use super::adoption::adopt;
use super::device::device_number;
use super::failures::bad_pointer;
use super::streams::stream_of;
use super::symbols::symbol;
use crate::api::synchronize_implicitly;
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::{Command, Issued, Place};
use crate::copy::{Area, Copy, Extent, Fill, Side};
use crate::machine::Machine;
use streamlanes_driver::Staging;
use streamlanes_model::workload::{Request, Scope, Work};
use streamlanes_model::{Dependency, OperationId, Promise, Rule};
use streamlanes_vm::{Executable, Space};

/// The values of `cudaMemcpyKind`.
const HOST_TO_DEVICE: u32 = 1;
const DEVICE_TO_HOST: u32 = 2;
const DEVICE_TO_DEVICE: u32 = 3;
const INFERRED: u32 = 4;
/// No host could copy this much.
const LONGEST_PAGEABLE: u64 = 1 << 40;

entries! {
    "cudaMemcpy" Stream(Copy { blocking: true }) => |machine, call| copy_line(machine, call, None),
    "cudaMemcpyAsync" Stream(Copy { blocking: false }) => |machine, call| copy_line(machine, call, Some(call.word(4))),
    "cudaMemcpy2D" Stream(Copy { blocking: true }) => |machine, call| copy_rows(machine, call, None),
    "cudaMemcpy2DAsync" Stream(Copy { blocking: false }) => |machine, call| copy_rows(machine, call, Some(call.word(7))),
    "cudaMemcpy3D" Stream(Copy { blocking: true }) => |machine, call| copy_slices(machine, call, None),
    "cudaMemcpy3DAsync" Stream(Copy { blocking: false }) => |machine, call| copy_slices(machine, call, Some(call.word(1))),
    "cudaMemcpyPeer" Stream(Copy { blocking: true }) => |machine, call| copy_peer(machine, call, None),
    "cudaMemcpyPeerAsync" Stream(Copy { blocking: false }) => |machine, call| copy_peer(machine, call, Some(call.word(5))),
    "cudaMemcpyToSymbol" Stream(Copy { blocking: true }) => |machine, call| copy_symbol(machine, call, 0, None),
    "cudaMemcpyToSymbolAsync" Stream(Copy { blocking: false }) => |machine, call| copy_symbol(machine, call, 0, Some(call.word(5))),
    "cudaMemcpyFromSymbol" Stream(Copy { blocking: true }) => |machine, call| copy_symbol(machine, call, 1, None),
    "cudaMemcpyFromSymbolAsync" Stream(Copy { blocking: false }) => |machine, call| copy_symbol(machine, call, 1, Some(call.word(5))),
    "cudaMemset" Stream(Memset { blocking: true }) => |machine, call| fill_line(machine, call, None),
    "cudaMemsetAsync" Stream(Memset { blocking: false }) => |machine, call| fill_line(machine, call, Some(call.word(3))),
    "cudaMemset2D" Stream(Memset { blocking: true }) => |machine, call| fill_rows(machine, call, None),
    "cudaMemset2DAsync" Stream(Memset { blocking: false }) => |machine, call| fill_rows(machine, call, Some(call.word(5))),
}

impl Cuda {
    /// The error for a pointer that a call was given, if it only names a device variable.
    fn forbid_dummy(&mut self, address: u64, executable: &Executable) -> Outcome {
        let rule = self.dummy_at(address, executable).map(Rule::SymbolAsPointer);
        rule.map_or(Ok(()), |rule| Err(self.refuse(Error::InvalidValue, rule, 0)))
    }
}

/// The driver checks the bounds of the memory that it knows; pageable memory it cannot check.
fn side(machine: &mut Machine, call: &Call, area: Area, extent: Extent) -> Outcome<Side> {
    require(extent.0[1] <= 1 || area.pitches[0] >= extent.0[0], Error::InvalidPitchValue)?;
    let Some(region) = machine.memory.find(area.address) else {
        return Err(refuse_pointer(machine, area.address));
    };
    let side = match region.space {
        Space::Pageable | Space::ReadOnly => Side::Pageable,
        Space::Pinned => Side::Pinned,
        Space::Device(device) => Side::Device(device),
        Space::Managed => Side::Managed(call.device),
    };
    let pinned_end = machine.cuda.registered.get_key_value(&area.address).map(|(range, _)| range.end);
    let remaining = pinned_end.unwrap_or(region.base + region.bytes) - area.address;
    let wanted = area.span(extent);
    match side {
        Side::Pageable if wanted < LONGEST_PAGEABLE => Ok(side),
        _ if !region.live => Err(refuse_pointer(machine, area.address)),
        _ if wanted <= remaining => Ok(side),
        _ => {
            let allocated = machine
                .buffers
                .range(area.address, 1, &machine.memory)
                .map_or(0, |range| machine.driver.buffer(range.buffer).stack);
            Err(machine.cuda.refuse(Error::InvalidValue, Rule::PastTheEnd { wanted, remaining }, allocated))
        }
    }
}

pub(super) fn refuse_pointer(machine: &mut Machine, address: u64) -> Error {
    let (rule, other) = bad_pointer(machine, address);
    machine.cuda.refuse(Error::InvalidValue, rule, other)
}

/// `named` gives the arguments of the call that name the target and the source.
pub(super) fn plan_copy(
    machine: &mut Machine,
    call: &mut Call,
    [to, from]: [Area; 2],
    extent: Extent,
    kind: u32,
    named: [usize; 2],
) -> Outcome<Copy> {
    require(kind <= INFERRED, Error::InvalidMemcpyDirection)?;
    let to_side = side(machine, call, to, extent)?;
    let from_side = side(machine, call, from, extent)?;
    let wrong_target = to_side == Side::Pageable && matches!(kind, HOST_TO_DEVICE | DEVICE_TO_DEVICE);
    let wrong_source = from_side == Side::Pageable && matches!(kind, DEVICE_TO_HOST | DEVICE_TO_DEVICE);
    if wrong_target || wrong_source {
        return Err(machine.cuda.refuse(
            Error::InvalidValue,
            Rule::WrongDirection { is_target: wrong_target },
            0,
        ));
    }
    adopt(machine, call, to.address, named[0]);
    adopt(machine, call, from.address, named[1]);
    Ok(Copy {
        to,
        from,
        extent,
        to_side,
        from_side,
        length: machine.host.take_stated_length(call, &machine.driver),
    })
}

/// Reads a `cudaMemcpy3DParms`.
pub(super) fn plan_3d_copy(machine: &mut Machine, call: &mut Call, address: u64) -> Outcome<Copy> {
    let words: [u64; 20] = machine.memory.read_words(address)?;
    let extent = Extent([words[16], words[17], words[18]]);
    let Extent([width, height, depth]) = extent;
    for end in words[..16].chunks(8) {
        let &[_, x, y, _, _, pitch, _, rows] = end else { continue };
        let has_rows = height > 1 || depth > 1;
        let has_slices = depth > 1;
        require((!has_rows || width <= pitch) && (!has_slices || height <= rows), Error::InvalidPitchValue)?;
        let fits = (!has_rows || x <= pitch - width) && (!has_slices || y <= rows - height);
        require(fits, Error::InvalidValue)?;
    }
    let area = |words: &[u64]| {
        let &[_, x, y, z, base, pitch, _, rows] = words else { return Area::at(0) };
        let slice = pitch.wrapping_mul(rows);
        let offset = x.wrapping_add(y.wrapping_mul(pitch)).wrapping_add(z.wrapping_mul(slice));
        Area { address: base.wrapping_add(offset), pitches: [pitch, slice] }
    };
    plan_copy(
        machine,
        call,
        [area(&words[8..16]), area(&words[..8])],
        extent,
        words[19] as u32,
        [usize::MAX; 2],
    )
}

pub(super) fn plan_fill(
    machine: &mut Machine,
    call: &mut Call,
    to: Area,
    extent: Extent,
    pattern: Vec<u8>,
) -> Outcome<Fill> {
    machine.cuda.forbid_dummy(to.address, &machine.executable)?;
    require(extent.0[1] <= 1 || to.pitches[0] >= extent.0[0], Error::InvalidValue)?;
    let side = side(machine, call, to, extent)?;
    if side == Side::Pageable {
        return Err(refuse_pointer(machine, to.address));
    }
    adopt(machine, call, to.address, 0);
    Ok(Fill { to, extent, pattern, side, length: machine.host.take_stated_length(call, &machine.driver) })
}

fn copy_line(machine: &mut Machine, call: &mut Call, stream: Option<u64>) -> Outcome {
    let areas = [Area::at(call.word(0)), Area::at(call.word(1))];
    areas.iter().try_for_each(|area| machine.cuda.forbid_dummy(area.address, &machine.executable))?;
    copy(machine, call, areas, Extent::line(call.word(2)), call.unsigned(3), 1, stream)
}

fn copy_rows(machine: &mut Machine, call: &mut Call, stream: Option<u64>) -> Outcome {
    let areas = [0, 2].map(|index| Area { address: call.word(index), pitches: [call.word(index + 1), 0] });
    areas.iter().try_for_each(|area| machine.cuda.forbid_dummy(area.address, &machine.executable))?;
    // One row needs no pitch, but must not have one that is too small.
    let is_too_small = |area: &Area| (1..call.word(4)).contains(&area.pitches[0]);
    require(call.word(5) != 1 || !areas.iter().any(is_too_small), Error::InvalidValue)?;
    copy(machine, call, areas, Extent([call.word(4), call.word(5), 1]), call.unsigned(6), 2, stream)
}

fn copy_slices(machine: &mut Machine, call: &mut Call, stream: Option<u64>) -> Outcome {
    let [.., width, height, depth, _]: [u64; 20] = machine.memory.read_words(call.word(0))?;
    if Extent([width, height, depth]).bytes() == 0 {
        return Ok(());
    }
    let copy = plan_3d_copy(machine, call, call.word(0))?;
    start_copy(machine, call, copy, stream)
}

/// Argument number `which` is the symbol.
fn copy_symbol(machine: &mut Machine, call: &mut Call, which: usize, stream: Option<u64>) -> Outcome {
    if call.word(2) == 0 {
        return Ok(());
    }
    let (_, address, size) = symbol(call, call.word(which), &machine.executable)?;
    require(call.word(2).saturating_add(call.word(3)) <= size, Error::InvalidValue)?;
    let wrong_way = if which == 0 { DEVICE_TO_HOST } else { HOST_TO_DEVICE };
    require(![0, wrong_way].contains(&call.unsigned(4)), Error::InvalidMemcpyDirection)?;
    let mut areas = [Area::at(call.word(0)), Area::at(call.word(1))];
    areas[which] = Area::at(address + call.word(3));
    copy(machine, call, areas, Extent::line(call.word(2)), call.unsigned(4), 1, stream)
}

fn copy(
    machine: &mut Machine,
    call: &mut Call,
    areas: [Area; 2],
    extent: Extent,
    kind: u32,
    source_argument: usize,
    stream: Option<u64>,
) -> Outcome {
    if extent.bytes() == 0 {
        return Ok(());
    }
    let copy = plan_copy(machine, call, areas, extent, kind, [0, source_argument])?;
    start_copy(machine, call, copy, stream)
}

/// `stream` is `None` for the calls without `Async`.
fn start_copy(machine: &mut Machine, call: &mut Call, copy: Copy, stream: Option<u64>) -> Outcome {
    let is_blocking = stream.is_none();
    let stream = stream_of(machine, call, stream.unwrap_or(0))?;
    if is_blocking {
        machine.cuda.captures.forbid_in(stream, &machine.driver)?;
    }
    if copy.to_side.device().is_some() && copy.to_side.device() == copy.from_side.device() {
        synchronize_implicitly(machine, call);
    }
    let Some(id) = machine.submit(call, stream, Command::Copy(copy.clone()))? else { return Ok(()) };
    let Some(staging) = call.timing.staging() else { return Ok(()) };
    machine.journal.iter_mut().for_each(|journal| journal.note_staging(id, &copy));
    match staging {
        Staging::AtOnce => return stage_upload(machine, call),
        Staging::AfterWaiting => call.then = Some(stage_upload),
        Staging::WithTheCopy => {}
    }
    Ok(())
}

/// Without room for a staging buffer, the call waits for its upload instead.
fn stage_upload(machine: &mut Machine, call: &mut Call) -> Outcome {
    let Some(&id) = call.timing.issued().last() else { return Ok(()) };
    if let Some(Command::Copy(copy)) = machine.gpu.issued.get(&id).map(|issued| issued.command.clone())
        && !stage(machine, &copy, id)
    {
        machine.request(call, Request::Drain(Scope::Commands(vec![id])));
    }
    Ok(())
}

/// Takes the source as it is now, so that the host may change it. Says whether that was possible.
fn stage(machine: &mut Machine, copy: &Copy, id: OperationId) -> bool {
    let Extent([width, rows, _]) = copy.extent;
    let Some(address) = machine.memory.allocate(copy.extent.bytes(), Space::Pinned, "the staging buffer")
    else {
        return false;
    };
    let staging = Area { address, pitches: [width, width * rows] };
    machine.carry_out_copy(&Copy { to: staging, ..copy.clone() }, id);
    let command = Command::Copy(Copy { from: staging, ..copy.clone() });
    machine.gpu.issued.insert(id, Issued { staged: Some(address), ..Issued::new(command) });
    true
}

/// Without `Async` it does not block the host, but is ordered against all work on the GPUs involved.
fn copy_peer(machine: &mut Machine, call: &mut Call, stream: Option<u64>) -> Outcome {
    let mut devices =
        vec![call.device, device_number(machine, call.int(1))?, device_number(machine, call.int(3))?];
    let areas = [Area::at(call.word(0)), Area::at(call.word(2))];
    let extent = Extent::line(call.word(4));
    if stream.is_some() || extent.bytes() == 0 {
        return copy(machine, call, areas, extent, DEVICE_TO_DEVICE, 2, stream);
    }
    let copy = plan_copy(machine, call, areas, extent, DEVICE_TO_DEVICE, [0, 2])?;
    let stream = stream_of(machine, call, 0)?;
    machine.cuda.captures.forbid_in(stream, &machine.driver)?;
    devices.sort_unstable();
    devices.dedup();
    devices.retain(|&device| device != call.device);
    let others: Vec<_> =
        devices.iter().map(|&device| machine.cuda.devices[device as usize].legacy_stream).collect();
    let edge = |on| Dependency { on, reason: Promise::PeerCopy };
    let after = others
        .iter()
        .flat_map(|&other| machine.driver.scheduler().stream_frontier(other))
        .map(edge)
        .collect();
    let id = machine.enqueue(call, Place { after, ..Place::end_of(stream) }, &Command::Copy(copy));
    for other in others {
        let place = Place { after: vec![edge(id)], ..Place::end_of(other) };
        let marker = machine.plan(call, place, Work::Marker, "Wait for the peer copy".into());
        machine.issue(call, marker);
    }
    Ok(())
}

fn fill_line(machine: &mut Machine, call: &mut Call, stream: Option<u64>) -> Outcome {
    fill(machine, call, Area::at(call.word(0)), call.word(1) as u8, Extent::line(call.word(2)), stream)
}

fn fill_rows(machine: &mut Machine, call: &mut Call, stream: Option<u64>) -> Outcome {
    let to = Area { address: call.word(0), pitches: [call.word(1), 0] };
    fill(machine, call, to, call.word(2) as u8, Extent([call.word(3), call.word(4), 1]), stream)
}

fn fill(
    machine: &mut Machine,
    call: &mut Call,
    to: Area,
    byte: u8,
    extent: Extent,
    stream: Option<u64>,
) -> Outcome {
    if extent.bytes() == 0 {
        return Ok(());
    }
    let fill = plan_fill(machine, call, to, extent, vec![byte])?;
    let stream = stream_of(machine, call, stream.unwrap_or(0))?;
    synchronize_implicitly(machine, call);
    machine.submit(call, stream, Command::Fill(fill)).map(drop)
}
