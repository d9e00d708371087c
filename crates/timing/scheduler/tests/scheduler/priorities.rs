//! Priorities, which choose whose blocks are placed next and do nothing else.

use crate::harness::*;
use streamlanes_model::{Cause, Profile, StreamId, StreamKind};

fn with_urgent_stream(profile: Profile) -> (Gpu, StreamId) {
    let mut gpu = Gpu::new(profile);
    let stream = gpu.stream(StreamKind::NonBlocking, -1);
    (gpu, stream)
}

#[test]
fn an_urgent_kernel_takes_over_when_blocks_end_and_no_sooner() {
    let (mut gpu, urgent_stream) = with_urgent_stream(profile());
    let long = gpu.issue(1, quarters(12, 10));
    gpu.run_until(3);
    let urgent = gpu.issue(urgent_stream, quarters(4, 5));
    gpu.run();
    assert_eq!(gpu.times(urgent), (10, 15));
    assert_eq!(gpu.waits(urgent), [held(3, 10, NO_THREADS, long)]);
    assert_eq!(gpu.waves(long), [(0, 10, 4), (15, 35, 4)]);
}

#[test]
fn at_equal_priority_it_waits_for_all_the_waves() {
    let mut gpu = Gpu::new(profile());
    gpu.issue(1, quarters(12, 10));
    gpu.run_until(3);
    let later = gpu.issue(2, quarters(4, 5));
    gpu.run();
    assert_eq!(gpu.times(later), (30, 35));
}

#[test]
fn an_urgent_kernel_that_does_not_fit_holds_up_one_that_would() {
    let (mut gpu, urgent_stream) = with_urgent_stream(profile());
    // Each SM is left with 512 threads.
    gpu.issue(1, grid(4, threads(768), 10));
    let urgent = gpu.issue(urgent_stream, quarters(1, 10));
    let small = gpu.issue(2, kernel(10));
    gpu.run();
    assert_eq!(gpu.starts(), [0, 10, 10]);
    assert_eq!(gpu.waits(small), [held(0, 10, Cause::Priority, urgent)]);
}

#[test]
fn copies_have_no_priority() {
    let (mut gpu, urgent_stream) = with_urgent_stream(profile());
    for stream in [1, 2, urgent_stream] {
        gpu.issue(stream, upload(10));
    }
    gpu.run();
    assert_eq!(gpu.starts(), [0, 10, 20]);
}

#[test]
fn an_urgent_kernel_passes_a_stalled_one_on_the_same_connection() {
    let (mut gpu, urgent_stream) = with_urgent_stream(Profile { hardware_queues: 1, ..profile() });
    for stream in [1, 1, urgent_stream] {
        gpu.issue(stream, kernel(10));
    }
    gpu.run();
    assert_eq!(gpu.starts(), [0, 10, 0]);
}
