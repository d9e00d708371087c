//! The forms for a stream and for the buffers.

use super::{Change, Control, Form, Store, gpus, named, region::positive_size};
use leptos::prelude::Set;
use std::sync::Arc;
use streamlanes_scenario::{
    Buffer, BufferId, Contents, Lane, MemoryKind, Scenario, Step, Stream, StreamId, StreamKind, counted,
    limits,
};

const BUFFERS_IN_A_PAGE: usize = 10;

const STREAM_KINDS: [(StreamKind, &str, &str); 4] = [
    (StreamKind::Blocking, "Blocking", "It waits for the default stream, and the default stream for it."),
    (StreamKind::NonBlocking, "Non-blocking", "It and the default stream do not wait for each other."),
    (StreamKind::Default, "Default stream", "Stream 0: it waits for every blocking stream, and they for it."),
    (
        StreamKind::PerThread,
        "Per-thread",
        "The host thread's own default stream, which acts as a blocking one.",
    ),
];

fn name(text: &str) -> Result<String, String> {
    if text.is_empty() { Err("It needs a name.".into()) } else { Ok(text.into()) }
}

fn in_stream<T: 'static>(id: StreamId, change: fn(&mut Stream, T)) -> impl Store<T> {
    move |scenario: &mut Scenario, value| {
        if let Some(stream) = scenario.stream_mut(id) {
            change(stream, value);
        }
    }
}

fn in_buffer<T: 'static>(id: BufferId, change: fn(&mut Buffer, T)) -> impl Store<T> {
    move |scenario: &mut Scenario, value| {
        if let Some(buffer) = scenario.buffer_mut(id) {
            change(buffer, value);
        }
    }
}

/// "Remove", or "Remove with 3 steps" if steps would go too.
fn removal(steps: usize) -> String {
    if steps == 0 { "Remove".into() } else { format!("Remove with {}", counted(steps as u32, "step")) }
}

pub fn stream(scenario: &Scenario, stream: &Stream) -> Form {
    let id = stream.id;
    let mut form = Form::new(&stream.name, format!("stream {}", id.0));
    form.text("Name", &stream.name, name, in_stream(id, |stream, name| stream.name = name));
    let is_taken = |kind: StreamKind| {
        !kind.is_created()
            && scenario
                .streams
                .iter()
                .any(|other| other.id != id && other.kind == kind && other.gpu == stream.gpu)
    };
    let kinds = STREAM_KINDS.into_iter().filter(|(kind, ..)| *kind == stream.kind || !is_taken(*kind));
    let store = move |scenario: &mut Scenario, kind| scenario.set_stream_kind(id, kind);
    form.choice("Kind", stream.kind, named(kinds.map(|(kind, name, _)| (kind, name))), store).half();
    let store = move |scenario: &mut Scenario, gpu| scenario.set_stream_gpu(id, gpu);
    form.choice("GPU", stream.gpu, gpus(scenario), store).work().half();
    STREAM_KINDS
        .iter()
        .filter(|(kind, ..)| *kind == stream.kind)
        .for_each(|(.., meaning)| form.note(meaning));
    if stream.kind.is_created() {
        form.number(
            "Priority",
            stream.priority,
            limits::PRIORITY,
            in_stream(id, |stream, priority| stream.priority = priority),
        );
        form.note("Lower is more urgent. A GPU clamps it to its own range, such as 0 to -5.");
    }
    let mut groups =
        scenario.steps.iter().filter_map(Step::chunks).filter(|chunks| chunks.streams.contains(&id));
    let is_elsewhere =
        |other: &StreamId| scenario.stream(*other).is_some_and(|other| other.gpu != stream.gpu);
    if groups.any(|chunks| chunks.streams.iter().any(is_elsewhere)) {
        form.warning("This stream shares a chunk group, and so its buffers, with another GPU. Give each GPU a group of its own.");
    }
    let steps = scenario.all_steps().filter(|step| step.lane == Lane::Stream(id)).count();
    form.button(&removal(steps), move |scenario| scenario.remove_stream(id));
    form
}

pub fn buffers(scenario: &Scenario, page: usize) -> Form {
    let mut form = Form::new("Buffers", "buffers".into());
    form.note("Steps bring the buffers that they need. Here you can change them, or add more.");
    let next_page = scenario.buffers.len() / BUFFERS_IN_A_PAGE;
    form.command("Add a buffer", move |editor| {
        if editor.edit(|scenario| Ok(scenario.new_buffer(MemoryKind::Device, 0))).is_some() {
            editor.buffer_page.set(next_page);
        }
    });
    let pages: Vec<&[Buffer]> = scenario.buffers.chunks(BUFFERS_IN_A_PAGE).collect();
    let page = page.min(pages.len().saturating_sub(1));
    if pages.len() > 1 {
        let title = |(index, buffers): (usize, &&[Buffer])| {
            let first = index * BUFFERS_IN_A_PAGE + 1;
            match buffers {
                [only] => format!("{first}: {}", only.name),
                _ => format!("{first} to {}: from {}", first + buffers.len() - 1, buffers[0].name),
            }
        };
        let titles = pages.iter().enumerate().map(title).collect();
        let turn =
            Change::Command(Arc::new(|editor, index| editor.buffer_page.set(index.parse().unwrap_or(0))));
        form.push("Show", page.to_string(), Control::Choice(titles), turn);
    }
    for buffer in pages.get(page).copied().unwrap_or_default() {
        let id = buffer.id;
        form.part(id.0, |form| {
            form.heading(&scenario.buffer_label(buffer));
            memory_fields(form, scenario, id);
            form.text("Name", &buffer.name, name, in_buffer(id, |buffer, name| buffer.name = name)).half();
            if buffer.memory == MemoryKind::Device {
                form.choice("GPU", buffer.gpu, gpus(scenario), in_buffer(id, |buffer, gpu| buffer.gpu = gpu))
                    .work()
                    .half();
            } else {
                let contents = named([
                    (Contents::Unset, "Nothing"),
                    (Contents::Zeros, "Zeros"),
                    (Contents::Ones, "Ones"),
                    (Contents::Counting, "0, 1, 2, …"),
                ]);
                form.work(|form| {
                    let store = in_buffer(id, |buffer, new| buffer.contents = new);
                    form.choice("Starts with", buffer.contents, contents, store).half();
                    let store = in_buffer(id, |buffer, print| buffer.print = print);
                    form.check("Print it at the end", buffer.print, store);
                });
            }
            form.button(&removal(scenario.users_of(id).len()), move |scenario| scenario.remove_buffer(id))
                .work();
        });
    }
    form
}

pub fn memory_fields(form: &mut Form, scenario: &Scenario, id: BufferId) {
    let Some(buffer) = scenario.buffer(id) else { return };
    let kinds = named([
        (MemoryKind::Pageable, "Pageable"),
        (MemoryKind::Pinned, "Pinned"),
        (MemoryKind::Mapped, "Mapped"),
        (MemoryKind::Managed, "Managed"),
        (MemoryKind::Device, "Device"),
    ]);
    form.choice("Memory", buffer.memory, kinds, move |scenario: &mut Scenario, memory| {
        scenario.set_memory(id, memory)
    })
    .half()
    .is_work = !matches!(buffer.memory, MemoryKind::Pageable | MemoryKind::Pinned);
    form.text("Size", buffer.size, positive_size, in_buffer(id, |buffer, size| buffer.size = size))
        .work()
        .half();
}
