//! Turns a loop's jumps into WebAssembly's nested blocks and loops.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use streamlanes_ir::{BinaryOp, Type};
use wasm_encoder::{BlockType, ValType};

use super::operations::Values;
use super::sites::Site;
use crate::code::{Code, Pure};
use crate::generated::{Assembler, Local, at};
use crate::scalar::QuickCode;
use crate::scalar::opcode::{Opcode, comparison};

/// Set in a routine's result, besides the next operation, if a loop's countdown or the ticks ran out.
pub(super) const PAUSED: usize = 1 << 31;

/// A routine's parameters.
pub(super) const REGISTERS: Local = 0;
const TICKS_LEFT: Local = 1;
pub(super) const VISIT: Local = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    /// Where the registers are written back.
    Exit,
    /// Ends before this operation.
    Block(usize),
    /// Starts at this operation.
    Loop(usize),
    Other,
}

pub(super) struct Translation<'a> {
    pub code: &'a Code,
    pub quick: &'a QuickCode,
    pub sites: &'a [Site],
    pub watches: bool,
    pub assembler: Assembler,
    pub values: Values,
    labels: Vec<Label>,
    pub ticks: Local,
}

pub(super) fn assemble(
    code: &Code,
    quick: &QuickCode,
    ops: Range<usize>,
    sites: &[Site],
    watches: bool,
) -> Assembler {
    let mut assembler = Assembler::new();
    let values = Values::load(code, quick, ops.clone(), &mut assembler);
    let ticks = assembler.local(ValType::I64);
    assembler
        .code()
        .local_get(TICKS_LEFT)
        .i64_load(at(0))
        .local_set(ticks)
        .block(BlockType::Result(ValType::I32));
    let labels = vec![Label::Exit];
    let mut translation = Translation { code, quick, sites, watches, assembler, values, labels, ticks };
    translation.translate(ops);
    translation.close();
    translation.write_back();
    translation.assembler.code().local_get(TICKS_LEFT).local_get(ticks).i64_store(at(0));
    translation.assembler
}

/// Where the jumps within a range of operations go.
struct Targets {
    /// The first and the last operation of each loop. They nest.
    loops: BTreeMap<usize, usize>,
    forward: BTreeSet<usize>,
}

impl Targets {
    fn new(quick: &QuickCode, ops: Range<usize>) -> Self {
        let (mut loops, mut forward) = (BTreeMap::new(), BTreeSet::new());
        for at in ops.clone().filter(|&at| quick.ops[at].opcode.jumps()) {
            match quick.ops[at].d as usize {
                target if !ops.contains(&target) => {}
                target if target <= at => _ = loops.insert(target, at),
                target => _ = forward.insert(target),
            }
        }
        for (first, last) in loops.clone().into_iter().rev() {
            let last = loops.range(first..=last).map(|(_, &last)| last).fold(last, usize::max);
            loops.insert(first, last);
        }
        Self { loops, forward }
    }

    /// The forward targets that lie directly in a loop, or in none, last first.
    fn within(&self, first: Option<usize>) -> Vec<usize> {
        let around =
            |target: usize| self.loops.range(..target).rfind(|&(_, &last)| target <= last).map(|it| *it.0);
        self.forward.iter().rev().copied().filter(|&target| around(target) == first).collect()
    }
}

impl Translation<'_> {
    fn translate(&mut self, ops: Range<usize>) {
        let targets = Targets::new(self.quick, ops.clone());
        targets.within(None).into_iter().for_each(|target| self.open(Label::Block(target)));
        for at in ops.clone() {
            if self.labels.last() == Some(&Label::Block(at)) {
                self.close();
            }
            if targets.loops.contains_key(&at) {
                self.open(Label::Loop(at));
                targets.within(Some(at)).into_iter().for_each(|target| self.open(Label::Block(target)));
            }
            match self.quick.source(self.code, at) {
                _ if self.quick.ops[at].opcode.jumps() => self.jump(at),
                _ if self.quick.ops[at].opcode == Opcode::Draw => self.draw(at),
                Some(op) if self.quick.ops[at].opcode != Opcode::General => self.operate(at, op),
                _ => self.hand_back(at),
            }
            while matches!(self.labels.last(), Some(Label::Loop(first)) if targets.loops[first] == at) {
                self.close();
            }
        }
        self.leave(ops.end);
    }

    pub fn open(&mut self, label: Label) {
        match label {
            Label::Loop(_) => self.assembler.code().loop_(BlockType::Empty),
            _ => self.assembler.code().block(BlockType::Empty),
        };
        self.labels.push(label);
    }

    /// What follows, up to [`Self::close`], runs if the value on the stack is not zero.
    pub fn open_if(&mut self) {
        self.assembler.code().if_(BlockType::Empty);
        self.labels.push(Label::Other);
    }

    pub fn close(&mut self) {
        self.assembler.code().end();
        self.labels.pop();
    }

    /// Has the interpreter carry out an operation, and go on from there.
    pub fn hand_back(&mut self, at: usize) {
        self.save_temporaries(at);
        self.leave(at);
    }

    fn leave(&mut self, outcome: usize) {
        let depth = self.labels.len() as u32 - 1;
        self.assembler.code().i32_const(outcome as i32).br(depth);
    }

    /// As the interpreter's `jump_if`.
    fn jump(&mut self, at: usize) {
        let (op, ticks) = (self.quick.ops[at], self.ticks);
        let (sides, target) = ([op.a.into(), op.b.into(), 0], op.d as usize);
        self.assembler.code().local_get(ticks).i64_const(op.c.into()).i64_sub().local_set(ticks);
        match comparison(op.opcode) {
            Some((operator, ty, counts)) => {
                if counts {
                    self.compute(Pure::Binary(BinaryOp::Add, ty), [op.a.into(), op.step.into(), 0], ty);
                    self.set(op.a.into(), ty);
                }
                self.compute(Pure::Binary(operator, ty), sides, ty);
            }
            None => _ = self.assembler.code().i32_const(1),
        }
        self.open_if();
        if op.result != 0 {
            self.count_trip(op.result.into(), target, op.flag);
        }
        // The middle of a loop can be reached only from within it.
        let reaches =
            |label: &Label| *label == if target <= at { Label::Loop(target) } else { Label::Block(target) };
        match self.labels.iter().rev().position(reaches) {
            Some(depth) => _ = self.assembler.code().br(depth as u32),
            None => self.leave(target),
        }
        self.close();
    }

    fn count_trip(&mut self, counter: usize, target: usize, copies_test: bool) {
        let (ticks, head) = (self.ticks, target - usize::from(copies_test));
        self.get(counter, Type::I64);
        self.assembler.code().i64_const(1).i64_sub();
        self.set(counter, Type::I64);
        self.get(counter, Type::I32);
        self.assembler.code().i32_eqz().local_get(ticks).i64_const(0).i64_lt_s().i32_or();
        self.open_if();
        if copies_test {
            let refund = self.quick.ops[head].c.into();
            self.assembler.code().local_get(ticks).i64_const(refund).i64_add().local_set(ticks);
        }
        self.leave(head | PAUSED);
        self.close();
    }
}
