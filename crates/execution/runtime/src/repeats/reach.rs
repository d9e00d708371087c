//! The addresses that a piece of work reads and writes.

use std::ops::Range;
use streamlanes_vm::{Accessor, Memory};

/// What it takes in fuel to look for a recording, and to compare or restore a range and its bytes.
const LOOKUP_FUEL: u64 = 1_000;
const RANGE_FUEL: u64 = 300;
const BYTES_PER_FUEL: u64 = 1_000;

/// Each list is in order, and none of its ranges meet.
#[derive(Default, PartialEq)]
pub(crate) struct Reach {
    pub reads: Vec<Range<u64>>,
    pub writes: Vec<Range<u64>>,
    all: Vec<Range<u64>>,
}

impl Reach {
    pub fn new(mut reads: Vec<Range<u64>>, mut writes: Vec<Range<u64>>) -> Self {
        let mut all = [&reads[..], &writes].concat();
        [&mut reads, &mut writes, &mut all].into_iter().for_each(join_ranges);
        Self { reads, writes, all }
    }

    pub fn all(&self) -> &[Range<u64>] {
        &self.all
    }

    pub fn bytes(&self) -> u64 {
        self.all.iter().map(|range| range.end - range.start).fold(0, u64::saturating_add)
    }

    /// What repeating the work from a recording takes.
    pub fn fuel(&self) -> u64 {
        LOOKUP_FUEL + RANGE_FUEL * self.all.len() as u64 + self.bytes() / BYTES_PER_FUEL
    }

    pub fn reads_own_writes(&self) -> bool {
        overlap(&self.reads, &self.writes)
    }

    pub fn writes_into(&self, other: &Self) -> bool {
        overlap(&self.writes, &other.all)
    }

    /// Whether `by` may make all of its accesses.
    pub fn is_open_to(&self, by: Accessor, memory: &Memory) -> bool {
        self.reads.iter().all(|range| memory.admits(by, range, false))
            && self.writes.iter().all(|range| memory.admits(by, range, true))
    }

    /// Whether `by` could change any of it.
    pub fn is_exposed_to(&self, by: Accessor, memory: &Memory) -> bool {
        self.all.iter().any(|range| memory.admits(by, range, true))
    }
}

fn overlap(some: &[Range<u64>], others: &[Range<u64>]) -> bool {
    some.iter().any(|range| {
        let next = others.partition_point(|other| other.end <= range.start);
        others.get(next).is_some_and(|other| other.start < range.end)
    })
}

/// Puts them in order, and makes one of those that meet.
fn join_ranges(addresses: &mut Vec<Range<u64>>) {
    addresses.retain(|range| !range.is_empty());
    addresses.sort_unstable_by_key(|range| range.start);
    addresses.dedup_by(|next, last| {
        let joins = next.start <= last.end;
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
}
