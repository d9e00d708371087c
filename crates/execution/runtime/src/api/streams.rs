//! Streams, waiting for them, and host functions.

use crate::call::{Call, Error, Outcome, require};
use crate::commands::Command;
use crate::machine::Machine;
use streamlanes_model::workload::{Request, Scope};
use streamlanes_model::{Stream, StreamId, StreamKind};
use streamlanes_vm::Executable;

const LEGACY_HANDLE: u64 = 1;
const PER_THREAD_HANDLE: u64 = 2;
const NON_BLOCKING: u32 = 1;

entries! {
    "cudaStreamCreate" Setup(5_000) => |machine, call| create(machine, call, 0, 0),
    "cudaStreamCreateWithFlags" Setup(5_000) => |machine, call| create(machine, call, call.unsigned(1), 0),
    "cudaStreamCreateWithPriority" Setup(5_000) => |machine, call| create(machine, call, call.unsigned(1), call.int(2)),
    "cudaStreamDestroy" Setup(3_000) => |machine, call| machine.cuda.streams.destroy(call),
    "cudaStreamGetFlags" Lookup => |machine, call| describe(machine, call, |stream| (stream.kind == StreamKind::NonBlocking).into()),
    "cudaStreamGetPriority" Property => |machine, call| describe(machine, call, |stream| stream.priority),
    "cudaStreamGetDevice" Lookup => |machine, call| describe(machine, call, |stream| stream.device as i32),
    "cudaStreamGetId" Lookup => |machine, call| {
        let stream = stream_of(machine, call, call.word(0))?;
        machine.write_word(call.word(1), stream.into())
    },
    "cudaDeviceGetStreamPriorityRange" Property => |machine, call| {
        let wanted = [(call.word(0), 0), (call.word(1), machine.driver.profile().greatest_priority)];
        wanted.into_iter().filter(|&(to, _)| to != 0).try_for_each(|(to, priority)| machine.write_int(to, priority))
    },
    "cudaStreamSynchronize" Stream(Synchronize(Awaited::Stream)) => |machine, call| {
        let work = unfinished_work(machine, call)?;
        machine.request(call, Request::Synchronize(work));
        Ok(())
    },
    "cudaStreamQuery" Stream(Query(Awaited::Stream)) => |machine, call| {
        let work = unfinished_work(machine, call)?;
        query(machine, call, work)
    },
    "cudaLaunchHostFunc" Stream(HostFunction) => |machine, call| host_function(machine, call, None),
    "cudaStreamAddCallback" Stream(HostFunction) => |machine, call| {
        machine.cuda.check_flags(call.unsigned(3) == 0)?;
        let stream = stream_of(machine, call, call.word(0))?;
        machine.cuda.captures.forbid_in(stream, &machine.driver)?;
        host_function(machine, call, Some(call.word(0)))
    },
    "__sl_units" Plain => |machine, call| {
        machine.host.caller(call).units = Some(f64::from_bits(call.word(0)));
        Ok(())
    },
}

/// The stream that a handle means to this caller.
pub(crate) fn stream_of(machine: &mut Machine, call: &Call, handle: u64) -> Outcome<StreamId> {
    match handle {
        0 if machine.cuda.per_thread_default_stream => Ok(per_thread_stream(machine, call)),
        0 | LEGACY_HANDLE => Ok(machine.cuda.current(call).legacy_stream),
        PER_THREAD_HANDLE => Ok(per_thread_stream(machine, call)),
        _ => machine.cuda.streams.get(handle).copied(),
    }
}

fn per_thread_stream(machine: &mut Machine, call: &Call) -> StreamId {
    if let Some(&stream) = machine.host.caller(call).streams.get(&call.device) {
        return stream;
    }
    let name = if call.thread == 0 {
        "Per-thread stream".into()
    } else {
        format!("Stream of thread {}", call.thread)
    };
    let stream = machine.driver.create_stream(Stream {
        name,
        device: call.device,
        kind: StreamKind::PerThread,
        priority: 0,
    });
    machine.host.caller(call).streams.insert(call.device, stream);
    stream
}

pub(super) fn query(machine: &mut Machine, call: &mut Call, scope: Scope) -> Outcome {
    machine.request(call, Request::Query(scope));
    require(call.timing.is_answered(), Error::NotReady)
}

pub(super) fn host_function_command(
    address: u64,
    data: u64,
    callback: Option<u64>,
    executable: &Executable,
) -> Outcome<Command> {
    let function = executable.function_at(address).ok_or(Error::InvalidValue)?;
    let is_host_code = executable.program().functions[function.index()].side == streamlanes_ir::Side::Host;
    require(is_host_code, Error::InvalidValue).map(|()| Command::HostFunction { function, data, callback })
}

fn create(machine: &mut Machine, call: &Call, flags: u32, priority: i32) -> Outcome {
    machine.cuda.check_flags(flags <= NON_BLOCKING)?;
    machine.write_word(call.word(0), 0)?;
    let label = machine.recorder.names.stream_label(machine.cuda.created_streams as usize);
    machine.cuda.created_streams += 1;
    let name = label
        .or_else(|| machine.recorder.names.created(machine.executable.program(), &call.frames))
        .unwrap_or_else(|| format!("Stream {}", machine.cuda.created_streams));
    let stream = machine.driver.create_stream(Stream {
        name,
        device: call.device,
        kind: if flags == NON_BLOCKING { StreamKind::NonBlocking } else { StreamKind::Blocking },
        priority,
    });
    let handle = machine.cuda.streams.add(stream);
    machine.write_word(call.word(0), handle)
}

fn describe(machine: &mut Machine, call: &Call, property: fn(&Stream) -> i32) -> Outcome {
    let stream = stream_of(machine, call, call.word(0))?;
    machine.write_int(call.word(1), property(machine.driver.stream(stream)))
}

fn unfinished_work(machine: &mut Machine, call: &Call) -> Outcome<Scope> {
    let stream = stream_of(machine, call, call.word(0))?;
    machine.cuda.captures.forbid_in(stream, &machine.driver)?;
    machine.cuda.captures.forbid_unless_relaxed(call)?;
    Ok(Scope::Stream(stream))
}

fn host_function(machine: &mut Machine, call: &mut Call, callback: Option<u64>) -> Outcome {
    let stream = stream_of(machine, call, call.word(0))?;
    let command = host_function_command(call.word(1), call.word(2), callback, &machine.executable)?;
    machine.submit(call, stream, command).map(drop)
}
