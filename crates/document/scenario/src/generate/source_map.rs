//! Generated code, and the way back from its lines and its trace to the scenario.

use crate::{GENERATED_FILE, StepId};
use std::collections::HashMap;
use streamlanes_model::{Job, Labels, Settings, SourceFile, StackId, Trace};

#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    pub text: String,
    /// For each line of the text, the step that it belongs to.
    pub lines: Vec<Option<StepId>>,
    pub(super) gpus: u32,
    pub(super) labels: Labels,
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
    /// What the engine runs. A scenario always gets as many GPUs as it uses.
    pub fn job(&self, settings: &Settings) -> Job {
        Job {
            files: vec![SourceFile { name: GENERATED_FILE.into(), text: self.text.clone() }],
            settings: Settings { gpus: settings.gpus.max(self.gpus), ..settings.clone() },
            labels: Some(self.labels.clone()),
        }
    }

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
}
