//! Runs edits of a program's own text, and keeps for each purpose the first that holds up.
//!
//! An edit that needs another, as an asynchronous copy needs a wait, gets that too and is run again.

use super::lines;
use super::outcome::{NO_SLOWER, Outcome, Standing};
use super::printed::{Printed, slowed};
use crate::{Check, Report, Run};
use std::collections::VecDeque;
use std::rc::Rc;
use streamlanes_analysis::AdviceKind;
use streamlanes_changes::{Purpose, Repair};
use streamlanes_model::{Job, Progress, SourceFile, Time};
use streamlanes_rewrite::{Proposal, Stage, Subject};
use streamlanes_runtime::{Effort, read_syntax};
use streamlanes_scenario::{Content, Document};

const MOST_HAZARDS: usize = 8;
/// Of runs for one purpose, and of edits on top of each other.
const MOST_RUNS: u32 = 12;
const MOST_EDITS: u32 = 4;
/// An edited program is taken to hang once it has run this many times as long, and a second more.
const PATIENCE: Time = 8;
const SECOND: Time = 1_000_000_000;
/// The most that one of its steps may do, so that a hang is seen.
const STRIDE: u64 = 20_000_000;
/// How much time a change may add, if its gain comes with the next step.
const NOT_MUCH_SLOWER: f64 = 1.3;
/// Moving a wait that no finding blames must leave this part of the time, or less.
const WORTH_TRYING: f64 = 0.95;

pub struct ProgramSearch {
    document: Document,
    baseline: Rc<Outcome>,
    goals: VecDeque<Goal>,
    trial: Option<Trial>,
    pub found: Vec<Found>,
    pub wants_one: bool,
}

pub struct Found {
    pub repair: Repair,
    pub report: Report,
}

struct Goal {
    purpose: Purpose,
    stage: Option<Stage>,
    attempts: VecDeque<Attempt>,
    runs: u32,
}

struct Attempt {
    label: String,
    files: Vec<SourceFile>,
    edits: u32,
    /// What its last edit started from, and was for.
    last_step: Option<(Rc<Outcome>, Purpose)>,
}

enum Trial {
    Check(Attempt, Box<Check>),
    /// Its output differs, so it runs again on a slow machine, to show which words are times.
    Slowed(Box<(Found, Rc<Outcome>, Run)>),
}

impl Attempt {
    fn new(files: &[SourceFile], proposal: Proposal) -> Self {
        let edited =
            |file: &SourceFile| proposal.files.iter().find(|it| it.name == file.name).unwrap_or(file).clone();
        Self { files: files.iter().map(edited).collect(), label: proposal.label, edits: 1, last_step: None }
    }
}

fn proposals(subject: &Subject, report: &Report, outcome: &Outcome, purpose: Purpose) -> Vec<Proposal> {
    match purpose {
        Purpose::Hazard(index) => subject.for_finding(&report.hazards.hazards[index].finding),
        Purpose::Fault(index) => subject.for_finding(&report.trace().findings[index]),
        Purpose::Advice(kind) => {
            outcome.advice.iter().filter(|it| it.kind == kind).flat_map(|it| subject.for_advice(it)).collect()
        }
        Purpose::Speed => Vec::new(),
    }
}

fn goals(report: &Report, outcome: &Outcome) -> VecDeque<Goal> {
    let Some(syntax) = read_syntax(&report.job) else { return VecDeque::new() };
    let subject = Subject::new(&syntax, report.trace());
    let goal = |purpose, stage, proposals: Vec<Proposal>| {
        let attempts = proposals.into_iter().map(|it| Attempt::new(&report.job.files, it)).collect();
        Goal { purpose, stage, attempts, runs: 0 }
    };
    let mut purposes: Vec<_> =
        (0..report.hazards.hazards.len().min(MOST_HAZARDS)).map(Purpose::Hazard).collect();
    purposes.extend((0..report.trace().findings.len().min(MOST_HAZARDS)).map(Purpose::Fault));
    for advice in
        outcome.advice.iter().filter(|it| !it.kind.is_hardware_limit() && !report.trace().unknown.total)
    {
        purposes.extend(Some(Purpose::Advice(advice.kind)).filter(|it| !purposes.contains(it)));
    }
    let has_mistake = purposes.iter().any(|&it| !outcome.is_about_speed(it));
    let is_advised =
        [AdviceKind::DefaultStream, AdviceKind::EarlySync].iter().any(|&kind| outcome.cases(kind) > 0);
    let wants_ideas = !has_mistake && !is_advised && report.trace().is_whole();
    let ideas = if wants_ideas { subject.towards_pipeline() } else { Vec::new() };
    let mending = purposes.into_iter().map(|it| goal(it, None, proposals(&subject, report, outcome, it)));
    mending.chain(ideas.into_iter().map(|(stage, it)| goal(Purpose::Speed, Some(stage), vec![it]))).collect()
}

impl ProgramSearch {
    pub fn new(document: &Document, report: &Report) -> Self {
        let baseline = Rc::new(Outcome::new(report));
        let goals = goals(report, &baseline);
        Self { document: document.clone(), baseline, goals, trial: None, found: Vec::new(), wants_one: false }
    }

    pub fn skip_ideas(&mut self) {
        self.goals.retain(|goal| goal.purpose != Purpose::Speed);
    }

    pub fn skip_pipelines(&mut self) {
        self.goals.retain(|goal| !matches!(goal.stage, Some(Stage::Pin | Stage::Chunks | Stage::Streams)));
    }

    pub fn progress(&self) -> Progress {
        match &self.trial {
            Some(Trial::Check(_, check)) => check.progress(),
            Some(Trial::Slowed(slowed)) => slowed.2.progress(),
            None => Progress::default(),
        }
    }

    pub fn step(&mut self, fuel: u64) -> bool {
        match self.trial.take() {
            None => return !self.start_next(),
            Some(Trial::Check(attempt, mut check)) => {
                if check.step(fuel.min(STRIDE)) {
                    self.judge(attempt, check.finish());
                } else if check.progress().time <= PATIENCE * self.baseline.end + SECOND {
                    self.trial = Some(Trial::Check(attempt, check));
                }
            }
            Some(Trial::Slowed(mut slowed)) => {
                if !slowed.2.step(fuel) {
                    self.trial = Some(Trial::Slowed(slowed));
                    return false;
                }
                let (found, outcome, run) = *slowed;
                if self.baseline.printed.is_same_but_for_times(&outcome.printed, &Printed::of(&run.finish()))
                {
                    self.keep(found, &outcome);
                }
            }
        }
        false
    }

    fn effort(&self) -> Effort {
        if self.baseline.is_estimated { Effort::Automatic } else { Effort::Full }
    }

    /// Says whether there was anything left to do.
    fn start_next(&mut self) -> bool {
        let Some(goal) = self.goals.front_mut() else { return false };
        let Some(attempt) = goal.attempts.pop_front().filter(|_| goal.runs < MOST_RUNS) else {
            self.goals.pop_front();
            self.goals.retain(|goal| self.found.iter().all(|found| found.repair.purpose != goal.purpose));
            return !self.wants_one || self.found.is_empty();
        };
        goal.runs += 1;
        let job =
            Job { files: attempt.files.clone(), settings: self.document.settings.clone(), labels: None };
        self.trial = Check::new(&job, self.effort()).ok().map(|check| Trial::Check(attempt, Box::new(check)));
        true
    }

    fn judge(&mut self, attempt: Attempt, report: Report) {
        let outcome = Rc::new(Outcome::new(&report));
        let Goal { purpose, stage, .. } = &self.goals[0];
        let purpose = *purpose;
        let stage = *stage;
        let (start, aim) = attempt.last_step.clone().unwrap_or_else(|| (self.baseline.clone(), purpose));
        // A wait that has not helped must not stay in, under another that does.
        if start.keeps_race(&outcome, aim) {
            return;
        }
        match self.baseline.judge(&outcome, purpose) {
            Standing::Broken => return,
            Standing::Needs(next) => return self.follow_up(&attempt, &report, &outcome, next),
            Standing::Sound => {}
        }
        let document = Document { content: Content::Program(attempt.files.clone()), ..self.document.clone() };
        let repair = Repair {
            diff: lines::hunks(&self.document.job().files, &attempt.files),
            ..self.baseline.repair(&outcome, purpose, attempt.label.clone(), document)
        };
        let is_about_speed = self.baseline.is_about_speed(purpose);
        let within = |part: f64| repair.after as f64 <= part * repair.before as f64;
        let helps = match purpose {
            Purpose::Hazard(_) | Purpose::Fault(_) => true,
            Purpose::Speed if stage == Some(Stage::Chunks) => within(NOT_MUCH_SLOWER),
            Purpose::Speed if stage == Some(Stage::WaitInLoop) => within(WORTH_TRYING),
            Purpose::Speed => repair.is_faster(),
            Purpose::Advice(kind) if outcome.cases(kind) == 0 => !is_about_speed || within(NO_SLOWER),
            Purpose::Advice(kind) => {
                self.follow_up(&attempt, &report, &outcome, purpose);
                outcome.cases(kind) < self.baseline.cases(kind) && (!is_about_speed || repair.is_faster())
            }
        };
        if !helps || report.trace().unknown.total {
            return;
        }
        if !is_about_speed || self.baseline.printed.is_same(&outcome.printed) {
            return self.keep(Found { repair, report }, &outcome);
        }
        let run = slowed(&report.job).and_then(|job| Run::new(&job, self.effort()).ok());
        self.trial = run.map(|run| Trial::Slowed(Box::new((Found { repair, report }, outcome, run))));
    }

    /// For speed, the other single edits go first, since they are smaller. Otherwise each chain is followed to its end.
    fn follow_up(&mut self, attempt: &Attempt, report: &Report, outcome: &Rc<Outcome>, next: Purpose) {
        let Some(syntax) = read_syntax(&report.job).filter(|_| attempt.edits < MOST_EDITS) else { return };
        let further = proposals(&Subject::new(&syntax, report.trace()), report, outcome, next)
            .into_iter()
            .map(|it| Attempt {
                label: attempt.label.clone(),
                edits: attempt.edits + 1,
                last_step: Some((outcome.clone(), next)),
                ..Attempt::new(&attempt.files, it)
            });
        let Goal { attempts, purpose, .. } = &mut self.goals[0];
        if attempt.edits == 1 && self.baseline.is_about_speed(*purpose) {
            attempts.extend(further);
        } else {
            further.rev().for_each(|it| attempts.push_front(it));
        }
    }

    /// One that leaves a part of its finding, or gains nothing, stands only until a better one is found.
    fn keep(&mut self, found: Found, outcome: &Outcome) {
        let purpose = found.repair.purpose;
        let is_final = match purpose {
            Purpose::Advice(kind) => {
                outcome.cases(kind) == 0
                    && (found.repair.is_faster() || !self.baseline.is_about_speed(purpose))
            }
            _ => true,
        };
        if is_final {
            self.goals[0].attempts.clear();
        }
        match self.found.iter_mut().find(|known| known.repair.purpose == purpose) {
            Some(known) if is_final || found.repair.after as f64 * NO_SLOWER < known.repair.after as f64 => {
                *known = found
            }
            Some(_) => {}
            None => self.found.push(found),
        }
    }
}
