//! Sentences in which operations and calls stay recognizable, so that a page can link them.

use serde::{Deserialize, Serialize};
use streamlanes_model::Trace;
use streamlanes_present::timeline::{Item, words};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sentence(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    Words(String),
    Name(Item),
}

/// Joins words, operation ids, items and other sentences.
macro_rules! sentence {
    ($($part:expr),* $(,)?) => {
        $crate::Sentence([$($crate::Sentence::from($part).0),*].concat())
    };
}
pub(crate) use sentence;

impl Sentence {
    pub fn text(&self, trace: &Trace) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Name(item) => name(trace, *item),
        };
        self.0.iter().map(text).collect()
    }
}

/// "Upload a (Stream 2)", "cudaMemcpy".
pub fn name(trace: &Trace, item: Item) -> String {
    match item {
        Item::Operation(id) => {
            let operation = &trace.operations[id as usize];
            format!("{} ({})", operation.label, words::stream(trace, operation.stream))
        }
        Item::HostSpan(index) => trace.host[index as usize].name.clone(),
        Item::Range(index) => trace.ranges[index as usize].name.clone(),
    }
}

impl From<String> for Sentence {
    fn from(words: String) -> Self {
        Self(vec![Piece::Words(words)])
    }
}

impl From<&str> for Sentence {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl From<Item> for Sentence {
    fn from(item: Item) -> Self {
        Self(vec![Piece::Name(item)])
    }
}

impl From<streamlanes_model::OperationId> for Sentence {
    fn from(id: streamlanes_model::OperationId) -> Self {
        Item::Operation(id).into()
    }
}
