//! The builder's document: to CUDA text, from a trace, to and from a link.
