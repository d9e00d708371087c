//! A module apart from the page, so that a first visit does not download a Markdown parser.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn to_html(markdown: &str) -> String {
    streamlanes_lessons::markdown_to_html(markdown)
}
