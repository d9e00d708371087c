//! What calls cost the host.

use crate::{costs, ideal_costs};
use streamlanes_model::{Awaited, CallKind};

#[test]
fn issuing_work_costs_more_than_ordering_it_and_asking_costs_least() {
    assert_eq!(costs().call(CallKind::Launch), 5_000);
    assert_eq!(costs().call(CallKind::Copy { blocking: false }), 5_000);
    assert_eq!(costs().call(CallKind::Record), 1_000);
    assert_eq!(costs().call(CallKind::Query(Awaited::Event)), 200);
}

#[test]
fn pinning_runs_at_2_6_gb_s_and_a_pool_starts_with_8_ms() {
    assert_eq!(costs().pinning(2_600_001), 1_000_000);
    assert_eq!(costs().pool_growth(0, true), 8_000_000);
    assert_eq!(costs().pool_growth(0, false), 0);
}

#[test]
fn ideal_units_have_no_overheads() {
    let ideal = ideal_costs();
    for kind in [CallKind::Launch, CallKind::Record, CallKind::Allocate, CallKind::Query(Awaited::Stream)] {
        assert_eq!(ideal.call(kind), 0);
    }
    assert_eq!(ideal.start_latency(false), 0);
    assert_eq!(ideal.wake_up(), 0);
    assert_eq!(ideal.pinning(1 << 30), 0);
    assert_eq!(ideal.staging(1 << 30), 0);
    assert_eq!(ideal.pool_growth(1 << 30, true), 0);
    assert_eq!(ideal.kernel_loading(), 0);
}
