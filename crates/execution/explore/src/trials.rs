//! Plays the schedules that should show each hazard, and keeps what they do show.

use crate::races::{Detector, RaceGroup, locations};
use streamlanes_model::{
    Actor, Ending, Fact, Hazard, PossibleOutput, Race, RaceOrders, Schedule, Severity, SourceLocation, Trace,
};
use streamlanes_runtime::{Agent, Run};

/// How much of an output is kept to show an order by.
const KEPT_BYTES: usize = 2000;

/// What a run with one schedule did.
pub struct Trial {
    pub schedule: Schedule,
    ending: Ending,
    faults: usize,
    /// `None` where an estimate withheld some.
    stdout: Option<String>,
    /// Where the two accesses of each of its races are, the earlier first.
    races: Vec<[Option<SourceLocation>; 2]>,
}

/// The schedule in which this one goes only when nothing else can.
pub fn holding(agent: Agent, trace: &Trace) -> Schedule {
    let actor = match agent {
        Agent::Thread(thread) => Actor::Thread(thread),
        Agent::Operation(id) => {
            let thread = trace.operations[id as usize].thread;
            let earlier = trace.operations[..id as usize].iter().filter(|other| other.thread == thread);
            Actor::Operation { thread, number: earlier.count() as u32, part: None }
        }
    };
    Schedule { held: Some(actor), ..Schedule::default() }
}

/// The two orders of a race.
pub struct RacePlan {
    /// The access that a wait would put first, or for two host threads the one that was first.
    first: usize,
    pub unwaited: Schedule,
    pub waited: Option<Schedule>,
}

impl RacePlan {
    pub fn new(group: &RaceGroup, trace: &Trace) -> Self {
        let agents = group.accesses.map(|access| access.agent);
        // Only work that has been issued can be waited for.
        let first = match agents {
            [Agent::Operation(a), Agent::Operation(b)] => Some(usize::from(b < a)),
            [Agent::Operation(_), Agent::Thread(_)] => Some(0),
            [Agent::Thread(_), Agent::Operation(_)] => Some(1),
            [Agent::Thread(_), Agent::Thread(_)] => None,
        };
        // While a thread is held, all that it has issued ends before it goes on.
        let waiter = first.map(|first| match agents[1 - first] {
            Agent::Operation(id) => Agent::Thread(trace.operations[id as usize].thread),
            thread => thread,
        });
        let first = first.unwrap_or(0);
        Self { first, unwaited: holding(agents[first], trace), waited: waiter.map(|it| holding(it, trace)) }
    }

    /// Gives the hazard what the trials have shown. A schedule that was not tried is offered as it is.
    pub fn conclude(self, hazard: &mut Hazard, trials: &[Trial], own: &Trace) {
        let trial_of = |schedule: &Schedule| trials.iter().find(|trial| trial.schedule == *schedule);
        let Fact::Race(race) = &mut hazard.finding.fact else { return };
        race.waited_first = self.waited.is_some().then_some(self.first);
        let Some(unwaited) = trial_of(&self.unwaited) else {
            hazard.schedule = Some(self.unwaited);
            return;
        };
        let has_ended = !matches!(unwaited.ending, Ending::Stopped { .. } | Ending::Unknown);
        let goes_wrong = has_ended && (unwaited.faults > count_faults(own) || unwaited.ending != own.ending);
        if goes_wrong || unwaited.reverses(race, self.first) {
            let waited = self.waited.as_ref().and_then(trial_of);
            race.orders = waited.and_then(|waited| compare(waited, unwaited));
            hazard.schedule = Some(self.unwaited);
        }
    }
}

impl Trial {
    pub fn new(schedule: Schedule, run: &Run, detector: &Detector) -> Self {
        let trace = run.snapshot();
        let places = |group: &RaceGroup| group.accesses.map(|access| locations(&access, run, &trace).pop());
        Self {
            schedule,
            faults: count_faults(&trace),
            stdout: (trace.unknown == Default::default()).then(|| trace.stdout()),
            races: detector.races.iter().map(places).collect(),
            ending: trace.ending,
        }
    }

    pub fn hangs(&self) -> bool {
        self.ending == Ending::Deadlock
    }

    /// On one side, a later access to the same bytes may be named in place of the original.
    fn reverses(&self, race: &Race, first: usize) -> bool {
        let [held, other] = [first, 1 - first].map(|side| race.accesses[side].locations.last());
        self.races.iter().any(|[earlier, later]| earlier.as_ref() == other || later.as_ref() == held)
    }
}

fn count_faults(trace: &Trace) -> usize {
    trace.findings.iter().filter(|finding| finding.severity == Severity::Error).count()
}

fn compare(waited: &Trial, unwaited: &Trial) -> Option<RaceOrders> {
    let texts = [waited.stdout.as_ref()?, unwaited.stdout.as_ref()?];
    if [waited, unwaited].iter().any(|trial| matches!(trial.ending, Ending::Stopped { .. })) {
        return None;
    }
    // Of long outputs, the part that matters starts at the line in which they first differ.
    let lines = texts[0].split_inclusive('\n').zip(texts[1].split_inclusive('\n'));
    let is_long = texts[0] != texts[1] && texts.iter().any(|text| text.len() > KEPT_BYTES);
    let skipped = lines.take_while(|(a, b)| is_long && a == b).map(|(line, _)| line.len()).sum();
    let [waited, unwaited] = [(waited, texts[0]), (unwaited, texts[1])].map(|(trial, text)| {
        let end = text.floor_char_boundary(skipped + KEPT_BYTES);
        let before = if skipped > 0 { "…\n" } else { "" };
        let after = if end < text.len() { "…" } else { "" };
        PossibleOutput {
            text: format!("{before}{}{after}", &text[skipped..end]),
            ending: trial.ending.clone(),
            schedule: Some(trial.schedule.clone()),
        }
    });
    Some(RaceOrders { waited, unwaited })
}
