//! Links the WebAssembly that the engine compiles to the engine's own memory.

use std::rc::Rc;

use js_sys::WebAssembly::{Instance, Module, Table};
use js_sys::{Object, Reflect, Uint8Array};
use std::cell::RefCell;
use streamlanes_vm::{Compile, Linker, Routine};
use wasm_bindgen::prelude::*;

/// When the engine compiles. Tests compare the three.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Generate {
    Never,
    WhenHot,
    AtOnce,
}

#[wasm_bindgen]
pub fn generate_code(when: Generate) {
    streamlanes_vm::set_linker(Rc::new(TableLinker));
    streamlanes_vm::set_compile(match when {
        Generate::Never => Compile::Never,
        Generate::WhenHot => Compile::WhenHot,
        Generate::AtOnce => Compile::AtOnce,
    });
}

/// For the benchmark of what counting costs.
#[wasm_bindgen]
pub fn count_kernels(is_counting: bool) {
    streamlanes_vm::set_counting(is_counting);
}

/// How many modules have been linked, and how many the browser has refused.
#[wasm_bindgen]
pub fn generated_modules() -> Vec<u32> {
    streamlanes_vm::linked_modules().to_vec()
}

// Places in the function table that routines have left.
thread_local!(static FREE: RefCell<Vec<u32>> = RefCell::default());

/// In WebAssembly, a function pointer is an index in the function table.
struct TableLinker;

struct TableEntry(u32);

fn instantiate(module: &[u8]) -> Result<TableEntry, JsValue> {
    let table: Table = wasm_bindgen::function_table().unchecked_into();
    let imports = Object::new();
    let engine = Object::new();
    let serve = table.get((streamlanes_vm::serve as *const ()).addr() as u32)?;
    Reflect::set(&engine, &"memory".into(), &wasm_bindgen::memory())?;
    Reflect::set(&engine, &"serve".into(), &serve)?;
    Reflect::set(&imports, &"engine".into(), &engine)?;
    let instance = Instance::new(&Module::new(&Uint8Array::from(module))?, &imports)?;
    let run = Reflect::get(&instance.exports(), &"run".into())?;
    let entry = TableEntry(FREE.with_borrow_mut(Vec::pop).map_or_else(|| table.grow(1), Ok)?);
    table.set(entry.0, run.unchecked_ref()).map(|()| entry)
}

impl Linker for TableLinker {
    fn link(&self, module: &[u8]) -> Option<Box<dyn Routine>> {
        Some(Box::new(instantiate(module).ok()?))
    }
}

impl Routine for TableEntry {
    unsafe fn run(&mut self, [a, b, c, d]: [usize; 4]) -> u32 {
        // SAFETY: the entry holds a function until it is dropped, and the call checks its type.
        let run: extern "C" fn(usize, usize, usize, usize) -> u32 =
            unsafe { std::mem::transmute(self.0 as usize) };
        run(a, b, c, d)
    }
}

impl Drop for TableEntry {
    fn drop(&mut self) {
        FREE.with_borrow_mut(|free| free.push(self.0));
    }
}
