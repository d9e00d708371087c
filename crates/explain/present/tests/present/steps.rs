use crate::runs::{program, run, two_streams, variants_of_examples};
use expect_test::expect;
use streamlanes_model::*;
use streamlanes_present::steps::{Happening, Moment, Steps};

fn told(trace: &Trace) -> String {
    let steps = Steps::new(trace);
    (0..steps.list.len()).map(|index| format!("{}\n", steps.sentence(trace, index))).collect()
}

fn in_units(body: &str) -> Trace {
    let text = format!(
        "__global__ void first() {{}}
        __global__ void second() {{}}
        __global__ void spin(volatile int *flag) {{ while (!*flag) {{}} }}
        int main() {{
            int *d, h[4];
            cudaStream_t s, t;
            cudaEvent_t e;
            cudaStreamCreate(&s); cudaStreamCreate(&t); cudaEventCreate(&e); cudaMalloc(&d, 16);
            {body}
        }}"
    );
    run(&program(&text, Settings { ideal_units: true, ..Settings::default() }))
}

#[test]
fn calls_come_one_at_a_time_and_a_stuck_copy_is_explained() {
    expect![[r#"
        The host issues Upload h into s, and goes straight on.
        The host issues add into s, behind Upload h.
        The host issues Download h into s, behind add.
        The host issues Upload h into t, and goes straight on.
        The host calls cudaDeviceSynchronize, and has to wait.
        Upload h (s) starts; Upload h (t) is ready, but the only copy engine is busy with Upload h.
        add starts; Upload h (t) is ready, but stuck behind Download h, which waits for add.
        Download h starts; Upload h (t) is ready, but the only copy engine is busy with Download h.
        Download h ends, so Upload h (t) gets the only copy engine.
        Upload h (t) ends, and the GPU's work is done in 4 units.
    "#]]
    .assert_eq(&told(&two_streams("c1060")));
}

#[test]
fn a_blocking_copy_ends_before_the_next_call_is_made() {
    let trace =
        in_units("cudaMemcpy(h, d, 16, cudaMemcpyDeviceToHost); first<<<1, 1>>>(); cudaDeviceSynchronize();");
    expect![[r#"
        The host issues Download h, a pageable copy, into the default stream, and has to wait.
        Download h starts.
        Download h ends, so cudaMemcpy returns to the host.
        The host issues first into the default stream, and goes straight on.
        The host calls cudaDeviceSynchronize, and has to wait.
        first starts.
        first ends, and the GPU's work is done in 2 units.
    "#]]
    .assert_eq(&told(&trace));
}

#[test]
fn an_event_opens_a_gate() {
    let trace = in_units(
        "first<<<1, 1, 0, s>>>(); cudaEventRecord(e, s); cudaStreamWaitEvent(t, e); second<<<1, 1, 0, t>>>();
        cudaDeviceSynchronize();",
    );
    expect![[r#"
        The host issues first into s, and goes straight on.
        The host issues Record e into s, behind first.
        The host issues Wait for e, a gate, into t, and goes straight on.
        The host issues second into t, behind Wait for e.
        The host calls cudaDeviceSynchronize, and has to wait.
        first starts; the gate in t stays shut until Record e is reached.
        first ends, Record e opens the gate in t, so second starts.
        second ends, and the GPU's work is done in 2 units.
    "#]]
    .assert_eq(&told(&trace));
}

#[test]
fn a_hang_is_the_last_step_and_no_earlier_one_tells_of_it() {
    let trace = in_units("cudaMemset(d, 0, 16); spin<<<1, 1>>>(d); cudaDeviceSynchronize();");
    expect![[r#"
        The host issues Memset d into the default stream, and goes straight on.
        The host issues spin into the default stream, behind Memset d.
        The host calls cudaDeviceSynchronize, and has to wait.
        Memset d starts.
        Memset d ends, so spin, next in its stream, starts.
        Deadlock: nothing can go on, so the program would hang here.
    "#]]
    .assert_eq(&told(&trace));
}

#[test]
fn each_operation_is_issued_by_one_call_and_is_seen_running() {
    for (document, trace) in variants_of_examples() {
        let steps = Steps::new(trace);
        let issued = |moment: Moment| {
            (0..).zip(&trace.operations).filter(|(id, it)| moment.is_issued(*id, it)).count()
        };
        let mut before = Moment::OPENING;
        for step in &steps.list {
            assert!(before <= step.moment, "{}", document.title);
            if let Happening::Call(span) = step.happening {
                let own = trace.host[span as usize].issued.len();
                assert!(issued(step.moment) - issued(before) <= own, "{}", document.title);
            }
            before = step.moment;
        }
        for work in trace.operations.iter().filter(|it| it.engine.is_some() && it.started < it.ended) {
            let is_running = |moment: Moment| moment.has_started(work) && !moment.has_ended(work);
            assert!(
                steps.list.iter().any(|step| is_running(step.moment)),
                "{}: {}",
                document.title,
                work.label
            );
            assert!(before.has_ended(work));
        }
    }
}

#[test]
fn a_call_that_issues_nothing_does_not_part_an_end_from_the_start_that_it_allows() {
    let trace = in_units(
        "first<<<1, 1, 0, s>>>(); cudaEventRecord(e, s); cudaStreamWaitEvent(t, e); second<<<1, 1, 0, t>>>();
        cudaStreamSynchronize(s); cudaStreamSynchronize(t);",
    );
    let ending = "first ends, Record e opens the gate in t, so second starts.
The host calls cudaStreamSynchronize, and has to wait.
second ends, and the GPU's work is done in 2 units.
";
    assert!(told(&trace).ends_with(ending), "{}", told(&trace));
}

#[test]
fn a_short_label_loses_only_the_verb_of_its_own_kind() {
    let mut trace = two_streams("c1060");
    trace.operations[0].label = "Left half".into();
    trace.operations[1].label = "Upload test".into();
    let short = |id: usize| streamlanes_present::timeline::words::short_label(&trace, &trace.operations[id]);
    assert_eq!([0, 1, 2].map(short), ["Left half", "Upload test", "↓ h"]);
}
