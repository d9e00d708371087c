//! What surrounds a node, and which names can be used there.

use crate::{Form, FunctionId, Home, Node, VariableId};

impl<'a> Node<'a> {
    /// The body of the innermost function or lambda around it.
    pub fn body(self) -> Option<Self> {
        self.ancestors().find(|node| matches!(node.form(), Form::Body(_)))
    }

    pub fn function(self) -> Option<FunctionId> {
        if let Form::Body(function) = self.body()?.form() { Some(function) } else { None }
    }

    /// The statements that hold it within its function, innermost first. The function's own block is the last.
    pub fn statements(self) -> impl Iterator<Item = Self> {
        let outwards = self.statement().into_iter().flat_map(Self::ancestors);
        outwards
            .take_while(|node| !matches!(node.form(), Form::Body(_)))
            .filter(|it| it.form().is_statement())
    }

    /// The loops whose bodies hold it, innermost first.
    pub fn loops(self) -> impl Iterator<Item = Self> {
        let repeats = move |node: &Self| node.children().last().is_some_and(|body| body.contains(self));
        self.statements().filter(|node| node.form() == Form::Loop).filter(repeats)
    }

    /// The child of `outer` that holds it.
    pub fn within(self, outer: Self) -> Option<Self> {
        self.ancestors().find(|node| node.parent() == Some(outer))
    }

    /// The innermost block that holds both, within one function.
    pub fn common_block(self, other: Self) -> Option<Self> {
        self.statements().find(|node| node.form() == Form::Block && node.contains(other))
    }

    /// Which of its function's parameters it names.
    pub fn parameter_place(self) -> Option<usize> {
        let variable = self.bare().variable()?;
        let parameters = &self.syntax.function(self.function()?).parameters;
        parameters.iter().position(|parameter| parameter.variable == Some(variable))
    }

    /// The variables that code in its place could name, the nearest first.
    pub fn visible(self) -> Vec<VariableId> {
        let syntax = self.syntax;
        let mut found = Vec::new();
        for outer in self.ancestors() {
            let earlier: Vec<_> = outer.children().filter(|child| child.precedes(self)).collect();
            for child in earlier.into_iter().rev() {
                let declarations = child.children().filter(|_| child.form() == Form::Statement);
                let declarators =
                    declarations.chain([child]).filter(|it| matches!(it.form(), Form::Declarator(_)));
                found.extend(declarators.filter_map(Self::variable));
            }
            if let Form::Body(function) = outer.form() {
                let function = syntax.function(function);
                found.extend(function.parameters.iter().filter_map(|parameter| parameter.variable));
                let own = Home::Class(function.scope.clone());
                found.extend(
                    (0..syntax.variables.len()).map(VariableId).filter(|&id| syntax.variable(id).home == own),
                );
            }
        }
        let is_everywhere =
            |&id: &VariableId| matches!(syntax.variable(id).home, Home::Global | Home::BuiltIn);
        found.extend((0..syntax.variables.len()).map(VariableId).filter(is_everywhere));
        found
    }

    /// Whether its text would still compile, with variables of the same names and types, in the other place.
    pub fn can_stand_at(self, place: Self) -> bool {
        let syntax = self.syntax;
        let visible = place.visible();
        let mut used =
            self.descendants().filter(|it| matches!(it.form(), Form::Variable(_))).filter_map(Self::variable);
        self.is_verbatim()
            && used.all(|id| {
                let wanted = syntax.variable(id);
                let found = visible.iter().map(|&id| syntax.variable(id)).find(|it| it.name == wanted.name);
                self.declares(id) || found.is_some_and(|found| found.ty == wanted.ty)
            })
    }

    pub fn declares(self, variable: VariableId) -> bool {
        self.descendants().any(|node| node.form() == Form::Declarator(variable))
    }
}
