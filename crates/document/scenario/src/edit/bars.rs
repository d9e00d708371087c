//! Changes that are made on a timeline, where a step is a bar and its place in issue order is a time.

use super::EditError;
use crate::{
    Action, Body, Duration, Generated, Lane, Scenario, Size, Spot, Step, StepId, StreamKind, Template, limits,
};
use std::collections::HashMap;
use streamlanes_model::{self as model, Trace};

/// A sideways drag of less than this part of the bar's length is a hand's tremor.
const TREMOR: f64 = 0.25;
/// A pulled length moves in steps of this part of what it was.
const LEAST_PULL: f64 = 0.125;

/// One operation of a step, and when it ran.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepBar {
    pub step: StepId,
    /// How many operations the step issued before this one. In a chunk group it is the chunk.
    pub turn: u32,
    pub start: f64,
    pub end: f64,
}

impl StepBar {
    fn middle(&self) -> f64 {
        self.start.midpoint(self.end)
    }
}

impl Generated {
    /// For each operation of this code's run, its bar, if it ran and belongs to a step.
    pub fn step_bars(&self, trace: &Trace) -> Vec<Option<StepBar>> {
        let mut turns = HashMap::<StepId, u32>::new();
        let bar = |operation: &model::Operation| {
            let step = self
                .step_of(trace, operation.stack)
                .filter(|_| operation.kind != model::OperationKind::Marker)?;
            let turn = *turns.entry(step).and_modify(|turn| *turn += 1).or_default();
            let start = if operation.engine.is_some() { operation.started } else { operation.ended };
            Some(StepBar { step, turn, start: start? as f64, end: operation.ended? as f64 })
        };
        trace.operations.iter().map(bar).collect()
    }
}

impl Scenario {
    /// The builder's column for a stream of this scenario's run.
    pub fn lane_of(&self, trace: &Trace, id: model::StreamId) -> Option<Lane> {
        use model::StreamKind::{Blocking, Graph, Legacy, NonBlocking, PerThread};
        let traced = trace.streams.get(id as usize)?;
        let built_in =
            |kind| self.streams.iter().find(|stream| stream.kind == kind && stream.gpu == traced.device);
        let stream = match traced.kind {
            Legacy => built_in(StreamKind::Default),
            PerThread => built_in(StreamKind::PerThread).or_else(|| built_in(StreamKind::Default)),
            Blocking | NonBlocking => {
                let earlier = trace.streams[..id as usize]
                    .iter()
                    .filter(|it| matches!(it.kind, Blocking | NonBlocking));
                self.streams.iter().filter(|stream| stream.kind.is_created()).nth(earlier.count())
            }
            Graph => None,
        };
        stream.map(|stream| Lane::Stream(stream.id))
    }

    /// Issues a bar's step ahead of, or behind, the bars that a `shift` in time takes it past, and perhaps
    /// in another lane. One chunk cannot leave its loop, so that is unrolled. `bars` are all of the run's.
    pub fn drag_bar(
        &mut self,
        held: StepBar,
        bars: &[StepBar],
        shift: f64,
        lane: Option<Lane>,
    ) -> Result<(), EditError> {
        let original = self.clone();
        let mut bars = bars.to_vec();
        let mut id = held.step;
        if let Some(group) = original.group_of(id) {
            let chunks = group.chunks().ok_or(EditError::InGraph)?;
            let first_new = self.next_step_id().0;
            self.unroll(group.id)?;
            // Unrolling numbers the new steps by step, and then by chunk.
            let unrolled = |bar: &StepBar| match chunks.steps.iter().position(|step| step.id == bar.step) {
                Some(place) => {
                    StepId(first_new + place as u32 * chunks.count + bar.turn.min(chunks.count - 1))
                }
                None => bar.step,
            };
            id = unrolled(&held);
            bars.iter_mut().for_each(|bar| bar.step = unrolled(bar));
        }
        let unmoved = self.clone();
        let place = self.steps.iter().position(|step| step.id == id).ok_or(EditError::NoSuchStep)?;
        let mut step = self.steps.remove(place);
        step.lane = lane.unwrap_or(step.lane);
        let shift = if shift.abs() < TREMOR * (held.end - held.start) { 0.0 } else { shift };
        let (earlier, later) = self.steps.split_at(place);
        let place = if shift < 0.0 {
            let passed = |other: &Step| middle_of(other, &bars).map(|middle| middle > held.start + shift);
            place - farthest_passed(earlier.iter().rev(), step.lane, passed)
        } else if shift > 0.0 {
            let passed = |other: &Step| middle_of(other, &bars).map(|middle| middle < held.end + shift);
            place + farthest_passed(later.iter(), step.lane, passed)
        } else {
            place
        };
        self.insert(vec![step], Spot { group: None, before: self.steps.get(place).map(|next| next.id) });
        if *self == unmoved {
            *self = original;
        }
        Ok(())
    }

    /// Where a new step goes to run at about `time`. With no `lane`, it continues the stream that ran last.
    pub fn place_at(&self, bars: &[StepBar], time: f64, lane: Option<Lane>) -> (Spot, Lane) {
        let past = bars.iter().filter(|bar| bar.middle() < time && self.column_of(bar.step) != Lane::Host);
        let latest =
            past.max_by(|one, other| one.end.total_cmp(&other.end)).map(|bar| self.column_of(bar.step));
        let lane = lane.or(latest).or(self.lanes().get(1).copied()).unwrap_or_default();
        let passed = |other: &Step| middle_of(other, bars).map(|middle| middle > time);
        let place = self.steps.len() - farthest_passed(self.steps.iter().rev(), lane, passed);
        (Spot { group: None, before: self.steps.get(place).map(|next| next.id) }, lane)
    }

    /// Makes a step about `factor` times as long, by its units, its time or its size.
    pub fn stretch(&mut self, id: StepId, factor: f64, ideal_units: bool) -> Result<(), EditError> {
        let step = self.step(id).filter(|step| step.action.takes_time()).ok_or(EditError::NoLength)?;
        let bytes = self.extents(&step.action).first().map(|(_, bytes)| *bytes);
        let is_kernel = self.template_of(step) == Template::Kernel;
        let step = self.step_mut(id).expect("it was just found");
        if ideal_units {
            let units = (f64::from(step.units.unwrap_or(1)) * factor).round() as u32;
            step.units = Some(units.min(*limits::UNITS.end())).filter(|units| *units > 1);
            return Ok(());
        }
        let factor = ((factor / LEAST_PULL).round() * LEAST_PULL).max(LEAST_PULL);
        let scaled = |amount: u64| ((amount as f64 * factor) as u64).max(1);
        match (&mut step.action, bytes) {
            (Action::HostWork { time }, _)
            | (Action::Kernel(crate::Kernel { body: Body::Timed { time, .. }, .. }), _) => {
                *time = Duration(scaled(time.0)).min(Duration::MAX);
            }
            (_, Some(bytes)) if !is_kernel && factor != 1.0 => {
                self.resize_step(id, Size(scaled(bytes).next_multiple_of(4)).min(Size::MAX));
            }
            _ if is_kernel => return Err(EditError::RealKernel),
            _ => {}
        }
        Ok(())
    }
}

/// `None` for a step that has no bar.
fn middle_of(step: &Step, bars: &[StepBar]) -> Option<f64> {
    let is_own =
        |bar: &&StepBar| bar.step == step.id || step.children().iter().any(|child| child.id == bar.step);
    let spans = bars.iter().filter(is_own).map(|bar| (bar.start, bar.end));
    spans.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))).map(|(start, end)| start.midpoint(end))
}

/// How many of `steps` a bar goes by. It stops at one of its own lane that it has not reached in time.
fn farthest_passed<'a>(
    steps: impl Iterator<Item = &'a Step>,
    lane: Lane,
    passed: impl Fn(&Step) -> Option<bool>,
) -> usize {
    let within_reach = steps.take_while(|step| step.lane != lane || passed(step) != Some(false));
    (1..)
        .zip(within_reach)
        .filter(|(_, step)| passed(step) == Some(true))
        .last()
        .map_or(0, |(count, _)| count)
}
