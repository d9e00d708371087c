//! Runs generated modules through Wasmtime, with the process's address space as their memory.
//!
//! Wasmtime is only the back end here, and no sandbox: the generated code has the bounds checks.

use std::sync::{Arc, LazyLock};

use wasm_encoder::{ExportKind, ExportSection, MemorySection};
use wasmtime::{
    Config, Engine, Func, Instance, LinearMemory, MemoryCreator, MemoryType, Module, Store, TypedFunc,
};

use super::{Linker, ORIGIN, Routine, serve};

const ADDRESS_SPACE: u64 = 1 << 48;
/// Constant offsets below this need no check of their own.
const GUARD_BYTES: u64 = 1 << 30;

pub(super) struct Wasmtime;

/// The engine, and a module that exports the memory.
static SHARED: LazyLock<wasmtime::Result<(Engine, Module)>> = LazyLock::new(|| {
    let mut config = Config::new();
    config
        .wasm_memory64(true)
        .wasm_relaxed_simd(true)
        .wasm_branch_hinting(true)
        .with_host_memory(Arc::new(AddressSpace))
        .memory_reservation(ADDRESS_SPACE)
        .memory_guard_size(GUARD_BYTES)
        .memory_may_move(false)
        .memory_init_cow(false)
        .generate_address_map(false)
        .cranelift_debug_verifier(false);
    // SAFETY: this guards the bounds of the memory, and nothing lies outside those.
    unsafe { config.cranelift_flag_set("enable_heap_access_spectre_mitigation", "false") };
    let engine = Engine::new(&config)?;
    let mut module = wasm_encoder::Module::new();
    module.section(MemorySection::new().memory(memory_type()));
    module.section(ExportSection::new().export("memory", ExportKind::Memory, 0));
    let memory = Module::new(&engine, module.finish())?;
    Ok((engine, memory))
});

pub(crate) fn memory_type() -> wasm_encoder::MemoryType {
    let pages = ADDRESS_SPACE >> 16;
    wasm_encoder::MemoryType {
        minimum: pages,
        maximum: Some(pages),
        memory64: true,
        shared: false,
        page_size_log2: None,
    }
}

impl Linker for Wasmtime {
    fn link(&self, module: &[u8]) -> Option<Box<dyn Routine>> {
        let (engine, memory) = SHARED.as_ref().ok()?;
        Some(Box::new(instantiate(engine, memory, module).ok()?))
    }
}

struct Linked {
    store: Store<()>,
    run: TypedFunc<(u64, u64, u64, u64), u32>,
}

fn instantiate(engine: &Engine, memory: &Module, module: &[u8]) -> wasmtime::Result<Linked> {
    let mut store = Store::new(engine, ());
    let memory = Instance::new(&mut store, memory, &[])?.get_export(&mut store, "memory");
    let serve = Func::wrap(&mut store, |server: u64, request: u32, a: u64, b: u64, c: u64| {
        // SAFETY: generated code passes on the server that it was given.
        unsafe { serve(server as usize, request, a, b, c) }
    });
    let imports = Vec::from_iter(memory.into_iter().chain([serve.into()]));
    let instance = Instance::new(&mut store, &Module::new(engine, module)?, &imports)?;
    let run = instance.get_typed_func(&mut store, "run")?;
    Ok(Linked { store, run })
}

impl Routine for Linked {
    unsafe fn run(&mut self, arguments: [usize; 4]) -> u32 {
        let arguments = arguments.map(|argument| argument as u64).into();
        self.run.call(&mut self.store, arguments).expect("generated code does not trap")
    }
}

struct AddressSpace;

// SAFETY: the memory never moves, and generated code touches only what the engine has lent it.
unsafe impl LinearMemory for AddressSpace {
    fn byte_size(&self) -> usize {
        ADDRESS_SPACE as usize
    }

    fn byte_capacity(&self) -> usize {
        self.byte_size()
    }

    fn grow_to(&mut self, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(ORIGIN)
    }
}

// SAFETY: as above.
unsafe impl MemoryCreator for AddressSpace {
    fn new_memory(
        &self,
        _: MemoryType,
        _: usize,
        _: Option<usize>,
        _: Option<usize>,
        _: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        Ok(Box::new(Self))
    }
}
