//! The unit-time schedules that courses draw, and the times that Mark Harris published.

use crate::harness::{on, run_main, total};
use streamlanes_model::{Settings, Trace, UNIT};

const HELPERS: &str = "
__global__ void work() {}
cudaStream_t s[17];
cudaEvent_t e;
char *dev, *host;
void U(int i) { cudaMemcpyAsync(dev + i, host + i, 1, cudaMemcpyHostToDevice, s[i]); }
void D(int i) { cudaMemcpyAsync(host + i, dev + i, 1, cudaMemcpyDeviceToHost, s[i]); }
void launch(int i, int parts, int units) {
    int sms, per_sm;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, work, 256, 0);
    UNITS(units);
    work<<<sms * per_sm / parts, 256, 0, s[i]>>>();
}
void K(int i) { launch(i, 1, 1); }
void H(int i) { launch(i, 2, 1); }
void L(int i) { launch(i, 2, 2); }
void R(int i) { cudaEventRecord(e, s[i]); }
void W(int i) { cudaStreamWaitEvent(s[i], e); }";

/// Each word is an operation and its stream: Upload, Download, Kernel, Half a GPU, Long half,
/// Record or Wait. Stream 0 is the default stream.
fn schedule(device: &str, order: &str) -> Trace {
    let calls: String = order.split(' ').map(|word| format!("{}({});", &word[..1], &word[1..])).collect();
    let setup = "for (int i = 1; i < 17; i++) s[i] = new_stream(); e = new_event(); dev = on_device(32), host = pinned(32);";
    run_main(
        HELPERS,
        &format!("{setup} {calls} cudaDeviceSynchronize();"),
        Settings { ideal_units: true, ..on(device) },
    )
}

#[track_caller]
fn assert_totals(order: &str, expected: &[(&str, u32)]) {
    for &(device, units) in expected {
        assert_eq!(total(&schedule(device, order)), f64::from(units), "{order} on {device}");
    }
}

#[test]
fn rennichs_schedules_start_each_operation_when_he_does() {
    let rows: [(&str, &[u64], u32); 9] = [
        ("U1 U1 K1 D1 D2", &[0, 1, 2, 3, 4], 5),
        ("D2 U1 U1 K1 D1", &[0, 0, 1, 2, 3], 4),
        ("H1 H1 H2 H2", &[0, 1, 1, 2], 3),
        ("H1 H2 H1 H2", &[0, 0, 1, 1], 2),
        ("L1 H1 H2 L2", &[0, 2, 2, 3], 5),
        ("L1 H2 H1 L2", &[0, 0, 2, 2], 4),
        ("L1 H2 L2 H1", &[0, 0, 1, 2], 3),
        ("U1 U2 U3 K1 K2 K3 D1 D2 D3", &[0, 1, 2, 1, 2, 3, 4, 5, 6], 7),
        ("U1 K1 D1 U2 K2 D2 U3 K3 D3", &[0, 1, 2, 1, 2, 3, 2, 3, 4], 5),
    ];
    for (order, starts, units) in rows {
        let trace = schedule("c2050", order);
        let started: Vec<_> = trace.operations.iter().map(|operation| operation.started.unwrap()).collect();
        assert_eq!(started, starts.iter().map(|start| start * UNIT).collect::<Vec<_>>(), "{order}");
        assert_eq!(total(&trace), f64::from(units), "{order}");
    }
}

#[test]
fn four_chunks_in_three_issue_orders() {
    let devices = ["g80", "c1060", "gtx480", "c2050", "k20c", "h100"];
    let rows = [
        ("U1 K1 D1 U1 K1 D1 U1 K1 D1 U1 K1 D1", [12, 12, 12, 12, 12, 12]),
        ("U1 K1 D1 U2 K2 D2 U3 K3 D3 U4 K4 D4", [12, 12, 12, 6, 6, 6]),
        ("U1 U2 U3 U4 K1 K2 K3 K4 D1 D2 D3 D4", [12, 8, 9, 9, 6, 6]),
        ("U1 K1 U2 K2 U3 K3 U4 K4 D1 D2 D3 D4", [12, 8, 8, 6, 6, 6]),
    ];
    for (order, units) in rows {
        assert_totals(order, &devices.into_iter().zip(units).collect::<Vec<_>>());
    }
}

#[test]
fn adjacent_kernels_delay_a_download_on_fermi() {
    assert_totals("U1 K2 K1 D2", &[("k20c", 2), ("c2050", 3)]);
}

#[test]
fn two_transfers_overlap_only_in_opposite_directions_on_two_engines() {
    assert_totals("U1 D2", &[("c2050", 1), ("h100", 1), ("c1060", 2)]);
    assert_totals("U1 U2", &[("h100", 2)]);
}

#[test]
fn five_chunks_through_two_streams() {
    let order = "U1 K1 D1 U2 K2 D2 U1 K1 D1 U2 K2 D2 U1 K1 D1";
    assert_totals(order, &[("c2050", 9), ("k20c", 9), ("c1060", 15), ("gtx480", 15)]);
}

#[test]
fn hyper_q_does_not_mind_the_issue_order() {
    assert_totals("U1 U1 K1 D1 D2", &[("k20c", 4)]);
    assert_totals("D2 U1 U1 K1 D1", &[("k20c", 4)]);
    assert_totals("H1 H1 H2 H2", &[("k20c", 2)]);
    assert_totals("H1 H2 H1 H2", &[("k20c", 2)]);
}

#[test]
fn interleaving_helps_one_copy_engine_and_hurts_fermi() {
    assert_totals("U1 U1 K1 D1 U2 U2 K2 D2", &[("c1060", 8), ("c2050", 6)]);
    assert_totals("U1 U2 U1 U2 K1 K2 D1 D2", &[("c1060", 6), ("c2050", 7)]);
}

#[test]
fn a_kernel_that_needs_two_copies() {
    assert_totals("U1 R1 D2 W2 K2", &[("c2050", 2), ("h100", 2), ("c1060", 3)]);
}

#[test]
fn the_default_stream_is_a_barrier() {
    assert_totals("H1 H2 H0 H1", &[("h100", 3)]);
}

/// 16 MiB through a kernel of one sine, cosine and square root: sequential, depth first, breadth first.
#[test]
fn harris_times_hold_within_fifteen_percent() {
    let kernel = "__global__ void unit(float *v, int first) {
        int i = first + blockIdx.x * 256 + threadIdx.x;
        float sine = sinf(i), cosine = cosf(i);
        v[i] += sqrtf(sine * sine + cosine * cosine);
    }";
    let body = r#"
        char *dev = on_device(16 * MB), *host = pinned(16 * MB);
        cudaStream_t s[] = {a, b, new_stream(), new_stream()};
        cudaEvent_t start = new_event(), stop = new_event();
        auto stage = [&](int stage, int chunk, size_t bytes, cudaStream_t stream) {
            size_t at = chunk * bytes;
            if (stage == 0) cudaMemcpyAsync(dev + at, host + at, bytes, cudaMemcpyHostToDevice, stream);
            if (stage == 1) unit<<<bytes / 1024, 256, 0, stream>>>((float *)dev, at / 4);
            if (stage == 2) cudaMemcpyAsync(host + at, dev + at, bytes, cudaMemcpyDeviceToHost, stream);
        };
        for (int version = 0; version < 3; version++) {
            cudaEventRecord(start);
            if (version == 0) for (int i = 0; i < 3; i++) stage(i, 0, 16 * MB, 0);
            if (version == 1) for (int i = 0; i < 12; i++) stage(i % 3, i / 3, 4 * MB, s[i / 3]);
            if (version == 2) for (int i = 0; i < 12; i++) stage(i / 4, i % 4, 4 * MB, s[i % 4]);
            cudaEventRecord(stop);
            cudaEventSynchronize(stop);
            printf("%f\n", between(start, stop));
        }"#;
    let published = [
        ("c1060", [12.92381, 13.63690, 8.84588]),
        ("c2050", [9.984512, 5.735584, 7.597984]),
        ("k20c", [7.101760, 3.974144, 3.967616]),
    ];
    for (device, times) in published {
        let simulated: Vec<f64> =
            run_main(kernel, body, on(device)).stdout().lines().map(|line| line.parse().unwrap()).collect();
        println!("{device}: {simulated:?} ms, published {times:?}");
        assert_eq!(simulated.len(), 3);
        assert!(
            simulated.iter().zip(times).all(|(got, time)| (got / time - 1.0).abs() <= 0.15),
            "{device}: {simulated:?}"
        );
    }
}
