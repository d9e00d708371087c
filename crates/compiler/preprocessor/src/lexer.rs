//! Splits a text into pieces. It never fails: what is no token becomes [`Kind::Invalid`].

use crate::lines::{Joined, Position};
use crate::look_alike::{self, LookAlike};
use crate::token::{Interner, Kind, Piece, Span, TokenKind};
use std::borrow::Cow;

#[derive(Default)]
pub(crate) struct Lexed {
    pub pieces: Vec<Piece>,
    /// Indexes `pieces`: each `#` that starts a line.
    pub directives: Vec<usize>,
    /// The first place of each kind.
    pub look_alikes: Vec<(LookAlike, Span)>,
    pub unclosed_comment: Option<Span>,
}

pub(crate) fn lex(text: &str, file: u32, built_in: bool, interner: &mut Interner) -> Lexed {
    let source = Joined::new(text);
    let mut lexer = Lexer {
        source: &source,
        rest: &source.text,
        position: Position::START,
        file,
        starts_statement: true,
        lexed: Lexed::default(),
    };
    let mut starts_line = true;
    loop {
        let before = lexer.rest.len();
        starts_line |= lexer.skip_blanks();
        let Some(first) = lexer.rest.chars().next() else { return lexer.lexed };
        let space_before = starts_line || lexer.rest.len() < before;
        let mut span = lexer.here();
        let start = lexer.rest;
        let (kind, text) = lexer.token(first);
        span.length =
            start[..start.len() - lexer.rest.len()].chars().take_while(|&c| c != '\n').count() as u32;
        if starts_line && text == "#" {
            lexer.lexed.directives.push(lexer.lexed.pieces.len());
        }
        lexer.starts_statement = matches!(text.as_bytes(), b";" | b"{" | b"}");
        let text = interner.intern(&text);
        lexer.lexed.pieces.push(Piece {
            kind,
            text,
            span,
            space_before,
            starts_line,
            frozen: false,
            built_in,
        });
        starts_line = false;
    }
}

type Scanned<'a> = (Kind, Cow<'a, str>);

struct Lexer<'a> {
    source: &'a Joined,
    rest: &'a str,
    position: Position,
    file: u32,
    /// The last token ended a statement, or opened or closed a block.
    starts_statement: bool,
    lexed: Lexed,
}

fn continues_name(c: char) -> bool {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '$' => true,
        '\0'..='\x7f' => false,
        _ => (c.is_alphanumeric() && look_alike::plain(c) == c) || look_alike::letters(c).is_some(),
    }
}

impl<'a> Lexer<'a> {
    fn offset(&self) -> usize {
        self.source.text.len() - self.rest.len()
    }

    fn here(&mut self) -> Span {
        self.position.advance(self.source, self.offset());
        Span { file: self.file, line: self.position.line, column: self.position.column, length: 1 }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn line_length(&self) -> usize {
        self.rest.find('\n').unwrap_or(self.rest.len())
    }

    fn note(&mut self, kind: LookAlike) {
        if self.lexed.look_alikes.iter().all(|&(noted, _)| noted != kind) {
            let span = self.here();
            self.lexed.look_alikes.push((kind, span));
        }
    }

    /// Skips spaces and comments, and says whether a line ended among them.
    fn skip_blanks(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            let length = match self.rest.as_bytes() {
                [b'\n', ..] => {
                    line_ended = true;
                    1
                }
                // Old DOS editors end a file with 0x1a.
                [b' ' | b'\t' | 0x0b | 0x0c | 0x1a, ..] => 1,
                [b'`', b'`', b'`', ..] if line_ended || self.offset() == 0 => {
                    self.note(LookAlike::Fence);
                    self.line_length()
                }
                [b'/', b'/', ..] => self.line_length(),
                [b'/', b'*', ..] => self.rest[2..].find("*/").map(|end| end + 4).unwrap_or_else(|| {
                    self.lexed.unclosed_comment = Some(Span { length: 2, ..self.here() });
                    self.rest.len()
                }),
                [0x80..=0xff, ..] => match self.rest.chars().next() {
                    Some(c) if c.is_whitespace() || look_alike::is_invisible(c) => {
                        self.note(LookAlike::Space);
                        c.len_utf8()
                    }
                    _ => return line_ended,
                },
                _ => return line_ended,
            };
            self.take(length);
        }
    }

    fn token(&mut self, first: char) -> Scanned<'a> {
        if matches!(self.rest.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
            return self.number();
        }
        if look_alike::quote(first).is_some() {
            return self.literal(0);
        }
        if !continues_name(first) {
            return self.punctuator(first);
        }
        let length = self.rest.find(|c| !continues_name(c)).unwrap_or(self.rest.len());
        let next = self.rest[length..].chars().next();
        match (next.and_then(look_alike::quote), &self.rest[..length]) {
            (Some(_), "L" | "u" | "U" | "u8") => self.literal(length),
            (Some(_), "R" | "LR" | "uR" | "UR" | "u8R") if next == Some('"') => self.raw_string(length),
            _ => self.name(length),
        }
    }

    fn name(&mut self, length: usize) -> Scanned<'a> {
        let mut name = Cow::from(&self.rest[..length]);
        if !name.is_ascii() && name.contains(|c| look_alike::letters(c).is_some()) {
            self.note(LookAlike::Ligature);
            name = name.chars().map(|c| look_alike::letters(c).map_or(c.to_string(), String::from)).collect();
        }
        self.take(length);
        (Kind::Token(TokenKind::Identifier), name)
    }

    fn number(&mut self) -> Scanned<'a> {
        let mut previous = ' ';
        let ends = |&(at, c): &(usize, char)| {
            let continues = match look_alike::plain(c) {
                '+' | '-' => matches!(previous, 'e' | 'E' | 'p' | 'P'),
                _ if c == '\'' => self.rest[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric()),
                _ => c.is_ascii_alphanumeric() || c == '_' || c == '.',
            };
            previous = c;
            !continues
        };
        let length = self.rest.char_indices().find(ends).map_or(self.rest.len(), |(at, _)| at);
        let mut number = Cow::from(&self.rest[..length]);
        if !number.is_ascii() {
            self.note(LookAlike::Dash);
            number = number.chars().map(look_alike::plain).collect();
        }
        self.take(length);
        (Kind::Token(TokenKind::Number), number)
    }

    /// A string or character whose opening quote follows a prefix of this length.
    fn literal(&mut self, prefix: usize) -> Scanned<'a> {
        let opening = self.rest[prefix..].chars().next().unwrap_or('"');
        let straight = look_alike::quote(opening).unwrap_or('"');
        let kind = Kind::Token(if straight == '"' { TokenKind::String } else { TokenKind::Char });
        let body = &self.rest[prefix + opening.len_utf8()..];
        let body_start = self.rest.len() - body.len();
        // Between straight quotes, curly ones are content.
        if let Some((end, _)) = closing_quote(body, |c| opening == straight && c == straight) {
            return (kind, self.take(body_start + end + 1).into());
        }
        let is_quote = |c| look_alike::quote(c) == Some(straight);
        let Some((end, closing)) = closing_quote(body, is_quote) else {
            return (Kind::Invalid, self.take(self.line_length()).into());
        };
        self.note(LookAlike::Quote);
        let spelled = self.take(body_start + end + closing.len_utf8());
        (kind, spelled.chars().map(|c| if is_quote(c) { straight } else { c }).collect())
    }

    fn raw_string(&mut self, prefix: usize) -> Scanned<'a> {
        const LONGEST_DELIMITER: usize = 16;
        let body = &self.rest[prefix + 1..];
        let Some(open) = body.bytes().take(LONGEST_DELIMITER + 1).position(|byte| byte == b'(') else {
            return (Kind::Invalid, self.take(self.line_length()).into());
        };
        let closing = format!("){}\"", &body[..open]);
        let Some(end) = body[open..].find(&closing) else {
            return (Kind::Invalid, self.take(self.rest.len()).into());
        };
        let start = self.offset();
        self.take(prefix + 1 + open + end + closing.len());
        (Kind::Token(TokenKind::String), self.source.original(start, self.offset()).into())
    }

    fn punctuator(&mut self, first: char) -> Scanned<'a> {
        let kind = Kind::Token(TokenKind::Punctuator);
        if let Some(text) = look_alike::punctuator(first) {
            self.note(LookAlike::Symbol);
            self.take(first.len_utf8());
            return (kind, text.into());
        }
        if self.is_autocorrected_decrement(first) {
            self.note(LookAlike::Decrement);
            self.take(first.len_utf8());
            return (kind, "--".into());
        }
        let mut ahead = [0; 4];
        for (byte, c) in ahead.iter_mut().zip(self.rest.chars()) {
            *byte = u8::try_from(look_alike::plain(c)).unwrap_or(0);
        }
        let Some((characters, text)) = longest_punctuator(ahead) else {
            return (Kind::Invalid, self.take(first.len_utf8()).into());
        };
        let length = self.rest.chars().take(characters).map(char::len_utf8).sum();
        if length > characters {
            self.note(if text.starts_with('-') { LookAlike::Dash } else { LookAlike::Symbol });
        }
        self.take(length);
        (kind, text.into())
    }

    /// Word processors turn `--` into one dash. It is taken back only where a minus makes no sense.
    fn is_autocorrected_decrement(&self, first: char) -> bool {
        if !matches!(first, '–' | '—') {
            return false;
        }
        let after = &self.rest[first.len_utf8()..];
        let after_name = after.trim_start_matches(continues_name);
        let is_statement = self.starts_statement
            && after.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && after_name.starts_with([';', ')']);
        is_statement || after.trim_start_matches(' ').starts_with([';', ')', ']', ','])
    }
}

/// The first unescaped closing quote on this line.
fn closing_quote(body: &str, closes: impl Fn(char) -> bool) -> Option<(usize, char)> {
    let mut escaped = false;
    body.char_indices().take_while(|&(_, c)| c != '\n').find(|&(_, c)| {
        let found = !escaped && closes(c);
        escaped = !escaped && c == '\\';
        found
    })
}

/// How many characters the punctuator takes, and its usual spelling.
fn longest_punctuator(ahead: [u8; 4]) -> Option<(usize, &'static str)> {
    const SINGLE: &str = "(){}[];,.?:~!%^&*-+=|<>/#";
    let whole = |text: &'static str| Some((text.len(), text));
    match &ahead {
        // `<::std::string>` is no digraph.
        [b'<', b':', b':', after] if !matches!(after, b':' | b'>') => whole("<"),
        b"%:%:" => Some((4, "##")),
        [b'<', b'<', b'=', _] => whole("<<="),
        [b'>', b'>', b'=', _] => whole(">>="),
        [b'-', b'>', b'*', _] => whole("->*"),
        [b'.', b'.', b'.', _] => whole("..."),
        [first, second, ..] => match pair([*first, *second]) {
            Some(text) => Some((2, text)),
            None => SINGLE.find(char::from(*first)).and_then(|at| whole(&SINGLE[at..=at])),
        },
    }
}

fn pair(characters: [u8; 2]) -> Option<&'static str> {
    const PAIRS: [&str; 22] = [
        "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=",
        "&=", "|=", "^=", "##", ".*",
    ];
    match &characters {
        [b'(' | b')' | b',' | b';' | b'{' | b'}' | b'[' | b']', _] | [_, b' '] => None,
        b"<:" => Some("["),
        b":>" => Some("]"),
        b"<%" => Some("{"),
        b"%>" => Some("}"),
        b"%:" => Some("#"),
        _ => PAIRS.into_iter().find(|pair| pair.as_bytes() == characters),
    }
}

/// The punctuator that a word such as `and` stands for.
pub(crate) fn alternative(word: &str) -> Option<&'static str> {
    Some(match word.as_bytes() {
        b"and" => "&&",
        b"or" => "||",
        b"not" => "!",
        b"not_eq" => "!=",
        b"xor" => "^",
        b"bitand" => "&",
        b"bitor" => "|",
        b"compl" => "~",
        b"and_eq" => "&=",
        b"or_eq" => "|=",
        b"xor_eq" => "^=",
        _ => return None,
    })
}
