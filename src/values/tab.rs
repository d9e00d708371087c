//! The controls of the Values tab, and its list of elements.

use super::{PAGE, Values, picture::picture, writers::writers};
use crate::widgets::{button, icon_button, icons};
use leptos::prelude::*;
use streamlanes_debugging::{self as debugging, Life, Moment, Number};
use streamlanes_model::{BufferId, MemoryKind, Trace};
use streamlanes_present::timeline::{Clock, words};

const MOST_BUFFERS_LISTED: usize = 2000;
const UNKNOWN: &str = "unknown";

pub fn tab() -> AnyView {
    let values = expect_context::<Values>();
    values.follow_playhead();
    let has_buffers = Memo::new(move |_| values.selection().is_some());
    let is_hidden = values.state.concealed;
    let body = move || match (is_hidden.get(), has_buffers.get()) {
        (true, _) => view! { <p class="empty">"This is hidden until the run is revealed."</p> }.into_any(),
        (_, false) => view! { <p class="empty">"There are no buffers to look at."</p> }.into_any(),
        _ => contents(values),
    };
    let is_busy = move || values.debugger.questions.is_busy().to_string();
    view! { <section class="values" aria-label="Values" aria-busy=is_busy>{body}</section> }.into_any()
}

fn contents(values: Values) -> AnyView {
    let is_picture = Memo::new(move |_| values.picture_row.read().is_some());
    let form = move |name: &'static str, row: Option<u64>| {
        let is_pressed = move || (is_picture.get() == row.is_some()).to_string();
        view! { <button aria-pressed=is_pressed on:click=move |_| values.picture_row.set(row)>{name}</button> }
    };
    let has_elements = Memo::new(move |_| values.selected_index().is_some());
    let summary = move || {
        let (trace, (_, moment)) = values.state.trace.get().zip(values.shown.get())?;
        Some(summary(&trace, &*values.current()?, moment, values.state.playhead.get_untracked()))
    };
    let elements = move || match is_picture.get() {
        true => picture(values),
        false => numbers(values),
    };
    view! {
        <div class="row">
            {buffers(values)}
            {types(values)}
            <div class="segmented" role="group" aria-label="Show as">{form("Numbers", None)}{form("Picture", Some(0))}</div>
        </div>
        <p class="hint">{summary}</p>
        {move || has_elements.get().then(|| untrack(|| (selected_element(values), writers(values))))}
        {values.debugger.questions.progress()}
        {elements}
    }
    .into_any()
}

fn buffers(values: Values) -> AnyView {
    let chosen = Memo::new(move |_| values.selection().map(|(buffer, _)| buffer));
    let options = move || {
        let trace = values.state.trace.get()?;
        let chosen = chosen.get()?;
        let option = |id: BufferId| {
            let buffer = &trace.buffers[id as usize];
            let place = match buffer.kind {
                MemoryKind::Device if trace.gpus > 1 => format!("GPU {}", buffer.device),
                kind => format!("{kind:?}").to_lowercase(),
            };
            view! { <option value=id prop:selected=id == chosen>{format!("{} ({place})", buffer.name)}</option> }
        };
        let listed = trace.buffers.len().min(MOST_BUFFERS_LISTED) as BufferId;
        Some((0..listed).chain((chosen >= listed).then_some(chosen)).map(option).collect_view())
    };
    let choose =
        move |event| event_target_value(&event).parse().into_iter().for_each(|id| values.select(id, 0));
    view! { <select aria-label="Buffer" on:change=choose>{options}</select> }.into_any()
}

fn types(values: Values) -> AnyView {
    let declared = move || match values.current() {
        Some(shown) => shown.declared_type.clone().unwrap_or_else(|| "bytes".into()),
        None => "…".into(),
    };
    let option = move |(index, number): (usize, Number)| {
        view! { <option value=index prop:selected=move || values.read_as.get() == Some(number)>{number.name()}</option> }
    };
    let choose = move |event| {
        let index = event_target_value(&event).parse::<usize>().ok();
        values.read_as.set(index.and_then(|index| Number::ALL.get(index).copied()));
        values.writers.set(None);
    };
    view! {
        <select aria-label="Type" on:change=choose>
            <option value="" prop:selected=move || values.read_as.get().is_none()>{declared}</option>
            <optgroup label="Read as">{Number::ALL.into_iter().enumerate().map(option).collect_view()}</optgroup>
        </select>
    }
    .into_any()
}

pub(super) fn when(trace: &Trace, moment: Moment) -> String {
    match moment {
        Moment::Time { time, .. } if time >= trace.end => "at the end of the run".into(),
        Moment::Time { time, .. } => format!("at {}", Clock::new(trace).moment(time)),
        Moment::HostStep(_) => "at the host's line".into(),
    }
}

fn summary(trace: &Trace, shown: &debugging::Values, moment: Moment, playhead: Option<u64>) -> String {
    let when = when(trace, moment);
    let elements = words::counted(shown.length, "element");
    let mut text = match shown.life {
        Life::NotAllocated => return format!("It does not exist yet {when}."),
        Life::Live => format!("{elements} {when}."),
        Life::Freed => format!("{elements}, as they were when it was freed."),
    };
    let writing = trace.operations.iter().find(|operation| {
        let is_running =
            |now| operation.started.is_some_and(|it| it <= now) && operation.ended.is_none_or(|it| now < it);
        playhead.is_some_and(is_running) && operation.writes.iter().any(|range| range.buffer == shown.buffer)
    });
    if let Some(operation) = writing {
        text += &format!(" {} is writing to it, and on a GPU any part of that may be done.", operation.label);
    }
    if shown.elements.contains(&None) {
        text += " The estimate did not compute those that are unknown.";
    }
    text
}

fn selected_element(values: Values) -> AnyView {
    let index = Memo::new(move |_| values.selected_index().unwrap_or(0));
    let value = move || {
        let shown = values.current()?;
        let element = shown.elements.get(index.get().checked_sub(shown.first)? as usize)?;
        Some(element.clone().unwrap_or_else(|| UNKNOWN.into()))
    };
    let choose = move |event: web_sys::Event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        input.value().parse::<f64>().into_iter().for_each(|wanted| values.select_element(wanted as u64));
        input.set_value(&index.get_untracked().to_string());
    };
    view! {
        <div class="row">
            <label class="index">"Element"<input type="number" min="0" prop:value=move || index.get().to_string() on:change=choose /></label>
            <output aria-label="Value"><code>"= "{value}</code></output>
            {button("", "Who wrote this?", move || _ = values.ask_who_wrote())}
        </div>
    }
    .into_any()
}

fn numbers(values: Values) -> AnyView {
    let page = Memo::new(move |_| values.current().map(|it| (it.first, it.elements.len() as u64, it.length)));
    let selected = Memo::new(move |_| values.selected_index());
    // A cell outlasts its value, so that it can be clicked while the run plays.
    let cell = move |first: u64, index: u64| {
        let text = move || values.shown.read().as_ref()?.0.elements.get((index - first) as usize).cloned();
        view! {
            <button aria-pressed=move || (selected.get() == Some(index)).to_string() on:click=move |_| values.select_element(index)>
                <span class="hint">{format!("[{index}]")}</span>" "
                {move || text().map(|text| text.unwrap_or_else(|| UNKNOWN.into()))}
            </button>
        }
    };
    let list = move |(first, count, length): (u64, u64, u64)| {
        view! {
            <div class="elements" role="group" aria-label="Elements">{(first..first + count).map(|index| cell(first, index)).collect_view()}</div>
            <div class="row pages" hidden={length <= PAGE}>
                {icon_button(icons::PREVIOUS, "Earlier elements", move || values.select_element(first.saturating_sub(PAGE)))}
                {icon_button(icons::NEXT, "Later elements", move || values.select_element(first + PAGE))}
            </div>
        }
    };
    (move || page.get().map(list)).into_any()
}
