//! Atomic operations by many lanes.

use std::cell::Cell;

use streamlanes_ir::{Atomic, Type, eval};

use super::Run;
use super::mask::{Mask, WARP, bits};
use super::moves::{decode, encode};
use super::pools::Lane;
use super::thread_races::ThreadAccessKind;
use super::traffic::{Home, Request, Use};
use crate::code::{Addressing, Op, Register, ZERO};
use crate::memory::{Writer, window_base, window_of};
use crate::{AccessKind, Fault};

impl Run<'_> {
    #[inline(never)]
    pub(super) fn atomic(
        &mut self,
        operation: Atomic,
        ty: Type,
        addressing: Addressing,
        op: &Op,
    ) -> Result<(), Fault> {
        let request = self.request(addressing, op.arguments[0], op.arguments[1], true);
        self.count(&request, ty.size().into(), Use::Write, true);
        self.note_write(request.home, true);
        self.watch(&request, ty.size().into(), AccessKind::of(op));
        let kind = ThreadAccessKind::Atomic { adds: operation == Atomic::Add, returns: op.result != ZERO };
        self.check_threads(&request, ty.size() as u8, kind, ZERO);
        if let Home::Global(_) | Home::Doubtful = request.home {
            self.reach_lanes(&request.addresses, None, ty.size().into(), false);
        }
        self.burn(self.lane_count.into());
        self.list(&request.addresses);
        macro_rules! apply {
            ($lane:ty, $size:literal, $operation:expr, $ty:expr) => {
                self.atomic_lanes::<$lane, $size>(op, &request, move |old, value, expected| {
                    eval::atomic($operation, $ty, old, value, expected)
                })
            };
        }
        match (operation, ty) {
            (Atomic::Add, Type::I32) => apply!(u32, 4, Atomic::Add, Type::I32),
            (Atomic::Add, Type::F32) => apply!(u32, 4, Atomic::Add, Type::F32),
            (_, Type::I32 | Type::F32) => apply!(u32, 4, operation, ty),
            _ => apply!(u64, 8, operation, ty),
        }
    }

    #[inline(never)]
    fn atomic_lanes<L: Lane, const SIZE: usize>(
        &mut self,
        op: &Op,
        request: &Request,
        update: impl Fn(u64, u64, u64) -> u64,
    ) -> Result<(), Fault> {
        let [_, _, value, expected] = op.arguments;
        let sources = [value, if expected == ZERO { value } else { expected }];
        let sources = sources.map(|register| self.registers.source(register, self.geometry));
        let window = window_of(request.first);
        let mask = self.mask;
        let base = window_base(window);
        for warp in mask.warps() {
            let pool = L::pool(&self.registers.pools);
            let values = &pool[sources[0].at(warp)];
            let expected = &pool[sources[1].at(warp)];
            let mut writer = match request.home {
                Home::Shared(start, end) => Writer::Flat(&mut self.block.shared[start..end]),
                Home::Global(_) => self.memory.writer(window),
                _ => Writer::Flat(&mut []),
            };
            // Each address gives way to the value that was found there.
            let found = Cell::from_mut(&mut self.kernel.addresses[warp]).as_array_of_cells();
            let offset = |lane: usize| found[lane].get().wrapping_sub(base);
            let apply = |lane: usize, element: &mut [u8; SIZE]| {
                let old = decode::<L, SIZE>(element).into();
                *element = encode(L::truncate(update(old, values[lane].into(), expected[lane].into())));
                old
            };
            let left = writer.each_element(mask.in_warp(warp), offset, |lane, element| {
                found[lane].set(apply(lane, element))
            });
            for lane in bits(left) {
                let thread = warp * WARP + lane;
                let address = self.address(&request.addresses, thread);
                let old = self.load_lane(thread, address, SIZE as u8)?;
                let new = update(old, self.lane(value, thread), self.lane(op.arguments[3], thread));
                self.store_lane(thread, address, SIZE as u8, new)?;
                self.kernel.addresses[warp][lane] = old;
            }
        }
        self.set_from_list(op.result, &mask);
        Ok(())
    }

    /// Sets a result from the values in [`super::Kernel::addresses`].
    pub(super) fn set_from_list(&mut self, result: Register, mask: &Mask) {
        let list = &self.kernel.addresses;
        let lane = mask.first_lane();
        if lane == mask.last_lane() {
            self.registers.set_uniform(result, list[lane / WARP][lane % WARP], mask, self.geometry);
        } else {
            self.registers.set_warps(result, mask, self.geometry, |_, warp| list[warp]);
        }
    }
}
