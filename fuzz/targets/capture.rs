#![no_main]

// Captures may be binary, so libFuzzer mutates them by itself.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| streamlanes_testing::Target::Capture.check(bytes));
