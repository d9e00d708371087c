//! The built-in profiles. Each generation states only what differs from the one before it.

mod recent;

use super::{Evidence, KernelFigures, Profile};
use recent::{h200, l4, rtx3060, rtx4060_laptop, rtx5090};
use std::sync::LazyLock;

const KIB: u32 = 1024;
const MIB: u64 = 1024 * 1024;

const TABLES: &str = "Limits: the compute-capability tables of the CUDA C++ Programming Guide.";
const ASSUMED: &str = "Clocks and memory: the maker's specifications. Copy speeds: typical for its \
                       PCIe generation. Overheads and latencies are assumed.";

pub static ALL: LazyLock<Vec<Profile>> = LazyLock::new(|| {
    let earlier = [g80, gtx285, c1060, gtx480, c2050, k20c, k40m, t4];
    let later = [a100, rtx3060, rtx4090, h100, rtx4060_laptop, l4, h200, rtx5090];
    earlier.into_iter().chain(later).map(|profile| profile()).collect()
});

/// The GeForces that report two copy engines under Linux, and one under Windows and WSL.
pub const ONE_ENGINE_ON_WINDOWS: [&str; 4] = ["rtx3060", "rtx4090", "rtx4060-laptop", "rtx5090"];

fn g80() -> Profile {
    Profile {
        id: "g80".into(),
        name: "GeForce 8800 GTX".into(),
        summary: "No overlap".into(),
        evidence: Evidence::Assumed,
        sources: format!("{TABLES} {ASSUMED}"),
        compute_capability: (1, 0),
        toolkit: 6050,
        copy_engines: 0,
        duplex: 1.0,
        hardware_queues: 0,
        resident_kernels: 1,
        delayed_signal: false,
        implicit_sync: true,
        greatest_priority: 0,
        launch_queue: 1022,
        sms: 16,
        cores_per_sm: 8,
        clock_khz: 1_350_000,
        double_slowdown: 8,
        arithmetic_latency: 24,
        memory_latency: 500,
        threads_per_block: 512,
        threads_per_sm: 768,
        blocks_per_sm: 8,
        registers_per_sm: 8 * KIB,
        shared_per_block: 16 * KIB,
        shared_per_sm: 16 * KIB,
        shared_reserved: 0,
        memory_bytes: 768 * MIB,
        memory_clock_khz: 900_000,
        memory_bus_bits: 384,
        l2_bytes: 0,
        memory_speed: 86.4,
        upload_speed: 3.0,
        download_speed: 3.0,
        staging_upload_speed: 1.5,
        staging_download_speed: 1.5,
        staging_bytes: 64 * 1024,
        nvlink_speed: 20.0,
        call_cost: 5_000,
        start_latency: 4_000,
        copy_latency: 6_000,
        // Before Kepler, an atomic operation held its address for much longer.
        kernels: KernelFigures { atomic_cycles: 9.0, ..KernelFigures::default() },
    }
}

fn gtx285() -> Profile {
    Profile {
        id: "gtx285".into(),
        name: "GeForce GTX 285".into(),
        summary: "One copy engine, one kernel at a time".into(),
        compute_capability: (1, 3),
        copy_engines: 1,
        sms: 30,
        clock_khz: 1_476_000,
        threads_per_sm: 1024,
        registers_per_sm: 16 * KIB,
        memory_bytes: 1024 * MIB,
        memory_clock_khz: 1_242_000,
        memory_bus_bits: 512,
        memory_speed: 159.0,
        upload_speed: 5.5,
        download_speed: 5.5,
        staging_upload_speed: 2.6,
        staging_download_speed: 2.6,
        ..g80()
    }
}

fn c1060() -> Profile {
    Profile {
        id: "c1060".into(),
        name: "Tesla C1060".into(),
        evidence: Evidence::Published,
        sources: harris_sources(),
        clock_khz: 1_296_000,
        memory_bytes: 4096 * MIB,
        memory_clock_khz: 800_000,
        memory_speed: 102.4,
        ..gtx285()
    }
}

fn harris_sources() -> String {
    format!(
        "{TABLES} Checked against the times in Mark Harris's \"How to Overlap Data Transfers in CUDA \
         C/C++\" (NVIDIA blog). Overheads and latencies are assumed."
    )
}

fn gtx480() -> Profile {
    Profile {
        id: "gtx480".into(),
        name: "GeForce GTX 480".into(),
        summary: "Fermi with one copy engine".into(),
        compute_capability: (2, 0),
        toolkit: 8000,
        resident_kernels: 16,
        delayed_signal: true,
        sms: 15,
        cores_per_sm: 32,
        clock_khz: 1_401_000,
        arithmetic_latency: 18,
        threads_per_block: 1024,
        threads_per_sm: 1536,
        registers_per_sm: 32 * KIB,
        shared_per_block: 48 * KIB,
        shared_per_sm: 48 * KIB,
        memory_bytes: 1536 * MIB,
        memory_clock_khz: 1_848_000,
        memory_bus_bits: 384,
        l2_bytes: 768 * KIB,
        memory_speed: 177.4,
        upload_speed: 6.0,
        download_speed: 6.0,
        staging_upload_speed: 3.2,
        staging_download_speed: 3.2,
        ..gtx285()
    }
}

fn c2050() -> Profile {
    Profile {
        id: "c2050".into(),
        name: "Tesla C2050".into(),
        summary: "Fermi with two copy engines".into(),
        evidence: Evidence::Published,
        sources: harris_sources(),
        copy_engines: 2,
        duplex: 0.95,
        sms: 14,
        clock_khz: 1_150_000,
        double_slowdown: 2,
        memory_bytes: 2687 * MIB,
        memory_clock_khz: 1_500_000,
        memory_speed: 144.0,
        ..gtx480()
    }
}

fn k20c() -> Profile {
    Profile {
        id: "k20c".into(),
        name: "Tesla K20c".into(),
        summary: "Kepler, the first with Hyper-Q".into(),
        compute_capability: (3, 5),
        toolkit: 11040,
        hardware_queues: 8,
        resident_kernels: 32,
        delayed_signal: false,
        greatest_priority: -1,
        sms: 13,
        cores_per_sm: 192,
        clock_khz: 705_500,
        double_slowdown: 3,
        arithmetic_latency: 9,
        memory_latency: 300,
        kernels: KernelFigures::default(),
        threads_per_sm: 2048,
        blocks_per_sm: 16,
        registers_per_sm: 64 * KIB,
        memory_bytes: 4800 * MIB,
        memory_clock_khz: 2_600_000,
        memory_bus_bits: 320,
        l2_bytes: 1280 * KIB,
        memory_speed: 208.0,
        download_speed: 6.6,
        ..c2050()
    }
}

fn k40m() -> Profile {
    Profile {
        id: "k40m".into(),
        name: "Tesla K40m".into(),
        summary: "Kepler on PCIe 3".into(),
        evidence: Evidence::Assumed,
        sources: format!("{TABLES} {ASSUMED}"),
        duplex: 0.9,
        sms: 15,
        clock_khz: 745_000,
        memory_bytes: 11_520 * MIB,
        memory_clock_khz: 3_004_000,
        memory_bus_bits: 384,
        l2_bytes: 1536 * KIB,
        memory_speed: 288.4,
        upload_speed: 10.0,
        download_speed: 10.0,
        staging_upload_speed: 4.5,
        staging_download_speed: 4.5,
        ..k20c()
    }
}

fn t4() -> Profile {
    Profile {
        id: "t4".into(),
        name: "Tesla T4".into(),
        summary: "Turing, common in cloud notebooks".into(),
        compute_capability: (7, 5),
        toolkit: 12040,
        copy_engines: 3,
        resident_kernels: 128,
        implicit_sync: false,
        greatest_priority: -5,
        sms: 40,
        cores_per_sm: 64,
        clock_khz: 1_590_000,
        double_slowdown: 32,
        arithmetic_latency: 4,
        memory_latency: 430,
        threads_per_sm: 1024,
        shared_per_sm: 64 * KIB,
        memory_bytes: 15_102 * MIB,
        memory_clock_khz: 5_001_000,
        memory_bus_bits: 256,
        l2_bytes: 4096 * KIB,
        memory_speed: 320.0,
        upload_speed: 12.0,
        download_speed: 12.0,
        staging_upload_speed: 5.0,
        staging_download_speed: 5.0,
        staging_bytes: 2 * MIB,
        call_cost: 4_500,
        start_latency: 2_500,
        copy_latency: 2_000,
        ..k40m()
    }
}

fn a100() -> Profile {
    Profile {
        id: "a100".into(),
        name: "NVIDIA A100-SXM4-40GB".into(),
        summary: "Ampere, for data centres".into(),
        compute_capability: (8, 0),
        duplex: 0.85,
        sms: 108,
        clock_khz: 1_410_000,
        double_slowdown: 2,
        memory_latency: 470,
        threads_per_sm: 2048,
        blocks_per_sm: 32,
        shared_per_sm: 164 * KIB,
        shared_reserved: KIB,
        memory_bytes: 40_339 * MIB,
        memory_clock_khz: 1_215_000,
        memory_bus_bits: 5120,
        l2_bytes: 40 * KIB * KIB,
        memory_speed: 1555.0,
        upload_speed: 25.0,
        download_speed: 25.0,
        staging_upload_speed: 8.0,
        staging_download_speed: 9.0,
        nvlink_speed: 270.0,
        ..t4()
    }
}

fn rtx4090() -> Profile {
    Profile {
        id: "rtx4090".into(),
        name: "NVIDIA GeForce RTX 4090".into(),
        summary: "Ada, for desktops".into(),
        compute_capability: (8, 9),
        copy_engines: 2,
        sms: 128,
        cores_per_sm: 128,
        clock_khz: 2_520_000,
        double_slowdown: 64,
        memory_latency: 540,
        threads_per_sm: 1536,
        blocks_per_sm: 24,
        shared_per_sm: 100 * KIB,
        memory_bytes: 24_217 * MIB,
        memory_clock_khz: 10_501_000,
        memory_bus_bits: 384,
        l2_bytes: 72 * KIB * KIB,
        memory_speed: 1008.0,
        ..a100()
    }
}

fn h100() -> Profile {
    Profile {
        id: "h100".into(),
        name: "NVIDIA H100 80GB HBM3".into(),
        summary: "Hopper, a modern GPU".into(),
        evidence: Evidence::Measured,
        sources: "Measured on an H100 80GB HBM3 (PCIe 5 x16, driver 580, CUDA 13.0): overheads by the \
                  calibration program, and copy speeds on the host of tests/conformance. The NVLink speed is \
                  assumed."
            .into(),
        compute_capability: (9, 0),
        toolkit: 13000,
        duplex: 0.57,
        sms: 132,
        cores_per_sm: 128,
        clock_khz: 1_980_000,
        memory_latency: 683,
        shared_per_sm: 228 * KIB,
        memory_bytes: 81_079 * MIB,
        memory_clock_khz: 2_619_000,
        l2_bytes: 50 * KIB * KIB,
        memory_speed: 3352.0,
        upload_speed: 50.5,
        download_speed: 54.0,
        staging_download_speed: 10.0,
        nvlink_speed: 370.0,
        call_cost: 3_402,
        start_latency: 1_465,
        copy_latency: 256,
        ..a100()
    }
}
