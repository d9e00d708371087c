//! Loads and stores by many lanes. The quick loops leave any lane that they are not sure of to
//! the checked path.

use super::linear::Linear;
use super::mask::WARP;
use super::moves::{Listed, gather, read_rows, scatter, write_rows};
use super::pools::Lane;
use super::thread_races::ThreadAccessKind::{Read, Volatile, Write};
use super::traffic::{Addresses, Home, Request, Use};
use super::{Kernel, Run};
use crate::code::{Addressing, Op, Register, ZERO};
use crate::memory::{Reader, Writer, offset_of, window_base, window_of};
use crate::{AccessKind, Fault};

/// Rows shorter than this on average are quicker to do lane by lane.
const SHORTEST_ROWS: usize = 4;

impl Run<'_> {
    #[inline(never)]
    pub(super) fn load(&mut self, addressing: Addressing, op: &Op) -> Result<(), Fault> {
        let request = self.request(addressing, op.arguments[0], op.arguments[1], false);
        self.count(&request, addressing.size.into(), Use::Read, addressing.volatile);
        self.block.disturbances += u64::from(addressing.volatile && matches!(request.home, Home::Global(_)));
        self.watch(&request, addressing.size.into(), AccessKind::of(op));
        let kind = if addressing.volatile { Volatile { write: false } } else { Read };
        self.check_threads(&request, addressing.size, kind, ZERO);
        self.load_into(op.result, &request, addressing.size)
    }

    #[inline(never)]
    pub(super) fn store(&mut self, addressing: Addressing, op: &Op) -> Result<(), Fault> {
        let request = self.request(addressing, op.arguments[0], op.arguments[1], true);
        self.count(&request, addressing.size.into(), Use::Write, false);
        self.note_write(request.home, addressing.volatile);
        self.watch(&request, addressing.size.into(), AccessKind::of(op));
        let kind = if addressing.volatile { Volatile { write: true } } else { Write };
        self.check_threads(&request, addressing.size, kind, op.arguments[2]);
        self.store_from(op.arguments[2], &request, addressing.size)
    }

    #[inline]
    pub(super) fn load_into(&mut self, result: Register, request: &Request, size: u8) -> Result<(), Fault> {
        if matches!(request.addresses, Addresses::Linear(it) if it.is_uniform())
            && !matches!(request.home, Home::Local)
        {
            let value = self.load_lane(self.mask.first_lane(), request.first, size)?;
            self.registers.set_uniform(result, value, &self.mask, self.geometry);
            return Ok(());
        }
        match size {
            1 => self.load_lanes::<u32, 1>(result, request),
            2 => self.load_lanes::<u32, 2>(result, request),
            4 => self.load_lanes::<u32, 4>(result, request),
            _ => self.load_lanes::<u64, 8>(result, request),
        }
    }

    #[inline]
    pub(super) fn store_from(&mut self, value: Register, request: &Request, size: u8) -> Result<(), Fault> {
        if matches!(request.addresses, Addresses::Linear(it) if it.is_uniform())
            && !matches!(request.home, Home::Local)
        {
            let lane = self.mask.last_lane();
            return self.store_lane(
                lane,
                request.first,
                size,
                self.registers.lane(value, lane, self.geometry),
            );
        }
        match size {
            1 => self.store_lanes::<u32, 1>(value, request),
            2 => self.store_lanes::<u32, 2>(value, request),
            4 => self.store_lanes::<u32, 4>(value, request),
            _ => self.store_lanes::<u64, 8>(value, request),
        }
    }

    /// The formula of the offsets in their buffer, if the access is worth doing by `rows` rows.
    /// Otherwise lists the addresses.
    #[inline]
    fn by_rows(&mut self, request: &Request, size: usize, rows: usize) -> Option<Linear> {
        let Addresses::Linear(linear) = request.addresses else { return None };
        let bits = linear.steps.iter().fold(linear.base, |all, &step| all | step as u64);
        if bits.is_multiple_of(size as u64) && rows * SHORTEST_ROWS <= self.lane_count as usize {
            let base = linear.base.wrapping_sub(window_base(window_of(request.first)));
            return Some(Linear { base, ..linear });
        }
        self.list(&request.addresses);
        None
    }

    /// Makes [`super::Kernel::rows`] those of the running lanes, unless all run. Gives their number.
    pub(super) fn find_rows(&mut self) -> usize {
        if self.is_whole_block() {
            return self.geometry.rows.len();
        }
        if !std::mem::replace(&mut self.rows_found, true) {
            self.geometry.cut(&self.mask, &mut self.kernel.rows);
        }
        self.kernel.rows.len()
    }

    fn load_lanes<L: Lane, const SIZE: usize>(
        &mut self,
        result: Register,
        request: &Request,
    ) -> Result<(), Fault> {
        let row = self.registers.target(result);
        self.kernel.left.clear();
        if let Home::Local | Home::Doubtful = request.home {
            if !self.load_local::<L, SIZE>(row, request) {
                self.kernel.left.extend(self.mask.lanes());
            }
        } else {
            // Loading for lanes that do not run does no harm, and long rows are quicker than fragments.
            let whole = 4 * self.lane_count >= self.geometry.lanes
                || !matches!(request.addresses, Addresses::Linear(_));
            let rows = if whole { self.geometry.rows.len() } else { self.find_rows() };
            let offsets = self.by_rows(request, SIZE, rows);
            let window = window_of(request.first);
            let reader = match request.home {
                Home::Shared(start, end) => Reader::Flat(&self.block.shared[start..end]),
                _ => self.memory.reader(window),
            };
            let values = &mut L::pool_mut(&mut self.registers.pools)[row..row + self.geometry.warps];
            let Kernel { rows, addresses, left, .. } = &mut *self.kernel;
            let listed = Listed { mask: &self.mask, addresses, base: window_base(window) };
            match offsets {
                Some(offsets) => {
                    let rows = if whole { self.geometry.rows_for(&offsets) } else { rows };
                    read_rows::<L, SIZE>(reader, &offsets, rows, values.as_flattened_mut(), left);
                }
                None => gather::<L, SIZE>(reader, listed, values, left),
            }
        }
        for index in 0..self.kernel.left.len() {
            let lane = self.kernel.left[index];
            if self.mask.contains(lane) {
                let value = self.load_lane(lane, self.address(&request.addresses, lane), SIZE as u8)?;
                L::pool_mut(&mut self.registers.pools)[row + lane / WARP][lane % WARP] = L::truncate(value);
            }
        }
        self.registers.commit(result, &self.mask, self.geometry);
        Ok(())
    }

    fn store_lanes<L: Lane, const SIZE: usize>(
        &mut self,
        value: Register,
        request: &Request,
    ) -> Result<(), Fault> {
        let source = self.registers.source(value, self.geometry);
        self.kernel.left.clear();
        if let Home::Local | Home::Doubtful = request.home {
            if !self.store_local::<L, SIZE>(source, request) {
                self.kernel.left.extend(self.mask.lanes());
            }
        } else {
            let rows = if matches!(request.addresses, Addresses::Linear(_)) { self.find_rows() } else { 0 };
            let offsets = self.by_rows(request, SIZE, rows);
            let window = window_of(request.first);
            let whole = self.is_whole_block();
            let mut writer = match request.home {
                Home::Shared(start, end) => Writer::Flat(&mut self.block.shared[start..end]),
                _ => self.memory.writer(window),
            };
            let values = (L::pool(&self.registers.pools), source);
            let Kernel { rows, addresses, left, .. } = &mut *self.kernel;
            let listed = Listed { mask: &self.mask, addresses, base: window_base(window) };
            if writer.chunk(offset_of(request.first)).is_empty() && matches!(request.home, Home::Global(_)) {
                // Otherwise each lane would find for itself that the page has yet to be written.
                _ = self.memory.hold(request.first);
                writer = self.memory.writer(window);
            }
            match offsets {
                Some(offsets) => {
                    let rows = if whole { self.geometry.rows_for(&offsets) } else { rows };
                    write_rows::<L, SIZE>(writer, &offsets, rows, values, left);
                }
                None => scatter::<L, SIZE>(writer, listed, values, left),
            }
        }
        for index in 0..self.kernel.left.len() {
            let lane = self.kernel.left[index];
            self.store_lane(
                lane,
                self.address(&request.addresses, lane),
                SIZE as u8,
                self.lane(value, lane),
            )?;
        }
        Ok(())
    }
}
