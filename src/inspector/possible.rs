//! Every output and every order that CUDA's promises allow, and whether a typed output is among them.

use super::{Insight, hazards::play, links};
use crate::{
    runner::{Runner, Status},
    side_runner::SideRunner,
    state::State,
    widgets::button,
};
use leptos::prelude::*;
use std::{collections::HashMap, sync::Arc};
use streamlanes_model::{
    Ending, Granularity, OrderedOperation, OutputOptions, Outputs, PossibleOutput, PrintOrder, Verdict,
};
use streamlanes_present::timeline::words;
use streamlanes_protocol::{Answer, Inquiry};

/// How many entries a list shows at first, and adds on request.
const PAGE: usize = 30;
/// A longer output is cut short here; playing it shows all of it.
const MOST_BYTES: usize = 2000;

/// `None` while the search is under way.
type Pending<T> = Option<Result<T, String>>;

pub fn possible(insight: Insight) -> AnyView {
    let runner = expect_context::<Runner>();
    let side = SideRunner::new();
    let options = insight.output_options;
    let found = RwSignal::<Pending<Arc<Outputs>>>::new(None);
    // The search waits for the job's own run, which shows that it compiles; playing a schedule leaves it alone.
    let wanted = Memo::new(move |before: Option<&Option<_>>| {
        let wanted = Some((insight.checks.job.get(), options.get()));
        let has_run = runner.status.get() == Status::Finished && insight.state.preview.read().is_none();
        if has_run || before == Some(&wanted) { wanted } else { None }
    });
    Effect::new(move || {
        found.set(None);
        let Some((job, options)) = wanted.get() else { return side.forget() };
        side.inquire((*job).clone(), Inquiry::Outputs(options), move |answer| {
            found.set(Some(match answer {
                Ok(Answer::Outputs(outputs)) => Ok(Arc::new(outputs)),
                other => Err(other.err().unwrap_or_default()),
            }));
        });
    });
    let lists = move || match found.get() {
        Some(Ok(outputs)) => lists(insight, outputs),
        Some(Err(reason)) => view! { <p class="error-text">{reason}</p> }.into_any(),
        None if wanted.read().is_none() => {
            view! { <p class="hint">"The list follows once the program has run."</p> }.into_any()
        }
        None => searching("Trying every order…", side),
    };
    view! {
        <div class="why possible" aria-busy=move || found.read().is_none().to_string()>
            <div>{question(insight, options)}{settings(options)}</div>
            {lists}
        </div>
    }
    .into_any()
}

fn searching(text: &'static str, side: SideRunner) -> AnyView {
    view! { <div class="working" role="status"><p class="hint">{text}</p>{button("", "Stop searching", move || side.stop())}</div> }.into_any()
}

fn settings(options: RwSignal<OutputOptions>) -> AnyView {
    let units = [
        (Granularity::Operation, "Operations"),
        (Granularity::Block, "Blocks"),
        (Granularity::Warp, "Warps"),
    ];
    let units = units.map(|(unit, label)| {
        let is_chosen = move || (options.read().granularity == unit).to_string();
        view! { <button aria-pressed=is_chosen on:click=move |_| options.write().granularity = unit>{label}</button> }
    });
    let check = |label: &'static str,
                 is_on: fn(&OutputOptions) -> bool,
                 set: fn(&mut OutputOptions, bool)| {
        let on_change = move |event| options.update(|options| set(options, event_target_checked(&event)));
        view! { <label class="check"><input type="checkbox" prop:checked=move || is_on(&options.read()) on:change=on_change />{label}</label> }
    };
    view! {
        <details open=options.get_untracked() != OutputOptions::default()>
            <summary>"Granularity and rules"</summary>
            <div class="segmented" role="group" aria-label="What runs without interruption">{units}</div>
            {check("Show device prints in the order they ran", |options| options.print_order == PrintOrder::AsRun, |options, on| {
                options.print_order = if on { PrintOrder::AsRun } else { PrintOrder::Stdout };
            })}
            {check("Allocations and memsets order streams, as in older CUDA", |options| options.implicit_sync, |options, on| options.implicit_sync = on)}
        </details>
    }
    .into_any()
}

fn lists(insight: Insight, found: Arc<Outputs>) -> AnyView {
    let is_silent =
        matches!(&found.outputs[..], [only] if only.text.is_empty() && only.ending == Ending::Exited(0));
    let shows_orders = RwSignal::new(is_silent);
    let more = |is_complete| if is_complete { "" } else { "+" };
    let choices = [
        (false, format!("Printed ({}{})", found.outputs.len(), more(found.bound.is_none()))),
        (true, format!("Orders ({}{})", found.orders.len(), more(found.orders_complete))),
    ];
    let choices = choices.map(|(orders, label)| {
        let is_chosen = move || (shows_orders.get() == orders).to_string();
        view! { <button aria-pressed=is_chosen on:click=move |_| shows_orders.set(orders)>{label}</button> }
    });
    let list = move || {
        let found = found.clone();
        if !shows_orders.get() {
            return paged(found.summary(), found.outputs.len(), move |index| {
                output(insight, &found.outputs[index])
            });
        }
        let count = words::counted(found.orders.len() as u64, "order");
        let summary = match found.orders_complete {
            true => format!("{count} in which the operations can start: the list is complete."),
            false => format!("The first {count} in which the operations can start. There may be more."),
        };
        let names = names(insight.state, &found.operations);
        paged(summary, found.orders.len(), move |index| {
            let order = &found.orders[index];
            let text = order
                .operations
                .iter()
                .map(|&it| names[it as usize].as_str())
                .collect::<Vec<_>>()
                .join(" → ");
            view! { <p>{shortened(&text)}</p>{play(insight, "Play", &order.schedule)} }.into_any()
        })
    };
    view! { <section aria-label="All that CUDA allows"><div><span class="segmented">{choices}</span></div>{list}</section> }.into_any()
}

/// The builder's names where there are any. Those that repeat are numbered in issue order.
fn names(state: State, operations: &[OrderedOperation]) -> Vec<String> {
    let document = state.document.get_untracked();
    let generated = state.generated.get_untracked();
    let name = |operation: &OrderedOperation| {
        let scenario = document.scenario()?;
        let generated = generated.as_ref()?;
        let step = operation.locations.iter().rev().find_map(|place| generated.step_at_line(place.line))?;
        Some(scenario.label(scenario.step(step)?))
    };
    let mut counts = HashMap::<String, u32>::new();
    let number = |operation: &OrderedOperation| {
        let name = name(operation).unwrap_or_else(|| operation.label.clone());
        (*counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1), name)
    };
    let numbered: Vec<_> = operations.iter().map(number).collect();
    let label =
        |(number, name): (u32, String)| if counts[&name] > 1 { format!("{name} {number}") } else { name };
    // Lines then break only between operations.
    numbered.into_iter().map(|it| label(it).replace(' ', "\u{a0}")).collect()
}

fn paged(summary: String, count: usize, entry: impl Fn(usize) -> AnyView + Send + 'static) -> AnyView {
    let shown = RwSignal::new(PAGE);
    let entries =
        move || (0..count.min(shown.get())).map(|index| view! { <li>{entry(index)}</li> }).collect_view();
    view! {
        <p role="status">{summary}</p>
        <ol class="outcomes">{entries}</ol>
        {move || (shown.get() < count).then(|| button("", "Show more", move || *shown.write() += 4 * PAGE))}
    }
    .into_any()
}

/// Outputs are told apart by their order, which a warp's 32 equal lines would push out of sight.
fn without_repeats(text: &str) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let run = |run: &[&str]| match run.len() {
        ..=3 => run.concat(),
        count => format!("{}  ({count} times)\n", run[0].trim_end()),
    };
    lines.chunk_by(|a, b| a == b).map(run).collect()
}

fn shortened(text: &str) -> String {
    if text.len() > MOST_BYTES {
        format!("{} …", &text[..text.floor_char_boundary(MOST_BYTES)])
    } else {
        text.into()
    }
}

fn output(insight: Insight, output: &PossibleOutput) -> AnyView {
    let action = match &output.schedule {
        Some(schedule) => play(insight, "Play", schedule),
        None => view! { <span class="hint">"This GPU's own order"</span> }.into_any(),
    };
    (printed(output), action).into_any()
}

pub(super) fn printed(output: &PossibleOutput) -> AnyView {
    let ending = match &output.ending {
        Ending::Deadlock => Some("Then it hangs.".into()),
        other => words::ending(other),
    };
    view! {
        <div>
            {match output.text.is_empty() {
                true => view! { <p class="hint">"Nothing is printed."</p> }.into_any(),
                false => view! { <pre>{shortened(&without_repeats(&output.text))}</pre> }.into_any(),
            }}
            {ending.map(|text| view! { <p class="error-text">{text}</p> })}
        </div>
    }
    .into_any()
}

fn question(insight: Insight, options: RwSignal<OutputOptions>) -> AnyView {
    let side = SideRunner::new();
    let text = insight.asked_output;
    let verdict = RwSignal::<Option<Pending<Verdict>>>::new(None);
    Effect::new(move || {
        insight.checks.job.track();
        options.track();
        text.track();
        side.forget();
        verdict.set(None);
    });
    let ask = move || {
        verdict.set(Some(None));
        let options = OutputOptions { granularity: Granularity::Warp, ..options.get_untracked() };
        let job = (*insight.checks.job.get_untracked()).clone();
        side.inquire(job, Inquiry::Question(options, text.get_untracked()), move |answer| {
            verdict.set(Some(Some(match answer {
                Ok(Answer::Verdict(verdict)) => Ok(verdict),
                other => Err(other.err().unwrap_or_default()),
            })));
        });
    };
    let answer = move || {
        let (class, word, reason, rest) = match verdict.get()? {
            None => return Some(searching("Looking for an order that prints it…", side)),
            Some(Ok(Verdict::Possible(found))) => (
                "badge good",
                "Possible",
                "An order that CUDA allows prints it.".into(),
                found.schedule.map(|schedule| play(insight, "Play it", &schedule)).into_any(),
            ),
            Some(Ok(Verdict::Impossible { reason, locations })) => {
                ("badge error", "Impossible", reason, links::places(insight.state, &locations))
            }
            Some(Ok(Verdict::Unknown { reason }) | Err(reason)) => {
                ("badge warning", "Unknown", reason, ().into_any())
            }
        };
        Some(view! { <div class="verdict" role="status"><p><span class=class>{word}</span>" "{links::with_code(&reason)}</p>{rest}</div> }.into_any())
    };
    view! {
        <details open=!text.read_untracked().is_empty()>
            <summary>"Is this output possible?"</summary>
            <textarea rows="3" spellcheck="false" aria-label="An output" placeholder="Type or paste what was printed" bind:value=text />
            {button("", "Ask", ask)}
            {answer}
        </details>
    }
    .into_any()
}
