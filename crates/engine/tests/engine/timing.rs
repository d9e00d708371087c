//! One program on one GPU after another.

use crate::{program, run};
use streamlanes_engine::{Effort, Timing, with_stack};
use streamlanes_model::Profile;
use streamlanes_scenario::Document;

/// Two streams, whose kernels take the halves of a buffer that start at `SECOND`.
const HALVES: &str = "
    __global__ void scale(float *a) { a[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }
    int main() {
        const int n = 1 << 14;
        float *h, *d; cudaStream_t s[2];
        cudaMallocHost(&h, 8 * n); cudaMalloc(&d, 8 * n);
        for (int i = 0; i < 2 * n; i++) h[i] = i;
        for (int i = 0; i < 2; i++) {
            cudaStreamCreate(&s[i]);
            cudaMemcpyAsync(d + i * SECOND, h + i * n, 4 * n, cudaMemcpyHostToDevice, s[i]);
            scale<<<n / THREADS, THREADS, 0, s[i]>>>(d + i * SECOND);
        }
        EXTRA;
        cudaDeviceSynchronize();
    }";

fn halves(second: &str, threads: u32, extra: &str) -> Document {
    program(&format!("#define SECOND {second}\n#define THREADS {threads}\n#define EXTRA {extra}\n{HALVES}"))
}

fn on(document: &Document, gpu: &str) -> Document {
    let mut document = document.clone();
    document.settings.device = gpu.into();
    document
}

fn on_every_gpu(document: &Document) -> Vec<Document> {
    Profile::all().iter().map(|profile| on(document, &profile.id)).collect()
}

/// Which of them were executed. Each must get the timeline of a run of its own.
fn executed(documents: &[Document]) -> Vec<bool> {
    with_stack(|| {
        let mut basis = None;
        let time = |document: &Document| {
            let timing = Timing::new(&document.job(), Effort::Full, basis.take()).unwrap();
            let is_executed = timing.progress().is_some();
            let (trace, next) = timing.finish();
            basis = next;
            let live = run(document);
            let times =
                |it: &streamlanes_model::Operation| (it.label.clone(), it.issued, it.started, it.ended);
            assert!(trace.operations.iter().map(times).eq(live.operations.iter().map(times)));
            assert_eq!((trace.end, trace.ending, trace.engines), (live.end, live.ending, live.engines));
            is_executed
        };
        documents.iter().map(time).collect()
    })
}

#[test]
fn a_sound_program_is_run_once_checked_for_old_and_for_new_gpus_and_else_simulated() {
    let executed = executed(&on_every_gpu(&halves("n", 128, "")));
    let first_new = Profile::all().iter().position(|profile| !profile.implicit_sync).unwrap();
    assert!(first_new > 2 && executed.len() > first_new + 2);
    assert_eq!(executed, Vec::from_iter((0..executed.len()).map(|place| place < 2 || place == first_new)));
}

#[test]
fn a_program_with_a_race_or_a_poll_is_executed_on_each() {
    for document in [halves("0", 128, ""), halves("n", 128, "cudaStreamQuery(s[0])")] {
        assert!(!executed(&on_every_gpu(&document)).contains(&false));
    }
}

#[test]
fn a_gpu_that_refuses_a_launch_gets_a_run_of_its_own() {
    let small = Profile { id: "small".into(), threads_per_block: 512, ..Profile::built_in("t4").unwrap() };
    let mut documents = ["h100", "a100", "t4", "small", "t4"].map(|gpu| on(&halves("n", 1024, ""), gpu));
    documents[3].settings.custom = Some(Box::new(small));
    assert_eq!(executed(&documents), [true, true, false, true, false]);
}

#[test]
fn another_program_or_setting_starts_afresh() {
    let mut documents = ["h100", "a100", "t4"].map(|gpu| on(&halves("n", 128, ""), gpu));
    documents[2].settings.wddm = true;
    assert_eq!(executed(&documents), [true; 3]);
    documents[2] = on(&halves("n", 64, ""), "t4");
    assert_eq!(executed(&documents), [true; 3]);
}

#[test]
fn a_gpu_on_which_windows_ends_a_kernel_gets_a_run_of_its_own() {
    let slow = Profile { id: "slow".into(), clock_khz: 10_000, ..Profile::built_in("t4").unwrap() };
    let text = "__global__ void chain(float *a) { float x = *a; for (int i = 0; i < 6000000; i++) x = x * x; *a = x; }
        int main() { float *d; cudaMalloc(&d, 4); cudaMemset(d, 0, 4); chain<<<1, 1>>>(d); return cudaDeviceSynchronize(); }";
    let mut document = program(text);
    document.settings.wddm = true;
    let mut documents = ["h100", "a100", "t4", "slow"].map(|gpu| on(&document, gpu));
    documents[3].settings.custom = Some(Box::new(slow));
    assert_eq!(executed(&documents), [true, true, false, true]);
}

#[test]
fn a_race_that_an_old_gpu_hides_is_looked_for_on_another() {
    let text = "__global__ void put(int *a, int x) { *a = x; }
        int main() {
            int *d, *other; cudaStream_t s, t; cudaMalloc(&d, 4); cudaStreamCreate(&s); cudaStreamCreate(&t);
            put<<<1, 1, 0, s>>>(d, 1); cudaMalloc(&other, 4); put<<<1, 1, 0, t>>>(d, 2);
            cudaDeviceSynchronize();
        }";
    let documents = ["h100", "c2050", "t4", "a100"].map(|gpu| on(&program(text), gpu));
    assert_eq!(executed(&documents), [true; 4]);
}
