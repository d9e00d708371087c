//! Steps that cannot be written as working CUDA, and why. The generated code leaves them out.
//!
//! Mistakes that CUDA lets a program make, such as a race or a use after free, are not problems:
//! they run, so that the user sees what happens.

use crate::{
    Action, Argument, Body, Chunks, Kernel, Lane, MemoryKind, Scenario, Shape, Signature, Size, Step, StepId,
    StepIndex, StreamKind,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub step: StepId,
    pub message: String,
}

type Judged = Result<(), String>;

fn unless(holds: bool, message: &str) -> Judged {
    if holds { Ok(()) } else { Err(message.into()) }
}

impl Scenario {
    /// At most one for each step, from top to bottom.
    pub fn problems(&self) -> Vec<Problem> {
        let index = self.index();
        let judge = |(step, group): (&Step, Option<&Step>)| {
            self.judge(step, group, &index).err().map(|message| Problem { step: step.id, message })
        };
        self.rows().filter_map(judge).collect()
    }

    fn judge(&self, step: &Step, group: Option<&Step>, index: &StepIndex) -> Judged {
        let chunks = group.and_then(Step::chunks);
        self.judge_regions(step, chunks)?;
        if group.is_some() && chunks.is_none() {
            self.judge_captured(step, group)?;
        }
        let memory = |id| self.buffer(id).map(|buffer| buffer.memory);
        match &step.action {
            Action::Kernel(kernel) => judge_kernel(kernel),
            Action::Wait { record, .. } => {
                let record = record.ok_or("Choose an event to wait for.")?;
                let graph =
                    |group: Option<&Step>| group.filter(|group| group.chunks().is_none()).map(|g| g.id);
                let together = graph(index.group_of(record)) == graph(group);
                unless(together, "A wait and its record must be in the same graph, or both outside graphs.")
            }
            Action::Memset { region, .. } => unless(
                memory(region.buffer) != Some(MemoryKind::Pageable),
                "CUDA cannot memset pageable memory. Choose another buffer.",
            ),
            Action::Prefetch { region, .. } => unless(
                memory(region.buffer) == Some(MemoryKind::Managed),
                "Only managed memory can be prefetched.",
            ),
            Action::Allocate { buffer } | Action::Free { buffer } => {
                unless(
                    step.lane == Lane::Host || memory(*buffer) == Some(MemoryKind::Device),
                    "Only device memory is allocated and freed in a stream. Move this to the host.",
                )?;
                unless(
                    chunks.is_none_or(|chunks| chunks.passes().len() == 1),
                    "Chunks can allocate and free only in depth-first order.",
                )
            }
            Action::PeerAccess { from, to, .. } => {
                unless(from != to, "Peer access needs two different GPUs.")
            }
            Action::Graph { .. } => self.judge_captured_stream(step, None),
            _ => Ok(()),
        }
    }

    fn judge_regions(&self, step: &Step, chunks: Option<&Chunks>) -> Judged {
        for (region, bytes) in self.extents(&step.action) {
            let buffer = self.buffer(region.buffer).ok_or("One of its buffers is gone.")?;
            let name = &buffer.name;
            let end = Size(region.offset.0 + self.bytes_in(region));
            if end > buffer.size {
                return Err(format!("Its range ends at {end}, but “{name}” holds only {}.", buffer.size));
            }
            if self.bytes_in(region) == 0 {
                return Err(format!("Its range of “{name}” is empty."));
            }
            if let Some(chunks) =
                chunks.filter(|chunks| bytes > 0 && !region.uncut && chunks.last_bytes(bytes) == 0)
            {
                return Err(format!(
                    "{} of “{name}” is too little for {} chunks.",
                    Size(bytes),
                    chunks.count
                ));
            }
        }
        Ok(())
    }

    fn judge_captured(&self, step: &Step, graph: Option<&Step>) -> Judged {
        let in_stream = step.lane != Lane::Host && !matches!(step.action, Action::Synchronize { .. });
        unless(in_stream, "A graph holds only work in streams. Move this out of the graph.")?;
        let captured =
            !matches!(step.action, Action::Allocate { .. } | Action::Free { .. } | Action::Prefetch { .. });
        unless(
            captured,
            "The builder's graphs cannot allocate, free or prefetch. Move this out of the graph.",
        )?;
        self.judge_captured_stream(step, graph)
    }

    fn judge_captured_stream(&self, step: &Step, graph: Option<&Step>) -> Judged {
        let legal = self.streams_of(step, graph).iter().all(|stream| stream.kind != StreamKind::Default);
        unless(legal, "The default stream cannot be captured. Choose another stream.")
    }
}

fn judge_kernel(kernel: &Kernel) -> Judged {
    let has_buffer = !kernel.regions().is_empty();
    match kernel.shape {
        Shape::PerElement => unless(has_buffer, "A thread for each element needs a buffer.")?,
        Shape::Grid { block, .. } => {
            let threads: u128 = block.iter().map(|side| u128::from(*side)).product();
            unless(threads <= 1024, "No GPU allows more than 1,024 threads in a block.")?;
        }
        Shape::Share(_) => {}
    }
    let Body::Code { source, arguments } = &kernel.body else { return Ok(()) };
    let parameters = Signature::parse(source.text()).map_err(|error| error.to_string())?.parameters;
    if parameters.len() != arguments.len() {
        return Err(format!(
            "The kernel takes {} arguments, but is given {}.",
            parameters.len(),
            arguments.len()
        ));
    }
    for (parameter, argument) in parameters.iter().zip(arguments) {
        let name = &parameter.name;
        match (parameter.element(), argument) {
            (Some(_), Argument::Buffer(_)) => {}
            (Some(_), _) => return Err(format!("The parameter “{name}” needs a buffer.")),
            (None, Argument::Buffer(_)) => return Err(format!("The parameter “{name}” needs a number.")),
            (None, Argument::Count) if !has_buffer => {
                return Err(format!("The parameter “{name}” has no buffer whose elements it could count."));
            }
            (None, Argument::Number(number)) if !parameter.is_floating() && number.fract() != 0.0 => {
                return Err(format!("The parameter “{name}” needs a whole number."));
            }
            (None, _) => {}
        }
    }
    Ok(())
}
