//! Work that is ready, and held by the way the hardware queues it.

use crate::{advice, on, told};
use expect_test::expect;
use streamlanes_analysis::Remedy;
use streamlanes_model::Settings;

#[test]
fn one_copy_engine_is_blocked_by_a_download() {
    let body = "EACH { UP(i, s[i]); busy(s[i]); DOWN(i, s[i]); }";
    expect![[r#"
        Upload h (s[1]) was ready, but waited 1 unit behind Download h (s[0]), which was stalled ahead of it in the same hardware queue.
        It does not depend on it.
        3 times, 3 units at stake"#]].assert_eq(&told(on("c1060"), body, Remedy::IssueInRunningOrder));
}

#[test]
fn kernels_in_a_row_delay_their_signals() {
    let body = "EACH UP(i, s[i]); EACH busy(s[i]); EACH DOWN(i, s[i]);";
    expect![[r#"
        Download h (s[0]) was ready, but waited 1 unit for spin (s[3]), because this GPU announces kernels issued back to back only when all of them have ended.
        2 times, 3 units at stake"#]].assert_eq(&told(on("c2050"), body, Remedy::CopyAfterEachKernel));
}

#[test]
fn streams_share_a_hardware_queue() {
    let settings = Settings { environment: vec!["CUDA_DEVICE_MAX_CONNECTIONS=1".into()], ..on("h100") };
    let body = "busy(s[0]); busy(s[0]); busy(s[1]);";
    expect![[r#"
        spin (s[1]) was ready, but waited 1 unit behind spin (s[0]), which was stalled ahead of it in the same hardware queue.
        It does not depend on it.
        1 unit at stake"#]].assert_eq(&told(settings, body, Remedy::MoreQueues));
}

#[test]
fn the_other_order_suits_one_copy_engine() {
    let body = "EACH UP(i, s[i]); EACH busy(s[i]); EACH DOWN(i, s[i]);";
    assert_eq!(advice(on("c1060"), body), []);
}
