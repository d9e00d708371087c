mod generate;
mod reference;
mod shapes;

use proptest::test_runner::{RngAlgorithm, TestRng};
use streamlanes_optimizer::optimize;

/// `OPTIMIZER_CASES=20000` searches longer.
#[test]
fn random_programs_keep_their_meaning() {
    const FUEL: u32 = 20_000;
    let cases = std::env::var("OPTIMIZER_CASES").map_or(200, |cases| cases.parse().expect("a number"));
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut compared = 0;
    for case in 0..cases {
        let original = generate::program(&mut rng);
        assert_eq!(streamlanes_ir::verify(&original), Ok(()));
        let mut optimized = original.clone();
        optimize(&mut optimized);
        assert_eq!(streamlanes_ir::verify(&optimized), Ok(()), "case {case}:\n{original}");
        for input in [0, 1, 6] {
            let Some(expected) = reference::observe(&original, &[input], FUEL) else { continue };
            let found = reference::observe(&optimized, &[input], FUEL * 2);
            assert!(found == Some(expected), "case {case}, input {input}:\n{original}\nbecame\n{optimized}");
            compared += 1;
        }
    }
    assert!(compared > cases * 2, "only {compared} runs ended");
}
