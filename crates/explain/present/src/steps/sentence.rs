//! Text in which the names of operations are marked, so that they can take their streams' hues.

use std::fmt;
use streamlanes_model::OperationId;

#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pub text: String,
    /// The operation that it names.
    pub operation: Option<OperationId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence(pub Vec<Phrase>);

impl Sentence {
    pub fn plain(text: impl Into<String>) -> Self {
        Self(vec![Phrase { text: text.into(), operation: None }])
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|phrase| formatter.write_str(&phrase.text))
    }
}
