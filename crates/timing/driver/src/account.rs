//! Sums what a kernel's blocks did, to say at its end why it took as long as it did.

use crate::Driver;
use streamlanes_cost::{Crowd, Totals};
use streamlanes_model::workload::{BlockShape, Counts, Kernel, Waits, Work};
use streamlanes_model::{OperationId, Profile, Time};
use streamlanes_scheduler::{blocks_per_sm, occupancy};

pub(crate) struct Account {
    shape: BlockShape,
    blocks: u64,
    /// In the first wave.
    pub crowd: Crowd,
    totals: Totals,
    /// Only blocks that ran and never waited for a clock or a flag have these.
    waits: Option<Waits>,
}

impl Account {
    pub fn new(kernel: &Kernel, profile: &Profile) -> Self {
        let blocks = kernel.blocks().max(1);
        let sms = u64::from(profile.sms);
        let on_sm = u64::from(blocks_per_sm(profile, kernel.shape)).clamp(1, blocks.div_ceil(sms));
        let crowd = Crowd { on_sm, on_gpu: blocks.min(on_sm * sms), is_first_wave: true };
        Self { shape: kernel.shape, blocks, crowd, totals: Totals::default(), waits: kernel.waits.clone() }
    }

    pub fn add(&mut self, blocks: u64, counts: Counts, length: Time) {
        let totals = &mut self.totals;
        totals.blocks += blocks as f64;
        totals.counts = totals.counts.zip(counts, |sum, count| sum + count as f64);
        // The latest blocks know it best.
        totals.counts.working_set = counts.working_set;
        totals.lengths += blocks as f64 * length as f64;
        totals.longest = totals.longest.max(length as f64);
    }
}

impl Driver {
    /// Says where the kernel's blocks spent their time, before the last of them is settled.
    pub fn set_waits(&mut self, id: OperationId, waits: Waits) {
        if let Some(Work::Kernel(kernel)) = self.recording.command(id).map(|command| &mut command.work) {
            kernel.waits = Some(waits.clone());
        }
        if let Some(grid) = self.grids.get_mut(&id) {
            grid.account.waits = Some(waits);
        }
    }

    pub(crate) fn close_account(&mut self, id: OperationId, account: Account) {
        let Account { shape, blocks, crowd, totals, waits: Some(waits) } = account else { return };
        if totals.blocks < blocks as f64 || self.costs.ideal_units() {
            return;
        }
        let crowd = Crowd { is_first_wave: blocks == crowd.on_gpu, ..crowd };
        let occupancy = occupancy(self.profile(), shape, blocks);
        let took = self.operation(id).alone;
        let account = self.costs.account(&totals, &waits.chain, &waits.losses, crowd, occupancy, took);
        self.scheduler.set_account(id, account);
    }
}
