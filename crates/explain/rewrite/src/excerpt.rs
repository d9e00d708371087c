//! A kernel's text with all that it needs from its program, so that it compiles alone.

use crate::style;
use std::collections::{BTreeMap, BTreeSet};
use streamlanes_preprocessor::outline;
use streamlanes_syntax::{Form, Function, Node, Syntax};

/// The beginnings of the names of headers that device code may need. The host's only take time to compile.
const DEVICE_HEADERS: [&str; 13] = [
    "cuda_",
    "cuda/",
    "cooperative_groups",
    "cub/",
    "curand_kernel",
    "assert",
    "cassert",
    "math",
    "cmath",
    "stdint",
    "cstdint",
    "cfloat",
    "climits",
];
const TYPE_KEYWORDS: [&str; 6] = ["struct", "class", "union", "enum", "typedef", "using"];

/// A declaration or a macro.
struct Definition {
    text: String,
    names: Vec<String>,
    uses: Vec<String>,
    is_macro: bool,
}

fn identifiers(text: &str) -> Vec<String> {
    outline::tokens(text).into_iter().filter(|token| token.is_identifier()).map(|token| token.text).collect()
}

impl Definition {
    fn of_item(item: Node) -> Self {
        let syntax = item.syntax;
        let start = style::introduction(item).max(item.previous_end());
        let text =
            style::outdented(item.file_text()[start..item.bytes().end].trim_start(), style::indent(item));
        let uses = identifiers(item.text());
        let names = if !has_function(item) && uses.iter().any(|word| TYPE_KEYWORDS.contains(&word.as_str())) {
            type_names(item.text())
        } else {
            let variables = item
                .children()
                .filter(|it| matches!(it.form(), Form::Declarator(_)))
                .filter_map(Node::variable);
            let has_head = |function: &&Function| {
                function.heads.iter().any(|it| it.file == item.file() && item.bytes().contains(&it.closer))
            };
            let functions = syntax.functions.iter().filter(has_head).map(|function| function.name.clone());
            variables.map(|id| syntax.variable(id).name.clone()).chain(functions).collect()
        };
        Self { text, names, uses, is_macro: false }
    }
}

/// Whether it is a function's definition, and not that of a class with methods.
fn has_function(item: Node) -> bool {
    item.children().any(|it| matches!(it.form(), Form::Body(_)) && it.bytes().end == item.bytes().end)
}

/// The names outside its braces, and those of an enumeration within them.
fn type_names(text: &str) -> Vec<String> {
    let tokens = outline::tokens(text);
    let is_enumeration = tokens.iter().take(2).any(|token| token.is("enum"));
    let mut depth = 0;
    let mut names = Vec::new();
    for pair in tokens.windows(2) {
        depth += i32::from(pair[0].is("{")) - i32::from(pair[0].is("}"));
        let is_declared = ["{", "}", ";", "=", ",", ":", "["].iter().any(|next| pair[1].is(next));
        if pair[0].is_identifier() && is_declared && (depth == 0 || is_enumeration) {
            names.push(pair[0].text.clone());
        }
    }
    names
}

/// By name, for those of these kernels that are no templates.
pub fn kernel_sources(syntax: &Syntax, kernels: &BTreeSet<&str>) -> BTreeMap<String, String> {
    let is_leaf =
        |item: &Node| item.form() == Form::Item && item.children().all(|it| it.form() != Form::Item);
    let items: Vec<Node> = syntax.nodes().filter(is_leaf).collect();
    let mut definitions: Vec<Definition> = items.iter().map(|&item| Definition::of_item(item)).collect();
    let mut includes = BTreeSet::new();
    for file in &syntax.files {
        for directive in &file.directives {
            let text = &file.text[directive.bytes.clone()];
            match &directive.words[..] {
                [word, name, ..] if word == "define" => {
                    let names = vec![name.clone()];
                    definitions.push(Definition {
                        text: text.into(),
                        names,
                        uses: identifiers(text),
                        is_macro: true,
                    });
                }
                [word, header @ ..] if word == "include" => {
                    let header = header.concat();
                    includes.extend(
                        DEVICE_HEADERS
                            .iter()
                            .any(|it| header[1..].starts_with(it) && header.starts_with('<'))
                            .then_some(text),
                    );
                }
                _ => {}
            }
        }
    }
    let is_kernel = |item: &Node, name: &str| {
        let function = item.children().find_map(|it| it.function()).map(|id| syntax.function(id));
        function.is_some_and(|it| it.is_kernel && !it.is_template && it.name == name)
    };
    let own =
        kernels.iter().filter_map(|&name| Some((name, items.iter().position(|it| is_kernel(it, name))?)));
    let needs: Vec<(&str, usize, Vec<usize>)> =
        own.map(|(name, kernel)| (name, kernel, needed(&definitions, kernel))).collect();
    let source = |(name, kernel, needed): &(&str, usize, Vec<usize>)| {
        let part = |index: &usize| {
            let Definition { text, names, is_macro, .. } = &definitions[*index];
            // Kernels that share a definition each bring it along, and the program must have it once.
            match needs.iter().filter(|other| other.2.contains(index)).count() {
                2.. if !is_macro => {
                    format!("#ifndef HAS_{0}_{index}\n#define HAS_{0}_{index}\n{text}\n#endif", names[0])
                }
                _ => text.clone(),
            }
        };
        let parts = includes.iter().map(|&line| line.to_owned()).chain(needed.iter().map(part));
        (name.to_string(), parts.chain([definitions[*kernel].text.clone()]).collect::<Vec<_>>().join("\n"))
    };
    needs.iter().map(source).collect()
}

/// The macros, and then the declarations in the order in which the compiler read them.
fn needed(definitions: &[Definition], kernel: usize) -> Vec<usize> {
    let mut found = vec![kernel];
    let mut next = 0;
    while let Some(&user) = found.get(next) {
        let is_used = |name: &String| {
            definitions[user].uses.contains(name) && !definitions[kernel].names.contains(name)
        };
        let new: Vec<usize> = (0..definitions.len())
            .filter(|it| !found.contains(it) && definitions[*it].names.iter().any(is_used))
            .collect();
        found.extend(new);
        next += 1;
    }
    found.remove(0);
    found.sort_by_key(|&index| (!definitions[index].is_macro, index));
    found
}
