//! Streams that only ever take turns at one engine.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;

#[test]
fn copies_in_one_direction() {
    let body = "UP(0, s[0]); UP(1, s[1]);";
    expect![[r#"
        Upload h (s[1]) waited 1 unit for the upload engine, busy with Upload h (s[0]).
        No two engines ever work together.
        1 unit at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::OverlapCopies));
}

#[test]
fn kernels_on_a_gpu_that_runs_one_at_a_time() {
    let body = "busy(s[0]); busy(s[1]);";
    expect![[r#"
        spin (s[1]) waited 1 unit for the GPU, busy with spin (s[0]).
        No two engines ever work together.
        1 unit at stake"#]]
    .assert_eq(&told(on("c1060"), body, Remedy::OverlapKernels));
}

#[test]
fn a_gpu_with_no_copy_engine() {
    let body = "UP(0, s[0]); busy(s[1]);";
    expect![[r#"
        spin (s[1]) waited 1 unit for the GPU, busy with Upload h (s[0]).
        No two engines ever work together.
        1 unit at stake"#]]
    .assert_eq(&told(on("g80"), body, Remedy::NoOverlapOnThisGpu));
}

#[test]
fn long_host_functions() {
    let body = "EACH cudaLaunchHostFunc(s[i], work, 0);";
    expect![[r#"
        work (s[3]) waited 1 unit for the one thread that runs host functions, busy with work (s[2]).
        No two engines ever work together.
        3 times, 3 units at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::ShortHostFunctions));
}

#[test]
fn copies_in_both_directions_are_left_alone() {
    let body = "UP(0, s[0]); UP(1, s[1]); DOWN(2, s[2]);";
    assert_eq!(advice(on("h100"), body), []);
}
