//! Variables, functions and types.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// A reference has the type that it refers to.
    pub ty: Type,
    pub home: Home,
    pub is_reference: bool,
    /// Its value is known when the program is compiled.
    pub is_constant: bool,
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    Local,
    Global,
    /// A member of the class of this name.
    Class(String),
    /// Such as `threadIdx`.
    BuiltIn,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    /// The namespaces and classes around it, as in `cub::DeviceReduce`.
    pub scope: String,
    pub is_built_in: bool,
    pub is_kernel: bool,
    pub is_constructor: bool,
    pub is_destructor: bool,
    pub is_template: bool,
    pub parameters: Vec<Parameter>,
    /// Of each of the user's declarations.
    pub heads: Vec<Head>,
}

#[derive(Debug)]
pub struct Parameter {
    /// `None` if the function's body is not the user's.
    pub variable: Option<VariableId>,
    pub ty: Type,
    /// Its default, if that is one token.
    pub default: Option<String>,
}

/// Where a declaration's list of parameters closes.
#[derive(Debug, PartialEq, Eq)]
pub struct Head {
    pub file: usize,
    pub closer: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Type {
    Stream,
    /// A number, or an enumeration.
    Scalar {
        name: String,
        bytes: u64,
    },
    Pointer(Box<Type>),
    Array(Box<Type>, Option<u64>),
    Class {
        name: String,
        /// It is made, copied and destroyed as a C struct is.
        is_plain: bool,
    },
    #[default]
    Other,
}

impl Type {
    /// Of a pointer or an array.
    pub fn element(&self) -> Option<&Type> {
        if let Self::Pointer(element) | Self::Array(element, _) = self { Some(element) } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Scalar { name, .. } | Self::Class { name, .. } = self { Some(name) } else { None }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer(_))
    }
}
