//! Operations travelling from the host through streams and hardware queues into engines.

use super::Stage;
use leptos::prelude::*;
use streamlanes_model::{Cause, OperationId, PeerLink};
use streamlanes_present::timeline::words;
use streamlanes_present::views::{
    diagram::{Area, COLUMNS, Diagram, Frame, Role},
    host_span,
    machine::{Link, Machine, Status, status, wait_at},
};

const MOST_THREADS: u32 = 4;

/// In a narrow pane the style sheet puts the hardware's half of the diagram under the other.
fn style(area: Area) -> String {
    let Area { left, width, top, rows } = area;
    format!("--left: {left}; --width: {width}; --top: {top}; --rows: {rows}; --half: {}", area.half())
}

pub fn machine(stage: Stage) -> AnyView {
    let diagram = Memo::new(move |_| Diagram::at(&stage.trace(), stage.now.get()));
    // The host's column empties as the run goes on, and what is under it should stay still.
    let first_rows = Diagram::at(&stage.trace(), 0).rows_of_half(0);
    let size = move || {
        let diagram = diagram.read();
        format!(
            "--software: {}; --hardware: {}",
            diagram.rows_of_half(0).max(first_rows),
            diagram.rows_of_half(1)
        )
    };
    let frames = Memo::new(move |_| diagram.read().frames.clone());
    let headings = COLUMNS.map(|(name, left, width)| view! { <h3 prop:style=style(Area { left, width, top: -1.0, rows: 1.0 })>{name}</h3> });
    view! {
        <div class="machine">
            {host(stage)}
            {links(stage)}
            <div class="diagram" prop:style=size>
                {headings}
                {move || frames.get().into_iter().map(|(kind, area)| frame(stage, kind, area)).collect_view()}
                <For
                    each=move || { diagram.read().tokens.iter().map(|token| token.0).collect::<Vec<_>>() }
                    key=|key| *key
                    children=move |key| token(stage, diagram, key)
                />
            </div>
            {blocked_head(stage, diagram)}
            <p class="hint key">
                <span><i class="operation hue-0 running" />"running"</span>
                <span><i class="operation hue-0 awaits-work" />"waits for earlier work"</span>
                <span><i class="operation hue-0 awaits-hardware" />"waits for the hardware"</span>
                <span><i class="operation hue-0 behind-head" />"stuck behind its queue's head"</span>
            </p>
        </div>
    }
    .into_any()
}

fn frame(stage: Stage, frame: Frame, area: Area) -> AnyView {
    let (class, text) = match frame {
        Frame::Stream(id) => (format!("frame stream {}", stage.hue(id)), words::stream(&stage.trace(), id)),
        Frame::Queue => ("frame queue".into(), String::new()),
        Frame::Engine(name) => ("frame engine".into(), name),
        Frame::Staging => ("frame engine".into(), "Staging buffer".into()),
        Frame::More(text) => ("more hint".into(), text),
    };
    view! { <div class=class prop:style=style(area)><span>{text}</span></div> }.into_any()
}

fn token(stage: Stage, diagram: Memo<Diagram>, key: (OperationId, Role)) -> AnyView {
    let (id, role) = key;
    let area =
        Memo::new(move |_| diagram.read().tokens.iter().find(|token| token.0 == key).map(|token| token.1));
    let class = Memo::new(move |_| {
        let status = match status(&stage.trace().operations[id as usize], stage.now.get()) {
            Status::NotIssued => "not-issued",
            Status::Running => "running",
            Status::AwaitsWork => "awaits-work",
            Status::BehindHead => "behind-head",
            Status::AwaitsHardware => "awaits-hardware",
        };
        format!("{status} {}", if role == Role::InHardware { "in-hardware" } else { "" })
    });
    let tip = Memo::new(move |_| sentence(stage, id));
    stage.operation(
        id,
        class.into(),
        Signal::derive(move || area.get().map(style).unwrap_or_default()),
        tip.into(),
    )
}

/// What an operation is doing now.
fn sentence(stage: Stage, id: OperationId) -> String {
    let trace = stage.trace();
    let operation = &trace.operations[id as usize];
    let Some(wait) = wait_at(operation, stage.now.get()) else {
        return format!("{}: {}", operation.label, words::operation(operation));
    };
    let other =
        wait.on.map_or("other work".into(), |other| format!("“{}”", trace.operations[other as usize].label));
    format!("“{}” waits {}", operation.label, words::cause(operation, wait.cause).replace("{}", &other))
}

fn host(stage: Stage) -> AnyView {
    let threads = stage.trace().threads.len() as u32;
    let line = |thread: u32| {
        let text = Memo::new(move |_| {
            let (trace, now) = (stage.trace(), stage.now.get());
            let name = if threads > 1 { &trace.threads[thread as usize].name } else { "The host" };
            match host_span(&trace, thread, now) {
                Some((_, span)) if span.blocked.is_some_and(|(from, _)| from <= now) => {
                    format!("{name} is blocked in {}", span.name)
                }
                Some((_, span)) => format!("{name}: {}", span.name),
                None => format!("{name} is between calls"),
            }
        });
        view! { <span class="badge">{text}</span> }
    };
    view! { <p class="hosts">{(0..threads.min(MOST_THREADS)).map(line).collect_view()}</p> }.into_any()
}

/// A stalled head is the least obvious reason to wait, so it is also put into words.
fn blocked_head(stage: Stage, diagram: Memo<Diagram>) -> AnyView {
    let text = Memo::new(move |_| {
        let (trace, now) = (stage.trace(), stage.now.get());
        let is_stuck = |&id: &OperationId| {
            wait_at(&trace.operations[id as usize], now).is_some_and(|wait| wait.cause == Cause::QueueHead)
        };
        diagram.read().tokens.iter().map(|token| token.0.0).find(is_stuck).map(|id| sentence(stage, id))
    });
    view! { <p class="stuck">{text}</p> }.into_any()
}

fn links(stage: Stage) -> AnyView {
    if stage.trace().gpus < 2 {
        return ().into_any();
    }
    let links = Memo::new(move |_| Machine::at(&stage.trace(), stage.now.get()).links);
    let link = move |((from, to), copies): (Link, Vec<OperationId>)| {
        let is_nvlink =
            from.is_some() && stage.state.job.read_untracked().settings.peer_link == PeerLink::Nvlink;
        view! {
            <li class:busy=!copies.is_empty()>
                <b>{from.map_or("Host".into(), |gpu| format!("GPU {gpu}"))}</b>
                <span class="wire">
                    {copies.is_empty().then(|| view! { <span class="hint">{if is_nvlink { "NVLink" } else { "PCIe" }}</span> })}
                    {copies.iter().map(|&id| stage.chip(id)).collect_view()}
                </span>
                <b>{format!("GPU {to}")}</b>
            </li>
        }
    };
    view! { <ul class="links" aria-label="Links">{move || links.get().into_iter().map(link).collect_view()}</ul> }.into_any()
}
