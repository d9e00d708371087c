//! What a segment would cost once a real compiler had fused, unrolled and scheduled it.

mod accesses;
mod facts;
mod plan;
mod pressure;
mod price;
mod regions;
mod schedule;

use streamlanes_ir::{Function, Math, Side};
use streamlanes_model::workload::Chain;

use super::lower::Draft;
use super::{Exit, Kind, Loop, Op, Pure, Segment};
use crate::Executable;

pub(crate) use accesses::{WIDEST, piece_of};
pub(crate) use facts::Place;
pub(crate) use plan::{Action, Plan, Round, Site};
pub(crate) use price::STEP;

/// Device costs are kept in parts of this size, as unrolling shares some among many trips.
pub(crate) const FRACTION: u32 = Chain::ONE as u32;
/// A host core retires about this many simple operations in a nanosecond.
pub(crate) const TICKS_PER_NANOSECOND: u64 = 8;

const FUEL_PER_OPERATION: u64 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// On the host, in ticks.
    pub issue: u32,
    /// On the host: the fuel for each [`FRACTION`] ticks hereabouts. It varies, since the interpreter
    /// is slow at simple operations but no slower than a real core at a sine.
    pub fuel_rate: u32,
    /// On the device, for a block that keeps its own clock: the dependent steps, and the waits for
    /// global memory, in [`FRACTION`]s.
    pub steps: u32,
    pub loads: u32,
}

pub(super) fn assign(
    draft: &mut Draft,
    loops: &[Loop],
    executable: &Executable,
    function: &Function,
) -> Plan {
    if function.side == Side::Host {
        for at in 0..draft.segments.len() {
            draft.segments[at].cost.issue = host_ticks(&draft.segments[at], &draft.constants);
        }
        // An inner loop comes after those around it, and so has the last word.
        let whole = 0..=draft.segments.len() - 1;
        for range in std::iter::once(whole).chain(loops.iter().map(|each| each.segments.clone())) {
            let segments = &mut draft.segments[range];
            let ticks: u64 = segments.iter().map(|it| u64::from(it.cost.issue)).sum();
            let fuel: u64 = segments.iter().map(|it| FUEL_PER_OPERATION * it.ops.len() as u64).sum();
            let rate = ((fuel + ticks / 4) * u64::from(FRACTION) / ticks) as u32;
            segments.iter_mut().for_each(|it| it.cost.fuel_rate = rate.clamp(4, 4 * FRACTION));
        }
        return Plan::default();
    }
    let facts = facts::Facts::new(draft, executable, function);
    let regions = regions::cut(&facts, loops);
    let mut plan = Plan::new(&facts, &regions);
    if function.kernel.is_none() {
        plan.save_registers(&facts);
    }
    plan.registers = pressure::estimate(&facts, loops, &plan, function);
    let mut times: Vec<_> = (plan.segments.iter())
        .map(|visit| [visit.cycles / STEP, visit.rounds.iter().map(|round| round.share).sum()])
        .collect();
    // A clock cannot go back, so a loop's head and body are taken together.
    for repeated in regions.iter().filter_map(|region| region.repeated) {
        let head = std::mem::take(&mut times[*repeated.each.segments.start()]);
        times[repeated.body] = [0, 1].map(|at| times[repeated.body][at] + head[at]);
    }
    for (segment, time) in draft.segments.iter_mut().zip(times) {
        [segment.cost.steps, segment.cost.loads] = time.map(|it| (it * f64::from(FRACTION)).round() as u32);
    }
    plan
}

fn host_ticks(segment: &Segment, constants: &[Option<u64>]) -> u32 {
    let ticks = |op: &Op| match op.kind {
        Kind::Pure(Pure::Move) => 0,
        Kind::Pure(Pure::Binary(operator, ty)) if operator.is_division() => {
            if constants[op.arguments[1]].is_some() && !ty.is_float() { 4 } else { 14 }
        }
        Kind::Pure(Pure::Binary(_, ty)) if ty.is_float() => 2,
        Kind::Pure(Pure::Math(function, _)) => 4 * math_instructions(function),
        Kind::Atomic(..) => 40,
        Kind::Copy | Kind::Fill => 4,
        _ => 1,
    };
    let exit = if matches!(segment.exit, Exit::Call { .. }) { 6 } else { 1 };
    segment.ops.iter().map(ticks).sum::<u32>() + exit
}

/// About how many instructions the function takes.
fn math_instructions(function: Math) -> u32 {
    use Math::*;
    match function {
        Abs | Floor | Ceil | Trunc | Rint | Min | Max | CopySign | Fma => 1,
        Round | Exp2 => 4,
        Sqrt | Exp | Exp10 => 8,
        Tanh | Sinh | Cosh | Expm1 | Cbrt | NextAfter | Hypot | Erf => 16,
        Sin | Cos | Log | Log2 | Log10 | Log1p | Asin | Acos | Atan => 25,
        Tan | Atan2 | Asinh | Acosh | Atanh | Erfc | Fmod | Remainder => 35,
        Pow | Tgamma | Lgamma => 70,
    }
}
