use crate::Folder;
use serde_json::{Value, json};

const KERNEL: &str = r#"
__global__ void store(int *p, int at) { p[at] = 7; }
int main(int argc, char **argv) {
    int *d, h = 0;
    cudaMalloc(&d, 4 * sizeof(int));
    store<<<1, 1>>>(d, argc > 1 ? atoi(argv[1]) : 0);
    cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("%d\n", h);
}"#;

#[test]
fn run_keeps_the_programs_streams_and_status() {
    let text = r#"int main() { printf("out\n"); fprintf(stderr, "err\n"); return 3; }"#;
    assert_eq!(Folder::with(&[("a.cu", text)]).streamlanes("run a.cu").is(3, "out\n").stderr, "err\n");
}

#[test]
fn options_reach_the_program() {
    let text = r#"int main(int argc, char **argv) {
        int gpus; cudaGetDeviceCount(&gpus);
        cudaDeviceProp gpu; cudaGetDeviceProperties(&gpu, 0);
        printf("%d %s %s %d %d %d\n", N, argv[1], getenv("WHO"), !getenv("PATH"), gpus, gpu.major);
    }"#;
    let folder = Folder::with(&[("a.cu", text)]);
    folder
        .streamlanes("run a.cu -DN=1 -D N=5 --env WHO=me --gpus 2 --device c1060 -- --x")
        .is(0, "5 --x me 1 2 1\n");
}

#[test]
fn headers_come_from_beside_the_source_and_from_folders() {
    let folder = Folder::with(&[
        (
            "src/a.cu",
            "#include \"../common/b.h\"\n#include \"kernel.cu\"\nint f();\nint main() { return f() + g(); }",
        ),
        ("src/kernel.cu", "int g() { return C; }"),
        ("src/f.cpp", "int f() { return 2; }"),
        ("common/b.h", "#include <c.h>\n#include <stdio.h>"),
        ("include/c.h", "#define C 40"),
        ("include/stdio.h", "#error not this one"),
    ]);
    folder.streamlanes("run src/a.cu src/f.cpp -I include").is(42, "");
    folder.streamlanes("run src/a.cu src/f.cpp").is(2, "").says("cannot find the header `c.h`");
}

#[test]
fn a_compile_error_shows_its_line() {
    let folder = Folder::with(&[("a.cu", "int main() {\n\t/* é */ CudaDeviceSynchronize();\n}")]);
    let outcome = folder.streamlanes("run a.cu").is(2, "").says("a.cu:2:10").says("`cudaDeviceSynchronize`");
    outcome.says(&"^".repeat("CudaDeviceSynchronize".len()));
}

#[test]
fn utf16_runs_with_a_note() {
    let bytes: Vec<u8> =
        "\u{feff}int main() { puts(“é”); }\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    Folder::with(&[("a.cu", bytes)]).streamlanes("run a.cu").is(0, "é\n").says("UTF-16").says("curly quotes");
}

#[test]
fn a_file_gives_the_same_output_however_it_was_saved() {
    let program = "// Café\rint main() { puts(\"é€\"); }\r";
    let big_endian: Vec<u8> =
        format!("\u{feff}{program}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let windows = b"// Caf\xe9\r\nint main() { puts(\"\xe9\x80\"); }".to_vec();
    for bytes in [program.into(), format!("\u{feff}{program}").into(), big_endian, windows] {
        Folder::with(&[("a.cu", bytes)]).streamlanes("run a.cu").is(0, "é€\n");
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    let folder = Folder::with(&[("a.cu", KERNEL), ("b.json", "{\"streamlanes\": 1,\n\"scenario\": 3}")]);
    folder.streamlanes("run none.cu").is(2, "").says("cannot read none.cu");
    folder.streamlanes("run a.cu --device h300").is(2, "").says("h100");
    folder.streamlanes("run b.json").is(2, "").says("b.json: Line 2");
    folder.streamlanes("run #v1.500.AAAA").is(2, "").says("cut off");
    folder.streamlanes("run a.cu --svg a.cu").is(2, "").says("one of the inputs");
    assert_eq!(folder.read("a.cu"), KERNEL);
}

#[test]
fn a_stopped_run_keeps_its_output_and_timeline() {
    let text = r#"int main() { puts("before"); for (unsigned i = 0;; i++) srand(i); }"#;
    let folder = Folder::with(&[("a.cu", text)]);
    folder.streamlanes("run a.cu --max-seconds 0.2 --svg a.svg").is(2, "before\n").says("--max-seconds 0.2");
    assert!(folder.read("a.svg").contains("Stopped"));
}

#[test]
fn the_timeline_comes_in_three_forms_and_never_on_standard_output() {
    let folder = Folder::with(&[("a.cu", KERNEL)]);
    folder.streamlanes("run a.cu --timeline --svg a.svg --trace a.json").is(0, "7\n").says("Compute");
    assert!(folder.read("a.svg").contains("<title>store in"));
    let trace: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    assert!(trace["traceEvents"].as_array().unwrap().iter().any(|event| event["name"] == "store"));
}

#[test]
fn check_lists_findings_and_fails_on_an_error() {
    let folder = Folder::with(&[("a.cu", KERNEL)]);
    assert_eq!(folder.streamlanes("check a.cu").status, 0);
    let outcome = folder.streamlanes("check a.cu --json -- 4");
    let finding = &serde_json::from_str::<Value>(&outcome.stdout).unwrap()["findings"][0];
    assert_eq!(
        (outcome.status, &finding["kind"], &finding["severity"]),
        (1, &json!("out-of-bounds"), &json!("error"))
    );
    assert_eq!(finding["locations"][0], json!({"file": "a.cu", "line": 2}));
}

#[test]
fn a_link_holds_its_headers_and_reads_nothing_from_disk() {
    let main = ("src/a.cu", "#include \"n.h\"\nint main() { return N + M; }");
    let complete = Folder::with(&[main, ("src/n.h", "#define N 4")]);
    let incomplete = Folder::with(&[main]);
    let link = |folder: &Folder| folder.streamlanes("link src/a.cu -DM=1").stdout;
    incomplete.streamlanes(&format!("run {}", link(&complete))).is(5, "");
    complete
        .streamlanes(&format!("run -I src {}", link(&incomplete)))
        .is(2, "")
        .says("cannot find the header");
}

#[test]
fn a_link_cannot_include_a_real_file_by_its_full_path() {
    let secrets = Folder::with::<&str>(&[]);
    let path = secrets.0.path().join("secret.h");
    let folder = Folder::with(&[("a.cu", format!("#include \"{}\"\nint main() {{}}", path.display()))]);
    let link = folder.streamlanes("link a.cu").stdout;
    std::fs::write(path, "int secret;").unwrap();
    folder.streamlanes("run a.cu").is(0, "");
    folder.streamlanes(&format!("run {link}")).is(2, "").says("cannot find the header");
}

#[test]
fn a_file_can_hold_a_link_which_still_reads_nothing_from_disk() {
    let main = ("a.cu", "#include \"n.h\"\nint main() { return N; }");
    let link = |files: &[(&str, &str)]| Folder::with(files).streamlanes("link a.cu").stdout;
    let folder = Folder::with(&[
        ("complete.txt", link(&[main, ("n.h", "#define N 4")])),
        ("incomplete.txt", link(&[main])),
        ("n.h", "#define N 5".into()),
        ("comment.cu", "//#v1.2\nint main() { return 6; }".into()),
    ]);
    folder.streamlanes("run complete.txt").is(4, "");
    folder.streamlanes("run incomplete.txt").is(2, "").says("cannot find the header");
    folder.streamlanes("run comment.cu").is(6, "");
}

#[test]
fn a_program_reaches_no_real_file() {
    let text = r#"#include <fcntl.h>
        int main() {
            printf("%d %d %d\n", !fopen("kept", "r"), open("kept", O_RDONLY), remove("kept"));
            fputs("changed", fopen("kept", "w"));
            fputs("new", fopen("new", "w"));
            system("echo changed >kept");
        }"#;
    let folder = Folder::with(&[("a.cu", text), ("kept", "as it was")]);
    folder.streamlanes("run a.cu").is(0, "1 -1 -1\n");
    assert_eq!((folder.read("kept").as_str(), folder.0.path().read_dir().unwrap().count()), ("as it was", 2));
}

#[test]
fn every_example_in_the_help_works() {
    let folder = Folder::with(&[
        ("overlap.cu", KERNEL),
        ("big.cu", KERNEL),
        ("transpose.cu", KERNEL),
        ("printers.cu", KERNEL),
        ("main.cu", "int main() {}"),
        ("util.cpp", ""),
    ]);
    let capture = include_bytes!("../../../../tests/captures/training.json.gz");
    std::fs::write(folder.0.path().join("trace.json.gz"), capture).unwrap();
    let help = folder.streamlanes("--help").stdout;
    let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  streamlanes ")).collect();
    assert!(examples.len() > 5, "{help}");
    for example in examples {
        assert_eq!(folder.streamlanes(example.split("  ").next().unwrap()).status, 0, "{example}");
    }
}

#[test]
fn a_scenario_file_runs() {
    let example = &streamlanes_scenario::examples()[0].document;
    let folder = Folder::with(&[("a.streamlanes.json", streamlanes_scenario::file::write(example))]);
    assert_eq!(folder.streamlanes("run a.streamlanes.json --timeline").says("Simulated time").status, 0);
}

#[test]
fn devices_and_completions_name_every_gpu() {
    let folder = Folder::with::<&str>(&[]);
    for listing in
        ["devices", "devices --json", "completions bash"].map(|command| folder.streamlanes(command).stdout)
    {
        assert!(
            streamlanes_model::Profile::all().iter().all(|profile| listing.contains(&profile.id)),
            "{listing}"
        );
    }
}

#[test]
fn a_textbook_table_prints_its_schedule() {
    let tasks = r#"[{"name": "A", "burst": 2, "arrival": 0, "stream": 1}, {"name": "B", "burst": 1, "arrival": 1, "stream": 1}]"#;
    let folder =
        Folder::with(&[("a.json", format!(r#"{{"streamlanes": 1, "textbook": {{"tasks": {tasks}}}}}"#))]);
    let printed = folder.streamlanes("run a.json").stdout;
    assert!(
        printed.contains("0-1 A, 1-2 B, 2-3 A") && printed.ends_with("mean       2           0.5\n"),
        "{printed}"
    );
}
