//! Embeds the headers as tables sorted by name: `include/` as text, and `libraries/` compressed.

#[path = "build/xorwow.rs"]
mod xorwow;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const BEST_COMPRESSION: u8 = 9;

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

fn files_in(folder: &str) -> Result<Vec<(String, PathBuf)>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut found = Vec::new();
    collect(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(folder), "", &mut found)?;
    found.sort();
    Ok(found)
}

/// Without what is only for the reader. Lines keep their numbers, which errors quote.
fn bare_line(line: &str) -> String {
    match line.trim() {
        comment if comment.starts_with("//") => "\n".into(),
        code => {
            code.strip_suffix('\\').map_or(format!("{code}\n"), |code| format!("{} \\\n", code.trim_end()))
        }
    }
}

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut table = String::new();
    for (name, path) in files_in("include")? {
        writeln!(table, "({name:?}, include_str!({path:?})),")?;
    }
    fs::write(out.join("headers.rs"), format!("&[{table}]"))?;

    let mut libraries = vec![("curand/jumps.h".to_owned(), xorwow::jump_table())];
    for (name, path) in files_in("libraries")? {
        libraries.push((name, fs::read_to_string(path)?.lines().map(bare_line).collect()));
    }
    libraries.sort();
    let mut table = String::new();
    for (name, text) in libraries {
        let packed = miniz_oxide::deflate::compress_to_vec(text.as_bytes(), BEST_COMPRESSION);
        writeln!(table, "({name:?}, b\"{}\"),", packed.escape_ascii())?;
    }
    Ok(fs::write(out.join("libraries.rs"), format!("&[{table}]"))?)
}
