//! Many copies whose overhead outweighs their bytes.

use crate::{advice, on, only, with_overheads};
use expect_test::expect;
use streamlanes_analysis::{AdviceKind, Item, Remedy};
use streamlanes_model::Settings;

/// Uploads pieces that lie side by side, and does `between` after each.
fn pieces(count: u32, bytes: u32, between: &str) -> String {
    format!(
        "for (int i = 0; i < {count}; i++) {{
            cudaMemcpyAsync(d + i * {bytes}, h + i * {bytes}, {bytes}, cudaMemcpyHostToDevice, s[0]);
            {between}
        }}"
    )
}

#[test]
fn a_buffer_is_uploaded_in_pieces() {
    let (advice, words) = only(with_overheads(), &pieces(32, 1000, ""), Remedy::JoinCopies);
    assert_eq!(advice.kind, AdviceKind::SmallCopies);
    assert_eq!(advice.culprits, [Item::Operation(0)]);
    assert_eq!(advice.victims, [Item::Operation(31)]);
    // 32 copies of 1.1 µs with 31 starts between them, against one start and one copy of 4.2 µs.
    assert_eq!(advice.stake, Some(32 * 1_100 + 31 * 2_000 - (2_000 + 4_200)));
    expect![[r#"
        Upload h (s[0]) is the first of 32 copies that take 97.2 µs to move 31.25 KB.
        One copy would take 6.2 µs.
        91 µs at stake"#]]
    .assert_eq(&words);
}

#[test]
fn blocking_downloads_count_too() {
    let body = "for (int i = 0; i < 32; i++) cudaMemcpy(h + i * 4, d + i * 4, 4, cudaMemcpyDeviceToHost);";
    let (advice, _) = only(with_overheads(), body, Remedy::JoinCopies);
    assert_eq!(advice.victims, [Item::Operation(31)]);
}

#[test]
fn a_few_pieces_are_left_alone() {
    assert_eq!(advice(with_overheads(), &pieces(31, 1000, "")), []);
}

#[test]
fn a_piece_is_small_until_its_bytes_take_as_long_as_its_overhead() {
    only(with_overheads(), &pieces(32, 29_990, ""), Remedy::JoinCopies);
    assert_eq!(advice(with_overheads(), &pieces(32, 30_000, "")), []);
}

#[test]
fn one_place_is_copied_again_and_again() {
    let body = "for (int i = 0; i < 32; i++) cudaMemcpyAsync(d, h, 4, cudaMemcpyHostToDevice, s[0]);";
    assert_eq!(advice(with_overheads(), body), []);
}

#[test]
fn a_kernel_follows_each_piece() {
    assert_eq!(advice(with_overheads(), &pieces(32, 1000, "busy(s[0]);")), []);
}

#[test]
fn the_time_goes_to_host_work_between_the_pieces() {
    assert_eq!(advice(with_overheads(), &pieces(32, 1000, "usleep(1000);")), []);
}

#[test]
fn a_slow_caller_does_not_break_a_row() {
    only(with_overheads(), &pieces(32, 1000, "usleep(20);"), Remedy::JoinCopies);
}

#[test]
fn a_pause_between_two_rows_is_not_at_stake() {
    let body = pieces(64, 1000, "if (i == 31) usleep(1000);");
    let (advice, _) = only(with_overheads(), &body, Remedy::JoinCopies);
    assert_eq!(advice.culprits, [Item::Operation(0), Item::Operation(32)]);
    assert_eq!(advice.stake, Some(2 * 91_000));
}

#[test]
fn a_wait_for_a_kernel_between_two_rows_is_not_at_stake() {
    let wait = "if (i == 31) cudaStreamWaitEvent(s[0], e[0]);";
    let body = format!("busy(s[1]); cudaEventRecord(e[0], s[1]); {}", pieces(64, 1000, wait));
    let (advice, _) = only(with_overheads(), &body, Remedy::JoinCopies);
    assert_eq!(advice.stake, Some(2 * 91_000));
}

#[test]
fn the_command_buffers_of_wddm_do_not_break_a_row() {
    let settings = Settings { wddm: true, ideal_units: false, ..on("h100") };
    let (advice, _) = only(settings, &pieces(96, 1000, ""), Remedy::JoinCopies);
    assert_eq!(advice.culprits, [Item::Operation(0)]);
    assert_eq!(advice.victims, [Item::Operation(95)]);
}

#[test]
fn ideal_units_have_no_overhead() {
    assert_eq!(advice(on("h100"), &pieces(32, 1000, "")), []);
}
