//! The page: a Leptos app that edits a document and shows the trace of its run.

mod builder;
mod capture;
mod code;
mod compare;
mod connection;
mod debugger;
mod decks;
mod deferred;
mod disposal;
mod full_run;
mod hold;
mod inspector;
mod keyed;
mod lessons;
mod notation;
mod origin;
mod presentation;
mod runner;
mod shell;
mod side_runner;
mod signals;
mod stage;
mod state;
mod storage;
mod textbook;
mod timeline;
mod values;
mod views;
mod widgets;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static HEAP: streamlanes_heap::Heap = streamlanes_heap::Heap::new();

fn main() {
    console_error_panic_hook::set_once();
    hold::install();
    leptos::mount::mount_to_body(shell::App);
}
