//! Races between the threads of one launch, and reads of shared memory that no thread has written.
//!
//! Each word keeps its latest write and two reads. Where that is coarser than the truth it hides a race, and
//! never invents one.
//!
//! Of a heavy launch it sees the first blocks, and the last, which has the ragged end of the data.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::{Collective, LocationId};

use super::mask::Mask;
use super::thread_order::{Moment, ThreadOrder, Tick};

const LINE: usize = 16;
/// The last block may take this part of the allowance, on top of it.
const LAST_BLOCK_PART: u64 = 4;

#[derive(Clone, Debug)]
pub struct ThreadCheck {
    /// It stops after this many accesses of single threads.
    pub allowance: u64,
    /// Without any, volatile accesses to shared memory count as plain ones.
    pub has_volatile_flags: bool,
    /// The buffers that the kernel cannot write. Nothing races there.
    pub inputs: Vec<Range<u64>>,
}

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
    /// How much of the allowance was used, and whether that was enough for all accesses.
    pub checked: u64,
    pub is_complete: bool,
}

pub(super) struct ThreadRaces {
    check: ThreadCheck,
    last_block: LastBlock,
    tick: Tick,
    cells: Cells,
    order: ThreadOrder,
    /// The blocks some of whose writes went unseen.
    with_gaps: FxHashSet<u64>,
    /// The places of a plain read, and of the atomic that it only decides on, as in `if (n > 0) atomicSub(&n, 1)`.
    guesses: FxHashSet<[LocationId; 2]>,
    report: ThreadReport,
}

struct LastBlock {
    number: u64,
    /// What it may take once the allowance is used up. `None` when one of its accesses has gone unseen.
    reserve: Option<u64>,
    /// It has read a flag or met the grid, so blocks that were not seen may have ordered it after the first ones.
    may_be_ordered: bool,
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

/// The lanes of an access mostly touch neighbours, so cells are looked up a line at a time.
#[derive(Default)]
struct Cells {
    line_numbers: FxHashMap<Key, usize>,
    latest: Option<(Key, usize)>,
    /// Each holds the numbers of its cells, counted from 1.
    lines: Vec<[u32; LINE]>,
    cells: Vec<Cell>,
}

impl Cells {
    #[inline]
    fn get(&mut self, key: Key) -> &mut Cell {
        let index = if key.is_byte { key.address } else { key.address / 4 };
        let line = Key { address: index / LINE as u64, ..key };
        let number =
            self.latest.filter(|latest| latest.0 == line).map(|latest| latest.1).unwrap_or_else(|| {
                let number = *self.line_numbers.entry(line).or_insert(self.lines.len());
                self.lines.resize(self.line_numbers.len(), [0; LINE]);
                self.latest.insert((line, number)).1
            });
        let cell = &mut self.lines[number][index as usize % LINE];
        if *cell == 0 {
            self.cells.push(Cell::default());
            *cell = self.cells.len() as u32;
        }
        &mut self.cells[*cell as usize - 1]
    }
}

#[derive(Clone, Copy)]
struct Event {
    moment: Moment,
    kind: ThreadAccessKind,
    location: LocationId,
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
    fn conflicts_with(self, later: Self, is_same_value: bool, volatile_is_plain: bool) -> bool {
        let plain = |kind| match kind {
            Self::Volatile { write: true } if volatile_is_plain => Self::Write,
            Self::Volatile { write: false } if volatile_is_plain => Self::Read,
            _ => kind,
        };
        match (self, later) {
            (Self::Write, Self::Atomic { .. }) | (Self::Atomic { .. }, Self::Write) => true,
            // A plain read is the usual start of a loop of compare-and-swap, or of a conditional maximum.
            (Self::Atomic { adds, .. }, Self::Read) => adds,
            _ => match (plain(self), plain(later)) {
                (Self::Write, Self::Write) => !is_same_value,
                (Self::Read, Self::Write) | (Self::Write, Self::Read) => true,
                _ => false,
            },
        }
    }
}

impl ThreadRaces {
    pub fn new(check: ThreadCheck, blocks: u64) -> Self {
        let reserve = Some(check.allowance / LAST_BLOCK_PART).filter(|&reserve| reserve > 0);
        Self {
            check,
            last_block: LastBlock { number: blocks.saturating_sub(1), reserve, may_be_ordered: false },
            tick: 0,
            cells: Cells::default(),
            order: ThreadOrder::default(),
            with_gaps: FxHashSet::default(),
            guesses: FxHashSet::default(),
            report: ThreadReport { is_complete: true, ..ThreadReport::default() },
        }
    }

    pub fn into_report(mut self) -> ThreadReport {
        let is_guess =
            |[atomic, read]: [ThreadAccess; 2]| self.guesses.contains(&[read.location, atomic.location]);
        self.report.races.retain(|race| !is_guess(race.accesses));
        self.report
    }

    pub fn is_input(&self, address: u64) -> bool {
        self.check.inputs.iter().any(|input| input.contains(&address))
    }

    /// Says whether an access is to be checked that costs as much as those of so many threads.
    #[inline]
    pub fn admits(&mut self, block: u64, cost: u32) -> bool {
        self.report.is_complete &= self.report.checked + u64::from(cost) <= self.check.allowance;
        if !self.report.is_complete && block == self.last_block.number {
            self.last_block.reserve = self.last_block.reserve.and_then(|left| left.checked_sub(cost.into()));
        }
        self.report.checked += if self.sees(block) { cost.into() } else { 0 };
        self.sees(block)
    }

    /// Once this is false for a block, it stays so.
    #[inline]
    pub fn sees(&self, block: u64) -> bool {
        self.report.is_complete || block == self.last_block.number && self.last_block.reserve.is_some()
    }

    pub fn note_gap(&mut self, block: u64) {
        if self.sees(block) {
            self.with_gaps.insert(block);
        }
    }

    /// These lanes have passed a collective operation together.
    pub fn note_meeting(&mut self, block: u64, collective: Collective, lanes: &Mask) {
        if self.sees(block) {
            self.tick += 1;
            self.last_block.may_be_ordered |=
                block == self.last_block.number && collective == Collective::SyncGrid;
            self.order.meet(block, collective, lanes, self.tick);
        }
    }

    /// One instruction's access of `size` bytes by each lane. `callers` is asked only for a race.
    pub fn note_access(
        &mut self,
        block: u64,
        (kind, location, size): (ThreadAccessKind, LocationId, u64),
        lanes: &[LaneAccess],
        callers: impl Fn() -> Vec<LocationId>,
    ) {
        self.tick += 1;
        let (is_byte, step) = if size < 4 { (true, 1) } else { (false, 4) };
        for access in lanes {
            let moment = Moment { block, thread: access.lane as u16, tick: self.tick };
            let event = Event { moment, kind, location };
            let owner = access.is_shared.then_some(block as u32);
            let volatile_is_plain = access.is_shared && !self.check.has_volatile_flags;
            if access.is_shared
                && !matches!(kind, ThreadAccessKind::Write | ThreadAccessKind::Volatile { write: true })
            {
                self.check_written(event, access.address..access.address + size);
            }
            for offset in (0..size).step_by(step) {
                let value = (access.value >> (8 * offset)) as u32 & if is_byte { 0xff } else { u32::MAX };
                let key = Key { address: access.address.wrapping_add(offset), owner, is_byte };
                if let Some(earlier) = self.visit(key, event, value, volatile_is_plain) {
                    let accesses = [earlier, event].map(Event::describe);
                    self.report.races.push(ThreadRace {
                        accesses,
                        address: access.address,
                        callers: callers(),
                    });
                }
            }
            let (releases, acquires) = match kind {
                ThreadAccessKind::Atomic { returns, .. } => (true, returns),
                ThreadAccessKind::Volatile { write } if !volatile_is_plain => (write, !write),
                _ => (false, false),
            };
            // A flag may be written and read at different sizes.
            let flag = (access.address & !7, owner);
            if releases {
                self.order.release(moment, flag);
            }
            if acquires {
                self.last_block.may_be_ordered |= block == self.last_block.number && !access.is_shared;
                self.order.acquire(moment, flag);
            }
        }
    }

    /// Gives an earlier access that races with this one, unless a race between their places is known.
    fn visit(&mut self, key: Key, event: Event, value: u32, volatile_is_plain: bool) -> Option<Event> {
        let cell = self.cells.get(key);
        let is_same_value = cell.value == value;
        let is_known = |earlier: &Event| {
            let places = self.report.races.iter().map(|known| known.accesses.map(|access| access.location));
            let pair = [earlier.location, event.location];
            places.into_iter().any(|[first, second]| pair == [first, second] || pair == [second, first])
        };
        let is_in_doubt = !self.report.is_complete && self.last_block.may_be_ordered;
        let racing = [cell.write, cell.reads[0], cell.reads[1]].into_iter().flatten().find(|earlier| {
            earlier.kind.conflicts_with(event.kind, is_same_value, volatile_is_plain)
                && !is_in_doubt
                && !self.order.have_met(earlier.moment, event.moment)
                && !is_known(earlier)
                && !self.order.is_signalled(earlier.moment, event.moment)
        });
        if let (ThreadAccessKind::Atomic { returns: true, .. }, Some(read), None) =
            (event.kind, cell.reads[0], key.owner)
            && read.moment.block == event.moment.block
        {
            self.guesses.insert([read.location, event.location]);
        }
        if event.kind.writes() {
            *cell = Cell { write: Some(event), value, reads: [None; 2] };
        } else {
            let thread = |it: &Event| (it.moment.block, it.moment.thread);
            let other = cell.reads[0].filter(|latest| thread(latest) != thread(&event));
            cell.reads = [Some(event), other.or(cell.reads[1])];
        }
        racing
    }

    fn check_written(&mut self, event: Event, addresses: Range<u64>) {
        let owner = Some(event.moment.block as u32);
        let mut is_written =
            |address, is_byte| self.cells.get(Key { address, owner, is_byte }).write.is_some();
        if is_written(addresses.start & !3, false) || is_written(addresses.start, true) {
            return;
        }
        let is_known = self.report.unwritten.iter().any(|known| known.access.location == event.location);
        if !is_known && !self.with_gaps.contains(&event.moment.block) {
            self.report.unwritten.push(UnwrittenRead { access: event.describe(), addresses });
        }
    }
}

impl Event {
    fn describe(self) -> ThreadAccess {
        let Moment { block, thread, .. } = self.moment;
        ThreadAccess { block, thread: thread.into(), kind: self.kind, location: self.location }
    }
}
