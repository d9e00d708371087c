//! Where the document lives: links, the tab's history, drafts and files.

pub mod drafts;
pub mod files;
mod keeper;
pub mod local;
pub mod suspect;

pub use keeper::{Keeper, LessonVisit, page_address};
