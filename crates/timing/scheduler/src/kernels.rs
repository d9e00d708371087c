//! The block scheduler. Only the first kernel of the most urgent priority may place blocks.

use crate::residency::{Amounts, Sms};
use crate::scheduler::Timer;
use crate::throughput::Unit;
use crate::{Notice, Scheduler, Work};
use std::collections::BTreeMap;
use std::ops::Range;
use streamlanes_cost::{BlockCost, SHARED_UNITS};
use streamlanes_model::workload::BlockShape;
use streamlanes_model::{Cause, KernelAccount, Operation, OperationId, OperationKind, Profile, Time, Wave};

/// Past this many waves, a kernel's changes in residency are no longer told apart.
const DETAILED_WAVES: usize = 48;

pub(crate) struct Compute {
    sms: Sms,
    sm_units: Vec<Unit>,
    shared_units: [Unit; SHARED_UNITS],
    /// Kernels and fills that have started and not ended. A fill has no state.
    running: BTreeMap<OperationId, Option<Kernel>>,
    /// Blocks whose end is known, found through a timer; `spare` lists the unused entries.
    ending: Vec<(OperationId, Vec<u16>)>,
    spare: Vec<usize>,
}

struct Kernel {
    block: Amounts,
    /// How many of its blocks the empty GPU holds.
    capacity: u64,
    unplaced: Range<u64>,
    resident: u32,
    /// When `resident` last changed.
    changed: Time,
    /// Placed blocks whose end is not known yet, by the first block of each batch.
    batches: BTreeMap<u64, Batch>,
    /// The sum, and the most, of its blocks' times if they competed for nothing.
    block_time: f64,
    longest_block: Time,
    /// The work that it gave the SMs, then each shared unit.
    work: [f64; 1 + SHARED_UNITS],
}

struct Batch {
    start: Time,
    sms: Vec<u16>,
    unfinished: u64,
}

impl Compute {
    pub fn new(profile: &Profile) -> Self {
        Self {
            sms: Sms::new(profile),
            sm_units: vec![Unit::default(); profile.sms as usize],
            shared_units: Default::default(),
            running: BTreeMap::new(),
            ending: Vec::new(),
            spare: Vec::new(),
        }
    }

    fn kernels(&self) -> impl Iterator<Item = (OperationId, &Kernel)> {
        self.running.iter().filter_map(|(&id, kernel)| Some((id, kernel.as_ref()?)))
    }

    pub fn ending_groups(&self) -> usize {
        self.ending.len() - self.spare.len()
    }

    pub fn add_open_waves(&self, operations: &mut [Operation], now: Time) {
        self.kernels().for_each(|(id, kernel)| kernel.add_wave(&mut operations[id as usize], now));
    }

    /// When blocks on these SMs end, given what else is resident.
    fn end_of(&mut self, start: Time, sms: &[u16], warps: u32, cost: BlockCost) -> Time {
        let mut end: f64 = 0.0;
        if cost.sm > 0.0 {
            let mut counts = vec![0u32; self.sm_units.len()];
            for &sm in sms {
                counts[sm as usize] += 1;
            }
            for (sm, blocks) in (0..).zip(counts).filter(|&(_, blocks)| blocks > 0) {
                let share = f64::from(warps) * f64::from(blocks) / f64::from(self.sms.resident_warps(sm));
                let work = cost.sm * f64::from(blocks) / sms.len() as f64;
                end = end.max(self.sm_units[sm as usize].serve(start, work, share));
            }
        }
        let all_warps: u32 = self.kernels().map(|(_, kernel)| kernel.resident * kernel.block.warps()).sum();
        let share = f64::from(warps) * sms.len() as f64 / f64::from(all_warps);
        for (unit, work) in self.shared_units.iter_mut().zip(cost.shared) {
            end = end.max(unit.serve(start, work, share));
        }
        cost.earliest_end.max(end as Time)
    }
}

impl Kernel {
    /// Records the blocks that have been resident since the last change.
    fn add_wave(&self, operation: &mut Operation, now: Time) {
        let OperationKind::Kernel { waves, .. } = &mut operation.kind else { return };
        let crowded = waves.len() >= DETAILED_WAVES;
        match waves.last_mut() {
            _ if self.resident == 0 || self.changed == now => {}
            Some(last) if last.end == self.changed && (last.blocks == self.resident || crowded) => {
                last.end = now
            }
            _ => {
                let share = self.resident as f32 / self.capacity as f32;
                waves.push(Wave { start: self.changed, end: now, blocks: self.resident, share });
            }
        }
    }

    fn set_resident(&mut self, resident: u32, operation: &mut Operation, now: Time) {
        self.add_wave(operation, now);
        self.resident = resident;
        self.changed = now;
    }

    /// Its length with the GPU to itself: whole waves of average blocks, or its busiest unit.
    fn alone(&self, sms: u32) -> Time {
        let blocks = self.unplaced.end.max(1);
        let waves = blocks.div_ceil(self.capacity) as f64 * self.block_time / blocks as f64;
        let on_sms = self.work[0] / blocks as f64 * blocks.div_ceil(u64::from(sms)) as f64;
        let longest = self.work[1..].iter().fold(waves.max(on_sms), |a, &b| a.max(b));
        self.longest_block.max(longest.round() as Time)
    }
}

impl Scheduler {
    /// Says what resident blocks cost, and so when they leave.
    pub fn finish_blocks(&mut self, id: OperationId, mut blocks: Range<u64>, cost: BlockCost) {
        let device = self.pending[id as usize].device;
        let count = (blocks.end - blocks.start) as f64;
        while !blocks.is_empty() {
            let compute = &mut self.devices[device as usize].compute;
            let Some(Some(kernel)) = compute.running.get_mut(&id) else { return };
            let Some((&first, batch)) = kernel.batches.range_mut(..=blocks.start).next_back() else { return };
            let from = (blocks.start - first) as usize;
            let to = (blocks.end - first).min(batch.sms.len() as u64) as usize;
            let start = batch.start;
            let sms = batch.sms[from..to].to_vec();
            blocks.start += sms.len() as u64;
            batch.unfinished -= sms.len() as u64;
            if batch.unfinished == 0 {
                kernel.batches.remove(&first);
            }

            let part = sms.len() as f64 / count;
            let cost = BlockCost { sm: cost.sm * part, shared: cost.shared.map(|work| work * part), ..cost };
            let length = cost.earliest_end.saturating_sub(start);
            kernel.block_time += length as f64 * sms.len() as f64;
            kernel.longest_block = kernel.longest_block.max(length);
            let work = [cost.sm].into_iter().chain(cost.shared);
            kernel.work.iter_mut().zip(work).for_each(|(sum, work)| *sum += work);

            let warps = kernel.block.warps();
            let end = compute.end_of(start, &sms, warps, cost).max(self.now);
            let group = compute.spare.pop().unwrap_or_else(|| {
                compute.ending.push(Default::default());
                compute.ending.len() - 1
            });
            compute.ending[group] = (id, sms);
            self.set_timer(end, Timer::BlocksEnd { device, group });
        }
    }

    pub fn set_account(&mut self, id: OperationId, given: KernelAccount) {
        if let OperationKind::Kernel { account, .. } = &mut self.operations[id as usize].kind {
            *account = Some(Box::new(given));
        }
    }

    /// After a fault: the kernel places no more blocks.
    pub fn abandon_blocks(&mut self, id: OperationId) {
        let device = self.pending[id as usize].device as usize;
        if let Some(Some(kernel)) = self.devices[device].compute.running.get_mut(&id)
            && !kernel.unplaced.is_empty()
        {
            kernel.unplaced.end = kernel.unplaced.start;
            self.leave_queue(device, id);
        }
    }

    pub(crate) fn release_blocks(&mut self, device: u32, group: usize) {
        let compute = &mut self.devices[device as usize].compute;
        let (id, sms) = std::mem::take(&mut compute.ending[group]);
        compute.spare.push(group);
        let Some(Some(kernel)) = compute.running.get_mut(&id) else { return };
        let operation = &mut self.operations[id as usize];
        compute.sms.release(kernel.block, &sms);
        kernel.set_resident(kernel.resident - sms.len() as u32, operation, self.now);
        if kernel.resident == 0 && kernel.unplaced.is_empty() {
            let took = self.now - operation.started.unwrap_or(self.now);
            operation.alone = kernel.alone(self.config.profile.sms).min(took);
            self.retire_kernel(id);
        }
    }

    pub(crate) fn retire_kernel(&mut self, id: OperationId) {
        self.devices[self.pending[id as usize].device as usize].compute.running.remove(&id);
        self.end(id);
    }

    pub(crate) fn dispatch_kernels(&mut self, device: usize) {
        while let Some(id) = self.first_kernel(device)
            && self.lack_of_resources(device, id).is_none()
        {
            if self.operation(id).started.is_none() {
                self.start_kernel(device, id);
            }
            let compute = &mut self.devices[device].compute;
            if let Some(Some(kernel)) = compute.running.get_mut(&id) {
                let sms = compute.sms.place(kernel.block, kernel.unplaced.end - kernel.unplaced.start);
                let placed = kernel.unplaced.start..kernel.unplaced.start + sms.len() as u64;
                kernel.set_resident(
                    kernel.resident + sms.len() as u32,
                    &mut self.operations[id as usize],
                    self.now,
                );
                kernel
                    .batches
                    .insert(placed.start, Batch { start: self.now, unfinished: sms.len() as u64, sms });
                kernel.unplaced.start = placed.end;
                self.notices.push_back(Notice::Blocks(id, placed));
                if !kernel.unplaced.is_empty() {
                    return;
                }
            }
            self.leave_queue(device, id);
        }
    }

    fn start_kernel(&mut self, device: usize, id: OperationId) {
        self.start(id);
        let kernel = match self.pending[id as usize].work {
            Work::Kernel { blocks, shape, .. } => {
                let block = Amounts::of_block(&self.config.profile, shape);
                Some(Kernel {
                    block,
                    capacity: self.devices[device].compute.sms.capacity(block),
                    unplaced: 0..blocks,
                    resident: 0,
                    changed: self.now,
                    batches: BTreeMap::new(),
                    block_time: 0.0,
                    longest_block: 0,
                    work: Default::default(),
                })
            }
            _ => {
                self.set_timer(self.now + self.operation(id).alone, Timer::FillEnds(id));
                None
            }
        };
        self.devices[device].compute.running.insert(id, kernel);
    }

    /// The one kernel that may place blocks. At the limit on resident kernels, one that has started
    /// goes on, or nothing would ever end to make way for a more urgent one.
    fn first_kernel(&self, device: usize) -> Option<OperationId> {
        let state = &self.devices[device];
        let at_limit = state.compute.running.len() >= self.config.profile.resident_kernels as usize;
        let is_candidate = |&id: &OperationId| match self.pending[id as usize].work {
            Work::Kernel { .. } | Work::Fill { .. } => !at_limit || self.operation(id).started.is_some(),
            _ => false,
        };
        state.heads.iter().copied().filter(is_candidate).min_by_key(|&id| self.priority_of(id))
    }

    fn lack_of_resources(&self, device: usize, id: OperationId) -> Option<(Cause, Option<OperationId>)> {
        let (blocks, shape) = match self.pending[id as usize].work {
            Work::Kernel { blocks, shape, together } => (if together { blocks } else { 1 }, shape),
            Work::Fill { needs_sm: true, .. } => (1, BlockShape { threads: 32, ..BlockShape::default() }),
            _ => return None,
        };
        let compute = &self.devices[device].compute;
        let block = Amounts::of_block(&self.config.profile, shape);
        if compute.sms.can_place(block, blocks) {
            return None;
        }
        let largest =
            compute.kernels().max_by_key(|(_, kernel)| u64::from(kernel.resident) * 1024 / kernel.capacity);
        Some((Cause::NoRoom(compute.sms.scarcest(block)), largest.map(|(id, _)| id)))
    }

    /// What keeps a kernel from starting, apart from its hardware queue.
    pub(crate) fn compute_obstacle(
        &self,
        device: usize,
        id: OperationId,
    ) -> Option<(Cause, Option<OperationId>)> {
        let running = &self.devices[device].compute.running;
        let limit = self.config.profile.resident_kernels as usize;
        if running.len() >= limit {
            let cause = if limit == 1 { Cause::EngineBusy } else { Cause::KernelLimit };
            return Some((cause, running.keys().next().copied()));
        }
        let ahead = self.first_kernel(device).filter(|&first| first != id);
        match ahead {
            Some(first) if self.priority_of(first) < self.priority_of(id) => {
                Some((Cause::Priority, Some(first)))
            }
            _ => {
                self.lack_of_resources(device, id).or(ahead.map(|first| (Cause::EarlierKernel, Some(first))))
            }
        }
    }
}
