//! What students and cloud notebooks have today. Each states what differs from the closest of the other profiles.

use super::{Evidence, KIB, MIB, Profile, h100, rtx4090};

pub fn rtx3060() -> Profile {
    Profile {
        id: "rtx3060".into(),
        name: "NVIDIA GeForce RTX 3060".into(),
        summary: "Ampere, for desktops".into(),
        compute_capability: (8, 6),
        sms: 28,
        clock_khz: 1_777_000,
        blocks_per_sm: 16,
        memory_bytes: 12_044 * MIB,
        memory_clock_khz: 7_501_000,
        memory_bus_bits: 192,
        l2_bytes: 2304 * KIB,
        memory_speed: 360.0,
        ..rtx4090()
    }
}

pub fn rtx4060_laptop() -> Profile {
    Profile {
        id: "rtx4060-laptop".into(),
        name: "NVIDIA GeForce RTX 4060 Laptop GPU".into(),
        summary: "Ada, for laptops, on eight lanes of PCIe 4".into(),
        sms: 24,
        // Makers set it from 1.47 to 2.37 GHz.
        clock_khz: 2_010_000,
        memory_bytes: 7940 * MIB,
        memory_clock_khz: 8_001_000,
        memory_bus_bits: 128,
        l2_bytes: 32 * KIB * KIB,
        memory_speed: 256.0,
        upload_speed: 12.9,
        download_speed: 12.8,
        ..rtx4090()
    }
}

pub fn l4() -> Profile {
    Profile {
        id: "l4".into(),
        name: "NVIDIA L4".into(),
        summary: "Ada, common in cloud notebooks".into(),
        sms: 58,
        clock_khz: 2_040_000,
        memory_bytes: 22_478 * MIB,
        memory_clock_khz: 6_251_000,
        memory_bus_bits: 192,
        l2_bytes: 48 * KIB * KIB,
        memory_speed: 300.0,
        ..rtx4090()
    }
}

pub fn h200() -> Profile {
    Profile {
        id: "h200".into(),
        name: "NVIDIA H200".into(),
        summary: "Hopper with more and faster memory".into(),
        evidence: Evidence::Measured,
        sources: "Limits, copy speeds and overheads: the calibration program on an H200 (PCIe 5 x16, driver \
                  580, CUDA 13.0). The rest is as for the H100."
            .into(),
        duplex: 0.75,
        memory_bytes: 150_109_880_320,
        memory_clock_khz: 3_201_000,
        memory_bus_bits: 6016,
        l2_bytes: 60 * KIB * KIB,
        memory_speed: 4814.3,
        upload_speed: 52.8,
        download_speed: 52.9,
        staging_upload_speed: 6.1,
        staging_download_speed: 9.9,
        call_cost: 4868,
        start_latency: 1053,
        copy_latency: 758,
        ..h100()
    }
}

pub fn rtx5090() -> Profile {
    Profile {
        id: "rtx5090".into(),
        name: "NVIDIA GeForce RTX 5090".into(),
        summary: "Blackwell, for desktops".into(),
        compute_capability: (12, 0),
        toolkit: 12080,
        sms: 170,
        clock_khz: 2_407_000,
        memory_bytes: 32_109 * MIB,
        memory_clock_khz: 14_001_000,
        memory_bus_bits: 512,
        l2_bytes: 96 * KIB * KIB,
        memory_speed: 1792.1,
        upload_speed: 50.0,
        download_speed: 50.0,
        ..rtx4090()
    }
}
