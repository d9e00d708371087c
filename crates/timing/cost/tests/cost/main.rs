//! Lengths on a GPU with round figures. A GB/s is a byte in a nanosecond.

mod calls;
mod clock;
mod transfers;

use streamlanes_cost::Costs;
use streamlanes_model::{PeerLink, Profile};

fn profile() -> Profile {
    Profile {
        clock_khz: 1_500_000,
        memory_speed: 1000.0,
        upload_speed: 10.0,
        download_speed: 20.0,
        staging_upload_speed: 4.0,
        staging_download_speed: 5.0,
        staging_bytes: 100_000,
        nvlink_speed: 200.0,
        call_cost: 5_000,
        start_latency: 2_000,
        copy_latency: 300,
        ..Profile::built_in("h100").unwrap()
    }
}

fn costs() -> Costs {
    Costs::new(profile(), PeerLink::Pcie, false)
}

fn ideal_costs() -> Costs {
    Costs::new(profile(), PeerLink::Pcie, true)
}
