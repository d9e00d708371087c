//! The legacy default stream against the other kinds of stream.

use crate::harness::*;
use streamlanes_model::StreamKind;

/// A kernel in a stream of this kind, one in the legacy stream, and one in a second stream of the kind.
fn around_legacy_work(kind: StreamKind) -> Gpu {
    let mut gpu = Gpu::new(profile());
    let before = gpu.stream(kind, 0);
    let after = gpu.stream(kind, 0);
    for stream in [before, LEGACY, after] {
        gpu.issue(stream, kernel(10));
    }
    gpu.run();
    gpu
}

#[test]
fn it_follows_and_precedes_blocking_and_per_thread_streams() {
    for kind in [StreamKind::Blocking, StreamKind::PerThread] {
        let gpu = around_legacy_work(kind);
        assert_eq!(gpu.starts(), [0, 10, 20]);
        assert_eq!(gpu.waits(1), [held(0, 10, DEFAULT_STREAM, 0)]);
        assert_eq!(gpu.waits(2), [held(0, 20, DEFAULT_STREAM, 1)]);
    }
}

#[test]
fn non_blocking_streams_are_exempt_both_ways() {
    let gpu = around_legacy_work(StreamKind::NonBlocking);
    assert_eq!(gpu.starts(), [0, 0, 0]);
    assert_eq!(gpu.operation(1).after, []);
    assert_eq!(gpu.operation(2).after, []);
}

#[test]
fn it_waits_for_the_last_work_of_every_blocking_stream() {
    let mut gpu = Gpu::new(profile());
    gpu.issue(1, kernel(10));
    let slow = gpu.issue(1, kernel(20));
    let quick = gpu.issue(2, kernel(5));
    let legacy = gpu.issue(LEGACY, upload(10));
    gpu.run();
    assert_eq!(gpu.times(legacy), (30, 40));
    assert_eq!(gpu.waits(legacy), [held(0, 5, DEFAULT_STREAM, quick), held(5, 30, DEFAULT_STREAM, slow)]);
}

#[test]
fn it_separates_every_round_anew() {
    let mut gpu = Gpu::new(profile());
    for stream in [1, 2, LEGACY, 1, 2, LEGACY, 1] {
        gpu.issue(stream, kernel(10));
    }
    gpu.run();
    assert_eq!(gpu.starts(), [0, 0, 10, 20, 20, 30, 40]);
}

#[test]
fn even_a_record_in_it_separates_streams() {
    let mut gpu = Gpu::new(profile());
    gpu.issue(1, kernel(10));
    let event = gpu.issue(LEGACY, record());
    let later = gpu.issue(2, kernel(10));
    gpu.run();
    assert_eq!(gpu.times(later), (10, 20));
    assert_eq!(gpu.waits(later), [held(0, 10, DEFAULT_STREAM, event)]);
}
