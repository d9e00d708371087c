//! Whole function bodies: parameters, member initializers and `return`.

use std::mem;

use crate::common::*;
use crate::declarations::special_members::Subobject;
use crate::expressions::initialization::Initializer;

impl Compiler {
    /// Compiles the body if there is one and that has not been done. Errors are reported.
    pub fn compile_function(&mut self, function: FunctionId) {
        if self[function].progress != Progress::NotStarted {
            return;
        }
        if self[function].definition.is_none()
            && let Err(error) = self.find_definition(function)
        {
            self.report(error);
        }
        let Some(definition) = self[function].definition.clone() else { return };
        let source = match &definition {
            Definition::Written { body, .. } => *body,
            Definition::Defaulted => Source { at: self[function].at, scope: self[function].home },
        };
        let errors = self.errors;
        self[function].progress = Progress::Started;
        let compiled = self.detached(source, |this| {
            this.context.origin = this[function].origin.or(this.context.origin);
            let result = this.in_new_scope(ScopeKind::Function(function), |this| {
                this.function_body(function, &definition).inspect(|()| this.note_body(source.at, function))
            });
            result.map_err(|error| this.report(error)).map_err(|()| Error::already_reported())
        });
        self[function].progress =
            if compiled.is_ok() && self.errors == errors { Progress::Done } else { Progress::Failed };
    }

    fn function_body(&mut self, function: FunctionId, definition: &Definition) -> Result<()> {
        let Function { at, class, ref signature, .. } = self[function];
        let signature = signature.clone();
        let errors = self.errors;
        self.context.function = Some(function);
        self.context.body.declared_result = signature.result;
        if self.is_class(signature.result) {
            self.complete_layout(signature.result, at)?;
        }
        for &parameter in &signature.parameters {
            self.complete_layout(parameter, at)?;
        }
        let (parameters, statements) = match (definition, class) {
            (Definition::Written { parameters, .. }, _) => (
                self.bind_parameters(parameters),
                self.collect_statements(|this| this.written_body(function))?,
            ),
            (Definition::Defaulted, Some(class)) => {
                let (parameters, mut values) = self.unnamed_parameters(function)?;
                (parameters, self.defaulted_body(function, class, values.pop())?)
            }
            (Definition::Defaulted, None) => return Err(Error::already_reported()),
        };
        if self.has_auto(self[function].signature.result) && self.errors == errors {
            Rc::make_mut(&mut self[function].signature).result = Type::VOID;
        }
        let body = &self.context.body;
        if let Some(&(label, at)) = body.gotos.iter().find(|goto| !body.labels.contains_key(&goto.0)) {
            bail!(at, "this function has no label `{}`", self.text(label));
        }
        self.set_body(function, parameters, statements);
        Ok(())
    }

    fn set_body(&mut self, function: FunctionId, parameters: Vec<VariableId>, statements: Vec<Stmt>) {
        let state = mem::take(&mut self.context.body);
        let first = state.returns.first().copied().flatten();
        self[function].body = Some(Rc::new(Body {
            parameters,
            statement: Stmt::Block(statements, 0..Pos::MAX),
            labels: state.labels,
            returned_variable: first.filter(|_| state.returns.iter().all(|&variable| variable == first)),
            has_try: state.has_try,
            end: self.at.saturating_sub(1).max(self[function].at),
        }));
    }

    fn unnamed_parameters(&mut self, function: FunctionId) -> Result<(Vec<VariableId>, Vec<Expr>)> {
        let at = self[function].at;
        let types = self[function].signature.parameters.clone();
        let variables: Vec<VariableId> =
            types.into_iter().map(|ty| self.new_variable(self.special.none, ty, at)).collect();
        let values = variables
            .iter()
            .map(|&variable| self.variable_expression(variable, at))
            .collect::<Result<_>>()?;
        Ok((variables, values))
    }

    fn as_function<T>(
        &mut self,
        function: FunctionId,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let inner = Context { function: Some(function), origin: self.user_place(), ..Context::default() };
        let outer = mem::replace(&mut self.context, inner);
        self[function].progress = Progress::Done;
        let result = work(self);
        self.context = outer;
        result
    }

    /// Gives a function of the compiler's own its statements. With none, it gets no body.
    pub fn write_body(
        &mut self,
        function: FunctionId,
        write: impl FnOnce(&mut Self) -> Result<Vec<Stmt>>,
    ) -> Result<()> {
        self.as_function(function, |this| {
            let statements = write(this)?;
            if !statements.is_empty() {
                this.set_body(function, Vec::new(), statements);
            }
            Ok(())
        })
    }

    /// Makes a function return what `call` makes of its arguments.
    pub fn write_forwarder(
        &mut self,
        function: FunctionId,
        call: impl FnOnce(&mut Self, Vec<Expr>) -> Result<Expr>,
    ) -> Result<()> {
        self.as_function(function, |this| {
            let (parameters, values) = this.unnamed_parameters(function)?;
            let forward = |(value, &variable): (Expr, &VariableId)| {
                if matches!(this.shape(this[variable].ty), Shape::Reference(_)) {
                    value
                } else {
                    moved(&value)
                }
            };
            let arguments = values.into_iter().zip(&parameters).map(forward).collect();
            let result = call(this, arguments)?;
            let statement = Stmt::Return(Some(result), this[function].at);
            this.set_body(function, parameters, vec![statement]);
            Ok(())
        })
    }

    fn written_body(&mut self, function: FunctionId) -> Result<()> {
        let body = |this: &mut Self| {
            let Function { name, class, at, .. } = this[function];
            let frame = match class.zip(this.own_this_if_special(name, at)?) {
                Some((class, object)) if name == this.special.constructor => {
                    this.member_initializers(class, &object)?
                }
                Some((class, object)) => this.destructor_frame(class, &object)?,
                None => Vec::new(),
            };
            this.context.body.statements.extend(frame);
            this.emit_scoped(|this| {
                this.braced_statements()?;
                this.insert_line(this.context.body.statements.len(), this.at - 1);
                Ok(())
            })
        };
        if self.word() == "try" { self.try_statement(body) } else { body(self) }
    }

    fn own_this_if_special(&mut self, name: Symbol, at: Pos) -> Result<Option<Expr>> {
        [self.special.constructor, self.special.destructor].contains(&name).then(|| self.this(at)).transpose()
    }

    fn member_initializers(&mut self, class: ClassId, this: &Expr) -> Result<Vec<Stmt>> {
        let given = if self.eat(":") {
            self.comma_list("{", |compiler| compiler.member_initializer(class))?
        } else {
            Vec::new()
        };
        match &given[..] {
            [(Subobject::Base(own), delegated)] if *own == class => {
                Ok(vec![Stmt::Expression(emplace(this.clone(), delegated.clone()))])
            }
            _ => self.initialize_subobjects(class, this, given),
        }
    }

    fn member_initializer(&mut self, class: ClassId) -> Result<(Subobject, Expr)> {
        let mut name = self.name_in(Some(self[class].scope))?;
        if name.found.is_empty() {
            name.found = self.lookup_type(name.symbol);
        }
        let named_class = match name.found.first().and_then(|entity| self.function_of(entity)) {
            Some(constructor) => self[constructor].class,
            None => name.as_type().and_then(|ty| self.class_of(ty)),
        };
        let (part, ty) = match (&name.found[..], named_class) {
            (&[Entity::Field(owner, index)], _) if owner == class => {
                (Subobject::Field(index), self[class].fields[index].ty)
            }
            (_, Some(base))
                if base == class || self[class].bases.iter().any(|direct| direct.class == base) =>
            {
                (Subobject::Base(base), self[base].ty)
            }
            ([], _) => return Err(self.unknown_name(name.at, name.symbol, Some(self[class].scope))),
            _ => {
                bail!(name.at, "`{}` is not a member or a direct base of this class", self.text(name.symbol))
            }
        };
        if !matches!(self.word(), "(" | "{") {
            return Err(self.expected("`(` or `{`"));
        }
        let initializer = self.initializer()?;
        self.note_member_initializer(name.at, &name.found, ty);
        Ok((part, self.initialize(ty, initializer, name.at)?))
    }

    pub(super) fn return_statement(&mut self) -> Result<()> {
        let at = self.advance();
        let Some(function) = self.context.function else {
            bail!(at, "this `return` is not inside a function")
        };
        let start = self.at;
        let value = match self.word() {
            ";" => None,
            "{" => Some(self.braced_list()?),
            _ => Some(self.expression()?),
        };
        if self.has_auto(self.context.body.declared_result) {
            self.deduce_result(function, value.clone(), at)?;
        }
        let result = self[function].signature.result;
        let value = match value {
            None if result.is_void() || self.in_c() => None,
            None => bail!(at, "this function must return a value of type `{}`", self.type_name(result)),
            Some(value) if result.is_void() && !value.ty.is_void() => {
                bail!(start, "this function returns `void`, so `return` takes no value")
            }
            Some(value) if result.is_void() => Some(value),
            Some(value) => Some(self.returned_value(value, result)?),
        };
        self.emit(Stmt::Return(value, at));
        self.expect(";")
    }

    fn deduce_result(&mut self, function: FunctionId, value: Option<Expr>, at: Pos) -> Result<()> {
        let deduced = match value.filter(|value| !value.ty.is_void()) {
            Some(value) => self.deduce_auto(self.context.body.declared_result, value, at)?,
            None => Type::VOID,
        };
        let known = self[function].signature.result;
        if !self.has_auto(known) && known != deduced {
            bail!(
                at,
                "this returns `{}`, but an earlier `return` gave `{}`",
                self.type_name(deduced),
                self.type_name(known)
            );
        }
        Rc::make_mut(&mut self[function].signature).result = deduced;
        Ok(())
    }

    /// A local variable is moved from, or where g++ would, built in the caller's place.
    fn returned_value(&mut self, value: Expr, result: Type) -> Result<Expr> {
        let local = match value.kind {
            Kind::Variable(variable)
                if self[variable].storage.is_none()
                    && self.is_class(value.ty)
                    && !self.is_reference(result) =>
            {
                Some(variable)
            }
            _ => None,
        };
        let is_outermost = |&variable: &VariableId| {
            let parent = self[self[variable].home].parent;
            self[self[variable].home].kind == ScopeKind::Block
                && parent.is_some_and(|parent| matches!(self[parent].kind, ScopeKind::Function(_)))
        };
        let elided = local.filter(is_outermost).filter(|_| value.ty.bare() == result.bare());
        self.context.body.returns.push(elided);
        match local.map(|_| self.convert(moved(&value), result)) {
            Some(Ok(moved)) => Ok(moved),
            _ => self.initialize(result, Initializer::Copy(value), self.at),
        }
    }
}
