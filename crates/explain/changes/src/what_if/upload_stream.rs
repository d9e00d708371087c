//! Uploads go into a stream of their own, and the work that followed each waits for it.

use super::{Context, Language, issued};
use std::collections::BTreeMap;
use streamlanes_model::workload::{Command, CommandId, Request, Scope, Step, Work, Workload};
use streamlanes_model::{CallKind, Dependency, Direction, Promise, Stream, StreamId, StreamKind, Time};

/// Switching streams, recording and waiting cost PyTorch as much as this many launches, as recorded.
const PYTORCH_LAUNCHES: Time = 6;

/// An upload's old stream, and the last command that stays there before it.
#[derive(Clone, Copy)]
struct Moved {
    from: StreamId,
    behind: Option<CommandId>,
}

pub fn apply(workload: &mut Workload, context: &Context) -> bool {
    let moved = move_uploads(workload, context);
    let ordering_cost = match context.language {
        Language::PyTorch => context.costs.call(CallKind::Launch) * PYTORCH_LAUNCHES,
        Language::Cuda => context.costs.call(CallKind::Record) + context.costs.call(CallKind::StreamWait),
    };
    for thread in &mut workload.threads {
        let mut last_uploads = BTreeMap::new();
        for step in &mut thread.steps {
            let Step::Call(call) = step else { continue };
            let uploads: Vec<_> = issued(call).filter_map(|id| Some((moved.get(&id)?.from, id))).collect();
            call.requests.extend(uploads.first().map(|_| Request::Sleep(ordering_cost)));
            last_uploads.extend(uploads);
            // A wait for the old stream is still one for its uploads.
            let awaited = call.requests.iter().find_map(|request| match request {
                Request::Synchronize(Scope::Stream(stream)) => last_uploads.remove(stream),
                _ => None,
            });
            call.requests.extend(awaited.map(|id| Request::Synchronize(Scope::Commands(vec![id]))));
        }
    }
    !moved.is_empty()
}

fn is_upload(command: &Command) -> bool {
    matches!(command.work, Work::Copy { direction: Direction::Upload, .. }) && !command.in_graph
}

fn move_uploads(workload: &mut Workload, context: &Context) -> BTreeMap<CommandId, Moved> {
    let count = workload.streams.len();
    let mut is_shared = vec![false; count];
    for command in &workload.commands {
        is_shared[command.stream as usize] |=
            !is_upload(command) && !matches!(command.work, Work::Record { .. } | Work::Wait { .. });
    }
    let mut moved = BTreeMap::<CommandId, Moved>::new();
    let mut own_streams = BTreeMap::new();
    // For each old stream: its last command, and the upload that its next one waits for.
    let mut last = vec![None; count];
    let mut awaited = vec![None; count];
    for (id, command) in (0..).zip(&mut workload.commands) {
        let from = command.stream;
        // Whatever waited for an upload waited for the work ahead of it too.
        let behind = command
            .after
            .iter()
            .filter_map(|edge| Some(Dependency { on: moved.get(&edge.on)?.behind?, ..*edge }));
        command.after.extend(behind.collect::<Vec<_>>());
        let Stream { device, kind, .. } = workload.streams[from as usize];
        let needs_own = is_shared[from as usize] || kind == StreamKind::Legacy && is_shared.contains(&true);
        if !(is_upload(command) && needs_own && context.has(id)) {
            command
                .after
                .extend(awaited[from as usize].take().map(|on| Dependency { on, reason: Promise::Event }));
            last[from as usize] = Some(id);
            continue;
        }
        for (stream, awaited) in workload.streams.iter().zip(&mut awaited) {
            let is_blocking = matches!(stream.kind, StreamKind::Blocking | StreamKind::PerThread);
            if kind == StreamKind::Legacy && is_blocking && stream.device == device {
                *awaited = Some(id);
            }
        }
        awaited[from as usize] = Some(id);
        command.stream = *own_streams.entry(device).or_insert_with(|| {
            workload.streams.push(Stream {
                name: "uploads".into(),
                device,
                kind: StreamKind::NonBlocking,
                priority: 0,
            });
            workload.streams.len() as StreamId - 1
        });
        moved.insert(id, Moved { from, behind: last[from as usize] });
    }
    moved
}
