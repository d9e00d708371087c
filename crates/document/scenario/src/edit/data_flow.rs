//! The data that a person means when they drop a step among others.

use crate::{Action, Body, BufferId, Lane, MemoryKind, Region, Scenario, Step, StepId};
use std::collections::{HashMap, HashSet};

/// The steps around one step.
pub(super) struct Neighbours<'a> {
    scenario: &'a Scenario,
    lane: Lane,
    pub gpu: u32,
    above: Vec<&'a Step>,
    below: Vec<&'a Step>,
    /// The buffers that any kernel uses.
    claimed: HashSet<BufferId>,
}

/// What a lane has to work on.
#[derive(Clone, Default)]
struct Carried {
    regions: Vec<Region>,
    /// They are a kernel's results, which the next copy to the device replaces.
    are_results: bool,
}

impl Carried {
    fn receive(&mut self, regions: &[Region]) {
        if !regions.is_empty() && std::mem::take(&mut self.are_results) {
            self.regions.clear();
        }
        self.regions.retain(|region| !regions.contains(region));
        self.regions.extend(regions);
    }
}

fn result_of(step: &Step) -> Option<Region> {
    step.kernel()?.regions().last().map(|region| **region)
}

impl Scenario {
    /// What a step puts where a kernel can use it.
    fn filled_by(&self, step: &Step) -> Option<Region> {
        let (Action::Copy { to: region, .. }
        | Action::Memset { region, .. }
        | Action::Prefetch { region, to_host: false }) = step.action
        else {
            return None;
        };
        self.buffer(region.buffer).filter(|buffer| !buffer.is_on_host()).map(|_| region)
    }

    /// What a step copies from a GPU.
    fn fetched_by(&self, step: &Step) -> Option<Region> {
        let Action::Copy { from, .. } = step.action else { return None };
        self.buffer(from.buffer).filter(|buffer| !buffer.is_on_host()).map(|_| from)
    }

    /// A kernel that was dropped before its data came takes the data of this new step.
    pub(super) fn offer_data(&mut self, id: StepId) {
        let Some((step, near)) = self.step(id).zip(Neighbours::of(self, id)) else { return };
        if let Some(input) = self.filled_by(step) {
            let lacks_input = |it: &&&Step| {
                near.is_ordered_with(it) && timed_regions(it).is_some_and(|(reads, _)| reads.is_empty())
            };
            let kernel = near.below.iter().chain(near.above.iter().rev()).find(lacks_input).map(|it| it.id);
            if let Some((reads, writes)) = kernel.and_then(|id| self.timed_regions_mut(id)) {
                reads.push(input);
                if writes.is_empty() {
                    writes.push(input);
                }
            }
        } else if let Some(output) = self.fetched_by(step) {
            let kernel = near.kernel_without_data();
            if let Some((_, writes)) = kernel.and_then(|id| self.timed_regions_mut(id)) {
                writes.push(output);
            }
        }
    }

    fn timed_regions_mut(&mut self, id: StepId) -> Option<(&mut Vec<Region>, &mut Vec<Region>)> {
        let Action::Kernel(kernel) = &mut self.step_mut(id)?.action else { return None };
        let Body::Timed { reads, writes, .. } = &mut kernel.body else { return None };
        Some((reads, writes))
    }
}

fn timed_regions(step: &Step) -> Option<(&[Region], &[Region])> {
    let Body::Timed { reads, writes, .. } = &step.kernel()?.body else { return None };
    Some((reads, writes))
}

impl<'a> Neighbours<'a> {
    pub fn of(scenario: &'a Scenario, id: StepId) -> Option<Self> {
        let step = scenario.step(id)?;
        let kernels = scenario.all_steps().filter(|step| step.kernel().is_some());
        Some(Self {
            scenario,
            lane: step.lane,
            gpu: scenario.streams_of(step, scenario.group_of(id)).first().map_or(0, |stream| stream.gpu),
            above: scenario.all_steps().take_while(|step| step.id != id).collect(),
            below: scenario.all_steps().skip_while(|step| step.id != id).skip(1).collect(),
            claimed: kernels.flat_map(|step| step.action.buffers()).collect(),
        })
    }

    /// In one lane, or one of the two is a blocking call.
    fn is_ordered_with(&self, step: &Step) -> bool {
        step.lane == self.lane || step.lane == Lane::Host || self.lane == Lane::Host
    }

    fn is_in_reach(&self, region: &Region) -> bool {
        self.scenario
            .buffer(region.buffer)
            .is_some_and(|it| it.memory != MemoryKind::Device || it.gpu == self.gpu)
    }

    /// What its lane has been given since its last kernel, by copies or by waiting for other lanes; or else
    /// that kernel's results.
    fn carried(&self) -> Carried {
        let mut lanes: HashMap<Lane, Carried> = HashMap::new();
        let mut at_records: HashMap<StepId, Vec<Region>> = HashMap::new();
        for step in &self.above {
            let carried = lanes.entry(step.lane).or_default();
            match &step.action {
                Action::Kernel(_) => {
                    *carried = Carried { regions: result_of(step).into_iter().collect(), are_results: true }
                }
                Action::Record {} => _ = at_records.insert(step.id, carried.regions.clone()),
                Action::Wait { record: Some(record), .. } => {
                    carried.receive(at_records.get(record).map_or(&[], Vec::as_slice));
                }
                _ => carried.receive(self.scenario.filled_by(step).as_slice()),
            }
        }
        lanes.remove(&self.lane).unwrap_or_default()
    }

    /// What the first lane among `steps` that has any brings to this GPU for no kernel yet.
    fn unclaimed(&self, steps: &[&Step], is_source: impl Fn(Lane) -> bool) -> Vec<Region> {
        let fills = steps.iter().filter(|step| is_source(step.lane));
        let fills = fills.filter_map(|step| Some((step.lane, self.scenario.filled_by(step)?)));
        let mut fills =
            fills.filter(|(_, it)| self.is_in_reach(it) && !self.claimed.contains(&it.buffer)).peekable();
        let first = fills.peek().map(|(lane, _)| *lane);
        let mut carried = Carried::default();
        fills.filter(|(lane, _)| Some(*lane) == first).for_each(|(_, region)| carried.receive(&[region]));
        carried.regions
    }

    /// The results of the kernels above that are not copied anywhere by `steps`, oldest first.
    fn unfetched(&self, steps: &[&Step]) -> Vec<(&'a Step, Region)> {
        let fetched: Vec<Region> = steps.iter().filter_map(|step| self.scenario.fetched_by(step)).collect();
        let results = self.above.iter().filter_map(|step| Some((*step, result_of(step)?)));
        results.filter(|(_, result)| !fetched.contains(result)).collect()
    }

    /// The result of the last kernel that the host has waited for, unless that has been fetched.
    fn awaited_result(&self) -> Option<Region> {
        let is_awaited = |kernel: &Step| {
            let mut later = self.above.iter().skip_while(|step| step.id != kernel.id);
            later.any(|it| {
                matches!(it.action, Action::Synchronize { .. })
                    && [kernel.lane, Lane::Host].contains(&it.lane)
            })
        };
        let (kernel, result) = self.unfetched(&self.above).pop()?;
        (self.is_in_reach(&result) && is_awaited(kernel)).then_some(result)
    }

    /// What a new kernel reads: the nearest data, where near means most surely meant.
    pub fn inputs(&self) -> Vec<Region> {
        let Carried { regions: mut own, are_results } = self.carried();
        own.retain(|region| self.is_in_reach(region));
        let blocking = self.unclaimed(&self.above, |lane| lane == Lane::Host);
        if !own.is_empty() && !are_results {
            return [own, blocking].concat();
        }
        let elsewhere = self.unclaimed(&self.above, |_| true);
        let has_own_copies =
            self.above.iter().any(|it| it.lane == self.lane && self.scenario.filled_by(it).is_some());
        let is_unfinished = self.unfetched(&self.above).iter().any(|(_, result)| own.contains(result));
        let candidates = [
            blocking,
            // A stream that only computes is fed by another.
            if has_own_copies || own.is_empty() { Vec::new() } else { elsewhere.clone() },
            if is_unfinished { own.clone() } else { Vec::new() },
            self.unclaimed(&self.below, |lane| lane == self.lane),
            own,
            self.awaited_result().into_iter().collect(),
            elsewhere,
            self.unclaimed(&self.below, |_| true),
        ];
        candidates.into_iter().find(|regions| !regions.is_empty()).unwrap_or_default()
    }

    /// What a new kernel writes: what is fetched after it, or else its first input.
    pub fn output(&self, inputs: &[Region]) -> Option<Region> {
        let steps = || self.above.iter().chain(&self.below);
        let filled: HashSet<BufferId> =
            steps().filter_map(|it| Some(self.scenario.filled_by(it)?.buffer)).collect();
        let is_unwritten = |it: &Region| !filled.contains(&it.buffer) && !self.claimed.contains(&it.buffer);
        let mut fetched = self.below.iter().filter_map(|step| Some((step, self.scenario.fetched_by(step)?)));
        let meant = fetched.find(|(step, it)| {
            inputs.contains(it) || self.is_ordered_with(step) && self.is_in_reach(it) && is_unwritten(it)
        });
        meant.map(|(_, region)| region).or(inputs.first().copied())
    }

    /// The kernel whose results a new copy is meant to fetch, if that has no buffers yet.
    fn kernel_without_data(&self) -> Option<StepId> {
        let is_work = |step: &&&Step| step.kernel().is_some() || !step.action.regions().is_empty();
        let last = self.above.iter().filter(|step| self.is_ordered_with(step)).rfind(is_work)?;
        timed_regions(last).filter(|_| last.action.regions().is_empty()).map(|_| last.id)
    }

    /// What a new copy from the GPU takes. `None` if it needs a buffer of its own.
    pub fn source(&self) -> Option<Region> {
        if self.kernel_without_data().is_some() {
            return None;
        }
        let own = self.carried().regions;
        let waiting = self.unfetched(&[&self.above[..], &self.below].concat());
        let results = || waiting.iter().map(|(_, result)| *result);
        let blocking = || self.unclaimed(&self.above, |lane| lane == Lane::Host).pop();
        match results().find(|result| own.contains(result)) {
            Some(result) => Some(result),
            None if self.lane == Lane::Host => results().next().or(own.last().copied()),
            None => {
                own.last().copied().or_else(|| results().find(|it| self.is_in_reach(it))).or_else(blocking)
            }
        }
    }

    /// The last record that its lane does not wait for yet; one of another lane if there is any.
    pub fn record(&self) -> Option<StepId> {
        let awaited: HashSet<StepId> = self
            .above
            .iter()
            .filter(|step| step.lane == self.lane)
            .filter_map(|step| step.awaited())
            .collect();
        let records = self
            .above
            .iter()
            .filter(|it| matches!(it.action, Action::Record {}) && !awaited.contains(&it.id));
        records.max_by_key(|record| record.lane != self.lane).map(|record| record.id)
    }

    /// The last buffer that a step above allocates and none frees.
    pub fn allocated(&self) -> Option<BufferId> {
        self.above.iter().fold(None, |last, step| match step.action {
            Action::Allocate { buffer } => Some(buffer),
            Action::Free { buffer } => last.filter(|last| *last != buffer),
            _ => last,
        })
    }
}
