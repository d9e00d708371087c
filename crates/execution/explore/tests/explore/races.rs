//! Races that must be found, and sound programs that must raise no alarm.

use crate::*;
use streamlanes_model::Severity;
use streamlanes_present::findings::missing_order;

const KERNELS: &str = "__global__ void put(int *p, int step) { p[(blockIdx.x * blockDim.x + threadIdx.x) * step] = 1; } \
    __global__ void get(int *p) { p[64] = p[0]; }";

/// The lines of the calls or accesses in `main` of each race.
fn races(before: &str, body: &str) -> Vec<[u32; 2]> {
    let buffers = "int *d = (int *)on_device(1 << 20), *h = (int *)pinned(4096);";
    let hazards = check(&program(
        &format!("{KERNELS} {before}"),
        &format!("{buffers} {body} cudaDeviceSynchronize();"),
    ))
    .1;
    let lines = hazards.into_iter().filter_map(|hazard| {
        let mut lines =
            hazard.finding.race()?.accesses.each_ref().map(|access| access.locations.last().unwrap().line);
        assert!(hazard.schedule.is_some(), "{:?}", hazard.finding);
        lines.sort_unstable();
        Some(lines)
    });
    lines.collect()
}

const NONE: [[u32; 2]; 0] = [];

fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(fixtures().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "cu"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn reported_mistakes_are_found_and_their_repairs_are_clean() {
    for (path, text) in sources("findings") {
        let (trace, hazards) = check(&job(&text));
        let findings: Vec<_> =
            trace.findings.iter().chain(hazards.iter().map(|hazard| &hazard.finding)).collect();
        match text.lines().nth(1).unwrap().split_once(": ").unwrap() {
            ("// finding", kind @ ("race" | "deadlock")) => {
                let line = text.lines().position(|line| line.ends_with("// here")).unwrap() as u32 + 1;
                let mut of_kind = findings.iter().filter(|finding| finding.kind() == kind);
                assert!(
                    of_kind.any(|it| it.locations.iter().any(|at| at.line == line)),
                    "{path:?}: {findings:#?}"
                );
            }
            ("// not", _) => {
                assert!(findings.iter().all(|it| it.severity == Severity::Advice), "{path:?}: {findings:#?}")
            }
            _ => {}
        }
    }
}

#[test]
fn sound_programs_have_no_hazards_and_recording_changes_nothing() {
    for (path, text) in ["conformance/language", "programs"].into_iter().flat_map(sources) {
        let (trace, hazards) = check(&job(&text));
        assert_eq!(hazards, [], "{path:?}");
        assert!(trace == play(&job(&text), None), "{path:?}");
    }
}

/// The errors that checking finds in a folder's programs, beyond those of a plain run.
fn alarms(folder: &str) -> Vec<String> {
    let mut alarms = Vec::new();
    for (path, text) in sources(&format!("conformance/{folder}")) {
        let errors =
            check(&job(&text)).1.into_iter().map(|it| it.finding).filter(|it| it.severity == Severity::Error);
        alarms.extend(errors.map(|error| {
            let line = error.locations.iter().find(|place| place.file == "main.cu").map_or(0, |it| it.line);
            format!("{}:{line}: {}", path.file_name().unwrap().display(), error.kind())
        }));
    }
    alarms.sort();
    alarms
}

#[test]
fn the_recordings_of_the_runtime_have_only_the_races_that_they_show() {
    assert_eq!(alarms("runtime"), [15, 32, 8].map(|line| format!("buffer_reuse.cu:{line}: race")));
    assert_eq!(alarms("edges"), [10, 33, 41, 46].map(|line| format!("racy_reads.cu:{line}: race")));
}

#[test]
fn the_recordings_of_times_and_libraries_raise_no_false_alarm() {
    // It counts up in memory that it never set.
    assert_eq!(alarms("timing"), ["managed_migration.cu:19: uninitialized-read"]);
    assert_eq!([alarms("scenarios"), alarms("libraries")].concat(), [""; 0]);
}

#[test]
fn a_lucky_read_is_a_race_and_its_schedule_shows_the_old_value() {
    let job = job(&std::fs::read_to_string(fixtures().join("findings/lucky_sleep.cu")).unwrap());
    let (trace, hazards) = check(&job);
    let race = hazards[0].finding.race().unwrap();
    assert_eq!(
        (names(&trace, &hazards).allocation(&race.allocation), race.offset, race.bytes),
        ("`host`", 20, 4)
    );
    assert_eq!(
        race.accesses.each_ref().map(|access| (access.agent.operation(), access.write)),
        [(Some(1), true), (None, false)]
    );
    assert_eq!([trace.stdout(), play(&job, hazards[0].schedule.as_ref()).stdout()], ["7\n", "16843009\n"]);
}

#[test]
fn interleaved_elements_do_not_race_but_one_shared_byte_does() {
    let interleaved = "put<<<64, 256, 0, a>>>(d, 2);\nput<<<64, 256, 0, b>>>(d + 1, 2);";
    assert_eq!(races("", interleaved), NONE);
    assert_eq!(races("", &format!("{interleaved}\ncudaMemsetAsync((char *)d + 100007, 0, 1, c);")), [[4, 5]]);
    let columns = |second| {
        format!(
            "cudaMemset2DAsync(d, 64, 0, 8, 99, a);\ncudaMemset2DAsync((char *)d + {second}, 64, 0, 8, 99, b);"
        )
    };
    assert_eq!((races("", &columns(8)), races("", &columns(7))), (vec![], vec![[3, 4]]));
}

#[test]
fn scattered_accesses_are_exact_too() {
    let scatter = "__global__ void scatter(short *p) { p[threadIdx.x * threadIdx.x] = 1; }";
    let beside = |at| {
        races(
            scatter,
            &format!("scatter<<<1, 250, 0, a>>>((short *)d);\ncudaMemsetAsync((char *)d + {at}, 0, 1, b);"),
        )
    };
    for lane in [100, 249] {
        assert_eq!((beside(2 * lane * lane + 1), beside(2 * lane * lane + 2)), (vec![[3, 4]], vec![]));
    }
}

#[test]
fn atomics_need_no_order_among_themselves_but_their_result_does() {
    let count = "__global__ void count(int *p) { atomicAdd(p, 1); }";
    let launch = "count<<<4, 64, 0, a>>>(d);";
    let fetch = "cudaMemcpyAsync(h, d, 4, cudaMemcpyDefault, c);";
    assert_eq!(races(count, &format!("{launch} count<<<4, 64, 0, b>>>(d);")), NONE);
    assert_eq!(races(count, &format!("{launch}\n{fetch}")), [[3, 4]]);
    assert_eq!(races(count, &format!("{launch} usleep(1000);\n{fetch}")), [[3, 4]]);
    assert_eq!(races(count, &format!("cudaMemsetAsync(d, 0, 4, b);\n{launch}")), [[3, 4]]);
    let swap = "{ int seen; do seen = *h; while (__sync_val_compare_and_swap(h, seen, seen + 1) != seen); }";
    assert_eq!(races(count, &format!("count<<<4, 64, 0, a>>>(h); {swap} usleep(1000); {swap}")), NONE);
    let follow = format!("busy(1, a); {launch} do {{ {fetch} cudaStreamSynchronize(c); }} while (*h < 256);");
    assert_eq!(races(count, &follow), NONE);
}

#[test]
fn a_flag_counts_only_for_the_blocks_that_await_it() {
    let with = |waiting: &str| {
        let kernels = format!(
            "__global__ void send(int *p, volatile int *flag) {{ *p = 5; __threadfence(); *flag = 1; }} \
             __global__ void receive(int *p, volatile int *flag) {{ {waiting} p[1 + blockIdx.x] = *p; }}"
        );
        let receive = "int *flag = d + 999; void *all[] = {&d, &flag}; \
                       cudaLaunchCooperativeKernel((void *)receive, 100, 1, all, 0, b);";
        races(&kernels, &format!("send<<<1, 1, 0, a>>>(d, d + 999); usleep(1000);\n{receive}"))
    };
    assert_eq!(with("while (!*flag) {}"), NONE);
    assert_eq!(with("if (blockIdx.x == 0) while (!*flag) {}"), [[3, 4]]);
    assert_eq!(with("if (blockIdx.x == 0) while (!*flag) {} cooperative_groups::this_grid().sync();"), NONE);
    assert_eq!(with("if (blockIdx.x == 0) { while (!*flag) {} flag[1] = 1; } while (!flag[1]) {}"), NONE);
}

#[test]
fn an_atomic_orders_only_for_those_who_look() {
    let blind = "__global__ void first(int *p) { p[1] = 1; atomicAdd(p, 1); } __global__ void second(int *p) { atomicAdd(p, 1); p[1] = 2; }";
    assert_eq!(races(blind, "first<<<1, 1, 0, a>>>(d);\nsecond<<<1, 1, 0, b>>>(d);"), [[3, 4]]);
}

#[test]
fn a_flag_orders_what_was_written_before_it_and_nothing_after() {
    let handshake = |send: &str, receive: &str| {
        let kernels = format!(
            "__global__ void send(int *p, volatile int *flag) {{ {send} }} __global__ void receive(int *p, volatile int *flag) {{ {receive} }}"
        );
        races(&kernels, "receive<<<1, 1, 0, a>>>(d, d + 9);\nsend<<<1, 1, 0, b>>>(d, d + 9);")
    };
    let send = "*p = 5; __threadfence(); *flag = 1;";
    let receive = "while (!*flag) {} p[1] = *p;";
    assert_eq!(handshake(send, receive), NONE);
    assert_eq!(handshake(send, "p[1] = *p; while (!*flag) {}"), [[3, 4]]);
    let kernels = format!(
        "__global__ void send(int *p, volatile int *flag) {{ *flag = 1; *p = 5; }} __global__ void receive(int *p, volatile int *flag) {{ {receive} }}"
    );
    let late = check(&program(
        &kernels,
        "int *d = (int *)on_device(64); receive<<<1, 1, 0, a>>>(d, d + 9); send<<<1, 1, 0, b>>>(d, d + 9); cudaDeviceSynchronize();",
    ));
    assert_eq!(late.1[0].finding.kind(), "race");
}

#[test]
fn a_flag_may_travel_by_copy_in_either_direction() {
    let kernel = "__global__ void serve(int *p, volatile int *flags) { while (!flags[0]) {} p[1] = p[0]; __threadfence(); flags[1] = 1; }";
    let body = "serve<<<1, 1, 0, a>>>(d, d + 8); cudaMemcpyAsync(d, h, 4, cudaMemcpyDefault, b);
        cudaMemcpyAsync(d + 8, h, 4, cudaMemcpyDefault, b);
        do { cudaMemcpyAsync(h + 1, d + 9, 4, cudaMemcpyDefault, b); cudaStreamSynchronize(b); } while (!h[1]);
        cudaMemcpyAsync(h + 2, d + 1, 4, cudaMemcpyDefault, b);";
    assert_eq!(races(kernel, body), NONE);
}

#[test]
fn the_host_may_reuse_pageable_memory_at_once_but_not_pinned() {
    let reuse = |from| {
        format!(
            "int *m = (int *)pageable(64); cudaMemcpyAsync(d, {from}, 64, cudaMemcpyDefault, a);\n{from}[3] = 2;"
        )
    };
    assert_eq!((races("", &reuse("m")), races("", &reuse("h"))), (vec![], vec![[3, 4]]));
    let early = "int v = 1; cudaMemcpy(d, &v, 4, cudaMemcpyDefault);\nget<<<1, 1, 0, new_stream(cudaStreamNonBlocking)>>>(d);";
    assert_eq!(races("", early), [[3, 4]]);
}

#[test]
fn c_functions_count_as_the_hosts_accesses() {
    let download = "h[1] = 0; cudaMemcpyAsync(h, d, 4, cudaMemcpyDefault, a);\n";
    for read in
        ["printf(\"%s\", (char *)h);", "printf(\"%d\", memcmp(h, h + 9, 4));", "memcpy(h + 100, h, 400);"]
    {
        assert_eq!(races("", &format!("{download}{read}")), [[3, 4]], "{read}");
    }
}

#[test]
fn a_successful_query_orders_but_a_free_or_an_allocation_does_not() {
    let between = |call| races("", &format!("put<<<1, 1, 0, a>>>(d, 1); {call}\nget<<<1, 1, 0, b>>>(d);"));
    assert_eq!(between("while (cudaStreamQuery(a)) {}"), NONE);
    for call in ["cudaFree(on_device(4));", "pinned(4);", "cudaStreamQuery(a);"] {
        assert_eq!(between(call), [[3, 4]], "{call}");
    }
}

#[test]
fn host_functions_race_with_the_host_unless_a_lock_orders_them() {
    let function = "int done; void CUDART_CB finish(void *) { done = 1; }";
    assert_eq!(races(function, "cudaLaunchHostFunc(a, finish, 0);\nprintf(\"%d\", done);"), [[3, 4]]);
    let locked = job("#include <condition_variable>\n#include <iostream>\n#include <mutex>
        std::mutex m; std::condition_variable changed; int result; bool done;
        void finish(void *) { result = 4; std::cout << 1; std::lock_guard<std::mutex> g(m); done = true; changed.notify_one(); }
        int main() { cudaLaunchHostFunc(0, finish, 0); std::cout << 2; std::unique_lock<std::mutex> g(m);
        changed.wait(g, [] { return done; }); std::cout << result; }");
    assert_eq!(check(&locked).1, []);
}

#[test]
fn memory_from_a_pool_belongs_to_its_stream() {
    let body = |user| {
        format!(
            "int *p; cudaMallocAsync(&p, 512, a);\nput<<<1, 1, 0, {user}>>>(p, 1); cudaDeviceSynchronize();"
        )
    };
    assert_eq!(check(&program(KERNELS, &body("a"))).1, []);
    assert_eq!(check(&program(KERNELS, &body("b"))).1[0].finding.kind(), "race");
}

#[test]
fn declared_gigabytes_are_exact_and_repeats_are_grouped() {
    let kernel = "__global__ void use(char *p, size_t bytes) { WRITES(p, bytes); }";
    let body = "char *p = on_device(8192 * MB);
        for (int i = 0; i < 50; i++) { use<<<1, 1, 0, a>>>(p, 4096 * MB + 1);
        cudaMemsetAsync(p + 4096 * MB, 0, 4096 * MB, b); cudaDeviceSynchronize(); }";
    let hazards = check(&program(kernel, body)).1;
    let race = hazards[0].finding.race().unwrap();
    assert_eq!((hazards.len(), race.offset, race.bytes, race.count), (1, 4096 << 20, 1, 50));
}

#[test]
fn races_that_one_wait_mends_are_one_finding() {
    let kernels =
        "__global__ void add(int *p, int *total) { atomicAdd(total, p[blockIdx.x * 32 + threadIdx.x]); }";
    let body = "int *d = (int *)on_device(1024), *total = (int *)on_device(4), *h = (int *)pinned(1024);
        cudaMemsetAsync(d, 0, 1024, a);
        add<<<8, 32, 0, a>>>(d, total);
        put<<<8, 32, 0, b>>>(d, 1);
        cudaMemcpyAsync(h, d, 1024, cudaMemcpyDeviceToHost, b);
        cudaDeviceSynchronize();";
    let (trace, hazards) = check(&program(&format!("{KERNELS} {kernels}"), body));
    let [hazard] = &hazards[..] else { panic!("{hazards:#?}") };
    let race = hazard.finding.race().unwrap();
    let missing = missing_order(race.missing, &names(&trace, &hazards));
    assert!(missing.contains("after “add”") && missing.ends_with("before “put”."), "{race:#?}");
    assert!(!race.others.is_empty() && race.with_others().all(|race| race.bytes == 1024), "{race:#?}");
}

#[test]
fn a_wait_mends_two_races_only_if_it_can_come_between_them() {
    let [first, second] = ["cudaMemsetAsync(d, 0, 4, a);", "cudaMemsetAsync(d + 1, 0, 4, a);"];
    let [early, late] = ["put<<<1, 1, 0, b>>>(d, 1);", "put<<<1, 1, 0, b>>>(d + 1, 1);"];
    assert_eq!(races("", &[first, second, early, late].join("\n")), [[3, 5]]);
    assert_eq!(races("", &[first, early, second, late].join("\n")), [[3, 4], [5, 6]]);
    let downloads = "cudaMemcpyAsync(h, d, 4, cudaMemcpyDefault, a);\ncudaMemcpyAsync(h + 1, d, 4, cudaMemcpyDefault, a);";
    assert_eq!(races("", &format!("{downloads}\nprintf(\"%d\", h[0]);\nprintf(\"%d\", h[1]);")), [[3, 5]]);
}
