//! The scheduler alone: when each operation starts and ends, and what is said to have held it.

mod barriers;
mod blocks;
mod copy_engines;
mod default_stream;
mod events;
mod harness;
mod kernel_limit;
mod priorities;
mod properties;
mod queues;
mod streams;
