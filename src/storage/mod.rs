//! Where the document lives: links, the tab's history, drafts and files.

pub mod drafts;
pub mod files;
mod keeper;
pub mod local;
pub mod suspect;
mod text_file;

pub use keeper::{Keeper, LessonVisit, page_address};
pub use text_file::read_text;
