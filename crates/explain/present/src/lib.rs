//! Turns a trace into pictures and words. Knows nothing of the engine or the browser.

pub mod export;
pub mod timeline;
pub mod views;
