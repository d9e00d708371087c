//! Builds a module of one function, which takes three addresses and gives a number.

use wasm_encoder::{
    BranchHint, BranchHints, CodeSection, ExportKind, ExportSection, Function, FunctionSection,
    ImportSection, InstructionSink, MemArg, MemArgTarget, MemoryType, Module, RefType, TableType,
    TypeSection, ValType,
};

pub(crate) type Local = u32;

const PARAMETERS: usize = 3;

pub(crate) struct Assembler {
    types: TypeSection,
    locals: Vec<ValType>,
    body: Vec<u8>,
    /// Where in the body are branches that are nearly always taken.
    likely: Vec<usize>,
}

/// A fixed offset from the address on the stack.
pub(crate) fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

impl Assembler {
    pub fn new() -> Self {
        let mut types = TypeSection::new();
        types.ty().function([ValType::I32; PARAMETERS], [ValType::I32]);
        Self { types, locals: Vec::new(), body: Vec::new(), likely: Vec::new() }
    }

    pub fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.body)
    }

    pub fn local(&mut self, ty: ValType) -> Local {
        self.locals.push(ty);
        (PARAMETERS + self.locals.len() - 1) as Local
    }

    /// A `br_if` with a hint, which keeps the cost of the rare case out of the usual one.
    pub fn branch_if_likely(&mut self, depth: u32) {
        self.likely.push(self.body.len());
        self.code().br_if(depth);
    }

    /// Calls one of the engine's `extern "C"` functions with the arguments on the stack.
    pub fn call(&mut self, function: *const (), parameters: &[ValType], results: &[ValType]) {
        let ty = self.types.len();
        self.types.ty().function(parameters.iter().copied(), results.iter().copied());
        self.code().i32_const(function.addr() as i32).call_indirect(0, ty);
    }

    pub(super) fn finish(self) -> Vec<u8> {
        let memory =
            MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
        let table = TableType {
            element_type: RefType::FUNCREF,
            table64: false,
            minimum: 0,
            maximum: None,
            shared: false,
        };
        let mut function = Function::new_with_locals_types(self.locals);
        let (start, mut hints) = (function.byte_len(), BranchHints::new());
        let hint =
            |offset: &usize| BranchHint { branch_func_offset: (start + offset) as u32, branch_hint_value: 1 };
        hints.function_hints(0, self.likely.iter().map(hint));
        function.raw(self.body).instructions().end();
        let mut module = Module::new();
        module
            .section(&self.types)
            .section(ImportSection::new().import("engine", "memory", memory).import("engine", "table", table))
            .section(FunctionSection::new().function(0))
            .section(ExportSection::new().export("run", ExportKind::Func, 0))
            .section(&hints)
            .section(CodeSection::new().function(&function));
        module.finish()
    }
}
