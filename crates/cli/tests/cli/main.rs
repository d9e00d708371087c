//! Drives the built command, as a user does.

mod account;
mod commands;
mod course;
mod findings;
mod fix;
mod input;
mod kernels;
#[cfg(target_os = "linux")]
mod limits;
mod nested;
mod notation;
mod outputs;
mod own_gpu;
#[cfg(target_os = "linux")]
mod terminal;
mod verdicts;
mod what_if;

use std::process::Command;
use tempfile::TempDir;

const STREAMLANES: &str = env!("CARGO_BIN_EXE_streamlanes");

/// A folder of files to run the command in.
struct Folder(TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, contents) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, contents).unwrap();
        }
        Self(folder)
    }

    fn start(&self, command: &mut Command) -> Outcome {
        let output = command.current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn streamlanes(&self, arguments: &str) -> Outcome {
        self.start(Command::new(STREAMLANES).args(arguments.split_whitespace()))
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

impl Outcome {
    #[track_caller]
    fn is(self, status: i32, stdout: &str) -> Self {
        assert_eq!((self.status, self.stdout.as_str()), (status, stdout), "{}", self.stderr);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "{}", self.stderr);
        self
    }
}
