//! Moves a wait of the host's behind the work that it held up.

use super::{Proposals, loops};
use crate::api;
use crate::patch::{Patch, lifted};
use crate::site::Site;
use crate::{Proposal, Subject};
use streamlanes_analysis::Advice;
use streamlanes_syntax::{Form, Node};

pub fn proposals(subject: &Subject, advice: &Advice) -> Proposals {
    let waits = subject.sites_of(&advice.culprits);
    let held = subject.sites_of(&advice.victims);
    let each = |label: &str, edit: &dyn Fn(&mut Patch, &Site) -> Option<()>| -> Option<Proposal> {
        let mut patch = subject.patch();
        waits.iter().try_for_each(|wait| edit(&mut patch, wait))?;
        patch.propose(label)
    };
    vec![
        each("Issue all the work before waiting for any", &|patch, wait| {
            wait_in_second_loop(subject, patch, wait)
        }),
        each("Wait once, after the loop", &|patch, wait| wait_after_loop(patch, wait, &held)),
        each("Wait after the other streams' work", &|patch, wait| wait_later(subject, patch, wait, &held)),
    ]
}

/// Where the loop goes on to use what it waited for.
fn wait_in_second_loop(subject: &Subject, patch: &mut Patch, wait: &Site) -> Option<()> {
    let round = wait.call().loops().next()?;
    let statement = wait.call().within(round.children().last()?)?;
    let is_used =
        statement.following().next().is_some() && !statement.following().any(|it| subject.issues_work(it));
    loops::split(patch, round, &[statement]).filter(|()| is_used)
}

fn wait_after_loop(patch: &mut Patch, wait: &Site, held: &[&Site]) -> Option<()> {
    let issues_held = |round: &Node| held.iter().flat_map(|site| &site.0).any(|&call| round.contains(call));
    let round = wait.0.iter().flat_map(|call| call.loops()).find(issues_held)?;
    patch.remove(wait.call().statement().filter(|it| it.form() == Form::Statement)?);
    loops::wait_after(patch, round);
    Some(())
}

fn wait_later(subject: &Subject, patch: &mut Patch, wait: &Site, held: &[&Site]) -> Option<()> {
    let statement = wait.call().statement().filter(|it| it.form() == Form::Statement)?;
    let issues_held = |it: &Node| held.iter().flat_map(|site| &site.0).any(|&call| it.contains(call));
    let last_held = statement.following().filter(issues_held).last()?;
    let last = last_held.following().take_while(|&it| subject.issues_work(it)).last().unwrap_or(last_held);
    patch.remove(statement);
    if !last.following().next().is_some_and(waits_for_all) {
        patch.after(last, &lifted(statement));
    }
    Some(())
}

fn waits_for_all(statement: Node) -> bool {
    statement.form() == Form::Statement && statement.descendants().any(api::waits_for_device)
}
