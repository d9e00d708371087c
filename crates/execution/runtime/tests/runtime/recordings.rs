//! Programs against their recorded output. tests/conformance/README.md explains the marks.
//!
//! With `--nocapture` these print the figures of docs/accuracy.md.

use crate::harness::{fixtures, try_run};
use streamlanes_model::{Ending, Settings, Severity};
use streamlanes_runtime::Effort;

#[derive(Default)]
struct Comparison {
    programs: usize,
    /// Lines that had to be identical and were not, and programs that did not run cleanly.
    faults: Vec<String>,
    /// Figures beyond their tolerance.
    misses: Vec<String>,
    /// The relative error of every figure.
    errors: Vec<f64>,
}

fn figure(line: &str) -> Option<(&str, f64)> {
    let (label, value) = line.rsplit_once(": ")?;
    Some((label, value.split(' ').next()?.parse().ok()?))
}

impl Comparison {
    fn of(folder: &str) -> Self {
        let mut comparison = Self::default();
        let mut paths: Vec<_> =
            fixtures().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "cu"));
        paths.sort();
        for path in paths {
            let name = path.file_name().unwrap().to_string_lossy();
            let recorded = std::fs::read_to_string(path.with_extension("out"))
                .unwrap_or_else(|_| panic!("{name} has no .out"));
            comparison.programs += 1;
            match try_run(&std::fs::read_to_string(&path).unwrap(), Settings::default(), Effort::Full) {
                Err(errors) => comparison.faults.push(format!("{name}: {errors}")),
                Ok(trace) => {
                    let false_alarm =
                        trace.findings.iter().find(|finding| finding.severity == Severity::Error);
                    if trace.ending != Ending::Exited(0)
                        || false_alarm.is_some() && folder != "conformance/runtime"
                    {
                        comparison.faults.push(format!("{name}: {:?} {false_alarm:?}", trace.ending));
                    }
                    comparison.compare(&name, &trace.stdout(), &recorded);
                }
            }
        }
        comparison.errors.sort_by(f64::total_cmp);
        println!(
            "{folder}: {} programs, {} figures, misses: {:#?}",
            comparison.programs,
            comparison.errors.len(),
            comparison.misses
        );
        assert!(comparison.programs > 0 && comparison.faults.is_empty(), "{}", comparison.faults.join("\n"));
        comparison
    }

    fn compare(&mut self, name: &str, simulated: &str, recorded: &str) {
        if simulated.lines().count() != recorded.lines().count() {
            return self.faults.push(format!("{name} printed:\n{simulated}instead of:\n{recorded}"));
        }
        for (got, expected) in simulated.lines().zip(recorded.lines()) {
            let allowed = match expected.split(' ').next() {
                Some("?") => continue,
                Some("~") => Some(0.85..=1.15),
                Some("~~") => Some(0.5..=2.0),
                _ => None,
            };
            match (allowed, figure(got), figure(expected)) {
                (Some(allowed), Some((label, got)), Some((same_label, expected))) if label == same_label => {
                    self.errors.push((got / expected - 1.0).abs());
                    if !allowed.contains(&(got / expected)) {
                        self.misses.push(format!("{name}: {label}: {got} instead of {expected}"));
                    }
                }
                _ if got == expected => {}
                _ => self.faults.push(format!("{name}: `{got}` instead of `{expected}`")),
            }
        }
    }

    /// Checks that 95% of the figures hold, and gives the median error.
    fn mostly_holds(&self) -> f64 {
        let (held, median) = (self.errors.len() - self.misses.len(), self.errors[self.errors.len() / 2]);
        println!("{held} of {} hold; the median error is {:.2}%", self.errors.len(), 100.0 * median);
        assert!(held * 100 >= self.errors.len() * 95, "{:#?}", self.misses);
        median
    }
}

#[test]
fn language() {
    Comparison::of("conformance/language");
}

#[test]
fn further_programs() {
    Comparison::of("programs");
}

#[test]
fn runtime() {
    assert_eq!(Comparison::of("conformance/runtime").misses, [""; 0]);
}

#[test]
fn libraries() {
    let comparison = Comparison::of("conformance/libraries");
    comparison.mostly_holds();
    assert!(
        comparison.misses.iter().all(|miss| miss.starts_with("library_times")),
        "{:#?}",
        comparison.misses
    );
}

#[test]
fn timing() {
    Comparison::of("conformance/timing").mostly_holds();
}

#[test]
fn scenarios() {
    assert!(Comparison::of("conformance/scenarios").mostly_holds() <= 0.02);
}
