//! Checks one run for races, and then tries the schedules that should show each hazard.

use crate::STRIDE;
use crate::races::{Detector, Reliance, describe};
use std::collections::VecDeque;
use streamlanes_model::{
    Actor, Diagnostic, Ending, Finding, Hazard, Hazards, Job, OperationKind, Progress, Race, Schedule,
    Severity, SourceLocation, Trace, capitalized,
};
use streamlanes_runtime::{Agent, Effort, Prepared, Run};

/// All the trials of races together get about this much fuel. The schedules of the rest are offered untried.
const TRIAL_FUEL: u64 = 2_000_000_000;
/// A trial is given up after this much more fuel than a few of the first run.
const SPARE_FUEL: u64 = 300_000_000;

pub struct HazardSearch {
    prepared: Prepared,
    effort: Effort,
    run: Run,
    detector: Detector,
    /// Set when the first run has ended.
    trace: Option<Trace>,
    first_fuel: u64,
    /// Hazards whose schedule has yet to be tried. `run` is the trial of the first.
    untried: VecDeque<Hazard>,
    result: Hazards,
}

impl HazardSearch {
    pub fn new(job: &Job, effort: Effort) -> Result<Self, Vec<Diagnostic>> {
        let prepared = Prepared::new(job)?;
        let run = prepared.record(effort, job.settings.schedule.clone())?;
        let (detector, untried, result) = Default::default();
        Ok(Self { prepared, effort, run, detector, trace: None, first_fuel: 0, untried, result })
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the search has ended.
    pub fn step(&mut self, mut fuel: u64) -> bool {
        while fuel > 0 && !self.has_ended() {
            let before = self.run.fuel_used();
            let ended = self.run.step(STRIDE);
            fuel =
                fuel.saturating_sub(self.run.fuel_used() - before + self.detector.follow(&mut self.run) + 1);
            if self.trace.is_none() && ended {
                self.end_first_run();
                self.start_trial();
            } else if self.trace.is_some()
                && (ended || self.run.fuel_used() > 4 * self.first_fuel + SPARE_FUEL)
            {
                self.end_trial();
                self.start_trial();
            }
        }
        self.has_ended()
    }

    pub fn progress(&self) -> Progress {
        self.run.progress()
    }

    /// Ends the search with what it has found so far.
    pub fn stop(&mut self, reason: &str) {
        if self.trace.is_none() {
            self.run.stop(reason);
            self.end_first_run();
        }
        self.result.hazards.extend(self.untried.drain(..).filter(|hazard| hazard.race.is_some()));
    }

    pub fn finish(self) -> Hazards {
        self.finish_with_trace().1
    }

    /// The trace is the one that a plain run of the job gives.
    pub fn finish_with_trace(mut self) -> (Trace, Hazards) {
        self.step(u64::MAX);
        self.result.hazards.sort_by_key(|hazard| (hazard.finding.severity, hazard.finding.time));
        (self.trace.unwrap_or_default(), self.result)
    }

    fn has_ended(&self) -> bool {
        self.trace.is_some() && self.untried.is_empty()
    }

    fn end_first_run(&mut self) {
        let trace = self.run.snapshot();
        self.first_fuel = self.run.fuel_used();
        self.result.limit = match &trace.ending {
            _ if trace.estimated => {
                Some("Races were not looked for in work that was skipped, or that used its values.".into())
            }
            _ if self.detector.is_too_large => {
                Some("The run is too large to be checked for races to its end.".into())
            }
            Ending::Stopped { reason } => {
                Some(format!("Races were looked for only until the run stopped: {reason}."))
            }
            _ => None,
        };
        let mut races: Vec<Hazard> = Vec::new();
        for found in &self.detector.races {
            let (finding, race) = describe(found, &self.detector.races, &self.run, &trace);
            let schedule =
                Schedule { held: Some(actor(found.accesses[0].agent, &trace)), ..Schedule::default() };
            if !races.iter().any(|known| has_same_places(&known.finding.locations, &finding.locations)) {
                races.push(Hazard { finding, race: Some(race), schedule: Some(schedule) });
            }
        }
        let tried = races.len().min((TRIAL_FUEL / self.first_fuel.max(1)) as usize);
        self.result.hazards = races.split_off(tried);
        self.untried = races.into();
        if matches!(trace.ending, Ending::Exited(_)) {
            self.untried
                .extend(self.detector.reliances.iter().map(|it| relies_on_overlap(*it, &self.run, &trace)));
        }
        self.trace = Some(trace);
    }

    fn start_trial(&mut self) {
        let Some(hazard) = self.untried.front() else { return };
        match self.prepared.record(self.effort, hazard.schedule.clone()) {
            Ok(run) => (self.run, self.detector) = (run, Detector::default()),
            Err(_) => self.stop("the program could not be run again"),
        }
    }

    fn end_trial(&mut self) {
        let Some(mut hazard) = self.untried.pop_front() else { return };
        let trace = self.run.snapshot();
        let Some(race) = &hazard.race else {
            let is_known =
                |known: &Hazard| known.race.is_none() && has_same_operations(&known.finding, &hazard.finding);
            if trace.ending == Ending::Deadlock && !self.result.hazards.iter().any(is_known) {
                self.result.hazards.push(hazard);
            }
            return;
        };
        // On one side, a later access to the same bytes may be named in place of the original.
        let is_reversed = |other: Race| {
            let mut sides = other.accesses.iter().rev().zip(&race.accesses);
            other.buffer_name == race.buffer_name
                && sides.any(|(a, b)| a.locations.last() == b.locations.last())
        };
        let reversed =
            self.detector.races.iter().any(|found| is_reversed(describe(found, &[], &self.run, &trace).1));
        let faults =
            |trace: &Trace| trace.findings.iter().filter(|it| it.severity == Severity::Error).count();
        let goes_wrong = self.trace.as_ref().is_some_and(|first| {
            let has_ended = !matches!(trace.ending, Ending::Stopped { .. });
            has_ended && (faults(&trace) > faults(first) || trace.ending != first.ending)
        });
        hazard.schedule = hazard.schedule.filter(|_| reversed || goes_wrong);
        self.result.hazards.push(hazard);
    }
}

fn has_same_places(a: &[SourceLocation], b: &[SourceLocation]) -> bool {
    a.len() == b.len() && a.iter().all(|place| b.contains(place))
}

fn has_same_operations(a: &Finding, b: &Finding) -> bool {
    a.operations.iter().all(|id| b.operations.contains(id))
}

fn actor(agent: Agent, trace: &Trace) -> Actor {
    match agent {
        Agent::Thread(thread) => Actor::Thread(thread),
        Agent::Operation(id) => {
            let thread = trace.operations[id as usize].thread;
            let number =
                trace.operations[..id as usize].iter().filter(|other| other.thread == thread).count();
            Actor::Operation { thread, number: number as u32, part: None }
        }
    }
}

/// The finding holds only if its schedule does hang.
fn relies_on_overlap(Reliance { waiter, site, on }: Reliance, run: &Run, trace: &Trace) -> Hazard {
    let [waiting, needed] = [waiter, on].map(|id| &trace.operations[id as usize]);
    let [waiting_name, needed_name] =
        [waiting, needed].map(|it| it.describe(&trace.streams[it.stream as usize]));
    let is_kernel = matches!(needed.kind, OperationKind::Kernel { .. });
    let or_else = if is_kernel { ", or join the two in one cooperative launch" } else { "" };
    let message = format!(
        "{} spins until {needed_name} has run. CUDA never promises to run them together: if {} starts first and has the \
         GPU to itself, the program hangs. Make its stream wait for an event instead of spinning{or_else}.",
        capitalized(&waiting_name),
        waiting.label
    );
    let (spin, calls) = (run.locations(site), [waiting, needed].map(|it| &trace.stacks[it.stack as usize]));
    let finding = Finding {
        kind: "relies-on-overlap".into(),
        severity: Severity::Advice,
        message,
        locations: SourceLocation::distinct(spin.iter().chain(calls.into_iter().flatten())),
        operations: vec![waiter, on],
        time: waiting.started.unwrap_or(0),
    };
    let held = Some(actor(Agent::Operation(on), trace));
    Hazard {
        finding,
        race: None,
        schedule: Some(Schedule { choices: vec![Actor::NoOverlap], held, ..Schedule::default() }),
    }
}
