//! `truth.tsv` has what an H100 did before and after each change.

use crate::{assert_near, read, recorded, total_us};

#[test]
fn replays_and_predictions_agree_with_the_gpu() {
    let truth = String::from_utf8(recorded("truth.tsv")).unwrap();
    let mut errors = Vec::new();
    for line in truth.lines().skip(1) {
        let [name, changes, span, ..] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let (capture, span) = (read(&recorded(&format!("{name}.json.gz"))).unwrap(), span.parse().unwrap());
        if changes == "-" {
            assert_near(capture.rebuild(None).summary.span as f64 / 1e3, span, 0.001);
            assert_near(total_us(&capture, ""), span, 0.02);
        } else {
            assert_near(total_us(&capture, changes), span, 0.15);
            errors.push((total_us(&capture, changes) / span - 1.0).abs());
        }
    }
    errors.sort_by(f64::total_cmp);
    assert!(errors.len() == 7 && errors[3] <= 0.03, "{errors:?}");
}

#[test]
fn the_order_in_which_changes_are_named_does_not_matter() {
    let capture = read(&recorded("training.json.gz")).unwrap();
    assert_eq!(
        total_us(&capture, "upload-stream no-waits pin"),
        total_us(&capture, "pin no-waits upload-stream")
    );
}

#[test]
fn steps_are_found_by_their_ranges_or_by_repetition() {
    for (name, first, count) in
        [("training", "step 1", 6), ("logging", "Step 1", 30), ("two_branches_plain", "Step 1", 8)]
    {
        let capture = read(&recorded(&format!("{name}.json.gz"))).unwrap();
        let steps = capture.steps();
        assert_eq!((steps[0].name.as_str(), steps.len()), (first, count));
        assert_eq!(
            steps.iter().map(|step| step.operations as usize).sum::<usize>(),
            capture.operation_count()
        );
        let part = capture.rebuild(Some(2)).summary;
        assert_eq!((part.operations, part.span), (steps[2].operations, steps[2].span));
    }
}
