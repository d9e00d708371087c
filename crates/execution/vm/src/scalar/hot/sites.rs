//! The loads and stores of a routine: the pages that each has found, and the accesses to be watched.

use std::ops::Range;

use streamlanes_ir::ExternId;

use crate::Watch;
use crate::code::{Code, Kind};
use crate::memory::{PAGE, WINDOW_BITS, window_of};
use crate::scalar::opcode::Opcode;
use crate::scalar::{Bus, QuickCode};

pub(super) const PAGES_KEPT: usize = 512;
pub(super) const LOG_LENGTH: usize = 256;

/// Elements that lie together in real memory. With none, it matches no address.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Found {
    pub start: u64,
    pub elements: u32,
    pub real: u32,
}

#[repr(C)]
pub(super) struct Site {
    pub found: [Found; PAGES_KEPT],
    /// The addresses that the watch has yet to be told.
    pub log: [u64; LOG_LENGTH],
    pub logged: u32,
    pub op: usize,
    size: u8,
    writes: bool,
    used: Vec<usize>,
}

/// Volatile accesses stay with the interpreter, as a watch must see them in order.
pub(super) fn find(code: &Code, quick: &QuickCode, ops: Range<usize>) -> Box<[Site]> {
    let site = |at: usize| {
        let op = quick
            .source(code, at)
            .filter(|op| quick.ops[at].opcode != Opcode::General && !op.is_ordered())?;
        let (size, writes) = (op.addressing()?.size, matches!(op.kind, Kind::Store(_)));
        let (found, log) = ([Found::default(); PAGES_KEPT], [0; LOG_LENGTH]);
        Some(Site { found, log, logged: 0, op: at, size, writes, used: Vec::new() })
    };
    ops.filter_map(site).collect()
}

/// The shifts of an address whose sum picks its place in [`Site::found`].
pub(super) const PLACE_SHIFTS: [u32; 2] = [PAGE.ilog2(), WINDOW_BITS];

/// What a routine's calls to the engine work with, from its entry until it hands back.
pub(super) struct Visit<'a, 'w> {
    pub quick: &'a QuickCode,
    pub sites: &'a mut [Site],
    pub bus: &'a mut dyn Bus,
    pub watch: Option<&'w mut Watch>,
    pub drawn: u64,
}

impl Visit<'_, '_> {
    /// Finds the page of an address for a site, and says whether the address now matches.
    pub extern "C" fn find_page(&mut self, site: usize, address: u64) -> usize {
        let site = &mut self.sites[site];
        let Some((start, bytes)) = self.bus.page(address, site.writes) else { return 0 };
        let (size, offset) = (u64::from(site.size), address - start);
        let elements = bytes.len() as u64 / size;
        if !offset.is_multiple_of(size) || offset / size >= elements {
            return 0;
        }
        let place = PLACE_SHIFTS.map(|shift| address >> shift).iter().sum::<u64>() as usize % PAGES_KEPT;
        if site.found[place].elements == 0 {
            site.used.push(place);
        }
        site.found[place] =
            Found { start, elements: elements as u32, real: bytes.expose_provenance() as u32 };
        1
    }

    pub extern "C" fn evaluate(&mut self, op: usize, a: u64, b: u64, c: u64) -> u64 {
        self.quick.pures[self.quick.ops[op].d as usize].evaluate([a, b, c]).unwrap_or(0)
    }

    /// Leaves the value in `drawn`, and gives the ticks taken, or -1 if the interpreter must do it.
    pub extern "C" fn draw(&mut self, generator: u32) -> i64 {
        let Some((value, ticks)) = self.bus.draw(ExternId(generator)) else { return -1 };
        self.drawn = value;
        ticks as i64
    }

    pub extern "C" fn report_log(&mut self, site: usize) {
        let site = &mut self.sites[site];
        let log = &mut site.log[..std::mem::take(&mut site.logged) as usize];
        let (Some(watch), Some(&first)) = (&mut self.watch, log.first()) else { return };
        let (location, kind) = self.quick.accesses[site.op];
        let in_one_buffer =
            window_of(log.iter().fold(0, |differing, address| differing | address ^ first)) == 0;
        let together = if in_one_buffer { log.len() } else { 1 };
        for addresses in log.chunks_mut(together) {
            let Some(watched) = self.bus.watched_address(watch, addresses[0]) else { continue };
            let shift = watched.wrapping_sub(addresses[0]);
            addresses.iter_mut().for_each(|address| *address = address.wrapping_add(shift));
            watch.note_list(location, kind, addresses, site.size.into());
        }
    }

    pub fn finish(mut self) {
        for number in 0..self.sites.len() {
            self.report_log(number);
            let site = &mut self.sites[number];
            site.used.drain(..).for_each(|place| site.found[place].elements = 0);
        }
    }
}
