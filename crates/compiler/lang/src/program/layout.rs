//! Sizes, alignments and the placing of members, as on 64-bit Linux.

use crate::common::*;

/// No object may be larger, so that sums and products of sizes cannot overflow.
const MAX_OBJECT_BYTES: u64 = 1 << 46;
const MAX_SUBOBJECTS: usize = 4096;

impl Compiler {
    /// The layout of a type that is known to be complete.
    pub fn layout(&self, ty: Type) -> Layout {
        match self.shape(ty) {
            Shape::Class(class) => self[class].layout,
            Shape::Array(element, length) => {
                let count = if let Length::Known(count) = length { count } else { 0 };
                let element = self.layout(element);
                Layout { size: element.size.saturating_mul(count), align: element.align, is_empty: false }
            }
            _ => {
                let size = self.memory_type(ty).map_or(1, |memory| u64::from(memory.size()));
                Layout { size, align: size, is_empty: false }
            }
        }
    }

    /// The bytes that copying or zeroing touches: none of an empty class, which may share its place.
    pub fn data_size(&self, ty: Type) -> u64 {
        let layout = self.layout(ty);
        if layout.is_empty { 0 } else { layout.size }
    }

    pub fn complete_layout(&mut self, ty: Type, at: Pos) -> Result<Layout> {
        let is_complete = match self.shape(self.innermost(ty)) {
            _ if matches!(self.shape(ty), Shape::Array(_, Length::Unknown)) => false,
            Shape::Class(class) => self.try_complete(class),
            _ => self.memory_type(self.innermost(ty)).is_some(),
        };
        if !is_complete {
            if self.class_of(self.innermost(ty)).is_some_and(|class| self[class].progress == Progress::Failed)
            {
                return Err(Error::already_reported());
            }
            bail!(at, "the type `{}` is incomplete here, so its size is not known", self.type_name(ty));
        }
        let layout = self.layout(ty);
        if layout.size > MAX_OBJECT_BYTES {
            return Err(Error::limit(at, format!("the type `{}` is larger than 64 TiB", self.type_name(ty))));
        }
        Ok(layout)
    }

    /// A class and all of its bases, with their offsets in it; nearer ones first.
    pub fn all_bases(&self, class: ClassId) -> Vec<Base> {
        let mut all = vec![Base { class, offset: 0, is_virtual: false }];
        let mut next = 0;
        while let Some(&outer) = all.get(next).filter(|_| next < MAX_SUBOBJECTS) {
            all.extend(
                self[outer.class]
                    .bases
                    .iter()
                    .map(|base| Base { offset: outer.offset + base.offset, ..*base }),
            );
            next += 1;
        }
        all
    }

    pub fn base_offset(&self, derived: ClassId, base: ClassId) -> Option<u64> {
        if derived == base || self[derived].bases.is_empty() {
            return (derived == base).then_some(0);
        }
        self.all_bases(derived).into_iter().find(|found| found.class == base).map(|found| found.offset)
    }

    /// The offset of `base` in `derived`, if they are different classes related in that way.
    pub fn derived_offset(&mut self, derived: Type, base: Type) -> Option<u64> {
        let derived = self.class_of(derived)?;
        let base = self.class_of(base)?;
        (derived != base).then(|| self.try_complete(derived))?;
        self.base_offset(derived, base)
    }

    /// The fields that take up room, with their indices.
    pub fn own_fields(&self, class: ClassId) -> Vec<(usize, Field)> {
        let is_padding = |field: &Field| field.bits.is_some() && field.name == self.special.none;
        let fields = self[class].fields.iter().cloned().enumerate();
        fields.filter(|(_, field)| field.holder.is_none() && !is_padding(field)).collect()
    }

    pub fn lay_out(&mut self, class: ClassId, attributes: Attributes, is_polymorphic: bool) {
        let packing =
            self.packing.iter().rev().find(|change| change.0 <= self.at).and_then(|change| change.1);
        let packing = packing.filter(|_| !self.tokens[self.at].built_in);
        let (mut end, mut align) = self.place_bases(class, is_polymorphic);
        let is_union = self[class].is_union;
        let mut bit = end * 8;
        for index in 0..self[class].fields.len() {
            let mut field = self[class].fields[index].clone();
            if let Some(holder) = field.holder {
                self[class].fields[index].offset += self[class].fields[holder].offset;
                continue;
            }
            let layout = self.layout(field.ty);
            let is_packed = attributes.is_packed || field.attributes.is_packed;
            let natural = layout.align.min(if is_packed { 1 } else { packing.unwrap_or(u64::MAX) });
            let field_align = natural.max(field.attributes.align);
            bit = if is_union { 0 } else { bit };
            if let Some(Bits { width, .. }) = field.bits {
                let unit = layout.size * 8;
                let width = u64::from(width);
                if width == 0 || bit % (field_align * 8) + width > unit {
                    bit = bit.next_multiple_of(if width == 0 { unit } else { field_align * 8 });
                }
                field.offset = bit / (field_align * 8) * field_align;
                field.bits = Some(Bits { shift: (bit - field.offset * 8) as u32, width: width as u32 });
                bit += width;
            } else {
                field.offset = bit.div_ceil(8).next_multiple_of(field_align);
                bit = (field.offset + layout.size).min(2 * MAX_OBJECT_BYTES) * 8;
            }
            if field.bits.is_none() || field.name != self.special.none {
                align = align.max(field_align);
            }
            end = end.max(bit.div_ceil(8));
            self[class].fields[index] = field;
        }
        let align = align.max(attributes.align);
        self[class].layout = Layout { size: end.max(1).next_multiple_of(align), align, is_empty: end == 0 };
    }

    /// Gives the end of the bases and their alignment.
    fn place_bases(&mut self, class: ClassId, is_polymorphic: bool) -> (u64, u64) {
        let mut bases = self[class].bases.clone();
        // The first base with a virtual table goes first and shares its pointer.
        let primary = bases.iter().position(|base| !self[base.class].tables.is_empty());
        let (mut end, mut align) = if is_polymorphic && primary.is_none() { (8u64, 8) } else { (0, 1) };
        for index in primary.into_iter().chain((0..bases.len()).filter(|&index| Some(index) != primary)) {
            let layout = self[bases[index].class].layout;
            align = align.max(layout.align);
            if !layout.is_empty {
                bases[index].offset = end.next_multiple_of(layout.align);
                end = (bases[index].offset + layout.size).min(2 * MAX_OBJECT_BYTES);
            }
        }
        self[class].bases = bases;
        (end, align)
    }
}
