//! A program reads the command's own standard input.

use crate::{Folder, Outcome, STREAMLANES};
use std::process::Command;

/// It works between its prompt and its read, so that the prompt is shown before the run begins again.
const PROGRAM: &str = r#"#include <iostream>
__global__ void fill(int *to) { to[threadIdx.x] = 1; }
int main() {
    puts("How many?");
    volatile unsigned x = 1;
    for (int i = 0; i < 3000000; i++) x = x * x + i;
    int threads = 1, *data;
    std::string name;
    scanf("%d", &threads);
    std::cin >> name;
    cudaMalloc(&data, 4 * sizeof(int));
    fill<<<1, threads>>>(data);
    cudaDeviceSynchronize();
    std::cout << threads << " " << name << "\n";
}"#;

fn given(input: &str, command: &str) -> Outcome {
    let folder = Folder::with(&[("a.cu", PROGRAM), ("input", input)]);
    let input = std::fs::File::open(folder.0.path().join("input")).unwrap();
    folder.start(Command::new(STREAMLANES).args([command, "a.cu"]).stdin(input))
}

#[test]
fn a_run_reads_it_and_prints_nothing_twice() {
    given("3 lanes\n", "run").is(0, "How many?\n3 lanes\n");
    given("", "run").is(0, "How many?\n1 \n");
}

#[test]
fn a_check_and_a_search_follow_the_path_that_it_leads_to() {
    assert_eq!(given("4", "check").status, 0);
    assert!(given("5", "check").stdout.contains("out-of-bounds"));
    assert!(given("2 lanes", "outputs").stdout.contains("2 lanes"));
}
