//! Programs that pass a limit, run with little memory. See `docs/limits.md`.

use crate::{Folder, Outcome, STREAMLANES};
use std::path::Path;
use std::process::Command;

fn run_within(kilobytes: u32, program: &str) -> Outcome {
    let line = format!("ulimit -v {kilobytes} && exec \"$0\" run a.cu >/dev/null");
    Folder::with(&[("a.cu", program)]).start(Command::new("sh").args(["-c", &line, STREAMLANES]))
}

/// Writes out each `«COUNT TEXT»`.
fn expand(program: &str) -> String {
    let part = |(index, part): (usize, &str)| match part.split_once(' ').filter(|_| index % 2 == 1) {
        Some((count, text)) => text.repeat(count.parse().unwrap()),
        None => part.to_owned(),
    };
    program.split(['«', '»']).enumerate().map(part).collect()
}

fn assert_refusals(folder: &str) {
    for entry in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/limits").join(folder).read_dir().unwrap()
    {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let (words, program) = text.strip_prefix("// Refusal: ").unwrap().split_once('\n').unwrap();
        let Outcome { status, stderr, .. } = run_within(4_000_000, &expand(program));
        let is_named = stderr.lines().any(|line| line.starts_with("error") && line.contains(words));
        assert!(status > 0 && is_named, "{}: status {status}, {stderr:.500}", path.display());
    }
}

#[test]
fn each_limit_gives_a_refusal_that_names_it() {
    assert_refusals("quick");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without --release")]
fn a_million_of_anything_is_refused_too() {
    assert_refusals("slow");
}

#[test]
fn a_system_with_less_memory_gives_a_refusal_too() {
    let program = include_str!("../../../../tests/limits/quick/written_memory.cu");
    run_within(600_000, program).is(2, "").says("more memory than the system allows");
}
