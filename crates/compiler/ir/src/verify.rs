//! Checks that a program keeps the rules of the IR: indices in range and types that agree.

use crate::*;

type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(problem.into()) }
}

/// Describes the first broken rule. Such a program is the compiler's fault, never the user's.
pub fn verify(program: &Program) -> Result<(), String> {
    require(program.entry.index() < program.functions.len(), "the entry function does not exist")?;
    for global in &program.globals {
        verify_global(program, global).map_err(|problem| format!("in `{}`: {problem}", global.name))?;
    }
    for function in &program.functions {
        Verifier { program, function }
            .all()
            .map_err(|problem| format!("in `{}`: {problem}", function.name))?;
    }
    Ok(())
}

fn verify_global(program: &Program, global: &Global) -> Checked {
    require(global.bytes.len() as u64 <= global.size, "the initial value is too long")?;
    global.relocations.iter().try_for_each(|relocation| {
        require(relocation.offset + 8 <= global.size, "a relocation lies outside")?;
        verify_symbol(program, relocation.target)
    })
}

fn verify_symbol(program: &Program, symbol: Symbol) -> Checked {
    match symbol {
        Symbol::Global(id) => require(id.index() < program.globals.len(), "no such global"),
        Symbol::Function(id) => require(id.index() < program.functions.len(), "no such function"),
    }
}

struct Verifier<'a> {
    program: &'a Program,
    function: &'a Function,
}

impl Verifier<'_> {
    fn all(&self) -> Checked {
        let function = self.function;
        require(!function.blocks.is_empty(), "no blocks")?;
        let parameters = self.parameter_types(function)?;
        if let Some(kernel) = &function.kernel {
            require(kernel.parameters.len() == parameters.len(), "the kernel's parameters differ")?;
        }
        for (index, block) in function.blocks.iter().enumerate() {
            for instruction in &block.instructions {
                self.instruction(instruction)
                    .map_err(|problem| format!("b{index}: `{}`: {problem}", instruction.operation))?;
            }
            self.terminator(&block.terminator)
                .map_err(|problem| format!("b{index}: `{}`: {problem}", block.terminator))?;
        }
        Ok(())
    }

    fn parameter_types(&self, function: &Function) -> Checked<Vec<Type>> {
        let types =
            function.parameters.iter().map(|parameter| function.registers.get(parameter.index()).copied());
        types.collect::<Option<_>>().ok_or_else(|| "a parameter has no register".into())
    }

    fn ty(&self, operand: Operand) -> Checked<Type> {
        match operand {
            Operand::Register(register) => self
                .function
                .registers
                .get(register.index())
                .copied()
                .ok_or_else(|| "no such register".into()),
            Operand::Constant(ty, bits) => {
                require(eval::wrap(ty, bits) == bits, "a constant has bits beyond its type").map(|()| ty)
            }
        }
    }

    fn expect(&self, operand: Operand, expected: Type) -> Checked {
        let found = self.ty(operand)?;
        if found == expected { Ok(()) } else { Err(format!("{operand} is {found}, not {expected}")) }
    }

    fn expect_all(&self, operands: &[Operand], expected: &[Type]) -> Checked {
        require(operands.len() == expected.len(), "wrong number of operands")?;
        operands.iter().zip(expected).try_for_each(|(&operand, &ty)| self.expect(operand, ty))
    }

    fn instruction(&self, instruction: &Instruction) -> Checked {
        require(instruction.location.index() < self.program.locations.len(), "no such location")?;
        let result = instruction.result.map(|register| self.ty(Operand::Register(register))).transpose()?;
        let gives = self.operation(&instruction.operation, result)?;
        let unused_call = result.is_none() && matches!(instruction.operation, Operation::Call { .. });
        require(unused_call || gives == result, "the result has the wrong type")
    }

    /// The type that the operation gives.
    fn operation(&self, operation: &Operation, result: Option<Type>) -> Checked<Option<Type>> {
        use Type::{I32, I64};
        Ok(Some(match *operation {
            Operation::Move(value) => self.ty(value)?,
            Operation::Unary(operator, value) => self.unary(operator, value, result.ok_or("no result")?)?,
            Operation::Binary(operator, left, right) => {
                let ty = self.ty(left)?;
                self.expect(right, ty)?;
                require(!ty.is_float() || operator.serves_floats(), "not an operation on floats")?;
                if operator.is_comparison() { I32 } else { ty }
            }
            Operation::Select { condition, if_true, if_false } => {
                let ty = self.ty(if_true)?;
                self.expect_all(&[condition, if_false], &[I32, ty]).map(|()| ty)?
            }
            Operation::SlotAddress(slot) => {
                require(slot.index() < self.function.slots.len(), "no such slot").map(|()| I64)?
            }
            Operation::SymbolAddress(symbol) => verify_symbol(self.program, symbol).map(|()| I64)?,
            Operation::StackAllocate { bytes } => self.expect(bytes, I64).map(|()| I64)?,
            Operation::Load { ty, address, .. } => self.expect(address, I64).map(|()| ty.register_type())?,
            Operation::Store { ty, address, value, .. } => {
                return self.expect_all(&[address, value], &[I64, ty.register_type()]).map(|()| None);
            }
            Operation::CopyBytes { to, from, bytes } => {
                return self.expect_all(&[to, from, bytes], &[I64; 3]).map(|()| None);
            }
            Operation::FillBytes { to, byte, bytes } => {
                return self.expect_all(&[to, byte, bytes], &[I64, I32, I64]).map(|()| None);
            }
            Operation::Call { callee, ref arguments } => return self.call(callee, arguments, result),
        }))
    }

    fn unary(&self, operator: UnaryOp, value: Operand, result: Type) -> Checked<Type> {
        let ty = self.ty(value)?;
        match operator {
            UnaryOp::Negate => Ok(ty),
            UnaryOp::Not => require(!ty.is_float(), "not an operation on floats").map(|()| ty),
            UnaryOp::Narrow(_) => self.expect(value, Type::I32).map(|()| ty),
            UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned => Ok(result),
            UnaryOp::Reinterpret => require(ty.size() == result.size(), "sizes differ").map(|()| result),
        }
    }

    fn call(&self, callee: Callee, arguments: &[Operand], result: Option<Type>) -> Checked<Option<Type>> {
        let types = arguments.iter().map(|&argument| self.ty(argument)).collect::<Checked<Vec<_>>>()?;
        let uniform = |arity| {
            let ty = *types.first().ok_or("no arguments")?;
            self.expect_all(arguments, &vec![ty; arity]).map(|()| Some(ty))
        };
        match callee {
            Callee::Function(id) => {
                let function = self.program.functions.get(id.index()).ok_or("no such function")?;
                self.expect_all(arguments, &self.parameter_types(function)?).map(|()| function.result)
            }
            Callee::Pointer(pointer) => self.expect(pointer, Type::I64).map(|()| result),
            Callee::Extern(id) => {
                let external = self.program.externs.get(id.index()).ok_or("no such extern")?;
                self.expect_all(arguments, &external.parameters).map(|()| external.result)
            }
            Callee::Intrinsic(Intrinsic::Math(function)) => uniform(function.arity()),
            Callee::Intrinsic(Intrinsic::Bits(function)) => uniform(function.arity()),
            Callee::Intrinsic(Intrinsic::Index(_)) => {
                self.expect_all(arguments, &[]).map(|()| Some(Type::I32))
            }
            Callee::Intrinsic(_) => Ok(result),
        }
    }

    fn terminator(&self, terminator: &Terminator) -> Checked {
        let exists = |block: &BlockId| block.index() < self.function.blocks.len();
        require(terminator.successors().iter().all(exists), "no such block")?;
        match *terminator {
            Terminator::Branch { condition, .. } => self.expect(condition, Type::I32),
            Terminator::Switch { value, .. } => require(!self.ty(value)?.is_float(), "a switch on a float"),
            Terminator::Return(value) => {
                let ty = value.map(|value| self.ty(value)).transpose()?;
                require(ty == self.function.result, "not the function's result type")
            }
            Terminator::Jump(_) | Terminator::Unreachable => Ok(()),
        }
    }
}
