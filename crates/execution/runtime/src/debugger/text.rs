//! Values as text, in their declared types.

use super::catalogue::{Catalogue, global_variable};
use half::{bf16, f16};
use streamlanes_ir::{DataKind, DataType, DebugInfo, Member, TypeId};
use streamlanes_vm::ThreadView;

/// No more of one value is read.
pub(super) const MOST_BYTES: u64 = 512;
const MOST_ELEMENTS: u64 = 8;
const MOST_CHARACTERS: u64 = 60;
/// A list ends once its text is this long.
const LONG_TEXT: usize = 160;
/// Bounds values that lead to themselves.
const MOST_DEPTH: u32 = 4;
const MORE: &str = "…";

pub(super) struct Describer<'a> {
    pub info: &'a DebugInfo,
    pub catalogue: &'a Catalogue,
    pub memory: &'a dyn ThreadView,
}

/// The number in up to eight bytes.
pub(super) fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn signed(value: u64, bits: u32) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}

/// A number's value, or that of the first number in a struct or an array.
pub(super) fn magnitude(ty: &DataType, bytes: &[u8], info: &DebugInfo) -> f64 {
    let value = unsigned(&bytes[..bytes.len().min(ty.size as usize)]);
    match (&ty.kind, ty.size) {
        (DataKind::Float, 2) => f16::from_bits(value as u16).to_f64(),
        (DataKind::Float, 4) => f32::from_bits(value as u32).into(),
        (DataKind::Float, _) => f64::from_bits(value),
        (DataKind::BrainFloat, _) => bf16::from_bits(value as u16).to_f64(),
        (DataKind::Signed | DataKind::Character | DataKind::Enumeration { is_signed: true, .. }, size) => {
            signed(value, 8 * size as u32) as f64
        }
        (&DataKind::Array(element, _), _) => magnitude(&info.types[element], bytes, info),
        (DataKind::Record(members), _) => members.first().map_or(0.0, |first| {
            magnitude(&info.types[first.ty], bytes.get(first.offset as usize..).unwrap_or(&[]), info)
        }),
        _ => value as f64,
    }
}

/// Joins items until there are enough. `None` is an item that cannot be had.
fn list(items: impl Iterator<Item = Option<String>>) -> String {
    let mut parts = Vec::new();
    let mut length = 0;
    for item in items {
        let Some(item) = item.filter(|_| length < LONG_TEXT) else {
            parts.push(MORE.into());
            break;
        };
        length += item.len();
        parts.push(item);
    }
    parts.join(", ")
}

impl Describer<'_> {
    /// `bytes` are its first, and may be too few for an array or a struct.
    pub fn text(&self, ty: &DataType, bytes: &[u8]) -> String {
        self.nested(ty, bytes, 0).unwrap_or_else(|| MORE.into())
    }

    pub fn read(&self, ty: &DataType, address: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; ty.size.min(MOST_BYTES) as usize];
        self.memory.read(address, &mut bytes).then_some(bytes)
    }

    /// The first few elements from an address on, of `length` if that is known.
    pub fn elements(&self, element: TypeId, address: u64, length: Option<u64>) -> Option<String> {
        self.nested_elements(&self.info.types[element], address, length, 0)
    }

    fn nested_elements(
        &self,
        ty: &DataType,
        address: u64,
        length: Option<u64>,
        depth: u32,
    ) -> Option<String> {
        let at = |index: u64| self.read(ty, address.wrapping_add(index * ty.size));
        if ty.kind == DataKind::Opaque || (length != Some(0) && at(0).is_none()) {
            return None;
        }
        let readable = (0..length.unwrap_or(u64::MAX)).map_while(|index| Some((index, at(index)?)));
        if ty.kind == DataKind::Character {
            return Some(string(readable.map(|(_, bytes)| bytes[0])));
        }
        Some(list(
            readable
                .map(|(index, bytes)| self.nested(ty, &bytes, depth + 1).filter(|_| index < MOST_ELEMENTS)),
        ))
    }

    fn nested(&self, ty: &DataType, bytes: &[u8], depth: u32) -> Option<String> {
        let part = |ty: TypeId, offset: u64| {
            self.nested(&self.info.types[ty], bytes.get(offset as usize..)?, depth + 1)
        };
        let word = |offset: u64| bytes.get(offset as usize..)?.get(..8).map(unsigned);
        Some(match &ty.kind {
            _ if depth > MOST_DEPTH => return None,
            &DataKind::Array(element, length) if self.info.types[element].kind == DataKind::Character => {
                string(bytes.iter().copied().take(length? as usize))
            }
            &DataKind::Array(element, length) => {
                let size = self.info.types[element].size;
                let item = |index| part(element, index * size).filter(|_| index < MOST_ELEMENTS);
                format!("{{{}}}", list((0..length?).map(item)))
            }
            DataKind::Record(members) => {
                let item = |member: &Member| {
                    Some(format!("{} = {}", member.name, self.member(member, bytes, depth)?))
                };
                format!("{{{}}}", list(members.iter().map(item)))
            }
            &DataKind::Sequence { element, pointer, length } => {
                let element = &self.info.types[element];
                let length = word(length)?;
                let elements = self.nested_elements(element, word(pointer)?, Some(length), depth)?;
                match element.kind {
                    DataKind::Character => elements,
                    _ => format!("{{{elements}}} of {length}"),
                }
            }
            &DataKind::Reference(referent) => match (&self.info.types[referent], word(0)?) {
                (&DataType { kind: DataKind::Array(element, None), .. }, address) => {
                    format!("{{{}}}", self.elements(element, address, None)?)
                }
                (referent, address) => self.nested(referent, &self.read(referent, address)?, depth + 1)?,
            },
            DataKind::Opaque => return None,
            _ => self.scalar(ty, unsigned(bytes.get(..ty.size as usize)?), 8 * ty.size as u32),
        })
    }

    pub fn member(&self, member: &Member, object: &[u8], depth: u32) -> Option<String> {
        let ty = &self.info.types[member.ty];
        let bytes = object.get(member.offset as usize..)?;
        let Some((shift, width)) = member.bits.filter(|&(_, width)| width > 0) else {
            return self.nested(ty, bytes, depth + 1);
        };
        Some(self.scalar(ty, unsigned(bytes) >> shift & u64::MAX >> (64 - width.min(64)), width.min(64)))
    }

    fn scalar(&self, ty: &DataType, value: u64, bits: u32) -> String {
        match &ty.kind {
            DataKind::Float if bits == 64 => format!("{:?}", f64::from_bits(value)),
            DataKind::Float | DataKind::BrainFloat => {
                format!("{:?}", magnitude(ty, &value.to_le_bytes(), self.info) as f32)
            }
            DataKind::Boolean if value <= 1 => (value == 1).to_string(),
            DataKind::Character if (value as u8).is_ascii_graphic() => {
                format!("{value} '{}'", value as u8 as char)
            }
            DataKind::Signed | DataKind::Character => signed(value, bits).to_string(),
            DataKind::Enumeration { is_signed, enumerators } => {
                let value = if *is_signed { signed(value, bits) } else { value as i64 };
                enumerators
                    .iter()
                    .find(|it| it.0 == value)
                    .map_or_else(|| value.to_string(), |it| it.1.clone())
            }
            &DataKind::Pointer(pointee) => self.pointer(value, self.info.types[pointee].size),
            _ => value.to_string(),
        }
    }

    fn pointer(&self, address: u64, stride: u64) -> String {
        match self.owner(address) {
            _ if address == 0 => "nullptr".into(),
            Some((name, offset)) if stride > 0 && offset % stride as i64 == 0 => {
                format!("&{name}[{}]", offset / stride as i64)
            }
            Some((name, offset)) => format!("{name} + {offset} bytes"),
            None => format!("{address:#x}"),
        }
    }

    /// The buffer or the variable that an address lies in, and how far into it.
    fn owner(&self, address: u64) -> Option<(&str, i64)> {
        let in_global = || {
            let (id, offset) = self.memory.global_at(address)?;
            Some((&*global_variable(id, self.info)?.name, offset as i64))
        };
        in_global().or_else(|| self.catalogue.near(address).map(|(_, entry, offset)| (&*entry.name, offset)))
    }
}

fn string(bytes: impl Iterator<Item = u8>) -> String {
    let bytes: Vec<_> = bytes.take_while(|&byte| byte != 0).take(MOST_CHARACTERS as usize).collect();
    let more = if bytes.len() as u64 == MOST_CHARACTERS { MORE } else { "" };
    format!("{:?}{more}", String::from_utf8_lossy(&bytes))
}
