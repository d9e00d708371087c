//! The trace of a scenario has the builder's names.

use crate::{example, run};
use streamlanes_scenario::StepId;

#[test]
fn a_trace_leads_back_to_steps_and_streams() {
    let document = example("pipeline");
    let trace = run(&document);
    let fifth = trace.operations.iter().filter(|operation| operation.engine.is_some()).nth(4).unwrap();
    assert_eq!(document.generate().unwrap().step_of(&trace, fifth.stack), Some(StepId(3)));
    assert_eq!(fifth.label, "Kernel 2");
    assert_eq!(trace.streams[fifth.stream as usize].name, "Stream 2");
}

#[test]
fn a_graphs_branch_is_named_after_the_stream_of_its_launch() {
    let mut document = example("graph");
    document.scenario_mut().unwrap().streams[0].name = "Main line".into();
    assert_eq!(run(&document).streams.last().unwrap().name, "Main line, branch 2");
}

#[test]
fn a_name_that_leaves_the_code_alone_still_makes_another_job() {
    let before = example("pipeline");
    let mut after = before.clone();
    after.scenario_mut().unwrap().step_mut(StepId(2)).unwrap().name = "Send".into();
    assert_ne!(before.job(), after.job());
    assert!(run(&after).operations.iter().any(|operation| operation.label == "Send 1"));
}
