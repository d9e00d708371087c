//! A profile of the user's own GPU.

use crate::Folder;
use std::path::{Path, PathBuf};
use streamlanes_model::Profile;

fn conformance() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance")
}

fn recorded(path: &str) -> String {
    std::fs::read_to_string(conformance().join(path)).unwrap()
}

/// The relative errors, the least first, of the steady figures that were recorded beside a calibration.
fn errors(machine: &str, group: &str) -> Vec<f64> {
    let figure = |line: &str| line.rsplit(' ').nth(1).unwrap().parse::<f64>().unwrap();
    let mut errors = Vec::new();
    for entry in conformance().join(format!("calibrated/{machine}/{group}")).read_dir().unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().display().to_string();
        let folder = Folder::with(&[
            ("gpu.txt", recorded(&format!("calibrated/{machine}/calibration.txt"))),
            ("probe.h", recorded("probe.h")),
            ("in/main.cu", recorded(&format!("{group}/{name}.cu"))),
        ]);
        let run = folder.streamlanes("run in/main.cu --device gpu.txt --env CUDA_MODULE_LOADING=EAGER");
        let real = recorded(&format!("calibrated/{machine}/{group}/{name}.out"));
        assert_eq!(run.stdout.lines().count(), real.lines().count(), "{}", run.stderr);
        let steady = run.stdout.lines().zip(real.lines()).filter(|(_, real)| real.starts_with("~ "));
        errors.extend(steady.map(|(simulated, real)| (figure(simulated) / figure(real) - 1.0).abs()));
    }
    errors.sort_by(f64::total_cmp);
    let [median, worst] = [errors.len() / 2, errors.len() - 1].map(|index| 100.0 * errors[index]);
    println!("{machine} {group}: {} figures, median error {median:.2}%, worst {worst:.1}%", errors.len());
    errors
}

#[test]
fn a_calibrated_profile_predicts_what_was_recorded_on_its_machine() {
    for (machine, group) in [("h200", "scenarios"), ("h200", "timing"), ("h100", "timing")] {
        let errors = errors(machine, group);
        assert!(errors[errors.len() / 2] <= 0.03, "{machine} {group}: {errors:?}");
    }
}

#[test]
fn calibrating_a_simulated_gpu_gives_its_figures_back() {
    let folder = Folder::with::<&str>(&[]);
    folder.streamlanes("calibrate -o calibrate.cu").is(0, "").says("nvcc");
    folder.streamlanes("calibrate -o calibrate.cu").is(2, "").says("exists");
    let program = folder.streamlanes("calibrate").is(0, &folder.read("calibrate.cu")).stdout;
    // Any other part measures kernels, which is too heavy to simulate here.
    let is_light = |line: &&str| ["device", "copies", "calls"].iter().any(|part| line.contains(part));
    let lines = program.lines().filter(|line| !line.ends_with("::measure();") || is_light(line));
    let light = Folder::with(&[("light.cu", lines.collect::<Vec<_>>().join("\n"))]);
    let found = streamlanes_calibration::read(&light.streamlanes("run light.cu --device t4").stdout).unwrap();
    let figures = |it: Profile| {
        let speeds =
            [it.upload_speed, it.download_speed, it.staging_upload_speed, it.memory_speed, it.duplex];
        speeds.into_iter().chain([it.call_cost, it.start_latency, it.copy_latency].map(|time| time as f64))
    };
    for (found, real) in figures(found).zip(figures(Profile::built_in("t4").unwrap())) {
        assert!((found / real - 1.0).abs() < 0.06, "{found} for {real}");
    }
}

#[test]
fn a_measured_profile_travels_in_a_link() {
    let calibration = recorded("calibrated/h200/calibration.txt").replace("H200", "of my own");
    let program = r#"int main() {
        cudaDeviceProp p;
        cudaGetDeviceProperties(&p, 0);
        printf("%s %d", p.name, p.asyncEngineCount);
    }"#;
    let folder =
        Folder::with(&[("gpu.txt", &calibration[..]), ("cut.txt", &calibration[..99]), ("a.cu", program)]);
    let link = folder.streamlanes("link a.cu --device gpu.txt").stdout;
    folder.streamlanes(&format!("run {link}")).is(0, "NVIDIA of my own 3");
    folder.streamlanes(&format!("run {link} --device rtx3060 --windows")).is(0, "NVIDIA GeForce RTX 3060 1");
    folder.streamlanes("run a.cu --device cut.txt").is(2, "").says("cut.txt: ");
    folder.streamlanes("run gpu.txt").is(2, "").says("--device gpu.txt");
}
