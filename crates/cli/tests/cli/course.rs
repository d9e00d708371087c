use crate::Folder;

const SOLUTION: &str = include_str!("../../../../lessons/stray-launch/solution.streamlanes.json");
const RACING: &str = include_str!("../../../../lessons/stray-launch/wrong.streamlanes.json");

#[test]
fn lessons_are_listed_and_run() {
    let folder = Folder::with::<&str>(&[]);
    let list: serde_json::Value = serde_json::from_str(&folder.streamlanes("lessons --json").stdout).unwrap();
    assert_eq!(
        (&list[0]["id"], &list[0]["title"]),
        (&"what-overlaps".into(), &"What can happen at once".into())
    );
    folder.streamlanes("run lesson:fork-and-join").is(0, "sum 1720\n");
    folder.streamlanes("run lesson:unheard-of").is(2, "").says("no lesson is called `unheard-of`");
}

#[test]
fn each_answer_gets_a_row() {
    let link = Folder::with(&[("a.json", SOLUTION)]).streamlanes("link a.json").stdout;
    let folder = Folder::with(&[
        ("good.json", SOLUTION),
        ("racing.json", RACING),
        ("broken.json", &SOLUTION[..100]),
        ("class.txt", &format!("=1+1 {link}")),
    ]);
    let csv =
        folder.streamlanes("mark lesson:stray-launch good.json racing.json broken.json class.txt").stdout;
    let rows: Vec<_> = csv.lines().map(|row| row.split(',').take(2).collect::<Vec<_>>().join(",")).collect();
    assert_eq!(
        rows,
        ["student,result", "good.json,pass", "racing.json,fail", "broken.json,unreadable", "'=1+1,pass"]
    );
    assert!(csv.contains("good.json,pass,4,") && csv.contains("It has a race"), "{csv}");
}

#[test]
fn a_stored_lesson_still_marks_a_stored_answer() {
    let lesson = include_str!("../../../document/scenario/tests/stored/v1-lesson.link");
    let answer = include_str!("../../../document/scenario/tests/stored/v1-answer.link");
    let csv = Folder::with::<&str>(&[]).streamlanes(&format!("mark {lesson} {answer}")).stdout;
    assert!(csv.contains("Ada,pass,4,"), "{csv}");
}

#[test]
fn a_missing_file_is_an_error_and_fails_nobody() {
    let folder = Folder::with(&[("good.json", SOLUTION)]);
    for name in ["absent.csv", "absent.cu", "attempt#2.cu"] {
        folder.streamlanes(&format!("mark lesson:stray-launch good.json {name}")).is(2, "").says(name);
    }
}

#[test]
fn a_list_that_excel_saved_keeps_its_accents() {
    let link = Folder::with(&[("a.json", SOLUTION)]).streamlanes("link a.json").stdout;
    let list = [b"Week 3;\r\nLink;Name\r\n", link.trim().as_bytes(), b";Jos\xe9\r\n;Zo\xeb\r\n"].concat();
    let marks = "student,result,time,reason\n\
                 José,pass,4,\"It does all the work, meets the goal and has no race.\"\n\
                 Zoë,unreadable,,This row holds no answer link.\n";
    let folder = Folder::with(&[("class.csv", list)]);
    folder.streamlanes("mark stray-launch class.csv").is(0, marks).says("1 answer could not be read");
}

#[cfg(unix)]
#[test]
fn an_interruption_keeps_the_finished_rows() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let right = include_str!("../../../../lessons/write-a-pipeline/solution.cu");
    let endless = right.replace("cudaDeviceSynchronize();", "for (unsigned i = 0;; i++) srand(i);");
    let folder = Folder::with(&[("right.cu", right), ("endless.cu", &endless)]);
    let mut command = Command::new(crate::STREAMLANES);
    command.args(["mark", "lesson:write-a-pipeline", "right.cu", "endless.cu"]).current_dir(&folder.0);
    let mut marking = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut rows = BufReader::new(marking.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(rows.nth(1).unwrap().starts_with("right.cu,pass,8,"));
    Command::new("sh").args(["-c", &format!("kill -INT {}", marking.id())]).status().unwrap();
    assert_eq!(rows.next(), None);
    let outcome = marking.wait_with_output().unwrap();
    assert_eq!(outcome.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&outcome.stderr).contains("interrupted"));
}
