//! What orders the accesses of one launch's threads: barriers, warp operations, and flags.
//!
//! An atomic or volatile write hands what its warp knows to the warps that later read the same word in such a way.

use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::Collective;

use super::mask::{MOST_WARPS, Mask, WARP};

/// Counts the instructions that have been checked.
pub(super) type Tick = u32;

/// Following flags may take this many steps for a launch. After that they count as ordering everything.
const MOST_STEPS: usize = 2_000_000;
/// Of the barriers that are kept for that.
const MOST_EVENTS: usize = 1_000_000;

/// One thread at one instruction.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub block: u64,
    pub thread: u16,
    pub tick: Tick,
}

/// An address, and the block whose shared memory it is.
pub(super) type Flag = (u64, Option<u32>);
/// A block, and a warp of it.
type Warp = (u64, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    Barrier(u64),
    Release(Warp, Flag),
    Acquire(Warp, Flag),
}

/// When a block last met, as a whole and warp by warp.
#[derive(Default)]
struct Meetings {
    grid: Tick,
    block: Tick,
    warps: [Tick; MOST_WARPS],
}

#[derive(Default)]
pub(super) struct ThreadOrder {
    meetings: FxHashMap<u64, Meetings>,
    events: Vec<(Tick, Event)>,
    last_release: Tick,
    last_acquire: Tick,
    steps: usize,
}

impl Moment {
    fn warp(self) -> Warp {
        (self.block, usize::from(self.thread) / WARP)
    }
}

impl ThreadOrder {
    /// These lanes have passed a collective operation together.
    pub fn meet(&mut self, block: u64, collective: Collective, lanes: &Mask, tick: Tick) {
        let meetings = self.meetings.entry(block).or_default();
        match collective {
            Collective::SyncGrid => meetings.grid = tick,
            Collective::SyncThreads | Collective::SyncThreadsCount => {
                meetings.block = tick;
                self.log(tick, Event::Barrier(block));
            }
            Collective::SyncWarp | Collective::Shuffle | Collective::Ballot => {
                lanes.warps().for_each(|warp| meetings.warps[warp] = tick);
            }
            Collective::ActiveMask => {}
        }
    }

    pub fn release(&mut self, by: Moment, flag: Flag) {
        self.last_release = by.tick;
        self.log(by.tick, Event::Release(by.warp(), flag));
    }

    pub fn acquire(&mut self, by: Moment, flag: Flag) {
        self.last_acquire = by.tick;
        self.log(by.tick, Event::Acquire(by.warp(), flag));
    }

    fn log(&mut self, tick: Tick, event: Event) {
        if self.events.len() == MOST_EVENTS {
            self.steps = MOST_STEPS;
        } else if !self.events.iter().rev().take(2).any(|&last| last == (tick, event)) {
            self.events.push((tick, event));
        }
    }

    /// Whether it is one thread, or the two have met in between.
    #[inline]
    pub fn have_met(&self, earlier: Moment, later: Moment) -> bool {
        let in_one_block = earlier.block == later.block;
        in_one_block && earlier.thread == later.thread
            || self.meetings.get(&later.block).is_some_and(|met| {
                met.grid > earlier.tick
                    || in_one_block && met.block > earlier.tick
                    || earlier.warp() == later.warp() && met.warps[later.warp().1] > earlier.tick
            })
    }

    /// Whether a chain of flags and barriers leads from the one to the other.
    pub fn is_signalled(&mut self, earlier: Moment, later: Moment) -> bool {
        if self.last_release < earlier.tick || self.last_acquire < earlier.tick {
            return false;
        }
        let mut successors = Successors::default();
        for &(_, event) in &self.events[self.events.partition_point(|&(tick, _)| tick < earlier.tick)..] {
            self.steps += 1;
            match event {
                Event::Barrier(block) if block == earlier.block || successors.partly.contains(&block) => {
                    successors.blocks.insert(block);
                }
                Event::Release(warp, flag) if warp == earlier.warp() || successors.includes(warp) => {
                    successors.flags.insert(flag);
                }
                Event::Acquire(warp, flag) if successors.flags.contains(&flag) => {
                    successors.warps.insert(warp);
                    successors.partly.insert(warp.0);
                }
                _ if self.steps < MOST_STEPS => continue,
                _ => return true,
            }
            if successors.includes(later.warp()) || self.steps >= MOST_STEPS {
                return true;
            }
        }
        self.steps >= MOST_STEPS
    }
}

/// Who and what has come after some access.
#[derive(Default)]
struct Successors {
    flags: FxHashSet<Flag>,
    warps: FxHashSet<Warp>,
    /// The blocks of those warps, and those of them that have met since.
    partly: FxHashSet<u64>,
    blocks: FxHashSet<u64>,
}

impl Successors {
    fn includes(&self, warp: Warp) -> bool {
        self.blocks.contains(&warp.0) || self.warps.contains(&warp)
    }
}
