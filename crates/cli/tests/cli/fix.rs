//! `fix` on the programs in `tests/repairs`, each of which has its diff beside it.
//!
//! A program's first lines say which findings it `mends`, what it `prints` then if it had an error, and
//! `with` which options it is run.

use crate::Folder;
use expect_test::expect_file;
use std::path::{Path, PathBuf};
use std::process::Command;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/repairs");
const SOUND: &str = include_str!("../../../../tests/verdicts/sound_pipeline.cu");
const TOO_EARLY: &str = include_str!("../../../../tests/verdicts/read_too_early.cu");

fn listed(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_none_or(|extension| extension != "diff"));
    paths.sort();
    paths
}

fn mend(program: &Path) {
    let paths = if program.is_dir() { listed(program) } else { vec![program.into()] };
    let files: Vec<(&str, String)> = paths
        .iter()
        .map(|it| (it.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(it).unwrap()))
        .collect();
    let stated = |key: &str| {
        files.iter().flat_map(|file| file.1.lines()).find_map(|line| line.strip_prefix(key)).map(str::trim)
    };
    let units: Vec<&str> = files.iter().map(|file| file.0).filter(|name| !name.ends_with(".h")).collect();
    let (folder, options) = (Folder::with(&files), stated("// with:").unwrap_or_default());
    let command = |name: &str| {
        folder.streamlanes(&format!("{name} {} {}", units.join(" "), options.replace("--pipeline", "")))
    };
    let values = || {
        command("run").stdout.lines().filter(|line| !line.starts_with("took")).collect::<Vec<_>>().join("\n")
    };

    let expected = stated("// prints:").map_or_else(values, String::from);
    let fixed =
        command(if options.contains("--pipeline") { "fix --write --pipeline" } else { "fix --write" });
    expect_file![program.with_extension("diff")].assert_eq(&fixed.stdout);
    assert_eq!(values(), expected, "{program:?}");
    assert!(fixed.status == 0 && !fixed.stderr.contains("no safe edit"), "{program:?}: {}", fixed.stderr);
}

#[test]
fn programs_in_many_styles_are_mended_and_print_the_same() {
    let programs = listed(Path::new(PROGRAMS));
    assert!(programs.len() >= 20);
    programs.iter().for_each(|program| mend(program));
}

#[test]
fn sound_programs_are_left_alone() {
    let serial = include_str!("../../../../tests/repairs/serial.cu");
    for program in [&SOUND.replace("1 << 22", "1 << 18"), serial] {
        Folder::with(&[("a.cu", program)])
            .streamlanes("fix a.cu")
            .is(0, "")
            .says("nothing was found to mend");
    }
}

#[test]
fn zeros_never_hide_a_wrong_bound() {
    let program = "#include <cstdio>
        __global__ void fill(int *a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 1; }
        int main() {
            int *d, h[32];
            cudaMalloc(&d, sizeof h);
            fill<<<1, 32>>>(d, 16);
            cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
            printf(\"%d\", h[31] + 1);
        }";
    Folder::with(&[("a.cu", program)]).streamlanes("fix a.cu").is(0, "").says("no safe edit").says("a.cu:8");
}

#[test]
fn an_edit_that_changes_a_value_is_not_offered() {
    // With the wait in a second loop, each turn would no longer see the one before.
    let program = include_str!("../../../../tests/repairs/use_in_loop.cu")
        .replace("(d + k * PART, k)", "(d + k * PART, total + 1)")
        .replace("    int total", "    clock();\n    int total");
    Folder::with(&[("a.cu", program)]).streamlanes("fix a.cu").is(0, "").says("advice[early-sync]");
}

#[test]
fn a_file_stays_as_it_was_saved_and_git_takes_its_diff() {
    let mended = TOO_EARLY
        .replace("    cudaStreamSynchronize(s);\n", "")
        .replace("    printf", "    cudaStreamSynchronize(s);\n    printf");
    let with_mark = |text: &str| {
        format!("\u{feff}{}", text.trim_end().replace("    ", "\t").replace('\n', "\r\n")).into_bytes()
    };
    let western = |text: &str| [b"// caf\xe9\n", text.as_bytes()].concat();
    for save in [with_mark, western] {
        let folder = Folder::with(&[("my code/a.cu", save(TOO_EARLY)), ("b.cu", save(TOO_EARLY))]);
        let saved = |name: &str| std::fs::read(folder.0.path().join(name)).unwrap();
        let fix = |arguments: &[&str]| {
            Command::new(crate::STREAMLANES)
                .arg("fix")
                .args(arguments)
                .current_dir(&folder.0)
                .output()
                .unwrap()
        };
        std::fs::write(folder.0.path().join("a.diff"), fix(&["my code/a.cu"]).stdout).unwrap();
        assert_eq!(saved("my code/a.cu"), save(TOO_EARLY));
        folder.start(Command::new("git").args(["apply", "--whitespace=nowarn", "a.diff"])).is(0, "");
        assert!(fix(&["b.cu", "--write"]).status.success());
        assert_eq!([saved("my code/a.cu"), saved("b.cu")], [save(&mended), save(&mended)]);
    }
}

#[test]
fn only_source_files_can_be_written() {
    let folder = Folder::with(&[("a.cu", TOO_EARLY)]);
    let link = folder.streamlanes("link a.cu").stdout;
    assert!(folder.streamlanes(&format!("fix {link}")).stdout.starts_with("--- a/a.cu\n"));
    folder.streamlanes(&format!("fix {link} --write")).is(2, "").says("--write needs source files");
    folder.streamlanes("fix lesson:pipeline").is(2, "").says("no source files");
}
