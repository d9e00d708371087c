//! `truth.tsv` has what a GPU did before and after each change.

use crate::{assert_near, read, recorded, total_us};

/// Checks each unchanged replay, and gives each change's name and error, the smallest first.
fn errors(folder: &str) -> Vec<(String, f64)> {
    let truth = String::from_utf8(recorded(&format!("{folder}truth.tsv"))).unwrap();
    let mut errors = Vec::new();
    for line in truth.lines().skip(1) {
        let [name, changes, span, ..] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let capture = read(&recorded(&format!("{folder}{name}.json.gz"))).unwrap();
        let span: f64 = span.parse().unwrap();
        if changes == "-" {
            assert_near(capture.rebuild(None).summary.span as f64 / 1e3, span, 0.001);
            assert_near(total_us(&capture, ""), span, 0.02);
        } else {
            errors.push((format!("{name} {changes}"), (total_us(&capture, changes) / span - 1.0).abs()));
        }
    }
    errors.sort_by(|a, b| a.1.total_cmp(&b.1));
    errors
}

#[test]
fn replays_and_predictions_agree_with_the_gpu() {
    let errors = errors("");
    assert!(errors.len() == 7 && errors[3].1 <= 0.03 && errors[6].1 <= 0.15, "{errors:?}");
}

#[test]
fn loops_that_nothing_was_fitted_to_miss_only_where_the_host_bounds_them() {
    let errors = errors("held_out/");
    assert!(errors.len() == 35 && errors[17].1 <= 0.031, "{errors:?}");
    let misses: Vec<_> = errors.iter().filter(|(_, error)| *error > 0.15).map(|(name, _)| name).collect();
    let known = [
        "stencil scale:spin=4",
        "solver pin no-waits",
        "small_uploads pin",
        "small_uploads pin no-waits upload-stream",
        "small_uploads pin no-waits",
    ];
    assert_eq!(misses, known);
}

#[test]
fn loops_that_the_host_bounds_hold_when_their_forms_are_recorded_in_turn() {
    let errors = errors("host_bound/");
    assert!(errors.len() == 16 && errors[8].1 <= 0.05 && errors[14].1 <= 0.15, "{errors:?}");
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
