//! What a compiler would know of each register of a function, wherever it stands.

use streamlanes_ir::{BinaryOp, Function, Index, KernelParameter, LocationId, Native, Storage};

use crate::Executable;
use crate::code::lower::Draft;
use crate::code::{Exit, FRAME, Kind, Op, Pure, Register, ZERO};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Place {
    #[default]
    Global,
    Shared,
    Local,
    Constant,
}

/// The parameter or variable that a pointer was made from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Origin {
    pub place: Place,
    /// 0 if it is not known.
    pub id: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Fact {
    pub origin: Origin,
    pub reads: u32,
    pub writes: u32,
    /// It may differ among the lanes of a warp.
    pub varies: bool,
    /// It follows from the size of the block or the grid.
    pub is_launch_size: bool,
    /// It is read outside the call of a [`Native`] function that made it.
    pub escapes: bool,
}

pub(super) struct Facts<'a> {
    pub draft: &'a Draft,
    pub registers: Vec<Fact>,
    pub is_restricted: bool,
    executable: &'a Executable,
}

impl<'a> Facts<'a> {
    pub fn new(draft: &'a Draft, executable: &'a Executable, function: &Function) -> Self {
        let is_restricted = function.kernel.as_ref().is_some_and(|kernel| kernel.is_restricted);
        let mut facts =
            Self { draft, registers: vec![Fact::default(); draft.types.len()], is_restricted, executable };
        facts.seed(function);
        facts.count_uses();
        while facts.spread() {}
        facts
    }

    /// The outermost native function that the code here is part of, and the call of it.
    pub fn native(&self, location: LocationId) -> Option<(Native, Option<LocationId>)> {
        let program = self.executable.program();
        let frame = |id: LocationId| program.locations.get(id.index()).copied();
        let frames = std::iter::successors(frame(location), |inner| frame(inner.inlined_at?));
        let marked = frames.filter_map(|at| {
            Some((*program.natives.get(&streamlanes_ir::Location { inlined_at: None, ..at })?, at.inlined_at))
        });
        marked.last()
    }

    fn ops(&self) -> impl Iterator<Item = &'a Op> + use<'a> {
        self.draft.segments.iter().flat_map(|segment| &segment.ops)
    }

    fn variable(&self, address: u64) -> Origin {
        let Some((id, _)) = self.executable.global_at(address) else { return Origin::default() };
        let (place, id) = match self.executable.program().globals[id.index()].storage {
            Storage::Shared => (Place::Shared, id.0),
            // All such variables name the same memory.
            Storage::DynamicShared => (Place::Shared, u32::MAX),
            Storage::Constant | Storage::ReadOnly => (Place::Constant, id.0),
            _ => (Place::Global, id.0),
        };
        Origin { place, id: 1 << 32 | u64::from(id) }
    }

    fn seed(&mut self, function: &Function) {
        for (register, constant) in self.draft.constants.iter().enumerate() {
            self.registers[register].origin = constant.map_or(Origin::default(), |it| self.variable(it));
        }
        self.registers[FRAME].origin = Origin { place: Place::Local, id: FRAME as u64 };
        for (index, &parameter) in self.draft.parameters.iter().enumerate() {
            let fact = &mut self.registers[parameter];
            fact.writes = 1;
            match function.kernel.as_ref().and_then(|kernel| kernel.parameters.get(index)) {
                Some(KernelParameter::Aggregate { .. }) => {
                    fact.origin = Origin { place: Place::Constant, id: parameter as u64 }
                }
                Some(_) if self.draft.types[parameter].size() == 8 => fact.origin.id = parameter as u64,
                Some(_) => {}
                None => fact.varies = true,
            }
        }
    }

    fn count_uses(&mut self) {
        let mut made_in = vec![None; self.registers.len()];
        for op in self.ops() {
            made_in[op.result] = self.native(op.location);
        }
        for segment in &self.draft.segments {
            let mut read = |register: Register, location| {
                let escapes = made_in[register].is_some() && made_in[register] != self.native(location);
                self.registers[register].reads += 1;
                self.registers[register].escapes |= escapes;
            };
            for op in &segment.ops {
                op.arguments.iter().for_each(|&argument| read(argument, op.location));
            }
            match &segment.exit {
                Exit::Call { arguments, .. } => arguments.iter().for_each(|&it| read(it, segment.location)),
                Exit::Return(value) => read(*value, segment.location),
                exit => read(exit.selector(), segment.location),
            }
            segment.ops.iter().for_each(|op| self.registers[op.result].writes += 1);
            if let Exit::Call { result: result @ 1.., .. } = segment.exit {
                self.registers[result].writes += 1;
                self.registers[result].varies = true;
            }
        }
    }

    /// Passes facts from operands to results, and says whether any was new.
    fn spread(&mut self) -> bool {
        let mut changed = false;
        for op in self.ops().filter(|op| op.result != ZERO) {
            let inputs = op.arguments.map(|argument| self.registers[argument]);
            let varies = inputs.iter().any(|it| it.varies)
                || inputs[0].origin.place == Place::Local && matches!(op.kind, Kind::Load(_))
                || matches!(op.kind, Kind::Atomic(..) | Kind::Collective(_) | Kind::Effect(_))
                || matches!(op.kind, Kind::Index(Index::ThreadX | Index::ThreadY | Index::ThreadZ));
            let is_launch_size = match op.kind {
                Kind::Index(index) => index as usize >= Index::BlockDimX as usize,
                Kind::Pure(_) => !varies && inputs.iter().any(|it| it.is_launch_size),
                _ => false,
            };
            let origin = match op.kind {
                Kind::Global(id) => self.variable(self.executable.global_address(id, 0)),
                Kind::Pure(
                    Pure::Move | Pure::Select | Pure::Binary(BinaryOp::Add | BinaryOp::Subtract, _),
                ) => inputs.iter().map(|it| it.origin).find(|it| it.id != 0).unwrap_or_default(),
                _ => Origin::default(),
            };
            let fact = &mut self.registers[op.result];
            let is_new_origin = fact.origin.id == 0 && origin.id != 0;
            changed |= is_new_origin || varies && !fact.varies || is_launch_size && !fact.is_launch_size;
            fact.varies |= varies;
            fact.is_launch_size |= is_launch_size;
            if is_new_origin {
                fact.origin = origin;
            }
        }
        changed
    }
}
