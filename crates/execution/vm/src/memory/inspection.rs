//! What a debugger has a run look out for. An ordinary run has none of it.

use std::ops::Range;

use streamlanes_ir::LocationId;
use streamlanes_model::{Agent, OperationId, Time};

use super::contents::Contents;
use super::{Memory, Region, window_of};
use crate::{Follower, Local};

#[derive(Default)]
pub struct Inspection {
    /// Whose work is being done.
    pub(crate) agent: Option<Agent>,
    pub kept: Option<Kept>,
    pub writes: Option<WriteWatch>,
    pub follower: Option<Follower>,
}

/// A buffer whose contents are to outlast it.
pub struct Kept {
    pub address: u64,
    /// Set if it is a variable on a host thread's stack.
    pub local: Option<Local>,
    pub remains: Option<FreedBuffer>,
}

/// A buffer as it was when it was freed.
pub struct FreedBuffer {
    contents: Contents,
    bytes: u64,
    unknown: Vec<Range<u64>>,
    pub last_write: Option<WriteRecord>,
}

/// Keeps the last write to some bytes.
#[derive(Default)]
pub struct WriteWatch {
    pub addresses: Range<u64>,
    /// Kernels' writes are seen only while this is set, which has them interpreted.
    pub sees_kernels: bool,
    /// The watch ends with this copy.
    pub until: Option<Copied>,
    pub last: Option<WriteRecord>,
    pub has_ended: bool,
    /// Those so far into its own bytes, and into the target of `until`.
    pub copies: [u64; 2],
}

#[derive(Clone, Debug, Default)]
pub struct WriteRecord {
    pub agent: Option<Agent>,
    /// Left for the runtime to fill in.
    pub time: Option<Time>,
    /// Innermost call first, if code wrote it.
    pub stack: Option<Vec<LocationId>>,
    pub block_and_thread: Option<[[u32; 3]; 2]>,
    pub copied: Option<Copied>,
    pub is_declared: bool,
}

/// A copy into watched bytes, which another run can know again by its number.
#[derive(Clone, Debug)]
pub struct Copied {
    pub watched: Range<u64>,
    pub number: u64,
    pub source: Range<u64>,
}

pub(crate) fn overlap(range: &Range<u64>, address: u64, bytes: u64) -> Option<Range<u64>> {
    Some(range.start.max(address)..range.end.min(address.saturating_add(bytes))).filter(|it| !it.is_empty())
}

impl FreedBuffer {
    /// Says whether the bytes are known.
    pub fn read(&self, offset: u64, into: &mut [u8]) -> bool {
        let reader = self.contents.reader(self.bytes);
        for (at, byte) in (offset..).zip(&mut *into) {
            *byte = reader.chunk(at).first().copied().unwrap_or(0);
        }
        self.unknown.iter().all(|part| overlap(part, offset, into.len() as u64).is_none())
    }
}

impl Memory {
    /// Reads with no effect on the run, and says whether all the bytes lie in a live allocation.
    pub fn inspect(&self, address: u64, into: &mut [u8]) -> bool {
        let holds = |region: Region| region.live && address - region.base + into.len() as u64 <= region.bytes;
        self.find(address).is_some_and(holds) && {
            self.read_anywhere(address, into);
            true
        }
    }

    /// Says whose work the accesses from now on are.
    #[inline]
    pub fn set_agent(&mut self, agent: Agent) {
        if let Some(inspection) = &mut self.inspection {
            inspection.agent = Some(agent);
        }
    }

    /// Whether a copy into these bytes must really be made, to be seen.
    pub fn watches(&self, addresses: &Range<u64>) -> bool {
        let Some(watch) = self.inspection.as_ref().and_then(|it| it.writes.as_ref()) else { return false };
        let mut watched = watch.until.iter().map(|until| &until.watched).chain([&watch.addresses]);
        watched.any(|range| overlap(range, addresses.start, addresses.end - addresses.start).is_some())
    }

    /// The same for a kernel that is about to run.
    pub fn observes(&self, launch: OperationId) -> bool {
        self.inspection.as_ref().is_some_and(|inspection| {
            inspection.writes.as_ref().is_some_and(|watch| watch.sees_kernels)
                || inspection.follower.as_ref().is_some_and(|follower| follower.launch == launch)
        })
    }

    pub fn write_watch(&mut self) -> Option<&mut WriteWatch> {
        self.inspection.as_mut()?.writes.as_mut()
    }

    /// Call it after each thing that host code does outside its inner loop. It places a new write, and keeps
    /// the watched bytes off that loop's quick path, where stores are not seen.
    #[inline]
    pub fn attend_to_watch(&mut self, stack: impl FnOnce(Option<Agent>) -> Vec<LocationId>) {
        let Some(watch) = self.write_watch() else { return };
        if let Some(last) = &mut watch.last {
            last.stack.get_or_insert_with(|| stack(last.agent));
        }
        let window = window_of(watch.addresses.start);
        if let Some(allocation) = self.allocations.get_mut(window as usize) {
            allocation.open_to_host = false;
        }
    }

    /// Gives the record of the write, if it is to watched bytes.
    #[inline]
    pub(crate) fn note_write(&mut self, address: u64, bytes: u64) -> Option<&mut WriteRecord> {
        let inspection = self.inspection.as_deref_mut()?;
        let watch = inspection.writes.as_mut().filter(|watch| !watch.has_ended)?;
        overlap(&watch.addresses, address, bytes)?;
        Some(watch.last.insert(WriteRecord { agent: inspection.agent, ..WriteRecord::default() }))
    }

    #[inline]
    pub(super) fn note_copy(&mut self, to: u64, from: u64, bytes: u64) {
        let Some(watch) = self.write_watch() else { return };
        if let Some(until) = watch.until.as_ref().filter(|until| overlap(&until.watched, to, bytes).is_some())
        {
            watch.copies[1] += 1;
            watch.has_ended |= watch.copies[1] == until.number;
        }
        let Some(part) = overlap(&watch.addresses, to, bytes) else { return };
        watch.copies[0] += 1;
        let source = from + (part.start - to)..from + (part.end - to);
        let copied = Copied { watched: watch.addresses.clone(), number: watch.copies[0], source };
        if let Some(record) = self.note_write(to, bytes) {
            record.copied = Some(copied);
        }
    }

    pub(crate) fn kept(&self) -> Option<&Kept> {
        self.inspection.as_ref()?.kept.as_ref()
    }

    /// The allocation is about to be freed.
    #[inline]
    pub(super) fn keep_freed(&mut self, region: Region) {
        // Its number may be given to another allocation later.
        if self
            .kept()
            .is_some_and(|it| it.address == region.base && it.local.is_none() && it.remains.is_none())
        {
            let empty = Contents::Small(Box::default());
            let contents = std::mem::replace(&mut self.allocations[region.id as usize].contents, empty);
            self.leave_remains(contents, region.base, region.bytes);
        }
    }

    /// The call that has the kept variable is about to return.
    pub(crate) fn keep_local(&mut self, addresses: Range<u64>) {
        let mut bytes = vec![0; (addresses.end - addresses.start) as usize];
        self.read_anywhere(addresses.start, &mut bytes);
        self.leave_remains(Contents::Small(bytes.into()), addresses.start, addresses.end - addresses.start);
    }

    fn leave_remains(&mut self, contents: Contents, address: u64, bytes: u64) {
        let unknown = self.unknown_parts(address, bytes);
        if let Some(Inspection { kept: Some(kept), writes, .. }) = self.inspection.as_deref_mut() {
            let last_write = writes.as_ref().and_then(|watch| watch.last.clone());
            kept.remains = Some(FreedBuffer { contents, bytes, unknown, last_write });
        }
    }
}
