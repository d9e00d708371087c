//! The selection's details, and what held it up, in plain sentences.

use super::{Insight, chain, kernel, links, overview};
use crate::state::{Highlight, State};
use leptos::prelude::*;
use streamlanes_analysis::{Analysis, Gap, Item, Sentence, Track};
use streamlanes_model::{
    BufferRange, HostSpanKind, Operation, OperationId, OperationKind, SourceLocation, StackId, Trace,
};
use streamlanes_present::timeline::{Clock, hues, sharing, words};

/// A list of operations ends after this many.
const MOST_LISTED: usize = 40;

type Facts = Vec<(&'static str, AnyView)>;

pub fn why(insight: Insight) -> AnyView {
    let state = insight.state;
    let panel = move || {
        let trace = state.trace.get()?;
        let analysis = || insight.analysis.get();
        let selection = match (insight.subject.get(), state.selection.get()) {
            (Some(Item::Operation(id)), _) => Some(operation(insight, &*analysis()?, id)),
            (Some(Item::HostSpan(index)), _) => Some(host_span(insight, &*analysis()?, index)),
            (_, Highlight::Gap(it)) => Some(gap(insight, &*analysis()?, it)),
            (_, Highlight::Lines(lines)) => choice(state, &trace, &lines),
            _ => None,
        };
        Some(selection.unwrap_or_else(|| overview::overview(insight, &trace)))
    };
    let is_in_sight = expect_context::<crate::shell::Panes>().side;
    crate::deferred::after_timeline(move || is_in_sight.get().then(panel).into_any())
}

pub(super) fn issued_by<'a>(trace: &'a Trace, lines: &'a [SourceLocation]) -> impl Fn(StackId) -> bool {
    |stack| trace.stacks[stack as usize].iter().any(|place| lines.contains(place))
}

fn choice(state: State, trace: &Trace, lines: &[SourceLocation]) -> Option<AnyView> {
    let from_here = issued_by(trace, lines);
    let found: Vec<_> = (0..).zip(&trace.operations).filter(|(_, it)| from_here(it.stack)).collect();
    let items = found.iter().take(MOST_LISTED).map(|(id, _)| links::item(state, trace, Item::Operation(*id)));
    let title = words::counted(found.len() as u64, "operation");
    let about = "Choose one to see what it waited for.".into();
    (!found.is_empty()).then(|| card(title, 0, about, items.collect(), ().into_any()))
}

fn told(state: State, trace: &Trace, story: &[Sentence]) -> Vec<AnyView> {
    story.iter().map(|sentence| links::sentence(state, trace, sentence)).collect()
}

fn operation(insight: Insight, analysis: &Analysis, id: OperationId) -> AnyView {
    let state = insight.state;
    let trace = &*analysis.trace;
    let operation = &trace.operations[id as usize];
    let story = told(state, trace, &analysis.story(Item::Operation(id)));
    let bound = streamlanes_present::kernel::account(operation).map(|it| kernel::section(state, it));
    let rest = (
        bound,
        chain::order(insight),
        chain::chain(insight, analysis),
        listed(facts(state, trace, operation)),
    );
    card(
        operation.label.clone(),
        hues(trace)[operation.stream as usize],
        words::operation(operation),
        story,
        rest.into_any(),
    )
}

fn gap(insight: Insight, analysis: &Analysis, gap: Gap) -> AnyView {
    let trace = &*analysis.trace;
    let clock = Clock::new(&analysis.trace);
    let about = format!(
        "For {}, from {} to {}",
        clock.length(gap.to - gap.from),
        clock.moment(gap.from),
        clock.moment(gap.to)
    );
    let hue = if let Track::Stream(stream) = gap.track { hues(trace)[stream as usize] } else { 0 };
    let story = told(insight.state, trace, &analysis.gap_story(gap));
    card(analysis.gap_title(gap), hue, about, story, chain::chain(insight, analysis))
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
            texts.extend(sharing::why_slower(trace, operation).map(|reason| ("Slower", reason)));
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

fn host_span(insight: Insight, analysis: &Analysis, index: u32) -> AnyView {
    let state = insight.state;
    let trace = &*analysis.trace;
    let span = &trace.host[index as usize];
    let about = match span.kind {
        HostSpanKind::Work => "The host runs the program's own code, or sleeps",
        HostSpanKind::Setup | HostSpanKind::Call => "A call on the host",
        HostSpanKind::Threads => "Host threads start, meet or wait for each other",
    };
    let mut facts = vec![("Length", Clock::new(trace).length(span.end - span.start).into_any())];
    facts.extend(
        (trace.threads.len() > 1)
            .then(|| ("Thread", trace.threads[span.thread as usize].name.clone().into_any())),
    );
    facts.extend((span.status != 0).then(|| ("Returned", format!("status {}", span.status).into_any())));
    facts.extend(source(state, trace, span.stack));
    let story = told(state, trace, &analysis.story(Item::HostSpan(index)));
    card(
        span.name.clone(),
        0,
        about.into(),
        story,
        (chain::chain(insight, analysis), listed(facts)).into_any(),
    )
}

fn listed(facts: Facts) -> AnyView {
    view! { <dl>{facts.into_iter().map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).collect_view()}</dl> }.into_any()
}

fn card(title: String, hue: usize, about: String, story: Vec<AnyView>, rest: AnyView) -> AnyView {
    view! {
        <div class=format!("why hue-{hue}")>
            <header><h3 class="stream-name">{title}</h3><p class="hint">{about}</p></header>
            <ol class="story">{story.into_iter().map(|step| view! { <li>{step}</li> }).collect_view()}</ol>
            {rest}
        </div>
    }
    .into_any()
}
