//! Telling the [`crate::Watch`] which bytes compiled code has touched.

use super::{Interpreter, Lanes, Service, Site};
use crate::AccessKind;
use crate::compiler::state::{LOG_ENTRY_BYTES, LOGGED};
use crate::device::{WARP, bits};

impl<I: Interpreter> Service<'_, I> {
    pub(super) fn watch_lanes(&mut self, number: usize, base: u64, lanes: Lanes) {
        self.empty_log();
        let Site { op, addressing, has_wide_index, rows, .. } = self.sites[number];
        let (mut addresses, mut count) = ([0; WARP], 0);
        for lane in bits(lanes.mask) {
            addresses[count] =
                addressing.address(base, self.lane_of(rows[1], has_wide_index, lanes.first + lane));
            count += 1;
        }
        if let Some(watch) = self.interpreter.watch(addresses[0]) {
            for &kind in AccessKind::of(&op) {
                watch.note_list(op.location, kind, &addresses[..count], addressing.size.into());
            }
        }
    }

    #[inline(always)]
    pub(super) fn empty_log(&mut self) {
        if *self.state.at::<u32>(LOGGED) != 0 {
            self.watch_logged();
        }
    }

    fn watch_logged(&mut self) {
        let (log, logged) = (self.state.layout.log, std::mem::take(self.state.at::<u32>(LOGGED)) as usize);
        for entry in (log..log + logged).step_by(LOG_ENTRY_BYTES) {
            let [packed, address]: [u64; 2] = *self.state.at(entry);
            self.watch_span(packed as u32 as usize, address, (packed >> 32) as u32);
        }
    }

    #[inline]
    pub(super) fn watch_span(&mut self, site: usize, address: u64, mask: u32) {
        let site = &self.sites[site];
        let Some(watch) = self.interpreter.watch(address) else { return };
        let (location, kind) = (site.op.location, AccessKind::of(&site.op)[0]);
        let (step, size) = (site.step as u64, u64::from(site.addressing.size));
        let (first, count) = (mask.trailing_zeros(), mask.count_ones());
        let start = address + u64::from(first) * step;
        if step > 0 && mask.ilog2() - first + 1 != count {
            watch.note_each(location, kind, bits(mask).map(|lane| address + lane as u64 * step), size);
        } else if step <= size {
            watch.note(location, kind, start, step * u64::from(count - 1) + size);
        } else {
            watch.bytes_of(location, kind, start, size).insert_spaced(start, step, count.into(), size);
        }
    }
}
