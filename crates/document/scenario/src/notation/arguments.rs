//! What stands in brackets after an operation or a stream: its stream, length, size and index.

use super::{
    Mistake, Parsed,
    expression::{Variables, is_count},
    operation::Details,
    streams::{StreamName, Streams, Traits},
    tokens::{Kind, Token, closing, spelled},
    vocabulary::{self, Verb},
};
use crate::{StreamKind, limits};
use std::ops::RangeInclusive;

pub const UNIT_WORDS: [&str; 9] = ["unit", "units", "u", "ms", "us", "µs", "tick", "ticks", "slots"];
const LENGTH_WORDS: [&str; 8] = ["length", "len", "units", "time", "duration", "dur", "t", "takes"];
/// The most urgent that every GPU with priorities has.
const HIGH_PRIORITY: i32 = -1;

#[derive(Default)]
pub struct Arguments {
    pub stream: Option<StreamName>,
    pub verb: Option<Verb>,
    pub details: Details,
    pub blocking: bool,
    pub issued_first: bool,
    /// The number of its chunk.
    pub index: Option<i64>,
    /// Whatever else was there, such as a buffer or an event.
    pub operands: Vec<String>,
}

/// Cuts at the commas outside brackets.
pub fn split(mut tokens: &[Token]) -> Vec<&[Token]> {
    let mut parts = Vec::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if token.is(',') || token.is(';') {
            parts.push(&tokens[..at]);
            tokens = &tokens[at + 1..];
            at = 0;
        } else {
            at += closing(&tokens[at..]).unwrap_or(0) + 1;
        }
    }
    parts.push(tokens);
    parts.retain(|part| !part.is_empty());
    parts
}

fn number<T: TryFrom<i64> + Into<i64> + Copy>(tokens: &[Token], range: RangeInclusive<T>) -> Parsed<T> {
    let least = (*range.start()).into();
    let most = (*range.end()).into();
    let value = Variables::default().evaluate(tokens).filter(|value| (least..=most).contains(value));
    let mistake = || Mistake::OutOfRange { text: spelled(tokens), least, most }.at(tokens[0].line);
    value.and_then(|value| T::try_from(value).ok()).ok_or_else(mistake)
}

pub fn length(tokens: &[Token]) -> Parsed<u32> {
    let digits = match tokens {
        [digits @ .., unit] if unit.is_word(&UNIT_WORDS) && !digits.is_empty() => digits,
        _ => tokens,
    };
    number(digits, limits::UNITS).map_err(|error| Mistake::Length { text: spelled(tokens) }.at(error.line))
}

/// What follows one of these words, and its `=` or `:`.
fn value_of<'a>(tokens: &'a [Token], words: &[&str]) -> Option<&'a [Token]> {
    let (_, rest) = tokens.split_first().filter(|(first, _)| first.is_word(words))?;
    let value = if rest.first()?.is('=') || rest[0].is(':') { &rest[1..] } else { rest };
    (!value.is_empty()).then_some(value)
}

/// "GPU 1", "gpu=1" or "GPU1".
pub fn gpu(tokens: &[Token]) -> Option<Parsed<u32>> {
    let tokens = value_of(tokens, &["on", "to", "from"]).unwrap_or(tokens);
    if let Some(value @ [digits]) = value_of(tokens, &["gpu", "device", "dev"]) {
        return (digits.kind == Kind::Number).then(|| number(value, limits::GPU));
    }
    let [only] = tokens else { return None };
    let word = only.text.to_lowercase();
    let digits = word.strip_prefix("gpu").or_else(|| word.strip_prefix("device"))?;
    digits.parse::<u32>().ok()?;
    Some(number(&[Token { kind: Kind::Number, text: digits.into(), ..only.clone() }], limits::GPU))
}

pub fn says_first(tokens: &[Token]) -> bool {
    matches!(tokens, [.., verb, first] if verb.is_word(&["issued", "issue", "launched"]) && first.is_word(&["first"]))
}

impl Arguments {
    /// Brackets that stand apart from the name may hold a remark, which is passed over.
    pub fn read(
        &mut self,
        inside: &[Token],
        apart: bool,
        variables: &Variables,
        streams: &Streams,
    ) -> Parsed<()> {
        let parts = split(inside);
        for (place, part) in parts.iter().enumerate() {
            if self.read_detail(part)? {
                continue;
            }
            let is_bare_count = matches!(part, [only] if is_count(&only.text));
            let value = variables.evaluate(part).filter(|_| !is_bare_count);
            let assigned = value_of(part, &["stream", "s"]).filter(|_| part[1].is('=') || part[1].is(':'));
            let placed = value_of(part, &["in", "on"]).and_then(|name| StreamName::whole(name, variables));
            let known =
                || Some(StreamName::any(part, variables)).filter(|name| place > 0 && streams.knows(name));
            let stream = assigned.map(|name| StreamName::any(name, variables));
            match (stream.or(placed).or_else(|| StreamName::whole(part, variables)), value) {
                (Some(stream), _) => self.stream = Some(stream),
                (None, Some(index)) if place == 0 => self.index = Some(index),
                (None, Some(stream)) if parts.len() == 2 && self.index.is_some() => {
                    self.stream = Some(StreamName::numbered(stream));
                }
                (None, None) if known().is_some() => self.stream = known(),
                (None, None) if matches!(part, [array, open, ..] if array.is_word(&["s", "stream", "streams"]) && open.is('[')) =>
                {
                    return Err(Mistake::Expression(spelled(part)).at(part[0].line));
                }
                _ if apart && part.len() > 1 => {}
                _ => self.operands.push(spelled(part)),
            }
        }
        Ok(())
    }

    /// Says whether the part was a detail.
    fn read_detail(&mut self, part: &[Token]) -> Parsed<bool> {
        let details = &mut self.details;
        let stated_length =
            value_of(part, &LENGTH_WORDS).filter(|value| value.iter().any(|it| it.kind == Kind::Number));
        match part {
            _ if says_first(part) => self.issued_first = true,
            _ if let Some(value) = stated_length => details.units = Some(length(value)?),
            _ if let Some(gpu) = gpu(part) => details.gpus.push(gpu?),
            [.., digits, unit] if digits.kind == Kind::Number && unit.is_word(&UNIT_WORDS) => {
                details.units = Some(length(part)?);
            }
            [.., digits, sign] if digits.kind == Kind::Number && sign.is('%') => {
                details.share = Some(number(std::slice::from_ref(digits), limits::SHARE)?);
            }
            [word, ..] if word.is_word(&["full", "whole", "large", "big"]) => details.share = Some(100),
            [word, ..] | [_, word, ..] if word.is_word(&["half", "½"]) => details.share = Some(50),
            [word, ..] | [_, word, ..] if word.is_word(&["quarter", "¼"]) => details.share = Some(25),
            [word, ..] if word.is_word(&["fills"]) => details.share = Some(100),
            [word] if word.is_word(&["pageable", "paged"]) => details.pageable = true,
            [word] if word.is_word(&["blocking", "synchronous", "sync"]) => self.blocking = true,
            [word]
                if word.is_word(&["pinned", "async", "asynchronous", "small"]) || word.kind == Kind::Dots => {
            }
            [word] if word.is_word(&["kernel"]) => self.verb = Some(Verb::Kernel),
            [word] if word.kind == Kind::Word => match vocabulary::verb(&word.text) {
                Some(verb @ (Verb::Copy(Some(_)) | Verb::Memset | Verb::Callback)) => self.verb = Some(verb),
                _ => return Ok(false),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// Reads "priority -1, non-blocking, GPU 1". Anything else is a remark.
pub fn traits(inside: &[Token]) -> Parsed<Traits> {
    let mut traits = Traits::default();
    for part in split(inside) {
        let words = spelled(part).to_lowercase().replace([' ', '-', '_'], "");
        match words.trim_start_matches("cudastream").trim_end_matches("stream") {
            "nonblocking" => traits.kind = Some(StreamKind::NonBlocking),
            "perthread" => traits.kind = Some(StreamKind::PerThread),
            "default" | "legacy" | "null" => traits.kind = Some(StreamKind::Default),
            "high" | "highpriority" | "priorityhigh" | "urgent" => traits.priority = Some(HIGH_PRIORITY),
            "low" | "lowpriority" | "prioritylow" => traits.priority = Some(0),
            _ if let Some(value) = value_of(part, &["priority", "prio"]) => {
                traits.priority = Some(number(value, limits::PRIORITY)?);
            }
            _ => traits.gpu = gpu(part).transpose()?.or(traits.gpu),
        }
    }
    Ok(traits)
}
