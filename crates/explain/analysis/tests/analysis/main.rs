//! Each kind of advice: what brings each of its remedies, and what only looks like a fault.

mod account;
mod default_stream;
mod device_full;
mod early_sync;
mod engine_busy;
mod false_dependency;
mod implicit_sync;
mod pageable_copy;
mod unsynchronized_timing;
mod wait_before_record;

use streamlanes_analysis::{Advice, Analysis, Remedy, manual};
use streamlanes_engine::{Effort, Run, analyse, with_stack};
use streamlanes_model::{Job, Settings, SourceFile};

/// The start of a `main` with streams, events and buffers ready. Each kernel lasts a millisecond.
const START: &str = include_str!("start.cu");

/// In ideal units, so that no figure depends on a GPU's calibration.
fn on(device: &str) -> Settings {
    Settings { device: device.into(), ideal_units: true, ..Settings::default() }
}

fn run(settings: Settings, body: &str) -> Analysis {
    let text = format!("{START}{body}\ncudaDeviceSynchronize();\n}}");
    let job = Job { files: vec![SourceFile { name: "test.cu".into(), text }], settings, ..Job::default() };
    let trace = with_stack(|| Run::new(&job, Effort::Full).unwrap().finish());
    assert_eq!(trace.findings, []);
    analyse(trace, &job.settings)
}

fn advice(settings: Settings, body: &str) -> Vec<Advice> {
    run(settings, body).advice()
}

/// The words of the program's only piece of advice, which must have this remedy.
#[track_caller]
fn told(settings: Settings, body: &str, remedy: Remedy) -> String {
    let analysis = run(settings, body);
    let all = analysis.advice();
    assert_eq!(all.iter().map(|advice| advice.remedy).collect::<Vec<_>>(), [remedy]);
    assert!(manual::entry(all[0].kind.id()).is_some_and(|entry| !entry.paragraphs.is_empty()));
    let first_line = START.lines().count() as u32 + 1;
    assert!(all[0].locations.iter().any(|place| place.line >= first_line), "{:?}", all[0].locations);
    let text = format!("{}\n{}\n", all[0].sentence.text(&analysis.trace), all[0].extent(&analysis.trace));
    text.replace(". ", ".\n").trim_end().into()
}
