//! Sorts a snippet into what stands outside `main` and what goes into it.

use super::{
    api, declarations,
    tokens::{Token, Tokens},
};
use crate::{Parameter, Signature};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ops::Range,
};

/// A declaration, a statement or a directive.
pub struct Item<'a> {
    pub tokens: &'a [Token],
    /// Its whole lines in the text, with the comments before it.
    range: Range<usize>,
    pub is_global: bool,
}

pub struct Snippet<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub items: Vec<Item<'a>>,
    /// The tokens of all that goes into `main`.
    pub statements: Vec<Token>,
    /// The parameters of each kernel that it defines.
    pub kernels: HashMap<String, Vec<Parameter>>,
}

impl<'a> Snippet<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        let items = items(text, tokens);
        let locals = items.iter().filter(|item| !item.is_global).flat_map(|item| item.tokens);
        let globals = items.iter().filter(|item| item.is_global);
        let kernels = globals.filter_map(|item| Signature::parse(item.tokens.spelled(text)).ok());
        Self {
            text,
            tokens,
            statements: locals.cloned().collect(),
            kernels: kernels.map(|kernel| (kernel.name, kernel.parameters)).collect(),
            items,
        }
    }

    pub fn globals(&self) -> impl Iterator<Item = &'a [Token]> {
        self.items.iter().filter(|item| item.is_global).map(|item| item.tokens)
    }

    pub fn defines(&self, function: &str) -> bool {
        self.globals().any(|item| function_name(item).is_some_and(|at| item.text(at) == function))
    }

    pub fn definitions(&self) -> String {
        self.part(true, &BTreeMap::new())
    }

    /// With each of `additions` at its place in the snippet's text.
    pub fn statements_with(&self, additions: &BTreeMap<usize, String>) -> String {
        self.part(false, additions)
    }

    fn part(&self, is_global: bool, additions: &BTreeMap<usize, String>) -> String {
        let mut part = String::new();
        for Item { range, .. } in self.items.iter().filter(|item| item.is_global == is_global) {
            let mut from = range.start;
            for (&at, addition) in additions.range(range.start + 1..range.end + 1) {
                part.extend([&self.text[from..at], addition]);
                from = at;
            }
            part += &self.text[from..range.end];
            if !part.ends_with('\n') {
                part.push('\n');
            }
        }
        part
    }
}

fn items<'a>(text: &str, tokens: &'a [Token]) -> Vec<Item<'a>> {
    let mut items: Vec<Item> = Vec::new();
    let mut constants = HashSet::new();
    let mut rest = tokens;
    let mut start = 0;
    while !rest.is_empty() {
        let (own, later) = rest.split_at(first_item_length(rest));
        let from = own[own.len() - 1].range.end;
        let to = later.first().map(|next| next.range.start);
        let end = to.map_or(text.len(), |to| end_of_line(text, from.min(to)..to));
        let is_global = is_global(own, &mut constants);
        match items.last_mut().filter(|last| !last.is_global && !is_global) {
            // Neighbouring statements stay on one line if they share it.
            Some(last) => {
                let first = tokens.len() - rest.len() - last.tokens.len();
                last.tokens = &tokens[first..tokens.len() - later.len()];
                last.range.end = end;
            }
            None => items.push(Item { tokens: own, range: start..end, is_global }),
        }
        rest = later;
        start = end;
    }
    if items.is_empty() {
        items.push(Item { tokens, range: 0..text.len(), is_global: false });
    }
    items
}

/// Where to cut the `gap` between two items, so that a remark stays on its line.
fn end_of_line(text: &str, gap: Range<usize>) -> usize {
    let between = &text[gap.clone()];
    let line = between.split_inclusive('\n').next().unwrap_or_default();
    let opens_comment = line.rfind("/*") > line.rfind("*/");
    if opens_comment { gap.start } else { gap.start + line.len() }
}

fn first_item_length(tokens: &[Token]) -> usize {
    if tokens[0].in_directive {
        return 1 + tokens[1..].iter().take_while(|token| !token.starts_line).count();
    }
    let has_declarator = ["struct", "class", "enum", "union", "typedef"].contains(&tokens.text(0));
    let ends = |index: &usize| match tokens.text(*index) {
        ";" => true,
        "{" => !has_declarator && ![";", ",", ")"].contains(&tokens.text(tokens.after(*index))),
        _ => false,
    };
    tokens.outermost().find(ends).map_or(tokens.len(), |index| tokens.after(index))
}

/// `constants` collects the names that a later constant may be made of.
fn is_global<'a>(item: &'a [Token], constants: &mut HashSet<&'a str>) -> bool {
    const STARTS: &str = "__global__ __device__ __host__ __constant__ __managed__ template struct class enum \
        typedef using namespace extern constexpr";
    if item[0].in_directive {
        if item.text(1) == "define" {
            constants.insert(item.text(2));
        }
        return item.text(1) != "pragma" || item.text(2) == "once";
    }
    let head_length = item.iter().position(|token| ["(", "{", "=", "<<<"].contains(&token.text.as_str()));
    let head = &item[..head_length.unwrap_or(item.len())];
    if function_name(item).is_some() {
        return true;
    }
    let is_definition = head.iter().any(|token| STARTS.split(' ').any(|start| start == token.text));
    if !is_definition && item.text(0) != "const" {
        return false;
    }
    // Kernels may use a constant, so one that needs no variable goes above them.
    let declared: Vec<&str> = declarations::all(item).iter().map(|it| item.text(it.at)).collect();
    let is_known =
        |name: &str| api::is_provided(name) || constants.contains(name) || declared.contains(&name);
    let is_global = is_definition || item.iter().all(|token| !token.is_name || is_known(&token.text));
    if is_global {
        constants.extend(declared);
    }
    is_global
}

/// The index of the name, if the item defines a function.
pub fn function_name(item: &[Token]) -> Option<usize> {
    let is_parameter_list =
        |index: &usize| item.text(*index) == "(" && !item.text_before(*index).starts_with("__");
    let open = item.outermost().find(is_parameter_list).filter(|open| *open >= 2)?;
    let is_head = item[open - 1].is_name
        && !api::is_keyword(item.text(0))
        && item[..open].iter().all(|token| !["=", "<<<", "."].contains(&token.text.as_str()));
    (is_head && item.text(item.len() - 1) == "}").then_some(open - 1)
}
