//! The page's side of web/editor.ts.

use crate::state::State;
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

    pub type Module;
    #[wasm_bindgen(method)]
    fn create(this: &Module, parent: &Element, report: JsValue) -> Editor;
    #[wasm_bindgen(method, js_name = createField)]
    fn create_field(this: &Module, parent: &Element, label: &str, commit: JsValue) -> Field;
    #[wasm_bindgen(method, js_name = createListing)]
    pub fn create_listing(this: &Module, parent: &Element) -> Listing;

    #[derive(Clone)]
    pub type Listing;
    #[wasm_bindgen(method)]
    pub fn show(this: &Listing, text: &str, called: Vec<u32>);
    #[wasm_bindgen(method)]
    pub fn light(this: &Listing, current: Vec<u32>, selected: Vec<u32>);

    #[derive(Clone)]
    pub type Field;
    #[wasm_bindgen(method)]
    pub fn set(this: &Field, text: &str, read_only: bool);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Field);

    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, key: &str, text: &str, generated: bool, top_line: u32);
    /// Takes the file's diagnostics as JSON.
    #[wasm_bindgen(method)]
    pub fn underline(this: &Editor, diagnostics: &str);
    #[wasm_bindgen(method)]
    pub fn light(this: &Editor, hovered: Vec<u32>, selected: Vec<u32>, current: Vec<u32>);
    #[wasm_bindgen(method, js_name = setBreakpoints)]
    pub fn set_breakpoints(this: &Editor, lines: Vec<u32>);
    /// Takes what hovering shows as JSON.
    #[wasm_bindgen(method, js_name = setHints)]
    pub fn set_hints(this: &Editor, hints: &str);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, line: u32, column: u32);
}

/// Tells the user if it fails.
pub async fn load(state: State) -> Option<Module> {
    let loaded = JsFuture::from(load_module()).await.ok();
    if loaded.is_none() {
        state.complain("The code editor could not be loaded. Reload the page to try again.");
    }
    loaded.map(JsCast::unchecked_into)
}

impl Module {
    pub fn editor(&self, parent: &Element, report: impl Fn(String, String, u32) + 'static) -> Editor {
        self.create(parent, Closure::<Report>::new(report).into_js_value())
    }

    pub fn field(&self, parent: &Element, label: &str, commit: impl Fn(String) + 'static) -> Field {
        self.create_field(parent, label, Closure::<dyn Fn(String)>::new(commit).into_js_value())
    }
}
