//! Runs a region as `nvcc` would lay it out: what is computed twice is computed once, neighbouring operations
//! fuse, and each starts as soon as its operands are there.

use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::{BinaryOp, Index, MemoryType, Type, UnaryOp};

use super::accesses::Accesses;
use super::facts::Facts;
use super::price::{self, Instructions, Operand, Price, STEP};
use super::regions::Repeated;
use crate::code::{Kind, Op, Pure, Register};

/// A node's value plus a constant. Such sums cost nothing in an address.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Value {
    /// 0 stands for zero.
    pub node: usize,
    pub offset: i64,
}

/// When a value is there.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    /// The waits for global memory that come first, one after another.
    pub round: usize,
    pub cycle: f64,
}

impl Moment {
    pub fn later(self, other: Self) -> Self {
        Self { round: self.round.max(other.round), cycle: self.cycle.max(other.cycle) }
    }

    pub fn after(self, cycles: f64) -> Self {
        Self { cycle: self.cycle + cycles, ..self }
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    ready: Moment,
    /// What made it, while that can still become part of the instruction that uses it.
    fusable: Option<(Pure, [Value; 3], Price)>,
}

pub(super) struct Schedule<'a> {
    pub facts: &'a Facts<'a>,
    pub repeated: Option<Repeated<'a>>,
    values: FxHashMap<Register, Value>,
    nodes: Vec<Node>,
    computed: FxHashMap<(Pure, [Value; 3]), usize>,
    /// Sums with a constant that have been put in a register, and nodes that have been divided by.
    summed: FxHashSet<Value>,
    divisors: FxHashSet<Value>,
    pub accesses: Accesses,
    pub instructions: Instructions,
    /// Nothing starts before the first. The second is the end of all so far.
    pub floor: Moment,
    pub end: Moment,
    /// When the predicate of the present segment is known, if it has one.
    pub predicate: Option<Moment>,
}

impl<'a> Schedule<'a> {
    pub fn new(facts: &'a Facts<'a>, repeated: Option<Repeated<'a>>) -> Self {
        Self {
            facts,
            repeated,
            values: FxHashMap::default(),
            nodes: vec![Node::default()],
            computed: FxHashMap::default(),
            summed: FxHashSet::default(),
            divisors: FxHashSet::default(),
            accesses: Accesses::default(),
            instructions: Instructions::default(),
            floor: Moment::default(),
            end: Moment::default(),
            predicate: None,
        }
    }

    /// Forgets all cost so far, but not the values, which later trips of a loop find ready.
    pub fn restart(&mut self) {
        self.nodes.fill(Node::default());
        (self.instructions, self.floor, self.end) = Default::default();
        self.accesses.restart();
    }

    pub fn value(&mut self, register: Register) -> Value {
        let ty = self.facts.draft.types[register];
        if let Some(bits) = self.facts.draft.constants[register] {
            return Value {
                node: 0,
                offset: if ty == Type::I32 { (bits as i32).into() } else { bits as i64 },
            };
        }
        self.values.get(&register).copied().unwrap_or_else(|| {
            let value = self.fresh(Moment::default());
            self.values.insert(register, value);
            value
        })
    }

    pub fn ready(&self, value: Value) -> Moment {
        self.nodes[value.node].ready.later(self.floor)
    }

    pub fn fresh(&mut self, ready: Moment) -> Value {
        self.nodes.push(Node { ready, fusable: None });
        self.end = self.end.later(ready);
        Value { node: self.nodes.len() - 1, offset: 0 }
    }

    /// Gives the moment at which it ends.
    pub fn pay(&mut self, price: Price, start: Moment) -> Moment {
        self.instructions.add(price.instructions, 1.0);
        let end = start.after(price.latency);
        self.end = self.end.later(end);
        if price.branches {
            self.floor = end;
        }
        end
    }

    /// When the value is in a register.
    pub fn operand(&mut self, value: Value) -> Moment {
        let ready = self.ready(value);
        if value.node == 0 || value.offset == 0 {
            return ready;
        }
        self.instructions.issue += f64::from(self.summed.insert(value));
        ready.after(STEP)
    }

    /// Whether the operation only counts the trips of an unrolled loop, which is done once for all its copies.
    fn counts_trips(&self, op: &Op) -> bool {
        let unrolled = self.repeated.filter(|repeated| repeated.copies > 1);
        unrolled.and_then(|repeated| repeated.each.counted.as_ref()).is_some_and(|counted| {
            counted.linear.iter().any(|&(register, _)| register == op.result)
                || counted.bounds.iter().any(|bound| bound.sides == op.arguments[..2])
        })
    }

    pub fn run(&mut self, op: &Op, place: [usize; 2]) {
        let inputs = op.inputs().map(|input| self.value(input));
        let mut value = match op.kind {
            Kind::Pure(pure) => self.compute(op, pure, inputs),
            Kind::Load(_) | Kind::Store(_) | Kind::Atomic(..) | Kind::Copy | Kind::Fill => {
                self.access(op, place, inputs)
            }
            Kind::Collective(collective) => self.plain(price::of_collective(collective), inputs),
            Kind::Effect(effect) => self.plain(price::of_effect(effect), inputs),
            // A thread's and a block's index are read from slow registers, and the sizes are constants.
            Kind::Index(index) if (index as usize) < Index::BlockDimX as usize => {
                self.plain(Price::new(1.5, 30.0), inputs)
            }
            Kind::Index(_) | Kind::Global(_) | Kind::StackAllocate => {
                self.plain(Price::new(0.5, 0.0), inputs)
            }
        };
        let is_variable =
            self.facts.registers[op.result].writes > 1 && self.facts.native(op.location).is_none();
        if let Some(predicate) = self.predicate.filter(|_| is_variable) {
            let before = self.value(op.result);
            let is_free = op.kind == Kind::Pure(Pure::Move) || value.offset != 0;
            let start = predicate.later(self.ready(before));
            let end = self.pay(Price::new(f64::from(is_free), STEP), start).later(self.ready(value));
            value = self.fresh(end);
        } else if is_variable && !self.counts_trips(op) {
            self.operand(value);
        }
        self.values.insert(op.result, value);
    }

    fn plain(&mut self, price: Price, inputs: [Value; 3]) -> Value {
        let start = inputs.into_iter().fold(self.floor, |start, input| start.later(self.ready(input)));
        let end = self.pay(price, start);
        self.fresh(end)
    }

    /// Moves the constant parts of the operands out of an operation on integers: `(a + 1) * 4` is `a * 4 + 4`.
    fn without_offsets(pure: Pure, [a, b, c]: [Value; 3]) -> ([Value; 3], i64) {
        let bare = |value: Value| Value { offset: 0, ..value };
        match pure {
            Pure::Binary(_, ty) if ty.is_float() => ([a, b, c], 0),
            Pure::Binary(BinaryOp::Add, _) => {
                let a_first = a.node >= b.node;
                let offset = a.offset.wrapping_add(b.offset);
                (if a_first { [bare(a), bare(b), c] } else { [bare(b), bare(a), c] }, offset)
            }
            Pure::Binary(BinaryOp::Subtract, _) => ([bare(a), bare(b), c], a.offset.wrapping_sub(b.offset)),
            Pure::Binary(BinaryOp::Multiply, _) if b.node == 0 => {
                ([bare(a), b, c], a.offset.wrapping_mul(b.offset))
            }
            Pure::Binary(BinaryOp::Multiply, _) if a.node == 0 => {
                ([bare(b), a, c], a.offset.wrapping_mul(b.offset))
            }
            Pure::Binary(BinaryOp::ShiftLeft, _) if b.node == 0 => {
                ([bare(a), b, c], a.offset.wrapping_shl(b.offset as u32))
            }
            _ => ([a, b, c], 0),
        }
    }

    fn compute(&mut self, op: &Op, pure: Pure, inputs: [Value; 3]) -> Value {
        let native = self.facts.native(op.location);
        let fact = self.facts.registers[op.result];
        if let Some((native, _)) = native {
            let price = price::of_native(native, self.facts.draft.types[op.result]);
            return self.plain(if fact.escapes { price } else { Price::default() }, inputs);
        }
        let (inputs, offset) = Self::without_offsets(pure, inputs);
        match pure {
            // Instructions take 16-bit operands as they are.
            Pure::Move | Pure::Unary(UnaryOp::Narrow(MemoryType::U16), ..) => return inputs[0],
            Pure::Binary(BinaryOp::And, Type::I32) if inputs[1] == (Value { node: 0, offset: 0xffff }) => {
                return inputs[0];
            }
            Pure::Unary(UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned, from, to)
                if !from.is_float() && !to.is_float() =>
            {
                return inputs[0];
            }
            Pure::Binary(BinaryOp::Add | BinaryOp::Subtract, ty) if !ty.is_float() && inputs[1].node == 0 => {
                return Value { offset, ..inputs[0] };
            }
            _ => {}
        }
        if let Some(&node) = self.computed.get(&(pure, inputs)) {
            return Value { node, offset };
        }
        let node = if self.counts_trips(op) {
            self.fresh(Moment::default()).node
        } else {
            self.instruction(op, pure, inputs)
        };
        self.computed.insert((pure, inputs), node);
        Value { node, offset }
    }

    fn instruction(&mut self, op: &Op, pure: Pure, inputs: [Value; 3]) -> usize {
        let is_division = matches!(pure, Pure::Binary(operator, _) if operator.is_division());
        let right = match inputs[1] {
            Value { node: 0, offset } => Operand::Constant(offset as u64),
            divisor if is_division && !self.divisors.insert(divisor) => Operand::Familiar,
            _ => Operand::Unknown,
        };
        let mut start = self.floor;
        let mut fused = 0;
        let rotates = self.is_rotation(pure, inputs);
        for input in inputs {
            let absorbs = |&(first, operands, _): &(Pure, [Value; 3], Price)| {
                let is_extreme =
                    pure == Pure::Select && operands[..2].iter().all(|it| inputs[1..].contains(it));
                rotates || fused == 0 && (is_extreme || price::fuses(first, pure))
            };
            let ready = match self.nodes[input.node].fusable.take().filter(absorbs) {
                Some((_, _, price)) => {
                    fused += 1;
                    self.instructions.add(price.instructions, -1.0);
                    self.nodes[input.node].ready.after(-price.latency)
                }
                None => self.operand(input),
            };
            start = start.later(ready);
        }
        let price = price::of_pure(pure, right);
        let end = self.pay(price, start);
        let node = self.fresh(end).node;
        let fact = self.facts.registers[op.result];
        self.nodes[node].fusable =
            (fused == 0 && fact.reads == 1 && fact.writes == 1).then_some((pure, inputs, price));
        node
    }

    fn is_rotation(&self, pure: Pure, [a, b, _]: [Value; 3]) -> bool {
        let shifted = |value: Value| match self.nodes[value.node].fusable? {
            (Pure::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRightUnsigned, _), [shifted, ..], _) => {
                Some(shifted.node)
            }
            _ => None,
        };
        matches!(pure, Pure::Binary(BinaryOp::Or, _)) && shifted(a).is_some() && shifted(a) == shifted(b)
    }

    /// The address `base + index * scale`, and when it is there.
    pub fn address(&mut self, base: Value, index: Value, scale: u32) -> (Value, Moment) {
        let offset = base.offset.wrapping_add(index.offset.wrapping_mul(scale.into()));
        let mut node = base.node;
        if index.node != 0 {
            let parts = [
                Value { offset: 0, ..base },
                Value { offset: 0, ..index },
                Value { node: 0, offset: scale.into() },
            ];
            let key = (Pure::Move, parts);
            node = self
                .computed
                .get(&key)
                .copied()
                .unwrap_or_else(|| self.plain(Price::multiply(1.0, STEP + 1.0), parts).node);
            self.computed.insert(key, node);
        }
        let address = Value { node, offset };
        (address, self.ready(address))
    }
}
