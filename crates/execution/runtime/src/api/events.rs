//! Events: each stands for the record that was issued last.

use super::capture::CapturePoint;
use super::streams::{query, stream_of};
use crate::call::{Call, Error, Outcome, require};
use crate::commands::{Command, Place};
use crate::machine::Machine;
use streamlanes_model::workload::{Request, Scope, Work};
use streamlanes_model::{Dependency, OperationId, Promise, Rule, StackId, StreamId};

const DISABLE_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;
/// In a capture, a record or a wait with this flag becomes a node.
const EXTERNAL: u32 = 1;

entries! {
    "cudaEventCreate" Setup(500) => |machine, call| create(machine, call, 0),
    "cudaEventCreateWithFlags" Setup(500) => |machine, call| create(machine, call, call.unsigned(1)),
    "cudaEventDestroy" Setup(500) => |machine, call| machine.cuda.events.destroy(call),
    "cudaEventRecord" Stream(Record) => |machine, call| record(machine, call, 0),
    "cudaEventRecordWithFlags" Stream(Record) => |machine, call| record(machine, call, call.unsigned(2)),
    "cudaStreamWaitEvent" Stream(StreamWait) => wait,
    "cudaEventSynchronize" Stream(Synchronize(Awaited::Event)) => |machine, call| {
        let record = last_record(machine, call.word(0))?;
        machine.cuda.captures.forbid_unless_relaxed(call)?;
        machine.request(call, Request::Synchronize(Scope::Commands(Vec::from_iter(record))));
        Ok(())
    },
    "cudaEventQuery" Stream(Query(Awaited::Event)) => |machine, call| {
        let record = last_record(machine, call.word(0))?;
        machine.cuda.captures.forbid_unless_relaxed(call)?;
        query(machine, call, Scope::Commands(Vec::from_iter(record)))
    },
    "cudaEventElapsedTime" Stream(ElapsedTime) => elapsed_time,
}

pub(super) struct Event {
    pub device: u32,
    name: String,
    timed: bool,
    created: StackId,
    record: Option<OperationId>,
    /// Set if it was last recorded in a stream that was being captured.
    captured: Option<CapturePoint>,
}

fn create(machine: &mut Machine, call: &Call, flags: u32) -> Outcome {
    let timed = flags & DISABLE_TIMING == 0;
    machine.cuda.check_flags(flags < 8 && !(timed && flags & INTERPROCESS != 0))?;
    let name = machine
        .recorder
        .names
        .created(machine.executable.program(), &call.frames)
        .unwrap_or_else(|| "event".into());
    let handle = machine.cuda.events.add(Event {
        device: call.device,
        name,
        timed,
        created: call.stack,
        record: None,
        captured: None,
    });
    machine.write_word(call.word(0), handle)
}

/// A graph may outlive its event; the node then only orders the others.
pub(crate) fn enqueue_record(
    machine: &mut Machine,
    call: &mut Call,
    place: Place,
    handle: u64,
) -> OperationId {
    let (Ok(index), Ok(event)) = (machine.cuda.events.index(handle), machine.cuda.events.get(handle)) else {
        return machine.enqueue(call, place, &Command::Empty);
    };
    let label = format!("Record {}", event.name);
    let command = machine.plan(call, place, Work::Record { event: index as u32 }, label);
    let id = machine.issue(call, command);
    if let Ok(event) = machine.cuda.events.get(handle) {
        event.record = Some(id);
        event.captured = None;
    }
    id
}

pub(crate) fn enqueue_wait(
    machine: &mut Machine,
    call: &mut Call,
    mut place: Place,
    handle: u64,
) -> OperationId {
    let (Ok(index), Ok(event)) = (machine.cuda.events.index(handle), machine.cuda.events.get(handle)) else {
        return machine.enqueue(call, place, &Command::Empty);
    };
    let record = event.record;
    let label = format!("Wait for {}", event.name);
    place.after.extend(record.map(|on| Dependency { on, reason: Promise::Event }));
    let command = machine.plan(call, place, Work::Wait { event: index as u32, record }, label);
    machine.issue(call, command)
}

fn record(machine: &mut Machine, call: &mut Call, flags: u32) -> Outcome {
    let handle = call.word(0);
    let stream = stream_of(machine, call, call.word(1))?;
    check_external(machine, stream, flags)?;
    let &mut Event { device, created, .. } = machine.cuda.events.get(handle)?;
    let of_stream = machine.driver.stream(stream).device;
    if device != of_stream {
        let rule = Rule::EventOfOtherGpu { event: device, stream: of_stream };
        return Err(machine.cuda.refuse(Error::InvalidResourceHandle, rule, created));
    }
    match machine.cuda.captures.point(stream, &machine.driver)? {
        Some(point) if flags != EXTERNAL => {
            let event = machine.cuda.events.get(handle)?;
            event.record = None;
            event.captured = Some(point);
            Ok(())
        }
        _ => machine.submit(call, stream, Command::Record(handle)).map(drop),
    }
}

fn wait(machine: &mut Machine, call: &mut Call) -> Outcome {
    let stream = stream_of(machine, call, call.word(0))?;
    let handle = call.word(1);
    let flags = call.unsigned(2);
    check_external(machine, stream, flags)?;
    let event = machine.cuda.events.get(handle)?;
    let record = event.record;
    if let Some(point) = event.captured.clone().filter(|_| flags != EXTERNAL) {
        return machine.cuda.captures.join(stream, point, &machine.driver);
    }
    if machine.cuda.captures.point(stream, &machine.driver)?.is_some() && flags != EXTERNAL {
        return record.map_or(Ok(()), |_| machine.cuda.captures.invalidate(stream, Error::CaptureIsolation));
    }
    machine.submit(call, stream, Command::Wait(handle)).map(drop)
}

fn check_external(machine: &mut Machine, stream: StreamId, flags: u32) -> Outcome {
    machine.cuda.check_flags(flags <= EXTERNAL)?;
    if flags == EXTERNAL && machine.cuda.captures.point(stream, &machine.driver)?.is_none() {
        return Err(machine.cuda.refuse(Error::IllegalState, Rule::ExternalOutsideCapture, 0));
    }
    Ok(())
}

fn last_record(machine: &mut Machine, handle: u64) -> Outcome<Option<OperationId>> {
    let event = machine.cuda.events.get(handle)?;
    match event.captured.clone() {
        Some(point) => Err(machine.cuda.captures.use_event(&point)),
        None => Ok(event.record),
    }
}

fn elapsed_time(machine: &mut Machine, call: &mut Call) -> Outcome {
    let mut timed_record = |handle| {
        let record = last_record(machine, handle)?;
        let event = machine.cuda.events.get(handle)?;
        Ok((record.filter(|_| event.timed).ok_or(Error::InvalidResourceHandle)?, event.device))
    };
    let (start, start_device) = timed_record(call.word(1))?;
    let (end, end_device) = timed_record(call.word(2))?;
    require(start_device == end_device, Error::InvalidResourceHandle)?;
    query(machine, call, Scope::Commands(vec![start, end]))?;
    machine.note_in_turn(crate::Entry::Timed);
    let time = |id| machine.driver.operation(id).ended.unwrap_or(0) as f64;
    let milliseconds = ((time(end) - time(start)) / 1e6) as f32;
    machine.write_bytes(call.word(0), &milliseconds.to_le_bytes())
}
