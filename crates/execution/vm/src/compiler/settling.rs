//! What is affine in the whole block need be checked only for its first running lane and its last.
//!
//! A strip that makes such a check *settles* the value for the strips after it. Once a pass has nothing left
//! to check, that strip's loop over vectors goes on to the end of the block.

use std::mem::offset_of;

use streamlanes_ir::BinaryOp;
use wasm_encoder::ValType::I32;

use super::assembler::{Local, POINTER, STATE, Shorthand, at};
use super::pages::View;
use super::passes::SegmentCode;
use super::plan::{Access, Condition, Id, Node, Route};
use super::regions::Region;
use super::shapes::Shape;
use super::state::RUNNING;
use crate::code::Pure;
use crate::device::WARP;

impl SegmentCode<'_, '_> {
    /// Gives locals with the first and the last running lane of the block.
    pub fn block_ends(&mut self) -> [Local; 2] {
        let warps = self.function.warps;
        let assembler = &mut self.function.assembler;
        [false, true].map(|is_last| {
            let bit = |code: &mut wasm_encoder::InstructionSink| match is_last {
                true => _ = code.i32_clz().i32_const(31).i32_xor(),
                false => _ = code.i32_ctz(),
            };
            bit(assembler.code().local_get(warps));
            let warp = assembler.keep(I32);
            let mut code = assembler.code();
            bit(code.local_get(STATE).advance(warp, 4).i32_load(at(RUNNING)));
            code.local_get(warp).i32_const(WARP as i32).i32_mul().i32_add();
            assembler.keep(I32)
        })
    }

    /// Gives a local to each of these values that may be settled.
    pub fn prepare_settling(&mut self, ids: &[Id]) {
        let plan = self.plan;
        for &id in ids.iter().filter(|_| self.function.layout.warps > 1) {
            let is_affine = || plan.values[id].inputs[..2].iter().all(|&input| plan.is_block_wide(input));
            let assembler = &mut self.function.assembler;
            self.settled[id] = match plan.values[id].node {
                Node::Access(Access { route: Route::Span(1..), .. }) if is_affine() => {
                    assembler.code().i32_const(0).pointer_from_i32();
                    Some(assembler.keep(POINTER))
                }
                Node::LaneBits(..) if is_affine() => {
                    assembler.code().i32_const(0);
                    Some(assembler.keep(I32))
                }
                _ => None,
            };
        }
        let ends = ids.iter().any(|&id| self.settled[id].is_some()).then(|| self.block_ends());
        self.last_lane = ends.map(|[_, last]| last);
        self.has_no_gaps = ends.filter(|_| self.function.target.watches).map(|ends| self.test_for_gaps(ends));
    }

    fn test_for_gaps(&mut self, [first, last]: [Local; 2]) -> Local {
        let warps = self.function.layout.warps;
        let mut code = self.code();
        code.local_get(last).local_get(first).i32_sub().i32_const(1).i32_add();
        for warp in 0..warps {
            code.local_get(STATE).i32_load(at(RUNNING + 4 * warp)).i32_popcnt().i32_sub();
        }
        code.i32_eqz();
        self.function.assembler.keep(I32)
    }

    /// Puts on the stack the lanes from this strip's start to that of the block's last running warp.
    fn push_further_lanes(&mut self) {
        let lane = self.strip().lane;
        let last_lane = self.last_lane.expect("this pass settles");
        let width = self.function.layout.strip as i32;
        self.code().local_get(last_lane).local_get(lane).i32_sub().i32_const(-width).i32_and();
    }

    /// Sets `settled` to where lane 0 would have its element, if the block's last strip is as near at hand as
    /// this one. `last` is then the block's last running lane, counted from the strip's start.
    pub fn settle_span(
        &mut self,
        region: Region,
        [address, real, settled, last]: [Local; 4],
        step: usize,
        extent @ [_, size]: [usize; 2],
    ) {
        let lane = self.strip().lane;
        let last_lane = self.last_lane.expect("this pass settles");
        if let Region::Local = region {
            self.code().i32_const(1);
        } else {
            self.push_further_lanes();
            self.code().i32_const(step as i32).i32_mul().i64_extend_i32_u().local_get(address).i64_add();
            match region {
                Region::Viewed(view) => {
                    let field = |offset: usize| at(view + offset);
                    let mut code = self.code();
                    code.local_get(STATE).i64_load(field(offset_of!(View, page_start))).i64_sub();
                    code.i64_const(size.ilog2().into()).i64_shr_u();
                    code.local_get(STATE).i64_load(field(offset_of!(View, page_bytes_left))).i64_lt_u();
                    // A watch is told of all those lanes at once.
                    if let Some(has_no_gaps) = self.has_no_gaps {
                        self.code().local_get(has_no_gaps).i32_and();
                    }
                }
                _ => {
                    self.push_start(region);
                    self.code().i64_sub().i64_const(size.ilog2().into()).i64_shr_u();
                    self.push_bytes_left(region, extent);
                    self.code().i64_lt_u();
                }
            }
        }
        self.function.assembler.when();
        let mut code = self.code();
        code.local_get(real).local_get(lane).i32_const(-(step as i32)).i32_mul().pointer_add_signed();
        code.local_set(settled).local_get(last_lane).local_get(lane).i32_sub().local_set(last);
        self.function.assembler.end();
    }

    /// Whether strips have nothing to do in a pass but what can be settled, and what vectors do.
    pub fn can_lengthen(&self, ids: &[Id], is_last: bool) -> bool {
        let plan = self.plan;
        let is_at_hand = |id: Id| plan.is_block_wide(id) || plan.shape(id) == Shape::Varying;
        let fits = |&id: &Id| match plan.values[id].node {
            Node::Access(_) | Node::LaneBits(..) if self.settled[id].is_none() => false,
            _ if self.is_settled_test(id) => self.rows[id].is_none(),
            _ => {
                let value = &plan.values[id];
                is_at_hand(id) && !value.stands_apart() && value.inputs.iter().all(|&it| is_at_hand(it))
            }
        };
        let commits_fit = plan.commits.iter().all(|&(register, id)| {
            self.function.layout.rows[register].is_none()
                || is_at_hand(id) && self.function.divergence.shape(register) == Some(Shape::Varying)
        });
        let branches_fit = match plan.branches[..] {
            _ if !plan.diverges() => true,
            [(Condition::Bits(id), _)] => self.is_settled_test(id),
            _ => false,
        };
        self.function.layout.warps > 1
            && self.function.layout.strip == WARP
            && ids.iter().all(fits)
            && (!is_last || commits_fit && branches_fit)
    }

    fn is_settled_test(&self, id: Id) -> bool {
        let value = &self.plan.values[id];
        match value.node {
            Node::LaneBits(..) => self.settled[id].is_some(),
            Node::Pure(Pure::Binary(BinaryOp::And | BinaryOp::Or, _), ..) => {
                value.inputs.iter().all(|&input| self.is_settled_test(input))
            }
            _ => false,
        }
    }

    /// Sets `lanes` to all that are left of the block, if all is settled and no lane is about to be set aside.
    pub fn lengthen_strip(&mut self, ids: &[Id], is_last: bool, lanes: Local) {
        let plan = self.plan;
        let unsettled = self.function.assembler.block();
        for (id, settled) in ids.iter().filter_map(|&id| Some((id, self.settled[id]?))).collect::<Vec<_>>() {
            match plan.values[id].node {
                Node::Access(_) => self.code().local_get(settled).pointer_is_null(),
                _ => self.code().local_get(settled).i32_eqz(),
            };
            self.function.assembler.jump_if(unsettled);
        }
        if let Some(&(condition, target)) = plan.branches.first().filter(|_| is_last && plan.diverges()) {
            self.get(condition.id(), streamlanes_ir::Type::I32);
            if plan.targets().first() == Some(&target) {
                self.code().i32_eqz();
            }
            self.function.assembler.jump_if(unsettled);
        }
        let warps = self.function.warps;
        let lane = self.strip().lane;
        let mut code = self.code();
        code.i32_const(32).local_get(warps).i32_clz().i32_sub().i32_const(WARP as i32).i32_mul();
        code.local_get(lane).i32_sub().local_set(lanes);
        self.function.assembler.end();
    }
}
