//! What a reader must know of an estimated run, in the same words everywhere.

use streamlanes_model::{HostSpanKind, OperationKind, Time, Trace};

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

/// Roughly how much longer than the hardware the executor takes, for kernels and for host code.
const KERNEL_SLOWDOWN: f64 = 2000.0;
const HOST_SLOWDOWN: f64 = 3.0;

/// How much of the real work the full run has done by `time`, if the estimate can tell.
pub fn part_done(estimate: &Trace, time: Time) -> Option<f64> {
    let kernels = estimate.operations.iter().filter(|it| matches!(it.kind, OperationKind::Kernel { .. }));
    let kernels = kernels.filter_map(|kernel| Some((kernel.started?, kernel.ended?, KERNEL_SLOWDOWN)));
    let host = estimate.host.iter().filter(|span| span.kind == HostSpanKind::Work);
    let mut done = 0.0;
    let mut all = 0.0;
    for (start, end, slowdown) in kernels.chain(host.map(|span| (span.start, span.end, HOST_SLOWDOWN))) {
        done += time.min(end).saturating_sub(start) as f64 * slowdown;
        all += (end - start) as f64 * slowdown;
    }
    (estimate.is_whole() && done < all).then(|| done / all)
}

/// For a full run that has done this `part` of its work in these `seconds`, once that says enough.
pub fn time_left(part: f64, seconds: f64) -> Option<String> {
    let left = (part > 0.0 && seconds >= 1.0).then(|| seconds * (1.0 - part) / part)?;
    Some(match left {
        ..90.0 => format!("about {} s left", left.ceil()),
        ..5400.0 => format!("about {} min left", (left / 60.0).round()),
        _ => format!("about {} h left", (left / 3600.0).round()),
    })
}
