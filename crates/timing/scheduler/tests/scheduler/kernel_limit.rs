//! The limit on kernels that run at once.

use crate::harness::*;
use streamlanes_model::{Cause, Profile, StreamKind};

fn with_limit(resident_kernels: u32) -> Gpu {
    Gpu::new(Profile { resident_kernels, ..profile() })
}

#[test]
fn a_kernel_past_the_limit_waits_for_any_other_to_end() {
    let mut gpu = with_limit(2);
    let oldest = gpu.issue(1, kernel(30));
    gpu.issue(2, kernel(10));
    let third = gpu.issue(3, kernel(10));
    let copy = gpu.issue(4, upload(10));
    gpu.run();
    assert_eq!(gpu.times(third), (10, 20));
    assert_eq!(gpu.waits(third), [held(0, 10, Cause::KernelLimit, oldest)]);
    assert_eq!(gpu.times(copy), (0, 10));
}

#[test]
fn a_limit_of_one_is_a_busy_engine() {
    let mut gpu = with_limit(1);
    let first = gpu.issue(1, kernel(10));
    let second = gpu.issue(2, kernel(10));
    gpu.run();
    assert_eq!(gpu.times(second), (10, 20));
    assert_eq!(gpu.waits(second), [held(0, 10, Cause::EngineBusy, first)]);
}

#[test]
fn a_memset_counts_as_a_kernel() {
    let mut gpu = with_limit(2);
    gpu.issue(1, memset(10, true));
    gpu.issue(2, kernel(20));
    gpu.issue(3, kernel(10));
    gpu.run();
    assert_eq!(gpu.starts(), [0, 0, 10]);
}

#[test]
fn at_the_limit_a_started_kernel_goes_on_though_a_more_urgent_one_waits() {
    let mut gpu = with_limit(1);
    let urgent_stream = gpu.stream(StreamKind::NonBlocking, -1);
    let started = gpu.issue(1, quarters(8, 10));
    let urgent = gpu.issue(urgent_stream, kernel(5));
    gpu.run();
    assert_eq!(gpu.times(started), (0, 20));
    assert_eq!(gpu.times(urgent), (20, 25));
}
