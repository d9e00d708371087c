//! Another GPU's link and copy engines. Kernels and the host keep their speed.

use streamlanes_model::workload::{Work, Workload};
use streamlanes_model::{Direction, Profile, Time};

/// Gives the profile to time the workload on. Only recorded copies need new lengths.
pub fn with_link_of(workload: &mut Workload, own: &Profile, other: &Profile) -> Profile {
    for command in &mut workload.commands {
        let is_pageable = command.work.is_pageable_copy();
        let (Work::Copy { direction, bytes, .. }, Some(measured), Some(length)) =
            (&command.work, &mut command.measured, &mut command.length)
        else {
            continue;
        };
        let (old, new) = match direction {
            Direction::Upload => (own.upload_speed, other.upload_speed),
            Direction::Download => (own.download_speed, other.download_speed),
            _ => continue,
        };
        let [old, new] = [old, new].map(|speed| (*bytes as f64 / speed) as Time);
        // The host sets a pageable copy's pace, unless the link is slower still.
        *length = if is_pageable { new.max(*length) } else { length.saturating_sub(old) + new };
        measured.holds = measured.holds.max(1);
    }
    Profile {
        name: format!("{} with the link of {}", own.name, other.name),
        upload_speed: other.upload_speed,
        download_speed: other.download_speed,
        copy_engines: other.copy_engines,
        duplex: other.duplex,
        ..own.clone()
    }
}
