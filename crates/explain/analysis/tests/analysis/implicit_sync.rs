//! Calls that keep streams apart without being meant to.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;
use streamlanes_model::Settings;

#[test]
fn a_free_waits_for_the_gpu() {
    let body = "busy(s[0]); cudaFree(other); busy(s[1]);";
    expect![[r#"
        cudaFree waits for all work on the GPU.
        It held the host for 1 unit, so spin (s[1]) was issued late.
        1 unit at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::FreeLater));
}

#[test]
fn an_allocation_is_a_barrier_on_an_old_gpu() {
    let body = "busy(s[0]); cudaMalloc(&other, M); busy(s[1]);";
    expect![[r#"
        On this GPU, cudaMalloc keeps earlier and later work apart.
        spin (s[1]) waited 1 unit for spin (s[0]).
        1 unit at stake"#]]
    .assert_eq(&told(on("c2050"), body, Remedy::SetUpFirst));
}

#[test]
fn blocking_launches_wait_for_each_kernel() {
    let settings = Settings { environment: vec!["CUDA_LAUNCH_BLOCKING=1".into()], ..on("h100") };
    let body = "busy(s[0]); busy(s[1]);";
    expect![[r#"
        cudaLaunchKernel waits for its kernel, as CUDA_LAUNCH_BLOCKING is set.
        It held the host for 1 unit, so spin (s[1]) was issued late.
        1 unit at stake"#]]
    .assert_eq(&told(settings, body, Remedy::UnsetLaunchBlocking));
}

#[test]
fn an_allocation_is_no_barrier_on_a_new_gpu() {
    let body = "busy(s[0]); cudaMalloc(&other, M); busy(s[1]);";
    assert_eq!(advice(on("h100"), body), []);
}
