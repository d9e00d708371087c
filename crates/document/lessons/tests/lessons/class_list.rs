//! Class lists as they reach a lecturer.

use std::sync::LazyLock;

use streamlanes_lessons::{Answer, Course, Lesson, Reply, Work, class_list, link};

use crate::course;

const SITE: &str = "https://example.org/a-course/on-streams/";

fn lesson(id: &str) -> Lesson {
    static COURSE: LazyLock<Course> = LazyLock::new(course);
    COURSE.lesson(id).unwrap().clone()
}

fn url(id: &str, student: &str, number: f64) -> String {
    format!(
        "{SITE}#{}",
        link::to_answer(&Answer::new(student, &lesson(id), Work::Reply(Reply::Number(number))))
    )
}

/// Reads a list in which `{1}` and `{2}` are links with those replies, changed by `mangle`.
fn read_mangled(list: &str, mangle: impl Fn(String) -> String) -> String {
    let [one, two] = [("ada", 1.0), ("josé", 2.0)].map(|(name, number)| mangle(url("streams", name, number)));
    let entries = class_list(&list.replace("{1}", &one).replace("{2}", &two), &lesson("streams"));
    let rows = entries.into_iter().map(|entry| match entry.answer.map(|answer| answer.work) {
        Ok(Work::Reply(Reply::Number(number))) => format!("{}={number}", entry.student),
        Ok(_) => format!("{}=document", entry.student),
        Err(_) => format!("{}=unreadable@{}", entry.student, entry.line),
    });
    rows.collect::<Vec<_>>().join("|")
}

fn read(list: &str) -> String {
    read_mangled(list, |url| url)
}

fn folded(url: &str, width: usize, fold: &str) -> String {
    url.as_bytes().chunks(width).map(String::from_utf8_lossy).collect::<Vec<_>>().join(fold)
}

#[test]
fn tables_give_the_name_column_however_they_are_saved() {
    for list in [
        "Name,Link\nAda King,{1}\nJosé Ruiz,{2}\n",
        "\u{feff}sep=;\r\nWeek 3; streams\r\n;;\r\nLink;Remark;Student name\r\n{1};late, sorry;Ada King\r\n;;\r\n{2};attempt #2;José Ruiz\r\n",
        "Student answers\n\nTimestamp\tEmail Address\tYour name\tPaste your answer link\n1/2/2026 10:00\ta@example.org\tAda King\t{1}\n1/2/2026 11:00\tj@example.org\tJosé Ruiz\t{2} (attempt #2)",
        "Last name,First name,Username,File name,Submission\nKing,Ada,ak,a.txt,\"Mine:\n{1}\nThanks, Ada\"\nRuiz,José,jr,b.txt,{2}",
        "ID,Name,Your name,Answer\n1,,Ada King,{1}\nID,Name,Your name,Answer\n2,José Ruiz,,{2}",
        "student_id,studentName,url\r7,Ada King,{1}\r8,José Ruiz,{2}\r",
        "# Marks\n\n| Student | Link |\n|---|---|\n| Ada King | [mine]({1}) |\n| José Ruiz | <{2}> |",
        "Homework 3\n2026-01-02 10:00,a@example.org,Ada King,{1},see v1.2.3\n2026-01-02 11:00,j@example.org,José Ruiz,{2},attempt #2",
        "Name,Link\n\"Ada King,{1}\nJosé Ruiz,{2}\n",
        "Answers:\n- [Ada King]({1})\n2. **José Ruiz**: [my answer]({2}).",
        "Name Link\nAda King {1} attempt #2\nJosé Ruiz: [{2}]({2})",
    ] {
        assert_eq!(read(list), "Ada King=1|José Ruiz=2", "{list}");
    }
}

#[test]
fn without_a_name_column_the_name_is_before_the_link_or_in_it() {
    assert_eq!(read("King, Ada {1}\n{2} attempt #2"), "King, Ada=1|josé=2");
    assert_eq!(read("King, Ada;{1}\n\"Seat #4\";{2}"), "King, Ada=1|Seat #4=2");
    assert_eq!(read("Time,Link\n10:00,{1}\n11:00,{2}"), "ada=1|josé=2");
    let plain = streamlanes_scenario::link::encode(&lesson("both-ways").document);
    assert_eq!(read(&format!("<{SITE}#{plain}>\nBo {plain}")), "Both ways at once=document|Bo=document");
}

#[test]
fn links_are_found_in_redirects() {
    let encoded =
        |url: String| url.replace('%', "%25").replace(':', "%3A").replace('/', "%2F").replace('#', "%23");
    let redirect = |url| format!("https://safe.example.org/?url={}&data=05%7C02&reserved=0", encoded(url));
    for list in ["Link,Name\n{1},Ada\n{2},José", "Ada {1}\nJosé {2}"] {
        assert_eq!(read_mangled(list, redirect), "Ada=1|José=2");
        assert_eq!(read_mangled(list, |url| redirect(redirect(url))), "Ada=1|José=2");
    }
}

#[test]
fn links_are_found_wherever_they_are_folded() {
    for width in 10..80 {
        for fold in ["\n", "\r\n  ", "\n> ", "=\r\n"] {
            for list in ["Name,Link,Remark\nAda,{1},none\nJosé,\"{2}\",\n", "Ada {1}\nJosé:\n{2}\n"] {
                let read = read_mangled(list, |url| folded(&url, width, fold));
                assert_eq!(read, "Ada=1|José=2", "{width} {fold:?} {list}");
            }
        }
    }
}

#[test]
fn a_row_without_a_whole_link_is_unreadable_and_spoils_no_other() {
    let whole = url("streams", "", 3.0);
    let cut = &whole[..whole.len() - 4];
    let list = format!("Name,Link\nBo,\n\nCy,{cut}\nAda,{{1}}\nDi,attempt #2\nJosé,{{2}}");
    assert_eq!(
        read_mangled(&list, |url| folded(&url, url.len() - 9, "\n")),
        "Bo=unreadable@2|Cy=unreadable@4|Ada=1|Di=unreadable@7|José=2"
    );
    assert_eq!(read("Bo\nAda {1}\nCy"), "Bo=unreadable@1|Ada=1|Cy=unreadable@3");
}

#[test]
fn of_several_answers_in_a_row_the_one_to_this_lesson_is_taken() {
    let other = url("events", "ada", 9.0);
    assert_eq!(read(&format!("Name,Events,Streams\nAda,{other},{{1}}\nBo,{other},")), "Ada=1|Bo=9");
}
