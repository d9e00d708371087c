//! `check` on the programs of `tests/findings`, whose second line says what must, or must not, be found.

use crate::Folder;
use serde_json::Value;
use std::path::{Path, PathBuf};

fn programs(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(folder);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "cu")).collect()
}

/// The programs were recorded with eager loading. Also checks that the exit status says whether there is an error.
fn findings(path: &Path) -> Vec<Value> {
    let gpus = if std::fs::read_to_string(path).unwrap().contains("(needs two GPUs)") { "2" } else { "1" };
    let command = std::process::Command::new(env!("CARGO_BIN_EXE_streamlanes"))
        .args(["check", "--json", "--gpus", gpus, "--env", "CUDA_MODULE_LOADING=EAGER"])
        .arg(path)
        .output()
        .unwrap();
    let report: Value =
        serde_json::from_slice(&command.stdout).unwrap_or_else(|_| panic!("{path:?}: {command:?}"));
    let findings = report["findings"].as_array().unwrap().clone();
    let has_error = findings.iter().any(|finding| finding["severity"] == "error");
    assert_eq!(command.status.code(), Some(has_error.into()), "{path:?}");
    findings
}

#[test]
fn each_mistake_is_found_at_its_line_and_its_repair_is_clean() {
    let programs = programs("findings");
    assert!(programs.len() >= 55);
    for path in programs {
        let text = std::fs::read_to_string(&path).unwrap();
        let findings = findings(&path);
        let (claim, kind) = text.lines().nth(1).and_then(|line| line.split_once(": ")).unwrap();
        let holds = if claim == "// finding" {
            let here = 1 + text.lines().position(|line| line.ends_with("// here")).unwrap();
            let name = path.file_name().unwrap().to_str().unwrap();
            let is_here =
                |place: &Value| place["line"] == here && place["file"].as_str().unwrap().ends_with(name);
            findings
                .iter()
                .any(|it| it["kind"] == kind && it["locations"].as_array().unwrap().iter().any(is_here))
        } else {
            findings.iter().all(|it| it["kind"] != kind && it["severity"] != "error")
        };
        assert!(holds, "{path:?}: {findings:#?}");
    }
}

#[test]
fn no_correct_program_gets_an_error() {
    for path in programs("conformance/language") {
        let findings = findings(&path);
        assert!(findings.iter().all(|it| it["severity"] != "error"), "{path:?}: {findings:#?}");
    }
}

#[test]
fn advice_comes_with_the_gain_of_its_repair() {
    let program = "__global__ void k() {}
        int main() { cudaStream_t s; cudaStreamCreate(&s); k<<<1, 1, 0, s>>>(); k<<<1, 1>>>(); }";
    let outcome = Folder::with(&[("a.cu", program)]).streamlanes("check a.cu --ideal-units");
    assert_eq!(outcome.status, 0);
    assert!(outcome.stdout.contains("Put k in stream: 2 units → 1 unit, 2× faster"), "{}", outcome.stdout);
}

#[test]
fn each_overhead_comes_with_the_simulated_gain_of_its_remedy() {
    let cases = [
        ("tiny_copies", "small-copies", 20.0),
        ("tiny_kernels", "launch-bound", 1.5),
        ("managed_faults", "page-faults", 1.5),
        ("pool_threshold", "pool-release", 2.0),
        ("urgent_behind_long_blocks", "device-full", 5.0),
    ];
    for (name, kind, least_ratio) in cases {
        let path =
            programs("findings").into_iter().find(|path| path.ends_with(format!("{name}.cu"))).unwrap();
        let findings = findings(&path);
        let saving = &findings.iter().find(|finding| finding["kind"] == kind).unwrap()["saving"];
        let [before, after] = ["before", "after"].map(|side| saving[side].as_f64().unwrap());
        assert!(before > least_ratio * after, "{name}: {saving}");
    }
}
