//! What limits a run, its rate and latency, and where a gain came from.

use crate::{on, run};
use streamlanes_analysis::{Reason, Split};
use streamlanes_model::{Settings, UNIT};
use streamlanes_present::timeline::Clock;

const PIPELINE: &str = "EACH { UP(i, s[i]); fill(s[i]); DOWN(i, s[i]); }";

fn said(settings: Settings, body: &str) -> Vec<String> {
    let analysis = run(settings, body);
    analysis.account().unwrap().sentences(&analysis.trace)
}

fn split(before: (Settings, &str), after: (Settings, &str)) -> Option<String> {
    let [before, after] = [before, after].map(|(settings, body)| run(settings, body).trace);
    Split::new(&before, &after).map(|split| split.words(Clock::new(&before)))
}

#[test]
fn a_pipeline_has_the_same_account_in_any_order_of_issue() {
    let expected = [
        "Limited by the kernels: 4 units (1 unit a round), and 2 units to fill and drain the pipeline.",
        "4 rounds: one ends every 1 unit, and each takes 3 units from start to end.",
    ];
    assert_eq!(said(on("h100"), PIPELINE), expected);
    assert_eq!(said(on("h100"), "EACH UP(i, s[i]); EACH fill(s[i]); EACH DOWN(i, s[i]);"), expected);
    let written_out: String =
        (0..4).map(|i| format!("UP({i}, s[{i}]);\nfill(s[{i}]);\nDOWN({i}, s[{i}]);\n")).collect();
    assert_eq!(said(on("h100"), &written_out), expected);
}

#[test]
fn what_the_hardware_adds_is_named_beside_the_bound() {
    assert_eq!(
        said(on("c1060"), &PIPELINE.replace("fill", "busy"))[0],
        "Limited by the one copy engine: 8 units (2 units a round); plus 4 units for stalls in a hardware queue."
    );
    assert!(said(on("g80"), PIPELINE)[0].contains("taking turns, as they must on this GPU"));
    let both_ways = &said(Settings::default(), PIPELINE)[0];
    assert!(both_ways.starts_with("Limited by opposite copies sharing the link: "), "{both_ways}");
    let in_one_stream = PIPELINE.replace("s[i]", "s[0]");
    assert_eq!(
        said(on("h100"), &in_one_stream)[0],
        "Limited by the program's order: 12 units in a row, with 8 units for copies and 4 units for kernels."
    );
}

#[test]
fn the_host_is_a_limit_and_the_bound_agrees() {
    let frames = "for (int i = 0; i < 10; i++) { usleep(3000); UP(0, s[0]); fill(s[0]); }";
    assert_eq!(
        said(on("h100"), frames),
        [
            "Limited by the host's work: 27 units (3 units a round).",
            "10 rounds: one ends every 3 units, and each takes 2 units from start to end."
        ]
    );
    assert_eq!(run(on("h100"), frames).lower_bound().unwrap().time(), 29 * UNIT);
    assert_eq!(
        said(on("h100"), &frames.replace('}', "cudaDeviceSynchronize(); }"))[0],
        "Limited by the program's order: 47 units in a row, with 27 units (3 units a round) for the host's work, \
         10 units for copies and 10 units for kernels."
    );
    let launches = said(Settings::default(), "for (int i = 0; i < 200; i++) spin<<<1, 1>>>(0, 0);");
    assert!(launches[0].starts_with("Limited by the host's calls"), "{launches:?}");
}

#[test]
fn host_code_that_no_work_waits_for_is_no_limit() {
    let alone = said(on("h100"), PIPELINE);
    assert_eq!(said(on("h100"), &format!("{PIPELINE} usleep(9000);")), alone);
    let polling = "fill(s[0]); while (cudaStreamQuery(s[0])) usleep(10); UP(0, s[0]);";
    assert!(!said(on("h100"), polling)[0].contains("host"));
}

#[test]
fn work_that_does_not_repeat_in_turn_has_no_rate() {
    let twice = format!("{PIPELINE}\ncudaDeviceSynchronize();\n{}", PIPELINE.replace("fill", "busy"));
    for body in ["EACH busy(s[i]);", "UP(0, s[0]); fill(s[0]); DOWN(0, s[0]);", &twice] {
        let rounds = run(on("h100"), body).account().unwrap().rounds;
        assert!(rounds.is_none_or(|it| it.count == 8 && it.latency == 3 * UNIT), "{body}: {rounds:?}");
    }
}

#[test]
fn a_gain_is_split_into_pinning_and_overlap() {
    let in_one_stream = PIPELINE.replace("s[i]", "s[0]");
    let pageable = format!("h = (char *)calloc(256, M); {in_one_stream}");
    let [before, pinned, after] =
        [&pageable, &in_one_stream, PIPELINE].map(|it| run(Settings::default(), it).trace);
    let causes = Split::new(&before, &after).unwrap().causes;
    assert_eq!(
        (causes.len(), causes[0].0, causes[1]),
        (2, Reason::Pinning, (Reason::Overlap, after.total()))
    );
    assert!(causes[0].1.abs_diff(pinned.total()) < pinned.total() / 100, "{causes:?}");
    assert!(Split::new(&after, &before).unwrap().words(Clock::default()).contains("→ pageable"));
}

#[test]
fn other_causes_are_told_apart() {
    let with = |body| split((on("h100"), "UP(0, 0); fill(0); usleep(4000); DOWN(0, 0);"), (on("h100"), body));
    assert_eq!(with("UP(0, 0); fill(0); usleep(4000); DOWN(0, 0);"), None);
    assert_eq!(
        with("fill(0); fill(0); fill(0); DOWN(0, 0);").unwrap(),
        "5 units → less to copy 4 units → more kernel time 6 units → less idle time 4 units"
    );
    assert_eq!(
        split((on("c1060"), PIPELINE), (on("h100"), PIPELINE)).unwrap(),
        "16 units → less kernel time 12 units → overlapped 6 units"
    );
}
