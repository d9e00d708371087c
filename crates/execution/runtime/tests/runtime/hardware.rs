//! What differs between profiles and settings.

use crate::harness::{on, run_main, total};
use streamlanes_model::{Cause, Ending, Profile, Resource, Settings, Trace};

fn lengths(body: &str, settings: Settings) -> u32 {
    (total(&run_main("", &format!("char *p; {body} cudaDeviceSynchronize();"), settings)) / 10.0).round()
        as u32
}

fn longest_cause(trace: &Trace, operation: usize) -> (Cause, Option<u32>) {
    let wait = trace.operations[operation].waits.iter().max_by_key(|wait| wait.to - wait.from).unwrap();
    (wait.cause, wait.on)
}

#[test]
fn every_profile_is_valid() {
    assert_eq!(Profile::all().len(), 16);
    Profile::all().iter().for_each(|profile| profile.validate().unwrap());
}

#[test]
fn allocations_keep_streams_apart_on_older_gpus_unless_switched_off() {
    for call in
        ["cudaMalloc(&p, 1);", "cudaMallocHost(&p, 1);", "cudaDeviceSetCacheConfig(cudaFuncCachePreferL1);"]
    {
        let body = format!("busy(10, a); {call} busy(10, b);");
        assert_eq!(lengths(&body, on("k20c")), 2);
        assert_eq!(lengths(&body, on("h100")), 1);
        assert_eq!(lengths(&body, Settings { implicit_sync: Some(false), ..on("k20c") }), 1);
        assert_eq!(lengths(&body, Settings { implicit_sync: Some(true), ..on("h100") }), 2);
    }
}

#[test]
fn per_thread_default_streams_do_not_wait_for_other_streams() {
    let body = "busy(10, a); busy(10, 0); busy(10, b);";
    assert_eq!(lengths(body, Settings { per_thread_default_stream: true, ..on("h100") }), 1);
    let defines = vec!["CUDA_API_PER_THREAD_DEFAULT_STREAM=1".into()];
    assert_eq!(lengths(body, Settings { defines, ..on("h100") }), 1);
    assert_eq!(lengths(body, on("h100")), 3);
}

#[test]
fn launch_blocking_serializes_everything() {
    let settings = Settings { environment: vec!["CUDA_LAUNCH_BLOCKING=1".into()], ..on("h100") };
    assert_eq!(lengths("busy(10, a); busy(10, b);", settings), 2);
}

#[test]
fn only_work_in_one_wddm_command_buffer_overlaps() {
    let wddm = || Settings { wddm: true, ..on("rtx4090") };
    assert_eq!(lengths("busy(10, a); busy(10, b);", wddm()), 1);
    assert_eq!(lengths("busy(10, a); cudaStreamQuery(a); busy(10, b);", wddm()), 2);
    let trace = run_main("#include <unistd.h>", "busy(1, a); usleep(5000); cudaDeviceSynchronize();", wddm());
    assert_eq!(longest_cause(&trace, 0), (Cause::Batched, None));
}

#[test]
fn older_toolkits_call_a_bad_launch_an_invalid_configuration() {
    let body = r#"busy(1, a, 1, 2048); printf("%d", cudaGetLastError());"#;
    assert_eq!(run_main("", body, on("c2050")).stdout(), "9");
    assert_eq!(run_main("", body, on("h100")).stdout(), "1");
}

#[test]
fn running_out_of_device_memory_gives_the_real_error() {
    let body = r#"char *p, *q; int first = cudaMalloc(&p, 500 * MB), second = cudaMalloc(&q, 500 * MB);
        cudaFree(p); printf("%d %d %d", first, second, cudaMalloc(&q, 500 * MB));"#;
    assert_eq!(run_main("", body, on("g80")).stdout(), "0 2 0");
}

#[test]
fn a_custom_profile_replaces_the_device() {
    let profile = Profile { sms: 1, ..Profile::built_in("h100").unwrap() };
    assert_eq!(
        lengths("busy(10, a, 6, 1024);", Settings { custom: Some(Box::new(profile)), ..on("h100") }),
        3
    );
}

#[test]
fn each_wait_names_what_was_in_the_way() {
    let cause = |body: &str, device, operation| longest_cause(&run_main("", body, on(device)), operation);
    assert_eq!(
        cause("busy(10, a, 264, 1024); busy(1, b);", "h100", 1),
        (Cause::NoRoom(Resource::Threads), Some(0))
    );
    assert_eq!(cause("busy(10, a); busy(1, a); busy(1, b);", "c2050", 2), (Cause::QueueHead, Some(1)));
    assert_eq!(cause("busy(10, a); busy(1, b);", "c1060", 1), (Cause::EngineBusy, Some(0)));
    assert_eq!(
        cause("for (int i = 0; i < 17; i++) busy(10, new_stream());", "c2050", 16),
        (Cause::KernelLimit, Some(0))
    );
    let download = "char *d = on_device(1), *h = pinned(1); busy(1, a); busy(10, b); cudaMemcpyAsync(h, d, 1, cudaMemcpyDefault, a);";
    assert_eq!(cause(download, "c2050", 2), (Cause::DelayedSignal, Some(1)));
    let urgent =
        "cudaStream_t u; cudaStreamCreateWithPriority(&u, 0, -1); busy(5, u, 1000, 1024); busy(1, b);";
    assert_eq!(cause(urgent, "h100", 1), (Cause::Priority, Some(0)));
}

#[test]
fn the_host_may_not_touch_managed_memory_while_an_older_gpu_is_busy() {
    let body =
        r#"int *p; cudaMallocManaged(&p, 4); busy(1, a); *p = 7; cudaDeviceSynchronize(); printf("%d", *p);"#;
    assert!(matches!(run_main("", body, on("k20c")).ending, Ending::Crashed { status: 139, .. }));
    assert_eq!(run_main("", body, on("t4")).stdout(), "7");
}
