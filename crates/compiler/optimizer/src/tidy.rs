//! Removes blocks that cannot be reached or that only jump, and joins blocks that follow each other.

use crate::graph::{postorder, successors};
use crate::query::block_id;
use streamlanes_ir::*;

/// Whether the empty block before a loop stays, as a place for code that is moved out of the loop.
#[derive(Clone, Copy, PartialEq)]
pub enum Preheaders {
    Keep,
    Drop,
}

/// Afterwards every block can be reached, and none jumps to the entry.
pub fn tidy(function: &mut Function, preheaders: Preheaders) {
    if edge_counts(function)[0] > 0 {
        let entry = Block {
            instructions: Vec::new(),
            terminator: Terminator::Jump(BlockId(0)),
            location: function.location,
        };
        function.blocks.insert(0, entry);
        for block in &mut function.blocks {
            block.terminator.for_each_successor_mut(|target| target.0 += 1);
        }
    }
    if function.blocks.len() > 1 {
        remove_unreachable(function);
        join_neighbours(function);
        skip_empty_blocks(function, preheaders);
        remove_unreachable(function);
        join_neighbours(function);
    }
}

/// How many edges lead to each block.
pub fn edge_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.blocks.len()];
    for block in &function.blocks {
        block.terminator.for_each_successor(|target| counts[target.index()] += 1);
    }
    counts
}

/// Which blocks are reached from themselves or from later ones.
pub fn loop_starts(function: &Function) -> Vec<bool> {
    let mut starts = vec![false; function.blocks.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        block.terminator.for_each_successor(|target| starts[target.index()] |= target.index() <= index);
    }
    starts
}

fn remove_unreachable(function: &mut Function) {
    let mut reached = vec![false; function.blocks.len()];
    for block in postorder(&successors(function), [0]) {
        reached[block] = true;
    }
    retain_blocks(function, &reached);
}

fn retain_blocks(function: &mut Function, keep: &[bool]) {
    if keep.contains(&false) {
        let numbers = crate::prune::retain(&mut function.blocks, keep);
        for block in &mut function.blocks {
            block.terminator.for_each_successor_mut(|target| target.0 = numbers[target.index()]);
        }
    }
}

/// Only neighbours are joined: code after a loop must not move up to the `break` that leads to it.
fn join_neighbours(function: &mut Function) {
    let counts = edge_counts(function);
    let mut keep = vec![true; counts.len()];
    let mut last = 0;
    for index in 1..counts.len() {
        let (before, after) = function.blocks.split_at_mut(index);
        let first = &mut before[last];
        let second = &mut after[0];
        if counts[index] == 1 && first.terminator == Terminator::Jump(block_id(index)) {
            first.instructions.append(&mut second.instructions);
            first.terminator = std::mem::replace(&mut second.terminator, Terminator::Unreachable);
            first.location = second.location;
            keep[index] = false;
        } else {
            last = index;
        }
    }
    retain_blocks(function, &keep);
}

fn skip_empty_blocks(function: &mut Function, preheaders: Preheaders) {
    let starts = loop_starts(function);
    let mut destinations: Vec<BlockId> = (0..starts.len()).map(block_id).collect();
    for (index, block) in function.blocks.iter().enumerate().rev() {
        if let (Terminator::Jump(target), true) = (&block.terminator, block.instructions.is_empty()) {
            let skip = if target.index() > index {
                !starts[index] && (!starts[target.index()] || preheaders == Preheaders::Drop)
            } else {
                // On the device, lanes meet at the end of a loop's body before they go round again.
                function.side == Side::Host && preheaders == Preheaders::Drop
            };
            if skip {
                destinations[index] = destinations[target.index()];
            }
        }
    }
    for block in &mut function.blocks {
        let mut first = None;
        let mut all_alike = true;
        block.terminator.for_each_successor_mut(|target| {
            *target = destinations[target.index()];
            all_alike &= *first.get_or_insert(*target) == *target;
        });
        if let Some(only) = first.filter(|_| all_alike) {
            block.terminator = Terminator::Jump(only);
        }
    }
}
