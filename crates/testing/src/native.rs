//! What a program prints when a real compiler builds it.

use std::process::Command;

/// `None` if there is no `g++`. Its sanitizer makes sure that the program's behaviour is defined.
pub fn native_output(program: &str) -> Option<String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("a.cpp"), program).expect("writing the program");
    let options = "-w -fsigned-char -ffp-contract=off -D__host__= -D__device__= \
        -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error a.cpp -o native";
    let built = Command::new("g++").args(options.split(' ')).current_dir(&folder).output().ok()?;
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let ran = Command::new(folder.path().join("native")).output().expect("running the program");
    assert!(ran.status.success(), "the program's behaviour is not defined:\n{program}");
    Some(String::from_utf8_lossy(&ran.stdout).into())
}
