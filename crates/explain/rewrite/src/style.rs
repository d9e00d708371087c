//! How the user writes: indents, names, and the macro that checks each call.

use crate::api::{self, Verb};
use streamlanes_syntax::{Form, Node};

pub fn line_start(node: Node) -> usize {
    let before = &node.file_text()[..node.bytes().start];
    let mark = before.len() - before.trim_start_matches('\u{feff}').len();
    before.rfind('\n').map_or(mark, |at| at + 1)
}

pub fn rest_of_line(node: Node<'_>) -> &str {
    node.file_text()[node.bytes().end..].lines().next().unwrap_or_default()
}

pub fn next_line(node: Node) -> usize {
    let text = node.file_text();
    let end = node.bytes().end;
    text[end..].find('\n').map_or(text.len(), |at| end + at + 1)
}

/// Where the comments and pragmas straight above a node begin, or else its line.
pub fn introduction(node: Node) -> usize {
    let start = line_start(node);
    let gap = node.file_text().get(node.previous_end()..start).unwrap_or_default();
    let introduces = |line: &&str| line.trim_start().starts_with("//");
    let comments = gap.split_inclusive('\n').skip(1).collect::<Vec<_>>();
    let start = start - comments.into_iter().rev().take_while(introduces).map(str::len).sum::<usize>();
    let directives = &node.syntax.files[node.file()].directives;
    let pragma = directives.iter().find(|it| {
        it.bytes.end == node.previous_end() && it.words.first().is_some_and(|word| word == "pragma")
    });
    let pragma = pragma.filter(|_| node.form().is_statement());
    pragma.map_or(start, |it| node.file_text()[..it.bytes.start].rfind('\n').map_or(0, |at| at + 1))
}

/// That of the line on which it starts.
pub fn indent(node: Node<'_>) -> &str {
    let line = &node.file_text()[line_start(node)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// What one level of indentation adds.
pub fn indent_step(node: Node<'_>) -> &str {
    let step = |block| {
        let inner = indent(Node::child(block, 0)?).strip_prefix(indent(block));
        inner.filter(|step| block.form() == Form::Block && !step.is_empty())
    };
    node.ancestors().find_map(step).unwrap_or("    ")
}

pub fn outdented(code: &str, indent: &str) -> String {
    code.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

pub fn indented(code: &str, step: &str) -> String {
    let line = |line: &str| if line.is_empty() { "\n".into() } else { format!("{step}{line}\n") };
    code.lines().map(line).collect()
}

fn in_file(place: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    place.syntax.nodes().filter(move |node| node.file() == place.file())
}

/// Whether the runtime is declared there, as `nvcc` sees to in its own files.
pub fn knows_cuda(place: Node) -> bool {
    let name = &place.syntax.files[place.file()].name;
    name.ends_with(".cu") || name.ends_with(".cuh") || in_file(place).any(api::is_runtime_call)
}

/// What stands before and after a call that is a statement, as `CHECK(` and `)` do.
fn wrapper(call: Node<'_>) -> Option<(&str, &str)> {
    let statement = call.statement().filter(|it| it.form() == Form::Statement && call.is_verbatim())?;
    let open = call.file_text().get(statement.bytes().start..call.bytes().start)?;
    let close = call.file_text().get(call.bytes().end..statement.bytes().end)?.trim_end_matches(';');
    let name = open.trim_end().strip_suffix('(').map(str::trim_end);
    let is_name = name.is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == ':'));
    match open {
        "" if close.is_empty() => Some((open, close)),
        _ if !is_name || close.trim() != ")" => None,
        _ if open.contains('\n') || close.contains('\n') => Some((open.trim_end(), ")")),
        _ => Some((open, close)),
    }
}

/// How most calls are wrapped in the function around `place`, or else in those before it.
pub fn checker(place: Node<'_>) -> Option<(&str, &str)> {
    let commonest = |nodes: &mut dyn Iterator<Item = _>| {
        let all: Vec<_> = nodes.filter(|&node| api::is_runtime_call(node)).filter_map(wrapper).collect();
        let count = |one: &(&str, &str)| all.iter().filter(|other| one == *other).count();
        all.iter().copied().max_by_key(|one| (count(one), !one.0.is_empty()))
    };
    // A macro that returns fits only the function that it was written for.
    let returns =
        |call: Node| call.statement().is_some_and(|it| it.descendants().any(|it| it.form() == Form::Return));
    commonest(&mut place.body()?.descendants()).or_else(|| {
        commonest(
            &mut in_file(place).filter(|&it| it.precedes(place) && api::is_runtime_call(it) && !returns(it)),
        )
    })
}

/// The first argument of an allocation: `&h`, with a cast if the user writes one or C needs it.
pub fn address_of(place: Node, pointer: &str) -> String {
    let mut firsts = in_file(place)
        .filter(|&node| Verb::of(node) == Some(Verb::Allocate))
        .filter_map(|call| call.argument(0));
    let cast = firsts.find(|first| first.form() == Form::Cast && first.text().starts_with('('));
    let written =
        cast.and_then(|cast| cast.file_text().get(cast.bytes().start..cast.children().last()?.bytes().start));
    let needed = place.syntax.files[place.file()].name.ends_with(".c").then_some("(void **)");
    let address = pointer.strip_prefix('*').map_or_else(|| format!("&{pointer}"), String::from);
    format!("{}{address}", written.or(needed).unwrap_or_default())
}

/// Two words as one name, joined as most of the program's names are.
pub fn compound(place: Node, first: &str, second: &str) -> String {
    let names = || {
        place
            .syntax
            .variables
            .iter()
            .filter(|it| it.home != streamlanes_syntax::Home::BuiltIn)
            .map(|it| &it.name)
    };
    let is_camel = |name: &&String| name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase);
    if names().filter(is_camel).count() > names().filter(|name| name.contains('_')).count() {
        format!("{first}{}", streamlanes_model::capitalized(second))
    } else {
        format!("{first}_{second}")
    }
}

/// "a", "a and b", or "5 buffers".
pub fn listed(names: &[String], plural: &str) -> String {
    let mut distinct: Vec<&String> = Vec::new();
    for name in names {
        distinct.extend((!distinct.contains(&name)).then_some(name));
    }
    match distinct[..] {
        [only] => only.clone(),
        [first, second] => format!("{first} and {second}"),
        _ => format!("{} {plural}", distinct.len()),
    }
}
