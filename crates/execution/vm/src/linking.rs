//! Turning a generated WebAssembly module into something that can be called.
//!
//! Such a module works on the engine's own memory. In a browser it imports that, and on the command line
//! Wasmtime is given the whole address space.

#[cfg(not(target_arch = "wasm32"))]
mod native;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::memory_type;

#[cfg(target_arch = "wasm32")]
pub(crate) fn memory_type() -> wasm_encoder::MemoryType {
    wasm_encoder::MemoryType {
        minimum: 0,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    }
}

/// The real address that generated code calls 0. Wasmtime takes no memory that starts at null.
const ORIGIN: usize = if cfg!(target_arch = "wasm32") { 0 } else { 1 << 16 };

/// An address as generated code sees it.
pub(crate) fn real<T: ?Sized>(pointer: *const T) -> usize {
    pointer.expose_provenance().wrapping_sub(ORIGIN)
}

pub(crate) fn pointer(real: usize) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(real.wrapping_add(ORIGIN))
}

/// Instantiates modules, which import `engine.memory`, and [`serve`] as `engine.serve`.
pub trait Linker {
    /// Gives `None` if the module is refused. The engine then goes on interpreting.
    fn link(&self, module: &[u8]) -> Option<Box<dyn Routine>>;
}

/// A module's export `run`.
pub trait Routine {
    /// # Safety
    ///
    /// All that the code reaches through the arguments must be valid.
    unsafe fn run(&mut self, arguments: [usize; 4]) -> u32;
}

/// Does for generated code what that does not do itself.
pub(crate) type Server<'a> = &'a mut dyn FnMut(u32, [u64; 3]) -> u64;

/// # Safety
///
/// `server` is the address of a [`Server`] that nothing else is using.
pub unsafe extern "C" fn serve(server: usize, request: u32, a: u64, b: u64, c: u64) -> u64 {
    // SAFETY: as the caller has promised.
    let server = unsafe { &mut *std::ptr::with_exposed_provenance_mut::<Server>(server) };
    server(request, [a, b, c])
}

/// When code is compiled. Results do not depend on it, which tests check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compile {
    Never,
    #[default]
    WhenHot,
    AtOnce,
}

/// The settings of this thread's engine, and how many modules were linked and refused.
struct Linking {
    linker: Option<Rc<dyn Linker>>,
    when: Compile,
    outcomes: [u32; 2],
    fuses: OnceCell<bool>,
}

thread_local!(static LINKING: RefCell<Linking> = RefCell::new(Linking {
    #[cfg(not(target_arch = "wasm32"))]
    linker: Some(Rc::new(native::Wasmtime)),
    #[cfg(target_arch = "wasm32")]
    linker: None,
    when: Compile::default(),
    outcomes: [0; 2],
    fuses: OnceCell::new(),
}));

pub fn set_linker(linker: Rc<dyn Linker>) {
    LINKING.with_borrow_mut(|linking| linking.linker = Some(linker));
}

/// Gives the earlier setting.
pub fn set_compile(when: Compile) -> Compile {
    LINKING.with_borrow_mut(|linking| std::mem::replace(&mut linking.when, when))
}

/// How many modules this thread has linked, and how many were refused.
pub fn linked_modules() -> [u32; 2] {
    LINKING.with_borrow(|linking| linking.outcomes)
}

pub(crate) fn when_to_compile() -> Compile {
    LINKING.with_borrow(|linking| if linking.linker.is_some() { linking.when } else { Compile::Never })
}

pub(crate) fn link(module: &[u8]) -> Option<Box<dyn Routine>> {
    LINKING.with_borrow_mut(|linking| {
        let routine = linking.linker.as_ref()?.link(module);
        linking.outcomes[usize::from(routine.is_none())] += 1;
        routine
    })
}

/// Whether `probe` links and gives 1. It is tried once.
pub(crate) fn fuses(probe: fn() -> Vec<u8>) -> bool {
    LINKING.with_borrow(|linking| {
        *linking.fuses.get_or_init(|| {
            let routine = linking.linker.as_ref().and_then(|linker| linker.link(&probe()));
            // SAFETY: it only computes.
            routine.is_some_and(|mut routine| unsafe { routine.run([0; 4]) } == 1)
        })
    })
}
