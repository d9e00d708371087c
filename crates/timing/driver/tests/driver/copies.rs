//! Copies and memsets. Each is issued behind a kernel, so that a wait shows.

use crate::harness::*;
use streamlanes_model::MemoryKind::{Device, Managed, Pageable, Pinned};
use streamlanes_model::workload::Work;
use streamlanes_model::{CallKind, HostSpan, Time};

const ASYNC: CallKind = CallKind::Copy { blocking: false };
const BLOCKING: CallKind = CallKind::Copy { blocking: true };
/// When the call, the second of the program, has paid its cost; and when its work starts.
const ISSUED: Time = 2 * CALL;
const STARTED: Time = KERNEL_END + START;

fn behind_a_kernel(kind: CallKind, work: Work) -> (Host, HostSpan) {
    let mut host = Host::with_kernel_in(LEGACY);
    let call = host.issue(kind, LEGACY, work);
    (host, call)
}

#[track_caller]
fn assert_returns_at_once(kind: CallKind, work: Work) {
    let (_, call) = behind_a_kernel(kind, work);
    assert_eq!(call.end, ISSUED);
    assert_eq!(call.blocked, None);
    assert_eq!(call.awaited, []);
}

#[track_caller]
fn assert_returns_when_done(kind: CallKind, work: Work) {
    let (mut host, call) = behind_a_kernel(kind, work);
    let (_, done) = host.times(1);
    assert_eq!(call.end, done + WAKE);
    assert_eq!(call.blocked, Some((ISSUED, done)));
    assert_eq!(call.awaited, [1]);
}

#[test]
fn an_asynchronous_pinned_copy_returns_at_once() {
    assert_returns_at_once(ASYNC, copy(Pinned, Device, 1_000_000));
    assert_returns_at_once(ASYNC, copy(Device, Pinned, 1_000_000));
}

#[test]
fn a_blocking_pinned_copy_returns_when_done() {
    for work in [copy(Pinned, Device, 1_000_000), copy(Device, Pinned, 1_000_000)] {
        assert_returns_when_done(BLOCKING, work.clone());
        let (_, call) = behind_a_kernel(BLOCKING, work);
        assert_eq!(call.end, STARTED + COPY_LATENCY + 100_000 + WAKE);
    }
}

#[test]
fn a_pageable_upload_that_fits_the_staging_buffer_costs_only_the_staging() {
    let (mut host, call) = behind_a_kernel(ASYNC, copy(Pageable, Device, STAGING_BYTES));
    assert_eq!(call.end, ISSUED + STAGING_BYTES / 5);
    assert_eq!(call.blocked, None);
    assert_eq!(host.times(1), (STARTED, STARTED + COPY_LATENCY + STAGING_BYTES / 10));
}

#[test]
fn one_byte_more_holds_the_host_and_promises_nothing() {
    let (_, call) = behind_a_kernel(ASYNC, copy(Pageable, Device, STAGING_BYTES + 1));
    assert_eq!(call.end, STARTED + COPY_LATENCY + STAGING_BYTES / 5 + WAKE);
    assert_eq!(call.released_by, Some(1));
    assert_eq!(call.awaited, []);
}

#[test]
fn a_blocking_pageable_upload_waits_however_small_and_promises_only_the_work_before_it() {
    let (_, call) = behind_a_kernel(BLOCKING, copy(Pageable, Device, 1_000));
    assert_eq!(call.end, STARTED + COPY_LATENCY + 100 + WAKE);
    assert_eq!(call.awaited, [0]);
}

#[test]
fn a_download_into_pageable_memory_returns_when_done_even_if_asynchronous() {
    for kind in [ASYNC, BLOCKING] {
        assert_returns_when_done(kind, copy(Device, Pageable, 1_000));
        let (_, call) = behind_a_kernel(kind, copy(Device, Pageable, 1_000));
        assert_eq!(call.end, STARTED + COPY_LATENCY + 200 + WAKE);
    }
}

#[test]
fn a_copy_within_the_device_returns_at_once_even_if_blocking() {
    assert_returns_at_once(ASYNC, copy(Device, Device, 1_000_000));
    assert_returns_at_once(BLOCKING, copy(Device, Device, 1_000_000));
}

#[test]
fn a_copy_of_managed_memory_waits_only_if_blocking() {
    assert_returns_at_once(ASYNC, copy(Managed, Device, 1_000_000));
    assert_returns_when_done(BLOCKING, copy(Managed, Device, 1_000_000));
}

#[test]
fn the_host_makes_a_copy_within_the_host_once_the_stream_has_drained() {
    for kind in [ASYNC, BLOCKING] {
        let (_, call) = behind_a_kernel(kind, copy(Pinned, Pinned, 1_000_000));
        // The host copies at 10 GB/s.
        assert_eq!(call.end, KERNEL_END + WAKE + 100_000);
        assert_eq!(call.awaited, [1]);
    }
}

#[test]
fn a_memset_waits_only_if_it_is_blocking_and_the_host_can_see_the_memory() {
    let memset = |memory| Work::Memset { bytes: 1_000, memory };
    assert_returns_at_once(CallKind::Memset { blocking: true }, memset(Device));
    for memory in [Pinned, Managed] {
        assert_returns_at_once(CallKind::Memset { blocking: false }, memset(memory));
        assert_returns_when_done(CallKind::Memset { blocking: true }, memset(memory));
    }
}

#[test]
fn a_blocking_copy_waits_for_blocking_streams_only() {
    for (stream, free) in [(1, KERNEL_END), (NON_BLOCKING, ISSUED)] {
        let call = Host::with_kernel_in(stream).issue(BLOCKING, LEGACY, copy(Device, Pinned, 1_000));
        assert_eq!(call.end, free + START + COPY_LATENCY + 100 + WAKE);
    }
}
