//! Changes to the text of nodes, laid out as the code around them is.

use crate::Proposal;
use crate::style::{self, indent, line_start, rest_of_line};
use std::ops::Range;
use streamlanes_model::SourceFile;
use streamlanes_syntax::{Form, Node, Syntax};

pub struct Patch<'a> {
    syntax: &'a Syntax,
    edits: Vec<Edit>,
    /// Those that it has declared.
    names: Vec<String>,
}

#[derive(PartialEq)]
struct Edit {
    file: usize,
    bytes: Range<usize>,
    /// Orders edits at one place: what closes inner statements, then what opens outer ones.
    rank: i32,
    text: String,
}

fn depth(statement: Node) -> i32 {
    2 * statement.ancestors().count() as i32
}

fn starts_line(node: Node) -> bool {
    node.file_text()[line_start(node)..node.bytes().start].trim().is_empty()
}

/// Only a comment, if anything, follows it on its line.
fn ends_line(node: Node) -> bool {
    let rest = rest_of_line(node).trim();
    rest.is_empty()
        || rest.starts_with("//")
        || rest.starts_with("/*") && rest.find("*/") == Some(rest.len() - 2)
}

fn is_in_block(statement: Node) -> bool {
    statement.parent().is_some_and(|parent| parent.form() == Form::Block)
}

/// Each line after a line break, with this indent.
fn on_new_lines(code: &str, indent: &str) -> String {
    code.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("\n{indent}{line}") }).collect()
}

/// `None` if a comment would swallow what follows.
fn on_one_line(code: &str) -> Option<String> {
    (!code.contains("//")).then(|| code.lines().map(str::trim).collect::<Vec<_>>().join(" "))
}

/// The comment at the end of a statement's line, with the blanks before it.
pub fn remark(statement: Node<'_>) -> &str {
    if ends_line(statement) { rest_of_line(statement).trim_end() } else { "" }
}

/// A statement's text with its remark, to be put elsewhere.
pub fn lifted(statement: Node) -> String {
    style::outdented(statement.text(), indent(statement)) + remark(statement)
}

impl<'a> Patch<'a> {
    pub fn new(syntax: &'a Syntax) -> Self {
        Self { syntax, edits: Vec::new(), names: Vec::new() }
    }

    fn push(&mut self, file: usize, bytes: Range<usize>, rank: i32, text: String) {
        let edit = Edit { file, bytes, rank, text };
        if !self.edits.contains(&edit) {
            self.edits.push(edit);
        }
    }

    pub fn splice(&mut self, file: usize, bytes: Range<usize>, text: impl Into<String>) {
        let rank = if bytes.is_empty() { i32::MIN } else { i32::MAX };
        self.push(file, bytes, rank, text.into());
    }

    /// `None` if the node lies in a macro's body, as for the next.
    pub fn replace(&mut self, node: Node, text: impl Into<String>) -> Option<()> {
        node.is_verbatim().then(|| self.splice(node.file(), node.bytes(), text))
    }

    pub fn append(&mut self, node: Node, text: impl Into<String>) -> Option<()> {
        node.is_verbatim().then(|| self.splice(node.file(), node.bytes().end..node.bytes().end, text))
    }

    /// Adds arguments at the end of a call.
    pub fn add_arguments(&mut self, call: Node, text: &str) -> Option<()> {
        match call.arguments().last() {
            _ if !call.is_verbatim() => None,
            Some(&last) => self.append(last, format!(", {text}")),
            None => {
                let closer = call.bytes().end - 1;
                self.splice(call.file(), closer..closer, text);
                Some(())
            }
        }
    }

    /// Puts statements before one, and above the comments and pragmas that introduce it.
    pub fn before(&mut self, statement: Node, code: &str) {
        self.brace(statement);
        self.before_with_indent(statement, code, indent(statement));
    }

    pub fn before_with_indent(&mut self, statement: Node, code: &str, indent: &str) {
        let (at, text) = match (starts_line(statement), on_one_line(code)) {
            (true, _) => (style::introduction(statement), on_new_lines(code, indent)[1..].to_owned() + "\n"),
            (false, Some(line)) => (statement.bytes().start, line + " "),
            (false, None) => (statement.bytes().start, on_new_lines(code, indent) + "\n" + indent),
        };
        self.push(statement.file(), at..at, depth(statement) + 1, text);
    }

    pub fn after(&mut self, statement: Node, code: &str) {
        self.brace(statement);
        let end = statement.bytes().end;
        let indent = indent(statement);
        let stands_alone = ends_line(statement) && (is_in_block(statement) || starts_line(statement));
        let (at, text) = match (stands_alone, on_one_line(code)) {
            (true, _) => (end + rest_of_line(statement).len(), on_new_lines(code, indent)),
            (false, Some(line)) => (end, format!(" {line}")),
            (false, None) => (end, on_new_lines(code, indent) + "\n" + indent),
        };
        self.push(statement.file(), at..at, -depth(statement) - 1, text);
    }

    /// Before a block's final `return`, or else after all of it.
    pub fn at_end_of(&mut self, block: Node, code: &str) -> Option<()> {
        let last = block.children().last()?;
        match last.form() {
            Form::Return | Form::Jump => self.before(last, code),
            _ => self.after(last, code),
        }
        Some(())
    }

    /// Makes a block of the lone body of a loop or an `if`.
    fn brace(&mut self, statement: Node) {
        let Some(owner) = statement.parent().filter(|_| !is_in_block(statement)) else { return };
        let file = statement.file();
        let opener = statement.previous_end();
        let end = statement.bytes().end;
        let (closer, text) = match starts_line(statement) && ends_line(statement) {
            true => (end + rest_of_line(statement).len(), format!("\n{}}}", indent(owner))),
            false => (end, " }".into()),
        };
        self.push(file, opener..opener, depth(statement), " {".into());
        self.push(file, closer..closer, -depth(statement), text);
    }

    /// With its line, if it has that to itself.
    pub fn remove(&mut self, statement: Node) {
        let file = statement.file();
        let Range { start, end } = statement.bytes();
        let rest = rest_of_line(statement);
        let line_end = end + rest.len();
        let bytes = match (starts_line(statement), ends_line(statement)) {
            _ if !is_in_block(statement) => return self.splice(file, start..end, "{}"),
            (true, true) => line_start(statement)..style::next_line(statement),
            (_, false) => start..line_end - rest.trim_start().len(),
            (false, true) => statement.previous_end()..line_end,
        };
        self.splice(file, bytes, "");
    }

    /// After the file's other headers, unless it has one of these. The first is the one to add.
    pub fn include(&mut self, file: usize, headers: &[&str]) {
        let directives = &self.syntax.files[file].directives;
        let includes =
            || directives.iter().filter(|it| it.words.first().is_some_and(|word| word == "include"));
        if includes().any(|it| headers.contains(&it.words[1..].concat().trim_matches(['<', '>', '"']))) {
            return;
        }
        let code_start = self.syntax.nodes().find(|node| node.file() == file).map_or(0, style::introduction);
        let leading = || includes().filter(|it| it.bytes.end <= code_start);
        let text = &self.syntax.files[file].text;
        let line = format!("#include <{}>\n", headers[0]);
        let last = leading().rfind(|it| !it.is_conditional);
        let at = last
            .and_then(|it| Some(it.bytes.end + text[it.bytes.end..].find('\n')? + 1))
            .unwrap_or(code_start);
        self.push(file, at..at, 0, line);
    }

    /// A statement that calls the runtime, checked as the calls near `place` are.
    pub fn call(&mut self, place: Node, call: &str) -> String {
        self.checked(place, call) + ";"
    }

    pub fn checked(&mut self, place: Node, call: &str) -> String {
        if !style::knows_cuda(place) {
            self.include(place.file(), &["cuda_runtime.h", "cuda_runtime_api.h"]);
        }
        style::checker(place).map_or_else(|| call.into(), |(open, close)| format!("{open}{call}{close}"))
    }

    /// A name that nothing in the program has.
    pub fn fresh_name(&mut self, wanted: &str) -> String {
        let syntax = self.syntax;
        let macros = syntax.files.iter().flat_map(|file| &file.directives).filter_map(|it| it.words.get(1));
        let variables = syntax.variables.iter().map(|variable| &variable.name);
        let functions = syntax.functions.iter().map(|function| &function.name);
        let taken: Vec<&String> = macros.chain(variables).chain(functions).chain(&self.names).collect();
        let numbered =
            (1..).map(|number| if number == 1 { wanted.into() } else { format!("{wanted}{number}") });
        let name = { numbered }.find(|name| !taken.contains(&name)).expect("numbers never run out");
        self.names.push(name.clone());
        name
    }

    /// `None` if it has no edits, or two that overlap.
    pub fn propose(mut self, label: impl Into<String>) -> Option<Proposal> {
        self.edits.sort_by_key(|edit| (edit.file, edit.bytes.start, edit.rank));
        let mut files = Vec::new();
        for edits in self.edits.chunk_by(|one, other| one.file == other.file) {
            let file = &self.syntax.files[edits[0].file];
            let line_break = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
            let mut text = String::new();
            let mut done = 0;
            for edit in edits {
                text += file.text.get(done..edit.bytes.start)?;
                text += &edit.text.replace("\r\n", "\n").replace('\n', line_break);
                done = edit.bytes.end;
            }
            files.push(SourceFile { name: file.name.clone(), text: text + &file.text[done..] });
        }
        (!files.is_empty()).then(|| Proposal { label: label.into(), files })
    }
}
