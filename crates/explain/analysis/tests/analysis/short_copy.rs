//! A copy that is given a count of elements where bytes are meant.

use crate::{advice, on, only};
use expect_test::expect;
use streamlanes_analysis::{AdviceKind, Item, Remedy};

/// Copies `bytes` into a buffer of `size`, of which a kernel reads `used`.
fn upload(size: u32, bytes: u32, used: u32) -> String {
    format!(
        "char *v; cudaMalloc(&v, {size});
        cudaMemcpy(v, h, {bytes}, cudaMemcpyHostToDevice);
        sum<<<1, 1>>>(v, {used});"
    )
}

#[test]
fn an_upload_of_a_count_of_floats() {
    let (advice, words) = only(on("h100"), &upload(4000, 1000, 4000), Remedy::SizeInBytes);
    assert_eq!(advice.kind, AdviceKind::ShortCopy);
    assert_eq!(advice.culprits, [Item::Operation(0)]);
    assert_eq!(advice.stake, None);
    expect![["Upload h (Default stream) moves 1000 bytes of `v`, which has 4 times as many, and kernels use the rest too."]]
        .assert_eq(&words);
}

#[test]
fn a_download_of_a_count_of_doubles() {
    let body = "char *v; cudaMalloc(&v, 8000);
        clear<<<1, 1>>>(v, 8000);
        cudaMemcpy(h, v, 1000, cudaMemcpyDeviceToHost);";
    let (advice, words) = only(on("h100"), body, Remedy::SizeInBytes);
    assert_eq!(advice.culprits, [Item::Operation(1)]);
    expect![["Download h (Default stream) moves 1000 bytes of `v`, which has 8 times as many, and kernels use the rest too."]]
        .assert_eq(&words);
}

#[test]
fn a_whole_or_a_half_is_no_count() {
    assert_eq!(advice(on("h100"), &upload(4000, 4000, 4000)), []);
    assert_eq!(advice(on("h100"), &upload(4000, 2000, 4000)), []);
}

#[test]
fn the_rest_is_never_used() {
    assert_eq!(advice(on("h100"), &upload(4000, 1000, 1000)), []);
}

#[test]
fn a_few_bytes_are_more_likely_one_value() {
    assert_eq!(advice(on("h100"), &upload(32, 8, 32)), []);
}

#[test]
fn a_memset_has_filled_the_rest() {
    let body = "char *v; cudaMalloc(&v, 4000); cudaMemset(v, 0, 4000);
        cudaMemcpy(v, h, 1000, cudaMemcpyHostToDevice);
        sum<<<1, 1>>>(v, 4000);";
    assert_eq!(advice(on("h100"), body), []);
}

#[test]
fn four_quarters_make_the_whole() {
    let body = "char *v; cudaMalloc(&v, 4000);
        EACH cudaMemcpy(v + i * 1000, h + i * 1000, 1000, cudaMemcpyHostToDevice);
        sum<<<1, 1>>>(v, 4000);";
    assert_eq!(advice(on("h100"), body), []);
}

#[test]
fn the_host_buffer_holds_no_more() {
    let body = "char *v; cudaMalloc(&v, 4000); cudaMallocHost(&h, 1000);
        clear<<<1, 1>>>(v, 4000);
        cudaMemcpy(h, v, 1000, cudaMemcpyDeviceToHost);";
    assert_eq!(advice(on("h100"), body), []);
}
