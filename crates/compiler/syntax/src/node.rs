//! Walking the tree.

use crate::{Form, Function, Piece, Syntax, Type, VariableId};
use std::ops::Range;

/// A declaration, a statement or an expression.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub syntax: &'a Syntax,
    pub(crate) index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn piece(self) -> &'a Piece {
        &self.syntax.pieces[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn form(self) -> Form {
        self.piece().form
    }

    pub fn ty(self) -> &'a Type {
        &self.piece().ty
    }

    pub fn file(self) -> usize {
        self.piece().file
    }

    pub fn bytes(self) -> Range<usize> {
        self.piece().bytes.clone()
    }

    pub fn lines(self) -> Range<u32> {
        self.piece().lines.clone()
    }

    pub fn previous_end(self) -> usize {
        self.piece().previous_end
    }

    pub fn is_verbatim(self) -> bool {
        self.piece().is_verbatim
    }

    pub fn text(self) -> &'a str {
        &self.file_text()[self.bytes()]
    }

    pub fn file_text(self) -> &'a str {
        &self.syntax.files[self.file()].text
    }

    pub fn parent(self) -> Option<Self> {
        self.piece().parent.map(|parent| self.at(parent))
    }

    /// Itself, and then outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index| (index < self.piece().end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.piece().end))
    }

    pub fn child(self, place: usize) -> Option<Self> {
        self.children().nth(place)
    }

    /// Itself and all within it, in the order of the text.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.piece().end).map(move |index| self.at(index))
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.piece().end).contains(&other.index)
    }

    /// It ends before the other starts.
    pub fn precedes(self, other: Self) -> bool {
        self.piece().end <= other.index
    }

    /// Its later siblings.
    pub fn following(self) -> impl Iterator<Item = Self> {
        self.parent().into_iter().flat_map(Self::children).filter(move |&sibling| self.precedes(sibling))
    }

    /// The innermost statement around it, as it is written: the use of a macro is one statement.
    pub fn statement(self) -> Option<Self> {
        let innermost = self.ancestors().find(|node| node.form().is_statement())?;
        let starts_alike =
            |node: &Self| node.form().is_statement() && node.bytes().start == innermost.bytes().start;
        innermost.ancestors().take_while(starts_alike).last()
    }

    /// Without the parentheses and casts around it.
    pub fn bare(self) -> Self {
        match self.form() {
            Form::Parentheses | Form::Cast => self.children().last().map_or(self, Self::bare),
            _ => self,
        }
    }

    /// With the parentheses and casts around it.
    pub fn dressed(self) -> Self {
        let outer = self.parent().filter(|parent| matches!(parent.form(), Form::Parentheses | Form::Cast));
        outer.map_or(self, Self::dressed)
    }

    /// What a call or a launch runs.
    pub fn callee(self) -> Option<&'a Function> {
        match self.form() {
            Form::Call(function) | Form::Launch { kernel: function, .. } => {
                Some(self.syntax.function(function?))
            }
            _ => None,
        }
    }

    /// Those that are written out, of a call or a launch.
    pub fn arguments(self) -> Vec<Self> {
        match self.form() {
            Form::Call(_) => self.children().skip(1).collect(),
            Form::Launch { configuration, .. } => self.children().skip(1 + configuration).collect(),
            _ => Vec::new(),
        }
    }

    pub fn argument(self, place: usize) -> Option<Self> {
        self.arguments().get(place).copied()
    }

    /// The values between a launch's brackets.
    pub fn configuration(self) -> Vec<Self> {
        let Form::Launch { configuration, .. } = self.form() else { return Vec::new() };
        self.children().skip(1).take(configuration).collect()
    }

    /// The variable or member that it names or declares.
    pub fn variable(self) -> Option<VariableId> {
        match self.form() {
            Form::Variable(id) | Form::Declarator(id) | Form::MemberInitializer(id) => Some(id),
            Form::Member(id) => id,
            _ => None,
        }
    }

    pub fn mentions(self, variable: VariableId) -> bool {
        self.descendants().any(|node| node.variable() == Some(variable))
    }

    /// `a` in `(char *)a + 4`, `&a[i]`, `*a` or `a.data()`.
    pub fn root(self) -> Self {
        let node = self.bare();
        let is_address = |operand: &Self| operand.ty().element().is_some();
        let inner = match node.form() {
            Form::Unary("&" | "*") | Form::Subscript => node.child(0),
            Form::Binary("+" | "-") => node.children().find(is_address),
            Form::Call(_) if node.callee().is_some_and(|callee| callee.is_built_in) => {
                node.child(0).filter(|method| method.form() == Form::Member(None)).and_then(|it| it.child(0))
            }
            _ => None,
        };
        inner.map_or(node, Self::root)
    }

    /// Its text, fit to stand before a `*`.
    pub fn factor_text(self) -> String {
        if self.form() == Form::Binary("*") { self.text().into() } else { self.operand_text() }
    }

    /// Its text, in parentheses unless it binds more tightly than any binary operator.
    pub fn operand_text(self) -> String {
        let is_one_word = self.text().chars().all(|c| c.is_alphanumeric() || c == '_');
        match self.form() {
            Form::Binary(_) | Form::Assignment(_) => format!("({})", self.text()),
            Form::Expression if !is_one_word && !self.text().ends_with(')') => format!("({})", self.text()),
            _ => self.text().into(),
        }
    }
}
