//! The Gantt chart: the unit's turns, then a row for each task from its arrival to its end.

use super::Model;
use crate::stage::Stepper;
use leptos::prelude::*;
use streamlanes_scenario::textbook::{Schedule, Slice, Table};

/// The least width of one time slot, in rem. A longer chart scrolls.
const SLOT_WIDTH: f64 = 1.75;

pub fn chart(model: Model) -> AnyView {
    let pointed = RwSignal::new(None::<usize>);
    let step = expect_context::<Stepper>().current;
    let explanation = move || {
        let slice =
            step.get().or(pointed.get()).and_then(|index| model.schedule.read().slices.get(index).cloned());
        slice.map_or("Point at a turn to see the ready queue from which it was chosen.".into(), |slice| {
            explain(&model.table.read(), &slice)
        })
    };
    view! {
        <div class="gantt" tabindex="0" role="group" aria-label="Schedule">{move || rows(&model.table.read(), &model.schedule.read(), step.get(), pointed)}</div>
        <p class="explanation" aria-live="polite">{explanation}</p>
    }
    .into_any()
}

fn explain(table: &Table, slice: &Slice) -> String {
    let name = |&task: &usize| table.tasks.get(task).map_or("", |task| &task.name);
    let queue = slice.queue.iter().map(name).collect::<Vec<_>>().join(", ");
    format!("At {} the ready queue is {queue}. {} runs until {}.", slice.start, name(&slice.task), slice.end)
}

/// With a `step`, it goes only as far as that turn.
fn rows(
    table: &Table,
    schedule: &Schedule,
    step: Option<usize>,
    pointed: RwSignal<Option<usize>>,
) -> AnyView {
    let slices = step.and_then(|step| schedule.slices.get(..=step)).unwrap_or(&schedule.slices);
    let now = slices.last().map_or(0, |slice| slice.end);
    let end = f64::from(schedule.end().max(1));
    let span = |from: u32, to: u32| {
        format!("left: {}%; width: {}%", f64::from(from) / end * 100.0, f64::from(to - from) / end * 100.0)
    };
    let class = |slice: &Slice| format!("turn hue-{}", table.tasks[slice.task].stream);
    let turns = slices.iter().enumerate().map(|(index, slice)| {
        let point = move || pointed.set(Some(index));
        view! {
            <button class=class(slice) prop:style=span(slice.start, slice.end) on:pointerenter=move |_| point() on:focus=move |_| point()>
                {table.tasks[slice.task].name.clone()}
            </button>
        }
    });
    let mut times: Vec<u32> = slices.iter().flat_map(|slice| [slice.start, slice.end]).chain([0]).collect();
    times.sort_unstable();
    times.dedup();
    let ticks =
        times.into_iter().map(|time| view! { <span class="tick" prop:style=span(time, time)>{time}</span> });
    let tasks = table.tasks.iter().zip(&schedule.outcomes).enumerate().map(|(index, (task, outcome))| {
        let own = slices.iter().filter(|slice| slice.task == index);
        view! {
            <span>{task.name.clone()}</span>
            <div class="track">
                <i class="waiting" title="Waiting" prop:style=span(task.arrival, outcome.end.min(now).max(task.arrival)) />
                {own.map(|slice| view! { <i class=class(slice) prop:style=span(slice.start, slice.end) /> }).collect_view()}
            </div>
        }
    });
    view! {
        <div style:min-width=format!("{}rem", 5.0 + end * SLOT_WIDTH)>
            <b>"The unit"</b><div class="track unit" data-testid="turns">{turns.collect_view()}</div>
            <span /><div class="track">{ticks.collect_view()}</div>
            {tasks.collect_view()}
        </div>
    }
    .into_any()
}
