//! Turns a trace into pictures and words. Knows nothing of the engine or the browser.

pub mod capture;
pub mod coverage;
pub mod drawing;
pub mod estimate;
pub mod export;
pub mod findings;
pub mod kernel;
pub mod stage;
pub mod steps;
pub mod timeline;
pub mod views;
