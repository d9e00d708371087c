//! Each kind of advice: what brings each of its remedies, and what only looks like a fault.

mod account;
mod default_stream;
mod device_full;
mod early_sync;
mod engine_busy;
mod false_dependency;
mod implicit_sync;
mod launch_bound;
mod lazy_loading;
mod page_faults;
mod pageable_copy;
mod short_copy;
mod small_copies;
mod unsynchronized_timing;
mod wait_before_record;

use streamlanes_analysis::{Advice, Analysis, Remedy, manual};
use streamlanes_engine::{Effort, Run, analyse, with_stack};
use streamlanes_model::{Job, Profile, Settings, SourceFile};

/// The start of a `main` with streams, events and buffers ready. Each kernel lasts a millisecond.
const START: &str = include_str!("start.cu");

/// In ideal units, so that no figure depends on a GPU's calibration.
fn on(device: &str) -> Settings {
    Settings { device: device.into(), ideal_units: true, ..Settings::default() }
}

/// For advice on overheads, which ideal units lack. The figures are round: a cycle is a nanosecond, in which the link
/// moves 10 bytes. A call costs less than a start, so the host keeps ahead and its own code moves no figure.
fn with_overheads() -> Settings {
    let profile = Profile {
        clock_khz: 1_000_000,
        upload_speed: 10.0,
        download_speed: 10.0,
        call_cost: 1_000,
        start_latency: 2_000,
        copy_latency: 1_000,
        ..Profile::built_in("h100").unwrap()
    };
    let environment = vec!["CUDA_MODULE_LOADING=EAGER".into()];
    Settings { custom: Some(Box::new(profile)), environment, ..Settings::default() }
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

/// The program's only piece of advice, which must have this remedy, and its words.
#[track_caller]
fn only(settings: Settings, body: &str, remedy: Remedy) -> (Advice, String) {
    let analysis = run(settings, body);
    let mut all = analysis.advice();
    assert_eq!(all.iter().map(|advice| advice.remedy).collect::<Vec<_>>(), [remedy]);
    let advice = all.remove(0);
    assert!(manual::entry(advice.kind.id()).is_some_and(|entry| !entry.paragraphs.is_empty()));
    let first_line = START.lines().count() as u32 + 1;
    assert!(advice.locations.iter().any(|place| place.line >= first_line), "{:?}", advice.locations);
    let text = format!("{}\n{}\n", advice.sentence.text(&analysis.trace), advice.extent(&analysis.trace));
    (advice, text.replace(". ", ".\n").trim_end().into())
}

#[track_caller]
fn told(settings: Settings, body: &str, remedy: Remedy) -> String {
    only(settings, body, remedy).1
}
