//! Programs opened in the builder.

use crate::run;
use streamlanes_engine::{Rebuild, with_stack};
use streamlanes_model::{Settings, SourceFile};
use streamlanes_scenario::{Content, Document, Order, Scenario};

const SOUND: &str = include_str!("../../../../tests/verdicts/sound_pipeline.cu");

fn document(content: Content) -> Document {
    let settings = Settings { environment: vec!["CUDA_MODULE_LOADING=EAGER".into()], ..Settings::default() };
    Document { title: String::new(), settings, content }
}

/// The scenario, which must take as long as the program, with its output and the notes on it.
#[track_caller]
fn open(text: &str) -> (Scenario, String, String) {
    let program = document(Content::Program(vec![SourceFile { name: "a.cu".into(), text: text.into() }]));
    let rebuilt = with_stack(|| Rebuild::new(&program.job()).unwrap().finish()).unwrap();
    let before = run(&program);
    let after = run(&document(Content::Scenario(rebuilt.scenario.clone())));
    assert_eq!(rebuilt.scenario.problems(), []);
    assert!(
        before.total().abs_diff(after.total()) * 20 <= before.total(),
        "{} and {}",
        before.total(),
        after.total()
    );
    (rebuilt.scenario, after.stdout(), rebuilt.notes.join(" "))
}

fn keeps_code(scenario: &Scenario) -> Vec<bool> {
    scenario.all_steps().filter_map(|step| step.kernel()).map(|kernel| kernel.source().is_some()).collect()
}

#[test]
fn a_pipeline_is_one_group_that_computes_the_same_in_any_number_of_chunks() {
    let (mut scenario, output, _) = open(&SOUND.replace("1 << 22", "1 << 18"));
    let [group] = &mut scenario.steps[..] else { panic!("{scenario:#?}") };
    let streamlanes_scenario::Action::Chunks(chunks) = &mut group.action else { panic!("{group:?}") };
    assert_eq!((chunks.count, chunks.streams.len(), chunks.steps.len()), (4, 4, 3));
    assert_eq!(output, "h_h: 9 9 9 9 ... 9\n");
    chunks.count = 3;
    assert_eq!(run(&document(Content::Scenario(scenario))).stdout(), output);
}

#[test]
fn loops_of_one_call_are_a_breadth_first_group() {
    let (scenario, ..) = open(include_str!("../../../../tests/repairs/delayed_signal.cu"));
    let [group] = &scenario.steps[..] else { panic!("{scenario:#?}") };
    assert_eq!(group.chunks().map(|it| (it.order, it.steps.len())), Some((Order::BreadthFirst, 3)));
}

#[test]
fn each_turn_keeps_its_own_event() {
    let (scenario, ..) = open(
        "template <int N> __global__ void touch(char *x) { x[threadIdx.x] = N; }
        int main() {
            const int part = 1 << 20;
            char *h, *d; cudaMallocHost(&h, 6 * part); cudaMalloc(&d, 6 * part);
            cudaStream_t up, work; cudaStreamCreate(&up); cudaStreamCreate(&work);
            cudaEvent_t ready; cudaEventCreate(&ready);
            for (int k = 0; k < 6; k++) {
                cudaMemcpyAsync(d + k * part, h + k * part, part, cudaMemcpyHostToDevice, up);
                cudaEventRecord(ready, up);
                cudaStreamWaitEvent(work, ready);
                cudaMemsetAsync(d + k * part, 7, part, work);
            }
            touch<1><<<1, 32, 0, work>>>(d);
        }",
    );
    assert_eq!(scenario.steps.iter().map(|step| step.children().len()).collect::<Vec<_>>(), [4, 0]);
    assert_eq!(keeps_code(&scenario), [false]);
}

#[test]
fn kernels_bring_what_they_use_and_still_print() {
    let (scenario, output, notes) = open(
        r#"#include <cstdio>
        #include <vector>
        #define TWICE(x) (2 * (x))
        constexpr int BASE = 40;
        typedef int number;
        struct Pair { number a, b; __device__ number sum() const { return a + b; } };
        enum { STEP = 1 };
        template <class T> __device__ T next(T x) { return x + STEP; }
        __device__ int calls;
        std::vector<int> on_the_host;
        __global__ void first(float scale, long long offset) { calls++; printf("%g %lld\n", scale, offset + BASE); }
        __global__ void second(int n) { printf("%d %d\n", Pair{BASE, TWICE(next(n))}.sum(), calls); }
        __global__ void third(Pair pair) {}
        int main() { first<<<1, 1>>>(0.1f, -41); second<<<1, 1>>>(0); third<<<1, 1>>>({1, 2}); cudaDeviceSynchronize(); }"#,
    );
    assert_eq!((keeps_code(&scenario), output.as_str()), (vec![true, true, false], "0.1 -1\n42 1\n"));
    assert!(notes.contains("keep only their length"), "{notes}");
}

#[test]
fn inputs_that_the_builder_cannot_hold_are_not_passed_off_as_kept() {
    let (scenario, output, notes) =
        open(&SOUND.replace("1 << 22", "1 << 14").replace("h[i] = 1", "h[i] = i % 3"));
    assert_eq!((keeps_code(&scenario), output.as_str()), (vec![true], ""));
    assert!(notes.contains("compute other values"), "{notes}");
}
