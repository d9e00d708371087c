//! A wait for an event that has not been recorded.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;

#[test]
fn the_record_comes_later() {
    let body = "busy(s[0]); cudaStreamWaitEvent(s[1], e[0]); cudaEventRecord(e[0], s[0]); busy(s[1]);";
    expect![[r#"
        Wait for e[0] (s[1]) does nothing, because it is issued before Record e[0] (s[0]).
        The stream goes on without waiting."#]]
    .assert_eq(&told(on("h100"), body, Remedy::RecordFirst));
}

#[test]
fn the_event_is_never_recorded() {
    let body = "busy(s[0]); cudaStreamWaitEvent(s[1], e[0]); busy(s[1]);";
    expect![[r#"
        Wait for e[0] (s[1]) does nothing, because the event is never recorded.
        The stream goes on without waiting."#]]
    .assert_eq(&told(on("h100"), body, Remedy::RecordFirst));
}

#[test]
fn a_wait_after_its_record_is_left_alone() {
    let body = "busy(s[0]); cudaEventRecord(e[0], s[0]); cudaStreamWaitEvent(s[1], e[0]); busy(s[1]);";
    assert_eq!(advice(on("h100"), body), []);
}
