//! Embeds every file under `include/` as a table sorted by name.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(folder: &Path, prefix: &str, found: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{name}/"), found)?;
        } else {
            found.push((name, entry.path()));
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=include");
    let mut found = Vec::new();
    collect(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("include"), "", &mut found)?;
    found.sort();
    let mut table = String::from("&[\n");
    for (name, path) in found {
        writeln!(table, "({name:?}, include_str!({path:?})),")?;
    }
    table.push(']');
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("headers.rs"), table)?)
}
