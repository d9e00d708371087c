//! How short a run could be, whatever the hardware's queues made of it.

use crate::Analysis;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use streamlanes_model::{Engine, EngineKind, HostSpanKind, OperationId, Time};

/// No schedule of this work can be shorter than the engine's figure or the chain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// The engine that has the most to do, with what must go before and after it, and its own part of that.
    pub busiest: (Engine, Time),
    /// What must end before that engine's first work, and start after its last.
    pub fill_and_drain: Time,
    pub chain: Chain,
}

/// The longest line of work that streams, events and the host's own code and waits put in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Chain {
    pub length: Time,
    /// Its parts. Host functions count as the host's work.
    pub copies: Time,
    pub kernels: Time,
    pub host_work: Time,
    pub host_calls: Time,
}

impl Bound {
    pub fn time(self) -> Time {
        self.chain.length.max(self.busiest.1 + self.fill_and_drain)
    }
}

impl Chain {
    pub fn host(self) -> Time {
        self.host_work + self.host_calls
    }

    fn then(self, next: Self) -> Self {
        Self {
            length: self.length + next.length,
            copies: self.copies + next.copies,
            kernels: self.kernels + next.kernels,
            host_work: self.host_work + next.host_work,
            host_calls: self.host_calls + next.host_calls,
        }
    }
}

impl Analysis {
    /// `None` unless the program ran to its end.
    pub fn lower_bound(&self) -> Option<Bound> {
        let (start, end) = self.trace.busy_span().filter(|_| self.trace.is_whole())?;
        let (chains, tails) = self.chains((start, end));
        // For each engine: its work, and the least that goes before and after any of that.
        let mut engines = BTreeMap::<Engine, (f64, Time, Time)>::new();
        for (id, operation) in self.work() {
            let Some(engine) = operation.engine else { continue };
            let share = if engine.kind == EngineKind::Compute { self.mean_share(id) } else { 1.0 };
            let (work, head, tail) = engines.entry(engine).or_insert((0.0, Time::MAX, Time::MAX));
            *work += self.length_of(id) as f64 * share;
            *head = (*head).min(chains[id as usize].length - self.length_of(id));
            *tail = (*tail).min(tails[id as usize].unwrap_or(0));
        }
        let total = end - start;
        let engines = engines.into_iter().map(|(engine, (work, head, tail))| {
            // Kernels that need different resources of an SM can add up to more than the whole.
            let work = (work.round() as Time).min(total);
            (engine, work, (head + tail).min(total - work))
        });
        let (engine, work, fill_and_drain) = engines.max_by_key(|&(engine, work, around)| {
            (work + around, work, engine.kind == EngineKind::Compute)
        })?;
        let chain = self.work().map(|(id, _)| chains[id as usize]).max()?;
        Some(Bound {
            busiest: (engine, work),
            fill_and_drain,
            chain: Chain { length: chain.length.min(total), ..chain },
        })
    }

    /// For each node of the order: the longest chain that ends with it, and the length of the longest that goes on
    /// from it to work of the GPU. Host code that no such work waits for is no part of the total.
    fn chains(&self, window: (Time, Time)) -> (Vec<Chain>, Vec<Option<Time>>) {
        let order = self.order();
        let operations = self.trace.operations.len() as u32;
        let is_work = |node: u32| node < operations && self.operation(node).engine.is_some();
        let own = |node: u32| match node.checked_sub(operations) {
            Some(index) => self.host_time(index, window),
            None => self.operation_time(node),
        };
        let owns: Vec<Chain> = (0..order.nodes as u32).map(own).collect();
        // A call's own time passes while what it waits for is under way, so it adds only to its own thread's.
        let step = |from: u32, to: u32| match to.checked_sub(operations) {
            Some(index) if self.earlier_spans[index as usize].map(|it| it + operations) != Some(from) => {
                Chain::default()
            }
            _ => owns[to as usize],
        };
        let sorted = order.sorted();
        let mut chains = owns.clone();
        for &node in &sorted {
            for &later in order.after(node) {
                let through = chains[node as usize].then(step(node, later));
                chains[later as usize] = chains[later as usize].max(through);
            }
        }
        let mut tails = vec![None; order.nodes];
        for &node in sorted.iter().rev() {
            let tail = |&later: &u32| Some(step(node, later).length + tails[later as usize]?);
            let longest = order.after(node).iter().filter_map(tail).max();
            tails[node as usize] = longest.or(is_work(node).then_some(0));
        }
        (chains, tails)
    }

    fn operation_time(&self, id: OperationId) -> Chain {
        let length = self.length_of(id);
        let none = Chain::default();
        match self.operation(id).engine.map(|engine| engine.kind) {
            Some(EngineKind::Compute) => Chain { length, kernels: length, ..none },
            Some(EngineKind::HostFunctions) => Chain { length, host_work: length, ..none },
            Some(_) => Chain { length, copies: length, ..none },
            None => none,
        }
    }

    /// What the span costs its thread within the window. Waiting costs nothing, nor does polling.
    pub(crate) fn host_time(&self, index: u32, (from, to): (Time, Time)) -> Chain {
        let span = self.span(index);
        let earlier = self.earlier_spans[index as usize].map(|earlier| self.span(earlier));
        if span.call.is_query() || earlier.is_some_and(|it| it.call.is_query() && it.status != 0) {
            return Chain::default();
        }
        let within = |(start, end): (Time, Time)| end.min(to).saturating_sub(start.max(from));
        let length = within((span.start, span.end)).saturating_sub(span.blocked.map_or(0, within));
        match span.kind {
            HostSpanKind::Work => Chain { length, host_work: length, ..Chain::default() },
            _ => Chain { length, host_calls: length, ..Chain::default() },
        }
    }
}
