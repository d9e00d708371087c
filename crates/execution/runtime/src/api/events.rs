//! Events: each stands for the record that was issued last.

use super::capture::CapturePoint;
use crate::call::{Call, Error, Outcome, require};
use crate::commands::Place;
use crate::machine::Machine;
use streamlanes_model::workload::{Request, Scope, Work};
use streamlanes_model::{Dependency, OperationId, Promise};

const DISABLE_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;

entries! {
    "cudaEventCreate" Setup(500) => |machine, call| create(machine, call, 0),
    "cudaEventCreateWithFlags" Setup(500) => |machine, call| create(machine, call, call.unsigned(1)),
    "cudaEventDestroy" Setup(500) => |machine, call| machine.cuda.events.remove(call.word(0)).map(drop),
    "cudaEventRecord" Stream(Record) => record,
    "cudaStreamWaitEvent" Stream(StreamWait) => wait,
    "cudaEventSynchronize" Stream(Synchronize(Awaited::Event)) => |machine, call| {
        let record = last_record(machine, call.word(0))?;
        machine.request(call, Request::Synchronize(Scope::Commands(Vec::from_iter(record))));
        Ok(())
    },
    "cudaEventQuery" Stream(Query(Awaited::Event)) => |machine, call| {
        let record = last_record(machine, call.word(0))?;
        machine.query(call, Scope::Commands(Vec::from_iter(record)))
    },
    "cudaEventElapsedTime" Stream(ElapsedTime) => elapsed_time,
}

pub(super) struct Event {
    pub device: u32,
    name: String,
    timed: bool,
    record: Option<OperationId>,
    /// Set if it was last recorded in a stream that was being captured.
    captured: Option<CapturePoint>,
}

fn create(machine: &mut Machine, call: &Call, flags: u32) -> Outcome {
    let timed = flags & DISABLE_TIMING == 0;
    require(flags < 8 && !(timed && flags & INTERPROCESS != 0) && call.word(0) != 0, Error::InvalidValue)?;
    let name = machine.created_name(&call.frames).unwrap_or_else(|| "event".into());
    let handle =
        machine.cuda.events.add(Event { device: call.device, name, timed, record: None, captured: None });
    machine.write_word(call.word(0), handle)
}

fn record(machine: &mut Machine, call: &mut Call) -> Outcome {
    let (handle, stream) = (call.word(0), machine.stream(call, call.word(1))?);
    let event = machine.cuda.events.get(handle)?;
    require(event.device == machine.driver.stream(stream).device, Error::InvalidResourceHandle)?;
    let label = format!("Record {}", event.name);
    let captured = machine.capture_point(stream)?;
    let mut record = None;
    if captured.is_none() {
        let work = Work::Record { event: machine.cuda.events.index(handle)? as u32 };
        let command = machine.plan(call, Place::end_of(stream), work, label);
        record = Some(machine.issue(call, command));
    }
    let event = machine.cuda.events.get(handle)?;
    (event.record, event.captured) = (record, captured);
    Ok(())
}

fn wait(machine: &mut Machine, call: &mut Call) -> Outcome {
    let (stream, handle, flags) = (machine.stream(call, call.word(0))?, call.word(1), call.unsigned(2));
    require(flags <= 1, Error::InvalidValue)?;
    let event = machine.cuda.events.get(handle)?;
    let (record, label) = (event.record, format!("Wait for {}", event.name));
    if let Some(point) = event.captured.clone() {
        return machine.join_capture(stream, point);
    }
    if machine.capture_point(stream)?.is_some() {
        return match record {
            Some(_) if flags == 0 => machine.invalidate_capture(stream, Error::CaptureIsolation),
            _ => Ok(()),
        };
    }
    let work = Work::Wait { event: machine.cuda.events.index(handle)? as u32, record };
    let after = Vec::from_iter(record.map(|on| Dependency { on, reason: Promise::Event }));
    let command = machine.plan(call, Place { after, ..Place::end_of(stream) }, work, label);
    machine.issue(call, command);
    Ok(())
}

fn last_record(machine: &mut Machine, handle: u64) -> Outcome<Option<OperationId>> {
    let event = machine.cuda.events.get(handle)?;
    match event.captured.clone() {
        Some(point) => Err(machine.use_captured_event(&point)),
        None => Ok(event.record),
    }
}

fn elapsed_time(machine: &mut Machine, call: &mut Call) -> Outcome {
    let mut timed_record = |handle| {
        let record = last_record(machine, handle)?;
        let event = machine.cuda.events.get(handle)?;
        Ok((record.filter(|_| event.timed).ok_or(Error::InvalidResourceHandle)?, event.device))
    };
    let ((start, start_device), (end, end_device)) =
        (timed_record(call.word(1))?, timed_record(call.word(2))?);
    require(start_device == end_device, Error::InvalidResourceHandle)?;
    machine.query(call, Scope::Commands(vec![start, end]))?;
    let time = |id| machine.driver.operation(id).ended.unwrap_or(0) as f64;
    let milliseconds = ((time(end) - time(start)) / 1e6) as f32;
    machine.write_bytes(call.word(0), &milliseconds.to_le_bytes())
}
