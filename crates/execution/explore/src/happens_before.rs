//! The "happens before" relation of a growing graph, by vector clocks.
//!
//! Nodes are laid in chains, in each of which every node follows the one before. A chain that has
//! ended is used again, so clocks stay as short as the program is wide, however many streams it makes.

use std::rc::Rc;

pub type Node = u32;

/// For each chain, in order, the last place in it that comes before a node.
type Clock = Rc<Vec<(u32, u32)>>;

#[derive(Default)]
pub struct HappensBefore {
    /// The chain of each node, its place in that, and its clock.
    nodes: Vec<(u32, u32, Clock)>,
    last_places: Vec<u32>,
    /// The entries of all clocks, as a measure of memory and work.
    pub size: u64,
}

impl HappensBefore {
    /// Adds a node after these. It continues the chain of the first of them, if it can.
    pub fn add(&mut self, after: &[Node]) -> Node {
        let is_last = |&(chain, place): &(u32, u32)| self.last_places[chain as usize] == place;
        let first = after.first().map(|&node| &self.nodes[node as usize]);
        let continued = first.map(|node| (node.0, node.1)).filter(is_last);
        let mut clock = first.map(|node| node.2.clone()).unwrap_or_default();
        for &earlier in &after[usize::from(continued.is_some())..] {
            clock = self.joined(&clock, earlier);
        }
        let reused = continued.or_else(|| clock.iter().copied().find(is_last));
        self.size += if Rc::strong_count(&clock) == 1 { clock.len() as u64 + 1 } else { 1 };
        let (chain, place) =
            reused.map_or((self.last_places.len() as u32, 0), |(chain, place)| (chain, place + 1));
        self.last_places.resize(self.last_places.len().max(chain as usize + 1), 0);
        self.last_places[chain as usize] = place;
        self.nodes.push((chain, place, clock));
        self.nodes.len() as Node - 1
    }

    /// Puts `earlier` before a node that nothing follows yet.
    pub fn add_edge(&mut self, earlier: Node, later: Node) {
        let clock = self.joined(&self.nodes[later as usize].2, earlier);
        self.size += clock.len() as u64;
        self.nodes[later as usize].2 = clock;
    }

    /// Whether `earlier` is `later` or comes before it.
    pub fn reaches(&self, earlier: Node, later: Node) -> bool {
        let &(chain, place, _) = &self.nodes[earlier as usize];
        let (own_chain, own_place, clock) = &self.nodes[later as usize];
        if chain == *own_chain {
            return place <= *own_place;
        }
        clock.binary_search_by_key(&chain, |entry| entry.0).is_ok_and(|index| place <= clock[index].1)
    }

    fn joined(&self, clock: &Clock, node: Node) -> Clock {
        let (chain, place, other) = &self.nodes[node as usize];
        let mut entries: Vec<_> =
            clock.iter().chain(other.iter()).copied().chain([(*chain, *place)]).collect();
        // A stable sort merges the sorted runs in linear time.
        entries.sort_by_key(|&(chain, place)| (chain, std::cmp::Reverse(place)));
        entries.dedup_by_key(|entry| entry.0);
        entries.shrink_to_fit();
        Rc::new(entries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
            #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

            #[test]
            fn agrees_with_the_transitive_closure(graph in prop::collection::vec(prop::collection::vec(0..1000u32, 0..4), 1..40)) {
                let mut order = HappensBefore::default();
    let mut ancestors = Vec::<u64>::new();
                for (node, picks) in graph.iter().enumerate() {
                    let after: Vec<Node> = picks.iter().filter_map(|pick| pick.checked_rem(node as u32)).collect();
                    ancestors.push(after.iter().fold(1 << node, |all, &earlier| all | ancestors[earlier as usize]));
                    order.add(&after);
                }
                for (later, ancestors) in ancestors.iter().enumerate() {
                    for earlier in 0..graph.len() {
                        prop_assert_eq!(order.reaches(earlier as Node, later as Node), ancestors >> earlier & 1 == 1);
                    }
                }
            }
        }

    #[test]
    fn streams_that_are_used_one_after_another_share_a_chain() {
        let mut order = HappensBefore::default();
        let mut host = order.add(&[]);
        for _ in 0..1000 {
            let kernel = order.add(&[host]);
            let meanwhile = order.add(&[host]);
            host = order.add(&[meanwhile, kernel]);
        }
        assert!(order.last_places.len() <= 3);
    }
}
