//! What a reader must know of an estimated run, in the same words everywhere.

use streamlanes_model::Trace;

/// How far its times hold.
pub fn times(trace: &Trace) -> Option<&'static str> {
    trace.estimated.then_some(match trace.unknown.total {
        true => {
            "Only a sample of the work was run, and values that were not computed may decide how much \
             there is, so the total is unknown and the timeline may not be the program's."
        }
        false => "Only a sample of the work was run, so all times are estimates, printed ones too.",
    })
}

/// What is missing from its output, and why.
pub fn withheld(trace: &Trace) -> Option<String> {
    let kernels = "What kernels print from work that was skipped is withheld.";
    let host = trace.unknown.first_use.as_ref().map(|first_use| {
        let place = first_use.after.as_ref().map(|at| format!(" after line {} of {}", at.line, at.file));
        format!(
            "The host uses a value that was not computed{}, so anything that it prints from there on is withheld.",
            place.unwrap_or_default()
        )
    });
    match (host, trace.unknown.kernel_prints) {
        (Some(host), true) => Some(format!("{kernels} {host}")),
        (host, has_kernel_prints) => host.or(has_kernel_prints.then(|| kernels.into())),
    }
}
