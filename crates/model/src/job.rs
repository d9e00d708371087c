//! Everything that a run is a pure function of.

use crate::{Labels, Profile, Schedule};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Each `.cu`, `.cpp`, `.cc`, `.cxx` or `.c` file is compiled; the others can be included.
    pub files: Vec<SourceFile>,
    pub settings: Settings,
    /// Set if the file was generated from a scenario.
    pub labels: Option<Labels>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// Stored in links and scenario files, so a field's name and default never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The id of a built-in profile.
    pub device: String,
    /// A profile that the user edited; it replaces `device`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom: Option<Box<Profile>>,
    /// From 1 to [`MAX_GPUS`].
    pub gpus: u32,
    pub peer_link: PeerLink,
    /// No overheads, and each operation lasts a whole [`crate::UNIT`] unless it states a length.
    pub ideal_units: bool,
    /// As `nvcc --default-stream per-thread`.
    pub per_thread_default_stream: bool,
    /// As `nvcc --fmad`: device code fuses a product and a sum into one operation.
    #[serde(skip_serializing_if = "Clone::clone")]
    pub fmad: bool,
    /// Whether allocations, memsets and the like keep streams apart. `None` follows the profile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implicit_sync: Option<bool>,
    /// As under the Windows display driver, which WSL uses too: work is collected in command buffers, and a
    /// built-in GeForce has one copy engine.
    pub wddm: bool,
    /// The program's arguments, without its own name.
    pub arguments: Vec<String>,
    /// Each `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Each `NAME=VALUE`.
    pub environment: Vec<String>,
    /// The program's standard input.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    /// Plays this order instead of the one that the hardware would take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Schedule>,
}

/// The macro of `nvcc --expt-relaxed-constexpr`. Defining it has that option's effect.
pub const RELAXED_CONSTEXPR: &str = "__CUDACC_RELAXED_CONSTEXPR__";
pub const MAX_GPUS: u32 = 8;
/// Of a job, with the headers that the user supplies.
pub const MAX_FILES: usize = 1000;

impl Default for Settings {
    fn default() -> Self {
        Self {
            device: "h100".into(),
            custom: None,
            gpus: 1,
            peer_link: PeerLink::Pcie,
            ideal_units: false,
            per_thread_default_stream: false,
            fmad: true,
            implicit_sync: None,
            wddm: false,
            arguments: Vec::new(),
            defines: Vec::new(),
            environment: Vec::new(),
            input: String::new(),
            schedule: None,
        }
    }
}

impl Settings {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.iter().rev().find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        assign(&mut self.environment, &format!("{name}={value}"));
    }

    /// The profile to run on, or `None` if `device` names none.
    pub fn profile(&self) -> Option<Profile> {
        self.custom.as_deref().cloned().or_else(|| {
            let profile = Profile::built_in(&self.device)?;
            let has_one_engine = self.wddm && profile.loses_engine_on_windows();
            Some(if has_one_engine { Profile { copy_engines: 1, ..profile } } else { profile })
        })
    }

    /// A built-in GPU is kept as its id, and any other whole.
    pub fn set_gpu(&mut self, profile: Profile) {
        match Profile::built_in(&profile.id).as_ref() == Some(&profile) {
            true => (self.device, self.custom) = (profile.id, None),
            false => self.custom = Some(Box::new(profile)),
        }
    }
}

/// Adds a `NAME=VALUE` entry, in the place of any with the same name.
pub fn assign(entries: &mut Vec<String>, assignment: &str) {
    entries.retain(|entry| entry.split('=').next() != assignment.split('=').next());
    entries.push(assignment.into());
}

/// How GPUs reach each other's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PeerLink {
    /// No peer access: every copy between GPUs goes through the host.
    None,
    #[default]
    Pcie,
    Nvlink,
}
