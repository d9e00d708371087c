//! Instructions and their operands.

use crate::{ExternId, FunctionId, Intrinsic, LocationId, Register, SlotId, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    #[inline(always)]
    pub fn size(self) -> u32 {
        if matches!(self, Self::I32 | Self::F32) { 4 } else { 8 }
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.size() * 8
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

/// How a scalar lies in memory. The narrow kinds load as an `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryType {
    I8,
    U8,
    I16,
    U16,
    I32,
    I64,
    F32,
    F64,
}

impl MemoryType {
    #[inline]
    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    #[inline]
    pub fn register_type(self) -> Type {
        match self {
            Self::I64 => Type::I64,
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
            _ => Type::I32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    /// The value's bits. Those of a 32-bit type fill the low half, and the high half is zero.
    Constant(Type, u64),
}

impl Operand {
    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) => Some(register),
            Self::Constant(..) => None,
        }
    }

    pub fn constant(self) -> Option<u64> {
        match self {
            Self::Register(_) => None,
            Self::Constant(_, bits) => Some(bits),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub result: Option<Register>,
    pub operation: Operation,
    pub location: LocationId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Move(Operand),
    /// The result has the type of its register, and the operand its own.
    Unary(UnaryOp, Operand),
    /// Both operands have one type, a shift's too. Comparisons give an `I32` of 0 or 1.
    Binary(BinaryOp, Operand, Operand),
    Select {
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    SlotAddress(SlotId),
    SymbolAddress(Symbol),
    /// Stack memory for a variable-length array, aligned to 16 and released on return.
    StackAllocate {
        bytes: Operand,
    },
    Load {
        ty: MemoryType,
        address: Operand,
        offset: i64,
        volatile: bool,
    },
    Store {
        ty: MemoryType,
        address: Operand,
        offset: i64,
        value: Operand,
        volatile: bool,
    },
    /// As `memmove`. `bytes` is an `I64`.
    CopyBytes {
        to: Operand,
        from: Operand,
        bytes: Operand,
    },
    /// As `memset`. `byte` is an `I32` and `bytes` an `I64`.
    FillBytes {
        to: Operand,
        byte: Operand,
        bytes: Operand,
    },
    Call {
        callee: Callee,
        arguments: Vec<Operand>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    Pointer(Operand),
    Extern(ExternId),
    Intrinsic(Intrinsic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Not,
    /// Narrows an `I32` and extends it again, as a store and a load of that kind would.
    Narrow(MemoryType),
    /// Converts the value to the result's type, reading and giving integers as signed. `I64` to
    /// `I32` wraps; float to integer truncates and saturates, and NaN gives 0.
    ConvertSigned,
    /// As `ConvertSigned`, with integers unsigned.
    ConvertUnsigned,
    /// The same bits as another type of the same size.
    Reinterpret,
}

/// Integers wrap, and shift counts are taken modulo the width. The plain forms of division and
/// comparison serve signed integers and floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Equal,
    NotEqual,
    Less,
    LessUnsigned,
    LessEqual,
    LessEqualUnsigned,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessUnsigned | LessEqual | LessEqualUnsigned)
    }

    /// Whether it faults on integers when the right operand is zero.
    pub fn is_division(self) -> bool {
        use BinaryOp::*;
        matches!(self, Divide | DivideUnsigned | Remainder | RemainderUnsigned)
    }

    pub fn serves_floats(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Subtract | Multiply | Divide | Remainder | Equal | NotEqual | Less | LessEqual)
    }
}
