//! The CUDA API and host threads: runs a program, and feeds its calls to the driver, which times them.
//!
//! A [`Run`] is a simulation with one clock. Host threads and resident blocks each run ahead to the
//! next moment at which something else could affect them, and the clock then moves to whichever is
//! due first. Nothing blocks: a call that waits is stored and taken up again later.

mod api;
mod buffers;
mod call;
mod checks;
mod commands;
mod compile;
mod condensed;
mod copy;
mod debugger;
mod exploration;
mod faults;
mod frames;
mod fuel;
mod gpu_work;
mod guide;
mod host;
mod journal;
mod kernel_uses;
mod kernels;
mod limits;
mod locals;
mod machine;
mod names;
mod nested;
mod output;
mod recorder;
mod recording;
mod repeats;
mod routines;
mod run;
mod symbolizer;
mod unknown;
mod unset_variables;
mod work_log;

pub use compile::{check, read_syntax};
pub use debugger::{Answering, Debugger};
pub use journal::{Agent, Entry, Link, StepId, Turn, Why};
pub use recording::Prepared;
pub use run::{Effort, Run};
pub use streamlanes_lang::{STACK_BYTES, set_stack_probe};
pub use symbolizer::Place;
pub use work_log::{LoggedLaunch, Passed, WorkLog};
