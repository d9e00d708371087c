//! Finds loops, and those among them whose trips an estimate may skip.
//!
//! Segments keep the order of the source, so a loop is the range from the target of a backward
//! jump to the last segment that jumps there, or to the end of a loop inside it.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::{BinaryOp, Side, Type, UnaryOp};

use super::lower::Draft;
use super::polling::Candidate;
use super::{Exit, Kind, Op, Pure, Register, ZERO};
use crate::Executable;

/// Longer chains of definitions are not followed, which bounds the recursion.
const LONGEST_CHAIN: u32 = 12;

pub(crate) struct Loop {
    pub segments: RangeInclusive<usize>,
    /// Counts down the trips until the executor next attends to the loop in its low half, and how
    /// often it has done so in its high half.
    pub counter: Register,
    /// The trips from one such look to the next.
    pub interval: u32,
    /// Whether it reads a clock or memory that others write, so that it may well be a wait.
    pub may_wait: bool,
    pub innermost: bool,
    pub counted: Option<Counted>,
}

pub(crate) struct Counted {
    /// The registers that change by the same amount on every trip.
    pub linear: Vec<(Register, Type)>,
    pub bounds: Vec<Bound>,
}

/// A comparison that ends the loop when its sides meet.
pub(crate) struct Bound {
    pub sides: [Register; 2],
    pub ty: Type,
    pub signed: bool,
}

pub(super) fn find(draft: &mut Draft, executable: &Executable, side: Side) -> Vec<Loop> {
    let mut lasts = vec![None; draft.segments.len()];
    for (at, segment) in draft.segments.iter().enumerate() {
        for target in segment.exit.successors(at).into_iter().filter(|&target| target <= at) {
            lasts[target] = Some(at);
        }
    }
    // An inner loop may go back to the outer one's head from its own, before its body.
    for head in (0..lasts.len()).rev() {
        lasts[head] = lasts[head].and_then(|last| lasts[head..=last].iter().copied().max()?);
    }
    let ranges: Vec<_> = lasts.iter().enumerate().filter_map(|(head, last)| Some(head..=(*last)?)).collect();
    // Where one loop waits, the others may give the signals that it waits for.
    let waits = side == Side::Host
        || ranges
            .iter()
            .map(|range| Candidate(&draft.segments, range))
            .any(|it| it.polls(executable) && !it.only_works(executable));
    let mut loops = Vec::new();
    for range in ranges {
        let head = *range.start();
        let last = *range.end();
        let segments = &draft.segments[head..=last];
        let may_wait = waits && Candidate(&draft.segments, &range).polls(executable);
        let innermost = lasts[head + 1..=last].iter().all(Option::is_none);
        let calls = segments.iter().any(|segment| matches!(segment.exit, Exit::Call { .. }));
        let interval = match (innermost, calls) {
            (false, _) => 2,
            (true, true) => 16,
            (true, false) => 256,
        };
        let counted = Body::new(draft, range.clone(), &lasts).counted(executable);
        let counter = draft.add_register(Type::I64, Some(if may_wait { 1 } else { interval.into() }));
        draft.segments[head].heads = Some(loops.len());
        loops.push(Loop { segments: range, counter, interval, may_wait, innermost, counted });
    }
    loops
}

impl Loop {
    /// Makes the registers that are read between trips outlive their segments.
    pub(super) fn keep_lasting(&mut self, lasting: &mut [bool]) {
        lasting[self.counter] = true;
        if let Some(counted) = &mut self.counted {
            counted.bounds.iter().flat_map(|bound| bound.sides).for_each(|side| lasting[side] = true);
            counted.linear.retain(|&(register, _)| lasting[register]);
        }
    }

    pub(super) fn renumber(&mut self, numbers: &[Register]) {
        self.counter = numbers[self.counter];
        if let Some(counted) = &mut self.counted {
            let sides = counted.bounds.iter_mut().flat_map(|bound| &mut bound.sides);
            let linear = counted.linear.iter_mut().map(|(register, _)| register);
            sides.chain(linear).for_each(|register| *register = numbers[*register]);
        }
    }
}

/// How a register changes from trip to trip.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    Linear,
    Unknown,
}

struct Body<'a> {
    draft: &'a Draft,
    range: RangeInclusive<usize>,
    /// The segments that every trip runs exactly once.
    once: Vec<usize>,
    /// For each register written in the loop, its definition if it has one only and that runs once.
    definitions: FxHashMap<Register, Option<&'a Op>>,
    changes: FxHashMap<Register, Change>,
}

impl<'a> Body<'a> {
    fn new(draft: &'a Draft, range: RangeInclusive<usize>, lasts: &[Option<usize>]) -> Self {
        let head = *range.start();
        let last = *range.end();
        let mut once = Vec::new();
        let mut definitions = FxHashMap::default();
        // Segments before this one may be jumped over, or lie in an inner loop.
        let mut certain = head;
        for at in range.clone() {
            let segment = &draft.segments[at];
            certain = lasts[at].filter(|_| at != head).map_or(certain, |inner| certain.max(inner + 1));
            once.extend((at >= certain).then_some(at));
            for op in segment.ops.iter().filter(|op| op.result != ZERO) {
                definitions
                    .entry(op.result)
                    .and_modify(|it| *it = None)
                    .or_insert((at >= certain).then_some(op));
            }
            if let Exit::Call { result: result @ 1.., .. } = segment.exit {
                definitions.insert(result, None);
            }
            for target in segment.exit.successors(at).into_iter().filter(|target| range.contains(target)) {
                certain = certain.max(if target == head { last + 1 } else { target });
            }
        }
        Self { draft, range, once, definitions, changes: FxHashMap::default() }
    }

    fn counted(mut self, executable: &Executable) -> Option<Counted> {
        let bounds: Vec<_> = self.once.clone().into_iter().filter_map(|at| self.bound(at)).collect();
        if bounds.is_empty() || self.may_hide_call(executable) {
            return None;
        }
        let mut written: Vec<_> = self.definitions.keys().copied().collect();
        written.sort_unstable();
        written.retain(|&register| self.change(register, 0) == Change::Linear);
        let linear = written.into_iter().map(|register| (register, self.draft.types[register])).collect();
        Some(Counted { linear, bounds })
    }

    fn bound(&mut self, at: usize) -> Option<Bound> {
        let Exit::Branch { condition, if_true, if_false } = self.draft.segments[at].exit else { return None };
        let test = (*self.definitions.get(&condition)?)?;
        let (Kind::Pure(Pure::Binary(operator, ty)), [a, b, _]) = (test.kind, test.inputs()) else {
            return None;
        };
        let leaves = self.range.contains(&if_true) != self.range.contains(&if_false);
        let signed = !matches!(operator, BinaryOp::LessUnsigned | BinaryOp::LessEqualUnsigned);
        let linear = self.change(a, 0).max(self.change(b, 0)) == Change::Linear;
        (leaves && linear && operator.is_comparison()).then_some(Bound { sides: [a, b], ty, signed })
    }

    /// Whether trips that were not sampled may call the runtime for a reason other than their data,
    /// as in `if (i % 1000 == 0) launch()`. Calls on the sampled trips are seen as they happen.
    fn may_hide_call(&self, executable: &Executable) -> bool {
        let segments = &self.draft.segments[self.range.clone()];
        let mut data = FxHashSet::default();
        let mut calls = false;
        let mut scheduled = false;
        for (at, segment) in self.range.clone().zip(segments) {
            for op in &segment.ops {
                if matches!(op.kind, Kind::Load(_)) || op.arguments.iter().any(|it| data.contains(it)) {
                    data.extend((op.result != ZERO).then_some(op.result));
                }
            }
            match segment.exit {
                Exit::Call { target, result, .. } => {
                    data.extend((result != ZERO).then_some(result));
                    if executable.may_call_runtime(target) {
                        calls = true;
                        // A function that runs on every trip may keep such a schedule itself.
                        scheduled |= self.once.contains(&at);
                    }
                }
                ref exit => {
                    let repeats = exit.successors(at).iter().any(|&it| it <= at || !self.range.contains(&it));
                    let selector = exit.selector();
                    scheduled |=
                        !repeats && segment.heads.is_none() && selector != ZERO && !data.contains(&selector);
                }
            }
        }
        calls && scheduled
    }

    fn change(&mut self, register: Register, depth: u32) -> Change {
        let op = match (self.changes.get(&register), self.definitions.get(&register)) {
            (Some(&change), _) => return change,
            (_, None) => return Change::None,
            (_, Some(&Some(op))) if depth < LONGEST_CHAIN => op,
            _ => return Change::Unknown,
        };
        // A definition that depends on itself is a counter or nothing that we know.
        self.changes.insert(register, Change::Unknown);
        let change = if self.is_counter(register, depth) {
            Change::Linear
        } else {
            let [a, b, c] = op.inputs().map(|input| self.change(input, depth + 1));
            match (op.kind, a.max(b).max(c)) {
                (Kind::Pure(_) | Kind::Index(_) | Kind::Global(_), Change::None) => Change::None,
                (Kind::Load(addressing), Change::None) if !addressing.volatile => Change::None,
                (Kind::Pure(pure), Change::Linear) if keeps_linear(pure, a, b) => Change::Linear,
                _ => Change::Unknown,
            }
        };
        self.changes.insert(register, change);
        change
    }

    /// Whether the register is itself plus a step that does not change, maybe by way of others.
    fn is_counter(&mut self, register: Register, depth: u32) -> bool {
        let Some(steps) = self.steps_back_to(register, register, 0) else { return false };
        !self.draft.types[register].is_float()
            && steps.into_iter().all(|step| self.change(step, depth + 1) == Change::None)
    }

    /// What is added to `start` on the way to `register`.
    fn steps_back_to(&self, start: Register, register: Register, depth: u32) -> Option<Vec<Register>> {
        if register == start && depth > 0 {
            return Some(Vec::new());
        }
        let op = self.definitions.get(&register)?.filter(|_| depth < 4)?;
        let [a, b, _] = op.inputs();
        let through = |from, step| Some([self.steps_back_to(start, from, depth + 1)?, vec![step]].concat());
        match op.kind {
            Kind::Pure(Pure::Move | Pure::Binary(BinaryOp::Subtract, _)) => through(a, b),
            Kind::Pure(Pure::Binary(BinaryOp::Add, _)) => through(a, b).or_else(|| through(b, a)),
            _ => None,
        }
    }
}

fn keeps_linear(pure: Pure, a: Change, b: Change) -> bool {
    match pure {
        Pure::Move => true,
        Pure::Unary(UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned | UnaryOp::Negate, _, to) => {
            !to.is_float()
        }
        Pure::Binary(BinaryOp::Add | BinaryOp::Subtract, ty) => !ty.is_float(),
        Pure::Binary(BinaryOp::Multiply, _) => a.min(b) == Change::None,
        Pure::Binary(BinaryOp::ShiftLeft, _) => b == Change::None,
        _ => false,
    }
}
