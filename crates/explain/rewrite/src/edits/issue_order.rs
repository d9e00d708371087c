//! Changes the order in which a loop issues work, where the GPU's queues make that matter.

use super::{Proposals, loops};
use crate::{Proposal, Subject};
use streamlanes_analysis::Advice;
use streamlanes_syntax::{Form, Node};

pub fn proposals(subject: &Subject, advice: &Advice) -> Proposals {
    let sites = subject.sites_of(&[&advice.culprits[..], &advice.victims].concat());
    let Some(round) = sites.into_iter().find_map(loops::innermost) else { return Vec::new() };
    let mut working = loops::statements(round);
    working.retain(|&statement| subject.issues_work(statement));
    let split = |cuts: &[Node], label: &str| {
        let mut patch = subject.patch();
        loops::split(&mut patch, round, cuts)?;
        patch.propose(label)
    };
    let later = working.get(1..).unwrap_or_default();
    vec![
        split(later, "Split the loop, to issue to each stream in turn"),
        split(&later[later.len().saturating_sub(1)..], "Split the loop before its last step"),
        join(subject, round),
    ]
}

fn join(subject: &Subject, round: Node) -> Option<Proposal> {
    let siblings: Vec<Node> = round.parent()?.children().collect();
    let is_alike = |it: &Node| {
        it.form() == Form::Loop && loops::header(*it) == loops::header(round) && subject.issues_work(*it)
    };
    let rounds =
        siblings.chunk_by(|one, next| is_alike(one) && is_alike(next)).find(|run| run.contains(&round))?;
    let mut patch = subject.patch();
    loops::join(&mut patch, rounds)?;
    patch.propose("Join the loops, to issue one stream after another")
}
