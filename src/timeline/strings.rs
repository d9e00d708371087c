//! The canvas's calls that take a string. A frame makes hundreds, mostly with the strings of the frame before, and
//! decoding each anew would take as long as the drawing.

use js_sys::JsString;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::CanvasRenderingContext2d;

const MOST_STRINGS: usize = 4000;

thread_local!(static STRINGS: RefCell<FxHashMap<String, JsString>> = RefCell::default());

// web-sys has these only for Rust's strings.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = CanvasRenderingContext2d, js_name = CanvasRenderingContext2D)]
    pub type Context;
    #[wasm_bindgen(method, setter = fillStyle)]
    fn set_js_fill(this: &Context, colour: &JsString);
    #[wasm_bindgen(method, setter = strokeStyle)]
    fn set_js_stroke(this: &Context, colour: &JsString);
    #[wasm_bindgen(method, js_name = fillText)]
    fn fill_js_text(this: &Context, text: &JsString, x: f64, y: f64);
}

impl Context {
    pub fn set_fill(&self, colour: &str) {
        with_string(colour, |colour| self.set_js_fill(colour));
    }

    pub fn set_stroke(&self, colour: &str) {
        with_string(colour, |colour| self.set_js_stroke(colour));
    }

    pub fn write(&self, text: &str, x: f64, y: f64) {
        with_string(text, |text| self.fill_js_text(text, x, y));
    }
}

fn with_string(text: &str, call: impl FnOnce(&JsString)) {
    STRINGS.with_borrow_mut(|strings| {
        if let Some(string) = strings.get(text) {
            return call(string);
        }
        if strings.len() >= MOST_STRINGS {
            strings.clear();
        }
        call(strings.entry(text.into()).or_insert_with(|| text.into()));
    });
}
