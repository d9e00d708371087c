//! Splits a class list into rows and cells, with the separator that fits it best.

use super::found_link::{FoundLink, find_links};
use super::header::Header;

/// Stands for a link in a cell, so that neither a fold nor a sign in its address splits it.
pub const LINK: char = '\u{fffc}';
const SEPARATORS: [u8; 4] = *b"\t;,|";
/// For names and links with only spaces between them.
const NO_SEPARATOR: u8 = 0;

pub struct Row {
    /// Counts from 1.
    pub line: usize,
    /// At least one, each without the spaces around it.
    pub cells: Vec<String>,
    pub links: Vec<FoundLink>,
}

impl Row {
    /// It is empty, or only a rule, a comment or a heading of Markdown.
    pub fn is_remark(&self) -> bool {
        let is_empty = !self.cells.iter().any(|cell| cell.contains(char::is_alphanumeric));
        let is_comment = ["# ", "##", "sep="].iter().any(|start| self.cells[0].starts_with(start));
        self.links.is_empty() && (is_empty || is_comment)
    }
}

pub fn read(text: &str) -> Vec<Row> {
    let links = find_links(text);
    let mut table = String::new();
    let mut copied = 0;
    for link in &links {
        table.push_str(&text[copied..link.place.start]);
        table.push(LINK);
        copied = link.place.end;
    }
    table.push_str(&text[copied..]);

    let split = |separator| {
        let rows = split(&table, separator, true, &links);
        // A quote that is never closed would take in all the rows after it.
        let is_unclosed =
            table.matches('"').count() % 2 == 1 && rows.last().is_some_and(|it| it.links.len() > 1);
        if is_unclosed { split(&table, separator, false, &links) } else { rows }
    };
    // Among equals, `max_by_key` takes the last.
    let candidates = [NO_SEPARATOR].into_iter().chain(SEPARATORS).rev().map(split);
    candidates.max_by_key(|rows| fitness(rows)).unwrap_or_default()
}

/// The right separator gives a header, and links that have cells to themselves.
fn fitness(rows: &[Row]) -> (bool, usize) {
    let is_only_link = |cell: &String| cell.contains(LINK) && !cell.contains(char::is_alphanumeric);
    let apart = rows.iter().filter(|row| row.cells.len() > 1 && row.cells.iter().any(is_only_link));
    let has_columns = Header::find(rows).is_some_and(|header| rows[header.row].cells.len() > 1);
    (has_columns, apart.count())
}

fn split(table: &str, separator: u8, has_quotes: bool, links: &[FoundLink]) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .quoting(has_quotes && separator != NO_SEPARATOR)
        .has_headers(false)
        .flexible(true)
        .from_reader(table.as_bytes());
    let mut links = links.iter().cloned();
    let mut folds = 0;
    let row = |record: csv::StringRecord| {
        // The reader's position lies before any blank lines.
        let (byte, line) = record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        let line = line + folds + table.as_bytes()[byte..].iter().take_while(|&&it| it == b'\n').count();
        let links: Vec<_> = links.by_ref().take(record.as_slice().matches(LINK).count()).collect();
        folds += links.iter().map(|link| link.folds).sum::<usize>();
        Row { line, cells: record.iter().map(|cell| cell.trim().to_owned()).collect(), links }
    };
    reader.records().flatten().map(row).collect()
}
