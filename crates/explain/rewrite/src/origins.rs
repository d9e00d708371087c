//! Where the host memory behind a pointer may come from, whatever path the program takes.

use crate::api;
use streamlanes_syntax::{Form, Node, Type, VariableId};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    /// A call of `malloc` or the like, or a `new`.
    Heap(Node<'a>),
    /// An array, or a container that owns its elements.
    Object(VariableId),
}

#[derive(Default)]
struct Search<'a> {
    seen: Vec<Node<'a>>,
    variables: Vec<VariableId>,
    found: Vec<Origin<'a>>,
}

pub fn origins(pointer: Node<'_>) -> Vec<Origin<'_>> {
    let mut search = Search::default();
    search.expression(pointer);
    search.found
}

/// A table of pointers is not the memory that they lead to.
pub fn is_table(ty: &Type) -> bool {
    ty.element().is_some_and(Type::is_pointer)
}

impl<'a> Search<'a> {
    fn expression(&mut self, pointer: Node<'a>) {
        let root = pointer.root();
        if self.seen.contains(&root) {
            return;
        }
        self.seen.push(root);
        match (root.form(), root.variable()) {
            _ if api::heap_call(root).is_some() => self.found.push(Origin::Heap(root)),
            (Form::Call(Some(function)), _) => {
                let inside = root.syntax.body(function).into_iter().flat_map(Node::descendants);
                let returns = inside.filter(|node| node.form() == Form::Return);
                returns.filter_map(|it| it.child(0)).for_each(|value| self.expression(value));
            }
            (_, Some(variable)) => self.variable(root, variable),
            _ => {}
        }
    }

    fn variable(&mut self, named: Node<'a>, id: VariableId) {
        if self.variables.contains(&id) {
            return;
        }
        self.variables.push(id);
        let syntax = named.syntax;
        let variable = named.syntax.variable(id);
        let holds_pointers =
            is_table(&variable.ty) || variable.ty.name().is_some_and(|name| name.contains('*'));
        if !variable.ty.is_pointer() && !variable.is_reference && !holds_pointers {
            return self.found.push(Origin::Object(id));
        }
        let is_it = |node: Node| node.root().variable() == Some(id);
        for node in syntax.nodes() {
            match node.form() {
                Form::Declarator(own) | Form::MemberInitializer(own)
                    if own == id && !is_table(&variable.ty) =>
                {
                    node.children().last().into_iter().for_each(|value| self.expression(value));
                }
                Form::Assignment("=")
                    if node.ty().is_pointer() && !is_table(node.ty()) && node.child(0).is_some_and(is_it) =>
                {
                    node.child(1).into_iter().for_each(|value| self.expression(value));
                }
                Form::Call(Some(function)) => {
                    for (argument, parameter) in
                        node.arguments().into_iter().zip(&syntax.function(function).parameters)
                    {
                        let Some(inner) = parameter.variable else { continue };
                        let is_filled_in = is_table(&parameter.ty) || syntax.variable(inner).is_reference;
                        if inner == id {
                            self.expression(argument);
                        } else if is_filled_in && parameter.ty.is_pointer() && is_it(argument) {
                            self.variable(argument, inner);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
