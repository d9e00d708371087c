//! The heads of `__global__` functions.

use super::{SourceToken, tokens};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelDeclaration {
    pub name: String,
    pub is_template: bool,
    pub parameters: Vec<ParameterDeclaration>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterDeclaration {
    /// What a caller passes: an array is a pointer, and the parameter's own qualifiers are left out.
    pub type_tokens: Vec<SourceToken>,
    pub name: Option<String>,
}

/// Keywords that can end a type, and so are no parameter's name.
const TYPE_KEYWORDS: [&str; 10] =
    ["bool", "char", "const", "double", "float", "int", "long", "short", "signed", "unsigned"];

/// `None` if there is none, or its parameter list is not closed.
pub fn last_kernel(text: &str) -> Option<KernelDeclaration> {
    let mut tokens = tokens(text);
    tokens.retain(|token| !token.in_directive);
    let keyword = tokens.iter().rposition(|token| token.is("__global__"))?;
    let mut specifiers = tokens[..keyword].iter().rev().take_while(|token| !token.is(";") && !token.is("}"));
    let is_template = specifiers.any(|token| token.is("template"));

    let mut rest = &tokens[keyword..];
    loop {
        let open = rest.iter().position(|token| token.is("("))?;
        let (list, after) = split_list(&rest[open + 1..])?;
        let name = rest[..open].last().filter(|name| name.is_identifier())?;
        // An attribute, such as `__launch_bounds__(256)`.
        if name.text.starts_with("__") {
            rest = after;
            continue;
        }
        let parameters = match list[..] {
            [[]] => Vec::new(),
            [[only]] if only.is("void") => Vec::new(),
            _ => list.into_iter().map(parameter).collect(),
        };
        return Some(KernelDeclaration { name: name.text.clone(), is_template, parameters });
    }
}

/// Given what follows a `(`: the items up to its `)`, and what follows that.
fn split_list(tokens: &[SourceToken]) -> Option<(Vec<&[SourceToken]>, &[SourceToken])> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0u32;
    for (index, token) in tokens.iter().enumerate() {
        match token.text.as_str() {
            "," | ")" if depth == 0 => {
                items.push(&tokens[start..index]);
                start = index + 1;
                if token.is(")") {
                    return Some((items, &tokens[start..]));
                }
            }
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

fn parameter(tokens: &[SourceToken]) -> ParameterDeclaration {
    let end = tokens.iter().position(|token| token.is("=") || token.is("[")).unwrap_or(tokens.len());
    let is_hint = |token: &SourceToken| {
        matches!(token.text.as_str(), "__restrict" | "__restrict__" | "__grid_constant__")
    };
    let mut type_tokens: Vec<_> = tokens[..end].iter().filter(|token| !is_hint(token)).cloned().collect();
    let is_named = match &type_tokens[..] {
        [only, _] if only.is("const") => false,
        [.., before, last] => {
            last.is_identifier() && !before.is("::") && !TYPE_KEYWORDS.contains(&last.text.as_str())
        }
        _ => false,
    };
    let name = type_tokens.pop_if(|_| is_named).map(|token| token.text);
    type_tokens.pop_if(|token| token.is("const"));
    let bracket = tokens.get(end).filter(|token| token.is("["));
    type_tokens.extend(bracket.map(|bracket| SourceToken { text: "*".into(), ..bracket.clone() }));
    ParameterDeclaration { type_tokens, name }
}
