//! The user's code as the compiler read it: statements and expressions, with their places in the text,
//! their types, and what their names stand for. Tools that edit the text start from this.
//!
//! A template is seen through its first instance, and one that has none is left out.

mod entities;
mod node;
mod scope;

pub use entities::{Function, FunctionId, Head, Home, Parameter, Type, Variable, VariableId};
pub use node::Node;

use std::ops::Range;

#[derive(Debug, Default)]
pub struct Syntax {
    pub files: Vec<File>,
    /// Each comes before those within it, and those of a file are in the order of its text.
    pub pieces: Vec<Piece>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
}

#[derive(Debug)]
pub struct File {
    pub name: String,
    pub text: String,
    pub directives: Vec<Directive>,
}

/// A line that starts with `#`.
#[derive(Debug)]
pub struct Directive {
    pub bytes: Range<usize>,
    /// Its tokens, after the `#`.
    pub words: Vec<String>,
    /// It lies between an `#if` and its `#endif`.
    pub is_conditional: bool,
}

/// What a [`Node`] refers to.
#[derive(Debug)]
pub struct Piece {
    pub form: Form,
    pub ty: Type,
    pub file: usize,
    /// Where a part of it comes from a macro, this holds that macro's whole use.
    pub bytes: Range<usize>,
    pub lines: Range<u32>,
    /// Where the token before it ends.
    pub previous_end: usize,
    /// `bytes` hold this and nothing else, as they do not for most pieces within a macro's body.
    pub is_verbatim: bool,
    pub parent: Option<usize>,
    /// The index of the first later piece that is not within it.
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A declaration outside of functions and classes.
    Item,
    /// A function's member initializers and its block.
    Body(FunctionId),
    Block,
    If,
    /// Its last child is its body.
    Loop,
    Return,
    /// `break`, `continue` or `goto`.
    Jump,
    /// Any other statement.
    Statement,
    /// From the name of a variable that is being declared to the end of its initializer.
    Declarator(VariableId),
    MemberInitializer(VariableId),
    Variable(VariableId),
    /// Its child is the object. It has no variable if it is a method.
    Member(Option<VariableId>),
    Literal,
    Parentheses,
    Cast,
    /// Before its operand or after it.
    Unary(&'static str),
    Binary(&'static str),
    Assignment(&'static str),
    Subscript,
    /// Its first child is what is called.
    Call(Option<FunctionId>),
    /// Its children are the kernel, so many values between the brackets, and the arguments.
    Launch {
        kernel: Option<FunctionId>,
        configuration: usize,
    },
    /// Of an array, whose count is its first child.
    NewArray {
        is_zeroed: bool,
    },
    Delete,
    /// Any other expression.
    Expression,
}

impl Form {
    pub fn is_statement(self) -> bool {
        matches!(self, Self::Block | Self::If | Self::Loop | Self::Return | Self::Jump | Self::Statement)
    }
}

impl Syntax {
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.pieces.len()).map(|index| Node { syntax: self, index })
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }

    pub fn body(&self, function: FunctionId) -> Option<Node<'_>> {
        self.nodes().find(|node| node.form() == Form::Body(function))
    }

    pub fn calls_of(&self, function: FunctionId) -> impl Iterator<Item = Node<'_>> {
        self.nodes().filter(move |node| node.form() == Form::Call(Some(function)))
    }

    pub fn declarator(&self, variable: VariableId) -> Option<Node<'_>> {
        self.nodes().find(|node| node.form() == Form::Declarator(variable))
    }

    /// Those that have a part on this line, each before those within it.
    pub fn on_line<'a>(&'a self, file: &str, line: u32) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let file = self.files.iter().position(|it| it.name == file);
        self.nodes().filter(move |node| Some(node.file()) == file && node.lines().contains(&line))
    }
}
