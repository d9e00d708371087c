//! What a launch reported as its blocks ran, kept so that it can be replayed for any placement of them.

use streamlanes_model::OperationId;
use streamlanes_model::workload::{Counts, Waits};
use streamlanes_vm::{Finished, Stretch};

/// About a hundred megabytes.
const MOST_ENTRIES: usize = 1 << 19;

#[derive(Default)]
pub(crate) struct Transcript {
    /// In the order of their blocks.
    entries: Vec<Entry>,
    /// The accesses that were watched, each with the number of blocks that were resident by then.
    accesses: Vec<(u64, Vec<Stretch>)>,
    /// The cycles that its slowest block takes.
    pub longest: u64,
    pub waits: Option<Waits>,
    /// The launch that it was taken from.
    pub source: OperationId,
}

/// Its `end` counts from when its blocks become resident.
struct Entry {
    first: Finished,
    /// If `first` is one block: how many more after it did just the same.
    copies: u64,
}

/// How much of a transcript has been replayed.
#[derive(Default)]
pub(super) struct Cursor {
    entry: usize,
    access: usize,
    pub blocks: u64,
}

impl Entry {
    fn end(&self) -> u64 {
        self.first.blocks.end + self.copies
    }
}

impl Transcript {
    pub(super) fn of(source: OperationId) -> Self {
        Self { source, ..Self::default() }
    }

    /// Adds blocks that became resident at `cycle`. Fails unless they come next, and did not wait.
    pub(super) fn add(&mut self, finished: &Finished, cycle: u64) -> Option<()> {
        let blocks = finished.blocks.clone();
        let next = self.entries.last().map_or(0, Entry::end);
        if finished.waited || blocks.start != next || self.entries.len() >= MOST_ENTRIES {
            return None;
        }
        let mut first = Finished { end: finished.end.checked_sub(cycle)?, ..finished.clone() };
        self.longest = self.longest.max(first.end);
        if let Some(last) = self.entries.last_mut().filter(|_| blocks.end == next + 1) {
            first.blocks = last.first.blocks.start..last.first.blocks.start + 1;
            if first == last.first {
                last.copies += 1;
                return Some(());
            }
        }
        self.entries.push(Entry { first: Finished { blocks, ..first }, copies: 0 });
        Some(())
    }

    pub(super) fn add_accesses(&mut self, placed: u64, accesses: &[Stretch]) {
        self.accesses.extend((!accesses.is_empty()).then(|| (placed, accesses.to_vec())));
    }

    /// Whether one run of blocks stood for some on both sides of this one.
    pub(super) fn straddles(&self, block: u64) -> bool {
        let entry = self.entries.get(self.entries.partition_point(|entry| entry.end() <= block));
        entry.is_some_and(|entry| entry.first.blocks.start < block && block < entry.first.blocks.end)
    }

    /// What the blocks up to `placed` do, if they become resident at `cycle`.
    pub(super) fn blocks(&self, cursor: &mut Cursor, placed: u64, cycle: u64) -> Vec<Finished> {
        let mut replayed = Vec::new();
        while let Some(entry) = self.entries.get(cursor.entry).filter(|_| cursor.blocks < placed) {
            let mut finished = Finished { end: cycle + entry.first.end, ..entry.first.clone() };
            if entry.copies > 0 {
                finished.blocks = cursor.blocks..entry.end().min(placed);
                finished.counts = finished.counts.scaled(finished.blocks.end - cursor.blocks, 1);
            }
            cursor.blocks = finished.blocks.end;
            cursor.entry += usize::from(cursor.blocks == entry.end());
            replayed.push(finished);
        }
        replayed
    }

    /// The accesses of the blocks that have been replayed.
    pub(super) fn accesses(&self, cursor: &mut Cursor) -> Vec<Stretch> {
        let from = cursor.access;
        cursor.access = self.accesses.partition_point(|(placed, _)| *placed <= cursor.blocks);
        self.accesses[from..cursor.access].iter().flat_map(|(_, stretches)| stretches.clone()).collect()
    }

    pub(super) fn counts(&self) -> Counts {
        let each = self.entries.iter().map(|entry| entry.first.counts.scaled(entry.copies + 1, 1));
        each.fold(Counts::default(), |all, counts| all.zip(counts, u64::saturating_add))
    }
}
