//! The accesses that compiled code is not sure of: those in a page that it has yet to find, or that break a rule.

use super::{Due, Interpreter, Lanes, Service, Site};
use crate::code::{Addressing, ZERO};
use crate::compiler::pages::View;
use crate::compiler::state::STORE_DUE;
use crate::device::{WARP, bits};
use crate::memory::{PAGE, little_endian, window_of};
use crate::{Fault, linking};

impl<I: Interpreter> Service<'_, I> {
    /// The real address of aligned bytes in one page. From now on the site finds that page by itself.
    fn find(&mut self, site: usize, address: u64, bytes: u64) -> Option<usize> {
        let place = self.sites[site].view?;
        let write = self.sites[site].writes();
        let view = *self.state.at::<View>(place);
        if view.size == 0 || window_of(view.start) != window_of(address) {
            self.pass_on_reach(site);
            self.revoke_grants();
            self.pages.show(self.state.at(place), address, write, self.interpreter);
        }
        let is_aligned = address.is_multiple_of(self.sites[site].addressing.size.into());
        is_aligned
            .then(|| self.pages.find(self.state.at(place), (address, bytes), write, self.interpreter))?
    }

    /// The real addresses of bytes that lie in one page or two, and how many lie in the first.
    fn find_parts(&mut self, site: usize, address: u64, bytes: usize) -> Option<[(usize, usize); 2]> {
        let first = bytes.min((PAGE - address % PAGE) as usize);
        let head = self.find(site, address, first as u64)?;
        let rest = if first < bytes {
            self.find(site, address + first as u64, (bytes - first) as u64)?
        } else {
            head
        };
        Some([(head, first), (rest, bytes - first)])
    }

    pub(super) fn locate(&mut self, number: usize, operands: [u64; 2], lanes: u64) -> Result<usize, Fault> {
        let lanes = self.lanes(lanes);
        let site = &mut self.sites[number];
        let last = self.state.strip() - 1;
        let op = site.op;
        let step = site.step;
        let size = usize::from(site.addressing.size);
        let writes = site.writes();
        site.copy.resize(last * step + 8, 0);
        // From the first running lane's element to the last one's.
        let ends = [lanes.mask.trailing_zeros(), lanes.mask.ilog2()].map(|lane| lane as usize);
        let [first, end] = ends.map(|lane| site.address(operands, lane));
        let skipped = ends[0] * step;
        let bytes = (ends[1] - ends[0]) * step + size;
        let is_even = end.wrapping_sub(first) == (bytes - size) as u64;
        let Some(parts) = is_even.then(|| self.find_parts(number, first, bytes)).flatten() else {
            return self.locate_by_lanes(number, operands, lanes);
        };
        let start = first.wrapping_sub(skipped as u64);
        self.interpreter.reach(&op, first, bytes as u64, &mut self.sites[number].reach_numbers);
        self.watch_span(number, start, ends[1] as u64, lanes.mask);
        if parts[1].1 == 0 && bytes == last * step + size {
            return Ok(parts[0].0);
        }
        self.transfer(number, skipped, parts, false);
        if writes {
            (self.due, *self.state.at::<u32>(STORE_DUE)) = (Some((number, Due::Parts(skipped, parts))), 1);
        }
        Ok(linking::real(self.sites[number].copy.as_mut_ptr()))
    }

    /// Moves bytes between their pages and a place in the site's copy.
    fn transfer(&mut self, site: usize, mut place: usize, parts: [(usize, usize); 2], writes: bool) {
        for (real, bytes) in parts {
            let copy = self.sites[site].copy[place..][..bytes].as_mut_ptr();
            let page = linking::pointer(real);
            let (from, to) = if writes { (copy, page) } else { (page, copy) };
            // SAFETY: `find` has checked that the page holds these bytes, and gave it for writing if the site writes.
            unsafe { std::ptr::copy_nonoverlapping(from, to, bytes) };
            place += bytes;
        }
    }

    fn locate_by_lanes(&mut self, number: usize, operands: [u64; 2], lanes: Lanes) -> Result<usize, Fault> {
        let Site { step, addressing: Addressing { size, .. }, .. } = self.sites[number];
        if self.sites[number].writes() {
            (self.due, *self.state.at::<u32>(STORE_DUE)) = (Some((number, Due::Lanes(operands, lanes))), 1);
        } else {
            for lane in bits(lanes.mask).take(if step == 0 { 1 } else { WARP }) {
                let address = self.sites[number].address(operands, lane);
                let value = self.access(number, lanes.first + lane, address, 0)?.to_le_bytes();
                self.sites[number].copy[lane * step..][..size.into()].copy_from_slice(&value[..size.into()]);
            }
        }
        Ok(linking::real(self.sites[number].copy.as_mut_ptr()))
    }

    pub(super) fn flush(&mut self) -> Result<(), Fault> {
        *self.state.at::<u32>(STORE_DUE) = 0;
        match self.due.take() {
            None => {}
            Some((number, Due::Parts(place, parts))) => self.transfer(number, place, parts, true),
            Some((number, Due::Lanes(operands, lanes))) => {
                for lane in bits(lanes.mask) {
                    let site = &self.sites[number];
                    let value = little_endian(&site.copy[lane * site.step..], site.addressing.size);
                    self.access(number, lanes.first + lane, site.address(operands, lane), value)?;
                }
            }
        }
        Ok(())
    }

    fn access(&mut self, site: usize, lane: usize, address: u64, value: u64) -> Result<u64, Fault> {
        self.revoke_grants();
        let site = &self.sites[site];
        if site.writes() {
            self.pages.note_write(address);
            self.pages.note_write(address.wrapping_add(u64::from(site.addressing.size) - 1));
        }
        self.interpreter.access(&site.op, lane, address, value)
    }

    pub(super) fn access_lanes(&mut self, number: usize, base: u64, lanes: Lanes) -> Result<(), Fault> {
        let Site { op, addressing, has_wide_index, rows, result, .. } = self.sites[number];
        for lane in bits(lanes.mask).map(|lane| lanes.first + lane) {
            let address = addressing.address(base, self.lane_of(rows[1], has_wide_index, lane));
            self.find(number, address, addressing.size.into());
            let value = self.lane_of(rows[2], addressing.size == 8, lane);
            let found = self.access(number, lane, address, value)?;
            match result.filter(|_| op.result != ZERO) {
                Some(row) if addressing.size == 8 => *self.state.at(row + 8 * lane) = found,
                Some(row) => *self.state.at(row + 4 * lane) = found as u32,
                None => {}
            }
        }
        Ok(())
    }
}
