//! Makes a program of a snippet that has no `main`, as slides have them.

mod guess;

use crate::signature::{is_identifier, without_comments, words};

/// A declaration, a statement or a directive, with the comments before it.
struct Item<'a> {
    text: &'a str,
    /// Whether it belongs outside `main`.
    is_global: bool,
}

/// Definitions stay at the top and statements go into `main`. Streams, events, buffers, sizes and
/// kernels that the snippet uses without declaring them get stand-ins, marked as guesses.
pub fn wrap_snippet(text: &str) -> String {
    let text = without_ellipses(&text.replace("\r\n", "\n"));
    let code = without_comments(&text);
    let items = items(&text, &code);
    let part = |global| {
        items.iter().filter(|item| item.is_global == global).map(|item| item.text).collect::<String>()
    };
    let (globals, statements) = (part(true), part(false));
    let guesses = guess::missing(&code, &without_comments(&statements));
    let mut body = String::new();
    for paragraph in [&guesses.locals, &statements, &guesses.launch] {
        let lines = paragraph.trim_matches('\n').lines();
        body.extend(lines.map(|line| format!("    {line}").trim_end().to_string() + "\n"));
        body += if paragraph.trim().is_empty() { "" } else { "\n" };
    }
    let main = format!("int main() {{\n{body}    cudaDeviceSynchronize();\n    return 0;\n}}");
    let paragraphs = ["#include <cuda_runtime.h>\n#include <stdio.h>", &guesses.globals, &globals, &main];
    paragraphs.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
        + "\n"
}

/// Slides write "..." for what they leave out: as a line, a body or an argument list.
fn without_ellipses(text: &str) -> String {
    let line = |line: &str| match line.replace('…', "...") {
        line if line.trim().trim_end_matches(';') == "..." => line.replace("...", "// ..."),
        line if line.contains("<<<") && line.contains("...") => launch_without_ellipses(&line),
        line => line.replace("{...}", "{}").replace("{ ... }", "{}"),
    };
    text.lines().map(|text| line(text) + "\n").collect()
}

/// `k<<<..., stream>>>(a, ...)` becomes `k<<<grid, block, 0, stream>>>(a)`.
fn launch_without_ellipses(line: &str) -> String {
    let tight = line.split("...").map(str::trim_end).collect::<Vec<_>>().join("...").replace("... ", "...");
    let fillings = [
        ("<<<...,", "<<<grid, block, 0,"),
        ("<<<...", "<<<grid, block"),
        (",...", ""),
        ("(...,", "("),
        ("(...", "("),
    ];
    fillings.iter().fold(tight, |line, (gap, filling)| line.replace(gap, filling))
}

/// Cuts at each `;` or `}` outside all brackets, and around directives. `code` is `text` with its
/// comments blanked.
fn items<'a>(text: &'a str, code: &str) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    let (mut start, mut depth, mut offset) = (0, 0i32, 0);
    for line in code.split_inclusive('\n') {
        offset += line.len();
        let so_far = code[start..offset].trim();
        let is_directive = so_far.starts_with('#') && !so_far.starts_with("#pragma omp");
        if !is_directive {
            depth += line.matches(['(', '{']).count() as i32 - line.matches([')', '}']).count() as i32;
        }
        let has_ended =
            if is_directive { !so_far.ends_with('\\') } else { depth <= 0 && so_far.ends_with([';', '}']) };
        if has_ended || offset == code.len() {
            items.push(Item { text: &text[start..offset], is_global: is_directive || is_definition(so_far) });
            (start, depth) = (offset, 0);
        }
    }
    items
}

fn is_definition(code: &str) -> bool {
    const STARTS: [&str; 14] = [
        "__global__",
        "__device__",
        "__host__",
        "__constant__",
        "__managed__",
        "template",
        "struct",
        "class",
        "enum",
        "typedef",
        "using",
        "namespace",
        "extern",
        "constexpr",
    ];
    let words = words(code);
    let head = &words[..words.iter().position(|word| ["(", "{", "="].contains(word)).unwrap_or(words.len())];
    let is_plain = head.iter().all(|word| is_identifier(word) || ["*", "&", ":", "<", ">"].contains(word));
    let is_statement = head.first().is_some_and(|first| ["else", "do", "return", "try"].contains(first));
    let is_function = head.len() >= 2
        && is_plain
        && !is_statement
        && words.get(head.len()) == Some(&"(")
        && code.ends_with('}');
    // Kernels may use a constant, so one that needs no other variable goes above them.
    let is_constant =
        head.first() == Some(&"const") && !words[head.len()..].iter().any(|word| is_identifier(word));
    is_function || is_constant || head.iter().any(|word| STARTS.contains(word))
}
