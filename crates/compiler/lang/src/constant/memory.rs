//! The memory of a constant evaluation. An address holds a tag, an object's number and an offset,
//! so that the pointers among an object's bytes can be told from numbers afterwards.

use crate::common::*;

const TAG: u64 = 0xa5 << 56;
const OFFSET_BITS: u32 = 28;
/// Objects grow as they are written, up to this.
const MAX_BYTES: u64 = 1 << 24;

/// Something that has an address when the program runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Variable(VariableId),
    Function(FunctionId),
    String(Rc<[u8]>),
}

/// The initial value of a variable. Bytes past the end are zero.
#[derive(Debug, Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// Where each pointer is, what it points to, and how far into that.
    pub pointers: Vec<(u64, Target, i64)>,
}

struct Object {
    target: Option<Target>,
    /// `None` for a variable whose value has not been asked for.
    bytes: Option<Vec<u8>>,
    is_writable: bool,
}

#[derive(Default)]
pub(super) struct Memory {
    objects: Vec<Object>,
    addresses: FxHashMap<Target, u64>,
    /// Since they were last counted.
    bytes_added: u64,
    bytes_copied: u64,
}

impl Memory {
    /// What the memory used since the last call counts as.
    pub fn take_steps(&mut self) -> u64 {
        std::mem::take(&mut self.bytes_added) / 4 + std::mem::take(&mut self.bytes_copied) / 256
    }

    fn add(&mut self, object: Object) -> u64 {
        let address = TAG | (self.objects.len() as u64) << OFFSET_BITS;
        self.addresses.extend(object.target.clone().map(|target| (target, address)));
        self.bytes_copied += object.bytes.as_ref().map_or(0, Vec::len) as u64;
        self.objects.push(object);
        address
    }

    pub fn allocate(&mut self, target: Option<Target>) -> u64 {
        self.add(Object { target, bytes: Some(Vec::new()), is_writable: true })
    }

    pub fn address_of(&mut self, target: Target) -> u64 {
        self.addresses.get(&target).copied().unwrap_or_else(|| {
            let bytes = if let Target::String(bytes) = &target { Some(bytes.to_vec()) } else { None };
            self.add(Object { target: Some(target), bytes, is_writable: false })
        })
    }

    fn split(&self, address: u64) -> Option<(usize, usize)> {
        let index = (address ^ TAG) >> OFFSET_BITS;
        (index < self.objects.len() as u64)
            .then_some((index as usize, (address % (1 << OFFSET_BITS)) as usize))
    }

    pub fn is_address(&self, bits: u64) -> bool {
        self.split(bits).is_some()
    }

    /// What an address points into, with `None` for a temporary, and how far.
    pub fn target_of(&self, address: u64) -> Option<(Option<Target>, usize)> {
        self.split(address).map(|(index, offset)| (self.objects[index].target.clone(), offset))
    }

    pub fn unloaded_variable(&self, address: u64) -> Option<VariableId> {
        match self.objects[self.split(address)?.0] {
            Object { target: Some(Target::Variable(variable)), bytes: None, .. } => Some(variable),
            _ => None,
        }
    }

    pub fn load(&mut self, address: u64, data: &Data) {
        let mut bytes = data.bytes.clone();
        self.bytes_copied += bytes.len() as u64;
        for (place, target, addend) in &data.pointers {
            let pointer = self.address_of(target.clone()).wrapping_add(*addend as u64);
            bytes[*place as usize..][..8].copy_from_slice(&pointer.to_le_bytes());
        }
        if let Some((index, _)) = self.split(address) {
            self.objects[index].bytes = Some(bytes);
        }
    }

    pub fn read(&self, address: u64, size: u64) -> Option<Vec<u8>> {
        let (index, offset) = self.split(address).filter(|_| size <= MAX_BYTES)?;
        let written = self.objects[index].bytes.as_ref()?.get(offset..).unwrap_or_default();
        let mut bytes = written[..written.len().min(size as usize)].to_vec();
        bytes.resize(size as usize, 0);
        Some(bytes)
    }

    fn writable(&mut self, address: u64) -> Option<(&mut Vec<u8>, usize)> {
        let (index, offset) = self.split(address)?;
        let object = &mut self.objects[index];
        Some((object.bytes.as_mut().filter(|_| object.is_writable)?, offset))
    }

    pub fn write(&mut self, address: u64, new: &[u8]) -> Option<()> {
        let (bytes, offset) = self.writable(address).filter(|(_, offset)| *offset as u64 <= MAX_BYTES)?;
        let added = (offset + new.len()).saturating_sub(bytes.len());
        bytes.resize(bytes.len() + added, 0);
        bytes[offset..offset + new.len()].copy_from_slice(new);
        self.bytes_added += added as u64;
        self.bytes_copied += new.len() as u64;
        Some(())
    }

    pub fn zero(&mut self, address: u64, size: u64) {
        if let Some((bytes, offset)) = self.writable(address) {
            let rest = bytes.get_mut(offset..).unwrap_or_default();
            let count = size.min(rest.len() as u64);
            rest[..count as usize].fill(0);
            self.bytes_copied += count;
        }
    }

    /// `None` if the object points to a temporary.
    pub fn export(&mut self, address: u64) -> Option<Data> {
        let mut data = Data { bytes: std::mem::take(self.writable(address)?.0), pointers: Vec::new() };
        for (index, word) in data.bytes.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            if let Some((target, offset)) = self.target_of(u64::from_le_bytes(*word)) {
                data.pointers.push((index as u64 * 8, target?, offset as i64));
                *word = [0; 8];
            }
        }
        Some(data)
    }
}
