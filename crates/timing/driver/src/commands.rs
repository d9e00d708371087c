//! Turning a command into work for one of the scheduler's engines.

use crate::blocks::Grid;
use crate::{ActiveCall, Driver};
use streamlanes_model::workload::{Command, Request, Work};
use streamlanes_model::{Direction, MemoryKind, OperationId, OperationKind};
use streamlanes_scheduler::{self as scheduler, Share};

/// A tiny memset needs no SM. On an H100 that holds at 4 bytes and not at 64 MB; the limit is assumed.
const INLINE_MEMSET: u64 = 4096;

impl Driver {
    /// Puts the command into its stream.
    pub fn issue(&mut self, call: &mut ActiveCall, command: Command) -> OperationId {
        self.wait_for_launch_queue(call, command.stream);
        self.recording.add_command(&command);
        let latency =
            self.latency_from_device(&command).unwrap_or(self.costs.start_latency(command.in_graph));
        let request = scheduler::Request {
            work: self.measured_work(&command).unwrap_or_else(|| self.engine_work(&command)),
            kind: operation_kind(&command.work),
            stream: command.stream,
            device: command.device,
            after: command.after,
            latency: command.measured.as_ref().map_or(latency, |it| it.latency),
            transit: command.measured.as_ref().map_or(0, |it| it.transit),
            label: command.label,
            thread: call.thread,
            stack: command.stack,
            reads: command.reads,
            writes: command.writes,
        };
        let id = self.scheduler.issue(request);
        call.issued.push(id);
        self.request(call, Request::Issue(id));
        if command.measured.is_some() {
            return id;
        }
        self.wait_as_the_call_does(call, id, &command.work, command.length);
        match command.work {
            Work::Kernel(kernel) => {
                self.grids.insert(id, Grid::new(kernel, command.length, self.profile()));
            }
            // A graph's memory lives on for its next launch.
            Work::Free { buffer } if !command.in_graph => {
                self.frees.insert(id, buffer);
            }
            _ => {}
        }
        id
    }

    /// Its blocks are not placed: what they cost each other is in its length.
    fn measured_work(&self, command: &Command) -> Option<scheduler::Work> {
        let measured = command.measured.as_ref()?;
        let length = command.length?;
        let (upload, share) = match command.work {
            Work::Copy { direction: direction @ (Direction::Upload | Direction::Download), .. } => {
                (Some(direction == Direction::Upload), Share::default())
            }
            Work::Kernel(ref kernel) => (None, Share::new(self.profile(), kernel.blocks(), kernel.shape)),
            Work::Copy { .. } | Work::Memset { .. } => (None, Share::default()),
            _ => return None,
        };
        Some(match upload {
            Some(upload) if measured.holds > 0 => {
                let over_pcie = !measured.was_slowed && !command.work.is_pageable_copy();
                scheduler::Work::Transfer { upload, length, over_pcie }
            }
            _ => scheduler::Work::Measured { upload, length, holds: measured.holds, share },
        })
    }

    fn engine_work(&self, command: &Command) -> scheduler::Work {
        use scheduler::Work::{Fill, HostFunction, Kernel, Nothing, Transfer};
        let costs = &self.costs;
        let stated = command.length;
        match command.work {
            Work::Copy {
                direction: Direction::Download,
                bytes,
                to: MemoryKind::Device | MemoryKind::Managed,
                ..
            } => Transfer {
                upload: false,
                length: stated.unwrap_or_else(|| costs.relay(bytes)),
                over_pcie: true,
            },
            Work::Copy { direction, bytes, .. } => {
                let pageable = command.work.is_pageable_copy();
                let length = stated.unwrap_or_else(|| costs.copy(direction, bytes, pageable));
                match direction {
                    Direction::WithinHost => Nothing,
                    Direction::WithinDevice => Fill { length, needs_sm: true },
                    Direction::Peer { .. } => {
                        Transfer { upload: false, length, over_pcie: costs.peers_use_pcie() }
                    }
                    // A pageable copy leaves the link idle for most of its time.
                    _ => Transfer { upload: direction == Direction::Upload, length, over_pcie: !pageable },
                }
            }
            Work::Migration { direction, bytes, by } => {
                let has_page_faults = self.hardware.has_page_faults();
                let length = stated.unwrap_or_else(|| costs.migration(direction, bytes, by, has_page_faults));
                Transfer { upload: direction == Direction::Upload, length, over_pcie: true }
            }
            Work::Memset { bytes, .. } => Fill {
                length: stated.unwrap_or_else(|| costs.memset(bytes)),
                needs_sm: bytes > INLINE_MEMSET,
            },
            Work::Kernel(ref kernel) => {
                Kernel { blocks: kernel.blocks(), shape: kernel.shape, together: kernel.cooperative }
            }
            Work::HostFunction => HostFunction,
            Work::Record { .. }
            | Work::Wait { .. }
            | Work::Allocate { .. }
            | Work::Free { .. }
            | Work::Marker => Nothing,
        }
    }
}

fn operation_kind(work: &Work) -> OperationKind {
    match *work {
        Work::Copy { direction, bytes, .. } | Work::Migration { direction, bytes, .. } => {
            OperationKind::Copy { direction, bytes, pageable: work.is_pageable_copy() }
        }
        Work::Memset { bytes, .. } => OperationKind::Memset { bytes },
        Work::Kernel(ref kernel) => OperationKind::Kernel {
            grid: kernel.grid,
            block: kernel.block,
            shared_bytes: kernel.shape.shared_bytes,
            waves: Vec::new(),
            account: None,
        },
        Work::Record { event } => OperationKind::Record { event },
        Work::Wait { event, record } => OperationKind::Wait { event, record },
        Work::HostFunction => OperationKind::HostFunction,
        Work::Allocate { buffer } => OperationKind::Allocate { buffer },
        Work::Free { buffer } => OperationKind::Free { buffer },
        Work::Marker => OperationKind::Marker,
    }
}
