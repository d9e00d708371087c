//! Records, and streams that wait for them.

use crate::harness::*;

#[test]
fn a_wait_holds_its_stream_until_the_recorded_work_has_ended() {
    let mut gpu = Gpu::new(profile());
    let producer = gpu.issue(1, upload(10));
    let event = gpu.issue(1, record());
    let wait = gpu.issue(2, wait_for(event));
    let consumer = gpu.issue(2, kernel(5));
    let bystander = gpu.issue(3, kernel(5));
    gpu.run();
    assert_eq!(gpu.times(event), (10, 10));
    assert_eq!(gpu.times(wait), (10, 10));
    assert_eq!(gpu.times(consumer), (10, 15));
    assert_eq!(gpu.times(bystander), (0, 5));
    assert_eq!(gpu.waits(event), [held(0, 10, STREAM_ORDER, producer)]);
    assert_eq!(gpu.waits(wait), [held(0, 10, EVENT, event)]);
    assert_eq!(gpu.waits(consumer), [held(0, 10, STREAM_ORDER, wait)]);
}

#[test]
fn work_after_the_record_and_before_the_wait_is_not_ordered() {
    let mut gpu = Gpu::new(profile());
    gpu.issue(1, kernel(10));
    let event = gpu.issue(1, record());
    gpu.issue(1, kernel(100));
    let before = gpu.issue(2, kernel(5));
    gpu.issue(2, wait_for(event));
    let after = gpu.issue(2, kernel(5));
    gpu.run();
    assert_eq!(gpu.times(before), (0, 5));
    assert_eq!(gpu.times(after), (10, 15));
}

#[test]
fn an_event_of_an_idle_stream_holds_nothing() {
    let mut gpu = Gpu::new(profile());
    gpu.issue(3, kernel(10));
    let event = gpu.issue(1, record());
    let wait = gpu.issue(2, wait_for(event));
    let consumer = gpu.issue(2, kernel(5));
    gpu.run();
    assert_eq!(gpu.waits(wait), []);
    assert_eq!(gpu.times(consumer), (0, 5));
}

#[test]
fn a_join_waits_for_each_branch_in_turn() {
    let mut gpu = Gpu::new(profile());
    gpu.issue(1, kernel(10));
    let quick = gpu.issue(1, record());
    gpu.issue(2, kernel(30));
    let slow = gpu.issue(2, record());
    let first = gpu.issue(3, wait_for(quick));
    let second = gpu.issue(3, wait_for(slow));
    let joined = gpu.issue(3, kernel(5));
    gpu.run();
    assert_eq!(gpu.times(joined), (30, 35));
    assert_eq!(gpu.waits(second), [held(0, 10, STREAM_ORDER, first), held(10, 30, EVENT, slow)]);
}

#[test]
fn a_kernel_queued_behind_a_record_starts_one_latency_later() {
    let mut gpu = Gpu::new(profile());
    gpu.issue(1, kernel(10));
    gpu.issue(1, record());
    let timed = gpu.issue(1, Task { latency: 3, ..kernel(10) });
    gpu.run();
    assert_eq!(gpu.times(timed), (16, 26));
}
