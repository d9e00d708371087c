//! The front end, tested through whole programs.

mod device;
mod diagnostics;
mod limits;
mod units;

use std::path::Path;

use streamlanes_model::{Job, Settings, SourceFile};
use streamlanes_runtime::{Effort, Run};

/// What the files print when they run, or else their diagnostics, one on each line.
fn outcome_of(files: &[(&str, &str)]) -> String {
    let files =
        files.iter().map(|&(name, text)| SourceFile { name: name.into(), text: text.into() }).collect();
    let job = Job { files, settings: Settings::default(), labels: None };
    let work = move || match Run::new(&job, Effort::Full) {
        Ok(mut run) => {
            assert!(run.step(10_000_000_000), "the program did not end");
            run.finish().output.iter().map(|output| output.text.as_str()).collect()
        }
        Err(diagnostics) => (diagnostics.iter())
            .map(|found| {
                let help = found.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
                format!("{}:{} {:?}: {}{help}\n", found.line, found.column, found.kind, found.message)
            })
            .collect(),
    };
    std::thread::Builder::new().stack_size(streamlanes_lang::STACK_BYTES).spawn(work).unwrap().join().unwrap()
}

fn outcome(text: &str) -> String {
    outcome_of(&[("main.cu", text)])
}

/// Each `.out` file is what the program beside it prints when built with `g++ -std=c++17` or `gcc`.
#[test]
fn programs_print_what_they_print_with_gcc() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lang/programs");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|ending| ending != "out")).collect();
    assert!(!programs.is_empty());
    for path in programs {
        let [text, expected] =
            [&path, &path.with_extension("out")].map(|path| std::fs::read_to_string(path).unwrap());
        let name = path.file_name().unwrap().to_str().unwrap();
        assert_eq!(outcome_of(&[(name, &text)]), expected, "{name}");
    }
}
