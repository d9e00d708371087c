//! A kernel whose first launch keeps it from overlapping earlier work.

use crate::{advice, on, only, with_overheads};
use streamlanes_analysis::{AdviceKind, Item, Remedy};
use streamlanes_model::Settings;

/// What loading a kernel costs its call.
const LOADING: u64 = 20_000;
const NEW_KERNEL_BESIDE_A_BUSY_ONE: &str = "busy(s[0]); sum<<<1, 1, 0, s[1]>>>(d, 4);";

fn lazily() -> Settings {
    Settings { environment: Vec::new(), ..with_overheads() }
}

#[test]
fn a_new_kernel_waits_for_one_of_another_stream() {
    let (advice, words) = only(lazily(), NEW_KERNEL_BESIDE_A_BUSY_ONE, Remedy::LoadEagerly);
    assert_eq!(advice.kind, AdviceKind::LazyLoading);
    assert!(matches!(advice.culprits[..], [Item::HostSpan(_)]));
    assert_eq!(advice.victims, [Item::Operation(1)]);
    // The running kernel's millisecond, less its own loading and the second call, plus its start.
    let stake = 1_000_000 - LOADING - 1_000 + 2_000;
    assert!(advice.stake.unwrap().abs_diff(stake) < 1_000, "{advice:?}");
    let loads = "cudaLaunchKernel uses a kernel for the first time, and loading it keeps earlier and later work apart.";
    assert!(words.starts_with(&format!("{loads}\nsum (s[1]) waited ")), "{words}");
    assert!(words.contains(" for spin (s[0])."), "{words}");
}

#[test]
fn the_first_kernel_waits_for_an_unrelated_copy() {
    let (advice, _) = only(lazily(), "UP(0, s[0]); busy(s[1]);", Remedy::LoadEagerly);
    assert_eq!(advice.victims, [Item::Operation(1)]);
}

#[test]
fn loading_is_eager() {
    assert_eq!(advice(with_overheads(), NEW_KERNEL_BESIDE_A_BUSY_ONE), []);
}

#[test]
fn an_old_toolkit_loads_at_the_start() {
    assert_eq!(advice(Settings { ideal_units: false, ..on("k40m") }, NEW_KERNEL_BESIDE_A_BUSY_ONE), []);
}

#[test]
fn the_kernel_was_launched_once_before() {
    let body = format!("sum<<<1, 1>>>(d, 4); cudaDeviceSynchronize(); {NEW_KERNEL_BESIDE_A_BUSY_ONE}");
    assert_eq!(advice(lazily(), &body), []);
}

#[test]
fn its_stream_makes_it_wait_in_any_case() {
    assert_eq!(advice(lazily(), "busy(s[0]); sum<<<1, 1, 0, s[0]>>>(d, 4);"), []);
}
