//! The code of a segment's passes: the loops over warps and strips, and the order of what they do.

use streamlanes_ir::{Index, Type};
use wasm_encoder::InstructionSink;
use wasm_encoder::ValType::I32;

use super::assembler::{Local, POINTER, SLOTS, STATE, Shorthand, at};
use super::control::Function;
use super::groups::WarpTurn;
use super::plan::{Condition, GUARD_PASS, Id, Node, Plan, Route, Value};
use super::scalars::{reinterpret, store};
use super::shapes::Shape;
use super::state::{RUNNING, WARPS};
use crate::device::WARP;

pub(super) struct SegmentCode<'a, 'f> {
    pub function: &'a mut Function<'f>,
    pub segment: usize,
    pub plan: &'a Plan,
    /// For each value: its local if it is one number and at hand; its row if it is kept; and for an access
    /// by a span, the real address of the first lane's element and its site.
    pub scalars: Vec<Option<Local>>,
    pub rows: Vec<Option<usize>>,
    pub spans: Vec<Option<(Local, usize)>>,
    /// For a value that may be settled for all strips at the first: a local that is 0 until it is.
    pub settled: Vec<Option<Local>>,
    /// The last running lane of the block, if this pass needs it.
    pub last_lane: Option<Local>,
    /// Under a watch: whether all lanes run from the first that does to the last.
    pub has_no_gaps: Option<Local>,
    /// Set within the loop over strips.
    pub strip: Option<Strip>,
}

#[derive(Clone, Copy)]
pub(super) struct Strip {
    /// The number of its first lane, and a bit for each that runs.
    pub lane: Local,
    pub mask: Local,
    /// The places in the strip of the first and the last lane that runs.
    pub ends: [Local; 2],
    /// The state's address plus its place in a row of 32 bits, and in one of 64.
    pub places: [Local; 2],
    /// How many lanes its stages go through, if they may go on to the end of the block.
    pub length: Option<Local>,
}

impl<'a, 'f> SegmentCode<'a, 'f> {
    pub fn new(function: &'a mut Function<'f>, segment: usize, plan: &'a Plan) -> Self {
        let count = plan.values.len();
        Self {
            function,
            segment,
            plan,
            scalars: vec![None; count],
            rows: vec![None; count],
            spans: vec![None; count],
            settled: vec![None; count],
            last_lane: None,
            has_no_gaps: None,
            strip: None,
        }
    }

    pub fn code(&mut self) -> InstructionSink<'_> {
        self.function.assembler.code()
    }

    pub fn strip(&self) -> Strip {
        self.strip.expect("the code is within a strip")
    }

    /// The mask of a strip in which all lanes run.
    pub fn full_mask(&self) -> i32 {
        (u32::MAX >> (WARP - self.function.layout.strip)) as i32
    }

    pub fn write_guards(&mut self) {
        self.write_pass(GUARD_PASS);
    }

    /// Gives a local for each condition, if they are uniform.
    pub fn write_passes(mut self) -> Vec<Local> {
        let plan = self.plan;
        (GUARD_PASS + 1..=plan.last_pass).for_each(|pass| self.write_pass(pass));
        let conditions = plan.branches.iter().filter(|_| !plan.diverges()).map(|(condition, _)| {
            self.get(condition.id(), Type::I32);
            self.function.assembler.keep(I32)
        });
        let conditions = conditions.collect();
        // All are read before any is written, as two registers may change places.
        let uniforms = plan
            .commits
            .iter()
            .filter_map(|&(register, id)| Some((register, id, *self.function.uniforms.get(&register)?)));
        let uniforms: Vec<_> = uniforms.collect();
        uniforms.iter().for_each(|&(_, id, (_, ty))| self.get(id, ty));
        for &(register, _, (local, ty)) in uniforms.iter().rev() {
            let mut code = self.code();
            reinterpret(code.local_set(local).local_get(SLOTS).local_get(local), ty, Type::I64);
            code.i64_store(at(8 * register));
        }
        conditions
    }

    fn write_pass(&mut self, pass: usize) {
        let plan = self.plan;
        let is_due = |value: &Value| value.pass == pass && value.is_used && !value.is_leaf();
        let ids = Vec::from_iter((0..plan.values.len()).filter(|&id| is_due(&plan.values[id])));
        for &id in ids.iter().filter(|&&id| plan.values[id].kept_until.is_some()) {
            let size = plan.values[id].ty.size() as usize;
            let spare = self.function.spare_rows[size / 8].pop();
            self.rows[id] = Some(spare.unwrap_or_else(|| self.function.layout.reserve_row(size)));
        }
        let (whole, by_strips): (Vec<_>, Vec<_>) = ids
            .into_iter()
            .partition(|&id| plan.is_block_wide(id) || matches!(plan.values[id].node, Node::Interpreted(_)));
        whole.into_iter().for_each(|id| self.write_scalar(id));
        let is_last = pass == plan.last_pass;
        let commits_rows =
            plan.commits.iter().any(|(register, _)| self.function.layout.rows[*register].is_some());
        if !by_strips.is_empty() || is_last && (commits_rows || plan.diverges()) {
            let scope = self.function.assembler.scope();
            self.write_strips(&by_strips, is_last);
            self.function.assembler.release(scope);
            (0..plan.values.len())
                .filter(|&id| !plan.is_block_wide(id))
                .for_each(|id| self.scalars[id] = None);
        }
        for (id, value) in plan.values.iter().enumerate().filter(|(_, value)| value.kept_until == Some(pass))
        {
            self.function.spare_rows[value.ty.size() as usize / 8].extend(self.rows[id]);
        }
    }

    fn write_strips(&mut self, ids: &[Id], is_last: bool) {
        let plan = self.plan;
        let width = self.function.layout.strip;
        let full = self.full_mask();
        let conditions = plan.branches.iter().filter(|_| is_last && plan.diverges());
        self.prepare_settling(ids);
        let can_lengthen = self.can_lengthen(ids, is_last);
        let done = self.function.assembler.block();
        let turn = self.function.begin_warps();
        let assembler = &mut self.function.assembler;
        assembler.code().local_get(turn.word).i32_load(at(RUNNING));
        let left = assembler.keep(I32);
        assembler.code().local_get(turn.warp).i32_const(WARP as i32).i32_mul();
        let lane = assembler.keep(I32);
        // For each condition, the lanes of this warp in which it holds.
        let taken = Vec::from_iter(conditions.map(|&(condition, _)| {
            assembler.code().i32_const(0);
            (condition, assembler.keep(I32))
        }));
        let repeat = (width < WARP).then(|| assembler.repeat());
        assembler.code().local_get(left).i32_const(full).i32_and();
        let mask = assembler.keep(I32);
        if repeat.is_some() {
            assembler.code().local_get(mask);
            assembler.when();
        }
        let places = [4, 8].map(|size| {
            assembler.code().local_get(STATE).advance(lane, size);
            assembler.keep(POINTER)
        });
        assembler.code().local_get(mask).i32_clz().i32_const(31).i32_xor().local_get(mask).i32_ctz();
        let ends = [(); 2].map(|()| assembler.keep(I32));
        let length = can_lengthen.then(|| {
            assembler.code().i32_const(width as i32);
            assembler.keep(I32)
        });
        self.strip = Some(Strip { lane, mask, ends, places, length });
        self.write_strip(ids, is_last, &taken);
        self.strip = None;
        if let Some(length) = length {
            self.code().local_get(length).i32_const(width as i32).i32_ne();
            self.function.assembler.jump_if(done);
        }
        if let Some(repeat) = repeat {
            let assembler = &mut self.function.assembler;
            assembler.end();
            assembler
                .code()
                .increase(lane, width)
                .local_get(left)
                .i32_const(width as i32)
                .i32_shr_u()
                .local_tee(left);
            assembler.jump_if(repeat);
            assembler.end();
        }
        if !taken.is_empty() {
            self.part_warp(&turn, &taken);
        }
        self.function.end_warps(turn);
        self.function.assembler.end();
    }

    fn write_strip(&mut self, ids: &[Id], is_last: bool, taken: &[(Condition, Local)]) {
        let plan = self.plan;
        for &id in ids {
            match plan.values[id].node {
                _ if plan.shape(id) != Shape::Varying => self.write_scalar(id),
                Node::Access(access) if access.route != Route::Lanes => self.locate_in_strip(id, &access),
                _ => {}
            }
        }
        if let Some(length) = self.strip().length {
            self.lengthen_strip(ids, is_last, length);
        }
        let commits = plan
            .commits
            .iter()
            .filter(|(register, _)| is_last && self.function.layout.rows[*register].is_some())
            .map(|&(register, id)| (self.function.divergence.shape(register), register, id));
        let (varying, strided): (Vec<_>, Vec<_>) = commits.partition(|it| it.0 == Some(Shape::Varying));
        let varying: Vec<_> = varying.into_iter().map(|(_, register, id)| (register, id)).collect();
        let (by_vectors, by_strip): (Vec<_>, Vec<_>) =
            taken.iter().copied().partition(|it| plan.shape(it.0.id()).stride() != Some(0));

        let vectors = Vec::from_iter(ids.iter().copied().filter(|&id| plan.shape(id) == Shape::Varying));
        let (last, earlier): (Vec<Id>, Vec<Id>) =
            vectors.iter().partition(|&&id| is_last && plan.values[id].stage == plan.last_stage);
        for stage in earlier.chunk_by(|&a, &b| plan.values[a].stage == plan.values[b].stage) {
            match plan.values[stage[0]].node {
                Node::Access(access) if access.route == Route::Lanes => {
                    self.write_by_lanes(stage[0], &access)
                }
                Node::Shuffle => self.write_shuffle(stage[0]),
                _ => self.write_stage(stage, &[], &[]),
            }
        }
        self.write_stage(&last, &varying, &by_vectors);
        vectors.into_iter().for_each(|id| self.finish_span(id));

        let strip = self.strip();
        for (condition, lanes) in by_strip {
            self.get(condition.id(), Type::I32);
            let full = self.full_mask();
            let mut code = self.code();
            if let Condition::NotZero(_) = condition {
                code.i32_eqz().i32_const(1).i32_sub();
            }
            code.i32_const(full)
                .i32_and()
                .local_get(strip.lane)
                .i32_shl()
                .local_get(lanes)
                .i32_or()
                .local_set(lanes);
        }
        for &(_, _, id) in &strided {
            let ty = plan.values[id].ty;
            self.code().local_get(strip.places[ty.size() as usize / 8]);
            self.get(id, ty);
        }
        for &(_, register, id) in strided.iter().rev() {
            let ty = plan.values[id].ty;
            let row = self.function.layout.rows[register].expect("it is not uniform");
            store(&mut self.code(), ty, ty.size() as u8, row);
        }
    }

    /// Leaves a warp's lanes waiting at their targets, except those that go to the first.
    fn part_warp(&mut self, turn: &WarpTurn, taken: &[(Condition, Local)]) {
        let plan = self.plan;
        let warps = self.function.warps;
        let assembler = &mut self.function.assembler;
        assembler.code().local_get(turn.word).i32_load(at(RUNNING));
        let running = assembler.keep(I32);
        let rest = assembler.local(I32);
        assembler.code().local_get(running).local_set(rest);
        let mut parts = Vec::new();
        for (&(_, lanes), &(_, target)) in taken.iter().zip(&plan.branches) {
            let mut code = assembler.code();
            code.local_get(lanes)
                .local_get(running)
                .i32_and()
                .local_tee(lanes)
                .local_get(rest)
                .i32_xor()
                .local_set(rest);
            parts.push((target, lanes));
        }
        parts.extend(plan.default.map(|target| (target, rest)));
        parts.sort_unstable();
        let stays = parts[0].1;
        assembler.code().local_get(stays).local_get(running).i32_ne();
        assembler.when();
        let bit_if = |code: &mut InstructionSink, lanes: Local| {
            code.local_get(lanes).i32_const(0).i32_ne().local_get(turn.warp).i32_shl();
        };
        let mut code = assembler.code();
        for &(target, lanes) in &parts[1..] {
            let group = self.function.layout.groups[target].expect("lanes may wait there");
            code.local_get(turn.word).local_get(turn.word).i32_load(at(group));
            code.local_get(lanes).i32_or().i32_store(at(group));
            bit_if(code.local_get(STATE).local_get(STATE).i32_load(at(group + WARPS)), lanes);
            code.i32_or().i32_store(at(group + WARPS));
        }
        code.local_get(turn.word).local_get(stays).i32_store(at(RUNNING));
        code.local_get(stays)
            .i32_eqz()
            .local_get(turn.warp)
            .i32_shl()
            .local_get(warps)
            .i32_xor()
            .local_set(warps);
        assembler.end();
    }

    /// Where a value that is not uniform lies in memory.
    pub fn row(&self, id: Id) -> Option<usize> {
        match self.plan.values[id].node {
            Node::Register(register) => self.function.layout.rows[register],
            Node::Index(index @ (Index::ThreadX | Index::ThreadY | Index::ThreadZ)) => {
                Some(self.function.layout.thread_indices[index as usize % 3])
            }
            _ => self.rows[id],
        }
    }
}
