//! Explorer the program once for each way in which its turns can affect each other's values.

use super::dpor::Dpor;
use super::execution::Execution;
use super::history::{Effect, History};
use super::interleaving;
use super::time_dependence::TimeDependence;
use crate::{START_FUEL, STRIDE};
use std::hash::BuildHasher;
use streamlanes_model::{
    Actor, Diagnostic, Ending, Job, OutputOptions, PossibleOutput, PrintOrder, Schedule,
};
use streamlanes_runtime::{Effort, Prepared, Run};

const MOST_RUNS: u32 = 3000;
const MOST_BYTES: usize = 300 << 20;
/// About twenty seconds.
const MOST_FUEL: u64 = 20_000_000_000;

pub struct Explorer {
    pub options: OutputOptions,
    prepared: Prepared,
    dpor: Dpor,
    time_dependence: TimeDependence,
    /// The run in the GPU's own order comes first. A complete list must hold its output.
    own_run: Option<Run>,
    pub own_output: Option<PossibleOutput>,
    /// `None` once there are no more.
    running: Option<(Run, History)>,
    pub count: u32,
    fuel_used: u64,
    /// Why some outputs may have been missed.
    pub bound: Option<String>,
    /// Whether polls have been left out, and a hash of what the first run printed, in any order.
    skips_polls: bool,
    first_prints: Option<u64>,
    prints_vary: bool,
    /// In a run that has ended.
    has_read_input: bool,
}

impl Explorer {
    pub fn new(job: &Job, options: OutputOptions) -> Result<Self, Vec<Diagnostic>> {
        let mut job = job.clone();
        job.settings.implicit_sync = options.implicit_sync.then_some(true).or(job.settings.implicit_sync);
        let prepared = Prepared::new(&job)?;
        let is_stdout = options.print_order == PrintOrder::Stdout;
        let mut explorer = Self {
            options,
            time_dependence: TimeDependence::of(&prepared),
            own_run: is_stdout.then(|| prepared.record(Effort::Full, None)).transpose()?,
            own_output: None,
            prepared,
            dpor: Dpor::default(),
            running: None,
            count: 0,
            fuel_used: 0,
            bound: None,
            skips_polls: false,
            first_prints: None,
            prints_vary: false,
            has_read_input: false,
        };
        explorer.start(Vec::new()).map(|()| explorer)
    }

    pub fn are_over(&self) -> bool {
        self.running.is_none()
    }

    pub fn reads_input(&self) -> bool {
        let mut runs = self.own_run.iter().chain(self.running.as_ref().map(|(run, _)| run));
        self.has_read_input || runs.any(|run| run.progress().reads_input)
    }

    pub fn stop(&mut self, bound: String) {
        self.running = None;
        self.bound = Some(bound);
    }

    pub fn schedule(&self, choices: Vec<Actor>) -> Schedule {
        let OutputOptions { granularity, implicit_sync, .. } = self.options;
        Schedule { granularity, implicit_sync, choices, held: None }
    }

    /// Takes fuel for work of any kind, and says whether the search as a whole has any left.
    pub fn burn(&mut self, fuel: &mut u64, used: u64) -> bool {
        *fuel = fuel.saturating_sub(used);
        self.fuel_used += used;
        if self.fuel_used > MOST_FUEL {
            self.stop(format!("The search reached its limit on work after {} runs.", self.count));
        }
        self.fuel_used <= MOST_FUEL
    }

    /// Goes on for a moment, and gives the run if it has ended and is unlike all before it.
    pub fn step(&mut self, fuel: &mut u64) -> Option<Execution> {
        if self.own_run.is_some() {
            self.step_own_run(fuel);
            return None;
        }
        let (run, history) = self.running.as_mut()?;
        let before = run.fuel_used() + history.work();
        let has_ended = run.step(STRIDE);
        run.take_journal().into_iter().for_each(|entry| history.add(entry));
        let used = run.fuel_used() + history.work() - before;
        if history.bytes > MOST_BYTES {
            self.stop(format!(
                "The record of one run takes more than {} MB, which is the limit.",
                MOST_BYTES >> 20
            ));
        }
        self.burn(fuel, used + if has_ended { START_FUEL } else { 1 });
        let (run, mut history) = self.running.take_if(|_| has_ended)?;
        history.settle();
        let ended = Execution { history, trace: run.snapshot() };
        self.has_read_input |= ended.trace.reads_input;
        self.note_gaps(&ended, &run);
        let is_new = self.dpor.add_run(&ended.history);
        match self.dpor.next_choices() {
            Some(_) if self.count == MOST_RUNS => {
                self.stop(format!("The search reached its limit of {MOST_RUNS} runs."))
            }
            Some(choices) => self
                .start(choices)
                .unwrap_or_else(|_| self.stop("The program could not be run again.".into())),
            None => {}
        }
        is_new.then_some(ended)
    }

    fn step_own_run(&mut self, fuel: &mut u64) {
        let Some(run) = &mut self.own_run else { return };
        let before = run.fuel_used();
        let has_ended = run.step(STRIDE);
        run.take_journal();
        let used = run.fuel_used() - before;
        self.has_read_input |= has_ended && run.progress().reads_input;
        self.burn(fuel, used + 1);
        if let Some(trace) = self.own_run.take_if(|_| has_ended).map(Run::finish)
            && !matches!(trace.ending, Ending::Stopped { .. })
        {
            self.own_output =
                Some(PossibleOutput { text: trace.stdout(), ending: trace.ending, schedule: None });
        }
    }

    fn start(&mut self, choices: Vec<Actor>) -> Result<(), Vec<Diagnostic>> {
        self.running =
            Some((self.prepared.record(Effort::Full, Some(self.schedule(choices)))?, History::default()));
        self.count += 1;
        Ok(())
    }

    /// Notes anything about a run that keeps the list from being complete.
    fn note_gaps(&mut self, Execution { history, trace }: &Execution, run: &Run) {
        if self.bound.is_some() {
            return;
        }
        let lines =
            history.events.iter().flat_map(|event| &event.effects).filter(|it| !matches!(it, Effect::Flush));
        let prints =
            lines.map(|effect| rustc_hash::FxBuildHasher.hash_one(effect)).fold(0, u64::wrapping_add);
        self.skips_polls |= history.turns().any(|(_, turn)| turn.skips_polls);
        self.prints_vary |=
            trace.ending != Ending::Deadlock && *self.first_prints.get_or_insert(prints) != prints;
        let matters = |node| {
            let event = &history.events[node as usize];
            let races = history.races.iter().any(|race| race.0 == node || race.1 == node);
            races || !event.effects.is_empty() || event.footprint.communicates()
        };
        let gap = if let Ending::Stopped { reason } = &trace.ending {
            format!("A run was stopped: {reason}.")
        } else if history.turns().any(|(node, turn)| turn.too_large && matters(node)) {
            format!(
                "A kernel has too many {}s to give each its own turn, so it ran whole.",
                self.options.granularity
            )
        } else if history.has_lost_prints {
            "The device's printf buffer overflows, and what it loses is not taken into account.".into()
        } else if self.skips_polls && (self.prints_vary || self.time_dependence.counts_queries) {
            "The host polls in a loop, and only the first few numbers of polls were tried.".into()
        } else if history.is_timed || self.time_dependence.measures_time {
            "The program measures time, and other times were not tried.".into()
        } else if interleaving::matters(history, run) {
            "Accesses that race may also interleave, as in a lost update, and that was not tried.".into()
        } else {
            return;
        };
        self.bound.get_or_insert(gap);
    }
}
