//! Random programs whose every access is in bounds and whose every variable is initialized.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use streamlanes_ir::{BinaryOp::*, Operand::Constant, Type::*, *};

const OBJECT_BYTES: u64 = 16;
const FUNCTIONS: u32 = 3;
const HERE: LocationId = LocationId(0);

/// Each function takes an `I32` and an address, and gives an `I32`. The last is the entry.
pub fn program(rng: &mut TestRng) -> Program {
    let side = if rng.next_u32().is_multiple_of(2) { Side::Host } else { Side::Device };
    let global = |storage| Global {
        name: "g".into(),
        storage,
        size: OBJECT_BYTES,
        align: 8,
        bytes: vec![200, 1, 2, 3, 4, 250],
        relocations: Vec::new(),
        location: HERE,
    };
    Program {
        functions: (0..FUNCTIONS).map(|id| Generator::function(rng, id, side)).collect(),
        globals: vec![global(Storage::Host), global(Storage::ReadOnly)],
        externs: vec![Extern {
            name: "show".into(),
            parameters: vec![I32, I64],
            result: None,
            location: HERE,
        }],
        entry: FunctionId(FUNCTIONS - 1),
        files: vec![File { name: "main.cu".into(), built_in: false }],
        locations: vec![Location::default()],
        ..Program::default()
    }
}

struct Generator<'a> {
    rng: &'a mut TestRng,
    function: Function,
    id: u32,
    variables: Vec<Register>,
    /// Jumps that await a target further on.
    gotos: Vec<usize>,
}

impl Generator<'_> {
    fn function(rng: &mut TestRng, id: u32, side: Side) -> Function {
        let function = Function {
            name: format!("f{id}"),
            side,
            parameters: vec![Register(0), Register(1)],
            result: Some(I32),
            registers: vec![I32, I64],
            slots: vec![Slot { name: "s".into(), size: OBJECT_BYTES, align: 8 }; 3],
            blocks: Vec::new(),
            kernel: None,
            location: HERE,
        };
        let mut generator = Generator { rng, function, id, variables: vec![Register(0)], gotos: Vec::new() };
        generator.start_block();
        for slot in 0..3 {
            let to = generator.emit(Operation::SlotAddress(SlotId(slot)), I64);
            generator.effect(Operation::FillBytes {
                to,
                byte: Constant(I32, slot.into()),
                bytes: Constant(I64, OBJECT_BYTES),
            });
        }
        for ty in [I32, I32, I64, I64] {
            let value = generator.value(ty, 1);
            let variable = generator.emit(Operation::Move(value), ty);
            generator.variables.extend(variable.register());
        }
        generator.statements(3);
        let result = generator.value(I32, 2);
        generator.current().terminator = Terminator::Return(Some(result));
        generator.function
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.rng.next_u64() % bound
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }

    fn current(&mut self) -> &mut Block {
        self.function.blocks.last_mut().expect("there is an entry block")
    }

    /// The block falls through to the next unless it is given another terminator.
    fn start_block(&mut self) -> BlockId {
        let id = self.function.blocks.len() as u32;
        let terminator = Terminator::Jump(BlockId(id + 1));
        self.function.blocks.push(Block { instructions: Vec::new(), terminator, location: HERE });
        BlockId(id)
    }

    fn set(&mut self, result: Option<Register>, operation: Operation) {
        self.current().instructions.push(Instruction { result, operation, location: HERE });
    }

    fn effect(&mut self, operation: Operation) {
        self.set(None, operation);
    }

    fn emit(&mut self, operation: Operation, ty: Type) -> Operand {
        let result = self.function.add_register(ty);
        self.set(Some(result), operation);
        Operand::Register(result)
    }

    fn either(&mut self, condition: Operand, mut arm: impl FnMut(&mut Self)) {
        let if_true = self.start_block();
        arm(self);
        let if_false = self.start_block();
        arm(self);
        let join = self.start_block();
        self.function.blocks[if_true.index() - 1].terminator =
            Terminator::Branch { condition, if_true, if_false };
        self.function.blocks[if_false.index() - 1].terminator = Terminator::Jump(join);
    }

    fn address(&mut self, offset: u64) -> Operand {
        let slot = SlotId(self.below(3) as u32);
        let base = match self.below(12) {
            0 => self.emit(Operation::SymbolAddress(Symbol::Global(GlobalId(0))), I64),
            1 | 2 if self.id + 1 < FUNCTIONS => Operand::Register(Register(1)),
            3 => {
                let condition = self.value(I32, 0);
                let if_true = self.address(0);
                let if_false = self.address(0);
                self.emit(Operation::Select { condition, if_true, if_false }, I64)
            }
            _ => self.emit(Operation::SlotAddress(slot), I64),
        };
        self.emit(Operation::Binary(Add, base, Constant(I64, offset)), I64)
    }

    fn access(&mut self, ty: Type) -> (MemoryType, u64) {
        use MemoryType as M;
        let ty = if ty == I64 {
            M::I64
        } else {
            self.pick(&[M::I32, M::I32, M::I32, M::I8, M::U8, M::I16, M::U16])
        };
        (ty, self.below(OBJECT_BYTES / u64::from(ty.size())) * u64::from(ty.size()))
    }

    fn value(&mut self, ty: Type, depth: u32) -> Operand {
        let other = self.pick(&[I32, I64]);
        let operation = match self.below(if depth == 0 { 3 } else { 14 }) {
            0 => {
                return Constant(
                    ty,
                    eval::wrap(ty, self.pick(&[0, 0, 1, 1, 2, 7, 8, 255, 1 << 31, u64::MAX])),
                );
            }
            1 | 2 => {
                let mut fitting = self.variables.clone();
                fitting.retain(|variable| self.function.registers[variable.index()] == ty);
                return if fitting.is_empty() {
                    Constant(ty, 3)
                } else {
                    Operand::Register(self.pick(&fitting))
                };
            }
            3 | 4 => {
                let (ty, offset) = self.access(ty);
                let constants = Operation::SymbolAddress(Symbol::Global(GlobalId(1)));
                let address = if self.below(8) == 0 { self.emit(constants, I64) } else { self.address(0) };
                Operation::Load { ty, address, offset: offset as i64, volatile: false }
            }
            5 | 6 if ty == I32 => {
                let operator =
                    self.pick(&[Equal, NotEqual, Less, LessUnsigned, LessEqual, LessEqualUnsigned]);
                Operation::Binary(operator, self.value(other, depth - 1), self.value(other, depth - 1))
            }
            7 if ty == I32 => {
                let narrow = UnaryOp::Narrow(self.access(I32).0);
                Operation::Unary(
                    self.pick(&[narrow, narrow, UnaryOp::Not, UnaryOp::Negate]),
                    self.value(ty, depth - 1),
                )
            }
            8 => Operation::Unary(
                self.pick(&[UnaryOp::ConvertSigned, UnaryOp::ConvertUnsigned]),
                self.value(other, depth - 1),
            ),
            9 | 10 => {
                let condition = self.value(I32, depth - 1);
                let result = self.function.add_register(ty);
                self.either(condition, |generator| {
                    let value = generator.value(ty, depth - 1);
                    generator.set(Some(result), Operation::Move(value));
                });
                return Operand::Register(result);
            }
            11 => {
                let operator = self.pick(&[Divide, DivideUnsigned, Remainder, RemainderUnsigned]);
                Operation::Binary(operator, self.value(ty, depth - 1), Constant(ty, self.pick(&[1, 3, 8])))
            }
            _ => {
                let operators =
                    [Add, Add, Subtract, Multiply, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned];
                Operation::Binary(self.pick(&operators), self.value(ty, depth - 1), self.value(ty, depth - 1))
            }
        };
        self.emit(operation, ty)
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.below(3) + u64::from(depth) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: u32) {
        let variable = self.pick(&self.variables.clone());
        let ty = self.function.registers[variable.index()];
        match self.below(if depth == 0 { 10 } else { 15 }) {
            0..=2 => {
                let value = self.value(ty, 2);
                self.set(Some(variable), Operation::Move(value));
            }
            3 | 4 => {
                let value = self.value(ty, 2);
                let (ty, offset) = self.access(ty);
                let address = self.address(offset);
                self.effect(Operation::Store { ty, address, offset: 0, value, volatile: false });
            }
            5 => {
                let bytes = self.pick(&[4, 8, 12, 16]);
                let offsets = [(); 2].map(|()| self.below((OBJECT_BYTES - bytes) / 4 + 1) * 4);
                let [to, from] = offsets.map(|offset| self.address(offset));
                self.effect(Operation::CopyBytes { to, from, bytes: Constant(I64, bytes) });
            }
            6 if self.id > 0 => {
                let id = FunctionId(self.below(self.id.into()) as u32);
                let pointer = self.emit(Operation::SymbolAddress(Symbol::Function(id)), I64);
                let callee = self.pick(&[Callee::Function(id), Callee::Pointer(pointer)]);
                let arguments = vec![self.value(I32, 1), self.address(0)];
                self.set(Some(Register(0)), Operation::Call { callee, arguments });
            }
            6 | 7 => {
                let arguments = vec![self.value(I32, 1), self.value(I64, 1)];
                self.effect(Operation::Call { callee: Callee::Extern(ExternId(0)), arguments });
            }
            8 => {
                let value = self.value(I32, 1);
                let default = self.start_block();
                self.function.blocks[default.index() - 1].terminator =
                    Terminator::Switch { value, cases: Vec::new(), default };
                self.gotos.push(default.index() - 1);
            }
            9 => {
                let label = self.start_block();
                for source in std::mem::take(&mut self.gotos) {
                    if let Terminator::Switch { cases, .. } = &mut self.function.blocks[source].terminator {
                        cases.push((1, label));
                    }
                }
            }
            10..=12 => {
                let condition = self.value(I32, 2);
                self.either(condition, |generator| generator.statements(depth - 1));
            }
            _ => self.counted_loop(depth - 1),
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let counter = self.function.add_register(I32);
        // A jump into the body must find the counter set too.
        let reset = Instruction {
            result: Some(counter),
            operation: Operation::Move(Constant(I32, 0)),
            location: HERE,
        };
        self.function.blocks[0].instructions.insert(0, reset.clone());
        self.current().instructions.push(reset);
        let header = self.start_block();
        let limit = self.value(I32, 0);
        let limit = self.emit(Operation::Binary(And, limit, Constant(I32, 3)), I32);
        let condition = self.emit(Operation::Binary(Less, Operand::Register(counter), limit), I32);
        let if_true = self.start_block();
        self.set(
            Some(Register(0)),
            Operation::Binary(Add, Operand::Register(Register(0)), Operand::Register(counter)),
        );
        self.statements(depth);
        self.set(Some(counter), Operation::Binary(Add, Operand::Register(counter), Constant(I32, 1)));
        self.current().terminator = Terminator::Jump(header);
        let if_false = self.start_block();
        self.function.blocks[header.index()].terminator = Terminator::Branch { condition, if_true, if_false };
    }
}
