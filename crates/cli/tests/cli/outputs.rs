//! The `outputs` command.

use crate::Folder;
use serde_json::{Value, json};

const PRINTERS: &str = "__global__ void say(char c) { printf(\"%c\\n\", c); }
int main() {
    cudaStream_t a, b;
    cudaStreamCreate(&a), cudaStreamCreate(&b);
    say<<<1, 1, 0, a>>>('A');
    void *p;
    cudaMalloc(&p, 1);
    say<<<1, 1, 0, b>>>('B');
    say<<<1, 1>>>('C');
    cudaDeviceSynchronize();
}";

fn folder() -> Folder {
    Folder::with(&[("a.cu", PRINTERS)])
}

#[test]
fn lists_outputs_and_orders_and_says_what_the_list_covers() {
    folder().streamlanes("outputs a.cu --implicit-sync --orders").is(
        0,
        "── Output 1\nA\nB\nC\n── Orders of operations: 1\nsay (a), say (b), say (Default stream)\n\n1 possible output: \
         the list is complete at operation granularity. Device prints are shown as stdout would receive them.\n",
    );
}

#[test]
fn each_schedule_in_the_json_plays_its_output() {
    let folder = folder();
    let list: Value = serde_json::from_str(&folder.streamlanes("outputs a.cu --json").stdout).unwrap();
    assert_eq!((&list["complete"], list["outputs"].as_array().unwrap().len()), (&json!(true), 2));
    let output = &list["outputs"][1];
    assert_eq!(output["text"], "B\nA\nC\n");
    folder.streamlanes(&format!("run a.cu --schedule {}", output["schedule"])).is(0, "B\nA\nC\n");
    folder.streamlanes(r#"run a.cu --schedule {"choices":["x"]}"#).is(2, "").says("not a turn of a schedule");
}

#[test]
fn answers_whether_an_output_is_possible() {
    folder().streamlanes("outputs a.cu --is-possible BAC").is(0, "Yes.\n");
    folder().streamlanes("outputs a.cu --is-possible ACB").is(
        1,
        "No. “C” (line 9) cannot come before “B” (line 8): the default stream is ordered with every blocking stream.\n",
    );
}

#[test]
fn the_schedule_of_a_race_shows_it_going_wrong() {
    let racy = "#include <unistd.h>\n__managed__ int x; __global__ void set() { x = 1; }
        int main() { set<<<1, 1>>>(); usleep(1000); printf(\"%d\", x); }";
    let folder = Folder::with(&[("a.cu", racy)]);
    let found: Value = serde_json::from_str(&folder.streamlanes("check a.cu --json").stdout).unwrap();
    folder.streamlanes("run a.cu").is(0, "1");
    folder.streamlanes(&format!("run a.cu --schedule {}", found["findings"][0]["schedule"])).is(0, "0");
}
