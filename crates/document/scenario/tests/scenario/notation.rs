//! Board notation: its spellings, its mistakes, its timelines and the way back.

use crate::{running::assert_units, snippets::slides};
use proptest::prelude::*;
use streamlanes_scenario::{
    Scenario, examples,
    notation::{self, Mistake, is_notation, write},
};

const BLOCKED_QUEUE: &str = "Stream1: HDa1, HDb1, K1, DH1\nStream2: DH2\n";

fn read(text: &str) -> Scenario {
    assert!(is_notation(text), "not taken for notation: {text}");
    let scenario = notation::read(text).unwrap_or_else(|error| panic!("{error}\n{text}")).scenario;
    assert_eq!(scenario.check(), Ok(()), "{text}");
    scenario
}

/// Each step's kind and its stream's column, with loops unrolled: "Upload 1, Kernel 1".
fn kinds(text: &str) -> String {
    let mut scenario = read(text);
    for group in scenario.clone().steps.iter().filter(|step| step.is_group()) {
        scenario.unroll(group.id).unwrap();
    }
    let describe = |step| {
        let stream = scenario.streams_of(step, None).first().copied();
        let lane = stream.map_or("host".into(), |stream| match stream.kind.is_created() {
            true => {
                let mut created = scenario.streams.iter().filter(|it| it.kind.is_created());
                (created.position(|it| it == stream).unwrap() + 1).to_string()
            }
            false => "default".into(),
        });
        let units = step.units.map(|units| format!(" x{units}")).unwrap_or_default();
        format!("{} {lane}{units}", scenario.template_of(step).label())
    };
    scenario.steps.iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn assert_all_mean(expected: &str, texts: &[&str]) {
    let wrong: Vec<String> = texts
        .iter()
        .filter(|text| kinds(text) != expected)
        .map(|text| format!("{text}\n  => {}", kinds(text)))
        .collect();
    assert!(wrong.is_empty(), "expected {expected}\n{}", wrong.join("\n"));
}

#[test]
fn rows_are_read_in_the_spellings_of_slides() {
    assert_all_mean(
        "Upload 1, Kernel 1, Download 1, Download 2",
        &[
            "Stream1: HDa1, K1, DH1\nStream2: DH2",
            "\u{feff}• Stream 1 : HD1, K1, DH1 (issued first)\r\n• Stream 2 : DH2 (completely independent of stream 1)\r\n",
            "Example – Blocked Queue\n– stream #1: H2D → K → D2H\n– stream #2: D2H",
            "1. s1: HtoD -> kernel -> DtoH\n2) s2: DtoH",
            "S0: H→D ⇒ vecAdd ⇒ D→H; S1: D->H",
            "Stream A: memcpy A to GPU, kernel, memcpy C from GPU\nStream B: copy d back to the host",
            "Stream 1\n  - Upload a\n  - Kernel 1\n  - Download a\n\nStream 2\n  - Download b",
            "| Stream 1 | H2D | smooth2d | D2H |\n|---|---|---|---|\n| Stream 2 | D2H | | |",
            "Stream 1\tStream 2\nH2D\t\nK\t\nD2H\tD2H",
            "s1: H2D K D2H\ns2: D2H.",
            "Example 2\nStream 1 [H2D, ghost, D2H]\nStream 2 [D2H]",
            "Stream1: HD1, done, DH1 Stream2: DH2",
            "H2D s1\nK s1\nD2H s1\nD2H s2",
            "Stream 1: Host to Device, vector add, Device-to-Host\nStream 2: memcpyD2H",
            "\u{f0a7} Stream₁: HD₁ \u{f0e0} K₁ \u{f0e0} DH₁\n\u{f0a7} Stream₂: DH₂",
            "stream[0]: Memcpy H2D, dgemm, Memcpy D2H  // first\nstream[1]: copy out",
            "Stream 1 = [H2D] [K] [D2H]\nStream 2 = {D2H}",
            "**Stream 1:** copy, kernel, copy\n**Stream 2:** GPU->CPU",
            "Stream 1 - H2D a, K,\n    D2H c\nStream 2 - D2H d",
            "H2D(0, s0)\nK(0, s0)\nD2H(0, s0)\nD2H(1, s1)",
            "H2D(0) K(0) D2H(0) D2H(1)",
            "H2D, K, D2H in s1; D2H on stream 2",
            "h2d(stream=1); k(stream = stream1); d2h(s1); d2h(stream=other);",
            "work: H2D then K then D2H\nother: D2H",
            "Stream 1: cudaMemcpyAsync(H2D), k<<<g, b>>>(), cudaMemcpyAsync(D2H)\nStream 2: D2H transfer",
        ],
    );
}

#[test]
fn stream_0_is_the_default_stream_and_s0_is_not() {
    assert_all_mean(
        "Kernel 1, Kernel default",
        &[
            "opA(stream=stream1)\nopC(stream=stream0)",
            "opA(stream=s0)\nopC(stream=0)",
            "s0: A\nStream 0: C",
            "A(s0), C()",
            "Stream 1: A\nDefault stream: C",
            "Stream 1: A\nNULL: C",
            "Stream 1: A\nC",
        ],
    );
}

#[test]
fn loops_are_read_as_pseudocode_c_and_python() {
    let chunk = |number| format!("Upload {number}, Kernel {number}, Download {number}");
    assert_all_mean(
        &[1, 2, 3, 4].map(chunk).join(", "),
        &[
            "for all i { H2D(i) K(i) D2H(i) }",
            "for all i\n{\n  H2D(i);\n  K(i);\n  D2H(i);\n}",
            "for all i:\nH2D(i)\nK(i)\nD2H(i)",
            "forall i do H2D[i], K[i], D2H[i] end",
            "for each chunk: H2D -> K -> D2H",
            "for each stream i\n\tH2D_i\n\tK_i\n\tD2H_i\nend for",
            "∀i: H2D(i, si), K(i, s_i), D2H(i, stream[i])",
            "For all i, H2D(a[i]), K(a[i], b[i]), D2H(b[i])",
            "for all i in parallel { H2D; K; D2H; }",
            "for i = 1 to 4: H2D(i) K(i) D2H(i)",
            "for i in 0..n-1 { Stream i: H2D, K, D2H }",
            "for i in range(4):\n  H2D(i)\n  K(i)\n  D2H(i)",
            "for (int i = 0; i < nStreams; ++i) { H2D(i, s[i]); K(i, s[i]); D2H(i, s[i]); }",
            "Version 1:\nfor all i H2D(i) K(i) D2H(i)",
        ],
    );
    assert_all_mean(
        "Kernel 1, Kernel 2, Kernel 1",
        &[
            "n = 3\nfor all i: K(i, s[i % 2])",
            "for 3 chunks over 2 streams: K",
            "for i < 3 over up, down { K(i) }",
            "for i = 0, 1, ..., 2: K(i, i mod 2)",
        ],
    );
}

#[test]
fn lengths_records_waits_and_synchronizes_are_read() {
    assert_all_mean(
        "Kernel 1 x2, Kernel 1",
        &[
            "Stream 1 : Ka1 {2}, Kb1 {1}",
            "s1: A (2 units), B",
            "s1: A*2 B",
            "s1: A:2, B",
            "s1: A 2 units -> B",
            "A(s1, length=2) B(s1)",
        ],
    );
    assert_all_mean(
        "Kernel 1, Event 1, Event wait 2, Kernel 2",
        &[
            "s1: K1, record e\ns2: wait e, K2",
            "s1: K1, Record Event E1\ns2: Wait for E1, K2",
            "s1: K1\ns2: wait for K1, K2",
            "s1: K1\ns2: wait for s1, K2",
            "s1: K1 record\ns2: wait, K2",
            "K1(s1); record(e, s1); wait(s2, e); K2(s2)",
            "K1(s1)\ncudaEventRecord(e, s1)\ncudaStreamWaitEvent(s2, e, 0)\nK2(s2)",
        ],
    );
    assert_eq!(kinds("s1: wait e, K2\ns2: K1, record e"), "Kernel 2, Event 2, Event wait 1, Kernel 1");
    assert_all_mean(
        "Kernel 1, Device sync host, Kernel 2",
        &["s1: A\nsync\ns2: B", "s1: A, cudaDeviceSynchronize()\ns2: B"],
    );
    assert_all_mean(
        "Kernel 1, Synchronize 1",
        &["s1: A, synchronise", "s1: A\nsync s1", "A(s1) streamSync(s1)"],
    );
    assert_eq!(
        kinds("s1: A, callback\nHost: think, H2D"),
        "Kernel 1, Host function 1, Host work host, Upload host"
    );
}

#[test]
fn the_issue_order_can_be_stated() {
    assert_all_mean(
        "Upload 1, Upload 2, Kernel 1, Kernel 2",
        &[
            "s1: HD1, K1\ns2: HD2, K2\nIssue order: HD1, HD2, K1, K2",
            "s1: HD1, K1\ns2: HD2, K2\nissued breadth-first",
        ],
    );
    assert_eq!(kinds("s1: K1\ns2: DH2 (issued first)"), "Download 2, Kernel 1");
}

#[test]
fn names_are_kept() {
    let labels = |text| {
        let scenario = read(text);
        scenario.all_steps().filter(|it| !it.is_group()).map(|step| scenario.label(step)).collect::<Vec<_>>()
    };
    assert_eq!(labels(BLOCKED_QUEUE), ["HDa1", "HDb1", "K1", "DH1", "DH2"]);
    assert_eq!(labels("opA(stream=stream1) H2D(0, s0) \"my copy\"(D2H, s1)"), ["opA", "H2D(0)", "my copy"]);
    assert_eq!(labels("for all i { H2D(i) K(i) }"), ["H2D(i)", "K(i)"]);
    assert_eq!(notation::read("Blocked Queue\ns1: K").unwrap().title.as_deref(), Some("Blocked Queue"));
}

#[test]
fn the_lectures_figures_take_their_textbook_times() {
    let two_streams = "n = 5\nH2D(0, s0)\nK(0, s0)\nfor (i = 0; i + 2 < n; i += 2) {\nD2H(i, s0)\n\
        H2D(i+1, s1) K(i+1, s1) D2H(i+1, s1)\nH2D(i+2, s0) K(i+2, s0)\n}\nD2H(n-1, s0)";
    for (text, device, units) in [
        (BLOCKED_QUEUE, "c2050", 5),
        (BLOCKED_QUEUE, "h100", 4),
        ("opA(stream=stream1)\nopB(stream=stream2)\nopC(stream=stream0)\nopD(stream=stream1)", "h100", 3),
        ("for all i { H2D(i) K(i) D2H(i) }", "c1060", 12),
        ("for all i { H2D(i) K(i) D2H(i) }", "c2050", 6),
        ("for all i: H2D(i)\nfor all i: K(i)\nfor all i: D2H(i)", "c2050", 9),
        ("for all i { H2D(i) K(i) }\nfor all i: D2H(i)", "gtx480", 8),
        ("for i < 16: K(i)", "c2050", 1),
        (two_streams, "c2050", 9),
    ] {
        let scenario = read(text);
        assert_units(&scenario, device, units);
        assert_units(&read(&write(&scenario).text), device, units);
    }
}

#[test]
fn a_mistake_names_its_line() {
    for (text, line, mistake) in [
        ("s1: K1\ns2: K2(", 2, Mistake::Unclosed('(')),
        ("s1: K1\n\nfor all i { K(i)", 3, Mistake::Unclosed('{')),
        ("s1: K1\ns2: wait e9", 2, Mistake::UnknownEvent("e9".into())),
        ("s1: K1 (1.5 units)", 1, Mistake::Length { text: "1.5 units".into() }),
        ("s1: K1 {0}", 1, Mistake::Length { text: "0".into() }),
        ("s1: K1\nKernels are similar", 2, Mistake::Sentence("Kernels are similar".into())),
        ("s1: K1, ?", 1, Mistake::Unexpected("?".into())),
        ("s1: wait a, record b\ns2: wait b, record a", 1, Mistake::CircularWait),
        ("s1: K\nfor i = 1 to many: K(i)", 2, Mistake::Loop),
        ("for i < 999999999: K(i, s1)", 1, Mistake::TooManyOperations),
        ("for i < 100: K(i)", 1, Mistake::TooManyStreams),
        ("s1: K1, K2\nIssue order: K2", 2, Mistake::NotInTheOrder("K1".into())),
    ] {
        assert!(is_notation(text), "{text}");
        assert_eq!(notation::read(text), Err(notation::NotationError { line, mistake }), "{text}");
    }
}

#[test]
fn code_and_prose_are_not_notation() {
    let programs: Vec<String> =
        examples().iter().filter_map(|it| it.document.generate()).map(|it| it.text).collect();
    let others =
        ["Dear all, the lecture is at ten.", "", "k<<<1, 1, 0, s1>>>();", "cudaStreamSynchronize(s1);"];
    for text in programs.iter().map(String::as_str).chain(slides().map(|slide| slide.code)).chain(others) {
        assert!(!is_notation(text), "{text}");
    }
}

#[test]
fn what_was_read_is_written_back_as_it_was() {
    for text in [
        BLOCKED_QUEUE,
        "for all i { H2D(i), K(i) (full), D2H(i) }\n",
        "s1 (non-blocking, priority -1, GPU 1): K (3 units, 50%), record e\n\"copies\": wait e, \"in\" (H2D, pageable)\n",
    ] {
        assert_eq!(write(&read(text)).text, text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn any_text_gives_a_sound_scenario_or_a_mistake(words in prop::collection::vec(prop::sample::select(vec![
        "s1", "Stream", "0", "2", ":", ",", "\n", " ", " ", "(", ")", "{", "}", "[", "]", "for", "all", "i", "n", "=", "H2D",
        "K", "wait", "record", "sync", "copy", "to", "in", "->", "|", "\t", "\"", "%", "-", "..", "é", "Host", "GPU", ";", "order",
    ]), 0..14)) {
        for text in [words.concat(), words.join(" ")] {
            is_notation(&text);
            if let Ok(board) = notation::read(&text) {
                prop_assert_eq!(board.scenario.check(), Ok(()), "{}", text);
            }
        }
    }
}

#[test]
fn every_scenario_is_written_as_notation_that_can_be_read() {
    for scenario in examples().iter().filter_map(|example| example.document.scenario()) {
        let text = write(scenario).text;
        let again = notation::read(&text).unwrap_or_else(|error| panic!("{error}\n{text}")).scenario;
        if write(scenario).simplified.is_empty() {
            assert_eq!(write(&again).text, text);
        }
    }
}
