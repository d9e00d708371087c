//! Texts as terminals and notebooks give them.

use streamlanes_calibration::{Error, describes_gpu, notebook_cell, program, read};
use streamlanes_model::{Evidence, Profile, Settings};

const H100: &str = include_str!("../../../../../tests/conformance/calibrated/h100/calibration.txt");
const H200: &str = include_str!("../../../../../tests/conformance/calibrated/h200/calibration.txt");

/// In the words of a toolkit for Windows that is older than its GPU, with that one's faults.
const TWO_GPUS: &str = r#"PS C:\cuda> .\deviceQuery.exe
Detected 2 CUDA Capable device(s)

Device 0: "NVIDIA GeForce RTX 4070"
  CUDA Driver Version / Runtime Version          12.7 / 11.8
  CUDA Capability Major/Minor version number:    8.9
  Total amount of global memory:                 12282 MBytes (12878086144 bytes)
MapSMtoCores for SM 8.9 is undefined.  Default to use 64 Cores/SM
  (046) Multiprocessors, ( 64) CUDA Cores/MP:    2944 CUDA Cores
  GPU Max Clock rate:                            2475 MHz (2.48 GHz)
  Memory Clock rate:                             10501 Mhz
  Memory Bus Width:                              192-bit
  L2 Cache Size:                                 37748736 bytes
  Total amount of shared memory per block:       zu bytes
  Maximum number of threads per multiprocessor:  1536
  Concurrent copy and kernel execution:          Yes with 1 copy engine(s)
  Device PCI Domain ID / Bus ID / location ID:   0 / 1 / 0

Device 1: "Tesla T4"
  CUDA Capability Major/Minor version number:    7.5
  (040) Multiprocessors, (064) CUDA Cores/MP:    2560 CUDA Cores
"#;

const FERMI: &str = r#"Device 0: "Quadro 4000"
  CUDA Capability Major/Minor version number:    2.0
  ( 8) Multiprocessors x (32) CUDA Cores/MP:     256 CUDA Cores
  GPU Clock Speed:                               0.95 GHz
  Memory Clock rate:                             1404.00 Mhz
  Concurrent copy and execution:                 Yes with 2 copy engine(s)
"#;

fn built_in(id: &str) -> Profile {
    Profile::built_in(id).unwrap()
}

#[test]
fn the_h200_profile_is_what_the_program_printed_on_one() {
    let Profile { id, summary, sources, .. } = built_in("h200");
    assert_eq!(Profile { id, summary, sources, ..read(H200).unwrap() }, built_in("h200"));
}

#[test]
fn the_h100_profile_has_the_overheads_that_the_program_printed_on_one() {
    let overheads = |it: Profile| (it.call_cost, it.start_latency, it.copy_latency, it.sms, it.clock_khz);
    assert_eq!(overheads(read(H100).unwrap()), overheads(built_in("h100")));
}

#[test]
fn the_h100_profile_has_the_kernel_figures_that_the_program_printed_on_one() {
    let printed =
        include_str!("../../../../../tests/conformance/calibrated/h100/calibration_with_kernels.txt");
    let figures = |it: Profile| (it.kernels, it.memory_latency);
    assert_eq!(figures(read(printed).unwrap()), figures(built_in("h100")));
    assert_eq!(read(&printed.replace("l2_latency 276", "l2_latency 200")).unwrap().kernels.l2_latency, 200.0);
}

#[test]
fn what_surrounds_a_calibration_does_not_matter() {
    let shown = format!("\u{feff}$ ./calibrate\n{}\n$ exit", H200.replace('\n', " \r\n\r\n    "));
    assert_eq!(read(&shown), read(H200));
    assert_eq!(read(&format!("\u{feff}{}", H200.replace(' ', "\t"))).unwrap().sms, 132);
}

#[test]
fn device_query_gives_its_first_gpu() {
    let it = read(TWO_GPUS).unwrap();
    assert_eq!(
        (it.name.as_str(), it.evidence, it.toolkit),
        ("NVIDIA GeForce RTX 4070", Evidence::Assumed, 11080)
    );
    assert_eq!((it.sms, it.cores_per_sm, it.clock_khz, it.copy_engines), (46, 128, 2_475_000, 1));
    assert_eq!((it.memory_bytes, it.memory_speed, it.shared_per_block), (12_878_086_144, 504.0, 48 << 10));
    let old = read(FERMI).unwrap();
    assert_eq!((old.sms, old.clock_khz, old.copy_engines, old.hardware_queues), (8, 950_000, 2, 0));
}

#[test]
fn every_generation_gives_a_profile_and_agrees_with_the_built_in_ones() {
    let on = |(major, minor): (u32, u32)| read(&FERMI.replace("2.0", &format!("{major}.{minor}"))).unwrap();
    for capability in (1..=15).flat_map(|major| (0..=9).map(move |minor| (major, minor))) {
        assert_eq!(on(capability).compute_capability, capability);
    }
    let limits = |it: &Profile| (it.cores_per_sm, it.blocks_per_sm, it.shared_per_sm, it.resident_kernels);
    for profile in Profile::all() {
        assert_eq!(limits(&on(profile.compute_capability)), limits(&profile), "{}", profile.id);
    }
}

#[test]
fn a_damaged_text_is_refused_with_the_cause() {
    let with = |old, new| read(&H200.replace(old, new)).unwrap_err().to_string();
    assert_eq!(read(&H200[..H200.len() - 5]), Err(Error::CutOff));
    assert_eq!(with("sms 132", "sms lots"), "line 7: the figure for `sms` cannot be read");
    assert_eq!(with("sms 132", "sms -4"), "line 7: the figure for `sms` cannot be read");
    assert_eq!(with("sms 132", "sms NaN"), "line 7: the figure for `sms` cannot be read");
    assert_eq!(with("sms 132", "evidence 1"), "line 7: `evidence` is no figure of a GPU");
    assert_eq!(with("sms 132", "sms 0"), "the GPU's `sms` is 0, but must be from 1 to 1024");
    assert!(with("call_cost 4868", "").contains("call_cost"));
    assert!(with("calibration 1", "calibration 2").contains("newer Streamlanes"));
    assert!(with("sms 132", "failed cudaMalloc(&p, n): out of memory").ends_with("out of memory"));
    assert_eq!(read(&TWO_GPUS[..TWO_GPUS.find("Concurrent").unwrap()]), Err(Error::Missing("copy_engines")));
    assert_eq!((read("nvidia-smi"), read(&notebook_cell())), (Err(Error::Foreign), Err(Error::Source)));
    assert!(!describes_gpu(&program()) && !describes_gpu(&format!("/*\n{FERMI}*/\n#include <cstdio>")));
}

#[test]
fn windows_leaves_only_a_geforce_one_copy_engine() {
    for profile in Profile::all() {
        let settings = Settings { device: profile.id, wddm: true, ..Settings::default() };
        let most = if profile.name.contains("GeForce") { 1 } else { u32::MAX };
        assert_eq!(settings.profile().unwrap().copy_engines, profile.copy_engines.min(most));
    }
}
