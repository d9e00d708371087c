//! The row of a class list that names its columns.

use super::rows::{LINK, Row};
use crate::words;

const NAME: [&str; 9] = ["name", "names", "nom", "nombre", "nome", "naam", "namn", "姓名", "氏名"];
const STUDENT: [&str; 7] =
    ["student", "students", "participant", "learner", "author", "étudiant", "estudiante"];
const GIVEN: [&str; 7] = ["first", "given", "firstname", "forename", "vorname", "prénom", "voornaam"];
const FAMILY: [&str; 8] =
    ["last", "family", "lastname", "surname", "nachname", "apellido", "apellidos", "achternaam"];
const EMAIL: [&str; 2] = ["email", "mail"];
const ACCOUNT: [&str; 5] = ["user", "username", "login", "id", "number"];
const ANSWER: [&str; 10] =
    ["link", "links", "url", "answer", "answers", "submission", "response", "solution", "lien", "enlace"];
/// Things other than students that have names.
const OTHERS: [&str; 10] =
    ["file", "course", "class", "lesson", "assignment", "group", "team", "tutor", "lecturer", "teacher"];

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Name,
    GivenName,
    FamilyName,
    Student,
    Email,
    Account,
    Answer,
    Other,
}

pub struct Header {
    /// Its index among the rows.
    pub row: usize,
    columns: Vec<Column>,
}

impl Header {
    /// The row before the first answer with the most columns that are known.
    pub fn find(rows: &[Row]) -> Option<Self> {
        let holds_answer = |row: &Row| row.links.iter().any(|link| link.answer.is_ok());
        let leading = rows.iter().take_while(|row| !holds_answer(row)).enumerate();
        let headers: Vec<Self> = leading.filter_map(|(index, row)| Self::of(index, row)).collect();
        // Among equals, `max_by_key` takes the last.
        headers
            .into_iter()
            .rev()
            .max_by_key(|header| header.columns.iter().filter(|it| **it != Column::Other).count())
    }

    fn of(index: usize, row: &Row) -> Option<Self> {
        let header = Self { row: index, columns: row.cells.iter().map(|cell| column(cell)).collect() };
        let filled: Vec<&String> = row.cells.iter().filter(|cell| !cell.is_empty()).collect();
        let is_header = match filled[..] {
            _ if !row.links.is_empty() => false,
            // A list of bare links, or of names and links with spaces between them.
            [only] => return is_only_headings(only).then_some(Self { row: index, columns: Vec::new() }),
            _ => header.has_names() || filled.iter().any(|cell| is_only_headings(cell)),
        };
        is_header.then_some(header)
    }

    pub fn has_names(&self) -> bool {
        self.columns.iter().any(|column| !matches!(column, Column::Answer | Column::Other))
    }

    /// From the best column that this row has filled in.
    pub fn name_in(&self, row: &Row) -> String {
        let cell = |wanted: Column| {
            let mut cells = self.columns.iter().zip(&row.cells);
            let found =
                cells.find(|(column, cell)| **column == wanted && !cell.is_empty() && !cell.contains(LINK));
            found.map_or("", |(_, cell)| cell.trim_start_matches('"'))
        };
        // Beside a column for one part of the name, a plain "Name" is the other part.
        let whole = match [Column::GivenName, Column::FamilyName].map(cell) {
            [given, ""] => format!("{given} {}", cell(Column::Name)),
            ["", family] => format!("{} {family}", cell(Column::Name)),
            [given, family] => format!("{given} {family}"),
        };
        let names = [whole.as_str(), cell(Column::Student), cell(Column::Email), cell(Column::Account)];
        names.into_iter().map(words).find(|name| !name.is_empty()).unwrap_or_default()
    }
}

/// In lower case, with `studentName` and `student_name` as two.
fn words_of(cell: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in cell.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn is_only_headings(cell: &str) -> bool {
    let is_heading =
        |word: &String| [&NAME[..], &STUDENT, &ANSWER].iter().any(|list| list.contains(&word.as_str()));
    let words = words_of(cell);
    !words.is_empty() && words.iter().all(is_heading)
}

fn column(cell: &str) -> Column {
    let words = words_of(cell);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let is_just = |list: &[&str]| words.len() == 1 && has(list);
    let is_part = |list: &[&str]| is_just(list) || (has(list) && has(&NAME));
    if has(&ANSWER) {
        Column::Answer
    } else if has(&OTHERS) || cell.contains('@') {
        Column::Other
    } else if has(&EMAIL) {
        Column::Email
    } else if is_just(&ACCOUNT) || (has(&ACCOUNT) && (has(&STUDENT) || has(&NAME))) {
        Column::Account
    } else if is_part(&GIVEN) != is_part(&FAMILY) {
        if is_part(&GIVEN) { Column::GivenName } else { Column::FamilyName }
    } else if has(&NAME) || is_just(&["fullname"]) {
        Column::Name
    } else if is_just(&STUDENT) {
        Column::Student
    } else {
        Column::Other
    }
}
