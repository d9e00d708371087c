//! What the fuzzers in `fuzz/` share with their quick, seeded versions in `tests/`. See
//! `docs/testing.md`.

mod dice;
mod mutate;
mod native;
pub mod random_program;
mod target;

pub use mutate::mutate;
pub use native::native_output;
pub use target::Target;

/// Runs `work` with the stack that the compiler needs.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let builder = std::thread::Builder::new().stack_size(streamlanes_runtime::STACK_BYTES);
    let outcome = std::thread::scope(|scope| builder.spawn_scoped(scope, work).expect("a thread").join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Reads a range of seeds, such as `100..600`.
pub fn seeds(text: &str) -> Option<std::ops::Range<u64>> {
    let (first, end) = text.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?)
}
