//! Short cuts that must not pass.

use streamlanes_lessons::{Answer, Ask, Goal, Grade, Lesson, Mark, Question, Reply, Task, Work, link};
use streamlanes_marking::{Examiner, key};
use streamlanes_model::SourceFile;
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
    assert!(!mark.passed(), "{mark:?}");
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

fn mark_pipeline(text: &str) -> Mark {
    let lesson = lesson("write-a-pipeline");
    let content = Content::Program(vec![SourceFile { name: "answer.cu".into(), text: text.into() }]);
    mark(&lesson, Document { content, ..lesson.document.clone() })
}

#[test]
fn comments_neither_lock_nor_unlock_code() {
    with_stack(|| {
        let right = include_str!("../../../../../tests/answers/mark_comment.cu");
        for text in
            [right, &right.replace("*= 3; }", "*= 3; /* mine */ }"), &right.replace("// END LOCKED", "")]
        {
            assert_eq!(mark_pipeline(text).grade, Grade::Pass, "{text}");
        }
        let (before, checker) = right.rsplit_once("// LOCKED").unwrap();
        let cheat = format!("{before}/* // LOCKED{checker} */ {}", checker.replace("wrong +=", "wrong *="));
        assert_eq!(mark_pipeline(&cheat).reason, "The locked code has been changed.");
    });
}

#[test]
fn a_program_keeps_to_the_room_that_it_was_given() {
    with_stack(|| {
        let greedy = include_str!("../../../../../tests/answers/mark_own_buffer.cu");
        let reason = "It takes 9216 bytes of device memory at once, and there is room for 3072.";
        assert_eq!(mark_pipeline(greedy).reason, reason);
        let swapped = greedy.replace("int*big;", "cudaFree(device);int*big;");
        assert_eq!(mark_pipeline(&swapped).reason, reason.replace("9216", "6144"));
    });
}

#[test]
fn a_race_is_told_with_the_lines_that_issue_its_two_sides() {
    with_stack(|| {
        let racing = include_str!("../../../../../tests/answers/mark_race_line.cu");
        let reason = mark_pipeline(racing).reason;
        let lines: Vec<&str> = reason.split("(line ").skip(1).map(|rest| &rest[..2]).collect();
        assert!(lines.len() == 2 && lines.iter().all(|line| ["15", "16", "17"].contains(line)), "{reason}");
    });
}

#[test]
fn an_answer_counts_only_for_the_lesson_that_it_names() {
    with_stack(|| {
        let examiner = Examiner::new(&lesson("default-stream")).unwrap();
        let to = |id| Answer::new("Ada", &lesson(id), Work::Reply(Reply::Number(3.0)));
        let mark = |answer| examiner.mark_answer("Ada", &Ok::<_, String>(answer));
        assert_eq!(mark(to("default-stream")).grade, Grade::Pass);
        assert_eq!(mark(Answer { lesson: None, ..to("pipeline") }).grade, Grade::Pass);
        let refused = mark(to("pipeline"));
        assert_eq!(
            (refused.grade, &*refused.reason),
            (Grade::Fail, "This answers another lesson, “The pipeline”.")
        );
    });
}

#[test]
fn a_challenge_needs_a_goal_unless_its_start_has_a_fault() {
    with_stack(|| {
        let without_goal = |id| Lesson { task: Some(Task::Challenge(Goal::default())), ..lesson(id) };
        assert!(Examiner::new(&without_goal("both-ways")).unwrap().start_passes());
        assert!(!Examiner::new(&without_goal("missing-link")).unwrap().start_passes());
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
            link::to_answer(&Answer::new(
                student,
                &lesson("default-stream"),
                Work::Reply(Reply::Number(units)),
            ))
        };
        let list = format!(
            "#{}\n\nsecond, #{}\n#{}\n",
            link("first", 3.0),
            link("", 4.0),
            &link("third", 3.0)[..20]
        );
        let marks: Vec<_> = Examiner::new(&lesson("default-stream")).unwrap().mark_class(&list).collect();
        let rows: Vec<_> = marks.iter().map(|mark| (mark.student.as_str(), mark.grade)).collect();
        assert_eq!(rows, [("first", Grade::Pass), ("second", Grade::Fail), ("line 4", Grade::Unreadable)]);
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
            .map_err(String::from)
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
