//! Telling [`ThreadRaces`] what the running lanes do.

use streamlanes_ir::Collective;

use super::Run;
use super::mask::Mask;
use super::thread_races::{LaneAccess, ThreadAccessKind};
use super::traffic::{Home, Request};
use crate::Space;
use crate::code::Register;
use crate::memory::window_of;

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
        if let Some(races) = &mut self.kernel.thread_races
            && !matches!(request.home, Home::Local | Home::Global(Space::ReadOnly))
            && races.admits(self.block.number, self.lane_count)
        {
            self.check_lanes(request, size, kind, value);
        }
    }

    #[inline(never)]
    fn check_lanes(&mut self, request: &Request, size: u8, kind: ThreadAccessKind, value: Register) {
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
        let lanes: Vec<_> = self.mask.lanes().filter_map(lane_access).collect();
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
