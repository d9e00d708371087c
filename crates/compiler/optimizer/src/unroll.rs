//! Unrolls short device loops with a known number of trips, as `nvcc` does. Their counters become
//! constants, and the small arrays that they index can live in registers.

use crate::constants::evaluate;
use crate::graph::Flow;
use crate::loops::{self, Loop};
use crate::query::{as_move, assignment_counts, block_id, size, target_for, tested};
use crate::tidy;
use rustc_hash::FxHashMap;
use streamlanes_ir::*;

const MAX_TRIPS: usize = 32;
/// In instructions, for one unrolled loop and for a function that is unrolled any further.
const MAX_UNROLLED: usize = 600;
const MAX_FUNCTION: usize = 4000;

/// The function must be in merge form. Only innermost loops are unrolled in one call.
pub fn unroll_loops(function: &mut Function) -> bool {
    if function.side == Side::Host || !tidy::loop_starts(function).contains(&true) {
        return false;
    }
    let flow = Flow::new(function);
    let counts = assignment_counts(function);
    let mut plans: Vec<Plan> =
        loops::find(&flow).iter().filter_map(|found| plan(function, &flow, found, &counts)).collect();
    // Later loops go first, so that the blocks of earlier ones keep their numbers.
    plans.sort_by_key(|plan| std::cmp::Reverse(plan.header));
    let mut changed = false;
    for plan in &plans {
        if size(function) > MAX_FUNCTION {
            break;
        }
        unroll(function, plan);
        changed = true;
    }
    changed
}

/// A loop that fills the blocks from `header` to `latch`, and leaves from its header after `trips`.
struct Plan {
    header: usize,
    latch: usize,
    trips: usize,
}

fn plan(function: &Function, flow: &Flow, found: &Loop, counts: &[u32]) -> Option<Plan> {
    let (header, &[latch]) = (found.header, &found.latches[..]) else { return None };
    let &[entry, _] = &flow.predecessors[header][..] else { return None };
    let is_plain =
        |block: usize| flow.predecessors[block].iter().all(|earlier| (header..block).contains(earlier));
    if entry >= header
        || latch <= header
        || !(header + 1..=latch).all(is_plain)
        || found.blocks.last() != Some(&latch)
    {
        return None;
    }
    let body: usize = function.blocks[header..=latch].iter().map(|block| block.instructions.len() + 1).sum();
    let constant = |(register, value): (Register, Operand)| Some((register, value.constant()?));
    let mut known: FxHashMap<Register, u64> =
        function.blocks[entry].instructions.iter().filter_map(as_move).filter_map(constant).collect();
    for trips in 0..=MAX_TRIPS.min(MAX_UNROLLED / body) {
        for index in header..=latch {
            let block = &function.blocks[index];
            for instruction in &block.instructions {
                let Some(result) = instruction.result else { continue };
                let value_of = |operand: Operand| {
                    operand.constant().or_else(|| known.get(&operand.register()?).copied())
                };
                // Only the latch is certain to have the last word on a merge.
                let value =
                    evaluate(&instruction.operation, function.registers[result.index()], function, value_of);
                match value.filter(|_| counts[result.index()] == 1 || index == latch) {
                    Some(bits) => known.insert(result, bits),
                    None => known.remove(&result),
                };
            }
            if index == header {
                let next = target_for(&block.terminator, *known.get(&tested(&block.terminator)?)?)?;
                if next.index() > latch {
                    return Some(Plan { header, latch, trips });
                }
            }
        }
    }
    None
}

fn unroll(function: &mut Function, &Plan { header, latch, trips }: &Plan) {
    let length = latch + 1 - header;
    let body: Vec<Block> = function.blocks.drain(header..=latch).collect();
    // The last copy needs only its header, as the next round of simplification finds.
    let moved =
        |target: BlockId| block_id(target.index() + if target.index() > latch { trips * length } else { 0 });
    for block in &mut function.blocks {
        block.terminator.for_each_successor_mut(|target| *target = moved(*target));
    }
    let copy = |trip: usize| {
        body.iter().cloned().enumerate().map(move |(index, mut block)| {
            if trip == trips && index > 0 {
                return Block { instructions: Vec::new(), terminator: Terminator::Unreachable, ..block };
            }
            block.terminator.for_each_successor_mut(|target| {
                *target = match target.index() {
                    old if !(header..=latch).contains(&old) => moved(*target),
                    old if old == header => block_id(header + (trip + 1) * length),
                    old => block_id(old + trip * length),
                }
            });
            block
        })
    };
    function.blocks.splice(header..header, (0..=trips).flat_map(copy));
}
