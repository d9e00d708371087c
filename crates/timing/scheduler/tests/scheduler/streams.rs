//! Order within a stream, and overlap across streams.

use crate::harness::*;
use streamlanes_model::{Cause, Dependency, Profile, Promise, Wait};

#[test]
fn work_in_one_stream_takes_turns_though_its_engines_differ() {
    let mut gpu = Gpu::new(profile());
    let input = gpu.issue(1, upload(10));
    let compute = gpu.issue(1, kernel(20));
    let output = gpu.issue(1, download(5));
    gpu.run();
    assert_eq!(gpu.times(input), (0, 10));
    assert_eq!(gpu.times(compute), (10, 30));
    assert_eq!(gpu.times(output), (30, 35));
    assert_eq!(gpu.waits(input), []);
    assert_eq!(gpu.waits(compute), [held(0, 10, STREAM_ORDER, input)]);
    assert_eq!(gpu.waits(output), [held(0, 30, STREAM_ORDER, compute)]);
}

#[test]
fn work_that_has_ended_is_still_promised_but_holds_nothing() {
    let mut gpu = Gpu::new(profile());
    let first = gpu.issue(1, kernel(10));
    gpu.run_until(25);
    let second = gpu.issue(1, kernel(10));
    gpu.run();
    assert_eq!(gpu.times(second), (25, 35));
    assert_eq!(gpu.waits(second), []);
    assert_eq!(gpu.operation(second).after, [Dependency { on: first, reason: Promise::StreamOrder }]);
}

#[test]
fn four_streams_overlap_two_copies_and_two_kernels() {
    let mut gpu = Gpu::new(profile());
    for (stream, task) in [(1, upload(10)), (2, kernel(10)), (3, kernel(10)), (4, download(10))] {
        gpu.issue(stream, task);
    }
    gpu.run();
    for id in 0..4 {
        assert_eq!(gpu.times(id), (0, 10));
        assert_eq!(gpu.waits(id), []);
    }
}

#[test]
fn latency_counts_from_the_end_of_the_work_before() {
    let mut gpu = Gpu::new(profile());
    let first = gpu.issue(1, Task { latency: 3, ..kernel(10) });
    let second = gpu.issue(1, Task { latency: 3, ..kernel(10) });
    gpu.run();
    assert_eq!(gpu.times(first), (3, 13));
    assert_eq!(gpu.times(second), (16, 26));
    assert_eq!(gpu.operation(second).ready, Some(13));
    let latency = Wait { from: 13, to: 16, cause: Cause::Latency, on: None };
    assert_eq!(gpu.waits(second), [held(0, 13, STREAM_ORDER, first), latency]);
}

#[test]
fn host_functions_hold_their_streams_and_share_one_thread() {
    let mut gpu = Gpu::new(profile());
    let first = gpu.issue(1, host_function(10));
    let second = gpu.issue(2, host_function(10));
    let later = gpu.issue(2, kernel(5));
    gpu.run();
    assert_eq!(gpu.starts(), [0, 10, 20]);
    assert_eq!(gpu.waits(second), [held(0, 10, Cause::EngineBusy, first)]);
    assert_eq!(gpu.waits(later), [held(0, 20, STREAM_ORDER, second)]);
}

#[test]
fn a_launch_queue_is_full_until_its_oldest_work_ends() {
    let mut gpu = Gpu::new(Profile { launch_queue: 2, ..profile() });
    let oldest = gpu.issue(1, kernel(10));
    assert_eq!(gpu.scheduler.launch_queue_full(1), None);
    gpu.issue(1, kernel(10));
    assert_eq!(gpu.scheduler.launch_queue_full(1), Some(oldest));
    assert_eq!(gpu.scheduler.launch_queue_full(2), None);
    gpu.run_until(10);
    assert_eq!(gpu.scheduler.launch_queue_full(1), None);
}

#[test]
fn a_run_that_is_cut_short_has_its_causes_up_to_then() {
    let mut gpu = Gpu::new(profile());
    let running = gpu.issue(1, upload(10));
    let in_stream = gpu.issue(1, kernel(10));
    let at_engine = gpu.issue(2, upload(10));
    gpu.run_until(4);
    let operations = gpu.scheduler.operations();
    assert_eq!(operations[in_stream as usize].waits, [held(0, 4, STREAM_ORDER, running)]);
    assert_eq!(operations[at_engine as usize].waits, [held(0, 4, Cause::EngineBusy, running)]);
}
