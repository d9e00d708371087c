//! The driver alone: when each kind of call returns, and what it promises has ended by then.

mod copies;
mod harness;
mod launches;
mod queries;
mod synchronizations;
