//! Checks one run for races, and then tries the schedules that should show each hazard.

use crate::races::{Detector, SpinWait, clusters, describe};
use crate::trials::{RacePlan, Trial, holding};
use crate::{START_FUEL, STRIDE};
use std::collections::VecDeque;
use streamlanes_model::workload::Workload;
use streamlanes_model::{
    Actor, Diagnostic, Ending, Fact, Finding, Hazard, Hazards, Job, Names, Progress, Race, Schedule,
    SourceLocation, Trace,
};
use streamlanes_runtime::{Agent, Effort, Prepared, Run};

/// The trials of races may together cost as much as this many first runs, within these bounds.
/// The schedules of the rest are offered untried.
const TRIAL_RUNS: u64 = 4;
const LEAST_TRIAL_FUEL: u64 = 8_000_000;
const MOST_TRIAL_FUEL: u64 = 2_000_000_000;
/// One trial is given up after this much more fuel than as many first runs.
const SPARE_FUEL: u64 = 300_000_000;

pub struct HazardSearch {
    prepared: Prepared,
    effort: Effort,
    run: Run,
    detector: Detector,
    /// The fuel that `run` and `detector` have used.
    fuel: u64,
    /// Set when the first run has ended.
    trace: Option<Trace>,
    workload: Option<Workload>,
    first_fuel: u64,
    limit: Option<String>,
    races: Vec<(Hazard, RacePlan)>,
    /// Each is a hazard only if its schedule does hang.
    spin_waits: Vec<Hazard>,
    defects: Vec<Finding>,
    sampled_kernels: Vec<String>,
    /// `run` is the trial of the first.
    untried: VecDeque<Schedule>,
    trials: Vec<Trial>,
    trial_fuel_left: u64,
}

impl HazardSearch {
    pub fn new(job: &Job, effort: Effort) -> Result<Self, Vec<Diagnostic>> {
        let prepared = Prepared::new(job)?;
        let mut run = prepared.record(effort, job.settings.schedule.clone())?;
        // A scenario's buffers stand for data, whether or not they are given any.
        run.look_for_defects(job.labels.is_none());
        Ok(Self {
            run,
            prepared,
            effort,
            detector: Detector::default(),
            fuel: START_FUEL,
            trace: None,
            workload: None,
            first_fuel: 0,
            limit: None,
            races: Vec::new(),
            spin_waits: Vec::new(),
            defects: Vec::new(),
            sampled_kernels: Vec::new(),
            untried: VecDeque::new(),
            trials: Vec::new(),
            trial_fuel_left: 0,
        })
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the search has ended.
    pub fn step(&mut self, mut fuel: u64) -> bool {
        while fuel > 0 && !self.has_ended() {
            let before = self.run.fuel_used();
            let ended = self.run.step(STRIDE);
            let used = self.run.fuel_used() - before + self.detector.follow(&mut self.run) + 1;
            fuel = fuel.saturating_sub(used);
            self.fuel += used;
            if self.trace.is_none() && ended {
                self.end_first_run();
                self.start_trial();
            } else if self.trace.is_some() && (ended || self.fuel > TRIAL_RUNS * self.first_fuel + SPARE_FUEL)
            {
                self.end_trial();
                self.start_trial();
            }
        }
        self.has_ended()
    }

    pub fn progress(&self) -> Progress {
        let progress = self.run.progress();
        let reads_input = self.trace.as_ref().map_or(progress.reads_input, |trace| trace.reads_input);
        Progress { reads_input, ..progress }
    }

    /// Ends the search with what it has found so far.
    pub fn stop(&mut self, reason: &str) {
        if self.trace.is_none() {
            self.run.stop(reason);
            self.end_first_run();
        }
        if self.untried.iter().any(|schedule| self.is_for_spin_wait(schedule)) {
            self.limit
                .get_or_insert(format!("Not every wait between kernels was tried for a hang: {reason}."));
        }
        self.untried.clear();
    }

    /// That of the first run, once it has ended.
    pub fn take_workload(&mut self) -> Option<Workload> {
        self.workload.take()
    }

    pub fn finish(self) -> Hazards {
        self.finish_with_trace().1
    }

    /// The trace is the one that a plain run of the job gives.
    pub fn finish_with_trace(mut self) -> (Trace, Hazards) {
        self.step(u64::MAX);
        let trace = self.trace.unwrap_or_default();
        let mut hazards = Vec::new();
        for spin_wait in self.spin_waits {
            let hangs = |trial: &Trial| trial.hangs() && spin_wait.schedule.as_ref() == Some(&trial.schedule);
            let is_known = |known: &Hazard| has_same_operations(&known.finding, &spin_wait.finding);
            if self.trials.iter().any(hangs) && !hazards.iter().any(is_known) {
                hazards.push(spin_wait);
            }
        }
        for (mut hazard, plan) in self.races {
            plan.conclude(&mut hazard, &self.trials, &trace);
            hazards.push(hazard);
        }
        // A read that comes too early finds its bytes unwritten, and the race is what to mend.
        let racing: Vec<_> = hazards
            .iter()
            .filter_map(|it| it.finding.race())
            .flat_map(Race::with_others)
            .flat_map(|race| race.accesses.clone())
            .collect();
        let follows_from_race = |defect: &Finding| {
            let is_racing =
                |place| racing.iter().any(|access| !access.write && access.locations.first() == Some(place));
            matches!(defect.fact, Fact::UninitializedRead(_)) && defect.locations.iter().any(is_racing)
        };
        let defects = self.defects.into_iter().filter(|defect| !follows_from_race(defect));
        hazards.extend(defects.map(|finding| Hazard { finding, schedule: None }));
        hazards.sort_by_key(|hazard| (hazard.finding.severity, hazard.finding.time));
        let names = Names::new(&trace, None, hazards.iter().map(|hazard| &hazard.finding));
        (trace, Hazards { hazards, limit: self.limit, sampled_kernels: self.sampled_kernels, names })
    }

    fn has_ended(&self) -> bool {
        self.trace.is_some() && self.untried.is_empty()
    }

    fn end_first_run(&mut self) {
        let trace = self.run.snapshot();
        self.workload = self.run.workload();
        self.defects = self.run.defects().to_vec();
        self.sampled_kernels =
            self.run.sampled_launches().iter().map(|&id| self.run.operation(id).label.clone()).collect();
        self.sampled_kernels.dedup();
        self.first_fuel = self.fuel;
        self.trial_fuel_left = (TRIAL_RUNS * self.first_fuel).clamp(LEAST_TRIAL_FUEL, MOST_TRIAL_FUEL);
        self.limit = match &trace.ending {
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
        for cluster in clusters(&self.detector, &self.run, &trace) {
            let finding = describe(&cluster, &self.run, &trace);
            self.races.push((Hazard { finding, schedule: None }, RacePlan::new(cluster.races[0], &trace)));
        }
        if matches!(trace.ending, Ending::Exited(_)) {
            let spin_waits = self.detector.spin_waits.iter();
            self.spin_waits = spin_waits.map(|it| relies_on_overlap(*it, &self.run, &trace)).collect();
        }
        let for_races =
            self.races.iter().flat_map(|(_, plan)| [&plan.unwaited].into_iter().chain(&plan.waited));
        for schedule in for_races.chain(self.spin_waits.iter().flat_map(|hazard| &hazard.schedule)) {
            if !self.untried.contains(schedule) {
                self.untried.push_back(schedule.clone());
            }
        }
        self.trace = Some(trace);
    }

    fn is_for_spin_wait(&self, schedule: &Schedule) -> bool {
        self.spin_waits.iter().any(|hazard| hazard.schedule.as_ref() == Some(schedule))
    }

    fn start_trial(&mut self) {
        while self
            .untried
            .front()
            .is_some_and(|next| self.trial_fuel_left < self.first_fuel && !self.is_for_spin_wait(next))
        {
            self.untried.pop_front();
        }
        let Some(schedule) = self.untried.front() else { return };
        match self.prepared.record(self.effort, Some(schedule.clone())) {
            Ok(run) => (self.run, self.detector, self.fuel) = (run, Detector::default(), START_FUEL),
            Err(_) => self.stop("the program could not be run again"),
        }
    }

    fn end_trial(&mut self) {
        let Some(schedule) = self.untried.pop_front() else { return };
        self.trial_fuel_left = self.trial_fuel_left.saturating_sub(self.fuel);
        self.trials.push(Trial::new(schedule, &self.run, &self.detector));
    }
}

fn has_same_operations(a: &Finding, b: &Finding) -> bool {
    a.operations.iter().all(|id| b.operations.contains(id))
}

/// The finding holds only if its schedule does hang.
fn relies_on_overlap(SpinWait { waiter, site, on }: SpinWait, run: &Run, trace: &Trace) -> Hazard {
    let [waiting, needed] = [waiter, on].map(|id| &trace.operations[id as usize]);
    let spin = run.locations(site);
    let calls = [waiting, needed].map(|it| &trace.stacks[it.stack as usize]);
    let finding = Finding::new(
        Fact::ReliesOnOverlap { spinner: waiter, needed: on },
        SourceLocation::distinct(spin.iter().chain(calls.into_iter().flatten())),
        vec![waiter, on],
        waiting.started.unwrap_or(0),
    );
    Hazard {
        finding,
        schedule: Some(Schedule { choices: vec![Actor::NoOverlap], ..holding(Agent::Operation(on), trace) }),
    }
}
