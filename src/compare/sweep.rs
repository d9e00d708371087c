//! Runs the document once for each value of one thing, and plots the total times.

use crate::{side_runner::SideRunner, state::State};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use streamlanes_changes::sweep::{Axis, Point, axes, other_axes, read_values, total};
use streamlanes_model::Time;
use streamlanes_present::timeline::Clock;
use streamlanes_scenario::Document;

/// A variant may never end, and must not hold up the rest.
const PATIENCE_SECONDS: u32 = 30;

/// The total time and whether it was estimated, or why there is none worth comparing.
type Outcome = Result<(Time, bool), String>;

#[derive(Clone, Copy)]
struct Sweep {
    points: Memo<Vec<Point>>,
    /// Of the first points, in order.
    outcomes: RwSignal<Vec<Outcome>>,
    runner: SideRunner,
    patience: StoredValue<Option<Timeout>, LocalStorage>,
}

impl Sweep {
    fn run_next(self) {
        let next = self
            .points
            .read_untracked()
            .get(self.outcomes.read_untracked().len())
            .map(|point| point.document.as_ref().map(Document::job).map_err(|reason| reason.to_string()));
        let record = move |outcome| {
            self.outcomes.update(|outcomes| outcomes.push(outcome));
            self.run_next();
        };
        let Some(job) = next else {
            self.patience.set_value(None);
            return self.runner.cancel();
        };
        let job = match job {
            Ok(job) => job,
            Err(reason) => return record(Err(reason)),
        };
        self.patience.set_value(Some(Timeout::new(PATIENCE_SECONDS * 1000, move || {
            self.runner.cancel();
            record(Err(format!("It did not end within {PATIENCE_SECONDS} seconds.")));
        })));
        self.runner.time(job, move |trace| {
            record(trace.and_then(|trace| total(&trace).map_err(|why| why.to_string())))
        });
    }

    fn times(self) -> Vec<Time> {
        self.outcomes.read().iter().flatten().map(|(time, _)| *time).collect()
    }
}

/// The body of the dialog. Closing it ends the runs.
pub fn sweep(state: State, open: RwSignal<bool>) -> AnyView {
    let mut document = Document::clone(&state.document.get_untracked());
    // An order that is being played belongs to one version alone.
    document.settings.schedule = None;
    let axes = axes(&document);
    let others = other_axes(&document);
    // With the values that were typed for it, if any.
    let chosen = RwSignal::new((axes[0].clone(), None::<Vec<u64>>));
    let original = document.clone();
    let sweep = Sweep {
        points: Memo::new(move |_| match &*chosen.read() {
            (axis, Some(values)) => axis.points_at(&original, values),
            (axis, None) => axis.points(&original),
        }),
        outcomes: RwSignal::default(),
        runner: SideRunner::new(),
        patience: StoredValue::new_local(None),
    };
    Effect::new(move || {
        sweep.points.track();
        sweep.outcomes.set(Vec::new());
        sweep.run_next();
    });
    let hint = match (axes.len() + others.len(), document.scenario().is_some()) {
        (1, true) => "To sweep the number of chunks or streams, put steps in a “For each chunk” group.",
        (1, false) => "To sweep a number, give it a name, as in “const int nStreams = 4;”.",
        _ if document.settings.ideal_units => {
            "In ideal units every chunk takes whole units however small it is. Turn them off to see what chunks gain."
        }
        _ => "Choose a row to go on with that version.",
    };
    let choice = |axis: Axis| {
        let title = axis.title();
        let pressed = axis.clone();
        view! { <button aria-pressed=move || (chosen.read().0 == pressed).to_string() on:click=move |_| chosen.set((axis.clone(), None))>{title}</button> }
    };
    let rows = move || {
        sweep
            .points
            .get()
            .into_iter()
            .enumerate()
            .map(|(index, point)| row(state, sweep, open, index, point))
            .collect_view()
    };
    view! {
        <div class="sweep-choices">
            <div class="field"><span>"Total time against"</span><div class="segmented" role="group" aria-label="Total time against">{axes.into_iter().map(choice).collect_view()}</div></div>
            {(!others.is_empty()).then(|| constant_menu(others, chosen))}
            {move || (chosen.read().0 != Axis::Devices).then(|| untrack(|| values_field(sweep, chosen)))}
        </div>
        <div class="sweep" aria-busy=move || (sweep.outcomes.read().len() < sweep.points.read().len()).to_string()>{rows}</div>
        <p class="hint">{hint}</p>
    }
    .into_any()
}

type Choice = RwSignal<(Axis, Option<Vec<u64>>)>;

fn constant_menu(constants: Vec<Axis>, chosen: Choice) -> AnyView {
    let constants = StoredValue::new(constants);
    let current = move || constants.read_value().iter().position(|axis| *axis == chosen.read().0);
    let option = |(index, axis): (usize, &Axis)| {
        view! { <option value=index prop:selected=move || current() == Some(index)>{axis.title()}</option> }
    };
    let options = constants.read_value().iter().enumerate().map(option).collect_view();
    let choose = move |event| {
        if let Ok(index) = event_target_value(&event).parse::<usize>() {
            chosen.set((constants.read_value()[index].clone(), None));
        }
    };
    view! {
        <label class="field">
            <span>"Or a constant"</span>
            <select on:change=choose>
                <option value="" disabled prop:selected=move || current().is_none()>"Choose…"</option>
                {options}
            </select>
        </label>
    }
    .into_any()
}

fn values_field(sweep: Sweep, chosen: Choice) -> AnyView {
    let error = RwSignal::new(None::<String>);
    let shown = move || sweep.points.read().iter().map(|point| &*point.label).collect::<Vec<_>>().join(", ");
    let on_change = move |event| match read_values(&event_target_value(&event)) {
        Ok(values) => chosen.update(|chosen| chosen.1 = Some(values)),
        Err(reason) => error.set(Some(format!("Not changed: {reason}."))),
    };
    view! {
        <label class="field values">
            <span>"Values"</span>
            <input class="code" spellcheck="false" prop:value=shown on:change=on_change />
            {move || error.get().map(|text| view! { <span class="error-text" role="alert">{text}</span> })}
        </label>
    }
    .into_any()
}

fn row(state: State, sweep: Sweep, open: RwSignal<bool>, index: usize, point: Point) -> AnyView {
    let current = state.document.get_untracked();
    let clock = Clock { origin: 0, ideal_units: current.settings.ideal_units };
    let is_current = point.document.as_ref() == Ok(&*current);
    let result = move || match sweep.outcomes.read().get(index).cloned() {
        None => view! { <span class="hint">"…"</span> }.into_any(),
        Some(Err(reason)) => view! { <span class="error-text">{reason}</span> }.into_any(),
        Some(Ok((time, estimated))) => {
            let times = sweep.times();
            let least = times.iter().min().copied();
            let most = times.iter().max().copied().unwrap_or(1).max(1);
            view! {
                <span class="result">
                    <i class:best=least == Some(time) style:width=format!("{}%", time as f64 / most as f64 * 65.0) />
                    {estimated.then_some("about ")}{clock.length(time)}
                    {(least == Some(time) && time < most).then(|| view! { <span class="badge good">"fastest"</span> })}
                </span>
            }
            .into_any()
        }
    };
    let adopt = move |_| {
        if let Ok(variant) = &point.document {
            state.edit(|document| document.clone_from(variant));
            open.set(false);
        }
    };
    view! { <button class="quiet" aria-pressed=is_current.to_string() on:click=adopt><b>{point.label}</b>{result}</button> }.into_any()
}
