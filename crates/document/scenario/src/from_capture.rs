//! A replayed step of a capture as a scenario, for the builder or a link.

use crate::from_trace::LEAST_HOST_WORK;
use crate::{Content, Document, RebuildError, Scenario, limits};
use std::borrow::Cow;
use streamlanes_model::{HostSpan, HostSpanKind, Profile, Settings, Time, Trace};

impl Document {
    /// Of the capture it holds the GPU's model, the kernels' short names, sizes and lengths. The file's name
    /// is left out, since PyTorch puts the host's name in it.
    pub fn from_capture(replay: &Trace, profile: &Profile) -> Result<Self, RebuildError> {
        // A long one is refused, and not worth copying.
        let is_long = replay.operations.len() > limits::STEPS;
        let trace = if is_long { Cow::Borrowed(replay) } else { Cow::Owned(on_one_thread(replay)) };
        let scenario = Scenario::from_trace(&trace)?.scenario;
        let profile = Profile { call_cost: cost_of_a_call(&trace), ..profile.clone() };
        profile.validate()?;
        let settings = Settings {
            device: profile.id.clone(),
            custom: Some(Box::new(profile)),
            gpus: trace.gpus,
            ..Settings::default()
        };
        Ok(Self { title: "Captured step".into(), settings, content: Content::Scenario(scenario) })
    }
}

/// A capture's threads mostly take turns, so their work and waits can be kept.
fn on_one_thread(trace: &Trace) -> Trace {
    let mut host = Vec::<HostSpan>::new();
    let mut busy_until = 0;
    for span in &trace.host {
        let start = if span.kind == HostSpanKind::Work {
            span.start.max(busy_until).min(span.end)
        } else {
            span.start
        };
        busy_until = span.end.max(busy_until);
        host.push(HostSpan { thread: 0, start, ..span.clone() });
    }
    Trace { host, ..trace.clone() }
}

/// A scenario has no rows for brief host work, so that is shared among its calls.
fn cost_of_a_call(trace: &Trace) -> Time {
    let own_time = |span: &HostSpan| match (span.kind, span.blocked, span.end - span.start) {
        (_, Some((from, _)), _) => from - span.start,
        (HostSpanKind::Work, _, LEAST_HOST_WORK..) => 0,
        (.., length) => length.min(LEAST_HOST_WORK),
    };
    trace.host.iter().map(own_time).sum::<Time>() / trace.operations.len().max(1) as Time
}
