//! The variables at a line, and the elements that it touches.

use super::catalogue::global_variable;
use super::instrument::shown_as;
use super::text::{Describer, MOST_BYTES, unsigned};
use std::ops::Range;
use streamlanes_debugging::{Access, Action, Variable};
use streamlanes_ir::{self as ir, DataKind, Storage, TypeId, VariableHome};

const MOST_GLOBALS: usize = 100;

impl Describer<'_> {
    /// `values` are what the code has shown for the line.
    pub fn variables(&self, line: usize, values: &[u64]) -> Vec<Variable> {
        let line = &self.info.lines[line];
        let mut values = values.iter().copied();
        let place = |id: ir::LocationId| self.memory.program().locations[id.index()];
        let mut described = Vec::new();
        for variable in line.variables.iter().map(|&number| &self.info.variables[number]) {
            let Some(bytes) = self.bytes_of(variable, &mut values) else { continue };
            let named = match variable.home {
                VariableHome::This(_) => self.members(variable.ty, unsigned(&bytes)),
                _ => vec![self.variable(&variable.name, variable.ty, &bytes)],
            };
            let [declared, here, end] =
                [variable.location, line.location, line.function_bounds[1]].map(place);
            let scope = Some([if declared.file == here.file { declared.line } else { here.line }, end.line]);
            described.extend(named.into_iter().map(|variable| Variable { scope, ..variable }));
        }
        // Several files may each have a variable of one name.
        let mut globals: Vec<_> =
            self.info.globals.iter().map(|&number| &self.info.variables[number]).collect();
        globals.sort_by_key(|global| place(global.location).file != place(line.location).file);
        for global in globals.into_iter().take(MOST_GLOBALS) {
            let bytes = self.bytes_of(global, &mut values);
            described.extend(bytes.map(|bytes| self.variable(&global.name, global.ty, &bytes)));
        }
        described
    }

    fn bytes_of(&self, variable: &ir::Variable, values: &mut impl Iterator<Item = u64>) -> Option<Vec<u8>> {
        let ty = &self.info.types[variable.ty];
        match &variable.home {
            VariableHome::This(_) => Some(values.next()?.to_le_bytes().into()),
            _ if shown_as(variable, self.info).is_some() => Some(values.next()?.to_le_bytes().into()),
            VariableHome::Slot(_) | VariableHome::Address(_) => self.read(ty, values.next()?),
            &VariableHome::Global(id) => {
                match (self.memory.program().globals[id.index()].storage, &ty.kind) {
                    (Storage::ThreadLocal, _) => None,
                    (_, DataKind::Array(_, None)) => {
                        Some(self.memory.global_address(id).to_le_bytes().into())
                    }
                    _ => self.read(ty, self.memory.global_address(id)),
                }
            }
            VariableHome::Constant(first) => Some(
                first
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(0))
                    .take(ty.size.min(MOST_BYTES) as usize)
                    .collect(),
            ),
            VariableHome::Nowhere => None,
        }
    }

    /// An array of unknown length, such as an `extern __shared__` one, comes as its address.
    fn variable(&self, name: &str, ty: TypeId, bytes: &[u8]) -> Variable {
        let ty = &self.info.types[ty];
        let address = unsigned(bytes);
        let (value, pointed_at, element) = match ty.kind {
            DataKind::Pointer(element) => {
                (self.text(ty, bytes), self.elements(element, address, None), Some(element))
            }
            DataKind::Array(element, None) => {
                (format!("{{{}}}", self.elements(element, address, None).unwrap_or_default()), None, None)
            }
            DataKind::Sequence { element, pointer: 0, .. } => (self.text(ty, bytes), None, Some(element)),
            _ => (self.text(ty, bytes), None, None),
        };
        let target = element.and_then(|element| self.catalogue.range(address, self.info.types[element].size));
        Variable { name: name.into(), type_name: ty.name.clone(), value, pointed_at, target, scope: None }
    }

    /// A member function names its object's members as if they were variables, and so does a lambda its captures.
    fn members(&self, this: TypeId, address: u64) -> Vec<Variable> {
        let DataKind::Pointer(object) = self.info.types[this].kind else { return Vec::new() };
        let DataKind::Record(members) = &self.info.types[object].kind else { return Vec::new() };
        let describe = |member: &ir::Member| {
            let bytes = self.read(&self.info.types[member.ty], address.wrapping_add(member.offset))?;
            let mut variable = self.variable(&member.name, member.ty, &bytes);
            if member.bits.is_some() {
                variable.value = self.member(&ir::Member { offset: 0, ..member.clone() }, &bytes, 0)?;
            }
            Some(variable)
        };
        members.iter().rev().filter_map(describe).collect()
    }

    /// `None` for memory that has no name. `stored` is what the bytes hold, where that may have changed since.
    pub fn access(&self, action: Action, addresses: Range<u64>, stored: Option<u64>) -> Option<Access> {
        let address = addresses.start;
        let length = addresses.end - addresses.start;
        let (name, ty, offset) = match self.memory.global_at(address) {
            Some((id, offset)) => {
                global_variable(id, self.info).map(|it| (it.name.clone(), Some(it.ty), offset))?
            }
            None => {
                let (_, entry, offset) = self.catalogue.near(address)?;
                let stride =
                    entry.element.map_or(length, |element| self.info.types[element].size).max(1) as i64;
                (
                    format!("{}[{}]", entry.name, offset.div_euclid(stride)),
                    entry.element,
                    offset.rem_euclid(stride) as u64,
                )
            }
        };
        let (element, ty) = ty.map_or((name.clone(), None), |ty| self.part(name, ty, offset, length));
        let mut bytes = vec![0; length.min(MOST_BYTES) as usize];
        let is_readable = self.memory.read(address, &mut bytes);
        bytes
            .iter_mut()
            .zip(stored.iter().flat_map(|value| value.to_le_bytes()))
            .for_each(|(byte, it)| *byte = it);
        let value = match ty {
            _ if !is_readable && stored.is_none() => "out of bounds".into(),
            Some(ty) => self.text(&self.info.types[ty], &bytes),
            None if length <= 8 => format!("{:#x}", unsigned(&bytes)),
            None => format!("{length} bytes"),
        };
        Some(Access { action, element, value, target: self.catalogue.range(address, length) })
    }

    /// Adds to a value's name the way to the part of it that is just these bytes, and gives that part's type.
    fn part(&self, name: String, ty: TypeId, offset: u64, bytes: u64) -> (String, Option<TypeId>) {
        let whole = &self.info.types[ty];
        match &whole.kind {
            &DataKind::Array(element, _) if whole.size != bytes || self.info.types[element].size == bytes => {
                let stride = self.info.types[element].size.max(1);
                self.part(format!("{name}[{}]", offset / stride), element, offset % stride, bytes)
            }
            _ if offset == 0 && whole.size == bytes => (name, Some(ty)),
            DataKind::Record(members) => {
                let holds = |it: &&ir::Member| {
                    it.offset <= offset && offset + bytes <= it.offset + self.info.types[it.ty].size
                };
                match members.iter().find(holds).filter(|member| member.bits.is_none()) {
                    Some(member) => {
                        self.part(format!("{name}.{}", member.name), member.ty, offset - member.offset, bytes)
                    }
                    None => (name, None),
                }
            }
            _ => (name, None),
        }
    }
}
