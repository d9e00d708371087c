//! Streams, events, copies and pointers across GPUs.

use crate::harness::{run_main, total};
use streamlanes_model::{Direction, OperationKind, PeerLink, Settings, Trace};

fn on_two(body: &str, peer_link: PeerLink) -> Trace {
    let setup = "int *first = (int *)on_device(64 * MB), value = 7; cudaEvent_t here = new_event();
        cudaSetDevice(1);
        int *second = (int *)on_device(64 * MB); cudaStream_t far = new_stream(); cudaEvent_t there = new_event();
        cudaSetDevice(0);";
    let kernel = "__global__ void copy(int *to, int *from) { *to = *from; }";
    run_main(kernel, &format!("{setup}\n{body}"), Settings { gpus: 2, peer_link, ..Settings::default() })
}

fn directions(trace: &Trace) -> Vec<(Direction, u32)> {
    let copy = |operation: &streamlanes_model::Operation| match operation.kind {
        OperationKind::Copy { direction, bytes, .. } if bytes > 4 => {
            Some((direction, operation.engine?.device))
        }
        _ => None,
    };
    trace.operations.iter().filter_map(copy).collect()
}

#[test]
fn default_streams_of_two_gpus_are_independent() {
    assert_eq!(total(&on_two("busy(10, 0); cudaSetDevice(1); busy(10, 0);", PeerLink::Pcie)).round(), 10.0);
}

#[test]
fn a_stream_can_wait_for_another_gpus_event() {
    let body = "busy(10, a); cudaEventRecord(here, a); cudaStreamWaitEvent(far, here); cudaSetDevice(1); busy(10, far);";
    assert_eq!(total(&on_two(body, PeerLink::Pcie)).round(), 20.0);
}

#[test]
fn launches_records_and_timings_across_gpus_fail() {
    let body = r#"busy(1, far); printf("%d ", cudaGetLastError()); printf("%d ", cudaEventRecord(here, far));
        float ms; cudaEventRecord(here, a); cudaEventRecord(there, far); cudaEventSynchronize(there);
        printf("%d", cudaEventElapsedTime(&ms, here, there));"#;
    assert_eq!(on_two(body, PeerLink::Pcie).stdout(), "400 400 400");
}

#[test]
fn a_copy_takes_two_hops_unless_peer_access_is_on() {
    let copy = r#"cudaMemcpy(first, &value, 4, cudaMemcpyDefault); cudaMemcpyPeer(second, 1, first, 0, 64 * MB);
        cudaSetDevice(1); value = 0; cudaMemcpy(&value, second, 4, cudaMemcpyDefault); printf("%d", value);"#;
    let direct = format!("cudaDeviceEnablePeerAccess(1, 0); {copy}");
    let [staged, pcie, nvlink] =
        [on_two(copy, PeerLink::Pcie), on_two(&direct, PeerLink::Pcie), on_two(&direct, PeerLink::Nvlink)];
    assert_eq!(directions(&staged), [(Direction::Download, 0), (Direction::Upload, 1)]);
    assert_eq!(directions(&pcie), [(Direction::Peer { from: 0, to: 1 }, 0)]);
    // Between H100s, 37 GB/s have been measured.
    assert!((total(&staged) / (64.0 * 1.048_576 / 37.0) - 1.0).abs() < 0.05, "{}", total(&staged));
    assert!(total(&staged) > total(&pcie) && total(&pcie) > 4.0 * total(&nvlink));
    assert_eq!([staged.stdout(), pcie.stdout(), nvlink.stdout()], ["7"; 3]);
}

#[test]
fn peer_access_has_its_own_errors() {
    let body = r#"printf("%d ", cudaDeviceDisablePeerAccess(1)); printf("%d ", cudaDeviceEnablePeerAccess(1, 1));
        printf("%d ", cudaDeviceEnablePeerAccess(1, 0)); printf("%d", cudaDeviceEnablePeerAccess(1, 0));"#;
    assert_eq!(on_two(body, PeerLink::Pcie).stdout(), "705 1 0 704");
    assert_eq!(on_two(body, PeerLink::None).stdout(), "705 1 217 217");
}

#[test]
fn a_kernel_reaches_a_peer_only_with_access() {
    let launch = r#"copy<<<1, 1>>>(first, second); printf("%d", cudaDeviceSynchronize());"#;
    assert_eq!(on_two(launch, PeerLink::Pcie).stdout(), "700");
    assert_eq!(on_two(&format!("cudaDeviceEnablePeerAccess(1, 0); {launch}"), PeerLink::Pcie).stdout(), "0");
}

#[test]
fn a_program_that_wants_more_gpus_says_so() {
    let wanted = |body| run_main("", body, Settings::default()).gpus_wanted;
    assert_eq!(wanted("cudaSetDevice(3);"), Some(4));
    assert_eq!(wanted("int n; cudaGetDeviceCount(&n); if (n < 2) return 0; busy(1, a);"), Some(2));
    assert_eq!(wanted("int n; cudaGetDeviceCount(&n); busy(1, a);"), None);
}
