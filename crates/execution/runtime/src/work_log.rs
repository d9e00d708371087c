//! What each kernel was given and what each copy moved, for a caller that wants to do the same elsewhere.

use crate::Run;
use crate::commands::{Command, KernelLaunch};
use crate::machine::Machine;
use std::collections::HashMap;
use streamlanes_ir::{KernelParameter, MemoryType};
use streamlanes_model::{BufferRange, OperationId};

/// How many words of each copy are kept, spread evenly from its first to its last.
const SAMPLED_WORDS: u64 = 33;
const WORD: u64 = 4;

#[derive(Default)]
pub struct WorkLog {
    pub launches: Vec<LoggedLaunch>,
    /// For each copy and memset whose values are known: some of the words that it wrote, each with its number.
    pub written: HashMap<OperationId, Vec<(u64, u32)>>,
}

pub struct LoggedLaunch {
    pub operation: OperationId,
    /// As the program declares it.
    pub kernel: String,
    /// `None` for a struct, or a whole number that is too large for a double.
    pub arguments: Vec<Option<Passed>>,
    pub dynamic_shared: u32,
}

pub enum Passed {
    /// From there to the end of its buffer.
    Pointer(BufferRange),
    Number(f64),
}

impl Run {
    /// Call it before the first step.
    pub fn log_work(&mut self) {
        self.machine.recorder.work_log = Some(WorkLog::default());
    }

    pub fn take_work_log(&mut self) -> WorkLog {
        self.machine.recorder.work_log.take().unwrap_or_default()
    }
}

/// Call it once the operation has had its effect.
pub(crate) fn log_work(machine: &mut Machine, operation: OperationId, command: &Command) {
    let Some(mut log) = machine.recorder.work_log.take() else { return };
    match command {
        Command::Kernel(kernel) => log.launches.push(logged_launch(machine, operation, kernel)),
        _ => log.written.extend(written_words(machine, operation).map(|words| (operation, words))),
    }
    machine.recorder.work_log = Some(log);
}

fn logged_launch(machine: &Machine, operation: OperationId, kernel: &KernelLaunch) -> LoggedLaunch {
    let function = &machine.executable.program().functions[kernel.launch.kernel.index()];
    let parameters = function.kernel.iter().flat_map(|kernel| &kernel.parameters);
    let passed = |(parameter, bytes): (&KernelParameter, &Vec<u8>)| {
        let KernelParameter::Scalar(kind) = *parameter else { return None };
        let unused_bits = 64 - 8 * bytes.len();
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let whole = (word << unused_bits) as i64 >> unused_bits;
        match (kind, machine.buffers.range(word, u64::MAX, &machine.memory).filter(|_| unused_bits == 0)) {
            (MemoryType::F32, _) => Some(Passed::Number(f32::from_bits(word as u32).into())),
            (MemoryType::F64, _) => Some(Passed::Number(f64::from_bits(word))),
            (_, Some(range)) => Some(Passed::Pointer(range)),
            _ => (whole.unsigned_abs() < 1 << f64::MANTISSA_DIGITS).then_some(Passed::Number(whole as f64)),
        }
    };
    let arguments = parameters.zip(&kernel.launch.arguments).map(passed).collect();
    LoggedLaunch {
        operation,
        kernel: function.name.clone(),
        arguments,
        dynamic_shared: kernel.launch.dynamic_shared,
    }
}

fn written_words(machine: &Machine, operation: OperationId) -> Option<Vec<(u64, u32)>> {
    let range = machine.driver.operation(operation).writes.first()?;
    let address = machine.buffers.histories[range.buffer as usize].address + range.offset;
    let is_known = !machine.unknowns.host_is_in_doubt() && !machine.memory.has_unknown(address, range.bytes);
    let last = (range.bytes / WORD).checked_sub(1).filter(|_| is_known)?;
    let word = |sample: u64| {
        let number = last * sample / (SAMPLED_WORDS - 1);
        let mut bytes = [0; WORD as usize];
        machine.memory.read(address + number * WORD, &mut bytes).ok()?;
        Some((number, u32::from_le_bytes(bytes)))
    };
    (0..SAMPLED_WORDS).map(word).collect()
}
