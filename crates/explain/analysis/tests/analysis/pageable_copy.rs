//! An asynchronous copy of pageable memory.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;

#[test]
fn it_holds_up_the_work_of_another_stream() {
    let body = "h = (char *)malloc(256 * M); DOWN(0, s[0]); busy(s[1]);";
    expect![[r#"
        Download h (s[0]) copies pageable memory, so cudaMemcpyAsync held the host for 1 unit.
        spin (s[1]) could have run meanwhile, but was not issued yet.
        1 unit at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::PinMemory));
}

#[test]
fn it_holds_up_host_work() {
    let body = "h = (char *)malloc(256 * M); DOWN(0, s[0]); usleep(1000);";
    expect![[r#"
        Download h (s[0]) copies pageable memory, so cudaMemcpyAsync held the host for 1 unit.
        Host work could have run meanwhile.
        1 unit at stake"#]]
    .assert_eq(&told(on("h100"), body, Remedy::PinMemory));
}

#[test]
fn pinned_memory_is_left_alone() {
    let body = "DOWN(0, s[0]); busy(s[1]);";
    assert_eq!(advice(on("h100"), body), []);
}

#[test]
fn a_blocking_copy_never_meant_to_overlap() {
    let body = "h = (char *)malloc(M); cudaMemcpy(h, d, M, cudaMemcpyDefault); usleep(1000);";
    assert_eq!(advice(on("h100"), body), []);
}
