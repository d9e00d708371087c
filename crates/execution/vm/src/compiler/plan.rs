//! A segment as a list of values, each with its shape and its turn.
//!
//! The block's lanes go through a segment in *passes*. A pass first does what is one number for the block, and then each
//! *strip* of neighbouring lanes in turn: what is one number for the strip, and then its *stages*, which are
//! loops over vectors of lanes. A store has a pass to itself, as all lanes must load before any stores.

mod accesses;
mod branches;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use streamlanes_ir::{BinaryOp, Collective, Effect, ExternId, Index, Side, Type};

pub(super) use accesses::{Access, Route};

use super::scalars::bits_type;
use super::shapes::{self, Facts, Guard, Origin, Shape};
use super::vectors::vector_form;
use super::{Divergence, Target};
use crate::code::{FRAME, Kind, Op, Pure, Register, ZERO};
use crate::memory::{LOCAL_WINDOW, window_base, window_of};

/// The number of a value in its plan.
pub(super) type Id = usize;

/// Guards are checked before anything is done, so that the interpreter can take over from the start.
pub(super) const GUARD_PASS: usize = 0;

pub(super) struct Value {
    pub node: Node,
    pub inputs: Vec<Id>,
    pub ty: Type,
    pub facts: Facts,
    pub pass: usize,
    pub stage: usize,
    /// Whether it follows by arithmetic alone from the registers on entry.
    is_early: bool,
    pub is_used: bool,
    /// If a later pass or stage uses it, so that it is kept in memory: the last such pass.
    pub kept_until: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Node {
    Constant(u64),
    Register(Register),
    Index(Index),
    Pure(Pure, Option<Guard>, Op),
    /// Its input, lane by lane.
    Spread,
    /// A bit for each lane of the strip in which a comparison holds.
    LaneBits(BinaryOp, Type),
    Access(Access),
    /// The interpreter does it, for the whole block.
    Interpreted(Op),
    /// Its inputs are the values and the lanes to take them from.
    Shuffle,
    Draw(ExternId),
}

#[derive(Clone, Copy)]
pub(super) enum Condition {
    NotZero(Id),
    /// One number for the strip, with a bit for each lane.
    Bits(Id),
}

#[derive(Default)]
pub(super) struct Plan {
    pub values: Vec<Value>,
    /// The registers that get new values at the end.
    pub commits: Vec<(Register, Id)>,
    /// Where lanes go. The conditions exclude one another, and no target is there twice.
    pub branches: Vec<(Condition, usize)>,
    /// Where the rest go, unless they leave the kernel.
    pub default: Option<usize>,
    pub last_pass: usize,
    pub last_stage: usize,
    /// Who must be there for its collective operation: the whole block, or whole warps.
    pub meets: Option<Collective>,
    pub stores_local_address: bool,
}

impl Condition {
    pub fn id(self) -> Id {
        let (Self::NotZero(id) | Self::Bits(id)) = self;
        id
    }
}

impl Value {
    /// Whether it is read from where it lives whenever it is needed.
    pub fn is_leaf(&self) -> bool {
        matches!(self.node, Node::Constant(_) | Node::Register(_) | Node::Index(_))
    }

    /// Whether it takes its operands from memory and leaves its result there.
    pub fn stands_apart(&self) -> bool {
        matches!(
            self.node,
            Node::Interpreted(_) | Node::Shuffle | Node::Access(Access { route: Route::Lanes, .. })
        )
    }
}

impl Plan {
    pub fn targets(&self) -> BTreeSet<usize> {
        self.branches.iter().map(|branch| branch.1).chain(self.default).collect()
    }

    pub fn diverges(&self) -> bool {
        self.branches.iter().any(|(condition, _)| self.shape(condition.id()) != Shape::Uniform)
    }

    /// Whether it looks at the block's index, or may do something that can be seen outside the block.
    pub fn is_individual(&self) -> bool {
        self.values.iter().any(|value| match value.node {
            Node::Index(index) => matches!(index, Index::BlockX | Index::BlockY | Index::BlockZ),
            Node::Access(access) => {
                access.writes() && matches!(access.origin, Origin::Unknown | Origin::Mixed)
            }
            _ => false,
        })
    }

    pub fn shape(&self, id: Id) -> Shape {
        self.values[id].facts.shape
    }

    pub fn is_block_wide(&self, id: Id) -> bool {
        self.values[id].facts.is_block_wide()
    }

    /// Whether it has been spread from one number for the strip.
    pub fn is_one_number(&self, id: Id) -> bool {
        let value = &self.values[id];
        matches!(value.node, Node::Spread) && self.shape(value.inputs[0]).stride() == Some(0)
    }

    pub fn constant(&self, id: Id) -> Option<u64> {
        match self.values[id].node {
            Node::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Notes that a value is needed in a pass, and there in a stage or else in memory.
    fn need(&mut self, id: Id, pass: usize, stage: Option<usize>) {
        let value = &mut self.values[id];
        let is_at_hand = match value.facts.shape {
            _ if value.facts.is_block_wide() => true,
            Shape::Uniform | Shape::Strided(_) => value.pass == pass,
            Shape::Varying => Some(value.stage) == stage && !value.stands_apart(),
        };
        value.is_used = true;
        if !is_at_hand && !value.is_leaf() {
            value.kept_until = value.kept_until.max(Some(pass));
        }
    }

    fn find_uses(&mut self) {
        let conditions = self.branches.iter().map(|(condition, _)| condition.id());
        for id in Vec::from_iter(self.commits.iter().map(|commit| commit.1).chain(conditions)) {
            self.need(id, self.last_pass, Some(self.last_stage));
        }
        for id in (0..self.values.len()).rev() {
            let value = &mut self.values[id];
            value.is_used |= matches!(value.node, Node::Access(_) | Node::Interpreted(_) | Node::Draw(_));
            if value.stands_apart() {
                value.kept_until = value.kept_until.max(Some(value.pass));
            }
            if value.is_used {
                let pass = value.pass;
                let stage = Some(value.stage).filter(|_| !value.stands_apart());
                value.inputs.clone().into_iter().for_each(|input| self.need(input, pass, stage));
            }
        }
    }
}

struct Planner<'a> {
    target: &'a Target<'a>,
    divergence: &'a Divergence,
    plan: Plan,
    /// What each register holds at this point.
    held: FxHashMap<Register, Id>,
    /// Whether the strips of this pass load, and whether they store.
    strips_load: bool,
    strips_store: bool,
}

/// Gives `None` for a segment that is left to the interpreter.
pub(super) fn plan(target: &Target, divergence: &Divergence, at: usize) -> Option<Plan> {
    let code = target.code;
    let segment = &target.code.segments[at];
    let plan = Plan { last_pass: GUARD_PASS + 1, ..Plan::default() };
    let mut planner = Planner {
        target,
        divergence,
        plan,
        held: FxHashMap::default(),
        strips_load: false,
        strips_store: false,
    };
    for op in &segment.ops {
        let value = planner.operate(op)?;
        planner.write(op.result, value);
    }
    planner.leave(segment, at)?;
    let Planner { mut plan, held, .. } = planner;
    let is_needed = |register: Register| {
        target.side() == Side::Host || plan.targets().iter().any(|&next| code.segments[next].needs(register))
    };
    let changes = |&(register, id): &(Register, Id)| {
        code.variables().contains(&register)
            && is_needed(register)
            && !matches!(plan.values[id].node, Node::Register(same) if same == register)
    };
    let mut commits = Vec::from_iter(held.into_iter().filter(changes));
    commits.sort_unstable();
    plan.commits = commits;
    plan.find_uses();
    Some(plan)
}

impl Planner<'_> {
    fn push(&mut self, node: Node, inputs: Vec<Id>, ty: Type, facts: Facts) -> Id {
        let is_early = match node {
            Node::Constant(_) | Node::Register(_) | Node::Index(_) => true,
            Node::Pure(pure, ..) => {
                !self.may_divide_by_zero(pure, &inputs)
                    && inputs.iter().all(|&id| self.plan.values[id].is_early)
            }
            _ => false,
        };
        let facts = if ty == Type::I64 { facts } else { Facts { origin: Origin::Unknown, ..facts } };
        let pass = self.plan.last_pass;
        let stage = self.plan.last_stage;
        let value =
            Value { node, inputs, ty, facts, pass, stage, is_early, is_used: false, kept_until: None };
        self.plan.values.push(value);
        self.plan.values.len() - 1
    }

    fn may_divide_by_zero(&self, pure: Pure, inputs: &[Id]) -> bool {
        pure.is_integer_division() && self.plan.constant(inputs[1]).is_none_or(|divisor| divisor == 0)
    }

    fn next_pass(&mut self) {
        self.plan.last_pass += 1;
        self.plan.last_stage += 1;
        self.strips_load = false;
        self.strips_store = false;
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Id {
        let origin = match (self.target.device, window_of(bits)) {
            (Some(_), LOCAL_WINDOW) if ty == Type::I64 => Origin::Local,
            (Some((_, shared)), window) if shared.find(window).is_some() => Origin::Shared(window),
            _ => Origin::Unknown,
        };
        let facts = Facts {
            origin,
            is_round: bits.is_multiple_of(self.target.strip() as u64),
            ..Facts::of(Shape::Uniform)
        };
        self.push(Node::Constant(bits), Vec::new(), ty, facts)
    }

    fn register_type(&self, register: Register) -> Type {
        bits_type(self.target.code.wide[register])
    }

    fn read(&mut self, register: Register) -> Id {
        if let Some(&id) = self.held.get(&register) {
            return id;
        }
        let ty = self.register_type(register);
        let frame = self.target.device.filter(|_| register == FRAME).map(|_| window_base(LOCAL_WINDOW));
        let id = match self.target.code.constant(register).or(frame) {
            Some(bits) => self.constant(ty, bits),
            None => {
                let facts = self.divergence.registers[register].unwrap_or(Facts::of(Shape::Uniform));
                self.push(Node::Register(register), Vec::new(), ty, facts)
            }
        };
        self.held.insert(register, id);
        id
    }

    fn write(&mut self, register: Register, value: Id) {
        if register != ZERO {
            self.held.insert(register, value);
        }
    }

    /// The value in a form that lies in memory lane by lane.
    fn spread(&mut self, id: Id) -> Id {
        let Value { ty, facts, .. } = self.plan.values[id];
        match facts.shape {
            Shape::Varying => id,
            _ => self.push(Node::Spread, vec![id], ty, Facts { shape: Shape::Varying, ..facts }),
        }
    }

    fn operate(&mut self, op: &Op) -> Option<Id> {
        let on_device = self.target.side() == Side::Device;
        Some(match op.kind {
            Kind::Pure(pure) => {
                let inputs =
                    op.arguments[..pure.arity()].iter().map(|&register| self.read(register)).collect();
                self.pure(pure, inputs, op)
            }
            // The host's threads take turns at their ordered accesses, and at all that follows here.
            Kind::Load(addressing) | Kind::Store(addressing) if on_device || !addressing.volatile => {
                self.access(addressing, op)
            }
            _ if !on_device => return None,
            Kind::Atomic(operation, ty, addressing) if accesses::is_plain_atomic(operation, ty) => {
                self.access(addressing, op)
            }
            Kind::Index(index) => self.index(index),
            Kind::Global(id) => {
                self.constant(Type::I64, self.target.executable.global_address(id, self.target.device?.0))
            }
            Kind::Collective(Collective::SyncGrid) => return None,
            Kind::Collective(collective) => {
                self.plan.meets = Some(collective);
                match op.result {
                    ZERO => self.read(ZERO),
                    _ if collective == Collective::Shuffle => self.shuffle(op),
                    _ => self.interpret(op),
                }
            }
            Kind::Effect(Effect::Fence) => self.read(ZERO),
            Kind::Atomic(..)
            | Kind::Copy
            | Kind::Fill
            | Kind::Effect(Effect::DeclareRead | Effect::DeclareWrite) => self.interpret(op),
            _ => return None,
        })
    }

    fn index(&mut self, index: Index) -> Id {
        // The variants come in threes: x, y and z.
        let size = self.target.block[index as usize % 3];
        let (shape, is_round) = match index {
            Index::BlockDimX | Index::BlockDimY | Index::BlockDimZ => {
                return self.constant(Type::I32, size.into());
            }
            Index::ThreadX | Index::ThreadY | Index::ThreadZ if size == 1 => {
                return self.constant(Type::I32, 0);
            }
            Index::ThreadX | Index::ThreadY | Index::ThreadZ if !self.target.has_even_strips() => {
                (Shape::Varying, false)
            }
            Index::ThreadX => (Shape::Strided(1), true),
            Index::ThreadY | Index::ThreadZ => (Shape::Strided(0), false),
            _ => (Shape::Uniform, false),
        };
        let is_affine = shape == Shape::Uniform || matches!(self.target.block, [_, 1, 1]);
        self.push(
            Node::Index(index),
            Vec::new(),
            Type::I32,
            Facts { is_round, is_affine, ..Facts::of(shape) },
        )
    }

    /// `op` is where it comes from.
    fn pure(&mut self, pure: Pure, inputs: Vec<Id>, op: &Op) -> Id {
        let ty = match pure {
            Pure::Move => return inputs[0],
            Pure::Select => self.register_type(op.result),
            Pure::Binary(operator, _) if operator.is_comparison() => Type::I32,
            Pure::Unary(_, _, ty) | Pure::Binary(_, ty) | Pure::Math(_, ty) | Pure::Bits(_, ty) => ty,
        };
        let operands: Vec<_> =
            inputs.iter().map(|&id| (self.plan.values[id].facts, self.plan.constant(id))).collect();
        if let Some(constants) = operands.iter().map(|operand| operand.1).collect::<Option<Vec<_>>>()
            && let Some(bits) = pure.evaluate(std::array::from_fn(|at| constants.get(at).map_or(0, |it| *it)))
        {
            return self.constant(ty, bits);
        }
        let (mut facts, mut guard) = shapes::apply(pure, &operands, self.target.strip());
        if guard.is_some() && !self.plan.values[inputs[0]].is_early {
            facts.shape = Shape::Varying;
            guard = None;
        }
        let by_one_number = inputs.get(1).is_some_and(|&id| self.plan.shape(id).stride() == Some(0));
        if facts.shape == Shape::Varying && vector_form(pure, by_one_number).is_none() {
            return self.interpret(op);
        }
        let id = self.push(Node::Pure(pure, guard, *op), inputs, ty, facts);
        if guard.is_some() {
            self.move_to_guard_pass(id);
        }
        id
    }

    fn move_to_guard_pass(&mut self, id: Id) {
        if std::mem::replace(&mut self.plan.values[id].pass, GUARD_PASS) != GUARD_PASS {
            self.plan.values[id].inputs.clone().into_iter().for_each(|input| self.move_to_guard_pass(input));
        }
    }

    fn shuffle(&mut self, op: &Op) -> Id {
        let inputs = [op.arguments[1], op.arguments[2]].map(|register| {
            let id = self.read(register);
            self.spread(id)
        });
        // A warp may have several strips, and all must have their values first.
        self.next_pass();
        let Value { ty, facts, .. } = self.plan.values[inputs[0]];
        let id = self.push(Node::Shuffle, inputs.into(), ty, facts);
        self.plan.last_stage += 1;
        id
    }

    fn interpret(&mut self, op: &Op) -> Id {
        let inputs = op.arguments.map(|register| {
            let id = self.read(register);
            if self.plan.shape(id) == Shape::Uniform { id } else { self.spread(id) }
        });
        let origins = inputs.iter().map(|&id| self.plan.values[id].facts.origin);
        let origin = origins.chain([self.loaded_origin(op)]).fold(Origin::Unknown, Origin::join);
        self.next_pass();
        let facts = Facts { origin, ..Facts::of(Shape::Varying) };
        self.push(Node::Interpreted(*op), inputs.into(), self.register_type(op.result), facts)
    }

    fn loaded_origin(&self, op: &Op) -> Origin {
        let may_be_local = self.divergence.locals_escape && self.target.code.wide[op.result];
        if may_be_local { Origin::Local } else { Origin::Unknown }
    }
}
