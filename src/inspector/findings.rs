//! Errors first, then advice by the time at stake, each with its repair and its entry in the manual.

use super::{
    Insight,
    checks::{RaceCheck, Stage},
    hazards, links,
    repair::{offer, repair, repair_for},
};
use crate::runner::{Runner, Status};
use leptos::prelude::*;
use streamlanes_analysis::{Advice, Item, manual};
use streamlanes_changes::Purpose;
use streamlanes_model::{Finding, Names, Severity, SourceLocation, Trace};
use streamlanes_present::coverage::{self, Omission};
use streamlanes_present::findings::message;

/// How many errors, and how many pieces of advice.
fn counts(insight: Insight) -> (usize, usize) {
    let trace = insight.state.trace.get();
    let races = insight.checks.races.get();
    let found = if let RaceCheck::Done(found) = &races { &found.hazards[..] } else { &[] };
    let all = trace.iter().flat_map(|trace| &trace.findings).chain(found.iter().map(|it| &it.finding));
    let (errors, advice): (Vec<_>, Vec<_>) = all.partition(|it| it.severity == Severity::Error);
    (errors.len(), advice.len() + insight.state.assessment.read().advice.len())
}

pub fn badge(insight: Insight) -> AnyView {
    let counts = Memo::new(move |_| counts(insight));
    let badge = move || {
        let (errors, advice) = counts.get();
        let class = if errors > 0 { "badge error" } else { "badge warning" };
        (errors + advice > 0).then(|| view! { <span class=class>{errors + advice}</span> })
    };
    badge.into_any()
}

pub fn findings(insight: Insight) -> AnyView {
    let state = insight.state;
    let checks = insight.checks;
    let of_severity = move |severity: Severity| {
        move || {
            let trace = state.trace.get()?;
            let own = trace.findings.iter().enumerate().filter(|(_, it)| it.severity == severity);
            let mut cards: Vec<_> =
                own.map(|(index, finding)| fault(insight, &trace, index, finding)).collect();
            if let RaceCheck::Done(found) = checks.races.get() {
                let names = &found.names;
                let found =
                    found.hazards.iter().enumerate().filter(|(_, it)| it.finding.severity == severity);
                cards.extend(
                    found.map(|(index, hazard)| hazards::hazard(insight, &trace, index, hazard, names)),
                );
            }
            Some(cards)
        }
    };
    let advice = move || {
        let trace = state.trace.get()?;
        Some(state.assessment.get().advice.iter().map(|it| advice(insight, &trace, it)).collect_view())
    };
    let is_checking = move || matches!(checks.races.get(), RaceCheck::Waiting | RaceCheck::Running);
    let runner = expect_context::<Runner>();
    let verdict = move || {
        let trace =
            state.trace.get().filter(|_| runner.status.get() == Status::Finished && !is_checking())?;
        verdict(insight, &trace)
    };
    let idea = move || {
        let repair = repair_for(insight, Purpose::Speed)?;
        let text = if repair.diff.is_empty() {
            "Smaller pieces let more copying and computing overlap, provided that each piece of a kernel needs \
             only its own piece of the data."
        } else {
            "Copying and computing could overlap here. That takes pinned memory, work in chunks, and all of a \
             chunk's work in a stream of its own. This is the next step."
        };
        Some(view! { <li><h3>"Worth trying"</h3><p>{text}</p>{offer(insight, repair)}</li> })
    };
    let is_busy = move || is_checking() && !state.is_capture.get() || checks.stage.get() == Stage::Simulating;
    view! {
        <ul class="findings" aria-label="Findings" aria-busy=move || is_busy().to_string()>
            {of_severity(Severity::Error)}{advice}{of_severity(Severity::Advice)}{verdict}{idea}
        </ul>
        {move || hazards::status(insight)}
    }
    .into_any()
}

/// What was left out of the check, or else that it found nothing.
fn verdict(insight: Insight, trace: &Trace) -> Option<AnyView> {
    let races = insight.checks.races.get();
    let hazards = if let RaceCheck::Done(found) = &races { Some(&**found) } else { None };
    let omissions = coverage::omissions(trace, hazards);
    if !omissions.is_empty() {
        let text = omissions.iter().map(Omission::sentence).collect::<Vec<_>>().join(" ");
        return Some(view! { <li><h3>"Not checked in full"</h3><p>{text}</p></li> }.into_any());
    }
    let found = match insight.is_scheduled.get() {
        true => "No race and no fault in this order.",
        false => "No race, no fault and no needless wait.",
    };
    (counts(insight) == (0, 0)).then(|| {
        view! { <li class="all-clear"><h3>"Nothing to mend"</h3><p>{found}</p><p class="hint">{coverage::scope(hazards)}</p></li> }
            .into_any()
    })
}

fn fault(insight: Insight, trace: &Trace, index: usize, finding: &Finding) -> AnyView {
    let names = Names::new(trace, insight.state.job.read_untracked().labels.as_ref(), [finding]);
    if let Some(cycle) = finding.deadlock() {
        let body = hazards::cycle(insight.state, trace, cycle, &names);
        return card(insight, finding.kind(), finding.severity, body, &[]);
    }
    let operations =
        finding.operations.iter().map(|&id| links::item(insight.state, trace, Item::Operation(id)));
    let body = view! { <p>{links::with_code(&message(finding, &names))}</p><span class="links">{operations.collect_view()}</span> };
    card(
        insight,
        finding.kind(),
        finding.severity,
        (body, repair(insight, Purpose::Fault(index))).into_any(),
        &finding.locations,
    )
}

fn advice(insight: Insight, trace: &Trace, advice: &Advice) -> AnyView {
    let body = view! {
        {Some(advice.extent(trace)).filter(|it| !it.is_empty()).map(|it| view! { <p class="stake">{it}</p> })}
        <p>{links::sentence(insight.state, trace, &advice.sentence)}</p>
        <p class="remedy">{advice.remedy.text()}</p>
        {repair(insight, Purpose::Advice(advice.kind))}
    };
    card(insight, advice.kind.id(), Severity::Advice, body.into_any(), &advice.locations)
}

pub(super) fn card(
    insight: Insight,
    kind: &str,
    severity: Severity,
    body: AnyView,
    places: &[SourceLocation],
) -> AnyView {
    let entry = manual::entry(kind);
    let title = entry.as_ref().map_or(kind, |entry| entry.title).to_owned();
    let about = entry.map(|entry| {
        let paragraphs = entry.paragraphs.iter().map(|text| view! { <p>{links::with_code(text)}</p> });
        view! { <details><summary>"What this means"</summary>{paragraphs.collect_view()}</details> }
    });
    let (class, label) =
        if severity == Severity::Error { ("badge error", "Error") } else { ("badge warning", "Advice") };
    view! {
        <li data-kind=kind.to_owned()>
            <header><h3>{title}</h3><span class=class>{label}</span></header>
            {body}
            {(!places.is_empty()).then(|| links::places(insight.state, places))}
            {about}
        </li>
    }
    .into_any()
}
