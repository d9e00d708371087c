//! Text for standard output, and what keeps a stranger's words from steering the terminal.

use crate::Failure;
use std::io::{self, Write};

/// Gives the exit status of a command that has nothing else to do.
pub fn print(text: &str) -> Result<u8, Failure> {
    print_bytes(text.as_bytes())
}

pub fn print_bytes(bytes: &[u8]) -> Result<u8, Failure> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write: {error}").into())
        }
        _ => Ok(0),
    }
}

pub fn print_json(value: &serde_json::Value) -> Result<u8, Failure> {
    // JSON escapes only the first 32 control characters, and terminals obey the others too.
    let mut text = String::new();
    for character in format!("{value:#}\n").chars() {
        if steers(character) {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    print(&text)
}

fn steers(character: char) -> bool {
    character.is_control() && character != '\n' && character != '\t'
}

/// With a mark in the place of each control character.
pub fn printable(text: &str) -> String {
    text.replace(steers, "\u{fffd}")
}

pub fn aligned<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; COLUMNS]| {
        let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
