//! The allocator of the page and the worker: the standard one, with free lists in front of it.
//!
//! An edit makes and drops tens of thousands of small blocks, and merging each with its neighbours is wasted work.

#[cfg(all(target_arch = "wasm32", not(target_feature = "atomics")))]
mod global;
mod pool;

#[cfg(all(target_arch = "wasm32", not(target_feature = "atomics")))]
pub use global::Heap;
pub use pool::Pool;
