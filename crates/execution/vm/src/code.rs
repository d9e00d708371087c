//! The form in which functions run: the IR with constants in registers, address arithmetic folded
//! into accesses, and blocks cut into segments wherever a thread can stop.

mod addressing;
mod cost;
mod loops;
mod lower;
mod polling;
mod registers;

use streamlanes_ir::{
    Atomic, BinaryOp, Bits, Collective, Effect, ExternId, FunctionId, GlobalId, Index, LocationId, Math,
    Type, UnaryOp, eval,
};

pub(crate) use cost::{Action, Place, Plan, Round, STEP, Site, WIDEST, piece_of};
pub(crate) use cost::{Cost, FRACTION, TICKS_PER_NANOSECOND};
pub(crate) use loops::{Bound, Counted, Loop};
pub(crate) use lower::lower;

pub(crate) type Register = usize;

/// Always holds zero. It fills unused arguments, and as a result it means that there is none.
pub(crate) const ZERO: Register = 0;
/// The address of the call's slots.
pub(crate) const FRAME: Register = 1;
/// Free for the executor's own use within one operation: 32 and 64 bits wide.
pub(crate) const SCRATCH: [Register; 2] = [2, 3];

pub(crate) struct Code {
    pub segments: Vec<Segment>,
    pub loops: Vec<Loop>,
    /// What device code costs.
    pub plan: Plan,
    /// The first registers' values on entry: the fixed ones, constants and loop counters.
    pub presets: Vec<u64>,
    /// For each register, whether it has 64 bits.
    pub wide: Vec<bool>,
    /// This register and those after it hold no value from one segment to the next.
    pub first_temporary: Register,
    pub parameters: Vec<Register>,
    pub frame_bytes: u64,
    pub frame_align: u64,
    /// The bytes of each local variable, from the start of the frame.
    pub slots: Vec<std::ops::Range<u64>>,
}

pub(crate) struct Segment {
    /// In device code, an ordered access is always the first, and a collective the last.
    pub ops: Vec<Op>,
    pub exit: Exit,
    /// Where the exit came from.
    pub location: LocationId,
    pub cost: Cost,
    /// The loop that a jump back to this segment repeats.
    pub heads: Option<usize>,
    /// In device code, a bit for each register whose value is needed on entry.
    pub live: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub kind: Kind,
    pub result: Register,
    pub arguments: [Register; 4],
    pub location: LocationId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Pure(Pure),
    Index(Index),
    /// The address of a variable that has a copy for each GPU or host thread.
    Global(GlobalId),
    /// `(base, index)`. Fewer than four bytes are extended with zeros.
    Load(Addressing),
    /// `(base, index, value)`.
    Store(Addressing),
    Copy,
    Fill,
    StackAllocate,
    /// `(base, index, value, expected)`.
    Atomic(Atomic, Type, Addressing),
    Collective(Collective),
    Effect(Effect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pure {
    Move,
    Unary(UnaryOp, Type, Type),
    Binary(BinaryOp, Type),
    Select,
    Math(Math, Type),
    Bits(Bits, Type),
}

/// An access at `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Addressing {
    pub size: u8,
    pub volatile: bool,
    /// The index is a 32-bit integer to be extended with its sign.
    pub signed: bool,
    pub scale: u32,
    pub offset: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Exit {
    Jump(usize),
    Branch {
        condition: Register,
        if_true: usize,
        if_false: usize,
    },
    /// The cases are sorted.
    Switch {
        value: Register,
        cases: Vec<(u64, usize)>,
        default: usize,
    },
    /// Goes on with the next segment.
    Call {
        target: Target,
        arguments: Vec<Register>,
        result: Register,
    },
    Return(Register),
    Unreachable,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Function(FunctionId),
    Pointer(Register),
    Extern(ExternId),
}

impl Code {
    /// Whether a kernel may read its clock, print, or wait for other lanes or blocks. Any that calls a function may.
    pub fn needs_clock(&self) -> bool {
        use {Collective::SyncGrid, Effect::*};
        let tells_time =
            |op: &Op| matches!(op.kind, Kind::Effect(Clock | Sleep | Printf) | Kind::Collective(SyncGrid));
        self.loops.iter().any(|each| each.may_wait)
            || self
                .segments
                .iter()
                .any(|it| matches!(it.exit, Exit::Call { .. }) || it.ops.iter().any(tells_time))
    }

    /// The registers that the program writes, and that outlive a segment.
    pub fn variables(&self) -> std::ops::Range<Register> {
        self.presets.len()..self.first_temporary
    }

    /// The value of a register that never changes.
    pub fn constant(&self, register: Register) -> Option<u64> {
        let changes = register == FRAME || self.loops.iter().any(|each| each.counter == register);
        self.presets.get(register).copied().filter(|_| !changes)
    }
}

impl Pure {
    pub fn arity(self) -> usize {
        match self {
            Self::Move | Self::Unary(..) => 1,
            Self::Binary(..) => 2,
            Self::Select => 3,
            Self::Math(function, _) => function.arity(),
            Self::Bits(function, _) => function.arity(),
        }
    }

    /// `None` if it only passes a value on.
    pub fn operand_type(self) -> Option<Type> {
        match self {
            Self::Move | Self::Select => None,
            Self::Unary(_, ty, _) | Self::Binary(_, ty) | Self::Math(_, ty) | Self::Bits(_, ty) => Some(ty),
        }
    }

    pub fn is_integer_division(self) -> bool {
        matches!(self, Self::Binary(operator, ty) if operator.is_division() && !ty.is_float())
    }

    /// Gives `None` only for an integer division by zero.
    pub fn evaluate(self, [a, b, c]: [u64; 3]) -> Option<u64> {
        Some(match self {
            Self::Move => a,
            Self::Unary(operator, from, to) => eval::unary(operator, from, to, a),
            Self::Binary(operator, ty) => eval::binary(operator, ty, a, b)?,
            Self::Select if a != 0 => b,
            Self::Select => c,
            Self::Math(function, ty) => eval::math(function, ty, [a, b, c]),
            Self::Bits(function, ty) => eval::bits(function, ty, a, b),
        })
    }
}

impl Addressing {
    /// The access of `size` bytes at a plain address.
    pub fn plain(size: u8) -> Self {
        Self { size, volatile: false, signed: false, scale: 0, offset: 0 }
    }

    #[inline(always)]
    pub fn address(self, base: u64, index: u64) -> u64 {
        let index = if self.signed { index as i32 as u64 } else { index };
        base.wrapping_add(index.wrapping_mul(self.scale.into())).wrapping_add(self.offset)
    }
}

impl Op {
    pub fn inputs(&self) -> [Register; 3] {
        [self.arguments[0], self.arguments[1], self.arguments[2]]
    }

    /// Whether other threads may rely on when it happens.
    pub fn is_ordered(&self) -> bool {
        self.addressing().is_some_and(|addressing| addressing.volatile)
    }

    pub fn addressing(&self) -> Option<Addressing> {
        match self.kind {
            Kind::Load(addressing) | Kind::Store(addressing) | Kind::Atomic(_, _, addressing) => {
                Some(addressing)
            }
            _ => None,
        }
    }
}

impl Exit {
    /// Where a jump, branch or switch goes, given the value of [`Self::selector`].
    pub fn target(&self, selector: u64) -> Option<usize> {
        match self {
            Self::Jump(target) => Some(*target),
            Self::Branch { if_true, if_false, .. } => Some(if selector != 0 { *if_true } else { *if_false }),
            Self::Switch { cases, default, .. } => {
                Some(cases.binary_search_by_key(&selector, |case| case.0).map_or(*default, |at| cases[at].1))
            }
            _ => None,
        }
    }

    pub fn selector(&self) -> Register {
        match self {
            Self::Branch { condition: selector, .. } | Self::Switch { value: selector, .. } => *selector,
            _ => ZERO,
        }
    }

    /// `at` is the number of the segment that this ends.
    fn successors(&self, at: usize) -> Vec<usize> {
        match self {
            Self::Jump(target) => vec![*target],
            Self::Branch { if_true, if_false, .. } => vec![*if_true, *if_false],
            Self::Switch { cases, default, .. } => {
                cases.iter().map(|case| case.1).chain([*default]).collect()
            }
            Self::Call { .. } => vec![at + 1],
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }
}

impl Segment {
    /// In device code, whether the register's value is needed on entry.
    pub fn needs(&self, register: Register) -> bool {
        self.live.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 != 0)
    }

    /// Visits each register in the order of execution, saying whether it is written.
    fn visit_registers(&mut self, mut visit: impl FnMut(&mut Register, bool)) {
        for op in &mut self.ops {
            op.arguments.iter_mut().for_each(|argument| visit(argument, false));
            visit(&mut op.result, true);
        }
        match &mut self.exit {
            Exit::Branch { condition: read, .. } | Exit::Switch { value: read, .. } | Exit::Return(read) => {
                visit(read, false);
            }
            Exit::Call { target, arguments, result } => {
                if let Target::Pointer(pointer) = target {
                    visit(pointer, false);
                }
                arguments.iter_mut().for_each(|argument| visit(argument, false));
                visit(result, true);
            }
            Exit::Jump(_) | Exit::Unreachable => {}
        }
    }
}
