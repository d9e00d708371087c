//! Replaces calls by the bodies of functions that have already been optimized.

use crate::graph::Flow;
use crate::prune::mentioned_function;
use crate::query::{assign, block_id, for_each_register, instructions, size};
use crate::{loops, tidy};
use rustc_hash::FxHashMap;
use streamlanes_ir::*;

/// The largest callees that are inlined, in instructions.
const HOST_LIMIT: usize = 24;
const HOST_LIMIT_IN_LOOP: usize = 120;
const DEVICE_LIMIT: usize = 3000;
/// No larger than the call that it replaces, so inlined even past the limits on growth.
const TINY: usize = 4;
/// A callee's slots last as long as its caller, which matters in recursion and for many threads.
const SLOT_BYTES_LIMIT: u64 = 1024;
const CALLER_LIMIT: usize = 20_000;
const PROGRAM_GROWTH_LIMIT: usize = 500_000;

pub struct Inliner {
    /// For each function that may be inlined.
    candidates: Vec<Option<Candidate>>,
    /// The program's entry and the functions that it calls itself, such as `main`.
    run_once: Vec<FunctionId>,
    growth: usize,
}

#[derive(Clone, Copy)]
struct Candidate {
    size: usize,
    /// It takes no address and calls nothing, so that inlining it saves the call and tells nothing else.
    only_computes: bool,
}

impl Inliner {
    pub fn new(program: &Program) -> Self {
        let called = instructions(&program.functions[program.entry.index()]).filter_map(called_function);
        let run_once = called.chain([program.entry]).collect();
        Self { candidates: vec![None; program.functions.len()], run_once, growth: 0 }
    }

    /// Lets later functions inline this one, if it is fit for that.
    pub fn offer(&mut self, id: FunctionId, function: &Function) {
        let unfit = |instruction: &Instruction| {
            matches!(instruction.operation, Operation::StackAllocate { .. })
                || mentioned_function(&instruction.operation) == Some(id)
        };
        let slot_bytes = function.slots.iter().fold(0, |sum: u64, slot| sum.saturating_add(slot.size));
        let fit =
            function.kernel.is_none() && slot_bytes <= SLOT_BYTES_LIMIT && !instructions(function).any(unfit);
        let takes_address = function.parameters.iter().any(|it| function.registers[it.index()] == Type::I64);
        let calls = instructions(function).any(|it| matches!(it.operation, Operation::Call { .. }));
        let candidate = Candidate { size: size(function), only_computes: !takes_address && !calls };
        self.candidates[id.index()] = fit.then_some(candidate);
    }

    /// Says whether any call was inlined.
    pub fn inline_calls(&mut self, id: FunctionId, function: &mut Function, program: &mut Program) -> bool {
        if !instructions(function).any(|instruction| self.candidate(instruction).is_some()) {
            return false;
        }
        let flow = Flow::new(function);
        let depths = loops::depths(&flow, &loops::find(&flow));
        let runs_once = self.run_once.contains(&id);
        let size_before = size(function);
        let mut caller_size = size_before;
        // The new index of each old block's first part, and of its last, which has its terminator.
        let mut starts = Vec::new();
        let mut ends = Vec::new();
        for (block, depth) in std::mem::take(&mut function.blocks).into_iter().zip(depths) {
            starts.push(block_id(function.blocks.len()));
            let mut part = Vec::new();
            for instruction in block.instructions {
                let limit = |callee: Candidate| match function.side {
                    _ if caller_size > CALLER_LIMIT || self.growth > PROGRAM_GROWTH_LIMIT => TINY,
                    Side::Device => DEVICE_LIMIT,
                    Side::Host if depth > 0 => HOST_LIMIT_IN_LOOP,
                    Side::Host if runs_once && callee.only_computes => TINY,
                    Side::Host => HOST_LIMIT,
                };
                match self.candidate(&instruction).filter(|&(_, callee)| callee.size <= limit(callee)) {
                    Some((id, Candidate { size, .. })) => {
                        caller_size += size;
                        self.growth += size;
                        let callee = &program.functions[id.index()];
                        splice(
                            function,
                            std::mem::take(&mut part),
                            &instruction,
                            callee,
                            &mut program.locations,
                        );
                    }
                    None => part.push(instruction),
                }
            }
            ends.push(function.blocks.len());
            function.blocks.push(Block { instructions: part, ..block });
        }
        for end in ends {
            function.blocks[end].terminator.for_each_successor_mut(|target| *target = starts[target.index()]);
        }
        tidy::tidy(function, tidy::Preheaders::Keep);
        caller_size > size_before
    }

    fn candidate(&self, instruction: &Instruction) -> Option<(FunctionId, Candidate)> {
        let id = called_function(instruction)?;
        Some((id, self.candidates[id.index()]?))
    }
}

fn called_function(instruction: &Instruction) -> Option<FunctionId> {
    match instruction.operation {
        Operation::Call { callee: Callee::Function(id), .. } => Some(id),
        _ => None,
    }
}

/// Appends a block of `before` and then the callee's blocks, which return to the next block added.
fn splice(
    caller: &mut Function,
    mut before: Vec<Instruction>,
    call: &Instruction,
    callee: &Function,
    locations: &mut Vec<Location>,
) {
    let first_register = caller.registers.len() as u32;
    let first_slot = caller.slots.len() as u32;
    let first_block = caller.blocks.len() as u32 + 1;
    let after = BlockId(first_block + callee.blocks.len() as u32);
    caller.registers.extend(&callee.registers);
    caller.slots.extend_from_slice(&callee.slots);
    let mut parameters = callee.parameters.iter().map(|parameter| Register(parameter.0 + first_register));
    call.operation.for_each_operand(|&argument| {
        before.extend(
            parameters.next().map(|parameter| assign(parameter, Operation::Move(argument), call.location)),
        );
    });
    let terminator = Terminator::Jump(BlockId(first_block));
    caller.blocks.push(Block { instructions: before, terminator, location: call.location });

    let mut site = CallSite { location: call.location, copies: FxHashMap::default(), locations };
    for mut block in callee.blocks.iter().cloned() {
        for_each_register(&mut block, |register| register.0 += first_register);
        block.terminator.for_each_successor_mut(|target| target.0 += first_block);
        block.location = site.within(block.location);
        for instruction in &mut block.instructions {
            instruction.location = site.within(instruction.location);
            if let Operation::SlotAddress(slot) = &mut instruction.operation {
                slot.0 += first_slot;
            }
        }
        if let Terminator::Return(value) = block.terminator {
            let returned = call.result.zip(value);
            block.instructions.extend(
                returned.map(|(result, value)| assign(result, Operation::Move(value), call.location)),
            );
            block.terminator = Terminator::Jump(after);
        }
        caller.blocks.push(block);
    }
}

struct CallSite<'a> {
    location: LocationId,
    copies: FxHashMap<LocationId, LocationId>,
    locations: &'a mut Vec<Location>,
}

impl CallSite<'_> {
    /// A copy of the callee's location whose chain of calls ends at this one.
    fn within(&mut self, original: LocationId) -> LocationId {
        let mut uncopied = Vec::new();
        let mut outer = self.location;
        for id in std::iter::successors(Some(original), |id| self.locations[id.index()].inlined_at) {
            if let Some(&copy) = self.copies.get(&id) {
                outer = copy;
                break;
            }
            uncopied.push(id);
        }
        for id in uncopied.into_iter().rev() {
            self.locations.push(Location { inlined_at: Some(outer), ..self.locations[id.index()] });
            outer = LocationId(self.locations.len() as u32 - 1);
            self.copies.insert(id, outer);
        }
        outer
    }
}
