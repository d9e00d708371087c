//! The selection's details, and what held it up, in plain sentences.

use super::{links, placeholder};
use crate::state::{Highlight, State};
use leptos::prelude::*;
use streamlanes_model::{
    BufferRange, HostSpan, HostSpanKind, Operation, OperationKind, SourceLocation, StackId, Trace, Wait,
};
use streamlanes_timeline::{Clock, hues, words};

/// Lists of waits and of operations end after this many.
const MOST_LISTED: usize = 40;

type Facts = Vec<(&'static str, AnyView)>;

pub fn why(state: State) -> AnyView {
    let panel = move || {
        let trace = state.trace.get()?;
        match state.selection.get() {
            Highlight::None => None,
            Highlight::Operation(id) => Some(operation(state, &trace, trace.operations.get(id as usize)?)),
            Highlight::HostSpan(id) => Some(host_span(state, &trace, trace.host.get(id as usize)?)),
            Highlight::Lines(lines) => issued_by(state, &trace, &lines),
        }
    };
    let hint = "Select an operation in the builder, the code or the timeline to see what it waited for.";
    (move || panel().unwrap_or_else(|| placeholder(hint))).into_any()
}

fn issued_by(state: State, trace: &Trace, lines: &[SourceLocation]) -> Option<AnyView> {
    let from_here = |stack: StackId| trace.stacks[stack as usize].iter().any(|place| lines.contains(place));
    let found: Vec<_> = (0..).zip(&trace.operations).filter(|(_, it)| from_here(it.stack)).collect();
    match found[..] {
        [] => {
            let spans = trace.host.iter().filter(|span| from_here(span.stack));
            Some(host_span(state, trace, spans.max_by_key(|span| span.end - span.start)?))
        }
        [(_, only)] => Some(operation(state, trace, only)),
        _ => {
            let items = found.iter().take(MOST_LISTED).map(|(id, _)| links::operation(state, trace, *id));
            let title = words::counted(found.len() as u64, "operation");
            Some(card(title, 0, "Choose one to see what it waited for.".into(), items.collect(), Vec::new()))
        }
    }
}

fn operation(state: State, trace: &Trace, operation: &Operation) -> AnyView {
    let clock = Clock::new(trace);
    let wait = |wait: &Wait| {
        let text =
            format!("Waited {} {}", clock.length(wait.to - wait.from), words::cause(operation, wait.cause));
        links::sentence(state, trace, &text, wait.on)
    };
    let waits: Vec<_> = operation.waits.iter().filter(|wait| wait.to > wait.from).collect();
    // The last waits are the ones that decided when it started.
    let hidden = waits.len().saturating_sub(MOST_LISTED);
    let mut story = vec![format!("The host issued it at {}.", clock.moment(operation.issued)).into_any()];
    story.extend(
        (hidden > 0).then(|| format!("({} left out.)", words::counted(hidden as u64, "wait")).into_any()),
    );
    story.extend(waits[hidden..].iter().copied().map(wait));
    let at_once = if waits.is_empty() { "Nothing held it up: it" } else { "It" };
    story.push(
        match (operation.started, operation.ended) {
            (None, _) => "It had not started when the run ended.".into(),
            (Some(start), None) => {
                format!("It started at {} and had not ended when the run did.", clock.moment(start))
            }
            (Some(start), Some(end)) if start == end => {
                format!("{at_once} happened at {}.", clock.moment(end))
            }
            (Some(start), Some(end)) => {
                format!("{at_once} ran from {} to {}.", clock.moment(start), clock.moment(end))
            }
        }
        .into_any(),
    );
    let hue = hues(trace)[operation.stream as usize];
    card(operation.label.clone(), hue, words::operation(operation), story, facts(state, trace, operation))
}

fn facts(state: State, trace: &Trace, operation: &Operation) -> Facts {
    let clock = Clock::new(trace);
    let mut texts = vec![("Stream", words::stream(trace, operation.stream))];
    texts.extend(operation.engine.map(|engine| ("Engine", words::engine(trace, engine))));
    if let Some(length) =
        operation.started.zip(operation.ended).map(|(start, end)| end - start).filter(|&it| it > 0)
    {
        let alone = match length > operation.alone + operation.alone / 50 {
            true => format!(" ({} with the GPU to itself)", clock.length(operation.alone)),
            false => String::new(),
        };
        texts.push(("Length", clock.length(length) + &alone));
        if let (OperationKind::Copy { bytes, .. }, false) = (&operation.kind, trace.ideal_units) {
            texts.push(("Speed", format!("{} GB/s", words::decimal(*bytes as f64 / length as f64, 1))));
        }
    }
    if let OperationKind::Kernel { waves, shared_bytes, .. } = &operation.kind {
        let most = waves.iter().map(|wave| wave.share).fold(0.0, f32::max);
        texts.push(("Fills", format!("up to {} of the GPU", words::percent(most.into()))));
        texts.extend(
            (*shared_bytes > 0)
                .then(|| ("Shared", format!("{} a block", words::bytes((*shared_bytes).into())))),
        );
    }
    let list = |ranges: &[BufferRange]| {
        ranges.iter().map(|&it| words::buffer_range(trace, it)).collect::<Vec<_>>().join("; ")
    };
    texts.extend([("Reads", list(&operation.reads)), ("Writes", list(&operation.writes))]);
    let texts =
        texts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, text.into_any()));
    texts.chain(source(state, trace, operation.stack)).collect()
}

fn source(state: State, trace: &Trace, stack: StackId) -> Option<(&'static str, AnyView)> {
    let stack = &trace.stacks[stack as usize];
    (!stack.is_empty()).then(|| ("Code", links::places(state, stack)))
}

fn host_span(state: State, trace: &Trace, span: &HostSpan) -> AnyView {
    let clock = Clock::new(trace);
    let about = match span.kind {
        HostSpanKind::Work => "The host runs the program's own code, or sleeps",
        HostSpanKind::Setup | HostSpanKind::Call => "A call on the host",
        HostSpanKind::Threads => "Host threads start, meet or wait for each other",
    };
    let mut story = vec![format!("It began at {}.", clock.moment(span.start)).into_any()];
    story.extend(
        span.issued
            .iter()
            .take(MOST_LISTED)
            .map(|&id| links::sentence(state, trace, "It issued {}.", Some(id))),
    );
    if let Some((from, to)) = span.blocked {
        let until = if span.released_by.is_some() { ", until the end of {}" } else { "" };
        let text = format!("The thread was blocked for {}{until}.", clock.length(to - from));
        story.push(links::sentence(state, trace, &text, span.released_by));
    }
    story.push(format!("It ended at {}.", clock.moment(span.end)).into_any());
    let mut facts = vec![("Length", clock.length(span.end - span.start).into_any())];
    facts.extend(
        (trace.threads.len() > 1)
            .then(|| ("Thread", trace.threads[span.thread as usize].name.clone().into_any())),
    );
    facts.extend((span.status != 0).then(|| ("Returned", format!("status {}", span.status).into_any())));
    facts.extend(source(state, trace, span.stack));
    card(span.name.clone(), 0, about.into(), story, facts)
}

fn card(title: String, hue: usize, about: String, story: Vec<AnyView>, facts: Facts) -> AnyView {
    view! {
        <div class=format!("why hue-{hue}")>
            <header><h3 class="stream-name">{title}</h3><p class="hint">{about}</p></header>
            <ol>{story.into_iter().map(|step| view! { <li>{step}</li> }).collect_view()}</ol>
            <dl>{facts.into_iter().map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).collect_view()}</dl>
        </div>
    }
    .into_any()
}
