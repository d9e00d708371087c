//! CUDA C++ text to the typed IR.

pub use streamlanes_preprocessor::Sources;

/// Enough stack for the deepest nesting that the compiler accepts.
pub const STACK_BYTES: usize = 128 << 20;

pub struct Options {
    pub defines: Vec<String>,
    pub cuda_arch: u32,
}

pub struct Compilation {
    pub program: Option<streamlanes_ir::Program>,
    pub diagnostics: Vec<streamlanes_model::Diagnostic>,
}

pub fn compile(_: &[String], _: &dyn Sources, _: &Options) -> Compilation {
    Compilation { program: None, diagnostics: vec![streamlanes_model::Diagnostic::error("there is no compiler yet")] }
}
