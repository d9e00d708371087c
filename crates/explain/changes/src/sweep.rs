//! The variants of a document that differ in one thing, to plot their times against it.

mod constants;

use streamlanes_model::{Ending, Profile, Severity, Time, Trace};
use streamlanes_preprocessor::outline::integer_value;
use streamlanes_present::timeline::words;
use streamlanes_scenario::{Action, Content, Document, StepId, limits};

/// What a sweep varies.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    Chunks(Groups),
    Streams(Groups),
    /// A whole number that a program gives a name.
    Constant {
        name: String,
        value: u64,
    },
    Devices,
}

/// Chunk groups that are varied together.
#[derive(Clone, Debug, PartialEq)]
pub struct Groups {
    ids: Vec<StepId>,
    /// The place of a group that is varied without the others, from 1.
    number: Option<usize>,
}

impl Groups {
    fn title(&self, what: &str) -> String {
        self.number.map_or(what.into(), |number| format!("{what} of group {number}"))
    }
}

/// One variant.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub label: String,
    /// Or why there is none with this value.
    pub document: Result<Document, &'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValuesError {
    #[error("`{0}` is not a whole number")]
    NotWhole(String),
    #[error("a sweep takes from 1 to {MOST_VALUES} values, with commas between them")]
    Count,
}

const CHUNK_COUNTS: [u64; 10] = [1, 2, 3, 4, 6, 8, 16, 32, 64, 128];
const STREAM_COUNTS: [u64; 6] = [1, 2, 3, 4, 6, 8];
const MOST_VALUES: usize = 40;

/// What is most often varied in a document like this, the likeliest first.
pub fn axes(document: &Document) -> Vec<Axis> {
    let mut axes = match &document.content {
        Content::Scenario(scenario) => {
            let ids: Vec<_> =
                scenario.steps.iter().filter(|step| step.chunks().is_some()).map(|step| step.id).collect();
            let all = (!ids.is_empty()).then(|| Groups { ids: ids.clone(), number: None });
            let alone = (1..).zip(&ids).map(|(number, &id)| Groups { ids: vec![id], number: Some(number) });
            let choices = all.into_iter().chain(alone.filter(|_| ids.len() > 1));
            choices.flat_map(|groups| [Axis::Chunks(groups.clone()), Axis::Streams(groups)]).collect()
        }
        _ => constant_axes(document, true),
    };
    axes.push(Axis::Devices);
    axes
}

/// The rest of a program's constants.
pub fn other_axes(document: &Document) -> Vec<Axis> {
    constant_axes(document, false)
}

fn constant_axes(document: &Document, are_likely: bool) -> Vec<Axis> {
    let found = constants::find(document).into_iter();
    let wanted = found.filter(|(name, _)| constants::counts_streams_or_chunks(name) == are_likely);
    wanted.map(|(name, value)| Axis::Constant { name, value }).collect()
}

/// Reads "1, 2, 1 << 20".
pub fn read_values(text: &str) -> Result<Vec<u64>, ValuesError> {
    let words: Vec<&str> = text.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
    if !(1..=MOST_VALUES).contains(&words.len()) {
        return Err(ValuesError::Count);
    }
    words
        .into_iter()
        .map(|word| integer_value(word).ok_or_else(|| ValuesError::NotWhole(word.into())))
        .collect()
}

/// Why a run's total time is not worth comparing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Incomparable {
    #[error("Its time depends on values that an estimate does not compute.")]
    UnknownTotal,
    #[error("{}", words::ending(.0).unwrap_or_default())]
    Failed(Ending),
    #[error("It has an error: {kind}.")]
    Faulty { kind: &'static str },
    #[error("The GPU did no work.")]
    NoWork,
}

/// A run's total time, and whether that is estimated.
pub fn total(trace: &Trace) -> Result<(Time, bool), Incomparable> {
    if trace.unknown.total {
        return Err(Incomparable::UnknownTotal);
    }
    // An estimate may not know the exit status, which says nothing about its time.
    if !matches!(trace.ending, Ending::Exited(0) | Ending::Unknown) {
        return Err(Incomparable::Failed(trace.ending.clone()));
    }
    if let Some(fault) = trace.findings.iter().find(|finding| finding.severity == Severity::Error) {
        return Err(Incomparable::Faulty { kind: fault.kind() });
    }
    trace.busy_span().map(|_| (trace.total(), trace.estimated)).ok_or(Incomparable::NoWork)
}

impl Axis {
    pub fn title(&self) -> String {
        match self {
            Self::Chunks(groups) => groups.title("Chunks"),
            Self::Streams(groups) => groups.title("Streams"),
            Self::Constant { name, .. } => name.clone(),
            Self::Devices => "GPU".into(),
        }
    }

    /// At its usual values, and the document's own.
    pub fn points(&self, document: &Document) -> Vec<Point> {
        let chunks = |groups: &Groups| document.scenario()?.step(groups.ids[0])?.chunks();
        let (mut values, own): (Vec<u64>, _) = match self {
            Self::Devices => {
                let gpus = Profile::all().into_iter().chain(document.settings.custom.as_deref().cloned());
                return gpus.map(|profile| on_device(document, profile)).collect();
            }
            Self::Chunks(groups) => (CHUNK_COUNTS.into(), chunks(groups).map(|it| it.count.into())),
            Self::Streams(groups) => (STREAM_COUNTS.into(), chunks(groups).map(|it| it.streams.len() as u64)),
            Self::Constant { value, .. } => (constants::usual_values(*value), Some(*value)),
        };
        values.extend(own);
        values.sort_unstable();
        values.dedup();
        self.points_at(document, &values).into_iter().filter(|point| point.document.is_ok()).collect()
    }

    pub fn points_at(&self, document: &Document, values: &[u64]) -> Vec<Point> {
        // A step that cannot be cut so finely would be left out, and its time with it.
        let problems = |document: &Document| {
            document.scenario().map(|it| if it.check().is_ok() { it.problems().len() } else { usize::MAX })
        };
        let point = |&value: &u64| {
            let variant =
                self.with_value(document.clone(), value).filter(|it| problems(it) <= problems(document));
            Point { label: value.to_string(), document: variant.ok_or("The scenario cannot have that many.") }
        };
        values.iter().map(point).collect()
    }

    fn with_value(&self, mut document: Document, value: u64) -> Option<Document> {
        match (self, &mut document.content) {
            (Self::Chunks(groups), Content::Scenario(scenario)) => {
                for &id in &groups.ids {
                    if let Some(Action::Chunks(chunks)) = scenario.step_mut(id).map(|step| &mut step.action) {
                        chunks.count = value.try_into().ok()?;
                    }
                }
            }
            (Self::Streams(groups), Content::Scenario(scenario)) => {
                let count = value.try_into().ok().filter(|count| (1..=limits::STREAMS).contains(count))?;
                groups.ids.iter().for_each(|&id| scenario.set_chunk_streams(id, count))
            }
            (Self::Constant { name, .. }, _) => constants::set(&mut document, name, value),
            _ => return None,
        }
        Some(document)
    }
}

fn on_device(document: &Document, profile: Profile) -> Point {
    let label = profile.name.clone();
    let mut document = document.clone();
    document.settings.set_gpu(profile);
    Point { label, document: Ok(document) }
}
