//! The variants of a document that differ in one thing, to plot their times against it.

use std::collections::HashSet;
use std::ops::Range;
use streamlanes_model::Profile;
use streamlanes_preprocessor::outline::integer_constants;
use streamlanes_scenario::{Action, Content, Document, StepId};

/// What a sweep varies.
#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    Chunks(Groups),
    Streams(Groups),
    /// A whole number that a program's source gives a name: the file's index and the digits' place.
    Constant {
        name: String,
        file: usize,
        digits: Range<usize>,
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
    pub document: Document,
}

const CHUNK_COUNTS: [u32; 10] = [1, 2, 3, 4, 6, 8, 16, 32, 64, 128];
const STREAM_COUNTS: [u32; 6] = [1, 2, 3, 4, 6, 8];
const CONSTANT_VALUES: [u32; 6] = [1, 2, 4, 8, 16, 32];

/// What can be varied in this document, the likeliest first.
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
        Content::Program(files) => {
            files.iter().enumerate().flat_map(|(index, file)| constants(index, &file.text)).collect()
        }
        Content::Textbook(_) => Vec::new(),
    };
    axes.push(Axis::Devices);
    axes
}

/// Finds `#define NSTREAMS 4` and `const int blockSize = 256, nChunks = 8;`, by their names.
fn constants(file: usize, text: &str) -> Vec<Axis> {
    let mut found = integer_constants(text);
    let mut seen = HashSet::new();
    found.retain(|constant| counts_streams_or_chunks(&constant.name) && seen.insert(constant.name.clone()));
    found.into_iter().map(|it| Axis::Constant { name: it.name, file, digits: it.digits }).collect()
}

fn counts_streams_or_chunks(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&["stream", "chunk", "batches", "segments", "pieces", "slices"])
        && !has(&["size", "bytes", "len", "elem", "per"])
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

    /// The document's own value is among them.
    pub fn points(&self, document: &Document) -> Vec<Point> {
        let chunks = |groups: &Groups| document.scenario()?.step(groups.ids[0])?.chunks();
        let (usual, own): (&[u32], Option<u32>) = match (self, &document.content) {
            (Self::Devices, _) => {
                return Profile::all().into_iter().map(|profile| on_device(document, profile)).collect();
            }
            (Self::Chunks(groups), _) => (&CHUNK_COUNTS, chunks(groups).map(|chunks| chunks.count)),
            (Self::Streams(groups), _) => {
                (&STREAM_COUNTS, chunks(groups).map(|chunks| chunks.streams.len() as u32))
            }
            (Self::Constant { file, digits, .. }, Content::Program(files)) => {
                (&CONSTANT_VALUES, files[*file].text[digits.clone()].parse().ok())
            }
            (Self::Constant { .. }, _) => return Vec::new(),
        };
        let mut values: Vec<u32> = usual.iter().copied().chain(own).collect();
        values.sort_unstable();
        values.dedup();
        let point = |value: u32| Point {
            label: value.to_string(),
            document: self.with_value(document.clone(), value),
        };
        // A step that cannot be cut so finely would be left out, and its time with it.
        let problems = |document: &Document| {
            document.scenario().map(|it| it.problems().len() + usize::from(it.check().is_err()))
        };
        values
            .into_iter()
            .map(point)
            .filter(|point| problems(&point.document) <= problems(document))
            .collect()
    }

    fn with_value(&self, mut document: Document, value: u32) -> Document {
        match (self, &mut document.content) {
            (Self::Chunks(groups), Content::Scenario(scenario)) => {
                for &id in &groups.ids {
                    if let Some(Action::Chunks(chunks)) = scenario.step_mut(id).map(|step| &mut step.action) {
                        chunks.count = value;
                    }
                }
            }
            (Self::Streams(groups), Content::Scenario(scenario)) => {
                groups.ids.iter().for_each(|&id| scenario.set_chunk_streams(id, value as usize))
            }
            (Self::Constant { file, digits, .. }, Content::Program(files)) => {
                files[*file].text.replace_range(digits.clone(), &value.to_string());
            }
            _ => {}
        }
        document
    }
}

fn on_device(document: &Document, profile: Profile) -> Point {
    let mut document = document.clone();
    (document.settings.device, document.settings.custom) = (profile.id, None);
    Point { label: profile.name, document }
}
