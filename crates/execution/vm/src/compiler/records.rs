//! The code that keeps a [`View`]'s two records of what has been touched through it: a kernel's reach, and the
//! bytes for the [`crate::Watch`]. Both are ranges of offsets, which the server passes on.

use std::mem::offset_of;

use wasm_encoder::ValType::I32;

use super::assembler::{Local, STATE, at};
use super::pages::View;
use super::passes::SegmentCode;
use super::server::Request;

impl SegmentCode<'_, '_> {
    /// Widens the range that a kernel has touched, to hold the elements at these offsets.
    pub fn note_reach(&mut self, view: usize, [least, greatest]: [Local; 2]) {
        self.widen(view + offset_of!(View, least), least, true);
        self.widen(view + offset_of!(View, greatest), greatest, false);
    }

    fn widen(&mut self, field: usize, offset: Local, is_least: bool) {
        let assembler = &mut self.function.assembler;
        let mut code = assembler.code();
        code.local_get(offset).local_get(STATE).i32_load(at(field));
        if is_least {
            code.i32_lt_u()
        } else {
            code.i32_gt_u()
        };
        assembler.when();
        assembler.code().local_get(STATE).local_get(offset).i32_store(at(field));
        assembler.end();
    }

    /// Puts on the stack whether `from` is not before the watched range, and `to` not past its end.
    pub fn push_is_watched(&mut self, view: usize, [from, to]: [Local; 2]) {
        let mut code = self.code();
        code.local_get(STATE).i32_load(at(view + offset_of!(View, watched_from))).local_get(from).i32_le_u();
        code.local_get(to).local_get(STATE).i32_load(at(view + offset_of!(View, watched_to))).i32_le_u();
        code.i32_and();
    }

    /// Most spans only lengthen the watched range. `last` is as [`Request::WatchSpan`] takes it.
    pub fn watch_span(
        &mut self,
        (view, site): (usize, usize),
        [address, least, greatest, last]: [Local; 4],
        [step, size]: [usize; 2],
    ) {
        let mask = self.strip.map(|strip| strip.mask);
        if step > size {
            self.code().i32_const(0);
        } else {
            self.push_is_watched(view, [least, least]);
        }
        if let Some(mask) = mask.filter(|_| step > 0) {
            // Adding its lowest bit clears a mask that has no gaps.
            let mut code = self.code();
            code.i32_const(0).local_get(mask).i32_sub().local_get(mask).i32_and().local_get(mask).i32_add();
            code.local_get(mask).i32_and().i32_eqz().i32_and();
        }
        self.function.assembler.when();
        self.code().local_get(greatest).i32_const(size as i32).i32_add();
        let end = self.function.assembler.keep(I32);
        self.widen(view + offset_of!(View, watched_to), end, false);
        self.function.assembler.otherwise();
        self.begin_request(Request::WatchSpan, site);
        let mut code = self.code();
        code.local_get(address).local_get(last).i64_extend_i32_u();
        match mask {
            Some(mask) => code.local_get(mask).i64_extend_i32_u(),
            None => code.i64_const(1),
        };
        self.end_request();
        self.code().drop();
        self.function.assembler.end();
    }
}
