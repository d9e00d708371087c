//! The program's data: variables, strings, virtual tables and type records.

use ir::{Relocation, Side, Storage};

use super::{Blame, Linker};
use crate::common::*;
use crate::constant::{Data, Target};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum GlobalKey {
    /// With a side if each has its own copy.
    Variable(VariableId, Option<Side>),
    String(Rc<[u8]>),
    VirtualTable(ClassId, usize, Side),
    TypeInfo(String),
}

/// The pointers in a variable's data. They are followed later, since a chain of them has any length.
pub(super) struct Pointers {
    global: ir::GlobalId,
    data: Rc<Data>,
    side: Side,
    at: Pos,
    blame: Blame,
}

/// A global of 8-byte words, some of which are addresses.
#[derive(Default)]
struct Record {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Record {
    fn number(&mut self, value: i64) {
        self.bytes.extend(value.to_le_bytes());
    }

    fn address(&mut self, target: ir::Symbol) {
        self.relocations.push(Relocation { offset: self.bytes.len() as u64, target, addend: 0 });
        self.number(0);
    }
}

/// The words before a virtual table's first slot.
pub(super) const TABLE_HEADER_BYTES: u64 = 16;

impl Linker<'_> {
    /// Gives the global for a key. A new one is made before it is filled, so that it can refer to itself.
    fn global(
        &mut self,
        key: GlobalKey,
        name: impl FnOnce(&Compiler) -> String,
        at: Pos,
        fill: impl FnOnce(&mut Self, ir::GlobalId) -> Record,
    ) -> ir::Symbol {
        if let Some(&known) = self.globals.get(&key) {
            return ir::Symbol::Global(known);
        }
        let id = ir::GlobalId(self.program.globals.len() as u32);
        let location = self.location(at);
        let name = name(self.compiler);
        let storage = Storage::ReadOnly;
        self.program.globals.push(ir::Global {
            name,
            storage,
            size: 0,
            align: 8,
            bytes: Vec::new(),
            relocations: Vec::new(),
            location,
        });
        self.globals.insert(key, id);
        let record = fill(self, id);
        let global = &mut self.program.globals[id.index()];
        global.size = global.size.max(record.bytes.len() as u64);
        global.bytes = record.bytes;
        global.relocations = record.relocations;
        ir::Symbol::Global(id)
    }

    pub(super) fn string(&mut self, bytes: &Rc<[u8]>, at: Pos) -> ir::Symbol {
        let record = |_: &mut Self, _| Record { bytes: bytes.to_vec(), relocations: Vec::new() };
        self.global(GlobalKey::String(bytes.clone()), |_| "a string literal".to_owned(), at, record)
    }

    pub(super) fn variable(&mut self, id: VariableId, side: Side, at: Pos, blame: Blame) -> ir::Symbol {
        let id = self.canonical_variable(id);
        let Variable { ty, owner, is_defined, attributes, ref data, .. } = self.compiler[id];
        let data = data.clone().unwrap_or_default();
        let mut storage = self.compiler[id].storage.unwrap_or(Storage::Host);
        // A static in a function for both sides exists on each, and so do tables of functions.
        let is_device_copy = side == Side::Device
            && storage == Storage::Host
            && owner.is_some()
            && attributes.is_static
            && self.compiler.is_local(self.compiler[id].home);
        storage = if is_device_copy { Storage::Device } else { storage };
        let has_copies = is_device_copy || (storage == Storage::ReadOnly && !data.pointers.is_empty());
        if let Err(error) = self.check_variable(id, storage, side, is_defined, at) {
            self.report(error, blame);
        }
        let declared_at = self.compiler[id].at;
        self.global(
            GlobalKey::Variable(id, has_copies.then_some(side)),
            |compiler| compiler.variable_name(id),
            declared_at,
            |this, id| {
                let layout = this.compiler.layout(ty);
                let global = &mut this.program.globals[id.index()];
                global.storage = storage;
                global.size = layout.size;
                global.align = layout.align.max(attributes.align) as u32;
                let side = match storage {
                    Storage::ReadOnly => side,
                    Storage::Host | Storage::ThreadLocal => Side::Host,
                    _ => Side::Device,
                };
                let bytes = data.bytes.clone();
                this.unlinked.push(Pointers { global: id, data, side, at: declared_at, blame });
                Record { bytes, relocations: Vec::new() }
            },
        )
    }

    pub(super) fn link_pointers(&mut self) {
        while let Some(Pointers { global, data, side, at, blame }) = self.unlinked.pop() {
            for &(offset, ref target, addend) in &data.pointers {
                let target = match target {
                    Target::Variable(variable) => self.variable(*variable, side, at, blame),
                    Target::Function(function) => self.function_address(*function, side, at, blame),
                    Target::String(bytes) => self.string(bytes, at),
                };
                self.program.globals[global.index()].relocations.push(Relocation { offset, target, addend });
            }
        }
    }

    fn check_variable(
        &self,
        id: VariableId,
        storage: Storage,
        side: Side,
        is_defined: bool,
        at: Pos,
    ) -> Result<()> {
        let name = || self.compiler.variable_name(id);
        match (storage, side) {
            (Storage::Host | Storage::ThreadLocal, Side::Device) => {
                let error = error!(at, "`{}` is a host variable, so device code cannot use it", name());
                Err(error.help("pass it as an argument, or declare it `__device__` or `__constant__`"))
            }
            (Storage::Shared | Storage::DynamicShared, Side::Host) => {
                bail!(at, "`{}` is `__shared__`, so host code cannot use it", name())
            }
            _ if !is_defined && !self.is_checking => {
                bail!(at, "`{}` is declared, but no file defines it", name())
            }
            _ => Ok(()),
        }
    }

    /// In host code, a kernel or a device function stands for its code on the device.
    pub(super) fn function_address(
        &mut self,
        function: FunctionId,
        side: Side,
        at: Pos,
        blame: Blame,
    ) -> ir::Symbol {
        let is_kernel = self.compiler[function].attributes.global;
        let side =
            if is_kernel || !self.compiler.runs_on(function, Side::Host) { Side::Device } else { side };
        if !is_kernel && !self.compiler.runs_on(function, side) {
            let name = self.compiler.function_name(function);
            self.report(error!(at, "`{name}` is a host function, so device code cannot point to it"), blame);
        }
        let blame = self.blame(function, at, blame);
        ir::Symbol::Function(self.function_id(function, side, blame))
    }

    pub(super) fn blame(&self, function: FunctionId, at: Pos, outer: Blame) -> Blame {
        if self.compiler.tokens[at].built_in { outer } else { Some((at, function)) }
    }

    pub(super) fn virtual_table(
        &mut self,
        class: ClassId,
        index: usize,
        side: Side,
        at: Pos,
        blame: Blame,
    ) -> ir::Symbol {
        let ty = self.compiler[class].ty;
        let table = self.compiler[class].tables[index].clone();
        let name = |compiler: &Compiler| format!("the virtual table of {}", compiler.type_name(ty));
        self.global(GlobalKey::VirtualTable(class, index, side), name, at, |this, _| {
            let mut record = Record::default();
            record.number(table.offset as i64);
            record.address(this.type_info(ty, at));
            for (function, offset) in table.slots {
                let is_callable = !this.compiler[function].is_pure
                    && !this.compiler[function].is_deleted
                    && this.compiler.runs_on(function, side);
                if is_callable {
                    record.address(this.function_address(function, side, at, blame))
                } else {
                    record.number(0)
                }
                record.number(offset as i64 - table.offset as i64);
            }
            record
        })
    }

    /// An `__sl_type`.
    pub(super) fn type_info(&mut self, ty: Type, at: Pos) -> ir::Symbol {
        let key = GlobalKey::TypeInfo(self.compiler.type_link_name(ty));
        self.global(
            key,
            |compiler| format!("the type {}", compiler.type_name(ty)),
            at,
            |this, _| {
                let mut record = Record::default();
                let accepted = this.compiler.accepting_types(ty);
                for name in [this.compiler.mangled_name(ty), this.compiler.type_name(ty)] {
                    record.address(this.string(&(name + "\0").into_bytes().into(), at));
                }
                record.number(accepted.len() as i64);
                for (ty, offset) in accepted {
                    if this.compiler.descend(4, 64, at).is_ok() {
                        record.address(this.type_info(ty, at));
                        record.number(offset as i64);
                        this.compiler.ascend(4);
                    }
                }
                record
            },
        )
    }
}

impl Compiler {
    /// The types that an object can be caught as or cast to, with their offsets in it.
    fn accepting_types(&mut self, ty: Type) -> Vec<(Type, u64)> {
        let object = self.pointee(ty).unwrap_or(ty);
        let related = match self.class_of(object) {
            Some(class) => {
                self.all_bases(class).iter().map(|base| (self[base.class].ty, base.offset)).collect()
            }
            None => vec![(object.bare(), 0)],
        };
        if object == ty {
            return related;
        }
        let pointees = related.into_iter().filter(|base| base.1 == 0).map(|base| base.0).chain([Type::VOID]);
        let qualified = pointees.flat_map(|pointee| {
            [object.qualifiers(), object.qualifiers() | CONST].map(|qualifiers| (pointee, qualifiers))
        });
        qualified
            .map(|(pointee, qualifiers)| (self.pointer_to(self.qualified(pointee, qualifiers)), 0))
            .collect()
    }
}
