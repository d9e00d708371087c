//! Types. Each is stored once, so that equal types have equal handles.

use crate::common::*;

const MAX_TYPE_DEPTH: u32 = 260;
const MAX_TYPE_PARTS: u32 = 100_000;

/// An index into the [`TypeTable`], with the qualifiers in the two lowest bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

pub type Qualifiers = u32;
pub const CONST: Qualifiers = 1;
pub const VOLATILE: Qualifiers = 2;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    /// `bool` and the character types too.
    Integer(MemoryType),
    Floating(MemoryType),
    Null,
    Pointer(Type),
    Reference(Type),
    RvalueReference(Type),
    Array(Type, Length),
    Function(Rc<Signature>),
    Class(ClassId),
    Enum(EnumId),
    MemberPointer {
        class: Type,
        member: Type,
    },
    /// `auto` or `decltype(auto)`, until it is deduced.
    Auto,
    /// A class template's name alone, until its arguments are deduced.
    Deduced(TemplateId),
    /// The template parameter with this index, or as an [`Argument`] its value.
    Parameter(usize),
    /// A template, or a template parameter, with arguments that depend on parameters.
    Specialization(Argument, Arguments),
    /// Depends on template parameters in a way from which nothing can be deduced.
    Dependent,
    Expansion(Type),
    /// A braced list or a set of overloads.
    Untyped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(u64),
    Unknown,
    /// Known at run time, from a hidden variable.
    Variable(VariableId),
    /// A [`Shape::Parameter`] or [`Shape::Dependent`].
    Dependent(Type),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub variadic: bool,
    /// Of the object of a member function.
    pub qualifiers: Qualifiers,
    /// Whether that object must be an rvalue (`&&`) or an lvalue (`&`).
    pub needs_rvalue: Option<bool>,
}

/// A template argument. One that depends on parameters is a `Type`, whatever it stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Type),
    Value(Type, i64),
    Function(Type, FunctionId),
    Variable(Type, VariableId),
    Template(TemplateId),
    Pack(Arguments),
}

pub type Arguments = Rc<[Argument]>;

macro_rules! fundamental_types {
    ($($index:literal $name:ident $text:literal $mangled:literal $shape:expr;)*) => {
        impl Type {
            $(pub const $name: Type = Type($index << 2);)*
        }
        const FUNDAMENTAL: &[(&str, &str, Shape)] = &[$(($text, $mangled, $shape)),*];
    };
}

// From `int` on, each unsigned type follows its signed one, in order of rank.
fundamental_types! {
    0 VOID "void" "v" Shape::Void;
    1 BOOL "bool" "b" Shape::Integer(MemoryType::U8);
    2 CHAR "char" "c" Shape::Integer(MemoryType::I8);
    3 SIGNED_CHAR "signed char" "a" Shape::Integer(MemoryType::I8);
    4 UNSIGNED_CHAR "unsigned char" "h" Shape::Integer(MemoryType::U8);
    5 SHORT "short" "s" Shape::Integer(MemoryType::I16);
    6 UNSIGNED_SHORT "unsigned short" "t" Shape::Integer(MemoryType::U16);
    7 WCHAR "wchar_t" "w" Shape::Integer(MemoryType::I32);
    8 CHAR16 "char16_t" "Ds" Shape::Integer(MemoryType::U16);
    9 CHAR32 "char32_t" "Di" Shape::Integer(MemoryType::I32);
    10 INT "int" "i" Shape::Integer(MemoryType::I32);
    11 UNSIGNED "unsigned int" "j" Shape::Integer(MemoryType::I32);
    12 LONG "long" "l" Shape::Integer(MemoryType::I64);
    13 SIZE "unsigned long" "m" Shape::Integer(MemoryType::I64);
    14 LONG_LONG "long long" "x" Shape::Integer(MemoryType::I64);
    15 UNSIGNED_LONG_LONG "unsigned long long" "y" Shape::Integer(MemoryType::I64);
    16 FLOAT "float" "f" Shape::Floating(MemoryType::F32);
    17 DOUBLE "double" "d" Shape::Floating(MemoryType::F64);
    18 NULL "std::nullptr_t" "Dn" Shape::Null;
    19 AUTO "auto" "" Shape::Auto;
    20 DECLTYPE_AUTO "decltype(auto)" "" Shape::Auto;
    21 DEPENDENT "..." "" Shape::Dependent;
    22 UNTYPED "{...}" "" Shape::Untyped;
}

impl Type {
    pub fn qualifiers(self) -> Qualifiers {
        self.0 & 3
    }

    pub fn is_const(self) -> bool {
        self.0 & CONST != 0
    }

    pub fn is_volatile(self) -> bool {
        self.0 & VOLATILE != 0
    }

    pub fn bare(self) -> Type {
        self.without(CONST | VOLATILE)
    }

    /// Not for references and functions, which [`Compiler::qualified`] leaves alone.
    pub fn with(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 | qualifiers)
    }

    pub fn without(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 & !qualifiers)
    }

    pub fn has_qualifiers_of(self, other: Type) -> bool {
        other.qualifiers() & !self.qualifiers() == 0
    }

    pub fn is_void(self) -> bool {
        self.bare() == Type::VOID
    }

    /// The name and the mangled name of a fundamental type.
    pub fn fundamental_names(self) -> Option<(&'static str, &'static str)> {
        FUNDAMENTAL.get(self.index()).map(|entry| (entry.0, entry.1))
    }

    /// Of two promoted arithmetic types, the one that wins unless only its sign is in the way.
    pub fn higher_ranked(self, other: Type) -> Type {
        Type(self.0.max(other.0))
    }

    fn index(self) -> usize {
        (self.0 >> 2) as usize
    }
}

#[derive(Clone)]
pub struct TypeTable {
    shapes: Vec<Shape>,
    handles: FxHashMap<Shape, Type>,
    /// How deeply each type is nested and how many parts it has in all, which bound all that walks types.
    extents: Vec<(u32, u32)>,
}

impl TypeTable {
    pub fn new() -> Self {
        let shapes: Vec<Shape> = FUNDAMENTAL.iter().map(|entry| entry.2.clone()).collect();
        Self { extents: vec![(0, 1); shapes.len()], shapes, handles: FxHashMap::default() }
    }
}

impl Compiler {
    pub fn make_type(&mut self, shape: Shape) -> Type {
        if let Some(&known) = self.types.handles.get(&shape) {
            return known;
        }
        let parts = self.parts_of(&shape).into_iter().map(|part| self.types.extents[part.index()]);
        let (depth, count) =
            parts.fold((0, 1u32), |all, part| (all.0.max(part.0 + 1), all.1.saturating_add(part.1)));
        if depth > MAX_TYPE_DEPTH {
            self.halt(format!("this type is nested more than {MAX_TYPE_DEPTH} levels deep"));
        } else if count > MAX_TYPE_PARTS {
            self.halt(format!("this type has more than {MAX_TYPE_PARTS} parts"));
        }
        let handle = Type((self.types.shapes.len() as u32) << 2);
        self.types.shapes.push(shape.clone());
        self.types.extents.push((depth, count));
        self.types.handles.insert(shape, handle);
        handle
    }

    /// The types that a compound type is made of.
    pub fn parts_of(&self, shape: &Shape) -> Vec<Type> {
        match *shape {
            Shape::Array(element, Length::Dependent(length)) => vec![element, length],
            Shape::Pointer(part) | Shape::Reference(part) | Shape::RvalueReference(part) => vec![part],
            Shape::Array(part, _) | Shape::Expansion(part) => vec![part],
            Shape::MemberPointer { class, member } => vec![class, member],
            Shape::Function(ref signature) => {
                signature.parameters.iter().copied().chain([signature.result]).collect()
            }
            Shape::Specialization(ref head, ref arguments) => (arguments.iter().chain([head]))
                .filter_map(|argument| if let Argument::Type(part) = argument { Some(*part) } else { None })
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn shape(&self, ty: Type) -> Shape {
        match self.types.shapes[ty.index()] {
            // An array and its elements share their qualifiers, which are kept on the outside.
            Shape::Array(element, length) => Shape::Array(element.with(ty.qualifiers()), length),
            ref shape => shape.clone(),
        }
    }

    pub fn qualified(&self, ty: Type, qualifiers: Qualifiers) -> Type {
        if qualifiers == 0 || self.is_reference(ty) || self.is_function(ty) {
            ty
        } else {
            ty.with(qualifiers)
        }
    }

    pub fn pointer_to(&mut self, ty: Type) -> Type {
        self.make_type(Shape::Pointer(ty))
    }

    pub fn reference_to(&mut self, ty: Type) -> Type {
        self.make_type(Shape::Reference(self.referent(ty)))
    }

    pub fn rvalue_reference_to(&mut self, ty: Type) -> Type {
        if self.is_reference(ty) { ty } else { self.make_type(Shape::RvalueReference(ty)) }
    }

    pub fn array_of(&mut self, element: Type, length: Length) -> Type {
        self.make_type(Shape::Array(element.bare(), length)).with(element.qualifiers())
    }

    pub fn function_type(&mut self, signature: Signature) -> Type {
        self.make_type(Shape::Function(Rc::new(signature)))
    }

    /// What a reference refers to; any other type is unchanged.
    pub fn referent(&self, ty: Type) -> Type {
        match self.types.shapes[ty.index()] {
            Shape::Reference(referent) | Shape::RvalueReference(referent) => referent,
            _ => ty,
        }
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let Shape::Pointer(pointee) = self.types.shapes[ty.index()] { Some(pointee) } else { None }
    }

    pub fn element(&self, ty: Type) -> Option<Type> {
        if let Shape::Array(element, _) = self.shape(ty) { Some(element) } else { None }
    }

    /// The element type under any number of array dimensions.
    pub fn innermost(&self, ty: Type) -> Type {
        self.element(ty).map_or(ty, |element| self.innermost(element))
    }

    pub fn class_of(&self, ty: Type) -> Option<ClassId> {
        if let Shape::Class(class) = self.types.shapes[ty.index()] { Some(class) } else { None }
    }

    pub fn signature(&self, ty: Type) -> Option<Rc<Signature>> {
        if let Shape::Function(signature) = self.shape(ty) { Some(signature) } else { None }
    }

    pub fn is_reference(&self, ty: Type) -> bool {
        self.referent(ty) != ty
    }

    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.types.shapes[ty.index()], Shape::Function(_))
    }

    pub fn is_class(&self, ty: Type) -> bool {
        self.class_of(ty).is_some()
    }

    pub fn is_enum(&self, ty: Type) -> bool {
        matches!(self.types.shapes[ty.index()], Shape::Enum(_))
    }

    pub fn is_floating(&self, ty: Type) -> bool {
        matches!(ty.bare(), Type::FLOAT | Type::DOUBLE)
    }

    /// An integer, or an enumeration that converts to one by itself.
    pub fn is_integral(&self, ty: Type) -> bool {
        match self.types.shapes[ty.index()] {
            Shape::Integer(_) => true,
            Shape::Enum(id) => !self[id].scoped,
            _ => false,
        }
    }

    pub fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_integral(ty) || self.is_floating(ty)
    }

    /// Whether values of the type live in memory and never in a register.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.types.shapes[ty.index()], Shape::Class(_) | Shape::Array(..))
    }

    /// The integer type under an enumeration; any other type only loses its qualifiers.
    pub fn underlying(&self, ty: Type) -> Type {
        if let Shape::Enum(id) = self.types.shapes[ty.index()] { self[id].underlying } else { ty.bare() }
    }

    pub fn is_signed(&self, ty: Type) -> bool {
        matches!(
            self.underlying(ty),
            Type::CHAR
                | Type::SIGNED_CHAR
                | Type::SHORT
                | Type::WCHAR
                | Type::INT
                | Type::LONG
                | Type::LONG_LONG
        )
    }

    /// How a scalar or a reference lies in memory.
    pub fn memory_type(&self, ty: Type) -> Option<MemoryType> {
        match self.types.shapes[self.underlying(ty).index()] {
            Shape::Integer(memory) | Shape::Floating(memory) => Some(memory),
            Shape::Null | Shape::Pointer(_) | Shape::MemberPointer { .. } => Some(MemoryType::I64),
            Shape::Reference(_) | Shape::RvalueReference(_) => Some(MemoryType::I64),
            _ => None,
        }
    }

    pub fn register_type(&self, ty: Type) -> ir::Type {
        self.memory_type(ty).map_or(ir::Type::I64, MemoryType::register_type)
    }

    pub fn promoted(&self, ty: Type) -> Type {
        match (self.shape(ty), self.underlying(ty)) {
            (Shape::Enum(id), _) if self[id].fits_int => Type::INT,
            (_, Type::CHAR32) => Type::UNSIGNED,
            (Shape::Integer(_) | Shape::Enum(_), integer) => integer.higher_ranked(Type::INT),
            _ => ty.bare(),
        }
    }

    /// The type of a parameter or of an `auto` variable made from a value of this type.
    pub fn decayed(&mut self, ty: Type) -> Type {
        match self.shape(ty) {
            Shape::Array(element, _) => self.pointer_to(element),
            Shape::Function(_) => self.pointer_to(ty),
            _ => ty.bare(),
        }
    }

    pub fn type_contains(&self, ty: Type, wanted: &dyn Fn(&Shape) -> bool) -> bool {
        let shape = &self.types.shapes[ty.index()];
        wanted(shape) || self.parts_of(shape).into_iter().any(|part| self.type_contains(part, wanted))
    }

    pub fn is_dependent(&self, ty: Type) -> bool {
        self.type_contains(ty, &|shape| {
            matches!(shape, Shape::Parameter(_) | Shape::Dependent | Shape::Specialization(..))
        })
    }

    pub fn has_auto(&self, ty: Type) -> bool {
        self.type_contains(ty, &|shape| matches!(shape, Shape::Auto))
    }
}
