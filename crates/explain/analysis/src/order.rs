//! What CUDA promises about order, whatever the GPU: streams, events and the host's own waits.

use crate::Analysis;
use streamlanes_model::OperationId;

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
    pub nodes: usize,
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

    /// The nodes that directly follow this one.
    pub fn after(&self, node: u32) -> &[u32] {
        self.forward.from(node)
    }

    /// Each node comes after all that it follows.
    pub fn sorted(&self) -> Vec<u32> {
        let mut unmet = vec![0u32; self.nodes];
        self.forward.targets.iter().for_each(|&later| unmet[later as usize] += 1);
        let mut sorted: Vec<u32> = (0..self.nodes as u32).filter(|&node| unmet[node as usize] == 0).collect();
        let mut next = 0;
        while let Some(&node) = sorted.get(next) {
            for &later in self.after(node) {
                unmet[later as usize] -= 1;
                sorted.extend((unmet[later as usize] == 0).then_some(later));
            }
            next += 1;
        }
        sorted
    }
}

impl Analysis {
    pub(crate) fn order(&self) -> &Order {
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
}
