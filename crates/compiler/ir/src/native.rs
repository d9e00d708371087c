//! Functions of our headers that spell out in many operations what a GPU does in one.

/// What such a function costs on a GPU. A header marks one with `__attribute__((native(simple)))`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Native {
    /// Its arithmetic is part of another instruction.
    Free,
    /// One ordinary instruction.
    Simple,
    /// One instruction for a pair of 16-bit numbers.
    Paired,
    /// One instruction of the special function units.
    Special,
}

impl Native {
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "free" => Some(Self::Free),
            "simple" => Some(Self::Simple),
            "paired" => Some(Self::Paired),
            "special" => Some(Self::Special),
            _ => None,
        }
    }
}
