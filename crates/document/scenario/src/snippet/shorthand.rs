//! Writes out what slides abbreviate: `...`, `H2D`, `<<< , , , s >>>` and missing semicolons.

use super::{
    api::{self, Direction, KIND_INDEX, Role},
    items::{Snippet, function_name},
    names,
    tokens::{self, Call, ELLIPSIS, Token, Tokens},
};
use std::{collections::HashSet, ops::Range};

const LOOP: &str = "int i = 0; i < numChunks; i++";

type Edits = Vec<(Range<usize>, String)>;

pub fn written_out(text: &str) -> String {
    let text = edited(text, statement_edits(text, &tokens::read(text)));
    let text = edited(&text, host_function_edits(&text, &tokens::read(&text)).unwrap_or_default());
    let tokens = tokens::read(&text);
    let snippet = Snippet::new(&text, &tokens);
    let mut writer = CallWriter { snippet: &snippet, launched_in: HashSet::new(), edits: Vec::new() };
    tokens::calls(&tokens).for_each(|call| writer.write(&call));
    edited(&text, writer.edits)
}

/// Of edits that overlap, the outer one is made.
fn edited(text: &str, mut edits: Edits) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let mut result = String::new();
    let mut from = 0;
    for (range, replacement) in edits {
        if range.start >= from {
            result.extend([&text[from..range.start], &replacement]);
            from = range.end;
        }
    }
    result + &text[from..]
}

/// Everything but the arguments of calls.
fn statement_edits(text: &str, tokens: &[Token]) -> Edits {
    let mut edits = Edits::new();
    let mut brackets = Vec::new();
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| !token.in_directive) {
        let mut opened = None;
        while let Some(open) = brackets.pop_if(|open| tokens.after(*open) <= index + 1) {
            opened = Some(open);
        }
        let in_block = brackets.last().is_none_or(|open| tokens.text(*open) == "{");
        let before = tokens.text_before(index);
        if token.width > 0 {
            brackets.push(index);
        } else if token.text == ELLIPSIS {
            let keyword = if before == "(" { tokens.text_before(index - 1) } else { "" };
            let from_previous = || tokens[index - 1].range.start..token.range.end;
            edits.extend(match (keyword, before) {
                ("for", _) => Some((token.range.clone(), LOOP.into())),
                ("if", _) => Some((token.range.clone(), "true".into())),
                (_, "=" | ",") if in_block => Some((from_previous(), String::new())),
                (_, "" | ";" | "{" | "}" | ")") if in_block => {
                    Some((token.range.clone(), "/* ... */".into()))
                }
                _ if in_block && token.starts_line => Some((token.range.clone(), "/* ... */".into())),
                _ => None,
            });
        } else if in_block && opened.is_some_and(|open| lacks_semicolon(tokens, open)) {
            edits.push((token.range.clone(), format!("{};", &text[token.range.clone()])));
        }
    }
    // A slide may end before its blocks do.
    let unclosed = tokens.iter().filter(|token| token.text == "{" && token.width == 0);
    edits.extend(unclosed.map(|_| (text.len()..text.len(), "\n}".into())));
    edits
}

/// A host function that nothing calls becomes a block of `main`, with its parameters as variables.
fn host_function_edits(text: &str, tokens: &[Token]) -> Option<Edits> {
    let snippet = Snippet::new(text, tokens);
    let function = snippet.globals().last().filter(|_| snippet.statements.is_empty())?;
    let name = function_name(function).filter(|_| function.text(0) == "void")?;
    let is_special = |token: &Token| ["return", "__global__", "__device__"].contains(&token.text.as_str());
    let body = function.get(function.after(name + 1)).filter(|_| !function.iter().any(is_special))?;
    let mut head = format!("{{ // {}", function.text(name));
    for parameter in function.inside(name + 1).parts(",").into_iter().filter(|it| it.len() > 1) {
        let words = parameter.iter().map(|token| token.text.as_str());
        let words: Vec<_> = words.filter(|word| !["const", "&", "__restrict__"].contains(word)).collect();
        head += &format!("\n    {};", words.join(" ").replace("* ", "*"));
    }
    Some(vec![(function[0].range.start..body.range.end, head + "\n")])
}

/// Whether the `(` at `open` belongs to a call that ends its line, and the next line is another statement.
fn lacks_semicolon(tokens: &[Token], open: usize) -> bool {
    let is_call = tokens.text_before(open) == ">>>"
        || open.checked_sub(1).is_some_and(|name| {
            let starts_statement = tokens[name].starts_line || [";", "{"].contains(&tokens.text_before(name));
            tokens[name].is_name && !api::is_keyword(tokens.text(name)) && starts_statement
        });
    let starts_another = |next: &Token| {
        next.text == "}" || next.starts_line && (next.is_name || next.in_directive || next.text == ELLIPSIS)
    };
    tokens.text(open) == "(" && is_call && tokens.get(tokens.after(open)).is_none_or(starts_another)
}

/// An argument for each parameter, or `None` where the snippet leaves it out.
type Slots = Vec<Option<String>>;

struct CallWriter<'a> {
    snippet: &'a Snippet<'a>,
    /// The streams that have had a kernel so far.
    launched_in: HashSet<Option<String>>,
    edits: Edits,
}

fn is_gap(argument: &[Token]) -> bool {
    argument.iter().all(|token| token.text == ELLIPSIS)
}

fn has_gap(arguments: &[&[Token]]) -> bool {
    arguments.iter().any(|argument| is_gap(argument))
}

fn suggests_stream(argument: &[Token]) -> bool {
    names::suggests_stream(argument.text(0)) && names::number_role(argument.text(0)).is_none()
}

/// A name for a buffer that is left out. Each stream gets its own, or they would seem to race.
fn buffer_name(stem: &str, stream: Option<&str>) -> String {
    let is_plain = |stream: &&str| {
        let name = stream.split('[').next().unwrap_or_default();
        name != "0" && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    format!("{stem}_{}", stream.filter(is_plain).unwrap_or("data"))
}

impl CallWriter<'_> {
    fn write(&mut self, call: &Call) {
        let tokens = self.snippet.tokens;
        if let Some(launch_at) = call.launch_at {
            self.launch(call, launch_at);
        } else if tokens.text(tokens.after(call.open_at)) == "{" || api::is_keyword(call.name) {
            self.definition(call);
        } else if api::is_copy(call.name) {
            self.copy(call);
        } else if has_gap(&call.arguments) {
            self.other_call(call);
        }
    }

    fn replace(&mut self, bracket: usize, arguments: impl IntoIterator<Item = String>) {
        let tokens = self.snippet.tokens;
        let inside = tokens[bracket].range.end..tokens[tokens.after(bracket) - 1].range.start;
        self.edits.push((inside, arguments.into_iter().collect::<Vec<_>>().join(", ")));
    }

    fn spelled(&self, arguments: &[&[Token]]) -> Slots {
        let text = self.snippet.text;
        arguments.iter().map(|it| (!is_gap(it)).then(|| it.spelled(text).into())).collect()
    }

    /// What stands before a gap takes the first places, and what stands after it the last.
    fn aligned(&self, arguments: &[&[Token]], count: usize) -> Slots {
        let mut slots = self.spelled(arguments);
        let gap = slots.iter().position(Option::is_none).unwrap_or(slots.len());
        slots.splice(gap..gap, vec![None; count.saturating_sub(slots.len())]);
        while let Some(spare) = slots.iter().position(Option::is_none).filter(|_| slots.len() > count) {
            slots.remove(spare);
        }
        slots
    }

    fn launch(&mut self, call: &Call, launch_at: usize) {
        let tokens = self.snippet.tokens;
        if launch_at > call.at + 1 && !self.snippet.defines(call.name) {
            // A stand-in takes its types from its arguments.
            self.edits.push((tokens[call.at].range.end..tokens[launch_at].range.start, String::new()));
        }
        let given = &call.configuration;
        let mut slots = self.aligned(given, api::LAUNCH.len());
        if given.len() == 1 && suggests_stream(given[0]) {
            slots.reverse();
        }
        let stream = slots[api::LAUNCH.len() - 1].clone();
        if given.len() < 2 || has_gap(given) {
            let count = slots.iter().rposition(Option::is_some).map_or(0, |last| last + 1).max(2);
            let usual = ["grid", "block", "0", "0"].map(String::from);
            self.replace(
                launch_at,
                slots.into_iter().zip(usual).map(|(slot, it)| slot.unwrap_or(it)).take(count),
            );
        }
        if has_gap(&call.arguments) {
            let arguments: Vec<String> = match self.snippet.kernels.get(call.name) {
                None => self.spelled(&call.arguments).into_iter().flatten().collect(),
                Some(parameters) => {
                    let usual = parameters.iter().map(|parameter| match parameter.element() {
                        Some(_) => buffer_name(&parameter.name, stream.as_deref()),
                        None => parameter.name.clone(),
                    });
                    let slots = self.aligned(&call.arguments, parameters.len());
                    slots.into_iter().zip(usual).map(|(slot, usual)| slot.unwrap_or(usual)).collect()
                }
            };
            self.replace(call.open_at, arguments);
        }
        self.launched_in.insert(stream);
    }

    /// `__global__ void k(...) {` takes any arguments, which a kernel can do only as a template.
    fn definition(&mut self, call: &Call) {
        let tokens = self.snippet.tokens;
        let start = call.at.wrapping_sub(2);
        if tokens.text(start) == "__global__" && has_gap(&call.arguments) {
            let at = tokens[start].range.start;
            self.edits.push((at..at, "template <class... Arguments> ".into()));
            let named = self.spelled(&call.arguments).into_iter().map_while(|parameter| parameter);
            self.replace(call.open_at, named.chain(["Arguments...".into()]));
        }
    }

    fn copy(&mut self, call: &Call) {
        let given = &call.arguments[..];
        let is_async = call.name.ends_with("Async");
        let named = given.iter().enumerate().find_map(|(at, it)| Some((at, Direction::named(it.text(0))?)));
        let has_stream = is_async && given.last().is_some_and(|last| suggests_stream(last));
        let (before, after) = match named {
            Some((at, _)) => (&given[..at], &given[at + 1..]),
            None if given.len() > KIND_INDEX + usize::from(has_stream) && !has_gap(given) => return,
            None if has_stream => given.split_at(given.len() - 1),
            None => (given, &[][..]),
        };
        if let Some((at, direction)) = named.filter(|(at, _)| *at == KIND_INDEX && !has_gap(given)) {
            return self.edits.push((given[at][0].range.clone(), direction.name().into()));
        }
        let stream = self.spelled(after).pop().flatten();
        let mut slots = self.aligned(before, KIND_INDEX).into_iter();
        let [to, from, bytes] = std::array::from_fn(|_| slots.next().flatten());
        // A copy with nothing else to go by brings a kernel its input, or fetches its result.
        let follows_kernel =
            if is_async { self.launched_in.contains(&stream) } else { !self.launched_in.is_empty() };
        let usual = if follows_kernel { Direction::Download } else { Direction::Upload };
        let by_names = || direction_by_names(to.as_deref().unwrap_or(""), from.as_deref().unwrap_or(""));
        let direction = named.map(|(_, direction)| direction).or_else(by_names).unwrap_or(usual);
        let [to_role, from_role, ..] = direction.parameters();
        let arguments = [
            to.unwrap_or_else(|| stand_in(to_role, stream.as_deref())),
            from.unwrap_or_else(|| stand_in(from_role, stream.as_deref())),
            bytes.unwrap_or_else(|| stand_in(Role::Bytes, None)),
            slots.next().flatten().unwrap_or_else(|| direction.name().into()),
        ];
        self.replace(call.open_at, arguments.into_iter().chain(stream));
    }

    fn other_call(&mut self, call: &Call) {
        let roles = api::parameters(call.name);
        let slots = self.aligned(&call.arguments, roles.len());
        let stream = roles.iter().position(|role| *role == Role::Stream).and_then(|at| slots[at].clone());
        let argument = |(index, slot): (usize, Option<String>)| {
            let address = if index == 0 && api::creates(call.name) { "&" } else { "" };
            let usual = roles.get(index).map(|role| match role {
                Role::Stream if index == 0 => "stream".into(),
                _ => stand_in(*role, stream.as_deref()),
            });
            slot.or(usual.map(|usual| format!("{address}{usual}")))
        };
        self.replace(call.open_at, slots.into_iter().enumerate().filter_map(argument));
    }
}

pub fn direction_by_names(to: &str, from: &str) -> Option<Direction> {
    match (names::suggests_device(to), names::suggests_device(from)) {
        (true, true) => Some(Direction::OnDevice),
        (true, false) => Some(Direction::Upload),
        (false, true) => Some(Direction::Download),
        _ if names::suggests_host(from) => Some(Direction::Upload),
        _ => names::suggests_host(to).then_some(Direction::Download),
    }
}

/// What to write for an argument that is left out.
fn stand_in(role: Role, stream: Option<&str>) -> String {
    match role {
        Role::DeviceBuffer | Role::ManagedBuffer => buffer_name("d", stream),
        Role::PinnedBuffer | Role::PageableBuffer => buffer_name("h", stream),
        Role::Bytes => "bytes".into(),
        Role::Event => "event".into(),
        Role::StreamCallback | Role::HostCallback => "callback".into(),
        _ => "0".into(),
    }
}
