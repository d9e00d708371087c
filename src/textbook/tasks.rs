//! The editable table of tasks, with each one's results beside it.

use super::Model;
use crate::widgets::{icon_button, icons};
use leptos::prelude::*;
use streamlanes_present::timeline::words::decimal;
use streamlanes_scenario::textbook::{ARRIVALS, BURSTS, MAX_TASKS, Outcome, Policy, STREAMS, Table, Task};

pub fn tasks(model: Model) -> AnyView {
    let count = Memo::new(move |_| model.table.read().tasks.len());
    let headings = ["Task", "Burst", "Arrival", "Stream", "End", "Turnaround", "Waiting"];
    view! {
        <div class="tasks">
            <table>
                <thead><tr>{headings.map(|heading| view! { <th scope="col">{heading}</th> })}<td /></tr></thead>
                <tbody><For each=move || 0..count.get() key=|index| *index children=move |index| row(model, index) /></tbody>
                <tfoot>
                    <tr>
                        <td colspan="4">
                            <button disabled=move || { count.get() >= MAX_TASKS } on:click=move |_| model.edit(Table::add_task)>"Add a task"</button>
                            <span class="hint" hidden=move || model.table.read().policy != Policy::Priority>"A lower stream number outranks a higher one."</span>
                        </td>
                        <th scope="row">"Mean"</th>
                        <td data-result data-testid="mean-turnaround">{move || decimal(model.schedule.read().mean_turnaround(), 2)}</td>
                        <td data-result data-testid="mean-waiting">{move || decimal(model.schedule.read().mean_waiting(), 2)}</td>
                        <td />
                    </tr>
                </tfoot>
            </table>
        </div>
    }
    .into_any()
}

fn row(model: Model, index: usize) -> AnyView {
    let task = move || model.table.read().tasks.get(index).cloned();
    let number = |name: &str, range, place: fn(&mut Task) -> &mut u32| {
        let field = model.number(format!("{name} of task {}", index + 1), range, move |table| {
            table.tasks.get_mut(index).map(place)
        });
        view! { <td>{field}</td> }
    };
    let result = |of: fn(&Outcome) -> u32| view! { <td data-result>{move || model.schedule.read().outcomes.get(index).map(of)}</td> };
    let rename = move |event| model.edit(|table| table.tasks[index].name = event_target_value(&event));
    view! {
        <tr class=move || format!("hue-{}", task().map_or(0, |task| task.stream))>
            <td><input aria-label=format!("Name of task {}", index + 1) maxlength="12" prop:value=move || task().map(|task| task.name) on:change=rename /></td>
            {number("Burst", BURSTS, |task| &mut task.burst)}
            {number("Arrival", ARRIVALS, |task| &mut task.arrival)}
            {number("Stream", STREAMS, |task| &mut task.stream)}
            {result(|outcome| outcome.end)}
            {result(|outcome| outcome.turnaround)}
            {result(|outcome| outcome.waiting)}
            <td>{icon_button(icons::CLOSE, "Remove this task", move || model.edit(|table| _ = table.tasks.remove(index)))}</td>
        </tr>
    }
    .into_any()
}
