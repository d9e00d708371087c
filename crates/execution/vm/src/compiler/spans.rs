//! The code of an access whose elements lie evenly spaced: one check and one look at the pages for a strip.

use std::mem::offset_of;

use streamlanes_ir::{Side, Type};
use wasm_encoder::ValType::{I32, I64};

use super::assembler::{Label, Local, POINTER, STATE, Shorthand, at};
use super::pages::View;
use super::passes::SegmentCode;
use super::plan::{Access, Id, Route};
use super::regions::Region;
use super::scalars::{load, store};
use super::server::Request;
use super::shapes::Shape;
use super::state::STORE_DUE;
use crate::code::Addressing;
use crate::device::WARP;
use crate::memory::PAGE;

impl SegmentCode<'_, '_> {
    /// As [`Self::locate_span`]. If the strips that follow lie in the same page, they need no checks of their own.
    pub fn locate_in_strip(&mut self, id: Id, access: &Access) {
        let real = self.function.assembler.local(POINTER);
        let (Some(settled), Route::Span(step)) = (self.settled[id], access.route) else {
            return self.locate_span(id, access, real);
        };
        let lane = self.strip().lane;
        self.code().local_get(settled).pointer_is_null();
        self.function.assembler.when();
        self.locate_span(id, access, real);
        self.function.assembler.otherwise();
        self.code().local_get(settled).advance(lane, step).local_set(real);
        self.function.assembler.end();
    }

    /// Sets `real` to the address of the first lane's element. For an odd access, the server gives a copy.
    fn locate_span(&mut self, id: Id, access: &Access, real: Local) {
        let plan = self.plan;
        let addressing = access.addressing;
        let [base, index] = [0, 1].map(|at| plan.values[id].inputs[at]);
        let (region, site) = self.place(id, access);
        let size = usize::from(addressing.size);
        let last = self.function.layout.strip - 1;
        let step = match (access.route, region) {
            (Route::Span(step), Region::Shared { .. } | Region::Viewed(_)) => step,
            _ => 0,
        };
        self.spans[id] = Some((real, site));
        let assembler = &mut self.function.assembler;
        let scope = assembler.scope();
        let done = assembler.block();
        let slow = assembler.block();

        let lanes = if self.settled[id].is_some() { self.function.layout.warps * WARP } else { last + 1 };
        self.check_index(index, addressing, lanes, slow);
        self.get(base, Type::I64);
        self.get(index, if addressing.signed { Type::I32 } else { Type::I64 });
        let mut code = self.code();
        if addressing.signed {
            code.i64_extend_i32_s();
        }
        code.i64_const(addressing.scale.into())
            .i64_mul()
            .i64_add()
            .i64_const(addressing.offset as i64)
            .i64_add();
        let address = self.function.assembler.keep(I64);
        let extent = [last * step + size, size];
        if let Region::Viewed(view) = region {
            self.find_in_view(view, address, extent, slow);
        } else {
            let offset = self.offset_in(region, address, extent, slow);
            let root = self.load_root(region);
            self.push_real((region, root), offset, slow);
        }
        self.code().local_set(real);
        match self.strip {
            Some(strip) => self.code().local_get(strip.ends[1]),
            None => self.code().i32_const(0),
        };
        let last_lane = self.function.assembler.keep(I32);
        if let (Some(settled), Route::Span(step)) = (self.settled[id], access.route) {
            self.settle_span(region, [address, real, settled, last_lane], step, extent);
        }
        if let Region::Viewed(view) = region {
            let [least, greatest] = [self.strip.map(|strip| strip.ends[0]), Some(last_lane)].map(|lane| {
                // Windows start at multiples of 2^32.
                self.code().local_get(address).i32_wrap_i64();
                if let Some(lane) = lane.filter(|_| step > 0) {
                    self.code().local_get(lane).i32_const(step as i32).i32_mul().i32_add();
                }
                self.function.assembler.keep(I32)
            });
            if self.function.target.side() == Side::Device {
                self.note_reach(view, [least, greatest]);
            }
            if self.function.target.watches {
                self.watch_span((view, site), [address, least, greatest, last_lane], [step, size]);
            }
        }
        self.function.assembler.jump(done);
        self.function.assembler.end();

        self.begin_request(Request::Locate, site);
        [base, index].into_iter().for_each(|input| self.get(input, Type::I64));
        self.push_lanes();
        self.end_request();
        self.code().pointer_from_i64().local_set(real);
        self.function.assembler.end();
        self.function.assembler.release(scope);
    }

    /// Goes to `slow` if a 32-bit index wraps within so many lanes.
    fn check_index(&mut self, index: Id, addressing: Addressing, lanes: usize, slow: Label) {
        let greatest = if addressing.signed { i32::MAX as u32 } else { u32::MAX };
        // With larger elements such an index is far out of bounds, which is found anyway.
        let could_fit = u64::from(greatest) * u64::from(addressing.scale) < 1 << 32;
        if let Shape::Strided(stride @ 1..) = self.plan.shape(index)
            && self.plan.values[index].ty.size() == 4
            && could_fit
        {
            let reach = stride as u32 * (lanes as u32 - 1);
            self.get(index, Type::I32);
            let mut code = self.code();
            code.i32_const((greatest - reach) as i32);
            if addressing.signed {
                code.i32_gt_s()
            } else {
                code.i32_gt_u()
            };
            self.function.assembler.jump_rarely(slow);
        }
    }

    /// Gives the address's 32-bit offset in the region, once it has been checked.
    fn offset_in(&mut self, region: Region, address: Local, extent: [usize; 2], slow: Label) -> Local {
        self.code().local_get(address);
        self.push_start(region);
        self.code().i64_sub();
        let offset = self.function.assembler.keep(I64);
        self.check_bounds(region, offset, extent, slow);
        self.code().local_get(offset).i32_wrap_i64();
        self.function.assembler.keep(I32)
    }

    /// Puts the real address on the stack. It is most often in the page that the view found last.
    fn find_in_view(&mut self, view: usize, address: Local, extent @ [bytes, size]: [usize; 2], slow: Label) {
        let field = |offset: usize| at(view + offset);
        let start = offset_of!(View, page_start);
        let bytes_left = offset_of!(View, page_bytes_left);
        let real = offset_of!(View, page);
        self.code().local_get(address).local_get(STATE).i64_load(field(start)).i64_sub();
        let in_page = self.function.assembler.keep(I64);
        self.push_element_number(in_page, size);
        self.code().local_get(STATE).i64_load(field(bytes_left)).i64_ge_u();
        self.function.assembler.when_rarely();

        let region = Region::Viewed(view);
        let offset = self.offset_in(region, address, extent, slow);
        let root = self.load_root(region);
        let last_start = PAGE as i64 - bytes as i64;
        let mut code = self.code();
        code.local_get(address)
            .i64_const(PAGE as i64 - 1)
            .i64_and()
            .local_tee(in_page)
            .i64_const(last_start)
            .i64_gt_u();
        self.function.assembler.jump_rarely(slow);
        self.code().local_get(offset).i32_const(-(PAGE as i32)).i32_and().local_set(offset).local_get(STATE);
        self.push_real((region, root), offset, slow);
        let mut code = self.code();
        code.pointer_store(view + real);
        code.local_get(STATE).local_get(address).local_get(in_page).i64_sub().i64_store(field(start));
        // The allocation may end before the page does.
        self.push_bytes_left(region, extent);
        self.code().local_get(offset).i64_extend_i32_u().i64_const(size.ilog2().into()).i64_shr_u().i64_sub();
        let left = self.function.assembler.keep(I64);
        let whole = last_start / size as i64 + 1;
        let mut code = self.code();
        code.local_get(STATE).local_get(left).i64_const(whole).local_get(left).i64_const(whole).i64_lt_u();
        code.select().i64_store(field(bytes_left));
        self.function.assembler.end();
        self.code()
            .local_get(STATE)
            .pointer_load(view + real)
            .local_get(in_page)
            .pointer_from_i64()
            .pointer_add();
    }

    /// Makes a request that has no arguments and no answer.
    pub fn ask(&mut self, request: Request, site: usize) {
        self.begin_request(request, site);
        self.code().i64_const(0).i64_const(0).i64_const(0);
        self.end_request();
        self.code().drop();
    }

    /// Has the server carry out a store, if that went to a copy.
    pub fn finish_span(&mut self, id: Id) {
        if let Some((_, site)) = self.spans[id].filter(|_| self.plan.values[id].inputs.len() > 2) {
            self.code().local_get(STATE).i32_load(at(STORE_DUE));
            self.function.assembler.when_rarely();
            self.ask(Request::Flush, site);
            self.function.assembler.end();
        }
    }

    /// Puts on the stack the one element that all lanes load.
    pub fn load_one(&mut self, id: Id, access: &Access) {
        self.locate_in_strip(id, access);
        let real = self.spans[id].expect("it was located").0;
        let ty = self.plan.values[id].ty;
        load(self.code().local_get(real), ty, access.addressing.size, 0);
    }

    pub fn store_one(&mut self, id: Id, access: &Access) {
        self.locate_in_strip(id, access);
        let real = self.spans[id].expect("it was located").0;
        let value = self.plan.values[id].inputs[2];
        let own = self.plan.values[value].ty;
        let size = access.addressing.size;
        let ty = if own.size() == size.into() { own } else { self.plan.values[id].ty };
        self.code().local_get(real);
        self.get(value, ty);
        store(&mut self.code(), ty, size, 0);
        self.finish_span(id);
    }
}
