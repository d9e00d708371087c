//! A timer that is stopped while its work is still running.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;
use streamlanes_model::Settings;

#[test]
fn a_clock_is_read_straight_after_a_launch() {
    let body = "double t = now(); busy(0); printf(\"%f\", now() - t);";
    for settings in [Settings::default(), on("h100")] {
        let words = told(settings, body, Remedy::SynchronizeBeforeClock);
        assert!(words.starts_with("The host reads its timer") && words.contains("before spin"), "{words}");
    }
}

#[test]
fn the_time_is_asked_for_too_soon() {
    let body = "cudaEventRecord(e[0]); busy(0); cudaEventRecord(e[1]);
        cudaEventElapsedTime(&ms, e[0], e[1]);";
    expect![[r#"
        cudaEventElapsedTime is called before its events have happened.
        It fails with cudaErrorNotReady and gives no time."#]]
    .assert_eq(&told(on("h100"), body, Remedy::SynchronizeEvent));
}

#[test]
fn the_events_are_in_another_stream() {
    let body = "cudaEventRecord(e[0], s[0]); busy(s[1]); cudaEventRecord(e[1], s[0]);
        cudaEventSynchronize(e[1]); cudaEventElapsedTime(&ms, e[0], e[1]);";
    expect!["Record e[1] (s[0]) does not wait for spin (s[1]), so the events measure 0 units and leave that work out."].assert_eq(&told(on("h100"), body, Remedy::RecordInWorkingStream));
}

#[test]
fn a_clock_that_is_read_after_a_wait_is_left_alone() {
    let body = "double t = now(); busy(0); cudaDeviceSynchronize(); printf(\"%f\", now() - t);";
    assert_eq!([Settings::default(), on("h100")].map(|settings| advice(settings, body)), [[], []]);
}

#[test]
fn a_buffer_may_be_cleared_between_measurements_but_not_timed_without_a_wait() {
    let timed = "{ double t = now(); busy(0); cudaDeviceSynchronize(); printf(\"%f\", now() - t); }";
    let allocate = "char *big; cudaMalloc(&big, 1 << 28);";
    let clear = "cudaMemset(big, 0, 1 << 28);";
    let doubts_timer = |body: String| {
        advice(Settings::default(), &body).iter().any(|it| it.remedy == Remedy::SynchronizeBeforeClock)
    };
    assert!(!doubts_timer(format!("{allocate} {timed} {clear} {timed}")));
    assert!(doubts_timer(format!("{allocate} double t = now(); {clear} printf(\"%f\", now() - t); {timed}")));
}
