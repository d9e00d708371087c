//! Makes a program of a snippet that has no `main`, as slides have them.
//!
//! A snippet does not compile, so the front end cannot say what it declares. All of this works on the
//! lexer's tokens instead.

mod api;
mod declarations;
mod guess;
mod items;
mod names;
mod shorthand;
mod sizes;
mod tokens;
mod uses;
mod values;

use items::Snippet;
use streamlanes_preprocessor::outline;

const INDENT: &str = "    ";

/// Whether the code has a `main`, as opposed to a comment or a string that mentions one.
pub fn has_main(text: &str) -> bool {
    outline::tokens(text).windows(2).any(|pair| pair[0].is("main") && pair[1].is("("))
}

/// Definitions stay at the top and statements go into `main`. Streams, events, buffers, sizes and
/// functions that the snippet uses without making them get stand-ins, marked as guesses.
pub fn wrap_snippet(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let text = shorthand::written_out(&text);
    let tokens = tokens::read(&text);
    let snippet = Snippet::new(&text, &tokens);
    let guesses = guess::missing(&snippet);
    let statements = snippet.statements_with(&guesses.after_declarations);
    let mut body = String::new();
    for paragraph in [&guesses.locals, &statements, &guesses.launch] {
        let lines = paragraph.trim_matches('\n').lines();
        body.extend(lines.map(|line| format!("{INDENT}{line}").trim_end().to_string() + "\n"));
        body += if paragraph.trim().is_empty() { "" } else { "\n" };
    }
    let main = format!("int main() {{\n{body}{INDENT}cudaDeviceSynchronize();\n{INDENT}return 0;\n}}");
    let headers = ["cuda_runtime.h", "stdio.h"].iter().chain(&guesses.headers);
    let includes: String = headers.map(|header| format!("#include <{header}>\n")).collect();
    let paragraphs = [&includes, &guesses.globals, &snippet.definitions(), &main];
    let paragraphs: Vec<_> = paragraphs.iter().map(|it| it.trim()).filter(|it| !it.is_empty()).collect();
    paragraphs.join("\n\n") + "\n"
}
