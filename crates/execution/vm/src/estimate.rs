//! Estimates a long counted loop: runs a few stretches of its trips, skips those between them, and
//! charges the skipped ones at the rate of their neighbours.

use streamlanes_ir::eval;

use crate::Executable;
use crate::code::{Bound, Counted, Register};

/// A loop is skipped in about this many leaps.
const LEAPS: u64 = 8;
/// One stretch may use this part of the allowance.
const STRETCHES_PER_ALLOWANCE: u64 = 64;
/// The trips left to run after a leap, as the bound's registers may be one trip behind.
const MARGIN: u64 = 2;

/// The fuel that a kernel or a loop may need and still be run in full. It shrinks as an estimate
/// goes on, so that one with many heavy parts still ends soon.
pub(crate) fn allowance(executable: &Executable) -> u64 {
    const FIRST: u64 = 40_000_000;
    const LEAST: u64 = 100_000;
    const HALVED_AFTER: u64 = 50_000_000;
    (FIRST >> (executable.estimating_fuel.get() / HALVED_AFTER).min(63)).max(LEAST)
}

/// `value * numerator / denominator`, without overflow on the way.
pub(crate) fn scale(value: u64, numerator: u64, denominator: u64) -> u64 {
    if numerator == denominator {
        return value;
    }
    let exact = u128::from(value) * u128::from(numerator) / u128::from(denominator.max(1));
    exact.min(1 << 60) as u64
}

/// A host thread, or lanes that run together, at the head of a loop.
pub(crate) trait LoopRunner {
    /// The time and counts so far.
    type Tally;

    fn tally(&self) -> Self::Tally;
    /// Adds `trips / measured` of what has been tallied since `earlier`.
    fn extrapolate(&mut self, earlier: &Self::Tally, trips: u64, measured: u64);
    /// The fuel used so far.
    fn work(&self) -> u64;
    /// Changes when something happens that must not be skipped, or the lanes are no longer the same.
    fn disturbances(&self) -> u64;
    /// The lanes that run, in order.
    fn lanes(&self) -> impl Iterator<Item = usize>;
    fn register(&self, register: Register, lane: usize) -> u64;
    fn increase(&mut self, register: Register, ty: streamlanes_ir::Type, by: u64);
}

/// The loops being sampled, by call and loop number.
pub(crate) struct Sampler<T> {
    stretches: Vec<((usize, usize), Stretch<T>)>,
}

/// The state at the start of the trips that are being measured.
struct Stretch<T> {
    tally: T,
    work: u64,
    disturbances: u64,
    /// The linear registers, in the first lane and then in the last.
    values: Vec<u64>,
    /// For each bound, the distance between its sides in the first lane.
    gaps: Vec<i128>,
    plan: Option<Plan>,
}

struct Plan {
    /// What one trip adds to each value and each gap.
    steps: Vec<u64>,
    closing: Vec<i128>,
    stretch: u64,
    leap: u64,
    /// Skipped trips that are yet to be charged, at the rate of the stretch after them.
    owed: u64,
}

impl<T> Default for Sampler<T> {
    fn default() -> Self {
        Self { stretches: Vec::new() }
    }
}

impl<T> Sampler<T> {
    /// Looks at a loop between two trips, and perhaps skips some. Gives the trips until the next
    /// look, if that matters, and whether any were skipped.
    pub fn look<L: LoopRunner<Tally = T>>(
        &mut self,
        runner: &mut L,
        key: (usize, usize),
        counted: &Counted,
        allowance: u64,
    ) -> (Option<u32>, bool) {
        let found = self.stretches.iter().position(|(known, _)| *known == key);
        let Some((_, earlier)) = found.map(|index| self.stretches.swap_remove(index)) else {
            self.stretches.push((key, Stretch::begin(runner, counted, None)));
            return (Some(1), false);
        };
        let now = Stretch::begin(runner, counted, None);
        if now.disturbances != earlier.disturbances {
            return (None, false);
        }
        let (plan, skipped) = match earlier.plan {
            None => (Plan::new(runner, counted, &earlier, &now, allowance), false),
            Some(_) => leap(runner, counted, earlier, &now),
        };
        let trips = plan.as_ref().map(|plan| plan.stretch as u32);
        if plan.is_some() {
            self.stretches.push((key, Stretch::begin(runner, counted, plan)));
        }
        (trips, skipped)
    }
}

impl<T> Stretch<T> {
    fn begin<L: LoopRunner<Tally = T>>(runner: &L, counted: &Counted, plan: Option<Plan>) -> Self {
        let ends = [runner.lanes().next(), runner.lanes().last()].map(Option::unwrap_or_default);
        let values = |lane| counted.linear.iter().map(move |&(register, _)| runner.register(register, lane));
        Self {
            tally: runner.tally(),
            work: runner.work(),
            disturbances: runner.disturbances(),
            values: ends.into_iter().flat_map(values).collect(),
            gaps: counted.bounds.iter().map(|bound| gap(runner, bound, ends[0])).collect(),
            plan,
        }
    }

    fn growth_since(&self, earlier: &Self, counted: &Counted) -> Vec<u64> {
        let pairs = self.values.iter().zip(&earlier.values).zip(counted.linear.iter().cycle());
        pairs.map(|((now, before), &(_, ty))| eval::wrap(ty, now.wrapping_sub(*before))).collect()
    }
}

impl Plan {
    /// `earlier` and `now` are one trip apart.
    fn new<L: LoopRunner>(
        runner: &L,
        counted: &Counted,
        earlier: &Stretch<L::Tally>,
        now: &Stretch<L::Tally>,
        allowance: u64,
    ) -> Option<Self> {
        let steps = now.growth_since(earlier, counted);
        let (first_lane, last_lane) = steps.split_at(counted.linear.len());
        let closing: Vec<_> = now.gaps.iter().zip(&earlier.gaps).map(|(now, before)| now - before).collect();
        let left = trips_left(runner, counted, &closing)?;
        let work = (now.work - earlier.work).max(1);
        let stretch = (allowance / STRETCHES_PER_ALLOWANCE / work).clamp(1, 1 << 20);
        let worthwhile = left.saturating_mul(work) > allowance && left > 2 * (stretch + MARGIN);
        // The leaps end with a last stretch still to run.
        let leap = (left.saturating_sub(stretch + MARGIN) / LEAPS).saturating_sub(stretch).max(2 * stretch);
        (worthwhile && first_lane == last_lane).then_some(Self { steps, closing, stretch, leap, owed: 0 })
    }
}

/// Charges and skips after a stretch. Gives the plan if it goes on, and whether trips were skipped.
fn leap<L: LoopRunner>(
    runner: &mut L,
    counted: &Counted,
    earlier: Stretch<L::Tally>,
    now: &Stretch<L::Tally>,
) -> (Option<Plan>, bool) {
    let growth = now.growth_since(&earlier, counted);
    let Some(mut plan) = earlier.plan else { return (None, false) };
    let expected = plan.steps.iter().zip(counted.linear.iter().cycle());
    let expected = expected.map(|(step, &(_, ty))| eval::wrap(ty, step.wrapping_mul(plan.stretch)));
    let gaps =
        earlier.gaps.iter().zip(&plan.closing).map(|(gap, closing)| gap + closing * i128::from(plan.stretch));
    // Otherwise the loop was left and entered again, or is not as regular as it looked.
    if !expected.eq(growth) || !gaps.eq(now.gaps.iter().copied()) {
        return (None, false);
    }
    let left = trips_left(runner, counted, &plan.closing).unwrap_or(0);
    let trips = plan.leap.min(left.saturating_sub(plan.stretch + MARGIN));
    runner.extrapolate(&earlier.tally, plan.owed + trips.div_ceil(2), plan.stretch);
    plan.owed = trips / 2;
    for (&(register, ty), step) in counted.linear.iter().zip(&plan.steps) {
        runner.increase(register, ty, eval::wrap(ty, step.wrapping_mul(trips)));
    }
    ((trips > 0).then_some(plan), trips > 0)
}

fn gap(runner: &impl LoopRunner, bound: &Bound, lane: usize) -> i128 {
    let [a, b] = bound.sides.map(|side| match runner.register(side, lane) {
        bits if bound.signed => i128::from(eval::signed(bound.ty, bits)),
        bits => i128::from(bits),
    });
    b - a
}

/// The trips until the sides of some bound meet in some lane, if they ever do.
fn trips_left(runner: &impl LoopRunner, counted: &Counted, closing: &[i128]) -> Option<u64> {
    let moving = counted.bounds.iter().zip(closing).filter(|(_, closing)| **closing != 0);
    let trips = moving.filter_map(|(bound, &closing)| {
        let gaps = runner.lanes().map(|lane| gap(runner, bound, lane) * -closing.signum());
        Some(gaps.min()?.max(0) / closing.abs())
    });
    trips.min().map(|trips| trips as u64)
}
