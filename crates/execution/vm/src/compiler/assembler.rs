//! Builds a module of one function, with labels in the place of depths and with real addresses of either width.

use wasm_encoder::{
    BlockType, BranchHint, BranchHints, CodeSection, EntityType, ExportKind, ExportSection, Function,
    FunctionSection, ImportSection, InstructionSink, MemArg, MemArgTarget, Module, TypeSection, ValType,
};

use crate::linking::memory_type;

pub(super) type Local = u32;
pub(super) type Instruction = for<'a, 'b> fn(&'a mut InstructionSink<'b>) -> &'a mut InstructionSink<'b>;

pub(super) const POINTER_BYTES: usize = size_of::<usize>();
const IS_WIDE: bool = POINTER_BYTES == 8;
pub(super) const POINTER: ValType = if IS_WIDE { ValType::I64 } else { ValType::I32 };

/// The function's parameters: its state, the uniform registers, the server, and the segment to start at.
pub(super) const STATE: Local = 0;
pub(super) const SLOTS: Local = 1;
pub(super) const SERVER: Local = 2;
pub(super) const ENTRY: Local = 3;
const PARAMETERS: usize = 4;

/// A block or a loop that is open.
#[derive(Clone, Copy)]
pub(super) struct Label(u32);

#[derive(Default)]
pub(super) struct Assembler {
    locals: Vec<ValType>,
    /// The locals that are in use, oldest first, and those that can be used again.
    taken: Vec<Local>,
    free: Vec<Local>,
    body: Vec<u8>,
    depth: u32,
    /// Where in the body are branches that are seldom taken.
    rare: Vec<usize>,
}

/// A fixed offset from the address on the stack.
pub(super) fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

impl Assembler {
    pub fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.body)
    }

    /// Its value is undefined at first.
    pub fn local(&mut self, ty: ValType) -> Local {
        let found = self.free.iter().rposition(|&local| self.locals[local as usize - PARAMETERS] == ty);
        let local = found.map(|index| self.free.swap_remove(index)).unwrap_or_else(|| {
            self.locals.push(ty);
            (PARAMETERS + self.locals.len() - 1) as Local
        });
        self.taken.push(local);
        local
    }

    /// Moves the value on the stack to a new local.
    pub fn keep(&mut self, ty: ValType) -> Local {
        let local = self.local(ty);
        self.code().local_set(local);
        local
    }

    /// Locals that are made from now on are given up by [`Self::release`].
    pub fn scope(&self) -> usize {
        self.taken.len()
    }

    pub fn release(&mut self, scope: usize) {
        self.free.extend(self.taken.drain(scope..));
    }

    pub fn block(&mut self) -> Label {
        self.code().block(BlockType::Empty);
        self.opened()
    }

    pub fn repeat(&mut self) -> Label {
        self.code().loop_(BlockType::Empty);
        self.opened()
    }

    /// What follows runs if the value on the stack is not zero.
    pub fn when(&mut self) {
        self.code().if_(BlockType::Empty);
        self.opened();
    }

    pub fn when_rarely(&mut self) {
        self.rare.push(self.body.len());
        self.when();
    }

    pub fn otherwise(&mut self) {
        self.code().else_();
    }

    pub fn end(&mut self) {
        self.code().end();
        self.depth -= 1;
    }

    fn opened(&mut self) -> Label {
        self.depth += 1;
        Label(self.depth)
    }

    pub fn jump(&mut self, label: Label) {
        let depth = self.depth - label.0;
        self.code().br(depth);
    }

    pub fn jump_if(&mut self, label: Label) {
        let depth = self.depth - label.0;
        self.code().br_if(depth);
    }

    pub fn jump_rarely(&mut self, label: Label) {
        self.rare.push(self.body.len());
        self.jump_if(label);
    }

    /// Jumps to the label whose index is on the stack.
    pub fn jump_by(&mut self, labels: &[Label]) {
        let depths: Vec<_> = labels.iter().map(|label| self.depth - label.0).collect();
        self.code().br_table(depths.iter().copied(), depths[0]);
    }

    pub fn finish(self) -> Vec<u8> {
        use ValType::{I32, I64};
        let mut types = TypeSection::new();
        types.ty().function([POINTER, I32, I64, I64, I64], [I64]);
        types.ty().function([POINTER; PARAMETERS], [I32]);
        let mut imports = ImportSection::new();
        imports.import("engine", "memory", memory_type()).import("engine", "serve", EntityType::Function(0));
        let mut function = Function::new_with_locals_types(self.locals);
        let start = function.byte_len();
        let mut hints = BranchHints::new();
        let hint =
            |offset: &usize| BranchHint { branch_func_offset: (start + offset) as u32, branch_hint_value: 0 };
        hints.function_hints(1, self.rare.iter().map(hint));
        function.raw(self.body).instructions().end();
        let mut module = Module::new();
        module
            .section(&types)
            .section(&imports)
            .section(FunctionSection::new().function(1))
            .section(ExportSection::new().export("run", ExportKind::Func, 1))
            .section(&hints)
            .section(CodeSection::new().function(&function));
        module.finish()
    }
}

/// Instructions on real addresses, and other common sequences.
pub(super) trait Shorthand {
    fn pointer_from_i32(&mut self) -> &mut Self;
    fn pointer_from_i64(&mut self) -> &mut Self;
    fn pointer_to_i32(&mut self) -> &mut Self;
    fn pointer_add(&mut self) -> &mut Self;
    /// Adds a signed 32-bit number to an address.
    fn pointer_add_signed(&mut self) -> &mut Self;
    fn pointer_is_null(&mut self) -> &mut Self;
    fn pointer_load(&mut self, offset: usize) -> &mut Self;
    fn pointer_store(&mut self, offset: usize) -> &mut Self;
    /// Adds a multiple of a 32-bit local to the address on the stack.
    fn advance(&mut self, index: Local, scale: usize) -> &mut Self;
    /// Adds to a 32-bit local.
    fn increase(&mut self, local: Local, by: usize) -> &mut Self;
    fn words(&mut self, words: [u32; 4]) -> &mut Self;
    /// Picks 32-bit words from two vectors.
    fn shuffle(&mut self, words: [u8; 4]) -> &mut Self;
    /// `serve`, with the server, the request and three numbers on the stack.
    fn call_server(&mut self) -> &mut Self;
}

impl Shorthand for InstructionSink<'_> {
    fn pointer_from_i32(&mut self) -> &mut Self {
        if IS_WIDE { self.i64_extend_i32_u() } else { self }
    }

    fn pointer_from_i64(&mut self) -> &mut Self {
        if IS_WIDE { self } else { self.i32_wrap_i64() }
    }

    fn pointer_to_i32(&mut self) -> &mut Self {
        if IS_WIDE { self.i32_wrap_i64() } else { self }
    }

    fn pointer_add(&mut self) -> &mut Self {
        if IS_WIDE { self.i64_add() } else { self.i32_add() }
    }

    fn pointer_add_signed(&mut self) -> &mut Self {
        if IS_WIDE { self.i64_extend_i32_s() } else { self }.pointer_add()
    }

    fn pointer_is_null(&mut self) -> &mut Self {
        if IS_WIDE { self.i64_eqz() } else { self.i32_eqz() }
    }

    fn pointer_load(&mut self, offset: usize) -> &mut Self {
        if IS_WIDE { self.i64_load(at(offset)) } else { self.i32_load(at(offset)) }
    }

    fn pointer_store(&mut self, offset: usize) -> &mut Self {
        if IS_WIDE { self.i64_store(at(offset)) } else { self.i32_store(at(offset)) }
    }

    fn advance(&mut self, index: Local, scale: usize) -> &mut Self {
        self.local_get(index).pointer_from_i32();
        match (scale, IS_WIDE) {
            (1, _) => self,
            (_, true) => self.i64_const(scale as i64).i64_mul(),
            (_, false) => self.i32_const(scale as i32).i32_mul(),
        }
        .pointer_add()
    }

    fn increase(&mut self, local: Local, by: usize) -> &mut Self {
        self.local_get(local).i32_const(by as i32).i32_add().local_set(local)
    }

    fn words(&mut self, words: [u32; 4]) -> &mut Self {
        self.v128_const(words.iter().rfold(0, |all, &word| all << 32 | i128::from(word)))
    }

    fn shuffle(&mut self, words: [u8; 4]) -> &mut Self {
        self.i8x16_shuffle(std::array::from_fn(|byte| words[byte / 4] * 4 + byte as u8 % 4))
    }

    fn call_server(&mut self) -> &mut Self {
        self.call(0)
    }
}
