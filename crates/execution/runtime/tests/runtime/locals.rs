//! Variables on the host's stack as buffers.

use crate::harness::run_main;
use streamlanes_model::{MemoryKind, Settings};

/// What the program's copies read of host memory: the name, the size and the offset.
fn sources(before: &str, body: &str) -> Vec<(String, u64, u64)> {
    let trace = run_main(before, &format!("int *d; cudaMalloc(&d, 64); {body}"), Settings::default());
    let ranges = trace.operations.iter().flat_map(|operation| &operation.reads);
    let buffers = ranges.map(|range| (&trace.buffers[range.buffer as usize], range.offset));
    let on_host = buffers.filter(|(buffer, _)| buffer.kind == MemoryKind::Pageable);
    on_host.map(|(buffer, offset)| (buffer.name.clone(), buffer.bytes, offset)).collect()
}

#[test]
fn each_local_array_is_a_buffer_with_its_own_offsets() {
    let body = "int first[4] = {}, second[8] = {}; volatile int n = 6; int varying[n]; varying[1] = 0;
        cudaMemcpy(d, first, 16, cudaMemcpyDefault);
        cudaMemcpy(d, second + 2, 16, cudaMemcpyDefault);
        cudaMemcpy(d, first + 3, 4, cudaMemcpyDefault);
        cudaMemcpy(d, varying + 1, 4, cudaMemcpyDefault);";
    let expected = [("first", 16, 0), ("second", 32, 8), ("first", 16, 12), ("varying", 24, 4)];
    assert_eq!(sources("", body), expected.map(|(name, bytes, offset)| (name.into(), bytes, offset)));
}

#[test]
fn calls_that_reuse_the_stack_keep_their_variables_apart() {
    let functions = "void one(int *d) { int small[2] = {}; cudaMemcpy(d, small + 1, 4, cudaMemcpyDefault); }
        void two(int *d) { int large[9] = {}; cudaMemcpy(d, large + 1, 4, cudaMemcpyDefault); }
        void (*volatile calls[])(int *) = {one, two, one};";
    let expected = [("small", 8, 4), ("large", 36, 4), ("small", 8, 4)];
    assert_eq!(
        sources(functions, "for (int i = 0; i < 3; i++) calls[i](d);"),
        expected.map(|(name, bytes, offset)| (name.into(), bytes, offset))
    );
}
