//! The typed intermediate representation of a CUDA program.
//!
//! A function is a graph of basic blocks over typed virtual registers, which may be assigned more
//! than once. Only scalars live in registers. A pointer is an `I64`; `bool`, `char` and `short`
//! values are `I32`s, extended as their C type says. Structs and arrays live in memory.

mod call_site;
mod debug_info;
mod display;
pub mod elementary;
pub mod eval;
mod function;
mod instruction;
mod intrinsic;
mod native;
mod program;
mod shared_memory;
mod verify;
mod visit;

pub use call_site::*;
pub use debug_info::*;
pub use function::*;
pub use instruction::*;
pub use intrinsic::*;
pub use native::Native;
pub use program::*;
pub use shared_memory::SharedMemory;
pub use verify::verify;
