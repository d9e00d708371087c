//! Copies and memsets: which engine does them, how long they take, and moving the bytes.

use crate::call::Call;
use crate::commands::{Command, Issued, Place};
use crate::kernel_cost::{MEMORY_EFFICIENCY, transfer_time};
use crate::machine::Machine;
use streamlanes_model::{Direction, Ending, OperationId, OperationKind, PeerLink, Time};
use streamlanes_scheduler::{Request, Work};
use streamlanes_vm::{Fault, FaultKind};

/// How fast the host copies its own memory, in GB/s.
pub const HOST_SPEED: f64 = 10.0;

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
}

#[derive(Clone, Debug)]
pub(crate) struct Copy {
    pub to: Area,
    pub from: Area,
    pub extent: Extent,
    pub to_side: Side,
    pub from_side: Side,
    pub ideal_length: Time,
}

#[derive(Clone, Debug)]
pub(crate) struct Fill {
    pub to: Area,
    pub extent: Extent,
    /// One, two or four bytes, repeated.
    pub pattern: Vec<u8>,
    pub ideal_length: Time,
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

    pub fn rows(self, Extent([_, rows, slices]): Extent) -> impl Iterator<Item = u64> {
        let [row_pitch, slice_pitch] = self.pitches;
        (0..slices).flat_map(move |slice| {
            (0..rows).map(move |row| self.address + slice * slice_pitch + row * row_pitch)
        })
    }
}

impl Machine {
    pub fn peer_speed(&self) -> f64 {
        match self.settings.peer_link {
            PeerLink::Nvlink => self.profile.nvlink_speed,
            PeerLink::Pcie | PeerLink::None => self.profile.upload_speed.min(self.profile.download_speed),
        }
    }

    pub fn enqueue_copy(&mut self, call: &mut Call, mut place: Place, copy: &Copy) -> OperationId {
        let own_device = self.scheduler.stream(place.stream).device;
        let (direction, device) = match (copy.from_side, copy.to_side) {
            (Side::Device(from), Side::Device(to)) if from == to => (Direction::WithinDevice, from),
            (Side::Device(from), Side::Device(to)) if self.cuda.are_peers(from, to) => {
                (Direction::Peer { from, to }, from)
            }
            (Side::Device(from), Side::Device(to)) => {
                let first_hop = Place { after: std::mem::take(&mut place.after), ..place };
                let request = self.copy_request(call, first_hop, copy, Direction::Download, from);
                self.issue(
                    call,
                    Request {
                        writes: Vec::new(),
                        label: format!("{} to the host", request.label),
                        ..request
                    },
                );
                (Direction::Upload, to)
            }
            (Side::Device(from), _) => (Direction::Download, from),
            (_, Side::Device(to)) => (Direction::Upload, to),
            _ => (Direction::WithinHost, own_device),
        };
        let mut request = self.copy_request(call, place, copy, direction, device);
        if direction == Direction::Upload && matches!(copy.from_side, Side::Device(_)) {
            request.reads.clear();
            request.label += " from the host";
        }
        let id = self.issue(call, request);
        self.issued.insert(id, Issued { command: Command::Copy(copy.clone()), staged: None });
        id
    }

    fn copy_request(
        &mut self,
        call: &Call,
        place: Place,
        copy: &Copy,
        direction: Direction,
        device: u32,
    ) -> Request {
        let source = self.buffer_range(copy.from.address, copy.from.span(copy.extent));
        let target = self.buffer_range(copy.to.address, copy.to.span(copy.extent));
        let bytes = copy.extent.bytes();
        let pageable = [copy.from_side, copy.to_side].contains(&Side::Pageable);
        let profile = &self.profile;
        // The host stages a large pageable copy piece by piece, and the engine keeps pace with that.
        let paced = |link: f64, staging: f64, staged: bool| if staged { link.min(staging) } else { link };
        let staged_upload = pageable && bytes > profile.staging_bytes;
        let (verb, named, speed) = match direction {
            Direction::Upload => {
                ("Upload", source, paced(profile.upload_speed, profile.staging_upload_speed, staged_upload))
            }
            Direction::Download => {
                ("Download", target, paced(profile.download_speed, profile.staging_download_speed, pageable))
            }
            Direction::WithinDevice => ("Copy", source, profile.memory_speed * MEMORY_EFFICIENCY / 2.0),
            Direction::WithinHost => ("Copy", source, HOST_SPEED),
            Direction::Peer { .. } => ("Peer copy", source, self.peer_speed()),
        };
        let length = self.length(profile.copy_latency + transfer_time(bytes, speed), copy.ideal_length);
        let work = match direction {
            Direction::WithinHost => Work::Nothing,
            Direction::WithinDevice => Work::Fill { length, needs_room: true },
            Direction::Peer { .. } => Work::Transfer {
                upload: false,
                length,
                over_pcie: self.settings.peer_link != PeerLink::Nvlink,
            },
            // A pageable copy leaves the link idle for most of its time.
            _ => Work::Transfer { upload: direction == Direction::Upload, length, over_pcie: !pageable },
        };
        let request = self.request(
            call,
            place,
            OperationKind::Copy { direction, bytes, pageable },
            self.label(verb, named),
        );
        Request { device, work, reads: Vec::from_iter(source), writes: Vec::from_iter(target), ..request }
    }

    pub fn carry_out_copy(&mut self, copy: &Copy, id: Option<OperationId>) {
        if self.skips_copy(copy) {
            return;
        }
        for (to, from) in copy.to.rows(copy.extent).zip(copy.from.rows(copy.extent)) {
            if let Err(fault) = self.memory.copy(to, from, copy.extent.0[0]) {
                return self.transfer_faulted(&fault, id);
            }
        }
    }

    pub fn carry_out_fill(&mut self, fill: &Fill, id: OperationId) {
        let (width, byte) = (fill.extent.0[0], fill.pattern[0]);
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
                return self.transfer_faulted(&fault, Some(id));
            }
        }
    }

    fn transfer_faulted(&mut self, fault: &Fault, id: Option<OperationId>) {
        self.report_fault(fault, id);
        if fault.kind == FaultKind::MemoryLimit {
            self.end(Ending::Stopped { reason: fault.message.clone() });
        }
    }
}
