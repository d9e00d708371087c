//! Leads a serial program to a pipeline in three steps: pin its buffers, cut its work into chunks, and
//! give each chunk a stream.

mod chunks;
mod elementwise;

use super::{Stage, loops, pin, streams};
use crate::api::Verb;
use crate::{Proposal, Subject};
use streamlanes_model::{Direction, OperationId, OperationKind, Time};
use streamlanes_syntax::{Form, Node};

/// As many as hide most of the copies, and few enough to follow on a timeline.
const CHUNKS: u32 = 4;
/// Overlap must be able to save this part of the time,
const WORTH_TRYING: f64 = 0.15;
/// and this many nanoseconds, or the further calls would cost more.
const LEAST_SAVING: Time = 100_000;

pub fn next_step(subject: &Subject) -> Option<(Stage, Proposal)> {
    let work: Vec<OperationId> = subject.work().collect();
    let firsts = subject.one_for_each_site(work.iter().copied());
    let (members, next) = match stream_for_each_turn(subject, &firsts) {
        Some((_, Stage::ForgottenStream, proposal)) => return Some((Stage::ForgottenStream, proposal)),
        Some((members, stage, proposal)) => (members, (stage, proposal)),
        None => {
            chunks::cut(subject, &firsts).map(|(members, proposal)| (members, (Stage::Chunks, proposal)))?
        }
    };
    let stacks: Vec<_> = members.iter().map(|&id| subject.operation(id).stack).collect();
    let all: Vec<_> = work.into_iter().filter(|&id| stacks.contains(&subject.operation(id).stack)).collect();
    let pinning = pin::proposals(subject, members.into_iter()).pop().flatten();
    could_overlap(subject, &all).then(|| pinning.map_or(next, |proposal| (Stage::Pin, proposal)))
}

/// Upload, compute or download.
fn phase(subject: &Subject, id: OperationId) -> usize {
    match subject.operation(id).kind {
        OperationKind::Copy { direction: Direction::Upload, .. } => 0,
        OperationKind::Copy { direction: Direction::Download, .. } => 2,
        _ => 1,
    }
}

fn could_overlap(subject: &Subject, work: &[OperationId]) -> bool {
    let mut lengths: [Time; 3] = [0; 3];
    work.iter().for_each(|&id| lengths[phase(subject, id)] += subject.operation(id).alone);
    let hidden = lengths.iter().sum::<Time>() - lengths.into_iter().fold(0, Time::max);
    hidden >= LEAST_SAVING && hidden as f64 >= WORTH_TRYING * subject.trace.total() as f64
}

/// For a loop that copies and computes.
fn stream_for_each_turn(
    subject: &Subject,
    firsts: &[OperationId],
) -> Option<(Vec<OperationId>, Stage, Proposal)> {
    let round_of = |id: OperationId| subject.site(id).and_then(loops::innermost);
    let members = |round| firsts.iter().copied().filter(move |&id| round_of(id) == Some(round));
    let has_both = |&round: &_| {
        [true, false].iter().all(|&computes| members(round).any(|id| (phase(subject, id) == 1) == computes))
    };
    let round = firsts.iter().filter_map(|&id| round_of(id)).find(has_both)?;
    let first = *loops::statements(round).first()?;
    let mut plan = streams::Plan::new(subject);
    let idle = streams::idle_stream(first).filter(|it| it.ends_with(']'));
    let stage = if idle.is_some() { Stage::ForgottenStream } else { Stage::Streams };
    let stream = idle.or_else(|| {
        let loops::Counting { counter, bound } = loops::Counting::of(round)?;
        let streams = plan.patch.fresh_name("streams");
        let index = plan.patch.fresh_name("s");
        let each = |call: String| format!("for (int {index} = 0; {index} < {CHUNKS}; {index}++) {call}");
        let creation = each(plan.patch.call(round, &format!("cudaStreamCreate(&{streams}[{index}])")));
        let destruction = each(plan.patch.call(round, &format!("cudaStreamDestroy({streams}[{index}])")));
        streams::set_up(
            &mut plan.patch,
            round,
            &format!("cudaStream_t {streams}[{CHUNKS}];\n{creation}"),
            &destruction,
        )?;
        let turns = bound.variable().and_then(|id| subject.syntax.declarator(id)?.child(0)).unwrap_or(bound);
        let wrap = if turns.text() == CHUNKS.to_string() { String::new() } else { format!(" % {CHUNKS}") };
        Some(format!("{streams}[{counter}{wrap}]"))
    })?;
    for id in members(round) {
        let site = subject.site(id)?;
        let level = site.0.iter().position(|&call| round.contains(call))?;
        plan.pass(site.0.get(streams::choosing_level(site)..=level)?, &stream)?;
    }
    let mut patch = plan.finish()?;
    let is_wait = |it: &Node| it.form() == Form::Statement && Verb::Synchronize.is_in(*it);
    loops::statements(round).iter().filter(|it| is_wait(it)).for_each(|&wait| patch.remove(wait));
    loops::wait_after(&mut patch, round);
    let members: Vec<OperationId> = members(round).collect();
    pin::pin(subject, &mut patch, &members);
    Some((members, stage, patch.propose("Give each chunk a stream")?))
}
