//! Writing the blocks and instructions of one IR function.

use ir::{BlockId, Operand, Operation, Register, Side, Terminator};

use super::cleanups::Cleanup;
use super::statements::Targets;
use super::{Blame, Job, Linker};
use crate::common::*;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Slot(ir::SlotId),
    Address(Operand),
}

pub(super) struct Builder<'a, 'b> {
    pub linker: &'a mut Linker<'b>,
    pub function: FunctionId,
    pub side: Side,
    pub blame: Blame,
    pub output: ir::Function,
    /// The blocks in the order in which they were started, which is the order of the source.
    order: Vec<BlockId>,
    /// Blocks that were never started, each with the one to go to instead.
    pub aliases: Vec<(BlockId, BlockId)>,
    /// `None` after a terminator, until the next block starts.
    pub current: Option<BlockId>,
    pub at: Pos,
    pub variables: FxHashMap<VariableId, Place>,
    pub bound: FxHashMap<BindingId, Operand>,
    pub this: Operand,
    pub variadic_arguments: Operand,
    /// Holds a scalar result, or the address at which to build a class.
    pub result: Option<Register>,
    pub body: Option<Rc<Body>>,
    pub exit: BlockId,
    pub targets: Targets,
    pub cleanups: Vec<Cleanup>,
    /// How many conditional expressions are open: a temporary made in one may never be made.
    pub conditional_depth: u32,
    pub in_cleanup: bool,
}

pub(super) fn long(value: u64) -> Operand {
    Operand::Constant(ir::Type::I64, value)
}

pub(super) fn int(value: u32) -> Operand {
    Operand::Constant(ir::Type::I32, value.into())
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn lower(linker: &'a mut Linker<'b>, job: &Job) -> ir::Function {
        let Function { at, ref body, .. } = linker.compiler[job.function];
        let body = body.clone();
        let name = linker.compiler.function_name(job.function);
        let output = ir::Function {
            name,
            side: job.side,
            parameters: Vec::new(),
            result: None,
            registers: Vec::new(),
            slots: Vec::new(),
            blocks: Vec::new(),
            kernel: None,
            location: linker.location(at),
        };
        let mut builder = Self {
            linker,
            function: job.function,
            side: job.side,
            blame: job.blame,
            output,
            order: Vec::new(),
            aliases: Vec::new(),
            current: None,
            at,
            variables: FxHashMap::default(),
            bound: FxHashMap::default(),
            this: long(0),
            variadic_arguments: long(0),
            result: None,
            body,
            exit: BlockId(0),
            targets: Targets::default(),
            cleanups: Vec::new(),
            conditional_depth: 0,
            in_cleanup: false,
        };
        builder.whole_function();
        builder.finish()
    }

    pub fn compiler(&self) -> &Compiler {
        self.linker.compiler
    }

    /// Runs one level of the walk over the tree. Past a limit, which is then reported, it does nothing.
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        const STEPS: u64 = 16;
        self.linker.compiler.descend(1, STEPS, self.at).ok()?;
        let result = work(self);
        self.linker.compiler.ascend(1);
        Some(result)
    }

    fn whole_function(&mut self) {
        let entry = self.new_block();
        self.exit = self.new_block();
        self.start(entry);
        self.receive_parameters();
        self.note_kernel();
        let first = self.new_block();
        self.start(first);
        match self.body.clone() {
            Some(body) => {
                self.statement(&body.statement);
                self.at = body.end;
            }
            None => self.forward_to_runtime(),
        }
        // One exit, and the last block, so that lanes which return early wait for the others.
        self.start(self.exit);
        let value = self.result.filter(|_| self.output.result.is_some()).map(Operand::Register);
        self.terminate(Terminator::Return(value));
    }

    fn parameter(&mut self, ty: ir::Type) -> Operand {
        let register = self.output.add_register(ty);
        self.output.parameters.push(register);
        Operand::Register(register)
    }

    fn receive_parameters(&mut self) {
        let Function { at, attributes, class, ref signature, .. } = self.compiler()[self.function];
        let signature = signature.clone();
        if self.compiler().is_class(signature.result) {
            self.parameter(ir::Type::I64);
            self.result = self.output.parameters.last().copied();
        } else if !signature.result.is_void() {
            let ty = self.compiler().register_type(signature.result);
            self.output.result = Some(ty);
            self.result = Some(self.register_starting_at_zero(ty));
        }
        if class.is_some() {
            self.this = self.parameter(ir::Type::I64);
        }
        let mut kernel = ir::Kernel {
            parameters: Vec::new(),
            max_threads: attributes.max_threads,
            registers: attributes.registers,
            is_restricted: attributes.global
                && (at..self.compiler().tokens[at + 1].closer)
                    .any(|at| self.compiler().word_at(at) == "__restrict__"),
        };
        for (index, &ty) in signature.parameters.iter().enumerate() {
            let memory = self.compiler().memory_type(ty);
            let layout = self.compiler().layout(ty);
            let value = self.parameter(self.compiler().register_type(ty));
            let aggregate =
                ir::KernelParameter::Aggregate { size: layout.size as u32, align: layout.align as u32 };
            kernel.parameters.push(memory.map_or(aggregate, ir::KernelParameter::Scalar));
            let Some(variable) = self.body.as_ref().map(|body| body.parameters[index]) else { continue };
            if memory.is_none() && !attributes.global {
                self.variables.insert(variable, Place::Address(value));
                continue;
            }
            let address = self.variable_address(variable);
            match memory {
                Some(ty) => self.effect(Operation::Store { ty, address, offset: 0, value, volatile: false }),
                None => {
                    self.effect(Operation::CopyBytes { to: address, from: value, bytes: long(layout.size) })
                }
            }
        }
        if signature.variadic {
            self.variadic_arguments = self.parameter(ir::Type::I64);
        }
        self.output.kernel = attributes.global.then_some(kernel);
        if let Some((variable, result)) =
            self.body.as_ref().and_then(|body| body.returned_variable).zip(self.result)
        {
            self.variables.insert(variable, Place::Address(Operand::Register(result)));
        }
    }

    fn location(&mut self) -> ir::LocationId {
        let id = self.linker.location(self.at);
        if let Some(native) = self.compiler()[self.function].attributes.native {
            let program = &mut self.linker.program;
            program.natives.insert(program.locations[id.index()], native);
        }
        id
    }

    /// Puts the blocks in the order of the source.
    fn finish(mut self) -> ir::Function {
        let mut position = vec![None; self.output.blocks.len()];
        for (index, block) in self.order.iter().enumerate() {
            position[block.index()] = Some(BlockId(index as u32));
        }
        let mut destination = position.clone();
        for (alias, block) in &self.aliases {
            destination[alias.index()] = position[block.index()];
        }
        let mut blocks: Vec<(BlockId, ir::Block)> = Vec::with_capacity(self.order.len());
        for (mut block, new) in self.output.blocks.drain(..).zip(&position) {
            block
                .terminator
                .for_each_successor_mut(|target| *target = destination[target.index()].unwrap_or_default());
            blocks.extend(new.map(|new| (new, block)));
        }
        blocks.sort_by_key(|block| block.0);
        self.output.blocks = blocks.into_iter().map(|block| block.1).collect();
        self.output
    }

    pub fn new_block(&mut self) -> BlockId {
        let block = ir::Block {
            instructions: Vec::new(),
            terminator: Terminator::Unreachable,
            location: self.output.location,
        };
        self.output.blocks.push(block);
        BlockId(self.output.blocks.len() as u32 - 1)
    }

    /// Goes on in `block`, falling into it from the current one.
    pub fn start(&mut self, block: BlockId) {
        self.jump(block);
        self.order.push(block);
        self.current = Some(block);
    }

    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(target));
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        if let Some(current) = self.current.take() {
            let location = self.location();
            let block = &mut self.output.blocks[current.index()];
            block.terminator = terminator;
            block.location = location;
        }
    }

    /// Ends the block with a branch to two new ones, and gives them.
    pub fn fork(&mut self, condition: Operand) -> (BlockId, BlockId) {
        let if_true = self.new_block();
        let if_false = self.new_block();
        self.terminate(Terminator::Branch { condition, if_true, if_false });
        (if_true, if_false)
    }

    pub fn emit(&mut self, result: Option<Register>, operation: Operation) {
        if self.current.is_none() {
            let unreachable = self.new_block();
            self.start(unreachable);
        }
        let location = self.location();
        self.output.blocks[self.current.unwrap_or_default().index()].instructions.push(ir::Instruction {
            result,
            operation,
            location,
        });
    }

    pub fn effect(&mut self, operation: Operation) {
        self.emit(None, operation);
    }

    pub fn compute(&mut self, ty: ir::Type, operation: Operation) -> Operand {
        let result = self.output.add_register(ty);
        self.emit(Some(result), operation);
        Operand::Register(result)
    }

    pub fn set(&mut self, register: Register, value: Operand) {
        self.emit(Some(register), Operation::Move(value));
    }

    /// A register that is zero on entry to the function.
    pub fn register_starting_at_zero(&mut self, ty: ir::Type) -> Register {
        let register = self.output.add_register(ty);
        let operation = Operation::Move(Operand::Constant(ty, 0));
        let location = self.output.location;
        self.output.blocks[0].instructions.push(ir::Instruction {
            result: Some(register),
            operation,
            location,
        });
        register
    }

    pub fn add(&mut self, address: Operand, bytes: i64) -> Operand {
        if bytes == 0 {
            address
        } else {
            self.compute(ir::Type::I64, Operation::Binary(BinaryOp::Add, address, long(bytes as u64)))
        }
    }

    fn new_slot(&mut self, name: String, size: u64, align: u64) -> ir::SlotId {
        self.output.slots.push(ir::Slot { name, size, align: align as u32 });
        ir::SlotId(self.output.slots.len() as u32 - 1)
    }

    pub fn temporary(&mut self, size: u64, align: u64) -> Operand {
        let slot = self.new_slot("a temporary".to_owned(), size, align);
        self.compute(ir::Type::I64, Operation::SlotAddress(slot))
    }

    pub fn variable_address(&mut self, id: VariableId) -> Operand {
        let Variable { name, ty, attributes, storage, .. } = self.compiler()[id];
        if storage.is_some() {
            let symbol = self.linker.variable(id, self.side, self.at, self.blame);
            return self.symbol_address(symbol);
        }
        let place = self.variables.get(&id).copied().unwrap_or_else(|| {
            let name = self.compiler().text(name).to_owned();
            let layout = self.compiler().layout(ty);
            let place = Place::Slot(self.new_slot(name, layout.size, layout.align.max(attributes.align)));
            self.variables.insert(id, place);
            place
        });
        match place {
            Place::Slot(slot) => self.compute(ir::Type::I64, Operation::SlotAddress(slot)),
            Place::Address(address) => address,
        }
    }

    pub fn symbol_address(&mut self, symbol: ir::Symbol) -> Operand {
        self.compute(ir::Type::I64, Operation::SymbolAddress(symbol))
    }

    pub fn report(&mut self, error: Error) {
        self.linker.report(error, self.blame);
    }
}
