//! Turns a function of the IR into [`Code`].

use rustc_hash::FxHashMap;
use streamlanes_ir::{self as ir, Atomic, BinaryOp, Callee, Intrinsic, LocationId, MemoryType, Operand};
use streamlanes_ir::{Operation, Side, Symbol, Terminator, Type, UnaryOp};

use super::{Addressing, Code, Exit, FRAME, Kind, Op, Pure, Register, Segment, Target, ZERO};
use super::{addressing, cost, loops, registers};
use crate::Executable;

/// The types of [`ZERO`], [`FRAME`] and [`super::SCRATCH`].
pub(super) const FIXED: [Type; 4] = [Type::I64, Type::I64, Type::I32, Type::I64];

/// A function on its way to being [`Code`], before its registers are packed.
pub(super) struct Draft {
    pub segments: Vec<Segment>,
    pub types: Vec<Type>,
    /// For each register, its value if it is a constant.
    pub constants: Vec<Option<u64>>,
    pub parameters: Vec<Register>,
}

struct Lowering<'a> {
    executable: &'a Executable,
    function: &'a ir::Function,
    draft: Draft,
    known: FxHashMap<(Type, u64), Register>,
    slot_offsets: Vec<u64>,
    ops: Vec<Op>,
}

pub(crate) fn lower(executable: &Executable, function: &ir::Function) -> Code {
    let types: Vec<Type> = FIXED.iter().chain(&function.registers).copied().collect();
    let mut constants = vec![None; types.len()];
    constants[ZERO] = Some(0);
    let parameters = function.parameters.iter().map(|&parameter| renumber(parameter)).collect();
    let mut frame_bytes = 0_u64;
    let mut frame_align = 16;
    let mut slot_offsets = Vec::new();
    for slot in &function.slots {
        let align = u64::from(slot.align).max(4);
        slot_offsets.push(frame_bytes.next_multiple_of(align));
        frame_bytes = frame_bytes.next_multiple_of(align).saturating_add(slot.size).min(1 << 40);
        frame_align = frame_align.max(align);
    }
    let slots = slot_offsets
        .iter()
        .zip(&function.slots)
        .map(|(&at, slot)| at..at.saturating_add(slot.size))
        .collect();
    let draft = Draft { segments: Vec::new(), types, constants, parameters };
    let mut lowering =
        Lowering { executable, function, draft, known: FxHashMap::default(), slot_offsets, ops: Vec::new() };
    lowering.lower_blocks();

    let mut draft = lowering.draft;
    addressing::fold(&mut draft);
    registers::remove_unused(&mut draft);
    let mut loops = loops::find(&mut draft, executable, function.side);
    let plan = cost::assign(&mut draft, &loops, executable, function);
    let (presets, wide, first_temporary) = registers::pack(&mut draft, &mut loops);
    if function.side == Side::Device {
        registers::find_live(&mut draft.segments, wide.len());
    }
    Code {
        segments: draft.segments,
        loops,
        plan,
        presets,
        wide,
        first_temporary,
        parameters: draft.parameters,
        frame_bytes,
        frame_align,
        slots,
    }
}

fn renumber(register: ir::Register) -> Register {
    register.index() + FIXED.len()
}

impl Draft {
    pub fn add_register(&mut self, ty: Type, constant: Option<u64>) -> Register {
        self.types.push(ty);
        self.constants.push(constant);
        self.types.len() - 1
    }
}

impl Lowering<'_> {
    fn lower_blocks(&mut self) {
        let mut firsts = Vec::new();
        let mut lasts = Vec::new();
        for block in &self.function.blocks {
            firsts.push(self.draft.segments.len());
            block.instructions.iter().for_each(|instruction| self.lower_instruction(instruction));
            lasts.push(self.draft.segments.len());
            self.end_segment(Exit::Unreachable, block.location);
        }
        for (block, last) in self.function.blocks.iter().zip(lasts) {
            self.draft.segments[last].exit = self.lower_terminator(&block.terminator, &firsts);
        }
    }

    fn lower_terminator(&mut self, terminator: &Terminator, firsts: &[usize]) -> Exit {
        let first = |block: &ir::BlockId| firsts[block.index()];
        match terminator {
            Terminator::Jump(target) => Exit::Jump(first(target)),
            Terminator::Branch { condition, if_true, if_false } => Exit::Branch {
                condition: self.read(*condition),
                if_true: first(if_true),
                if_false: first(if_false),
            },
            Terminator::Switch { value, cases, default } => {
                let mut cases: Vec<_> = cases.iter().map(|(value, target)| (*value, first(target))).collect();
                cases.sort_unstable();
                Exit::Switch { value: self.read(*value), cases, default: first(default) }
            }
            Terminator::Return(value) => Exit::Return(value.map_or(ZERO, |value| self.read(value))),
            Terminator::Unreachable => Exit::Unreachable,
        }
    }

    fn lower_instruction(&mut self, instruction: &ir::Instruction) {
        let result = instruction.result.map_or(ZERO, renumber);
        let location = instruction.location;
        let mut arguments = Vec::new();
        instruction.operation.for_each_operand(|&operand| arguments.push(self.read(operand)));
        let ty = arguments.first().map_or(Type::I32, |&first| self.draft.types[first]);
        let access = |ty: MemoryType, offset: i64, volatile| Addressing {
            volatile,
            offset: offset as u64,
            ..Addressing::plain(ty.size() as u8)
        };
        let kind = match instruction.operation {
            Operation::Move(_) | Operation::Unary(UnaryOp::Reinterpret, _) => Kind::Pure(Pure::Move),
            Operation::Unary(operator, _) => Kind::Pure(Pure::Unary(operator, ty, self.draft.types[result])),
            Operation::Binary(operator, ..) => Kind::Pure(Pure::Binary(operator, ty)),
            Operation::Select { .. } => Kind::Pure(Pure::Select),
            Operation::SlotAddress(slot) => {
                arguments = vec![FRAME, self.constant(Type::I64, self.slot_offsets[slot.index()])];
                Kind::Pure(Pure::Binary(BinaryOp::Add, Type::I64))
            }
            Operation::SymbolAddress(Symbol::Global(id))
                if self.executable.has_copies(id, self.function.side) =>
            {
                Kind::Global(id)
            }
            Operation::SymbolAddress(symbol) => {
                arguments.push(self.constant(Type::I64, self.executable.symbol_address(symbol, 0)));
                Kind::Pure(Pure::Move)
            }
            Operation::StackAllocate { .. } => Kind::StackAllocate,
            Operation::Load { ty, offset, volatile, .. } => {
                let result =
                    if result == ZERO { self.draft.add_register(ty.register_type(), None) } else { result };
                self.push(Kind::Load(access(ty, offset, volatile)), result, &arguments, location);
                if matches!(ty, MemoryType::I8 | MemoryType::I16) {
                    let extend = Pure::Unary(UnaryOp::Narrow(ty), Type::I32, Type::I32);
                    self.push(Kind::Pure(extend), result, &[result], location);
                }
                return;
            }
            Operation::Store { ty, offset, volatile, .. } => {
                arguments.insert(1, ZERO);
                Kind::Store(access(ty, offset, volatile))
            }
            Operation::CopyBytes { .. } => Kind::Copy,
            Operation::FillBytes { .. } => Kind::Fill,
            Operation::Call { callee, .. } => {
                let target = match callee {
                    Callee::Function(id) => Target::Function(id),
                    Callee::Extern(id) => Target::Extern(id),
                    Callee::Pointer(_) => Target::Pointer(arguments.remove(0)),
                    Callee::Intrinsic(intrinsic) => {
                        let kind = self.intrinsic(intrinsic, ty, &mut arguments);
                        return self.push(kind, result, &arguments, location);
                    }
                };
                return self.end_segment(Exit::Call { target, arguments, result }, location);
            }
        };
        self.push(kind, result, &arguments, location);
    }

    fn intrinsic(&self, intrinsic: Intrinsic, ty: Type, arguments: &mut Vec<Register>) -> Kind {
        match intrinsic {
            Intrinsic::Math(function) => Kind::Pure(Pure::Math(function, ty)),
            Intrinsic::Bits(function) => Kind::Pure(Pure::Bits(function, ty)),
            Intrinsic::Index(index) => Kind::Index(index),
            Intrinsic::Atomic(operation) => {
                if operation == Atomic::CompareAndSwap && arguments.len() == 3 {
                    arguments.swap(1, 2);
                }
                let ty = arguments.get(1).map_or(ty, |&value| self.draft.types[value]);
                arguments.insert(arguments.len().min(1), ZERO);
                Kind::Atomic(
                    operation,
                    ty,
                    Addressing { volatile: true, ..Addressing::plain(ty.size() as u8) },
                )
            }
            Intrinsic::Collective(collective) => Kind::Collective(collective),
            Intrinsic::Effect(effect) => Kind::Effect(effect),
        }
    }

    fn push(&mut self, kind: Kind, result: Register, arguments: &[Register], location: LocationId) {
        if result == ZERO && matches!(kind, Kind::Pure(_) | Kind::Index(_) | Kind::Global(_)) {
            return;
        }
        let arguments = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(ZERO));
        let op = Op { kind, result, arguments, location };
        // Time advances at the ends of segments, so reading the clock starts one too. So does a
        // print, before which a warp's turn may end.
        let starts = matches!(kind, Kind::Effect(ir::Effect::Clock | ir::Effect::Printf));
        if !self.ops.is_empty() && (op.is_ordered() || starts) {
            self.cut_for_device(location);
        }
        self.ops.push(op);
        if matches!(kind, Kind::Collective(_)) {
            self.cut_for_device(location);
        }
    }

    fn cut_for_device(&mut self, location: LocationId) {
        if self.function.side == Side::Device {
            self.end_segment(Exit::Jump(self.draft.segments.len() + 1), location);
        }
    }

    fn end_segment(&mut self, exit: Exit, location: LocationId) {
        let ops = std::mem::take(&mut self.ops);
        let (cost, live) = Default::default();
        let segment = Segment { ops, exit, location, cost, heads: None, live };
        self.draft.segments.push(segment);
    }

    fn read(&mut self, operand: Operand) -> Register {
        match operand {
            Operand::Register(register) => renumber(register),
            Operand::Constant(ty, bits) => self.constant(ty, bits),
        }
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Register {
        *self.known.entry((ty, bits)).or_insert_with(|| self.draft.add_register(ty, Some(bits)))
    }
}
