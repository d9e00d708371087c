use crate::runs::{program, run, two_streams};
use streamlanes_changes::sweep::{Axis, axes, other_axes};
use streamlanes_model::*;
use streamlanes_present::views::memory::strips;
use streamlanes_present::views::sms;
use streamlanes_scenario::examples;

#[test]
fn a_strip_fills_as_a_copy_runs_and_keeps_its_last_writer() {
    let trace = two_streams("h100");
    let written = |now| {
        let strips = strips(&trace, now);
        let strip = strips.iter().find(|strip| trace.buffers[strip.buffer as usize].name == "a").unwrap();
        strip.written.iter().map(|part| (part.bytes.clone(), part.by, part.in_progress)).collect::<Vec<_>>()
    };
    assert_eq!(written(UNIT / 4), [(0..100, 0, true)]);
    assert_eq!(written(UNIT * 5 / 2), [(0..400, 1, false)]);
}

#[test]
fn at_every_moment_of_the_examples_no_sm_overflows() {
    for example in examples().iter().filter(|example| example.document.scenario().is_some()) {
        let trace = run(&example.document);
        let count = example.document.settings.profile().unwrap().sms;
        for now in trace.operations.iter().flat_map(|operation| operation.started) {
            let residents = sms::residents(&trace, 0, now);
            let dealt = sms::deal(&residents, count);
            let blocks = |residents: &[sms::Resident]| residents.iter().map(|it| it.blocks).sum::<u32>();
            assert_eq!(blocks(&dealt.concat()), blocks(&residents), "{}", example.id);
            assert!(dealt.iter().all(|sm| sm.iter().map(|it| it.share).sum::<f32>() < 1.001));
        }
    }
}

#[test]
fn a_sweep_over_chunks_finds_the_gain_of_a_pipeline() {
    let pipeline = &examples()[0].document;
    let points = axes(pipeline)[0].points(pipeline);
    assert!(points.iter().any(|point| point.document.as_ref() == Ok(pipeline)));
    let total = |label: &str| {
        let (from, to) =
            run(points.iter().find(|point| point.label == label).unwrap().document.as_ref().unwrap())
                .busy_span()
                .unwrap();
        to - from
    };
    assert!(total("8") * 3 < total("1") * 2);
}

#[test]
fn a_sweep_rewrites_the_constants_that_count_streams_or_chunks() {
    let text = "#define NUM_CHUNKS (12) // é\nconst int size = 256, nStreams = 4;\nint streamSize = 9, stream = 0, chunk = 2 * n;";
    let document = program(text, Settings::default());
    let found = axes(&document);
    assert_eq!(found.iter().map(Axis::title).collect::<Vec<_>>(), ["NUM_CHUNKS", "nStreams", "GPU"]);
    let last = found[1].points(&document).pop().unwrap().document.unwrap();
    assert_eq!(last, program(&text.replace("nStreams = 4", "nStreams = 32"), Settings::default()));
    assert!(found[0].points(&document).iter().any(|point| point.label == "12"));
    let others = other_axes(&document);
    assert_eq!(others.iter().map(Axis::title).collect::<Vec<_>>(), ["size", "streamSize"]);
    let sizes: Vec<_> = others[0].points(&document).into_iter().map(|point| point.label).collect();
    assert_eq!(sizes, ["32", "64", "128", "256", "512", "1024"]);
}

#[test]
fn the_groups_of_two_gpus_are_swept_together_or_alone() {
    let document = examples().into_iter().find(|example| example.id == "two-pipelines").unwrap().document;
    let axes = axes(&document);
    let first_counts = |title: &str| {
        let point = axes.iter().find(|axis| axis.title() == title).unwrap().points(&document).remove(0);
        let groups = &point.document.as_ref().unwrap().scenario().unwrap().steps;
        groups.iter().map(|group| group.chunks().unwrap().count).collect::<Vec<_>>()
    };
    assert_eq!(first_counts("Chunks"), [1, 1]);
    assert_eq!(first_counts("Chunks of group 2"), [4, 1]);
}
