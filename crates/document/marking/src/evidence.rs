//! The runs that marking rests on. Each is bounded, so that no answer can hold up a class.

use streamlanes_engine::{Check, Effort, OutputSearch};
use streamlanes_lessons::MarkingError;
use streamlanes_model::{
    Agent, Diagnostic, Ending, Finding, Level, Names, OutputOptions, Outputs, Race, RacingAccess, Severity,
    Trace, UNIT,
};
use streamlanes_present::findings;
use streamlanes_scenario::Document;

/// About a tenth of a second.
const SLICE_OF_FUEL: u64 = 100_000_000;
const MOST_SLICES: u32 = 100;

/// One run, checked for races.
pub struct Evidence {
    /// With a scenario's own labels.
    pub trace: Trace,
    pub errors: Vec<Mistake>,
}

pub struct Mistake {
    pub finding: Finding,
    /// Plain text, with a scenario's own names.
    pub message: String,
}

fn not_compiled(diagnostics: Vec<Diagnostic>) -> MarkingError {
    let error = diagnostics.into_iter().find(|diagnostic| diagnostic.level == Level::Error);
    let Diagnostic { line, message, .. } = error.expect("a refusal holds an error");
    MarkingError::NotCompiled { line, message }
}

fn run_to_end(mut step: impl FnMut(u64) -> bool) -> Result<(), MarkingError> {
    (0..MOST_SLICES).any(|_| step(SLICE_OF_FUEL)).then_some(()).ok_or(MarkingError::TooLong)
}

/// Who races with whom. The remedy is left out, since finding it may be the challenge.
fn describe(race: &Race, trace: &Trace, names: &Names, is_program: bool) -> String {
    let side = |access: &RacingAccess| {
        let who = match access.agent {
            Agent::Operation(id) => format!("“{}”", trace.operations[id as usize].label),
            thread @ Agent::Thread(_) => names.agent(thread),
        };
        // An operation is known by the call that issued it, and not by a line of its kernel.
        let issued_at =
            access.agent.operation().map(|id| &trace.stacks[trace.operations[id as usize].stack as usize]);
        let line = issued_at.unwrap_or(&access.locations).first().filter(|_| is_program);
        let line = line.map(|place| format!(" (line {})", place.line)).unwrap_or_default();
        format!("{who}{line} {}", if access.write { "writes" } else { "reads" })
    };
    let buffer = names.allocation(&race.allocation);
    let [first, second] = race.accesses.each_ref().map(side);
    format!("{first} {buffer}, {second} it, and nothing puts them in order.")
}

impl Evidence {
    pub fn of(document: &Document) -> Result<Self, MarkingError> {
        let mut search = Check::new(&document.job(), Effort::Full).map_err(not_compiled)?;
        run_to_end(|fuel| search.step(fuel))?;
        let report = search.finish();
        let names = report.names();
        let mistake = |finding: &Finding| {
            let message = match finding.race() {
                Some(race) => describe(race, report.trace(), &names, document.scenario().is_none()),
                None => findings::message(finding, &names),
            };
            Mistake { finding: finding.clone(), message: message.replace('`', "") }
        };
        let errors: Vec<_> =
            report.findings().filter(|it| it.severity == Severity::Error).map(mistake).collect();
        let (trace, hazards) = report.into_parts();
        if let Some(limit) = hazards.limit.filter(|_| errors.is_empty()) {
            return Err(MarkingError::PartlyChecked { limit });
        }
        Ok(Self { trace, errors })
    }

    /// In units or milliseconds, which are as long as each other. `None` if it did not finish.
    pub fn total_time(&self) -> Option<f64> {
        let (start, end) = self.trace.busy_span().unwrap_or_default();
        let microseconds = (end - start + 500) / 1000;
        matches!(self.trace.ending, Ending::Exited(_)).then_some(microseconds as f64 / (UNIT / 1000) as f64)
    }
}

/// Every output that CUDA allows.
pub fn all_outputs(document: &Document) -> Result<Outputs, MarkingError> {
    let mut search = OutputSearch::new(&document.job(), OutputOptions::default()).map_err(not_compiled)?;
    run_to_end(|fuel| search.step(fuel))?;
    let outputs = search.finish();
    match &outputs.bound {
        Some(bound) => Err(MarkingError::TooManyOutputs { bound: bound.clone() }),
        None => Ok(outputs),
    }
}
