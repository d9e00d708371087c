//! Links the WebAssembly that the engine generates into its own instance.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::WebAssembly::{Instance, Module, Table};
use js_sys::{Object, Reflect, Uint8Array};
use streamlanes_vm::{Generation, Linker};
use wasm_bindgen::prelude::*;

/// When the engine generates code. Tests compare the three.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Generate {
    Never,
    WhenHot,
    AtOnce,
}

#[wasm_bindgen]
pub fn generate_code(when: Generate) {
    let generation = Generation { linker: LINKER.with(Rc::clone), eager: when == Generate::AtOnce };
    streamlanes_vm::set_generation((when != Generate::Never).then_some(generation));
}

/// How many modules have been linked, and how many the browser has refused.
#[wasm_bindgen]
pub fn generated_modules() -> Vec<u32> {
    LINKER.with(|linker| linker.outcomes.borrow().to_vec())
}

thread_local!(static LINKER: Rc<TableLinker> = Rc::default());

#[derive(Default)]
struct TableLinker {
    /// Places in the table that routines have left.
    free: RefCell<Vec<u32>>,
    outcomes: RefCell<[u32; 2]>,
}

impl TableLinker {
    fn instantiate(&self, module: &[u8]) -> Result<u32, JsValue> {
        let table: Table = wasm_bindgen::function_table().unchecked_into();
        let (imports, engine) = (Object::new(), Object::new());
        Reflect::set(&engine, &"memory".into(), &wasm_bindgen::memory())?;
        Reflect::set(&engine, &"table".into(), &table)?;
        Reflect::set(&imports, &"engine".into(), &engine)?;
        let instance = Instance::new(&Module::new(&Uint8Array::from(module))?, &imports)?;
        let run = Reflect::get(&instance.exports(), &"run".into())?;
        let index = self.free.borrow_mut().pop().map_or_else(|| table.grow(1), Ok)?;
        table.set(index, run.unchecked_ref()).map(|()| index)
    }
}

// SAFETY: an index is given out again only after it has been unlinked.
unsafe impl Linker for TableLinker {
    /// If the browser refuses, the engine goes on interpreting.
    fn link(&self, module: &[u8]) -> Option<usize> {
        let index = self.instantiate(module).ok();
        self.outcomes.borrow_mut()[usize::from(index.is_none())] += 1;
        index.map(|index| index as usize)
    }

    fn unlink(&self, index: usize) {
        self.free.borrow_mut().push(index as u32);
    }
}
