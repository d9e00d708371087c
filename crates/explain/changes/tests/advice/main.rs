//! Runs programs and scenarios, and checks what is said about them.

mod pipelines;
mod programs;
mod repairs;
mod waits;

use streamlanes_analysis::Analysis;
use streamlanes_engine::{Check, Effort, Report, with_stack};
use streamlanes_model::{Hazards, Job, Settings, SourceFile};
use streamlanes_scenario::{Content, Document};

const PRELUDE: &str = r#"
#include <chrono>
#include <unistd.h>
const size_t M = 1 << 20;
__global__ void spin(long long cycles, char *data, size_t bytes) {
    if (data) WRITES(data, bytes);
    long long t = clock64();
    while (clock64() - t < cycles) {}
}
void busy(cudaStream_t stream, char *data = 0, int blocks = 1, size_t bytes = 64 * M) {
    int khz;
    cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0);
    spin<<<blocks, 256, 0, stream>>>(khz, data, bytes);
}
double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }
#define UP(at, s) cudaMemcpyAsync(d + (at) * 64 * M, h + (at) * 64 * M, 64 * M, cudaMemcpyHostToDevice, s)
#define DOWN(at, s) cudaMemcpyAsync(h + (at) * 64 * M, d + (at) * 64 * M, 64 * M, cudaMemcpyDeviceToHost, s)
#define EACH for (int i = 0; i < 4; i++)
int main() {
    cudaStream_t s[4];
    cudaEvent_t e[4];
    EACH cudaStreamCreate(&s[i]);
    EACH cudaEventCreate(&e[i]);
    char *d, *other, *h;
    float ms;
    cudaMalloc(&d, 256 * M);
    cudaMalloc(&other, 256 * M);
    cudaMallocHost(&h, 256 * M);
"#;

/// `body` goes into a `main` that has streams, events and buffers ready, and that waits at its end.
/// Its kernel is loaded first.
fn program(device: &str, ideal_units: bool, body: &str) -> Document {
    let text = format!("{PRELUDE}{body}\ncudaDeviceSynchronize();\ncudaFree(d);\n}}");
    Document {
        title: String::new(),
        settings: Settings {
            device: device.into(),
            ideal_units,
            environment: vec!["CUDA_MODULE_LOADING=EAGER".into()],
            ..Settings::default()
        },
        content: Content::Program(vec![SourceFile { name: "test.cu".into(), text }]),
    }
}

fn check(job: &Job) -> Report {
    with_stack(|| Check::new(job, Effort::Full).unwrap().finish())
}

fn analyse(document: &Document) -> (Analysis, Hazards) {
    let report = check(&document.job());
    (report.analysis, report.hazards)
}
