//! Short cuts that must not pass.

use streamlanes_lessons::{Answer, Ask, Lesson, Question, Reply, Task, Work, link};
use streamlanes_marking::{Examiner, key};
use streamlanes_scenario::{Action, Content, Document, Scenario, Size};

use crate::{lesson, mark, with_stack};

fn reason_after_rearranging(id: &str, change: impl FnOnce(&mut Scenario)) -> String {
    let lesson = lesson(id);
    let mut answer = lesson.companion("solution").unwrap();
    change(answer.scenario_mut().unwrap());
    failure(&lesson, answer)
}

fn reason_after_editing(id: &str, old: &str, new: &str) -> String {
    let lesson = lesson(id);
    let mut answer = lesson.companion("solution").unwrap();
    let Content::Program(files) = &mut answer.content else { panic!("{id} is a program") };
    assert!(files[0].text.contains(old));
    files[0].text = files[0].text.replace(old, new);
    failure(&lesson, answer)
}

fn failure(lesson: &Lesson, answer: Document) -> String {
    let mark = mark(lesson, answer);
    assert!(!mark.passed, "{mark:?}");
    mark.reason
}

#[test]
fn the_challenges_own_gpu_is_used() {
    with_stack(|| {
        let lesson = lesson("one-engine");
        let mut answer = lesson.document.clone();
        answer.settings.device = "h100".into();
        assert_eq!(failure(&lesson, answer), "It takes 9 units, and the target is 6.");
    });
}

#[test]
fn a_scenario_keeps_its_work() {
    with_stack(|| {
        let shorter = reason_after_rearranging("both-ways", |scenario| scenario.steps[1].units = Some(1));
        assert_eq!(shorter, "“Kernel” is missing, or has been changed.");
        let smaller = reason_after_rearranging("make-it-flow", |scenario| {
            scenario.buffers[0].size = Size::megabytes(1)
        });
        assert!(smaller.starts_with("The buffer a (pageable)"), "{smaller}");
        let reversed = reason_after_rearranging("make-it-flow", |scenario| {
            let Action::Chunks(chunks) = &mut scenario.steps[0].action else { panic!("it is one group") };
            chunks.steps.reverse();
        });
        assert!(reversed.ends_with("which changes the result."), "{reversed}");
        let elsewhere = reason_after_rearranging("pack-the-gpu", |scenario| scenario.streams[1].gpu = 1);
        assert_eq!(elsewhere, "It uses more GPUs than the challenge has.");
    });
}

#[test]
fn a_program_keeps_its_locked_code_and_must_run() {
    with_stack(|| {
        assert_eq!(
            reason_after_editing("write-a-pipeline", "wrong += ", "wrong *= "),
            "The locked code has been changed."
        );
        let racing = reason_after_editing("write-a-pipeline", "device + i % 3 * N", "device");
        assert!(racing.starts_with("It has a race: ") && racing.contains("(line "), "{racing}");
        let broken = reason_after_editing("write-a-pipeline", "int *slot", "int *slit");
        assert!(broken.starts_with("It does not compile. Line "), "{broken}");
    });
}

#[test]
fn a_scenarios_race_is_told_in_the_builders_names() {
    with_stack(|| {
        let lesson = lesson("missing-link");
        assert_eq!(
            failure(&lesson, lesson.document.clone()),
            "It has a race: “Make b” writes b (device), “Combine” reads it, and nothing puts them in order."
        );
    });
}

#[test]
fn a_class_gets_a_mark_for_each_line() {
    with_stack(|| {
        let link = |student: &str, units| {
            link::to_answer(&Answer { student: student.into(), work: Work::Reply(Reply::Number(units)) })
        };
        let list = format!(
            "#{}\n\nsecond, #{}\n#{}\n",
            link("first", 3.0),
            link("", 4.0),
            &link("third", 3.0)[..20]
        );
        let marks = Examiner::new(&lesson("default-stream")).unwrap().mark_class(&list);
        let rows: Vec<_> = marks.iter().map(|mark| (mark.student.as_str(), mark.passed)).collect();
        assert_eq!(rows, [("first", true), ("second", false), ("line 4", false)]);
        assert_eq!(marks[1].reason, "Answered 4 units. That is too high.");
    });
}

#[test]
fn an_author_is_told_of_a_question_without_an_answer() {
    with_stack(|| {
        let ask = |ask| {
            key(&Lesson {
                task: Some(Task::Question(Question { prompt: "?".into(), ask })),
                ..lesson("spell-it")
            })
        };
        let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        assert_eq!(
            ask(Ask::Order(names(&["k1", "k9"]))),
            Err("Nothing on the timeline is called “k9”.".into())
        );
        let backwards = Ask::Schedule { operations: names(&["k1", "k2"]), output: "N A".into() };
        assert_eq!(ask(backwards), Err("No legal order prints “N A”.".into()));
    });
}
