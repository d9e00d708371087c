//! Everything that a declaration can make.

use std::ops::{Index, IndexMut, Range};

use crate::common::*;
use crate::constant::Data;

macro_rules! tables {
    ($($id:ident $item:ident $table:ident $add:ident;)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl Index<$id> for Compiler {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Compiler {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }

        impl Compiler {
            pub fn $add(&mut self, item: $item) -> $id {
                self.$table.push(item);
                $id(self.$table.len() as u32 - 1)
            }
        }
    )*

    impl Compiler {
        pub fn share_tables(&mut self) {
            $(self.$table.share();)*
        }
    }};
}

tables! {
    ScopeId Scope scopes push_scope;
    ClassId Class classes add_class;
    EnumId Enum enums add_enum;
    FunctionId Function functions add_function;
    VariableId Variable variables add_variable;
    TemplateId Template templates add_template;
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Entity {
    Variable(VariableId),
    Function(FunctionId),
    Template(TemplateId),
    /// An alias or a template's type parameter.
    Type(Type),
    /// The own name of a class or enumeration, which other names in its scope hide.
    Tag(Type),
    Namespace(ScopeId),
    Field(ClassId, usize),
    /// An enumerator, or the argument of a template's value parameter.
    Value(Argument),
    /// Within an expansion, `chosen` is the element that the name stands for.
    Pack {
        elements: Rc<[Entity]>,
        chosen: Option<usize>,
        holds_types: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Progress {
    #[default]
    NotStarted,
    Started,
    Done,
    Failed,
}

/// The keywords and attributes of a declaration, apart from its type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_inline: bool,
    pub is_constexpr: bool,
    pub is_virtual: bool,
    pub is_explicit: bool,
    pub is_friend: bool,
    pub is_mutable: bool,
    pub is_thread_local: bool,
    pub is_packed: bool,
    pub is_noexcept: bool,
    pub is_override: bool,
    pub host: bool,
    pub device: bool,
    pub global: bool,
    /// From `__shared__`, `__constant__` or `__managed__`.
    pub memory: Option<ir::Storage>,
    pub align: u64,
    pub max_threads: Option<u32>,
    pub registers: Option<u32>,
    pub native: Option<ir::Native>,
    /// The unsupported feature that a built-in declaration belongs to.
    pub unavailable: Option<Symbol>,
}

#[derive(Clone)]
pub struct Enum {
    pub name: Symbol,
    pub scope: ScopeId,
    pub scoped: bool,
    pub underlying: Type,
    /// No type was stated, and an `int` holds every enumerator.
    pub fits_int: bool,
}

#[derive(Clone)]
pub struct Class {
    pub name: Symbol,
    pub at: Pos,
    pub ty: Type,
    pub scope: ScopeId,
    pub is_union: bool,
    pub progress: Progress,
    /// The keyword of a definition that has not been needed yet.
    pub pending: Option<Source>,
    pub instance_of: Option<(TemplateId, Arguments)>,
    pub made_from: MadeFrom,
    /// How many of the template's members defined outside of it have been read for this instance.
    pub outside_members_read: usize,
    pub bases: Vec<Base>,
    pub fields: Vec<Field>,
    pub methods: Vec<FunctionId>,
    pub layout: Layout,
    pub tables: Vec<VirtualTable>,
    /// Set only when destroying does something.
    pub destructor: Option<FunctionId>,
    /// Made, copied and destroyed as a C struct is.
    pub is_plain: bool,
    pub is_aggregate: bool,
    pub has_friends: bool,
    pub closure: Option<Closure>,
}

/// The definition that a class came from.
#[derive(Clone, Debug, PartialEq)]
pub enum MadeFrom {
    Itself,
    PrimaryTemplate,
    /// The partial specialization for these arguments.
    Partial(Arguments),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    pub is_empty: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Base {
    pub class: ClassId,
    pub offset: u64,
    pub is_virtual: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Symbol,
    pub ty: Type,
    pub offset: u64,
    pub bits: Option<Bits>,
    pub attributes: Attributes,
    pub initializer: Option<Pos>,
    /// For a member of an anonymous struct or union, the index of the field that holds it.
    pub holder: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub shift: u32,
    pub width: u32,
}

/// The table that the pointer at `offset` in an object points to.
#[derive(Clone, Debug)]
pub struct VirtualTable {
    pub offset: u64,
    /// Each function, with the offset in the object of the `this` that it takes.
    pub slots: Vec<(FunctionId, u64)>,
}

#[derive(Clone, Debug)]
pub struct Closure {
    /// The function that the lambda is written in.
    pub parent: Option<FunctionId>,
    /// Whether unlisted variables are captured by reference, if at all.
    pub default_by_reference: Option<bool>,
    /// One for each field.
    pub captures: Vec<Capture>,
}

#[derive(Clone, Debug)]
pub struct Capture {
    /// `None` is the object of the enclosing member function.
    pub variable: Option<VariableId>,
    /// As the enclosing function sees it.
    pub value: Expr,
}

#[derive(Clone)]
pub struct Function {
    pub name: Symbol,
    pub at: Pos,
    /// The class or namespace that it belongs to.
    pub home: ScopeId,
    pub unit: Unit,
    pub signature: Rc<Signature>,
    /// The class of its `this`.
    pub class: Option<ClassId>,
    pub attributes: Attributes,
    pub is_extern_c: bool,
    pub is_deleted: bool,
    pub is_pure: bool,
    /// A built-in function that user code declared again, and so may go on to define.
    pub is_redeclared: bool,
    /// Declared by the compiler or with `= default` in its class.
    pub is_defaulted: bool,
    /// What a defaulted function turned out to be.
    pub default_kind: Option<DefaultKind>,
    pub virtual_slot: Option<usize>,
    pub default_arguments: Vec<Option<Source>>,
    pub instance_of: Option<(TemplateId, Arguments)>,
    pub definition: Option<Definition>,
    pub progress: Progress,
    pub body: Option<Rc<Body>>,
    /// The functions that its body calls or takes the address of.
    pub uses: Vec<FunctionId>,
    pub calls_indirectly: bool,
    pub is_needed: bool,
    /// How many template instances lead to this one, each made by the one before.
    pub generation: u32,
    /// The user's code that first needed it.
    pub origin: Option<Pos>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum DefaultKind {
    Trivial,
    Memberwise,
    Deleted,
}

#[derive(Clone)]
pub enum Definition {
    Written { body: Source, parameters: Rc<Parameters> },
    Defaulted,
}

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub list: Vec<Parameter>,
    /// Each named pack, with the parameters that it expanded to.
    pub packs: Vec<(Symbol, Range<usize>)>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Symbol,
    pub at: Pos,
    pub ty: Type,
    pub default: Option<Source>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Symbol,
    pub at: Pos,
    pub ty: Type,
    pub home: ScopeId,
    pub unit: Unit,
    /// The function that it is local to, even if it is static.
    pub owner: Option<FunctionId>,
    /// `None` for an automatic variable.
    pub storage: Option<ir::Storage>,
    pub attributes: Attributes,
    pub is_defined: bool,
    pub instance_of: Option<Arguments>,
    /// An initializer that has not been needed yet.
    pub pending: Option<Source>,
    /// The value that it has before the program starts.
    pub data: Option<Rc<Data>>,
    /// `data` never changes, so constant expressions may read it.
    pub is_constant: bool,
    /// Owns whatever the initializer uses. It has a body if there is work to do at start-up.
    pub initializer: Option<FunctionId>,
}

#[derive(Clone)]
pub struct Template {
    pub name: Symbol,
    pub home: ScopeId,
    pub kind: TemplateKind,
    /// The declaration that has the default arguments.
    pub declaration: Pattern,
    pub definition: Option<Pattern>,
    pub partial_specializations: Vec<Partial>,
    /// Members of a class template that are defined outside of it.
    pub outside_members: Vec<Partial>,
    pub deduction_guides: Vec<TemplateId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TemplateKind {
    Class,
    Alias,
    Variable,
    /// With the declaration in terms of the parameters.
    Function(FunctionId),
}

/// Tokens to parse once the parameters have arguments.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub parameters: Rc<[TemplateParameter]>,
    pub source: Source,
}

/// A pattern that applies to the instances whose arguments match.
#[derive(Clone, Debug)]
pub struct Partial {
    pub pattern: Pattern,
    pub arguments: Arguments,
    pub arguments_at: Pos,
}

#[derive(Clone, Debug)]
pub struct TemplateParameter {
    pub name: Symbol,
    pub kind: ParameterKind,
    pub is_pack: bool,
    pub default: Option<Pos>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParameterKind {
    Type,
    /// With the place of its type, and that type in terms of the earlier parameters.
    Value(Pos, Type),
    Template,
}
