//! Programs against their recorded output. tests/conformance/README.md explains the marks.
//!
//! With `--nocapture` these print the figures of docs/accuracy.md.

use crate::harness::{as_recorded, fixtures, record};
use crate::replay::{can_be_replayed, holds_on};
use streamlanes_model::workload::Workload;
use streamlanes_model::{Ending, Settings, Severity, Trace};
use streamlanes_runtime::Effort;

/// The only figures that may be beyond their tolerance, each with the largest relative error that it may have.
const KNOWN_MISSES: [(&str, f64); 4] = [
    ("timing/one_hardware_queue.cu: pipeline, breadth first", 0.2),
    ("timing/pipeline.cu: 4 chunks, breadth first", 0.2),
    ("scenarios/mix_20.cu: operation 1 ends", 0.2),
    ("libraries/library_times.cu: a scan", 1.4),
];

/// The programs that commit an error on purpose, to see what CUDA returns, with that error's kind.
const INTENDED_ERRORS: [(&str, &str); 4] = [
    ("edges/device_arithmetic.cu", "divide-by-zero"),
    ("runtime/after_a_fault.cu", "misaligned-access"),
    ("runtime/callbacks.cu", "call-in-callback"),
    ("runtime/sticky_error.cu", "out-of-bounds"),
];

/// Four have launches from kernels, conditional nodes or launch attributes, and in two a kernel faults.
const WITHOUT_WORKLOAD: [&str; 6] = [
    "libraries/child_launches.cu",
    "libraries/conditional_nodes.cu",
    "libraries/dependent_launch.cu",
    "libraries/graph_resources.cu",
    "runtime/after_a_fault.cu",
    "runtime/sticky_error.cu",
];

#[derive(Default)]
struct Comparison {
    programs: usize,
    /// Lines that had to be identical and were not, and programs that did not run cleanly.
    faults: Vec<String>,
    /// Figures beyond their tolerance, by program and label, with their relative errors.
    misses: Vec<(String, f64)>,
    /// Lines that varied too much on the GPU to be compared.
    unsteady: usize,
    /// The relative error of every figure.
    errors: Vec<f64>,
    /// How many workloads gave the run's trace again, and how many gave that of a run on a second GPU too.
    replayed: usize,
    portable: usize,
}

pub fn figure(line: &str) -> Option<(&str, f64)> {
    let (label, value) = line.rsplit_once(": ")?;
    Some((label, value.split(' ').next()?.parse().ok()?))
}

impl Comparison {
    fn of(folder: &str) -> Self {
        let mut comparison = Self::default();
        let group = folder.trim_start_matches("conformance/");
        let mut paths: Vec<_> =
            fixtures().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "cu"));
        paths.sort();
        for path in paths {
            let name = format!("{group}/{}", path.file_name().unwrap().display());
            let recorded = std::fs::read_to_string(path.with_extension("out"))
                .unwrap_or_else(|_| panic!("{name} has no .out"));
            let text = std::fs::read_to_string(&path).unwrap();
            comparison.programs += 1;
            match record(&text, as_recorded(), Effort::Full) {
                Err(errors) => comparison.faults.push(format!("{name}: {errors}")),
                Ok((trace, workload)) => {
                    comparison.check_workload(&name, &text, workload);
                    comparison.check_ending(&name, &trace);
                    comparison.compare(&name, &trace.stdout(), &recorded);
                }
            }
        }
        comparison.errors.sort_by(f64::total_cmp);
        let Self { programs, faults, misses, unsteady, errors, replayed, portable } = &comparison;
        println!("{folder}: {programs} programs, {} figures, {unsteady} unsteady", errors.len());
        println!("{replayed} replay exactly, {portable} on a second GPU too");
        println!("median error {:.2}%, misses {misses:#?}", 100.0 * comparison.median_error());
        assert!(*programs > 0 && faults.is_empty(), "{}", faults.join("\n"));

        // A miss that has been mended must leave the list, or it could come back unseen.
        let known: Vec<_> =
            KNOWN_MISSES.into_iter().filter(|(figure, _)| figure.starts_with(group)).collect();
        let is_known =
            |((figure, error), (name, most)): (&(String, f64), &(&str, f64))| figure == name && error <= most;
        assert!(misses.len() == known.len() && misses.iter().zip(&known).all(is_known), "{misses:#?}");
        comparison
    }

    /// The harness has replayed it on the first GPU already.
    fn check_workload(&mut self, name: &str, text: &str, workload: Option<Workload>) {
        if workload.is_none() != WITHOUT_WORKLOAD.contains(&name) {
            self.faults.push(format!("{name}: has a workload: {}", workload.is_some()));
        }
        let Some(workload) = workload else { return };
        self.replayed += usize::from(can_be_replayed(&workload));
        self.portable +=
            usize::from(holds_on(text, &workload, Settings { device: "k20c".into(), ..as_recorded() }));
    }

    fn check_ending(&mut self, name: &str, trace: &Trace) {
        let errors: Vec<_> =
            trace.findings.iter().filter(|finding| finding.severity == Severity::Error).collect();
        let intended =
            INTENDED_ERRORS.into_iter().filter(|(program, _)| *program == name).map(|(_, kind)| kind);
        if trace.ending != Ending::Exited(0) || !errors.iter().map(|error| error.kind()).eq(intended) {
            self.faults.push(format!("{name}: {:?} {errors:?}", trace.ending));
        }
    }

    fn compare(&mut self, name: &str, simulated: &str, recorded: &str) {
        if simulated.lines().count() != recorded.lines().count() {
            return self.faults.push(format!("{name} printed:\n{simulated}instead of:\n{recorded}"));
        }
        for (got, expected) in simulated.lines().zip(recorded.lines()) {
            let allowed = match expected.split(' ').next() {
                Some("?") => {
                    self.unsteady += 1;
                    continue;
                }
                Some("~") => Some(0.85..=1.15),
                Some("~~") => Some(0.5..=2.0),
                _ => None,
            };
            match (allowed, figure(got), figure(expected)) {
                (Some(allowed), Some((label, got)), Some((same_label, expected))) if label == same_label => {
                    let label = label.trim_start_matches(['~', ' ']);
                    let error = (got / expected - 1.0).abs();
                    self.errors.push(error);
                    if !allowed.contains(&(got / expected)) {
                        self.misses.push((format!("{name}: {label}"), error));
                    }
                }
                _ if got == expected => {}
                _ => self.faults.push(format!("{name}: `{got}` instead of `{expected}`")),
            }
        }
    }

    /// A program that no longer replays must not leave the check unseen.
    #[track_caller]
    fn replays(self, replayed: usize, portable: usize) -> Self {
        assert_eq!((self.replayed, self.portable), (replayed, portable));
        self
    }

    fn median_error(&self) -> f64 {
        self.errors.get(self.errors.len() / 2).copied().unwrap_or(0.0)
    }
}

#[test]
fn language() {
    Comparison::of("conformance/language").replays(23, 8);
}

#[test]
fn further_programs() {
    Comparison::of("programs").replays(30, 24);
}

#[test]
fn runtime() {
    Comparison::of("conformance/runtime").replays(16, 0);
}

#[test]
fn libraries() {
    Comparison::of("conformance/libraries").replays(13, 2);
}

#[test]
fn edges() {
    Comparison::of("conformance/edges").replays(22, 6);
}

#[test]
fn timing() {
    assert!(Comparison::of("conformance/timing").replays(9, 0).median_error() <= 0.08);
}

#[test]
fn scenarios() {
    assert!(Comparison::of("conformance/scenarios").replays(20, 0).median_error() <= 0.02);
}
