//! Gives a trace of generated code the names that things have in the builder.

use streamlanes_model::{Direction, HostSpanKind, LabelTarget, Labels, OperationKind, StreamKind, Trace};

pub(crate) fn relabel(mut trace: Trace, labels: Option<&Labels>) -> Trace {
    let Some(labels) = labels else { return trace };
    // Only the outermost call is a step's own: the rest are in helpers, which steps share.
    let outermost = trace.stacks.iter().map(|stack| stack.last());
    let steps: Vec<_> = outermost.map(|call| labels.step_at_line(call?.line)).collect();
    name_default_streams(&mut trace, labels);
    name_operations(&mut trace, labels, &steps);
    for span in trace.host.iter_mut().filter(|span| span.kind == HostSpanKind::Work) {
        let label = steps[span.stack as usize].map(|step| &labels.steps[step]);
        if let Some(label) = label.filter(|label| label.target == LabelTarget::HostWork) {
            span.name.clone_from(&label.text);
        }
    }
    trace
}

/// The streams that the code creates are given their labels as it runs.
fn name_default_streams(trace: &mut Trace, labels: &Labels) {
    for stream in &mut trace.streams {
        let label =
            |kind| labels.default_streams.iter().find(|it| it.kind == kind && it.device == stream.device);
        let label = match stream.kind {
            StreamKind::Legacy => label(StreamKind::Legacy),
            StreamKind::PerThread => label(StreamKind::PerThread).or_else(|| label(StreamKind::Legacy)),
            StreamKind::Blocking | StreamKind::NonBlocking | StreamKind::Graph => None,
        };
        if let Some(label) = label {
            stream.name.clone_from(&label.text);
        }
    }
}

/// `steps` has the step of each stack.
fn name_operations(trace: &mut Trace, labels: &Labels, steps: &[Option<usize>]) {
    // The two hops of a copy through the host are counted apart, so that both get one number.
    let mut counts = vec![[0u32; 2]; labels.steps.len()];
    for operation in trace.operations.iter_mut().filter(|it| it.kind != OperationKind::Marker) {
        let Some(step) = steps[operation.stack as usize] else { continue };
        let is_upload = matches!(operation.kind, OperationKind::Copy { direction: Direction::Upload, .. });
        let count = &mut counts[step][usize::from(is_upload)];
        *count += 1;
        let label = &labels.steps[step];
        operation.label = match label.target {
            LabelTarget::Chunks => streamlanes_scenario::chunk_label(&label.text, *count - 1),
            LabelTarget::Operations | LabelTarget::HostWork => label.text.clone(),
        };
    }
}
