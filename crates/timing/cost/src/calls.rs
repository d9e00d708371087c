//! What calls cost the host, and the delays around an operation.

use crate::{Costs, transfer_time};
use streamlanes_model::{Awaited, CallKind, Time};

/// A record or a wait, and a query, cost one part in this many of a launch.
const LIGHT_CALL_PART: Time = 5;
const QUERY_PART: Time = 14;
const EVENT_QUERY_PART: Time = 25;
/// A call that does not enter the driver.
const BRIEF_CALL: Time = 30;
/// A graph was prepared beforehand, so its nodes follow each other this many times as closely.
const GRAPH_SPEEDUP: Time = 5;
/// How fast the host pins pages, in GB/s.
const PINNING_SPEED: f64 = 2.6;
/// What a pool's first allocation costs the host, and each 32 MB that it grows by, as seen on an H100.
const POOL_FIRST_USE: Time = 8_000_000;
const POOL_GROWTH: Time = 35_000;
const POOL_GROWTH_BYTES: u64 = 32 << 20;
const INSTANTIATED_NODE: Time = 1_000;
/// An H100 took 15 to 40 µs.
const KERNEL_LOADING: Time = 20_000;
const THREAD_START: Time = 15_000;

impl Costs {
    /// From a call's start until it reaches the driver.
    pub fn call(&self, kind: CallKind) -> Time {
        use CallKind::*;
        let launch = self.profile.call_cost;
        match kind {
            Launch | GraphLaunch | Copy { .. } | Memset { .. } | Prefetch | HostFunction => launch,
            Record | StreamWait | AllocateAsync | FreeAsync | StreamSetting | Synchronize(_) => {
                launch / LIGHT_CALL_PART
            }
            Query(Awaited::Event) => launch / EVENT_QUERY_PART,
            Query(_) | ElapsedTime => launch / QUERY_PART,
            Allocate | Free | Setup | Threads | Work => self.overhead(BRIEF_CALL),
        }
    }

    /// From an operation's being free to start until it reaches its engine.
    pub fn start_latency(&self, in_graph: bool) -> Time {
        self.profile.start_latency / if in_graph { GRAPH_SPEEDUP } else { 1 }
    }

    /// From the end of what a thread waits for until it runs again.
    pub fn wake_up(&self) -> Time {
        self.profile.start_latency
    }

    pub fn pinning(&self, bytes: u64) -> Time {
        self.overhead(transfer_time(bytes, PINNING_SPEED))
    }

    pub fn pool_growth(&self, bytes: u64, is_first_use: bool) -> Time {
        let first_use = if is_first_use { POOL_FIRST_USE } else { 0 };
        self.overhead(bytes / POOL_GROWTH_BYTES * POOL_GROWTH + first_use)
    }

    pub fn instantiation(&self, nodes: u32) -> Time {
        self.overhead(u64::from(nodes) * INSTANTIATED_NODE)
    }

    pub fn kernel_loading(&self) -> Time {
        self.overhead(KERNEL_LOADING)
    }

    pub fn thread_start(&self) -> Time {
        self.overhead(THREAD_START)
    }
}
