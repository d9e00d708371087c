//! How long things take on a GPU that does nothing else. All use of a profile's speeds is here.

mod account;
mod blocks;
mod calls;
mod demand;
mod transfers;

pub use account::Totals;
pub use blocks::BlockCost;
pub use demand::{Crowd, SHARED_UNITS};

use streamlanes_model::{PeerLink, Profile, Time};

/// A GPU's figures, ready to be asked.
#[derive(Clone, Debug)]
pub struct Costs {
    profile: Profile,
    peer_link: PeerLink,
    ideal_units: bool,
}

impl Costs {
    /// In `ideal_units` only stated lengths take time.
    pub fn new(mut profile: Profile, peer_link: PeerLink, ideal_units: bool) -> Self {
        if ideal_units {
            profile.call_cost = 0;
            profile.start_latency = 0;
            profile.copy_latency = 0;
            profile.duplex = 1.0;
        }
        Self { profile, peer_link, ideal_units }
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn ideal_units(&self) -> bool {
        self.ideal_units
    }

    /// A time that ideal units leave out.
    pub fn overhead(&self, time: Time) -> Time {
        if self.ideal_units { 0 } else { time }
    }
}

/// GB/s are bytes per nanosecond.
fn transfer_time(bytes: u64, speed: f64) -> Time {
    (bytes as f64 / speed) as Time
}
