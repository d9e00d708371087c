//! Kernels that are shorter than the gaps between them.

use crate::{advice, on, only, with_overheads};
use streamlanes_analysis::{AdviceKind, Item, Remedy};

/// Launches kernels that spin for `cycles`, and does `between` after each.
fn row(count: u32, cycles: u32, between: &str) -> String {
    format!("for (int i = 0; i < {count}; i++) {{ spin<<<1, 32, 0, s[0]>>>({cycles}, 0); {between} }}")
}

#[test]
fn a_long_row_of_brief_kernels() {
    let (advice, words) = only(with_overheads(), &row(50, 100, ""), Remedy::LaunchAsGraph);
    assert_eq!(advice.kind, AdviceKind::LaunchBound);
    assert_eq!(advice.culprits, [Item::Operation(0)]);
    assert_eq!(advice.victims, [Item::Operation(49)]);
    // Each starts 2 µs after the end of the one before.
    assert_eq!(advice.stake, Some(49 * 2_000));
    // How long the kernels run is up to their model.
    assert!(words.starts_with("spin (s[0]) is the first of 50 kernels that run for "), "{words}");
    assert!(words.contains("the GPU stands idle for 98 µs between them."), "{words}");
}

#[test]
fn a_pause_between_two_rows_is_not_at_stake() {
    let body = row(100, 100, "if (i == 49) usleep(1000);");
    let (advice, _) = only(with_overheads(), &body, Remedy::LaunchAsGraph);
    assert_eq!(advice.culprits, [Item::Operation(0), Item::Operation(50)]);
    assert_eq!(advice.stake, Some(2 * 49 * 2_000));
}

#[test]
fn a_short_row_is_left_alone() {
    assert_eq!(advice(with_overheads(), &row(49, 100, "")), []);
}

#[test]
fn the_kernels_outlast_the_gaps() {
    assert_eq!(advice(with_overheads(), &row(50, 2_000, "")), []);
}

#[test]
fn the_time_goes_to_host_work_between_the_launches() {
    assert_eq!(advice(with_overheads(), &row(50, 100, "usleep(100);")), []);
}

#[test]
fn a_kernel_of_another_stream_keeps_the_gpu_busy() {
    let body = format!("busy(s[1]); {}", row(60, 100, "if (i == 0) usleep(100);"));
    assert_eq!(advice(with_overheads(), &body), []);
}

#[test]
fn only_the_gaps_after_that_kernel_are_at_stake() {
    let body = format!("spin<<<1, 32, 0, s[1]>>>(50000, 0); {}", row(100, 100, ""));
    let (advice, _) = only(with_overheads(), &body, Remedy::LaunchAsGraph);
    // Its 50 µs cover 18 or 19 rounds of a gap and a kernel of under 0.8 µs.
    assert!((80 * 2_000..=82 * 2_000).contains(&advice.stake.unwrap()), "{advice:?}");
}

#[test]
fn the_row_is_a_graph_already() {
    let body = format!(
        "cudaGraph_t graph; cudaGraphExec_t executable;
        cudaStreamBeginCapture(s[0], cudaStreamCaptureModeGlobal);
        {}
        cudaStreamEndCapture(s[0], &graph);
        cudaGraphInstantiate(&executable, graph, 0);
        cudaGraphLaunch(executable, s[0]);",
        row(50, 100, "")
    );
    assert_eq!(advice(with_overheads(), &body), []);
}

#[test]
fn ideal_units_have_no_overhead() {
    assert_eq!(advice(on("h100"), &row(50, 100, "")), []);
}
