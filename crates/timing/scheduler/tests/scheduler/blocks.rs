//! Room on the SMs, and the waves that follow from it.

use crate::harness::*;
use streamlanes_model::workload::BlockShape;
use streamlanes_model::{Cause, Resource};
use streamlanes_scheduler::{Work, blocks_per_sm};

#[test]
fn a_grid_larger_than_the_gpu_runs_in_waves() {
    let mut gpu = Gpu::new(profile());
    let large = gpu.issue(1, quarters(9, 10));
    gpu.run();
    assert_eq!(gpu.times(large), (0, 30));
    // The two full waves are told as one.
    assert_eq!(gpu.waves(large), [(0, 20, 4), (20, 30, 1)]);
}

#[test]
fn the_next_kernel_overlaps_only_the_last_wave() {
    let mut gpu = Gpu::new(profile());
    let large = gpu.issue(1, quarters(9, 10));
    let next = gpu.issue(2, quarters(4, 10));
    gpu.run();
    assert_eq!(gpu.waits(next), [held(0, 20, NO_THREADS, large)]);
    assert_eq!(gpu.waves(next), [(20, 30, 3), (30, 40, 1)]);
    assert_eq!(gpu.operation(next).alone, 10);
}

#[test]
fn each_resource_can_be_the_one_that_runs_out() {
    for (shape, per_sm, resource) in [
        (threads(512), 4, Resource::Threads),
        (threads(32), 8, Resource::Blocks),
        (BlockShape { shared_bytes: 32_768, ..threads(32) }, 2, Resource::SharedMemory),
        (BlockShape { registers: 128, ..threads(256) }, 2, Resource::Registers),
    ] {
        assert_eq!(blocks_per_sm(&profile(), shape), per_sm);
        let mut gpu = Gpu::new(profile());
        let full = gpu.issue(1, grid(2 * per_sm, shape, 10));
        let next = gpu.issue(2, grid(1, shape, 10));
        gpu.run();
        assert_eq!(gpu.times(full), (0, 10));
        assert_eq!(gpu.waits(next), [held(0, 10, Cause::NoRoom(resource), full)]);
    }
}

#[test]
fn threads_are_taken_in_whole_warps() {
    // Three times 673 is under 2048, but three times 22 warps is over 64.
    assert_eq!(blocks_per_sm(&profile(), threads(672)), 3);
    assert_eq!(blocks_per_sm(&profile(), threads(673)), 2);
}

#[test]
fn a_block_needs_its_room_on_one_sm() {
    let mut gpu = Gpu::new(profile());
    // Each SM is left with 512 threads.
    let first = gpu.issue(1, grid(4, threads(768), 10));
    let wide = gpu.issue(2, quarters(1, 10));
    gpu.run();
    assert_eq!(gpu.waits(wide), [held(0, 10, NO_THREADS, first)]);
}

#[test]
fn blocks_spread_over_the_sms() {
    let mut gpu = Gpu::new(profile());
    // Had both gone to one SM, the other would hold the large block.
    let spread = gpu.issue(1, grid(2, BlockShape { shared_bytes: 20_000, ..threads(32) }, 10));
    let large = gpu.issue(2, grid(1, BlockShape { shared_bytes: 48_000, ..threads(32) }, 10));
    gpu.run();
    assert_eq!(gpu.waits(large), [held(0, 10, Cause::NoRoom(Resource::SharedMemory), spread)]);
}

#[test]
fn a_kernel_that_would_fit_waits_for_an_earlier_one_to_place_its_blocks() {
    let mut gpu = Gpu::new(profile());
    let earlier = gpu.issue(1, grid(5, threads(768), 10));
    let small = gpu.issue(2, kernel(5));
    gpu.run();
    assert_eq!(gpu.times(small), (10, 15));
    assert_eq!(gpu.waits(small), [held(0, 10, Cause::EarlierKernel, earlier)]);
}

#[test]
fn a_cooperative_kernel_starts_only_when_all_its_blocks_fit() {
    let mut gpu = Gpu::new(profile());
    let other = gpu.issue(1, quarters(1, 10));
    let work = Work::Kernel { blocks: 4, shape: threads(1024), together: true };
    let cooperative = gpu.issue(2, Task { work, ..quarters(4, 10) });
    gpu.run();
    assert_eq!(gpu.waves(cooperative), [(10, 20, 4)]);
    assert_eq!(gpu.waits(cooperative), [held(0, 10, NO_THREADS, other)]);
}

#[test]
fn a_memset_waits_for_a_full_gpu_only_if_it_needs_an_sm() {
    for (needs_sm, times) in [(true, (10, 12)), (false, (0, 2))] {
        let mut gpu = Gpu::new(profile());
        gpu.issue(1, quarters(4, 10));
        let fill = gpu.issue(2, memset(2, needs_sm));
        gpu.run();
        assert_eq!(gpu.times(fill), times);
    }
}
