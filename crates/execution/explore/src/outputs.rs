//! The outputs, and the orders of operations, that CUDA's guarantees allow.

mod dpor;
mod execution;
mod explorer;
mod history;
mod interleaving;
mod linearizer;
mod question;
mod search;
mod time_dependence;

pub use question::Question;
pub use search::OutputSearch;
