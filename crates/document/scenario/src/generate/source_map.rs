//! Generated code, and the way back from its lines and its trace to the scenario.

use crate::{GENERATED_FILE, Scenario, Step, StepId, StreamId, StreamKind};
use std::collections::HashMap;
use streamlanes_model::{self as model, Direction, OperationKind, StackId, Trace};

#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    pub text: String,
    /// For each line of the text, the step that it belongs to.
    pub lines: Vec<Option<StepId>>,
    pub(super) scenario: Scenario,
    /// What the builder calls each stream, buffer and kernel of the text.
    pub(super) glossary: HashMap<String, Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term {
    pub name: String,
    /// A buffer's name with its memory, since one on the host and one on a GPU often share a name.
    pub in_full: Option<String>,
}

impl Generated {
    /// Lines count from 1.
    pub fn step_at_line(&self, line: u32) -> Option<StepId> {
        *self.lines.get(line.checked_sub(1)? as usize)?
    }

    pub fn lines_of(&self, step: StepId) -> Vec<u32> {
        (1..).zip(&self.lines).filter(|(_, owner)| **owner == Some(step)).map(|(line, _)| line).collect()
    }

    /// The step behind an operation or a host span, given its stack. `None` for set-up and clean-up.
    pub fn step_of(&self, trace: &Trace, stack: StackId) -> Option<StepId> {
        let outermost_first = trace.stacks.get(stack as usize)?.iter().rev();
        outermost_first
            .filter(|call| call.file == GENERATED_FILE)
            .find_map(|call| self.step_at_line(call.line))
    }

    /// The builder's stream for one of the trace's.
    pub fn stream_of(&self, trace: &Trace, id: model::StreamId) -> Option<StreamId> {
        use model::StreamKind::{Blocking, Graph, Legacy, NonBlocking, PerThread};
        let traced = trace.streams.get(id as usize)?;
        let streams = || self.scenario.streams.iter();
        let built_in = |kind| streams().find(|stream| stream.kind == kind && stream.gpu == traced.device);
        let stream = match traced.kind {
            Legacy => built_in(StreamKind::Default),
            PerThread => built_in(StreamKind::PerThread).or_else(|| built_in(StreamKind::Default)),
            Blocking | NonBlocking => {
                let earlier =
                    trace.streams[..id as usize].iter().filter(|s| matches!(s.kind, Blocking | NonBlocking));
                streams().filter(|stream| stream.kind.is_created()).nth(earlier.count())
            }
            Graph => None,
        };
        stream.map(|stream| stream.id)
    }

    /// A graph's branch is named after the stream of its launch, as in "stream1, branch 2".
    fn builders_name(&self, name: &str) -> Option<String> {
        let (identifier, branch) = name.split_at(name.find(',').unwrap_or(name.len()));
        let term = self.glossary.get(identifier)?;
        Some(format!("{}{branch}", term.in_full.as_ref().unwrap_or(&term.name)))
    }

    /// Puts the builder's names in place of identifiers, in a sentence from the engine.
    pub fn reword(&self, sentence: &str) -> String {
        let mut reworded = String::new();
        for (index, part) in sentence.split('`').enumerate() {
            match (index % 2 == 1).then(|| self.builders_name(part)) {
                Some(Some(name)) => {
                    reworded.truncate(reworded.strip_suffix("stream ").map_or(reworded.len(), str::len));
                    reworded += &name;
                }
                Some(None) => reworded.extend(["`", part, "`"]),
                None => self.reword_prose(part, &mut reworded),
            }
        }
        reworded
    }

    fn reword_prose(&self, prose: &str, reworded: &mut String) {
        let is_gap = |character: char| !character.is_alphanumeric() && character != '_';
        for piece in prose.split_inclusive(is_gap) {
            let word = piece.trim_end_matches(is_gap);
            // These two can be identifiers, but are mostly the sentence's own.
            let is_plain = matches!(word, "stream" | "kernel") && !reworded.ends_with('“');
            let term = self.glossary.get(word).filter(|_| !is_plain);
            reworded.extend([term.map_or(word, |term| &term.name), &piece[word.len()..]]);
        }
    }

    /// Gives the trace's streams, operations and host work the names that they have in the builder.
    /// The chunks of a group are numbered from 1, as in "Upload a 2".
    pub fn relabel(&self, trace: &mut Trace) {
        for id in 0..trace.streams.len() {
            if let Some(stream) = self.stream_of(trace, id as u32).and_then(|id| self.scenario.stream(id)) {
                trace.streams[id].name.clone_from(&stream.name);
            } else if let Some(name) = self.builders_name(&trace.streams[id].name) {
                trace.streams[id].name = name;
            }
        }
        let rows: HashMap<StepId, (&Step, Option<&Step>, String)> = self
            .scenario
            .rows()
            .map(|(step, group)| (step.id, (step, group, self.scenario.label(step))))
            .collect();
        // The two hops of a copy through the host are counted apart, so that both get one number.
        let mut issued: HashMap<(StepId, bool), u32> = HashMap::new();
        for index in 0..trace.operations.len() {
            let row = self.step_of(trace, trace.operations[index].stack).and_then(|id| rows.get(&id));
            let operation = &mut trace.operations[index];
            let Some((step, group, label)) = row.filter(|(step, ..)| !step.is_group()) else { continue };
            if operation.kind == OperationKind::Marker {
                continue;
            }
            let is_upload =
                matches!(operation.kind, OperationKind::Copy { direction: Direction::Upload, .. });
            let count = issued.entry((step.id, is_upload)).or_default();
            *count += 1;
            let is_numbered = group.and_then(Step::chunks).is_some() && step.awaited().is_none();
            operation.label = if is_numbered { format!("{label} {count}") } else { label.clone() };
        }
        for index in 0..trace.host.len() {
            let row = self.step_of(trace, trace.host[index].stack).and_then(|id| rows.get(&id));
            let span = &mut trace.host[index];
            if let Some((step, _, label)) = row
                && span.kind == model::HostSpanKind::Work
                && self.scenario.template_of(step) == crate::Template::HostWork
            {
                span.name.clone_from(label);
            }
        }
    }
}
