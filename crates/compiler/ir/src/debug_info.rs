//! What a debugger needs to know of a program that has not been optimized yet.

use crate::{GlobalId, Location, LocationId, Operand, Side, SlotId};
use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub types: Vec<DataType>,
    pub variables: Vec<Variable>,
    /// The code has an [`crate::Effect::Step`] for each, with its index.
    pub lines: Vec<Line>,
    /// The user's variables outside of functions. Here and in a line, these index `variables`.
    pub globals: Vec<usize>,
    /// The types of each kernel's parameters, by its place and name.
    pub kernels: HashMap<(LocationId, String), Vec<TypeId>>,
    /// The types of the variables in [`crate::Program::call_sites`].
    pub call_sites: HashMap<Location, Vec<BufferVariable>>,
}

/// Indexes [`DebugInfo::types`].
pub type TypeId = usize;

/// A place at which stepping stops.
#[derive(Clone, Debug)]
pub struct Line {
    pub location: LocationId,
    pub function: String,
    /// Where that is declared, and where its body ends.
    pub function_bounds: [LocationId; 2],
    pub side: Side,
    /// It is a further trip of a loop that is written on one line.
    pub is_repeat: bool,
    /// Those in scope, innermost first.
    pub variables: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    pub home: VariableHome,
    pub location: LocationId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum VariableHome {
    Slot(SlotId),
    Address(Operand),
    /// It is the pointer `this`.
    This(Operand),
    Global(GlobalId),
    Constant(Vec<u8>),
    /// No code uses it, so it has no memory.
    Nowhere,
}

/// A variable that a call names, and the elements of a buffer that gets its name.
#[derive(Clone, Debug)]
pub struct BufferVariable {
    pub name: String,
    /// If the call allocates the buffer, and if it only uses it.
    pub allocated: Option<TypeId>,
    pub used: Option<TypeId>,
}

#[derive(Clone, Debug)]
pub struct DataType {
    pub name: String,
    pub size: u64,
    pub kind: DataKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DataKind {
    Signed,
    Unsigned,
    Character,
    Boolean,
    /// Of two, four or eight bytes.
    Float,
    BrainFloat,
    Enumeration {
        is_signed: bool,
        enumerators: Vec<(i64, String)>,
    },
    Pointer(TypeId),
    Reference(TypeId),
    /// With no length if that is known only at run time.
    Array(TypeId, Option<u64>),
    Record(Vec<Member>),
    /// A vector or a string, with the offsets of its pointer and its length.
    Sequence {
        element: TypeId,
        pointer: u64,
        length: u64,
    },
    /// `void`, a function, or a class that is only declared.
    Opaque,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub ty: TypeId,
    pub offset: u64,
    /// Of a bit-field: its lowest bit, and how many it has.
    pub bits: Option<(u32, u32)>,
}
