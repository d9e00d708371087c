//! Edits that are made on the timeline.

use crate::outline;
use streamlanes_scenario::{Lane, Scenario, StepBar, Template, notation};

/// A scenario, and one-unit bars that start at these times, in the order of its rows.
fn with_bars(text: &str, starts: &[f64]) -> (Scenario, Vec<StepBar>) {
    let scenario = notation::read(text).unwrap().scenario;
    let bar = |(step, start): (&streamlanes_scenario::Step, &f64)| StepBar {
        step: step.id,
        turn: 0,
        start: *start,
        end: start + 1.0,
    };
    let bars = scenario.steps.iter().zip(starts).map(bar).collect();
    (scenario, bars)
}

fn dragged(text: &str, starts: &[f64], held: usize, shift: f64, column: Option<usize>) -> String {
    let (mut scenario, bars) = with_bars(text, starts);
    let lane = column.map(|column| scenario.lanes()[column]);
    scenario.drag_bar(bars[held], &bars, shift, lane).unwrap();
    notation::write(&scenario).text.trim().replace('\n', "; ")
}

#[test]
fn a_bar_is_issued_before_or_after_those_that_it_passes() {
    let drag =
        |held, shift, column| dragged("s1: A, B, C\ns2: D", &[0.0, 1.0, 2.0, 3.0], held, shift, column);
    assert_eq!(drag(3, -1.0, None), "s1: A, B; s2: D; s1: C");
    assert_eq!(drag(3, -9.0, None), "s2: D; s1: A, B, C");
    assert_eq!(drag(0, 1.0, None), "s1: B, A, C; s2: D");
    assert_eq!(drag(1, 0.1, Some(2)), "s1: A; s2: B; s1: C; s2: D");
    assert_eq!(drag(1, 0.3, None), "s1: A, B, C; s2: D");
}

#[test]
fn a_bar_stays_behind_its_own_streams_work_unless_it_passes_that() {
    assert_eq!(dragged("s1: Late\ns2: A, B", &[5.0, 0.0, 3.0], 2, -1.0, None), "s1: Late; s2: A, B");
}

#[test]
fn a_chunks_bar_leaves_its_loop_only_if_it_moves() {
    let original = notation::read("for i < 2 { A(i) B(i) }").unwrap().scenario;
    let [a, b] = [0, 1].map(|place| original.steps[0].children()[place].id);
    let bars = [(a, 0, 0.0), (b, 0, 1.0), (a, 1, 2.0), (b, 1, 3.0)].map(|(step, turn, start)| StepBar {
        step,
        turn,
        start,
        end: start + 1.0,
    });
    let mut scenario = original.clone();
    scenario.drag_bar(bars[2], &bars, 0.0, None).unwrap();
    assert_eq!(scenario, original);
    scenario.drag_bar(bars[2], &bars, -1.0, None).unwrap();
    assert_eq!(outline(&scenario), "s0: A(0)\ns1: A(1)\ns0: B(0)\ns1: B(1)\n");
}

#[test]
fn a_dropped_step_goes_where_its_time_is() {
    let (mut scenario, bars) = with_bars("s1: A, B\ns2: C", &[0.0, 1.0, 0.0]);
    let (spot, lane) = scenario.place_at(&bars, 1.0, Some(scenario.lanes()[1]));
    scenario.add(Template::Record, spot, lane);
    assert_eq!(outline(&scenario), "s1: A\ns1: Record e1\ns1: B\ns2: C\n");
    let (spot, lane): (_, Lane) = scenario.place_at(&bars, 5.0, None);
    assert_eq!((spot.before, lane), (None, scenario.lanes()[1]));
}

#[test]
fn a_pulled_edge_changes_the_units_the_time_or_the_size() {
    let (mut scenario, bars) = with_bars("s1: H2D, K", &[0.0, 1.0]);
    let details = |scenario: &Scenario, ideal| {
        scenario.steps.iter().map(|step| scenario.detail(step, None, ideal)).collect::<Vec<_>>()
    };
    scenario.stretch(bars[0].step, 2.8, true).unwrap();
    scenario.stretch(bars[1].step, -3.0, true).unwrap();
    assert_eq!(details(&scenario, true), ["3 units", "1 unit · 1 block"]);
    bars.iter().for_each(|bar| scenario.stretch(bar.step, 2.01, false).unwrap());
    assert_eq!(details(&scenario, false), ["2 MB", "200 µs · 1 block"]);
}
