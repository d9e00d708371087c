//! Lambdas. A closure gains a field whenever its body names a variable from outside.

use crate::common::*;
use crate::declarations::declarator::Declarator;

/// The tokens of a generic lambda's `auto` parameters are rewritten to names that start with this.
const INVENTED_PREFIX: &str = "auto:";

impl Compiler {
    pub(super) fn lambda(&mut self) -> Result<Expr> {
        let at = self.advance();
        let scope = self.add_scope(Some(self.scope), ScopeKind::Block);
        let class = self.new_class(self.special.none, scope, at);
        let closure =
            Closure { parent: self.context.function, default_by_reference: None, captures: Vec::new() };
        (self[class].closure, self[class].progress, self[class].is_aggregate) =
            (Some(closure), Progress::Started, false);
        self.with_angle(Angle::Nothing, |this| {
            this.comma_list("]", |this| this.listed_capture(class, scope))
        })?;
        self.expect("]")?;
        let operator = self.in_scope(self[class].scope, |this| this.call_operator(class))?;
        self.finish_class(class, Attributes::default());
        let closure = self[class].closure.clone().ok_or_else(Error::already_reported)?;
        if let Some(operator) = operator.filter(|_| closure.captures.is_empty()) {
            self.add_pointer_conversion(class, operator)?;
        }
        let fields = self[class].fields.clone();
        self.build(self[class].ty, false, at, |this, place| {
            let step = |(field, capture): (Field, Capture)| {
                let is_ready = this.is_reference(field.ty) || !capture.value.is_glvalue();
                let value = if is_ready { capture.value } else { this.copy_memberwise(capture.value)? };
                Ok(this.initialize_field(&place, &field, value))
            };
            fields.into_iter().zip(closure.captures).map(step).collect()
        })
    }

    fn listed_capture(&mut self, class: ClassId, scope: ScopeId) -> Result<()> {
        let at = self.at;
        if matches!(self.word(), "=" | "&") && matches!(self.word_ahead(1), "," | "]") {
            let by_reference = self.word() == "&";
            self.advance();
            self[class]
                .closure
                .iter_mut()
                .for_each(|closure| closure.default_by_reference = Some(by_reference));
            return Ok(());
        }
        let copies_object = self.eat("*");
        if self.eat("this") {
            return self.capture(class, None, !copies_object, at).map(drop);
        }
        let by_reference = self.eat("&");
        if self.is_identifier(self.at) && matches!(self.word_ahead(1), "=" | "{" | "(") {
            let name = self.identifier()?;
            let initializer = self.initializer()?;
            let declared = if by_reference { self.reference_to(Type::AUTO) } else { Type::AUTO };
            let ty = self.deduce_declared_type(declared, &initializer, at)?;
            let value = self.initialize(ty, initializer, at)?;
            let variable = self.new_variable(name, ty, at);
            self.bind(scope, name, Entity::Variable(variable), at);
            self.add_capture(class, ty, Capture { variable: Some(variable), value });
            return Ok(());
        }
        let name = self.name()?;
        match name.found[..] {
            [Entity::Variable(variable)] if self[variable].storage.is_some() => Ok(()),
            [Entity::Variable(variable)] => {
                self.capture(class, Some(variable), by_reference, name.at).map(drop)
            }
            [] => Err(self.not_found(&name)),
            _ => bail!(
                name.at,
                "`{}` is not a local variable, so it cannot be captured",
                self.text(name.symbol)
            ),
        }
    }

    /// Gives the index of the new field. `None` stands for `*this`.
    fn capture(
        &mut self,
        class: ClassId,
        variable: Option<VariableId>,
        by_reference: bool,
        at: Pos,
    ) -> Result<usize> {
        let parent = self[class].closure.as_ref().and_then(|closure| closure.parent);
        let current = std::mem::replace(&mut self.context.function, parent);
        let value = match variable {
            Some(variable) => self.variable_expression(variable, at),
            None => self.this(at).and_then(|this| self.dereference(this, at)),
        };
        self.context.function = current;
        let value = value?;
        let ty = if by_reference || self.is_function(value.ty) {
            self.reference_to(value.ty)
        } else {
            value.ty.bare()
        };
        self.complete_layout(ty, at)?;
        Ok(self.add_capture(class, ty, Capture { variable, value }))
    }

    fn add_capture(&mut self, class: ClassId, ty: Type, capture: Capture) -> usize {
        self.add_field(class, self.plain_field(self.special.none, ty));
        self.lay_out(class, Attributes::default(), false);
        self[class].closure.iter_mut().for_each(|closure| closure.captures.push(capture.clone()));
        self[class].fields.len() - 1
    }

    /// The field for a variable, added now if the closure is still open and has a default.
    fn capture_index(&mut self, class: ClassId, variable: Option<VariableId>, at: Pos) -> Result<usize> {
        let closure = self[class].closure.as_ref().ok_or_else(Error::already_reported)?;
        if let Some(index) = closure.captures.iter().position(|capture| capture.variable == variable) {
            return Ok(index);
        }
        match closure.default_by_reference.filter(|_| self[class].progress == Progress::Started) {
            Some(by_reference) => self.capture(class, variable, by_reference || variable.is_none(), at),
            None => {
                let name = variable.map_or("this", |variable| self.text(self[variable].name));
                Err(error!(at, "the lambda does not capture `{name}`")
                    .help(format!("write `[{name}]`, `[=]` or `[&]`")))
            }
        }
    }

    pub(super) fn current_closure(&self) -> Option<ClassId> {
        let function = &self[self.context.function?];
        function.class.filter(|&class| self[class].closure.is_some() && function.name == self.special.call)
    }

    pub(super) fn captured(&mut self, variable: Option<VariableId>, at: Pos) -> Result<Expr> {
        let (Some(class), Some(this)) = (self.current_closure(), self.own_this(at)) else {
            bail!(at, "a local variable of the enclosing function cannot be used here");
        };
        let index = self.capture_index(class, variable, at)?;
        let closure = self.dereference(this, at)?;
        Ok(self.field_of(&closure, class, index))
    }

    /// Parses from the parameters up to the body.
    pub fn lambda_declarator(&mut self) -> Result<Declarator> {
        let mut declarator = self.unnamed_declarator(Type::AUTO, Attributes::default());
        declarator.name.symbol = self.special.call;
        self.attributes(&mut declarator.attributes)?;
        let ty = self.with_angle(Angle::Nothing, |this| this.function_suffix(&mut declarator))?;
        let mut signature = self.signature(ty).map(|signature| (*signature).clone()).unwrap_or_default();
        signature.qualifiers = if declarator.attributes.is_mutable { 0 } else { CONST };
        declarator.ty = self.function_type(signature);
        if self.word() == "{" { Ok(declarator) } else { Err(self.expected("the lambda's body")) }
    }

    /// Gives the function, unless the lambda is generic.
    fn call_operator(&mut self, class: ClassId) -> Result<Option<FunctionId>> {
        if self.word() == "<" {
            return Err(Error::unsupported(self.at, "template parameters on lambdas (C++20)"));
        }
        let parameters = self.invent_parameters();
        let source = self.here();
        if parameters.is_empty() {
            let declarator = self.lambda_declarator()?;
            let mut function = self.function_from(&declarator)?;
            function.definition =
                Some(Definition::Written { body: self.here(), parameters: declarator.parameters });
            let function = self.add_method(function);
            self.bind(source.scope, self.special.call, Entity::Function(function), source.at);
            self.compile_function(function);
            self.skip();
            return if self[function].progress == Progress::Failed {
                Err(Error::already_reported())
            } else {
                Ok(Some(function))
            };
        }
        let declarator = self.with_parameters_in_scope(|this| {
            parameters
                .iter()
                .enumerate()
                .for_each(|(index, parameter)| this.bind_placeholder(parameter, index));
            this.lambda_declarator()
        })?;
        let function = self.function_from(&declarator)?;
        let pattern = Pattern { parameters: parameters.into(), source };
        let template = self.add_function_template(function, pattern.clone());
        self[template].definition = Some(pattern);
        self.bind(source.scope, self.special.call, Entity::Template(template), source.at);
        self.capture_mentioned(class, &declarator.parameters);
        self.skip();
        Ok(None)
    }

    /// Turns each `auto` among the parameters into a template parameter.
    fn invent_parameters(&mut self) -> Vec<TemplateParameter> {
        let open = self.find_stop(self.at, &["(", "{"]);
        let mut parameters = Vec::new();
        let mut at = open + 1;
        while self.word_at(open) == "(" && at < self.tokens[open].closer {
            if self.word_at(at) == "auto" {
                self.prelude_tokens = self.prelude_tokens.min(at);
                self.tokens[at].symbol = self.intern(&format!("{INVENTED_PREFIX}{at}"));
                (self.tokens[at].lexeme, self.tokens[at].word) = (Lexeme::Identifier, "");
            }
            let name = self.tokens[at].symbol;
            if self.is_identifier(at) && self.text(name).starts_with(INVENTED_PREFIX) {
                let is_pack = self.word_at(self.find_stop(at, &[",", "..."])) == "...";
                parameters.push(TemplateParameter {
                    name,
                    kind: ParameterKind::Type,
                    is_pack,
                    default: None,
                });
            }
            at = self.after(at);
        }
        parameters
    }

    /// A generic body is compiled after its closure is complete, so all that it names is captured now.
    fn capture_mentioned(&mut self, class: ClassId, parameters: &Parameters) {
        for at in self.at..self.tokens[self.at].closer {
            let name = self.tokens[at].symbol;
            let is_own = parameters.list.iter().any(|parameter| parameter.name == name);
            let is_free =
                self.is_identifier(at) && !is_own && !matches!(self.word_at(at - 1), "." | "->" | "::");
            let entities = match self.peek_lookup(name).filter(|_| is_free) {
                Some(Entity::Pack { elements, .. }) => elements.to_vec(),
                entity => entity.into_iter().collect(),
            };
            let is_member = |entity: &Entity| {
                matches!(entity, Entity::Field(..))
                    || self.function_of(entity).is_some_and(|function| self[function].class.is_some())
            };
            let needs_this = self.word_at(at) == "this" || entities.iter().any(is_member);
            let automatic = |entity: &Entity| {
                if let &Entity::Variable(variable) = entity {
                    self[variable].storage.is_none().then_some(Some(variable))
                } else {
                    None
                }
            };
            for variable in
                entities.iter().filter_map(automatic).chain(needs_this.then_some(None)).collect::<Vec<_>>()
            {
                // What cannot be captured is reported if an instance really uses it.
                self.capture_index(class, variable, at).ok();
            }
        }
    }

    /// A lambda that captures nothing converts to a pointer to a function.
    fn add_pointer_conversion(&mut self, class: ClassId, operator: FunctionId) -> Result<()> {
        let Class { scope, at, ty, .. } = &self[class];
        let attributes = self[operator].attributes;
        let scope = *scope;
        let at = *at;
        let ty = *ty;
        let signature = Rc::new(Signature { qualifiers: 0, ..(*self[operator].signature).clone() });
        let name = self.intern("(invoker)");
        let invoker = self
            .add_function(Function { attributes, ..self.blank_function(name, scope, signature.clone(), at) });
        self.write_forwarder(invoker, |this, arguments| {
            let closure = this.build(ty, false, at, |_, _| Ok(Vec::new()))?;
            this.function_call(operator, Some(closure), arguments, true, at)
        })?;
        let function_type = self.make_type(Shape::Function(signature));
        let signature =
            Signature { result: self.pointer_to(function_type), qualifiers: CONST, ..Signature::default() };
        let blank = self.blank_function(self.special.conversion, scope, Rc::new(signature), at);
        let conversion = self.add_function(Function { class: Some(class), ..blank });
        self.bind(scope, self.special.conversion, Entity::Function(conversion), at);
        self.write_forwarder(conversion, |this, _| {
            this.function_expression(invoker, at).map(|function| this.address_of(&function))
        })
    }
}
