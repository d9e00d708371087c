//! Decides which schedules are worth running: dynamic partial-order reduction with source sets
//! and sleep sets (Abdulla, Aronis, Jonsson and Sagonas, 2014).
//!
//! Turns that do not conflict can swap places without changing any value, so a new schedule is
//! needed only to reverse a race. Prints do not count as conflicts: see [`super::linearizer`].

use super::history::{Footprint, History};
use crate::happens_before::Node;
use streamlanes_model::Actor;

/// The moment before one turn of the latest run.
#[derive(Default)]
struct ChoicePoint {
    /// Who went, unless that was a waste.
    taken: Option<(Actor, Footprint)>,
    enabled: Vec<Actor>,
    /// All that can follow if one of these goes next has been seen.
    sleep_set: Vec<(Actor, Footprint)>,
    /// Ways to go on that have yet to be tried.
    backtrack: Vec<Vec<Actor>>,
}

#[derive(Default)]
pub struct Dpor {
    points: Vec<ChoicePoint>,
}

impl ChoicePoint {
    fn is_asleep(&self, actor: Actor) -> bool {
        self.sleep_set.iter().any(|sleeper| sleeper.0 == actor)
    }

    fn covers(&self, actor: Actor) -> bool {
        self.taken.as_ref().is_some_and(|taken| taken.0 == actor)
            || self.is_asleep(actor)
            || self.backtrack.iter().any(|way| way[0] == actor)
    }

    fn add(&mut self, actor: Actor) {
        if !self.covers(actor) {
            self.backtrack.push(vec![actor]);
        }
    }
}

impl Dpor {
    /// Takes in the run of the latest schedule. Says whether it was unlike all earlier runs.
    pub fn add_run(&mut self, history: &History) -> bool {
        let turns: Vec<_> = history.turns().collect();
        let branch = self.points.len().saturating_sub(1);
        let mut is_new = true;
        for (depth, &(node, turn)) in turns.iter().enumerate().skip(branch) {
            let footprint = &history.events[node as usize].footprint;
            if depth == self.points.len() {
                let sleep_set = self.points.last().map_or(Vec::new(), |before| {
                    let wakes = |sleeper: &Footprint| {
                        before.taken.iter().any(|taken| taken.1.conflicts_with(sleeper))
                    };
                    before.sleep_set.iter().filter(|sleeper| !wakes(&sleeper.1)).cloned().collect()
                });
                self.points.push(ChoicePoint {
                    sleep_set,
                    enabled: turn.enabled.clone(),
                    ..ChoicePoint::default()
                });
            }
            let point = &mut self.points[depth];
            is_new = !point.is_asleep(turn.actor);
            if is_new {
                point.taken = Some((turn.actor, footprint.clone()));
            } else if let Some(&awake) =
                turn.enabled.iter().find(|&&it| !point.is_asleep(it) && it != Actor::NoOverlap)
            {
                point.add(awake);
            }
            // Whoever this turn shuts out, by exiting or by resetting a flag, might have gone first.
            let next = turns.get(depth + 1).map_or(&[][..], |(_, next)| &next.enabled);
            let is_lost = |actor: &&Actor| **actor == Actor::NoOverlap || is_new && !next.contains(actor);
            turn.enabled.iter().filter(is_lost).for_each(|&actor| point.add(actor));
            if !is_new {
                break;
            }
        }
        let turns: Vec<_> =
            turns.iter().take(self.points.len()).map(|(node, turn)| (*node, turn.actor)).collect();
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
        let point = &mut self.points[depth];
        let mut starts = Vec::<(Node, Actor)>::new();
        for &(node, actor) in &way {
            if !starts.iter().any(|start| reaches(start.0, node)) {
                if point.covers(actor) {
                    return;
                }
                starts.push((node, actor));
            }
        }
        if let Some(&start) = starts.iter().find(|start| point.enabled.contains(&start.1)) {
            let rest = way.iter().filter(|turn| **turn != start);
            point.backtrack.push([&start].into_iter().chain(rest).map(|turn| turn.1).collect());
        }
    }

    /// The choices of the next run, if any is left.
    pub fn next_choices(&mut self) -> Option<Vec<Actor>> {
        loop {
            let point = self.points.last_mut()?;
            point.sleep_set.extend(point.taken.take());
            if let Some(way) = point.backtrack.pop() {
                let before = self.points.iter().filter_map(|point| Some(point.taken.as_ref()?.0));
                return Some(before.chain(way).collect());
            }
            self.points.pop();
        }
    }
}
