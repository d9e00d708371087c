//! Where the document lives: links, the tab's history, drafts and files.

mod documents;
mod draft_list;
pub mod drafts;
pub mod files;
mod history;
pub mod local;
mod session;
pub mod suspect;
mod text_file;

pub use documents::{Documents, LessonVisit};
pub use draft_list::draft_list;
pub use history::page_address;
pub use text_file::read_text;
