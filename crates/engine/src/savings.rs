//! What the remedy for each overhead would gain, found by timing the run's workload with it.

use streamlanes_analysis::{Advice, Remedy};
use streamlanes_changes::overheads;
use streamlanes_driver::{Hardware, simulate};
use streamlanes_model::workload::Workload;
use streamlanes_model::{Fact, Saving, Settings, Time, Trace};

/// A finished run's workload, and the GPU that it ran on.
pub(crate) struct Savings {
    workload: Workload,
    hardware: Hardware,
}

impl Savings {
    pub fn new(workload: Option<Workload>, settings: &Settings) -> Option<Self> {
        let workload = workload.filter(|workload| !workload.ideal_units)?;
        Some(Self { workload, hardware: Hardware::new(settings.profile()?, settings) })
    }

    pub fn into_workload(self) -> Workload {
        self.workload
    }

    pub fn add_to_findings(&self, trace: &mut Trace) {
        for finding in &mut trace.findings {
            if let Fact::PoolRelease { saving, .. } = &mut finding.fact {
                *saving = self.compare(overheads::keep_pool_memory, Trace::total);
            }
        }
    }

    pub fn add_to_advice(&self, all: &mut [Advice]) {
        for advice in all.iter_mut().filter(|advice| overheads::is_overhead(advice.remedy)) {
            let measure = |trace: &Trace| match advice.remedy {
                Remedy::ShorterBlocks => time_to_finish(trace, advice),
                _ => trace.total(),
            };
            advice.saving =
                self.compare(|workload| overheads::mend(workload, advice, &self.hardware.profile), measure);
        }
    }

    /// Both are simulated, since a replay turns polls into waits.
    fn compare(
        &self,
        change: impl FnOnce(&mut Workload),
        measure: impl Fn(&Trace) -> Time,
    ) -> Option<Saving> {
        let mut changed = self.workload.clone();
        change(&mut changed);
        let time = |workload| simulate(workload, self.hardware.clone()).ok().map(|trace| measure(&trace));
        Some(Saving { before: time(&self.workload)?, after: time(&changed)? })
    }
}

pub(crate) fn has_overhead(trace: &Trace, advice: &[Advice]) -> bool {
    advice.iter().any(|advice| overheads::is_overhead(advice.remedy))
        || trace.findings.iter().any(|finding| matches!(finding.fact, Fact::PoolRelease { .. }))
}

/// Of the work that the advice says was held up: from being ready to having ended.
fn time_to_finish(trace: &Trace, advice: &Advice) -> Time {
    let held = overheads::operations(&advice.victims).filter_map(|id| trace.operations.get(id as usize));
    held.filter_map(|operation| operation.ended?.checked_sub(operation.ready?)).sum()
}
