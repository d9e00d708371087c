//! Races, deadlocks and hangs: what they look like as findings, and playing the order that shows one.

use super::{
    Insight,
    checks::{RaceCheck, Stage},
    findings::card,
    links,
    possible::printed,
    repair::repair,
};
use crate::{state::State, widgets::button};
use leptos::prelude::*;
use streamlanes_analysis::Item;
use streamlanes_changes::Purpose;
use streamlanes_model::{
    Agent, Hazard, Names, PossibleOutput, Race, RacingAccess, Schedule, Trace, Waiter, capitalized,
};
use streamlanes_present::findings;
use streamlanes_present::timeline::words;

/// A button that plays a schedule. The schedule is a setting, so it travels in a shared link.
pub fn play(insight: Insight, label: &'static str, schedule: &Schedule) -> AnyView {
    let state = insight.state;
    let schedule = schedule.clone();
    let own = schedule.clone();
    let is_playing = move || (state.document.read().settings.schedule.as_ref() == Some(&own)).to_string();
    let toggle = move |_| {
        state.edit(|document| {
            let playing = &mut document.settings.schedule;
            *playing = Some(schedule.clone()).filter(|chosen| Some(chosen) != playing.as_ref());
        });
    };
    view! { <button aria-pressed=is_playing on:click=toggle>{label}</button> }.into_any()
}

pub fn hazard(insight: Insight, trace: &Trace, index: usize, hazard: &Hazard, names: &Names) -> AnyView {
    let finding = &hazard.finding;
    let (about, places) = match finding.race() {
        Some(race) => (accesses(insight, trace, race, names), &[][..]),
        None => (
            view! { <p>{links::with_code(&findings::message(finding, names))}</p> }.into_any(),
            &finding.locations[..],
        ),
    };
    let orders = finding.race().and_then(|race| both_orders(insight, race, names));
    let show = orders.or_else(|| Some(play(insight, "Show it going wrong", hazard.schedule.as_ref()?)));
    card(
        insight,
        finding.kind(),
        finding.severity,
        (about, show, repair(insight, Purpose::Hazard(index))).into_any(),
        places,
    )
}

/// What the program prints with the missing wait and without it, if that differs.
fn both_orders(insight: Insight, race: &Race, names: &Names) -> Option<AnyView> {
    let orders = race.orders.as_ref().filter(|orders| orders.differ())?;
    let first = race.waited_first?;
    let order = |title: &str, side: usize, output: &PossibleOutput, label| {
        let access = &race.accesses[side];
        let verb = if access.write { "writes" } else { "reads" };
        let who = match access.agent {
            Agent::Operation(_) if insight.state.generated.read_untracked().is_some() => {
                named(insight.state, insight.state.trace.get_untracked().as_deref(), access.agent, names)
            }
            agent => links::with_code(&names.agent(agent)),
        };
        Some(view! {
            <li>
                <p><b>{title.to_owned()}</b>", "{who}" "{verb}" first:"</p>
                {printed(output)}
                {output.schedule.as_ref().map(|schedule| play(insight, label, schedule))}
            </li>
        })
    };
    let waited = order("With the wait", first, &orders.waited, "Show it going right");
    let unwaited = order("In the other order", 1 - first, &orders.unwaited, "Show it going wrong");
    Some(view! { <ul class="orders" aria-label="Both orders">{waited}{unwaited}</ul> }.into_any())
}

/// A link to the operation, if there is a `trace` that holds it under that number.
fn named(state: State, trace: Option<&Trace>, agent: Agent, names: &Names) -> AnyView {
    match (trace, agent) {
        (Some(trace), Agent::Operation(id)) if (id as usize) < trace.operations.len() => {
            links::item(state, trace, Item::Operation(id))
        }
        _ => links::with_code(&capitalized(&names.agent(agent))),
    }
}

fn accesses(insight: Insight, trace: &Trace, race: &Race, names: &Names) -> AnyView {
    let state = insight.state;
    // With several host threads, another schedule numbers the operations otherwise.
    let is_numbered_alike = !insight.is_scheduled.get() || trace.threads.len() == 1;
    let is_scenario = state.generated.read_untracked().is_some();
    let access = |access: &RacingAccess| {
        view! {
            <li>
                {named(state, is_numbered_alike.then_some(trace), access.agent, names)}
                {if access.write { " writes" } else { " reads" }}
                {(!is_scenario).then(|| links::places(state, &access.locations))}
            </li>
        }
    };
    let range = format!(
        "{} of {}, from byte {}",
        words::bytes(race.bytes),
        names.allocation(&race.allocation),
        race.offset
    );
    let count = (race.count > 1).then(|| format!(", {}", words::counted(race.count.into(), "time")));
    let remedy = findings::missing_order(race.missing, names) + &findings::other_races(&race.others, names);
    view! {
        <p class="stake">{links::with_code(&range)}{count}</p>
        <ul class="racers">{race.accesses.iter().map(access).collect_view()}</ul>
        <p class="remedy">{links::with_code(&remedy)}</p>
    }
    .into_any()
}

/// Each party with an arrow to the next, and from the last back to the first.
pub fn cycle(state: State, trace: &Trace, cycle: &[Waiter], names: &Names) -> AnyView {
    let party = |waiter: &Waiter| {
        view! {
            <li>
                {named(state, Some(trace), waiter.agent, names)}" "{links::with_code(&findings::stall(waiter, names))}"."
                {links::places(state, &waiter.locations)}
            </li>
        }
    };
    view! { <ol class="cycle" aria-label="Each waits for the next, and the last for the first">{cycle.iter().map(party).collect_view()}</ol> }
        .into_any()
}

/// How far the checks have come, unless they are complete.
pub fn status(insight: Insight) -> Option<AnyView> {
    let checks = insight.checks;
    let (text, action) = match checks.races.get() {
        _ if insight.state.is_capture.get() => (streamlanes_present::capture::RACES_NOT_CHECKED.into(), None),
        RaceCheck::Waiting => ("Races are looked for once the program has run.".into(), None),
        RaceCheck::Running => (
            "Checking for races…".into(),
            Some(button("", "Stop checking", move || checks.stop_finding_races())),
        ),
        _ if checks.stage.get() == Stage::Simulating => ("Simulating repairs…".into(), None),
        RaceCheck::OnRequest => (
            "Races are found only by computing everything, which may take a while here.".into(),
            Some(button("", "Check for races", move || checks.find_races())),
        ),
        RaceCheck::Done(_) => return None,
        RaceCheck::Failed(reason) => (format!("The check for races failed: {reason}"), None),
    };
    Some(view! { <div class="working" role="status"><p class="hint">{text}</p>{action}</div> }.into_any())
}
