//! Numbering kernels, and changing what one runs while keeping its buffers.

use super::templates::NEW_KERNEL_TIME;
use crate::{
    Action, Argument, Body, MemoryKind, Parameter, Region, Scenario, Signature, Source, Step, StepId,
    Template,
};

/// 2 for "Kernel 2", and 1 for a length of time that has no name. `None` if the user or its code names it.
fn number_of(step: &Step) -> Option<u32> {
    step.kernel().filter(|kernel| kernel.source().is_none())?;
    match step.name.as_str() {
        "" => Some(1),
        name => name.strip_prefix(Template::Kernel.label())?.strip_prefix(' ')?.parse().ok(),
    }
}

impl Scenario {
    /// Tells a new kernel from the others: "Kernel", "Kernel 2", "Kernel 3". A name that the user gave stays.
    pub(super) fn number_kernel(&mut self, id: StepId) {
        let highest = self.all_steps().filter(|step| step.id != id).filter_map(number_of).max();
        if let Some((step, highest)) = self.step_mut(id).filter(|step| number_of(step).is_some()).zip(highest)
        {
            step.name = format!("{} {}", Template::Kernel.label(), highest.saturating_add(1));
        }
    }

    /// Gives a kernel real code, or with `None` a length of time. Its buffers fill the new pointer
    /// parameters in order, and further buffers are made if those run out.
    pub fn set_kernel_source(&mut self, id: StepId, source: Option<Source>) {
        let Some((step, kernel)) = self.step(id).and_then(|step| Some((step, step.kernel()?.clone()))) else {
            return;
        };
        let gpu = self.streams_of(step, self.group_of(id)).first().map_or(0, |stream| stream.gpu);
        let mut regions: Vec<Region> = Vec::new();
        for region in kernel.regions() {
            if matches!(kernel.body, Body::Code { .. }) || !regions.contains(region) {
                regions.push(*region);
            }
        }
        let old = match &kernel.body {
            Body::Code { source, arguments } => (Signature::parse(source.text()).ok(), arguments.clone()),
            Body::Timed { .. } => (None, Vec::new()),
        };
        let body = match source {
            None => Body::Timed {
                time: NEW_KERNEL_TIME,
                writes: regions.last().copied().into_iter().collect(),
                reads: regions,
            },
            Some(source) => {
                // Code that is half typed keeps its arguments, so that nothing is lost on the way.
                let arguments = match Signature::parse(source.text()) {
                    Ok(signature) => self.arguments_for(&signature.parameters, &regions, old, gpu),
                    Err(_) if old.1.is_empty() => regions.into_iter().map(Argument::Buffer).collect(),
                    Err(_) => old.1,
                };
                Body::Code { source, arguments }
            }
        };
        let Some(step) = self.step_mut(id) else { return };
        // Code names a kernel better than a number does.
        if number_of(step).is_some() && matches!(body, Body::Code { .. }) {
            step.name.clear();
        }
        if let Action::Kernel(kernel) = &mut step.action {
            kernel.body = body;
        }
    }

    fn arguments_for(
        &mut self,
        parameters: &[Parameter],
        regions: &[Region],
        (old_signature, old_arguments): (Option<Signature>, Vec<Argument>),
        gpu: u32,
    ) -> Vec<Argument> {
        let has_buffer = parameters.iter().any(|parameter| parameter.element().is_some());
        let old_parameters = old_signature.map(|signature| signature.parameters).unwrap_or_default();
        let last_whole = parameters.iter().rposition(|p| p.element().is_none() && !p.is_floating());
        let mut regions = regions.iter().copied();
        let argument = |(index, parameter): (usize, &Parameter)| {
            let kept = old_parameters.iter().zip(&old_arguments).find(|(old, _)| *old == parameter);
            match kept {
                _ if parameter.element().is_some() => Argument::Buffer(
                    regions.next().unwrap_or_else(|| self.new_buffer(MemoryKind::Device, gpu).into()),
                ),
                Some((_, argument)) => *argument,
                None if has_buffer && Some(index) == last_whole => Argument::Count,
                None if !has_buffer && !parameter.is_floating() => Argument::Chunk,
                None => Argument::Number(2.0),
            }
        };
        parameters.iter().enumerate().map(argument).collect()
    }
}
