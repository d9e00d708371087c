//! The code between segments: which lanes run next, where the others wait, and the counts and the fuel.

use std::ops::Range;

use rustc_hash::FxHashMap;
use streamlanes_ir::{Collective, Side, Type};
use wasm_encoder::ValType::{I32, I64};

use super::assembler::{Assembler, ENTRY, Label, Local, SLOTS, STATE, Shorthand, at};
use super::passes::SegmentCode;
use super::plan::{Node, Plan};
use super::scalars::{bits_type, reinterpret, value_type};
use super::server::Site;
use super::state::{FUEL, GROUP_BYTES, Layout, RUNNING, WARPS};
use super::{Divergence, Stop, Target};
use crate::code::Register;

const DRAWS_AT_ONCE: usize = 256;

/// The function while it is being written.
pub(super) struct Function<'a> {
    pub target: &'a Target<'a>,
    pub divergence: &'a Divergence,
    pub assembler: Assembler,
    pub layout: Layout,
    pub sites: Vec<Site>,
    /// Rows for values that are kept within a segment: those of 32 bits, and those of 64.
    pub spare_rows: [Vec<usize>; 2],
    /// Each register that is one number for the block is also held in a local.
    pub uniforms: FxHashMap<Register, (Local, Type)>,
    pub fuel: Local,
    /// A bit for each warp that has running lanes.
    pub warps: Local,
    /// What the function gives, and the block after which it returns.
    stop: Local,
    pub exit: Label,
    /// A loop that starts by going to the segment in `next`.
    dispatch: Label,
    next: Local,
    /// For each segment, the block that ends before it; and the loop that is open, with its head.
    labels: FxHashMap<usize, Label>,
    open_loop: Option<(usize, Label)>,
}

pub(super) fn assemble(
    target: &Target,
    divergence: &Divergence,
    plans: &[Option<Plan>],
) -> (Vec<u8>, Layout, Vec<Site>) {
    let mut assembler = Assembler::default();
    let uniforms = load_uniforms(target, divergence, plans, &mut assembler);
    assembler.code().local_get(STATE).i64_load(at(FUEL));
    let fuel = assembler.keep(I64);
    assembler.code().local_get(STATE).i32_load(at(RUNNING + WARPS));
    let warps = assembler.keep(I32);
    assembler.code().local_get(ENTRY).pointer_to_i32();
    let next = assembler.keep(I32);
    let stop = assembler.local(I32);
    let exit = assembler.block();
    let dispatch = assembler.repeat();
    let mut function = Function {
        target,
        divergence,
        assembler,
        layout: lay_out(target, divergence, plans),
        sites: Vec::new(),
        spare_rows: Default::default(),
        uniforms,
        fuel,
        warps,
        stop,
        exit,
        dispatch,
        next,
        labels: FxHashMap::default(),
        open_loop: None,
    };
    function.write_segments(plans);
    let Function { mut assembler, layout, sites, .. } = function;
    assembler.end();
    assembler.end();
    assembler.code().local_get(STATE).local_get(fuel).i64_store(at(FUEL)).local_get(stop);
    (assembler.finish(), layout, sites)
}

fn lay_out(target: &Target, divergence: &Divergence, plans: &[Option<Plan>]) -> Layout {
    let code = target.code;
    let mut layout = Layout::new(target.warps(), target.strip(), code.segments.len());
    let parted = plans
        .iter()
        .flatten()
        .filter(|plan| plan.diverges())
        .flat_map(|plan| plan.targets().into_iter().skip(1));
    for segment in divergence.waiting.iter().flatten().copied().chain(parted) {
        if layout.groups[segment].is_none() {
            layout.groups[segment] = Some(layout.reserve(GROUP_BYTES));
        }
    }
    let values = plans.iter().flatten().flat_map(|plan| &plan.values);
    let mut generators =
        values.filter_map(|value| if let Node::Draw(id) = value.node { Some(id) } else { None });
    if let Some(first) = generators.next() {
        // Two generators may share their state.
        layout.draws_at_once = if generators.all(|id| id == first) { DRAWS_AT_ONCE } else { 1 };
        layout.draws = layout.reserve(8 * layout.draws_at_once);
    }
    for register in 0..code.first_temporary {
        let needs_row = !divergence.is_block_wide(register);
        let row = needs_row.then(|| layout.reserve_row(if code.wide[register] { 8 } else { 4 }));
        layout.rows.push(row);
    }
    layout
}

/// A register that is given floats gets a local of that type.
fn load_uniforms(
    target: &Target,
    divergence: &Divergence,
    plans: &[Option<Plan>],
    assembler: &mut Assembler,
) -> FxHashMap<Register, (Local, Type)> {
    let mut types = std::collections::BTreeMap::new();
    for plan in plans.iter().flatten() {
        let reads = plan.values.iter().filter_map(|value| match value.node {
            Node::Register(register) => Some((register, value.ty)),
            _ => None,
        });
        for (register, ty) in
            reads.chain(plan.commits.iter().map(|&(register, id)| (register, plan.values[id].ty)))
        {
            let known = types.entry(register).or_insert(bits_type(target.code.wide[register]));
            if ty.is_float() && ty.size() == known.size() {
                *known = ty;
            }
        }
    }
    types.retain(|&register, _| divergence.is_block_wide(register));
    let load = |(register, ty): (Register, Type)| {
        reinterpret(assembler.code().local_get(SLOTS).i64_load(at(8 * register)), Type::I64, ty);
        (register, (assembler.keep(value_type(ty)), ty))
    };
    types.into_iter().map(load).collect()
}

impl Function<'_> {
    fn write_segments(&mut self, plans: &[Option<Plan>]) {
        let segments = self.target.segments.clone();
        let loops = self.plain_loops(plans);
        let is_inside = |at: usize| loops.iter().any(|each| each.start < at && at < each.end);
        self.open_labels(segments.clone().filter(|&at| !is_inside(at)));
        let entries: Vec<_> =
            segments.clone().map(|at| *self.labels.get(&at).unwrap_or(&self.exit)).collect();
        self.assembler.code().local_get(self.next).i32_const(segments.start as i32).i32_sub();
        self.assembler.jump_by(&entries);
        for at in segments {
            self.assembler.end();
            if let Some(each) = loops.iter().find(|each| each.start == at) {
                self.open_loop = Some((at, self.assembler.repeat()));
                self.open_labels(at + 1..each.end);
            }
            let scope = self.assembler.scope();
            match &plans[at] {
                Some(plan) => self.write_segment(at, plan),
                None => self.leave(Stop::At(at)),
            }
            self.assembler.release(scope);
            if loops.iter().any(|each| each.end == at + 1) {
                self.assembler.end();
                self.open_loop = None;
            }
        }
    }

    fn open_labels(&mut self, segments: impl DoubleEndedIterator<Item = usize>) {
        for segment in segments.rev() {
            self.labels.insert(segment, self.assembler.block());
        }
    }

    /// The innermost loops that are entered only at their heads. The others repeat by way of the dispatch.
    fn plain_loops(&self, plans: &[Option<Plan>]) -> Vec<Range<usize>> {
        let all = &self.target.segments;
        let is_plain = |each: &Range<usize>| {
            all.clone().filter(|at| !each.contains(at)).all(|at| {
                let targets = plans[at].as_ref().map(Plan::targets).unwrap_or_default();
                targets
                    .union(&self.divergence.waiting[at])
                    .all(|&next| next == each.start || !each.contains(&next))
            })
        };
        let innermost = self.target.code.loops.iter().filter(|each| each.innermost);
        let ranges = innermost.map(|each| *each.segments.start()..each.segments.end() + 1);
        ranges.filter(|each| all.start <= each.start && each.end <= all.end).filter(is_plain).collect()
    }

    fn write_segment(&mut self, segment: usize, plan: &Plan) {
        if let Some(group) = self.layout.groups[segment] {
            self.assembler.code().local_get(STATE).i32_load(at(group + WARPS));
            self.assembler.when();
            self.move_group(group, RUNNING);
            self.assembler.end();
        }
        if let Some(collective) = plan.meets {
            self.require_meeting(segment, collective);
        }
        let mut code = SegmentCode::new(self, segment, plan);
        code.write_guards();
        // A branch changes which warps run, and a host thread that faults has not taken the segment's time.
        let is_host = code.function.target.side() == Side::Host;
        if !is_host {
            code.function.count(segment, plan);
        }
        let conditions = code.write_passes();
        if is_host {
            let fuel = self.fuel;
            let ticks = self.target.code.segments[segment].cost.issue;
            self.assembler.code().local_get(fuel).i64_const(ticks.into()).i64_sub().local_set(fuel);
        }
        let Some(default) = plan.default else {
            self.clear_group(RUNNING);
            return self.resume_waiting(segment, self.divergence.waiting[segment].iter().copied());
        };
        if plan.diverges() {
            let first = *plan.targets().first().expect("it has a default");
            self.assembler.code().local_get(self.warps).i32_eqz();
            self.assembler.when();
            let mut waiting = &plan.targets() | &self.divergence.waiting[segment];
            waiting.retain(|&other| other != first || self.divergence.waiting[segment].contains(&first));
            self.resume_waiting(segment, waiting.into_iter());
            self.assembler.end();
            return self.go_on(segment, first);
        }
        for (condition, &(_, target)) in conditions.into_iter().zip(&plan.branches) {
            self.assembler.code().local_get(condition);
            self.assembler.when();
            self.go_on(segment, target);
            self.assembler.end();
        }
        self.go_on(segment, default);
    }

    /// Hands back if some lanes that the operation may wait for are elsewhere.
    fn require_meeting(&mut self, segment: usize, collective: Collective) {
        if collective == Collective::ActiveMask || self.divergence.waiting[segment].is_empty() {
            return;
        }
        self.push_waiting_warps(self.divergence.waiting[segment].iter().copied());
        if !matches!(collective, Collective::SyncThreads | Collective::SyncThreadsCount) {
            self.assembler.code().local_get(self.warps).i32_and();
        }
        self.assembler.when_rarely();
        self.leave(Stop::At(segment));
        self.assembler.end();
    }

    /// Takes the running lanes to a segment, unless others wait at an earlier one.
    fn go_on(&mut self, from: usize, to: usize) {
        let earlier = self.divergence.waiting[from].range(..to).copied();
        if earlier.clone().next().is_some() {
            self.push_waiting_warps(earlier.clone());
            self.assembler.when();
            self.move_group(RUNNING, self.layout.groups[to].expect("lanes may wait there"));
            self.resume_waiting(from, earlier);
            self.assembler.end();
        }
        self.jump(from, to);
    }

    /// With no lanes running, goes to the first of these segments at which some wait.
    fn resume_waiting(&mut self, from: usize, segments: impl Iterator<Item = usize>) {
        for segment in segments {
            self.push_waiting_warps([segment].into_iter());
            self.assembler.when();
            self.jump(from, segment);
            self.assembler.end();
        }
        self.leave(Stop::Finished);
    }

    fn jump(&mut self, from: usize, to: usize) {
        if to <= from {
            self.check_repeat(to);
        }
        match self.open_loop {
            _ if !self.target.segments.contains(&to) => self.leave(Stop::At(to)),
            _ if to > from => self.assembler.jump(self.labels[&to]),
            Some((head, label)) if head == to => self.assembler.jump(label),
            _ => {
                self.assembler.code().i32_const(to as i32).local_set(self.next);
                self.assembler.jump(self.dispatch);
            }
        }
    }

    /// The host's loops also keep their countdowns, as the interpreter looks at them now and then.
    fn check_repeat(&mut self, head: usize) {
        let code = self.target.code;
        let mut sink = self.assembler.code();
        sink.local_get(self.fuel).i64_const(0).i64_lt_s();
        if let Some(index) = code.segments[head].heads.filter(|_| self.target.side() == Side::Host) {
            let counter = at(8 * code.loops[index].counter);
            sink.local_get(SLOTS)
                .local_get(SLOTS)
                .i64_load(counter)
                .i64_const(1)
                .i64_sub()
                .i64_store(counter);
            sink.local_get(SLOTS).i32_load(counter).i32_eqz().i32_or();
        }
        self.assembler.when_rarely();
        self.leave(Stop::Repeating(head));
        self.assembler.end();
    }

    pub fn leave(&mut self, stop: Stop) {
        self.assembler.code().i32_const(stop.encode()).local_set(self.stop);
        self.assembler.jump(self.exit);
    }
}
