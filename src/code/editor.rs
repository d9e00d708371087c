//! The page's side of web/editor.ts.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

/// Takes the name of what happened, a text and a line; see `Report` in web/editor.ts.
type Report = dyn Fn(String, String, u32);

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = loadEditor)]
    fn load_module() -> Promise;

    type Module;
    #[wasm_bindgen(method)]
    fn create(this: &Module, parent: &Element, report: JsValue) -> Editor;

    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, key: &str, text: &str, generated: bool, top_line: u32);
    /// Takes the file's diagnostics as JSON.
    #[wasm_bindgen(method)]
    pub fn underline(this: &Editor, diagnostics: &str);
    #[wasm_bindgen(method)]
    pub fn light(this: &Editor, hovered: Vec<u32>, selected: Vec<u32>, current: Vec<u32>);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, line: u32, column: u32);
}

pub async fn load(parent: &Element, report: impl Fn(String, String, u32) + 'static) -> Option<Editor> {
    let module: Module = JsFuture::from(load_module()).await.ok()?.unchecked_into();
    Some(module.create(parent, Closure::<Report>::new(report).into_js_value()))
}
