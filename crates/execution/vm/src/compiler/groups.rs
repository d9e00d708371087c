//! The code that keeps the groups of lanes: those that run, and those that wait at each segment.

use super::assembler::{Assembler, Label, Local, POINTER, STATE, Shorthand, at};
use super::control::Function;
use super::plan::{Node, Plan, Value};
use super::shapes::Shape;
use super::state::{RUNNING, WARPS};
use crate::device::{WARP, is_counting};
use wasm_encoder::ValType::I32;

/// One warp's turn in a loop over warps.
pub(super) struct WarpTurn {
    pub warp: Local,
    /// The state's address, plus that of the warp's word in a group.
    pub word: Local,
    /// The warps that are left, and the loop.
    repeat: Option<(Local, Label)>,
}

/// About the nanoseconds that a segment takes, once and for each warp.
fn weight(plan: &Plan, strips: usize) -> [usize; 2] {
    let halves = |value: &Value| match (value.facts.shape, value.node) {
        (Shape::Uniform, Node::Access(_)) => [4, 0],
        _ if value.facts.is_block_wide() => [1, 0],
        _ if value.stands_apart() => [0, 4 * WARP],
        (_, Node::Access(_)) => [0, 6 * strips + 6],
        (Shape::Uniform | Shape::Strided(_), _) => [0, strips],
        (Shape::Varying, _) => [0, value.ty.size() as usize],
    };
    let values = plan.values.iter().filter(|value| value.is_used && !value.is_leaf());
    let [once, each] = values.map(halves).fold([0, 0], |sum, more| [sum[0] + more[0], sum[1] + more[1]]);
    [1 + once / 2, if each > 0 { each / 2 + 2 * plan.last_pass } else { 0 }]
}

impl Function<'_> {
    pub fn count(&mut self, segment: usize, plan: &Plan) {
        let fuel = self.fuel;
        let warps = self.warps;
        let [once, each] = weight(plan, WARP / self.layout.strip).map(|it| it as i32);
        let mut code = self.assembler.code();
        code.local_get(fuel);
        match self.layout.warps {
            1 => code.i32_const(1),
            _ => code.local_get(warps).i32_popcnt(),
        };
        code.i32_const(each).i32_mul().i32_const(once).i32_add();
        code.i64_extend_i32_u().i64_sub().local_set(fuel);

        if !is_counting() {
            return;
        }
        let visits = self.layout.visits_of(segment);
        let add_one = |assembler: &mut Assembler, base: Local, offset: usize| {
            assembler
                .code()
                .local_get(base)
                .local_get(base)
                .i32_load(at(offset))
                .i32_const(1)
                .i32_add()
                .i32_store(at(offset));
        };
        if self.layout.warps == 1 {
            return add_one(&mut self.assembler, STATE, visits);
        }
        self.assembler
            .code()
            .local_get(warps)
            .i32_const((u32::MAX >> (32 - self.layout.warps)) as i32)
            .i32_eq();
        self.assembler.when();
        add_one(&mut self.assembler, STATE, visits);
        self.assembler.otherwise();
        let turn = self.begin_warps();
        add_one(&mut self.assembler, turn.word, visits + 4);
        self.end_warps(turn);
        self.assembler.end();
    }

    /// Opens a loop over the warps that have running lanes.
    pub fn begin_warps(&mut self) -> WarpTurn {
        if self.layout.warps == 1 {
            self.assembler.code().i32_const(0);
            return WarpTurn { warp: self.assembler.keep(I32), word: STATE, repeat: None };
        }
        self.assembler.code().local_get(self.warps);
        let left = self.assembler.keep(I32);
        let repeat = self.assembler.repeat();
        self.assembler.code().local_get(left).i32_ctz();
        let warp = self.assembler.keep(I32);
        self.assembler.code().local_get(STATE).advance(warp, 4);
        WarpTurn { warp, word: self.assembler.keep(POINTER), repeat: Some((left, repeat)) }
    }

    pub fn end_warps(&mut self, turn: WarpTurn) {
        if let Some((left, repeat)) = turn.repeat {
            self.assembler
                .code()
                .local_get(left)
                .local_get(left)
                .i32_const(1)
                .i32_sub()
                .i32_and()
                .local_tee(left);
            self.assembler.jump_if(repeat);
            self.assembler.end();
        }
    }

    pub fn push_waiting_warps(&mut self, segments: impl Iterator<Item = usize>) {
        self.assembler.code().i32_const(0);
        for group in segments.filter_map(|segment| self.layout.groups[segment]) {
            self.assembler.code().local_get(STATE).i32_load(at(group + WARPS)).i32_or();
        }
    }

    /// Adds the lanes of one group to another.
    pub fn move_group(&mut self, from: usize, to: usize) {
        let mut code = self.assembler.code();
        for offset in (0..4 * self.layout.warps).step_by(16) {
            code.local_get(STATE).local_get(STATE).v128_load(at(from + offset));
            code.local_get(STATE).v128_load(at(to + offset)).v128_or().v128_store(at(to + offset));
        }
        if to == RUNNING {
            code.local_get(STATE)
                .i32_load(at(from + WARPS))
                .local_get(self.warps)
                .i32_or()
                .local_set(self.warps);
        } else {
            code.local_get(STATE).local_get(STATE).i32_load(at(to + WARPS));
            code.local_get(self.warps).i32_or().i32_store(at(to + WARPS));
        }
        self.clear_group(from);
    }

    pub fn clear_group(&mut self, group: usize) {
        let mut code = self.assembler.code();
        for offset in (0..4 * self.layout.warps).step_by(16) {
            code.local_get(STATE).v128_const(0).v128_store(at(group + offset));
        }
        match group {
            RUNNING => code.i32_const(0).local_set(self.warps),
            _ => code.local_get(STATE).i32_const(0).i32_store(at(group + WARPS)),
        };
    }
}
