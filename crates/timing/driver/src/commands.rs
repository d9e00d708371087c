//! Turning a command into work for one of the scheduler's engines.

use crate::blocks::Grid;
use crate::{ActiveCall, Driver};
use streamlanes_model::workload::{Command, Request, Work};
use streamlanes_model::{Direction, OperationId, OperationKind};
use streamlanes_scheduler as scheduler;

/// A tiny memset needs no SM. On an H100 that holds at 4 bytes and not at 64 MB; the limit is assumed.
const INLINE_MEMSET: u64 = 4096;

impl Driver {
    /// Puts the command into its stream.
    pub fn issue(&mut self, call: &mut ActiveCall, command: Command) -> OperationId {
        self.wait_for_launch_queue(call, command.stream);
        self.recording.add_command(&command);
        let request = scheduler::Request {
            work: self.engine_work(&command),
            kind: operation_kind(&command.work),
            stream: command.stream,
            device: command.device,
            after: command.after,
            latency: self.costs.start_latency(command.in_graph),
            label: command.label,
            thread: call.thread,
            stack: command.stack,
            reads: command.reads,
            writes: command.writes,
        };
        let id = self.scheduler.issue(request);
        call.issued.push(id);
        self.request(call, Request::Issue(id));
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

    fn engine_work(&self, command: &Command) -> scheduler::Work {
        use scheduler::Work::{Fill, HostFunction, Kernel, Nothing, Transfer};
        let (costs, stated) = (&self.costs, command.length);
        match command.work {
            Work::Copy { direction, bytes, .. } => {
                let pageable = command.work.is_pageable_copy();
                let length = stated.unwrap_or_else(|| costs.copy(direction, bytes, pageable));
                match direction {
                    Direction::WithinHost => Nothing,
                    Direction::WithinDevice => Fill { length, needs_room: true },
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
                needs_room: bytes > INLINE_MEMSET,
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
        },
        Work::Record { event } => OperationKind::Record { event },
        Work::Wait { event, record } => OperationKind::Wait { event, record },
        Work::HostFunction => OperationKind::HostFunction,
        Work::Allocate { buffer } => OperationKind::Allocate { buffer },
        Work::Free { buffer } => OperationKind::Free { buffer },
        Work::Marker => OperationKind::Marker,
    }
}
