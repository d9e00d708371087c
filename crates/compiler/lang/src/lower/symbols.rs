//! Matching declarations with their definitions across units and passes.

use ir::Side;

use super::Linker;
use crate::common::*;

/// Empty in a program of one pass, where a declaration and its definition are one entity.
#[derive(Default)]
pub(super) struct Symbols {
    /// By link name, and whether it is from a device pass.
    functions: FxHashMap<(String, bool), FunctionId>,
    variables: FxHashMap<String, VariableId>,
    definitions: FxHashMap<(FunctionId, Side), FunctionId>,
    canonical: FxHashMap<VariableId, VariableId>,
}

impl Linker<'_> {
    pub(super) fn index_symbols(&mut self) {
        let compiler = &mut *self.compiler;
        if compiler.unit_files.len() == 1 {
            return;
        }
        for id in compiler.touched_functions() {
            let Function { name, at, unit, attributes, home, is_needed, .. } = compiler[id];
            if compiler[id].body.is_none() || !is_needed {
                continue;
            }
            let first = *self
                .symbols
                .functions
                .entry((compiler.function_link_name(id), unit.device_pass))
                .or_insert(id);
            let is_shared = attributes.is_inline
                || attributes.is_constexpr
                || compiler[id].instance_of.is_some()
                || compiler.tokens[at].built_in;
            if compiler[first].unit.file != unit.file
                && !is_shared
                && compiler.is_namespace(home)
                && !compiler.text(name).starts_with('(')
                && !attributes.device
                && !attributes.global
            {
                compiler.report(compiler.redefinition(name, at, compiler[first].at));
            }
        }
        for id in (0..compiler.variables.len() as u32).map(VariableId) {
            let variable = &compiler[id];
            if variable.storage.is_some() && variable.is_defined && variable.pending.is_none() {
                self.symbols.variables.entry(compiler.variable_link_name(id)).or_insert(id);
            }
        }
    }

    /// The function that has the body for a side; the device's may come from the pass with `__CUDA_ARCH__`.
    pub(super) fn definition(&mut self, id: FunctionId, side: Side) -> FunctionId {
        let function = &self.compiler[id];
        if self.symbols.functions.is_empty()
            || (function.body.is_some() && (side == Side::Host || function.unit.device_pass))
        {
            return id;
        }
        *self.symbols.definitions.entry((id, side)).or_insert_with(|| {
            let name = self.compiler.function_link_name(id);
            let from = |device_pass| self.symbols.functions.get(&(name.clone(), device_pass)).copied();
            let on_device = from(true).filter(|_| side == Side::Device);
            on_device.or(function.body.is_some().then_some(id)).or_else(|| from(false)).unwrap_or(id)
        })
    }

    pub(super) fn canonical_variable(&mut self, id: VariableId) -> VariableId {
        let is_own_constant = self.compiler[id].storage == Some(ir::Storage::ReadOnly);
        if self.symbols.variables.is_empty() || is_own_constant {
            return id;
        }
        let by_name =
            || self.symbols.variables.get(&self.compiler.variable_link_name(id)).copied().unwrap_or(id);
        *self.symbols.canonical.entry(id).or_insert_with(by_name)
    }
}
