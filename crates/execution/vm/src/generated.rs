//! WebAssembly that is generated for hot code while a program runs.
//!
//! It shares the engine's memory and function table, so it exists only where the engine is itself
//! WebAssembly. It does exactly what the interpreters would, and leaves to them all that is unusual.

/// Picks the instruction from rows of `pattern => names`.
macro_rules! instruction_table {
    ($key:expr; $($pattern:pat => $($name:ident $(($argument:expr))?)*,)*) => {
        Some(match $key {
            $($pattern => |code| code$(.$name($($argument)?))*,)*
            _ => return None,
        })
    };
}

mod assembler;
mod scalars;

use std::cell::RefCell;
use std::rc::Rc;

use wasm_encoder::InstructionSink;

pub(crate) use assembler::{Assembler, Local, at};
pub(crate) use scalars::{
    bits_type, operand_types, reinterpret, result_type, scalar_instructions, value_type,
};

type Instruction = for<'a, 'b> fn(&'a mut InstructionSink<'b>) -> &'a mut InstructionSink<'b>;

/// Whether this build can run generated code at all.
pub(crate) const POSSIBLE: bool = cfg!(target_arch = "wasm32");

/// Brings generated modules into the engine's own instance.
///
/// # Safety
///
/// The engine calls the function at the index that `link` gives, until it unlinks that.
pub unsafe trait Linker {
    /// Instantiates a module with the engine's `memory` and function `table` as imports from `engine`,
    /// puts its export `run` in that table, and gives its index there.
    fn link(&self, module: &[u8]) -> Option<usize>;

    fn unlink(&self, index: usize);
}

/// How the engine of this thread generates code.
#[derive(Clone)]
pub struct Generation {
    pub linker: Rc<dyn Linker>,
    /// Generates code at the first chance, and keeps it even if it gains nothing. This is for tests.
    pub eager: bool,
}

thread_local!(static GENERATION: RefCell<Option<Generation>> = const { RefCell::new(None) });

/// With `None`, which is the default, everything is interpreted.
pub fn set_generation(generation: Option<Generation>) {
    GENERATION.set(generation);
}

pub(crate) fn generation() -> Option<Generation> {
    GENERATION.with_borrow(Clone::clone)
}

/// A generated function.
pub(crate) struct Routine {
    index: usize,
    linker: Rc<dyn Linker>,
}

impl Generation {
    pub(crate) fn link(&self, assembler: Assembler) -> Option<Routine> {
        let index = self.linker.link(&assembler.finish()).filter(|_| POSSIBLE)?;
        Some(Routine { index, linker: self.linker.clone() })
    }
}

impl Routine {
    /// # Safety
    ///
    /// All that its code reaches through the arguments and its constants must be valid.
    #[inline]
    pub unsafe fn call(&self, [a, b, c]: [usize; 3]) -> usize {
        // SAFETY: in WebAssembly a function pointer is an index in the table, and the call checks its type.
        let function: extern "C" fn(usize, usize, usize) -> usize =
            unsafe { std::mem::transmute(self.index) };
        function(a, b, c)
    }
}

impl Drop for Routine {
    fn drop(&mut self) {
        self.linker.unlink(self.index);
    }
}
