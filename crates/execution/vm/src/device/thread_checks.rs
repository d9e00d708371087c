//! Telling [`ThreadRaces`] what the running lanes do.

use streamlanes_ir::Collective;

use super::Run;
use super::mask::Mask;
use super::thread_races::{LaneAccess, ThreadAccessKind};
use super::traffic::{Addresses, Home, Request};
use crate::Space;
use crate::code::Register;
use crate::memory::window_of;

/// A block that is checked is interpreted, and so many lanes of an access take as long as checking one.
const LINEAR_LANES_PER_CHECK: u32 = 32;
const LISTED_LANES_PER_CHECK: u32 = 4;

impl Run<'_> {
    /// Whether the block's accesses are still being checked against those of other threads.
    pub(super) fn is_checked(&self) -> bool {
        self.kernel.thread_races.as_ref().is_some_and(|races| races.sees(self.block.number))
    }

    /// `value` is the register that a store writes.
    #[inline(always)]
    pub(super) fn check_threads(
        &mut self,
        request: &Request,
        size: u8,
        kind: ThreadAccessKind,
        value: Register,
    ) {
        if self.is_checked() && !matches!(request.home, Home::Local | Home::Global(Space::ReadOnly)) {
            self.check_request(request, size, kind, value);
        }
    }

    /// Long loops mostly read an input or one word in all lanes, and must leave some allowance for what follows.
    #[inline(never)]
    fn check_request(&mut self, request: &Request, size: u8, kind: ThreadAccessKind, value: Register) {
        let Some(races) = &mut self.kernel.thread_races else { return };
        let block = self.block.number;
        let is_read = kind == ThreadAccessKind::Read;
        let (is_uniform, interpreting) = match request.addresses {
            Addresses::Linear(linear) => {
                (linear.is_uniform(), self.lane_count.div_ceil(LINEAR_LANES_PER_CHECK))
            }
            Addresses::Listed => (false, self.lane_count.div_ceil(LISTED_LANES_PER_CHECK)),
        };
        if is_read && races.is_input(request.first) {
            races.admits(block, interpreting);
        } else if is_read && is_uniform && self.lane_count > 2 {
            if races.admits(block, interpreting + 2) {
                let mut ends = Mask::only(self.mask.first_lane());
                ends.unite(&Mask::only(self.mask.last_lane()));
                self.check_lanes(request, ends, size, kind, value);
            }
        } else if races.admits(block, self.lane_count) {
            self.check_lanes(request, self.mask, size, kind, value);
        }
    }

    fn check_lanes(
        &mut self,
        request: &Request,
        lanes: Mask,
        size: u8,
        kind: ThreadAccessKind,
        value: Register,
    ) {
        let Some(mut races) = self.kernel.thread_races.take() else { return };
        let lane_access = |lane| {
            let address = self.address(&request.addresses, lane);
            let is_shared = match self.home(window_of(address), false) {
                Home::Shared(..) => true,
                Home::Global(_) => false,
                // An access that breaks a rule has a finding of its own.
                Home::Local | Home::Doubtful => return None,
            };
            let value = if kind.writes() { self.lane(value, lane) } else { 0 };
            Some(LaneAccess { lane, address, is_shared, value })
        };
        let lanes: Vec<_> = lanes.lanes().filter_map(lane_access).collect();
        let callers = || self.block.stack(self.block.current, self.location).split_off(1);
        races.note_access(self.block.number, (kind, self.location, size.into()), &lanes, callers);
        self.kernel.thread_races = Some(races);
    }

    pub(super) fn check_meeting(&mut self, collective: Collective, lanes: &Mask) {
        if let Some(races) = &mut self.kernel.thread_races {
            races.note_meeting(self.block.number, collective, lanes);
        }
    }

    /// The block writes memory in a way that the check does not see.
    pub(super) fn skip_thread_checks(&mut self) {
        if let Some(races) = &mut self.kernel.thread_races {
            races.note_gap(self.block.number);
        }
    }
}
