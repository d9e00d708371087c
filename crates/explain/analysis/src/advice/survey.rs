//! What several kinds of advice need to know about a run.

use super::data;
use crate::Analysis;
use crate::load::{Load, covered, merged};
use std::collections::{BTreeSet, HashMap};
use streamlanes_model::{CallKind, Cause, Engine, OperationId, Promise, StreamKind, Time, Wait};

/// A loss matters if it is this part of the time in which the GPU works,
const PART_OF_RUN: f64 = 0.03;
/// or this part of the phases in which it happens, and at least this long.
const PART_OF_PHASE: f64 = 0.15;
const LONG: Time = 500_000;
/// A longer pause, in launches, has another cause than the overhead of a call.
const LONGEST_GAP: Time = 4;

pub(super) struct Survey<'a> {
    pub analysis: &'a Analysis,
    pub load: Load,
    /// For each operation, the next of its stream; and for each host span, the next of its thread.
    pub later_operations: Vec<Option<OperationId>>,
    pub later_spans: Vec<Option<u32>>,
    /// For each operation, the earlier one on the same data that ended last.
    pub needs: Vec<Option<OperationId>>,
    /// When the work that each operation stands for had ended: its own, or what a record follows.
    /// The second figure leaves out what the default stream adds.
    pub settled: Vec<[Time; 2]>,
    /// When the program printed, or read a clock or an event's time. In order.
    observations: Vec<Time>,
    /// Stretches in which the GPU always had work issued.
    phases: Vec<(Time, Time)>,
    /// The phases in which two engines worked at once.
    overlapping: BTreeSet<usize>,
    active: Time,
}

impl<'a> Survey<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let trace = &analysis.trace;
        let mut later_operations = vec![None; trace.operations.len()];
        let mut settled: Vec<[Time; 2]> = Vec::with_capacity(trace.operations.len());
        for (id, operation) in analysis.operations() {
            let mut ends = [if operation.engine.is_some() { analysis.end_of(id) } else { 0 }; 2];
            for edge in &operation.after {
                let [all, own] = settled[edge.on as usize];
                ends = [
                    ends[0].max(all),
                    if edge.reason == Promise::DefaultStream { ends[1] } else { ends[1].max(own) },
                ];
                if edge.reason == Promise::StreamOrder {
                    later_operations[edge.on as usize] = Some(id);
                }
            }
            settled.push(ends);
        }
        let mut later_spans = vec![None; trace.host.len()];
        for (index, earlier) in (0..).zip(&analysis.earlier_spans) {
            earlier.iter().for_each(|&earlier| later_spans[earlier as usize] = Some(index));
        }
        let prints = trace.output.iter().filter(|piece| piece.kernel.is_none()).map(|piece| piece.time);
        let timings =
            trace.host.iter().filter(|span| span.call == CallKind::ElapsedTime).map(|span| span.start);
        let mut observations: Vec<Time> =
            prints.chain(timings).chain(trace.clock_reads.iter().map(|it| it.time)).collect();
        observations.sort_unstable();

        let running = || analysis.work().map(|(id, _)| (analysis.start_of(id), analysis.end_of(id)));
        let mut survey = Self {
            analysis,
            load: Load::new(analysis),
            later_operations,
            later_spans,
            needs: data::needs(analysis),
            settled,
            observations,
            phases: merged(analysis.work().map(|(id, it)| (it.issued, analysis.end_of(id))).collect()),
            overlapping: BTreeSet::new(),
            active: covered(running().collect()),
        };
        survey.overlapping = survey.find_overlaps();
        survey
    }

    fn find_overlaps(&self) -> BTreeSet<usize> {
        let analysis = self.analysis;
        let mut starts: Vec<_> = analysis.work().map(|(id, _)| (analysis.start_of(id), id)).collect();
        starts.sort_unstable();
        let (mut busy_until, mut phases) = (HashMap::<Option<Engine>, Time>::new(), BTreeSet::new());
        for (start, id) in starts.into_iter().filter(|&(start, id)| analysis.end_of(id) > start) {
            let engine = analysis.operation(id).engine;
            if busy_until.iter().any(|(&other, &end)| other != engine && end > start) {
                phases.insert(self.phase_at(start));
            }
            busy_until
                .entry(engine)
                .and_modify(|end| *end = analysis.end_of(id).max(*end))
                .or_insert(analysis.end_of(id));
        }
        phases
    }

    fn phase_at(&self, time: Time) -> usize {
        self.phases.partition_point(|&(from, _)| from <= time).saturating_sub(1)
    }

    pub fn engines_ever_overlap(&self) -> bool {
        !self.overlapping.is_empty()
    }

    pub fn engines_overlap_around(&self, time: Time) -> bool {
        self.overlapping.contains(&self.phase_at(time))
    }

    /// Whether a loss, incurred at these times, is worth the reader's attention.
    pub fn matters(&self, loss: Time, times: impl Iterator<Item = Time>) -> bool {
        let phases: BTreeSet<usize> = times.map(|time| self.phase_at(time)).collect();
        let around: Time =
            phases.into_iter().filter_map(|it| self.phases.get(it)).map(|(from, to)| to - from).sum();
        let noise = if self.analysis.trace.ideal_units { 0 } else { 3 * self.analysis.profile.call_cost };
        let exceeds = |part: f64, whole: Time| loss as f64 >= part * whole as f64;
        loss > noise && (exceeds(PART_OF_RUN, self.active) || loss >= LONG && exceeds(PART_OF_PHASE, around))
    }

    /// Whether the overhead of a call is enough to explain the pause between these times.
    pub fn is_overhead(&self, from: Time, to: Time) -> bool {
        let profile = &self.analysis.profile;
        to.saturating_sub(from) <= LONGEST_GAP * (profile.call_cost + profile.start_latency)
    }

    pub fn observation_after(&self, time: Time) -> Option<Time> {
        self.observations.get(self.observations.partition_point(|&observed| observed < time)).copied()
    }

    pub fn is_in_default_stream(&self, id: OperationId) -> bool {
        self.analysis.trace.streams[self.analysis.operation(id).stream as usize].kind == StreamKind::Legacy
    }

    /// For each operation that had waits of these causes: the longest of them, and their whole extent.
    pub fn held(&self, by: fn(Cause) -> bool) -> impl Iterator<Item = (OperationId, &'a Wait, (Time, Time))> {
        self.analysis.operations().filter_map(move |(id, operation)| {
            let waits = || operation.waits.iter().filter(move |wait| by(wait.cause));
            let extent = (waits().next()?.from, waits().next_back()?.to);
            Some((id, waits().max_by_key(|wait| wait.to - wait.from)?, extent))
        })
    }

    /// The host spans that blocked, each with when.
    pub fn blocking_calls(&self) -> impl Iterator<Item = (u32, (Time, Time))> {
        (0..).zip(&self.analysis.trace.host).filter_map(|(index, span)| Some((index, span.blocked?)))
    }

    pub fn length(&self, time: Time) -> String {
        self.analysis.clock.length(time)
    }
}
