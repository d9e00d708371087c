//! What the analysis knows of the current trace and selection, shared by the panel and the timeline.

use super::{checks::Checks, why::issued_by};
use crate::{
    runner::Runner,
    state::{Highlight, State},
};
use leptos::prelude::*;
use rustc_hash::FxHashSet;
use std::sync::Arc;
use streamlanes_analysis::{Analysis, Gap, Item, Link, Relation};
use streamlanes_model::{OutputOptions, SourceLocation, Trace};

/// A selection's chain of causes is followed this far back.
const MOST_LINKS: usize = 12;

#[derive(Clone, Copy)]
pub struct Insight {
    pub state: State,
    pub analysis: Memo<Option<Arc<Analysis>>>,
    /// The trace follows a chosen schedule, so it says nothing about the GPU's speed.
    pub is_scheduled: Memo<bool>,
    /// The one operation or call that the selection stands for.
    pub subject: Memo<Option<Item>>,
    pub drawing: Memo<Drawing>,
    /// While nothing is selected, the timeline shows the critical path.
    pub shows_path: RwSignal<bool>,
    pub shows_order: RwSignal<bool>,
    /// The selections from which the chain was walked back, and where that led.
    pub trail: RwSignal<Vec<(Highlight, Item)>>,
    pub checks: Checks,
    /// What was chosen and typed in the Possible tab, which outlasts a look at another tab.
    pub output_options: RwSignal<OutputOptions>,
    pub asked_output: RwSignal<String>,
}

/// What the timeline draws over its bars.
#[derive(Default, PartialEq)]
pub struct Drawing {
    /// From the effect back through its causes.
    pub links: Vec<Link>,
    /// How each operation stands to the selected one. Empty if none is.
    pub relations: Vec<Relation>,
    pub gap: Option<Gap>,
    /// Everything on the critical path, if that is what `links` are.
    pub path: Option<FxHashSet<Item>>,
}

impl Insight {
    pub fn start(state: State, runner: Runner) -> Self {
        let analyse = move |_: Option<&_>| {
            let trace = state.trace.get()?;
            let recorded = state.capture.get_untracked().map(|replay| replay.predicted.profile.clone());
            Some(Arc::new(Analysis::new(trace, recorded.or(state.job.read_untracked().settings.profile())?)))
        };
        let analysis = Memo::new_with_compare(analyse, |_, _| true);
        let is_scheduled = Memo::new(move |_| {
            state.trace.track();
            state.job.read_untracked().settings.schedule.is_some()
        });
        let subject = Memo::new(move |_| {
            let trace = state.trace.get()?;
            match state.selection.get() {
                Highlight::Operation(id) => trace.operations.get(id as usize).map(|_| Item::Operation(id)),
                Highlight::HostSpan(index) => trace.host.get(index as usize).map(|_| Item::HostSpan(index)),
                Highlight::Lines(lines) => sole_item(&trace, &lines),
                Highlight::None | Highlight::Gap(_) => None,
            }
        });
        let shows_path = RwSignal::new(false);
        let shows_order = RwSignal::new(true);
        let draw = move || {
            // So that a long run is not indexed until there is something to explain.
            if *state.selection.read() == Highlight::None && !shows_path.get() {
                return None;
            }
            let analysis = analysis.get()?;
            let links = |item| analysis.chain(item).take(MOST_LINKS).collect();
            Some(match (subject.get(), state.selection.get()) {
                (Some(item @ Item::Operation(id)), _) => {
                    Drawing { links: links(item), relations: analysis.relations(id), ..Drawing::default() }
                }
                (Some(item), _) => Drawing { links: links(item), ..Drawing::default() },
                (_, Highlight::Gap(gap)) => {
                    let next = gap.next.filter(|&id| (id as usize) < analysis.trace.operations.len());
                    let links = next.map(Item::Operation).map(links).unwrap_or_default();
                    Drawing { links, gap: Some(gap), ..Drawing::default() }
                }
                (_, Highlight::None) => {
                    let path = analysis.critical_path()?;
                    let items = path.links.iter().map(|link| link.cause).chain([Item::Operation(path.last)]);
                    Drawing { path: Some(items.collect()), links: path.links, ..Drawing::default() }
                }
                _ => return None,
            })
        };
        Self {
            state,
            analysis,
            is_scheduled,
            subject,
            drawing: Memo::new(move |_| draw().unwrap_or_default()),
            shows_path,
            shows_order,
            trail: RwSignal::default(),
            output_options: state.per_document(OutputOptions::default()),
            asked_output: state.per_document(String::new()),
            checks: Checks::start(state, runner, is_scheduled),
        }
    }
}

/// The only operation that these lines issued; or, if they issued none, their longest call.
fn sole_item(trace: &Trace, lines: &[SourceLocation]) -> Option<Item> {
    let from_here = issued_by(trace, lines);
    let mut operations = (0..).zip(&trace.operations).filter(|(_, it)| from_here(it.stack));
    match (operations.next(), operations.next()) {
        (Some((id, _)), None) => Some(Item::Operation(id)),
        (Some(_), Some(_)) => None,
        (None, _) => {
            let spans = (0..).zip(&trace.host).filter(|(_, span)| from_here(span.stack));
            spans.max_by_key(|(_, span)| span.end - span.start).map(|(index, _)| Item::HostSpan(index))
        }
    }
}
