//! Host code flattened for the scalar interpreter: each common operation has an opcode of its own.

use streamlanes_ir::{BinaryOp, Type, UnaryOp};

use crate::code::{Code, Exit, Kind, Op, Pure, Register, ZERO};

/// Calls the given macro with the operations that have an opcode of their own.
macro_rules! with_quick_operations {
    ($then:ident) => {
        $then! {
            unary {
                ExtendSigned = (ConvertSigned, I32, I64), ExtendUnsigned = (ConvertUnsigned, I32, I64),
                Truncate = (ConvertSigned, I64, I32), TruncateUnsigned = (ConvertUnsigned, I64, I32),
                IntToFloat = (ConvertSigned, I32, F32), IntToDouble = (ConvertSigned, I32, F64),
                FloatToDouble = (ConvertSigned, F32, F64), DoubleToFloat = (ConvertSigned, F64, F32),
                FloatToInt = (ConvertSigned, F32, I32), DoubleToInt = (ConvertSigned, F64, I32),
            }
            binary {
                AddI32 = (Add, I32), AddI64 = (Add, I64), AddF32 = (Add, F32), AddF64 = (Add, F64),
                SubtractI32 = (Subtract, I32), SubtractI64 = (Subtract, I64),
                SubtractF32 = (Subtract, F32), SubtractF64 = (Subtract, F64),
                MultiplyI32 = (Multiply, I32), MultiplyI64 = (Multiply, I64),
                MultiplyF32 = (Multiply, F32), MultiplyF64 = (Multiply, F64),
                DivideI32 = (Divide, I32), DivideF32 = (Divide, F32), DivideF64 = (Divide, F64),
                RemainderI32 = (Remainder, I32), RemainderU32 = (RemainderUnsigned, I32),
                RemainderU64 = (RemainderUnsigned, I64),
                AndI32 = (And, I32), AndI64 = (And, I64), OrI32 = (Or, I32), OrI64 = (Or, I64),
                XorI32 = (Xor, I32), XorI64 = (Xor, I64),
                ShiftLeftI32 = (ShiftLeft, I32), ShiftLeftI64 = (ShiftLeft, I64),
                ShiftRightI32 = (ShiftRight, I32), ShiftRightI64 = (ShiftRight, I64),
                ShiftRightU32 = (ShiftRightUnsigned, I32), ShiftRightU64 = (ShiftRightUnsigned, I64),
                EqualI32 = (Equal, I32), NotEqualI32 = (NotEqual, I32), LessI32 = (Less, I32),
                LessF32 = (Less, F32), LessF64 = (Less, F64),
                LessEqualF32 = (LessEqual, F32), LessEqualF64 = (LessEqual, F64),
            }
            jump {
                IfEqual32 = (Equal, I32), IfEqual64 = (Equal, I64),
                IfNotEqual32 = (NotEqual, I32), IfNotEqual64 = (NotEqual, I64),
                IfLessI32 = (Less, I32), IfLessI64 = (Less, I64),
                IfLessU32 = (LessUnsigned, I32), IfLessU64 = (LessUnsigned, I64),
                IfLessEqualI32 = (LessEqual, I32), IfLessEqualI64 = (LessEqual, I64),
                IfLessEqualU32 = (LessEqualUnsigned, I32), IfLessEqualU64 = (LessEqualUnsigned, I64),
            }
        }
    };
}
pub(super) use with_quick_operations;

macro_rules! define_opcodes {
    (
        unary { $($unary:ident = ($unary_operator:ident, $from:ident, $to:ident)),* $(,)? }
        binary { $($binary:ident = ($binary_operator:ident, $binary_type:ident)),* $(,)? }
        jump { $($jump:ident = ($jump_operator:ident, $jump_type:ident)),* $(,)? }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Opcode {
            $($unary,)* $($binary,)* $($jump,)*
            Move, Select, Load1, Load2, Load4, Load8, Store1, Store2, Store4, Store8, Jump,
            /// Any other pure operation: the one of that number in [`QuickCode::pures`].
            Pure,
            /// Whatever [`QuickCode::origins`] names, done by the general interpreter.
            General,
        }

        fn pure_opcode(pure: Pure) -> Opcode {
            match pure {
                $(Pure::Unary(UnaryOp::$unary_operator, Type::$from, Type::$to) => Opcode::$unary,)*
                $(Pure::Binary(BinaryOp::$binary_operator, Type::$binary_type) => Opcode::$binary,)*
                Pure::Move => Opcode::Move,
                Pure::Select => Opcode::Select,
                _ => Opcode::Pure,
            }
        }

        fn jump_opcode(operator: BinaryOp, ty: Type) -> Option<Opcode> {
            match (operator, ty) {
                $((BinaryOp::$jump_operator, Type::$jump_type) => Some(Opcode::$jump),)*
                _ => None,
            }
        }
    };
}
with_quick_operations!(define_opcodes);

#[derive(Clone, Copy, Debug)]
pub(super) struct Quick {
    pub opcode: Opcode,
    /// Whether an access extends its index with the sign.
    pub signed: bool,
    /// The result; a store's value; or the counter of the loop that a jump repeats, if any.
    pub result: u16,
    pub a: u16,
    pub b: u16,
    /// A third operand, the scale of an access, or the ticks of the segment that a jump ends.
    pub c: u32,
    /// The offset of an access, the target of a jump, or the number of a pure operation.
    pub d: u32,
}

pub(crate) struct QuickCode {
    pub(super) ops: Vec<Quick>,
    /// For each operation, its segment and its place in that. The place after the last is the exit.
    pub(super) origins: Vec<(u32, u32)>,
    /// For each segment, its first operation.
    pub(super) starts: Vec<usize>,
    pub(super) pures: Vec<Pure>,
}

const GENERAL: Quick = Quick { opcode: Opcode::General, signed: false, result: 0, a: 0, b: 0, c: 0, d: 0 };

impl QuickCode {
    pub fn new(code: &Code) -> Self {
        let mut quick = Self { ops: Vec::new(), origins: Vec::new(), starts: Vec::new(), pures: Vec::new() };
        let mut jumps = Vec::new();
        for (at, segment) in code.segments.iter().enumerate() {
            quick.starts.push(quick.ops.len());
            let (exits, fused) = exits(code, at).unwrap_or((vec![GENERAL], false));
            for (place, op) in segment.ops[..segment.ops.len() - usize::from(fused)].iter().enumerate() {
                let op = quick.quicken(op).unwrap_or(GENERAL);
                quick.ops.push(op);
                quick.origins.push((at as u32, place as u32));
            }
            for exit in exits {
                jumps.extend((exit.opcode != Opcode::General).then_some(quick.ops.len()));
                quick.ops.push(exit);
                quick.origins.push((at as u32, segment.ops.len() as u32));
            }
        }
        for jump in jumps {
            quick.ops[jump].d = quick.starts[quick.ops[jump].d as usize] as u32;
        }
        quick
    }

    fn quicken(&mut self, op: &Op) -> Option<Quick> {
        let ([a, b, c], result) = (op.inputs().map(narrow), narrow(op.result));
        let base = Quick { a: a?, b: b?, ..GENERAL };
        let (opcodes, result, addressing) = match op.kind {
            Kind::Pure(pure) => {
                self.pures.push(pure);
                let (c, d) = (c?.into(), self.pures.len() as u32 - 1);
                return Some(Quick { opcode: pure_opcode(pure), result: result?, c, d, ..base });
            }
            Kind::Load(it) => ([Opcode::Load1, Opcode::Load2, Opcode::Load4, Opcode::Load8], result?, it),
            Kind::Store(it) => ([Opcode::Store1, Opcode::Store2, Opcode::Store4, Opcode::Store8], c?, it),
            _ => return None,
        };
        let (opcode, d) =
            (opcodes[addressing.size.ilog2() as usize], i32::try_from(addressing.offset as i64).ok()?);
        Some(Quick { opcode, signed: addressing.signed, result, c: addressing.scale, d: d as u32, ..base })
    }
}

fn narrow(register: Register) -> Option<u16> {
    register.try_into().ok()
}

/// The jumps that end a segment, to segment numbers, and whether they include its last operation.
fn exits(code: &Code, at: usize) -> Option<(Vec<Quick>, bool)> {
    let segment = &code.segments[at];
    let jump = |opcode, target: usize, ticks| {
        let repeated = code.segments[target].heads.filter(|_| target <= at);
        let result = narrow(repeated.map_or(ZERO, |index| code.loops[index].counter))?;
        Some(Quick { opcode, result, c: ticks, d: target as u32, ..GENERAL })
    };
    let (condition, if_true, if_false) = match segment.exit {
        Exit::Jump(target) => return Some((vec![jump(Opcode::Jump, target, segment.cost.issue)?], false)),
        Exit::Branch { condition, if_true, if_false } => (condition, if_true, if_false),
        _ => return None,
    };
    let comparison =
        segment.ops.last().filter(|op| op.result == condition && condition >= code.first_temporary);
    let comparison = comparison.and_then(|op| match op.kind {
        Kind::Pure(Pure::Binary(operator, ty)) => {
            jump_opcode(operator, ty).and(Some((operator, ty, op.inputs())))
        }
        _ => None,
    });
    let (operator, ty, [a, b, _]) =
        comparison.unwrap_or((BinaryOp::NotEqual, Type::I32, [condition, ZERO, ZERO]));
    let (operator, a, b, taken, other) = match if_true == at + 1 {
        true => (opposite(operator), b, a, if_false, if_true),
        false => (operator, a, b, if_true, if_false),
    };
    let branch = jump(jump_opcode(operator, ty)?, taken, segment.cost.issue)?;
    let mut exits = vec![Quick { a: narrow(a)?, b: narrow(b)?, ..branch }];
    if other != at + 1 {
        exits.push(jump(Opcode::Jump, other, 0)?);
    }
    Some((exits, comparison.is_some()))
}

/// The comparison of the swapped integers that holds when this one does not.
fn opposite(operator: BinaryOp) -> BinaryOp {
    match operator {
        BinaryOp::Equal => BinaryOp::NotEqual,
        BinaryOp::Less => BinaryOp::LessEqual,
        BinaryOp::LessEqual => BinaryOp::Less,
        BinaryOp::LessUnsigned => BinaryOp::LessEqualUnsigned,
        BinaryOp::LessEqualUnsigned => BinaryOp::LessUnsigned,
        _ => BinaryOp::Equal,
    }
}
