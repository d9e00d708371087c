use crate::{append, example, random, scenario};
use expect_test::expect_file;
use streamlanes_scenario::{Template::*, *};

#[test]
fn the_first_example_reads_well() {
    expect_file!["pipeline.cu"].assert_eq(&example("pipeline").generate().unwrap().text);
}

#[test]
fn every_kind_of_step_reads_well() {
    let document = file::read(include_str!("../stored/v1-scenario.streamlanes.json")).unwrap();
    expect_file!["everything.cu"].assert_eq(&document.generate().unwrap().text);
}

#[test]
fn lines_and_steps_lead_to_each_other() {
    random::check(random::scenarios(), |scenario| {
        let generated = scenario.generate(&Default::default());
        assert_eq!(generated.text.lines().count(), generated.lines.len());
        for step in &scenario.steps {
            let lines = generated.lines_of(step.id);
            assert!(
                !lines.is_empty() && lines.iter().all(|line| generated.step_at_line(*line) == Some(step.id))
            );
        }
    });
}

#[test]
fn names_never_become_code() {
    let name = "x\"); exit(7); /* \\\n#error 🙂 ??/";
    let mut scenario = scenario("empty");
    append(&mut scenario, 1, &[Wait, Upload, Kernel, Record]);
    scenario.streams.iter_mut().for_each(|stream| stream.name = name.into());
    scenario.buffers.iter_mut().for_each(|buffer| buffer.name = name.into());
    scenario.steps.iter_mut().for_each(|step| step.name = name.into());
    let text = scenario.generate(&Default::default()).text;
    assert!(text.contains("xExit7ErrorKernel<<<") && text.contains("xExit7ErrorStream2"), "{text}");
    for line in text.lines() {
        assert!(line.trim().starts_with("//") || !line.contains("exit(7)"), "{line}");
        assert!(!line.contains("#error") && !line.contains("/*") && !line.ends_with(['\\', '/']), "{line}");
    }
}

#[test]
fn a_job_gets_the_gpus_that_its_scenario_uses() {
    let mut document = example("two-gpus");
    document.settings.gpus = 1;
    assert_eq!(document.job().settings.gpus, 2);
}
