//! The exercises that lectures on streams set, with their answers.

use crate::*;
use streamlanes_model::{Ending, Granularity};
use streamlanes_present::findings::message;

const QUIET: &str = "__global__ void quiet() {}";
const CALLBACK: &str =
    "void CUDART_CB report(cudaStream_t, cudaError_t, void *i) { printf(\"%d\\n\", (int)(long)i); }";

#[test]
fn five_operations_in_three_streams_have_thirty_orders() {
    let body =
        "quiet<<<1, 1, 0, a>>>(); quiet<<<1, 1, 0, a>>>(); quiet<<<1, 1, 0, b>>>(); quiet<<<1, 1, 0, c>>>();
        quiet<<<1, 1, 0, b>>>(); cudaDeviceSynchronize();";
    let found = search(&program(QUIET, body), OutputOptions::default());
    assert_eq!((texts(&found), found.orders.len(), found.orders_complete), (vec![String::new()], 30, true));
    let last = found.orders.last().unwrap();
    let trace = play(&program(QUIET, body), Some(&last.schedule));
    assert!(last.operations.is_sorted_by_key(|&id| trace.operations[id as usize].started));
}

#[test]
fn the_default_stream_is_a_barrier() {
    let body =
        "say<<<1, 1, 0, a>>>('A'); say<<<1, 1, 0, b>>>('B'); say<<<1, 1>>>('C'); say<<<1, 1, 0, a>>>('D');
        cudaDeviceSynchronize();";
    let job = program("", body);
    assert_eq!(outputs(&job), ["ABCD", "BACD"]);
    assert!(why_not(&job, "A C B D").contains("default stream"));
}

#[test]
fn the_warps_of_a_kernel_print_in_any_order_but_before_the_next_kernel() {
    let kernels = "__global__ void first() { printf(\"K1: %d\\n\", threadIdx.x); }";
    let job = program(kernels, "first<<<1, 1024>>>(); say<<<1, 32>>>('2'); cudaDeviceSynchronize();");
    let warp = |warp: u32| (0..32).map(|lane| format!("K1: {}\n", warp * 32 + lane)).collect::<String>();
    let backwards: String = (0..32).rev().map(warp).collect();
    let text = backwards.clone() + &"2\n".repeat(32);
    let Verdict::Possible(output) = ask(&job, &text) else { panic!() };
    assert_eq!(play(&job, output.schedule.as_ref()).stdout(), text);
    assert!(why_not(&job, &("2\n".repeat(32) + &backwards)).contains("a stream runs its work in order"));
}

#[test]
fn three_streams_give_six_outputs_and_an_implicit_synchronization_leaves_two() {
    let body = "say<<<1, 32, 0, a>>>('1'); char *p; cudaHostAlloc(&p, 1, 0); say<<<1, 32, 0, b>>>('2');
        say<<<1, 32, 0, c>>>('3'); cudaDeviceSynchronize();";
    let spelled = |order: &str| order.chars().map(|name| name.to_string().repeat(32)).collect::<String>();
    for device in ["h100", "c2050"] {
        let mut job = program("", body);
        job.settings.device = device.into();
        for granularity in [Granularity::Operation, Granularity::Block, Granularity::Warp] {
            let options = OutputOptions { granularity, ..OutputOptions::default() };
            assert_eq!(
                texts(&search(&job, options)),
                ["123", "132", "213", "231", "312", "321"].map(spelled)
            );
            let options = OutputOptions { implicit_sync: true, ..options };
            assert_eq!(texts(&search(&job, options)), ["123", "132"].map(spelled));
        }
    }
}

#[test]
fn draining_a_two_stream_pipeline_in_the_wrong_stream_is_a_race() {
    let pipeline = |last: &str| {
        let before = "__global__ void twice(int *p) { p[threadIdx.x] *= 2; }";
        let body = format!(
            "int n = 5, *h = (int *)pinned(n * 128), *d = (int *)on_device(n * 128);
            auto up = [&](int i, cudaStream_t s) {{ cudaMemcpyAsync(d + 32 * i, h + 32 * i, 128, cudaMemcpyDefault, s); twice<<<1, 32, 0, s>>>(d + 32 * i); }};
            auto down = [&](int i, cudaStream_t s) {{ cudaMemcpyAsync(h + 32 * i, d + 32 * i, 128, cudaMemcpyDefault, s); }};
            up(0, a);
            for (int i = 0; i + 2 < n; i += 2) {{ down(i, a); up(i + 1, b); down(i + 1, b); up(i + 2, a); }}
            down(n - 1, {last});
            cudaDeviceSynchronize();"
        );
        check(&program(before, &body))
    };
    assert_eq!(pipeline("a").1, []);
    let (trace, hazards) = pipeline("b");
    let names = names(&trace, &hazards);
    let with_kernel =
        hazards.iter().find(|hazard| message(&hazard.finding, &names).contains("twice")).unwrap();
    let race = with_kernel.finding.race().unwrap();
    assert_eq!((names.allocation(&race.allocation), race.offset, race.bytes), ("`d`", 512, 128));
    assert!(with_kernel.finding.locations.iter().any(|at| at.line == 8) && with_kernel.schedule.is_some());
}

#[test]
fn an_event_orders_only_what_came_before_it() {
    let body = "cudaEvent_t e = new_event(); say<<<1, 1, 0, a>>>('1'); cudaEventRecord(e, a); say<<<1, 1, 0, a>>>('2');
        cudaStreamWaitEvent(b, e); say<<<1, 1, 0, b>>>('3'); cudaDeviceSynchronize();";
    let job = program("", body);
    assert_eq!(outputs(&job), ["123", "132"]);
    assert!(why_not(&job, "3 1 2").contains("event"));
}

fn with_callbacks(callback: &str, after: &str) -> Job {
    let body = format!(
        "for (long i = 0; i < 2; i++) {{ cudaStream_t s = new_stream(); say<<<1, 1, 0, s>>>('K');
        cudaStreamAddCallback(s, report, (void *)i, 0); {after} cudaDeviceSynchronize(); }}"
    );
    program(callback, &body)
}

#[test]
fn a_callback_lies_between_the_kernels_of_its_stream() {
    assert_eq!(outputs(&with_callbacks(CALLBACK, "")), ["K0K1"]);
    let job = with_callbacks(CALLBACK, "say<<<1, 1, 0, s>>>('K');");
    assert_eq!(outputs(&job), ["K0KK1K"]);
    let reason = why_not(&job, "K 0 K K K 1");
    assert!(reason.starts_with("“K” (line 4) cannot come before “1” (line 2): a stream runs"), "{reason}");
}

#[test]
fn a_launch_from_a_callback_is_refused() {
    let launches = CALLBACK.replace("); }", "); say<<<1, 1>>>('K'); cudaDeviceSynchronize(); }");
    assert_eq!(outputs(&with_callbacks(&launches, "say<<<1, 1, 0, s>>>('K');")), ["K0KK1K"]);
    let shows = launches.replace("(); }", "(); printf(\"[%d]\", cudaGetLastError()); }");
    assert_eq!(outputs(&with_callbacks(&shows, "")), ["K0[800]K1[800]"]);
}

#[test]
fn a_barrier_across_two_kernels_can_hang() {
    let meet = "__device__ int arrived; __global__ void meet(int all) { if (threadIdx.x == 0) { __threadfence(); \
        atomicAdd(&arrived, 1); while (atomicAdd(&arrived, 0) < all) {} } __syncthreads(); }";
    let job = program(
        meet,
        "meet<<<2, 64, 0, a>>>(4);\nmeet<<<2, 64, 0, b>>>(4);\ncudaDeviceSynchronize(); puts(\"met\");",
    );
    assert_eq!(outputs(&job), ["met", "…"]);
    let by_block = OutputOptions { granularity: Granularity::Block, ..OutputOptions::default() };
    assert_eq!(texts(&search(&job, by_block)), ["met", "…"]);
    let (trace, hazards) = check(&job);
    assert_eq!((trace.ending, hazards.len()), (Ending::Exited(0), 1));
    assert_eq!(hazards[0].finding.kind(), "relies-on-overlap");
    assert_eq!(play(&job, hazards[0].schedule.as_ref()).ending, Ending::Deadlock);
}

#[test]
fn a_kernel_and_a_copy_can_hang_but_two_copies_cannot() {
    let wait = "__global__ void wait(volatile int *flag) { while (*flag == 0) {} }";
    let with = |work: &str| {
        let buffers = "int *flag = (int *)on_device(8), *one = (int *)pinned(8);";
        outputs(&program(wait, &format!("{buffers} {work} cudaDeviceSynchronize(); puts(\"done\");")))
    };
    let copy = |stream| format!("cudaMemcpyAsync(flag, one, 4, cudaMemcpyHostToDevice, {stream});");
    assert_eq!(with(&format!("wait<<<1, 1, 0, a>>>(flag); {}", copy("a"))), ["…"]);
    assert_eq!(with(&format!("wait<<<1, 1, 0, a>>>(flag); {}", copy("b"))), ["done", "…"]);
    assert_eq!(with(&format!("{} wait<<<1, 1, 0, a>>>(flag);", copy("b"))), ["done", "…"]);
    assert_eq!(with(&(copy("a") + &copy("b"))), ["done"]);
}
