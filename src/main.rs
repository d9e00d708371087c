//! The page: a Leptos app that edits a document and shows the trace of its run.

mod builder;
mod code;
mod inspector;
mod keeping;
mod room;
mod runner;
mod shell;
mod state;
mod timeline;
mod widgets;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(shell::App);
}
