//! The form for one step.

use super::{Form, any_text, gpus, group, in_action, kernel, named, region};
use crate::builder::editor::Editor;
use streamlanes_scenario::{Action, Body, Kernel, Lane, Scenario, Step, StepId, Template, limits};

pub fn group_commands(form: &mut Form) {
    form.command("Repeat for each chunk", |editor| editor.group(Template::Chunks));
    form.command("Capture as a graph", |editor| editor.group(Template::Graph));
}

pub fn form(scenario: &Scenario, step: &Step, ideal_units: bool) -> Form {
    let id = step.id;
    let mut form = Form::new(scenario.label(step), format!("step {}", id.0));
    match scenario.problems().into_iter().find(|problem| problem.step == id) {
        Some(problem) => form.warning(&problem.message),
        None => form.note(scenario.template_of(step).summary()),
    }
    length_field(&mut form, scenario, step, ideal_units);
    action_fields(&mut form, scenario, step, ideal_units);
    form.heading("Name and place");
    let rename = move |scenario: &mut Scenario, name| {
        if let Some(step) = scenario.step_mut(id) {
            step.name = name;
        }
    };
    let unnamed = match step.action {
        Action::Record {} => scenario.event_name(id),
        _ => scenario.label(&Step { name: String::new(), ..step.clone() }),
    };
    form.text("Name", &step.name, any_text, rename).placeholder(unnamed).half();
    lane_field(&mut form, scenario, step);
    form.command("Issue earlier", |editor| editor.nudge(false)).half();
    form.command("Issue later", |editor| editor.nudge(true)).half();
    if step.lane != Lane::Host {
        form.command("Make another step wait for this", Editor::link);
    }
    if !step.is_group() && scenario.group_of(id).is_none() {
        group_commands(&mut form);
    }
    form
}

pub fn lane_field(form: &mut Form, scenario: &Scenario, step: &Step) {
    if !step.action.fits_stream() {
        return;
    }
    let id = step.id;
    let host = if matches!(step.action, Action::Copy { .. }) { "Host (blocking)" } else { "Host" };
    let mut lanes = named(step.action.fits_host().then_some((Lane::Host, host)));
    lanes.extend(named(scenario.group_of(id).and_then(Step::chunks).map(|_| (Lane::Chunk, "The chunk's"))));
    lanes.extend(scenario.streams.iter().map(|stream| (Lane::Stream(stream.id), stream.name.clone())));
    let store = move |scenario: &mut Scenario, lane| {
        if let Some(step) = scenario.step_mut(id) {
            step.lane = lane;
        }
    };
    form.choice("Stream", step.lane, lanes, store).half();
}

/// For a step whose length is stated, and does not follow from its data or its code.
pub fn length_field(form: &mut Form, scenario: &Scenario, step: &Step, ideal_units: bool) {
    let id = step.id;
    if ideal_units && step.action.takes_time() {
        let store = move |scenario: &mut Scenario, units| {
            if let Some(step) = scenario.step_mut(id) {
                step.units = Some(units).filter(|units| *units != 1);
            }
        };
        form.number("Length in units", step.units.unwrap_or(1), limits::UNITS, store).work().half();
    } else if let Action::HostWork { time } | Action::Kernel(Kernel { body: Body::Timed { time, .. }, .. }) =
        step.action
    {
        let store = in_action!(
            id,
            Action::HostWork { time } | Action::Kernel(Kernel { body: Body::Timed { time, .. }, .. }),
            |new| *time = new
        );
        // A chunk group divides a time among its chunks, and the label must say so.
        let in_chunks = scenario.group_of(id).and_then(Step::chunks).is_some();
        form.text(if in_chunks { "Length, all chunks" } else { "Length" }, time, str::parse, store)
            .work()
            .half();
    }
}

fn action_fields(form: &mut Form, scenario: &Scenario, step: &Step, ideal_units: bool) {
    let id = step.id;
    match &step.action {
        Action::Copy { .. } => region::transfer(form, scenario, step, &["From", "To"]),
        Action::Memset { value, .. } => {
            region::transfer(form, scenario, step, &["Buffer"]);
            let store = in_action!(id, Action::Memset { value, .. }, |new| *value = new);
            form.number("Byte value", *value, 0..=u8::MAX, store).work().half();
        }
        Action::Prefetch { to_host, .. } => {
            region::transfer(form, scenario, step, &["Buffer"]);
            let store = in_action!(id, Action::Prefetch { to_host, .. }, |new| *to_host = new);
            form.work(|form| form.check("Back to the host", *to_host, store));
        }
        Action::Kernel(kernel) => form.work(|form| kernel::fields(form, scenario, id, kernel)),
        Action::Wait { record, chunks_back } => wait_fields(form, scenario, id, *record, *chunks_back),
        Action::Synchronize { gpu } if step.lane == Lane::Host && scenario.gpus() > 1 => {
            let mut options = named([(None, "Every GPU")]);
            options.extend(gpus(scenario).into_iter().map(|(gpu, name)| (Some(gpu), name)));
            form.choice(
                "Wait for",
                *gpu,
                options,
                in_action!(id, Action::Synchronize { gpu }, |new| *gpu = new),
            );
        }
        Action::Allocate { buffer } | Action::Free { buffer } => {
            let store =
                in_action!(id, Action::Allocate { buffer } | Action::Free { buffer }, |new| *buffer = new);
            form.choice("Buffer", *buffer, region::buffer_options(scenario), store);
            super::resources::memory_fields(form, scenario, *buffer);
        }
        Action::PeerAccess { from, to, disable } => {
            form.choice(
                "From",
                *from,
                gpus(scenario),
                in_action!(id, Action::PeerAccess { from, .. }, |new| *from = new),
            )
            .half();
            form.choice(
                "To",
                *to,
                gpus(scenario),
                in_action!(id, Action::PeerAccess { to, .. }, |new| *to = new),
            )
            .half();
            form.check(
                "Turn it off",
                *disable,
                in_action!(id, Action::PeerAccess { disable, .. }, |new| *disable = new),
            );
        }
        Action::Chunks(chunks) => group::chunk_fields(form, id, chunks, ideal_units),
        Action::Graph { launches, .. } => group::graph_fields(form, id, *launches),
        Action::Record {} | Action::Synchronize { .. } | Action::HostWork { .. } => {}
    }
}

fn wait_fields(form: &mut Form, scenario: &Scenario, id: StepId, record: Option<StepId>, chunks_back: u32) {
    let mut events = named(record.is_none().then_some((None, "Choose an event")));
    events.extend(scenario.records().map(|record| (Some(record.id), scenario.event_name(record.id))));
    form.choice("Event", record, events, in_action!(id, Action::Wait { record, .. }, |new| *record = new))
        .half();
    let Some(record) = record else { return form.note("Add an Event to a stream first, above this wait.") };
    let chunk_group =
        |id| scenario.group_of(id).filter(|group| group.chunks().is_some()).map(|group| group.id);
    if chunk_group(record).is_some() && chunk_group(record) == chunk_group(id) {
        let store = in_action!(id, Action::Wait { chunks_back, .. }, |new| *chunks_back = new);
        form.number("Chunks back", chunks_back, limits::CHUNKS_BACK, store).half();
    } else if chunk_group(record).is_some() {
        form.note("It waits for this event of every chunk.");
    }
    if chunks_back == 0 && scenario.all_steps().take_while(|step| step.id != record).any(|step| step.id == id)
    {
        form.warning("This wait is issued before its record, so it waits for nothing.");
    }
}
