//! Scenarios through the real engine.

use crate::{append, document, outline, random, scenario, snippets::slides};
use streamlanes_model::{Ending, Job, Profile, Settings, SourceFile, Trace, UNIT};
use streamlanes_runtime::{Effort, Run, STACK_BYTES};
use streamlanes_scenario::{Template::*, *};

fn run(job: Job) -> Trace {
    let work = move || {
        let mut run = Run::new(&job, Effort::Quick)
            .unwrap_or_else(|errors| panic!("{errors:?}\n{}", job.files[0].text));
        while !run.step(1 << 30) {}
        run.finish()
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap()
}

fn total(document: &Document) -> u64 {
    let trace = run(document.job());
    assert_eq!(trace.ending, Ending::Exited(0), "{}: {:?}", document.title, trace.output);
    assert_eq!(trace.findings, []);
    trace.busy_span().map_or(0, |(start, end)| end - start)
}

fn examples_with_steps() -> impl Iterator<Item = Example> {
    examples()
        .into_iter()
        .filter(|example| example.document.scenario().is_some_and(|it| !it.steps.is_empty()))
}

pub fn assert_units(scenario: &Scenario, device: &str, units: u64) {
    let settings = Settings { device: device.into(), ideal_units: true, ..Settings::default() };
    assert_eq!(total(&document(scenario.clone(), settings)), units * UNIT, "{device}\n{}", outline(scenario));
}

#[test]
fn every_example_runs_cleanly_on_every_gpu() {
    for Example { mut document, .. } in examples_with_steps() {
        for profile in Profile::all() {
            document.settings.device = profile.id;
            assert!(total(&document) > 0);
        }
    }
}

#[test]
fn issue_order_decides_the_total_of_two_streams() {
    let mut scenario = scenario("empty");
    let first = append(&mut scenario, 1, &[Upload, Upload, Kernel, Download]);
    let second = append(&mut scenario, 2, &[Upload, Upload, Kernel, Download]);
    assert_units(&scenario, "c1060", 8);
    assert_units(&scenario, "c2050", 6);
    for (one, other) in first.into_iter().zip(second) {
        scenario.move_steps(&[other], scenario.spot_after(one), 0);
    }
    assert_units(&scenario, "c1060", 6);
    assert_units(&scenario, "c2050", 7);
}

#[test]
fn four_chunks_take_the_textbook_totals_grouped_or_unrolled() {
    for (device, totals) in
        [("c1060", [12, 8, 8]), ("gtx480", [12, 9, 8]), ("c2050", [6, 9, 6]), ("h100", [6, 6, 6])]
    {
        for (order, units) in Order::ALL.into_iter().zip(totals) {
            let mut scenario = scenario("pipeline");
            let group = scenario.steps[0].id;
            scenario.set_chunk_streams(group, 4);
            let Action::Chunks(chunks) = &mut scenario.steps[0].action else { panic!() };
            chunks.count = 4;
            chunks.order = order;
            assert_units(&scenario, device, units);
            scenario.unroll(group).unwrap();
            assert_units(&scenario, device, units);
        }
    }
}

#[test]
fn two_halves_share_any_gpu_that_runs_kernels_together() {
    for profile in Profile::all() {
        assert_units(
            &scenario("default-stream"),
            &profile.id,
            if profile.resident_kernels > 1 { 3 } else { 4 },
        );
    }
}

#[test]
fn every_kind_of_work_lasts_its_units() {
    for template in [Upload, Memset, DeviceCopy, Kernel, HostFunction, Prefetch] {
        let mut scenario = scenario("empty");
        append(&mut scenario, 1, &[template]);
        scenario.steps[0].units = Some(3);
        assert_units(&scenario, "h100", 3);
    }
}

#[test]
fn a_scenario_with_every_kind_of_step_computes_its_results() {
    let trace = run(file::read(include_str!("../stored/v1-scenario.streamlanes.json")).unwrap().job());
    assert_eq!(
        trace.stdout(),
        "said 0\nsaid 0\nh_a: 0 0.5 1 1.5 ... 5119.5\nm_shared: 1 1 1 1 ... 1\nh_flag: 1024\n"
    );
    assert_eq!(trace.ending, Ending::Exited(0));
}

#[test]
fn the_code_of_any_scenario_compiles() {
    random::check_cases(40, random::scenarios(), |scenario| {
        let job = document(scenario, Settings::default()).job();
        let text = job.files[0].text.clone();
        let check = move || streamlanes_runtime::check(&job);
        assert_eq!(
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap(),
            [],
            "{text}"
        );
    });
}

#[test]
fn a_run_opened_in_the_builder_keeps_its_total() {
    for Example { id, document: original, .. } in examples_with_steps() {
        let rebuilt = Scenario::from_trace(&run(original.job())).unwrap().scenario;
        assert_eq!(rebuilt.problems(), [], "{id}");
        let before = total(&original);
        let after = total(&document(rebuilt, original.settings.clone()));
        assert!(before.abs_diff(after) * 20 <= before, "{id}: {before} ns became {after} ns");
    }
}

fn program(text: String) -> Job {
    Job { files: vec![SourceFile { name: "main.cu".into(), text }], ..Job::default() }
}

#[test]
fn a_program_opens_with_its_waits_and_blocking_calls() {
    let text = "__global__ void work(float *x) { x[threadIdx.x] = 1; }
        int main() {
            static float h_x[256]; float *d_x, *d_late; cudaStream_t a, b; cudaEvent_t e;
            cudaMalloc(&d_x, sizeof h_x); cudaStreamCreate(&a); cudaStreamCreate(&b); cudaEventCreate(&e);
            cudaMemcpy(d_x, h_x, sizeof h_x, cudaMemcpyHostToDevice);
            work<<<1, 256, 0, a>>>(d_x); cudaEventRecord(e, a); cudaStreamWaitEvent(b, e, 0);
            cudaMalloc(&d_late, 1024);
            work<<<1, 256, 0, b>>>(d_late); cudaStreamSynchronize(b); cudaFree(d_late);
            cudaMemcpyAsync(h_x, d_x, 512, cudaMemcpyDeviceToHost, a);
        }";
    let rebuilt = Scenario::from_trace(&run(program(text.into()))).unwrap();
    expect_test::expect![[r#"
        host: Upload x
        a: work
        a: Record e1
        b: Wait for e1
        host: Allocate late
        b: work
        b: Synchronize
        host: Free late
        a: Download x
    "#]]
    .assert_eq(&outline(&rebuilt.scenario));
    assert_eq!(
        Scenario::from_trace(&run(program("int main() {}".into()))).unwrap_err(),
        streamlanes_scenario::RebuildError::NoWork
    );
}

#[test]
fn wrapped_snippets_run() {
    let mut faults = Vec::new();
    for slide in slides() {
        let text = wrap_snippet(slide.code).replace("return 0;\n}\n", "return cudaGetLastError();\n}\n");
        let Ok(trace) = std::panic::catch_unwind(|| run(program(text.clone()))) else {
            faults.push(slide.title.to_owned());
            continue;
        };
        let issued = trace.operations.iter().filter(|operation| operation.ended > operation.started).count();
        if (&trace.ending, issued) != (&Ending::Exited(0), slide.operations) || !trace.findings.is_empty() {
            faults
                .push(format!("{}: {issued}, {:?}, {:?}\n{text}", slide.title, trace.ending, trace.findings));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
