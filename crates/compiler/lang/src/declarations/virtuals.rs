//! Virtual tables and calls through them.

use crate::common::*;

/// A slot holds a function and what to add to `this` for it.
pub const SLOT_BYTES: i64 = 16;

impl Compiler {
    pub(super) fn build_virtual_tables(&mut self, class: ClassId, is_polymorphic: bool) {
        let mut tables = Vec::new();
        for base in &self[class].bases {
            tables.extend(self[base.class].tables.iter().map(|table| VirtualTable {
                offset: table.offset + base.offset,
                slots:
                    table.slots.iter().map(|&(function, offset)| (function, offset + base.offset)).collect(),
            }));
        }
        tables.sort_by_key(|table| table.offset);
        if is_polymorphic && tables.is_empty() {
            tables.push(VirtualTable { offset: 0, slots: Vec::new() });
        }
        for method in self[class].methods.clone() {
            let mut overrides = false;
            for slot in tables.iter_mut().flat_map(|table| &mut table.slots) {
                if self.overrides(method, slot.0) {
                    *slot = (method, 0);
                    overrides = true;
                }
            }
            if self[method].attributes.is_override && !overrides {
                let name = self.function_with_parameters(method);
                self.report(error!(
                    self[method].at,
                    "`{name}` is marked `override`, but no base has such a virtual function"
                ));
            }
            if overrides || self[method].attributes.is_virtual {
                let slots = &mut tables[0].slots;
                if !slots.contains(&(method, 0)) {
                    slots.push((method, 0));
                }
                self[method].virtual_slot = slots.iter().position(|slot| slot.0 == method);
            }
        }
        self[class].tables = tables;
    }

    fn overrides(&self, method: FunctionId, other: FunctionId) -> bool {
        let method = &self[method];
        let other = &self[other];
        let is_same_conversion =
            method.name != self.special.conversion || method.signature.result == other.signature.result;
        method.name == other.name
            && self.same_parameters(&method.signature, &other.signature)
            && is_same_conversion
    }

    pub fn pure_virtual_function(&self, class: ClassId) -> Option<FunctionId> {
        let slots = self[class].tables.iter().flat_map(|table| &table.slots);
        slots.map(|slot| slot.0).find(|&function| self[function].is_pure)
    }

    /// The steps that make the object at `this` behave as a `class`.
    pub fn set_virtual_tables(&mut self, class: ClassId, this: &Expr) -> Result<Vec<Expr>> {
        let mut steps = Vec::new();
        for (index, table) in self[class].tables.clone().into_iter().enumerate() {
            for (function, _) in table.slots {
                if !self[function].is_pure && !self.is_deleted(function) {
                    self.use_function(function, this.at)?;
                }
            }
            let pointer = prvalue(Kind::VirtualTable(class, index), Type::LONG, this.at);
            steps.push(emplace(offset(this, table.offset as i64, this.ty, Category::Prvalue), pointer));
        }
        Ok(steps)
    }

    /// Calls what is in `slot` for the object that the first argument points to.
    pub fn virtual_call(&mut self, slot: usize, mut call: Call, result: Type, at: Pos) -> Result<Expr> {
        self.note_indirect_call();
        self.with_value(call.arguments[0].clone(), |compiler, this| {
            compiler.with_value(load(object_at(&this, Type::LONG)), |compiler, table| {
                let word = |bytes| {
                    load(offset(&table, slot as i64 * SLOT_BYTES + bytes, Type::LONG, Category::Lvalue))
                };
                call.arguments[0] = compiler.binary_node(BinaryOp::Add, this.clone(), word(8), this.ty);
                call.callee = Callee::Pointer(word(0));
                Ok(compiler.of_declared_type(Kind::Call(call), result, at))
            })
        })
    }

    pub fn note_indirect_call(&mut self) {
        if let Some(function) = self.context.function {
            self[function].calls_indirectly = true;
        }
    }
}
