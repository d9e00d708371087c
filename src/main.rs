//! The page: a Leptos app that edits a document and shows the trace of its run.

fn main() {
    console_error_panic_hook::set_once();
}
