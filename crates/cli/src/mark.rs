//! The command `mark`.

use crate::print::{print, printable};
use crate::{Failure, course, input, report, sources};
use std::path::Path;
use streamlanes_lessons::{Answer, CSV_HEADER, Grade, Mark, Work, holds_links, link};
use streamlanes_marking::Examiner;
use streamlanes_scenario::{counted, file};

const LISTS: [&str; 5] = ["csv", "tsv", "txt", "md", "eml"];
const SOURCES: [&str; 5] = ["cu", "cpp", "cc", "cxx", "c"];
const WORKBOOKS: [&str; 4] = ["xlsx", "xls", "ods", "numbers"];

/// What one argument holds.
enum Submission {
    ClassList(String),
    Single { student: String, answer: Result<Answer, String> },
}

pub fn mark(challenge: &str, inputs: &[String]) -> Result<u8, Failure> {
    let lesson = course::lesson(challenge)?;
    // A mistyped name is found before any time goes into marking.
    let submissions: Vec<Submission> = (1..).zip(inputs).map(read).collect::<Result<_, _>>()?;
    // If this fails, Ctrl-C still ends the process, only without a word.
    ctrlc::set_handler(|| {
        let _no_half_row = std::io::stdout().lock();
        report::error("marking was interrupted; the rows so far have been written");
        std::process::exit(crate::REFUSED.into());
    })
    .ok();
    let examiner = Examiner::new(&lesson).map_err(String::from)?;
    if examiner.start_passes() {
        report::note("this challenge has no goal: it passes as it is given");
    }

    print(CSV_HEADER)?;
    let mut grades = Vec::new();
    let mut write = |mark: Mark| {
        grades.push(mark.grade);
        print(&printable(&mark.csv_row())).map(drop)
    };
    for submission in submissions {
        match submission {
            Submission::ClassList(list) => examiner.mark_class(&list).try_for_each(&mut write)?,
            Submission::Single { student, answer } => write(examiner.mark_answer(&student, &answer))?,
        }
    }
    if grades.is_empty() {
        return Err("there is no answer to mark".to_owned().into());
    }
    let unreadable = grades.iter().filter(|&&grade| grade == Grade::Unreadable).count() as u32;
    if unreadable > 0 {
        report::note(&format!("{} could not be read", counted(unreadable, "answer")));
    }
    Ok(0)
}

/// `Err` is the lecturer's to mend. What a student got wrong is an unreadable answer.
fn read((number, input): (usize, &String)) -> Result<Submission, String> {
    let extension = Path::new(input).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_any = |extensions: &[&str]| extensions.contains(&extension.as_str());
    // A name such as `attempt #2.cu` is a file's, whether or not the file exists.
    if input::is_link(input) && !is_any(&LISTS) && !is_any(&SOURCES) {
        let answer = link::decode_answer(input).map_err(|error| error.to_string());
        let own = answer.as_ref().ok().map(|answer| answer.student.clone()).filter(|name| !name.is_empty());
        return Ok(Submission::Single { student: own.unwrap_or_else(|| format!("answer {number}")), answer });
    }
    if is_any(&WORKBOOKS) {
        return Err(format!("{input} is a workbook; save it as CSV"));
    }
    let text = sources::read(input)?.text;
    let single = |answer| Ok(Submission::Single { student: input.clone(), answer });
    if !is_any(&SOURCES) && !file::is_document(&text) {
        let is_list = input == "-" || is_any(&LISTS);
        if !is_list
            && let Ok(answer) = link::decode_answer(&text)
            && text.trim().lines().count() == 1
        {
            return single(Ok(answer));
        }
        if is_list || holds_links(&text) {
            return Ok(Submission::ClassList(text));
        }
    }
    if text.contains('\0') {
        return single(Err("This is not a text file.".into()));
    }
    let document = if file::is_document(&text) {
        file::read(&text).map_err(|error| error.to_string())
    } else {
        input::from_files(std::slice::from_ref(input), &[]).map(|(document, _)| document)
    };
    single(document.map(|it| Answer {
        student: String::new(),
        lesson: None,
        work: Work::Document(it.into()),
    }))
}
