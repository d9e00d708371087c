//! Damages C++ or JSON a token at a time. Changed bytes alone seldom get past the matching of
//! brackets, so these changes keep brackets paired and mostly put like in the place of like.

use crate::dice::Dice;
use std::ops::Range;

const NUMBERS: &str = "0 1 2 3 7 -1 31 32 33 64 255 1024 4096 65536 1000000 2147483647 2147483648 4294967295 \
    4294967296 1099511627776 9223372036854775807 18446744073709551615 0.5 1e30 1e-30";
const WORDS: &str = "auto void bool char int long float double unsigned const volatile static extern constexpr \
    typedef struct union enum template typename operator virtual friend using namespace sizeof decltype new \
    delete this return throw true false null nullptr __global__ __device__ __shared__ __constant__ * & && ... \
    :: : = < > , ; . -> # ## ~ () [] {} <> \"\"";
const STRINGS: &[&str] = &[
    r#""""#,
    r#""0 B""#,
    r#""1 B""#,
    r#""1 TB""#,
    r#""0 ns""#,
    r#""3600 s""#,
    r#""%s%s%999d""#,
    r#""</text><b a='&'>]]>""#,
    r#""*/ \"\\\n\r\u001b[2J\u0000\uffff é""#,
];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Word,
    Number,
    String,
    Opener,
    Closer,
    Sign,
}

struct Tokens<'a> {
    text: &'a str,
    list: Vec<(Class, Range<usize>)>,
}

impl<'a> Tokens<'a> {
    fn new(text: &'a str) -> Self {
        let mut list = Vec::new();
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            let (class, length) = match first {
                '0'..='9' => (Class::Number, word),
                '"' => (Class::String, rest[1..].find('"').map_or(1, |end| end + 2)),
                '(' | '[' | '{' => (Class::Opener, 1),
                ')' | ']' | '}' => (Class::Closer, 1),
                _ if word > 0 => (Class::Word, word),
                _ => (Class::Sign, first.len_utf8()),
            };
            let start = text.len() - rest.len();
            list.push((class, start..start + length));
            rest = rest[length..].trim_start();
        }
        Self { text, list }
    }

    /// The bytes of up to `count` tokens or whole brackets, from the token `first` on.
    fn stretch(&self, first: usize, mut count: usize) -> Range<usize> {
        let start = self.list[first].1.start;
        let mut end = start;
        let mut depth = 0;
        for (class, bytes) in &self.list[first..] {
            depth += i32::from(*class == Class::Opener) - i32::from(*class == Class::Closer);
            if depth < 0 || count == 0 {
                break;
            }
            if depth == 0 {
                end = bytes.end;
                count -= 1;
            }
        }
        start..end
    }

    /// Any token or whole bracket of this class.
    fn like(&self, class: Class, dice: &mut Dice) -> &'a str {
        let alike: Vec<usize> = (0..self.list.len()).filter(|&at| self.list[at].0 == class).collect();
        if alike.is_empty() { "" } else { &self.text[self.stretch(dice.pick(&alike), 1)] }
    }
}

/// One small change, which may bring in a part of `donor`.
pub fn mutate(text: &str, donor: &str, seed: u64) -> String {
    let dice = &mut Dice(seed);
    let own = Tokens::new(text);
    let other = Tokens::new(donor);
    if own.list.is_empty() || other.list.is_empty() {
        return format!("{text}{donor}");
    }
    let at = dice.below(own.list.len());
    let class = own.list[at].0;
    let one = own.stretch(at, 1);
    let before = one.start..one.start;
    let any_of = |words: &'static str, dice: &mut Dice| dice.pick(&words.split(' ').collect::<Vec<_>>());
    let (place, new) = match dice.below(10) {
        0..=2 if class == Class::Number => (one, any_of(NUMBERS, dice)),
        0..=2 if class == Class::String => (one, dice.pick(STRINGS)),
        0..=3 => (one, own.like(class, dice)),
        4 => (one, other.like(class, dice)),
        5 => (one, any_of(WORDS, dice)),
        6 => (before, any_of(WORDS, dice)),
        7 => (own.stretch(at, 1 + dice.below(6)), ""),
        8 => (before, &text[own.stretch(at, 1 + dice.below(12))]),
        _ => (before, &donor[other.stretch(dice.below(other.list.len()), 1 + dice.below(12))]),
    };
    format!("{} {new} {}", &text[..place.start], &text[place.end..])
}
