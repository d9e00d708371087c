//! Managed memory that a kernel pulls in by page faults.

use crate::{advice, on, only, with_overheads};
use expect_test::expect;
use streamlanes_analysis::{AdviceKind, Item, Remedy};
use streamlanes_model::Settings;

const ALLOCATE: &str = "char *m; cudaMallocManaged(&m, 13 * M);";
const TOUCH: &str = "memset(m, 1, 13 * M);";
const LAUNCH: &str = "sum<<<1, 1, 0, s[0]>>>(m, 13 * M);";

#[test]
fn a_kernel_uses_what_the_host_has_written() {
    let (advice, words) = only(with_overheads(), &[ALLOCATE, TOUCH, LAUNCH].concat(), Remedy::Prefetch);
    assert_eq!(advice.kind, AdviceKind::PageFaults);
    assert_eq!(advice.culprits, [Item::Operation(0)]);
    assert_eq!(advice.victims, [Item::Operation(1)]);
    // Faults move 1.3 bytes in a nanosecond, and a prefetch 10 after its latency.
    assert_eq!(advice.stake, Some(10 * (1 << 20) - (1_000 + 13 * (1 << 20) / 10)));
    expect![[r#"
        sum (s[0]) pulls in 13 MB of managed memory by page faults.
        That takes 10.5 ms, where a prefetch takes 1.36 ms.
        9.12 ms at stake"#]]
    .assert_eq(&words);
}

#[test]
fn only_the_first_of_two_kernels_pays() {
    let (advice, _) = only(with_overheads(), &[ALLOCATE, TOUCH, LAUNCH, LAUNCH].concat(), Remedy::Prefetch);
    assert_eq!(advice.victims, [Item::Operation(1)]);
}

#[test]
fn the_memory_was_prefetched() {
    let prefetch = "cudaMemPrefetchAsync(m, 13 * M, 0, s[0]);";
    assert_eq!(advice(with_overheads(), &[ALLOCATE, TOUCH, prefetch, LAUNCH].concat()), []);
}

#[test]
fn the_host_never_touched_the_memory() {
    assert_eq!(advice(with_overheads(), &[ALLOCATE, LAUNCH].concat()), []);
}

#[test]
fn the_faults_are_brief_beside_the_work() {
    let long = "spin<<<1, 32, 0, s[0]>>>(1000LL * khz, 0);";
    assert_eq!(advice(with_overheads(), &[ALLOCATE, TOUCH, LAUNCH, long].concat()), []);
}

#[test]
fn kepler_and_wddm_have_no_page_faults() {
    let kepler = Settings { ideal_units: false, ..on("k40m") };
    let wddm = Settings { wddm: true, ..with_overheads() };
    for settings in [kepler, wddm] {
        assert_eq!(advice(settings, &[ALLOCATE, TOUCH, LAUNCH].concat()), []);
    }
}
