//! Whether a host thread may yet issue GPU work, on any path from where it stands.

use streamlanes_ir::{Callee, ExternId, Function, Instruction, LocationId, Operation, Program, Side, Symbol};

/// `stack` holds the thread's place in each of its calls.
pub(super) fn may_follow(program: &Program, stack: &[LocationId], issues: impl Fn(ExternId) -> bool) -> bool {
    let issuers = Issuers::new(program, issues);
    stack.iter().any(|&place| {
        let functions = program.functions.iter().filter(|function| function.side == Side::Host);
        let answers: Vec<_> = functions.filter_map(|function| issuers.follow(function, place)).collect();
        answers.is_empty() || answers.contains(&true)
    })
}

/// The calls that may issue work.
struct Issuers<F> {
    externs: F,
    functions: Vec<bool>,
    through_pointers: bool,
}

fn instructions(function: &Function) -> impl Iterator<Item = &Instruction> {
    function.blocks.iter().flat_map(|block| &block.instructions)
}

impl<F: Fn(ExternId) -> bool> Issuers<F> {
    fn new(program: &Program, externs: F) -> Self {
        let in_code = program.functions.iter().flat_map(instructions).filter_map(|it| match it.operation {
            Operation::SymbolAddress(symbol) => Some(symbol),
            _ => None,
        });
        let in_data = program.globals.iter().flat_map(|global| &global.relocations).map(|it| it.target);
        let pointed_at: Vec<_> = in_code.chain(in_data).collect();
        let mut issuers =
            Self { externs, functions: vec![false; program.functions.len()], through_pointers: false };
        loop {
            let issues = |function| instructions(function).any(|instruction| issuers.issues(instruction));
            let functions: Vec<_> = program.functions.iter().map(issues).collect();
            if functions == issuers.functions {
                return issuers;
            }
            issuers.through_pointers = pointed_at
                .iter()
                .any(|symbol| matches!(symbol, Symbol::Function(id) if functions[id.index()]));
            issuers.functions = functions;
        }
    }

    fn issues(&self, instruction: &Instruction) -> bool {
        match instruction.operation {
            Operation::Call { callee: Callee::Extern(id), .. } => (self.externs)(id),
            Operation::Call { callee: Callee::Function(id), .. } => self.functions[id.index()],
            Operation::Call { callee: Callee::Pointer(_), .. } => self.through_pointers,
            _ => false,
        }
    }

    /// Whether such a call may come after `place`, if the function holds that.
    fn follow(&self, function: &Function, place: LocationId) -> Option<bool> {
        let mut pending = Vec::new();
        for block in &function.blocks {
            let found = block.instructions.iter().rposition(|instruction| instruction.location == place);
            let next = found.map(|index| index + 1);
            let next = next.or((block.location == place).then_some(block.instructions.len()));
            pending.extend(next.map(|next| (block, next)));
        }
        if pending.is_empty() {
            return None;
        }
        let mut seen = vec![false; function.blocks.len()];
        while let Some((block, next)) = pending.pop() {
            if block.instructions[next..].iter().any(|instruction| self.issues(instruction)) {
                return Some(true);
            }
            for successor in block.terminator.successors() {
                if !std::mem::replace(&mut seen[successor.index()], true) {
                    pending.push((&function.blocks[successor.index()], 0));
                }
            }
        }
        Some(false)
    }
}
