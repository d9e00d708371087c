//! A second run to hold against the document's: an earlier version of it, or itself on another GPU.

mod menu;
mod strip;
mod sweep;
mod what_if;

pub use menu::menu;
pub use strip::strip;

use crate::{side_runner::SideRunner, state::State};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_changes::what_if::Change;
use streamlanes_decks as decks;
use streamlanes_model::{Profile, Trace};
use streamlanes_present::timeline::{Clock, Summary, Window};
use streamlanes_protocol::{Answer, Inquiry};
use streamlanes_scenario::Document;

/// What the document is compared with.
#[derive(Clone)]
enum Rival {
    /// A run that was kept before editing.
    Kept(Arc<Document>),
    /// The document itself, as it is edited, on this GPU.
    Device(Box<Profile>),
    /// The document itself, after these changes to its workload.
    Changed(Vec<Change>),
    /// A capture without the changes that the timeline shows.
    Recording,
}

impl Rival {
    fn title(&self) -> String {
        match self {
            Self::Kept(_) => "Before".into(),
            Self::Device(profile) => format!("On {}", profile.name),
            Self::Changed(changes) => changes.iter().map(Change::title).collect::<Vec<_>>().join(" + "),
            Self::Recording => "As recorded".into(),
        }
    }
}

/// In the context.
#[derive(Clone, Copy)]
pub struct Comparison {
    state: State,
    rival: RwSignal<Option<Rival>>,
    /// `None` until the rival has run.
    run: RwSignal<Option<Result<Arc<Trace>, String>>>,
}

impl Comparison {
    pub fn start(state: State) -> Self {
        let comparison = Self { state, rival: RwSignal::new(None), run: RwSignal::new(None) };
        state.on_open(move || comparison.end());
        let runner = SideRunner::new();
        Effect::new(move || {
            let profile = match comparison.rival.get() {
                Some(Rival::Device(profile)) => profile,
                Some(Rival::Kept(document)) if comparison.run.read_untracked().is_none() => {
                    return runner
                        .run(document.job(), move |outcome| comparison.run.set(Some(outcome.map(Arc::new))));
                }
                Some(Rival::Changed(changes)) => {
                    return runner.inquire(
                        state.document.get().job(),
                        Inquiry::WhatIf(changes),
                        move |answer| {
                            comparison.run.set(Some(answer.and_then(|answer| match answer {
                                Answer::WhatIf(trace) => trace.map(Arc::from),
                                _ => Err(String::new()),
                            })));
                        },
                    );
                }
                _ => return runner.cancel(),
            };
            let mut document = Document::clone(&state.document.get());
            if document.textbook().is_some() {
                return comparison.end();
            }
            document.settings.device = profile.id;
            document.settings.custom = None;
            document.settings.schedule = None;
            runner.time(document.job(), move |outcome| comparison.run.set(Some(outcome.map(Arc::new))));
        });
        comparison
    }

    /// Compares the document with itself on the GPU of this id.
    pub fn with_device(self, id: &str) {
        self.run.set(None);
        self.rival.set(Profile::built_in(id).map(|profile| Rival::Device(Box::new(profile))));
    }

    fn with_changes(self, changes: Vec<Change>) {
        self.run.set(None);
        self.rival.set(Some(Rival::Changed(changes)));
    }

    /// `None` ends the comparison.
    pub fn with_recording(self, replay: Option<Arc<Trace>>) {
        self.rival.set(replay.as_ref().map(|_| Rival::Recording));
        self.run.set(replay.map(Ok));
    }

    fn keep(self) {
        self.run.set(self.state.trace.get_untracked().map(Ok));
        self.rival.set(Some(Rival::Kept(self.state.document.get_untracked())));
    }

    /// As a slide keeps it.
    pub fn stored(self) -> Option<decks::Rival> {
        Some(match self.rival.get()? {
            Rival::Kept(document) => decks::Rival::Before(Box::new((*document).clone())),
            Rival::Device(profile) => decks::Rival::Device(profile.id),
            Rival::Changed(_) | Rival::Recording => return None,
        })
    }

    pub fn restore(self, stored: &decks::Rival) {
        match stored {
            decks::Rival::Device(id) => self.with_device(id),
            decks::Rival::Before(document) => {
                self.run.set(None);
                self.rival.set(Some(Rival::Kept(Arc::new((**document).clone()))));
            }
        }
    }

    fn end(self) {
        self.rival.set(None);
        self.run.set(None);
    }

    /// The other run, and what to add to its times so that both runs start their work together.
    fn beside(self, own: &Trace) -> Option<(Arc<Trace>, f64)> {
        let other = self.run.get()?.ok().filter(|other| other.ideal_units == own.ideal_units)?;
        let shift = Clock::new(own).origin as f64 - Clock::new(&other).origin as f64;
        Some((other, shift))
    }

    /// The other run and its title, if it can share an axis with the document's.
    pub fn other(self) -> Option<(String, Arc<Trace>)> {
        Some((self.rival.get()?.title(), self.beside(&*self.state.trace.get()?)?.0))
    }

    /// A run's summary, with windows long enough for the other run's work too.
    pub fn covering(self, own: &Trace) -> Summary {
        let summary = Summary::new(own);
        let Some((other, shift)) = self.beside(own) else { return summary };
        let end =
            other.busy_span().filter(|_| !other.ideal_units).map_or(other.end, |(_, end)| end) as f64 + shift;
        let widened = |window: Window| Window { to: window.to.max(end), ..window };
        Summary { work: widened(summary.work), whole: widened(summary.whole), ..summary }
    }
}
