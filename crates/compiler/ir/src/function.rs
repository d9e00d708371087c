//! Functions and their control flow.

use crate::{BlockId, Instruction, LocationId, MemoryType, Operand, Register, Type};

#[derive(Clone, Debug)]
pub struct Function {
    /// As a user would write it, without parameters: `fold<64, float>`.
    pub name: String,
    pub side: Side,
    /// The registers that receive the arguments. A struct is passed as the address of a copy that
    /// the caller made, and returned through an address passed first.
    pub parameters: Vec<Register>,
    pub result: Option<Type>,
    pub registers: Vec<Type>,
    /// Local variables in memory, private to each thread and call.
    pub slots: Vec<Slot>,
    /// Block 0 is the entry. The order is the order of the source: lanes that diverged run the
    /// lowest block first, so a join must come after the branches and loop bodies that reach it.
    pub blocks: Vec<Block>,
    /// Set for `__global__` functions.
    pub kernel: Option<Kernel>,
    pub location: LocationId,
}

impl Function {
    pub fn operand_type(&self, operand: Operand) -> Type {
        match operand {
            Operand::Register(register) => self.registers[register.index()],
            Operand::Constant(ty, _) => ty,
        }
    }

    pub fn add_register(&mut self, ty: Type) -> Register {
        self.registers.push(ty);
        Register(self.registers.len() as u32 - 1)
    }
}

/// A `__host__ __device__` function is compiled once for each side that uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Host,
    Device,
}

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// One for each of [`Function::parameters`].
    pub parameters: Vec<KernelParameter>,
    /// From `__launch_bounds__`.
    pub max_threads: Option<u32>,
    /// From `__maxnreg__`.
    pub registers: Option<u32>,
    /// Some parameter is `__restrict__`, so that `nvcc` may move loads above stores.
    pub is_restricted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelParameter {
    Scalar(MemoryType),
    /// Received as the address of one read-only copy for the whole grid. The kernel begins by
    /// copying it to a slot, since each thread may change its own.
    Aggregate {
        size: u32,
        align: u32,
    },
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub size: u64,
    pub align: u32,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// Where the terminator came from.
    pub location: LocationId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    Jump(BlockId),
    /// `condition` is an `I32`; any value but zero is true.
    Branch {
        condition: Operand,
        if_true: BlockId,
        if_false: BlockId,
    },
    /// Cases hold the bits of `value`, as in [`Operand::Constant`].
    Switch {
        value: Operand,
        cases: Vec<(u64, BlockId)>,
        default: BlockId,
    },
    Return(Option<Operand>),
    /// Reaching this is a fault.
    Unreachable,
}
