//! The plainest possible interpreter, to say what a program means.

use streamlanes_ir::*;

/// Each call of an extern with its arguments, then the program's result and its first global.
/// `None` if it divides by zero or runs too long.
pub fn observe(program: &Program, arguments: &[u64], fuel: u32) -> Option<Vec<u64>> {
    let mut machine = Machine { program, memory: vec![0; 8], globals: Vec::new(), seen: Vec::new(), fuel };
    for global in &program.globals {
        let start = machine.allocate(global.size);
        machine.memory[start as usize..][..global.bytes.len()].copy_from_slice(&global.bytes);
        machine.globals.push(start);
    }
    let result = machine.call(program.entry, arguments)?;
    let first = &machine.memory[machine.globals[0] as usize..][..program.globals[0].size as usize];
    machine.seen.extend(first.iter().map(|&byte| u64::from(byte)).chain([result]));
    Some(machine.seen)
}

struct Machine<'a> {
    program: &'a Program,
    memory: Vec<u8>,
    globals: Vec<u64>,
    seen: Vec<u64>,
    fuel: u32,
}

impl Machine<'_> {
    fn allocate(&mut self, bytes: u64) -> u64 {
        let start = self.memory.len();
        self.memory.resize(start + bytes as usize, 0);
        start as u64
    }

    fn bytes(&mut self, address: u64, offset: i64, count: u64) -> &mut [u8] {
        &mut self.memory[address.wrapping_add_signed(offset) as usize..][..count as usize]
    }

    fn call(&mut self, id: FunctionId, arguments: &[u64]) -> Option<u64> {
        let function = &self.program.functions[id.index()];
        let slots: Vec<u64> = function.slots.iter().map(|slot| self.allocate(slot.size)).collect();
        let mut registers = vec![0; function.registers.len()];
        for (parameter, &argument) in function.parameters.iter().zip(arguments) {
            registers[parameter.index()] = argument;
        }
        let mut block = &function.blocks[0];
        loop {
            self.fuel = self.fuel.checked_sub(1)?;
            for instruction in &block.instructions {
                let value = self.execute(instruction, function, &registers, &slots)?;
                if let Some(result) = instruction.result {
                    registers[result.index()] = value;
                }
            }
            let next = match block.terminator {
                Terminator::Jump(target) => target,
                Terminator::Branch { condition, if_true, .. } if read(condition, &registers) != 0 => if_true,
                Terminator::Branch { if_false, .. } => if_false,
                Terminator::Switch { value, ref cases, default } => {
                    cases.iter().find(|case| case.0 == read(value, &registers)).map_or(default, |case| case.1)
                }
                Terminator::Return(value) => return Some(value.map_or(0, |value| read(value, &registers))),
                Terminator::Unreachable => return None,
            };
            block = &function.blocks[next.index()];
        }
    }

    fn execute(
        &mut self,
        instruction: &Instruction,
        function: &Function,
        registers: &[u64],
        slots: &[u64],
    ) -> Option<u64> {
        let get = |operand| read(operand, registers);
        match instruction.operation {
            Operation::Move(value) => return Some(get(value)),
            Operation::Unary(operator, value) => {
                let to = function.registers[instruction.result?.index()];
                return Some(eval::unary(operator, function.operand_type(value), to, get(value)));
            }
            Operation::Binary(operator, a, b) => {
                return eval::binary(operator, function.operand_type(a), get(a), get(b));
            }
            Operation::Select { condition, if_true, if_false } => {
                return Some(get(if get(condition) != 0 { if_true } else { if_false }));
            }
            Operation::SlotAddress(slot) => return Some(slots[slot.index()]),
            Operation::SymbolAddress(Symbol::Global(id)) => return Some(self.globals[id.index()]),
            Operation::SymbolAddress(Symbol::Function(id)) => return Some(u64::from(id.0) + 1),
            Operation::StackAllocate { bytes } => return Some(self.allocate(get(bytes))),
            Operation::Load { ty, address, offset, .. } => {
                let bytes = self.bytes(get(address), offset, ty.size().into());
                return Some(eval::extend(
                    ty,
                    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
                ));
            }
            Operation::Store { ty, address, offset, value, .. } => {
                let bytes = self.bytes(get(address), offset, ty.size().into());
                bytes.copy_from_slice(&get(value).to_le_bytes()[..ty.size() as usize]);
            }
            Operation::CopyBytes { to, from, bytes } => {
                let from = get(from) as usize;
                self.memory.copy_within(from..from + get(bytes) as usize, get(to) as usize);
            }
            Operation::FillBytes { to, byte, bytes } => {
                self.bytes(get(to), 0, get(bytes)).fill(get(byte) as u8)
            }
            Operation::Call { callee, ref arguments } => {
                let arguments: Vec<u64> = arguments.iter().map(|&argument| get(argument)).collect();
                match callee {
                    Callee::Function(id) => return self.call(id, &arguments),
                    Callee::Pointer(pointer) => {
                        return self.call(FunctionId(get(pointer) as u32 - 1), &arguments);
                    }
                    Callee::Extern(_) | Callee::Intrinsic(_) => self.seen.extend(arguments),
                }
            }
        }
        Some(0)
    }
}

fn read(operand: Operand, registers: &[u64]) -> u64 {
    match operand {
        Operand::Register(register) => registers[register.index()],
        Operand::Constant(_, bits) => bits,
    }
}
