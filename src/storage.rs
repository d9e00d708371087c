//! Where the document lives: links, the tab's history, drafts and files.

mod draft_list;
pub mod drafts;
pub mod files;
mod history;
mod keeper;
pub mod local;
mod session;
pub mod suspect;
mod text_file;

pub use draft_list::draft_list;
pub use history::page_address;
pub use keeper::{Keeper, LessonVisit};
pub use text_file::read_text;
