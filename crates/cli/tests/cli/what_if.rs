//! `what-if`, and captures as the input of the other commands.

use crate::Folder;
use serde_json::Value;

const TRAINING: &[u8] = include_bytes!("../../../../tests/captures/training.json.gz");

/// Four rounds of an upload and a kernel in the default stream, each into `TARGET`.
const ROUNDS: &str = r#"
__global__ void work(float *x) { long long end = clock64() + 2000000; while (clock64() < end) {} x[0] += 1; }
int main() {
    const size_t n = 8 << 20;
    float *h, *d;
#ifdef PINNED
    cudaMallocHost(&h, n * 4);
#else
    h = (float *)malloc(n * 4);
#endif
    cudaMalloc(&d, n * 16);
    for (int i = 0; i < 4; i++) {
        cudaMemcpy(TARGET, h, n * 4, cudaMemcpyHostToDevice);
        work<<<1, 1>>>(TARGET);
    }
    cudaDeviceSynchronize();
}"#;

fn folder() -> Folder {
    Folder::with(&[
        ("host7_31.pt.trace.json.gz", TRAINING),
        ("t", TRAINING),
        ("rounds.cu", ROUNDS.as_bytes()),
    ])
}

impl Folder {
    fn totals(&self, arguments: &str) -> Value {
        let outcome = self.streamlanes(&format!("what-if --json {arguments}"));
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr))
    }

    fn predicted(&self, arguments: &str) -> f64 {
        self.totals(arguments)["predicted_us"].as_f64().unwrap()
    }
}

#[track_caller]
fn assert_near(value: f64, expected: f64) {
    assert!((value / expected - 1.0).abs() < 0.02, "{value} is not near {expected}");
}

#[test]
fn a_capture_has_three_totals_and_a_program_two() {
    let folder = folder();
    let keys = |totals: Value| totals.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(folder.totals("t pin")), ["predicted_us", "recorded_us", "replayed_us"]);
    assert_eq!(keys(folder.totals("rounds.cu pin -DTARGET=d")), ["predicted_us", "replayed_us"]);
    assert_near(folder.predicted("t pin"), 40_234.0);
    // That link takes 128 MiB in 11.2 ms, and a step computes for 4.3 ms.
    assert_near(folder.predicted("t pin --device t4"), 6.0 * 15_480.0);
    assert_near(folder.predicted("t pin --only Memset"), 129_951.0);
}

#[test]
fn changes_are_listed_by_gain_with_their_code() {
    let listing = folder().streamlanes("what-if t").stdout;
    let first = listing.lines().skip_while(|line| !line.starts_with("CHANGES")).nth(1).unwrap();
    assert!(first.starts_with("pin no-waits upload-stream "), "{listing}");
    assert!(listing.contains("pin_memory=True") && listing.contains("non_blocking=True"), "{listing}");
}

#[test]
fn the_gain_listed_for_a_kernel_leaves_those_with_longer_names_alone() {
    let text = "#define SPIN(n) { long long t = clock64(); while (clock64() - t < n) {} }
        __global__ void add() SPIN(4000000)
        __global__ void add_bias() SPIN(2000000)
        int main() { add<<<1, 1>>>(); add_bias<<<1, 1>>>(); cudaDeviceSynchronize(); }";
    let folder = Folder::with(&[("two.cu", text)]);
    let whole = folder.predicted("two.cu");
    assert_near(folder.predicted("two.cu scale:add=0.5"), whole / 2.0);
    assert_near(folder.predicted("two.cu scale-only:add=0.5"), whole * 2.0 / 3.0);
    let listing = folder.streamlanes("what-if two.cu").stdout;
    assert!(listing.contains("scale-only:add=0.5"), "{listing}");
}

#[test]
fn a_change_to_a_program_gives_what_the_edited_program_does() {
    let folder = folder();
    let pinned = folder.predicted("rounds.cu -DTARGET=d -DPINNED");
    // Each of the four kernels spins for whole cycles, so its nanoseconds are rounded by when it starts.
    let changed = folder.predicted("rounds.cu pin -DTARGET=d");
    assert!(((changed - pinned) * 1000.0).round().abs() <= 4.0, "{changed} against {pinned}");
    assert_near(folder.predicted("rounds.cu pin scale:work=2 -DTARGET=d"), pinned + 4.0 * 1010.0);
    // Only an upload into memory that no kernel is using can run beside one.
    let overlapped =
        |target| folder.predicted(&format!("rounds.cu pin no-waits upload-stream -DTARGET={target}"));
    assert_near(overlapped("d"), pinned);
    assert_near(overlapped("d+i*n"), pinned - 3.0 * 666.0);
    assert_near(folder.predicted("rounds.cu pin graph -DTARGET=d"), pinned);
}

#[test]
fn an_exported_trace_opens_again() {
    let folder = folder();
    for input in ["rounds.cu -DTARGET=d", "t"] {
        folder.streamlanes(&format!("run {input} --trace out.json")).is(0, "");
        assert_eq!(folder.totals("out.json")["recorded_us"], folder.totals(input)["replayed_us"]);
        assert_near(folder.predicted("out.json"), folder.predicted(input));
    }
    assert!(folder.predicted("out.json pin") < 45_000.0);
}

/// What `what-if` gives for an export of `rounds.cu` that `edit` has changed, and for the program itself.
fn reopened(edit: impl Fn(&mut Value)) -> [f64; 2] {
    let folder = folder();
    folder.streamlanes("run rounds.cu -DTARGET=d --device a100 --trace out.json").is(0, "");
    let mut export: Value = serde_json::from_str(&folder.read("out.json")).unwrap();
    edit(&mut export);
    let edited = Folder::with(&[("out.json", export.to_string().as_bytes())]);
    assert!(
        edited.streamlanes("run out.json --svg a.svg").status == 0 && edited.read("a.svg").contains("A100")
    );
    [edited.predicted("out.json pin"), folder.predicted("rounds.cu pin -DTARGET=d --device a100")]
}

fn arguments(export: &mut Value) -> impl Iterator<Item = &mut serde_json::Map<String, Value>> {
    export["traceEvents"].as_array_mut().unwrap().iter_mut().filter_map(|event| event["args"].as_object_mut())
}

#[test]
fn an_export_opens_the_same_whatever_its_title_and_words() {
    let [reopened, original] = reopened(|export| {
        export["otherData"]["title"] = "Copies on my mind".into();
        arguments(export).for_each(|arguments| _ = arguments.remove("what"));
    });
    assert_near(reopened, original);
}

#[test]
fn an_export_that_has_only_words_opens_too() {
    let [reopened, original] = reopened(|export| {
        export["otherData"].as_object_mut().unwrap().remove("gpu");
        arguments(export).for_each(|it| it.retain(|name, _| name != "direction" && name != "pageable"));
    });
    assert_near(reopened, original);
}

#[test]
fn run_draws_a_capture_and_check_does_not_call_it_complete() {
    let folder = folder();
    folder.streamlanes("run t --step 2").is(0, "").says("Simulated time 22.1 ms");
    let checked = folder.streamlanes("check t --json").says("Races are not checked");
    let report: Value = serde_json::from_str(&checked.stdout).unwrap();
    assert_eq!(
        (checked.status, &report["complete"], &report["findings"][0]["kind"]),
        (2, &false.into(), &"pageable-copy".into())
    );
}

#[test]
fn a_step_becomes_a_link_without_the_name_of_its_file() {
    let folder = folder();
    let link = folder.streamlanes("link host7_31.pt.trace.json.gz --step 2").stdout;
    let text = streamlanes_scenario::file::write(&streamlanes_scenario::link::decode(link.trim()).unwrap());
    assert!(!text.contains("host7"), "{text}");
    assert!((folder.predicted(&link) / 22_100.0 - 1.0).abs() < 0.05);
}

#[test]
fn mistakes_are_named() {
    let folder = folder();
    for (arguments, words) in [
        ("what-if t pinn", "`pinn` is not a change"),
        ("what-if t scale:gemm=-1", "needs a factor"),
        ("what-if t scale:nothing=2", "no kernel's name holds `nothing`"),
        ("what-if t --step 7", "has 6 steps"),
        ("run t rounds.cu", "must be the only input"),
        ("run t --ideal-units", "--ideal-units is for a program"),
        ("run rounds.cu --step 1", "only for a capture"),
        ("outputs t", "holds no program"),
    ] {
        folder.streamlanes(arguments).is(2, "").says(words);
    }
}
