//! The command at a terminal, which `script` of util-linux supplies.

use crate::{Folder, STREAMLANES};
use std::process::Command;

/// All that reaches the screen.
fn at_terminal(folder: &Folder, arguments: &str) -> String {
    let line = format!("stty cols 100 rows 30; '{STREAMLANES}' {arguments}");
    let settings = [("TERM", "xterm"), ("NO_COLOR", "1"), ("SHELL", "/bin/sh")];
    folder.start(Command::new("script").args(["-qc", &line, "/dev/null"]).envs(settings)).stdout
}

#[test]
fn a_link_cannot_steer_the_terminal() {
    let program = "#include <nvtx3/nvToolsExtCudaRt.h>
        #define TITLE \"\\033]0;title\\a\\u009b2J\"
        __global__ void store(int *p) { printf(TITLE); p[9] = 1; /* \x1b]0;title\x07\u{9b}2J */ }
        int main() {
            int *p; cudaMalloc(&p, 4);
            cudaStream_t stream; cudaStreamCreate(&stream); nvtxNameCudaStreamA(stream, TITLE);
            store<<<1, 1, 0, stream>>>(p); cudaDeviceSynchronize();
            fputs(TITLE, stderr);
        }";
    let folder = Folder::with(&[("a.cu", program)]);
    let link = folder.streamlanes("link a.cu").stdout;
    for command in ["run --timeline --by-stream", "check", "outputs --orders", "outputs --json"] {
        let shown = at_terminal(&folder, &format!("{command} '{}'", link.trim()));
        assert!(shown.contains("]0;title"), "{command}: {shown:?}");
        assert!(!shown.contains("\x1b]") && !shown.contains(['\x07', '\u{9b}']), "{command}: {shown:?}");
    }
    assert!(folder.streamlanes(&format!("run {link}")).stdout.contains("\x1b]0;title"));
    assert!(at_terminal(&folder, "run a.cu").contains("\x1b]0;title"));
}

#[test]
fn nor_can_a_scenario_file_under_any_name() {
    let file =
        r#"{"streamlanes": 1, "files": [{"name": "a.cu", "text": "int main() { puts(\"\\033]0;\"); }"}]}"#;
    let folder = Folder::with(&[("saved.txt", file)]);
    for arguments in ["run saved.txt", "run - <saved.txt"] {
        assert_eq!(at_terminal(&folder, arguments), "\u{fffd}]0;\r\n");
    }
}

#[test]
fn only_a_terminal_gets_progress() {
    let folder = Folder::with(&[("a.cu", "int main() { for (unsigned i = 0;; i++) srand(i); }")]);
    let arguments = "run a.cu --max-seconds 1.5";
    assert!(at_terminal(&folder, arguments).contains(" simulated, 0 operations)"));
    assert!(!folder.streamlanes(arguments).stderr.contains(" simulated, "));
}
