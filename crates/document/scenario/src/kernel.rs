//! A kernel launch: what the kernel does, and how much of the GPU it takes.

use crate::{Duration, LibraryKernel, Region, Size, is_default};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernel {
    pub body: Body,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: Shape,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cooperative: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Body {
    /// Each block lasts `time`, which a chunk group divides among its chunks.
    Timed {
        time: Duration,
        #[serde(default, skip_serializing_if = "is_default")]
        reads: Vec<Region>,
        #[serde(default, skip_serializing_if = "is_default")]
        writes: Vec<Region>,
    },
    Code {
        source: Source,
        /// One for each parameter.
        #[serde(default, skip_serializing_if = "is_default")]
        arguments: Vec<Argument>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Library(LibraryKernel),
    /// CUDA C++ whose last `__global__` function is launched.
    Own(String),
}

impl Source {
    pub fn text(&self) -> &str {
        match self {
            Self::Library(kernel) => kernel.source(),
            Self::Own(text) => text,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Argument {
    Buffer(Region),
    /// How many elements the first buffer argument has.
    Count,
    /// The chunk's number from 0, or 0 outside a chunk group.
    Chunk,
    Number(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Shape {
    /// As many blocks as fill this percentage of any GPU.
    Share(u32),
    /// A thread for each element of the first buffer.
    PerElement,
    Grid {
        grid: [u32; 3],
        block: [u32; 3],
        #[serde(default, skip_serializing_if = "is_default")]
        shared: Size,
    },
}

impl Default for Shape {
    fn default() -> Self {
        Self::Share(100)
    }
}

impl Kernel {
    /// A fixed-length kernel that fills the GPU.
    pub fn timed(time: Duration, reads: Vec<Region>, writes: Vec<Region>) -> Self {
        Self { body: Body::Timed { time, reads, writes }, shape: Shape::default(), cooperative: false }
    }

    pub fn source(&self) -> Option<&Source> {
        match &self.body {
            Body::Timed { .. } => None,
            Body::Code { source, .. } => Some(source),
        }
    }

    pub fn regions(&self) -> Vec<&Region> {
        match &self.body {
            Body::Timed { reads, writes, .. } => reads.iter().chain(writes).collect(),
            Body::Code { arguments, .. } => arguments
                .iter()
                .filter_map(
                    |argument| if let Argument::Buffer(region) = argument { Some(region) } else { None },
                )
                .collect(),
        }
    }

    pub fn regions_mut(&mut self) -> Vec<&mut Region> {
        match &mut self.body {
            Body::Timed { reads, writes, .. } => reads.iter_mut().chain(writes).collect(),
            Body::Code { arguments, .. } => arguments
                .iter_mut()
                .filter_map(
                    |argument| if let Argument::Buffer(region) = argument { Some(region) } else { None },
                )
                .collect(),
        }
    }
}
