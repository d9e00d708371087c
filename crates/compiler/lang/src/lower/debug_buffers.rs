//! Notes the declared types of the variables after which buffers are named.

use super::builder::Builder;
use crate::common::*;

impl Builder<'_, '_> {
    /// `argument` is passed to the call at `at`.
    pub(super) fn note_argument_type(&mut self, argument: &Expr, at: Pos) {
        let Some((name, ty, is_address)) = self.spelled_type(argument) else { return };
        let compiler = self.compiler();
        let used = if is_address { ty } else { compiler.held_type(ty).unwrap_or(ty) };
        // An allocation goes into the pointer that its argument points to, or else into a container.
        let allocated =
            if is_address || !compiler.is_class(ty) { compiler.held_type(used) } else { Some(used) };
        self.note_buffer_variable(at, name, allocated, Some(used));
    }

    /// `target` receives the result of the call at `at`.
    pub(super) fn note_target_type(&mut self, target: &Expr, at: Pos) {
        if let Some((name, ..)) = self.spelled_type(target) {
            self.note_result_type(name, target.ty, at);
        }
    }

    pub(super) fn note_result_type(&mut self, name: String, ty: Type, at: Pos) {
        let held = self.compiler().held_type(ty);
        self.note_buffer_variable(at, name, held, held);
    }

    fn note_buffer_variable(&mut self, at: Pos, name: String, allocated: Option<Type>, used: Option<Type>) {
        let location = self.linker.location(at);
        let location = self.linker.program.locations[location.index()];
        let (Some(notes), compiler) = (&mut self.linker.notes, &*self.linker.compiler) else { return };
        let [allocated, used] = [allocated, used].map(|ty| Some(notes.types.number(compiler.innermost(ty?))));
        notes.info.call_sites.entry(location).or_default().push(ir::BufferVariable { name, allocated, used });
    }

    /// The name and the type of what is written, such as `plan->a[i]`, and whether `&` comes before it. The
    /// typed tree has lost that type to any cast around it.
    fn spelled_type(&self, value: &Expr) -> Option<(String, Type, bool)> {
        self.linker.notes.as_ref()?;
        let compiler = self.compiler();
        let tokens = &compiler.tokens;
        let root = compiler.root_variable(value)?;
        let member = |object: Type, name: Pos| {
            let fields = compiler.named_fields(compiler.class_of(object)?);
            let found = fields.into_iter().rfind(|field| field.0 == compiler.text(tokens[name].symbol));
            found.map(|(_, field)| compiler.referent(field.ty))
        };
        let mut ty = match root.kind {
            Kind::Variable(variable) => compiler.referent(compiler[variable].ty),
            _ if tokens[root.at].word == "this" => root.ty,
            _ => member(compiler[compiler[self.function].class?].ty, root.at)?,
        };
        let mut next = root.at + 1;
        loop {
            (ty, next) = match tokens[next].word {
                "[" => (compiler.held_type(ty)?, tokens[next].closer + 1),
                "." | "->" if tokens[next + 2].word == "(" => break,
                "." => (member(ty, next + 1)?, next + 2),
                "->" => (member(compiler.held_type(ty)?, next + 1)?, next + 2),
                _ => break,
            };
        }
        let before = (0..root.at).rev().map(|at| tokens[at].word).find(|&word| word != "(");
        if before == Some("*") {
            ty = compiler.held_type(ty)?;
        }
        Some((compiler.named_variable(value)?.name, ty, before == Some("&")))
    }
}
