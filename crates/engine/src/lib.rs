//! The one way in, for the worker, the command line, marking and the fuzzers.
//!
//! | To learn | Use |
//! |---|---|
//! | What a job does, and when | [`Run`], and [`explain`] for why |
//! | Its timeline alone, on one GPU after another | [`Timing`] |
//! | What is wrong with it | [`Check`], which gives a [`Report`] |
//! | What would mend that | [`RepairSearch`], from the report |
//! | What a change would gain, for a job or a capture | [`Subject`] |
//! | What a buffer holds, who wrote it, and each step of a thread | [`Debugger`] |
//! | The same work as a scenario | [`Rebuild`] |
//! | What else it may print | [`OutputSearch`] and [`Question`] |
//!
//! Each is taken in steps, with fuel, so that its caller can show progress and stop it. The traces of a
//! scenario have the builder's names.

mod check;
mod explain;
mod rebuild;
mod relabel;
mod repair;
mod run;
mod savings;
mod stack;
mod timing;
mod what_if;

pub use check::{Check, Entry, Report};
pub use explain::{analyse, explain};
pub use rebuild::Rebuild;
pub use repair::RepairSearch;
pub use run::Run;
pub use stack::with_stack;
pub use streamlanes_explore::{OutputSearch, Question};
pub use streamlanes_runtime::{Answering, Debugger, Effort, STACK_BYTES, set_stack_probe};
pub use timing::{Basis, Timing};
pub use what_if::{Prediction, Subject, WhatIfError};
