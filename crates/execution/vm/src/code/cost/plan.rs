//! What a warp does each time that it runs a segment, as far as the code shows it. What depends on
//! addresses is left to the probe, at the plan's sites.

use streamlanes_ir::{Atomic, Math, Type};

use super::accesses::{NEAR_LOAD, Requests};
use super::facts::{Facts, Place};
use super::price::{self, Instructions, Price};
use super::regions::{Region, Repeated};
use super::schedule::{Moment, Schedule};
use crate::code::{Exit, Kind, Op, Pure, ZERO};

/// Cycles from a comparison's result to the instruction after its branch, and what lanes that may part add.
const BRANCH: f64 = 18.0;
const PARTING: f64 = 8.0;
/// Cycles between one warp's loads.
const LOAD_INTERVAL: f64 = 4.0;
/// The instructions that choose how many trips of an unrolled loop are left over, and that count its trips.
const UNROLLED_ENTRY: (f64, f64) = (10.0, 50.0);
const UNROLLED_COUNTING: f64 = 3.0;
/// The copies of an unrolled loop whose arithmetic is under way together.
const INTERLEAVED: usize = 4;
/// A function that calls another first saves its way back and a few registers.
const SAVED_WORDS: f64 = 5.0;

#[derive(Default)]
pub(crate) struct Plan {
    pub segments: Vec<Visit>,
    /// In the order of the code.
    pub sites: Vec<Site>,
    pub has_barriers: bool,
    /// For each thread. 0 if they are to limit nothing.
    pub registers: u32,
}

/// A region is paid for by its first segment, so many have no cost. What a loop costs once is given to its
/// head and taken from its body, where amounts can therefore be negative.
#[derive(Clone, Default)]
pub(crate) struct Visit {
    pub instructions: Instructions,
    /// Those for the busier of the two kinds of integer unit.
    pub integer: f64,
    /// The words that each thread saves on its stack.
    pub saved_words: f64,
    /// Of one thread, in single and double precision.
    pub flops: [f64; 2],
    /// Along the longest chain, apart from its waits for global memory.
    pub cycles: f64,
    pub rounds: Vec<Round>,
    pub sites: std::ops::Range<usize>,
}

/// One wait, for loads that are in flight together.
#[derive(Clone)]
pub(crate) struct Round {
    /// How many such waits there are in a visit.
    pub share: f64,
    /// A site comes once for each trip that it loads for.
    pub sites: Vec<usize>,
    pub is_in_loop: bool,
}

/// An operation whose cost depends on its operands.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub segment: usize,
    pub op: usize,
    pub action: Action,
    pub place: Place,
    pub requests: Requests,
    pub varies: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Read,
    Write,
    /// A read of what others write, which only the L2 cache can answer.
    Poll,
    Atomic {
        is_float: bool,
        is_combined: bool,
        counts: bool,
    },
    /// Large operands take a slow path.
    Sine,
    LongDivision,
}

impl Plan {
    pub(super) fn new(facts: &Facts, regions: &[Region]) -> Self {
        let mut plan = Self::default();
        for (at, segment) in facts.draft.segments.iter().enumerate() {
            let first = plan.sites.len();
            let mut flops = [0.0; 2];
            for (index, op) in segment.ops.iter().enumerate() {
                plan.add_sites(facts, op, [at, index]);
                if let (Kind::Pure(pure), is_native) = (op.kind, facts.native(op.location).is_some())
                    && let Some((ty, count)) = price::flops(pure)
                {
                    flops[usize::from(ty == Type::F64)] += if is_native { count.min(1.0) } else { count };
                }
                plan.has_barriers |= op.kind == Kind::Collective(streamlanes_ir::Collective::SyncThreads);
            }
            plan.segments.push(Visit { flops, sites: first..plan.sites.len(), ..Visit::default() });
        }
        regions.iter().for_each(|region| plan.add_region(facts, region));
        plan
    }

    /// For a function that is no kernel.
    pub(super) fn save_registers(&mut self, facts: &Facts) {
        if facts.draft.segments.iter().any(|segment| matches!(segment.exit, Exit::Call { .. })) {
            let entry = &mut self.segments[0];
            entry.saved_words = SAVED_WORDS;
            entry.instructions.issue += 2.0 * SAVED_WORDS;
            entry.instructions.passes += 2.0 * SAVED_WORDS;
        }
    }

    fn add_sites(&mut self, facts: &Facts, op: &Op, [segment, index]: [usize; 2]) {
        let fact = |at: usize| facts.registers[op.arguments[at]];
        let varies = fact(0).varies || fact(1).varies;
        let mut add = |action, pointer: usize| {
            let place = fact(pointer).origin.place;
            self.sites.push(Site {
                segment,
                op: index,
                action,
                place,
                requests: Requests::default(),
                varies,
            });
        };
        match op.kind {
            Kind::Load(addressing) => add(if addressing.volatile { Action::Poll } else { Action::Read }, 0),
            Kind::Store(_) | Kind::Fill => add(Action::Write, 0),
            Kind::Copy => {
                add(Action::Read, 1);
                add(Action::Write, 0);
            }
            Kind::Atomic(operation, ty, _) => {
                // Where the address is plainly the same, the compiler has one lane act for its warp.
                let is_combined = !varies
                    && !ty.is_float()
                    && !matches!(operation, Atomic::CompareAndSwap | Atomic::Exchange);
                let counts = operation == Atomic::Add
                    && op.result == ZERO
                    && facts.draft.constants[op.arguments[2]] == Some(1);
                add(Action::Atomic { is_float: ty.is_float(), is_combined, counts }, 0);
            }
            _ if facts.native(op.location).is_some() => {}
            Kind::Pure(Pure::Math(Math::Sin | Math::Cos | Math::Tan, _)) => add(Action::Sine, 0),
            Kind::Pure(Pure::Binary(operator, Type::I64))
                if operator.is_division() && facts.draft.constants[op.arguments[1]].is_none() =>
            {
                add(Action::LongDivision, 0)
            }
            _ => {}
        }
    }

    fn sites_at(&self, [segment, op]: [usize; 2]) -> std::ops::Range<usize> {
        let key = |site: &Site| [site.segment, site.op];
        self.sites.partition_point(|it| key(it) < [segment, op])
            ..self.sites.partition_point(|it| key(it) <= [segment, op])
    }

    fn add_region(&mut self, facts: &Facts, region: &Region) {
        let head = *region.segments.start();
        let last = *region.segments.end();
        let mut schedule = Schedule::new(facts, region.repeated);
        run(&mut schedule, region, last);
        let Some(Repeated { body, copies, is_fixed, .. }) = region.repeated else {
            end_with_exit(&mut schedule, last);
            return self.charge(&schedule, head, 1.0, true);
        };
        // The first trip has computed what does not change.
        if copies > 1 && !is_fixed && body > head {
            // A trip that is left over overlaps with none.
            schedule.pay(Price::new(UNROLLED_ENTRY.0, UNROLLED_ENTRY.1), schedule.end);
            self.charge_entry(&schedule, head, body, 1.1);
        } else if copies == 1 && body > head {
            let mut tests = Schedule::new(facts, None);
            run(&mut tests, region, body - 1);
            end_with_exit(&mut tests, body - 1);
            self.charge_entry(&tests, head, body, 1.0);
        }
        schedule.restart();
        let mut ends = Vec::new();
        for copy in 0..copies as usize {
            let earlier = copy.checked_sub(INTERLEAVED).map_or(0.0, |earlier| ends[earlier]);
            schedule.floor.cycle = schedule.floor.cycle.max(earlier);
            run(&mut schedule, region, last);
            ends.push(schedule.end.cycle);
        }
        if copies > 1 {
            schedule.pay(Price::new(UNROLLED_COUNTING, BRANCH / 3.0), schedule.end);
        } else {
            end_with_exit(&mut schedule, if body > head { body - 1 } else { last });
        }
        self.charge(&schedule, body, 1.0 / f64::from(copies), true);
    }

    fn charge_entry(&mut self, schedule: &Schedule, head: usize, body: usize, share: f64) {
        self.charge(schedule, head, share, false);
        self.charge(schedule, body, -share, false);
    }

    fn charge(&mut self, schedule: &Schedule, payer: usize, share: f64, with_requests: bool) {
        for (&place, requests) in schedule.accesses.requests.iter().filter(|_| with_requests) {
            let sites = self.sites_at(place);
            let [narrow, wide, wide_bytes] =
                [requests.narrow, requests.wide, requests.wide_bytes].map(|it| it * share);
            self.sites[sites]
                .iter_mut()
                .for_each(|site| site.requests = Requests { narrow, wide, wide_bytes });
        }
        let rounds = schedule.accesses.rounds.iter().map(|(loads, _)| Round {
            share,
            sites: loads.iter().map(|&place| self.sites_at(place).start).collect(),
            is_in_loop: with_requests && schedule.repeated.is_some(),
        });
        let rounds: Vec<_> = rounds.collect();
        let loads: usize = rounds.iter().map(|round| round.sites.len()).sum();
        let chain = (schedule.end.cycle - rounds.len() as f64 * NEAR_LOAD).max(0.0);
        let starts = schedule.instructions.cycles() + LOAD_INTERVAL * loads as f64;
        let visit = &mut self.segments[payer];
        visit.instructions.add(schedule.instructions, share);
        visit.integer += share * schedule.instructions.logic.max(schedule.instructions.multiply);
        // A warp starts its instructions in order, so neither hides the other in full.
        visit.cycles += share * (chain * chain + starts * starts).sqrt();
        visit.rounds.extend(rounds);
    }
}

/// Runs the region's segments up to `last`.
fn run(schedule: &mut Schedule, region: &Region, last: usize) {
    let mut condition = Moment::default();
    for (at, &is_predicated) in (*region.segments.start()..=last).zip(&region.predicated) {
        let segment = &schedule.facts.draft.segments[at];
        if !is_predicated {
            condition = Moment::default();
        }
        schedule.predicate = is_predicated.then_some(condition);
        for (index, op) in segment.ops.iter().enumerate() {
            schedule.run(op, [at, index]);
        }
        let selector = schedule.value(segment.exit.selector());
        condition = condition.later(schedule.ready(selector));
    }
}

fn end_with_exit(schedule: &mut Schedule, at: usize) {
    let facts = schedule.facts;
    let exit = &schedule.facts.draft.segments[at].exit;
    let parting = f64::from(facts.registers[exit.selector()].varies);
    let price = match exit {
        Exit::Jump(target) if *target <= at + 1 => return,
        Exit::Jump(_) => Price::new(1.0, BRANCH / 2.0),
        Exit::Branch { .. } => Price::new(1.0 + parting, BRANCH + PARTING * parting),
        Exit::Switch { .. } | Exit::Call { .. } => Price::new(6.0, 2.0 * BRANCH),
        // With a kernel's own start, where it reads its parameters.
        Exit::Return(_) | Exit::Unreachable => Price::new(4.0, 0.0),
    };
    schedule.pay(price, schedule.end);
}
