//! How the run is going, and what the user should know before trusting the picture.

use crate::{
    full_run::Stage,
    runner::{Runner, Status},
    state::State,
    widgets::{banner, button},
};
use leptos::prelude::*;
use streamlanes_model::{Ending, MAX_GPUS, Trace};
use streamlanes_present::estimate;
use streamlanes_present::timeline::{Clock, words};

pub fn progress(runner: Runner) -> AnyView {
    let running = Memo::new(move |_| runner.status.get() == Status::Running && !runner.is_awaited.get());
    let text = move || {
        let Some(progress) = runner.progress.get() else {
            return if runner.loaded.get() { "Compiling" } else { "Loading the engine" }.into();
        };
        let part =
            progress.fraction.map(|part| format!(" {}", words::percent(part.into()))).unwrap_or_default();
        let count = words::counted(progress.operations as u64, "operation");
        let time = Clock::default().length(progress.time);
        format!("{}{part} · {count} · {time}", progress.activity)
    };
    let shown = move || {
        view! { <div class="progress"><span class="hint">{text}</span>{button("danger", "Stop", move || runner.stop())}</div> }
    };
    (move || running.get().then(shown)).into_any()
}

pub fn banners(state: State, runner: Runner) -> AnyView {
    // They stay as they are while a quick run is under way, or the lanes would jump with each edit.
    let settled = Memo::new_with_compare(
        move |_| (runner.status.get(), state.opened.get(), runner.is_slow.get()),
        |before, now| {
            now.zip(before).is_none_or(|(now, before)| now.0 != Status::Running || now.2 || now.1 != before.1)
        },
    );
    let banners = move || {
        let trace = state.trace.get_untracked();
        match settled.get().0 {
            Status::Finished if state.concealed.get() => Vec::new(),
            Status::Running => Vec::new(),
            Status::Refused => {
                let rest = if trace.is_some() { " This is the last run that did." } else { "" };
                vec![banner(
                    "error",
                    format!("The program does not compile; see the list under the code.{rest}"),
                    None,
                )]
            }
            Status::Died(reason) => vec![banner("warning", reason, Some(run_again(runner)))],
            Status::Finished => trace.map(|trace| cautions(state, runner, &trace)).unwrap_or_default(),
        }
    };
    banners.into_any()
}

/// Says why the lanes are empty.
pub fn held_back(state: State) -> AnyView {
    let text = "The run appears when you have answered the question.";
    let text = Memo::new(move |_| (state.concealed.get() && !state.presenting.get()).then_some(text));
    (move || text.get().map(|text| view! { <p class="held-back popover">{text}</p> })).into_any()
}

fn run_again(runner: Runner) -> AnyView {
    button("", "Run again", move || runner.run())
}

/// How far the true run has come, or a way to start it.
fn full_run(state: State, runner: Runner) -> AnyView {
    let full_run = runner.full_run;
    let progress = move || {
        let (progress, seconds) = full_run.progress.get()?;
        let Some(part) = estimate::part_done(state.trace.get_untracked().as_deref()?, progress.time) else {
            return Some(format!(": {} so far", words::counted(progress.operations as u64, "operation")));
        };
        let left = estimate::time_left(part, seconds).map(|left| format!(", {left}")).unwrap_or_default();
        Some(format!(": {}%{left}", (100.0 * part).floor()))
    };
    let start = move || button("", "Compute everything", move || runner.compute_everything());
    let shown = move || match full_run.stage.get() {
        Stage::Idle => start(),
        Stage::Computing => view! {
            // Ten changes a second are not for a screen reader to announce.
            <span class="full-run" aria-live="off">"Computing everything"{progress}</span>
            {button("", "Stop", move || full_run.stop())}
        }
        .into_any(),
        Stage::Failed(reason) => view! { <span>{reason}</span>{start()} }.into_any(),
    };
    shown.into_any()
}

fn cautions(state: State, runner: Runner, trace: &Trace) -> Vec<AnyView> {
    let mut banners = Vec::new();
    if state.job.read_untracked().settings.schedule.is_some() {
        let text = "This is one of the orders that CUDA allows, played one thing at a time.";
        let leave = move || state.edit(|document| document.settings.schedule = None);
        banners.push(banner("", text, Some(button("", "Back to the GPU's own order", leave))));
    }
    if let Some(wanted) = trace
        .gpus_wanted
        .map(|count| count.min(MAX_GPUS))
        .filter(|&count| count > trace.gpus && !state.locked.get())
    {
        let text = format!("This program looks for more GPUs than the {} it has.", trace.gpus);
        let accept = move || state.edit(|document| document.settings.gpus = wanted);
        banners.push(banner("", text, Some(button("primary", format!("Use {wanted} GPUs"), accept))));
    }
    if let Some(times) = estimate::times(trace) {
        let is_whole_run = !matches!(trace.ending, Ending::Stopped { .. });
        banners.push(banner(
            "warning",
            format!("Estimated. {times}"),
            is_whole_run.then(|| full_run(state, runner)),
        ));
    }
    match (&trace.ending, words::ending(&trace.ending)) {
        (Ending::Stopped { .. }, Some(text)) => {
            banners.push(banner("warning", text, Some(run_again(runner))))
        }
        (Ending::Unknown, _) => {}
        (Ending::Exited(_), Some(text)) => banners.push(banner("warning", text, None)),
        (_, Some(text)) => banners.push(banner("error", text.replace('`', ""), None)),
        (_, None) if trace.operations.is_empty() => {
            banners.push(banner("", "Nothing has been given to the GPU yet.", None))
        }
        (_, None) => {}
    }
    banners
}
