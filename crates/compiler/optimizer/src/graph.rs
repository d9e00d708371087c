//! A control-flow graph with its dominators. Nodes are block indices, and nothing here recurses.

use crate::query::lists;
use smallvec::SmallVec;
use streamlanes_ir::Function;

/// There is such a list for each block or register, and most are too short to be worth an allocation.
pub type Nodes = SmallVec<[usize; 2]>;

const UNREACHED: usize = usize::MAX;

pub struct Flow {
    /// Neither this nor `predecessors` holds a node twice.
    pub successors: Vec<Nodes>,
    /// Only those that can be reached.
    pub predecessors: Vec<Nodes>,
    /// The nodes that can be reached, each before its successors except along loops.
    pub order: Vec<usize>,
    /// The immediate dominator. That of the root is itself.
    pub parent: Vec<usize>,
    /// A node dominates those whose number lies in `number..number + descendants`.
    number: Vec<usize>,
    descendants: Vec<usize>,
}

pub fn successors(function: &Function) -> Vec<Nodes> {
    let distinct = |block: &streamlanes_ir::Block| {
        let mut targets = Nodes::new();
        block.terminator.for_each_successor(|target| targets.push(target.index()));
        // Visiting later blocks first keeps the reverse postorder close to the source's order.
        targets.sort_unstable_by(|a, b| b.cmp(a));
        targets.dedup();
        targets
    };
    function.blocks.iter().map(distinct).collect()
}

/// The nodes that `roots` reach, each after its successors except along cycles.
pub fn postorder(successors: &[Nodes], roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::with_capacity(successors.len());
    let mut stack = Vec::new();
    for root in roots {
        if !std::mem::replace(&mut seen[root], true) {
            stack.push((root, successors[root].iter()));
        }
        while let Some((node, rest)) = stack.last_mut() {
            match rest.next() {
                Some(&next) if std::mem::replace(&mut seen[next], true) => {}
                Some(&next) => stack.push((next, successors[next].iter())),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        Self::from_edges(successors(function), 0)
    }

    pub fn from_edges(successors: Vec<Nodes>, root: usize) -> Self {
        let count = successors.len();
        let mut order = postorder(&successors, [root]);
        order.reverse();
        let mut predecessors = lists::<Nodes>(count);
        for &node in &order {
            for &next in &successors[node] {
                predecessors[next].push(node);
            }
        }
        let parent = immediate_dominators(&order, &predecessors);
        let mut descendants = vec![1; count];
        for &node in order[1..].iter().rev() {
            descendants[parent[node]] += descendants[node];
        }
        let mut number = vec![UNREACHED; count];
        let mut next_child = vec![1; count];
        number[root] = 0;
        for &node in &order[1..] {
            number[node] = next_child[parent[node]];
            next_child[parent[node]] += descendants[node];
            next_child[node] = number[node] + 1;
        }
        Self { successors, predecessors, order, parent, number, descendants }
    }

    /// A node dominates itself.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.number[below].wrapping_sub(self.number[above]) < self.descendants[above]
    }

    /// The reachable nodes, each followed at once by those that it dominates.
    pub fn tree_order(&self) -> Vec<usize> {
        let mut nodes = self.order.clone();
        nodes.sort_unstable_by_key(|&node| self.number[node]);
        nodes
    }

    /// For each node, the joins at which its dominance ends.
    pub fn frontiers(&self) -> Vec<Nodes> {
        let mut frontiers = lists::<Nodes>(self.parent.len());
        for &join in &self.order {
            for &predecessor in &self.predecessors[join] {
                let mut node = predecessor;
                while node != self.parent[join] && frontiers[node].last() != Some(&join) {
                    frontiers[node].push(join);
                    node = self.parent[node];
                }
            }
        }
        frontiers
    }
}

/// The iterative method of Cooper, Harvey and Kennedy.
fn immediate_dominators(order: &[usize], predecessors: &[Nodes]) -> Vec<usize> {
    let mut rank = vec![UNREACHED; predecessors.len()];
    for (index, &node) in order.iter().enumerate() {
        rank[node] = index;
    }
    let mut parent = vec![UNREACHED; predecessors.len()];
    parent[order[0]] = order[0];
    loop {
        let mut changed = false;
        for &node in &order[1..] {
            let meet = |mut a: usize, mut b: usize| {
                while a != b {
                    if rank[a] > rank[b] { a = parent[a] } else { b = parent[b] }
                }
                a
            };
            let known = predecessors[node].iter().rev().copied().filter(|&other| parent[other] != UNREACHED);
            let common = known.reduce(meet).unwrap_or(UNREACHED);
            changed |= std::mem::replace(&mut parent[node], common) != common;
        }
        if !changed {
            return parent;
        }
    }
}
