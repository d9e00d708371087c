//! `streamlanes kernels`, and the claims of the lessons on kernels' times.

use crate::Folder;
use serde_json::Value;

fn kernels(lesson: &str) -> Vec<Value> {
    let outcome = Folder::with::<&str>(&[]).streamlanes(&format!("kernels lesson:{lesson} --json"));
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr))
}

fn time(kernel: &Value) -> f64 {
    kernel["alone_us"].as_f64().unwrap()
}

#[test]
fn a_transpose_is_told_which_line_scatters() {
    let outcome = Folder::with::<&str>(&[]).streamlanes("kernels lesson:coalescing");
    assert!(
        outcome.stdout.contains(":10  writes 32 sectors a warp, where 4 would do."),
        "{}",
        outcome.stdout
    );
    let [copy, transpose] = &kernels("coalescing")[..] else { panic!() };
    assert!(time(transpose) > 3.0 * time(copy) && copy["losses"] == Value::Array(Vec::new()));
    assert_eq!((&transpose["losses"][0]["line"], &transpose["occupancy"]["warps"]), (&10.into(), &64.into()));
}

#[test]
fn the_other_lessons_show_what_they_say() {
    let [plain, padded] = &kernels("bank-conflicts")[..] else { panic!() };
    assert!(time(plain) > 3.0 * time(padded) && plain["limits"][0]["limit"] == "l1", "{plain} {padded}");
    let [global, shared] = &kernels("contended-atomics")[..] else { panic!() };
    assert!(time(global) > 100.0 && time(shared) < 15.0 && global["limits"][0]["limit"] == "atomics");
    let [scale] = &kernels("occupancy")[..] else { panic!() };
    assert_eq!((&scale["launches"], &scale["limits"][0]["limit"]), (&2.into(), &"memory-latency".into()));
}

#[test]
fn a_kernel_of_a_stated_length_has_nothing_to_explain() {
    Folder::with(&[("board.txt", "s1: K1\n")])
        .streamlanes("kernels board.txt")
        .is(0, "")
        .says("nothing to explain");
}
