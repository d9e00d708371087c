//! Walks over the operands of instructions and the successors of blocks.

use crate::{BlockId, Callee, Operand, Operation, Terminator};

/// Each walk is written once, and serves both shared and mutable references.
macro_rules! walks {
    ($operands:ident, $successors:ident, $($mutable:tt)?) => {
        impl Operation {
            pub fn $operands(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
                match self {
                    Self::SlotAddress(_) | Self::SymbolAddress(_) => {}
                    Self::Move(a)
                    | Self::Unary(_, a)
                    | Self::StackAllocate { bytes: a }
                    | Self::Load { address: a, .. } => visit(a),
                    Self::Binary(_, a, b) | Self::Store { address: a, value: b, .. } => {
                        visit(a);
                        visit(b);
                    }
                    Self::Select { condition: a, if_true: b, if_false: c }
                    | Self::CopyBytes { to: a, from: b, bytes: c }
                    | Self::FillBytes { to: a, byte: b, bytes: c } => {
                        visit(a);
                        visit(b);
                        visit(c);
                    }
                    Self::Call { callee, arguments } => {
                        if let Callee::Pointer(pointer) = callee {
                            visit(pointer);
                        }
                        for argument in arguments {
                            visit(argument);
                        }
                    }
                }
            }
        }

        impl Terminator {
            pub fn $operands(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
                match self {
                    Self::Branch { condition: a, .. } | Self::Switch { value: a, .. } | Self::Return(Some(a)) => {
                        visit(a)
                    }
                    Self::Jump(_) | Self::Return(None) | Self::Unreachable => {}
                }
            }

            /// A block is visited once for each edge that leads to it.
            pub fn $successors(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? BlockId)) {
                match self {
                    Self::Jump(target) => visit(target),
                    Self::Branch { if_true, if_false, .. } => {
                        visit(if_true);
                        visit(if_false);
                    }
                    Self::Switch { cases, default, .. } => {
                        for (_, target) in cases {
                            visit(target);
                        }
                        visit(default);
                    }
                    Self::Return(_) | Self::Unreachable => {}
                }
            }
        }
    };
}

walks!(for_each_operand, for_each_successor,);
walks!(for_each_operand_mut, for_each_successor_mut, mut);

impl Terminator {
    /// A block appears once for each edge that leads to it.
    pub fn successors(&self) -> Vec<BlockId> {
        let mut successors = Vec::new();
        self.for_each_successor(|&block| successors.push(block));
        successors
    }
}
