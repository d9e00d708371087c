//! Copies, memsets and migrations.

use crate::{Costs, transfer_time};
use streamlanes_model::workload::Migration;
use streamlanes_model::{Direction, PeerLink, Time};

/// The part of the peak memory speed that real accesses reach.
const MEMORY_EFFICIENCY: f64 = 0.85;
/// How fast the host copies its own memory, in GB/s.
const HOST_SPEED: f64 = 10.0;
/// The part of the link's speed that migration by page faults reaches.
const FAULTING_EFFICIENCY: f64 = 0.13;
/// A copy between GPUs through the host reaches this part of the link's speed, and this many GB/s at most. Published runs
/// of p2pBandwidthLatencyTest without peer access give 22 GB/s over PCIe 4, and 37 between H100s.
const RELAY_EFFICIENCY: f64 = 0.88;
const MOST_RELAY_SPEED: f64 = 37.0;
/// A memset takes one part in this many of an operation's start latency, besides its bytes.
const MEMSET_LATENCY_PART: Time = 4;

impl Costs {
    pub fn copy(&self, direction: Direction, bytes: u64, pageable: bool) -> Time {
        let profile = &self.profile;
        // The host stages a large pageable copy piece by piece, and the engine keeps pace with that.
        let speed = match direction {
            Direction::Upload if pageable && !self.is_staged_at_once(bytes) => {
                profile.upload_speed.min(profile.staging_upload_speed)
            }
            Direction::Upload => profile.upload_speed,
            Direction::Download if pageable => profile.download_speed.min(profile.staging_download_speed),
            Direction::Download => profile.download_speed,
            // Each byte is read and written.
            Direction::WithinDevice => profile.memory_speed * MEMORY_EFFICIENCY / 2.0,
            Direction::WithinHost => HOST_SPEED,
            Direction::Peer { .. } => self.peer_speed(),
        };
        profile.copy_latency + transfer_time(bytes, speed)
    }

    /// The download that a copy between GPUs through the host begins with. The upload keeps pace with it.
    pub fn relay(&self, bytes: u64) -> Time {
        let link = self.profile.upload_speed.min(self.profile.download_speed);
        self.profile.copy_latency + transfer_time(bytes, (link * RELAY_EFFICIENCY).min(MOST_RELAY_SPEED))
    }

    pub fn memset(&self, bytes: u64) -> Time {
        let moving = transfer_time(bytes, self.profile.memory_speed * MEMORY_EFFICIENCY);
        self.profile.start_latency / MEMSET_LATENCY_PART + moving
    }

    /// Without page faults, the driver copies everything that a kernel may need before it starts.
    pub fn migration(&self, direction: Direction, bytes: u64, by: Migration, has_page_faults: bool) -> Time {
        let speed = match direction {
            Direction::Upload => self.profile.upload_speed,
            _ => self.profile.download_speed,
        };
        match by {
            Migration::Prefetch => self.copy(direction, bytes, false),
            Migration::Demand if has_page_faults => transfer_time(bytes, speed * FAULTING_EFFICIENCY),
            Migration::Demand => transfer_time(bytes, speed),
        }
    }

    /// What host code loses by touching managed memory that is on a GPU.
    pub fn host_page_faults(&self, bytes: u64) -> Time {
        self.overhead(self.migration(Direction::Download, bytes, Migration::Demand, true))
    }

    /// Whether a pageable upload fits the staging buffer, so that its call need not wait for its stream.
    pub fn is_staged_at_once(&self, bytes: u64) -> bool {
        bytes <= self.profile.staging_bytes
    }

    /// The host's time for filling the staging buffer.
    pub fn staging(&self, bytes: u64) -> Time {
        self.overhead(transfer_time(bytes, self.profile.staging_upload_speed))
    }

    pub fn host_copy(&self, bytes: u64) -> Time {
        transfer_time(bytes, HOST_SPEED)
    }

    pub fn peers_use_pcie(&self) -> bool {
        self.peer_link != PeerLink::Nvlink
    }

    pub(crate) fn peer_speed(&self) -> f64 {
        match self.peers_use_pcie() {
            true => self.profile.upload_speed.min(self.profile.download_speed),
            false => self.profile.nvlink_speed,
        }
    }
}
