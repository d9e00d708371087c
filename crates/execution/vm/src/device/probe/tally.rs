//! What the probe has seen at each site, over the blocks that it has looked at.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::FunctionId;
use streamlanes_model::workload::SECTOR_BYTES;

use super::Probe;
use super::request::Request;

/// Indexes the sites of a function's plan.
pub(in crate::device) type SiteId = (FunctionId, usize);

/// Each block that is looked at stands for more blocks than those before it, so they count for this much.
const EARLIER: f64 = 0.5;
/// One atomic unit serves so many neighbouring bytes.
const UNIT_BYTES: u64 = 512;
/// The turns of its unit until an address can take the next floating-point operation.
const FLOAT_TURNS: f64 = 2.42;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::device) enum Remote {
    Host,
    Peer,
}

/// Sums over the requests that were seen.
#[derive(Clone, Copy, Default)]
pub(in crate::device) struct Tally {
    pub requests: f64,
    /// Machine instructions, and those of them that the plan did not expect.
    pub instructions: f64,
    pub extra_instructions: f64,
    pub passes: f64,
    pub needed_passes: f64,
    pub sectors: f64,
    pub needed_sectors: f64,
    /// What went past the L1 cache, and the requests that had to wait for that.
    pub l2_requests: f64,
    pub l2_sectors: f64,
    pub waits: f64,
    /// Of those sectors, the ones that the L1 cache might have had.
    pub misses: f64,
    /// For the lines that this site was the first of its block to touch: how many, and the sectors' worth of time
    /// that DRAM would take to read them, to write them, and to read what is only partly written.
    pub lines: f64,
    pub fresh_reads: f64,
    pub fresh_writes: f64,
    pub fills: f64,
    pub written_bytes: f64,
    pub irregular: f64,
    pub slow: f64,
    /// The rest is of the latest block. The buffer is a window with its size.
    pub buffer: Option<(u32, u64)>,
    pub is_remote: Option<Remote>,
    pub span: Option<[u64; 2]>,
    pub is_far_apart: bool,
}

impl Tally {
    fn after(self, earlier: &Self) -> Self {
        macro_rules! sums {
            ($($field:ident)*) => { Self { $($field: self.$field + EARLIER * earlier.$field,)* ..self } };
        }
        let sum = sums!(requests instructions extra_instructions passes needed_passes sectors needed_sectors l2_requests
            l2_sectors waits misses lines fresh_reads fresh_writes fills written_bytes irregular);
        // Operands often grow with the block's number, so the latest block has the last word on them.
        Self { slow: self.slow / self.requests * sum.requests, ..sum }
    }
}

/// The turns that atomic operations have taken, by unit, and by sector for floating point.
#[derive(Default)]
pub(in crate::device) struct Heat {
    units: FxHashMap<u64, u64>,
    float_sectors: FxHashMap<u64, u64>,
    turns: u64,
}

impl Heat {
    /// A turn serves one lane for each address of a sector. Gives the request's turns.
    pub(super) fn add(&mut self, request: &Request, is_float: bool, is_combined: bool) -> u32 {
        let before = self.turns;
        for sector in request.addresses().chunk_by(|a, b| a / SECTOR_BYTES == b / SECTOR_BYTES) {
            let most = sector.chunk_by(|a, b| a == b).map(<[u64]>::len).max().unwrap_or(1);
            let turns = if is_combined { 1 } else { most as u64 };
            *self.units.entry(sector[0] / UNIT_BYTES).or_default() += turns;
            if is_float {
                *self.float_sectors.entry(sector[0] / SECTOR_BYTES).or_default() += turns;
            }
            self.turns += turns;
        }
        (self.turns - before) as u32
    }

    /// The part of all turns that falls to the busiest place. It must be busy in both, since a counter that each
    /// block has for itself holds up no other block.
    fn busiest_share(&self, other: &Self) -> f64 {
        let share = |own: &FxHashMap<u64, u64>, others: &FxHashMap<u64, u64>| {
            let shares = own.iter().filter_map(|(place, &turns)| {
                Some((turns as f64 / self.turns as f64).min(*others.get(place)? as f64 / other.turns as f64))
            });
            shares.fold(0.0, f64::max)
        };
        share(&self.units, &other.units).max(FLOAT_TURNS * share(&self.float_sectors, &other.float_sectors))
    }

    fn take_in(&mut self, other: Self) {
        other.units.into_iter().for_each(|(unit, turns)| *self.units.entry(unit).or_default() += turns);
        other
            .float_sectors
            .into_iter()
            .for_each(|(at, turns)| *self.float_sectors.entry(at).or_default() += turns);
        self.turns += other.turns;
    }
}

#[derive(Default)]
pub(in crate::device) struct Learned {
    pub tallies: BTreeMap<SiteId, Tally>,
    /// For each segment, the warps that ran it and their running lanes.
    pub lanes: BTreeMap<(FunctionId, usize), [f64; 2]>,
    /// Of the turns of atomic operations.
    pub busiest_share: f64,
    /// Whether blocks were seen to share lines, and whether one was too long to see all of.
    pub blocks_share: bool,
    pub is_partial: bool,
    heat: Heat,
    latest_lines: FxHashSet<u64>,
}

/// DRAM gives two sectors at a time, and loses about one more for a row of which it gives no others.
fn read_time(sectors: u8) -> f64 {
    match (sectors & 0b0011 != 0, sectors & 0b1100 != 0) {
        (true, true) => 4.0,
        (false, false) => 0.0,
        _ => 2.7,
    }
}

/// It also has to turn its bus round, and back again.
fn write_time(sectors: u8) -> f64 {
    (read_time(sectors) * 1.12).max(3.7)
}

impl Learned {
    pub fn take_in(&mut self, mut probe: Probe, is_only_block: bool) {
        // Whole numbers are summed, so that the map's order cannot show.
        let tenths = |time: f64| (10.0 * time) as u64;
        let mut sums = BTreeMap::<SiteId, [u64; 5]>::new();
        for line in probe.lines.values() {
            let sector = |number: u32| (line.written >> (number * SECTOR_BYTES as u32)) as u32;
            let those = |test: fn(u32) -> bool| {
                (0..4).fold(0, |all, number| all | u8::from(test(sector(number))) << number)
            };
            let written = those(|bytes| bytes != 0);
            let partly = those(|bytes| bytes != 0 && bytes != u32::MAX);
            if let Some(reader) = line.reader {
                let [lines, reads, ..] = sums.entry(reader).or_default();
                *lines += 1;
                *reads += tenths(read_time(line.read));
            }
            if let Some(writer) = line.writer {
                let [lines, _, writes, fills, bytes] = sums.entry(writer).or_default();
                *lines += u64::from(line.reader.is_none());
                *writes += tenths(write_time(written));
                *fills += tenths(read_time(partly & !line.read));
                *bytes += u64::from(line.written.count_ones());
            }
        }
        for (id, [lines, reads, writes, fills, bytes]) in sums {
            let tally = probe.tallies.entry(id).or_default();
            tally.lines = lines as f64;
            tally.written_bytes = bytes as f64;
            [tally.fresh_reads, tally.fresh_writes, tally.fills] =
                [reads, writes, fills].map(|it| it as f64 / 10.0);
        }
        for (id, tally) in probe.tallies {
            let earlier = self.tallies.entry(id).or_default();
            *earlier = tally.after(earlier);
        }
        for (segment, lanes) in probe.lanes {
            let earlier = self.lanes.entry(segment).or_default();
            *earlier = [0, 1].map(|at| lanes[at] + EARLIER * earlier[at]);
        }
        if probe.heat.turns > 0 {
            self.busiest_share =
                probe.heat.busiest_share(if is_only_block { &probe.heat } else { &self.heat });
            self.heat.take_in(probe.heat);
        }
        self.is_partial |= probe.left.requests == 0;
        let common = probe.lines.keys().filter(|line| self.latest_lines.contains(line)).count();
        self.blocks_share |= 8 * common > probe.lines.len();
        self.latest_lines = probe.lines.into_keys().collect();
    }
}
