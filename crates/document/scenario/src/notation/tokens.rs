//! Words, numbers and signs, with bullets, remarks and the many ways to type an arrow taken out.

use super::vocabulary;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A name in quotes, which is never a keyword.
    Quoted,
    Arrow,
    /// Two or three dots.
    Dots,
    Sign(char),
    /// The end of a line.
    Break,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: Kind,
    pub text: String,
    pub line: usize,
    /// Of its line.
    pub indent: usize,
    /// A space or the line's start comes before it.
    pub spaced: bool,
}

const ARROWS: [&str; 7] = ["-->", "==>", "->", "=>", "–>", "—>", ">>"];
/// The last two are arrows of the Wingdings font, as slides have them.
const ARROW_SIGNS: &str = "→⟶⇒⟹⇨➔➜➝➞↦⇢▶►\u{f0e0}\u{f0e8}";
const BULLETS: &str = "-*+>•◦▪▫‣⁃·∙●○■□◆◇❖➢➤✓✔§";
const TAB_WIDTH: usize = 4;

impl Token {
    pub fn is(&self, sign: char) -> bool {
        self.kind == Kind::Sign(sign)
    }

    /// Whether it is one of these words, which are in lower case.
    pub fn is_word(&self, words: &[&str]) -> bool {
        self.kind == Kind::Word && words.iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }

    /// Whether it stands between two operations of a line.
    pub fn separates(&self) -> bool {
        matches!(
            self.kind,
            Kind::Arrow | Kind::Dots | Kind::Sign(',' | ';' | '|' | '\t' | '-' | '>' | '.' | '&' | '+')
        ) || self.is_word(&["then", "and"])
    }
}

/// Tokens as they were written.
pub fn spelled(tokens: &[Token]) -> String {
    let spaced = tokens.iter().flat_map(|token| [if token.spaced { " " } else { "" }, &token.text]);
    spaced.collect::<String>().trim().into()
}

/// The index of the bracket that closes the first token.
pub fn closing(tokens: &[Token]) -> Option<usize> {
    let (open, close) = match tokens.first()?.kind {
        Kind::Sign('(') => ('(', ')'),
        Kind::Sign('[') => ('[', ']'),
        Kind::Sign('{') => ('{', '}'),
        _ => return None,
    };
    let mut depth = 0;
    let within_reach = tokens.iter().take_while(|token| open == '{' || token.kind != Kind::Break);
    within_reach.map(|token| isize::from(token.is(open)) - isize::from(token.is(close))).position(|change| {
        depth += change;
        depth == 0
    })
}

/// The tokens up to the end of the line.
pub fn rest_of_line(tokens: &[Token]) -> &[Token] {
    &tokens[..tokens.iter().position(|token| token.kind == Kind::Break).unwrap_or(tokens.len())]
}

/// The lines of a text, in the plain forms of the characters that slide programs like.
pub fn lines(text: &str) -> Vec<String> {
    let plain = |character: char| match character {
        '\r' | '\u{b}' | '\u{2028}' | '\u{2029}' => '\n',
        '₀'..='₉' => char::from_digit(character as u32 - '₀' as u32, 10).unwrap_or(character),
        'ᵢ' => 'i',
        '–' | '—' | '−' | '‑' => '-',
        '“' | '”' => '"',
        '：' => ':',
        '，' | '、' => ',',
        '（' => '(',
        '）' => ')',
        '×' => '*',
        _ => character,
    };
    let is_visible = |character: &char| !matches!(character, '\u{feff}' | '\u{200b}');
    let text: String = text.replace("\r\n", "\n").chars().filter(is_visible).map(plain).collect();
    text.lines().map(str::to_owned).collect()
}

/// Each line that has tokens ends in a [`Kind::Break`].
pub fn of_lines(lines: &[String], skipped: usize) -> Vec<Token> {
    let mut tokens = Vec::new();
    for (number, line) in (1..).zip(lines).skip(skipped) {
        let found = of_line(line, number);
        if let Some(last) = found.last().cloned() {
            tokens.extend(found);
            tokens.push(Token { kind: Kind::Break, text: String::new(), ..last });
        }
    }
    tokens
}

pub fn of_line(text: &str, line: usize) -> Vec<Token> {
    let is_rule = text.chars().all(|c| c.is_whitespace() || "-=_|:+*".contains(c));
    if is_rule || text.trim_start().starts_with("```") || text.trim_start().starts_with('#') {
        return Vec::new();
    }
    let margin = text.chars().take_while(|c| c.is_whitespace());
    let indent = margin.map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum();
    let mut rest = without_bullets(text);
    let mut tokens = Vec::new();
    let mut spaced = true;
    while let Some(first) = rest.chars().next() {
        if rest.starts_with("//") || spaced && rest.starts_with("# ") {
            break;
        }
        if let Some(length) = ignored(rest, first) {
            spaced |= first.is_whitespace();
            rest = &rest[length..];
            continue;
        }
        let (kind, length) = next_token(rest, first);
        let text = if kind == Kind::Quoted { &rest[1..length - 1] } else { &rest[..length] };
        tokens.push(Token { kind, text: text.into(), line, indent, spaced });
        join_direction(&mut tokens);
        rest = &rest[length..];
        spaced = false;
    }
    tokens
}

fn without_bullets(line: &str) -> &str {
    let is_private = |c: char| ('\u{e000}'..='\u{f8ff}').contains(&c);
    let line = line.trim_start_matches(' ');
    // A row of a table may start with empty cells.
    let has_cells = line.trim().contains('\t');
    let line = if has_cells { line } else { line.trim_start() };
    if ARROWS.iter().any(|arrow| line.starts_with(arrow)) || line.starts_with("**") {
        return line;
    }
    let line = match line
        .strip_prefix(|c| BULLETS.contains(c) || is_private(c))
        .or_else(|| line.strip_prefix("o\t"))
    {
        Some(rest) => rest.trim_start(),
        None => line,
    };
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let item =
        after_number.strip_prefix(['.', ')']).filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    item.filter(|_| after_number.len() < line.len()).map_or(line, str::trim_start)
}

/// The length of a space, a comment, a launch's brackets or Markdown's emphasis.
fn ignored(rest: &str, first: char) -> Option<usize> {
    let through =
        |start: &str, end: &str| Some(rest.strip_prefix(start)?.find(end)? + start.len() + end.len());
    let is_blank = first.is_whitespace() && first != '\t' || first == '`' || first == '$';
    let emphasis = rest.starts_with("**").then_some(2);
    is_blank
        .then(|| first.len_utf8())
        .or(emphasis)
        .or_else(|| through("/*", "*/"))
        .or_else(|| through("<<<", ">>>"))
}

fn next_token(rest: &str, first: char) -> (Kind, usize) {
    let run = |text: &str, belongs: fn(char) -> bool| text.find(|c| !belongs(c)).unwrap_or(text.len());
    if let Some(arrow) = ARROWS.iter().find(|arrow| rest.starts_with(**arrow)) {
        return (Kind::Arrow, arrow.len());
    }
    match first {
        _ if ARROW_SIGNS.contains(first) => (Kind::Arrow, first.len_utf8()),
        '…' => (Kind::Dots, first.len_utf8()),
        '.' if rest.starts_with("..") => (Kind::Dots, run(rest, |c| c == '.')),
        '"' if rest[1..].contains('"') => (Kind::Quoted, run(&rest[1..], |c| c != '"') + 2),
        '0'..='9' => {
            let whole = run(rest, |c| c.is_ascii_digit());
            let fraction =
                rest[whole..].strip_prefix('.').map_or(0, |rest| run(rest, |c| c.is_ascii_digit()));
            (Kind::Number, if fraction > 0 { whole + 1 + fraction } else { whole })
        }
        '∀' | '½' | '¼' => (Kind::Word, first.len_utf8()),
        _ if first.is_alphabetic() || first == '_' => {
            (Kind::Word, run(rest, |c| c.is_alphanumeric() || "_'’′".contains(c)))
        }
        _ => (Kind::Sign(first), first.len_utf8()),
    }
}

/// Makes one word of "H->D", "host to device" or "host-to-device", when its last part has been read.
fn join_direction(tokens: &mut Vec<Token>) {
    let is_link =
        |token: &Token| token.kind == Kind::Arrow || token.is('-') || token.is('>') || token.is_word(&["to"]);
    let Some((to, before)) = tokens.split_last().filter(|(to, _)| to.kind == Kind::Word) else { return };
    let links = before.iter().rev().take(3).take_while(|token| is_link(token)).count();
    let Some(start) = before.len().checked_sub(links + 1).filter(|_| links > 0) else { return };
    let from = &tokens[start];
    // In "C -> D -> H" the letters are kernels.
    let are_letters = from.text.len() == 1 && to.spaced && !before[start + 1].is_word(&["to"]);
    if from.kind == Kind::Word && !are_letters && vocabulary::between(&from.text, &to.text).is_some() {
        let text = spelled(&tokens[start..]);
        tokens.truncate(start + 1);
        tokens[start].text = text;
    }
}
