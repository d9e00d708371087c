//! The code that checks an offset in a region of memory, and turns it into a real address.

use super::assembler::{Label, Local, POINTER, POINTER_BYTES, STATE, Shorthand, at};
use super::pages::View;
use super::passes::SegmentCode;
use super::plan::{Access, Id, Route};
use super::server::Site;
use super::shapes::Origin;
use super::state::{LOCAL, SHARED, SHARED_BYTES};
use crate::device::WARP;
use crate::memory::{LOCAL_WINDOW, PAGE, window_base};
use std::mem::offset_of;
use wasm_encoder::ValType::{I32, I64};

/// The memory in which the quick path of an access looks.
#[derive(Clone, Copy)]
pub(super) enum Region {
    /// A shared variable: its window, and its place and size in the block's shared memory.
    Shared {
        window: u32,
        start: usize,
        size: Option<u64>,
    },
    Local,
    /// Whatever the [`View`] at this place in the state shows.
    Viewed(usize),
}

impl SegmentCode<'_, '_> {
    /// Gives the access its site.
    pub fn place(&mut self, id: Id, access: &Access) -> (Region, usize) {
        let plan = self.plan;
        let target = self.function.target;
        let mut site = Site::new(access.op);
        let region = match (access.origin, target.device) {
            (Origin::Shared(window), Some((_, shared))) => {
                let variable = shared.find(window).expect("its origin says so");
                Region::Shared { window, start: variable.start as usize, size: variable.size }
            }
            (Origin::Local, _) => Region::Local,
            _ => Region::Viewed(*site.view.insert(self.function.layout.reserve(size_of::<View>()))),
        };
        let inputs = &plan.values[id].inputs;
        site.addressing = access.addressing;
        site.has_wide_index = plan.values[inputs[1]].ty.size() == 8;
        site.strides = [0, 1].map(|at| plan.shape(inputs[at]).stride().unwrap_or(0) as u64);
        match access.route {
            Route::Span(step) => site.step = step,
            Route::Lanes => {
                (1..inputs.len()).for_each(|at| site.rows[at] = self.row(inputs[at]));
                site.result = self.row(id);
            }
        }
        (region, self.add_site(site))
    }

    /// Puts the region's first address on the stack.
    pub fn push_start(&mut self, region: Region) {
        match region {
            Region::Shared { window, .. } => self.code().i64_const(window_base(window) as i64),
            Region::Local => self.code().i64_const(window_base(LOCAL_WINDOW) as i64),
            Region::Viewed(view) => self.code().local_get(STATE).i64_load(at(view + offset_of!(View, start))),
        };
    }

    /// Goes to `slow` unless so many bytes at an offset are aligned and lie in the region.
    pub fn check_bounds(&mut self, region: Region, offset: Local, [bytes, size]: [usize; 2], slow: Label) {
        self.push_element_number(offset, size);
        self.push_bytes_left(region, [bytes, size]);
        self.code().i64_ge_u();
        self.function.assembler.jump_rarely(slow);
    }

    /// Rotating makes the number of a misaligned element too large for any limit.
    pub fn push_element_number(&mut self, offset: Local, size: usize) {
        self.code().local_get(offset).i64_const(size.ilog2().into()).i64_rotr();
    }

    /// At how many of the region's elements so many bytes can start.
    pub fn push_bytes_left(&mut self, region: Region, [bytes, size]: [usize; 2]) {
        let frame_bytes = self.function.target.code.frame_bytes;
        let more = (bytes / size - 1) as i64;
        let fixed = |total: u64| (total as i64 / size as i64 - more).max(0);
        let mut code = self.code();
        match region {
            Region::Shared { size: Some(total), .. } => _ = code.i64_const(fixed(total)),
            Region::Local => _ = code.i64_const(fixed(frame_bytes)),
            Region::Shared { start, .. } => {
                code.local_get(STATE).i64_load(at(SHARED_BYTES)).i64_const(start as i64).i64_sub();
                self.shrink_to_bytes_left(size, more);
            }
            Region::Viewed(view) => {
                code.local_get(STATE).i64_load(at(view + offset_of!(View, size)));
                self.shrink_to_bytes_left(size, more);
            }
        }
    }

    /// Turns the bytes on the stack into elements, and takes some of those away if there are as many.
    fn shrink_to_bytes_left(&mut self, size: usize, fewer: i64) {
        self.code().i64_const(size.ilog2().into()).i64_shr_u();
        if fewer > 0 {
            let elements = self.function.assembler.keep(I64);
            let mut code = self.code();
            code.local_get(elements).i64_const(fewer).i64_sub().i64_const(0);
            code.local_get(elements).i64_const(fewer).i64_gt_u().select();
        }
    }

    /// Gives a local with the real address of the region's table of pages, or else of its start.
    pub fn load_root(&mut self, region: Region) -> Local {
        let strip = self.strip;
        let mut code = self.code();
        code.local_get(STATE);
        match region {
            Region::Shared { start, .. } => {
                code.pointer_load(SHARED).i32_const(start as i32).pointer_from_i32().pointer_add()
            }
            Region::Local => code.pointer_load(LOCAL).advance(strip.expect("each lane has its own").lane, 4),
            Region::Viewed(view) => code.pointer_load(view + offset_of!(View, pages)),
        };
        self.function.assembler.keep(POINTER)
    }

    /// Puts on the stack the real address for a 32-bit offset in the region, in the strip's first lane.
    pub fn push_real(&mut self, (region, root): (Region, Local), offset: Local, slow: Label) {
        let row = (self.function.layout.warps * WARP) as i32;
        let assembler = &mut self.function.assembler;
        let mut code = assembler.code();
        match region {
            Region::Shared { .. } => _ = code.local_get(root).advance(offset, 1),
            Region::Local => {
                code.local_get(root).local_get(offset).i32_const(!3).i32_and().i32_const(row).i32_mul();
                code.local_get(offset).i32_const(3).i32_and().i32_add().pointer_from_i32().pointer_add();
            }
            Region::Viewed(_) => {
                code.local_get(offset).i32_const(PAGE.ilog2() as i32).i32_shr_u();
                let number = assembler.keep(I32);
                assembler.code().local_get(root).advance(number, POINTER_BYTES).pointer_load(0);
                let page = assembler.keep(POINTER);
                assembler.code().local_get(page).pointer_is_null();
                assembler.jump_rarely(slow);
                let mut code = assembler.code();
                code.local_get(page).local_get(offset).i32_const(PAGE as i32 - 1).i32_and();
                code.pointer_from_i32().pointer_add();
            }
        }
    }
}
