//! Takes allocations, frees and other set-up from between the streams' work.

use super::{Proposals, loops, streams};
use crate::api::{self, Verb};
use crate::patch::{Patch, lifted};
use crate::site::Site;
use crate::{Proposal, Subject, style};
use streamlanes_analysis::Advice;
use streamlanes_syntax::{Form, Node};

/// A buffer's allocation and its free, in one block.
#[derive(PartialEq)]
struct Lifetime<'a> {
    allocation: Node<'a>,
    free: Node<'a>,
    pointer: Node<'a>,
}

pub fn proposals<'a>(subject: &Subject<'a>, advice: &Advice) -> Proposals {
    let sites = subject.sites_of(&advice.culprits);
    // Once one free is out of the way, its neighbour would wait instead.
    let neighbours = sites.iter().filter_map(|site| site.call().statement()?.parent());
    let blamed = sites.iter().map(|site| site.call());
    let is_repeated = sites.iter().any(|site| loops::innermost(site).is_some());
    let mut lifetimes: Vec<Lifetime> = Vec::new();
    for call in blamed.chain(neighbours.filter(|_| is_repeated).flat_map(|block| Verb::Free.calls_in(block)))
    {
        lifetimes.extend(Lifetime::of(call).filter(|it| !lifetimes.contains(it)));
    }
    let names =
        style::listed(&lifetimes.iter().map(|it| it.pointer.text().into()).collect::<Vec<_>>(), "buffers");
    let each = |label: String, edit: &dyn Fn(&mut Patch<'a>, &Lifetime<'a>) -> Option<()>| {
        let mut patch = subject.patch();
        lifetimes.iter().try_for_each(|lifetime| edit(&mut patch, lifetime))?;
        patch.propose(label)
    };
    vec![
        move_aside(subject, &sites),
        each(format!("Allocate {names} once, before the loop"), &|patch, it| it.hoist(patch)),
        each(format!("Allocate {names} for all turns before the loop"), &|patch, it| {
            it.hoist_for_each_turn(patch)
        }),
        each(format!("Allocate and free {names} in the stream"), &|patch, it| {
            it.order_in_stream(subject, patch)
        }),
    ]
}

/// Outside of loops: a free goes after the work, and anything else before it.
fn move_aside(subject: &Subject, sites: &[&Site]) -> Option<Proposal> {
    let mut patch = subject.patch();
    let mut frees = false;
    for site in sites.iter().filter(|site| loops::innermost(site).is_none()) {
        let statement = site.call().statement()?;
        let siblings: Vec<Node> = statement.parent()?.children().collect();
        let is_free = |it: &Node| it.form() == Form::Statement && Verb::Free.is_in(*it);
        if is_free(&statement) {
            let last_work = statement.following().filter(|&it| subject.issues_work(it)).last()?;
            let last =
                last_work.following().filter(|&it| Verb::Synchronize.is_in(it)).last().unwrap_or(last_work);
            for &free in
                siblings.chunk_by(|a, b| is_free(a) && is_free(b)).find(|run| run.contains(&statement))?
            {
                patch.remove(free);
                patch.after(last, &lifted(free));
            }
            frees = true;
            continue;
        }
        let is_busy = |it: &Node| it.precedes(statement) && *it != statement;
        let since_wait = siblings
            .iter()
            .rev()
            .skip_while(|it| !is_busy(it))
            .take_while(|&&it| !Verb::Synchronize.is_in(it));
        let first = *since_wait.filter(|&&it| subject.issues_work(it)).last()?;
        let between: Vec<Node> = first.following().filter(is_busy).collect();
        for moved in loops::needed_declarations(&between, &[statement]).into_iter().chain([statement]) {
            patch.remove(moved);
            patch.before(first, &lifted(moved));
        }
    }
    patch.propose(if frees { "Free after the streams' work" } else { "Set up before the streams' work" })
}

impl<'a> Lifetime<'a> {
    /// `call` is either end.
    fn of(call: Node<'a>) -> Option<Self> {
        let block = call.statement()?.parent()?;
        let variable = call.argument(0)?.root().variable()?;
        let end = |verb: Verb| {
            verb.calls_in(block)
                .find(|it| it.argument(0).and_then(|it| it.root().variable()) == Some(variable))
        };
        let allocation = end(Verb::Allocate)?;
        let free = end(Verb::Free)?;
        Some(Self { allocation, free, pointer: free.argument(0)?.bare() })
    }

    /// Its loop, with the statements of the allocation and the free.
    fn in_loop(&self) -> Option<(Node<'a>, Node<'a>, Node<'a>)> {
        let round = self.allocation.loops().next()?;
        let allocation = self.allocation.statement()?;
        let free = self.free.statement()?;
        [allocation, free]
            .iter()
            .all(|it| loops::statements(round).contains(it))
            .then_some((round, allocation, free))
    }

    /// The declarations in the loop that the allocation needs.
    fn preparation(round: Node<'a>, allocation: Node<'a>) -> Vec<Node<'a>> {
        let earlier: Vec<Node> =
            loops::statements(round).into_iter().filter(|it| it.precedes(allocation)).collect();
        loops::needed_declarations(&earlier, &[allocation])
    }

    fn hoist(&self, patch: &mut Patch) -> Option<()> {
        let (round, allocation, free) = self.in_loop()?;
        for moved in Self::preparation(round, allocation).into_iter().chain([allocation]) {
            patch.remove(moved);
            patch.before(round, &lifted(moved));
        }
        patch.remove(free);
        patch.after(Self::end_of_work(round), &lifted(free));
        Some(())
    }

    fn end_of_work(round: Node) -> Node {
        round.following().take_while(|&it| Verb::Synchronize.is_in(it)).last().unwrap_or(round)
    }

    /// Turns in different streams cannot share a buffer.
    fn hoist_for_each_turn(&self, patch: &mut Patch) -> Option<()> {
        let (round, allocation, free) = self.in_loop()?;
        let (loops::Counting { counter, bound }, header) =
            (loops::Counting::of(round)?, loops::header(round)?);
        let is_constant =
            bound.descendants().filter_map(Node::variable).all(|id| round.syntax.variable(id).is_constant);
        let name = self.pointer.text();
        let size = self.allocation.argument(1)?;
        let declaration = round.syntax.declarator(self.pointer.variable()?)?.statement()?;
        let element = declaration.text().split_once('*').filter(|_| is_constant)?.0.trim_end();
        let table = patch.fresh_name(&style::compound(round, name, "buffers"));
        let own = format!("{table}[{counter}]");
        let call = format!(
            "{}({}, {})",
            api::built_in(self.allocation)?,
            style::address_of(round, &own),
            size.text()
        );
        let call = patch.call(round, &call);
        let earlier: Vec<Node> =
            loops::statements(round).into_iter().filter(|it| it.precedes(allocation)).collect();
        let each = loops::repeated(header, &loops::needed_declarations(&earlier, &[size]), &call);
        patch.before(round, &format!("{element} *{table}[{}];\n{each}", bound.text()));
        patch.replace(allocation, format!("{name} = {own};"))?;
        patch.remove(free);
        let free = patch.call(round, &format!("{}({own})", api::built_in(self.free)?));
        patch.after(Self::end_of_work(round), &format!("{header} {free}"));
        Some(())
    }

    fn order_in_stream(&self, subject: &Subject<'a>, patch: &mut Patch<'a>) -> Option<()> {
        let is_between = |call: &Node| self.allocation.precedes(*call) && call.precedes(self.free);
        let user =
            subject.work().find(|&id| subject.site(id).is_some_and(|site| site.0.iter().any(is_between)))?;
        let users = [user].into_iter().chain(streams::neighbours(subject, user));
        let stream = { users }.find_map(|id| subject.stream_at(id, self.allocation))?;
        for (call, name) in [(self.allocation, "cudaMalloc"), (self.free, "cudaFree")] {
            patch.replace(
                call.child(0).filter(|_| api::built_in(call) == Some(name))?,
                format!("{name}Async"),
            )?;
            patch.add_arguments(call, &stream)?;
        }
        Some(())
    }
}
