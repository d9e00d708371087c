//! What to do where the call at fault is a library's, which has its own way of choosing a stream.

use super::{AdviceKind, Case, Remedy};
use crate::Item;
use streamlanes_model::{Library, Trace};

pub(super) fn remedy(trace: &Trace, case: &Case) -> Option<Remedy> {
    let stack = match case.culprit? {
        Item::Operation(id) => trace.operations[id as usize].stack,
        Item::HostSpan(index) => trace.host[index as usize].stack,
        Item::Range(_) => return None,
    };
    let found = trace.library_calls.binary_search_by_key(&stack, |call| call.0).ok()?;
    Some(match (case.remedy, trace.library_calls[found].1) {
        (Remedy::UseAStream, Library::Thrust) => Remedy::ThrustInAStream,
        (Remedy::UseAStream, Library::Cub) => Remedy::CubInAStream,
        (Remedy::UseAStream, Library::Curand) => Remedy::CurandInAStream,
        (usual, Library::Cublas) if usual.kind() == AdviceKind::DefaultStream => Remedy::CublasInAStream,
        (Remedy::WaitAtTheEnd, Library::Thrust) => Remedy::ThrustWithoutWaiting,
        (Remedy::WaitAtTheEnd, Library::Cublas) => Remedy::CublasResultOnDevice,
        (Remedy::FreeLater, Library::Thrust) => Remedy::ThrustWithoutFreeing,
        _ => return None,
    })
}
