//! What a check of one run rests on, so that "nothing found" is said only of what was looked at.

use crate::timeline::words;
use streamlanes_model::{Ending, Hazards, Severity, Trace};

/// `cudaErrorMemoryAllocation` and `cudaErrorNotReady`.
const OUT_OF_MEMORY: u32 = 2;
const NOT_READY: u32 = 600;

/// What even a complete check leaves open.
pub fn scope(hazards: Option<&Hazards>) -> String {
    let sampled = hazards.map(|hazards| hazards.sampled_kernels.join(", ")).filter(|names| !names.is_empty());
    let sampled = sampled.map(|names| {
        format!(" The threads of {names} were compared with each other only in a sample of their work.")
    });
    "Only the path that this run took was checked. Whether its values are right was not judged.".to_owned()
        + &sampled.unwrap_or_default()
}

/// Why a part of the program was not checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Omission {
    Estimated,
    Stopped,
    OutOfMemory,
    /// It gave up after a call failed, or for want of GPUs.
    GaveUp(i32),
    /// It ended in this way, and nothing that was found says why.
    Failed(Ending),
    /// The search for races says how far it came.
    SomeRaces(String),
    AllRaces,
}

/// Empty if the check is complete. `hazards` is `None` if races were not looked for.
pub fn omissions(trace: &Trace, hazards: Option<&Hazards>) -> Vec<Omission> {
    let failures =
        || trace.host.iter().map(|span| span.status).filter(|status| ![0, NOT_READY].contains(status));
    let lacks_gpus = trace.gpus_wanted.is_some_and(|wanted| wanted > trace.gpus);
    let found = hazards.iter().flat_map(|found| &found.hazards).map(|hazard| &hazard.finding);
    let has_error = trace.findings.iter().chain(found).any(|finding| finding.severity == Severity::Error);
    let ending = match trace.ending {
        Ending::Stopped { .. } => Some(Omission::Stopped),
        Ending::Exited(0) => None,
        _ if failures().any(|status| status == OUT_OF_MEMORY) => Some(Omission::OutOfMemory),
        Ending::Exited(status) if lacks_gpus || failures().next().is_some() => Some(Omission::GaveUp(status)),
        Ending::Exited(_) | Ending::Crashed { .. } if !has_error => {
            Some(Omission::Failed(trace.ending.clone()))
        }
        _ => None,
    };
    let races = match hazards {
        Some(hazards) => hazards.limit.clone().map(Omission::SomeRaces),
        None => Some(Omission::AllRaces),
    };
    trace.estimated.then_some(Omission::Estimated).into_iter().chain(ending).chain(races).collect()
}

impl Omission {
    pub fn sentence(&self) -> String {
        match self {
            Self::Estimated => "The run was estimated, so most of its work was not checked for faults.".into(),
            Self::Stopped => "The run was stopped, and what would have followed was not checked.".into(),
            Self::OutOfMemory => {
                "The program failed after this GPU ran out of memory, and what would have followed was not checked."
                    .into()
            }
            Self::GaveUp(status) => format!(
                "The program did not get all that it asked of CUDA and exited with status {status}. Anything that \
                 would have followed was not checked."
            ),
            Self::Failed(ending) => format!(
                "{} No cause was found, and anything that would have followed was not checked.",
                words::ending(ending).unwrap_or_default()
            ),
            Self::SomeRaces(limit) => limit.clone(),
            Self::AllRaces => "Races have not been looked for.".into(),
        }
    }
}
