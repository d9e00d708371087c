//! Turns the visits of each block of a launch into its counts and its chain, and chooses the blocks to probe.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use streamlanes_ir::{FunctionId, LocationId};
use streamlanes_model::Waste;
use streamlanes_model::workload::{Chain, Counts, Pace};

use super::block::Block;
use super::footprint::{Extents, Footprint};
use super::meter::Meter;
use super::probe::{Allowance, Learned, Probe, cache_share};
use super::rates::{FunctionRates, Rate, Rates};
use super::{Kernel, Launch};
use crate::Executable;

const FIRST_BLOCK: Allowance = Allowance { requests: 4096, operations: 120_000 };
const LATER_BLOCK: Allowance = Allowance { requests: 1024, operations: 20_000 };
/// Each probed block is about four times as far into the grid as the last, and twice as far past this one.
const DENSER_FROM: u64 = 300;
/// So many launches of a kernel are all probed. After them, one that is like an earlier one takes its rates,
/// except for one in `REFRESHED`. Past `MANY_LAUNCHES`, it need only have the same shape.
const ALWAYS_PROBED: u64 = 4;
const REFRESHED: u64 = 16;
const MANY_LAUNCHES: u64 = 256;
const LAUNCHES_KEPT: usize = 16;
const MOST_LOSSES: usize = 8;

thread_local!(static IS_COUNTING: Cell<bool> = const { Cell::new(true) });

/// For the benchmark of what counting costs. Without it, kernels give their values and take no time.
pub fn set_counting(is_counting: bool) {
    IS_COUNTING.set(is_counting);
}

pub(crate) fn is_counting() -> bool {
    IS_COUNTING.get()
}

/// The rates of a launch, each with the first block that it held for.
type History = Rc<Vec<(u64, Rc<Rates>)>>;

/// The latest probed launches of one kernel.
#[derive(Default)]
pub(crate) struct ProbedLaunches {
    count: u64,
    kept: Vec<(Launch, History)>,
}

impl ProbedLaunches {
    fn like(&mut self, launch: &Launch) -> Option<History> {
        self.count += 1;
        if self.count <= ALWAYS_PROBED || self.count.is_multiple_of(REFRESHED) {
            return None;
        }
        let shape = |it: &Launch| (it.grid, it.block, it.dynamic_shared, it.device);
        let alike = || self.kept.iter().filter(|(earlier, _)| shape(earlier) == shape(launch));
        let same = alike().find(|(earlier, _)| earlier.arguments == launch.arguments);
        same.or(alike().next().filter(|_| self.count > MANY_LAUNCHES)).map(|(_, history)| history.clone())
    }
}

/// What all the blocks of a launch would save on one line.
#[derive(Clone, Debug, PartialEq)]
pub struct LineWaste {
    pub location: LocationId,
    pub waste: Waste,
    pub counts: Counts,
    pub chain: Chain,
}

#[derive(Default)]
pub(super) struct Ledger {
    total: u64,
    /// Set if an earlier launch has been probed for this one.
    inherited: Option<History>,
    history: Vec<(u64, Rc<Rates>)>,
    rates: Rc<Rates>,
    learned: Learned,
    extents: [Extents; 2],
    /// The blocks from which one is next probed, and the rates next revised.
    next_probed: u64,
    next_revised: u64,
    /// The latest block's visits and cost, and the blocks that have had them.
    latest: Option<(Meter, Counts, Chain)>,
    repeats: u64,
    /// Of the blocks before those: how many, their visits to each segment, and their chains.
    blocks: u64,
    visits: BTreeMap<FunctionId, Vec<f64>>,
    chains: Chain,
}

impl Ledger {
    pub fn new(executable: &Executable, launch: &Launch) -> Self {
        let total = launch.blocks();
        let inherited = executable.probed_launches(launch.kernel).borrow_mut().like(launch);
        let first = if is_counting() { 0 } else { u64::MAX };
        Self { total, inherited, next_probed: first, next_revised: first, ..Self::default() }
    }

    /// For a block that is about to start.
    #[inline]
    pub fn probe_for(&mut self, number: u64, kernel: &Kernel) -> Option<Box<Probe>> {
        if number < self.next_probed || self.inherited.is_some() {
            return None;
        }
        let allowance = if self.next_probed == 0 { FIRST_BLOCK } else { LATER_BLOCK };
        // The odd step keeps the probed blocks out of any one column of the grid.
        self.next_probed = number.saturating_mul(if number < DENSER_FROM { 4 } else { 2 }).saturating_add(1);
        let threads = kernel.launch.block.iter().product();
        Some(Box::new(Probe::new(allowance, cache_share(self.total, threads, kernel.shared_bytes as u64))))
    }

    /// The counts of `blocks` blocks like one that has ended, and the chain of each.
    pub fn settle(
        &mut self,
        executable: &Executable,
        kernel: &Kernel,
        block: &mut Block,
        blocks: u64,
    ) -> (Counts, Chain) {
        if !is_counting() {
            return Default::default();
        }
        let function = kernel.launch.kernel;
        let meter = &block.meter;
        let is_same =
            |(latest, ..): &(Meter, _, _)| latest.visits == meter.visits && latest.called == meter.called;
        let revises = block.probe.is_some() || block.number >= self.next_revised;
        if revises || !self.latest.as_ref().is_some_and(is_same) {
            let mut latest = self.close_run(executable, function).unwrap_or_default();
            latest.visits.clone_from(&meter.visits);
            latest.called.clone_from(&meter.called);
            if let Some(probe) = block.probe.take() {
                self.learned.take_in(*probe, self.total <= 8);
            }
            let is_new_function =
                meter.tables(function).any(|(it, _)| !self.rates.functions.contains_key(&it));
            if revises || is_new_function {
                self.revise(executable, kernel, meter, block.number..block.number + blocks);
            }
            let (counts, chain) = self.price(executable, function, meter);
            self.latest = Some((latest, counts, chain));
        }
        self.repeat(blocks)
    }

    /// The first block that may cost other than the latest, even with the same visits.
    pub fn steady_until(&self) -> u64 {
        self.next_revised.min(if self.inherited.is_some() { u64::MAX } else { self.next_probed })
    }

    /// As [`Self::settle`], for blocks that had the visits of the latest.
    pub fn repeat(&mut self, blocks: u64) -> (Counts, Chain) {
        self.repeats += blocks;
        self.latest.as_ref().map(|(_, counts, chain)| (counts.scaled(blocks, 1), *chain)).unwrap_or_default()
    }

    /// Adds the blocks that were like the latest to the sums, and gives their meter back.
    fn close_run(&mut self, executable: &Executable, kernel: FunctionId) -> Option<Meter> {
        let (meter, _, chain) = self.latest.take()?;
        let repeats = std::mem::take(&mut self.repeats);
        for (function, table) in meter.tables(kernel) {
            let segments = executable.code(function).segments.len();
            let sums = self.visits.entry(function).or_insert_with(|| vec![0.0; segments]);
            for (sum, warps) in sums.iter_mut().zip(table.chunks(table.len() / segments)) {
                *sum += repeats as f64 * total(warps);
            }
        }
        self.blocks += repeats;
        self.chains = self.chains.zip(chain, |sum, links| sum.saturating_add(links.saturating_mul(repeats)));
        Some(meter)
    }

    fn revise(&mut self, executable: &Executable, kernel: &Kernel, meter: &Meter, blocks: Range<u64>) {
        let number = blocks.start;
        let tables = || meter.tables(kernel.launch.kernel);
        if let Some(history) = &self.inherited {
            let later = history.partition_point(|(first, _)| *first <= number).max(1);
            self.next_revised = history.get(later).map_or(u64::MAX, |(first, _)| *first);
            self.rates = history[later - 1].1.clone();
            if tables().all(|(function, _)| self.rates.functions.contains_key(&function)) {
                return;
            }
            self.inherited = None;
        }
        if number >= self.extents[1].blocks {
            self.extents.swap(0, 1);
            self.extents[1] = Extents { bytes: kernel.reach.extents(), blocks: number + 1 };
        }
        self.next_revised = self.extents[1].blocks.saturating_mul(2);
        let mean_visits = |(function, site): (FunctionId, usize)| {
            let code = executable.code(function);
            let at = code.plan.sites[site].segment;
            let own = tables().find(|table| table.0 == function).map_or(0.0, |(_, table)| {
                table.chunks(table.len() / code.segments.len()).nth(at).map_or(0.0, total)
            });
            (own + self.visits.get(&function).map_or(0.0, |visits| visits[at])) / (self.blocks + 1) as f64
        };
        // Nothing is known yet of the blocks after the first, and all that it touches is new.
        let foreseen = if blocks.end == 1 { 1 } else { self.total };
        let footprint = Footprint::new(&self.learned, mean_visits, &self.extents, foreseen);
        let functions = tables()
            .map(|table| table.0)
            .chain(self.visits.keys().copied().filter(|it| tables().all(|table| table.0 != *it)));
        let rates = |function| {
            (function, FunctionRates::new(function, executable.code(function), &self.learned, &footprint))
        };
        self.rates =
            Rc::new(Rates { functions: functions.map(rates).collect(), working_set: footprint.bytes });
        self.history.push((number, self.rates.clone()));
    }

    fn price(&self, executable: &Executable, kernel: FunctionId, meter: &Meter) -> (Counts, Chain) {
        let mut counts = Counts::<f64>::default();
        let mut chain = Chain::<f64>::default();
        for (function, table) in meter.tables(kernel) {
            let rates = &self.rates.functions[&function].segments;
            let warps = table.len() / rates.len();
            let visited = || rates.iter().zip(table.chunks(warps));
            for (rate, visits) in visited().map(|(rate, warps)| (rate, total(warps))).filter(|it| it.1 > 0.0)
            {
                counts = counts.zip(rate.counts, |sum, count| sum + count * visits);
            }
            // Warps that meet at barriers wait for the slowest each time. Others only end with it.
            let slowest = (!executable.code(kernel).plan.has_barriers).then(|| slowest_warp(rates, table));
            for (rate, warps) in visited() {
                let visits =
                    slowest.map_or_else(|| warps.iter().copied().max().unwrap_or(0), |warp| warps[warp]);
                chain = chain.zip(rate.chain, |sum, links| sum + links * visits as f64);
            }
        }
        whole(Rate { counts: Counts { working_set: self.rates.working_set, ..counts }, chain })
    }

    /// Once all blocks have ended: the sum of their chains, and the lines that waste most.
    pub fn conclude(&mut self, executable: &Executable, launch: &Launch) -> (Chain, Vec<LineWaste>) {
        self.close_run(executable, launch.kernel);
        if self.inherited.is_none() && !self.history.is_empty() {
            let kept = &mut executable.probed_launches(launch.kernel).borrow_mut().kept;
            kept.insert(0, (launch.clone(), Rc::new(std::mem::take(&mut self.history))));
            kept.truncate(LAUNCHES_KEPT);
        }
        let warps = f64::from(launch.block.iter().product::<u32>().div_ceil(32));
        let program = executable.program();
        // The line in the user's own code, for a place that may be in our headers.
        let line = |location: LocationId| {
            let frames = std::iter::successors(program.locations.get(location.index()), |at| {
                program.locations.get(at.inlined_at?.index())
            });
            frames
                .map(|at| (at.file, at.line))
                .find(|(file, _)| program.files.get(*file as usize).is_some_and(|it| !it.built_in))
        };
        // For each line and kind of waste: the sum, and the place that adds most to it.
        let mut lines = Vec::<(Rate, f64, LocationId, Waste)>::new();
        for (function, visits) in &self.visits {
            for saving in self.rates.functions.get(function).iter().flat_map(|rates| &rates.savings) {
                let mut rate = Rate::default();
                rate.add(&saving.rate, visits[saving.segment]);
                rate.chain = rate.chain.map(|links| links / warps);
                let is_same = |it: &&mut (Rate, f64, LocationId, Waste)| {
                    std::mem::discriminant(&it.3) == std::mem::discriminant(&saving.waste)
                        && line(it.2) == line(saving.location)
                };
                match lines.iter_mut().find(is_same) {
                    Some(known) => {
                        known.0.add(&rate, 1.0);
                        if weight(&rate) > known.1 {
                            *known = (known.0, weight(&rate), saving.location, saving.waste);
                        }
                    }
                    None if line(saving.location).is_some() => {
                        lines.push((rate, weight(&rate), saving.location, saving.waste))
                    }
                    None => {}
                }
            }
        }
        lines.sort_by(|a, b| weight(&b.0).total_cmp(&weight(&a.0)));
        let wastes = lines.into_iter().take(MOST_LOSSES).map(|(rate, _, location, waste)| {
            let (counts, chain) = whole(rate);
            LineWaste { location, waste, counts, chain }
        });
        (self.chains, wastes.collect())
    }
}

fn total(visits: &[u64]) -> f64 {
    visits.iter().fold(0, |sum: u64, &visits| sum.saturating_add(visits)) as f64
}

fn cycles(chain: &Chain<f64>) -> f64 {
    let Pace { arithmetic, hit, l2_hit, miss, .. } = Pace::NOMINAL;
    let links =
        [(chain.arithmetic, arithmetic), (chain.hits, hit), (chain.l2_hits, l2_hit), (chain.misses, miss)];
    links.into_iter().fold(chain.unhidden, |sum, (count, cycles)| sum + count * cycles as f64)
}

fn slowest_warp(rates: &[Rate], table: &[u64]) -> usize {
    let warps = table.len() / rates.len();
    let mut lengths = [0.0; super::mask::MOST_WARPS];
    for (rate, visits) in rates.iter().zip(table.chunks(warps)) {
        let cycles = cycles(&rate.chain);
        lengths.iter_mut().zip(visits).for_each(|(length, &visits)| *length += cycles * visits as f64);
    }
    (0..warps).max_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).unwrap_or(0)
}

/// Very roughly the cycles of an SM that it takes. This only chooses among lines; a GPU prices them.
fn weight(Rate { counts, chain }: &Rate) -> f64 {
    let past_l1 = counts.l2_requests + counts.l2_writes + counts.new_sectors + counts.scattered_sectors;
    counts.issue / 4.0 + counts.passes + 2.0 * past_l1 + 100.0 * counts.atomic_conflicts + cycles(chain) / 8.0
}

fn whole(rate: Rate) -> (Counts, Chain) {
    let round = |amount: f64| ((amount + 0.5) as u64).min(1 << 62);
    (rate.counts.map(round), rate.chain.map(|links| round(links * Chain::ONE as f64)))
}
