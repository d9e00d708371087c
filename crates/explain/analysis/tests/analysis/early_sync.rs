//! The host waits for one stream before it gives the next any work.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;
use streamlanes_model::Settings;

#[test]
fn a_wait_after_each_stream() {
    let body = "EACH { busy(s[i]); cudaStreamSynchronize(s[i]); }";
    expect![[r#"
        cudaStreamSynchronize makes the host wait for spin (s[0]).
        During that wait of 1 unit, spin (s[1]) could have run, but was not issued yet.
        3 times, 3 units at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::WaitAtTheEnd));
}

#[test]
fn a_blocking_copy_to_each_gpu() {
    let settings = Settings { gpus: 2, ..on("h100") };
    let body = "cudaSetDevice(1); cudaMalloc(&other, M); cudaSetDevice(0);
        cudaMemcpy(d, h, M, cudaMemcpyDefault); cudaSetDevice(1);
        cudaMemcpy(other, h, M, cudaMemcpyDefault);";
    expect![[r#"
        cudaMemcpy makes the host wait for Upload h (Default stream, GPU 0).
        During that wait of 1 unit, Upload h (Default stream, GPU 1) could have run, but was not issued yet.
        1 unit at stake"#]]
    .assert_eq(&told(settings, body, Remedy::CopyToAllGpusFirst));
}

#[test]
fn a_wait_for_data_that_is_used_next_is_left_alone() {
    let body = "busy(s[0], d); cudaStreamSynchronize(s[0]); busy(s[1], d);";
    assert_eq!(advice(on("h100"), body), []);
}
