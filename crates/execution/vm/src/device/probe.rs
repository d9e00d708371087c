//! Looks at the addresses and operands of a few blocks of a launch, to learn what each site of the code costs.

mod request;
mod tally;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use streamlanes_ir::{FunctionId, Type, UnaryOp, eval};
use streamlanes_model::workload::SECTOR_BYTES;

use super::Run;
use super::mask::{WARP, bits};
use super::traffic::Home;
use crate::Space;
use crate::code::{Action, Kind, Op, Place, Pure, Site, WIDEST, piece_of};
use crate::memory::window_of;
use request::{LINE_BYTES, Request};
use tally::Heat;

pub(super) use tally::{Learned, Remote, SiteId, Tally};

/// Past this, a GPU reduces the argument of a sine the slow way.
const LARGE_ANGLE: f64 = 105_615.0;
/// Once a block's requests are used up, a site that was not reached by then is still given this many.
const LATE_REQUESTS: f64 = 32.0;
/// Only the first pieces of a long copy are looked at.
const MOST_PIECES: u64 = 16;
/// Addresses are taken to be at random if they lie further apart than this in one block.
const FAR_APART: u64 = 4 << 20;

/// How much of one block is looked at: requests of a warp, and operations of a warp.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub requests: u32,
    pub operations: u32,
}

/// What is seen of one block.
pub(super) struct Probe {
    left: Allowance,
    /// The lines of the L1 cache that are this block's share.
    cache_lines: u32,
    /// Counts the halves of lines fetched, which is the cache's clock, and the operations looked at.
    fetches: u32,
    step: u32,
    lines: FxHashMap<u64, Line>,
    tallies: BTreeMap<SiteId, Tally>,
    /// For each segment, the warps that ran it and their running lanes.
    lanes: BTreeMap<(FunctionId, usize), [f64; 2]>,
    heat: Heat,
}

/// What a block has done to a line of global memory. Sectors and bytes are bits.
#[derive(Clone, Copy, Default)]
struct Line {
    cached: u8,
    used_at: u32,
    fetched_in: u32,
    read: u8,
    written: u128,
    /// The first to do each.
    reader: Option<SiteId>,
    writer: Option<SiteId>,
}

impl Probe {
    pub fn new(left: Allowance, cache_lines: u32) -> Self {
        let (lines, tallies, lanes, heat) = Default::default();
        Self { left, cache_lines, fetches: 0, step: 0, lines, tallies, lanes, heat }
    }

    fn access_global(
        &mut self,
        id: SiteId,
        action: Action,
        request: &Request,
        times: f64,
        tally: &mut Tally,
    ) {
        let mut sectors = 0;
        let mut missed = 0;
        let mut missed_lines = 0;
        let mut waits = false;
        for touch in request.lines() {
            let line = self.lines.entry(touch.line).or_default();
            if self.fetches - line.used_at > 2 * self.cache_lines {
                line.cached = 0;
            }
            self.fetches += (touch.sectors & !line.cached)
                .count_ones()
                .div_ceil(2)
                .saturating_sub(u32::from(line.cached != 0));
            line.used_at = self.fetches;
            sectors += touch.sectors.count_ones();
            let absent = if action == Action::Read { touch.sectors & !line.cached } else { touch.sectors };
            // Other warps of the block may have asked for the line just now, and it is still on its way.
            if absent != 0 {
                line.fetched_in = self.step;
            }
            waits |= line.fetched_in == self.step;
            missed += absent.count_ones();
            missed_lines += u32::from(absent != 0 && !(action == Action::Write && touch.bytes == u128::MAX));
            line.cached |= touch.sectors;
            if action != Action::Write {
                line.read |= touch.sectors;
                line.reader.get_or_insert(id);
            }
            if !matches!(action, Action::Read | Action::Poll) {
                line.written |= touch.bytes;
                line.writer.get_or_insert(id);
            }
        }
        if let Action::Atomic { is_float, is_combined, .. } = action {
            missed = self.heat.add(request, is_float, is_combined);
        }
        tally.sectors += times * f64::from(sectors);
        tally.needed_sectors += times * request.bytes().div_ceil(SECTOR_BYTES) as f64;
        tally.l2_sectors += times * f64::from(missed);
        tally.l2_requests += times * f64::from(missed_lines);
        tally.misses += if action == Action::Read { times * f64::from(missed) } else { 0.0 };
        tally.waits += f64::from(waits);
    }
}

impl Run<'_> {
    /// Once this is false for a block, it stays so.
    #[inline]
    pub(super) fn is_probed(&self) -> bool {
        self.block.probe.as_ref().is_some_and(|probe| probe.left.operations > 0)
    }

    /// Looks at an operation of the present segment that the running lanes are about to carry out.
    #[inline(never)]
    pub(super) fn probe(&mut self, op: &Op) {
        let Some(index) = self.code.segments[self.at].ops.element_offset(op) else { return };
        let Some(mut probe) = self.block.probe.take() else { return };
        let function = self.block.frames[self.block.current].function;
        let plan = &self.code.plan;
        let warps = self.mask.warp_count();
        if index == 0 {
            let [visits, lanes] = probe.lanes.entry((function, self.at)).or_default();
            *visits += f64::from(warps);
            *lanes += f64::from(self.lane_count);
        }
        for number in plan.segments[self.at].sites.clone().filter(|&number| plan.sites[number].op == index) {
            let id = (function, number);
            let mut tally = probe.tallies.get(&id).copied().unwrap_or_default();
            if probe.left.requests > 0 || tally.requests < LATE_REQUESTS {
                probe.step += 1;
                self.mask.warps().for_each(|warp| self.probe_warp(&mut probe, id, op, warp, &mut tally));
                probe.left.requests = probe.left.requests.saturating_sub(warps);
                probe.tallies.insert(id, tally);
            }
        }
        probe.left.operations = probe.left.operations.saturating_sub(warps);
        self.block.probe = Some(probe);
    }

    fn probe_warp(&self, probe: &mut Probe, id: SiteId, op: &Op, warp: usize, tally: &mut Tally) {
        let site = &self.code.plan.sites[id.1];
        let lanes = || bits(self.mask.in_warp(warp)).map(|lane| warp * WARP + lane);
        let input = |at: usize, lane| self.lane(op.arguments[at], lane);
        tally.requests += 1.0;
        match (op.kind, op.addressing()) {
            (Kind::Pure(Pure::Math(_, ty)), _) => {
                tally.slow += f64::from(lanes().any(|lane| is_large_angle(ty, input(0, lane))));
            }
            (Kind::Pure(_), _) => {
                tally.slow += f64::from(lanes().any(|lane| (input(0, lane) | input(1, lane)) >> 32 != 0))
            }
            (_, Some(addressing)) => {
                let addresses = lanes().map(|lane| addressing.address(input(0, lane), input(1, lane)));
                self.probe_request(probe, id, Request::new(addresses, addressing.size.into()), 1.0, tally);
            }
            _ => {
                let bytes = lanes().next().map_or(0, |lane| input(2, lane));
                let piece = piece_of(bytes);
                let pointer = usize::from(site.action == Action::Read);
                let pieces = bytes / piece;
                let seen = (bytes / piece).min(MOST_PIECES);
                for offset in (0..seen).map(|number| number * piece) {
                    let request =
                        Request::new(lanes().map(|lane| input(pointer, lane).wrapping_add(offset)), piece);
                    self.probe_request(probe, id, request, pieces as f64 / seen as f64, tally);
                }
            }
        }
    }

    fn probe_request(
        &self,
        probe: &mut Probe,
        id: SiteId,
        mut request: Request,
        times: f64,
        tally: &mut Tally,
    ) {
        let Site { action, place, requests, .. } = self.code.plan.sites[id.1];
        let home = self.home(window_of(request.first()), false);
        let width =
            ((requests.wide_bytes / requests.wide.max(1e-9)) as u64).min(WIDEST.into()).next_power_of_two();
        // The compiler widens an access to shared memory only if it can tell that all lanes are aligned.
        let is_wide = place == Place::Global || request.is_aligned(WIDEST.into());
        if is_wide && requests.wide > 0.0 {
            request.widen(width);
        }
        let instructions = times * if is_wide { requests.wide } else { requests.narrow };
        tally.extra_instructions += instructions - times * requests.wide;
        let passes = match (home, action) {
            (Home::Local, _)
                if matches!(
                    self.code.segments[self.at].ops[self.code.plan.sites[id.1].op].kind,
                    Kind::Copy | Kind::Fill
                ) =>
            {
                0.0
            }
            // Each thread's local memory is interleaved with the others', word by word.
            (Home::Local, _) => (f64::from(request.distinct()) / 4.0).max(1.0),
            (Home::Shared(..), Action::Atomic { is_float, is_combined, counts }) => match is_combined {
                true => 1.0,
                false => request.atomic_passes(is_float, counts),
            },
            (Home::Shared(..), _) => request.bank_passes(),
            _ if place == Place::Constant => request.constant_passes(),
            _ => request.cache_passes(),
        };
        tally.passes += instructions * passes;
        tally.needed_passes += instructions * passes.min(request.fewest_passes());
        tally.instructions += instructions;
        // Stores to local memory go through to the L2 cache. At one index they may well be to a register.
        if matches!((home, action), (Home::Local, Action::Write)) {
            let further_lines = f64::from(request.distinct() - 1);
            tally.l2_requests += instructions * further_lines;
            tally.l2_sectors += instructions * further_lines;
        }
        if matches!(home, Home::Local | Home::Shared(..)) || place == Place::Constant {
            return;
        }
        let Some(region) = self.memory.find(request.first()) else { return };
        tally.is_remote = match region.space {
            Space::Pinned => Some(Remote::Host),
            Space::Device(device) if device != self.kernel.launch.device => Some(Remote::Peer),
            _ => None,
        };
        tally.buffer = Some((window_of(region.base), region.bytes));
        tally.span = tally.span.map_or(Some(request.span()), |[least, greatest]| {
            Some([least.min(request.span()[0]), greatest.max(request.span()[1])])
        });
        tally.irregular += f64::from(request.is_irregular);
        tally.is_far_apart = tally.span.is_some_and(|[least, greatest]| greatest - least > FAR_APART);
        // A load that the compiler has dropped still brings its data in, by way of the one that it kept.
        let times = if action == Action::Read { times } else { instructions };
        probe.access_global(id, action, &request, times, tally);
    }
}

fn is_large_angle(ty: Type, angle: u64) -> bool {
    f64::from_bits(eval::unary(UnaryOp::ConvertSigned, ty, Type::F64, angle)).abs() > LARGE_ANGLE
}

/// The lines of the L1 cache for each block, on a GPU of today that has as many resident as it can.
pub(super) fn cache_share(blocks: u64, threads: u32, shared_bytes: u64) -> u32 {
    const CACHE_BYTES: u64 = 240 << 10;
    const LEAST_BYTES: u64 = 28 << 10;
    let occupancy = (2048 / u64::from(threads.max(64))).min(CACHE_BYTES / shared_bytes.max(1));
    let resident = blocks.div_ceil(NOMINAL_SMS).min(occupancy).max(1);
    (CACHE_BYTES.saturating_sub(resident * shared_bytes).max(LEAST_BYTES) / resident / LINE_BYTES) as u32
}

/// Counts must be the same for every GPU, so the L1 caches are taken to be so many.
pub(super) const NOMINAL_SMS: u64 = 128;
