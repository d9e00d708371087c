//! Describes types to a debugger.

use ir::{DataKind, DataType, Member, TypeId};

use crate::common::*;

/// The built-in templates that stand for elements of their first argument.
const CONTAINERS: [&str; 10] = [
    "vector",
    "array",
    "valarray",
    "unique_ptr",
    "shared_ptr",
    "vector_base",
    "device_vector",
    "host_vector",
    "device_ptr",
    "universal_ptr",
];

/// The types that have been asked for.
#[derive(Default)]
pub(super) struct TypeNumbers {
    types: Vec<Type>,
    numbers: FxHashMap<Type, TypeId>,
}

impl TypeNumbers {
    pub fn number(&mut self, ty: Type) -> TypeId {
        *self.numbers.entry(ty.bare()).or_insert_with(|| {
            self.types.push(ty.bare());
            self.types.len() - 1
        })
    }

    /// Those, and all that they are made of or point to.
    pub fn describe(mut self, compiler: &Compiler) -> Vec<DataType> {
        let mut described = Vec::new();
        while let Some(&ty) = self.types.get(described.len()) {
            let kind = self.kind(ty, compiler);
            described.push(DataType { name: compiler.type_name(ty), size: compiler.layout(ty).size, kind });
        }
        described
    }

    fn kind(&mut self, ty: Type, compiler: &Compiler) -> DataKind {
        match compiler.shape(ty) {
            _ if ty == Type::BOOL => DataKind::Boolean,
            _ if ty == Type::CHAR => DataKind::Character,
            Shape::Integer(_) if compiler.is_signed(ty) => DataKind::Signed,
            Shape::Integer(_) => DataKind::Unsigned,
            Shape::Floating(_) => DataKind::Float,
            Shape::Enum(id) => DataKind::Enumeration {
                is_signed: compiler.is_signed(ty),
                enumerators: compiler.enumerator_values(id),
            },
            Shape::Pointer(pointee) => DataKind::Pointer(self.number(pointee)),
            Shape::Reference(referent) | Shape::RvalueReference(referent) => {
                DataKind::Reference(self.number(referent))
            }
            Shape::Array(element, Length::Known(length)) => {
                DataKind::Array(self.number(element), Some(length))
            }
            Shape::Array(element, _) => DataKind::Array(self.number(element), None),
            Shape::Class(class) if compiler[class].progress == Progress::Done => self.class(class, compiler),
            _ => DataKind::Opaque,
        }
    }

    fn class(&mut self, class: ClassId, compiler: &Compiler) -> DataKind {
        let fields = compiler.named_fields(class);
        let field = |wanted: &str| fields.iter().find(|(name, _)| *name == wanted).map(|(_, field)| field);
        let mut sequence = |pointer: &str| {
            let pointer = field(pointer)?;
            let length = field("used")?.offset;
            let element = self.number(compiler.held_type(pointer.ty)?);
            Some(DataKind::Sequence { element, pointer: pointer.offset, length })
        };
        let special = match compiler.built_in_name(class) {
            Some("__half") => Some(DataKind::Float),
            Some("__nv_bfloat16") => Some(DataKind::BrainFloat),
            Some("string") => sequence("text"),
            Some(name) if CONTAINERS.contains(&name) => sequence("elements"),
            _ => None,
        };
        special.unwrap_or_else(|| {
            let member = |(name, field): &(&str, Field)| Member {
                name: (*name).to_owned(),
                ty: self.number(field.ty),
                offset: field.offset,
                bits: field.bits.map(|bits| (bits.shift, bits.width)),
            };
            DataKind::Record(fields.iter().map(member).collect())
        })
    }
}

impl Compiler {
    /// What a pointer, an array or a container leads to.
    pub(super) fn held_type(&self, ty: Type) -> Option<Type> {
        let in_container = || {
            let class = self.class_of(ty)?;
            self.built_in_name(class).filter(|name| CONTAINERS.contains(name))?;
            let &Argument::Type(held) = self[class].instance_of.as_ref()?.1.first()? else { return None };
            Some(self.element(held).unwrap_or(held))
        };
        self.pointee(ty).or_else(|| self.element(ty)).or_else(in_container)
    }

    /// With those of its bases, and offsets from its own start. A closure's have their variables' names.
    pub(super) fn named_fields(&self, class: ClassId) -> Vec<(&str, Field)> {
        let mut named = Vec::new();
        for base in self.all_bases(class).into_iter().rev() {
            let Class { fields, closure, .. } = &self[base.class];
            for (index, field) in fields.iter().enumerate() {
                let name = match closure.as_ref().and_then(|closure| closure.captures.get(index)) {
                    Some(capture) => capture.variable.map_or("*this", |id| self.text(self[id].name)),
                    None if field.name == self.special.none => continue,
                    None => self.text(field.name),
                };
                named.push((name, Field { offset: base.offset + field.offset, ..field.clone() }));
            }
        }
        named
    }

    fn built_in_name(&self, class: ClassId) -> Option<&str> {
        self.tokens[self[class].at].built_in.then(|| self.text(self[class].name))
    }

    fn enumerator_values(&self, id: EnumId) -> Vec<(i64, String)> {
        let mut found = Vec::new();
        for (&name, bindings) in &self[self[id].scope].names {
            if let Some(&Binding { entity: Entity::Value(Argument::Value(_, value)), at, .. }) =
                bindings.first()
            {
                found.push((at, value, self.text(name).to_owned()));
            }
        }
        found.sort();
        found.into_iter().map(|(_, value, name)| (value, name)).collect()
    }
}
