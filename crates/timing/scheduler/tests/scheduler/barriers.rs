//! Waits that only some hardware and drivers add.

use crate::harness::*;
use streamlanes_model::{Cause, Profile, Wait};
use streamlanes_scheduler::{Config, Scheduler};

#[test]
fn a_barrier_keeps_later_work_from_earlier_work_and_promises_nothing() {
    let implicit: fn(&mut Scheduler, u32) = Scheduler::implicit_barrier;
    for (barrier, cause) in [(implicit, Cause::ImplicitSync), (Scheduler::load_kernel, Cause::LazyLoading)] {
        let mut gpu = Gpu::new(profile());
        let earlier = gpu.issue(1, kernel(10));
        barrier(&mut gpu.scheduler, 0);
        let later = gpu.issue(2, kernel(10));
        gpu.issue(3, upload(10));
        gpu.run();
        assert_eq!(gpu.starts(), [0, 10, 10]);
        assert_eq!(gpu.waits(later), [held(0, 10, cause, earlier)]);
        assert_eq!(gpu.operation(later).after, []);
    }
}

#[test]
fn kernels_issued_back_to_back_signal_their_ends_together() {
    let mut gpu = Gpu::new(Profile { delayed_signal: true, hardware_queues: 0, ..profile() });
    let own = gpu.issue(1, kernel(10));
    let other = gpu.issue(2, kernel(30));
    let copy = gpu.issue(1, download(5));
    gpu.run();
    assert_eq!(gpu.times(copy), (30, 35));
    assert_eq!(gpu.waits(copy), [held(0, 10, STREAM_ORDER, own), held(10, 30, Cause::DelayedSignal, other)]);
}

#[test]
fn wddm_holds_work_until_it_is_submitted_and_overlaps_only_one_buffer() {
    let mut gpu = Gpu::with_config(Config { profile: profile(), gpus: 1, wddm: true });
    let first = gpu.issue(1, kernel(10));
    gpu.issue(2, kernel(10));
    gpu.run_until(7);
    gpu.scheduler.submit();
    gpu.issue(3, kernel(10));
    gpu.scheduler.submit();
    gpu.run();
    assert_eq!(gpu.starts(), [7, 7, 17]);
    assert_eq!(gpu.waits(first), [Wait { from: 0, to: 7, cause: Cause::Batched, on: None }]);
}
