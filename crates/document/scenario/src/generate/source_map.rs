//! Generated code, and the way back from its lines and its trace to the scenario.

use crate::{GENERATED_FILE, StepId};
use streamlanes_model::{Job, Labels, Settings, SourceFile, StackId, Trace};

#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    pub text: String,
    /// For each line of the text, the step that it belongs to.
    pub lines: Vec<Option<StepId>>,
    pub(super) gpus: u32,
    pub(super) labels: Labels,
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
}
