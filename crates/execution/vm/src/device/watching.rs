//! Telling the [`crate::Watch`] which bytes the running lanes touch.

use super::Run;
use super::mask::bits;
use super::traffic::{Addresses, Home, Request};
use crate::memory::{offset_of, window_of};
use crate::{AccessKind, Space, Watch};

impl Run<'_> {
    /// The accesses between these two calls are the running block's.
    pub(super) fn enter_watch(&mut self) {
        if let Some(watch) = &mut self.memory.watch {
            watch.enter_block(self.block.number, self.kernel.informed_blocks.contains(&self.block.number));
        }
    }

    pub(super) fn leave_watch(&mut self) {
        if self.memory.watch.as_mut().is_some_and(|watch| watch.leave_block()) {
            self.kernel.informed_blocks.insert(self.block.number);
        }
    }

    /// Records an access of `size` bytes by each running lane.
    #[inline(always)]
    pub(super) fn watch(&mut self, request: &Request, size: u64, kinds: &[AccessKind]) {
        if self.memory.watch.is_some() {
            self.watch_lanes(request, size, kinds);
        }
    }

    pub(super) fn watch_allocation(&mut self, address: u64, bytes: u64) {
        self.with_watch(|run, watch| {
            watch.set_call(run.location);
            watch.note_uninitialized(address, bytes);
        });
    }

    /// Records an access by one lane, or one that the kernel has declared.
    pub(super) fn watch_range(&mut self, address: u64, bytes: u64, kind: AccessKind) {
        self.with_watch(|run, watch| {
            if let Some(address) = run.watched_address(watch, address) {
                watch.note(run.location, kind, address, bytes);
            }
        });
    }

    #[inline(never)]
    fn watch_lanes(&mut self, request: &Request, size: u64, kinds: &[AccessKind]) {
        self.with_watch(|run, watch| {
            let first = run.watched_address(watch, request.first);
            for &kind in kinds {
                match (request.addresses, first) {
                    (Addresses::Linear(_), None) => {}
                    (Addresses::Linear(linear), Some(first)) => {
                        run.find_rows();
                        let rows = if run.is_whole_block() {
                            run.geometry.rows_for(&linear)
                        } else {
                            &run.kernel.rows
                        };
                        let shift = first.wrapping_sub(request.first);
                        let step = linear.steps[0] as u64;
                        let mut previous = None;
                        for row in rows {
                            let start = linear.at(row.index).wrapping_add(shift);
                            let length = row.length as u64;
                            if previous.replace((start, length)) == Some((start, length)) {
                                continue;
                            }
                            if step <= size {
                                watch.note(run.location, kind, start, step * (length - 1) + size);
                                continue;
                            }
                            watch
                                .bytes_of(run.location, kind, start, size)
                                .insert_spaced(start, step, length, size);
                        }
                    }
                    (Addresses::Listed, _) => {
                        for warp in run.mask.warps() {
                            let addresses = &run.kernel.addresses[warp];
                            let lanes = run.mask.in_warp(warp);
                            let addresses = bits(lanes).map(|lane| addresses[lane]);
                            let strays =
                                addresses.clone().fold(0, |all, address| all | address ^ request.first);
                            if window_of(strays) != 0 {
                                for address in addresses {
                                    let watched = run.watched_address(watch, address);
                                    watched.inspect(|&address| watch.note(run.location, kind, address, size));
                                }
                            } else if let Some(shift) = first.map(|first| first.wrapping_sub(request.first)) {
                                watch.note_each(
                                    run.location,
                                    kind,
                                    addresses.map(|it| it.wrapping_add(shift)),
                                    size,
                                );
                            }
                        }
                    }
                }
            }
        });
    }

    fn with_watch(&mut self, work: impl FnOnce(&mut Self, &mut Watch)) {
        let Some(mut watch) = self.memory.watch.take() else { return };
        self.set_callers(&mut watch);
        work(self, &mut watch);
        self.memory.watch = Some(watch);
    }

    fn set_callers(&self, watch: &mut Watch) {
        let frames = &self.block.frames;
        let called = std::iter::successors(Some(self.block.current), |&frame| Some(frames[frame].caller));
        watch.set_callers(called.take_while(|&frame| frame != 0).map(|frame| frames[frame].called_at));
    }

    /// `None` for memory that nobody else can change or see.
    pub(super) fn watched_address(&self, watch: &Watch, address: u64) -> Option<u64> {
        match self.home(window_of(address), false) {
            Home::Local | Home::Global(Space::ReadOnly) => None,
            Home::Shared(start, _) => watch.shared_base.map(|base| base + start as u64 + offset_of(address)),
            Home::Global(_) | Home::Doubtful => Some(address),
        }
    }
}
