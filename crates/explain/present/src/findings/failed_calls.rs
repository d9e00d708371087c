//! Why a call failed, in words.

use crate::timeline::words;
use streamlanes_model::{FailedCall, MemoryKind, Rule};

/// `other` is " at line 7", or empty.
pub(super) fn failed_call(failed: &FailedCall, other: &str) -> String {
    let call = failed.call.as_deref().unwrap_or("A launch");
    let error = error(failed.code, failed.code_name.as_deref());
    let repeats =
        if failed.count > 1 { format!(" It fails so {} times.", failed.count) } else { String::new() };
    let outcome = match failed {
        FailedCall { is_unchecked: true, .. } => " The program never looks at the error.",
        FailedCall { ends_in_failure: true, .. } => " The program later ends with a failure.",
        _ => "",
    };
    format!("{call} fails with {error}. {}{repeats}{outcome}", rule(&failed.rule, other))
}

pub(super) fn error(code: u64, name: Option<&str>) -> String {
    name.map_or(format!("error {code}"), |name| format!("{name} ({code})"))
}

fn rule(rule: &Rule, at: &str) -> String {
    match rule {
        Rule::Unknown(text) => format!("CUDA's text for that is “{text}”."),
        Rule::Destroyed => format!("Its stream or event was destroyed{at}."),
        Rule::NotAHandle => {
            "It is given a stream or an event that was never created, or is gone since a reset.".into()
        }
        Rule::EventOfOtherGpu { event, stream } => format!(
            "The event was made{at} on GPU {event}, and the stream belongs to GPU {stream}. An event can be recorded \
             only on its own GPU: call cudaSetDevice({stream}) before creating it."
        ),
        Rule::StreamOfOtherGpu { stream, current } => format!(
            "The stream belongs to GPU {stream}, while this thread's GPU is {current}. Call cudaSetDevice({stream}) first."
        ),
        Rule::EventHasNoTime => {
            "Both events must have been recorded, on one GPU, and neither made with cudaEventDisableTiming."
                .into()
        }
        Rule::NoSuchGpu { gpus } => {
            format!("The program sees {}, numbered from 0.", words::counted((*gpus).into(), "GPU"))
        }
        Rule::WrongDirection { is_target } => format!(
            "The copy's kind says that its {} is on the GPU, but that is pageable host memory. The target comes first; \
             cudaMemcpyDefault finds the direction by itself.",
            if *is_target { "target" } else { "source" }
        ),
        Rule::PastTheEnd { wanted, remaining } => {
            format!(
                "It needs {wanted} bytes from a pointer that has {remaining} left of the buffer allocated{at}."
            )
        }
        Rule::Freed => format!("The memory has already been freed{at}."),
        Rule::NotAnAllocation if at.is_empty() => {
            "The pointer leads to no allocation; it may be null or unset.".into()
        }
        Rule::NotAnAllocation => format!("The pointer is not the start of the buffer allocated{at}."),
        Rule::SymbolAsPointer(name) => format!(
            "In host code `{name}` is not the variable's address on the GPU. Use cudaMemcpyToSymbol or \
             cudaMemcpyFromSymbol, or get the address from cudaGetSymbolAddress."
        ),
        Rule::NullResult => {
            "The place for its result is a null pointer. Pass a variable's address, with &.".into()
        }
        Rule::UnknownFlags => "Its flags are none that this call takes.".into(),
        Rule::LimitIsFixed => {
            "This limit must be set before the first kernel that needs it is launched.".into()
        }
        Rule::ExternalOutsideCapture => "That flag is only for a stream that is being captured.".into(),
        Rule::WrongMemory(kind) => {
            let (memory, free) = match kind {
                MemoryKind::Pageable => ("pageable host memory, which CUDA did not allocate", None),
                MemoryKind::Pinned | MemoryKind::Mapped => ("pinned host memory", Some("cudaFreeHost")),
                MemoryKind::Managed => ("managed memory", Some("cudaFree")),
                MemoryKind::Device => ("device memory", Some("cudaFree")),
            };
            let remedy = free.map_or(String::new(), |free| format!(", allocated{at}, which {free} frees"));
            format!("The pointer leads to {memory}{remedy}.")
        }
        Rule::OutOfMemory { wanted, free } => {
            format!("It asks for {}, and {} are free.", words::bytes(*wanted), words::bytes(*free))
        }
        Rule::EmptyLaunch => {
            "A side of its grid or block is 0. A division for the number of blocks must round up.".into()
        }
        Rule::LaunchTooLarge { grid, block, threads_per_block } => format!(
            "This GPU cannot launch a grid of {} with blocks of {}. A block holds at most {threads_per_block} threads, \
             and the grid comes first in <<<grid, block>>>.",
            dimensions(*grid),
            dimensions(*block)
        ),
        Rule::TooMuchSharedMemory { wanted, most } => format!(
            "It asks for {wanted} bytes of dynamic shared memory, and the kernel may have {most}. The third figure of a \
             launch is that size and the fourth the stream; cudaFuncSetAttribute can raise the limit."
        ),
        Rule::UnsafeInCapture => format!(
            "It waits, allocates or launches a graph during the capture that began{at}. That cannot be captured, and spoils the capture."
        ),
        Rule::LegacyStreamInCapture => format!(
            "It uses the default stream, which would have to wait for the blocking stream whose capture began{at}. Give it \
             that stream, with an Async call for a copy."
        ),
        Rule::WaitLeavesCapture => format!(
            "The event was recorded outside the capture that began{at}. Record it in a captured stream, or wait with \
             cudaEventWaitExternal."
        ),
        Rule::CaptureSpoiled => format!("An earlier call{at} failed during this capture, and spoiled it."),
        Rule::ForkNotJoined => format!(
            "The work captured{at} is in a stream that never joins back. Record an event after it, and make the capture's \
             own stream wait for that."
        ),
    }
}

fn dimensions(sides: [u32; 3]) -> String {
    let used = sides.iter().rposition(|&side| side != 1).unwrap_or(0);
    sides[..=used].iter().map(u32::to_string).collect::<Vec<_>>().join(" × ")
}
