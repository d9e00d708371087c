//! The host's operations in full: calls, and whatever the inner loop does not do or is not sure of.

use streamlanes_ir::{Effect, ExternId, FunctionId, GlobalId, Side, eval};

use super::{Call, Natives, Running, STACK_BYTES, Thread, ThreadStop, ticks};
use crate::code::{Code, Exit, FRAME, Kind, Op, Register, TICKS_PER_NANOSECOND, Target, ZERO};
use crate::memory::PAGE;
use crate::{Access, AccessKind, Accessor, Executable, Fault, FaultKind, Space};

/// The stack that a call takes besides its slots, for the return address and saved registers.
pub(super) const CALL_BYTES: u64 = 32;
/// Bounds the real memory that deep recursion takes.
const MOST_REGISTERS: usize = 1 << 25;
/// `memcpy` and `memset` move about 16 bytes in a nanosecond.
const BYTES_PER_TICK: u64 = 2;
/// The fuel for leaving the inner loop.
const STEP_FUEL: u64 = 40;

impl Thread {
    /// Calls a function with [`Self::arguments`].
    pub(super) fn enter(&mut self, executable: &Executable, function: FunctionId) -> Result<(), Fault> {
        let code = executable.code(function);
        let (base, top) = self.calls.last().map_or((0, self.stack_base), |call| (call.end, call.stack_top));
        let frame = top.next_multiple_of(code.frame_align);
        let stack_top = frame + code.frame_bytes + CALL_BYTES;
        let end = base + code.wide.len();
        if stack_top > self.stack_base + STACK_BYTES || end > MOST_REGISTERS {
            let name = &executable.function(function).name;
            return Err(overflow(&format!("`{name}`, called {} deep,", self.calls.len())));
        }
        self.registers.reserve(base, end);
        let registers = &mut self.registers[base..end];
        registers[..code.presets.len()].copy_from_slice(&code.presets);
        registers[FRAME] = frame;
        for (index, &parameter) in code.parameters.iter().enumerate() {
            let value = self.arguments.get(index).copied().unwrap_or(0);
            registers[parameter] = if code.wide[parameter] { value } else { value & 0xffff_ffff };
        }
        let location = executable.function(function).location;
        self.calls.push(Call {
            function,
            at: 0,
            base,
            end,
            stack_top,
            location,
            result: ZERO,
            wide_result: true,
        });
        Ok(())
    }

    pub(super) fn call(&mut self) -> &mut Call {
        self.calls.last_mut().expect("a running thread has a call")
    }

    pub(super) fn get(&self, register: Register) -> u64 {
        self.calls.last().map_or(0, |call| self.registers[call.base + register])
    }

    pub(super) fn set(&mut self, register: Register, value: u64) {
        if register != ZERO {
            let base = self.call().base;
            self.registers[base + register] = value;
        }
    }

    /// Reading the clock takes time even where instructions do not, or a loop on it would never end.
    pub(super) fn clock_duration(&self) -> u64 {
        TICKS_PER_NANOSECOND * if self.free_instructions { 1 } else { 20 }
    }
}

fn overflow(what: &str) -> Fault {
    let message = format!("{what} does not fit in the thread's stack of {} MiB", STACK_BYTES >> 20);
    Fault::fatal(FaultKind::StackOverflow, message)
}

impl Running<'_> {
    /// Carries out the operation or the exit at a place in a segment.
    pub(super) fn step(
        &mut self,
        function: FunctionId,
        at: usize,
        place: usize,
        natives: &mut dyn Natives,
    ) -> Result<Option<ThreadStop>, Fault> {
        let code = self.executable.code(function);
        let segment = &code.segments[at];
        self.burn(STEP_FUEL);
        self.thread.call().at += 1;
        if let Some(op) = segment.ops.get(place) {
            self.thread.call().location = op.location;
            self.let_go();
            let result = self.operate(op)?;
            self.thread.set(op.result, result);
            return Ok(None);
        }
        self.thread.call().location = segment.location;
        self.spend(segment.cost.issue.into(), &segment.cost);
        match &segment.exit {
            Exit::Call { target, arguments, result } => self.call(code, *target, arguments, *result, natives),
            Exit::Return(value) => {
                let value = self.thread.get(*value);
                self.keep_departing_local();
                self.thread.calls.pop();
                self.thread.resume(value);
                Ok(self.thread.calls.is_empty().then_some(ThreadStop::Finished(value)))
            }
            exit => {
                let name = &self.executable.function(function).name;
                let target =
                    exit.target(self.thread.get(exit.selector())).ok_or_else(|| Fault::unreachable(name))?;
                self.thread.call().at = self.executable.quick_code(function).starts[target];
                let Some(repeated) = code.segments[target].heads.filter(|_| target <= at) else {
                    return Ok(None);
                };
                let counter = code.loops[repeated].counter;
                self.thread.set(counter, self.thread.get(counter).wrapping_sub(1));
                self.repeat(function, target)
            }
        }
    }

    fn call(
        &mut self,
        code: &Code,
        target: Target,
        arguments: &[Register],
        result: Register,
        natives: &mut dyn Natives,
    ) -> Result<Option<ThreadStop>, Fault> {
        let thread = &mut *self.thread;
        let call = thread.call();
        call.result = result;
        call.wide_result = code.wide[result];
        let base = call.base;
        thread.arguments.clear();
        thread.arguments.extend(arguments.iter().map(|argument| thread.registers[base + argument]));
        let callee = match target {
            Target::Function(id) => id,
            Target::Pointer(pointer) => self.executable.callee_at(thread.get(pointer), Side::Host)?,
            Target::Extern(id) => return self.call_extern(id, natives),
        };
        thread.enter(self.executable, callee).map(|()| None)
    }

    fn call_extern(&mut self, id: ExternId, natives: &mut dyn Natives) -> Result<Option<ThreadStop>, Fault> {
        self.let_go();
        self.thread.disturbances += u64::from(!self.executable.is_skippable(id));
        if let Some(watch) = &mut self.memory.watch {
            watch.set_call(self.thread.call().location);
        }
        let Some(answer) = natives.call(id, &self.thread.arguments, self.memory) else {
            return Ok(Some(ThreadStop::Extern { id, arguments: self.thread.arguments.clone() }));
        };
        let (value, nanoseconds) = answer.or_else(|fault| self.tolerate(Err(fault)).map(|()| (0, 0)))?;
        self.thread.resume(value);
        self.charge(ticks(nanoseconds), nanoseconds.min(1000));
        Ok(None)
    }

    /// Gives the operation's result, if it has one.
    fn operate(&mut self, op: &Op) -> Result<u64, Fault> {
        let inputs @ [a, b, c] = op.inputs().map(|input| self.thread.get(input));
        match op.kind {
            Kind::Pure(pure) => pure
                .evaluate(inputs)
                .ok_or_else(|| Fault::fatal(FaultKind::DivideByZero, "integer division by zero")),
            Kind::Global(id) => self.thread_local(id),
            Kind::Load(addressing) => {
                let address = addressing.address(a, b);
                self.admit(address, addressing.size.into(), AccessKind::of(op))?;
                Ok(self.memory.peek(address, addressing.size))
            }
            Kind::Store(addressing) => {
                let address = addressing.address(a, b);
                self.admit(address, addressing.size.into(), AccessKind::of(op))?;
                self.memory.poke(address, addressing.size, c).map(|()| 0)
            }
            Kind::Copy | Kind::Fill if c == 0 => Ok(0),
            Kind::Copy | Kind::Fill => self.copy_or_fill(op.kind == Kind::Copy, inputs).map(|()| 0),
            Kind::StackAllocate => {
                let start = self.thread.call().stack_top.next_multiple_of(16);
                if start.saturating_add(a) > self.thread.stack_base + STACK_BYTES {
                    return Err(overflow(&format!("an array of {} bytes", a as i64)));
                }
                self.thread.call().stack_top = start + a;
                Ok(start)
            }
            Kind::Atomic(operation, ty, addressing) => {
                let address = addressing.address(a, b);
                let expected = self.thread.get(op.arguments[3]);
                self.admit(address, addressing.size.into(), AccessKind::of(op))?;
                let old = self.memory.peek(address, addressing.size);
                self.memory
                    .poke(address, addressing.size, eval::atomic(operation, ty, old, c, expected))
                    .map(|()| old)
            }
            Kind::Effect(Effect::Clock) => {
                self.thread.disturbances += 1;
                self.thread.clock += self.thread.clock_duration();
                self.thread.note_clock_read();
                Ok(self.thread.now())
            }
            Kind::Effect(Effect::Fence) => Ok(0),
            Kind::Effect(effect @ (Effect::DeclareRead | Effect::DeclareWrite)) => {
                let kind = if effect == Effect::DeclareWrite { AccessKind::Write } else { AccessKind::Read };
                self.memory.watch.iter_mut().for_each(|watch| watch.note(op.location, kind, a, b));
                Ok(0)
            }
            Kind::Effect(Effect::Trap) => Err(Fault::fatal(FaultKind::Trap, "the program called a trap")),
            Kind::Index(_) | Kind::Collective(_) | Kind::Effect(_) => {
                Err(Fault::fatal(FaultKind::BadCall, "this works only in a kernel"))
            }
        }
    }

    fn copy_or_fill(&mut self, copies: bool, [to, from, bytes]: [u64; 3]) -> Result<(), Fault> {
        if copies {
            self.admit(from, bytes, &[AccessKind::Read])?;
        }
        self.admit(to, bytes, &[AccessKind::Write])?;
        let done =
            if copies { self.memory.copy(to, from, bytes) } else { self.memory.fill(to, from as u8, bytes) };
        // Whole pages are shared and not moved, so a long copy takes little real time.
        self.charge(bytes / BYTES_PER_TICK, 20 + bytes.min(PAGE) / 16 + bytes / 1024);
        done.or_else(|fault| if fault.fatal { Err(fault) } else { Ok(()) })
    }

    pub(super) fn admit(&mut self, address: u64, bytes: u64, kinds: &[AccessKind]) -> Result<(), Fault> {
        if let Some(watch) = &mut self.memory.watch {
            kinds.iter().for_each(|&kind| watch.note(self.thread.call().location, kind, address, bytes));
        }
        let write = kinds.iter().any(|kind| kind.writes());
        let verdict = self.memory.check(Access { by: Accessor::Host, address, bytes, write });
        self.tolerate(verdict)?;
        self.memory.note_host_use(address, bytes);
        if write && let Some(record) = self.memory.note_write(address, bytes) {
            record.stack = Some(self.thread.stack());
        }
        Ok(())
    }

    fn thread_local(&mut self, id: GlobalId) -> Result<u64, Fault> {
        if let Some(&address) = self.thread.thread_locals.get(&id) {
            return Ok(address);
        }
        let global = &self.executable.program().globals[id.index()];
        let address = self.memory.allocate(global.size, Space::Pageable, &format!("`{}`", global.name));
        let address = address.ok_or_else(Fault::out_of_allocations)?;
        self.executable.initialize(id, address, 0, self.memory)?;
        self.thread.thread_locals.insert(id, address);
        Ok(address)
    }
}
