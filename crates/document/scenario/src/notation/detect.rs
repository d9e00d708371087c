//! Tells notation, even with mistakes in it, from CUDA C++ and from prose.

use super::{
    MOST_BYTES,
    expression::{Variables, is_count},
    loops,
    streams::StreamName,
    tokens::{self, Kind, Token},
    vocabulary::{self, Verb},
};

const DIRECTIVES: [&str; 5] = ["#include", "#define", "#pragma", "#if", "#endif"];
const DECLARATIONS: [&str; 20] = [
    "void",
    "int",
    "float",
    "double",
    "char",
    "long",
    "unsigned",
    "size_t",
    "auto",
    "const",
    "static",
    "struct",
    "class",
    "template",
    "return",
    "switch",
    "dim3",
    "__global__",
    "__device__",
    "extern",
];

pub fn is_notation(text: &str) -> bool {
    let lines = tokens::lines(&text[..text.floor_char_boundary(MOST_BYTES)]);
    let mut has_notation = false;
    let mut in_comment = false;
    for line in &lines {
        let was_in_comment = in_comment;
        in_comment = line.rfind("/*") > line.rfind("*/") || in_comment && !line.contains("*/");
        let tokens = tokens::of_line(line, 0);
        if was_in_comment || in_comment {
            continue;
        }
        if DIRECTIVES.iter().any(|directive| line.trim_start().starts_with(directive))
            || is_declaration(&tokens)
        {
            return false;
        }
        // A slide of CUDA calls is a snippet, which runs as a program.
        let is_row = is_row(&tokens);
        let calls_cuda = |pair: &[Token]| pair[0].text.starts_with("cuda") && pair[1].is('(');
        let orders = |call: &[Token]| vocabulary::keyword(&call[0].text).is_some();
        let is_launch = line.split("//").next().is_some_and(|code| code.contains("<<<"));
        if !is_row && (is_launch || tokens.windows(2).any(|pair| calls_cuda(pair) && !orders(pair))) {
            return false;
        }
        has_notation |= is_row || !tokens.windows(2).any(calls_cuda) && has_operations(&tokens);
    }
    has_notation
}

/// Whether a first line that cannot be read is a title, and no row with a mistake in it.
pub(super) fn is_heading(line: &str) -> bool {
    let tokens = tokens::of_line(line, 0);
    let is_call = |pair: &[Token]| pair[1].is('(') && !pair[1].spaced;
    let is_prose = tokens.iter().any(|token| token.kind == Kind::Word && vocabulary::is_plain(&token.text));
    let is_list =
        tokens.iter().any(|token| token.is(',') || token.kind == Kind::Arrow) && has_operations(&tokens);
    is_prose
        && !is_list
        && !is_row(&tokens)
        && !tokens.first().is_some_and(loops::starts)
        && !tokens.windows(2).any(is_call)
}

/// Whether a first line is a title although it could be read as kernels: "Example 2".
pub(super) fn is_only_heading(line: &str) -> bool {
    let tokens = tokens::of_line(line, 0);
    let is_plain = |token: &Token| {
        token.kind == Kind::Word
            && vocabulary::is_plain(&token.text)
            && !vocabulary::looks_like_kernel(&token.text)
    };
    let is_capital =
        tokens.first().is_some_and(|first| is_plain(first) && first.text.starts_with(char::is_uppercase));
    let is_words = tokens.iter().all(|token| is_plain(token) || token.kind == Kind::Number || token.is('.'));
    is_capital && is_words && is_heading(line)
}

fn is_declaration(line: &[Token]) -> bool {
    let [kind, name, ..] = line else { return false };
    let is_type = DECLARATIONS.contains(&kind.text.as_str()) || kind.text.ends_with("_t");
    let is_code = line.iter().any(|token| token.is(';') || token.is('(') || token.is('{'));
    is_type && is_code && !name.separates() && !line.iter().take(3).any(|token| is_count(&token.text))
}

fn is_row(line: &[Token]) -> bool {
    let line = &line[line.iter().take_while(|token| token.separates()).count()..];
    let Some((_, length)) = StreamName::leading(line, &Variables::default()) else { return false };
    let after = &line[length..];
    let after = &after[tokens::closing(after).map_or(0, |end| end + 1)..];
    after.first().is_none_or(|next| {
        next.is(':') || next.is('|') || next.is('\t') || next.is('-') || next.kind == Kind::Arrow
    })
}

fn has_operations(line: &[Token]) -> bool {
    let is_copy = |token: &Token| {
        let is_prose = token.text.chars().skip(1).all(|c| c.is_lowercase() || c == ' ');
        token.kind == Kind::Word
            && !is_prose
            && matches!(vocabulary::verb(&token.text), Some(Verb::Copy(Some(_))))
    };
    let names_stream = |at: usize| {
        let before = &line[at - 1];
        let is_assigned = line[at].is_word(&["stream"]) && line.get(at + 1).is_some_and(|next| next.is('='));
        let is_placed = before.is('(')
            || before.is(',')
            || before.is('@')
            || before.is('[')
            || before.is_word(&["in", "on"]);
        is_placed && (is_assigned || StreamName::leading(&line[at..], &Variables::default()).is_some())
    };
    let is_loop = line.first().is_some_and(loops::starts)
        && !line.get(1).is_some_and(|next| next.is('('))
        && line.iter().any(|token| token.is('{') || token.is(':'));
    let is_known = |token: &Token| {
        token.kind == Kind::Word
            && (vocabulary::looks_like_kernel(&token.text) || vocabulary::verb(&token.text).is_some())
    };
    let is_list = line.iter().any(|token| token.is(',') || token.is(':') || token.kind == Kind::Arrow)
        && !line.iter().any(|token| token.is(';'))
        && 3 * line.iter().filter(|token| is_known(token)).count() >= line.len();
    is_loop || is_list || line.iter().any(is_copy) || (1..line.len()).any(names_stream)
}
