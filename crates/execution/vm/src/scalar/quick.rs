//! Code flattened for the scalar interpreter.

use std::cell::Cell;

use streamlanes_ir::{BinaryOp, ExternId, LocationId, Type};

use super::opcode::{Opcode, count_opcode, jump_opcode, pure_opcode};
use crate::AccessKind;
use crate::code::{Code, Exit, Kind, Op, Pure, Register, Target, ZERO};

#[derive(Clone, Copy, Debug)]
pub(super) struct Quick {
    pub opcode: Opcode,
    /// Whether an access extends its index with the sign, a jump copies the test at a loop's head,
    /// or a draw gives 64 bits.
    pub flag: bool,
    /// The result; a store's value; or the counter of the loop that a jump repeats, if any.
    pub result: u16,
    pub a: u16,
    pub b: u16,
    /// A third operand, the low half of an access's scale, or the ticks up to a jump or a draw.
    pub c: u16,
    /// What a counting jump adds, or the high half of the scale.
    pub step: u16,
    /// The offset of an access, the target of a jump, or the number of a pure operation or an extern.
    pub d: u32,
}

#[derive(Default)]
pub(crate) struct QuickCode {
    pub(super) ops: Vec<Quick>,
    /// For each operation, its segment and its place in that. The place after the last is the exit.
    pub origins: Vec<(u32, u32)>,
    /// For each segment, its first operation.
    pub starts: Vec<usize>,
    pub(super) pures: Vec<Pure>,
    /// For each operation that loads or stores, its place in the program and its kind.
    pub(super) accesses: Vec<(LocationId, AccessKind)>,
    /// For each operation, whether it is the head of a loop that has been compiled.
    pub(super) entrances: Vec<Cell<bool>>,
}

const GENERAL: Quick =
    Quick { opcode: Opcode::General, flag: false, result: 0, a: 0, b: 0, c: 0, step: 0, d: 0 };

/// The jumps that end a segment, to segment numbers.
struct Ending {
    jumps: Vec<Quick>,
    /// Whether they include the segment's last operation.
    fused: bool,
}

/// A branch as a comparison of integers.
#[derive(Clone, Copy)]
struct Test {
    operator: BinaryOp,
    ty: Type,
    sides: [Register; 2],
    /// Where it goes if the comparison holds, and if not.
    targets: [usize; 2],
    /// Whether the comparison is the segment's last operation.
    fused: bool,
}

impl QuickCode {
    pub fn new(code: &Code, generators: &[ExternId]) -> Self {
        let mut quick = Self::default();
        let mut jumps = Vec::new();
        for (at, segment) in code.segments.iter().enumerate() {
            quick.starts.push(quick.ops.len());
            let ending = repeat_with_test(code, at)
                .or_else(|| ending(code, at))
                .or_else(|| draw(code, at, generators))
                .unwrap_or(Ending { jumps: vec![GENERAL], fused: false });
            for (place, op) in segment.ops[..segment.ops.len() - usize::from(ending.fused)].iter().enumerate()
            {
                let op = quick.quicken(op).unwrap_or(GENERAL);
                quick.push(op, at, place);
            }
            for jump in ending.jumps {
                jumps.extend(jump.opcode.jumps().then_some(quick.ops.len()));
                quick.push(jump, at, segment.ops.len());
            }
        }
        let access = |at: usize| {
            let op = quick.source(code, at)?;
            Some((op.location, *AccessKind::of(op).first()?))
        };
        let none = (LocationId::default(), AccessKind::Read);
        quick.accesses = (0..quick.ops.len()).map(|at| access(at).unwrap_or(none)).collect();
        for jump in jumps {
            quick.ops[jump].d = quick.starts[quick.ops[jump].d as usize] as u32;
        }
        quick.entrances = vec![Cell::new(false); quick.ops.len()];
        quick
    }

    /// The segment that starts with this operation, if compiled code is to take over there.
    pub fn entrance(&self, at: usize) -> Option<usize> {
        self.entrances[at].get().then(|| self.origins[at].0 as usize)
    }

    pub fn set_entrance(&self, segment: usize, is_open: bool) {
        self.entrances[self.starts[segment]].set(is_open);
    }

    /// The operation from which one was made, unless that is a segment's exit.
    fn source<'a>(&self, code: &'a Code, at: usize) -> Option<&'a Op> {
        let (segment, place) = self.origins[at];
        code.segments[segment as usize].ops.get(place as usize)
    }

    fn push(&mut self, op: Quick, segment: usize, place: usize) {
        self.ops.push(op);
        self.origins.push((segment as u32, place as u32));
    }

    fn quicken(&mut self, op: &Op) -> Option<Quick> {
        let [a, b, c] = op.inputs().map(narrow);
        let result = narrow(op.result);
        let base = Quick { a: a?, b: b?, ..GENERAL };
        let (opcodes, result, addressing) = match op.kind {
            Kind::Pure(pure) => {
                self.pures.push(pure);
                let d = self.pures.len() as u32 - 1;
                return Some(Quick { opcode: pure_opcode(pure), result: result?, c: c?, d, ..base });
            }
            Kind::Load(it) => ([Opcode::Load1, Opcode::Load2, Opcode::Load4, Opcode::Load8], result?, it),
            Kind::Store(it) => ([Opcode::Store1, Opcode::Store2, Opcode::Store4, Opcode::Store8], c?, it),
            _ => return None,
        };
        let opcode = opcodes[addressing.size.ilog2() as usize];
        let d = i32::try_from(addressing.offset as i64).ok()?;
        let c = addressing.scale as u16;
        let step = (addressing.scale >> 16) as u16;
        Some(Quick { opcode, flag: addressing.signed, result, c, step, d: d as u32, ..base })
    }
}

fn narrow(register: Register) -> Option<u16> {
    register.try_into().ok()
}

/// A jump from segment `at` that takes `ticks`.
fn jump(code: &Code, at: usize, target: usize, ticks: u32) -> Option<Quick> {
    let repeated = code.segments[target].heads.filter(|_| target <= at);
    let result = narrow(repeated.map_or(ZERO, |index| code.loops[index].counter))?;
    Some(Quick { opcode: Opcode::Jump, result, c: ticks.try_into().ok()?, d: target as u32, ..GENERAL })
}

fn ending(code: &Code, at: usize) -> Option<Ending> {
    let ticks = code.segments[at].cost.issue;
    if let Exit::Jump(target) = code.segments[at].exit {
        return Some(Ending { jumps: vec![jump(code, at, target, ticks)?], fused: false });
    }
    let test = Test::of(code, at)?.falling_to(at + 1);
    let mut jumps = vec![test.apply(jump(code, at, test.targets[0], ticks)?)?];
    if test.targets[1] != at + 1 {
        jumps.push(jump(code, at, test.targets[1], 0)?);
    }
    Some(Ending { jumps, fused: test.fused })
}

/// Programs fill large arrays with `rand()`, and leaving the inner loop for each call would be most of that.
fn draw(code: &Code, at: usize, generators: &[ExternId]) -> Option<Ending> {
    let segment = &code.segments[at];
    let Exit::Call { target: Target::Extern(id), result, .. } = segment.exit else { return None };
    let flag = code.wide[result];
    let c = segment.cost.issue.try_into().ok()?;
    let draw = Quick { opcode: Opcode::Draw, flag, result: narrow(result)?, c, d: id.0, ..GENERAL };
    (generators.contains(&id) && result != ZERO).then(|| Ending { jumps: vec![draw], fused: false })
}

/// Ends a trip of `for (...; i < n; i += step)` with one operation that counts, tests and goes
/// straight to the body.
fn repeat_with_test(code: &Code, at: usize) -> Option<Ending> {
    let segment = &code.segments[at];
    let Exit::Jump(head) = segment.exit else { return None };
    let test =
        Test::of(code, head).filter(|test| code.segments[head].ops.len() == usize::from(test.fused))?;
    let single = head < at && ending(code, head)?.jumps.len() == 1;
    let test = test.falling_to(head + 1).reversed();
    if !single || test.targets[1] <= at {
        return None;
    }
    let ticks = segment.cost.issue + code.segments[head].cost.issue;
    let mut repeat = test.apply(Quick { flag: true, d: head as u32 + 1, ..jump(code, at, head, ticks)? })?;
    let counts = |op: &&Op| {
        op.kind == Kind::Pure(Pure::Binary(BinaryOp::Add, test.ty))
            && [op.result, op.arguments[0]] == [test.sides[0]; 2]
    };
    let counting = segment.ops.last().filter(counts).zip(count_opcode(test.operator, test.ty));
    if let Some((op, opcode)) = counting {
        (repeat.opcode, repeat.step) = (opcode, narrow(op.arguments[1])?);
    }
    Some(Ending { jumps: vec![repeat, jump(code, at, test.targets[1], 0)?], fused: counting.is_some() })
}

impl Test {
    fn of(code: &Code, at: usize) -> Option<Self> {
        let Exit::Branch { condition, if_true, if_false } = code.segments[at].exit else { return None };
        let targets = [if_true, if_false];
        let last = code.segments[at]
            .ops
            .last()
            .filter(|op| op.result == condition && condition >= code.first_temporary);
        Some(match last.map(|op| (op.kind, op.inputs())) {
            Some((Kind::Pure(Pure::Binary(operator, ty)), [a, b, _]))
                if jump_opcode(operator, ty).is_some() =>
            {
                Self { operator, ty, sides: [a, b], targets, fused: true }
            }
            _ => Self {
                operator: BinaryOp::NotEqual,
                ty: Type::I32,
                sides: [condition, ZERO],
                targets,
                fused: false,
            },
        })
    }

    /// The same test, such that it fails where it goes to `next`.
    fn falling_to(self, next: usize) -> Self {
        if self.targets[0] == next { self.reversed() } else { self }
    }

    /// The same test by the opposite comparison.
    fn reversed(self) -> Self {
        let operator = match self.operator {
            BinaryOp::Equal => BinaryOp::NotEqual,
            BinaryOp::Less => BinaryOp::LessEqual,
            BinaryOp::LessEqual => BinaryOp::Less,
            BinaryOp::LessUnsigned => BinaryOp::LessEqualUnsigned,
            BinaryOp::LessEqualUnsigned => BinaryOp::LessUnsigned,
            _ => BinaryOp::Equal,
        };
        let [a, b] = self.sides;
        let [taken, other] = self.targets;
        Self { operator, sides: [b, a], targets: [other, taken], ..self }
    }

    /// Makes a jump depend on the comparison.
    fn apply(self, jump: Quick) -> Option<Quick> {
        let opcode = jump_opcode(self.operator, self.ty)?;
        Some(Quick { opcode, a: narrow(self.sides[0])?, b: narrow(self.sides[1])?, ..jump })
    }
}
