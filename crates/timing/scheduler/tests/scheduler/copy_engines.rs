//! None, one and two copy engines.

use crate::harness::*;
use streamlanes_model::{Cause, EngineKind, Profile};

fn with_engines(copy_engines: u32) -> Gpu {
    Gpu::new(Profile { copy_engines, ..profile() })
}

#[test]
fn copies_in_one_direction_take_turns_however_many_engines_there_are() {
    for engines in 1..=3 {
        let mut gpu = with_engines(engines);
        let first = gpu.issue(1, upload(10));
        let second = gpu.issue(2, upload(20));
        let third = gpu.issue(3, upload(5));
        gpu.run();
        assert_eq!(gpu.starts(), [0, 10, 30]);
        let waits = [held(0, 10, Cause::EngineBusy, first), held(10, 30, Cause::EngineBusy, second)];
        assert_eq!(gpu.waits(third), waits);
    }
}

#[test]
fn one_engine_serves_both_directions_beside_a_kernel() {
    let mut gpu = with_engines(1);
    let up = gpu.issue(1, upload(10));
    let down = gpu.issue(2, download(10));
    let beside = gpu.issue(3, kernel(10));
    gpu.run();
    assert_eq!(gpu.times(down), (10, 20));
    assert_eq!(gpu.times(beside), (0, 10));
    assert_eq!(gpu.waits(down), [held(0, 10, Cause::EngineBusy, up)]);
    assert_eq!(gpu.operation(down).engine.unwrap().kind, EngineKind::Copy);
}

#[test]
fn two_engines_serve_one_direction_each() {
    let mut gpu = with_engines(2);
    let up = gpu.issue(1, upload(10));
    let down = gpu.issue(2, download(15));
    gpu.run();
    assert_eq!(gpu.times(up), (0, 10));
    assert_eq!(gpu.times(down), (0, 15));
    assert_eq!(gpu.operation(up).engine.unwrap().kind, EngineKind::Upload);
    assert_eq!(gpu.operation(down).engine.unwrap().kind, EngineKind::Download);
}

#[test]
fn with_no_engine_copies_and_kernels_take_turns() {
    let mut gpu = with_engines(0);
    let up = gpu.issue(1, upload(10));
    let compute = gpu.issue(2, kernel(10));
    let down = gpu.issue(3, download(10));
    gpu.run();
    assert_eq!(gpu.starts(), [0, 10, 20]);
    assert_eq!(gpu.waits(compute), [held(0, 10, Cause::EngineBusy, up)]);
    assert_eq!(gpu.waits(down), [held(0, 20, Cause::EngineBusy, compute)]);
}

#[test]
fn an_engine_takes_copies_in_the_order_in_which_they_became_free() {
    let mut gpu = with_engines(2);
    gpu.issue(1, upload(10));
    gpu.issue(2, kernel(5));
    let issued_first = gpu.issue(2, upload(10));
    let free_first = gpu.issue(3, upload(10));
    gpu.run();
    assert_eq!(gpu.times(free_first), (10, 20));
    assert_eq!(gpu.times(issued_first), (20, 30));
}

#[test]
fn opposite_copies_slow_each_other_only_while_both_run() {
    let mut gpu = Gpu::new(Profile { duplex: 0.5, ..profile() });
    let up = gpu.issue(1, upload(1_000_000));
    let down = gpu.issue(2, download(2_000_000));
    gpu.run();
    // The first 500 µs, at 7/8 of the speed, do 437.5 µs of the work. The other 562.5 take twice as long.
    assert_eq!(gpu.times(up), (0, 1_625_000));
    assert_eq!(gpu.times(down), (0, 2_625_000));
    assert_eq!(gpu.operation(up).alone, 1_000_000);
}
