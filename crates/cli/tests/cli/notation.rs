//! Board notation as an input.

use crate::Folder;

#[test]
fn a_text_of_notation_runs_in_ideal_units() {
    let folder = Folder::with(&[("board.txt", "\u{feff}Stream1: HDa1, HDb1, K1, DH1\r\nStream2: DH2\r\n")]);
    for (device, total) in [("c2050", "Simulated time 5 units"), ("h100", "Simulated time 4 units")] {
        let run = folder.streamlanes(&format!("run board.txt --timeline --device {device}"));
        assert!(run.stderr.starts_with(total), "{}", run.stderr);
        assert_eq!(run.says("DH2").status, 0);
    }
}

#[test]
fn a_mistake_in_notation_names_its_file_and_line() {
    let folder = Folder::with(&[("board.txt", "s1: K1\ns2: wait e9\n")]);
    assert_ne!(
        folder.streamlanes("run board.txt").says("board.txt: Line 2: nothing is called “e9”").status,
        0
    );
}
