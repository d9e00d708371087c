//! What CUDA promises about order, whatever the GPU: streams, events and the host's own waits.

use crate::Analysis;
use streamlanes_model::{OperationId, Time};

/// How another operation stands to a chosen one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Itself,
    Precedes,
    Follows,
    MayOverlap,
}

/// A graph whose nodes are the operations and then the ends of the host spans.
pub(crate) struct Order {
    nodes: usize,
    forward: Edges,
    backward: Edges,
}

/// The nodes that each node leads to.
struct Edges {
    /// Where each node's part of `targets` starts, and last where they all end.
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Edges {
    /// By counting, since sorting would stall the page on a long run.
    fn new(nodes: usize, edges: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        edges.clone().for_each(|(from, _)| starts[from as usize] += 1);
        (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
        let mut targets = vec![0; starts[nodes] as usize];
        for (from, to) in edges {
            starts[from as usize] -= 1;
            targets[starts[from as usize] as usize] = to;
        }
        Self { starts, targets }
    }

    fn from(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

impl Order {
    fn new(analysis: &Analysis) -> Self {
        let trace = &analysis.trace;
        let node = |span: u32| trace.operations.len() as u32 + span;
        let mut forward = Vec::new();
        for (id, operation) in analysis.operations() {
            forward.extend(operation.after.iter().map(|edge| (edge.on, id)));
        }
        for ((index, span), earlier) in (0..).zip(&trace.host).zip(&analysis.earlier_spans) {
            // A call may await what it issues, so its operations follow the span before it.
            if let Some(earlier) = earlier.map(node) {
                forward
                    .extend(span.issued.iter().copied().chain([node(index)]).map(|later| (earlier, later)));
            }
            let awaited = span.awaited.iter().copied().chain(span.after.iter().copied().map(node));
            forward.extend(awaited.map(|earlier| (earlier, node(index))));
        }
        let nodes = trace.operations.len() + trace.host.len();
        let backward = Edges::new(nodes, forward.iter().map(|&(earlier, later)| (later, earlier)));
        Self { nodes, forward: Edges::new(nodes, forward.iter().copied()), backward }
    }
}

impl Analysis {
    fn order(&self) -> &Order {
        self.order.get_or_init(|| Order::new(self))
    }

    /// How each operation stands to this one.
    pub fn relations(&self, id: OperationId) -> Vec<Relation> {
        let order = self.order();
        let mut relations = vec![Relation::MayOverlap; order.nodes];
        relations[id as usize] = Relation::Itself;
        for (edges, relation) in [(&order.backward, Relation::Precedes), (&order.forward, Relation::Follows)]
        {
            let mut reached = vec![id];
            while let Some(node) = reached.pop() {
                for &next in edges.from(node) {
                    if relations[next as usize] == Relation::MayOverlap {
                        relations[next as usize] = relation;
                        reached.push(next);
                    }
                }
            }
        }
        relations.truncate(self.trace.operations.len());
        relations
    }

    /// The length of the longest line of work that must run one after another.
    pub(crate) fn longest_chain(&self) -> Time {
        let order = self.order();
        let mut unmet = vec![0u32; order.nodes];
        order.forward.targets.iter().for_each(|&later| unmet[later as usize] += 1);
        let mut ready: Vec<u32> = (0..order.nodes as u32).filter(|&node| unmet[node as usize] == 0).collect();
        let mut ends = vec![0; order.nodes];
        while let Some(node) = ready.pop() {
            if self.trace.operations.get(node as usize).is_some_and(|it| it.engine.is_some()) {
                ends[node as usize] += self.length_of(node);
            }
            for &later in order.forward.from(node) {
                ends[later as usize] = ends[node as usize].max(ends[later as usize]);
                unmet[later as usize] -= 1;
                ready.extend((unmet[later as usize] == 0).then_some(later));
            }
        }
        ends.into_iter().max().unwrap_or(0)
    }
}
