//! One walk over a function in merge form that folds constants and branches, applies identities,
//! and computes or loads each value only once.

use crate::address::{self, Term};
use crate::algebra::Facts;
use crate::constants;
use crate::graph::Flow;
use crate::query::{as_move, assign, assignment_counts, is_pure, size, target_for};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};
use streamlanes_ir::*;

/// How many earlier copies of a computation are tried for one that dominates.
const CANDIDATES: usize = 8;
/// How deeply choices between addresses are looked into.
const MAX_CHOICES: u32 = 3;

/// Says whether it found something that may let other passes find more.
pub fn simplify(function: &mut Function, flow: &Flow, program: &Program) -> bool {
    let counts = assignment_counts(function);
    let mut incoming: FxHashMap<Register, Vec<(usize, Operand)>> = FxHashMap::default();
    for (index, block) in function.blocks.iter().enumerate() {
        for (carrier, value) in block.instructions.iter().filter_map(as_move) {
            if counts[carrier.index()] > 1 {
                incoming.entry(carrier).or_default().push((index, value));
            }
        }
    }
    let mut simplifier = Simplifier {
        replacements: vec![None; counts.len()],
        definitions: vec![None; counts.len()],
        states: vec![State::Waiting; function.blocks.len()],
        available: FxHashMap::with_capacity_and_hasher(size(function), FxBuildHasher),
        function,
        flow,
        program,
        incoming,
        decided: FxHashMap::default(),
        output: Vec::new(),
        block: 0,
        location: LocationId(0),
        epoch: 0,
        epochs_used: 0,
        changed: false,
    };
    for &block in &flow.order {
        simplifier.visit_block(block);
    }
    simplifier.changed
}

#[derive(Clone, Copy)]
enum State {
    Waiting,
    NeverRuns,
    Done { epoch: u32 },
}

/// An operation, the type of its result, and for a load the epoch.
type Key = (Operation, Type, u32);

struct Simplifier<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    program: &'a Program,
    /// For each merge register, what each predecessor gives it.
    incoming: FxHashMap<Register, Vec<(usize, Operand)>>,
    replacements: Vec<Option<Operand>>,
    definitions: Vec<Option<Operation>>,
    /// Values that are at hand, with the blocks that have them.
    available: FxHashMap<Key, SmallVec<[(usize, Operand); 1]>>,
    /// For each condition, blocks that are entered only when it is true, or only when false.
    decided: FxHashMap<Operand, Vec<(usize, bool)>>,
    states: Vec<State>,
    output: Vec<Instruction>,
    block: usize,
    location: LocationId,
    /// Names a stretch of code in which memory does not change.
    epoch: u32,
    epochs_used: u32,
    changed: bool,
}

impl Simplifier<'_> {
    fn facts(&self) -> Facts<'_> {
        Facts { function: self.function, definitions: &self.definitions }
    }

    fn resolve(&self, operand: Operand) -> Operand {
        operand.register().and_then(|register| self.replacements[register.index()]).unwrap_or(operand)
    }

    fn forget_memory(&mut self) {
        self.epochs_used += 1;
        self.epoch = self.epochs_used;
    }

    /// Whether the edge from `earlier` to the current block may still be taken.
    fn may_come_from(&self, earlier: usize) -> bool {
        match (self.states[earlier], &self.function.blocks[earlier].terminator) {
            (State::NeverRuns, _) => false,
            (_, Terminator::Jump(target)) => target.index() == self.block,
            _ => true,
        }
    }

    fn visit_block(&mut self, index: usize) {
        self.block = index;
        let flow = self.flow;
        let sources =
            || flow.predecessors[index].iter().copied().filter(|&earlier| self.may_come_from(earlier));
        if index != 0 && sources().all(|earlier| flow.dominates(index, earlier)) {
            self.states[index] = State::NeverRuns;
            return;
        }
        let epoch_after = |earlier: usize| {
            if let State::Done { epoch } = self.states[earlier] { Some(epoch) } else { None }
        };
        let first = sources().next().and_then(epoch_after);
        match first.filter(|_| sources().all(|earlier| epoch_after(earlier) == first)) {
            Some(epoch) => self.epoch = epoch,
            None => self.forget_memory(),
        }
        self.output.reserve(self.function.blocks[index].instructions.len());
        for mut instruction in std::mem::take(&mut self.function.blocks[index].instructions) {
            instruction.operation.for_each_operand_mut(|operand| *operand = self.resolve(*operand));
            self.location = instruction.location;
            self.visit(instruction);
        }
        self.function.blocks[index].instructions = std::mem::take(&mut self.output);
        let terminator = self.function.blocks[index].terminator.clone();
        self.function.blocks[index].terminator = self.terminator(terminator);
        self.states[index] = State::Done { epoch: self.epoch };
    }

    fn visit(&mut self, instruction: Instruction) {
        let Some(result) = instruction.result else { return self.effect(instruction) };
        let value = match instruction.operation {
            Operation::Move(_) if self.incoming.contains_key(&result) => None,
            Operation::Move(source) => self.only_value(result, source),
            ref operation
                if is_pure(operation) || matches!(operation, Operation::Load { volatile: false, .. }) =>
            {
                let value =
                    self.value(instruction.operation, self.function.registers[result.index()], Some(result));
                if value != Operand::Register(result) {
                    self.replace(result, value);
                }
                return;
            }
            _ => return self.effect(instruction),
        };
        match value {
            Some(value) => self.replace(result, value),
            None => self.output.push(instruction),
        }
    }

    fn replace(&mut self, register: Register, value: Operand) {
        self.replacements[register.index()] = Some(value);
        // A slot's address that is now used directly may let the slot be promoted.
        self.changed |= !self.function.slots.is_empty();
    }

    /// The value of a merge, if every way into the block gives the same.
    fn only_value(&mut self, merged: Register, source: Operand) -> Option<Operand> {
        let Some(inputs) = source.register().and_then(|carrier| self.incoming.get(&carrier)) else {
            return Some(source);
        };
        let inputs = inputs.iter().filter(|input| self.may_come_from(input.0));
        let is_known = inputs.clone().any(|input| matches!(self.states[input.0], State::Done { .. }));
        let mut values =
            inputs.map(|input| self.resolve(input.1)).filter(|&value| value != Operand::Register(merged));
        let first = values.next()?;
        let only = (is_known && values.all(|value| value == first)).then_some(first);
        self.changed |= only.is_some();
        only
    }

    /// An operand that holds the operation's value. If an instruction is needed, it writes `result`.
    fn value(&mut self, mut operation: Operation, ty: Type, result: Option<Register>) -> Operand {
        loop {
            if let Operation::Move(value) = operation {
                return value;
            }
            if let Some(bits) = constants::evaluate(&operation, ty, self.function, Operand::constant) {
                return Operand::Constant(ty, bits);
            }
            self.fold_offset(&mut operation);
            match self.facts().rewrite(&operation, ty).or_else(|| self.rewrite_load(&operation)) {
                Some(simpler) => operation = simpler,
                None => break,
            }
        }
        let key = self.key(operation, ty);
        if let Some(value) = self.look_up(&key) {
            return value;
        }
        let result = result.unwrap_or_else(|| {
            self.replacements.push(None);
            self.definitions.push(None);
            self.function.add_register(ty)
        });
        self.definitions[result.index()] = Some(key.0.clone());
        self.output.push(assign(result, key.0.clone(), self.location));
        self.available.entry(key).or_default().push((self.block, Operand::Register(result)));
        Operand::Register(result)
    }

    fn key(&self, operation: Operation, ty: Type) -> Key {
        let epoch = if matches!(operation, Operation::Load { .. }) { self.epoch } else { 0 };
        (operation, ty, epoch)
    }

    fn look_up(&self, key: &Key) -> Option<Operand> {
        self.dominating(self.available.get(key)?)
    }

    fn dominating<T: Copy>(&self, candidates: &[(usize, T)]) -> Option<T> {
        let mut latest = candidates.iter().rev().take(CANDIDATES);
        latest.find(|candidate| self.flow.dominates(candidate.0, self.block)).map(|candidate| candidate.1)
    }

    /// Moves the constant part of an address into the offset, so that neighbours share the rest.
    fn fold_offset(&mut self, operation: &mut Operation) {
        if let Operation::Load { address, offset, .. } | Operation::Store { address, offset, .. } = operation
            && let Some((rest, distance)) = address::split(&self.facts(), *address)
            && let Some(sum) = offset.checked_add(distance).filter(|&sum| i32::try_from(sum).is_ok())
        {
            *address = self.compute(rest);
            *offset = sum;
        }
    }

    fn compute(&mut self, term: Term) -> Operand {
        match term {
            Term::Value(value) => value,
            Term::Widened(inner) => {
                let inner = self.compute(*inner);
                self.value(Operation::Unary(UnaryOp::ConvertSigned, inner), Type::I64, None)
            }
            Term::Binary(operator, operands) => {
                let [left, right] = operands.map(|term| self.compute(term));
                self.value(Operation::Binary(operator, left, right), self.function.operand_type(left), None)
            }
        }
    }

    fn rewrite_load(&mut self, load: &Operation) -> Option<Operation> {
        let Operation::Load { ty, address, offset, .. } = *load else { return None };
        match self.facts().definition(address)?.clone() {
            Operation::SymbolAddress(Symbol::Global(id)) => {
                constants::read(&self.program.globals[id.index()], offset, ty)
            }
            // `std::min` chooses between addresses, which would keep its arguments in memory.
            Operation::Select { condition, if_true, if_false }
                if self.is_readable(ty, address, offset, MAX_CHOICES) =>
            {
                self.changed = true;
                let [if_true, if_false] = [if_true, if_false]
                    .map(|address| self.value(plain_load(ty, address, offset), ty.register_type(), None));
                Some(Operation::Select { condition, if_true, if_false })
            }
            _ => None,
        }
    }

    /// Whether a load is certain not to fault, whichever way the choices in its address go.
    fn is_readable(&mut self, ty: MemoryType, address: Operand, offset: i64, choices: u32) -> bool {
        let mut load = plain_load(ty, address, offset);
        self.fold_offset(&mut load);
        let Operation::Load { address, offset, .. } = load else { return false };
        match self.facts().definition(address).cloned() {
            Some(Operation::SlotAddress(slot)) => u64::try_from(offset)
                .is_ok_and(|at| at + u64::from(ty.size()) <= self.function.slots[slot.index()].size),
            Some(Operation::Select { if_true, if_false, .. }) if choices > 0 => {
                [if_true, if_false].iter().all(|&address| self.is_readable(ty, address, offset, choices - 1))
            }
            _ => self.look_up(&self.key(load, ty.register_type())).is_some(),
        }
    }

    fn effect(&mut self, mut instruction: Instruction) {
        self.fold_offset(&mut instruction.operation);
        self.forget_memory();
        match &mut instruction.operation {
            &mut Operation::Store { ty, address, offset, value, volatile: false } if ty.size() >= 4 => {
                let key = self.key(plain_load(ty, address, offset), ty.register_type());
                self.available.insert(key, smallvec![(self.block, value)]);
            }
            Operation::Call { callee, arguments } => {
                if let Callee::Pointer(pointer) = *callee
                    && let Some(&Operation::SymbolAddress(Symbol::Function(id))) =
                        self.facts().definition(pointer)
                    && self.can_call(&self.program.functions[id.index()], arguments, instruction.result)
                {
                    *callee = Callee::Function(id);
                }
            }
            _ => {}
        }
        self.output.push(instruction);
    }

    /// A call through a pointer of the wrong type is left for the executor to report.
    fn can_call(&self, callee: &Function, arguments: &[Operand], result: Option<Register>) -> bool {
        let wanted = callee.parameters.iter().map(|parameter| callee.registers[parameter.index()]);
        callee.kernel.is_none()
            && callee.side == self.function.side
            && wanted.eq(arguments.iter().map(|&argument| self.function.operand_type(argument)))
            && result.is_none_or(|result| callee.result == Some(self.function.registers[result.index()]))
    }

    fn terminator(&mut self, mut terminator: Terminator) -> Terminator {
        let mut known = None;
        terminator.for_each_operand_mut(|operand| {
            *operand = self.resolve(*operand);
            known = operand.constant();
        });
        if let (Terminator::Branch { condition, if_true, if_false }, None) = (&mut terminator, known) {
            let (tested, inverted) = self.facts().condition(*condition);
            *condition = tested;
            if inverted {
                std::mem::swap(if_true, if_false);
            }
            known = self.decided.get(&tested).and_then(|blocks| self.dominating(blocks)).map(u64::from);
            for (target, truth) in [(if_true.index(), true), (if_false.index(), false)] {
                if known.is_none() && if_true != if_false && self.flow.predecessors[target].len() == 1 {
                    self.decided.entry(tested).or_default().push((target, truth));
                }
            }
        }
        let target = known.and_then(|bits| target_for(&terminator, bits));
        self.changed |= target.is_some();
        target.map_or(terminator, Terminator::Jump)
    }
}

fn plain_load(ty: MemoryType, address: Operand, offset: i64) -> Operation {
    Operation::Load { ty, address, offset, volatile: false }
}
