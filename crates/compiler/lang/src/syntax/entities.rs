//! The variables, functions and types that the notes name. Each is listed once, however many files or
//! instances have it.

use streamlanes_syntax::{self as syntax, Form, Head, Home};

use super::places::Place;
use super::{NodeKind, Notes};
use crate::common::*;

/// What tells one variable or function from another.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// Its file, where its name stands there, and that name.
    Local(usize, usize, Symbol),
    /// Its scope and name, and a function's number of parameters.
    Named(String, Symbol, usize),
    BuiltIn(FunctionId),
}

pub struct Entities<'a> {
    compiler: &'a Compiler,
    notes: &'a Notes,
    places: &'a [Option<Place>],
    variables: Vec<syntax::Variable>,
    functions: Vec<syntax::Function>,
    variable_ids: FxHashMap<Identity, usize>,
    function_ids: FxHashMap<Identity, usize>,
}

impl<'a> Entities<'a> {
    pub fn new(compiler: &'a Compiler, notes: &'a Notes, places: &'a [Option<Place>]) -> Self {
        let (variable_ids, function_ids) = Default::default();
        Self {
            compiler,
            notes,
            places,
            variables: Vec::new(),
            functions: Vec::new(),
            variable_ids,
            function_ids,
        }
    }

    pub fn finish(self) -> (Vec<syntax::Variable>, Vec<syntax::Function>) {
        (self.variables, self.functions)
    }

    pub fn form(&mut self, what: &NodeKind) -> Form {
        match what {
            NodeKind::Plain(form) => *form,
            NodeKind::Body(function) => Form::Body(self.function(*function)),
            NodeKind::Declarator(variable) => Form::Declarator(self.variable(variable)),
            NodeKind::MemberInitializer(field) => Form::MemberInitializer(self.variable(field)),
            NodeKind::Variable(entity) => Form::Variable(self.variable(entity)),
            NodeKind::Member(entity) => Form::Member(entity.as_ref().map(|entity| self.variable(entity))),
            NodeKind::Call(function) => Form::Call(function.map(|function| self.function(function))),
            &NodeKind::Launch(kernel, configuration) => {
                Form::Launch { kernel: kernel.map(|kernel| self.function(kernel)), configuration }
            }
        }
    }

    pub fn ty(&self, ty: Type) -> syntax::Type {
        let compiler = self.compiler;
        let ty = compiler.referent(ty).bare();
        let is_stream = |pointee| {
            compiler.class_of(pointee).is_some_and(|it| compiler.text(compiler[it].name) == "CUstream_st")
        };
        match compiler.shape(ty) {
            Shape::Pointer(pointee) if is_stream(pointee) => syntax::Type::Stream,
            Shape::Pointer(pointee) => syntax::Type::Pointer(Box::new(self.ty(pointee))),
            Shape::Array(element, length) => {
                let length = if let Length::Known(length) = length { Some(length) } else { None };
                syntax::Type::Array(Box::new(self.ty(element)), length)
            }
            Shape::Class(class) => {
                syntax::Type::Class { name: compiler.type_name(ty), is_plain: compiler[class].is_plain }
            }
            Shape::Integer(_) | Shape::Floating(_) | Shape::Enum(_) => {
                syntax::Type::Scalar { name: compiler.type_name(ty), bytes: compiler.layout(ty).size }
            }
            _ => syntax::Type::Other,
        }
    }

    fn local(&self, at: Pos, name: Symbol) -> Identity {
        let (file, start) = self.places[at].as_ref().map_or((usize::MAX, at), |it| (it.file, it.bytes.start));
        Identity::Local(file, start, name)
    }

    fn variable(&mut self, entity: &Entity) -> syntax::VariableId {
        let compiler = self.compiler;
        let (identity, name, ty, home, attributes, is_constant) = match *entity {
            Entity::Field(class, index) => {
                let Field { name, ty, attributes, .. } = compiler[class].fields[index];
                let scope = compiler.scope_name(compiler[class].scope);
                (Identity::Named(scope.clone(), name, 0), name, ty, Home::Class(scope), attributes, false)
            }
            Entity::Variable(id) => {
                let Variable { name, at, ty, home, attributes, is_constant, .. } = compiler[id];
                let (identity, home) = match compiler.is_local(home) {
                    true => (self.local(at, name), Home::Local),
                    false => (
                        Identity::Named(compiler.scope_name(home), name, 0),
                        if compiler.tokens[at].built_in { Home::BuiltIn } else { Home::Global },
                    ),
                };
                (identity, name, ty, home, attributes, is_constant)
            }
            _ => unreachable!("only variables and fields are noted"),
        };
        let variable = syntax::Variable {
            name: compiler.text(name).into(),
            ty: self.ty(ty),
            home,
            is_reference: compiler.is_reference(ty),
            is_constant,
            is_shared: matches!(attributes.memory, Some(ir::Storage::Shared | ir::Storage::DynamicShared)),
        };
        let index = *self.variable_ids.entry(identity).or_insert(self.variables.len());
        if index == self.variables.len() {
            self.variables.push(variable);
        }
        syntax::VariableId(index)
    }

    fn function(&mut self, id: FunctionId) -> syntax::FunctionId {
        let compiler = self.compiler;
        let function = &self.compiler[id];
        let is_built_in = compiler.tokens[function.at].built_in;
        let scope = compiler.scope_name(function.home);
        let identity = match function.class.filter(|&class| compiler[class].closure.is_some()) {
            _ if is_built_in => Identity::BuiltIn(id),
            Some(closure) => self.local(compiler[closure].at, function.name),
            None => Identity::Named(scope.clone(), function.name, function.signature.parameters.len()),
        };
        let index = *self.function_ids.entry(identity).or_insert(self.functions.len());
        if index == self.functions.len() {
            let parameter = |(place, &ty): (usize, &Type)| syntax::Parameter {
                variable: None,
                ty: self.ty(ty),
                default: function
                    .default_arguments
                    .get(place)
                    .and_then(|default| self.one_token((*default)?.at)),
            };
            self.functions.push(syntax::Function {
                name: compiler.text(function.name).into(),
                scope,
                is_built_in,
                is_kernel: function.attributes.global,
                is_constructor: function.name == compiler.special.constructor,
                is_destructor: function.name == compiler.special.destructor,
                is_template: function.instance_of.is_some(),
                parameters: function.signature.parameters.iter().enumerate().map(parameter).collect(),
                heads: if is_built_in { Vec::new() } else { self.heads(function.name) },
            });
        }
        // Only one file has the body, and it may not be the first to call the function.
        let variables = function.body.iter().filter(|_| !is_built_in).flat_map(|body| &body.parameters);
        for (place, &variable) in variables.enumerate().take(function.signature.parameters.len()) {
            self.functions[index].parameters[place].variable =
                Some(self.variable(&Entity::Variable(variable)));
        }
        syntax::FunctionId(index)
    }

    fn one_token(&self, at: Pos) -> Option<String> {
        let compiler = self.compiler;
        matches!(compiler.word_at(at + 1), "," | ")")
            .then(|| compiler.text(compiler.tokens[at].symbol).into())
    }

    fn heads(&self, name: Symbol) -> Vec<Head> {
        let tokens = &self.compiler.tokens;
        let mut heads = Vec::new();
        for &at in
            self.notes.heads.iter().filter(|&&at| tokens[at].symbol == name && tokens[at + 1].word == "(")
        {
            let closer = self.places[tokens[at + 1].closer].as_ref().filter(|place| !place.is_expanded);
            let head = closer.map(|place| Head { file: place.file, closer: place.bytes.start });
            heads.extend(head.filter(|head| !heads.contains(head)));
        }
        heads
    }
}
