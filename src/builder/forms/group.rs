//! The fields of chunk groups and graphs.

use super::{Form, in_action, named, whole_number};
use streamlanes_scenario::{Action, Chunks, Order, Scenario, StepId, limits};

pub fn chunk_fields(form: &mut Form, id: StepId, chunks: &Chunks, ideal_units: bool) {
    let store = in_action!(id, Action::Chunks(chunks), |new| chunks.count = new);
    // Real time is divided among the chunks, while each chunk lasts its whole number of units.
    form.number("Chunks", chunks.count, limits::CHUNKS, store).half().is_work = ideal_units;
    let store = move |scenario: &mut Scenario, count| scenario.set_chunk_streams(id, count);
    form.number("Streams", chunks.streams.len(), 1..=limits::STREAMS, store).half();
    let orders = named(Order::ALL.map(|order| (order, order.label())));
    form.choice(
        "Order",
        chunks.order,
        orders,
        in_action!(id, Action::Chunks(chunks), |new| chunks.order = new),
    )
    .half();
    let parse = |text: &str| (!text.is_empty()).then(|| whole_number(text, &limits::CHUNKS)).transpose();
    let store = in_action!(id, Action::Chunks(chunks), |new| chunks.device_buffers = new);
    let buffers = chunks.device_buffers.map(|count| count.to_string()).unwrap_or_default();
    form.text("Device buffers", buffers, parse, store).placeholder("One for each").half();
    form.note(chunks.order.summary());
    if chunks.reused_buffers().is_some_and(|count| !(count as usize).is_multiple_of(chunks.streams.len())) {
        form.warning(
            "Chunks in different streams share a device buffer. That is a race unless a wait orders them.",
        );
    }
    form.command("Unroll into steps", move |editor| {
        if editor.edit(|scenario| Ok(scenario.unroll(id)?)).is_some() {
            editor.announce("Unrolled the group.");
        }
    });
    ungroup(form, id);
}

pub fn graph_fields(form: &mut Form, id: StepId, launches: u32) {
    let store = in_action!(id, Action::Graph { launches, .. }, |new| *launches = new);
    form.number("Launches", launches, limits::LAUNCHES, store).work();
    ungroup(form, id);
}

fn ungroup(form: &mut Form, id: StepId) {
    form.command("Ungroup", move |editor| editor.change("Ungrouped", |scenario, _| Ok(scenario.ungroup(id))));
}
