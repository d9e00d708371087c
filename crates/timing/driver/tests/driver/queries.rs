//! Calls that ask whether work has ended.

use crate::harness::*;
use streamlanes_driver::NOT_READY;
use streamlanes_model::workload::{Scope, Work};
use streamlanes_model::{CallKind, Settings};

#[test]
fn a_query_of_running_work_returns_at_once_and_promises_nothing() {
    let call = Host::with_kernel_in(1).query(Scope::Stream(1));
    assert_eq!(call.status, NOT_READY);
    assert_eq!(call.end, CALL + QUERY);
    assert_eq!(call.blocked, None);
    assert_eq!(call.awaited, []);
}

#[test]
fn a_query_that_succeeds_is_as_good_as_a_wait() {
    let mut host = Host::with_kernel_in(1);
    host.run_until(KERNEL_END);
    let call = host.query(Scope::Stream(1));
    assert_eq!(call.status, 0);
    assert_eq!(call.end, KERNEL_END + QUERY);
    assert_eq!(call.awaited, [0]);
}

#[test]
fn another_stream_is_ready_meanwhile_but_the_legacy_stream_is_not() {
    assert_eq!(Host::with_kernel_in(1).query(Scope::Stream(2)).status, 0);
    assert_eq!(Host::with_kernel_in(1).query(Scope::Stream(LEGACY)).status, NOT_READY);
}

#[test]
fn an_event_is_ready_while_the_work_behind_it_runs() {
    let mut host = Host::with_kernel_in(1);
    let event = Scope::Commands(host.issue(CallKind::Record, 1, Work::Record { event: 0 }).issued);
    host.launch(1);
    assert_eq!(host.query(event.clone()).status, NOT_READY);
    host.run_until(KERNEL_END);
    assert_eq!(host.query(event).status, 0);
    assert_eq!(host.query(Scope::Stream(1)).status, NOT_READY);
}

#[test]
fn fruitless_queries_in_a_row_are_one_span() {
    let mut host = Host::with_kernel_in(1);
    host.query(Scope::Stream(1));
    host.query(Scope::Stream(1));
    let call = host.query(Scope::Stream(1));
    assert_eq!(call.start, CALL);
    assert_eq!(call.end, CALL + 3 * QUERY);
}

#[test]
fn under_wddm_a_query_submits_the_work() {
    let mut host = Host::on(profile(), &Settings { wddm: true, ..Settings::default() });
    host.launch(1);
    host.run_until(50_000);
    host.query(Scope::Stream(1));
    assert_eq!(host.times(0).0, 50_000 + QUERY + START);
}
