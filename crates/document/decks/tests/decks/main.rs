mod formats;
mod lectures;
