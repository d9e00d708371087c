//! A program's kernels keep their true ranges, in an estimate and in the builder, so its advice leads to full overlap.

use crate::check;
use streamlanes_engine::{Check, Effort, RepairSearch, Report, with_stack};
use streamlanes_model::{OperationKind, Settings, SourceFile};
use streamlanes_scenario::{Content, Document, Scenario};

const SOUND: &str = include_str!("../../../../../tests/verdicts/sound_pipeline.cu");
const SERIAL: &str = include_str!("../../../../../tests/verdicts/serial_pipeline.cu");
const CHUNK_BYTES: u64 = 4 << 20;

fn open(text: &str, effort: Effort) -> (Document, Report) {
    let content = Content::Program(vec![SourceFile { name: "pipeline.cu".into(), text: text.into() }]);
    let document = Document { title: String::new(), settings: Settings::default(), content };
    let report = with_stack(|| Check::new(&document.job(), effort).unwrap().finish());
    let kernels =
        report.trace().operations.iter().filter(|it| matches!(it.kind, OperationKind::Kernel { .. }));
    let ranges: Vec<_> =
        kernels.flat_map(|it| it.reads.iter().chain(&it.writes)).map(|it| (it.offset, it.bytes)).collect();
    assert_eq!(ranges, [0, 0, 1, 1, 2, 2, 3, 3].map(|chunk| (chunk * CHUNK_BYTES, CHUNK_BYTES)));
    (document, report)
}

/// Whether the total is that of the busiest engine, with one chunk to fill the pipeline and drain it.
fn overlaps_fully(report: &Report) -> bool {
    let work: Vec<_> = report.trace().operations.iter().filter(|it| it.engine.is_some()).collect();
    assert_eq!(work.len(), 12);
    let stages: Vec<u64> = work[..3].iter().map(|it| it.alone).collect();
    let least = stages.iter().sum::<u64>() + 3 * stages.iter().max().unwrap();
    let (first, last) = report.trace().busy_span().unwrap();
    (last - first) * 100 <= least * 112
}

#[test]
fn a_sound_pipeline_has_no_race_in_the_builder() {
    let (document, report) = open(SOUND, Effort::Full);
    let content = Content::Scenario(Scenario::from_trace(report.trace()).unwrap().scenario);
    let rebuilt = check(&Document { content, ..document }.job());
    assert_eq!(rebuilt.hazards.hazards, []);
    assert!(rebuilt.advice().is_empty() && overlaps_fully(&rebuilt));
}

#[test]
fn the_advice_on_a_serial_pipeline_ends_in_full_overlap() {
    let (mut document, mut report) = open(SERIAL, Effort::Automatic);
    assert!(!overlaps_fully(&report));
    for _ in 0..3 {
        let first = with_stack(|| RepairSearch::new(&document, &report).until_first().finish_first());
        let Some((repair, checked)) = first else { break };
        document = repair.document;
        report = checked;
    }
    assert_eq!(report.hazards.hazards, []);
    assert!(report.advice().is_empty() && overlaps_fully(&report), "{:#?}", report.advice());
}
