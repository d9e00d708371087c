//! Runs the whole course. The recorded answers are those that the lessons' explanations give.

use std::fmt::Write;

use expect_test::expect_file;
use streamlanes_lessons::{Ask, Course, Key, Lesson, OUTCOMES, Question, Reply, Task, Work};
use streamlanes_marking::{Examiner, key};
use streamlanes_model::SourceFile;
use streamlanes_scenario::Content;

use crate::with_stack;

fn outcome_of(lesson: &Lesson) -> &'static str {
    let task = Some(Task::Question(Question { prompt: "?".into(), ask: Ask::Outcome }));
    match key(&Lesson { task, ..lesson.clone() }) {
        Ok(Key::Picked(places)) => OUTCOMES[places[0]],
        other => panic!("{}: {other:?}", lesson.id),
    }
}

fn spoiled(reply: &Reply) -> Reply {
    match reply {
        Reply::Number(value) => Reply::Number(value * 2.0),
        Reply::Picked(places) => Reply::Picked(places[1..].to_vec()),
        Reply::Order(places) => Reply::Order(places.iter().rev().copied().collect()),
    }
}

#[test]
fn every_question_has_the_answer_that_its_lesson_explains() {
    with_stack(|| {
        let mut answers = String::new();
        for lesson in Course::built_in().unwrap().lessons() {
            let Some(question) = lesson.question() else { continue };
            let key = key(lesson).unwrap_or_else(|why| panic!("{}: {why}", lesson.id));
            let form = question.form(lesson.time_unit());
            let right = key.solution().unwrap();
            writeln!(answers, "{}: {}", lesson.id, form.describe(&right)).unwrap();
            assert_eq!(key.judge(&form, &right), Ok(()), "{}", lesson.id);
            assert!(key.judge(&form, &spoiled(&right)).is_err(), "{}", lesson.id);
            let is_run = !lesson.document.job().files.is_empty() && question.ask != Ask::Outcome;
            if let Some(outcome) =
                is_run.then(|| outcome_of(lesson)).filter(|&outcome| outcome != OUTCOMES[0])
            {
                writeln!(answers, "    {outcome}").unwrap();
            }
        }
        expect_file!["answers.txt"].assert_eq(&answers);
    });
}

#[test]
fn every_challenge_passes_its_solution_and_fails_its_start_and_a_wrong_answer() {
    with_stack(|| {
        let mut marks = String::new();
        for lesson in Course::built_in().unwrap().lessons().filter(|lesson| lesson.goal().is_some()) {
            let examiner = Examiner::new(lesson).unwrap_or_else(|why| panic!("{}: {why}", lesson.id));
            for name in ["start", "wrong", "solution"] {
                let mark = examiner.mark(name, &Work::Document(lesson.companion(name).unwrap().into()));
                assert_eq!(mark.passed(), name == "solution", "{}: {mark:?}", lesson.id);
                // Details and real times follow the engine's wording and calibration.
                let is_detail = |c: char| c == ':' || (c.is_ascii_digit() && lesson.time_unit() == "ms");
                let summary = mark.reason.split(is_detail).next().unwrap().trim_end();
                writeln!(marks, "{} {name}: {summary}", lesson.id).unwrap();
            }
        }
        expect_file!["marks.txt"].assert_eq(&marks);
    });
}

/// The lines among `offered` that this program prints.
fn printed(body: &str, offered: [&str; 2]) -> Key {
    let text = format!("__global__ void store(int *out) {{ *out = 1; }}\nint main() {{ {body} }}");
    let mut lesson = crate::lesson("checking-errors");
    lesson.document.content = Content::Program(vec![SourceFile { name: "a.cu".into(), text }]);
    let ask = Ask::Prints(offered.map(String::from).into());
    key(&Lesson { task: Some(Task::Question(Question { prompt: "?".into(), ask })), ..lesson }).unwrap()
}

#[test]
fn the_lessons_on_errors_and_graphs_claim_only_what_a_run_shows() {
    with_stack(|| {
        let next_call = r#"store<<<1, 1>>>(nullptr);
            if (cudaStreamQuery(0) == cudaErrorIllegalAddress) puts("next");
            if (cudaDeviceSynchronize() == cudaErrorIllegalAddress) puts("waiting");"#;
        let behind_long_work = format!(
            "void *a, *b; cudaMalloc(&a, 1 << 28); cudaMalloc(&b, 1 << 28); \
             cudaMemcpyAsync(a, b, 1 << 28, cudaMemcpyDefault); {next_call}"
        );
        assert_eq!(printed(&behind_long_work, ["next", "waiting"]), Key::Picked(vec![1]));
        assert!(crate::lesson("checking-errors").text.contains("not always the next"));

        let captures = r#"int *out; cudaMalloc(&out, 4);
            for (unsigned flags : {cudaStreamNonBlocking, cudaStreamDefault}) {
                cudaStream_t stream; cudaGraph_t graph;
                cudaStreamCreateWithFlags(&stream, flags);
                cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
                store<<<1, 1>>>(out);
                if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) puts(flags ? "non-blocking" : "blocking");
            }"#;
        assert_eq!(printed(captures, ["non-blocking", "blocking"]), Key::Picked(vec![0]));
        assert!(
            crate::lesson("graphs").text.contains("`cudaStreamNonBlocking` leaves the default stream free")
        );
    });
}
