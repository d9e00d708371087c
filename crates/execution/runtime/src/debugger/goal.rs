//! Where stepped host code is to stop next.

use super::lines::frames;
use crate::machine::Machine;

#[derive(Default)]
pub(super) struct Goal {
    /// No earlier step counts.
    pub first: u64,
    pub breakpoints: Vec<usize>,
    pub others: Others,
}

/// The lines besides breakpoints that count.
#[derive(Default)]
pub(super) enum Others {
    #[default]
    None,
    All,
    /// Of those listed, the ones that one thread runs no deeper than this.
    Within {
        thread: u32,
        depth: usize,
        lines: Vec<usize>,
    },
}

impl Goal {
    pub fn step(step: u64) -> Self {
        Self { first: step, breakpoints: Vec::new(), others: Others::All }
    }

    /// For each line, the step from which on it must stop to be looked at. All do from `latest` on.
    pub fn first_stops(&self, lines: usize, latest: u64) -> Vec<u64> {
        let mut first_stops = vec![latest; lines];
        let first = self.first.min(latest);
        match &self.others {
            Others::None => {}
            Others::All => first_stops.fill(first),
            Others::Within { lines, .. } => lines.iter().for_each(|&line| first_stops[line] = first),
        }
        self.breakpoints.iter().for_each(|&line| first_stops[line] = first);
        first_stops
    }

    /// The thread with this key has stopped.
    pub fn is_met(&self, machine: &Machine, key: u32, line: usize, step: u64) -> bool {
        let own_depth =
            || frames(machine.executable.program(), &machine.host.live[&key].code().stack()).count();
        let is_other = || match &self.others {
            Others::None => false,
            Others::All => true,
            Others::Within { thread, depth, lines } => {
                *thread == key && lines.contains(&line) && own_depth() <= *depth
            }
        };
        step >= self.first && (self.breakpoints.contains(&line) || is_other())
    }
}
