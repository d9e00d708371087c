//! What waited for what. Each loop is written as a GPU would have recorded it, and the answers follow by hand.

use crate::{Kineto, assert_near, predict, read, recorded, total_us};
use serde_json::json;
use streamlanes_model::Promise;

#[test]
fn waits_that_held_nothing_up_are_inferred_too() {
    let trace = predict(&read(&recorded("two_branches_plain.json.gz")).unwrap(), "");
    let edges = trace.operations.iter().flat_map(|operation| &operation.after);
    // Eight forks and seven joins, each of two branches.
    assert_eq!(edges.filter(|edge| edge.reason == Promise::Inferred).count(), 30);
}

#[test]
fn a_wait_may_be_for_a_stream_other_than_the_next_to_get_work() {
    // The main stream waits for batch n, and batch n + 1 is fetched before it computes.
    let mut trace = Kineto::default();
    trace.kernel("fetch", 0, 20, (10, 1000));
    for round in 1..=5 {
        trace.wait(round * 40);
        trace.kernel("fetch", round * 40 + 10, 20, (10 + round * 1001, 1000));
        trace.kernel("compute", round * 40 + 20, 7, (12 + round * 1001, 400));
    }
    let capture = trace.capture();
    assert_near(total_us(&capture, ""), 6005.0, 0.001);
    assert_near(total_us(&capture, "scale:compute=2"), 6005.0, 0.01);
    assert_near(total_us(&capture, "scale:fetch=0.1"), 2100.0, 0.01);
}

#[test]
fn a_stated_wait_is_not_called_inferred() {
    let mut trace = Kineto::default();
    trace.kernel("first", 0, 20, (10, 100));
    let record = trace.call("cudaEventRecord", 10, 1);
    trace.kernel("later", 20, 20, (111, 100));
    trace.call("cudaEventRecord", 30, 1);
    let wait = trace.call("cudaStreamWaitEvent", 40, 1);
    let stated = trace.work(wait, "cuda_sync", "Stream Wait Event", 7, (40, 1));
    stated["wait_on_stream"] = json!(20);
    stated["wait_on_cuda_event_record_corr_id"] = json!(record);
    trace.kernel("waiter", 300, 7, (310, 2000));
    let capture = trace.capture();
    assert_eq!(capture.rebuild(None).summary.inferred_waits, 0);
    assert_near(total_us(&capture, "scale:first=10"), 3000.0, 0.005);
    assert_near(total_us(&capture, "scale:later=10"), 2300.0, 0.005);
}

#[test]
fn each_of_two_stream_waits_in_a_row_gets_its_stream() {
    let mut trace = Kineto::default();
    for start in (0..4).map(|round| round * 1100) {
        trace.kernel("long", start, 20, (start + 10, 1000));
        trace.kernel("short", start + 10, 24, (start + 20, 500));
        trace.call("cudaStreamSynchronize", start + 20, 995);
        trace.call("cudaStreamSynchronize", start + 1020, 2);
    }
    let capture = trace.capture();
    assert_near(total_us(&capture, "scale:long=0.1"), 3.0 * 600.0 + 510.0, 0.015);
    assert_near(total_us(&capture, "no-waits"), 4003.0, 0.005);
}

#[test]
fn kernels_that_fill_the_gpu_do_not_overlap_once_the_waits_are_gone() {
    let total = |blocks: u32| {
        let mut trace = Kineto::default();
        for (round, stream) in (0..).zip([20, 24, 28]) {
            let shape = trace.kernel("gemm", round * 1100, stream, (round * 1100 + 10, 1000));
            (shape["grid"], shape["block"]) = (json!([blocks, 1, 1]), json!([256, 1, 1]));
            trace.call("cudaDeviceSynchronize", round * 1100 + 20, 995);
        }
        total_us(&trace.capture(), "no-waits")
    };
    assert_near(total(1 << 30), 3000.0, 0.005);
    assert_near(total(8), 1200.0, 0.03);
}

#[test]
fn a_pageable_download_holds_the_host_until_it_is_pinned() {
    let mut trace = Kineto::default();
    for start in (0..4).map(|round| round * 6600) {
        trace.kernel("render", start, 7, (start + 10, 1000));
        let call = trace.call("cudaMemcpy", start + 10, 6010);
        trace.work(call, "gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 7, (start + 1013, 5000))["bytes"] =
            json!(25_000_000);
    }
    let capture = trace.capture();
    assert_near(total_us(&capture, "no-waits"), total_us(&capture, ""), 0.001);
    // An A100's link moves those bytes in 1000 µs.
    assert_near(total_us(&capture, "pin no-waits"), 8000.0, 0.01);
    assert!(total_us(&capture, "pin") > 9000.0);
}

#[test]
fn a_gpu_clock_that_is_off_changes_no_prediction() {
    let total = |skew: i64| {
        let mut trace = Kineto::default();
        for start in (1..=20).map(|round| round * 1000) {
            trace.kernel("work", start, 7, ((start + 8).saturating_add_signed(skew), 900));
            trace.call("cudaDeviceSynchronize", start + 10, 902);
        }
        ["", "scale:work=0.5"].map(|changes| total_us(&trace.capture(), changes))
    };
    for [replayed, halved] in [-300, 0, 300].map(total) {
        assert_near(replayed, 19_900.0, 0.001);
        assert_near(halved, 19.0 * 550.0 + 450.0, 0.01);
    }
}

#[test]
fn branches_of_a_graph_that_are_listed_in_one_stream_still_overlap() {
    let mut trace = Kineto::default();
    let launch = trace.call("cudaGraphLaunch", 0, 20);
    for (name, interval) in
        [("fork", (30, 100)), ("left", (131, 1000)), ("right", (132, 400)), ("join", (1133, 100))]
    {
        trace.work(launch, "kernel", name, 7, interval);
    }
    let capture = trace.capture();
    assert_near(total_us(&capture, ""), 1203.0, 0.001);
    assert_near(total_us(&capture, "scale:left=0.1"), 603.0, 0.01);
}

#[test]
fn work_from_before_the_capture_began_keeps_its_place() {
    let mut trace = Kineto::default();
    for index in 0..3 {
        trace.work(1000 + index, "kernel", "early", 7, (100 + index as u64 * 501, 500));
    }
    trace.kernel("late", 150, 7, (1603, 100));
    let capture = trace.capture();
    assert_eq!(capture.rebuild(None).summary.without_call, 3);
    assert_near(total_us(&capture, ""), 1603.0, 0.001);
    assert_near(total_us(&capture, "scale:early=0.5"), 853.0, 0.005);
}
