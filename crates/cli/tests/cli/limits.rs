//! Programs that pass a limit, run with little memory. See `docs/limits.md`.

use crate::{Folder, Outcome, STREAMLANES};
use std::path::Path;
use std::process::Command;
use streamlanes_scenario::link;

const FOUR_GB: u32 = 4_000_000;

fn within(kilobytes: u32, folder: &Folder, arguments: &str) -> Outcome {
    let line = format!("ulimit -v {kilobytes} && exec \"$0\" {arguments}");
    folder.start(Command::new("sh").args(["-c", &line, STREAMLANES]))
}

fn run_within(kilobytes: u32, program: &str) -> Outcome {
    within(kilobytes, &Folder::with(&[("a.cu", program)]), "run a.cu >/dev/null")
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
        let Outcome { status, stderr, .. } = run_within(FOUR_GB, &expand(program));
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

#[test]
fn some_limits_only_make_a_call_fail() {
    let folder = Folder::with(&[("a.cu", include_str!("../../../../tests/limits/failures.cu"))]);
    within(FOUR_GB, &folder, "run a.cu").is(0, include_str!("../../../../tests/limits/failures.out"));
}

#[test]
fn too_much_input_is_refused_before_it_is_compiled() {
    let names: Vec<_> = (0..1001).map(|number| format!("{number}.cu")).collect();
    let folder = Folder::with(&names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
    let link = link::pack(&" ".repeat(17 << 20));
    within(FOUR_GB, &folder, "run *.cu").is(2, "").says("limit of 1000 files");
    within(FOUR_GB, &folder, "run /dev/zero").is(2, "").says("limit of 64 MiB");
    within(FOUR_GB, &folder, &format!("run {link}")).is(2, "").says("limit of 16 MB");
}
