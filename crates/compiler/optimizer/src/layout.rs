//! Decides which slots can live in registers, and how each splits into fields.

use crate::query::{assignment_counts, for_each_read, instructions, tested};
use streamlanes_ir::*;

/// The most fields that one copy or fill may turn into.
const MAX_FIELDS_IN_RANGE: u64 = 32;

/// A place at a known distance from the start of a slot.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: usize,
    pub offset: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub offset: i64,
    pub ty: MemoryType,
}

impl Field {
    pub fn end(self) -> i64 {
        self.offset + i64::from(self.ty.size())
    }
}

/// A copy or fill. An end that is `None` is not in a known slot.
struct Transfer {
    ends: [Option<Place>; 2],
    bytes: i64,
}

pub struct Layout {
    places: Vec<Option<Place>>,
    /// For each slot that can be promoted, its fields in order. They do not overlap.
    pub fields: Vec<Option<Vec<Field>>>,
}

fn integer_of_size(bytes: i64) -> Option<MemoryType> {
    [MemoryType::U8, MemoryType::U16, MemoryType::I32, MemoryType::I64]
        .into_iter()
        .find(|ty| i64::from(ty.size()) == bytes)
}

impl Layout {
    /// `may_be_misaligned` says of a copy whether it must not become wider loads and stores.
    pub fn new(function: &Function, may_be_misaligned: impl Fn(&Instruction) -> bool) -> Self {
        let mut layout =
            Self { places: find_places(function), fields: vec![Some(Vec::new()); function.slots.len()] };
        let mut transfers = Vec::new();
        for instruction in instructions(function) {
            let transfer = layout.visit(instruction, function);
            match transfer.as_ref().map(|transfer| transfer.ends) {
                Some([Some(only), None] | [None, Some(only)]) if may_be_misaligned(instruction) => {
                    layout.fields[only.slot] = None;
                }
                _ => transfers.extend(transfer),
            }
        }
        for register in function.blocks.iter().filter_map(|block| tested(&block.terminator)) {
            layout.escape(Operand::Register(register));
        }
        layout.settle(&transfers, function);
        layout
    }

    fn place(&self, address: Operand, offset: i64) -> Option<Place> {
        let place = self.places.get(address.register()?.index()).copied()??;
        Some(Place { offset: place.offset.saturating_add(offset), ..place })
    }

    /// Whether a slot that is still in use can be promoted.
    pub fn promotes_any(&self) -> bool {
        self.places.iter().flatten().any(|place| self.fields[place.slot].is_some())
    }

    /// The place, if its slot is promoted.
    pub fn promoted(&self, address: Operand, offset: i64) -> Option<Place> {
        self.place(address, offset).filter(|place| self.fields[place.slot].is_some())
    }

    /// The indices of the fields that overlap a range.
    pub fn overlapping(&self, place: Place, bytes: i64) -> std::ops::Range<usize> {
        let fields = self.fields[place.slot].as_deref().unwrap_or_default();
        let start = fields.partition_point(|field| field.end() <= place.offset);
        start..fields.partition_point(|field| field.offset < place.offset + bytes).max(start)
    }

    pub fn fields_in(&self, place: Place, bytes: i64) -> &[Field] {
        &self.fields[place.slot].as_deref().unwrap_or_default()[self.overlapping(place, bytes)]
    }

    fn escape(&mut self, address: Operand) {
        if let Some(place) = self.place(address, 0) {
            self.fields[place.slot] = None;
        }
    }

    /// An access that leaves its slot stays in memory, where the executor reports it.
    fn access(&mut self, address: Operand, offset: i64, bytes: u64, function: &Function) -> Option<Place> {
        let place = self.place(address, offset)?;
        let size = function.slots[place.slot].size.min(1 << 40);
        let fits = u64::try_from(place.offset).is_ok_and(|start| start.saturating_add(bytes) <= size);
        if !fits {
            self.escape(address);
        }
        fits.then_some(place)
    }

    fn visit(&mut self, instruction: &Instruction, function: &Function) -> Option<Transfer> {
        let is_small = |bytes| (1..=MAX_FIELDS_IN_RANGE * 8).contains(&bytes);
        match instruction.operation {
            _ if instruction.result.is_some_and(|result| self.places[result.index()].is_some()) => {}
            Operation::Load { ty, address, offset, volatile: false }
            | Operation::Store { ty, address, offset, volatile: false, .. } => {
                if let Operation::Store { value, .. } = instruction.operation {
                    self.escape(value);
                }
                let place = self.access(address, offset, ty.size().into(), function)?;
                self.add(place.slot, Field { offset: place.offset, ty });
            }
            Operation::CopyBytes { to, from, bytes: Operand::Constant(_, bytes) } if is_small(bytes) => {
                let ends = [to, from].map(|address| self.access(address, 0, bytes, function));
                return Some(Transfer { ends, bytes: bytes as i64 });
            }
            Operation::FillBytes { to, byte: Operand::Constant(..), bytes: Operand::Constant(_, bytes) }
                if is_small(bytes) =>
            {
                return Some(Transfer {
                    ends: [self.access(to, 0, bytes, function); 2],
                    bytes: bytes as i64,
                });
            }
            ref operation => for_each_read(operation, |register| self.escape(Operand::Register(register))),
        }
        None
    }

    /// Accesses that overlap share one integer field. Says whether anything changed.
    fn add(&mut self, slot: usize, field: Field) -> bool {
        let range = self.overlapping(Place { slot, offset: field.offset }, field.ty.size().into());
        let Some(fields) = &mut self.fields[slot] else { return false };
        let old = &fields[range.clone()];
        let offset = old.first().map_or(field.offset, |first| first.offset.min(field.offset));
        let end = old.last().map_or(field.end(), |last| last.end().max(field.end()));
        let ty = match old {
            [] => Some(field.ty),
            [only] if (only.offset, only.end()) == (offset, end) => return false,
            _ => integer_of_size(end - offset),
        };
        match ty {
            Some(ty) => drop(fields.splice(range, [Field { offset, ty }])),
            None => self.fields[slot] = None,
        }
        true
    }

    /// Makes every transfer cover whole fields without gaps, and the same ones at both ends.
    fn settle(&mut self, transfers: &[Transfer], function: &Function) {
        let mirror_all = |layout: &mut Self| {
            let both_ways = || transfers.iter().chain(transfers.iter().rev());
            while both_ways().fold(false, |changed, transfer| layout.mirror(transfer) | changed) {}
        };
        let mut smallest_first: Vec<&Transfer> = transfers.iter().collect();
        smallest_first.sort_by_key(|transfer| transfer.bytes);
        mirror_all(self);
        for transfer in smallest_first {
            for &place in transfer.ends.iter().flatten() {
                self.fill_gaps(place, transfer.bytes, function.slots[place.slot].align.into());
                self.mirror(transfer);
            }
        }
        mirror_all(self);
    }

    fn mirror(&mut self, transfer: &Transfer) -> bool {
        let [first, second] = transfer.ends;
        let mut changed = false;
        for (here, there) in [(first, second), (second, first)] {
            let Some(here) = here else { continue };
            let fields = self.fields_in(here, transfer.bytes).to_vec();
            let sticks_out =
                |field: &Field| field.offset < here.offset || field.end() > here.offset + transfer.bytes;
            if fields.iter().any(sticks_out) || fields.len() as u64 > MAX_FIELDS_IN_RANGE {
                self.fields[here.slot] = None;
                changed = true;
            } else if let Some(there) = there {
                for field in fields {
                    changed |= self.add(
                        there.slot,
                        Field { offset: field.offset - here.offset + there.offset, ..field },
                    );
                }
            }
        }
        changed
    }

    /// Gives fields to padding, and to members that are only ever copied.
    fn fill_gaps(&mut self, range: Place, bytes: i64, align: i64) {
        let end = range.offset + bytes;
        let mut offset = range.offset;
        while offset < end && self.fields[range.slot].is_some() {
            let next = self.fields_in(Place { offset, ..range }, end - offset).first().copied();
            let gap = next.map_or(end, |field| field.offset) - offset;
            let fits = |size: &i64| *size <= gap.min(align.max(1)) && offset % size == 0;
            let filler =
                [8, 4, 2, 1].into_iter().find(fits).and_then(integer_of_size).map(|ty| Field { offset, ty });
            if let Some(field) = filler {
                self.add(range.slot, field);
            }
            offset = filler.or(next).map_or(end, Field::end);
        }
    }
}

/// The registers that always hold one place.
fn find_places(function: &Function) -> Vec<Option<Place>> {
    let counts = assignment_counts(function);
    let mut places: Vec<Option<Place>> = vec![None; counts.len()];
    for instruction in instructions(function) {
        let Some(result) = instruction.result.filter(|result| counts[result.index()] == 1) else { continue };
        places[result.index()] = match instruction.operation {
            Operation::SlotAddress(slot) => Some(Place { slot: slot.index(), offset: 0 }),
            Operation::Move(Operand::Register(source)) => places[source.index()],
            Operation::Binary(BinaryOp::Add, Operand::Register(base), Operand::Constant(_, distance)) => {
                places[base.index()]
                    .map(|place| Place { offset: place.offset.wrapping_add(distance as i64), ..place })
            }
            _ => None,
        };
    }
    places
}
