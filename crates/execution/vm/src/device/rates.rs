//! What one visit of a warp to each segment costs, from the code's plan and what the probe has learned.

use std::collections::BTreeMap;

use streamlanes_ir::{FunctionId, LocationId};
use streamlanes_model::Waste;
use streamlanes_model::workload::{Chain, Counts};

use super::footprint::{Footprint, Reuse};
use super::mask::WARP;
use super::probe::{Learned, Remote, Tally};
use crate::code::{Action, Code, Place, Round, STEP, Site};

/// The instructions of the slow paths of a sine and of a 64-bit division. About every other one waits for the last.
const SLOW_SINE: f64 = 210.0;
const SLOW_DIVISION: f64 = 100.0;
/// Sectors' worth of DRAM's time to read a line at random, and to write a part of one.
const RANDOM_READ: f64 = 3.0;
const RANDOM_WRITE: f64 = 7.0;
/// A load over the link takes as long as so many from DRAM.
const REMOTE_LATENCY: f64 = 4.0;
/// The cycles that each further load of new data adds to a wait.
const FURTHER_MISS: f64 = 4.0;
/// One word of local memory for each lane of a warp.
const SECTORS_PER_ROW: f64 = 4.0;
/// A line is named for wasting only if it takes this many times what it needs.
const WASTEFUL: f64 = 1.45;

/// Chains are in whole links here.
#[derive(Clone, Copy, Default)]
pub(super) struct Rate {
    pub counts: Counts<f64>,
    pub chain: Chain<f64>,
}

impl Rate {
    #[inline]
    pub fn add(&mut self, other: &Self, times: f64) {
        self.counts = self.counts.zip(other.counts, |sum, count| sum + count * times);
        self.chain = self.chain.zip(other.chain, |sum, count| sum + count * times);
    }

    fn times(&self, times: f64) -> Self {
        let mut product = Self::default();
        product.add(self, times);
        product
    }
}

/// What a segment could save on each visit.
pub(super) struct Saving {
    pub segment: usize,
    pub location: LocationId,
    pub waste: Waste,
    pub rate: Rate,
}

#[derive(Default)]
pub(super) struct FunctionRates {
    pub segments: Vec<Rate>,
    pub savings: Vec<Saving>,
}

#[derive(Default)]
pub(super) struct Rates {
    pub functions: BTreeMap<FunctionId, FunctionRates>,
    pub working_set: u64,
}

/// Of one site, for each time that a warp comes to it.
#[derive(Clone, Copy, Default)]
struct SiteRate {
    rate: Rate,
    /// The chances that it waits for the L2 cache, and that it waits for DRAM.
    waits: f64,
    misses: f64,
}

impl FunctionRates {
    pub fn new(function: FunctionId, code: &Code, learned: &Learned, footprint: &Footprint) -> Self {
        let mut rates = Self::default();
        let mut sites = Vec::new();
        for (number, site) in code.plan.sites.iter().enumerate() {
            let tally = learned.tallies.get(&(function, number)).copied().unwrap_or_else(|| unseen(site));
            let reuse = tally.buffer.and_then(|(window, _)| footprint.buffers.get(&window)).copied();
            let all_new = Reuse { new_reads: 1.0, new_writes: 1.0, fills: 0.0, misses: [1.0; 2] };
            let rate = site_rate(site, &tally, reuse.unwrap_or(all_new), learned);
            let location = code.segments[site.segment].ops[site.op].location;
            let savings = wastes(site, &tally, &rate.rate).into_iter().flatten();
            rates.savings.extend(savings.map(|(waste, rate)| Saving {
                segment: site.segment,
                location,
                waste,
                rate,
            }));
            sites.push(rate);
        }
        for (at, visit) in code.plan.segments.iter().enumerate() {
            let lanes =
                learned.lanes.get(&(function, at)).map_or(WARP as f64, |[warps, lanes]| lanes / warps);
            let work = visit.instructions;
            let counts = Counts {
                issue: work.issue,
                integer: visit.integer,
                double: work.double,
                special: work.special,
                passes: work.passes,
                l2_writes: visit.saved_words * SECTORS_PER_ROW,
                ..Counts::default()
            };
            let mut rate =
                Rate { counts, chain: Chain { arithmetic: visit.cycles / STEP, ..Chain::default() } };
            if let Some(op) = code.segments[at].ops.first().filter(|_| lanes * WASTEFUL < WARP as f64) {
                let idle = Rate { counts, chain: Chain::default() }.times(1.0 - lanes / WARP as f64);
                let waste = Waste::Divergence { threads: lanes as f32 };
                rates.savings.push(Saving { segment: at, location: op.location, waste, rate: idle });
            }
            [rate.counts.single_flops, rate.counts.double_flops] = visit.flops.map(|flops| flops * lanes);
            sites[visit.sites.clone()].iter().for_each(|site| rate.add(&site.rate, 1.0));
            for round in &visit.rounds {
                let wait = wait_for(round, &sites);
                rate.add(&wait, round.share);
                rates.savings.extend(waiting(code, at, round, &sites, wait.times(round.share)));
            }
            rates.segments.push(rate);
        }
        rates
    }
}

/// A site that the probe has not met is taken to be coalesced.
fn unseen(site: &Site) -> Tally {
    let instructions = site.requests.wide;
    let bytes = if site.varies { site.requests.wide_bytes * WARP as f64 } else { 0.0 };
    let sectors = if site.place == Place::Global { (bytes / 32.0).max(instructions) } else { 0.0 };
    let (fresh_reads, fresh_writes) =
        if site.action == Action::Write { (0.0, sectors) } else { (sectors, 0.0) };
    Tally {
        requests: 1.0,
        instructions,
        passes: instructions,
        needed_passes: instructions,
        sectors,
        needed_sectors: sectors,
        l2_sectors: sectors,
        l2_requests: sectors / 4.0,
        waits: f64::from(site.varies),
        fresh_reads,
        fresh_writes,
        ..Tally::default()
    }
}

fn site_rate(site: &Site, tally: &Tally, reuse: Reuse, learned: &Learned) -> SiteRate {
    let mean = |sum: f64| sum / tally.requests;
    if let Action::Sine | Action::LongDivision = site.action {
        let issue = mean(tally.slow) * if site.action == Action::Sine { SLOW_SINE } else { SLOW_DIVISION };
        let counts = Counts { issue, ..Counts::default() };
        let chain = Chain { arithmetic: issue / 2.0, ..Chain::default() };
        return SiteRate { rate: Rate { counts, chain }, waits: 0.0, misses: 0.0 };
    }
    let is_irregular = mean(tally.irregular) > 0.5;
    let uncached = if site.action == Action::Read { reuse.misses[usize::from(is_irregular)] } else { 1.0 };
    let requests = uncached * mean(tally.l2_requests);
    let sectors = uncached * mean(tally.l2_sectors);
    let mut counts = Counts {
        issue: mean(tally.extra_instructions),
        passes: mean(tally.passes),
        sectors: mean(tally.sectors),
        l2_requests: requests,
        ..Counts::default()
    };
    let reads = matches!(site.action, Action::Read | Action::Poll);
    *(if reads { &mut counts.l2_reads } else { &mut counts.l2_writes }) = sectors;
    if let Action::Atomic { .. } = site.action {
        counts.atomic_conflicts = sectors * learned.busiest_share;
    }
    let fresh = mean(tally.fresh_reads + tally.fresh_writes);
    let new = mean(tally.fresh_reads * reuse.new_reads + tally.fresh_writes * reuse.new_writes);
    let mut misses = (2.0 * mean(tally.fresh_reads) * reuse.new_reads / sectors.max(1e-9)).min(1.0);
    match tally.is_remote {
        Some(remote) => {
            *(if remote == Remote::Host { &mut counts.host_sectors } else { &mut counts.peer_sectors }) =
                sectors;
            misses = REMOTE_LATENCY;
        }
        None if is_irregular && tally.is_far_apart => {
            counts.scattered_sectors = requests * if reads { RANDOM_READ } else { RANDOM_WRITE };
            misses = 1.0;
        }
        // Long blocks that keep to themselves, and yet touch more than there is, go over their data again.
        None if learned.is_partial && !learned.blocks_share => {
            counts.new_sectors = fresh + mean(tally.fills) * reuse.fills
        }
        None => counts.new_sectors = new + mean(tally.fills) * reuse.fills,
    }
    // A warp's own turns come one after another.
    let unhidden = (counts.passes - mean(tally.instructions)).max(0.0);
    // One lane that misses is enough to make the warp wait.
    let waits = mean(tally.waits) * (uncached * mean(tally.l2_requests).max(1.0)).min(1.0);
    SiteRate {
        rate: Rate { counts, chain: Chain { unhidden, ..Chain::default() } },
        waits,
        misses: waits * misses,
    }
}

/// A wait lasts as long as its slowest load.
fn wait_for(round: &Round, sites: &[SiteRate]) -> Rate {
    let loads = || round.sites.iter().map(|&site| sites[site]);
    let waits = loads().map(|load| load.waits).sum::<f64>().min(1.0);
    let slowest = loads().map(|load| load.misses).fold(waits, f64::max);
    let misses = loads().map(|load| load.misses).sum::<f64>().min(slowest);
    let unhidden = FURTHER_MISS * (loads().map(|load| load.misses).sum::<f64>() - misses);
    let chain =
        Chain { hits: 1.0 - waits, l2_hits: (waits - misses).max(0.0), misses, unhidden, arithmetic: 0.0 };
    Rate { chain, counts: Counts::default() }
}

/// What a loop would save if it had as many loads in flight as an unrolled one can.
fn waiting(code: &Code, segment: usize, round: &Round, sites: &[SiteRate], wait: Rate) -> Option<Saving> {
    const FEW_LOADS: usize = 4;
    let slowest = round.sites.iter().max_by(|&&a, &&b| sites[a].waits.total_cmp(&sites[b].waits))?;
    let site = &code.plan.sites[*slowest];
    let loads = round.sites.len();
    (round.is_in_loop && loads < FEW_LOADS && sites[*slowest].waits > 0.5).then(|| Saving {
        segment,
        location: code.segments[site.segment].ops[site.op].location,
        waste: Waste::Waiting { loads: loads as f32 },
        rate: wait.times(1.0 - loads as f64 / 16.0),
    })
}

fn wastes(site: &Site, tally: &Tally, rate: &Rate) -> [Option<(Waste, Rate)>; 2] {
    let each = |sum: f64, among: f64| (sum / among) as f32;
    let counts = rate.counts;
    let on_chip = tally.buffer.is_none();
    let spread = if on_chip {
        let waste = Waste::BankConflicts {
            passes: each(tally.passes, tally.instructions),
            needed: each(tally.needed_passes, tally.instructions),
        };
        let waste = if matches!(site.action, Action::Atomic { .. }) { Waste::Contention } else { waste };
        let is_wasteful = site.place == Place::Shared && tally.passes > WASTEFUL * tally.needed_passes;
        is_wasteful.then(|| (waste, rate.times(1.0 - tally.needed_passes / tally.passes)))
    } else {
        let writes = site.action == Action::Write;
        let requests = if site.action == Action::Read { tally.requests } else { tally.instructions };
        let waste = Waste::Uncoalesced {
            writes,
            sectors: each(tally.sectors, requests),
            needed: each(tally.needed_sectors, requests),
        };
        let mut saved = rate.times(1.0 - tally.needed_sectors / tally.sectors);
        // Other requests may use the rest of each sector, and then DRAM moves no more than it has to.
        saved.counts.new_sectors = (counts.new_sectors - tally.needed_sectors / tally.requests).max(0.0);
        let is_wasteful =
            !matches!(site.action, Action::Atomic { .. }) && tally.sectors > WASTEFUL * tally.needed_sectors;
        is_wasteful.then_some((waste, saved))
    };
    let conflicts = Counts { atomic_conflicts: counts.atomic_conflicts, ..Counts::default() };
    let contention = (counts.atomic_conflicts > 0.0)
        .then(|| (Waste::Contention, Rate { counts: conflicts, chain: Chain::default() }));
    [spread, contention]
}
