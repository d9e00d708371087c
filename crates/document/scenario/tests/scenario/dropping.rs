//! What a dropped step is taken to mean, and which waits are refused.

use crate::{append, outline, scenario};
use expect_test::expect;
use streamlanes_scenario::{Template::*, *};

/// Drops each template at the end of its column, and gives a line for each step with the data that it uses.
fn dropped(drops: &[(usize, Template)]) -> Vec<String> {
    let mut scenario = three_streams();
    drops.iter().for_each(|(column, template)| _ = append(&mut scenario, *column, &[*template]));
    lines(&scenario)
}

fn three_streams() -> Scenario {
    let mut scenario = scenario("empty");
    scenario.add_stream(StreamKind::Blocking);
    scenario
}

fn lines(scenario: &Scenario) -> Vec<String> {
    let line = |step| format!("{} {}", scenario.label(step), scenario.data_of(step)).trim().to_owned();
    scenario.all_steps().map(line).collect()
}

#[test]
fn a_kernel_takes_the_data_of_an_upload_and_a_download_wherever_it_lands() {
    for copies in [0, 1] {
        for (column, row) in [1, 2].into_iter().flat_map(|column| [0, 1].map(|row| (column, row))) {
            let mut scenario = three_streams();
            let steps = append(&mut scenario, copies, &[Upload, Download]);
            let kernel = scenario.add(Kernel, scenario.spot_before(steps[row]), scenario.lanes()[column]);
            let data = scenario.data_of(scenario.step(kernel).unwrap());
            assert_eq!(data, "a → a", "copies in column {copies}, kernel in {column} above row {row}");
        }
    }
}

#[test]
fn a_kernel_that_came_first_takes_the_data_that_comes_later() {
    assert_eq!(dropped(&[(1, Kernel), (1, Download)]), ["Kernel writes a", "Download a"]);
    let mut scenario = three_streams();
    let kernel = append(&mut scenario, 1, &[Kernel])[0];
    scenario.add(Upload, scenario.spot_before(kernel), Lane::Host);
    append(&mut scenario, 0, &[Download]);
    assert_eq!(lines(&scenario), ["Upload a", "Kernel a → a", "Download a"]);
}

#[test]
fn a_kernel_writes_what_is_downloaded_after_it() {
    let mut scenario = three_streams();
    let download = append(&mut scenario, 1, &[Upload, Upload, Download])[2];
    scenario.add(Kernel, scenario.spot_before(download), scenario.lanes()[1]);
    assert_eq!(lines(&scenario), ["Upload a", "Upload b", "Kernel a, b → b", "Download b"]);
}

#[test]
fn a_kernel_reads_a_blocking_upload_beside_the_data_of_its_stream() {
    assert_eq!(
        dropped(&[(0, Upload), (1, Upload), (1, Kernel), (1, Download)])[2..],
        ["Kernel b, a → b", "Download b"]
    );
}

#[test]
fn a_stream_for_each_engine_hands_its_data_on() {
    let round = [(1, Upload), (2, Kernel), (3, Download)];
    let expected = ["Upload a", "Kernel a → a", "Download a", "Upload b", "Kernel 2 b → b", "Download b"];
    assert_eq!(dropped(&[round, round].concat()), expected);
}

#[test]
fn a_result_follows_a_wait_or_a_synchronization() {
    for order in [&[(1, Record), (2, Wait)][..], &[(1, StreamSync)], &[(0, DeviceSync)]] {
        let drops = [&[(1, Upload), (1, Kernel)], order, &[(2, Kernel)]].concat();
        assert_eq!(dropped(&drops).last().unwrap(), "Kernel 2 a → a");
    }
}

#[test]
fn work_beside_a_whole_pipeline_is_independent_of_it() {
    let pipeline = [(1, Upload), (1, Kernel), (1, Download)];
    assert_eq!(
        dropped(&[&pipeline[..], &[(2, Kernel), (3, Download)]].concat())[3..],
        ["Kernel 2", "Download b"]
    );
    assert_eq!(dropped(&[(1, Upload), (2, Download)]), ["Upload a", "Download b"]);
}

#[test]
fn a_kernel_takes_no_data_from_another_gpu() {
    let mut scenario = three_streams();
    scenario.streams[1].gpu = 1;
    append(&mut scenario, 1, &[Upload]);
    append(&mut scenario, 2, &[Kernel]);
    assert_eq!(lines(&scenario), ["Upload a", "Kernel"]);
}

#[test]
fn new_and_duplicated_kernels_are_numbered_unless_they_have_a_name() {
    let mut scenario = three_streams();
    let kernels = append(&mut scenario, 1, &[Kernel, Kernel, Kernel]);
    scenario.step_mut(kernels[1]).unwrap().name = "blur".into();
    let copies = scenario.duplicate(&kernels);
    assert_eq!(lines(&scenario), ["Kernel", "blur", "Kernel 3", "Kernel 4", "blur", "Kernel 5"]);
    scenario.set_kernel_source(copies[0], Some(Source::Library(LibraryKernel::Scale)));
    assert_eq!(scenario.label(scenario.step(copies[0]).unwrap()), "scale");
}

/// A kernel in each of three streams, of which the second waits for the first and the third for the second.
fn chain() -> (Scenario, [StepId; 3]) {
    let mut scenario = three_streams();
    let kernels = [1, 2, 3].map(|column| append(&mut scenario, column, &[Kernel])[0]);
    scenario.connect(kernels[0], kernels[1]).unwrap();
    scenario.connect(kernels[1], kernels[2]).unwrap();
    (scenario, kernels)
}

#[test]
fn a_wait_that_closes_a_cycle_or_repeats_another_is_refused() {
    let (before, [first, second, third]) = chain();
    for (from, to, reason) in [
        (second, first, "cycle"),
        (third, first, "cycle"),
        (first, second, "already"),
        (first, third, "already"),
    ] {
        let mut scenario = before.clone();
        assert!(scenario.connect(from, to).unwrap_err().to_string().contains(reason));
        assert_eq!(scenario, before);
    }
}

#[test]
fn a_cycle_through_the_host_is_refused() {
    let mut scenario = three_streams();
    let first = append(&mut scenario, 1, &[Kernel, Record])[0];
    append(&mut scenario, 0, &[EventSync]);
    let second = append(&mut scenario, 2, &[Kernel])[0];
    assert!(scenario.connect(second, first).unwrap_err().to_string().contains("cycle"));
}

#[test]
fn a_record_that_moves_down_takes_its_waits_along() {
    let mut scenario = three_streams();
    let [first, second, third] = [1, 2, 3].map(|column| append(&mut scenario, column, &[Kernel])[0]);
    scenario.connect(first, second).unwrap();
    scenario.connect(third, first).unwrap();
    expect![[r#"
        Stream 3: Kernel 3
        Stream 3: Record e2
        Stream 1: Wait for e2
        Stream 1: Kernel
        Stream 1: Record e1
        Stream 2: Wait for e1
        Stream 2: Kernel 2
    "#]]
    .assert_eq(&outline(&scenario));
}

#[test]
fn a_dropped_wait_repeats_no_other() {
    let lines = dropped(&[(1, Record), (2, Record), (3, Wait), (3, Wait), (3, Wait)]);
    assert_eq!(lines[2..], ["Wait for e2", "Wait for e1", "Event wait"]);
}
