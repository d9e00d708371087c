mod class_list;

use streamlanes_lessons::link::{self, Link};
use streamlanes_lessons::{Ask, Course, Form, Grade, Key, Lesson, Mark, Question, Reply, Task};

fn course() -> Course {
    Course::built_in().unwrap()
}

#[test]
fn every_folder_is_a_whole_lesson_of_the_course() {
    let course = course();
    let entries =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../lessons")).unwrap().flatten();
    let mut folders: Vec<_> =
        entries.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name()).collect();
    let mut ids: Vec<_> = course.lessons().map(|lesson| lesson.id.as_str()).collect();
    folders.sort();
    ids.sort();
    assert_eq!(folders, ids);
    for lesson in course.lessons() {
        assert!(lesson.task.is_some() && !lesson.explanation.is_empty(), "{}", lesson.id);
        assert!(lesson.is_challenge() || !lesson.experiment.is_empty(), "{}", lesson.id);
    }
}

#[test]
fn lessons_survive_the_course_file_and_links() {
    let course = course();
    assert_eq!(Course::from_json(&course.to_json()).unwrap(), course);
    for lesson in course.lessons() {
        let url = format!("https://example.org/lanes/#{}", link::to_lesson(lesson));
        assert_eq!(link::decode(&url), Some(Ok(Link::Lesson(lesson.clone().into()))));
    }
    assert_eq!(link::decode("#lesson:streams"), Some(Ok(Link::BuiltIn("streams".into()))));
    assert_eq!(link::decode("#v1.0."), None);
}

#[test]
fn a_link_to_a_broken_lesson_is_refused() {
    let ask = Ask::Choice { choices: vec!["a".into(), "b".into()], right: 2 };
    let task = Some(Task::Question(Question { prompt: "Which?".into(), ask }));
    let link = link::to_lesson(&Lesson { task, ..course().lesson("streams").unwrap().clone() });
    assert_eq!(link::decode(&link), Some(Err(streamlanes_lessons::LessonError::NoRightChoice.into())));
    assert!(link::decode(&link[..40]).unwrap().unwrap_err().to_string().contains("cut off"));
}

#[test]
fn search_puts_titles_first() {
    let course = course();
    assert_eq!(course.search("PINNED pageable")[0].id, "pinned-memory");
    assert_eq!(course.search("cudaMallocAsync")[0].id, "stream-ordered-allocation");
    assert!(course.search("pinned zebra").is_empty());
}

#[test]
fn a_written_lesson_is_known_by_its_document_and_task_and_not_by_its_words() {
    let copy = |id| Lesson { id: String::new(), ..course().lesson(id).unwrap().clone() };
    let lesson = copy("both-ways");
    let identity = lesson.clone().stamped().identity();
    let reworded = Lesson { title: "Another title".into(), text: "Other words".into(), ..lesson.clone() };
    assert_eq!(reworded.stamped().identity(), identity);
    assert_ne!(
        Lesson { document: copy("pipeline").document, ..lesson.clone() }.stamped().identity(),
        identity
    );
    assert_ne!(Lesson { task: copy("pipeline").task, ..lesson.clone() }.stamped().identity(), identity);
    assert_ne!(copy("pipeline").identity(), lesson.identity());
}

#[test]
fn an_order_must_be_whole_legal_and_print_the_output() {
    let form = Form::Order { items: ["a", "b", "c"].map(String::from).into() };
    let key = Key::Order {
        before: vec![(0, 1)],
        prints: ["x\n", "y\n", "x\n"].map(String::from).into(),
        output: "x y x".into(),
    };
    let judge =
        |order: &[usize]| key.judge(&form, &Reply::Order(order.into())).map_err(|why| why.to_string());
    assert_eq!(key.solution(), Some(Reply::Order(vec![0, 1, 2])));
    assert_eq!(judge(&[0, 1, 2]), Ok(()));
    assert_eq!(judge(&[2, 1, 0]), Err("“b” does not come before “a”.".into()));
    assert_eq!(judge(&[2, 0, 1]), Err("That order is allowed, but prints “x x y”.".into()));
    assert!(judge(&[0, 1, 9]).is_err() && judge(&[0, 1]).is_err());
}

#[test]
fn no_cell_of_the_csv_is_a_formula() {
    let marks = [
        Mark {
            student: "=SUM(A1)".into(),
            grade: Grade::Pass,
            time: Some(4.0),
            reason: "a, \"b\";@c".into(),
        },
        Mark::unreadable("\t-1", "two\n+lines"),
    ];
    let expected = "'=SUM(A1),pass,4,\"a, \"\"b\"\";'@c\"\n' -1,unreadable,,two +lines\n";
    assert_eq!(marks.map(|mark| mark.csv_row()).concat(), expected);
}
