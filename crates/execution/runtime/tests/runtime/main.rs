//! Whole programs through the whole engine.

mod blackboard;
mod debugging;
mod defects;
mod estimates;
mod faults;
mod hardware;
mod harness;
mod kernel_times;
mod libraries;
mod locals;
mod properties;
mod recordings;
mod repeats;
mod replay;
mod several_gpus;
mod stepping;
mod values;
