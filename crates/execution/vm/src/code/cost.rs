//! What a segment would cost once a real compiler had fused, unrolled and scheduled it.

use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::{BinaryOp, Collective, Effect, Math, Side, Type, UnaryOp};
use streamlanes_model::workload::Chain;

use super::lower::Draft;
use super::{Exit, FRAME, Kind, Loop, Op, Pure, Register, Segment, ZERO};
use crate::Executable;

/// Device costs are kept in parts of this size, as unrolling shares some among many trips.
pub(crate) const FRACTION: u32 = Chain::ONE as u32;
/// A host core retires about this many simple operations in a nanosecond.
pub(crate) const TICKS_PER_NANOSECOND: u64 = 8;

const FUEL_PER_OPERATION: u64 = 3;

/// The trips that share one test and one update of the counters in an unrolled loop.
const UNROLLED: u32 = 8;
/// The trips whose independent work is in flight together.
const OVERLAPPED: u32 = 4;
/// About how many dependent arithmetic steps a load from global memory is worth. This only picks
/// the longest path; a GPU gives the real latencies.
const STEPS_PER_LOAD: u32 = 100;
const SHARED_STEPS: u32 = 6;

/// On the device, in [`FRACTION`]s for one warp.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// Instructions on the device; ticks on the host.
    pub issue: u32,
    pub double: u32,
    pub special: u32,
    pub path: Path,
    /// On the host: the fuel for each [`FRACTION`] ticks hereabouts. It varies, since the interpreter
    /// is slow at simple operations but no slower than a real core at a sine.
    pub fuel_rate: u32,
}

impl Cost {
    pub fn add_instructions(&mut self, other: &Self) {
        self.issue += other.issue;
        self.double += other.double;
        self.special += other.special;
    }
}

/// A chain of dependent operations.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Path {
    pub steps: u32,
    pub loads: u32,
}

impl Path {
    fn longer(self, other: Self) -> Self {
        let length = |path: Self| u64::from(path.steps) + u64::from(path.loads * STEPS_PER_LOAD);
        if length(other) > length(self) { other } else { self }
    }

    fn then(self, other: Self) -> Self {
        Self { steps: self.steps + other.steps, loads: self.loads + other.loads }
    }
}

pub(super) fn assign(draft: &mut Draft, loops: &[Loop], executable: &Executable, side: Side) {
    if side == Side::Host {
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
        return;
    }
    let on_chip = on_chip_pointers(draft, executable);
    let mut enclosing = vec![None; draft.segments.len()];
    for each in loops.iter().filter(|each| each.innermost && each.counted.is_some()) {
        let body = &draft.segments[each.segments.clone()];
        let ops = || body.iter().flat_map(|segment| &segment.ops);
        let plain = |op: &Op| !matches!(op.kind, Kind::Collective(_) | Kind::Effect(_));
        if ops().all(plain) && !each.may_wait {
            // A load cannot move above an earlier trip's store to memory that may be the same.
            let stores =
                ops().any(|op| matches!(op.kind, Kind::Store(_)) && !on_chip.contains(&op.arguments[0]));
            enclosing[each.segments.clone()].fill(Some((each, !stores)));
        }
    }
    for (at, enclosing) in enclosing.into_iter().enumerate() {
        draft.segments[at].cost = device_cost(draft, &draft.segments[at], enclosing, &on_chip);
    }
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

/// The registers that point into shared or local memory, as far as this function shows.
fn on_chip_pointers(draft: &Draft, executable: &Executable) -> FxHashSet<Register> {
    let shared = |register: &Register| draft.constants[*register].is_some_and(|it| executable.is_shared(it));
    let mut pointers: FxHashSet<_> = (0..draft.types.len()).filter(shared).chain([FRAME]).collect();
    for op in draft.segments.iter().flat_map(|segment| &segment.ops) {
        let offsets =
            matches!(op.kind, Kind::Pure(Pure::Move | Pure::Select | Pure::Binary(BinaryOp::Add, _)));
        if offsets && op.arguments.iter().any(|argument| pointers.contains(argument)) {
            pointers.insert(op.result);
        }
    }
    pointers
}

/// `unrolled` is the enclosing loop if a compiler would unroll it, and whether its loads overlap.
fn device_cost(
    draft: &Draft,
    segment: &Segment,
    unrolled: Option<(&Loop, bool)>,
    on_chip: &FxHashSet<Register>,
) -> Cost {
    let counted = unrolled.and_then(|(each, _)| each.counted.as_ref());
    let counts_trips = |op: &Op| {
        counted.is_some_and(|counted| {
            counted.linear.iter().any(|&(register, _)| register == op.result)
                || counted.bounds.iter().any(|bound| bound.sides == op.arguments[..2])
        })
    };
    let written: FxHashSet<_> = segment.ops.iter().map(|op| op.result).collect();
    let mut products = FxHashSet::default();
    // For each register, the longest path to it, and the longest that starts in the previous trip.
    let mut paths = FxHashMap::<Register, (Path, Option<Path>)>::default();
    let (mut cost, mut carried) = (Cost::default(), FxHashSet::default());
    for op in &segment.ops {
        let mut own = op_cost(op, draft, on_chip);
        if let Kind::Pure(Pure::Binary(BinaryOp::Add | BinaryOp::Subtract, _)) = op.kind
            && op.arguments.iter().any(|argument| products.remove(argument))
        {
            own = Cost::default();
        }
        if matches!(op.kind, Kind::Pure(Pure::Binary(BinaryOp::Multiply | BinaryOp::ShiftLeft, _))) {
            products.insert(op.result);
        }
        if counts_trips(op) {
            own = Cost { issue: own.issue / UNROLLED, ..Cost::default() };
        }
        let (mut longest, mut recurring) = (Path::default(), None::<Path>);
        for &argument in op.arguments.iter().filter(|&&argument| argument != ZERO) {
            let is_counter = counted.is_some_and(|it| it.linear.iter().any(|linear| linear.0 == argument));
            let (path, from_before) = paths.get(&argument).copied().unwrap_or_else(|| {
                let recurs = written.contains(&argument) && !is_counter;
                carried.extend(recurs.then_some(argument));
                (Path::default(), recurs.then(Path::default))
            });
            longest = longest.longer(path);
            recurring = from_before.map(|path| path.longer(recurring.unwrap_or_default())).or(recurring);
        }
        // A fused addition still takes a step, if only its addend comes from the previous trip.
        let step = Path { steps: FRACTION, loads: 0 };
        paths.insert(op.result, (longest.then(own.path), recurring.map(|it| it.then(own.path).longer(step))));
        cost.path = cost.path.longer(longest.then(own.path));
        cost.add_instructions(&own);
    }
    let (exit, steps) = match (&segment.exit, unrolled) {
        (Exit::Jump(_), _) => (0, 0),
        (Exit::Call { .. }, _) => (2 * FRACTION, 2 * FRACTION),
        (_, Some(_)) => (FRACTION / UNROLLED, 0),
        (_, None) => (FRACTION, 2 * FRACTION),
    };
    cost.issue += exit;
    cost.path.steps += steps;
    if let Some((_, loads_overlap)) = unrolled {
        let loads = cost.path.loads / if loads_overlap { OVERLAPPED } else { 1 };
        let recurrences = carried.iter().filter_map(|register| paths.get(register)?.1);
        let path = Path { steps: cost.path.steps / OVERLAPPED, loads };
        cost.path = recurrences
            .fold(path, |path, it| Path { steps: path.steps.max(it.steps), loads: path.loads.max(it.loads) });
    }
    cost
}

fn op_cost(op: &Op, draft: &Draft, on_chip: &FxHashSet<Register>) -> Cost {
    let cost = |issue: u32, steps: u32| Cost {
        issue: issue * FRACTION,
        path: Path { steps: steps * FRACTION, loads: 0 },
        ..Cost::default()
    };
    let arithmetic = |ty: Type, issue: u32, special: u32| match ty {
        Type::F64 => Cost { double: issue * FRACTION, ..cost(issue, issue + issue.div_ceil(2)) },
        _ => Cost { special: special * FRACTION, ..cost(issue, issue.div_ceil(2) + 4 * special) },
    };
    let from_memory = |issue| Cost { path: Path { steps: 0, loads: FRACTION }, ..cost(issue, 0) };
    match op.kind {
        Kind::Pure(Pure::Move | Pure::Unary(UnaryOp::Negate, ..) | Pure::Math(Math::Abs, _))
        | Kind::Global(_) => cost(0, 0),
        Kind::Pure(Pure::Binary(operator, ty)) if operator.is_division() => {
            match (ty, draft.constants[op.arguments[1]]) {
                (Type::F32 | Type::F64, _) => arithmetic(ty, 9, 1),
                (_, Some(divisor)) if divisor.is_power_of_two() => cost(2, 2),
                (_, Some(_)) => cost(ty.size(), 4),
                (_, None) => arithmetic(ty, 5 * ty.size(), 2),
            }
        }
        Kind::Pure(Pure::Binary(_, ty)) => arithmetic(ty, 1, 0),
        Kind::Pure(Pure::Unary(_, from, to)) if from != to && (from.is_float() || to.is_float()) => {
            arithmetic(Type::F32, 1, 1)
        }
        Kind::Pure(Pure::Math(function, ty)) => {
            let single = math_instructions(function);
            let special = single > 1 && !matches!(function, Math::Sin | Math::Cos);
            let issue = if ty == Type::F64 && single > 1 { single + 12 } else { single };
            arithmetic(ty, issue, special.into())
        }
        Kind::Load(_) | Kind::Atomic(..) if op.result != ZERO && on_chip.contains(&op.arguments[0]) => {
            cost(1, SHARED_STEPS)
        }
        Kind::Load(_) | Kind::Atomic(..) if op.result != ZERO => from_memory(1),
        Kind::Copy if !on_chip.contains(&op.arguments[1]) => from_memory(2),
        Kind::Collective(Collective::Shuffle | Collective::SyncThreads | Collective::SyncThreadsCount) => {
            cost(2, SHARED_STEPS)
        }
        Kind::Collective(Collective::SyncGrid) | Kind::Effect(Effect::DeviceMalloc | Effect::DeviceFree) => {
            Cost { path: Path { steps: 0, loads: 4 * FRACTION }, ..cost(50, 0) }
        }
        Kind::Effect(Effect::Printf) => cost(500, 5000),
        Kind::Effect(Effect::DeclareRead | Effect::DeclareWrite) => cost(0, 0),
        Kind::Effect(Effect::Fence) => from_memory(1),
        _ => cost(1, 1),
    }
}

/// About how many instructions a GPU spends on the function in single precision.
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
