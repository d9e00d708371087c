//! Some kernels take so many times as long.

use super::{Context, Pattern, is_kernel};
use streamlanes_model::Time;
use streamlanes_model::workload::{Latency, Work, Workload};

/// Nine hours. No scaled length is longer, so that no sum of them overflows.
const LONGEST: f64 = (1u64 << 45) as f64;

pub fn apply(workload: &mut Workload, context: &Context, kernels: &Pattern, factor: f64) -> bool {
    let scaled = |amount: Time| (amount as f64 * factor).round().min(LONGEST) as Time;
    let mut has_changed = false;
    for (id, command) in (0..).zip(&mut workload.commands) {
        if !(is_kernel(command) && context.has(id) && kernels.matches(command)) {
            continue;
        }
        has_changed = true;
        command.length = command.length.map(scaled);
        if let Some(measured) = command.measured.as_mut().filter(|measured| measured.holds > 0) {
            measured.holds = scaled(measured.holds).max(1);
        }
        let Work::Kernel(kernel) = &mut command.work else { continue };
        kernel.waits = None;
        for run in &mut kernel.runs {
            run.counts = run.counts.map(scaled);
            match &mut run.latency {
                Latency::Chain(chain) => *chain = chain.map(scaled),
                Latency::Clocked { length, known_after, .. } => {
                    (*length, *known_after) = (scaled(*length), scaled(*known_after))
                }
            }
        }
    }
    has_changed
}
