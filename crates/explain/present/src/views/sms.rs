//! How full each SM is, and of which kernels.
//!
//! A trace records how many blocks of each kernel were resident, but not where. They are dealt out
//! here to the emptiest SMs, so the totals are exact and the places only plausible.

use crate::views::is_running;
use streamlanes_model::{OperationId, OperationKind, Time, Trace};

/// Blocks of one kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resident {
    pub kernel: OperationId,
    pub blocks: u32,
    /// The part that they fill of the SM, or of the GPU, from 0 to 1.
    pub share: f32,
}

/// The kernels on a GPU, in the order of their starts.
pub fn residents(trace: &Trace, device: u32, now: Time) -> Vec<Resident> {
    let mut found = Vec::new();
    for (kernel, operation) in (0..).zip(&trace.operations) {
        if let OperationKind::Kernel { waves, .. } = &operation.kind
            && is_running(operation, now)
            && operation.engine.is_some_and(|engine| engine.device == device)
            && let Some(wave) = waves.iter().rfind(|wave| wave.start <= now)
            && (now < wave.end || operation.ended.is_none())
        {
            found.push(Resident { kernel, blocks: wave.blocks, share: wave.share });
        }
    }
    found.sort_by_key(|resident| trace.operations[resident.kernel as usize].started);
    found
}

/// What each of `count` SMs holds.
pub fn deal(residents: &[Resident], count: u32) -> Vec<Vec<Resident>> {
    let mut sms: Vec<Vec<Resident>> = vec![Vec::new(); count as usize];
    let load = |sm: &[Resident]| sm.iter().map(|resident| resident.share).sum::<f32>();
    for resident in residents.iter().filter(|resident| resident.blocks > 0 && count > 0) {
        let block_share = resident.share * count as f32 / resident.blocks as f32;
        let mut loads: Vec<f32> = sms.iter().map(|sm| load(sm)).collect();
        let mut dealt = vec![0; sms.len()];
        for _ in 0..resident.blocks {
            let emptiest = (0..loads.len()).min_by(|&a, &b| loads[a].total_cmp(&loads[b])).unwrap_or(0);
            loads[emptiest] += block_share;
            dealt[emptiest] += 1;
        }
        for (sm, blocks) in sms.iter_mut().zip(dealt).filter(|(_, blocks)| *blocks > 0) {
            sm.push(Resident { blocks, share: blocks as f32 * block_share, ..*resident });
        }
    }
    // Kernels that are short of different resources can together fill more than one whole.
    for sm in &mut sms {
        let total = load(sm).max(1.0);
        sm.iter_mut().for_each(|resident| resident.share /= total);
    }
    sms
}
