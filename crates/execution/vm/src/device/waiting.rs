//! Lanes that wait for time to pass or memory to change, and the long loops in which they do so.

use std::cell::Cell;

use streamlanes_ir::{Collective, GlobalId, Index, LocationId, Side, Type, eval};

use super::Run;
use super::block::State;
use super::linear::Linear;
use super::mask::Mask;
use super::meter::Meter;
use super::run::BlockStop;
use super::traffic::Home;
use crate::code::{FRACTION, Kind, Op, Register, Segment};
use crate::estimate::{LoopRunner, scale};
use crate::loop_check::LoopCheck;
use crate::memory::{LOCAL_WINDOW, window_of};
use crate::wait::{self, Place, Poller, Trip, Wait};
use crate::{Fault, Space};

/// The waits of a group: one for all of its lanes, or one for each.
pub(super) struct Parked {
    waits: Vec<(Mask, Wait)>,
    /// That of the first lane.
    trip: Trip,
    pub location: LocationId,
}

impl Parked {
    pub fn polled(&self) -> impl Iterator<Item = u64> {
        self.waits.iter().flat_map(|(_, wait)| wait.watched())
    }

    pub fn deadline(&self) -> Option<u64> {
        self.waits.iter().filter_map(|(_, wait)| wait.deadline()).min()
    }
}

/// Whether one lane changes memory that another uses. Each is traced as if none did.
fn disturb_each_other(waits: &[(Mask, Wait)]) -> bool {
    let mut places: Vec<_> = waits.iter().flat_map(|(_, wait)| &wait.shared).collect();
    places.sort_unstable();
    places.windows(2).any(|pair| {
        let &(first, size, changes) = pair[0];
        let &(second, _, also_changes) = pair[1];
        (changes || also_changes) && second - first < size.into()
    })
}

impl Run<'_> {
    /// Whether an ordered access must wait until the rest of the simulation has come as far.
    pub(super) fn is_early(&self, op: &Op) -> bool {
        if self.time <= self.kernel.in_step_until || !self.kernel.keeps_in_step {
            return false;
        }
        let lane = self.mask.first_lane();
        let [base, index] = [0, 1].map(|argument| self.lane(op.arguments[argument], lane));
        let address = op.addressing().map_or(base, |addressing| addressing.address(base, index));
        // Whoever is woken by a signal must not see it early, however far off the horizon is.
        let signals = match self.home(window_of(address), false) {
            Home::Local | Home::Shared(..) => return false,
            Home::Global(Space::Pinned) | Home::Doubtful => !matches!(op.kind, Kind::Load(_)),
            Home::Global(_) => matches!(op.kind, Kind::Store(_)) && self.lane_count == 1,
        };
        signals || self.block.waited || self.time > self.kernel.horizon
    }

    /// Counts a trip of the loop at whose head the running lanes stand, and now and then attends to it.
    #[inline]
    pub(super) fn repeat(&mut self) -> Result<(), Fault> {
        let Some(index) = self.code.segments[self.at].heads else { return Ok(()) };
        let counter = self.code.loops[index].counter;
        let left = self.registers.uniform(counter).unwrap_or(1).wrapping_sub(1);
        let next = if left as u32 == 0 { self.attend(index, LoopCheck::new(left))? } else { left };
        self.registers.overwrite(counter, Linear::uniform(next));
        Ok(())
    }

    /// Gives the next value of the loop's counter.
    #[inline(never)]
    fn attend(&mut self, index: usize, check: LoopCheck) -> Result<u64, Fault> {
        let running = &self.code.loops[index];
        let exact = check.should_trace(running).then(|| self.trace_wait(false)).flatten();
        let may_be_rough = self.budget.estimate && check.should_yield(running);
        if let Some(parked) = exact.or_else(|| may_be_rough.then(|| self.trace_wait(true)).flatten()) {
            self.keep_interpreting();
            let is_work = parked.waits.iter().all(|(_, wait)| wait.is_work);
            self.block.disturbances += u64::from(!is_work);
            match parked.deadline().filter(|_| !parked.waits.iter().any(|(_, wait)| wait.polls())) {
                Some(deadline) => {
                    self.block.waited |= !is_work;
                    if is_work {
                        self.count_trips(&parked.trip, (deadline - self.time) / parked.trip.duration);
                    }
                    self.time = self.end_wait(&parked, deadline)?;
                }
                None => self.stop(self.at, State::Parked(Box::new(parked))),
            }
            return Ok(LoopCheck::AFTER_WAIT);
        }
        let mut trips = None;
        let samples = self.budget.estimate && self.fuel_before_sampling().is_none();
        if let Some(counted) = running.counted.as_ref().filter(|_| samples) {
            let mut sampler = std::mem::take(&mut self.block.sampler);
            let allowance = self.kernel.loop_allowance;
            let skipped;
            (trips, skipped) = sampler.look(self, (self.block.current, index), counted, allowance);
            self.block.sampler = sampler;
            self.kernel.skipped_work |= skipped;
        }
        // It may be waiting in a way that cannot be proved, for lanes or blocks that have yet to run.
        if trips.is_none() && check.should_yield(running) {
            self.stop(self.at, State::Early);
        } else if check.may_hand_over() {
            self.may_hand_over = true;
            self.stop(self.at, State::Ready);
        }
        Ok(check.counter(running, trips))
    }

    /// If it `is_rough`, a wait for the clock may lose whatever else its trips do.
    pub(super) fn trace_wait(&mut self, is_rough: bool) -> Option<Parked> {
        let mut trips = Vec::new();
        for lane in self.mask.lanes() {
            let poller = LanePoller { run: self, lane, typical: Cell::new(trips.is_empty()) };
            let mut trip = wait::trace(self.executable, self.code, self.at, &poller)?;
            if is_rough {
                trip.keep_only_branches();
            }
            if poller.typical.get() {
                trips.push((self.mask, trip));
                break;
            }
            // Most loops are no wait, and the first lane shows that.
            let alone = Wait::new(&trip, self.time, trip.duration.max(1));
            alone.filter(|wait| !wait.is_work || wait.shared.iter().all(|&(.., changes)| !changes))?;
            trips.push((Mask::only(lane), trip));
        }
        let period = trips.iter().map(|(_, trip)| trip.duration).max()?.max(1);
        let waits = trips.iter().map(|(lanes, trip)| Some((*lanes, Wait::new(trip, self.time, period)?)));
        let waits: Vec<_> = waits.collect::<Option<_>>()?;
        self.burn(wait::FUEL * waits.len() as u64);
        let is_for_clock = |wait: &Wait| !wait.is_work && !wait.polls() && wait.deadline().is_some();
        if disturb_each_other(&waits) || is_rough && !waits.iter().all(|(_, wait)| is_for_clock(wait)) {
            return None;
        }
        self.kernel.skipped_work |= is_rough;
        let mut trip = trips.swap_remove(0).1;
        trip.duration = period;
        Some(Parked { waits, trip, location: self.location })
    }

    /// Counts skipped trips of work.
    fn count_trips(&mut self, trip: &Trip, trips: u64) {
        let own = self.block.frames[self.block.current].function;
        for &(function, at) in &trip.segments {
            self.count_visits(function.unwrap_or(own), at, trips);
        }
    }

    /// Gives the time at which the lanes go on.
    pub(super) fn end_wait(&mut self, parked: &Parked, time: u64) -> Result<u64, Fault> {
        let mut end = 0;
        for (lanes, wait) in &parked.waits {
            let written;
            (end, written) = wait.end(time.min(parked.deadline().unwrap_or(u64::MAX)));
            for (place, value) in written {
                match place {
                    Place::Register(register) if parked.waits.len() == 1 => {
                        self.registers.set_uniform(register, value, lanes, self.geometry);
                    }
                    Place::Register(register) => {
                        self.registers.set_lanes(register, value, lanes, self.geometry)
                    }
                    Place::Memory(address, size) => {
                        self.note_write(self.home(window_of(address), true), false);
                        lanes.lanes().try_for_each(|lane| self.store_lane(lane, address, size, value))?;
                    }
                }
            }
        }
        Ok(end)
    }

    /// Whether memory has changed under some parked lanes.
    pub(super) fn is_disturbed(&self) -> bool {
        self.block.groups().any(|(_, group)| matches!(&group.state, State::Parked(it) if self.disturbs(it)))
    }

    pub(super) fn disturbs(&self, parked: &Parked) -> bool {
        // Nobody else can write a thread's local memory.
        let changed = |address, size, value| {
            window_of(address) != LOCAL_WINDOW && self.peek_lane(0, address, size, false) != Some(value)
        };
        parked.waits.iter().any(|(_, wait)| wait.is_disturbed(changed))
    }

    /// Readies the groups whose time has come by `now`, and as of `changed_at` those under which
    /// memory has changed. Says whether there were any.
    pub(super) fn wake(&mut self, now: Option<u64>, changed_at: u64) -> Result<bool, Fault> {
        let mut woken = false;
        for frame in 0..self.block.frames.len() {
            for index in 0..self.block.frames[frame].groups.len() {
                let group = &self.block.frames[frame].groups[index];
                let time = match &group.state {
                    State::Early if Some(group.time) <= now => group.time,
                    State::Parked(parked) if self.disturbs(parked) => changed_at,
                    State::Parked(parked) if parked.deadline().is_some_and(|it| Some(it) <= now) => u64::MAX,
                    _ => continue,
                };
                woken = true;
                if let State::Parked(parked) =
                    std::mem::replace(&mut self.block.frames[frame].groups[index].state, State::Ready)
                {
                    self.block.frames[frame].groups[index].time =
                        self.in_frame(frame, |run| run.end_wait(&parked, time))?;
                }
            }
        }
        Ok(woken)
    }

    /// With no lanes ready: readies some if the block can go on by itself, and else says why not.
    pub(super) fn unblock(&mut self) -> Result<Option<BlockStop>, Fault> {
        if self.release_warps(false) || self.wake(None, self.block.latest)? {
            self.out_of_fuel = self.budget.fuel == 0;
            return Ok(None);
        }
        let mut wake = None::<u64>;
        let mut polling = false;
        for (_, group) in self.block.groups() {
            let time = match &group.state {
                State::Early => Some(group.time),
                State::Parked(parked) => parked.deadline(),
                _ => continue,
            };
            polling |= matches!(group.state, State::Parked(_));
            wake = wake.into_iter().chain(time).min();
        }
        if polling || wake.is_some() {
            return Ok(Some(BlockStop::Waiting { wake, polling }));
        }
        if !self.release_warps(true) {
            if !self.meetings(|it| it.collective == Collective::SyncGrid).is_empty() {
                return Ok(Some(BlockStop::AtGridBarrier));
            }
            self.release_barrier(0);
        }
        Ok(None)
    }
}

/// One of the running lanes, as the tracer sees it.
struct LanePoller<'a, 'b> {
    run: &'a Run<'b>,
    lane: usize,
    /// Whether all that it has been asked for so far is the same in all running lanes.
    typical: Cell<bool>,
}

impl LanePoller<'_, '_> {
    fn read<T: PartialEq>(&self, value: impl Fn(usize) -> T) -> T {
        let own = value(self.lane);
        self.typical.set(self.typical.get() && self.run.mask.lanes().all(|lane| value(lane) == own));
        own
    }
}

impl Poller for LanePoller<'_, '_> {
    const SIDE: Side = Side::Device;
    const CLOCK_SHIFT: u32 = FRACTION.ilog2();

    fn now(&self) -> u64 {
        self.run.time
    }

    fn register(&self, register: Register) -> u64 {
        self.run
            .registers
            .uniform(register)
            .unwrap_or_else(|| self.read(|lane| self.run.lane(register, lane)))
    }

    fn load(&self, address: u64, size: u8, write: bool) -> Option<u64> {
        let load = |lane| self.run.peek_lane(lane, address, size, write);
        match self.is_private(address) {
            // The frames of the calls that are being traced do not exist.
            true if address >= self.stack_top() => Some(0),
            true => self.read(load),
            false => load(self.lane),
        }
    }

    fn is_private(&self, address: u64) -> bool {
        window_of(address) == LOCAL_WINDOW
    }

    fn stack_top(&self) -> u64 {
        self.run.block.frames[self.run.block.current].stack_top
    }

    fn global(&self, id: GlobalId) -> Option<u64> {
        Some(self.run.executable.global_address(id, self.run.kernel.launch.device))
    }

    fn duration(&self, segment: &Segment, polled: bool) -> u64 {
        self.run.duration(&segment.cost, polled)
    }

    fn clock_duration(&self) -> u64 {
        0
    }

    fn index(&self, index: Index) -> Option<u64> {
        let linear = self.run.index(index);
        Some(if linear.is_uniform() {
            linear.base
        } else {
            self.read(|lane| linear.at(self.run.geometry.index(lane)))
        })
    }

    fn sleep_duration(&self, nanoseconds: u64) -> Option<u64> {
        Some(self.run.sleep_duration(nanoseconds))
    }

    fn passes_barriers(&self) -> bool {
        self.run.mask == self.run.block.live
    }
}

impl LoopRunner for Run<'_> {
    type Tally = (Meter, u64);

    fn tally(&self) -> Self::Tally {
        (self.block.meter.clone(), self.time)
    }

    fn extrapolate(&mut self, (meter, time): &Self::Tally, trips: u64, measured: u64) {
        self.block.meter.extrapolate(meter, trips, measured);
        self.time = (self.time + scale(self.time.saturating_sub(*time), trips, measured)).min(1 << 62);
    }

    fn work(&self) -> u64 {
        self.block.work
    }

    fn disturbances(&self) -> u64 {
        self.block.disturbances << 11 | u64::from(self.lane_count)
    }

    fn lanes(&self) -> impl Iterator<Item = usize> {
        self.mask.lanes()
    }

    fn register(&self, register: Register, lane: usize) -> u64 {
        self.lane(register, lane)
    }

    fn increase(&mut self, register: Register, ty: Type, by: u64) {
        let mask = &self.mask;
        let geometry = self.geometry;
        let raise = |value: u64| eval::wrap(ty, value.wrapping_add(by));
        match self.registers.linear(register) {
            Some(&linear) => self.registers.set_linear(
                register,
                Linear { base: raise(linear.base), ..linear },
                mask,
                geometry,
            ),
            None => self
                .registers
                .set_warps(register, mask, geometry, |it, warp| it.warp(register, warp, geometry).map(raise)),
        }
    }
}
