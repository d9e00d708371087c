//! What the fuzzers in `fuzz/` share with their quick, seeded versions in `tests/`. See
//! `docs/testing.md`.

mod capture;
mod dice;
mod mutate;
mod native;
pub mod random_program;
mod target;

pub use mutate::mutate;
pub use native::native_output;
pub use streamlanes_engine::with_stack;
pub use target::Target;

/// Reads a range of seeds, such as `100..600`.
pub fn seeds(text: &str) -> Option<std::ops::Range<u64>> {
    let (first, end) = text.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?)
}
