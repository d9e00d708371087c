//! Decides which schedules are worth running: dynamic partial-order reduction with source sets
//! and sleep sets (Abdulla, Aronis, Jonsson and Sagonas, 2014).
//!
//! Turns that do not conflict can swap places without changing any value, so a new schedule is
//! needed only to reverse a race. Prints do not count as conflicts: see [`super::walk`].

use super::history::{Footprint, History};
use crate::order::Node;
use streamlanes_model::Actor;

/// The moment before one turn of the latest run.
#[derive(Default)]
struct Fork {
    /// Who went, unless that was a waste.
    taken: Option<(Actor, Footprint)>,
    enabled: Vec<Actor>,
    /// All that can follow if one of these goes next has been seen.
    asleep: Vec<(Actor, Footprint)>,
    /// Ways to go on that have yet to be tried.
    untried: Vec<Vec<Actor>>,
}

#[derive(Default)]
pub struct Tree {
    forks: Vec<Fork>,
}

impl Fork {
    fn is_asleep(&self, actor: Actor) -> bool {
        self.asleep.iter().any(|sleeper| sleeper.0 == actor)
    }

    fn covers(&self, actor: Actor) -> bool {
        self.taken.as_ref().is_some_and(|taken| taken.0 == actor)
            || self.is_asleep(actor)
            || self.untried.iter().any(|way| way[0] == actor)
    }

    fn add(&mut self, actor: Actor) {
        if !self.covers(actor) {
            self.untried.push(vec![actor]);
        }
    }
}

impl Tree {
    /// Takes in the run of the latest schedule. Says whether it was unlike all earlier runs.
    pub fn add_run(&mut self, history: &History) -> bool {
        let turns: Vec<_> = history.turns().collect();
        let branch = self.forks.len().saturating_sub(1);
        let mut is_new = true;
        for (depth, &(node, turn)) in turns.iter().enumerate().skip(branch) {
            let footprint = &history.events[node as usize].footprint;
            if depth == self.forks.len() {
                let asleep = self.forks.last().map_or(Vec::new(), |before| {
                    let wakes = |sleeper: &Footprint| {
                        before.taken.iter().any(|taken| taken.1.conflicts_with(sleeper))
                    };
                    before.asleep.iter().filter(|sleeper| !wakes(&sleeper.1)).cloned().collect()
                });
                self.forks.push(Fork { asleep, enabled: turn.enabled.clone(), ..Fork::default() });
            }
            let fork = &mut self.forks[depth];
            is_new = !fork.is_asleep(turn.actor);
            if is_new {
                fork.taken = Some((turn.actor, footprint.clone()));
            } else if let Some(&awake) =
                turn.enabled.iter().find(|&&it| !fork.is_asleep(it) && it != Actor::NoOverlap)
            {
                fork.add(awake);
            }
            // Whoever this turn shuts out, by exiting or by resetting a flag, might have gone first.
            let next = turns.get(depth + 1).map_or(&[][..], |(_, next)| &next.enabled);
            let is_lost = |actor: &&Actor| **actor == Actor::NoOverlap || is_new && !next.contains(actor);
            turn.enabled.iter().filter(is_lost).for_each(|&actor| fork.add(actor));
            if !is_new {
                break;
            }
        }
        let turns: Vec<_> =
            turns.iter().take(self.forks.len()).map(|(node, turn)| (*node, turn.actor)).collect();
        let depth = |node: Node| turns.binary_search_by_key(&node, |turn| turn.0).ok();
        for &(earlier, later) in &history.races {
            if let (Some(from), Some(to)) = (depth(earlier), depth(later))
                && to >= branch
                && turns[to].1 != Actor::NoOverlap
            {
                self.reverse(history, from, &turns[from..=to]);
            }
        }
        is_new
    }

    /// Plans a run in which the last of these turns comes before the first.
    fn reverse(&mut self, history: &History, depth: usize, turns: &[(Node, Actor)]) {
        let [(first, _), between @ .., last] = turns else { return };
        let reaches = |earlier, later| history.order.reaches(earlier, later);
        let way: Vec<_> =
            between.iter().filter(|turn| !reaches(*first, turn.0)).chain([last]).copied().collect();
        let (fork, mut starts) = (&mut self.forks[depth], Vec::<(Node, Actor)>::new());
        for &(node, actor) in &way {
            if !starts.iter().any(|start| reaches(start.0, node)) {
                if fork.covers(actor) {
                    return;
                }
                starts.push((node, actor));
            }
        }
        if let Some(&start) = starts.iter().find(|start| fork.enabled.contains(&start.1)) {
            let rest = way.iter().filter(|turn| **turn != start);
            fork.untried.push([&start].into_iter().chain(rest).map(|turn| turn.1).collect());
        }
    }

    /// The choices of the next run, if any is left.
    pub fn next_choices(&mut self) -> Option<Vec<Actor>> {
        loop {
            let fork = self.forks.last_mut()?;
            fork.asleep.extend(fork.taken.take());
            if let Some(way) = fork.untried.pop() {
                let before = self.forks.iter().filter_map(|fork| Some(fork.taken.as_ref()?.0));
                return Some(before.chain(way).collect());
            }
            self.forks.pop();
        }
    }
}
