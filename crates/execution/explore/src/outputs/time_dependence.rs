//! Whether a program can tell how long things take. Schedules choose orders and not times, so the
//! outputs of such a program cannot all be listed.
//!
//! A loop that only waits tells it nothing, be it for a clock, a flag or a query.

use rustc_hash::FxHashSet;
use streamlanes_ir::{
    Atomic, Block, Callee, Effect, Function, Instruction, Intrinsic, Operand, Operation, Register, Terminator,
};
use streamlanes_runtime::Prepared;

#[derive(Clone, Copy, Default)]
pub struct TimeDependence {
    /// A clock's reading, or the length of a wait for a flag, is kept or acted on.
    pub measures_time: bool,
    /// A loop of queries does more than wait.
    pub counts_queries: bool,
}

/// What a call of a function may do.
#[derive(Clone, Copy, Default, PartialEq)]
struct Summary {
    returns_time: bool,
    queries: bool,
    /// Two calls leave something other than one does.
    accumulates: bool,
}

struct Analysis<'a> {
    prepared: &'a Prepared,
    summaries: Vec<Summary>,
}

type Registers = FxHashSet<Register>;

/// Some blocks of a function, by their numbers.
struct Body<'a> {
    function: &'a Function,
    blocks: Vec<usize>,
}

impl TimeDependence {
    pub fn of(prepared: &Prepared) -> Self {
        let functions = &prepared.program().functions;
        let mut analysis = Analysis { prepared, summaries: vec![Summary::default(); functions.len()] };
        loop {
            let summaries: Vec<_> = functions.iter().map(|function| analysis.summarize(function)).collect();
            if summaries == analysis.summaries {
                break;
            }
            analysis.summaries = summaries;
        }
        let mut found = Self::default();
        functions.iter().for_each(|function| analysis.examine(function, &mut found));
        found
    }
}

impl Analysis<'_> {
    fn summarize(&self, function: &Function) -> Summary {
        let whole = Body::returning(function);
        let times = whole.derived(|instruction| self.called(instruction).returns_time);
        let returns =
            |block: &Block| matches!(block.terminator, Terminator::Return(Some(it)) if holds(&times, it));
        Summary {
            returns_time: function.blocks.iter().any(returns),
            queries: whole.instructions().any(|instruction| self.called(instruction).queries),
            accumulates: self.accumulates_in_memory(&whole),
        }
    }

    fn called(&self, instruction: &Instruction) -> Summary {
        let Operation::Call { callee, .. } = instruction.operation else { return Summary::default() };
        let mut summary = Summary::default();
        match callee {
            Callee::Function(id) => summary = self.summaries[id.index()],
            Callee::Extern(id) => {
                summary.queries = self.prepared.is_query(id);
                summary.accumulates = !self.prepared.only_waits(id);
            }
            Callee::Intrinsic(Intrinsic::Effect(Effect::Clock)) => summary.returns_time = true,
            Callee::Intrinsic(Intrinsic::Atomic(Atomic::CompareAndSwap | Atomic::Exchange)) => {}
            Callee::Pointer(_)
            | Callee::Intrinsic(Intrinsic::Atomic(_) | Intrinsic::Effect(Effect::Printf)) => {
                summary.accumulates = true;
            }
            Callee::Intrinsic(_) => {}
        }
        summary
    }

    fn accumulates_in_memory(&self, body: &Body) -> bool {
        let loaded = body.derived(|instruction| matches!(instruction.operation, Operation::Load { .. }));
        body.instructions().any(|instruction| match instruction.operation {
            Operation::Store { value, .. } => holds(&loaded, value),
            _ => self.called(instruction).accumulates,
        })
    }

    fn examine(&self, function: &Function, found: &mut TimeDependence) {
        let whole = Body { function, blocks: (0..function.blocks.len()).collect() };
        let times = whole.derived(|instruction| self.called(instruction).returns_time);
        let flags = whole.derived(|it| matches!(it.operation, Operation::Load { volatile: true, .. }));
        found.measures_time |= whole.instructions().any(|instruction| self.keeps(instruction, &times));

        let loops = whole.loops();
        for (number, block) in function.blocks.iter().enumerate() {
            let enclosing = loops.iter().filter(|body| body.contains(number));
            let innermost = enclosing.min_by_key(|body| body.blocks.len());
            let left = innermost.filter(|body| body.is_left_from(block));
            if branches_on(block, &times) {
                // A query that gives up after a time would have to be tried that often.
                let queries = |body: &Body| body.instructions().any(|it| self.called(it).queries);
                found.measures_time |= left.is_none_or(|body| !self.only_waits(body) || queries(body));
            }
            if branches_on(block, &flags) {
                found.measures_time |= left.is_some_and(|body| !self.only_waits(body));
            }
            if block.instructions.iter().any(|instruction| self.called(instruction).queries) {
                found.counts_queries |= innermost.is_some_and(|body| !self.only_waits(body));
            }
        }
    }

    /// Whether the instruction lets one of these values out of the function's registers.
    fn keeps(&self, instruction: &Instruction, values: &Registers) -> bool {
        let is_harmless = match instruction.operation {
            Operation::Call { callee: Callee::Extern(id), .. } => self.prepared.only_waits(id),
            Operation::Call { callee: Callee::Intrinsic(Intrinsic::Effect(Effect::Sleep)), .. } => true,
            ref operation => is_arithmetic(operation),
        };
        !is_harmless && uses(instruction, values)
    }

    /// Whether a loop leaves the same behind, however many trips it makes.
    fn only_waits(&self, body: &Body) -> bool {
        let feeds_itself = |counter: &Instruction| {
            matches!(counter.operation, Operation::Binary(..))
                && uses(counter, &body.derived(|instruction| std::ptr::eq(instruction, counter)))
        };
        !self.accumulates_in_memory(body) && !body.instructions().any(feeds_itself)
    }
}

impl<'a> Body<'a> {
    /// Without the blocks that end the program, such as the report of a failed call.
    fn returning(function: &'a Function) -> Self {
        let returns = |&number: &usize| function.blocks[number].terminator != Terminator::Unreachable;
        Self { function, blocks: (0..function.blocks.len()).filter(returns).collect() }
    }

    fn contains(&self, block: usize) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    fn instructions(&self) -> impl Iterator<Item = &'a Instruction> {
        self.blocks.iter().flat_map(|&number| &self.function.blocks[number].instructions)
    }

    fn is_left_from(&self, block: &Block) -> bool {
        block.terminator.successors().iter().any(|next| !self.contains(next.index()))
    }

    /// The results of the `is_source` instructions, and all that is computed from them here.
    fn derived(&self, is_source: impl Fn(&Instruction) -> bool) -> Registers {
        let mut found: Registers =
            self.instructions().filter(|it| is_source(it)).filter_map(|it| it.result).collect();
        let mut known = 0;
        while known < found.len() {
            known = found.len();
            for instruction in self.instructions() {
                if is_arithmetic(&instruction.operation) && uses(instruction, &found) {
                    found.extend(instruction.result);
                }
            }
        }
        found
    }

    /// Blocks keep the order of the source, so each target of a backward jump heads a natural loop.
    fn loops(&self) -> Vec<Self> {
        let mut predecessors = vec![Vec::new(); self.function.blocks.len()];
        for (number, block) in self.function.blocks.iter().enumerate() {
            block.terminator.for_each_successor(|next| predecessors[next.index()].push(number));
        }
        let natural_loop = |head: usize| {
            let mut pending: Vec<_> = predecessors[head].iter().copied().filter(|&it| it >= head).collect();
            let mut blocks = std::collections::BTreeSet::from([head]);
            pending.first()?;
            while let Some(block) = pending.pop() {
                if block > head && blocks.insert(block) {
                    pending.extend(&predecessors[block]);
                }
            }
            Some(Self { function: self.function, blocks: blocks.into_iter().collect() })
        };
        self.blocks.iter().copied().filter_map(natural_loop).collect()
    }
}

fn is_arithmetic(operation: &Operation) -> bool {
    match operation {
        Operation::Move(_) | Operation::Unary(..) | Operation::Binary(..) | Operation::Select { .. } => true,
        Operation::Call { callee: Callee::Intrinsic(intrinsic), .. } => intrinsic.is_pure(),
        _ => false,
    }
}

fn holds(registers: &Registers, operand: Operand) -> bool {
    operand.register().is_some_and(|register| registers.contains(&register))
}

fn uses(instruction: &Instruction, registers: &Registers) -> bool {
    let mut found = false;
    instruction.operation.for_each_operand(|&operand| found |= holds(registers, operand));
    found
}

fn branches_on(block: &Block, registers: &Registers) -> bool {
    match block.terminator {
        Terminator::Branch { condition: value, .. } | Terminator::Switch { value, .. } => {
            holds(registers, value)
        }
        _ => false,
    }
}
