//! A check, and the repairs that start from it.

use crate::{check, example, run};
use streamlanes_engine::{RepairSearch, with_stack};
use streamlanes_model::{MemoryKind, Schedule};
use streamlanes_scenario::Document;

fn pageable_pipeline() -> Document {
    let mut document = example("pipeline");
    let buffers = document.scenario_mut().unwrap().buffers.iter_mut();
    buffers.filter(|it| it.memory == MemoryKind::Pinned).for_each(|it| it.memory = MemoryKind::Pageable);
    document
}

#[test]
fn a_check_has_the_trace_of_a_plain_run() {
    let document = pageable_pipeline();
    assert_eq!(*check(&document).trace(), run(&document));
}

#[test]
fn a_repair_promises_the_time_that_its_document_takes() {
    let document = pageable_pipeline();
    let report = check(&document);
    let repairs = with_stack(|| RepairSearch::new(&document, &report).finish());
    let (start, end) = run(&repairs[0].document).busy_span().unwrap();
    assert_eq!(repairs[0].after, end - start);
    assert!(repairs[0].is_faster());
}

#[test]
fn a_chosen_schedule_gets_no_advice_and_no_repair() {
    let mut document = pageable_pipeline();
    assert!(!check(&document).advice().is_empty());
    document.settings.schedule = Some(Schedule::default());
    let report = check(&document);
    assert_eq!(report.advice(), []);
    assert_eq!(with_stack(|| RepairSearch::new(&document, &report).finish()), []);
}
