//! Makes each stream do one thing at a time, which its rows do not always say.

use super::Issued;
use crate::capture::Call;
use crate::error::MAX_STREAMS;
use crate::rows::Moment;
use streamlanes_model::{CallKind, Stream, StreamId, StreamKind};

/// Times are rounded, and a kernel may be let start just before the one ahead of it ends.
const SLIGHT: Moment = 2_000;
const MOST_BRANCHES: usize = 32;

/// `issued` is in the order of its starts.
pub fn untangle(calls: &[Call], issued: &mut [Issued], streams: &mut Vec<Stream>) {
    let mut free = vec![Moment::MIN; streams.len()];
    let mut branches = vec![Vec::<StreamId>::new(); streams.len()];
    for Issued { operation, call } in issued {
        let in_graph = call.is_some_and(|call| calls[call].kind == CallKind::GraphLaunch);
        let tolerated = SLIGHT.max((operation.end - operation.start) / 2);
        let is_free = |free: Moment| free <= operation.start + tolerated;
        // All branches of a graph may be listed under the stream that it was launched in.
        if in_graph && !is_free(free[operation.stream as usize]) {
            let known = &mut branches[operation.stream as usize];
            let mut branch = known.iter().copied().find(|&branch| is_free(free[branch as usize]));
            if branch.is_none() && known.len() < MOST_BRANCHES && streams.len() < MAX_STREAMS {
                let own = &streams[operation.stream as usize];
                let name = format!("{}, branch {}", own.name, known.len() + 2);
                branch = Some(streams.len() as StreamId);
                known.extend(branch);
                streams.push(Stream { name, kind: StreamKind::Graph, ..own.clone() });
                free.push(Moment::MIN);
            }
            operation.stream = branch.unwrap_or(operation.stream);
        }
        let free = &mut free[operation.stream as usize];
        operation.start = operation.start.max(*free);
        operation.end = operation.end.max(operation.start);
        *free = operation.end;
    }
}
