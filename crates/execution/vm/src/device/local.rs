//! Each thread's local memory.
//!
//! A local variable has the same address in every thread, as on a GPU. Words are interleaved by
//! lane, so that a warp's copies of one variable lie together.

use std::ops::Range;

use super::Run;
use super::block::Frame;
use super::mask::{WARP, bits};
use super::pools::{Lane, each};
use super::registers::{Source, blend_warp};
use super::traffic::{Addresses, Home, Request};
use crate::Access;
use crate::memory::{LOCAL_WINDOW, offset_of, window_base};

const ALL_LOCALS: &str = "the thread's local variables";

impl Run<'_> {
    pub(super) fn local_bytes(&self) -> u64 {
        offset_of(self.block.frames[self.block.current].stack_top)
    }

    /// The name and the bytes of each variable in local memory, in the running call and those that led to it.
    fn local_variables(&self) -> Vec<(&str, Range<i64>)> {
        let frames = &self.block.frames;
        let callers =
            std::iter::successors(Some(self.block.current), |&at| (at != 0).then(|| frames[at].caller));
        let mut variables = Vec::new();
        for number in callers {
            let Frame { function, caller, .. } = frames[number];
            let code = self.executable.code(function);
            let below = if number == 0 { 0 } else { offset_of(frames[caller].stack_top) };
            let start = below.next_multiple_of(code.frame_align);
            let slots = self.executable.function(function).slots.iter().zip(&code.slots);
            let used = slots.filter(|(_, bytes)| !bytes.is_empty());
            variables.extend(
                used.map(|(slot, at)| (&*slot.name, (start + at.start) as i64..(start + at.end) as i64)),
            );
        }
        variables
    }

    /// For a message: the variable at an offset into local memory, and the offset into that variable.
    pub(super) fn local_variable_at(&self, offset: i64) -> (String, i64) {
        match self.local_variables().into_iter().find(|(_, bytes)| bytes.contains(&offset)) {
            Some((name, bytes)) => (format!("local `{name}`"), offset - bytes.start),
            None => (ALL_LOCALS.into(), offset),
        }
    }

    /// An address does not tell which of several variables it strayed from, so no offset is then given.
    pub(super) fn describe_local_overrun(&self, access: Access, offset: i64) -> String {
        if let [(name, bytes)] = &self.local_variables()[..]
            && bytes.end as u64 == self.local_bytes()
        {
            let size = bytes.end - bytes.start;
            return access.describe_overrun(offset - bytes.start, &format!("local `{name}`"), size as u64);
        }
        let side = if offset < 0 { "before the start" } else { "past the end" };
        format!("{} is {side} of {ALL_LOCALS}", access.describe())
    }

    /// The first warp's row for the word at an offset.
    fn local_row(&self, offset: usize) -> usize {
        offset / 4 * self.geometry.warps
    }

    #[inline(always)]
    pub(super) fn read_local(&self, lane: usize, offset: usize, size: usize) -> u64 {
        let word = |offset| u64::from(self.block.local[self.local_row(offset) + lane / WARP][lane % WARP]);
        match size {
            8 => word(offset) | word(offset + 4) << 32,
            4 => word(offset),
            _ => word(offset) >> (offset % 4 * 8) & ((1 << (8 * size)) - 1),
        }
    }

    #[inline(always)]
    pub(super) fn write_local(&mut self, lane: usize, offset: usize, size: usize, value: u64) {
        let shift = if size < 4 { offset % 4 * 8 } else { 0 };
        let written = u32::MAX >> (32 - 8 * size.min(4)) << shift;
        for part in 0..size.div_ceil(4) {
            let row = self.local_row(offset + 4 * part) + lane / WARP;
            let word = &mut self.block.local[row][lane % WARP];
            *word = *word & !written | ((value >> (32 * part)) as u32) << shift & written;
        }
    }

    /// Visits each running lane with its own offset, and says whether all were aligned and in bounds.
    /// If not, the checked path does them all again.
    #[inline(always)]
    fn each_local(
        &mut self,
        request: &Request,
        size: usize,
        mut visit: impl FnMut(&mut Self, usize, usize),
    ) -> bool {
        let Some(last) = self.local_bytes().checked_sub(size as u64) else { return false };
        self.list(&request.addresses);
        for warp in self.mask.warps() {
            for lane in bits(self.mask.in_warp(warp)) {
                let offset = self.kernel.addresses[warp][lane].wrapping_sub(window_base(LOCAL_WINDOW));
                if offset > last || !offset.is_multiple_of(size as u64) {
                    return false;
                }
                visit(self, warp * WARP + lane, offset as usize);
            }
        }
        self.burn(2 * u64::from(self.lane_count));
        true
    }

    /// The row of the whole words that all running lanes access, if they do.
    fn common_local_row(&self, request: &Request, size: usize) -> Option<usize> {
        let offset = offset_of(request.first);
        let common = matches!((request.home, request.addresses), (Home::Local, Addresses::Linear(it)) if it.is_uniform());
        let whole =
            size >= 4 && offset.is_multiple_of(size as u64) && offset + size as u64 <= self.local_bytes();
        (common && whole).then(|| self.local_row(offset as usize))
    }

    /// Loads a local variable into the registers' `row`, and says whether it could.
    pub(super) fn load_local<L: Lane, const SIZE: usize>(&mut self, row: usize, request: &Request) -> bool {
        let Some(low) = self.common_local_row(request, SIZE) else {
            return self.each_local(request, SIZE, |run, lane, offset| {
                let value = L::truncate(run.read_local(lane, offset, SIZE));
                L::pool_mut(&mut run.registers.pools)[row + lane / WARP][lane % WARP] = value;
            });
        };
        let high = low + SIZE / 8 * self.geometry.warps;
        for warp in self.mask.warps() {
            let low = &self.block.local[low + warp];
            let high = &self.block.local[high + warp];
            L::pool_mut(&mut self.registers.pools)[row + warp] =
                std::array::from_fn(|lane| L::truncate(u64::from(low[lane]) | u64::from(high[lane]) << 32));
        }
        true
    }

    pub(super) fn store_local<L: Lane, const SIZE: usize>(
        &mut self,
        source: Source,
        request: &Request,
    ) -> bool {
        let Some(row) = self.common_local_row(request, SIZE) else {
            return self.each_local(request, SIZE, |run, lane, offset| {
                let value = L::pool(&run.registers.pools)[source.at(lane / WARP)][lane % WARP];
                run.write_local(lane, offset, SIZE, value.into());
            });
        };
        for warp in self.mask.warps() {
            let values = &L::pool(&self.registers.pools)[source.at(warp)];
            for word in 0..SIZE / 4 {
                let words = each(values, |value| (value.into() >> (32 * word)) as u32);
                blend_warp(
                    &mut self.block.local[row + word * self.geometry.warps + warp],
                    &words,
                    self.mask.in_warp(warp),
                );
            }
        }
        true
    }
}
