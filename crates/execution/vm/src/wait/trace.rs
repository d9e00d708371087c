//! Runs one trip of a loop on the side, and records how each value came about.

use rustc_hash::FxHashMap;
use streamlanes_ir::{BinaryOp, Collective, Effect, FunctionId, MemoryType, Type, UnaryOp, eval};

use super::{Place, Poller};
use crate::Executable;
use crate::code::{Addressing, Code, Exit, FRAME, Kind, Op, Pure, Register, Target, ZERO};

/// A trip that takes more is doing work, whatever else it does.
const MOST_STEPS: usize = 2000;
const LONGEST_COPY: u64 = 128;

pub(super) type NodeId = usize;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub source: Source,
    /// Its value on the traced trip.
    pub value: u64,
    /// Whether it depends on the clock or on memory that others are expected to write.
    pub awaited: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Constant,
    /// What a place held when the trip began.
    Input,
    /// The time, which grows by the trip's duration.
    Time,
    Pure(Pure, [NodeId; 3]),
}

/// A place that the trip used.
pub(super) struct Cell {
    pub place: Place,
    /// Set if it was read before it was written.
    pub input: Option<NodeId>,
    pub output: NodeId,
    /// What memory held when the trip began.
    pub initial: u64,
    /// Whether it is volatile or atomic, and not the thread's own.
    pub public: bool,
    /// Whether it is a register or on the thread's own stack.
    pub private: bool,
}

#[derive(Default)]
pub(crate) struct Trip {
    pub(super) nodes: Vec<Node>,
    /// The nodes that chose the path and the addresses.
    pub(super) guards: Vec<NodeId>,
    /// Those of them that chose the path.
    pub(super) branches: Vec<NodeId>,
    pub(super) cells: Vec<Cell>,
    pub(super) sleeps: bool,
    pub duration: u64,
    /// Those that it ran, each with its function unless that is the loop's own.
    pub segments: Vec<(Option<FunctionId>, usize)>,
}

struct Call<'a> {
    function: Option<FunctionId>,
    code: &'a Code,
    at: usize,
    registers: FxHashMap<Register, NodeId>,
    stack_top: u64,
}

pub(super) struct Tracer<'a, P> {
    executable: &'a Executable,
    poller: &'a P,
    trip: Trip,
    calls: Vec<Call<'a>>,
    /// Whether the present segment has polled, which no cache can answer.
    polled: bool,
}

impl<'a, P: Poller> Tracer<'a, P> {
    pub fn new(executable: &'a Executable, poller: &'a P) -> Self {
        Self { executable, poller, trip: Trip::default(), calls: Vec::new(), polled: false }
    }

    pub fn trace(mut self, code: &'a Code, head: usize) -> Option<Trip> {
        let body = &code.loops[code.segments[head].heads?].segments;
        let stack_top = self.poller.stack_top();
        self.calls.push(Call { function: None, code, at: head, registers: FxHashMap::default(), stack_top });
        self.constant(0);
        let mut steps = 0;
        loop {
            let call = self.calls.last()?;
            let segment = &call.code.segments[call.at];
            self.trip.segments.push((call.function, call.at));
            steps += segment.ops.len() + 1;
            if steps > MOST_STEPS || !body.contains(&self.calls[0].at) {
                return None;
            }
            for op in &segment.ops {
                let result = self.run(op)?;
                self.set(op.result, result);
            }
            self.trip.duration += self.poller.duration(segment, std::mem::take(&mut self.polled));
            self.leave(&segment.exit)?;
            if self.calls.len() == 1 && self.calls[0].at == head {
                // What the callees left on the stack is dead.
                let poller = self.poller;
                let dead =
                    |place| matches!(place, Place::Memory(at, _) if poller.is_private(at) && at >= stack_top);
                self.trip.cells.retain(|cell| cell.input.is_some() || !dead(cell.place));
                return Some(self.trip);
            }
        }
    }

    fn leave(&mut self, exit: &Exit) -> Option<()> {
        match exit {
            Exit::Call { target, arguments, .. } => {
                let id = match *target {
                    Target::Function(id) => id,
                    Target::Pointer(pointer) => {
                        self.executable.callee_at(self.fixed(pointer), P::SIDE).ok()?
                    }
                    Target::Extern(_) => return None,
                };
                let code = self.executable.code(id);
                let frame = self.calls.last()?.stack_top.next_multiple_of(code.frame_align);
                let parameters = code.parameters.iter().zip(arguments);
                let mut registers: FxHashMap<_, _> =
                    parameters.map(|(&to, &from)| (to, self.get(from))).collect();
                registers.insert(FRAME, self.constant(frame));
                self.calls.push(Call {
                    function: Some(id),
                    code,
                    at: 0,
                    registers,
                    stack_top: frame + code.frame_bytes,
                });
            }
            Exit::Return(value) => {
                let value = self.get(*value);
                self.calls.pop();
                let caller = self.calls.last_mut()?;
                let Exit::Call { result, .. } = caller.code.segments[caller.at].exit else { return None };
                caller.at += 1;
                self.set(result, value);
            }
            _ => {
                self.calls.last_mut()?.at = exit.target(self.fixed(exit.selector()))?;
                self.trip.branches.extend(self.trip.guards.last());
            }
        }
        Some(())
    }

    fn run(&mut self, op: &Op) -> Option<NodeId> {
        let [a, b, c] = op.inputs();
        match op.kind {
            Kind::Pure(Pure::Move) => Some(self.get(a)),
            Kind::Pure(pure) => {
                let inputs = op.inputs().map(|input| self.get(input));
                self.pure(pure, inputs)
            }
            Kind::Index(index) => Some(self.constant(self.poller.index(index)?)),
            Kind::Global(id) => Some(self.constant(self.poller.global(id)?)),
            Kind::Load(addressing) => {
                let address = addressing.address(self.fixed(a), self.fixed(b));
                self.load(address, addressing)
            }
            Kind::Store(addressing) => {
                let address = addressing.address(self.fixed(a), self.fixed(b));
                let value = self.get(c);
                self.store(address, addressing, value)
            }
            Kind::Copy | Kind::Fill => self.copy_or_fill(op),
            Kind::Atomic(operation, ty, addressing) => {
                let [base, index, value, expected] = op.arguments.map(|input| self.fixed(input));
                let address = addressing.address(base, index);
                let old = self.load(address, addressing)?;
                self.trip.guards.push(old);
                let new =
                    self.constant(eval::atomic(operation, ty, self.trip.nodes[old].value, value, expected));
                self.store(address, addressing, new).and(Some(old))
            }
            Kind::Effect(Effect::Clock) => {
                self.trip.duration += self.poller.clock_duration();
                let time = self.push(Node {
                    source: Source::Time,
                    value: self.poller.now() + self.trip.duration,
                    awaited: true,
                });
                let shift = self.constant(P::CLOCK_SHIFT.into());
                self.pure(Pure::Binary(BinaryOp::ShiftRightUnsigned, Type::I64), [time, shift, 0])
            }
            Kind::Effect(Effect::Sleep) => {
                let nanoseconds = self.fixed(a);
                self.trip.duration += self.poller.sleep_duration(nanoseconds)?;
                self.trip.sleeps = true;
                Some(0)
            }
            Kind::Effect(Effect::Fence) => Some(0),
            Kind::Collective(Collective::SyncThreads | Collective::SyncWarp) => {
                self.poller.passes_barriers().then_some(0)
            }
            _ => None,
        }
    }

    /// Moves a small struct piece by piece, keeping the pieces in which it was written.
    fn copy_or_fill(&mut self, op: &Op) -> Option<NodeId> {
        let [to, from, bytes] = op.inputs().map(|input| self.fixed(input));
        let mut done = 0;
        while done < bytes {
            let target = to.wrapping_add(done);
            let source = from.wrapping_add(done);
            let sizes = [8, 4, 2, 1].into_iter().filter(|&size| u64::from(size) <= bytes - done);
            let fits =
                |&size: &u8| self.cell_at(target, size).is_some() && self.cell_at(source, size).is_some();
            let piece = Addressing::plain(sizes.into_iter().find(fits).filter(|_| bytes <= LONGEST_COPY)?);
            let value = match op.kind {
                Kind::Copy if to.abs_diff(from) < bytes => return None,
                Kind::Copy => self.load(source, piece)?,
                _ => self.constant(u64::from_le_bytes([from as u8; 8]) >> (64 - 8 * piece.size)),
            };
            self.store(target, piece, value)?;
            done += u64::from(piece.size);
        }
        Some(0)
    }

    /// The cell of exactly these bytes, if there is one; `None` if a cell holds only some of them.
    fn cell_at(&self, address: u64, size: u8) -> Option<Option<usize>> {
        let overlaps = |cell: &Cell| match cell.place {
            Place::Memory(at, bytes) => {
                at.wrapping_sub(address) < size.into() || address.wrapping_sub(at) < bytes.into()
            }
            Place::Register(_) => false,
        };
        match self.trip.cells.iter().position(overlaps) {
            Some(index) if self.trip.cells[index].place != Place::Memory(address, size) => None,
            found => Some(found),
        }
    }

    fn load(&mut self, address: u64, access: Addressing) -> Option<NodeId> {
        self.polled |= access.volatile && !self.poller.is_private(address);
        if let Some(index) = self.cell_at(address, access.size)? {
            return Some(self.trip.cells[index].output);
        }
        let value = self.poller.load(address, access.size, false)?;
        Some(self.input(Place::Memory(address, access.size), value, access.volatile))
    }

    fn store(&mut self, address: u64, access: Addressing, value: NodeId) -> Option<NodeId> {
        let initial = self.poller.load(address, access.size, true)?;
        let narrow = |ty| Pure::Unary(UnaryOp::Narrow(ty), Type::I32, Type::I32);
        let output = match access.size {
            1 => self.pure(narrow(MemoryType::U8), [value, 0, 0])?,
            2 => self.pure(narrow(MemoryType::U16), [value, 0, 0])?,
            _ => value,
        };
        let private = self.poller.is_private(address);
        if private && address >= self.calls[0].stack_top && self.cell_at(address, access.size).is_none() {
            // One callee after another lays out the same stack in its own way.
            let end = address + u64::from(access.size);
            let overlaps = |place| matches!(place, Place::Memory(at, size) if at < end && address < at + u64::from(size));
            self.trip.cells.retain(|cell| cell.input.is_some() || !overlaps(cell.place));
        }
        let index = self.cell_at(address, access.size)?.unwrap_or_else(|| {
            let place = Place::Memory(address, access.size);
            self.trip.cells.push(Cell { place, input: None, output, initial, public: false, private });
            self.trip.cells.len() - 1
        });
        self.trip.cells[index].output = output;
        self.trip.cells[index].public |= access.volatile && !private;
        Some(0)
    }

    fn get(&mut self, register: Register) -> NodeId {
        let call = &self.calls[self.calls.len() - 1];
        match (call.registers.get(&register), call.code.presets.get(register)) {
            (Some(&node), _) => node,
            _ if register == ZERO => 0,
            (None, Some(&constant)) if register != FRAME => self.constant(constant),
            _ if self.calls.len() > 1 => 0,
            _ => {
                let node = self.input(Place::Register(register), self.poller.register(register), false);
                self.calls[0].registers.insert(register, node);
                node
            }
        }
    }

    fn set(&mut self, register: Register, output: NodeId) {
        let Some(call) = self.calls.last_mut().filter(|_| register != ZERO) else { return };
        call.registers.insert(register, output);
        if self.calls.len() == 1 {
            let place = Place::Register(register);
            match self.trip.cells.iter_mut().find(|cell| cell.place == place) {
                Some(cell) => cell.output = output,
                None => self.trip.cells.push(Cell {
                    place,
                    input: None,
                    output,
                    initial: 0,
                    public: false,
                    private: true,
                }),
            }
        }
    }

    /// The value of a register that must be the same on every skipped trip.
    fn fixed(&mut self, register: Register) -> u64 {
        let node = self.get(register);
        self.trip.guards.push(node);
        self.trip.nodes[node].value
    }

    fn input(&mut self, place: Place, value: u64, awaited: bool) -> NodeId {
        let node = self.push(Node { source: Source::Input, value, awaited });
        let private = !matches!(place, Place::Memory(address, _) if !self.poller.is_private(address));
        let public = awaited && !private;
        self.trip.cells.push(Cell {
            place,
            input: Some(node),
            output: node,
            initial: value,
            public,
            private,
        });
        node
    }

    fn pure(&mut self, pure: Pure, inputs: [NodeId; 3]) -> Option<NodeId> {
        let value = pure.evaluate(inputs.map(|input| self.trip.nodes[input].value))?;
        let awaited = inputs.iter().any(|&input| self.trip.nodes[input].awaited);
        if matches!(pure, Pure::Binary(operator, ty) if operator.is_division() && !ty.is_float()) {
            self.trip.guards.push(inputs[1]);
        }
        Some(self.push(Node { source: Source::Pure(pure, inputs), value, awaited }))
    }

    fn constant(&mut self, value: u64) -> NodeId {
        self.push(Node { source: Source::Constant, value, awaited: false })
    }

    fn push(&mut self, node: Node) -> NodeId {
        self.trip.nodes.push(node);
        self.trip.nodes.len() - 1
    }
}
