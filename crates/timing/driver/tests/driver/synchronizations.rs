//! Calls that wait for a stream, an event or the device.

use crate::harness::*;
use streamlanes_model::CallKind;
use streamlanes_model::workload::{Request, Scope, Work};

#[test]
fn a_stream_is_awaited_without_the_others() {
    let mut host = Host::with_kernel_in(1);
    host.launch(2);
    let call = host.synchronize(Scope::Stream(1));
    assert_eq!(call.blocked, Some((2 * CALL + LIGHT_CALL, KERNEL_END)));
    assert_eq!(call.end, KERNEL_END + WAKE);
    assert_eq!(call.awaited, [0]);
}

#[test]
fn work_that_has_ended_costs_only_the_call_and_is_still_promised() {
    let mut host = Host::with_kernel_in(1);
    host.run_until(KERNEL_END);
    let call = host.synchronize(Scope::Stream(1));
    assert_eq!(call.end, KERNEL_END + LIGHT_CALL);
    assert_eq!(call.blocked, None);
    assert_eq!(call.awaited, [0]);
}

#[test]
fn the_legacy_stream_covers_blocking_streams_only() {
    assert_eq!(Host::with_kernel_in(1).synchronize(Scope::Stream(LEGACY)).end, KERNEL_END + WAKE);
    assert_eq!(Host::with_kernel_in(NON_BLOCKING).synchronize(Scope::Stream(LEGACY)).end, CALL + LIGHT_CALL);
}

#[test]
fn the_device_is_awaited_until_its_slowest_stream_ends() {
    let mut host = Host::with_kernel_in(NON_BLOCKING);
    let slowest = host.launch(NON_BLOCKING).issued[0];
    let latest = host.launch(1).issued[0];
    let call = host.synchronize(Scope::Device(0));
    assert_eq!(call.end, KERNEL_END + START + KERNEL + WAKE);
    assert_eq!(call.released_by, Some(slowest));
    assert_eq!(call.awaited, [slowest, latest]);
}

#[test]
fn an_event_is_awaited_without_the_work_behind_it() {
    let mut host = Host::with_kernel_in(1);
    let record = host.issue(CallKind::Record, 1, Work::Record { event: 0 });
    host.launch(1);
    let call = host.synchronize(Scope::Commands(record.issued.clone()));
    assert_eq!(record.end, CALL + LIGHT_CALL);
    assert_eq!(call.end, KERNEL_END + WAKE);
    assert_eq!(call.awaited, record.issued);
}

#[test]
fn a_free_waits_for_the_device_and_promises_nothing() {
    let call = Host::with_kernel_in(NON_BLOCKING).request(CallKind::Free, Request::Drain(Scope::Device(0)));
    assert_eq!(call.end, KERNEL_END + WAKE);
    assert_eq!(call.awaited, []);
}
