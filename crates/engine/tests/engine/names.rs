//! A program's buffers and streams are named after its variables.

use crate::{program, run};

#[track_caller]
fn buffers(before: &str, body: &str) -> Vec<String> {
    let trace = run(&program(&format!("{before}\nint main() {{\n{body}\n}}")));
    trace.buffers.into_iter().map(|buffer| buffer.name).collect()
}

#[test]
fn casts_comments_and_macros_do_not_hide_the_variable() {
    let before = "typedef void **Out;
        #define CHECK(call) if (cudaError_t error = call) printf(\"%s\", cudaGetErrorString(error))
        #define ALLOCATE(bytes, pointer) cudaMalloc(&pointer, bytes)";
    let body = "float *a, *b, *c, *d, *e;
        cudaMalloc((void **)&a, 4);
        cudaMalloc(reinterpret_cast<void **>(&b), 4);
        cudaMalloc(/* (out) */ (Out)&c, 4);
        CHECK(cudaMalloc(\n&d, 4));
        ALLOCATE(4, e);";
    assert_eq!(buffers(before, body), ["a", "b", "c", "d", "e"]);
}

#[test]
fn members_go_by_their_own_name_and_elements_are_numbered() {
    let before = "#include <vector>
        struct Plan { int n; float *data, *own; void make() { cudaMalloc(&own, 4); } };";
    let body = "Plan plans[2], *plan = plans;
        for (int i = 0; i < 2; i++) cudaMalloc(&plans[i].data, 4);
        cudaMalloc(&plan->own, 4);
        plan->make();
        std::vector<float *> list(2);
        cudaMalloc(&list[0], 4);
        float *pair[2], *captured;
        cudaMalloc(pair + 0, 4);
        [&] { cudaMalloc(&captured, 4); }();";
    assert_eq!(buffers(before, body), ["data[0]", "data[1]", "own", "own", "list[0]", "pair[0]", "captured"]);
}

#[test]
fn host_memory_is_named_by_the_copy_that_uses_it() {
    let body = "float *d; cudaMalloc(&d, 64); std::vector<float> values(8); int i = 1;
        float *raw = (float *)malloc(64);
        cudaMemcpy(d, values.data() + 1, 4, cudaMemcpyHostToDevice);
        cudaMemcpy(i + raw, d, 4, cudaMemcpyDeviceToHost);";
    assert_eq!(buffers("#include <vector>", body), ["d", "values", "raw"]);
}

#[test]
fn a_containers_memory_is_named_after_the_container() {
    let body = "thrust::device_vector<int> made(8), grown, assigned;
        grown.resize(8);
        assigned = made;
        auto deduced = thrust::device_vector<int>(8);";
    assert_eq!(buffers("#include <thrust/device_vector.h>", body), ["made", "grown", "assigned", "deduced"]);
}

#[test]
fn what_a_helper_returns_is_named_by_its_caller() {
    let before = "void *make() { void *p; cudaMalloc(&p, 4); return p; }";
    let body = "char *x, *first = (char *)make(); void *more[2]; more[0] = make(); make();";
    assert_eq!(buffers(before, body), ["first", "more[0]", "p"]);
}
