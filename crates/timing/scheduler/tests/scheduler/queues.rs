//! Hardware queues, where a stalled head holds up other streams.

use crate::harness::*;
use streamlanes_model::{Cause, Profile, StreamId, Time};

fn before_hyper_q() -> Profile {
    Profile { hardware_queues: 0, ..profile() }
}

/// "Blocked Queue" in Rennich's webinar on streams: two uploads, a kernel and a download, and then a lone download.
fn blocked_queue(profile: Profile) -> Gpu {
    let mut gpu = Gpu::new(profile);
    for task in [upload(1), upload(1), kernel(1), download(1)] {
        gpu.issue(1, task);
    }
    gpu.issue(2, download(1));
    gpu.run();
    gpu
}

#[test]
fn a_stalled_copy_holds_up_one_that_could_run() {
    let gpu = blocked_queue(before_hyper_q());
    assert_eq!(gpu.starts(), [0, 1, 2, 3, 4]);
    assert_eq!(gpu.waits(4), [held(0, 3, Cause::QueueHead, 3), held(3, 4, Cause::EngineBusy, 3)]);
    // The wait is the hardware's, and no promise.
    assert_eq!(gpu.operation(4).after, []);
    assert_eq!(gpu.operation(4).ready, Some(0));
}

#[test]
fn hyper_q_lets_that_copy_pass() {
    let gpu = blocked_queue(profile());
    assert_eq!(gpu.starts(), [0, 1, 2, 3, 0]);
    assert_eq!(gpu.waits(4), []);
}

/// "Blocked Kernel" in the same webinar: each kernel fills half the GPU.
fn halves(mut gpu: Gpu, streams: [StreamId; 4]) -> Gpu {
    for stream in streams {
        gpu.issue(stream, quarters(2, 1));
    }
    gpu.run();
    gpu
}

#[test]
fn in_one_queue_kernels_overlap_best_if_issued_breadth_first() {
    let depth_first = halves(Gpu::new(before_hyper_q()), [1, 1, 2, 2]);
    assert_eq!(depth_first.starts(), [0, 1, 1, 2]);
    assert_eq!(depth_first.waits(2), [held(0, 1, Cause::QueueHead, 1)]);
    let breadth_first = halves(Gpu::new(before_hyper_q()), [1, 2, 1, 2]);
    assert_eq!(breadth_first.starts(), [0, 0, 1, 1]);
}

#[test]
fn the_number_of_connections_counts_only_with_hyper_q() {
    for (profile, connections, starts) in
        [(profile(), 1, [0, 1, 1, 2]), (profile(), 2, [0, 1, 0, 1]), (before_hyper_q(), 2, [0, 1, 1, 2])]
    {
        let mut gpu = Gpu::new(profile);
        gpu.scheduler.set_connections(connections);
        assert_eq!(halves(gpu, [1, 1, 2, 2]).starts(), starts);
    }
}

#[test]
fn a_stream_beyond_the_queues_waits_for_the_last_kernel_of_another_to_start() {
    let mut gpu = Gpu::new(Profile { hardware_queues: 2, ..profile() });
    for stream in [1, 1, 2, 2, 3] {
        gpu.issue(stream, kernel(10));
    }
    gpu.run();
    assert_eq!(gpu.starts(), [0, 10, 0, 10, 10]);
    assert_eq!(gpu.waits(4), [held(0, 10, Cause::QueueHead, 1)]);
}

#[test]
fn an_idle_stream_gives_up_its_queue() {
    let mut gpu = Gpu::new(Profile { hardware_queues: 2, ..profile() });
    gpu.issue(1, kernel(10));
    gpu.issue(1, kernel(10));
    gpu.issue(2, kernel(1));
    gpu.run_until(2);
    let newcomer = gpu.issue(3, kernel(1));
    gpu.run();
    assert_eq!(gpu.times(newcomer), (2, 3));
}

/// The totals of Harris's two loops over four chunks: stream by stream, and stage by stage.
fn harris(profile: &Profile) -> [Time; 2] {
    let stages = [upload(1), quarters(4, 1), download(1)];
    let by_stream: Vec<_> =
        (1..=4).flat_map(|stream| stages.iter().map(move |task| (stream, task))).collect();
    let by_stage: Vec<_> = stages.iter().flat_map(|task| (1..=4).map(move |stream| (stream, task))).collect();
    [by_stream, by_stage].map(|order| {
        let mut gpu = Gpu::new(profile.clone());
        for (stream, task) in order {
            gpu.issue(stream, task.clone());
        }
        gpu.run();
        gpu.scheduler.now()
    })
}

#[test]
fn the_better_issue_order_depends_on_the_generation() {
    let c1060 = Profile { copy_engines: 1, resident_kernels: 1, ..before_hyper_q() };
    let c2050 = Profile { delayed_signal: true, ..before_hyper_q() };
    assert_eq!(harris(&c1060), [12, 8]);
    assert_eq!(harris(&c2050), [6, 9]);
    assert_eq!(harris(&profile()), [6, 6]);
}
