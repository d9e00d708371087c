//! What limits a run, comparisons and sweeps.

use crate::Folder;
use serde_json::Value;

const CHUNKS: &str = "#define BYTES (1 << 26)
#ifndef PARTS
#define PARTS 4
#endif
int main() {
    char *h, *d;
    cudaMallocHost(&h, BYTES);
    cudaMalloc(&d, BYTES);
    for (int i = 0; i < PARTS; i++) {
        cudaStream_t s;
        cudaStreamCreate(&s);
        size_t size = BYTES / PARTS, at = i * size;
        cudaMemcpyAsync(d + at, h + at, size, cudaMemcpyHostToDevice, s);
        cudaMemcpyAsync(h + at, d + at, size, cudaMemcpyDeviceToHost, s);
    }
    cudaDeviceSynchronize();
}";

fn folder() -> Folder {
    let pageable = CHUNKS.replace("cudaMallocHost(&h, BYTES);", "h = (char *)calloc(BYTES, 1);");
    Folder::with(&[("pinned.cu", CHUNKS), ("pageable.cu", &pageable)])
}

#[test]
fn a_timeline_ends_with_its_limit_and_its_rate() {
    let outcome = folder().streamlanes("run pinned.cu --timeline --ideal-units");
    outcome
        .says("Limited by the downloads: 4 units")
        .says("4 rounds: one ends every 1 unit, and each takes 2 units");
}

#[test]
fn a_comparison_splits_its_gain_by_cause() {
    let folder = folder();
    let found: Value =
        serde_json::from_str(&folder.streamlanes("compare pageable.cu pinned.cu --json").stdout).unwrap();
    assert_eq!(
        (&found["causes"][0]["cause"], &found["causes"][1]["cause"]),
        (&"pinning".into(), &"overlap".into())
    );
    assert_eq!(found["causes"][1]["total_us"], found["after_us"]);
    let text = folder.streamlanes("compare pinned.cu --ideal-units --to-device c1060").stdout;
    assert!(text.ends_with("1.6× slower: 5 units → less overlap 8 units\n"), "{text}");
    assert!(folder.streamlanes("what-if pageable.cu pin").stdout.contains("→ pinned"));
    folder.streamlanes("compare pinned.cu").is(2, "").says("two inputs");
}

#[test]
fn a_sweep_varies_the_constant_that_is_named() {
    let folder = folder();
    folder.streamlanes("sweep pinned.cu").is(0, "GPU\nBYTES\nPARTS\nsize\n");
    let table = "PARTS  TOTAL\n1      2 units  fastest\n8      9 units\n";
    folder.streamlanes("sweep pinned.cu --ideal-units --vary PARTS=1,8").is(0, table);
    folder.streamlanes("sweep pinned.cu --ideal-units --vary PARTS=1,8 -D PARTS=2").is(0, table);
    let sizes = folder.streamlanes("sweep pinned.cu --vary BYTES=1<<20,1<<40").stdout;
    assert!(sizes.contains("\n1048576 ") && sizes.contains("\n1099511627776  -"), "{sizes}");
    folder.streamlanes("sweep pinned.cu --vary i").is(2, "").says("these can: GPU, BYTES");
    folder.streamlanes("sweep pinned.cu --vary PARTS=1,x").is(2, "").says("`x` is not a whole number");
}
