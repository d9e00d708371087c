//! One operation as it is written: a name of one or more words, then its brackets and its length.

use super::{
    Mistake, Parsed,
    arguments::{self, Arguments, UNIT_WORDS},
    expression::Variables,
    streams::{StreamName, Streams},
    tokens::{Kind, Token, closing, rest_of_line, spelled},
    vocabulary::{self, Verb, Way},
};

/// A keyword has at most this many words, as "wait for event" has.
const KEYWORD_WORDS: usize = 3;
const PLACE_WORDS: [&str; 3] = ["in", "on", "into"];

pub struct Phrase {
    pub verb: Verb,
    /// The name without its brackets. For a keyword, it is what the keyword is about.
    pub stem: String,
    pub arguments: Arguments,
    /// "in s1" also places the operations listed before this one.
    pub places_list: bool,
    /// How many tokens it took.
    pub length: usize,
}

pub struct Context<'a> {
    pub variables: &'a Variables,
    pub streams: &'a Streams,
    /// It is in a stream's row whose operations have commas or arrows between them.
    pub in_list: bool,
}

impl Phrase {
    pub fn name(&self) -> String {
        let index = self.arguments.index.map(|index| index.to_string());
        let inside: Vec<String> = index.into_iter().chain(self.arguments.operands.iter().cloned()).collect();
        match (self.stem.is_empty(), inside.is_empty()) {
            (_, true) => self.stem.clone(),
            // The flags of a wait are no part of its event's name.
            (true, _) => inside[0].clone(),
            (false, _) => format!("{}({})", self.stem, inside.join(", ")),
        }
    }
}

pub fn read(tokens: &[Token], context: &Context) -> Parsed<Phrase> {
    let tokens = rest_of_line(tokens);
    let first = &tokens[0];
    let is_word = |token: &&Token| matches!(token.kind, Kind::Word | Kind::Number) && !token.separates();
    let words = &tokens[..tokens.iter().take_while(is_word).count()];
    let mut phrase = Phrase {
        verb: Verb::Kernel,
        stem: String::new(),
        arguments: Arguments::default(),
        places_list: false,
        length: 1,
    };
    let keyword = (1..=words.len().min(KEYWORD_WORDS))
        .rev()
        .find_map(|count| Some((vocabulary::keyword(&spelled(&words[..count]))?, count)));
    match (first.kind, keyword) {
        (Kind::Quoted, _) => phrase.stem.clone_from(&first.text),
        (Kind::Word, Some((verb @ (Verb::Callback | Verb::HostWork), count))) => {
            phrase.verb = verb;
            phrase.length = count;
            phrase.stem = spelled(&words[..count]);
        }
        (Kind::Word, Some((verb, count))) => {
            phrase.verb = verb;
            phrase.length = count;
            read_object(&mut phrase, tokens, context);
        }
        (Kind::Word, None) => read_name(&mut phrase, tokens, words, context)?,
        _ => return Err(Mistake::Unexpected(first.text.clone()).at(first.line)),
    }
    while read_suffix(&mut phrase, tokens, context)? {}
    if matches!(phrase.verb, Verb::Kernel | Verb::Copy(None))
        && (first.kind == Kind::Quoted || !vocabulary::looks_like_kernel(&first.text))
    {
        phrase.verb = phrase.arguments.verb.unwrap_or(phrase.verb);
    }
    Ok(phrase)
}

/// The event or the stream after "record", "wait for" or "sync".
fn read_object(phrase: &mut Phrase, tokens: &[Token], context: &Context) {
    let is_filler = |token: &&Token| token.is_word(&["for", "on", "with", "the"]);
    let start = phrase.length + tokens[phrase.length..].iter().take_while(is_filler).count();
    let rest = &tokens[start..];
    let is_about_event = matches!(phrase.verb, Verb::Record | Verb::Wait | Verb::Synchronize);
    if let Some((stream, length)) = StreamName::leading(rest, context.variables) {
        match phrase.verb {
            Verb::Wait => phrase.stem = spelled(&rest[..length]),
            _ => phrase.arguments.stream = Some(stream),
        }
        phrase.length = start + length;
    } else if let Some(name) = rest.first().filter(|_| is_about_event) {
        // In "K1 sync K2", the second kernel is the next operation.
        let is_next = phrase.verb != Verb::Wait
            && (vocabulary::looks_like_kernel(&name.text) || vocabulary::verb(&name.text).is_some());
        let is_name = matches!(name.kind, Kind::Word | Kind::Number)
            && !name.separates()
            && !name.is_word(&PLACE_WORDS);
        if name.kind == Kind::Quoted || is_name && !is_next {
            let number = rest.get(1).filter(|number| number.kind == Kind::Number);
            let length = 1 + usize::from(number.is_some());
            phrase.stem = spelled(&rest[..length]);
            phrase.length = start + length;
        }
    }
}

/// Decides how many words make the name, as in "H2D a", "Kernel 2" and "copy b to the GPU".
fn read_name(phrase: &mut Phrase, tokens: &[Token], words: &[Token], context: &Context) -> Parsed<()> {
    let ends_name = |at: usize| {
        let next = tokens.get(at + 1);
        let is_length =
            words[at].kind == Kind::Number && next.is_some_and(|it| it.is_word(&UNIT_WORDS) || it.is('%'));
        let is_place = words[at].is_word(&PLACE_WORDS)
            && StreamName::leading(&tokens[at + 1..], context.variables).is_some();
        is_length || is_place || StreamName::leading(&tokens[at..], context.variables).is_some()
    };
    let words = &words[..(1..words.len()).find(|at| ends_name(*at)).unwrap_or(words.len())];
    let head = vocabulary::verb(&words[0].text);
    let is_operation =
        |word: &Token| vocabulary::verb(&word.text).is_some() || vocabulary::looks_like_kernel(&word.text);
    let is_plain = |word: &Token| word.kind == Kind::Word && vocabulary::is_plain(&word.text);
    let is_lone_pair = words.len() == 2;
    phrase.verb = head.unwrap_or(Verb::Kernel);
    phrase.length = match (head, words) {
        (_, [_]) => 1,
        (Some(Verb::Copy(None)), [_, rest @ ..]) => {
            let (way, count) = stated_way(rest);
            phrase.verb = Verb::Copy(way);
            1 + count
        }
        (None, [verb, rest @ ..]) if verb.is_word(&["send", "move"]) && stated_way(rest).0.is_some() => {
            let (way, count) = stated_way(rest);
            phrase.verb = Verb::Copy(way);
            1 + count
        }
        (Some(Verb::Copy(_)), [_, noun, rest @ ..])
            if vocabulary::verb(&noun.text) == Some(Verb::Copy(None)) =>
        {
            2 + usize::from(matches!(rest, [operand] if !is_operation(operand)))
        }
        (_, [_, next, ..]) if next.kind == Kind::Number => 2,
        (None, [verb, next, rest @ ..]) if verb.is_word(&["kernel", "launch", "run", "execute"]) => {
            let is_same = next.is_word(&["kernel"]) && verb.is_word(&["kernel"]);
            let takes = vocabulary::verb(&next.text).is_none() && !is_same;
            1 + usize::from(takes) + usize::from(takes && next.is_word(&["kernel"]) && rest.len() == 1)
        }
        (Some(_), [_, next, ..]) if !is_operation(next) => {
            let mut letters = next.text.trim_end_matches(|c: char| c.is_ascii_digit()).chars();
            let is_letter = letters.next().is_some_and(char::is_lowercase) && letters.next().is_none();
            1 + usize::from(is_lone_pair || is_letter)
        }
        (None, [one, other, ..]) if is_plain(one) && is_plain(other) => {
            if !(context.in_list && words.len() <= KEYWORD_WORDS
                || is_lone_pair && other.is_word(&["kernel"]))
            {
                return Err(Mistake::Sentence(spelled(words)).at(one.line));
            }
            words.len()
        }
        _ => 1,
    };
    let name = &tokens[..phrase.length];
    phrase.stem = spelled(name);
    // "K_i" and "H2D i" are numbered by the loop.
    let letter =
        phrase.stem.rsplit_once(['_', ' ']).filter(|(_, letter)| !super::expression::is_count(letter));
    if let Some((stem, index)) =
        letter.and_then(|(stem, letter)| Some((stem, context.variables.get(letter)?)))
    {
        phrase.arguments.index = Some(index);
        phrase.stem = stem.into();
    }
    Ok(())
}

/// The way that the words after "copy" give, and how many of them belong to the copy.
fn stated_way(words: &[Token]) -> (Option<Way>, usize) {
    let mut count = 0;
    let mut way = None;
    for (at, word) in words.iter().enumerate() {
        let towards = words[..at].iter().rev().find(|before| !before.is_word(&["the"]));
        let is_target = towards
            .and_then(|it| it.is_word(&["to", "from", "onto", "into"]).then(|| !it.is_word(&["from"])));
        match (vocabulary::verb(&word.text), is_target.zip(vocabulary::is_host(&word.text))) {
            (_, Some((is_target, is_host))) => {
                way = Some(if is_target == is_host { Way::Download } else { Way::Upload })
            }
            (Some(Verb::Copy(Some(stated))), _) if way.is_none() => way = Some(stated),
            _ if word.is_word(&["async"]) => {}
            (Some(_), _) => break,
            _ if vocabulary::looks_like_kernel(&word.text) => break,
            _ if word.is_word(&["in", "up"]) => way = way.or(Some(Way::Upload)),
            _ if word.is_word(&["out", "back", "down"]) => way = Some(Way::Download),
            _ => {}
        }
        count = at + 1;
    }
    (way, count)
}

/// Reads one pair of brackets, a length or a place, and says whether there was one.
fn read_suffix(phrase: &mut Phrase, tokens: &[Token], context: &Context) -> Parsed<bool> {
    let rest = &tokens[phrase.length..];
    let arguments = &mut phrase.arguments;
    let with_unit =
        |at: usize| at + 1 + usize::from(rest.get(at + 1).is_some_and(|unit| unit.is_word(&UNIT_WORDS)));
    let is_number = |token: &Token| token.kind == Kind::Number;
    phrase.length += match rest {
        [open, ..] if open.is('(') || open.is('[') => {
            let sign = if open.is('(') { '(' } else { '[' };
            let end = closing(rest).ok_or(Mistake::Unclosed(sign).at(open.line))?;
            let inside = &rest[1..end];
            // "[H2D] [K]" is a row of boxes.
            if open.is('[') && open.spaced && inside.first().is_some_and(|first| first.kind == Kind::Word) {
                return Ok(false);
            }
            arguments.read(inside, open.spaced, context.variables, context.streams)?;
            end + 1
        }
        [open, digits, ..] if open.is('{') && is_number(digits) => {
            let end = closing(rest).ok_or(Mistake::Unclosed('{').at(open.line))?;
            arguments.details.units = Some(arguments::length(&rest[1..end])?);
            end + 1
        }
        [sign, digits, ..] if (sign.is('*') || sign.is('=') || sign.is(':')) && is_number(digits) => {
            arguments.details.units = Some(arguments::length(&rest[1..with_unit(1)])?);
            with_unit(1)
        }
        [digits, unit, ..] if is_number(digits) && (unit.is_word(&UNIT_WORDS) || unit.is('%')) => {
            arguments.read(&rest[..2], true, context.variables, context.streams)?;
            2
        }
        [dash, digits, ..] if dash.is('-') && !dash.spaced && !digits.spaced && is_number(digits) => {
            phrase.stem += &spelled(&rest[..2]);
            2
        }
        [place, name @ ..] if place.is_word(&PLACE_WORDS) || place.is('@') => {
            let named = StreamName::leading(name, context.variables);
            let any = || name.first().map(|_| (StreamName::any(&name[..1], context.variables), 1));
            let Some((stream, length)) = named.or_else(any) else { return Ok(false) };
            arguments.stream = Some(stream);
            phrase.places_list = true;
            1 + length
        }
        // "K1 s1", unless that is the label of the next row.
        _ => match StreamName::leading(rest, context.variables).filter(|_| !context.in_list) {
            Some((stream, length)) if !rest.get(length).is_some_and(|next| next.is(':')) => {
                arguments.stream = Some(stream);
                length
            }
            _ => return Ok(false),
        },
    };
    Ok(true)
}
