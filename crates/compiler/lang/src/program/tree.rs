//! The typed tree of a function body. Every conversion, call and temporary in it is explicit.
//!
//! A glvalue evaluates to an address and a scalar prvalue to its bits. A prvalue of a class or an
//! array has no value: it initializes the place that its user provides.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use crate::common::*;

pub type Expr = Rc<Node>;

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    /// Never a reference.
    pub ty: Type,
    pub category: Category,
    pub at: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Category {
    Lvalue,
    Xvalue,
    Prvalue,
}

/// Names a value that is computed once and used by [`Kind::Bound`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingId(pub u32);

#[derive(Clone, Debug)]
pub enum Kind {
    /// Bits as in [`ir::Operand::Constant`].
    Constant(u64),
    String(Rc<[u8]>),
    Variable(VariableId),
    Function(FunctionId),
    This,
    VariadicArguments,
    VirtualTable(ClassId, usize),
    TypeInfo(Type),
    IsDevice,
    /// Reads a scalar, or copies the bytes of a class or an array.
    Load(Expr),
    /// The operand's address or value plus some bytes, seen as this node's type and category.
    /// With an offset of zero it is `&`, `*` and every cast that changes no bits.
    Offset(Expr, i64),
    /// Part of the integer that the operand locates.
    BitField(Expr, Bits),
    Unary(UnaryOp, Expr),
    /// `swapped` operands are evaluated in order and then exchanged, as `>` needs.
    Binary {
        operator: BinaryOp,
        left: Expr,
        right: Expr,
        swapped: bool,
    },
    Conditional(Expr, Expr, Expr),
    Comma(Expr, Expr),
    Let(BindingId, Expr, Expr),
    Bound(BindingId),
    /// Evaluates the value and then the target, and gives the target.
    Assign {
        target: Expr,
        value: Expr,
    },
    Call(Call),
    /// Initializes a place, whose address is bound while the steps run.
    Build {
        place: BindingId,
        zeroed: bool,
        steps: Vec<Expr>,
    },
    /// Initializes what the address points to. For a glvalue, that is a reference.
    Emplace {
        address: Expr,
        value: Expr,
    },
    /// Runs `body` with the address of each of `count` elements bound.
    Repeat {
        element: BindingId,
        first: Expr,
        count: Expr,
        stride: i64,
        body: Expr,
    },
    /// A temporary that lives to the end of the full expression.
    Materialize(Expr),
    /// GNU's `({ ... })`.
    Statements(Rc<[Stmt]>, Expr),
    /// With `reused`, a later run of the same node may get the same memory.
    StackAllocate {
        bytes: Expr,
        reused: bool,
    },
    CopyBytes([Expr; 3]),
    FillBytes([Expr; 3]),
    /// These two are resolved before an expression is complete.
    Overloads(Rc<Overloads>),
    List(Rc<[ListItem]>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    /// `this` comes first. A class is passed as a temporary.
    pub arguments: Vec<Expr>,
    /// The index of the first argument that matches a `...`.
    pub variadic_from: Option<usize>,
    /// How many arguments are evaluated first, in order. g++ evaluates the others backwards.
    pub in_order: usize,
}

#[derive(Clone, Debug)]
pub enum Callee {
    Function(FunctionId),
    Pointer(Expr),
    Intrinsic(ir::Intrinsic),
}

#[derive(Clone, Debug)]
pub struct Overloads {
    pub name: Symbol,
    pub at: Pos,
    pub candidates: Vec<Entity>,
    pub template_arguments: Option<Arguments>,
    pub object: Option<Expr>,
    /// A qualified name is neither dispatched virtually nor looked up by its arguments.
    pub qualified: bool,
    pub address_taken: bool,
}

impl Overloads {
    pub fn new(name: Symbol, at: Pos, candidates: Vec<Entity>) -> Self {
        Self {
            name,
            at,
            candidates,
            template_arguments: None,
            object: None,
            qualified: false,
            address_taken: false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct ListItem {
    pub designator: Option<Designator>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Designator {
    Field(Symbol),
    Index(u64),
}

#[derive(Clone, Debug)]
pub enum Stmt {
    /// With debug information: a debugger may stop here, and sees what is in this scope.
    Line(Pos, ScopeId),
    Expression(Expr),
    /// Initializes an automatic variable, which is destroyed at the end of its block.
    Declare(VariableId, Expr),
    /// Runs when the block is left, or with `only_on_throw` when an exception leaves it.
    Defer {
        action: Expr,
        only_on_throw: bool,
    },
    /// With its tokens, which tell what labels it holds.
    Block(Vec<Stmt>, Range<Pos>),
    If(Expr, Box<Stmt>, Box<Stmt>),
    /// An `if constexpr` on the side being compiled.
    BySide {
        host: Box<Stmt>,
        device: Box<Stmt>,
    },
    Loop {
        condition: Expr,
        step: Option<Expr>,
        body: Box<Stmt>,
        tests_first: bool,
        /// That of the condition.
        scope: ScopeId,
    },
    Switch(Expr, Box<Stmt>),
    /// `None` is `default`.
    Case(Option<u64>),
    Break,
    Continue,
    Return(Option<Expr>, Pos),
    Goto(Symbol),
    Label(Symbol),
    Try {
        body: Box<Stmt>,
        handler: Box<Stmt>,
    },
}

impl Stmt {
    pub fn group(statements: Vec<Stmt>) -> Stmt {
        Stmt::Block(statements, 0..0)
    }
}

#[derive(Debug)]
pub struct Body {
    pub parameters: Vec<VariableId>,
    pub statement: Stmt,
    pub labels: FxHashMap<Symbol, Pos>,
    /// The variable that every `return` names, which is built in the caller's place.
    pub returned_variable: Option<VariableId>,
    pub has_try: bool,
    pub end: Pos,
}

/// A chain of operators makes a tree as deep as it is long, so its lower parts are dropped in turns.
impl Drop for Node {
    fn drop(&mut self) {
        const DEEPEST: u32 = 32;
        thread_local! {
            static DEPTH: Cell<u32> = const { Cell::new(0) };
            static PUT_OFF: RefCell<Vec<Kind>> = const { RefCell::new(Vec::new()) };
        }
        let kind = std::mem::replace(&mut self.kind, Kind::This);
        let depth = DEPTH.get();
        if depth == DEEPEST {
            // A thread that is ending may have lost its list already.
            return PUT_OFF.try_with(|list| list.borrow_mut().push(kind)).unwrap_or(());
        }
        DEPTH.set(depth + 1);
        drop(kind);
        while depth == 0 && PUT_OFF.try_with(|list| list.borrow_mut().pop()).is_ok_and(|next| next.is_some())
        {
        }
        DEPTH.set(depth);
    }
}

impl Node {
    pub fn is_glvalue(&self) -> bool {
        self.category != Category::Prvalue
    }

    pub fn is_lvalue(&self) -> bool {
        self.category == Category::Lvalue
    }

    pub fn constant(&self) -> Option<u64> {
        if let Kind::Constant(bits) = self.kind { Some(bits) } else { None }
    }

    pub fn list(&self) -> Option<Rc<[ListItem]>> {
        if let Kind::List(items) = &self.kind { Some(items.clone()) } else { None }
    }
}

pub fn node(kind: Kind, ty: Type, category: Category, at: Pos) -> Expr {
    Rc::new(Node { kind, ty, category, at })
}

pub fn prvalue(kind: Kind, ty: Type, at: Pos) -> Expr {
    node(kind, ty, Category::Prvalue, at)
}

pub fn lvalue(kind: Kind, ty: Type, at: Pos) -> Expr {
    node(kind, ty, Category::Lvalue, at)
}

/// A node with the type, category and place of `model`.
pub fn like(model: &Expr, kind: Kind) -> Expr {
    node(kind, model.ty, model.category, model.at)
}

pub fn constant(bits: u64, ty: Type, at: Pos) -> Expr {
    prvalue(Kind::Constant(bits), ty, at)
}

/// An expression of type `void` that does nothing.
pub fn nothing(at: Pos) -> Expr {
    constant(0, Type::VOID, at)
}

pub fn offset(operand: &Expr, bytes: i64, ty: Type, category: Category) -> Expr {
    let kind = match &operand.kind {
        Kind::Offset(inner, first) => Kind::Offset(inner.clone(), first.wrapping_add(bytes)),
        Kind::BitField(..) if bytes == 0 => operand.kind.clone(),
        _ => Kind::Offset(operand.clone(), bytes),
    };
    node(kind, ty, category, operand.at)
}

/// The same bits or address as a prvalue of another type.
pub fn retyped(operand: &Expr, ty: Type) -> Expr {
    match operand.constant() {
        Some(bits) => constant(bits, ty, operand.at),
        None => offset(operand, 0, ty, Category::Prvalue),
    }
}

/// The object of type `ty` at the address that the operand gives.
pub fn object_at(address: &Expr, ty: Type) -> Expr {
    offset(address, 0, ty, Category::Lvalue)
}

pub fn moved(object: &Expr) -> Expr {
    offset(object, 0, object.ty, Category::Xvalue)
}

pub fn load(object: Expr) -> Expr {
    let ty = object.ty.bare();
    let at = object.at;
    prvalue(Kind::Load(object), ty, at)
}

pub fn comma(first: Expr, second: Expr) -> Expr {
    like(&second, Kind::Comma(first, second.clone()))
}

pub fn conditional(condition: Expr, if_true: Expr, if_false: Expr) -> Expr {
    like(&if_true, Kind::Conditional(condition, if_true.clone(), if_false))
}

pub fn assign(target: Expr, value: Expr) -> Expr {
    like(&target, Kind::Assign { target: target.clone(), value })
}

pub fn emplace(address: Expr, value: Expr) -> Expr {
    let at = value.at;
    prvalue(Kind::Emplace { address, value }, Type::VOID, at)
}

pub fn list_of(values: Vec<Expr>, at: Pos) -> Expr {
    let items = values.into_iter().map(|value| ListItem { designator: None, value }).collect();
    prvalue(Kind::List(items), Type::UNTYPED, at)
}
