//! Whether a kernel does the same to a part of its arrays as it does to that part within the whole.

use streamlanes_syntax::{Form, Node, VariableId};

/// A kernel whose threads use their number only to pick an element of each array, and to stop at the last.
pub struct Elementwise {
    /// The places of these among its parameters.
    pub arrays: Vec<usize>,
    pub count: Option<usize>,
}

impl Elementwise {
    pub fn of(launch: Node) -> Option<Self> {
        let Form::Launch { kernel: Some(kernel), .. } = launch.form() else { return None };
        let syntax = launch.syntax;
        let body = launch.syntax.body(kernel)?;
        let uses = |id: VariableId| body.descendants().filter(move |it| it.form() == Form::Variable(id));
        let is_named = |node: Node, name| node.variable().is_some_and(|id| syntax.variable(id).name == name);
        let mut places =
            body.descendants().filter(|&it| is_named(it, "threadIdx") || is_named(it, "blockIdx"));
        let declarator = places.next()?.ancestors().find(|it| matches!(it.form(), Form::Declarator(_)))?;
        let index = declarator.variable().filter(|_| places.all(|it| declarator.contains(it)))?;
        let is_plain_number = declarator.descendants().skip(1).all(|it| match it.form() {
            Form::Variable(_) => ["threadIdx", "blockIdx", "blockDim"].iter().any(|name| is_named(it, name)),
            form => form != Form::Literal,
        });

        let mut arrays = Vec::new();
        let mut count = None;
        for used in uses(index) {
            let outer = used.parent()?;
            match outer.form() {
                Form::Subscript => arrays.push(outer.child(0)?.parameter_place()?),
                Form::Binary("<" | ">=") => count = Some(outer.child(1)?.parameter_place()?),
                // The step of a loop over the grid.
                Form::Assignment("+=") if outer.child(0) == Some(used) => {}
                _ => return None,
            }
        }
        let parameters = &syntax.function(kernel).parameters;
        let stays_beside_index = |place: &usize| {
            let beside = |it: Node| {
                it.parent().is_some_and(|outer| outer.children().any(|it| it.form() == Form::Variable(index)))
            };
            parameters[*place].variable.is_some_and(|id| uses(id).all(beside))
        };
        (is_plain_number && !arrays.is_empty() && arrays.iter().chain(&count).all(stays_beside_index))
            .then_some(Self { arrays, count })
    }
}
