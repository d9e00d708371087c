//! The builder's names for what the generated code does.

use super::Generator;
use crate::{Step, StepId, StreamKind, Template};
use std::collections::HashMap;
use streamlanes_model::{self as model, DefaultStreamLabel, LabelTarget, Labels, StepLabel};

impl Generator<'_> {
    /// `lines` has the step of each line of the code.
    pub(super) fn labels(&self, lines: &[Option<StepId>]) -> Labels {
        let scenario = self.scenario;
        let rows: Vec<_> = scenario.rows().filter(|(step, _)| !step.is_group()).collect();
        let places: HashMap<StepId, u32> = rows.iter().map(|(step, _)| step.id).zip(0..).collect();
        let created = scenario.streams.iter().filter(|stream| stream.kind.is_created());
        let default_streams = scenario.streams.iter().filter_map(|stream| {
            let kind = match stream.kind {
                StreamKind::Default => model::StreamKind::Legacy,
                StreamKind::PerThread => model::StreamKind::PerThread,
                StreamKind::Blocking | StreamKind::NonBlocking => return None,
            };
            Some(DefaultStreamLabel { kind, device: stream.gpu, text: stream.name.clone() })
        });
        let buffers = scenario.buffers.iter();
        Labels {
            steps: rows.iter().map(|&(step, group)| self.step_label(step, group)).collect(),
            lines: lines.iter().map(|step| places.get(step.as_ref()?).copied()).collect(),
            created_streams: created.map(|stream| stream.name.clone()).collect(),
            default_streams: default_streams.collect(),
            buffers: buffers.map(|it| (self.buffers[&it.id].clone(), it.label(self.gpus))).collect(),
        }
    }

    fn step_label(&self, step: &Step, group: Option<&Step>) -> StepLabel {
        let target = if self.scenario.template_of(step) == Template::HostWork {
            LabelTarget::HostWork
        } else if group.and_then(Step::chunks).is_some() && step.awaited().is_none() {
            LabelTarget::Chunks
        } else {
            LabelTarget::Operations
        };
        StepLabel { text: self.index.label(step), target }
    }
}
