//! The answer to "Who wrote this?".

use super::{Values, tab::when};
use crate::debugger::{index_text, launch_name};
use crate::inspector::links;
use crate::widgets::button;
use leptos::prelude::*;
use streamlanes_analysis::Item;
use streamlanes_debugging::{Motion, Origin, Subject, Write, WriteKind};
use streamlanes_model::{Agent, BufferRange, OperationKind, Trace, describe_thread};
use streamlanes_present::timeline::words;

const MOST_LAUNCHES_OFFERED: usize = 6;

pub fn writers(values: Values) -> AnyView {
    let chain = move || {
        let (trace, (writers, moment)) = values.state.trace.get().zip(values.writers.get())?;
        let writes =
            writers.writes.iter().map(|it| view! { <li>{write(values, &trace, it)}</li> }).collect_view();
        let origin = origin(values, &trace, &writers.origin).map(|origin| view! { <li>{origin}</li> });
        let asked = when(&trace, moment);
        let is_now = Memo::new(move |_| values.debugger.moment() == Some(moment));
        Some(view! {
            <ol class="writers" aria-label="Who wrote it">{writes}{origin}</ol>
            <p class="hint" hidden=is_now>{format!("That was asked {asked}.")}</p>
        })
    };
    chain.into_any()
}

fn element(values: Values, trace: &Trace, range: Option<BufferRange>) -> AnyView {
    let Some(range) = range else { return "memory outside the buffers".into_any() };
    let text = match range.offset.is_multiple_of(range.bytes) {
        true => format!("{}[{}]", trace.buffers[range.buffer as usize].name, range.offset / range.bytes),
        false => words::buffer_range(trace, range),
    };
    view! { <code>{button("link", text, move || values.show(range))}</code> }.into_any()
}

fn write(values: Values, trace: &Trace, write: &Write) -> AnyView {
    let state = values.state;
    let operation = write.agent.operation().and_then(|id| Some((id, trace.operations.get(id as usize)?)));
    let who = match (write.agent, operation) {
        (Agent::Thread(thread), _) => streamlanes_model::capitalized(&describe_thread(thread)).into_any(),
        (_, Some((id, _))) => links::item(state, trace, Item::Operation(id)),
        (_, None) => "An operation".into_any(),
    };
    let thread = write.thread.zip(operation).and_then(|(thread, (_, launch))| {
        let OperationKind::Kernel { grid, block, .. } = launch.kind else { return None };
        let index = |index, size| {
            Some(index_text(index, size)).map(|it| if it.contains(',') { format!("({it})") } else { it })
        };
        Some(format!("Thread {} of block {} of ", index(thread.thread, block)?, index(thread.block, grid)?))
    });
    let (verb, rest) = match write.manner {
        WriteKind::Stored => (" wrote ".into_any(), "."),
        WriteKind::Copied(source) => ((" copied ", element(values, trace, source), " into ").into_any(), "."),
        WriteKind::Declared => (" stands for work that writes ".into_any(), ", but computes nothing."),
    };
    let lines = match operation {
        Some((_, operation)) if write.lines.is_empty() => &trace.stacks[operation.stack as usize],
        _ => &write.lines,
    };
    let step = write.thread.map(|thread| {
        let motion = write.target.map_or(Motion::Start, Motion::ToWrite);
        button("link", "Step this thread", move || values.step_through(Subject::Thread(thread), motion))
    });
    view! {
        {thread}{who}{verb}{element(values, trace, write.target)}{rest}
        <span class="links">{links::places(state, lines)}{step}</span>
    }
    .into_any()
}

fn origin(values: Values, trace: &Trace, origin: &Origin) -> Option<AnyView> {
    Some(match origin {
        Origin::Computed => return None,
        Origin::Unknown => "That is unknown, since the estimate skipped work.".into_any(),
        Origin::FurtherCopies => "More copies came before that.".into_any(),
        Origin::Unwritten { target, launches } => {
            let offer = |&launch| {
                button("link", launch_name(trace, launch), move || {
                    values.step_through(Subject::first_thread(launch), Motion::Start)
                })
            };
            let latest = &launches[launches.len().saturating_sub(MOST_LAUNCHES_OFFERED)..];
            let offers = (!latest.is_empty()).then(|| {
                view! { " These were given its buffer. Step a thread of:"<span class="links">{latest.iter().map(offer).collect_view()}</span> }
            });
            view! { <b>"Nothing had written "</b>{element(values, trace, *target)}"."{offers} }.into_any()
        }
    })
}

impl Values {
    fn step_through(self, subject: Subject, motion: Motion) {
        self.panes.code.set(true);
        self.debugger.step_through(subject, motion);
    }
}
