//! The figures of a run as a whole.

use crate::timeline::{Window, words::decimal};
use streamlanes_model::{Time, Trace, UNIT};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The length of [`Trace::busy_span`].
    pub total: Time,
    /// How long the same work would take with nothing overlapping, and with the same pauses in which
    /// no engine works. `None` if the run was cut short.
    pub serial: Option<Time>,
    /// What to show at first: the GPU's work, without set-up and checking.
    pub work: Window,
    /// From the start of the program to its end.
    pub whole: Window,
}

impl Summary {
    pub fn new(trace: &Trace) -> Self {
        let engine_work = || trace.operations.iter().filter(|operation| operation.engine.is_some());
        let whole = Window::new(0, if trace.ideal_units { trace.end.max(UNIT) } else { trace.end });
        let span = trace.busy_span();
        let work = match (span, engine_work().next()) {
            (Some((_, end)), Some(first)) if !trace.ideal_units => Window::new(first.issued, end),
            _ => whole,
        };
        let complete = trace.is_whole() && engine_work().all(|work| work.ended.is_some());
        let total = span.map_or(0, |(from, to)| to - from);
        let pauses =
            total.saturating_sub(busy_time(engine_work().filter_map(|work| work.started.zip(work.ended))));
        Self {
            total,
            serial: complete.then(|| pauses + engine_work().map(|operation| operation.alone).sum::<Time>()),
            work,
            whole,
        }
    }

    /// "1.6× faster than serial".
    pub fn speed_up(&self) -> Option<String> {
        let ratio = self.serial.filter(|&serial| serial > 0 && self.total > 0)? as f64 / self.total as f64;
        Some(match ratio {
            1.005.. => format!("{}× faster than serial", decimal(ratio, 2)),
            _ => "no faster than serial".into(),
        })
    }
}

/// The time that at least one of the spans covers.
pub(crate) fn busy_time(spans: impl Iterator<Item = (Time, Time)>) -> Time {
    let mut spans: Vec<_> = spans.collect();
    spans.sort_unstable();
    let mut busy = 0;
    let mut reached = 0;
    for (start, end) in spans {
        busy += end.saturating_sub(start.max(reached));
        reached = end.max(reached);
    }
    busy
}
