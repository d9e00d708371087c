//! Each fault is reported alone, and what only looks like one is not.

use crate::{analyse, program};
use streamlanes_analysis::manual;

#[track_caller]
fn expect(device: &str, kinds: &[&str], body: &str) {
    let (analysis, _) = analyse(&program(device, false, body));
    let advice = analysis.advice();
    let faults = analysis.trace.findings.iter().map(|finding| finding.kind());
    let found: Vec<_> = faults.chain(advice.iter().map(|advice| advice.kind.id())).collect();
    assert_eq!(found, kinds, "{advice:#?}");
    assert!(kinds.iter().all(|kind| manual::entry(kind).is_some_and(|entry| !entry.paragraphs.is_empty())));
}

const DEPTH_FIRST: &str = "EACH { UP(i, s[i]); busy(s[i], d + i * 64 * M, 4096); DOWN(i, s[i]); }";
const BREADTH_FIRST: &str = "EACH UP(i, s[i]); EACH busy(s[i], d + i * 64 * M, 4096); EACH DOWN(i, s[i]);";

#[test]
fn a_timed_pipeline_is_left_alone() {
    let timed = "cudaMemset(other, 0, M); cudaEventRecord(e[0]); PIPELINE cudaEventRecord(e[1]);
        cudaEventSynchronize(e[1]); cudaEventElapsedTime(&ms, e[0], e[1]); cudaFree(other);
        cudaMalloc(&other, M);";
    for pipeline in [DEPTH_FIRST, BREADTH_FIRST] {
        expect("h100", &[], &timed.replace("PIPELINE", pipeline).repeat(2));
    }
}

#[test]
fn a_program_without_streams_is_left_alone() {
    let body = "h = (char *)malloc(M); double t = now(); cudaMemcpy(d, h, M, cudaMemcpyHostToDevice); busy(0, d); busy(0, other);
        cudaMemcpy(h, d, M, cudaMemcpyDeviceToHost); printf(\"%f\", now() - t);";
    expect("h100", &[], body);
    expect("c1060", &[], body);
}

#[test]
fn the_right_issue_order_depends_on_the_gpu() {
    expect("c1060", &["false-dependency"], DEPTH_FIRST);
    expect("c1060", &[], BREADTH_FIRST);
    expect("c2050", &[], DEPTH_FIRST);
    expect("c2050", &["false-dependency"], BREADTH_FIRST);
    expect("g80", &["engine-busy"], BREADTH_FIRST);
}

#[test]
fn pageable_memory_spoils_either_order() {
    for pipeline in [DEPTH_FIRST, BREADTH_FIRST] {
        expect("h100", &["pageable-copy"], &format!("h = (char *)malloc(256 * M); {pipeline}"));
    }
    expect("h100", &[], "busy(s[0], d); cudaMemcpyAsync(&ms, d, 4, cudaMemcpyDeviceToHost, s[0]);");
}

#[test]
fn the_default_stream_is_a_fault_only_where_its_order_is_not_needed() {
    expect("h100", &["default-stream"], "EACH { UP(i, s[i]); busy(0, d); DOWN(i, s[i]); }");
    expect("h100", &["default-stream"], "EACH { busy(s[i]); cudaMemset(other, 0, 4); }");
    expect("h100", &["default-stream"], "busy(s[0]); cudaEventRecord(e[0]); busy(s[1]);");
    let blocking = "EACH { busy(s[i], d + i * 64 * M); cudaMemcpy(h + i * 64 * M, d + i * 64 * M, 64 * M, cudaMemcpyDefault); }";
    expect("h100", &["default-stream"], blocking);
    let timed_turns = "EACH { cudaEventRecord(e[i]); busy(s[i]); } cudaDeviceSynchronize(); EACH cudaEventElapsedTime(&ms, e[0], e[i]);";
    expect("h100", &["default-stream"], timed_turns);
    expect("h100", &[], "busy(s[0], d); busy(0, d); busy(s[1], d);");
    expect("h100", &[], "EACH busy(s[i], d + i * 64 * M); cudaMemcpy(h, d, 256 * M, cudaMemcpyDefault);");
}

#[test]
fn allocations_keep_streams_apart_only_on_older_gpus_and_frees_on_all() {
    let allocating = "EACH { cudaMalloc(&other, M); busy(s[i], other); }";
    expect("h100", &[], allocating);
    expect("c2050", &["implicit-sync"], allocating);
    expect("h100", &["implicit-sync"], "busy(s[0]); cudaFree(other); busy(s[1]);");
    expect("h100", &[], "busy(s[0]); cudaFree(other); busy(s[0]);");
}

#[test]
fn a_wait_between_streams_is_early_but_one_between_rounds_is_not() {
    expect("h100", &["early-sync"], "EACH { busy(s[i]); cudaStreamSynchronize(s[i]); }");
    expect("h100", &[], "EACH { busy(s[0]); busy(s[1]); busy(s[1]); cudaDeviceSynchronize(); }");
    expect("h100", &[], "busy(s[0], d); cudaStreamSynchronize(s[0]); busy(s[1], d);");
    expect(
        "h100",
        &[],
        "EACH { double t = now(); busy(s[i]); cudaDeviceSynchronize(); printf(\"%f\", now() - t); }",
    );
}

#[test]
fn the_first_turn_of_a_loop_may_wait_for_nothing() {
    let turn = "cudaStreamWaitEvent(s[0], e[0]); busy(s[0]); cudaEventRecord(e[1], s[0]);
        cudaStreamWaitEvent(s[1], e[1]); busy(s[1]); cudaEventRecord(e[0], s[1]);";
    expect("h100", &[], &format!("EACH {{ {turn} }}"));
    let late =
        "EACH { busy(s[0]); cudaStreamWaitEvent(s[1], e[0]); busy(s[1]); cudaEventRecord(e[0], s[0]); }";
    expect("h100", &["wait-before-record"], late);
}

#[test]
fn a_timer_must_see_the_work_end() {
    let missed = ["unsynchronized-timing"];
    let start = "{ double t = now(); busy(0);";
    let report = "printf(\"%f\", now() - t);";
    expect(
        "h100",
        &missed,
        &format!("{start} {report} }} cudaDeviceSynchronize(); {start} cudaDeviceSynchronize(); {report} }}"),
    );
    expect("h100", &[], &format!("{start} {report} cudaDeviceSynchronize(); {report} }}"));
    expect("h100", &[], &format!("{start} while (now() - t < 0.0005) {{}} }}"));
    expect(
        "h100",
        &missed,
        "cudaEventRecord(e[0]); busy(0); cudaEventRecord(e[1]); cudaEventElapsedTime(&ms, e[0], e[1]);",
    );
    expect("h100", &[], "EACH { busy(0); printf(\"%f\", now()); }");
    let elsewhere = "cudaEventRecord(e[0], s[0]); busy(s[1]); cudaEventRecord(e[1], s[0]);
        cudaEventSynchronize(e[1]); cudaEventElapsedTime(&ms, e[0], e[1]);";
    expect("h100", &missed, elsewhere);
}

#[test]
fn an_error_is_ignored_unless_its_code_is_looked_at() {
    let launch = "spin<<<1, 2048>>>(1, 0, 0);";
    let allocation = "cudaMalloc(&other, M * M)";
    expect("h100", &["failed-call", "ignored-error"], launch);
    expect("h100", &["failed-call", "ignored-error"], &format!("{allocation};"));
    expect("h100", &["failed-call"], &format!("{launch} puts(cudaGetErrorString(cudaGetLastError()));"));
    expect("h100", &["failed-call"], &format!("if ({allocation} != cudaSuccess) puts(\"too much\");"));
}

#[test]
fn a_first_launch_holds_back_other_streams_only_on_a_toolkit_that_loads_lazily() {
    let kinds = |device: &str, body: &str| {
        let mut document = program(device, false, body);
        document.settings.environment.clear();
        analyse(&document).0.advice().iter().map(|advice| advice.kind.id()).collect::<Vec<_>>()
    };
    assert_eq!(kinds("h100", BREADTH_FIRST), ["lazy-loading"]);
    assert_eq!(kinds("h100", DEPTH_FIRST), [""; 0]);
    assert_eq!(kinds("h100", &format!("busy(0); cudaDeviceSynchronize(); {BREADTH_FIRST}")), [""; 0]);
    assert_eq!(kinds("k40m", BREADTH_FIRST), [""; 0]);
}
