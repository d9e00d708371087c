//! Work in the default stream that keeps other streams apart.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;

#[test]
fn a_kernel_between_two_streams() {
    let body = "busy(s[0]); busy(0); busy(s[1]);";
    expect![[r#"
        spin (Default stream) is in the default stream, which takes turns with every blocking stream.
        It waited 1 unit for spin (s[0]).
        1 unit at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::UseAStream));
}

#[test]
fn a_blocking_copy_between_two_streams() {
    let body = "busy(s[0]); cudaMemcpy(d, h, M, cudaMemcpyDefault); busy(s[1]);";
    expect![[r#"
        Upload h (Default stream) is in the default stream, which takes turns with every blocking stream.
        It waited 1 unit for spin (s[0]).
        1 unit at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::CopyInAStream));
}

#[test]
fn a_kernel_that_needs_both_is_left_alone() {
    let body = "busy(s[0], d); busy(0, d); busy(s[1], d);";
    assert_eq!(advice(on("h100"), body), []);
}

#[test]
fn non_blocking_streams_do_not_take_turns_with_it() {
    let body = "EACH cudaStreamCreateWithFlags(&s[i], cudaStreamNonBlocking); busy(s[0]); busy(0);
        busy(s[1]);";
    assert_eq!(advice(on("h100"), body), []);
}
