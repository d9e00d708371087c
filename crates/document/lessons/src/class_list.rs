//! Reads a class's answers as forms, spreadsheets and people write them down. See `docs/lessons.md`.

mod found_link;
mod header;
mod rows;

use crate::{Answer, Lesson, link::LinkError};
use found_link::find_links;
use header::Header;
use rows::{LINK, Row};

/// One answer of a class list, or one row that should have held one.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The name in the list, or else the one in the answer. It may be empty.
    pub student: String,
    /// Where its row starts, counting from 1.
    pub line: usize,
    pub answer: Result<Answer, LinkError>,
}

/// Whether a text has any link in it, even a broken one.
pub fn holds_links(text: &str) -> bool {
    !find_links(text).is_empty()
}

/// Where a row has answers to several lessons, those to `lesson` are taken.
pub fn class_list(text: &str, lesson: &Lesson) -> Vec<Entry> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([LINK, '\u{feff}'], "");
    let rows = rows::read(&text);
    let header = Header::find(&rows);
    let first = header.as_ref().map_or_else(|| title_rows(&rows), |header| header.row + 1);
    let repeats_header =
        |row: &Row| header.as_ref().is_some_and(|header| rows[header.row].cells == row.cells);

    let mut entries = Vec::new();
    let mut rest = rows[first..].iter().filter(|row| !row.is_remark() && !repeats_header(row)).peekable();
    while let Some(row) = rest.next() {
        let listed = match &header {
            Some(header) if header.has_names() => header.name_in(row),
            _ => name_before_link(row),
        };
        let is_alone = header.is_none() && row.links.is_empty();
        let with_links = rest.next_if(|below| is_alone && is_link_of(&listed, below)).unwrap_or(row);
        for answer in answers(with_links, lesson) {
            let own = answer.as_ref().map_or("", |answer| answer.student.trim());
            let student = match (listed.as_str(), own) {
                ("", "") if header.is_none() => name_after_link(row),
                ("", name) | (name, _) => name.into(),
            };
            entries.push(Entry { student, line: row.line, answer });
        }
    }
    entries
}

/// How many rows are a title, in a list with no header. In doubt, a row is a student without a link.
fn title_rows(rows: &[Row]) -> usize {
    let leading = rows.iter().take_while(|row| row.links.is_empty()).count();
    let Some(first_answer) = rows.get(leading) else { return 0 };
    let is_title = |index: usize| {
        let row = &rows[index];
        let below = &rows[index + 1];
        let stands_apart = below.is_remark() || below.line > row.line + 1;
        let spans_table = row.cells.len() == 1 && first_answer.cells.len() > 1;
        let introduces = row.cells[0].ends_with(':') && !is_link_of(&name_before_link(row), below);
        row.is_remark() || stands_apart || spans_table || introduces
    };
    (0..leading).take_while(|&index| is_title(index)).count()
}

/// Mail programs move a long link to a line of its own, below the name that stood before it.
fn is_link_of(name: &str, below: &Row) -> bool {
    let [link] = &below.links[..] else { return false };
    let own = link.answer.as_ref().map_or("", |answer| answer.student.trim());
    let is_theirs =
        if own.is_empty() { link.folds > 0 } else { name.to_lowercase().contains(&own.to_lowercase()) };
    is_theirs && name_before_link(below).is_empty()
}

/// The answers in a row that are worth a mark. There is at least one, if only an unreadable one.
fn answers(row: &Row, lesson: &Lesson) -> Vec<Result<Answer, LinkError>> {
    let fitness = |answer: &Result<Answer, LinkError>| match answer {
        Ok(answer) if answer.other_lesson(lesson).is_none() => 2,
        Err(_) => 1,
        Ok(_) => 0,
    };
    let all = || row.links.iter().map(|link| &link.answer);
    let Some(best) = all().map(fitness).max() else { return vec![Err(LinkError::MissingFromRow)] };
    let mut answers: Vec<_> = all().filter(|answer| fitness(answer) == best).cloned().collect();
    answers.dedup();
    answers
}

fn name_before_link(row: &Row) -> String {
    // In a row with no link, the last cell is what was handed in instead.
    let last = row.cells.len().saturating_sub(1).max(1);
    let with_link = row.cells.iter().position(|cell| cell.contains(LINK)).unwrap_or(last);
    let mut texts: Vec<&str> = row.cells[..with_link].iter().map(String::as_str).collect();
    if let Some((lead, _)) = row.cells.get(with_link).and_then(|cell| cell.split_once(LINK)) {
        // Markdown's `[label](link)` names the student only if nothing else does.
        let (words, label) = lead.strip_suffix("](").and_then(|it| it.rsplit_once('[')).unwrap_or((lead, ""));
        texts.push(words);
        if name_among(&texts).is_empty() {
            return name_among(&[label]);
        }
    }
    name_among(&texts)
}

fn name_after_link(row: &Row) -> String {
    let texts: Vec<&str> = row.cells.iter().filter_map(|cell| cell.rsplit(LINK).next()).collect();
    name_among(&texts)
}

/// The texts that look like a person's name, or else the first that is no date or time.
fn name_among(texts: &[&str]) -> String {
    let texts: Vec<&str> = texts.iter().map(|text| without_marks(text)).collect();
    let is_name = |text: &&str| {
        text.contains(char::is_alphabetic) && !text.contains(|it: char| it.is_ascii_digit() || it == '@')
    };
    let names: Vec<&str> = texts.iter().copied().filter(is_name).collect();
    if !names.is_empty() {
        return names.join(", ");
    }
    let is_date =
        |text: &str| text.starts_with(|it: char| it.is_ascii_digit()) && text.contains(['/', ':', '-', '.']);
    texts.into_iter().find(|text| text.contains(char::is_alphanumeric) && !is_date(text)).unwrap_or("").into()
}

/// Without a list's bullet or number, emphasis, and whatever leads up to the link.
fn without_marks(text: &str) -> &str {
    let text = text.trim_start_matches([' ', '>']);
    let is_bullet = |word: &str| {
        let is_numbered = word.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u32>().is_ok());
        is_numbered || ["-", "*", "+", "•"].contains(&word)
    };
    let text = text.split_once(' ').filter(|(word, _)| is_bullet(word)).map_or(text, |(_, rest)| rest);
    let is_mark = |it: char| it.is_whitespace() || ",;\"*".contains(it);
    text.trim_start_matches(is_mark).trim_end_matches(|it| is_mark(it) || ":<([-–—".contains(it))
}
