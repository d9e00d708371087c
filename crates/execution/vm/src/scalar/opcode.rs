//! The operations that are common enough to have an opcode of their own.

use streamlanes_ir::{BinaryOp, Math, Type, UnaryOp};

use crate::code::Pure;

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
            count {
                CountToI32 = (Less, I32), CountToI64 = (Less, I64),
                CountToU32 = (LessUnsigned, I32), CountToU64 = (LessUnsigned, I64),
                CountThroughI32 = (LessEqual, I32), CountUntil64 = (NotEqual, I64),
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
        count { $($count:ident = ($count_operator:ident, $count_type:ident)),* $(,)? }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Opcode {
            $($unary,)* $($binary,)* $($jump,)* $($count,)*
            Move, Select, AbsF32, AbsF64, Load1, Load2, Load4, Load8, Store1, Store2, Store4, Store8, Jump,
            /// Any other pure operation: the one of that number in `QuickCode::pures`.
            Pure,
            /// A call of the random number generator whose extern has that number.
            Draw,
            /// Whatever `QuickCode::origins` names, done by the general interpreter.
            General,
        }

        pub(super) fn pure_opcode(pure: Pure) -> Opcode {
            match pure {
                $(Pure::Unary(UnaryOp::$unary_operator, Type::$from, Type::$to) => Opcode::$unary,)*
                $(Pure::Binary(BinaryOp::$binary_operator, Type::$binary_type) => Opcode::$binary,)*
                Pure::Math(Math::Abs, Type::F32) => Opcode::AbsF32,
                Pure::Math(Math::Abs, Type::F64) => Opcode::AbsF64,
                Pure::Move => Opcode::Move,
                Pure::Select => Opcode::Select,
                _ => Opcode::Pure,
            }
        }

        /// The opcode that adds to the left side before it compares and jumps.
        pub(super) fn count_opcode(operator: BinaryOp, ty: Type) -> Option<Opcode> {
            match (operator, ty) {
                $((BinaryOp::$count_operator, Type::$count_type) => Some(Opcode::$count),)*
                _ => None,
            }
        }

        /// What a conditional jump compares, and whether it counts first.
        pub(super) fn comparison(opcode: Opcode) -> Option<(BinaryOp, Type, bool)> {
            match opcode {
                $(Opcode::$jump => Some((BinaryOp::$jump_operator, Type::$jump_type, false)),)*
                $(Opcode::$count => Some((BinaryOp::$count_operator, Type::$count_type, true)),)*
                _ => None,
            }
        }

        pub(super) fn jump_opcode(operator: BinaryOp, ty: Type) -> Option<Opcode> {
            match (operator, ty) {
                $((BinaryOp::$jump_operator, Type::$jump_type) => Some(Opcode::$jump),)*
                _ => None,
            }
        }
    };
}
with_quick_operations!(define_opcodes);

impl Opcode {
    pub fn jumps(self) -> bool {
        self == Self::Jump || comparison(self).is_some()
    }
}
