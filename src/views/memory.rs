//! Each buffer as a strip that shows which parts have been written, and by which operation.

use super::Run;
use crate::{state::Highlight, timeline::Viewer, values::Values, widgets::button};
use leptos::prelude::*;
use streamlanes_model::{BufferId, BufferRange, MemoryKind, OperationId};
use streamlanes_present::timeline::words;
use streamlanes_present::views::memory::{Part, Strip, strips};

const MOST_STRIPS: usize = 48;
const MOST_PARTS: usize = 256;

pub fn memory(run: Run) -> AnyView {
    let strips = Memo::new(move |_| strips(&run.trace(), run.now.get()));
    let buffers =
        move || strips.read().iter().take(MOST_STRIPS).map(|strip| strip.buffer).collect::<Vec<_>>();
    let left_out = move || {
        let count = strips.read().len().checked_sub(MOST_STRIPS).filter(|&count| count > 0)?;
        Some(format!(" {} not shown.", words::counted(count as u64, "more buffer")))
    };
    view! {
        <div class="memory">
            <div class="strips"><For each=buffers key=|buffer| *buffer children=move |buffer| strip(run, strips, buffer) /></div>
            {move || match run.state.selection.get() {
                Highlight::Operation(id) if !run.state.is_capture.get() && run.trace().operations.get(id as usize).is_some_and(|it| !it.writes.is_empty()) => inspection(run, id),
                _ => ().into_any(),
            }}
            <p class="hint">
                "A part has the name and hue of the operation that wrote it last; stripes mean that it is still writing, and a line below that it is being read. \
                A kernel that does not declare its accesses counts as writing every buffer that it could. Select a part to see its values."
                {left_out}
            </p>
        </div>
    }
    .into_any()
}

fn strip(run: Run, strips: Memo<Vec<Strip>>, id: BufferId) -> AnyView {
    let strip = Memo::new(move |_| strips.read().iter().find(|strip| strip.buffer == id).cloned());
    let buffer = run.trace().buffers[id as usize].clone();
    let span = move |part: &Part| {
        let percent = |bytes: u64| bytes as f64 / buffer.bytes.max(1) as f64 * 100.0;
        format!(
            "left: {}%; width: {}%",
            percent(part.bytes.start),
            percent(part.bytes.end - part.bytes.start)
        )
    };
    // A part keeps its element while it grows, so that it can be clicked during playback.
    let keys = move || {
        let parts = strip.get().map(|strip| strip.written).unwrap_or_default();
        parts
            .iter()
            .step_by(parts.len().div_ceil(MOST_PARTS).max(1))
            .map(|part| (part.by, part.bytes.start))
            .collect::<Vec<_>>()
    };
    let written = move |key: (OperationId, u64)| {
        let part = Memo::new(move |_| {
            strip.read().as_ref()?.written.iter().find(|part| (part.by, part.bytes.start) == key).cloned()
        });
        let text = |of: Box<dyn Fn(&Part) -> String + Send + Sync>| {
            Signal::derive(move || part.read().as_ref().map(&of).unwrap_or_default())
        };
        let tip = move |part: &Part| {
            let range = BufferRange {
                buffer: id,
                offset: part.bytes.start,
                bytes: part.bytes.end - part.bytes.start,
            };
            format!(
                "{}: {}",
                run.trace().operations[part.by as usize].label,
                words::buffer_range(&run.trace(), range)
            )
        };
        let class = |part: &Part| if part.in_progress { "running writing" } else { "running" }.to_owned();
        run.operation(key.0, text(Box::new(class)), text(Box::new(span)), text(Box::new(tip)))
    };
    let read = move || {
        let line = |part: &Part| view! { <i class=format!("reading {}", run.hue_of(part.by)) prop:style=span(part) /> };
        strip.get().map(|strip| strip.being_read.iter().take(MOST_PARTS).map(line).collect_view())
    };
    let place = match buffer.kind {
        MemoryKind::Device if run.trace().gpus > 1 => format!("GPU {}", buffer.device),
        kind => format!("{kind:?}").to_lowercase(),
    };
    view! {
        <div class="name"><b>{buffer.name}</b><span class="hint">{format!("{place}, {}", words::bytes(buffer.bytes))}</span></div>
        <div class="strip"><For each=keys key=|key| *key children=written />{read}</div>
    }
    .into_any()
}

/// Leads to the values that an operation left.
fn inspection(run: Run, id: OperationId) -> AnyView {
    let trace = run.trace();
    let values = expect_context::<Values>();
    let viewer = expect_context::<Viewer>();
    let operation = &trace.operations[id as usize];
    let end = operation.ended.unwrap_or(trace.end);
    let link = |&range: &BufferRange| {
        let show = move || {
            viewer.seek(end as f64);
            values.show(range);
        };
        button("link", words::buffer_range(&trace, range), show)
    };
    view! { <p class="inspection">"Values after"{run.chip(id)}{operation.writes.iter().map(link).collect_view()}</p> }.into_any()
}
