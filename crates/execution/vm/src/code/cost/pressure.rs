//! About how many registers `nvcc` gives a thread.

use streamlanes_ir::{Collective, Effect, Function, KernelParameter, Type};

use super::facts::{Facts, Place};
use super::plan::{Plan, Site};
use crate::code::{Exit, Kind, Loop, Pure, Register};

/// Those that any kernel has.
const BASE: u32 = 6;
/// Up to this many, an SM can be full. The compiler uses them for loads in flight, and passes the mark
/// only for values that it has to keep.
const UNLIMITING: u32 = 32;
const MOST: u32 = 255;

/// 0 for a kernel that waits. Its blocks may rely on being resident together, which no guess must prevent.
pub(super) fn estimate(facts: &Facts, loops: &[Loop], plan: &Plan, function: &Function) -> u32 {
    let draft = facts.draft;
    let ops = || draft.segments.iter().flat_map(|segment| &segment.ops);
    let waits = |kind| {
        matches!(kind, Kind::Effect(Effect::Clock | Effect::Sleep) | Kind::Collective(Collective::SyncGrid))
    };
    if loops.iter().any(|each| each.may_wait) || ops().any(|op| waits(op.kind)) {
        return 0;
    }
    let in_library = ops().map(|op| match op.kind {
        Kind::Pure(Pure::Math(function, ty)) if super::price::of_math(function, ty).branches => {
            3 * ty.size() / 2
        }
        Kind::Pure(Pure::Binary(operator, ty)) if operator.is_division() && ty != Type::I32 => ty.size(),
        _ => 0,
    });
    let kept =
        BASE + most_live(facts, loops) + in_arrays(facts, plan, function) + in_library.max().unwrap_or(0);
    let rounds = plan.segments.iter().flat_map(|visit| &visit.rounds);
    let in_flight = rounds.map(|round| round.sites.len() as u32).max().unwrap_or(0);
    kept.max((kept + 3 * in_flight / 2).min(UNLIMITING)).min(MOST)
}

/// Local arrays are kept in registers if unrolling fixes every index.
fn in_arrays(facts: &Facts, plan: &Plan, function: &Function) -> u32 {
    let is_indexed = |site: &Site| {
        let is_single = facts.draft.segments[site.segment].ops[site.op].addressing().is_some();
        site.place == Place::Local && is_single && site.requests.narrow > 0.0
    };
    // A struct that is a parameter has a slot here, but stays in constant memory on a GPU.
    let parameters =
        function.kernel.iter().flat_map(|kernel| &kernel.parameters).map(|parameter| match parameter {
            KernelParameter::Aggregate { size, .. } => u64::from(*size),
            KernelParameter::Scalar(_) => 0,
        });
    let bytes = function.slots.iter().fold(0, |sum: u64, slot| sum.saturating_add(slot.size));
    let words = bytes.saturating_sub(parameters.sum()) / 4;
    if plan.sites.iter().any(is_indexed) || words > MOST.into() { 0 } else { words as u32 }
}

/// Counts only values that differ among lanes, since the others have registers of their own. A value lives from
/// its first mention to its last, and through each loop that it is carried into.
fn most_live(facts: &Facts, loops: &[Loop]) -> u32 {
    let draft = facts.draft;
    let mut lives: Vec<Option<[usize; 2]>> = vec![None; draft.types.len()];
    let mut step = 0;
    let mut starts = Vec::new();
    let mut mention = |register: Register, step| lives[register].get_or_insert([step; 2])[1] = step;
    for segment in &draft.segments {
        starts.push(step);
        for op in &segment.ops {
            op.arguments.into_iter().chain([op.result]).for_each(|register| mention(register, step));
            step += 1;
        }
        match &segment.exit {
            Exit::Call { arguments, .. } => arguments.iter().for_each(|&argument| mention(argument, step)),
            exit => mention(exit.selector(), step),
        }
        step += 1;
    }
    starts.push(step);
    // A compiler works an index out again, or folds it into an address, before it spends a register on it.
    let mut is_cheap = vec![false; lives.len()];
    for op in draft.segments.iter().flat_map(|segment| &segment.ops) {
        let has_constant = op.arguments[..2].iter().any(|&argument| !facts.registers[argument].varies);
        let is_index = matches!(op.kind, Kind::Pure(Pure::Binary(operator, ty))
            if operator.is_comparison() || !ty.is_float() && !operator.is_division() && has_constant);
        is_cheap[op.result] = facts.registers[op.result].writes == 1 && is_index;
    }
    let mut changes = vec![0_i32; step + 1];
    for (register, life) in lives.into_iter().enumerate().filter(|&(it, _)| facts.registers[it].varies) {
        let Some([first, mut last]) = life else { continue };
        for each in loops {
            let head = starts[*each.segments.start()];
            let end = starts[each.segments.end() + 1];
            if first < head && (head..end).contains(&last) {
                last = end;
            }
        }
        // In quarters of a register.
        let size = if is_cheap[register] { 1 } else { draft.types[register].size() as i32 };
        changes[first] += size;
        changes[last] -= size;
    }
    let live = changes.into_iter().scan(0, |live, change| {
        *live += change;
        Some(*live)
    });
    (live.max().unwrap_or(0) as u32).div_ceil(4)
}
