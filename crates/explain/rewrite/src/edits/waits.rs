//! Adds the wait that a race or a timer lacks: an event between streams, or a synchronization of the host.

use super::{Proposals, streams};
use crate::api::{self, Verb};
use crate::patch::lifted;
use crate::site::{Site, statements_on};
use crate::subject::operations;
use crate::{Proposal, Subject, style};
use streamlanes_analysis::Advice;
use streamlanes_model::{Agent, MissingOrder, OperationId, Race, SourceLocation};
use streamlanes_syntax::{Form, Node};

pub fn proposals(subject: &Subject, race: &Race) -> Proposals {
    match race.missing {
        MissingOrder::HostWait { operation, .. } => {
            let access = race.accesses.iter().find(|it| it.agent != Agent::Operation(operation));
            access.map(|access| before_host_code(subject, operation, &access.locations)).unwrap_or_default()
        }
        MissingOrder::Event { after, before, .. } | MissingOrder::GraphEdge { from: after, to: before } => {
            between_streams(subject, after, before).unwrap_or_default()
        }
        MissingOrder::BetweenThreads => Vec::new(),
    }
}

pub fn before_clock(subject: &Subject, advice: &Advice) -> Proposals {
    let trace = subject.trace;
    let reading = trace.clock_reads.iter().rfind(|reading| reading.time == advice.time);
    let work =
        reading.and_then(|reading| operations(&advice.victims).filter(|&id| id < reading.issued).max());
    let Some((reading, work)) = reading.zip(work) else { return Vec::new() };
    let place = host_place(subject, work, &trace.stacks[reading.stack as usize]);
    vec![place.and_then(|place| synchronize(subject, place, None))]
}

fn between_streams(subject: &Subject, earlier: OperationId, later: OperationId) -> Option<Proposals> {
    let (first, second) = subject.site(earlier)?.meeting(subject.site(later)?)?;
    let recorded = first.statement()?;
    let waiting = second.statement()?;
    let event = |is_recorded_at_once: bool| {
        let mut patch = subject.patch();
        let producer = subject.stream_at(earlier, if is_recorded_at_once { first } else { second })?;
        let consumer = subject.stream_at(later, second)?;
        let kernel = subject.site(earlier)?.call().callee().filter(|callee| callee.is_kernel);
        let event =
            patch.fresh_name(&kernel.map_or("ready".into(), |it| style::compound(first, &it.name, "done")));
        let creation =
            patch.call(first, &format!("cudaEventCreateWithFlags(&{event}, cudaEventDisableTiming)"));
        let destruction = patch.call(first, &format!("cudaEventDestroy({event})"));
        let first_use = if first.precedes(second) { first } else { second };
        streams::set_up(&mut patch, first_use, &format!("cudaEvent_t {event};\n{creation}"), &destruction)?;
        let record = patch.call(first, &format!("cudaEventRecord({event}, {producer})"));
        let wait = patch.call(second, &format!("cudaStreamWaitEvent({consumer}, {event}, 0)"));
        if is_recorded_at_once {
            patch.after(recorded, &record);
        } else {
            patch.before(waiting, &record);
        }
        patch.before(waiting, &wait);
        patch.propose(format!("Make line {} wait for line {}", second.lines().start, first.lines().start))
    };
    let place = outside_own_loops(waiting, first);
    let on_host =
        [synchronize(subject, place, subject.stream_at(earlier, place)), synchronize(subject, place, None)];
    // A copy that holds the host anyway needs no event, and one event cannot stand for each turn of another loop.
    let events = if first.loops().eq(second.loops()) {
        [event(true), event(false)]
    } else {
        [event(false), event(true)]
    };
    let is_set_up = api::is_blocking(subject.site(earlier)?.call()) && first.loops().next().is_none();
    let blocks = is_set_up || api::is_blocking(subject.site(later)?.call());
    Some(if blocks { on_host.into() } else { events.into_iter().chain(on_host).collect() })
}

fn before_host_code(subject: &Subject, operation: OperationId, lines: &[SourceLocation]) -> Proposals {
    let Some(place) = host_place(subject, operation, lines) else { return Vec::new() };
    vec![
        move_wait_up(subject, place),
        synchronize(subject, place, subject.stream_at(operation, place)),
        synchronize(subject, place, None),
    ]
}

/// The statement before which the host should wait for an operation, so that it runs these lines after that.
fn host_place<'a>(
    subject: &Subject<'a>,
    operation: OperationId,
    lines: &[SourceLocation],
) -> Option<Node<'a>> {
    let (line, callers) = lines.split_first()?;
    let issuer = subject.site(operation)?;
    let statements = statements_on(subject.syntax, line);
    let buffers = &subject.trace.buffers;
    let ranges = subject.operation(operation).reads.iter().chain(&subject.operation(operation).writes);
    let names: Vec<&str> = ranges.map(|range| buffers[range.buffer as usize].name.as_str()).collect();
    let names_buffer =
        |it: &Node| it.descendants().any(|it| it.variable().is_some() && names.contains(&it.text()));
    let readings = Site::readings(subject.syntax, &statements, callers);
    let pairs = readings.iter().filter_map(|user| issuer.meeting(user));
    // Of several statements on the line, the first that follows the work and names its data is meant.
    let (work, user) = pairs.min_by_key(|(work, user)| (!work.precedes(*user), !names_buffer(user)))?;
    Some(outside_own_loops(user.statement()?, work))
}

/// A statement, or the outermost loop around it that does not issue the work too.
fn outside_own_loops<'a>(statement: Node<'a>, work: Node) -> Node<'a> {
    statement.loops().take_while(|round| !round.contains(work)).last().unwrap_or(statement)
}

/// For one stream, or else the device.
fn synchronize(subject: &Subject, place: Node, stream: Option<String>) -> Option<Proposal> {
    let mut patch = subject.patch();
    let (call, awaited) = match stream.filter(|stream| stream != "0") {
        Some(stream) => (format!("cudaStreamSynchronize({stream})"), stream),
        None => ("cudaDeviceSynchronize()".into(), "the GPU".into()),
    };
    let code = patch.call(place, &call);
    patch.before(place, &code);
    patch.propose(format!("Wait for {awaited} before line {}", place.lines().start))
}

/// The program may have the wait already, a little too late.
fn move_wait_up(subject: &Subject, place: Node) -> Option<Proposal> {
    let mut later = place.following().take_while(|&it| !subject.issues_work(it));
    let wait = later.find(|&it| it.form() == Form::Statement && Verb::Synchronize.is_in(it))?;
    let mut patch = subject.patch();
    patch.remove(wait);
    patch.before(place, &lifted(wait));
    patch.propose(format!("Move the wait before line {}", place.lines().start))
}
