//! Work from a capture. Its blocks are not placed, but kernels that fill the GPU still take turns.

use crate::scheduler::Timer;
use crate::{Scheduler, Share, Work, blocks_per_sm};
use streamlanes_model::workload::BlockShape;
use streamlanes_model::{Cause, OperationId, OperationKind, Profile, Resource, Wave};

impl Share {
    pub fn new(profile: &Profile, blocks: u64, shape: BlockShape) -> Self {
        let capacity = blocks_per_sm(profile, shape).max(1) * profile.sms;
        Self { blocks: blocks.min(capacity.into()) as u32, capacity }
    }

    pub fn part(self) -> f32 {
        self.blocks as f32 / self.capacity.max(1) as f32
    }
}

impl Scheduler {
    pub(crate) fn dispatch_measured(&mut self, device: usize) {
        let mut index = 0;
        while let Some(&id) = self.devices[device].heads.get(index) {
            let (Work::Measured { length, holds, share, .. }, None) =
                (self.pending[id as usize].work, self.measured_obstacle(device, id))
            else {
                index += 1;
                continue;
            };
            self.start(id);
            self.leave_queue(device, id);
            let start = self.now;
            let end = self.now + length;
            self.set_timer(end, Timer::FillEnds(id));
            if holds > 0 {
                self.devices[device].filled_by = Some(id);
                self.set_timer(start + holds, Timer::MakesRoom { device: device as u32 });
            }
            if let OperationKind::Kernel { waves, .. } = &mut self.operations[id as usize].kind {
                *waves = vec![Wave { start, end, blocks: share.blocks, share: share.part() }];
            }
        }
    }

    pub(crate) fn measured_obstacle(
        &self,
        device: usize,
        id: OperationId,
    ) -> Option<(Cause, Option<OperationId>)> {
        let needs_sm = matches!(self.pending[id as usize].work, Work::Measured { holds: 1.., .. });
        let holder = self.devices[device].filled_by.filter(|_| needs_sm)?;
        Some((Cause::NoRoom(Resource::Blocks), Some(holder)))
    }
}
