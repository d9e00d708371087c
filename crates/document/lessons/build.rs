//! Finds the course for `include_dir!`, which cannot tell Cargo what it read.

fn main() {
    // `course` links to `lessons/`, so that a package gets a copy. Git on Windows makes a link a plain file.
    let folder = if std::path::Path::new("course").is_dir() { "course" } else { "../../../lessons" };
    let root = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it");
    println!("cargo::rustc-env=COURSE_FOLDER={root}/{folder}");
    println!("cargo::rerun-if-changed={folder}");
}
