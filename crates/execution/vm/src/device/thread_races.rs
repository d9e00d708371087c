//! Races between the threads of one launch, and reads of shared memory that no thread has written.
//!
//! Each word keeps its latest write and two reads. Barriers, warp operations, and an atomic or volatile write
//! that an atomic or volatile read follows all order what came before them. Where that is coarser than the
//! truth it hides a race, and never invents one.

use std::ops::Range;

use rustc_hash::FxHashMap;
use streamlanes_ir::{Collective, LocationId};

use super::mask::{MOST_WARPS, Mask, WARP};

/// Counts the instructions that have been checked.
type Tick = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadAccessKind {
    Read,
    Write,
    Volatile {
        write: bool,
    },
    /// `returns` is set if the thread looks at the old value.
    Atomic {
        adds: bool,
        returns: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadAccess {
    /// Both are numbered with x changing fastest.
    pub block: u64,
    pub thread: u32,
    pub kind: ThreadAccessKind,
    pub location: LocationId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadRace {
    /// In the order in which they ran.
    pub accesses: [ThreadAccess; 2],
    /// For shared memory, it is the address that stands for each block's copy.
    pub address: u64,
    /// The calls that led to the second access.
    pub callers: Vec<LocationId>,
}

/// A read of shared memory that nothing in its block had written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnwrittenRead {
    pub access: ThreadAccess,
    pub addresses: Range<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ThreadReport {
    /// One for each pair of places, and one for each place.
    pub races: Vec<ThreadRace>,
    pub unwritten: Vec<UnwrittenRead>,
    /// How many accesses of single threads were checked, and whether those were all.
    pub checked: u64,
    pub is_complete: bool,
}

/// The blocks that run as one: a block, or a batch of small ones.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub first_block: u64,
    pub threads_per_block: u32,
}

pub(super) struct ThreadRaces {
    allowance: u64,
    tick: Tick,
    cells: FxHashMap<Key, Cell>,
    /// By the first block of each unit.
    orders: FxHashMap<u64, Order>,
    report: ThreadReport,
}

/// A word, or a byte that is accessed as such. Accesses of both sizes to one place are not compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    address: u64,
    /// The block whose shared memory it is.
    owner: Option<u32>,
    is_byte: bool,
}

#[derive(Default)]
struct Cell {
    write: Option<Event>,
    value: u32,
    reads: [Option<Event>; 2],
}

#[derive(Clone, Copy)]
struct Event {
    unit: u64,
    lane: u16,
    kind: ThreadAccessKind,
    location: LocationId,
    tick: Tick,
}

/// When a unit last did each thing that orders its accesses.
#[derive(Default)]
struct Order {
    grid_barrier: Tick,
    barrier: Tick,
    warps: [Tick; MOST_WARPS],
    acquired: Tick,
    releases: Vec<Tick>,
    /// Some of its writes went unseen.
    has_gaps: bool,
}

/// One lane's part in an access.
pub(super) struct LaneAccess {
    pub lane: usize,
    pub address: u64,
    pub is_shared: bool,
    pub value: u64,
}

impl ThreadAccessKind {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::Volatile { write: false })
    }

    /// Whether two accesses that nothing orders are a fault.
    fn conflicts_with(self, later: Self, is_same_value: bool) -> bool {
        match (self, later) {
            (Self::Write, Self::Write) => !is_same_value,
            (Self::Read, Self::Write) | (Self::Write, Self::Read) => true,
            (Self::Write, Self::Atomic { .. }) | (Self::Atomic { .. }, Self::Write) => true,
            // A plain read is the usual start of a loop of compare-and-swap, or of a conditional maximum.
            (Self::Atomic { adds, .. }, Self::Read) => adds,
            _ => false,
        }
    }
}

impl ThreadRaces {
    /// It stops after `allowance` accesses of single threads.
    pub fn new(allowance: u64) -> Self {
        let report = ThreadReport { is_complete: true, ..ThreadReport::default() };
        Self { allowance, tick: 0, cells: FxHashMap::default(), orders: FxHashMap::default(), report }
    }

    pub fn into_report(self) -> ThreadReport {
        self.report
    }

    /// Says whether an access by this many lanes is to be checked.
    #[inline]
    pub fn admits(&mut self, lanes: u32) -> bool {
        self.report.is_complete &= self.report.checked + u64::from(lanes) <= self.allowance;
        self.report.is_complete
    }

    pub fn note_gap(&mut self, first_block: u64) {
        if self.report.is_complete {
            self.orders.entry(first_block).or_default().has_gaps = true;
        }
    }

    /// These lanes have passed a collective operation together.
    pub fn note_meeting(&mut self, first_block: u64, collective: Collective, lanes: &Mask) {
        if !self.report.is_complete {
            return;
        }
        self.tick += 1;
        let order = self.orders.entry(first_block).or_default();
        match collective {
            Collective::SyncGrid => order.grid_barrier = self.tick,
            Collective::SyncThreads | Collective::SyncThreadsCount => order.barrier = self.tick,
            Collective::SyncWarp | Collective::Shuffle | Collective::Ballot => {
                lanes.warps().for_each(|warp| order.warps[warp] = self.tick);
            }
            Collective::ActiveMask => {}
        }
    }

    /// One instruction's access of `size` bytes by each lane. `callers` is asked only for a race.
    pub fn note_access(
        &mut self,
        unit: Unit,
        (kind, location, size): (ThreadAccessKind, LocationId, u64),
        lanes: &[LaneAccess],
        callers: impl Fn() -> Vec<LocationId>,
    ) {
        self.tick += 1;
        self.report.checked += lanes.len() as u64;
        self.orders.entry(unit.first_block).or_default();
        let (is_byte, step) = if size < 4 { (true, 1) } else { (false, 4) };
        for access in lanes {
            let event =
                Event { unit: unit.first_block, lane: access.lane as u16, kind, location, tick: self.tick };
            let owner = access.is_shared.then_some(unit.first_block as u32);
            if access.is_shared
                && kind != ThreadAccessKind::Write
                && kind != (ThreadAccessKind::Volatile { write: true })
            {
                self.check_written(unit, event, access.address..access.address + size);
            }
            for offset in (0..size).step_by(step) {
                let value = (access.value >> (8 * offset)) as u32 & if is_byte { 0xff } else { u32::MAX };
                let key = Key { address: access.address.wrapping_add(offset), owner, is_byte };
                if let Some(earlier) = self.visit(key, event, value) {
                    self.add_race(unit, [earlier, event], access.address, &callers);
                }
            }
        }
        let order = self.orders.entry(unit.first_block).or_default();
        if matches!(kind, ThreadAccessKind::Volatile { write: true } | ThreadAccessKind::Atomic { .. }) {
            order.releases.push(self.tick);
        }
        if matches!(
            kind,
            ThreadAccessKind::Volatile { write: false } | ThreadAccessKind::Atomic { returns: true, .. }
        ) {
            order.acquired = self.tick;
        }
    }

    /// Gives an earlier access that races with this one.
    fn visit(&mut self, key: Key, event: Event, value: u32) -> Option<Event> {
        let cell = self.cells.entry(key).or_default();
        let is_same_value = cell.value == value;
        let racing = [cell.write, cell.reads[0], cell.reads[1]].into_iter().flatten().find(|earlier| {
            earlier.kind.conflicts_with(event.kind, is_same_value)
                && !comes_before(&self.orders, earlier, &event)
        });
        if event.kind.writes() {
            *cell = Cell { write: Some(event), value, reads: [None; 2] };
        } else {
            let other = cell.reads[0].filter(|latest| (latest.unit, latest.lane) != (event.unit, event.lane));
            cell.reads = [Some(event), other.or(cell.reads[1])];
        }
        racing
    }

    fn check_written(&mut self, unit: Unit, event: Event, addresses: Range<u64>) {
        let owner = Some(unit.first_block as u32);
        let is_written = |address, is_byte| {
            self.cells.get(&Key { address, owner, is_byte }).is_some_and(|it| it.write.is_some())
        };
        if is_written(addresses.start & !3, false) || is_written(addresses.start, true) {
            return;
        }
        let is_known = self.report.unwritten.iter().any(|known| known.access.location == event.location);
        if !is_known && !self.orders[&unit.first_block].has_gaps {
            self.report.unwritten.push(UnwrittenRead { access: event.describe(unit), addresses });
        }
    }

    fn add_race(
        &mut self,
        unit: Unit,
        events: [Event; 2],
        address: u64,
        callers: &impl Fn() -> Vec<LocationId>,
    ) {
        let places = events.map(|event| event.location);
        let is_known = self.report.races.iter().any(|known| {
            let [first, second] = known.accesses.map(|access| access.location);
            places == [first, second] || places == [second, first]
        });
        if !is_known {
            let accesses = events.map(|event| event.describe(unit));
            self.report.races.push(ThreadRace { accesses, address, callers: callers() });
        }
    }
}

impl Event {
    fn describe(self, Unit { threads_per_block, .. }: Unit) -> ThreadAccess {
        let lane = u32::from(self.lane);
        let block = self.unit + u64::from(lane / threads_per_block);
        ThreadAccess { block, thread: lane % threads_per_block, kind: self.kind, location: self.location }
    }
}

fn comes_before(orders: &FxHashMap<u64, Order>, earlier: &Event, later: &Event) -> bool {
    let order = &orders[&later.unit];
    if earlier.unit == later.unit {
        let warp = usize::from(later.lane) / WARP;
        let in_one_warp = usize::from(earlier.lane) / WARP == warp;
        if earlier.lane == later.lane
            || order.barrier > earlier.tick
            || in_one_warp && order.warps[warp] > earlier.tick
        {
            return true;
        }
    }
    let releases = &orders[&earlier.unit].releases;
    let next_release = releases.get(releases.partition_point(|&tick| tick < earlier.tick));
    order.grid_barrier > earlier.tick || next_release.is_some_and(|&tick| tick <= order.acquired)
}
