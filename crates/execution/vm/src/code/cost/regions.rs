//! Cuts a function into the stretches that `nvcc` would schedule as one: it turns small branches into
//! predicates, joins the tests of a condition, and unrolls loops.

use std::ops::RangeInclusive;

use streamlanes_ir::{BinaryOp, Collective, Effect};

use super::facts::{Facts, Place};
use super::price::{self, Operand};
use crate::code::{Exit, Kind, Loop, Op, Pure, Segment};

/// The most instructions that are run under a predicate, and in a test that is joined to the one before.
const MOST_PREDICATED: f64 = 14.0;
const MOST_IN_TEST: f64 = 4.0;
/// Loops are unrolled four times up to so many instructions a trip, and further if they are small and load.
const LARGEST_UNROLLED: f64 = 120.0;
const LARGEST_UNROLLED_FURTHER: f64 = 24.0;
/// A loop this small is unrolled further even if it does not load, and has registers to spare.
const TINY: f64 = 6.0;

pub(super) struct Region<'a> {
    pub segments: RangeInclusive<usize>,
    /// For each of them, whether it runs under a predicate.
    pub predicated: Vec<bool>,
    /// Set if it is the whole of a loop.
    pub repeated: Option<Repeated<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Repeated<'a> {
    pub each: &'a Loop,
    /// The first segment after the tests at its top, which run once more than the rest.
    pub body: usize,
    /// The trips that are scheduled together.
    pub copies: u32,
    /// Its number of trips is known beforehand, so that none is left over.
    pub is_fixed: bool,
    pub is_tiny: bool,
}

struct Cutter<'a> {
    facts: &'a Facts<'a>,
    segments: &'a [Segment],
    /// For each segment, the first and the last that lead to it.
    entries: Vec<[usize; 2]>,
}

pub(super) fn cut<'a>(facts: &'a Facts<'a>, loops: &'a [Loop]) -> Vec<Region<'a>> {
    let segments = &facts.draft.segments[..];
    let mut entries = vec![[usize::MAX, 0]; segments.len()];
    for (at, segment) in segments.iter().enumerate() {
        for target in segment.exit.successors(at) {
            entries[target] = [entries[target][0].min(at), entries[target][1].max(at)];
        }
    }
    let cutter = Cutter { facts, segments, entries };
    let mut regions = Vec::new();
    let mut at = 0;
    while at < segments.len() {
        let innermost = segments[at].heads.map(|index| &loops[index]).filter(|each| each.innermost);
        let region =
            innermost.and_then(|each| cutter.whole_loop(each)).unwrap_or_else(|| cutter.grow(at, None));
        at = region.segments.end() + 1;
        regions.push(region);
    }
    regions
}

impl<'a> Cutter<'a> {
    fn size(&self, at: usize) -> f64 {
        let size = |op: &Op| match op.kind {
            _ if self.facts.native(op.location).is_some() => {
                f64::from(self.facts.registers[op.result].escapes)
            }
            Kind::Pure(pure) => {
                let right =
                    self.facts.draft.constants[op.arguments[1]].map_or(Operand::Unknown, Operand::Constant);
                let price = price::of_pure(pure, right);
                price.instructions.issue.max(if price.branches { MOST_PREDICATED + 1.0 } else { 0.0 })
            }
            Kind::Collective(_) | Kind::Effect(_) => MOST_PREDICATED + 1.0,
            _ => 1.0,
        };
        self.segments[at].ops.iter().map(size).sum()
    }

    /// Whether the segment can be part of a region that starts at `first`. Time passes between regions, so
    /// one starts wherever a kernel shows the time.
    fn is_entered_from(&self, at: usize, first: usize) -> bool {
        let shows_time = |op: &Op| matches!(op.kind, Kind::Effect(Effect::Clock | Effect::Printf));
        self.entries.get(at).is_some_and(|&[earliest, latest]| earliest >= first && latest < at)
            && !self.segments[at].ops.first().is_some_and(shows_time)
    }

    /// The targets of a segment that ends in nothing but a jump or a branch.
    fn targets(&self, at: usize) -> Option<[usize; 2]> {
        let stops = |op: &Op| {
            matches!(
                op.kind,
                Kind::Collective(
                    Collective::SyncThreads | Collective::SyncThreadsCount | Collective::SyncGrid
                )
            )
        };
        match self.segments[at].exit {
            _ if self.segments[at].ops.last().is_some_and(stops) => None,
            Exit::Jump(target) => Some([target; 2]),
            Exit::Branch { if_true, if_false, .. } => Some([if_true.min(if_false), if_true.max(if_false)]),
            _ => None,
        }
    }

    /// Where the lanes that part at `at` are together again, if the way there is short and straight.
    fn join(&self, at: usize) -> Option<usize> {
        let mut join = at + 1;
        let mut size = 0.0;
        let mut next = at;
        while next < join {
            let [near, far] = self.targets(next)?;
            join = join.max(far);
            size += if next > at { self.size(next) } else { 0.0 };
            next += 1;
            if near < next || size > MOST_PREDICATED || !self.is_entered_from(next, at) {
                return None;
            }
        }
        Some(join)
    }

    /// Whether the next segment only goes on with the condition that this one tests.
    fn continues_test(&self, at: usize) -> bool {
        let (Some([near, far]), true) = (self.targets(at), self.is_entered_from(at + 1, at)) else {
            return false;
        };
        let is_pure =
            self.segments[at + 1].ops.iter().all(|op| matches!(op.kind, Kind::Pure(_) | Kind::Index(_)));
        let shares_target =
            self.targets(at + 1).is_some_and(|next| next[0] != next[1] && next.contains(&far));
        near == at + 1 && is_pure && shares_target && self.size(at + 1) <= MOST_IN_TEST
    }

    fn leaves(&self, at: usize, each: &Loop) -> bool {
        self.segments[at].exit.successors(at).iter().any(|target| !each.segments.contains(target))
    }

    /// The tests at the top of the loop `within` are passed through.
    fn grow(&self, first: usize, within: Option<(&Loop, usize)>) -> Region<'a> {
        let mut last = first;
        let mut predicated = vec![false];
        while within.is_none_or(|(each, _)| last < *each.segments.end()) {
            let next = match self.join(last) {
                _ if within.is_some_and(|(_, body)| last < body) => last + 1,
                Some(join) => join,
                None if self.continues_test(last) => last + 1,
                None => break,
            };
            predicated.extend((last + 1..=next).map(|at| at < next));
            last = next;
        }
        Region { segments: first..=last, predicated, repeated: None }
    }

    fn whole_loop(&self, each: &'a Loop) -> Option<Region<'a>> {
        let head = *each.segments.start();
        let last = *each.segments.end();
        let is_top_test = |at: usize| {
            let goes_on = self.targets(at).is_some_and(|[near, far]| near == at + 1 && far > last);
            goes_on && self.is_entered_from(at + 1, at) && (at == head || self.continues_test(at - 1))
        };
        let body = (head..last).find(|&at| !is_top_test(at)).unwrap_or(last);
        let region = self.grow(head, Some((each, body)));
        if region.segments != each.segments || each.may_wait || self.targets(last).is_none() {
            return None;
        }
        let exits = each.segments.clone().filter(|&at| self.leaves(at, each)).count();
        let bound = each.counted.as_ref().and_then(|counted| counted.bounds.first()).filter(|_| exits == 1);
        let is_fixed = bound.is_some_and(|bound| {
            let constant = |side: usize| self.facts.draft.constants[side].is_some();
            bound.sides.into_iter().any(constant)
                && bound.sides.iter().all(|&side| !self.facts.registers[side].varies)
        });
        let size: f64 = each.segments.clone().map(|at| self.size(at)).sum();
        let copies = if bound.is_some() { self.copies(each, &region, size, is_fixed) } else { 1 };
        Some(Region {
            repeated: Some(Repeated { each, body, copies, is_fixed, is_tiny: size <= TINY }),
            ..region
        })
    }

    fn copies(&self, each: &Loop, region: &Region, size: f64, is_fixed: bool) -> u32 {
        let facts = self.facts;
        let ops = || self.segments[each.segments.clone()].iter().flat_map(|segment| &segment.ops);
        let is_linear = |register| each.counted.iter().flat_map(|it| &it.linear).any(|it| it.0 == register);
        let counters = ops().filter(|op| {
            matches!(op.kind, Kind::Pure(Pure::Binary(BinaryOp::Add | BinaryOp::Subtract, _)))
                && is_linear(op.result)
                && op.arguments[..2].iter().any(|&it| facts.registers[it].writes > 1)
                && (facts.registers[op.result].writes > 1
                    || ops()
                        .any(|next| next.kind == Kind::Pure(Pure::Move) && next.arguments[0] == op.result))
        });
        let steps: Vec<_> =
            counters.flat_map(|op| &op.arguments[..2]).filter(|&&it| !is_linear(it)).collect();
        let loads = ops().any(|op| {
            matches!(op.kind, Kind::Load(_)) && facts.registers[op.arguments[0]].origin.place == Place::Global
        });
        let is_plain = steps.iter().any(|&&step| facts.draft.constants[step].is_some());
        // The size of a block is unsigned, so such a counter might wrap, and the trips cannot be counted.
        if size > LARGEST_UNROLLED
            || !is_plain && steps.iter().any(|&&step| facts.registers[step].is_launch_size)
        {
            1
        } else if is_plain
            && (loads || is_fixed || size <= TINY)
            && size <= LARGEST_UNROLLED_FURTHER
            && !region.predicated.contains(&true)
        {
            16
        } else if is_fixed {
            8
        } else {
            4
        }
    }
}
