//! Joins libFuzzer to the targets and the mutations of `crates/testing`.

use streamlanes_testing::mutate;

#[macro_export]
macro_rules! fuzz {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| streamlanes_testing::Target::$target.check(bytes));
        libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
            let own = bytes[..size].to_vec();
            match seed % 5 {
                0 => libfuzzer_sys::fuzzer_mutate(bytes, size, most),
                _ => $crate::mix(&own, &own, &mut bytes[..most], seed),
            }
        });
        libfuzzer_sys::fuzz_crossover!(|own: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
            $crate::mix(own, donor, out, seed)
        });
    };
}

/// Writes a mutation of `own` into `out`, and gives its length.
pub fn mix(own: &[u8], donor: &[u8], out: &mut [u8], seed: u32) -> usize {
    let text = mutate(&String::from_utf8_lossy(own), &String::from_utf8_lossy(donor), seed.into());
    let length = text.len().min(out.len());
    out[..length].copy_from_slice(&text.as_bytes()[..length]);
    length
}
