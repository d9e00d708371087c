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
        ("class.txt", &format!("=1+1 {link}")),
    ]);
    let csv = folder.streamlanes("mark lesson:stray-launch good.json racing.json absent.cu class.txt").stdout;
    let rows: Vec<_> = csv.lines().map(|row| row.split(',').take(2).collect::<Vec<_>>().join(",")).collect();
    assert_eq!(
        rows,
        ["student,result", "good.json,pass", "racing.json,fail", "absent.cu,fail", "'=1+1,pass"]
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
