//! Names for streams and buffers, read off the source text of the call that made or used them.
//!
//! They only label the picture, so a guess is enough and no guess is no harm.

use crate::machine::Machine;
use rustc_hash::FxHashMap;
use streamlanes_ir::LocationId;
use streamlanes_model::SourceFile;

/// How many lines a call, or the rest of a small helper function, may take.
const LINES: usize = 8;
const LONGEST_LINE: usize = 400;

pub(crate) struct Names {
    lines: FxHashMap<String, Vec<String>>,
    found: FxHashMap<(Vec<LocationId>, usize), Option<Variable>>,
    /// How many elements of each array have been named.
    elements: FxHashMap<String, u32>,
}

#[derive(Clone, Debug, PartialEq)]
struct Variable {
    name: String,
    subscripted: bool,
}

impl Names {
    pub fn new(files: &[SourceFile]) -> Self {
        let lines = |file: &SourceFile| {
            file.text.lines().map(|line| line.chars().take(LONGEST_LINE).collect()).collect()
        };
        let lines = files.iter().map(|file| (file.name.clone(), lines(file))).collect();
        Self { lines, found: FxHashMap::default(), elements: FxHashMap::default() }
    }
}

impl Machine {
    /// The variable that receives what a call creates. Elements of an array are numbered in turn.
    pub fn created_name(&mut self, frames: &[LocationId]) -> Option<String> {
        let variable = self.variable(frames, 0)?;
        if !variable.subscripted {
            return Some(variable.name);
        }
        let count = self.recorder.names.elements.entry(variable.name.clone()).or_default();
        *count += 1;
        Some(format!("{}[{}]", variable.name, *count - 1))
    }

    /// The object that is being declared, assigned to, or asked to do something.
    pub fn object_name(&self, frames: &[LocationId]) -> Option<String> {
        let (before, after) = self.text_around(*frames.first()?)?;
        object_at(&before, &after).map(|variable| variable.name)
    }

    pub fn argument_name(&mut self, frames: &[LocationId], index: usize) -> Option<String> {
        self.variable(frames, index).map(|variable| variable.name)
    }

    fn variable(&mut self, frames: &[LocationId], index: usize) -> Option<Variable> {
        let key = (frames[..frames.len().min(2)].to_vec(), index);
        if let Some(known) = self.recorder.names.found.get(&key) {
            return known.clone();
        }
        let found = frames.first().and_then(|&frame| {
            let (_, text) = self.text_around(frame)?;
            let own = first_variable(argument(&text, index)?)?;
            let is_returned = text.contains(&format!("return {};", own.name));
            let outer = frames.get(1).filter(|_| is_returned).and_then(|&frame| self.text_around(frame));
            Some(outer.and_then(|(before, _)| assigned_variable(&before)).unwrap_or(own))
        });
        self.recorder.names.found.insert(key, found.clone());
        found
    }

    /// The line up to the call, and a few lines from the call on.
    fn text_around(&self, frame: LocationId) -> Option<(String, String)> {
        let program = self.executable.program();
        let location = program.locations[frame.index()];
        let lines = self.recorder.names.lines.get(&program.files[location.file as usize].name)?;
        let (first, rest) = lines.get(location.line as usize - 1..)?.split_first()?;
        let column = location.column.saturating_sub(1) as usize;
        let after = first.chars().skip(column).chain(rest.iter().take(LINES).flat_map(|line| line.chars()));
        Some((first.chars().take(column).collect(), after.collect()))
    }
}

/// The text of one argument of the first call in `text`.
fn argument(text: &str, index: usize) -> Option<&str> {
    let mut depth = 0;
    let mut arguments = text.split_once('(')?.1.split(|character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        depth < 0 || depth == 0 && character == ','
    });
    arguments.nth(index)
}

/// `a` in `(void **)&a[i]`, `reinterpret_cast<char *>(a) + 1` or `plan->a`.
fn first_variable(text: &str) -> Option<Variable> {
    let after_cast =
        ["*)", "* )", "*>", "* >"].iter().filter_map(|end| Some(text.rfind(end)? + end.len())).max();
    let mut rest = text[after_cast.unwrap_or(0)..].trim_start_matches(['&', '*', '(', ' ', '\t']);
    let mut subscripted = false;
    loop {
        let length = rest
            .find(|character: char| !character.is_alphanumeric() && character != '_')
            .unwrap_or(rest.len());
        let (name, mut after) = rest.split_at(length);
        if after.starts_with('[') {
            subscripted = true;
            after = after.split_once(']').map_or("", |(_, after)| after);
        }
        let member = after.strip_prefix('.').or(after.strip_prefix("->"));
        match member.filter(|member| !member.contains('(')) {
            Some(member) => rest = member,
            None => {
                subscripted |= after.trim_start().starts_with('+');
                let is_name = name.starts_with(|first: char| !first.is_ascii_digit());
                return is_name.then(|| Variable { name: name.into(), subscripted });
            }
        }
    }
}

/// `a` in `char *x, *a = (char *)`.
fn assigned_variable(before: &str) -> Option<Variable> {
    let (target, _) = before.rsplit_once('=').filter(|(_, value)| !value.contains([',', '{', ';']))?;
    first_variable(target.trim_end().rsplit([' ', ',', ';']).next()?)
}

/// `a` in `vector<int> ^a(n)`, `a.^resize(n)`, `a ^= b` or `auto a = ^make(n)`, for a call at the mark.
fn object_at(before: &str, after: &str) -> Option<Variable> {
    let receiver = before
        .strip_suffix('.')
        .or(before.strip_suffix("->"))
        .or(after.starts_with(['=', '.']).then_some(before));
    match receiver {
        Some(text) => first_variable(text.trim_end().rsplit([' ', ',', ';', '(']).next()?),
        None if before.trim_end().ends_with('=') || before.ends_with("::") => assigned_variable(before),
        None => {
            first_variable(after.split(['(', '{', '=', ';']).next()?).filter(|_| !after.starts_with("thrust"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_variable_in_an_argument() {
        let name = |text, index| {
            first_variable(argument(text, index).unwrap()).map(|found| (found.name, found.subscripted))
        };
        assert_eq!(name("cudaMalloc((void **)&d_a, n)", 0), Some(("d_a".into(), false)));
        assert_eq!(
            name("cudaMalloc(reinterpret_cast<void **>(&plan[i].data), n)", 0),
            Some(("data".into(), true))
        );
        assert_eq!(name("cudaMemcpy(f(a, b), host.data() + 1, n)", 1), Some(("host".into(), false)));
        assert_eq!(name("cudaStreamCreate(s + k)", 0), Some(("s".into(), true)));
        assert_eq!(name("cudaMemcpy(0, a, n)", 0), None);
    }

    #[test]
    fn finds_the_variable_that_a_helper_returns_into() {
        assert_eq!(assigned_variable("    char *dev = f(1), *host = (char *)").unwrap().name, "host");
        assert_eq!(assigned_variable("    stream s[] = {f(), "), None);
    }
}
