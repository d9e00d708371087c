//! Quick, seeded versions of the fuzzers. `SEEDS=100..600` searches further.

use std::ops::Range;
use std::panic::catch_unwind;
use streamlanes_engine::{Effort, Run};
use streamlanes_model::{Ending, Job, SourceFile};
use streamlanes_testing::{Target, mutate, native_output, random_program, with_stack};

fn seeds(usual: Range<u64>) -> Range<u64> {
    let chosen = std::env::var("SEEDS").ok();
    chosen.map_or(usual, |text| streamlanes_testing::seeds(&text).expect("a range such as 100..600"))
}

/// On the simulated host, on the simulated GPU with its lanes diverging, and under `g++` if it is there.
#[test]
fn random_programs_agree_everywhere() {
    let disagrees = |&seed: &u64| {
        let text = random_program::generate(seed);
        let expected = native_output(&text);
        let job = Job { files: vec![SourceFile { name: "a.cu".into(), text }], ..Job::default() };
        let trace = with_stack(|| Run::new(&job, Effort::Full).map(Run::finish));
        !trace
            .is_ok_and(|it| it.ending == Ending::Exited(0) && expected.is_none_or(|text| it.stdout() == text))
    };
    assert_eq!(
        seeds(0..8).filter(disagrees).collect::<Vec<_>>(),
        [0; 0],
        "docs/testing.md says how to write these out"
    );
}

fn damage(target: Target, usual: Range<u64>) {
    let samples = target.samples();
    for seed in seeds(usual) {
        let [sample, donor] = [seed * 37, seed * 101 + 1].map(|at| &samples[at as usize % samples.len()]);
        let text = (0..=seed % 3).fold(sample.clone(), |text, turn| mutate(&text, donor, seed * 3 + turn));
        let outcome = with_stack(|| catch_unwind(|| target.check(text.as_bytes())));
        assert!(outcome.is_ok(), "seed {seed}:\n{text}");
    }
}

#[test]
fn damaged_programs_are_refused_or_run() {
    damage(Target::Source, 0..80);
}

#[test]
fn damaged_links_are_refused_or_open() {
    damage(Target::Link, 0..300);
}

#[test]
fn damaged_files_are_refused_or_open() {
    damage(Target::File, 0..300);
}

#[test]
fn damaged_captures_are_refused_or_replayed() {
    damage(Target::Capture, 0..1500);
}
