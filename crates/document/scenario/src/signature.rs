//! A kernel's name and parameters, which is all that a launch needs to know. The compiler judges the rest.

use streamlanes_preprocessor::outline::{self, ParameterDeclaration, SourceToken};

/// Why the builder cannot launch some code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignatureError {
    #[error("The code needs a kernel: __global__ void name(…) {{ … }}")]
    NoKernel,
    #[error("The builder cannot launch a template. Call it from a plain kernel.")]
    Template,
    #[error("The builder can pass only pointers and numbers to a kernel.")]
    UnsupportedParameter,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// As written, such as `const float *`.
    pub type_name: String,
    pub name: String,
}

impl Parameter {
    /// The type that it points to, if it is a pointer.
    pub fn element(&self) -> Option<&str> {
        self.type_name.strip_suffix('*').map(|element| element.trim().trim_start_matches("const "))
    }

    pub fn is_floating(&self) -> bool {
        self.type_name.ends_with("float") || self.type_name.ends_with("double")
    }

    fn new(ParameterDeclaration { type_tokens, name }: ParameterDeclaration) -> Result<Self, SignatureError> {
        let is_plain = |token: &SourceToken| token.is_identifier() || token.is("*") || token.is("::");
        if type_tokens.is_empty() || !type_tokens.iter().all(is_plain) {
            return Err(SignatureError::UnsupportedParameter);
        }
        let words: Vec<&str> = type_tokens.iter().map(|token| token.text.as_str()).collect();
        let type_name = words.join(" ").replace(" :: ", "::");
        Ok(Self { type_name, name: name.unwrap_or_else(|| "unnamed".into()) })
    }
}

impl Signature {
    /// Of the last `__global__` function in the text.
    pub fn parse(source: &str) -> Result<Self, SignatureError> {
        let kernel = outline::last_kernel(source).ok_or(SignatureError::NoKernel)?;
        if kernel.is_template {
            return Err(SignatureError::Template);
        }
        let parameters = kernel.parameters.into_iter().map(Parameter::new).collect::<Result<_, _>>()?;
        Ok(Self { name: kernel.name, parameters })
    }
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub(crate) fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| is_word_character(first) && !first.is_ascii_digit())
}

/// Identifiers and numbers, and every other visible character by itself.
pub(crate) fn words(code: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()).max(first.len_utf8());
        words.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    words
}

/// Blanks comments and the insides of literals, keeping every other byte and line where it is.
pub(crate) fn without_comments(source: &str) -> String {
    let mut code = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let hidden = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else if first == '"' || first == '\'' {
            literal_length(rest, first)
        } else {
            code.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        code.extend(rest[..hidden].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        rest = &rest[hidden..];
    }
    code
}

fn literal_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    for (index, character) in text.char_indices().skip(1) {
        if character == '\n' || (character == quote && !escaped) {
            return index + 1;
        }
        escaped = character == '\\' && !escaped;
    }
    text.len()
}
