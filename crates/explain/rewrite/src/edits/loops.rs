//! Reading, splitting and joining loops.

use crate::api::{self, Verb};
use crate::patch::{Patch, lifted};
use crate::site::Site;
use crate::style;
use streamlanes_syntax::{Form, Node};

/// `for (int counter = 0; counter < bound; counter++)`.
pub struct Counting<'a> {
    pub counter: &'a str,
    pub bound: Node<'a>,
}

impl<'a> Counting<'a> {
    pub fn of(round: Node<'a>) -> Option<Self> {
        let [start, test, step, _] = round.children().collect::<Vec<_>>()[..] else { return None };
        let counter = test.child(0)?;
        let bound = test.child(1)?;
        let counts = start.children().last()?.text() == "0"
            && start.mentions(counter.variable()?)
            && test.form() == Form::Binary("<")
            && step.form() == Form::Unary("++");
        counts.then_some(Self { counter: counter.text(), bound })
    }
}

/// The nearest loop around a call, in its own function or a caller's.
pub fn innermost<'a>(site: &Site<'a>) -> Option<Node<'a>> {
    site.0.iter().find_map(|call| call.loops().next())
}

/// The text before its body.
pub fn header(round: Node<'_>) -> Option<&str> {
    round.file_text().get(round.bytes().start..round.children().last()?.previous_end())
}

pub fn statements(round: Node<'_>) -> Vec<Node<'_>> {
    match round.children().last() {
        Some(block) if block.form() == Form::Block => block.children().collect(),
        only => Vec::from_iter(only),
    }
}

pub fn declarators(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    statement
        .children()
        .filter(move |it| statement.form() == Form::Statement && matches!(it.form(), Form::Declarator(_)))
}

pub fn is_declaration(statement: Node) -> bool {
    declarators(statement).next().is_some()
}

/// The declarations among `earlier` that `users` need, and those that these need.
pub fn needed_declarations<'a>(earlier: &[Node<'a>], users: &[Node<'a>]) -> Vec<Node<'a>> {
    let mut needed: Vec<Node> = Vec::new();
    for &statement in earlier.iter().rev() {
        let is_used = |id| users.iter().chain(&needed).any(|user| user.mentions(id));
        if declarators(statement).filter_map(Node::variable).any(is_used) {
            needed.insert(0, statement);
        }
    }
    needed
}

/// A loop of one statement, with the declarations that it needs.
pub fn repeated(header: &str, declarations: &[Node], statement: &str) -> String {
    let Some(&first) = declarations.first() else { return format!("{header} {statement}") };
    let body: String = declarations.iter().map(|&it| lifted(it) + "\n").collect();
    format!("{header} {{\n{}}}", style::indented(&(body + statement), style::indent_step(first)))
}

/// Has the host wait for the GPU after a loop, unless its next calls do that.
pub fn wait_after(patch: &mut Patch, round: Node) {
    let is_plain_call =
        |it: &Node| it.descendants().any(|call| api::is_runtime_call(call) && !api::is_blocking(call));
    if !round.following().take_while(is_plain_call).any(|it| Verb::Synchronize.is_in(it)) {
        let code = patch.call(round, "cudaDeviceSynchronize()");
        patch.after(round, &code);
    }
}

/// Ends a `for` loop before each of these statements, and begins it again there.
pub fn split(patch: &mut Patch, round: Node, cuts: &[Node]) -> Option<()> {
    let block = round.children().last()?;
    let all = statements(round);
    let has_jump = block.descendants().any(|it| it.form() == Form::Jump && it.loops().next() == Some(round));
    if cuts.is_empty()
        || has_jump
        || round.parent()?.form() != Form::Block
        || !header(round)?.starts_with("for")
    {
        return None;
    }
    let indent = style::indent(round);
    let step = style::indent_step(cuts[0]);
    let opening = style::outdented(round.file_text().get(round.bytes().start..=block.bytes().start)?, indent);
    let mut start = 0;
    for part in all.chunk_by(|_, next| !cuts.contains(next)) {
        let repeated: String = needed_declarations(&all[..start], part)
            .iter()
            .map(|&it| style::indented(&lifted(it), step))
            .collect();
        if start > 0 {
            patch.before_with_indent(part[0], &format!("}}\n{opening}\n{repeated}"), indent);
        }
        start += part.len();
    }
    Some(())
}

/// Moves the bodies of the later loops, which have the same header, to the end of the first.
pub fn join(patch: &mut Patch, rounds: &[Node]) -> Option<()> {
    let [first, later @ ..] = rounds else { return None };
    let own = statements(*first);
    let mut declared: Vec<&str> = own.iter().filter(|&&it| is_declaration(it)).map(|it| it.text()).collect();
    let mut moved = Vec::new();
    for statement in later.iter().flat_map(|&round| statements(round)).filter(|it| it.is_verbatim()) {
        if !declared.contains(&statement.text()) {
            let comments =
                statement.file_text().get(style::introduction(statement)..style::line_start(statement))?;
            moved.extend(comments.lines().map(|line| line.trim().to_owned()).chain([lifted(statement)]));
        }
        declared.extend(is_declaration(statement).then(|| statement.text()));
    }
    patch.after(*own.last()?, &moved.join("\n"));
    later.iter().for_each(|&round| patch.remove(round));
    (!moved.is_empty()).then_some(())
}
