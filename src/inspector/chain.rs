//! The selection's chain of causes, walked by click or key, and its place in CUDA's order.

use super::{Insight, links};
use crate::{
    state::Highlight,
    widgets::{button, is_typing},
};
use leptos::{ev, prelude::*};
use streamlanes_analysis::{Analysis, Item, Link, Relation};

pub const KEYS: &[(&str, &str)] = &[
    ("Y", "Why? Go to the cause of the selection"),
    ("N", "Return along the chain"),
    ("C", "Show or hide the critical path"),
    ("Click a gap", "Explain why the lane was idle"),
];

pub fn listen(insight: Insight) {
    window_event_listener(ev::keydown, move |event| {
        let has_modifier = event.ctrl_key() || event.meta_key() || event.alt_key();
        if event.default_prevented()
            || has_modifier
            || is_typing(&event)
            || insight.state.concealed.get_untracked()
        {
            return;
        }
        match event.key().as_str() {
            "y" | "Y" => _ = untrack(|| go_back(insight)),
            "n" | "N" => untrack(|| go_on(insight)),
            "c" | "C" => {
                let was_shown = insight.drawing.read_untracked().path.is_some();
                insight.state.selection.set(Highlight::None);
                insight.shows_path.set(!was_shown);
            }
            _ => return,
        }
        event.prevent_default();
    });
}

/// With no selection, the walk starts at what ended last.
fn go_back(insight: Insight) -> Option<()> {
    let analysis = insight.analysis.get()?;
    let from = insight.state.selection.get();
    let to = match (insight.subject.get(), &from) {
        (Some(item), _) => analysis.cause(item)?.cause,
        (_, Highlight::Gap(gap)) => Item::Operation(gap.next?),
        _ => Item::Operation(analysis.critical_path()?.last),
    };
    if !can_return(insight) {
        insight.trail.write().clear();
    }
    insight.trail.write().push((from, to));
    insight.state.selection.set(Highlight::of(Some(to)));
    Some(())
}

fn can_return(insight: Insight) -> bool {
    insight.trail.read().last().is_some_and(|&(_, reached)| Some(reached) == insight.subject.get())
}

fn go_on(insight: Insight) {
    if can_return(insight)
        && let Some((from, _)) = insight.trail.try_update(Vec::pop).flatten()
    {
        insight.state.selection.set(from);
    }
}

pub fn chain(insight: Insight, analysis: &Analysis) -> AnyView {
    let state = insight.state;
    let drawing = insight.drawing.read();
    let returns = can_return(insight);
    if drawing.links.is_empty() && !returns {
        return ().into_any();
    }
    let step = |link: &Link| {
        view! { <li><span class="badge">{link.reason}</span>" "{links::item(state, &analysis.trace, link.cause)}</li> }
    };
    let goes_further = drawing.links.last().is_some_and(|last| analysis.cause(last.cause).is_some());
    let ending = match (drawing.links.is_empty(), goes_further) {
        (true, _) => Some("The chain begins here."),
        (false, true) => Some("The chain goes further back."),
        (false, false) => None,
    };
    view! {
        <section class="chain" aria-label="Chain of causes">
            <header>
                <h4>"Chain of causes"</h4>
                {(!drawing.links.is_empty()).then(|| button("link", "Why? (Y)", move || _ = untrack(|| go_back(insight))))}
                {returns.then(|| button("link", "Return (N)", move || untrack(|| go_on(insight))))}
            </header>
            <ol>{drawing.links.iter().map(step).collect_view()}</ol>
            {ending.map(|text| view! { <p class="hint">{text}</p> })}
        </section>
    }
    .into_any()
}

/// The legend of the timeline's shading, with counts of the operations that take an engine.
pub fn order(insight: Insight) -> AnyView {
    let Some(trace) = insight.state.trace.get() else { return ().into_any() };
    let drawing = insight.drawing.read();
    let kinds = [
        (Relation::Precedes, "precedes", "must precede"),
        (Relation::MayOverlap, "overlaps", "may overlap"),
        (Relation::Follows, "follows", "must follow"),
    ];
    let legend = kinds.map(|(relation, class, text)| {
        let all = drawing.relations.iter().zip(&trace.operations);
        let count = all.filter(|(it, operation)| **it == relation && operation.engine.is_some()).count();
        view! { <li><span class=format!("swatch {class}") />{format!("{count} {text}")}</li> }
    });
    view! {
        <section class="order" aria-label="What CUDA promises">
            <header>
                <h4>"What CUDA promises"</h4>
                <label class="check hint"><input type="checkbox" bind:checked=insight.shows_order />"Shade"</label>
            </header>
            <ul>{legend}</ul>
        </section>
    }
    .into_any()
}
