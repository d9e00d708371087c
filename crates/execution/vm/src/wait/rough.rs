//! What an estimate makes of a loop that works while it waits for the clock.

use super::trace::{Source, Trip};

impl Trip {
    /// Leaves only its branches and what they follow from. Skipping such trips loses their other effects.
    pub fn keep_only_branches(&mut self) {
        let mut needed = vec![false; self.nodes.len()];
        let mut pending = self.branches.clone();
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut needed[node], true) {
                continue;
            }
            match self.nodes[node].source {
                Source::Pure(_, inputs) => pending.extend(inputs),
                Source::Input => {
                    pending.extend(self.cells.iter().find(|it| it.input == Some(node)).map(|it| it.output))
                }
                Source::Constant | Source::Time => {}
            }
        }
        self.cells.retain(|cell| cell.input.is_some_and(|input| needed[input]));
        self.guards.retain(|&guard| needed[guard]);
    }
}
