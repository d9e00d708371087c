//! The natural loops of a function.

use crate::graph::Flow;

pub struct Loop {
    pub header: usize,
    /// The blocks that jump back to the header.
    pub latches: Vec<usize>,
    /// In ascending order, with the header and those of inner loops.
    pub blocks: Vec<usize>,
}

impl Loop {
    pub fn contains(&self, block: usize) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// The blocks from which it can be left.
    pub fn exits<'a>(&'a self, flow: &'a Flow) -> impl Iterator<Item = usize> + 'a {
        self.blocks
            .iter()
            .copied()
            .filter(|&block| flow.successors[block].iter().any(|&next| !self.contains(next)))
    }
}

/// Inner loops come before the loops around them.
pub fn find(flow: &Flow) -> Vec<Loop> {
    let mut owner = vec![usize::MAX; flow.parent.len()];
    let mut loops = Vec::new();
    for &header in flow.order.iter().rev() {
        let mut latches = flow.predecessors[header].to_vec();
        latches.retain(|&block| flow.dominates(header, block));
        if latches.is_empty() {
            continue;
        }
        owner[header] = header;
        let mut blocks = vec![header];
        let mut stack = latches.clone();
        while let Some(block) = stack.pop() {
            if std::mem::replace(&mut owner[block], header) != header {
                blocks.push(block);
                stack.extend(&flow.predecessors[block]);
            }
        }
        blocks.sort_unstable();
        loops.push(Loop { header, latches, blocks });
    }
    loops
}

/// How many loops each block lies in.
pub fn depths(flow: &Flow, loops: &[Loop]) -> Vec<u32> {
    let mut depths = vec![0; flow.parent.len()];
    for &block in loops.iter().flat_map(|found| &found.blocks) {
        depths[block] += 1;
    }
    depths
}
