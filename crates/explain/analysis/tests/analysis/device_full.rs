//! Kernels that take turns because the GPU has no room for both.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;

#[test]
fn grids_fill_the_gpu() {
    let body = "fill(s[0]); fill(s[1]);";
    expect![[r#"
        spin (s[1]) waited 1 unit for room on the SMs, whose threads were taken by spin (s[0]).
        1 unit at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::SmallerGrids));
}

#[test]
fn shared_memory_fills_the_gpu() {
    let body = "for (int i = 0; i < 2; i++) spin<<<14, 32, 40000, s[i]>>>(khz, 0);";
    expect![[r#"
        spin (s[1]) waited 1 unit for room on the SMs, whose shared memory was taken by spin (s[0]).
        1 unit at stake"#]]
    .assert_eq(&told(on("c2050"), body, Remedy::LessSharedMemory));
}

#[test]
fn more_kernels_than_can_be_resident() {
    let body = "for (int i = 0; i < 20; i++) { cudaStreamCreate(&s[0]);
        spin<<<1, 32, 0, s[0]>>>(khz, 0); }";
    expect![[r#"
        spin (s[20]) waited 1 unit for spin (s[4]), because this GPU runs no more kernels at once.
        1 unit at stake"#]]
    .assert_eq(&told(on("c2050"), body, Remedy::FewerKernels));
}

#[test]
fn a_full_gpu_is_the_aim_of_a_pipeline() {
    let body = "EACH { UP(i, s[i]); fill(s[i]); fill(s[i]); DOWN(i, s[i]); }";
    assert_eq!(advice(on("h100"), body), []);
}
