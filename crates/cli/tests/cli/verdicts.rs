//! The command destroys no file, and claims only what it has checked.

use crate::{Folder, STREAMLANES};
use serde_json::Value;

const HELLO: &str = "#include <cstdio>\nint main() { printf(\"hello\"); }";

#[test]
fn a_picture_replaces_only_a_picture() {
    let folder = Folder::with(&[("main.cu", HELLO), ("util.cu", "int util;"), ("old.svg", "old")]);
    for option in ["--svg", "--trace"] {
        folder.streamlanes(&format!("run {option} util.cu main.cu")).is(2, "").says("holds something else");
    }
    assert_eq!(folder.read("util.cu"), "int util;");
    folder.streamlanes("run --svg both --trace both main.cu").is(2, "").says("for both");
    for _ in 0..2 {
        folder.streamlanes("run --svg old.svg --trace trace main.cu").is(0, "hello");
        folder.streamlanes("run --svg picture --trace trace.json main.cu").is(0, "hello");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let folder = Folder::with(&[("main.cu", HELLO)]);
    for command in ["run", "check", "outputs", "link"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let outcome =
            folder.start(std::process::Command::new(STREAMLANES).args([command, "main.cu"]).stdout(full));
        outcome.is(2, "").says("cannot write");
    }
}

#[test]
fn a_check_says_what_it_left_out() {
    let hungry = "int main() { void *p; return cudaMalloc(&p, 1ull << 40) != cudaSuccess; }";
    let endless = "#include <cstdlib>\nint main() { for (;;) srand(rand()); }";
    let folder = Folder::with(&[("hungry.cu", hungry), ("endless.cu", endless), ("hello.cu", HELLO)]);
    for (arguments, why, status, errors) in [
        ("hungry.cu", "ran out of memory", 1, "1 error"),
        ("endless.cu --max-seconds 0.1", "was stopped", 2, "no error"),
    ] {
        let summary = format!("Not checked in full: {errors} so far, 0 pieces of advice\n");
        let outcome = folder.streamlanes(&format!("check {arguments}")).says(why);
        assert!(outcome.status == status && outcome.stdout.ends_with(&summary), "{}", outcome.stdout);
        let json: Value =
            serde_json::from_str(&folder.streamlanes(&format!("check --json {arguments}")).stdout).unwrap();
        assert!(json["complete"] == false && json["unchecked"][0].as_str().unwrap().contains(why));
    }
    folder.streamlanes("check hello.cu").is(0, "0 errors, 0 pieces of advice\n").says("was not judged");
}

#[test]
fn an_estimate_invents_nothing_and_clears_nothing() {
    let folder =
        Folder::with(&[("main.cu", include_str!("../../../../tests/verdicts/estimate_invents_fault.cu"))]);
    folder
        .streamlanes("run --estimate --timeline main.cu")
        .is(0, "")
        .says("withheld")
        .says("Simulated time unknown");
    let checked = folder.streamlanes("check --estimate main.cu");
    assert!(
        checked.status == 2 && checked.stdout.contains("Not checked in full: no error"),
        "{}",
        checked.stdout
    );
}

#[test]
fn a_race_comes_with_both_outputs() {
    let folder = Folder::with(&[("main.cu", include_str!("../../../../tests/verdicts/read_too_early.cu"))]);
    let text = folder.streamlanes("check main.cu").stdout;
    assert!(
        text.contains("a wait gives, it prints this\n    6\nin the other order, it prints this\n    0\n"),
        "{text}"
    );
    let json: Value = serde_json::from_str(&folder.streamlanes("check --json main.cu").stdout).unwrap();
    let race = &json["findings"][0];
    assert_eq!(race["schedule"], race["orders"]["unwaited"]["schedule"]);
    folder.streamlanes(&format!("run main.cu --schedule {}", race["schedule"])).is(0, "0\n");
}

#[test]
fn a_lane_of_tiny_operations_is_not_drawn_solid() {
    let lane = |pause: u32| {
        let text = format!(
            "#include <unistd.h>\n__global__ void tick() {{ __nanosleep(100000); }}
            int main() {{ for (int i = 0; i < 400; i++) {{ tick<<<1, 1>>>(); usleep({pause}); }} cudaDeviceSynchronize(); }}"
        );
        let drawn = Folder::with(&[("main.cu", text)]).streamlanes("run --timeline main.cu").stderr;
        drawn.lines().find(|line| line.starts_with("Compute")).unwrap().to_owned()
    };
    assert!(lane(500).matches(':').count() > 70 && !lane(500).contains('0'));
    assert!(lane(0).matches('0').count() > 70);
}

#[test]
fn a_program_that_fails_for_no_known_cause_gets_no_clean_bill() {
    let checked = Folder::with(&[("a.cu", "int main() { return 3; }")]).streamlanes("check a.cu");
    assert!(checked.status == 2 && checked.stdout.starts_with("Not checked in full"), "{}", checked.stdout);
}
