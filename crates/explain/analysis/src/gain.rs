//! The difference between two runs' totals, split by its causes.
//!
//! A total is the time in which no engine works, plus the work over how much of it runs at once. Going from one run to
//! the other, one of these changes at a time, and the overlap last.

use crate::load::covered;
use serde::Serialize;
use streamlanes_model::{Direction, EngineKind, OperationKind, Time, Trace};
use streamlanes_present::timeline::Clock;

/// A cause that moves the total by less is counted with the next.
const NOTABLE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Split {
    pub before: Time,
    /// Each cause, with the total after it and those before it. The last has the second run's total.
    pub causes: Vec<(Reason, Time)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Pinning,
    BytesCopied,
    CopySpeed,
    Kernels,
    HostFunctions,
    Pauses,
    Overlap,
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    bytes: f64,
    time: f64,
}

/// The lengths are those that operations have with the GPU to themselves.
#[derive(Default)]
struct Ledger {
    /// Uploads, then downloads.
    pageable: [Traffic; 2],
    pinned: [Traffic; 2],
    /// Those above, and all others.
    copies: Traffic,
    kernels: f64,
    host_functions: f64,
    busy: f64,
    pauses: f64,
    /// The part of the pauses that the host spends in calls that copy pageable memory.
    staging: f64,
}

impl Ledger {
    fn new(trace: &Trace) -> Option<Self> {
        let (start, end) = trace.busy_span().filter(|(start, end)| end > start && trace.is_whole())?;
        let mut ledger = Self::default();
        let mut stretches = Vec::new();
        for operation in &trace.operations {
            let Some((engine, stretch)) = operation.engine.zip(operation.started.zip(operation.ended)) else {
                continue;
            };
            stretches.push(stretch);
            let time = if operation.alone > 0 { operation.alone } else { stretch.1 - stretch.0 } as f64;
            match operation.kind {
                OperationKind::Copy { direction, bytes, pageable } => {
                    ledger.add_copy(direction, pageable, Traffic { bytes: bytes as f64, time })
                }
                _ if engine.kind == EngineKind::HostFunctions => ledger.host_functions += time,
                _ => ledger.kernels += time,
            }
        }
        let busy = Some(covered(stretches.clone())).filter(|&busy| busy > 0)?;
        let is_pageable = |&id: &u32| {
            matches!(trace.operations[id as usize].kind, OperationKind::Copy { pageable: true, .. })
        };
        let staging = trace.host.iter().filter(|span| span.issued.iter().any(is_pageable));
        stretches.extend(staging.map(|span| (span.start.clamp(start, end), span.end.clamp(start, end))));
        let [busy, pauses, staging] =
            [busy, end - start - busy, covered(stretches) - busy].map(|it| it as f64);
        Some(Self { busy, pauses, staging, ..ledger })
    }

    fn add_copy(&mut self, direction: Direction, is_pageable: bool, copy: Traffic) {
        let ways = if is_pageable { &mut self.pageable } else { &mut self.pinned };
        let way = [Direction::Upload, Direction::Download].iter().position(|way| *way == direction);
        for sum in way.map(|way| &mut ways[way]).into_iter().chain([&mut self.copies]) {
            sum.bytes += copy.bytes;
            sum.time += copy.time;
        }
    }

    fn work(&self) -> f64 {
        self.copies.time + self.kernels + self.host_functions
    }

    /// What the bytes that are pageable here, and pinned there, save on the link. `None` if there are none.
    fn saved_by_pinning(&self, there: &Self) -> Option<f64> {
        let saved = |way: usize| {
            let pageable = self.pageable[way];
            let pinned = there.pinned[way];
            let bytes =
                (pageable.bytes - there.pageable[way].bytes).min(pinned.bytes - self.pinned[way].bytes);
            (bytes > 0.0).then(|| bytes * (pageable.time / pageable.bytes - pinned.time / pinned.bytes))
        };
        (0..2).filter_map(saved).reduce(|up, down| up + down)
    }
}

impl Split {
    /// `None` unless both runs ended, and their totals differ.
    pub fn new(first: &Trace, second: &Trace) -> Option<Self> {
        let before = Ledger::new(first)?;
        let after = Ledger::new(second)?;
        let pinning = before.saved_by_pinning(&after).map(|saved| -saved).or(after.saved_by_pinning(&before));
        let staging = pinning.map_or(0.0, |_| after.staging - before.staging);
        let pinning = pinning.unwrap_or(0.0);
        let has_same_bytes =
            (after.copies.bytes - before.copies.bytes).abs() <= NOTABLE * before.copies.bytes;
        let copies = if has_same_bytes { Reason::CopySpeed } else { Reason::BytesCopied };
        // Until the overlap changes, this much of any work shows in the total.
        let showing = before.busy / before.work();
        let changes = [
            (Reason::Pinning, pinning * showing + staging),
            (copies, (after.copies.time - before.copies.time - pinning) * showing),
            (Reason::Kernels, (after.kernels - before.kernels) * showing),
            (Reason::HostFunctions, (after.host_functions - before.host_functions) * showing),
            (Reason::Pauses, after.pauses - before.pauses - staging),
            (Reason::Overlap, after.busy - after.work() * showing),
        ];
        let start = first.total();
        let end = second.total();
        let mut total = start as f64;
        let mut causes = Vec::new();
        for (reason, change) in changes {
            let is_notable = change.abs() >= NOTABLE * total;
            total += change;
            causes.extend(is_notable.then_some((reason, total.round() as Time)));
        }
        causes.last_mut()?.1 = end;
        (start.abs_diff(end) as f64 >= NOTABLE * start as f64).then_some(Self { before: start, causes })
    }

    /// "5.91 ms → pinned 1 ms → overlapped 790 µs".
    pub fn words(&self, clock: Clock) -> String {
        let mut text = clock.length(self.before);
        let mut total = self.before;
        for &(reason, next) in &self.causes {
            let [gain, loss] = match reason {
                Reason::Pinning => ["pinned", "pageable"],
                Reason::BytesCopied => ["less to copy", "more to copy"],
                Reason::CopySpeed => ["faster copies", "slower copies"],
                Reason::Kernels => ["less kernel time", "more kernel time"],
                Reason::HostFunctions => ["less time in host functions", "more time in host functions"],
                Reason::Pauses => ["less idle time", "more idle time"],
                Reason::Overlap => ["overlapped", "less overlap"],
            };
            text += &format!(" → {} {}", if next < total { gain } else { loss }, clock.length(next));
            total = next;
        }
        text
    }
}
