//! A list is called complete, and an output impossible, only if no run can prove otherwise.

use crate::*;
use streamlanes_model::{Granularity, Profile};

const USLEEP: &str = "\n#include <unistd.h>\n";

fn file(name: &str) -> Job {
    job(&std::fs::read_to_string(fixtures().join("verdicts").join(name)).unwrap())
}

#[track_caller]
fn bound(before: &str, body: &str) -> Option<String> {
    search(&program(before, body), OutputOptions::default()).bound
}

#[test]
fn a_list_holds_what_an_ordinary_run_prints_on_every_profile() {
    let chatty = "__global__ void talk(char c) { for (int i = 0; i < 2; i++) { printf(\"%c\", c); __nanosleep(50000); } }";
    let add = "__global__ void add(int *p) { *p += 1; }";
    let jobs = [
        file("poll_complete.cu"),
        file("lost_update.cu"),
        file("read_too_early.cu"),
        program(chatty, "talk<<<1, 1, 0, a>>>('a'); talk<<<1, 1, 0, b>>>('b'); cudaDeviceSynchronize();"),
        program(
            add,
            "int *h = (int *)pinned(4); *h = 0; add<<<1, 64>>>(h); cudaDeviceSynchronize(); printf(\"%d\", *h);",
        ),
        program(
            USLEEP,
            "say<<<1, 1>>>('K'); usleep(999); say<<<1, 1>>>('L'); puts(\"h\"); cudaDeviceSynchronize();",
        ),
    ];
    let options = OutputOptions { granularity: Granularity::Warp, ..OutputOptions::default() };
    for mut job in jobs {
        for profile in Profile::all() {
            job.settings.device = profile.id.clone();
            let printed = play(&job, None).stdout();
            let found = with_stack(|| OutputSearch::new(&job, options).unwrap().finish());
            assert!(found.outputs.iter().any(|output| output.text == printed), "{printed} on {}", profile.id);
        }
        assert!(matches!(ask(&job, &play(&job, None).stdout()), Verdict::Possible(_)));
    }
}

#[test]
fn a_program_that_can_tell_the_time_has_no_complete_list() {
    let kernels =
        "__global__ void lap(long long *p) { *p = clock64(); } __global__ void set(int *p) { *p = 1; }";
    let bodies = [
        "int n = 0; busy(0.1, a); while (cudaStreamQuery(a)) n++; puts(n > 1000000 ? \"slow\" : \"quick\");",
        "double t = now_ms(); busy(1, a); cudaDeviceSynchronize(); puts(now_ms() - t > 99 ? \"slow\" : \"quick\");",
        "cudaEvent_t e = new_event(), f = new_event(); float ms; cudaEventRecord(e); cudaEventRecord(f);
        cudaDeviceSynchronize(); cudaEventElapsedTime(&ms, e, f); puts(ms > 99 ? \"slow\" : \"quick\");",
        "long long *p = (long long *)pinned(8); lap<<<1, 1>>>(p); cudaDeviceSynchronize();
        puts(*p > 1e15 ? \"slow\" : \"quick\");",
        "volatile int *p = (int *)pinned(4); *p = 0; set<<<1, 1>>>((int *)p); long n = 0; while (!*p) n++;
        puts(n > 1e15 ? \"slow\" : \"quick\");",
    ];
    for body in bodies {
        assert!(bound(kernels, body).is_some(), "{body}");
        assert!(!matches!(ask(&program(kernels, body), "slow"), Verdict::Impossible { .. }), "{body}");
    }
}

#[test]
fn loops_that_only_wait_leave_the_list_complete() {
    let body = "busy(0.1, a); while (cudaStreamQuery(a) == cudaErrorNotReady) usleep(10);
        double t = now_ms(); while (now_ms() - t < 0.01) {} puts(\"done\");";
    assert_eq!(outputs(&program(USLEEP, body)), ["done"]);
}

#[test]
fn races_that_may_interleave_have_no_complete_list() {
    assert!(search(&file("lost_update.cu"), OutputOptions::default()).bound.is_some());
    assert!(!matches!(ask(&file("lost_update.cu"), "1"), Verdict::Impossible { .. }));
    let torn = "int *h = (int *)pinned(64); memset(h, 0, 64); cudaMemsetAsync(h, 1, 64, a);
        printf(\"%d\", h[0] == h[15]); cudaDeviceSynchronize();";
    assert!(bound("", torn).is_some());
    assert_eq!(outputs(&file("read_too_early.cu")), ["0", "6"]);
}

#[test]
fn an_overflow_of_the_printf_buffer_bounds_the_list() {
    let body =
        "cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4096); say<<<8, 1024>>>('x'); cudaDeviceSynchronize();";
    let found =
        with_stack(|| OutputSearch::new(&program("", body), OutputOptions::default()).unwrap().finish());
    assert!(found.bound.unwrap().contains("overflows"));
}

#[test]
fn a_race_is_shown_going_wrong_whichever_way_this_run_went() {
    let early = file("read_too_early.cu");
    let late = job(&early.files[0]
        .text
        .replace("printf", "usleep(9000); printf")
        .replace("__global__", &format!("{USLEEP} __global__")));
    for (job, printed, waited_first) in [(early, "0\n", 1), (late, "6\n", 0)] {
        let (trace, hazards) = check(&job);
        let race = hazards[0].finding.race().unwrap();
        let orders = race.orders.as_ref().unwrap();
        assert_eq!((trace.stdout().as_str(), race.waited_first), (printed, Some(waited_first)));
        assert_eq!([&orders.waited.text, &orders.unwaited.text], ["6\n", "0\n"]);
        assert_eq!(play(&job, hazards[0].schedule.as_ref()).stdout(), "0\n");
        assert_eq!(play(&job, orders.waited.schedule.as_ref()).stdout(), "6\n");
    }
}

#[test]
fn an_estimate_still_finds_races_on_known_data() {
    let job = file("race_missed_when_estimated.cu");
    let found = with_stack(|| HazardSearch::new(&job, Effort::Estimate).unwrap().finish());
    assert!(found.limit.is_some() && found.hazards.len() == 1 && found.hazards[0].finding.race().is_some());
}

#[test]
fn an_estimate_finds_races_of_sampled_kernels_unless_unknown_values_lead_to_them() {
    let races = |place: &str| {
        let kernel = format!(
            "__global__ void heavy(int *to, int *index) {{
                int i = blockIdx.x * 256 + threadIdx.x, x = i;
                for (int k = 0; k < 200; k++) x = x * x + k;
                to[{place}] = x, index[i] = i;
            }}"
        );
        let body = "int *to = (int *)on_device(4 << 22), *one = (int *)on_device(4 << 22), *two = (int *)on_device(4 << 22);
            heavy<<<1 << 14, 256, 0, a>>>(to, one), heavy<<<1 << 14, 256, 0, b>>>(to, two), cudaDeviceSynchronize();";
        let job = program(&kernel, body);
        let found = with_stack(|| HazardSearch::new(&job, Effort::Estimate).unwrap().finish());
        found.hazards.iter().filter(|hazard| hazard.finding.race().is_some()).count()
    };
    assert_eq!([races("i"), races("index[i ^ 4096]")], [1, 0]);
}
