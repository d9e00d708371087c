//! Marks the lines at which a debugger stops, and notes the variables in scope at each.

use ir::{Effect, Intrinsic, Operation, VariableHome};

use super::Linker;
use super::builder::{Builder, Place, int};
use super::debug_types::TypeNumbers;
use super::globals::GlobalKey;
use crate::common::*;

/// Debug information while it is being gathered.
#[derive(Default)]
pub(super) struct Notes {
    pub info: ir::DebugInfo,
    pub types: TypeNumbers,
    /// By IR function and variable, where `None` is `this`.
    numbers: FxHashMap<(usize, Option<VariableId>), usize>,
    /// These get their homes once it is known which of them the program uses.
    statics: Vec<(usize, VariableId, ir::Side)>,
    /// The IR function, the file and the line of the last mark.
    latest: Option<(usize, u32, u32)>,
}

impl Builder<'_, '_> {
    /// Of several statements on one line, only the first gets a mark.
    pub(super) fn mark_statement(&mut self, at: Pos, scope: ScopeId) {
        if self.linker.notes.as_ref().is_some_and(|notes| notes.latest != Some(self.line_key(at))) {
            self.mark_line(at, scope);
        }
    }

    pub(super) fn mark_line(&mut self, at: Pos, scope: ScopeId) {
        let Some(block) = self.current.filter(|_| !self.compiler().tokens[at].built_in) else { return };
        let Some(mut notes) = self.linker.notes.take() else { return };
        let mut variables: Vec<_> =
            self.locals(at, scope).into_iter().filter_map(|id| self.note_variable(&mut notes, id)).collect();
        variables.extend(self.note_this(&mut notes));
        let location = self.linker.location(at);
        let number = int(notes.info.lines.len() as u32);
        let end = self.linker.location(self.body.as_ref().map_or(at, |body| body.end));
        let is_repeat = notes.latest.replace(self.line_key(at)) == Some(self.line_key(at));
        let function = self.output.name.clone();
        let function_bounds = [self.output.location, end];
        notes.info.lines.push(ir::Line {
            location,
            function,
            function_bounds,
            side: self.side,
            is_repeat,
            variables,
        });
        self.linker.notes = Some(notes);

        let callee = ir::Callee::Intrinsic(Intrinsic::Effect(Effect::Step));
        let operation = Operation::Call { callee, arguments: vec![number] };
        let mark = ir::Instruction { result: None, operation, location };
        self.output.blocks[block.index()].instructions.push(mark);
    }

    pub(super) fn note_kernel(&mut self) {
        let Linker { notes: Some(notes), compiler, .. } = &mut *self.linker else { return };
        if self.output.kernel.is_some() {
            let parameters = &compiler[self.function].signature.parameters;
            let types = parameters.iter().map(|&ty| notes.types.number(ty)).collect();
            notes.info.kernels.insert((self.output.location, self.output.name.clone()), types);
        }
    }

    fn line_key(&self, at: Pos) -> (usize, u32, u32) {
        let span = self.compiler().tokens[at].span;
        (self.linker.program.functions.len(), span.file, span.line)
    }

    /// The local variables that have been declared by then, latest first.
    fn locals(&self, at: Pos, scope: ScopeId) -> Vec<VariableId> {
        let compiler = self.compiler();
        let scopes = compiler.scope_chain(scope).filter(|&scope| compiler.is_local(scope));
        let bindings = scopes.flat_map(|scope| compiler[scope].names.values().flatten());
        let mut variables: Vec<_> = bindings
            .filter_map(|binding| if let Entity::Variable(id) = binding.entity { Some(id) } else { None })
            .filter(|&id| compiler[id].at < at && compiler.is_users_variable(id))
            .collect();
        variables.sort_by_key(|&id| std::cmp::Reverse((compiler[id].at, id)));
        variables
    }

    /// `None` for a variable of the function around a lambda, which has its own copy if it needs one.
    fn note_variable(&mut self, notes: &mut Notes, id: VariableId) -> Option<usize> {
        let key = (self.linker.program.functions.len(), Some(id));
        if let Some(&number) = notes.numbers.get(&key) {
            return Some(number);
        }
        let number = match self.variables.get(&id) {
            Some(&Place::Slot(slot)) => self.linker.add_variable(notes, id, VariableHome::Slot(slot)),
            Some(&Place::Address(at)) => self.linker.add_variable(notes, id, VariableHome::Address(at)),
            None if self.compiler()[id].storage.is_some() => self.linker.add_static(notes, id, self.side),
            None => return None,
        };
        notes.numbers.insert(key, number);
        Some(number)
    }

    fn note_this(&mut self, notes: &mut Notes) -> Option<usize> {
        let object = self.compiler()[self.compiler()[self.function].class?].ty;
        let number = notes.numbers.entry((self.linker.program.functions.len(), None)).or_insert_with(|| {
            let ty = notes.types.number(self.linker.compiler.pointer_to(object));
            let home = VariableHome::This(self.this);
            let location = self.output.location;
            notes.info.variables.push(ir::Variable { name: "this".into(), ty, home, location });
            notes.info.variables.len() - 1
        });
        Some(*number)
    }
}

impl Linker<'_> {
    /// Call it once all that the program uses has been lowered. No more is noted afterwards.
    pub(super) fn finish_notes(&mut self) -> Option<ir::DebugInfo> {
        let mut notes = self.notes.take()?;
        for id in (0..self.compiler.variables.len() as u32).map(VariableId) {
            let Variable { storage, home, is_defined, unit, .. } = self.compiler[id];
            let is_global = storage.is_some() && is_defined && !self.compiler.is_local(home);
            if is_global && !unit.device_pass && self.compiler.is_users_variable(id) {
                let number = self.add_static(&mut notes, id, ir::Side::Host);
                notes.info.globals.push(number);
            }
        }
        for (number, id, side) in notes.statics {
            notes.info.variables[number].home = self.home_of_static(id, side);
        }
        Some(ir::DebugInfo { types: notes.types.describe(self.compiler), ..notes.info })
    }

    fn add_variable(&mut self, notes: &mut Notes, id: VariableId, home: VariableHome) -> usize {
        let Variable { name, at, ty, .. } = self.compiler[id];
        let name = self.compiler.text(name).to_owned();
        let location = self.location(at);
        notes.info.variables.push(ir::Variable { name, ty: notes.types.number(ty), home, location });
        notes.info.variables.len() - 1
    }

    fn add_static(&mut self, notes: &mut Notes, id: VariableId, side: ir::Side) -> usize {
        let number = self.add_variable(notes, id, VariableHome::Nowhere);
        notes.statics.push((number, id, side));
        number
    }

    fn home_of_static(&mut self, id: VariableId, side: ir::Side) -> VariableHome {
        let canonical = self.canonical_variable(id);
        let global = |side| self.globals.get(&GlobalKey::Variable(canonical, side)).copied();
        let Variable { ref data, is_constant, .. } = self.compiler[id];
        let constant = data.as_ref().filter(|data| is_constant && data.pointers.is_empty());
        match (global(Some(side)).or(global(None)), constant) {
            (Some(global), _) => VariableHome::Global(global),
            (None, Some(data)) => VariableHome::Constant(data.bytes.clone()),
            (None, None) => VariableHome::Nowhere,
        }
    }
}

impl Compiler {
    fn is_users_variable(&self, id: VariableId) -> bool {
        let token = &self.tokens[self[id].at];
        !token.built_in && self[id].name != self.special.none && !self.text(self[id].name).starts_with("__")
    }
}
