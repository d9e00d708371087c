//! One run of the search that has ended.

use super::explorer::Explorer;
use super::history::{Effect, History};
use crate::happens_before::Node;
use streamlanes_model::{Actor, Ending, OutputOptions, PrintOrder, Schedule, Trace};

pub struct Execution {
    pub history: History,
    pub trace: Trace,
}

impl Execution {
    /// What each event prints, after `edit`.
    pub fn prints(&self, options: OutputOptions, edit: fn(&str) -> String) -> Vec<Vec<Effect>> {
        let mut effects = self.history.events.iter().flat_map(|event| &event.effects);
        let is_buffered = options.print_order == PrintOrder::Stdout
            && effects.any(|it| matches!(it, Effect::DevicePrint(_)));
        let edited = |effect: &Effect| match effect {
            Effect::Flush => is_buffered.then_some(Effect::Flush),
            Effect::DevicePrint(text) if is_buffered => {
                Some(edit(text)).filter(|it| !it.is_empty()).map(Effect::DevicePrint)
            }
            Effect::DevicePrint(text) | Effect::HostPrint(text) => {
                Some(edit(text)).filter(|it| !it.is_empty()).map(Effect::HostPrint)
            }
        };
        self.history.events.iter().map(|event| event.effects.iter().filter_map(edited).collect()).collect()
    }

    pub fn schedule(&self, explorer: &Explorer, sequence: &[Node]) -> Schedule {
        let turns = sequence.iter().filter_map(|&node| self.history.events[node as usize].turn.as_ref());
        let mut choices: Vec<Actor> = turns.map(|turn| turn.actor).collect();
        // A thread that polls in vain at the end needs no telling.
        while self.trace.ending == Ending::Deadlock && matches!(choices[..], [.., a, b] if a == b) {
            choices.pop();
        }
        explorer.schedule(choices)
    }
}
