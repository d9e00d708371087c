//! Running a program given as text or as a file of the repository.

use crate::replay::assert_replays;
use std::path::{Path, PathBuf};
use streamlanes_model::workload::Workload;
use streamlanes_model::{Ending, Job, Settings, SourceFile, Trace};
use streamlanes_runtime::{Effort, Run};

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests")
}

pub fn on(device: &str) -> Settings {
    Settings { device: device.into(), ..Settings::default() }
}

/// The recordings were made with eager loading.
pub fn as_recorded() -> Settings {
    Settings { environment: vec!["CUDA_MODULE_LOADING=EAGER".into()], ..Settings::default() }
}

/// The program may include "probe.h", "show.h", "try.h" and "timed.h".
pub fn job(text: &str, settings: Settings) -> Job {
    let [probe, show, attempt, timed] = ["probe.h", "edges/show.h", "edges/try.h", "kernels/timed.h"]
        .map(|path| std::fs::read_to_string(fixtures().join("conformance").join(path)).unwrap());
    let files = [
        ("main.cu", text.to_owned()),
        ("probe.h", probe),
        ("show.h", show),
        ("try.h", attempt),
        ("timed.h", timed),
    ];
    Job {
        files: files.map(|(name, text)| SourceFile { name: name.into(), text }).into(),
        settings,
        labels: None,
    }
}

/// The compiler recurses deeper than a test thread's stack allows.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(streamlanes_runtime::STACK_BYTES)
            .spawn_scoped(scope, work)
            .unwrap();
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Also checks that the run's workload, if it has one, gives its timeline again.
pub fn record(text: &str, settings: Settings, effort: Effort) -> Result<(Trace, Option<Workload>), String> {
    let (trace, workload) = with_stack(|| {
        let mut run =
            Run::new(&job(text, settings.clone()), effort).map_err(|errors| format!("{errors:#?}"))?;
        if !run.step(60_000_000_000) {
            run.stop("the test's fuel ran out");
        }
        let workload = run.workload();
        Ok::<_, String>((run.finish(), workload))
    })?;
    workload.iter().for_each(|workload| assert_replays(workload, &trace, &settings));
    Ok((trace, workload))
}

pub fn try_run(text: &str, settings: Settings, effort: Effort) -> Result<Trace, String> {
    record(text, settings, effort).map(|(trace, _)| trace)
}

pub fn run(text: &str, settings: Settings) -> Trace {
    try_run(text, settings, Effort::Full).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

/// Runs `body` as `main`, with the helpers of probe.h and the streams `a` and `b`.
pub fn run_main(before: &str, body: &str, settings: Settings) -> Trace {
    let streams = "cudaStream_t a = new_stream(), b = new_stream();";
    run(&format!("#include \"probe.h\"\n{before}\nint main() {{ {streams}\n{body}\n}}"), settings)
}

/// From the first operation's start to the last one's end, in milliseconds or units.
pub fn total(trace: &Trace) -> f64 {
    assert_eq!(trace.ending, Ending::Exited(0));
    let (start, end) = trace.busy_span().unwrap();
    (end - start) as f64 / 1e6
}
