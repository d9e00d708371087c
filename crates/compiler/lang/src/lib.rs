//! CUDA C++ text to the typed IR.
//!
//! The parser checks types as it reads and builds a small typed tree ([`program::tree`]), which is
//! then evaluated as a constant or lowered to IR. Templates and the contents of built-in headers
//! are kept as places in the token list and parsed when they are used, templates once for each
//! set of arguments. All of this recurses, so callers give it [`STACK_BYTES`] of stack.

#[macro_use]
mod error;

mod compiler;
mod constant;
mod declarations;
mod expressions;
mod limits;
mod lower;
mod prelude;
mod program;
mod report;
mod statements;
mod support;
mod syntax;
mod templates;
mod tokens;
mod unsupported;

/// The names that nearly every module needs.
mod common {
    pub(crate) use std::rc::Rc;

    pub(crate) use rustc_hash::{FxHashMap, FxHashSet};
    pub(crate) use streamlanes_ir::{self as ir, BinaryOp, MemoryType, UnaryOp};
    pub(crate) use streamlanes_preprocessor::Symbol;

    pub(crate) use crate::compiler::*;
    pub(crate) use crate::error::*;
    pub(crate) use crate::program::{entities::*, scopes::*, tree::*, types::*};
    pub(crate) use crate::tokens::{Lexeme, Pos};
}

pub use limits::{STACK_BYTES, set_stack_probe};
pub use prelude::Prelude;
use streamlanes_ir as ir;
use streamlanes_model::{Diagnostic, Level};
pub use streamlanes_preprocessor::Sources;
pub use streamlanes_syntax::Syntax;

#[derive(Clone, Debug)]
pub struct Options {
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The value of `__CUDA_ARCH__` in device code.
    pub cuda_arch: u32,
    /// What PTX's special registers are computed from.
    pub clock_khz: u32,
    pub sms: u32,
    /// Marks the lines in the code, and gives [`Compilation::debug_info`].
    pub debug_info: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { defines: Vec::new(), cuda_arch: 900, clock_khz: 1_000_000, sms: 1, debug_info: false }
    }
}

#[derive(Debug)]
pub struct Compilation {
    /// `None` if any diagnostic is an error.
    pub program: Option<ir::Program>,
    pub debug_info: Option<ir::DebugInfo>,
    pub diagnostics: Vec<Diagnostic>,
    /// The code holds one of the GPU's figures from the [`Options`].
    pub depends_on_gpu: bool,
}

/// Compiles and links the user files named in `units`.
pub fn compile(units: &[String], sources: &dyn Sources, options: &Options) -> Compilation {
    compile_after(&Prelude::read(sources), units, sources, options)
}

/// As [`compile`], with a prelude that was read from the same built-in headers.
pub fn compile_after(
    prelude: &Prelude,
    units: &[String],
    sources: &dyn Sources,
    options: &Options,
) -> Compilation {
    let sources = support::WithSupport { sources, has_device_runtime: false };
    let mut compiler = parse(prelude, units, sources, options, false);
    let linked = is_clean(&compiler.diagnostics).then(|| lower::link(&mut compiler)).flatten();
    let (program, debug_info) = linked.unzip();
    prelude.reclaim(&mut compiler);
    Compilation {
        program: program.filter(|_| is_clean(&compiler.diagnostics)),
        debug_info: debug_info.flatten(),
        diagnostics: compiler.diagnostics,
        depends_on_gpu: compiler.depends_on_gpu,
    }
}

/// The user's code as it is read, or `None` if it has an error.
pub fn read_syntax(
    prelude: &Prelude,
    units: &[String],
    sources: &dyn Sources,
    options: &Options,
) -> Option<Syntax> {
    let mut compiler =
        parse(prelude, units, support::WithSupport { sources, has_device_runtime: false }, options, true);
    let notes = compiler.notes.take().filter(|_| is_clean(&compiler.diagnostics))?;
    Some(compiler.syntax(&notes, sources))
}

fn is_clean(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().all(|found| found.level != Level::Error)
}

fn parse(
    prelude: &Prelude,
    units: &[String],
    sources: support::WithSupport,
    options: &Options,
    takes_notes: bool,
) -> compiler::Compiler {
    let mut preprocessor = prelude.preprocessor(&sources);
    let mut passes = Vec::new();
    for (file, name) in units.iter().enumerate() {
        let unit = preprocessor.run(name, &options.defines);
        let is_c = name.ends_with(".c");
        let has_device_pass = unit.used_cuda_arch && !is_c;
        passes.push((compiler::Unit { file, is_c, device_pass: false }, unit));
        if has_device_pass {
            let mut defines = options.defines.clone();
            defines.push(format!("__CUDA_ARCH__={}", options.cuda_arch));
            passes.push((compiler::Unit { file, is_c, device_pass: true }, preprocessor.run(name, &defines)));
        }
    }
    let mut compiler = prelude.compiler(&mut passes, preprocessor, options);
    compiler.notes = takes_notes.then(syntax::Notes::default);
    // What follows a missing header or a broken macro would only bury the real error.
    if is_clean(&compiler.diagnostics) {
        for (unit, text) in passes {
            compiler.compile_unit(unit, &prelude.tokens(text));
        }
    }
    if compiler.lacks_device_runtime && !sources.has_device_runtime {
        let sources = support::WithSupport { has_device_runtime: true, ..sources };
        return parse(prelude, units, sources, options, takes_notes);
    }
    compiler
}
