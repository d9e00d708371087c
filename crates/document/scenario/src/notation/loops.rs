//! The head and the body of a loop, in the forms of pseudocode, C and Python.

use super::{
    MOST_OPERATIONS, Mistake, Parsed,
    arguments::split,
    expression::{Variables, is_count},
    streams::StreamName,
    tokens::{Kind, Token, closing, rest_of_line},
};

const STARTS: [&str; 5] = ["for", "forall", "foreach", "∀", "repeat"];
const FILLERS: [&str; 12] = [
    "all", "each", "every", "the", "chunk", "chunks", "stream", "streams", "part", "slice", "int", "parallel",
];
/// In tokens.
const LONGEST_HEAD: usize = 40;
const ENDS: [&str; 4] = ["end", "endfor", "done", "od"];

pub struct Loop<'a> {
    pub letter: String,
    pub values: Vec<i64>,
    /// Its rounds take these in turn. If there are none, each has its own.
    pub streams: Vec<StreamName>,
    pub body: &'a [Token],
    /// How many tokens it took.
    pub length: usize,
}

pub fn starts(token: &Token) -> bool {
    token.is_word(&STARTS)
}

pub fn ends(token: &Token) -> bool {
    token.is_word(&ENDS)
}

pub fn read<'a>(tokens: &'a [Token], variables: &Variables) -> Parsed<Loop<'a>> {
    let line = rest_of_line(tokens);
    let unreadable = || Mistake::Loop.at(tokens[0].line);
    let mut head_end = head_length(line);
    let mut counted = rounds(&line[1..head_end], variables);
    // "for all i H2D(i)" has nothing between its head and its body.
    let is_unmarked = head_end == line.len();
    head_end = if counted.is_none() && is_unmarked { head_end.min(LONGEST_HEAD) } else { head_end };
    while counted.is_none() && is_unmarked && head_end > 2 {
        head_end -= 1;
        let starts_body =
            line[head_end].kind == Kind::Word && !line[head_end].is_word(&["to", "in", "from", "step"]);
        counted = rounds(&line[1..head_end], variables).filter(|_| starts_body);
    }
    let (letter, values, streams) = counted.ok_or_else(unreadable)?;
    if values.len() > MOST_OPERATIONS {
        return Err(Mistake::TooManyOperations.at(tokens[0].line));
    }
    let is_opener = |token: &&Token| token.is(':') || token.is_word(&["do"]);
    let start = head_end + line[head_end..].iter().take_while(is_opener).count();
    let (body, length) = body(tokens, start)?;
    if body.iter().all(|token| token.kind == Kind::Break) {
        return Err(Mistake::EmptyLoop.at(tokens[0].line));
    }
    Ok(Loop { letter, values, streams, body, length })
}

fn head_length(line: &[Token]) -> usize {
    let mut at = 1;
    while line.get(at).is_some_and(|token| !token.is(':') && !token.is('{') && !token.is_word(&["do"])) {
        at += closing(&line[at..]).unwrap_or(0) + 1;
    }
    at
}

/// The body that starts at `start`, and where the whole loop ends.
fn body(tokens: &[Token], start: usize) -> Parsed<(&[Token], usize)> {
    let is_below = tokens.get(start).is_some_and(|token| token.kind == Kind::Break);
    let start = start + usize::from(is_below);
    let rest = &tokens[start..];
    let Some(first) = rest.first() else { return Ok((rest, start)) };
    if first.is('{') {
        let end = closing(rest).ok_or(Mistake::Unclosed('{').at(first.line))?;
        return Ok((&rest[1..end], start + end + 1));
    }
    let length = if !is_below {
        let line = rest_of_line(rest);
        line.iter().skip(1).position(starts).map_or(line.len(), |next| next + 1)
    } else if first.indent > tokens[0].indent {
        rest.iter().take_while(|token| token.indent > tokens[0].indent).count()
    } else {
        // Pasting from a slide loses the indentation.
        rest.iter().take_while(|token| !starts(token) && !ends(token)).count()
    };
    Ok((&rest[..length], start + length))
}

/// The letter, its values and the streams to take turns at.
fn rounds(head: &[Token], variables: &Variables) -> Option<(String, Vec<i64>, Vec<StreamName>)> {
    let (head, streams) = match head.iter().position(|token| token.is_word(&["over", "across", "using"])) {
        Some(at) => (&head[..at], streams_named(&head[at + 1..], variables)?),
        None => (head, Vec::new()),
    };
    let head = if let [head @ .., comma] = head
        && comma.is(',')
    {
        head
    } else {
        head
    };
    let bracketed = closing(head).is_some_and(|end| end + 1 == head.len());
    let head = if bracketed { &head[1..head.len() - 1] } else { head };
    let head = &head[head.iter().take_while(|token| token.is_word(&FILLERS)).count()..];
    let is_letter =
        |token: &Token| token.kind == Kind::Word && !is_count(&token.text) && token.text.len() <= 5;
    let (letter, range) = match head {
        [letter, range @ ..] if is_letter(letter) => (letter.text.as_str(), range),
        _ => ("i", head),
    };
    let values = match range {
        [] => (0..variables.count()).take(MOST_OPERATIONS + 1).collect(),
        _ if range.iter().any(|token| token.is(';')) => as_in_c(letter, range, variables)?,
        _ => listed(range, variables)?,
    };
    Some((letter.into(), values, streams))
}

/// "s1, s2" or "3 streams".
fn streams_named(tokens: &[Token], variables: &Variables) -> Option<Vec<StreamName>> {
    if let [count @ .., noun] = tokens
        && noun.is_word(&["stream", "streams"])
        && let Some(count) = variables.evaluate(count)
    {
        return (count > 0).then(|| (0..count).take(MOST_OPERATIONS).map(StreamName::numbered).collect());
    }
    Some(split(tokens).into_iter().map(|name| StreamName::any(name, variables)).collect())
}

/// `= 0; i + 2 < n; i += 2`
fn as_in_c(letter: &str, range: &[Token], variables: &Variables) -> Option<Vec<i64>> {
    let [[_, start @ ..], condition, advance] = split(range)[..] else { return None };
    let comparison = condition.iter().position(|token| token.is('<') || token.is('≤'))?;
    let has_equals = condition.get(comparison + 1)?.is('=');
    let is_inclusive = has_equals || condition[comparison].is('≤');
    let left = &condition[..comparison];
    let right = &condition[comparison + 1 + usize::from(has_equals)..];
    let mut inner = variables.clone();
    let mut values = Vec::new();
    let mut value = variables.evaluate(start)?;
    while values.len() <= MOST_OPERATIONS {
        inner.set(letter, value);
        if inner.evaluate(left)? >= inner.evaluate(right)?.checked_add(is_inclusive.into())? {
            break;
        }
        values.push(value);
        value = match advance {
            [_, plus, equals, step @ ..] if plus.is('+') && equals.is('=') => {
                value.checked_add(inner.evaluate(step)?)?
            }
            [_, equals, next @ ..] if equals.is('=') => inner.evaluate(next)?,
            [_, plus, _] if plus.is('+') => value.checked_add(1)?,
            _ => return None,
        };
    }
    Some(values)
}

/// `in 0..3`, `= 1 to n step 2`, `in range(4)`, `< 6`, `= 0, 2, ...` or `6 chunks`.
fn listed(range: &[Token], variables: &Variables) -> Option<Vec<i64>> {
    let is_opener = |token: &&Token| {
        token.is('=') || token.is('∈') || token.is('<') || token.is_word(&["in", "from", "of"])
    };
    let range = &range[range.iter().take_while(is_opener).count()..];
    let through = |from: i64, to: i64, step: i64| {
        let step = usize::try_from(step).ok().filter(|step| *step > 0)?;
        Some((from..=to).step_by(step).take(MOST_OPERATIONS + 1).collect())
    };
    let value = |tokens: &[Token]| variables.evaluate(tokens);
    let below = |tokens: &[Token]| value(tokens)?.checked_sub(1);
    match range {
        [noun] if noun.is_word(&FILLERS) => return through(0, variables.count() - 1, 1),
        [name, _, inside @ .., _] if name.is_word(&["range"]) => {
            return match split(inside)[..] {
                [to] => through(0, below(to)?, 1),
                [from, to] => through(value(from)?, below(to)?, 1),
                [from, to, step] => through(value(from)?, below(to)?, value(step)?),
                _ => None,
            };
        }
        [count @ .., noun] if noun.is_word(&FILLERS) || noun.is_word(&["times"]) => {
            return through(0, below(count)?, 1);
        }
        [open, inside @ .., close] if open.is('[') && close.is(']') => return listed(inside, variables),
        _ => {}
    }
    let (range, step) = match range.iter().position(|token| token.is_word(&["step", "by"])) {
        Some(at) => (&range[..at], Some(value(&range[at + 1..])?)),
        None => (range, None),
    };
    let Some(at) = range.iter().position(|token| token.kind == Kind::Dots || token.is_word(&["to"])) else {
        let values: Vec<i64> = split(range).into_iter().map(value).collect::<Option<_>>()?;
        return if let [count] = values[..] {
            through(0, count.checked_sub(1)?, 1)
        } else {
            Some(values).filter(|values| !values.is_empty())
        };
    };
    let firsts: Vec<i64> = split(&range[..at]).into_iter().map(value).collect::<Option<_>>()?;
    let from = *firsts.first()?;
    let to = match split(&range[at + 1..])[..] {
        [] => variables.count() - 1,
        [[sign, end @ ..]] if sign.is('<') => below(end)?,
        // From 0 "to n" is always meant as n chunks.
        [end @ [count]] if from == 0 && is_count(&count.text) => below(end)?,
        [end] => value(end)?,
        _ => return None,
    };
    through(from, to, step.or_else(|| firsts.get(1)?.checked_sub(from)).unwrap_or(1))
}
