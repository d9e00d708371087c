//! Copies and memsets: which way they go, and moving the bytes.

use crate::call::Call;
use crate::commands::{Command, Issued, Place};
use crate::faults::report_fault;
use crate::machine::Machine;
use crate::repeats::{Plan, Reach, key_of};
use std::ops::Range;
use std::rc::Rc;
use streamlanes_model::workload::{self, Work};
use streamlanes_model::{Direction, Ending, MemoryKind, OperationId, Time};
use streamlanes_vm::{Accessor, Fault, FaultKind, Memory};

/// A shorter copy is as quickly made as looked up.
const FEWEST_REPEATED_BYTES: u64 = 1 << 18;

/// A copy between GPUs through the host goes in pieces. All but the last are uploaded while the next is downloaded.
const RELAYED_PIECE: u64 = 256 << 10;

/// The bytes in a row, the rows in a slice, and the slices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent(pub [u64; 3]);

/// One end of a copy. The pitches lead from a row, and from a slice, to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub address: u64,
    pub pitches: [u64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Pageable,
    Pinned,
    Device(u32),
    /// It counts as being on this GPU.
    Managed(u32),
}

impl Side {
    pub fn device(self) -> Option<u32> {
        match self {
            Self::Pageable | Self::Pinned => None,
            Self::Device(device) | Self::Managed(device) => Some(device),
        }
    }

    pub fn memory(self) -> MemoryKind {
        match self {
            Self::Pageable => MemoryKind::Pageable,
            Self::Pinned => MemoryKind::Pinned,
            Self::Device(_) => MemoryKind::Device,
            Self::Managed(_) => MemoryKind::Managed,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Copy {
    pub to: Area,
    pub from: Area,
    pub extent: Extent,
    pub to_side: Side,
    pub from_side: Side,
    pub length: Option<Time>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fill {
    pub to: Area,
    pub extent: Extent,
    /// One, two or four bytes, repeated.
    pub pattern: Vec<u8>,
    pub side: Side,
    pub length: Option<Time>,
}

impl Extent {
    pub fn line(bytes: u64) -> Self {
        Self([bytes, 1, 1])
    }

    pub fn bytes(self) -> u64 {
        self.0.into_iter().fold(1, u64::saturating_mul)
    }
}

impl Area {
    pub fn at(address: u64) -> Self {
        Self { address, pitches: [0, 0] }
    }

    /// From its first byte to its last.
    pub fn span(self, Extent([width, rows, slices]): Extent) -> u64 {
        let steps = [rows, slices].into_iter().zip(self.pitches);
        steps
            .map(|(count, pitch)| count.saturating_sub(1).saturating_mul(pitch))
            .fold(width, u64::saturating_add)
    }

    pub fn range(self, extent: Extent) -> Range<u64> {
        self.address..self.address.saturating_add(self.span(extent))
    }

    pub fn rows(self, Extent([_, rows, slices]): Extent) -> impl Iterator<Item = u64> {
        let [row_pitch, slice_pitch] = self.pitches;
        (0..slices).flat_map(move |slice| {
            (0..rows).map(move |row| self.address + slice * slice_pitch + row * row_pitch)
        })
    }
}

impl Copy {
    pub fn reach(&self) -> Reach {
        Reach::new(vec![self.from.range(self.extent)], vec![self.to.range(self.extent)])
    }
}

impl Machine {
    pub fn carry_out_copy(&mut self, copy: &Copy, id: OperationId) {
        self.checks.iter_mut().for_each(|checks| checks.copied(copy, self.driver.operation(id).stack));
        let Copy { to, from, extent, .. } = *copy;
        // A recording does not carry along which bytes are unknown.
        let may_repeat = self.gpu.repeats_work
            && !self.unknowns.estimated
            && moved_by(copy, &self.memory) >= FEWEST_REPEATED_BYTES
            && !self.memory.watches(&to.range(extent));
        let plan = may_repeat.then(|| {
            let key = key_of(
                [to.address, from.address].into_iter().chain(to.pitches).chain(from.pitches).chain(extent.0),
            );
            self.gpu.recordings.plan(key, &[to.address, from.address], Accessor::Runtime, &self.memory)
        });
        if let Some(Plan::Repeat(recording)) = &plan {
            self.fuel.used += recording.reach.fuel();
            return recording
                .apply(&mut self.memory)
                .unwrap_or_else(|fault| self.transfer_faulted(&fault, id));
        }
        let before = self.fuel.used;
        if self.unknowns.skips_copy(copy, &mut self.memory, &mut self.fuel) {
            return;
        }
        for (to, from) in copy.to.rows(copy.extent).zip(copy.from.rows(copy.extent)) {
            if let Err(fault) = self.memory.copy(to, from, copy.extent.0[0]) {
                return self.transfer_faulted(&fault, id);
            }
        }
        if let Some(Plan::Execute(attempt)) = plan {
            let reach = Rc::new(copy.reach());
            self.gpu.recordings.conclude(attempt, &reach, self.fuel.used - before, Some(()), &self.memory);
        }
    }

    pub fn carry_out_fill(&mut self, fill: &Fill, id: OperationId) {
        self.checks.iter_mut().for_each(|checks| checks.filled(fill.to, fill.extent));
        let width = fill.extent.0[0];
        let byte = fill.pattern[0];
        let is_one_byte = fill.pattern.iter().all(|&other| other == byte);
        let piece = if is_one_byte { Vec::new() } else { fill.pattern.repeat(1024) };
        for to in fill.to.rows(fill.extent) {
            let filled = if is_one_byte {
                self.memory.fill(to, byte, width)
            } else {
                (0..width).step_by(piece.len()).try_for_each(|offset| {
                    self.memory
                        .write(to + offset, &piece[..(width - offset).min(piece.len() as u64) as usize])
                })
            };
            if let Err(fault) = filled {
                return self.transfer_faulted(&fault, id);
            }
        }
    }

    fn transfer_faulted(&mut self, fault: &Fault, id: OperationId) {
        report_fault(self, fault, Some(id));
        if fault.kind == FaultKind::MemoryLimit {
            self.end(Ending::Stopped { reason: fault.message.clone() });
        }
    }
}

pub(crate) fn enqueue_copy(machine: &mut Machine, call: &mut Call, place: Place, copy: &Copy) -> OperationId {
    let planned = match (copy.from_side.device(), copy.to_side.device()) {
        (Some(from), Some(to)) if from == to => {
            plan_hop(machine, call, place, copy, Direction::WithinDevice, from)
        }
        (Some(from), Some(to)) if machine.cuda.are_peers(from, to) => {
            plan_hop(machine, call, place, copy, Direction::Peer { from, to }, from)
        }
        (Some(from), Some(to)) => {
            let mut second =
                plan_hop(machine, call, Place { after: Vec::new(), ..place }, copy, Direction::Upload, to);
            second.reads.clear();
            second.label += " from the host";
            if let Work::Copy { bytes, .. } = &mut second.work
                && *bytes > RELAYED_PIECE
                && !machine.driver.costs().ideal_units()
            {
                *bytes = RELAYED_PIECE;
                second.label += ", last piece";
            }
            let mut first = plan_hop(machine, call, place, copy, Direction::Download, from);
            first.writes.clear();
            first.label += " to the host";
            machine.issue(call, first);
            second
        }
        (Some(from), None) => plan_hop(machine, call, place, copy, Direction::Download, from),
        (None, Some(to)) => plan_hop(machine, call, place, copy, Direction::Upload, to),
        (None, None) => {
            let device = machine.driver.stream(place.stream).device;
            plan_hop(machine, call, place, copy, Direction::WithinHost, device)
        }
    };
    let id = machine.issue(call, planned);
    machine.gpu.in_flight.add_copy(id, copy);
    machine.gpu.issued.insert(id, Issued::new(Command::Copy(copy.clone())));
    id
}

fn plan_hop(
    machine: &Machine,
    call: &Call,
    place: Place,
    copy: &Copy,
    direction: Direction,
    device: u32,
) -> workload::Command {
    let source = machine.buffers.range(copy.from.address, copy.from.span(copy.extent), &machine.memory);
    let target = machine.buffers.range(copy.to.address, copy.to.span(copy.extent), &machine.memory);
    let label = match direction {
        Direction::Upload => machine.label("Upload", source),
        Direction::Download => machine.label("Download", target),
        Direction::WithinDevice | Direction::WithinHost => machine.label("Copy", source),
        Direction::Peer { .. } => machine.label("Peer copy", source),
    };
    let from = copy.from_side.memory();
    let to = copy.to_side.memory();
    let work = Work::Copy { direction, bytes: copy.extent.bytes(), from, to };
    workload::Command {
        device,
        length: copy.length,
        reads: Vec::from_iter(source),
        writes: Vec::from_iter(target),
        ..machine.plan(call, place, work, label)
    }
}

/// About how many bytes have to be moved for it.
pub(crate) fn moved_by(copy: &Copy, memory: &Memory) -> u64 {
    let Extent([width, rows, slices]) = copy.extent;
    let each = memory.moved_bytes(copy.to.address, copy.from.address, width);
    Extent([each, rows, slices]).bytes()
}
