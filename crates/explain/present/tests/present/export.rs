use expect_test::expect;
use serde_json::Value;
use streamlanes_model::*;
use streamlanes_present::export::*;
use streamlanes_scenario::{Content, Document};

const AWKWARD: &str = "</text><script>\"&\u{1b}[2J\u{ffff}";

/// An upload in one stream, and a kernel in another that starts halfway through it.
fn trace(kernel_name: &str) -> Trace {
    let engines = [EngineKind::Upload, EngineKind::Compute].map(|kind| Engine { device: 0, kind });
    let operation = |stream: u32, label: &str, kind| Operation {
        kind,
        label: label.into(),
        stream,
        thread: 0,
        stack: 0,
        engine: Some(engines[stream as usize]),
        queue: 0,
        issued: 0,
        ready: Some(0),
        started: Some(u64::from(stream) * UNIT),
        ended: Some(u64::from(stream + 2) * UNIT),
        alone: 2 * UNIT,
        after: Vec::new(),
        waits: Vec::new(),
        reads: Vec::new(),
        writes: Vec::new(),
    };
    let stream =
        |name: &str| Stream { name: name.into(), device: 0, kind: StreamKind::Blocking, priority: 0 };
    let kernel = OperationKind::Kernel {
        grid: [4, 1, 1],
        block: [64, 1, 1],
        shared_bytes: 0,
        waves: Vec::new(),
        account: None,
    };
    let upload = OperationKind::Copy { direction: Direction::Upload, bytes: 1024, pageable: false };
    Trace {
        end: 3 * UNIT,
        gpus: 1,
        engines: engines.into(),
        streams: vec![stream("copies"), stream("kernels")],
        threads: vec![HostThread { name: "main".into() }],
        operations: vec![operation(0, "Upload a", upload), operation(1, kernel_name, kernel)],
        ..Trace::default()
    }
}

#[test]
fn text_shows_what_overlaps() {
    expect![[r#"
        Simulated time 3 ms, 1.33× faster than serial.
        Host
        Upload           00000000000 Upload a 00000000000
        Compute                          111111111111 scale 1111111111111
                         |0              |1 ms           |2 ms
        0 copies   1 kernels   = host busy   . host waiting
    "#]]
    .assert_eq(&text(&trace("scale"), &View::default(), 66));
    assert!(!text(&trace(AWKWARD), &View::default(), 200).contains('\u{1b}'));
}

#[test]
fn bars_in_the_picture_are_to_scale_and_names_stay_text() {
    let picture = svg(&trace(AWKWARD), &View { title: AWKWARD.into(), ..View::default() });
    let document = roxmltree::Document::parse(&picture).unwrap();
    assert!(document.descendants().all(|node| !node.has_tag_name("script")));
    let bar = |name: &str| {
        let tip = document
            .descendants()
            .find(|node| node.has_tag_name("title") && node.text().unwrap().starts_with(name));
        ["x", "width"].map(|attribute| {
            tip.unwrap().parent().unwrap().attribute(attribute).unwrap().parse::<f64>().unwrap()
        })
    };
    let upload = bar("Upload a");
    let kernel = bar("</text><script>");
    assert!((upload[0] + upload[1] / 2.0 - kernel[0]).abs() < 0.2 && upload[1] == kernel[1]);
}

#[test]
fn json_has_a_slice_for_each_operation_in_microseconds() {
    let json: Value = serde_json::from_str(&trace_json(&trace(AWKWARD), &View::default(), "")).unwrap();
    let events = json["traceEvents"].as_array().unwrap();
    let kernel = events.iter().find(|event| event["cat"] == "kernel").unwrap();
    assert_eq!(
        (&kernel["name"], &kernel["ts"], &kernel["dur"]),
        (&AWKWARD.into(), &1000.0.into(), &2000.0.into())
    );
    let track =
        events.iter().find(|event| event["name"] == "thread_name" && event["tid"] == kernel["tid"]).unwrap();
    assert_eq!(track["args"]["name"], "Compute");
}

#[test]
fn an_arrow_in_ideal_units_leaves_where_the_awaited_work_ends() {
    let text = "__global__ void first() {} __global__ void second() {}
        int main() {
            cudaStream_t a, b; cudaStreamCreate(&a); cudaStreamCreate(&b);
            cudaEvent_t done; cudaEventCreate(&done);
            first<<<1, 1, 0, a>>>(); cudaEventRecord(done, a);
            cudaStreamWaitEvent(b, done); second<<<1, 1, 0, b>>>();
            cudaDeviceSynchronize();
        }";
    let trace = crate::runs::run(&Document {
        title: String::new(),
        settings: Settings { ideal_units: true, ..Settings::default() },
        content: Content::Program(vec![SourceFile { name: "a.cu".into(), text: text.into() }]),
    });
    let json: Value = serde_json::from_str(&trace_json(&trace, &View::default(), "")).unwrap();
    let ends = json["traceEvents"].as_array().unwrap().iter().filter(|event| event["cat"] == "flow");
    let times: Vec<f64> = ends.map(|event| event["ts"].as_f64().unwrap()).collect();
    assert_eq!(times, [999.999, 1000.0]);
}

#[test]
fn an_estimate_or_an_empty_run_says_so_in_every_format() {
    let empty = Trace { estimated: true, ..Trace::default() };
    let view = View::default();
    for written in [svg(&empty, &view), trace_json(&empty, &view, ""), text(&empty, &view, 0)] {
        assert!(written.contains("The GPU did no work, estimated from samples."), "{written}");
    }
}

#[test]
fn a_handout_has_a_page_for_each_slide_and_loses_no_line_of_a_long_one() {
    use streamlanes_present::export::handout::{Sheet, pages};
    let code: String = (0..60).map(|line| format!("  line{line};\n")).collect();
    let sheets = [
        Sheet { title: "a < b".into(), paragraphs: vec!["word ".repeat(100)], ..Sheet::default() },
        Sheet { code, ..Sheet::default() },
    ];
    let texts = |svg: &String| -> String {
        let document = roxmltree::Document::parse(svg).unwrap();
        document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect()
    };
    let pages: Vec<_> = pages("Deck", &sheets).iter().map(texts).collect();
    assert_eq!(pages.len(), 3);
    assert!(pages[0].starts_with("a < b") && pages[0].ends_with("Deck1 / 2"));
    assert_eq!(pages[0].matches("word").count(), 100);
    assert_eq!(pages[1..].concat().matches("\u{a0}\u{a0}line").count(), 60);
}
