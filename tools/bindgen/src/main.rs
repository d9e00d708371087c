//! The `wasm-bindgen` command, with only the options that `./x` and Trunk pass.
//!
//! The published command brings a test server and an HTTP client, which triple the time to build it. It must also
//! match the library's version exactly, which `Cargo.lock` sees to here.

use pico_args::Arguments;
use std::{error::Error, path::PathBuf};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = Arguments::from_env();
    if arguments.contains("--version") {
        println!("wasm-bindgen {}", wasm_bindgen_shared::version());
        return Ok(());
    }
    let target: String = arguments.value_from_str("--target")?;
    let folder: PathBuf = arguments.value_from_str("--out-dir")?;
    let name: String = arguments.value_from_str("--out-name")?;
    let has_types = !arguments.contains("--no-typescript");
    let rest = arguments.finish();
    let ("web", [module]) = (target.as_str(), &rest[..]) else {
        return Err(format!("expected the target web and one module, but got {target} and {rest:?}").into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.web(true)?.typescript(has_types).omit_default_module_path(false);
    Ok(bindgen.input_path(module).out_name(&name).generate(folder)?)
}
