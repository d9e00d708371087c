//! What a buffer holds.

use serde::{Deserialize, Serialize};
use streamlanes_model::BufferId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub buffer: BufferId,
    /// In place of the declared type.
    pub read_as: Option<Number>,
    /// The elements to give as text. If they lie past the end, the last ones are given.
    pub first: u64,
    pub count: u64,
    /// Set for a picture, with how many elements make a row, or 0 to have that chosen.
    pub picture_row: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Number {
    Byte,
    Short,
    Int,
    Unsigned,
    Long,
    Half,
    Float,
    Double,
}

impl Number {
    pub const ALL: [Self; 8] = [
        Self::Byte,
        Self::Short,
        Self::Int,
        Self::Unsigned,
        Self::Long,
        Self::Half,
        Self::Float,
        Self::Double,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Byte => "unsigned char",
            Self::Short => "short",
            Self::Int => "int",
            Self::Unsigned => "unsigned int",
            Self::Long => "long long",
            Self::Half => "__half",
            Self::Float => "float",
            Self::Double => "double",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Values {
    pub buffer: BufferId,
    pub life: Life,
    /// `None` if the program only has a `void *` to it. It is then read as bytes.
    pub declared_type: Option<String>,
    pub element_bytes: u64,
    /// Of the whole buffer, in elements.
    pub length: u64,
    pub first: u64,
    /// `None` for one that an estimate did not compute.
    pub elements: Vec<Option<String>>,
    pub picture: Option<Picture>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Life {
    /// It has no elements yet.
    NotAllocated,
    Live,
    /// The elements are those that it had when it was freed, or when its function returned.
    Freed,
}

/// A pixel shows the first number of one element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// How many elements make a row.
    pub row: u64,
    /// From one pixel to the next: this many elements to the right, and this many rows down.
    pub strides: [u64; 2],
    pub width: u32,
    pub pixels: Vec<Pixel>,
    /// Of the finite numbers shown, if there are any.
    pub least_and_greatest: Option<[String; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pixel {
    /// From the least number to the greatest.
    Shade(u8),
    NotFinite,
    Unknown,
    PastTheEnd,
}

impl Picture {
    pub fn element_at(&self, x: u32, y: u32) -> u64 {
        u64::from(y) * self.strides[1] * self.row + u64::from(x) * self.strides[0]
    }
}
