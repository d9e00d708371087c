//! The ready-made kernels. Stored scenarios name them, so their names and parameters never change.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LibraryKernel {
    Scale,
    Add,
    Saxpy,
    Fill,
    Iterate,
    Total,
    Hello,
}

impl LibraryKernel {
    pub const ALL: [Self; 7] =
        [Self::Scale, Self::Add, Self::Saxpy, Self::Fill, Self::Iterate, Self::Total, Self::Hello];

    pub fn summary(self) -> &'static str {
        match self {
            Self::Scale => "scale: multiply by a number",
            Self::Add => "add: sum two arrays",
            Self::Saxpy => "saxpy: y = a·x + y",
            Self::Fill => "fill: set every element",
            Self::Iterate => "iterate: heavy arithmetic",
            Self::Total => "total: add up an array",
            Self::Hello => "hello: print a line",
        }
    }

    pub fn source(self) -> &'static str {
        match self {
            Self::Scale => include_str!("../kernels/scale.cu"),
            Self::Add => include_str!("../kernels/add.cu"),
            Self::Saxpy => include_str!("../kernels/saxpy.cu"),
            Self::Fill => include_str!("../kernels/fill.cu"),
            Self::Iterate => include_str!("../kernels/iterate.cu"),
            Self::Total => include_str!("../kernels/total.cu"),
            Self::Hello => include_str!("../kernels/hello.cu"),
        }
    }
}
