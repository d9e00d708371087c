//! The trace of a scenario has the builder's names.

use crate::{check, example, run};
use streamlanes_model::MemoryKind;
use streamlanes_present::findings::message;
use streamlanes_scenario::{
    Action, Argument, Body, Document, Kernel, Lane, Region, Shape, Size, Source, Step, StepId,
};

/// The empty example with these actions on its one buffer, each in the next stream in turn.
fn with_steps(names: [&str; 2], actions: impl Fn(Region) -> Vec<Action>) -> Document {
    let mut document = example("empty");
    let scenario = document.scenario_mut().unwrap();
    let buffer = scenario.add_buffer("my data", MemoryKind::Device, Size(4 << 20), 0);
    for (stream, name) in scenario.streams.iter_mut().zip(names) {
        stream.name = name.into();
    }
    for (index, action) in actions(buffer.into()).into_iter().enumerate() {
        let lane = Lane::Stream(scenario.streams[index % 2].id);
        scenario.steps.push(Step::new(StepId(index as u32 + 1), lane, action));
    }
    document
}

fn messages(document: &Document) -> Vec<String> {
    let report = check(document);
    report.findings().map(|finding| message(finding, &report.names())).collect()
}

#[test]
fn a_race_is_told_in_the_builders_names_whatever_they_are() {
    let memsets = |region| vec![Action::Memset { region, value: 1 }, Action::Memset { region, value: 2 }];
    let mut document = with_steps(["Main line", "stream"], memsets);
    document.scenario_mut().unwrap().steps[1].name = "the `same` bytes".into();
    let [message] = &messages(&document)[..] else { panic!("one race was expected") };
    assert!(message.contains("bytes 0 to 4194303 of my data (device), and"), "{message}");
    let remedy = "Record an event in Main line after “Memset my data”, and make stream wait for it before “the `same` bytes”.";
    assert!(message.ends_with(remedy), "{message}");
}

#[test]
fn a_kernels_fault_names_the_builders_buffer() {
    let source = Source::Own("__global__ void past(float *p) { p[1 << 20] = 1; }".into());
    let document = with_steps(["One", "Two"], |region| {
        let body = Body::Code { source: source.clone(), arguments: vec![Argument::Buffer(region)] };
        vec![Action::Kernel(Kernel { body, shape: Shape::Share(1), cooperative: false })]
    });
    assert!(messages(&document)[0].contains("past the end of my data (device)"), "{:?}", messages(&document));
}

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
