//! Turns the compiler's marks into code that tells a debugger of each line.
//!
//! This is done before optimizing, and scalars are shown by value. So they still live in registers, loops stay
//! quick, and the same products are fused into sums.

use super::programs::Twins;
use crate::api::stepping::{CLOCK, STOP};
use streamlanes_ir::*;

/// The layout of the stepped program's last global: the count of the lines run, and then a record for each line.
pub(super) const COUNT_BYTES: u64 = 8;
/// The count from which on the line stops, and the count at which it last ran.
pub(super) const RECORD_BYTES: u64 = 16;
pub(super) const LAST_RUN: u64 = 8;

const STEP: Callee = Callee::Intrinsic(Intrinsic::Effect(Effect::Step));
const SHOW: Callee = Callee::Intrinsic(Intrinsic::Effect(Effect::Show));

fn marked_line(instruction: &Instruction) -> Option<usize> {
    let Operation::Call { callee: STEP, arguments } = &instruction.operation else { return None };
    Some(arguments.first()?.constant()? as usize)
}

pub(super) fn remove_marks(function: &mut Function) {
    for block in &mut function.blocks {
        block.instructions.retain(|instruction| marked_line(instruction).is_none());
    }
}

/// How a variable in a slot is read, if its value is shown and not its address.
pub(super) fn shown_as(variable: &Variable, info: &DebugInfo) -> Option<MemoryType> {
    let DataType { kind, size, .. } = &info.types[variable.ty];
    let is_signed = matches!(kind, DataKind::Signed | DataKind::Character);
    Some(match (kind, size) {
        _ if !matches!(variable.home, VariableHome::Slot(_)) => return None,
        (DataKind::Float, 4) => MemoryType::F32,
        (DataKind::Float, 8) => MemoryType::F64,
        (DataKind::Float | DataKind::BrainFloat | DataKind::Opaque, _) => return None,
        (DataKind::Array(..) | DataKind::Record(_) | DataKind::Sequence { .. }, _) => return None,
        (_, 1) if is_signed => MemoryType::I8,
        (_, 1) => MemoryType::U8,
        (_, 2) if is_signed => MemoryType::I16,
        (_, 2) => MemoryType::U16,
        (_, 4) => MemoryType::I32,
        _ => MemoryType::I64,
    })
}

/// Writes instructions in place of a mark.
struct Writer<'a> {
    function: &'a mut Function,
    output: Vec<Instruction>,
    location: LocationId,
}

impl Writer<'_> {
    fn emit(&mut self, result: Option<Register>, operation: Operation) {
        self.output.push(Instruction { result, operation, location: self.location });
    }

    fn compute(&mut self, ty: Type, operation: Operation) -> Operand {
        let result = self.function.add_register(ty);
        self.emit(Some(result), operation);
        Operand::Register(result)
    }

    fn load(&mut self, ty: MemoryType, address: Operand, offset: u64) -> Operand {
        self.compute(
            ty.register_type(),
            Operation::Load { ty, address, offset: offset as i64, volatile: false },
        )
    }

    fn store(&mut self, address: Operand, offset: u64, value: Operand) {
        let ty = MemoryType::I64;
        let offset = offset as i64;
        self.emit(None, Operation::Store { ty, address, offset, value, volatile: false });
    }

    /// One value for each variable of the line that belongs to the call.
    fn shown(&mut self, line: usize, info: &DebugInfo) -> Vec<Operand> {
        let show = |variable: &Variable| match variable.home {
            VariableHome::Slot(slot) => {
                let address = self.compute(Type::I64, Operation::SlotAddress(slot));
                Some(shown_as(variable, info).map_or(address, |ty| self.load(ty, address, 0)))
            }
            VariableHome::Address(value) | VariableHome::This(value) => Some(value),
            VariableHome::Global(_) | VariableHome::Constant(_) | VariableHome::Nowhere => None,
        };
        info.lines[line].variables.iter().map(|&number| &info.variables[number]).filter_map(show).collect()
    }

    fn end_block(&mut self, terminator: Terminator) {
        let instructions = std::mem::take(&mut self.output);
        let location = self.location;
        self.function.blocks.push(Block { instructions, terminator, location });
    }
}

fn long(value: u64) -> Operand {
    Operand::Constant(Type::I64, value)
}

fn add_global(program: &mut Program, storage: Storage, size: u64, relocations: Vec<Relocation>) -> Symbol {
    let name = String::new();
    let bytes = Vec::new();
    let location = LocationId::default();
    program.globals.push(Global { name, storage, size, align: 8, bytes, relocations, location });
    Symbol::Global(GlobalId(program.globals.len() as u32 - 1))
}

/// Has host code count its lines, and call [`STOP`] with the line, its count, the count to go back to, and
/// what is shown. Readings of the clock become calls of [`CLOCK`].
pub(super) fn host(program: &mut Program, info: &DebugInfo) {
    let state =
        add_global(program, Storage::Host, COUNT_BYTES + RECORD_BYTES * info.lines.len() as u64, Vec::new());
    let [stop, clock] = [(STOP, None), (CLOCK, Some(Type::I64))].map(|(name, result)| {
        let location = LocationId::default();
        program.externs.push(Extern { name: name.into(), parameters: Vec::new(), result, location });
        Callee::Extern(ExternId(program.externs.len() as u32 - 1))
    });
    for function in &mut program.functions {
        if function.side == Side::Device {
            remove_marks(function);
            continue;
        }
        for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            if let Operation::Call {
                callee: callee @ Callee::Intrinsic(Intrinsic::Effect(Effect::Clock)),
                ..
            } = &mut instruction.operation
            {
                *callee = clock;
            }
        }
        if function.blocks.iter().flat_map(|block| &block.instructions).any(|it| marked_line(it).is_some()) {
            count_lines(function, info, state, stop);
        }
    }
}

fn count_lines(function: &mut Function, info: &DebugInfo, state: Symbol, stop: Callee) {
    let blocks = std::mem::take(&mut function.blocks);
    // A mark cuts its block in two, and puts a third between.
    let parts = |block: &Block| 1 + 2 * block.instructions.iter().filter_map(marked_line).count() as u32;
    let starts = blocks.iter().scan(0, |next, block| Some(std::mem::replace(next, *next + parts(block))));
    let starts: Vec<_> = starts.map(BlockId).collect();
    let previous = function.add_register(Type::I64);
    let mut writer = Writer { location: function.location, function, output: Vec::new() };
    let state = writer.compute(Type::I64, Operation::SymbolAddress(state));
    let on_entry = writer.load(MemoryType::I64, state, 0);
    writer.emit(Some(previous), Operation::Move(on_entry));
    for Block { instructions, mut terminator, location } in blocks {
        for instruction in instructions {
            let Some(line) = marked_line(&instruction) else {
                writer.output.push(instruction);
                continue;
            };
            writer.location = instruction.location;
            let record = COUNT_BYTES + RECORD_BYTES * line as u64;
            let count = writer.load(MemoryType::I64, state, 0);
            let count = writer.compute(Type::I64, Operation::Binary(BinaryOp::Add, count, long(1)));
            writer.store(state, 0, count);
            let first_stop = writer.load(MemoryType::I64, state, record);
            let condition =
                writer.compute(Type::I32, Operation::Binary(BinaryOp::LessUnsigned, count, first_stop));
            let [stops, goes_on] = [1, 2].map(|later| BlockId(writer.function.blocks.len() as u32 + later));
            writer.end_block(Terminator::Branch { condition, if_true: goes_on, if_false: stops });

            let mut arguments = vec![long(line as u64), count, Operand::Register(previous)];
            arguments.extend(writer.shown(line, info));
            writer.emit(None, Operation::Call { callee: stop, arguments });
            writer.end_block(Terminator::Jump(goes_on));

            writer.store(state, record + LAST_RUN, count);
            if !info.lines[line].is_repeat {
                writer.emit(Some(previous), Operation::Move(count));
            }
        }
        terminator.for_each_successor_mut(|target| *target = starts[target.index()]);
        writer.location = location;
        writer.end_block(terminator);
    }
}

/// Adds a twin of each function. Those of device functions that have an address are listed in a last global,
/// which keeps them through optimizing.
pub(super) fn add_twins(program: &mut Program, info: &DebugInfo) {
    let twin = {
        let count = program.functions.len() as u32;
        move |id: FunctionId| FunctionId(id.0 + count)
    };
    let mut twins = program.functions.clone();
    program.functions.iter_mut().for_each(remove_marks);
    twins
        .iter_mut()
        .filter(|function| function.side == Side::Device)
        .for_each(|it| show_lines(it, info, twin));

    let instructions =
        program.functions.iter().flat_map(|it| &it.blocks).flat_map(|block| &block.instructions);
    let in_code = instructions.filter_map(|instruction| match instruction.operation {
        Operation::SymbolAddress(symbol) => Some(symbol),
        _ => None,
    });
    let in_data = program.globals.iter().flat_map(|global| &global.relocations).map(|it| it.target);
    let pairs = in_code.chain(in_data).filter_map(|symbol| match symbol {
        Symbol::Function(id) if program.functions[id.index()].side == Side::Device => Some([id, twin(id)]),
        _ => None,
    });
    let list =
        pairs.flatten().map(|id| Relocation { offset: 0, target: Symbol::Function(id), addend: 0 }).collect();
    add_global(program, Storage::ReadOnly, 8, list);
    program.functions.extend(twins);
}

/// Removes that list from the optimized program, whose addresses are then those of the ordinary one.
pub(super) fn take_twins(program: &mut Program) -> Twins {
    let list = program.globals.pop().map(|global| global.relocations).unwrap_or_default();
    let pair = |pair: &[Relocation; 2]| match pair.map(|relocation| relocation.target) {
        [Symbol::Function(function), Symbol::Function(twin)] => Some((function, twin)),
        _ => None,
    };
    list.as_chunks().0.iter().filter_map(pair).collect()
}

fn show_lines(function: &mut Function, info: &DebugInfo, twin: impl Fn(FunctionId) -> FunctionId) {
    let blocks = std::mem::take(&mut function.blocks);
    let mut writer = Writer { location: function.location, function, output: Vec::new() };
    for Block { instructions, terminator, location } in blocks {
        for mut instruction in instructions {
            writer.location = instruction.location;
            for value in marked_line(&instruction).map(|line| writer.shown(line, info)).unwrap_or_default() {
                writer.emit(None, Operation::Call { callee: SHOW, arguments: vec![value] });
            }
            if let Operation::Call { callee: Callee::Function(id), .. } = &mut instruction.operation {
                *id = twin(*id);
            }
            writer.output.push(instruction);
        }
        writer.location = location;
        writer.end_block(terminator);
    }
}
