//! A repair that has been tried: what it changes, what it gains, and the button that applies it.

use super::{Insight, links};
use crate::widgets::button;
use leptos::prelude::*;
use streamlanes_changes::{DiffLine, Hunk, LineChange, Purpose, Repair};
use streamlanes_present::timeline::Clock;

pub fn repair_for(insight: Insight, purpose: Purpose) -> Option<Repair> {
    let is_offered = !insight.is_scheduled.get() && !insight.state.locked.get();
    insight.checks.repairs.read().iter().find(|it| it.purpose == purpose && is_offered).cloned()
}

pub fn repair(insight: Insight, purpose: Purpose) -> AnyView {
    (move || repair_for(insight, purpose).map(|repair| offer(insight, repair))).into_any()
}

pub fn offer(insight: Insight, repair: Repair) -> AnyView {
    let state = insight.state;
    let clock = Clock { ideal_units: repair.document.settings.ideal_units, ..Clock::default() };
    let class = if repair.is_faster() { "gain" } else { "hint" };
    let outcome = view! { <span class=class>{format!("Simulated: {}", repair.gain(clock))}</span> };
    let Repair { label, document, diff, is_checked_in_full, .. } = repair;
    let apply = move || {
        state.edit(|current| {
            (current.content, current.settings) = (document.content.clone(), document.settings.clone())
        });
    };
    if diff.is_empty() {
        return view! { <div class="repair">{button("primary", label, apply)}{outcome}</div> }.into_any();
    }
    let basis = (!is_checked_in_full).then(|| {
        view! { <p class="hint">"The edited program was run, but not checked in full: some of its values were not compared."</p> }
    });
    view! {
        <div class="edit" role="group" aria-label=label.clone()>
            <h4>{label.clone()}</h4>
            {diff.iter().map(|it| hunk(insight, it)).collect_view()}
            <div class="repair">{button("primary", "Apply", apply)}{outcome}</div>
            {basis}
        </div>
    }
    .into_any()
}

fn hunk(insight: Insight, Hunk { start, lines }: &Hunk) -> AnyView {
    let changed = || lines.iter().filter(|line| line.change != LineChange::Kept && !line.text.is_empty());
    let indent = |line: &DiffLine| line.text.len() - line.text.trim_start_matches([' ', '\t']).len();
    let shared = changed().map(indent).min().unwrap_or(0);
    let line = |line: &DiffLine| {
        let text = line.text[shared.min(indent(line))..].to_owned();
        match line.change {
            LineChange::Kept => view! { <span>{text}</span> }.into_any(),
            LineChange::Removed => view! { <del>{text}</del> }.into_any(),
            LineChange::Added => view! { <ins>{text}</ins> }.into_any(),
        }
    };
    view! {
        <div class="hunk">
            {links::places(insight.state, std::slice::from_ref(start))}
            <code>{lines.iter().map(line).collect_view()}</code>
        </div>
    }
    .into_any()
}
