//! Finds links in text that mail programs, forms and redirects have passed on.

use std::ops::Range;

use crate::{Answer, link};

/// The packed data of a link is zlib in Base64, which starts with this.
const DATA_START: u8 = b'e';
/// A line of data that is at least this long continues the link before it, even a broken one.
const FOLDED_LINE: usize = 30;
/// No address that leads to a link is longer, even by way of a redirect.
const LONGEST_ADDRESS: usize = 1000;
/// What parts a link from the words and cells around it, apart from white space.
const BOUNDARIES: &str = ",;|\"<>()[]";

#[derive(Clone)]
pub struct FoundLink {
    /// The bytes of the text, with the address around the link.
    pub place: Range<usize>,
    /// How many line ends lie within it.
    pub folds: usize,
    pub answer: Result<Answer, link::LinkError>,
}

/// A text without its white space, folds and percent-encoding.
#[derive(Default)]
struct Unfolded {
    bytes: Vec<u8>,
    /// Where each byte came from.
    origins: Vec<Range<u32>>,
}

/// In the order of the text.
pub fn find_links(text: &str) -> Vec<FoundLink> {
    let unfolded = Unfolded::new(text);
    let mut links: Vec<FoundLink> = Vec::new();
    let mut next = 0;
    while next < unfolded.bytes.len() {
        let Some((bytes, answer)) = unfolded.link_at(next, text) else {
            next += 1;
            continue;
        };
        next = bytes.end;
        let earliest = links.last().map_or(0, |last| last.place.end);
        let place = unfolded.origins[bytes.start].start as usize..unfolded.origins[next - 1].end as usize;
        // The address of a redirect may hold its link twice.
        if place.start >= earliest {
            let place = with_address(text, place, earliest);
            links.push(FoundLink { folds: text[place.clone()].matches('\n').count(), place, answer });
        }
    }
    links
}

impl Unfolded {
    fn new(text: &str) -> Self {
        let mut unfolded = Self::default();
        let mut at = 0;
        let mut starts_line = true;
        while at < text.len() {
            let rest = &text.as_bytes()[at..];
            let (byte, length) = first_byte(rest);
            let is_quote_mark = starts_line && byte == b'>';
            // Quoted-printable mail ends a folded line with this sign.
            let is_soft_break = rest.starts_with(b"=\n");
            if byte.is_ascii_whitespace() || is_quote_mark || is_soft_break {
                starts_line |= byte == b'\n';
            } else {
                starts_line = false;
                unfolded.bytes.push(byte);
                unfolded.origins.push(at as u32..(at + length) as u32);
            }
            at += length;
        }
        unfolded
    }

    /// The link whose `v1.LENGTH.DATA` starts at this byte, with its prefix.
    fn link_at(&self, version: usize, text: &str) -> Option<(Range<usize>, Result<Answer, link::LinkError>)> {
        let rest = self.bytes[version..].strip_prefix(b"v")?;
        let (_, rest) = number(rest)?;
        let before = &self.bytes[..version];
        let prefix =
            [link::ANSWER, link::AUTHORED, "#"].into_iter().find(|it| before.ends_with(it.as_bytes()));
        let start = version - prefix.map_or(0, str::len);
        let (length, data) = number(rest).unwrap_or((0, rest));
        let is_packed = length > 0 && data.first() == Some(&DATA_START);
        if !is_packed && prefix != Some(link::ANSWER) {
            return None;
        }
        let decode = |end| link::decode_answer(&String::from_utf8_lossy(&self.bytes[start..end]));
        let data_start = self.bytes.len() - data.len();
        let whole = data_start + data.iter().take(length).take_while(|&&byte| is_data(byte)).count();
        let unpacks =
            || streamlanes_scenario::link::unpack(&String::from_utf8_lossy(&self.bytes[version..whole]));
        // A link that was cut off must not take the rows after it for its end.
        let end = if unpacks().is_ok() { whole } else { self.end_of_broken_data(data_start, text) };
        Some((start..end, decode(end)))
    }

    fn end_of_broken_data(&self, start: usize, text: &str) -> usize {
        let mut end = self.end_of_word(start - 1);
        while self.bytes.get(end).is_some_and(|&byte| is_data(byte)) {
            let next = self.end_of_word(end);
            let after = &text[self.origins[next - 1].end as usize..];
            let ends_line =
                after.trim_start_matches([' ', '=', '"']).chars().next().is_none_or(char::is_control);
            if next - end < FOLDED_LINE || !ends_line {
                break;
            }
            end = next;
        }
        end
    }

    /// The end of the data that follows this byte without a gap.
    fn end_of_word(&self, first: usize) -> usize {
        let goes_on =
            |&at: &usize| is_data(self.bytes[at]) && self.origins[at - 1].end == self.origins[at].start;
        (first + 1..self.bytes.len()).find(|at| !goes_on(at)).unwrap_or(self.bytes.len())
    }
}

/// The byte that a text starts with, and how long its spelling is. Each redirect encodes the `%` again.
fn first_byte(text: &[u8]) -> (u8, usize) {
    let mut byte = text[0];
    let mut length = 1;
    let digit = |at: usize| char::from(*text.get(at)?).to_digit(16);
    while byte == b'%'
        && let Some((high, low)) = digit(length).zip(digit(length + 1))
    {
        byte = (high * 16 + low) as u8;
        length += 2;
    }
    (byte, length)
}

/// A number with a full stop after it, and what follows.
fn number(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, rest) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest.strip_prefix(b".")?))
}

fn is_data(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

fn is_boundary(character: char) -> bool {
    character.is_whitespace() || BOUNDARIES.contains(character)
}

/// Widens a link by the address in front of it, and by the parameters that a redirect puts behind it.
fn with_address(text: &str, link: Range<usize>, earliest: usize) -> Range<usize> {
    let earliest = text.ceil_char_boundary(link.start.saturating_sub(LONGEST_ADDRESS).max(earliest));
    let mut before = text[earliest..link.start].trim_end_matches(|it| !is_boundary(it));
    let word = &text[earliest + before.len()..link.start];
    let mut start = earliest + before.len() + word.find("http").unwrap_or(0);
    // The address may have been folded as well.
    let is_folded = text[link.clone()].contains('\n');
    while is_folded
        && !text[start..].starts_with("http")
        && let Some(lines) = before.trim_end_matches([' ', '>']).strip_suffix('\n')
    {
        before = lines.trim_end_matches(|it| !is_boundary(it));
        if text[earliest + before.len()..].starts_with("http") {
            start = earliest + before.len();
        }
    }
    let after = &text[link.end..];
    let parameters =
        if after.starts_with(['&', '%']) { after.find(is_boundary).unwrap_or(after.len()) } else { 0 };
    start..link.end + parameters
}
