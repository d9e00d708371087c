//! The names of streams. "Stream 1", "stream1", "s1" and "stream[1]" are one stream.

use super::{
    Mistake, Parsed,
    expression::Variables,
    tokens::{Kind, Token, closing, spelled},
};
use crate::{Stream, StreamId, StreamKind, limits};

/// Longer spellings come first.
const PREFIXES: [&str; 5] = ["streams", "stream", "strm", "str", "s"];
const DEFAULTS: [&str; 4] = ["default", "null", "legacy", "nullptr"];

#[derive(Clone, Debug, PartialEq)]
pub struct StreamName {
    /// What all spellings share. `None` for the default stream.
    key: Option<String>,
    written: String,
}

impl StreamName {
    pub fn default_stream() -> Self {
        Self { key: None, written: "Default stream".into() }
    }

    pub fn is_default(&self) -> bool {
        self.key.is_none()
    }

    /// The stream that a chunk has to itself.
    pub fn numbered(number: i64) -> Self {
        Self { key: Some(number.to_string()), written: format!("s{number}") }
    }

    /// Any words at all, where only a stream can be meant.
    pub fn any(tokens: &[Token], variables: &Variables) -> Self {
        match (Self::whole(tokens, variables), variables.evaluate(tokens)) {
            (Some(name), _) => name,
            (None, Some(0)) if tokens[0].kind == Kind::Number => Self::default_stream(),
            (None, Some(number)) => Self::numbered(number),
            (None, None) => Self { key: Some(spelled(tokens).to_lowercase()), written: spelled(tokens) },
        }
    }

    /// If all the tokens are spelled like a stream.
    pub fn whole(tokens: &[Token], variables: &Variables) -> Option<Self> {
        Self::leading(tokens, variables).filter(|(_, length)| *length == tokens.len()).map(|(name, _)| name)
    }

    /// The name that the tokens start with, if they are spelled like a stream, and its length.
    pub fn leading(tokens: &[Token], variables: &Variables) -> Option<(Self, usize)> {
        let (first, rest) = tokens.split_first().filter(|(first, _)| first.kind == Kind::Word)?;
        let word = first.text.to_lowercase();
        let named =
            |key: Option<String>, length: usize| (Self { key, written: spelled(&tokens[..length]) }, length);
        if DEFAULTS.contains(&word.trim_end_matches("stream").trim_end_matches('_')) {
            let length = 1 + usize::from(rest.first().is_some_and(|next| next.is_word(&["stream"])));
            return Some((Self::default_stream(), length));
        }
        let ends_in_stream = word.len() > "stream".len() && word.ends_with("stream");
        let Some(prefix) = PREFIXES.into_iter().find(|prefix| word.starts_with(prefix) && !ends_in_stream)
        else {
            return ends_in_stream.then(|| named(Some(word), 1));
        };
        let is_spelled_out = prefix.starts_with("stream");
        let by_number = |number: &Token, digits: &str, length| {
            let value = digits.parse::<u32>().ok().filter(|_| number.kind != Kind::Quoted)?;
            Some(named((value > 0 || !is_spelled_out).then(|| value.to_string()), length))
        };
        let counted = |number: i64, length: usize| {
            let written =
                format!("{}{number}", if is_spelled_out { "s" } else { &first.text[..prefix.len()] });
            (Self { written, ..Self::numbered(number) }, length)
        };
        let suffix = first.text.get(prefix.len()..)?.trim_start_matches('_');
        if !suffix.is_empty() {
            let is_name =
                is_spelled_out && !suffix.starts_with("ing") && super::vocabulary::verb(&word).is_none()
                    || suffix.len() == 1 && first.text.starts_with('s') && suffix != suffix.to_lowercase();
            return by_number(first, suffix, 1)
                .or_else(|| variables.get(suffix).map(|number| counted(number, 1)))
                .or_else(|| is_name.then(|| named(Some(suffix.to_lowercase()), 1)));
        }
        if let Some(end) = closing(rest) {
            return variables.evaluate(&rest[1..end]).map(|number| counted(number, end + 2));
        }
        let skipped =
            usize::from(rest.first().is_some_and(|sign| sign.is('#') || sign.is('-') && !sign.spaced));
        let next = rest.get(skipped).filter(|_| is_spelled_out)?;
        let length = skipped + 2;
        let is_letter = next.kind == Kind::Word && next.text.chars().count() == 1;
        by_number(next, &next.text, length)
            .or_else(|| variables.get(&next.text).map(|number| counted(number, length)))
            .or_else(|| is_letter.then(|| named(Some(next.text.to_lowercase()), length)))
            .or_else(|| Self::leading(&rest[skipped..][..1], variables).map(|(name, _)| (name, length)))
    }
}

/// What may stand in brackets after a stream's name.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub kind: Option<StreamKind>,
    pub priority: Option<i32>,
    pub gpu: Option<u32>,
}

/// The streams met so far, in that order.
#[derive(Default)]
pub struct Streams(Vec<(Option<String>, Stream)>);

impl Streams {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn knows(&self, name: &StreamName) -> bool {
        self.0.iter().any(|(key, _)| *key == name.key)
    }

    /// Makes the stream if it is new.
    pub fn id(&mut self, name: &StreamName, traits: Traits, line: usize) -> Parsed<StreamId> {
        // Each GPU has a default stream of its own.
        let is_it = |(key, stream): &(Option<String>, Stream)| {
            *key == name.key && (key.is_some() || stream.gpu == traits.gpu.unwrap_or(0))
        };
        let index = self.0.iter().position(is_it).unwrap_or(self.0.len());
        if index == limits::STREAMS {
            return Err(Mistake::TooManyStreams.at(line));
        }
        if index == self.0.len() {
            let kind = if name.key.is_none() { StreamKind::Default } else { StreamKind::Blocking };
            let id = StreamId(index as u32 + 1);
            self.0.push((
                name.key.clone(),
                Stream { id, name: name.written.clone(), kind, priority: 0, gpu: 0 },
            ));
        }
        let stream = &mut self.0[index].1;
        stream.kind = traits.kind.unwrap_or(stream.kind);
        stream.gpu = traits.gpu.unwrap_or(stream.gpu);
        stream.priority = traits.priority.filter(|_| stream.kind.is_created()).unwrap_or(stream.priority);
        Ok(stream.id)
    }

    /// As the builder's columns, with default streams first and numbered ones in order. So a stream keeps its
    /// colour when its row is moved.
    pub fn columns(&self) -> Vec<Stream> {
        let mut streams: Vec<_> = self.0.iter().collect();
        streams.sort_by_key(|(key, _)| key.as_ref().map(|key| key.parse().unwrap_or(u32::MAX)));
        streams.into_iter().map(|(_, stream)| stream.clone()).collect()
    }
}
