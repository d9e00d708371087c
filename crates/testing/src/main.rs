//! Writes inputs into a folder, for a fuzzer or for another way of running programs.

use std::path::Path;
use streamlanes_testing::{Target, native_output, random_program, seeds};

const USAGE: &str = "\
make-inputs FIRST..END FOLDER          random programs as N.cu, with what g++ makes them print as N.out
make-inputs source|link|file|capture FOLDER    real samples for a fuzzer to start from";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [what, folder] = &arguments[..] else { usage() };
    std::fs::create_dir_all(folder)?;
    let write = |name: String, text: &str| std::fs::write(Path::new(folder).join(name), text);
    if let Some(target) = Target::named(what) {
        for (index, sample) in target.samples().iter().enumerate() {
            write(format!("sample-{index}"), sample)?;
        }
        return Ok(());
    }
    for seed in seeds(what).unwrap_or_else(|| usage()) {
        let program = random_program::generate(seed);
        write(format!("{seed}.cu"), &program)?;
        write(format!("{seed}.out"), &native_output(&program).ok_or("g++ is not installed")?)?;
    }
    Ok(())
}

fn usage() -> ! {
    eprintln!("{USAGE}");
    std::process::exit(2)
}
