//! Which buffers a kernel may reach, write, or take the length of a loop from.
//!
//! This is read from the kernel's code, for blocks that are skipped or have yet to run.

use rustc_hash::FxHashSet;
use std::ops::Range;
use streamlanes_ir::{
    Callee, Effect, Function, FunctionId, GlobalId, Instruction, Intrinsic, KernelParameter, MemoryType,
    Operand, Operation, Program, Storage, Symbol, Type,
};
use streamlanes_vm::{Executable, Launch, Memory, Region, Space};

/// How much of the start of each buffer is searched for pointers to others.
const SEARCHED_BYTES: u64 = 64 * 1024;

/// A set of places in memory, with a bit for what each parameter points into.
type Places = u64;
/// Local and shared memory.
const PRIVATE: Places = 1 << 63;
/// Any buffer that the kernel can reach.
const ANYWHERE: Places = 1 << 62;

#[derive(Default)]
pub(crate) struct KernelUses {
    pub prints: bool,
    written: Places,
    steering: Places,
    guiding: Places,
    globals: Vec<GlobalId>,
    loads_pointers: bool,
}

pub(crate) struct Buffers {
    pub reached: Vec<Region>,
    pub written: Vec<Region>,
    /// Their values decide when a loop ends.
    pub steering: Vec<Region>,
    /// Their values decide any branch or address.
    pub guiding: Vec<Region>,
}

impl Buffers {
    /// The addresses of those that the kernel cannot write.
    pub fn inputs(&self) -> Vec<Range<u64>> {
        let written: FxHashSet<_> = self.written.iter().map(|buffer| buffer.id).collect();
        let inputs = self.reached.iter().filter(|buffer| !written.contains(&buffer.id));
        inputs.map(|buffer| buffer.base..buffer.base + buffer.bytes).collect()
    }
}

impl KernelUses {
    pub fn new(program: &Program, kernel: FunctionId) -> Self {
        let mut uses = Self::default();
        let mut pending = vec![kernel];
        let mut seen = FxHashSet::from_iter([kernel]);
        while let Some(id) = pending.pop() {
            let flow = Flow::new(program, &program.functions[id.index()]);
            // A callee's parameters may point into any of the kernel's buffers.
            let for_kernel = |places| if id != kernel && places & !PRIVATE != 0 { ANYWHERE } else { places };
            uses.written |= for_kernel(flow.written);
            uses.steering |= for_kernel(flow.steering());
            uses.guiding |= if id == kernel { flow.guiding() } else { ANYWHERE };
            for Instruction { operation, .. } in flow.instructions() {
                match *operation {
                    Operation::SymbolAddress(Symbol::Global(global)) => uses.globals.push(global),
                    Operation::SymbolAddress(Symbol::Function(callee))
                    | Operation::Call { callee: Callee::Function(callee), .. } => {
                        pending.extend(seen.insert(callee).then_some(callee));
                    }
                    Operation::Call { callee: Callee::Pointer(_), .. } => uses.written |= ANYWHERE,
                    Operation::Call {
                        callee: Callee::Intrinsic(Intrinsic::Effect(Effect::Printf)), ..
                    } => {
                        uses.prints = true;
                    }
                    Operation::Load { ty: MemoryType::I64, .. } => uses.loads_pointers = true,
                    _ => {}
                }
            }
        }
        uses
    }

    pub fn buffers(&self, launch: &Launch, executable: &Executable, memory: &Memory) -> Buffers {
        let buffer_at = |address| {
            let is_open = |region: &Region| !matches!(region.space, Space::Pageable | Space::ReadOnly);
            memory.find(address).filter(|region| region.live && region.bytes > 0 && is_open(region))
        };
        let buffers_in = |bytes: &[u8]| -> Vec<Region> {
            bytes.as_chunks().0.iter().filter_map(|&word| buffer_at(u64::from_le_bytes(word))).collect()
        };
        let arguments: Vec<_> = launch.arguments.iter().map(|argument| buffers_in(argument)).collect();
        let globals = self.globals.iter().map(|&id| executable.global_address(id, launch.device));
        let mut pending: Vec<_> =
            arguments.iter().flatten().copied().chain(globals.filter_map(buffer_at)).collect();
        let mut reached = Vec::new();
        let mut seen = FxHashSet::default();
        while let Some(buffer) = pending.pop() {
            if !seen.insert(buffer.id) {
                continue;
            }
            reached.push(buffer);
            if self.loads_pointers {
                let mut start = vec![0; buffer.bytes.min(SEARCHED_BYTES) as usize];
                memory.read(buffer.base, &mut start).ok();
                pending.extend(buffers_in(&start));
            }
        }
        let select = |places: Places| match places & ANYWHERE {
            0 => {
                let chosen =
                    arguments.iter().enumerate().filter(|(index, _)| places & parameter(*index) != 0);
                chosen.flat_map(|(_, buffers)| buffers).copied().collect()
            }
            _ => reached.clone(),
        };
        let [written, steering, guiding] = [self.written, self.steering, self.guiding].map(select);
        Buffers { reached, written, steering, guiding }
    }
}

fn parameter(index: usize) -> Places {
    1 << index.min(ANYWHERE.ilog2() as usize)
}

/// All that a register may ever hold.
#[derive(Clone, Copy, Default, PartialEq)]
struct Value {
    points_into: Places,
    loaded_from: Places,
}

impl Value {
    fn or(self, other: Self) -> Self {
        Self {
            points_into: self.points_into | other.points_into,
            loaded_from: self.loaded_from | other.loaded_from,
        }
    }
}

/// How pointers and loaded values spread through one function.
struct Flow<'a> {
    function: &'a Function,
    registers: Vec<Value>,
    written: Places,
    /// Where the values in private memory were loaded from.
    kept_privately: Places,
}

impl<'a> Flow<'a> {
    fn new(program: &Program, function: &'a Function) -> Self {
        let mut registers = vec![Value::default(); function.registers.len()];
        for (index, register) in function.parameters.iter().enumerate() {
            let kind = function.kernel.as_ref().map(|kernel| kernel.parameters[index]);
            let is_struct = matches!(kind, Some(KernelParameter::Aggregate { .. }));
            registers[register.index()].points_into = if is_struct { PRIVATE } else { parameter(index) };
        }
        let mut flow = Self { function, registers, written: 0, kept_privately: 0 };
        loop {
            let before = (flow.registers.clone(), flow.kept_privately);
            flow.instructions().for_each(|instruction| flow.apply(program, instruction));
            if before.0 == flow.registers && before.1 == flow.kept_privately {
                return flow;
            }
        }
    }

    fn instructions(&self) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        self.function.blocks.iter().flat_map(|block| &block.instructions)
    }

    fn value(&self, operand: Operand) -> Value {
        operand.register().map_or(Value::default(), |register| self.registers[register.index()])
    }

    fn load(&self, address: Value) -> Value {
        let private = if address.points_into & PRIVATE == 0 { 0 } else { self.kept_privately };
        Value {
            points_into: ANYWHERE,
            loaded_from: address.points_into & !PRIVATE | address.loaded_from | private,
        }
    }

    fn store(&mut self, address: Value, value: Value) {
        self.written |= address.points_into;
        if address.points_into & PRIVATE != 0 {
            self.kept_privately |= value.loaded_from;
        }
    }

    fn apply(&mut self, program: &Program, instruction: &Instruction) {
        let mut result = Value::default();
        instruction.operation.for_each_operand(|&operand| result = result.or(self.value(operand)));
        match &instruction.operation {
            Operation::SlotAddress(_) | Operation::StackAllocate { .. } => result.points_into = PRIVATE,
            Operation::SymbolAddress(Symbol::Global(id)) => {
                result.points_into = match program.globals[id.index()].storage {
                    Storage::Shared | Storage::DynamicShared | Storage::ReadOnly => PRIVATE,
                    _ => ANYWHERE,
                };
            }
            Operation::Load { .. } => result = self.load(result),
            &Operation::Store { address, value, .. } => self.store(self.value(address), self.value(value)),
            &Operation::FillBytes { to, byte, .. } => self.store(self.value(to), self.value(byte)),
            &Operation::CopyBytes { to, from, .. } => self.store(self.value(to), self.load(self.value(from))),
            Operation::Call { callee: Callee::Intrinsic(Intrinsic::Atomic(_)), arguments } => {
                self.store(self.value(arguments[0]), result);
                result = self.load(self.value(arguments[0]));
            }
            Operation::Call { callee: Callee::Function(_) | Callee::Pointer(_), .. } => {
                result = self.load(result);
            }
            _ => {}
        }
        if let Some(register) = instruction.result {
            if self.function.registers[register.index()] != Type::I64 {
                result.points_into = 0;
            }
            self.registers[register.index()] = self.registers[register.index()].or(result);
        }
    }

    fn guiding(&self) -> Places {
        let mut places = 0;
        let mut guides = |&operand: &Operand| places |= self.value(operand).loaded_from;
        self.function.blocks.iter().for_each(|block| block.terminator.for_each_operand(&mut guides));
        for Instruction { operation, .. } in self.instructions() {
            match operation {
                Operation::Load { address, .. } | Operation::Store { address, .. } => guides(address),
                Operation::Call { callee: Callee::Intrinsic(Intrinsic::Atomic(_)), arguments } => {
                    guides(&arguments[0])
                }
                Operation::CopyBytes { .. }
                | Operation::FillBytes { .. }
                | Operation::Call { callee: Callee::Pointer(_), .. } => {
                    operation.for_each_operand(&mut guides);
                }
                _ => {}
            }
        }
        places
    }

    /// Blocks keep the order of the source, so a loop runs from a backward jump's target to the jump.
    fn steering(&self) -> Places {
        let blocks = &self.function.blocks;
        let mut places = 0;
        for (last, block) in blocks.iter().enumerate() {
            for head in block.terminator.successors().into_iter().filter(|head| head.index() <= last) {
                let body = head.index()..=last;
                for terminator in blocks[body.clone()].iter().map(|block| &block.terminator) {
                    if terminator.successors().iter().any(|next| !body.contains(&next.index())) {
                        terminator.for_each_operand(|&condition| places |= self.value(condition).loaded_from);
                    }
                }
            }
        }
        places
    }
}
