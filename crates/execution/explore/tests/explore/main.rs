//! Whole programs, checked for hazards and searched for outputs.

mod completeness;
mod course;
mod deadlocks;
mod oracle;
mod outputs;
mod races;

use std::path::{Path, PathBuf};
use streamlanes_explore::{HazardSearch, OutputSearch, Question};
use streamlanes_model::{
    Hazard, Job, Names, OutputOptions, Outputs, PrintOrder, Schedule, Settings, SourceFile, Trace, Verdict,
};
use streamlanes_runtime::{Effort, Run};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests")
}

/// The program may include "probe.h", "show.h" and "try.h". Its kernels are loaded first, as in the recordings.
fn job(text: &str) -> Job {
    let probe = std::fs::read_to_string(fixtures().join("conformance/probe.h")).unwrap()
        + "#include <cooperative_groups.h>\n#include <unistd.h>\n";
    let [show, attempt] = ["show.h", "try.h"]
        .map(|name| std::fs::read_to_string(fixtures().join("conformance/edges").join(name)).unwrap());
    let files = [("main.cu", text.to_owned()), ("probe.h", probe), ("show.h", show), ("try.h", attempt)];
    Job {
        labels: None,
        files: files.map(|(name, text)| SourceFile { name: name.into(), text }).into(),
        settings: Settings { environment: vec!["CUDA_MODULE_LOADING=EAGER".into()], ..Settings::default() },
    }
}

/// `body` is `main`, with the streams `a`, `b` and `c`, and a kernel `say` that prints its argument.
/// If `before` is one line, `body` starts on line 3.
fn program(before: &str, body: &str) -> Job {
    job(&format!(
        "#include \"probe.h\"\n__global__ void say(char c) {{ printf(\"%c\\n\", c); }} {before} int main() {{ \
         cudaStream_t a = new_stream(), b = new_stream(), c = new_stream();\n{body}\n}}"
    ))
}

/// The compiler recurses deeper than a test thread's stack allows.
fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(streamlanes_runtime::STACK_BYTES);
        builder
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn check(job: &Job) -> (Trace, Vec<Hazard>) {
    let (trace, found) = with_stack(|| HazardSearch::new(job, Effort::Full).unwrap().finish_with_trace());
    assert_eq!(found.limit, None);
    (trace, found.hazards)
}

/// For the findings of the trace and these hazards.
fn names(trace: &Trace, hazards: &[Hazard]) -> Names {
    Names::new(trace, None, trace.findings.iter().chain(hazards.iter().map(|hazard| &hazard.finding)))
}

fn play(job: &Job, schedule: Option<&Schedule>) -> Trace {
    let mut job = job.clone();
    job.settings.schedule = schedule.cloned();
    with_stack(|| Run::new(&job, Effort::Full).unwrap().finish())
}

/// Also plays the first and the last output, to see that their schedules give them.
fn search(job: &Job, options: OutputOptions) -> Outputs {
    let found = with_stack(|| OutputSearch::new(job, options).unwrap().finish());
    let ends = found.outputs.first().into_iter().chain(found.outputs[1..].last());
    for output in ends.filter(|_| options.print_order == PrintOrder::Stdout) {
        let trace = play(job, output.schedule.as_ref());
        assert_eq!((&trace.stdout(), &trace.ending), (&output.text, &output.ending), "{:?}", output.schedule);
    }
    found
}

/// The complete list, without line ends, and with "…" after what a hang prints.
#[track_caller]
fn texts(found: &Outputs) -> Vec<String> {
    assert_eq!(found.bound, None);
    let hangs =
        |output: &streamlanes_model::PossibleOutput| output.ending == streamlanes_model::Ending::Deadlock;
    found.outputs.iter().map(|it| it.text.replace('\n', "") + if hangs(it) { "…" } else { "" }).collect()
}

#[track_caller]
fn outputs(job: &Job) -> Vec<String> {
    texts(&search(job, OutputOptions::default()))
}

fn ask(job: &Job, text: &str) -> Verdict {
    with_stack(|| Question::new(job, OutputOptions::default(), text).unwrap().finish())
}

#[track_caller]
fn why_not(job: &Job, text: &str) -> String {
    match ask(job, text) {
        Verdict::Impossible { reason, .. } => reason,
        other => panic!("{other:?}"),
    }
}
