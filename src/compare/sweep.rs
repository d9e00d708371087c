//! Runs the document once for each value of one thing, and plots the total times.

use crate::{side_runner::SideRunner, state::State};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use streamlanes_changes::sweep::{Axis, Point, axes};
use streamlanes_model::{Ending, Severity, Time, Trace};
use streamlanes_present::timeline::{Clock, Summary, words};
use streamlanes_scenario::Document;

/// A variant may never end, and must not hold up the rest.
const PATIENCE_SECONDS: u32 = 30;

/// The total time and whether it was estimated, or why there is none worth comparing.
type Outcome = Result<(Time, bool), String>;

fn outcome(trace: &Trace) -> Outcome {
    let fault = trace.findings.iter().find(|finding| finding.severity == Severity::Error);
    if trace.unknown.total {
        return Err("Its time depends on values that an estimate does not compute.".into());
    }
    // An estimate may not know the exit status, which says nothing about its time.
    let excused = trace.ending == Ending::Unknown;
    match (words::ending(&trace.ending).filter(|_| !excused), fault) {
        (Some(ending), _) => Err(ending),
        (None, Some(fault)) => Err(format!("It has an error: {}.", fault.kind())),
        (None, None) if trace.busy_span().is_none() => Err("The GPU did no work.".into()),
        (None, None) => Ok((Summary::new(trace).total, trace.estimated)),
    }
}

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
            .map(|point| point.document.job());
        let record = move |outcome| {
            self.outcomes.update(|outcomes| outcomes.push(outcome));
            self.run_next();
        };
        let Some(job) = next else {
            self.patience.set_value(None);
            return self.runner.cancel();
        };
        self.patience.set_value(Some(Timeout::new(PATIENCE_SECONDS * 1000, move || {
            self.runner.cancel();
            record(Err(format!("It did not end within {PATIENCE_SECONDS} seconds.")));
        })));
        self.runner.run(job, move |trace| record(trace.and_then(|trace| outcome(&trace))));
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
    let chosen = RwSignal::new(axes[0].clone());
    let original = document.clone();
    let sweep = Sweep {
        points: Memo::new(move |_| chosen.read().points(&original)),
        outcomes: RwSignal::default(),
        runner: SideRunner::new(),
        patience: StoredValue::new_local(None),
    };
    Effect::new(move || {
        sweep.points.track();
        sweep.outcomes.set(Vec::new());
        sweep.run_next();
    });
    let hint = match (axes.len(), document.scenario().is_some()) {
        (1, true) => "To sweep the number of chunks or streams, put steps in a “For each chunk” group.",
        (1, false) => {
            "To sweep the number of chunks or streams, give it a name, as in “const int nStreams = 4;”."
        }
        _ if document.settings.ideal_units => {
            "In ideal units every chunk takes whole units however small it is. Turn them off to see what chunks gain."
        }
        _ => "Choose a row to go on with that version.",
    };
    let choice = |axis: Axis| {
        let (title, pressed) = (axis.title(), axis.clone());
        view! { <button aria-pressed=move || (*chosen.read() == pressed).to_string() on:click=move |_| chosen.set(axis.clone())>{title}</button> }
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
        <div class="field"><span>"Total time against"</span><div class="segmented" role="group" aria-label="Total time against">{axes.into_iter().map(choice).collect_view()}</div></div>
        <div class="sweep" aria-busy=move || (sweep.outcomes.read().len() < sweep.points.read().len()).to_string()>{rows}</div>
        <p class="hint">{hint}</p>
    }
    .into_any()
}

fn row(state: State, sweep: Sweep, open: RwSignal<bool>, index: usize, point: Point) -> AnyView {
    let clock = Clock { origin: 0, ideal_units: point.document.settings.ideal_units };
    let is_current = **state.document.read_untracked() == point.document;
    let result = move || match sweep.outcomes.read().get(index).cloned() {
        None => view! { <span class="hint">"…"</span> }.into_any(),
        Some(Err(reason)) => view! { <span class="error-text">{reason}</span> }.into_any(),
        Some(Ok((time, estimated))) => {
            let times = sweep.times();
            let (least, most) =
                (times.iter().min().copied(), times.iter().max().copied().unwrap_or(1).max(1));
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
        state.edit(|document| document.clone_from(&point.document));
        open.set(false);
    };
    view! { <button class="quiet" aria-pressed=is_current.to_string() on:click=adopt><b>{point.label}</b>{result}</button> }.into_any()
}
