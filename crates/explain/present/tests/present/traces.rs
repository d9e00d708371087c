//! Writes traces by stating when each operation ran.

use streamlanes_model::*;

pub fn empty(streams: usize) -> Trace {
    let stream = |number| Stream {
        name: if number == 0 { "default".into() } else { format!("s{number}") },
        device: 0,
        kind: if number == 0 { StreamKind::Legacy } else { StreamKind::Blocking },
        priority: 0,
    };
    Trace {
        gpus: 1,
        engines: [EngineKind::Upload, EngineKind::Compute, EngineKind::Download]
            .map(|kind| Engine { device: 0, kind })
            .to_vec(),
        streams: (0..=streams).map(stream).collect(),
        threads: vec![HostThread { name: "main".into() }],
        stacks: vec![Vec::new()],
        ..Trace::default()
    }
}

pub fn work(trace: &mut Trace, stream: StreamId, engine: EngineKind, start: Time, end: Time) -> OperationId {
    let id = mark(trace, stream, OperationKind::Memset { bytes: 1 << 20 }, end);
    let operation = &mut trace.operations[id as usize];
    operation.engine = Some(Engine { device: 0, kind: engine });
    operation.started = Some(start);
    operation.alone = end - start;
    id
}

pub fn mark(trace: &mut Trace, stream: StreamId, kind: OperationKind, at: Time) -> OperationId {
    trace.end = trace.end.max(at);
    trace.operations.push(Operation {
        kind,
        label: "work".into(),
        stream,
        thread: 0,
        stack: 0,
        engine: None,
        queue: 0,
        issued: 0,
        ready: Some(0),
        started: Some(at),
        ended: Some(at),
        alone: 0,
        after: Vec::new(),
        waits: Vec::new(),
        reads: Vec::new(),
        writes: Vec::new(),
    });
    trace.operations.len() as OperationId - 1
}
