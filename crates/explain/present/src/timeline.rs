//! Lays a trace out in lanes and puts it into words. Knows nothing of pixels or the browser.

mod arrows;
mod clock;
mod layout;
mod row;
pub mod sharing;
mod summary;
mod window;
pub mod words;

pub use arrows::Arrow;
pub use clock::Clock;
pub use layout::{Grouping, Lane, LaneKind, Layout, Place, Track, gpu_lanes, hues};
pub use row::{Bar, Item, Row};
pub use summary::Summary;
pub use window::Window;
