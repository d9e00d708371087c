//! What a recorded call does. Its name is all that a profiler gives, and this is the only place that reads it.

use streamlanes_model::{Awaited, CallKind};

/// Without the version, or the mark of a per-thread default stream: `cudaMemcpyAsync_ptsz_v7000`.
pub fn plain_name(name: &str) -> &str {
    name.split('_').next().unwrap_or(name)
}

/// For the runtime, the driver and HIP alike. `None` for a call that neither issues, waits nor allocates.
pub fn kind(name: &str) -> Option<CallKind> {
    let name = plain_name(name);
    let verb = ["cuda", "cu", "hip"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let blocking = !verb.ends_with("Async");
    Some(match verb {
        "GraphLaunch" => CallKind::GraphLaunch,
        "LaunchHostFunc" | "StreamAddCallback" => CallKind::HostFunction,
        "DeviceSynchronize" | "CtxSynchronize" | "ThreadSynchronize" => {
            CallKind::Synchronize(Awaited::Device)
        }
        "StreamSynchronize" => CallKind::Synchronize(Awaited::Stream),
        "EventSynchronize" => CallKind::Synchronize(Awaited::Event),
        "StreamQuery" => CallKind::Query(Awaited::Stream),
        "EventQuery" => CallKind::Query(Awaited::Event),
        "StreamWaitEvent" => CallKind::StreamWait,
        "MemPrefetchAsync" => CallKind::Prefetch,
        "MallocAsync" | "MemAllocAsync" => CallKind::AllocateAsync,
        "FreeAsync" | "MemFreeAsync" => CallKind::FreeAsync,
        _ if verb.starts_with("EventRecord") => CallKind::Record,
        _ if verb.contains("Launch") => CallKind::Launch,
        _ if verb.starts_with("Memcpy") => CallKind::Copy { blocking },
        _ if verb.starts_with("Memset") => CallKind::Memset { blocking },
        _ if verb.starts_with("Free") || verb.starts_with("MemFree") => CallKind::Free,
        _ if ["Malloc", "MemAlloc", "HostAlloc"].iter().any(|it| verb.starts_with(it)) => CallKind::Allocate,
        _ => return None,
    })
}
