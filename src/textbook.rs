//! The textbook scheduler: a table of tasks, its rules, and the schedule that they give.

mod chart;
mod tasks;

use crate::{
    state::{State, use_state},
    widgets::banner,
};
use leptos::prelude::*;
use std::ops::RangeInclusive;
use streamlanes_scenario::Content;
use streamlanes_scenario::textbook::{JoinsFirst, Policy, QUANTA, Schedule, Table};

const CAUTION: &str = "A teaching model, not a GPU: one unit runs one task at a time and is shared out in \
    quanta. A real GPU has several engines, keeps each stream's order, and does not take turns like this.";

#[derive(Clone, Copy)]
struct Model {
    state: State,
    table: Memo<Table>,
    schedule: Memo<Schedule>,
}

impl Model {
    fn edit(self, change: impl FnOnce(&mut Table)) {
        self.state.edit(|document| {
            if let Content::Textbook(table) = &mut document.content {
                change(table);
            }
        });
    }

    /// A field for a whole number. Anything else is refused with the reason, and the old value returns.
    fn number(
        self,
        label: String,
        range: RangeInclusive<u32>,
        place: impl Fn(&mut Table) -> Option<&mut u32> + Copy + Send + Sync + 'static,
    ) -> AnyView {
        let value = move || place(&mut self.table.get()).map(|value| value.to_string()).unwrap_or_default();
        let least = *range.start();
        let most = *range.end();
        let refusal = format!("{label} must be a whole number from {least} to {most}.");
        let on_change = move |event: web_sys::Event| match event_target_value(&event).parse() {
            Ok(number) if range.contains(&number) => {
                self.edit(|table| _ = place(table).map(|value| *value = number))
            }
            _ => {
                self.state.say(refusal.clone());
                event_target::<web_sys::HtmlInputElement>(&event).set_value(&untrack(value));
            }
        };
        view! { <input type="number" aria-label=label min=least max=most prop:value=value on:change=on_change /> }.into_any()
    }

    fn choice<T: Copy + PartialEq + Send + Sync + 'static>(
        self,
        label: &'static str,
        options: &[(T, &'static str)],
        place: fn(&mut Table) -> &mut T,
    ) -> AnyView {
        let option = |&(option, name): &(T, &'static str)| {
            let pressed = move || (*place(&mut self.table.get()) == option).to_string();
            view! { <button aria-pressed=pressed on:click=move |_| self.edit(|table| *place(table) = option)>{name}</button> }
        };
        let options = options.iter().map(option).collect_view();
        view! { <div class="field"><span>{label}</span><div class="segmented" role="group" aria-label=label>{options}</div></div> }
            .into_any()
    }
}

pub fn textbook() -> AnyView {
    let state = use_state();
    let table = Memo::new(move |_| state.document.read().textbook().cloned().unwrap_or_default());
    let model = Model { state, table, schedule: Memo::new(move |_| table.read().schedule()) };
    let step = expect_context::<crate::stage::Stepper>().current;
    let policies = [
        (Policy::FirstCome, "First come"),
        (Policy::RoundRobin, "Round-robin"),
        (Policy::Priority, "Preemptive priority"),
    ];
    let orders = [(JoinsFirst::Arrival, "The arrival"), (JoinsFirst::Preempted, "The preempted task")];
    view! {
        <section class="pane textbook" class:concealed=state.concealed class:stepping=move || step.read().is_some() aria-label="Textbook scheduler">
            <header class="pane-header"><h2>"Textbook scheduler"</h2><span class="badge warning">"Teaching model"</span></header>
            {banner("warning", CAUTION, None)}
            <div class="pane-body">
                <div class="rules">
                    {model.choice("Policy", &policies, |table| &mut table.policy)}
                    <fieldset class="rules" disabled=move || table.read().policy == Policy::FirstCome>
                        <div class="field"><span>"Quantum"</span>{model.number("Quantum".into(), QUANTA, |table| Some(&mut table.quantum))}</div>
                        {model.choice("In a tie, who joins the queue first", &orders, |table| &mut table.joins_first)}
                    </fieldset>
                    <label class="check">
                        <input type="checkbox" prop:checked=move || table.read().stream_order on:change=move |_| model.edit(|table| table.stream_order ^= true) />
                        "Keep stream order"
                    </label>
                </div>
                {tasks::tasks(model)}
                {chart::chart(model)}
            </div>
        </section>
    }
    .into_any()
}
