//! Reads a kernel's name and parameters from its text, which is all that a launch needs to know.
//! The compiler judges the rest.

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

    fn parse(words: &[&str]) -> Result<Self, String> {
        let declaration = words.split(|word| *word == "=").next().unwrap_or(words);
        let is_array = declaration.contains(&"[");
        let mut words: Vec<&str> = declaration.iter().copied().take_while(|word| *word != "[").collect();
        words.retain(|word| !word.starts_with("__restrict"));
        let name = if words.len() > 1 { words.pop_if(|word| is_identifier(word)) } else { None };
        words.pop_if(|word| *word == "const");
        if is_array {
            words.push("*");
        }
        if words.is_empty() || !words.iter().all(|word| is_identifier(word) || ["*", ":"].contains(word)) {
            return Err("The builder can pass only pointers and numbers to a kernel.".into());
        }
        Ok(Self { type_name: words.join(" ").replace(" : : ", "::"), name: name.unwrap_or("unnamed").into() })
    }
}

impl Signature {
    /// Of the last `__global__` function in the text.
    pub fn parse(source: &str) -> Result<Self, String> {
        let code = without_comments(source);
        let words = words(&code);
        let missing = || "The code needs a kernel: __global__ void name(…) { … }".to_string();
        let global = words.iter().rposition(|word| *word == "__global__").ok_or_else(missing)?;
        let declaration = words[..global].rsplit(|word| [";", "}"].contains(word)).next();
        if declaration.is_some_and(|before| before.contains(&"template")) {
            return Err("The builder cannot launch a template. Call it from a plain kernel.".into());
        }
        let rest = &words[global..];
        let is_name = |pair: &[&str]| is_identifier(pair[0]) && !pair[0].starts_with("__") && pair[1] == "(";
        let name = rest.windows(2).position(is_name).ok_or_else(missing)?;
        let list = &rest[name + 2..];
        let list = &list[..list.iter().position(|word| *word == ")").ok_or_else(missing)?];
        let parameters = match list {
            [] | ["void"] => Vec::new(),
            _ => list.split(|word| *word == ",").map(Parameter::parse).collect::<Result<_, _>>()?,
        };
        Ok(Self { name: rest[name].into(), parameters })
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
