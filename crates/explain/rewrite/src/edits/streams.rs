//! Gives work in the default stream another one, and makes blocking copies asynchronous.

use super::{Proposals, loops, pin};
use crate::api::{self, Verb};
use crate::patch::Patch;
use crate::site::{Site, calls_on};
use crate::subject::operations;
use crate::{Proposal, Subject, style};
use streamlanes_analysis::{Advice, Item};
use streamlanes_model::{
    BufferRange, Direction, Finding, Library, OperationId, OperationKind, SourceLocation, StreamKind,
};
use streamlanes_syntax::{Form, Function, Node, Type};

/// How many operations before and after one are looked at for a stream to share.
const NEIGHBOURS: u32 = 24;

#[derive(Clone, Copy)]
pub enum Choice {
    /// That of the nearest work, if possible on the same data.
    Shared,
    /// One that has no other work.
    Own,
}

pub fn proposals(subject: &Subject, blamed: &[Item]) -> Proposals {
    let issued = blamed.iter().flat_map(|item| match *item {
        Item::HostSpan(index) => subject.trace.host[index as usize].issued.clone(),
        _ => Vec::new(),
    });
    let culprits = subject.one_for_each_site(operations(blamed).chain(issued));
    let rounds: Vec<Node> = culprits.iter().filter_map(|&id| loops::innermost(subject.site(id)?)).collect();
    let is_in_round = |id| subject.site(id).and_then(loops::innermost).is_some_and(|it| rounds.contains(&it));
    let unstreamed =
        subject.work().filter(|&id| subject.stream_kind(id) == StreamKind::Legacy && is_in_round(id));
    let with_round = subject.one_for_each_site(culprits.iter().copied().chain(unstreamed));
    let has_partner = culprits
        .iter()
        .any(|&id| neighbours(subject, id).first().is_some_and(|&it| share_data(subject, id, it)));
    let order = if has_partner || !rounds.is_empty() {
        [Choice::Shared, Choice::Own]
    } else {
        [Choice::Own, Choice::Shared]
    };
    order
        .iter()
        .flat_map(|&choice| [&with_round, &culprits].map(|work| give_streams(subject, work, choice)))
        .collect()
}

/// Gives a call the stream that is being captured since the line `begun`.
pub fn join_capture(subject: &Subject, finding: &Finding, begun: &SourceLocation) -> Option<Proposal> {
    let begins = |call: &Node| api::built_in(*call) == Some("cudaStreamBeginCapture");
    let stream = calls_on(subject.syntax, begun).into_iter().find(begins)?.argument(0)?;
    let mut lines = finding.locations.clone();
    lines.retain(|line| line != begun);
    let (line, callers) = lines.split_first()?;
    let mut calls = calls_on(subject.syntax, line);
    calls.retain(|&call| Verb::of(call).is_some());
    let site = Site::readings(subject.syntax, &calls, callers).into_iter().next()?;
    let level = site.0.iter().position(|call| call.body() == stream.body())?;
    let mut plan = Plan::new(subject);
    plan.pass(site.0.get(choosing_level(&site)..=level)?, stream.text())?;
    plan.finish()?.propose(format!("Put {} in {}", site.name(), stream.text()))
}

pub fn share_data(subject: &Subject, one: OperationId, other: OperationId) -> bool {
    let ranges = |id| subject.operation(id).reads.iter().chain(&subject.operation(id).writes);
    let meet = |a: &BufferRange, b: &BufferRange| {
        a.buffer == b.buffer && a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes
    };
    let writes_for =
        |writer, user| subject.operation(writer).writes.iter().any(|a| ranges(user).any(|b| meet(a, b)));
    writes_for(one, other) || writes_for(other, one)
}

/// Work in created streams: that on the same data first, and then by nearness.
pub fn neighbours(subject: &Subject, id: OperationId) -> Vec<OperationId> {
    let near = id.saturating_sub(NEIGHBOURS)..(id + NEIGHBOURS).min(subject.trace.operations.len() as u32);
    let is_streamed = |&it: &OperationId| {
        subject.operation(it).kind.is_work() && subject.stream_kind(it) != StreamKind::Legacy
    };
    let mut found: Vec<_> = near.filter(is_streamed).collect();
    found.sort_by_key(|&other| (!share_data(subject, id, other), other.abs_diff(id)));
    found
}

pub fn give_streams(subject: &Subject, work: &[OperationId], choice: Choice) -> Option<Proposal> {
    let mut plan = Plan::new(subject);
    let mut names = Vec::new();
    let mut streams = Vec::new();
    for &id in work {
        let site = subject.site(id)?;
        let first = choosing_level(site);
        let shared = |level: usize| {
            let stream =
                neighbours(subject, id).into_iter().find_map(|it| subject.stream_at(it, site.0[level]));
            stream.map(|stream| (level, stream))
        };
        let (level, stream) = match choice {
            Choice::Shared => (first..site.0.len()).find_map(shared)?,
            Choice::Own => (first, plan.own_stream(site.0[first])?),
        };
        plan.pass(&site.0[first..=level], &stream)?;
        names.push(site.name());
        streams.push(stream);
    }
    let mut patch = plan.finish()?;
    // The host used to wait for each download.
    let is_download = |&&id: &&OperationId| {
        matches!(subject.operation(id).kind, OperationKind::Copy { direction: Direction::Download, .. })
    };
    let waited = work
        .iter()
        .filter(is_download)
        .filter_map(|&id| subject.site(id))
        .filter(|it| api::is_blocking(it.call()));
    waited.filter_map(loops::innermost).for_each(|round| loops::wait_after(&mut patch, round));
    let pinned = pin::pin(subject, &mut patch, work);
    let names = style::listed(&names, "calls");
    let streams = style::listed(&streams, "streams");
    let pinned = if pinned.is_empty() {
        String::new()
    } else {
        format!(", and pin {}", style::listed(&pinned, "buffers"))
    };
    patch.propose(format!("Put {names} in {streams}{pinned}"))
}

/// The frame that chooses the stream: a helper that is told which one leaves that to its caller.
pub fn choosing_level(site: &Site) -> usize {
    let Some(argument) = api::stream_argument(site.call()) else { return 0 };
    let &(level, last) = site.trace_out(0, argument).last().expect("the argument itself");
    let is_defaulted = last.parameter_place().is_some() && level + 1 < site.0.len();
    level + usize::from(is_defaulted)
}

/// Edits that share new streams and new parameters.
pub struct Plan<'a> {
    pub patch: Patch<'a>,
    /// With the body that each is declared in.
    own: Vec<(Node<'a>, String)>,
    /// The calls of helpers that get a parameter, each with the stream that it passes.
    passed: Vec<(Node<'a>, String)>,
    parameter: Option<String>,
}

impl<'a> Plan<'a> {
    pub fn new(subject: &Subject<'a>) -> Self {
        Self { patch: subject.patch(), own: Vec::new(), passed: Vec::new(), parameter: None }
    }

    fn own_stream(&mut self, call: Node<'a>) -> Option<String> {
        let body = call.body()?;
        if let Some((_, known)) = self.own.iter().find(|(owner, _)| *owner == body) {
            return Some(known.clone());
        }
        let name = idle_stream(call).or_else(|| {
            let name = self.patch.fresh_name("stream");
            let creation = self.patch.call(call, &format!("cudaStreamCreate(&{name})"));
            let destruction = self.patch.call(call, &format!("cudaStreamDestroy({name})"));
            set_up(&mut self.patch, call, &format!("cudaStream_t {name};\n{creation}"), &destruction)?;
            Some(name)
        })?;
        self.own.push((body, name.clone()));
        Some(name)
    }

    /// Makes the first call use the stream that the last can name, through new parameters of those between.
    pub fn pass(&mut self, calls: &[Node<'a>], stream: &str) -> Option<()> {
        let [call, helpers @ ..] = calls else { return None };
        let Some((&outermost, between)) = helpers.split_last() else {
            return set_stream(&mut self.patch, *call, stream);
        };
        // The helper may be given that stream already.
        let place = outermost.arguments().iter().position(|argument| argument.text() == stream);
        if let Some(id) = place.and_then(|place| outermost.callee()?.parameters.get(place)?.variable) {
            return self.pass(&calls[..calls.len() - 1], &call.syntax.variable(id).name);
        }
        let is_taken =
            |call: &Node| call.visible().iter().any(|&id| call.syntax.variable(id).name == "stream");
        let wanted = || {
            if calls[..calls.len() - 1].iter().any(is_taken) {
                self.patch.fresh_name("stream")
            } else {
                "stream".into()
            }
        };
        let parameter = self.parameter.get_or_insert_with(wanted).clone();
        self.passed.extend(between.iter().map(|&call| (call, parameter.clone())));
        self.passed.push((outermost, stream.into()));
        set_stream(&mut self.patch, *call, &parameter)
    }

    pub fn finish(mut self) -> Option<Patch<'a>> {
        for (call, _) in &self.passed {
            let Form::Call(Some(id)) = call.form() else { return None };
            let Function { heads, parameters, .. } = call.syntax.function(id);
            let parameter = format!(
                "{}cudaStream_t {}",
                if parameters.is_empty() { "" } else { ", " },
                self.parameter.as_ref()?
            );
            for head in heads {
                let end = call.syntax.files[head.file].text[..head.closer].trim_end().len();
                self.patch.splice(head.file, end..end, parameter.clone());
                let declared = call.syntax.nodes().find(|node| node.file() == head.file);
                if !declared.is_some_and(style::knows_cuda) {
                    self.patch.include(head.file, &["cuda_runtime.h", "cuda_runtime_api.h"]);
                }
            }
            for other in call.syntax.calls_of(id) {
                let given = self.passed.iter().find(|(call, _)| *call == other);
                self.patch.add_arguments(other, given.map_or("0", |(_, stream)| stream))?;
            }
        }
        Some(self.patch)
    }
}

/// A stream that the function makes and gives nothing to do: one of an array for each turn of a loop.
pub fn idle_stream(call: Node) -> Option<String> {
    let syntax = call.syntax;
    let body = call.body()?;
    let is_housekeeping = |node: Node| {
        let outer = node.ancestors().find(|it| matches!(it.form(), Form::Call(_) | Form::Launch { .. }));
        matches!(outer.and_then(Verb::of), Some(Verb::CreateStream | Verb::DestroyStream | Verb::Synchronize))
    };
    call.visible().into_iter().filter(|&id| body.declares(id)).find_map(|id| {
        let variable = syntax.variable(id);
        let is_idle = body.descendants().filter(|it| it.form() == Form::Variable(id)).all(is_housekeeping);
        match &variable.ty {
            Type::Stream if is_idle => Some(variable.name.clone()),
            Type::Array(element, Some(length)) if is_idle && **element == Type::Stream => {
                let counting = loops::Counting::of(call.loops().next()?)?;
                let size = syntax.declarator(id)?.child(0);
                let size = size.map_or(length.to_string(), Node::operand_text);
                let wrap = if counting.bound.text() == size { String::new() } else { format!(" % {size}") };
                Some(format!("{}[{}{wrap}]", variable.name, counting.counter))
            }
            _ => None,
        }
    })
}

/// Declares something beside the function's streams, or else just ahead of `first_use`, and ends it with them.
pub fn set_up(patch: &mut Patch, first_use: Node, creation: &str, destruction: &str) -> Option<()> {
    let block = first_use.statements().last()?;
    let user = first_use.within(block)?;
    match block.children().filter(|&it| it.precedes(user) && Verb::CreateStream.is_in(it)).last() {
        Some(statement) => patch.after(statement, creation),
        None => patch.before(user, creation),
    }
    let is_ending = |it: Node| {
        Verb::DestroyStream.is_in(it)
            || it.descendants().any(|call| api::built_in(call) == Some("cudaDeviceReset"))
    };
    match block.children().filter(|&it| user.precedes(it)).filter(|&it| is_ending(it)).last() {
        Some(statement) => patch.before(statement, destruction),
        None => patch.at_end_of(block, destruction)?,
    }
    Some(())
}

pub fn set_stream<'a>(patch: &mut Patch<'a>, call: Node<'a>, stream: &str) -> Option<()> {
    if let Some(setter) = api::stream_setter(call) {
        patch.before(call.statement()?, &format!("{setter}({}, {stream});", call.argument(0)?.text()));
        return Some(());
    }
    if Verb::of(call) == Some(Verb::Library(Library::Thrust)) {
        patch.include(call.file(), &["thrust/execution_policy.h"]);
        let policy = format!("thrust::cuda::par_nosync.on({stream})");
        return match api::policy(call) {
            Some(given) => patch.replace(given, policy),
            None => {
                call.argument(0).and_then(|first| patch.replace(first, format!("{policy}, {}", first.text())))
            }
        };
    }
    if let Some(given) = api::stream_argument(call) {
        return patch.replace(given, stream);
    }
    match call.configuration()[..] {
        [_, block] => return patch.append(block, format!(", 0, {stream}")),
        [_, _, shared] => return patch.append(shared, format!(", {stream}")),
        _ => {}
    }
    let callee = call.callee()?;
    let place = match api::is_blocking(call) {
        true => patch
            .replace(call.child(0)?, format!("{}Async", callee.name))
            .map(|()| callee.parameters.len())?,
        false => api::stream_place(call)?,
    };
    let left_out =
        callee.parameters.get(call.arguments().len()..place)?.iter().map(|it| it.default.as_deref());
    let added: Option<Vec<&str>> = left_out.chain([Some(stream)]).collect();
    patch.add_arguments(call, &added?.join(", "))
}

/// Thrust's algorithms wait, unless their policy says not to.
pub fn without_waiting(subject: &Subject, advice: &Advice) -> Proposals {
    let mut patch = subject.patch();
    let rounds: Vec<Node> = subject
        .sites_of(&advice.culprits)
        .iter()
        .map(|site| loops::innermost(site).unwrap_or(site.call()))
        .collect();
    let blamed = subject.sites_of(&advice.culprits).into_iter().map(Site::call);
    for call in
        blamed.chain(rounds.into_iter().flat_map(|round| Verb::Library(Library::Thrust).calls_in(round)))
    {
        api::stream_argument(call).and_then(|stream| set_stream(&mut patch, call, stream.text()));
    }
    let mut all = vec![patch.propose("Let Thrust return at once")];
    all.extend(proposals(subject, &advice.culprits));
    all
}
