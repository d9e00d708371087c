//! Whole programs through the whole engine.

mod blackboard;
mod faults;
mod harness;
mod hardware;
mod properties;
mod recordings;
mod several_gpus;
