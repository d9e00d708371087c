//! Launches, and what makes them wait.

use crate::harness::*;
use streamlanes_model::workload::{Environment, Request};
use streamlanes_model::{CallKind, Profile, Settings};

#[test]
fn a_launch_returns_before_its_kernel_starts() {
    let mut host = Host::new();
    let call = host.launch(1);
    assert_eq!(call.end, CALL);
    assert_eq!(call.blocked, None);
    assert_eq!(host.times(0), (CALL + START, KERNEL_END));
}

#[test]
fn launch_blocking_makes_it_wait_for_its_kernel() {
    let mut host = Host::new();
    host.driver.set_environment(Environment { launch_blocking: true, ..Environment::default() });
    let call = host.launch(1);
    assert_eq!(call.end, KERNEL_END + WAKE);
    assert_eq!(call.awaited, [0]);
}

#[test]
fn a_full_launch_queue_holds_the_host_until_the_oldest_kernel_ends() {
    let mut host = Host::on(Profile { launch_queue: 2, ..profile() }, &Settings::default());
    assert_eq!(host.launch(1).end, CALL);
    assert_eq!(host.launch(1).end, 2 * CALL);
    let call = host.launch(1);
    assert_eq!(call.end, KERNEL_END + WAKE);
    assert_eq!(call.released_by, Some(0));
    assert_eq!(call.awaited, []);
}

#[test]
fn loading_is_lazy_by_default_from_cuda_12_2_and_on_request_from_11_7() {
    for (toolkit, lazy_loading, is_lazy) in [
        (12_020, None, true),
        (12_020, Some(false), false),
        (12_010, None, false),
        (11_070, Some(true), true),
        (11_060, Some(true), false),
    ] {
        let mut host = Host::on(Profile { toolkit, ..profile() }, &Settings::default());
        host.driver.set_environment(Environment { lazy_loading, ..Environment::default() });
        host.launch(1);
        let call = host.request(CallKind::Launch, Request::LoadKernel { device: 0 });
        host.launch(2);
        let loading = if is_lazy { 20_000 } else { 0 };
        let free = if is_lazy { KERNEL_END } else { 3 * CALL };
        assert_eq!(call.end, 2 * CALL + loading, "{toolkit}, {lazy_loading:?}");
        assert_eq!(host.times(1).0, free + START, "{toolkit}, {lazy_loading:?}");
    }
}

#[test]
fn in_ideal_units_only_the_kernel_takes_time() {
    let mut host = Host::on(profile(), &Settings { ideal_units: true, ..Settings::default() });
    assert_eq!(host.launch(1).end, 0);
    assert_eq!(host.times(0), (0, KERNEL));
}
