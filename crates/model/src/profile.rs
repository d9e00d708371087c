//! A GPU as data. The scheduler never asks which device it is simulating.

use crate::Time;
use serde::{Deserialize, Serialize};

mod built_in;
mod kernel_figures;

pub use kernel_figures::KernelFigures;

/// Stored in links as a custom profile, so a field's name never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub id: String,
    /// As `cudaDeviceProp::name`.
    pub name: String,
    /// One line for a menu: "One copy engine".
    pub summary: String,
    pub evidence: Evidence,
    /// Where its figures come from.
    pub sources: String,
    pub compute_capability: (u32, u32),
    /// As `CUDART_VERSION`: the toolkit whose error codes it gives.
    pub toolkit: u32,

    /// 0: nothing overlaps. 1: one copy at a time. 2 or more: one each way.
    pub copy_engines: u32,
    /// The part of its speed that each copy keeps while another runs the opposite way.
    pub duplex: f64,
    /// 0: one queue for each engine, as before Hyper-Q. Otherwise the default number of queues.
    pub hardware_queues: u32,
    pub resident_kernels: u32,
    /// Kernels issued back to back announce their ends together, as on Fermi.
    pub delayed_signal: bool,
    /// Allocations, memsets and copies within the device keep streams apart.
    pub implicit_sync: bool,
    /// The most urgent stream priority; 0 if there are none.
    pub greatest_priority: i32,
    /// Launches that can wait in a queue before the host blocks.
    pub launch_queue: u32,

    pub sms: u32,
    pub cores_per_sm: u32,
    pub clock_khz: u32,
    /// How many times slower double precision is than single.
    pub double_slowdown: u32,
    /// Cycles until a dependent arithmetic instruction can start.
    pub arithmetic_latency: u32,
    /// Cycles that a load from global memory takes.
    pub memory_latency: u32,
    pub threads_per_block: u32,
    pub threads_per_sm: u32,
    pub blocks_per_sm: u32,
    pub registers_per_sm: u32,
    pub shared_per_block: u32,
    pub shared_per_sm: u32,
    /// Shared memory that the driver takes from each block.
    pub shared_reserved: u32,

    pub memory_bytes: u64,
    pub memory_clock_khz: u32,
    pub memory_bus_bits: u32,
    pub l2_bytes: u32,
    /// The peak, in GB/s as are all speeds here.
    pub memory_speed: f64,
    pub upload_speed: f64,
    pub download_speed: f64,
    /// How fast the host moves pageable data into, and out of, the staging buffer.
    pub staging_upload_speed: f64,
    pub staging_download_speed: f64,
    /// A pageable upload up to this size is staged at once, without waiting for its stream.
    pub staging_bytes: u64,
    pub nvlink_speed: f64,

    /// What a launch or a copy call costs the host.
    pub call_cost: Time,
    /// From being free to start to starting.
    pub start_latency: Time,
    /// What a copy takes beyond moving its bytes.
    pub copy_latency: Time,
    #[serde(default)]
    pub kernels: KernelFigures,
}

/// How far a profile's timings can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    Measured,
    Published,
    Assumed,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the GPU's `{name}` is {value}, but must be from {least} to {most}")]
pub struct FigureOutOfRange {
    pub name: &'static str,
    pub value: f64,
    pub least: f64,
    pub most: f64,
}

impl Profile {
    /// The built-in profiles, oldest first.
    pub fn all() -> Vec<Self> {
        built_in::ALL.clone()
    }

    pub fn built_in(id: &str) -> Option<Self> {
        built_in::ALL.iter().find(|profile| profile.id == id).cloned()
    }

    /// Whether Windows and WSL leave this built-in GPU only one of its copy engines.
    pub fn loses_engine_on_windows(&self) -> bool {
        built_in::ONE_ENGINE_ON_WINDOWS.contains(&self.id.as_str())
    }

    pub fn max_block(&self) -> [u32; 3] {
        [self.threads_per_block, self.threads_per_block, 64]
    }

    pub fn max_grid(&self) -> [u32; 3] {
        let x = if self.compute_capability >= (3, 0) { i32::MAX as u32 } else { 65535 };
        let z = if self.compute_capability >= (2, 0) { 65535 } else { 1 };
        [x, 65535, z]
    }

    /// Whether a launch may have these dimensions.
    pub fn admits(&self, grid: [u32; 3], block: [u32; 3]) -> bool {
        let within = |sides: [u32; 3], most: [u32; 3]| {
            sides.iter().zip(most).all(|(side, most)| (1..=most).contains(side))
        };
        within(grid, self.max_grid())
            && within(block, self.max_block())
            && block.iter().product::<u32>() <= self.threads_per_block
    }

    /// The most shared memory that a kernel can ask to have for a block.
    pub fn opt_in_shared_bytes(&self) -> u32 {
        match self.compute_capability >= (7, 0) {
            true => self.shared_per_sm - self.shared_reserved,
            false => self.shared_per_block,
        }
    }

    /// Names the first figure that the engine cannot work with.
    pub fn validate(&self) -> Result<(), FigureOutOfRange> {
        let kernel_threads = f64::from(self.threads_per_block);
        let figures = [
            ("copy_engines", f64::from(self.copy_engines), 0.0, 8.0),
            ("duplex", self.duplex, 0.05, 1.0),
            ("hardware_queues", f64::from(self.hardware_queues), 0.0, 32.0),
            ("resident_kernels", f64::from(self.resident_kernels), 1.0, 1024.0),
            ("greatest_priority", f64::from(self.greatest_priority), -100.0, 0.0),
            ("launch_queue", f64::from(self.launch_queue), 1.0, 1e6),
            ("sms", f64::from(self.sms), 1.0, 1024.0),
            ("cores_per_sm", f64::from(self.cores_per_sm), 1.0, 1024.0),
            ("clock_khz", f64::from(self.clock_khz), 1e3, 1e7),
            ("double_slowdown", f64::from(self.double_slowdown), 1.0, 1024.0),
            ("arithmetic_latency", f64::from(self.arithmetic_latency), 1.0, 1e3),
            ("memory_latency", f64::from(self.memory_latency), 1.0, 1e5),
            ("threads_per_block", kernel_threads, 32.0, 1024.0),
            ("threads_per_sm", f64::from(self.threads_per_sm), kernel_threads, 8192.0),
            ("blocks_per_sm", f64::from(self.blocks_per_sm), 1.0, 256.0),
            ("registers_per_sm", f64::from(self.registers_per_sm), 1024.0, 1e7),
            ("shared_per_sm", f64::from(self.shared_per_sm), 1024.0, 1e7),
            ("shared_per_block", f64::from(self.shared_per_block), 0.0, f64::from(self.shared_per_sm)),
            ("shared_reserved", f64::from(self.shared_reserved), 0.0, 1024.0),
            ("memory_bytes", self.memory_bytes as f64, 1e6, 1e13),
            ("memory_speed", self.memory_speed, 0.01, 1e6),
            ("upload_speed", self.upload_speed, 0.01, 1e6),
            ("download_speed", self.download_speed, 0.01, 1e6),
            ("staging_upload_speed", self.staging_upload_speed, 0.01, 1e6),
            ("staging_download_speed", self.staging_download_speed, 0.01, 1e6),
            ("nvlink_speed", self.nvlink_speed, 0.01, 1e6),
            ("call_cost", self.call_cost as f64, 0.0, 1e9),
            ("start_latency", self.start_latency as f64, 0.0, 1e9),
            ("copy_latency", self.copy_latency as f64, 0.0, 1e9),
        ];
        match figures
            .into_iter()
            .chain(self.kernels.ranges())
            .find(|(_, value, least, most)| !(*least..=*most).contains(value))
        {
            Some((name, value, least, most)) => Err(FigureOutOfRange { name, value, least, most }),
            None => Ok(()),
        }
    }
}
