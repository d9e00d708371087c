//! The variables that the user's host code names at a call. They label streams and buffers.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallSite {
    /// For a call of a built-in function: the variable that each argument is, or points into.
    pub arguments: Vec<Option<VariableName>>,
    /// The first argument is the object.
    pub is_method: bool,
    /// The calling function ends by returning the variable of the first argument.
    pub returns_first_argument: bool,
    /// The variable that receives its result, or that it constructs.
    pub result: Option<VariableName>,
}

/// `a` in `(void **)&a[i]`, `a.data() + 1` or `plan->a`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableName {
    pub name: String,
    /// One element of it is meant.
    pub is_subscripted: bool,
}
