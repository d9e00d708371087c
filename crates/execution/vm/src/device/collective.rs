//! Barriers, shuffles and votes: operations at which lanes wait for one another.

use streamlanes_ir::{Collective, LocationId};

use super::Run;
use super::block::State;
use super::mask::{Mask, WARP, Warp, bits};
use super::pools::each;
use super::registers::blend_warp;
use crate::code::{Op, Register, ZERO};
use crate::{Fault, FaultKind};

#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub collective: Collective,
    pub location: LocationId,
    result: Register,
}

/// The operands of one warp's lanes.
#[derive(Clone, Copy, Default)]
pub(super) struct Offer {
    members: Warp<u32>,
    values: Warp<u64>,
    sources: Warp<u32>,
}

impl Meeting {
    fn is_of_warp(&self) -> bool {
        matches!(self.collective, Collective::SyncWarp | Collective::Shuffle | Collective::Ballot)
    }
}

impl Run<'_> {
    /// Brings the running lanes to a collective operation, after which they go on at `next`.
    #[inline(never)]
    pub(super) fn meet(&mut self, collective: Collective, op: &Op, next: usize) {
        let meeting = Meeting { collective, location: op.location, result: op.result };
        let mask = self.mask;
        self.offer_operands(collective, op);
        let complete = match collective {
            Collective::ActiveMask => true,
            Collective::SyncGrid => false,
            _ => mask == self.block.live || (meeting.is_of_warp() && self.has_members(&mask, &mask)),
        };
        if !complete {
            self.block.disturbances += u64::from(!meeting.is_of_warp());
            return self.stop(next, State::Meeting(meeting));
        }
        self.check_meeting(collective, &mask);
        self.exchange(collective, op.result);
        self.at = next;
        if next >= self.next_ready {
            self.stop(next, State::Ready);
        }
    }

    pub(super) fn offer_operands(&mut self, collective: Collective, op: &Op) {
        let [a, b, c] = op.inputs();
        match collective {
            Collective::SyncThreads | Collective::ActiveMask => {}
            Collective::SyncGrid => self.block.disturbances += 1,
            Collective::SyncThreadsCount => self.offer([ZERO, a, ZERO]),
            Collective::SyncWarp | Collective::Shuffle | Collective::Ballot => self.offer([a, b, c]),
        }
    }

    /// Gives the running lanes their results, if they are all who take part.
    pub(super) fn exchange(&mut self, collective: Collective, result: Register) {
        if result != ZERO {
            let mask = self.mask;
            self.list_results(collective, &mask, &mask);
            self.set_from_list(result, &mask);
        }
    }

    fn offer(&mut self, operands: [Register; 3]) {
        self.block.offers.resize(self.geometry.warps, Offer::default());
        for warp in self.mask.warps() {
            let mut lanes_of = |index: usize| self.registers.warp(operands[index], warp, self.geometry);
            let members = lanes_of(0);
            let values = lanes_of(1);
            let sources = lanes_of(2);
            let offer = &mut self.block.offers[warp];
            let lanes = self.mask.in_warp(warp);
            blend_warp(&mut offer.members, &each(&members, |members| members as u32), lanes);
            blend_warp(&mut offer.values, &values, lanes);
            blend_warp(&mut offer.sources, &each(&sources, |source| source as u32), lanes);
        }
        self.burn(3 * u64::from(self.lane_count));
    }

    /// Whether all the live lanes that `lanes` have named are among `present`.
    fn has_members(&self, lanes: &Mask, present: &Mask) -> bool {
        lanes.warps().all(|warp| {
            let named =
                bits(lanes.in_warp(warp)).fold(0, |all, lane| all | self.block.offers[warp].members[lane]);
            named & self.block.live.in_warp(warp) & !present.in_warp(warp) == 0
        })
    }

    /// Puts the results for `lanes` in [`super::Kernel::addresses`].
    fn list_results(&mut self, collective: Collective, lanes: &Mask, present: &Mask) {
        let offers = &self.block.offers;
        let votes = |warp: usize| {
            bits(present.in_warp(warp))
                .fold(0, |votes, lane| votes | u32::from(offers[warp].values[lane] != 0) << lane)
        };
        let counts = collective == Collective::SyncThreadsCount;
        let count: u32 = present.warps().filter(|_| counts).map(|warp| votes(warp).count_ones()).sum();
        for warp in lanes.warps() {
            self.kernel.addresses[warp] = match collective {
                Collective::Shuffle => {
                    // A lane that takes no part has no value. CUDA leaves that undefined.
                    let takes_part = |lane: usize| present.in_warp(warp) >> lane & 1 != 0;
                    let value = |lane| if takes_part(lane) { offers[warp].values[lane] } else { 0 };
                    each(&offers[warp].sources, |source| value(source as usize % WARP))
                }
                Collective::Ballot => {
                    let votes = votes(warp);
                    each(&offers[warp].members, |members| (votes & members).into())
                }
                Collective::ActiveMask => [lanes.in_warp(warp).into(); WARP],
                _ => [count.into(); WARP],
            };
        }
    }

    /// The frame, number and meeting of each group that waits at one for which `wanted` holds.
    pub(super) fn meetings(&self, wanted: impl Fn(&Meeting) -> bool) -> Vec<(usize, usize, Meeting)> {
        let mut found = Vec::new();
        for (number, frame) in self.block.frames.iter().enumerate() {
            for (index, group) in frame.groups.iter().enumerate() {
                if let State::Meeting(meeting) = &group.state {
                    found.extend(wanted(meeting).then_some((number, index, *meeting)));
                }
            }
        }
        found
    }

    /// Lets groups go on whose warps' named lanes have all come to some warp operation; or, when
    /// nothing else can happen in the block, all of them. Says whether any went on.
    pub(super) fn release_warps(&mut self, regardless: bool) -> bool {
        let mut meetings = self.meetings(Meeting::is_of_warp);
        let present = self.lanes_at(&meetings);
        meetings.retain(|&(frame, index, _)| {
            regardless || self.has_members(&self.block.frames[frame].groups[index].mask, &present)
        });
        self.release(&meetings, &present, 0);
        !meetings.is_empty()
    }

    /// Opens the barrier at which all live lanes wait, no earlier than `time`.
    pub(super) fn release_barrier(&mut self, time: u64) {
        let meetings = self.meetings(|_| true);
        let stacks: Vec<_> =
            meetings.iter().map(|(frame, _, it)| self.block.stack(*frame, it.location)).collect();
        if let Some(other) = stacks.iter().position(|stack| stack[0] != stacks[0][0]) {
            let lane = self.block.frames[meetings[other].0].groups[meetings[other].1].mask.first_lane();
            let line =
                self.executable.program().locations.get(stacks[other][0].index()).map_or(0, |it| it.line);
            self.report_divergence(meetings[0], &format!("thread {lane} waits at another, on line {line}"));
        }
        self.release(&meetings, &self.lanes_at(&meetings), time);
    }

    /// Lanes that leave the kernel with `return` are fine: a barrier does not wait for them. But those
    /// that come to its end while others wait at one have gone round it.
    pub(super) fn check_barrier_left_behind(&mut self) {
        // While warps take turns, one that leaves early may well do so after another has come.
        if !self.block.live.is_empty()
            && self.at + 1 == self.code.segments.len()
            && self.kernel.has_printed.is_none()
            && let Some(&waiting) = self.meetings(|it| !it.is_of_warp()).first()
        {
            let lane = self.mask.first_lane();
            self.report_divergence(waiting, &format!("thread {lane} goes past it and ends the kernel"));
        }
    }

    fn report_divergence(&mut self, (frame, index, meeting): (usize, usize, Meeting), other: &str) {
        if self.kernel.faults.is_news(meeting.location, FaultKind::BarrierDivergence) {
            let thread = self.describe_thread(self.block.frames[frame].groups[index].mask.first_lane());
            let message = format!(
                "{thread} waits at this barrier, but {other}; all threads of a block must come to the same one"
            );
            let stack = self.block.stack(frame, meeting.location);
            self.kernel.faults.push(Fault { stack, ..Fault::silent(FaultKind::BarrierDivergence, message) });
        }
    }

    fn lanes_at(&self, meetings: &[(usize, usize, Meeting)]) -> Mask {
        let mut lanes = Mask::default();
        meetings
            .iter()
            .for_each(|&(frame, index, _)| lanes.unite(&self.block.frames[frame].groups[index].mask));
        lanes
    }

    fn release(&mut self, meetings: &[(usize, usize, Meeting)], present: &Mask, time: u64) {
        let times = meetings.iter().map(|&(frame, index, _)| self.block.frames[frame].groups[index].time);
        let time = times.fold(time, u64::max);
        for &(frame, index, meeting) in meetings {
            let group = &mut self.block.frames[frame].groups[index];
            group.state = State::Ready;
            group.time = time;
            let mask = group.mask;
            self.check_meeting(meeting.collective, &mask);
            if meeting.result != ZERO {
                self.list_results(meeting.collective, &mask, present);
                self.in_frame(frame, |run| run.set_from_list(meeting.result, &mask));
            }
        }
    }

    /// Works on the registers of a frame while no lanes run, with all that any group needs protected.
    pub(super) fn in_frame<T>(&mut self, number: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let frame = &mut self.block.frames[number];
        let code = self.executable.code(frame.function);
        frame.registers.protect(frame.groups.iter().map(|group| &*code.segments[group.at].live));
        std::mem::swap(&mut self.registers, &mut frame.registers);
        let current = std::mem::replace(&mut self.block.current, number);
        let result = work(self);
        self.block.current = current;
        std::mem::swap(&mut self.registers, &mut self.block.frames[number].registers);
        result
    }
}
