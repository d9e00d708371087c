//! Traces of real runs.

use std::sync::{Arc, LazyLock};
use streamlanes_engine::{Effort, Run, with_stack};
use streamlanes_model::*;
use streamlanes_scenario::{Content, Document, examples};

pub fn program(text: &str, settings: Settings) -> Document {
    let file = SourceFile { name: "main.cu".into(), text: text.into() };
    Document { title: String::new(), settings, content: Content::Program(vec![file]) }
}

pub fn run(document: &Document) -> Trace {
    with_stack(|| Run::new(&document.job(), Effort::Full).unwrap().finish())
}

/// Each example that has a trace, in ideal units and not, on its own GPU and on one with shared queues.
pub fn variants_of_examples() -> &'static [(Document, Arc<Trace>)] {
    static RUNS: LazyLock<Vec<(Document, Arc<Trace>)>> = LazyLock::new(|| {
        let mut documents = Vec::new();
        for example in examples().into_iter().filter(|example| example.document.scenario().is_some()) {
            let mut other = example.document.clone();
            other.settings.ideal_units ^= true;
            other.settings.device = "c2050".into();
            documents.extend([example.document, other]);
        }
        documents.into_iter().map(|document| (document.clone(), Arc::new(run(&document)))).collect()
    });
    &RUNS
}

/// Operations 0 to 2 are one stream's upload, kernel and download; 3 is another stream's upload.
pub fn two_streams(device: &str) -> Trace {
    let text = "__global__ void add(float *p) { p[threadIdx.x] += 1.5f; }
        int main() {
            float *h, *a, *b;
            cudaStream_t s, t;
            cudaStreamCreate(&s); cudaStreamCreate(&t);
            cudaMallocHost(&h, 800); cudaMalloc(&a, 400); cudaMalloc(&b, 400);
            h[1] = 2;
            cudaMemcpyAsync(a, h, 400, cudaMemcpyHostToDevice, s);
            add<<<1, 100, 0, s>>>(a);
            cudaMemcpyAsync(h, a, 400, cudaMemcpyDeviceToHost, s);
            cudaMemcpyAsync(b, h + 100, 400, cudaMemcpyHostToDevice, t);
            cudaDeviceSynchronize();
        }";
    run(&program(text, Settings { device: device.into(), ideal_units: true, ..Settings::default() }))
}
