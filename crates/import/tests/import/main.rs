//! Reads captures, replays them through the engine, and holds predictions to what a GPU really did.

mod accuracy;
mod inference;
mod nsight;
mod refusals;
mod text_formats;

use serde_json::{Value, json};
use streamlanes_changes::what_if::{Change, Plan};
use streamlanes_engine::Subject;
use streamlanes_import::{Capture, Error, NativeSqlite, Rebuilt};
use streamlanes_model::Trace;

fn read(bytes: &[u8]) -> Result<Capture, Error> {
    streamlanes_import::read(bytes, &mut NativeSqlite::default())
}

fn recorded(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/captures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// `changes` are as on the command line.
fn predict(capture: &Capture, changes: &str) -> Trace {
    let Rebuilt { workload, profile, summary } = capture.rebuild(None);
    let changes: Vec<Change> = changes.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let prediction = Subject::of_capture(workload, profile, summary.format).predict(&Plan::of(&changes));
    Trace::clone(&prediction.unwrap().analysis.trace)
}

fn total_us(capture: &Capture, changes: &str) -> f64 {
    predict(capture, changes).total() as f64 / 1e3
}

#[track_caller]
fn assert_near(value: f64, expected: f64, part: f64) {
    assert!((value / expected - 1.0).abs() <= part, "{value} is not within {part} of {expected}");
}

/// Writes a trace as Kineto does, in microseconds.
#[derive(Default)]
struct Kineto(Vec<Value>);

impl Kineto {
    /// Gives its correlation.
    fn call(&mut self, name: &str, start: u64, length: u64) -> usize {
        let id = self.0.len();
        self.0.push(json!({"ph": "X", "cat": "cuda_runtime", "name": name, "pid": 1, "tid": 1,
            "ts": start, "dur": length, "args": {"correlation": id}}));
        id
    }

    fn work(
        &mut self,
        call: usize,
        category: &str,
        name: &str,
        stream: u32,
        (start, length): (u64, u64),
    ) -> &mut Value {
        self.0.push(json!({"ph": "X", "cat": category, "name": name, "pid": 0, "tid": stream, "ts": start,
            "dur": length, "args": {"correlation": call, "device": 0, "stream": stream}}));
        &mut self.0.last_mut().unwrap()["args"]
    }

    /// A small kernel, whose launch takes 5 µs from `launched`.
    fn kernel(&mut self, name: &str, launched: u64, stream: u32, interval: (u64, u64)) -> &mut Value {
        let call = self.call("cudaLaunchKernel", launched, 5);
        self.work(call, "kernel", name, stream, interval)
    }

    fn wait(&mut self, at: u64) {
        self.call("cudaEventRecord", at, 1);
        self.call("cudaStreamWaitEvent", at + 2, 1);
    }

    fn text(&self) -> String {
        let gpus = json!([{"name": "NVIDIA A100-SXM4-80GB"}]);
        json!({"deviceProperties": gpus, "traceEvents": self.0}).to_string()
    }

    fn capture(&self) -> Capture {
        read(self.text().as_bytes()).unwrap()
    }
}
