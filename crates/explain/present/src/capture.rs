//! What a reader must know about a replayed capture.

use crate::timeline::{Clock, words};
use streamlanes_model::capture::{Format, Summary};

pub const RACES_NOT_CHECKED: &str = "Races are not checked: a capture holds no addresses.";

/// Unexplained delays are mentioned if they come to one part in this many of the total.
const NOTABLE_PART: u64 = 50;

pub fn source(format: Format) -> &'static str {
    match format {
        Format::PyTorch => "PyTorch profiler",
        Format::NsightSystems => "Nsight Systems",
        Format::GpuTrace => "Nsight Systems GPU trace",
        Format::Exported => "Streamlanes trace",
    }
}

/// What the replay had to guess, in sentences.
pub fn guesses(summary: &Summary) -> Vec<String> {
    let mut guesses = Vec::new();
    if summary.without_call == summary.operations {
        guesses.push(
            "The file holds no host calls, so the host's part is presumed from the GPU's idle time.".into(),
        );
    } else if summary.without_call > 0 {
        let count = words::counted(summary.without_call.into(), "operation");
        guesses.push(format!("The file lacks the call of {count}, so its time is presumed."));
    }
    if summary.inferred_waits > 0 {
        let count = words::counted(summary.inferred_waits.into(), "wait");
        guesses.push(format!("The timing suggests {count} between streams, which the file does not state."));
    }
    if summary.unexplained > summary.span / NOTABLE_PART {
        let length = Clock::default().length(summary.unexplained);
        guesses.push(format!(
            "Work was delayed for {length} by something that the file does not show. Changes keep that."
        ));
    }
    guesses
}

/// For a prediction with pinned copies, if the capture does not show their speed.
pub fn assumed_link(summary: &Summary, gigabytes_per_second: f64) -> Option<String> {
    let speed = words::decimal(gigabytes_per_second, 1);
    (!summary.link_is_measured)
        .then(|| format!("Pinned copies reach {speed} GB/s, as is usual for this GPU's link."))
}
