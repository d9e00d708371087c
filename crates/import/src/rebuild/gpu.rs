//! The profile of the GPU that a capture was recorded on.

use crate::capture::{Capture, median, transfer};
use crate::kernel_name::clipped;
use streamlanes_model::workload::Work;
use streamlanes_model::{Direction, Evidence, Profile};

/// A smaller copy shows its latency more than the link's speed.
const TELLING_BYTES: u64 = 4 << 20;
/// By the PCIe generation that they have: a built-in GPU, and parts of the names of its likes.
const LIKES: [(&str, &[&str]); 2] = [
    ("h100", &["H100", "H200", "H800", "H20", "B100", "B200", "B300", "RTX 50", "Blackwell", "MI3"]),
    ("a100", &["A10", "A16", "A30", "A40", "A6000", "A800", "L4", "RTX 30", "RTX 40", "RTX A", "Ada"]),
];
/// What large pinned copies made by PyTorch reached on an H100, in GB/s.
const PCIE_5_SPEED: f64 = 55.0;

/// Also says whether the capture's own copies gave the link's speed.
pub fn profile(capture: &Capture) -> (Profile, bool) {
    let gpu = &capture.gpu;
    let by_name = LIKES.iter().find(|(_, names)| names.iter().any(|name| gpu.name.contains(name)));
    let like = match (by_name, gpu.compute_major) {
        (Some((id, _)), _) => id,
        (None, Some(9..)) => "h100",
        (None, Some(8)) => "a100",
        _ => "t4",
    };
    let own = Profile::all().into_iter().find(|profile| profile.name == gpu.name);
    let base = own.or_else(|| Profile::built_in(like)).expect("these are built in");
    let figure = |stated: Option<u32>, known: u32, most: u32| {
        stated.filter(|it| (1..=most).contains(it)).unwrap_or(known)
    };
    let speeds =
        |is_pageable| [Direction::Upload, Direction::Download].map(|way| speed(capture, way, is_pageable));
    let [upload, download] = speeds(false);
    let [staged_upload, staged_download] = speeds(true);
    let assumed = |speed: f64| if like == "h100" { PCIE_5_SPEED } else { speed };
    let profile = Profile {
        name: if gpu.name.is_empty() { "an unnamed GPU".into() } else { clipped(&gpu.name) },
        evidence: Evidence::Assumed,
        sms: figure(gpu.sms, base.sms, 1024),
        threads_per_sm: figure(gpu.threads_per_sm, base.threads_per_sm, 8192),
        shared_per_sm: figure(gpu.shared_per_sm, base.shared_per_sm, 10_000_000),
        upload_speed: upload.or(download).unwrap_or(assumed(base.upload_speed)),
        download_speed: download.or(upload).unwrap_or(assumed(base.download_speed)),
        staging_upload_speed: staged_upload.unwrap_or(base.staging_upload_speed),
        staging_download_speed: staged_download.unwrap_or(base.staging_download_speed),
        // What these limits held up is in the recorded delays already.
        copy_engines: base.copy_engines.max(2),
        hardware_queues: 32,
        resident_kernels: 1024,
        launch_queue: 1_000_000,
        delayed_signal: false,
        implicit_sync: false,
        ..base.clone()
    };
    (profile, upload.or(download).is_some())
}

/// In GB/s, which are bytes per nanosecond.
fn speed(capture: &Capture, way: Direction, is_pageable: bool) -> Option<f64> {
    const PARTS: f64 = 1000.0;
    let copies = capture
        .operations
        .iter()
        .filter(|it| transfer(&it.work) == Some(way) && it.work.is_pageable_copy() == is_pageable);
    let speeds = copies.filter_map(|operation| match operation.work {
        Work::Copy { bytes: bytes @ TELLING_BYTES.., .. } if operation.end > operation.start => {
            Some((bytes as f64 / (operation.end - operation.start) as f64 * PARTS) as i64)
        }
        _ => None,
    });
    median(speeds).map(|speed| (speed as f64 / PARTS).clamp(0.01, 1e6))
}
