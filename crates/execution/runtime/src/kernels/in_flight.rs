//! What memory holds while work on it is under way, so that a read that does not wait sees what the timeline shows.
//!
//! A copy moves its bytes in steps. Blocks are executed at the moment at which they start, so the writes of a
//! kernel's last wave are taken back until it ends.

use super::Intruder;
use crate::commands::Command;
use crate::copy::{Area, Copy, Extent};
use crate::machine::Machine;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use streamlanes_model::{Agent, Ending, OperationId, Time};
use streamlanes_vm::{Fault, Snapshot, Space, Withheld};

/// A copy of at least this many bytes arrives in so many steps, each a whole number of grains.
const FEWEST_STEPPED_BYTES: u64 = 1 << 18;
const STEPS: u64 = 16;
const GRAIN: u64 = 1 << 14;
/// Copies start about in the order of their issue, so only this many of the oldest are looked at.
const MOST_COPIES: usize = 16;
/// Taking writes back copies their pages. A run may do that for this many bytes, and always for a small launch.
const MOST_WITHHELD_BYTES: u64 = 128 << 20;
const SMALL_LAUNCH_BYTES: u64 = 1 << 16;
/// Looking for them counts as this part of the bytes that are looked at.
const SEARCH_PART: u64 = 32;

#[derive(Default)]
pub(crate) struct InFlight {
    /// How many bytes of each have arrived.
    copies: BTreeMap<OperationId, u64>,
    writes: BTreeMap<OperationId, Withheld>,
    withheld_bytes: u64,
    /// Set between two slices of a last wave. Whatever else happens in between must drop it.
    pub wave: Option<LastWave>,
}

/// A kernel, and the memory that it is given as it was before that wave.
pub(crate) struct LastWave(OperationId, Snapshot);

impl InFlight {
    pub fn add_copy(&mut self, id: OperationId, copy: &Copy) {
        let Extent([bytes, rows, slices]) = copy.extent;
        if bytes >= FEWEST_STEPPED_BYTES
            && [rows, slices] == [1, 1]
            && copy.to.address.abs_diff(copy.from.address) >= bytes
        {
            self.copies.insert(id, 0);
        }
    }

    /// What is left to do of a copy that has ended.
    pub fn rest_of(&mut self, id: OperationId, copy: Copy) -> Copy {
        match self.copies.remove(&id) {
            Some(arrived @ 1..) => part_of(&copy, arrived..copy.extent.bytes()),
            _ => copy,
        }
    }

    pub fn has_writes(&self, id: OperationId) -> bool {
        self.writes.contains_key(&id)
    }
}

fn part_of(copy: &Copy, bytes: Range<u64>) -> Copy {
    let [to, from] = [copy.to, copy.from].map(|area| Area::at(area.address + bytes.start));
    Copy { to, from, extent: Extent::line(bytes.end - bytes.start), ..*copy }
}

impl Machine {
    /// The copies that are running, each with the steps that it has done and when it does the next.
    fn running_copies(&self) -> impl Iterator<Item = (OperationId, u64, Time)> {
        let is_exact = self.is_timed_exactly() && self.cuda.fault.is_none();
        self.gpu.in_flight.copies.keys().take(if is_exact { MOST_COPIES } else { 0 }).filter_map(|&id| {
            let operation = self.driver.operation(id);
            let start = operation.started?;
            let step = (operation.alone / STEPS).max(1);
            let steps = ((self.now() - start) / step).min(STEPS - 1);
            Some((id, steps, if steps < STEPS - 1 { start + (steps + 1) * step } else { Time::MAX }))
        })
    }

    /// Host code must not run ahead of this.
    pub fn next_copy_step(&self) -> Time {
        self.running_copies().map(|(.., next)| next).min().unwrap_or(Time::MAX)
    }

    /// Call it before code runs. Says whether that has to wait for kernels to catch up first.
    pub fn advance_copies(&mut self) -> bool {
        for (id, steps, _) in Vec::from_iter(self.running_copies().filter(|&(_, steps, _)| steps > 0)) {
            let Some(Command::Copy(copy)) = self.gpu.issued.get(&id).map(|issued| &issued.command) else {
                continue;
            };
            let due = self.gpu.in_flight.copies[&id]..copy.extent.bytes() / STEPS / GRAIN * GRAIN * steps;
            let part = part_of(copy, due.clone());
            if due.is_empty() {
                continue;
            }
            if self.gpu.must_wait(&Intruder::Known(Rc::new(part.reach())), None, &self.memory, &self.driver) {
                return true;
            }
            self.gpu.in_flight.copies.insert(id, due.end);
            self.memory.set_agent(Agent::Operation(id));
            self.carry_out_copy(&part, id);
        }
        false
    }

    /// `wave` is what the step before has left.
    pub fn run_kernel_in_time(&mut self, id: OperationId, wave: Option<LastWave>) {
        let wave = wave.filter(|wave| wave.0 == id);
        if wave.is_none() && self.advance_copies() {
            return;
        }
        let wave = wave.or_else(|| self.begin_last_wave(id));
        self.run_kernel(id);
        let Some((wave, kernel)) = wave.zip(self.gpu.kernels.get(&id)) else { return };
        if kernel.finished < kernel.blocks {
            self.gpu.in_flight.wave = Some(wave);
            return;
        }
        match self.memory.withhold(wave.1) {
            Ok(writes) => {
                self.gpu.in_flight.withheld_bytes += writes.bytes();
                self.gpu.in_flight.writes.insert(id, writes);
            }
            Err(fault) => self.run_out_of_memory(fault),
        }
    }

    /// A kernel whose pace shows keeps step with the rest by itself.
    fn begin_last_wave(&mut self, id: OperationId) -> Option<LastWave> {
        let kernel = self.gpu.kernels.get(&id)?;
        let is_last = kernel.placed == kernel.blocks && kernel.finished < kernel.blocks;
        if !is_last || kernel.shows_pace || !self.is_timed_exactly() {
            return None;
        }
        // With one stream, only the host could look too early.
        let has_streams = self.cuda.has_streams();
        let launch = self.gpu.launch(id)?;
        let regions = launch.pointers.iter().filter_map(|&pointer| self.memory.find(pointer));
        let exposed = regions.filter(|it| it.live && (has_streams || !matches!(it.space, Space::Device(_))));
        let mut ranges: Vec<_> = exposed.map(|region| region.base..region.base + region.bytes).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup();
        let bytes: u64 = ranges.iter().map(|range| range.end - range.start).sum();
        let spent = self.gpu.in_flight.withheld_bytes + bytes / SEARCH_PART;
        if bytes == 0 || bytes > SMALL_LAUNCH_BYTES && spent > MOST_WITHHELD_BYTES {
            return None;
        }
        self.gpu.in_flight.withheld_bytes = spent;
        Some(LastWave(id, self.memory.snapshot(&ranges)))
    }

    /// The kernel's last wave has had its time.
    pub fn release_writes(&mut self, id: OperationId) {
        if let Some(Err(fault)) =
            self.gpu.in_flight.writes.remove(&id).map(|writes| self.memory.release(writes))
        {
            self.run_out_of_memory(fault);
        }
    }

    fn run_out_of_memory(&mut self, fault: Fault) {
        self.end(Ending::Stopped { reason: fault.message });
    }
}
