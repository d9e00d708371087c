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
fn a_sound_program_is_executed_on_two_gpus_and_simulated_on_the_rest() {
    let executed = executed(&on_every_gpu(&halves("n", 128, "")));
    assert_eq!(executed[..2], [true, true]);
    assert!(executed.len() > 4 && !executed[2..].contains(&true), "{executed:?}");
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
