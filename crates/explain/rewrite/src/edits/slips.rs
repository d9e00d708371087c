//! Slips that keep a loop's streams from overlapping, and that advice cannot price: each turn waits for
//! the last, so no one operation could have run sooner. Only a run shows what they cost.

use super::streams::{self, Choice};
use super::{Stage, loops};
use crate::api::{self, Verb};
use crate::{Proposal, Subject};
use streamlanes_model::{OperationId, StreamKind};
use streamlanes_syntax::Form;

pub fn proposals(subject: &Subject) -> Vec<(Stage, Proposal)> {
    let forgotten = forgotten_stream(subject).map(|proposal| (Stage::ForgottenStream, proposal));
    forgotten
        .into_iter()
        .chain(wait_in_each_turn(subject).map(|proposal| (Stage::WaitInLoop, proposal)))
        .collect()
}

/// Work in a loop that has no stream, though the work on its data has.
fn forgotten_stream(subject: &Subject) -> Option<Proposal> {
    let round = |id| subject.site(id).and_then(loops::innermost);
    let has_partner = |&id: &OperationId| {
        let is_partner =
            |&other: &OperationId| streams::share_data(subject, id, other) && round(other) == round(id);
        round(id).is_some() && streams::neighbours(subject, id).iter().any(is_partner)
    };
    let mut work =
        subject.one_for_each_site(subject.work().filter(|&id| subject.stream_kind(id) == StreamKind::Legacy));
    work.retain(has_partner);
    streams::give_streams(subject, &work, Choice::Shared)
}

/// A wait for the whole device, in a loop that gives each turn another stream.
fn wait_in_each_turn(subject: &Subject) -> Option<Proposal> {
    let changes_stream = |&first: &OperationId| {
        let stack = subject.operation(first).stack;
        let stream = subject.operation(first).stream;
        subject.work().map(|id| subject.operation(id)).any(|it| it.stack == stack && it.stream != stream)
    };
    let firsts = subject.one_for_each_site(subject.work()).into_iter().filter(changes_stream);
    let rounds: Vec<_> = firsts.filter_map(|id| loops::innermost(subject.site(id)?)).collect();
    let mut patch = subject.patch();
    for site in subject.all_sites().filter(|site| Verb::of(site.call()) == Some(Verb::Synchronize)) {
        let round = loops::innermost(site).filter(|round| rounds.contains(round));
        let statement = site.call().statement().filter(|it| it.form() == Form::Statement);
        if let Some((round, statement)) = round.zip(statement).filter(|_| api::waits_for_device(site.call()))
        {
            patch.remove(statement);
            loops::wait_after(&mut patch, round);
        }
    }
    patch.propose("Wait once, after the loop")
}
