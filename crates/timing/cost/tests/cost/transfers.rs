//! Copies and migrations.

use crate::{costs, profile};
use streamlanes_cost::Costs;
use streamlanes_model::Direction::{Download, Peer, Upload, WithinDevice};
use streamlanes_model::workload::Migration;
use streamlanes_model::{PeerLink, Profile};

#[test]
fn a_pinned_copy_takes_the_latency_and_its_bytes_at_the_speed_of_its_direction() {
    assert_eq!(costs().copy(Upload, 0, false), 300);
    assert_eq!(costs().copy(Upload, 1_000_000, false), 300 + 100_000);
    assert_eq!(costs().copy(Download, 1_000_000, false), 300 + 50_000);
}

#[test]
fn a_pageable_copy_keeps_pace_with_the_slower_of_staging_and_the_link() {
    assert_eq!(costs().copy(Upload, 1_000_000, true), 300 + 250_000);
    assert_eq!(costs().copy(Download, 1_000_000, true), 300 + 200_000);
    let slow_link = Costs::new(Profile { upload_speed: 2.0, ..profile() }, PeerLink::Pcie, false);
    assert_eq!(slow_link.copy(Upload, 1_000_000, true), 300 + 500_000);
}

#[test]
fn an_upload_that_was_staged_at_once_has_the_speed_of_the_link() {
    assert_eq!(costs().staging(100_000), 25_000);
    assert_eq!(costs().copy(Upload, 100_000, true), 300 + 10_000);
    assert_eq!(costs().copy(Upload, 100_004, true), 300 + 25_001);
}

#[test]
fn a_copy_within_the_device_reads_and_writes_each_byte() {
    // Accesses reach 850 of the 1000 GB/s.
    assert_eq!(costs().copy(WithinDevice, 850_000, false), 300 + 2_000);
}

#[test]
fn a_copy_between_gpus_has_the_speed_of_their_link() {
    let direction = Peer { from: 0, to: 1 };
    let nvlink = Costs::new(profile(), PeerLink::Nvlink, false);
    assert_eq!(nvlink.copy(direction, 1_000_000, false), 300 + 5_000);
    assert_eq!(costs().copy(direction, 1_000_000, false), 300 + 100_000);
}

#[test]
fn a_copy_through_the_host_reaches_88_percent_of_the_link_and_37_gb_s_at_most() {
    assert_eq!(costs().relay(880_001), 300 + 100_000);
    let fast = Profile { upload_speed: 100.0, download_speed: 100.0, ..profile() };
    assert_eq!(Costs::new(fast, PeerLink::Pcie, false).relay(3_700_000), 300 + 100_000);
}

#[test]
fn only_page_faults_make_a_migration_slower_than_a_copy() {
    assert_eq!(costs().migration(Upload, 1_300_001, Migration::Prefetch, true), 300 + 130_000);
    assert_eq!(costs().migration(Upload, 1_300_001, Migration::Demand, false), 130_000);
    // Faults reach 13% of the link's speed.
    assert_eq!(costs().migration(Upload, 1_300_001, Migration::Demand, true), 1_000_000);
}
