//! Deducing template arguments by matching types against patterns. What is deduced is only a
//! proposal: the declaration is then parsed with it, and checked as any other would be.

use crate::common::*;
use crate::expressions::initialization::Initializer;

pub(super) struct Deduction {
    parameters: Rc<[TemplateParameter]>,
    pub values: Vec<Option<Argument>>,
    /// Which values were written out, and so need not agree with the function's arguments.
    explicit: Vec<bool>,
}

impl Deduction {
    pub fn new(parameters: &Rc<[TemplateParameter]>) -> Self {
        Self::starting_with(parameters, vec![None; parameters.len()])
    }

    pub fn starting_with(parameters: &Rc<[TemplateParameter]>, values: Vec<Option<Argument>>) -> Self {
        Self {
            parameters: parameters.clone(),
            explicit: values.iter().map(Option::is_some).collect(),
            values,
        }
    }

    fn set(&mut self, index: usize, argument: Argument) -> bool {
        match self.values.get_mut(index) {
            Some(Some(known)) => self.explicit[index] || same_argument(known, &argument),
            Some(unknown) => unknown.replace(argument).is_none(),
            None => false,
        }
    }
}

pub(super) fn same_argument(first: &Argument, second: &Argument) -> bool {
    match (first, second) {
        (Argument::Value(_, first), Argument::Value(_, second)) => first == second,
        (Argument::Pack(first), Argument::Pack(second)) => {
            first.len() == second.len()
                && first.iter().zip(second.iter()).all(|(first, second)| same_argument(first, second))
        }
        _ => first == second,
    }
}

fn as_arguments(types: &[Type]) -> Vec<Argument> {
    types.iter().map(|&ty| Argument::Type(ty)).collect()
}

impl Compiler {
    /// With `loose`, the type may still gain qualifiers or be converted to a base.
    pub(super) fn deduce_type(
        &mut self,
        pattern: Type,
        actual: Type,
        deduction: &mut Deduction,
        loose: bool,
    ) -> bool {
        if !self.is_dependent(pattern) {
            return loose || pattern == actual;
        }
        let shape = self.shape(pattern);
        let qualifiers_fit = match shape {
            Shape::Parameter(_) | Shape::Array(..) => actual.has_qualifiers_of(pattern),
            _ => pattern.qualifiers() == actual.qualifiers(),
        };
        match (shape, self.shape(actual)) {
            (Shape::Dependent, _) => true,
            _ if !loose && !qualifiers_fit => false,
            (Shape::Parameter(index), _) => {
                deduction.set(index, Argument::Type(actual.without(pattern.qualifiers())))
            }
            (Shape::Pointer(pattern), Shape::Pointer(actual)) => {
                self.deduce_type(pattern, actual, deduction, loose)
            }
            (Shape::Reference(pattern), Shape::Reference(actual))
            | (Shape::RvalueReference(pattern), Shape::RvalueReference(actual)) => {
                self.deduce_type(pattern, actual, deduction, false)
            }
            (Shape::Array(pattern, wanted), Shape::Array(actual, length)) => {
                let fits = match (wanted, length) {
                    (Length::Dependent(wanted), Length::Known(count)) => self.deduce_argument(
                        &Argument::Type(wanted),
                        &Argument::Value(Type::SIZE, count as i64),
                        deduction,
                    ),
                    (Length::Dependent(wanted), Length::Dependent(length)) => {
                        self.deduce_type(wanted, length, deduction, false)
                    }
                    _ => wanted == length,
                };
                fits && self.deduce_type(pattern, actual, deduction, loose)
            }
            (Shape::Function(pattern), Shape::Function(actual)) => {
                (pattern.variadic, pattern.qualifiers, pattern.needs_rvalue)
                    == (actual.variadic, actual.qualifiers, actual.needs_rvalue)
                    && self.deduce_type(pattern.result, actual.result, deduction, false)
                    && self.deduce_list(
                        &as_arguments(&pattern.parameters),
                        &as_arguments(&actual.parameters),
                        deduction,
                        false,
                    )
            }
            (
                Shape::MemberPointer { class, member },
                Shape::MemberPointer { class: owner, member: actual },
            ) => {
                self.deduce_type(class, owner, deduction, false)
                    && self.deduce_type(member, actual, deduction, false)
            }
            (Shape::Specialization(head, patterns), Shape::Specialization(other, arguments)) => {
                self.deduce_argument(&head, &other, deduction)
                    && self.deduce_list(&patterns, &arguments, deduction, false)
            }
            (Shape::Specialization(head, patterns), Shape::Class(class)) => {
                self.deduce_instance(&head, &patterns, class, deduction)
                    || (loose
                        && self.try_complete(class)
                        && self.all_bases(class)[1..]
                            .iter()
                            .any(|base| self.deduce_instance(&head, &patterns, base.class, deduction)))
            }
            _ => self.is_explicit(pattern, deduction) && loose,
        }
    }

    fn deduce_instance(
        &mut self,
        head: &Argument,
        patterns: &[Argument],
        class: ClassId,
        deduction: &mut Deduction,
    ) -> bool {
        let Some((template, arguments)) = self[class].instance_of.clone() else { return false };
        let before = deduction.values.clone();
        let has_defaults =
            self[template].declaration.parameters.iter().any(|parameter| parameter.default.is_some());
        let fits = self.deduce_argument(head, &Argument::Template(template), deduction)
            && self.deduce_list(patterns, &arguments, deduction, has_defaults);
        if !fits {
            deduction.values = before;
        }
        fits
    }

    fn deduce_argument(&mut self, pattern: &Argument, actual: &Argument, deduction: &mut Deduction) -> bool {
        match (pattern, actual) {
            (&Argument::Type(pattern), &Argument::Type(actual)) => {
                self.deduce_type(pattern, actual, deduction, false)
            }
            (&Argument::Type(pattern), _) => match self.shape(pattern) {
                Shape::Parameter(index) => deduction.set(index, actual.clone()),
                shape => shape == Shape::Dependent,
            },
            _ => same_argument(pattern, actual),
        }
    }

    fn expansion_pattern(&self, argument: &Argument) -> Option<Type> {
        match *argument {
            Argument::Type(ty) if let Shape::Expansion(pattern) = self.shape(ty) => Some(pattern),
            _ => None,
        }
    }

    pub(super) fn deduce_list(
        &mut self,
        patterns: &[Argument],
        actual: &[Argument],
        deduction: &mut Deduction,
        may_be_longer: bool,
    ) -> bool {
        for (index, pattern) in patterns.iter().enumerate() {
            if let Some(pattern) = self.expansion_pattern(pattern) {
                let rest = &actual[index..];
                return self.deduce_pack(pattern, rest.len(), deduction, |this, element, deduction| {
                    let actual =
                        this.expansion_pattern(&rest[element]).map_or(rest[element].clone(), Argument::Type);
                    this.deduce_argument(&Argument::Type(pattern), &actual, deduction)
                });
            }
            match actual.get(index) {
                Some(actual)
                    if self.expansion_pattern(actual).is_none()
                        && self.deduce_argument(pattern, actual, deduction) => {}
                _ => return false,
            }
        }
        may_be_longer || patterns.len() == actual.len()
    }

    /// Deduces the packs in a pattern, one element at a time.
    fn deduce_pack(
        &mut self,
        pattern: Type,
        count: usize,
        deduction: &mut Deduction,
        mut element: impl FnMut(&mut Self, usize, &mut Deduction) -> bool,
    ) -> bool {
        let is_deduced = |&index: &usize| {
            deduction.parameters[index].is_pack && !deduction.explicit[index] && self.mentions(pattern, index)
        };
        let packs: Vec<usize> = (0..deduction.values.len()).filter(is_deduced).collect();
        let earlier: Vec<Option<Argument>> =
            packs.iter().map(|&pack| deduction.values[pack].take()).collect();
        let mut elements = vec![Vec::new(); packs.len()];
        for index in 0..count {
            if !element(self, index, deduction) {
                return false;
            }
            for (&pack, elements) in packs.iter().zip(&mut elements) {
                elements.extend(deduction.values[pack].take());
            }
        }
        packs.into_iter().zip(earlier).zip(elements).all(|((pack, earlier), elements)| {
            deduction.values[pack] = earlier;
            elements.len() < count || deduction.set(pack, Argument::Pack(elements.into()))
        })
    }

    fn mentions(&self, pattern: Type, parameter: usize) -> bool {
        self.type_contains(pattern, &|shape| *shape == Shape::Parameter(parameter))
    }

    /// Whether nothing is left to deduce from a pattern, so that any conversion will do.
    fn is_explicit(&self, pattern: Type, deduction: &Deduction) -> bool {
        !self.type_contains(pattern, &|shape| matches!(*shape, Shape::Parameter(index) if deduction.explicit.get(index) != Some(&true)))
    }

    /// Deduces from the arguments of a call.
    pub(super) fn deduce_call(
        &mut self,
        parameters: &[Type],
        arguments: &[Expr],
        deduction: &mut Deduction,
    ) -> bool {
        for (index, &parameter) in parameters.iter().enumerate() {
            if let Shape::Expansion(pattern) = self.shape(parameter) {
                let rest = arguments.get(index..).unwrap_or_default();
                return index + 1 < parameters.len()
                    || self.deduce_pack(pattern, rest.len(), deduction, |this, element, deduction| {
                        this.deduce_from_value(pattern, &rest[element], deduction)
                    });
            }
            if arguments
                .get(index)
                .is_some_and(|argument| !self.deduce_from_value(parameter, argument, deduction))
            {
                return false;
            }
        }
        true
    }

    fn deduce_from_value(&mut self, parameter: Type, argument: &Expr, deduction: &mut Deduction) -> bool {
        if self.is_explicit(parameter, deduction) {
            return true;
        }
        let pattern = self.referent(parameter);
        let argument = match &argument.kind {
            Kind::List(items) => return self.deduce_from_list(pattern, items, deduction),
            Kind::Overloads(_) => match self.unevaluated(|this| this.resolve(argument.clone())) {
                Ok(only) => only,
                Err(_) => return true,
            },
            _ => argument.clone(),
        };
        let is_forwarding = matches!(self.shape(parameter), Shape::RvalueReference(_))
            && pattern.qualifiers() == 0
            && matches!(self.shape(pattern), Shape::Parameter(_));
        let actual = match () {
            () if is_forwarding && argument.is_lvalue() => self.reference_to(argument.ty),
            () if pattern != parameter => argument.ty,
            () => self.decayed(argument.ty),
        };
        self.deduce_type(pattern, actual, deduction, true)
    }

    fn deduce_from_list(&mut self, pattern: Type, items: &[ListItem], deduction: &mut Deduction) -> bool {
        let element = match self.shape(pattern) {
            Shape::Specialization(Argument::Template(template), arguments)
                if self.text(self[template].name) == "initializer_list" =>
            {
                let Some(&Argument::Type(element)) = arguments.first() else { return true };
                element
            }
            Shape::Array(element, Length::Dependent(length)) => {
                self.deduce_argument(
                    &Argument::Type(length),
                    &Argument::Value(Type::SIZE, items.len() as i64),
                    deduction,
                );
                element
            }
            _ => return true,
        };
        items.iter().all(|item| self.deduce_from_value(element, &item.value, deduction))
    }

    /// Whether every call that suits the first function template also suits the second, and not
    /// the other way round.
    pub fn is_more_specialized(&mut self, first: TemplateId, second: TemplateId, arguments: usize) -> bool {
        let (Some(one), Some(other)) =
            (self.function_of(&Entity::Template(first)), self.function_of(&Entity::Template(second)))
        else {
            return false;
        };
        let [ones, others] = [(one, other), (other, one)].map(|(own, rival)| {
            // Against a member operator, a free one has an extra first parameter.
            let is_extra = self[own].class.is_none() && self[rival].class.is_some();
            self[own]
                .signature
                .parameters
                .iter()
                .copied()
                .skip(is_extra.into())
                .take(arguments.max(1))
                .collect::<Vec<_>>()
        });
        match (self.accepts_all(second, &others, &ones), self.accepts_all(first, &ones, &others)) {
            (true, true) => {
                let narrowness = |this: &Self, ty: Type| {
                    (matches!(this.shape(ty), Shape::Reference(_)), this.referent(ty).qualifiers())
                };
                let is_variadic = |function: FunctionId| {
                    self[function]
                        .signature
                        .parameters
                        .last()
                        .is_some_and(|&last| matches!(self.shape(last), Shape::Expansion(_)))
                };
                let references = ones
                    .iter()
                    .zip(&others)
                    .filter(|pair| self.is_reference(*pair.0) && self.is_reference(*pair.1));
                let order = references
                    .map(|(&one, &other)| narrowness(self, one).cmp(&narrowness(self, other)))
                    .find(|order| order.is_ne());
                order.map_or(is_variadic(other) && !is_variadic(one), |order| order.is_gt())
            }
            (forward, _) => forward,
        }
    }

    fn accepts_all(&mut self, template: TemplateId, patterns: &[Type], actual: &[Type]) -> bool {
        let mut strip = |types: &[Type]| -> Vec<Argument> {
            let stripped = |&ty: &Type| match self.shape(ty) {
                Shape::Expansion(pattern) => self.make_type(Shape::Expansion(self.referent(pattern).bare())),
                _ => self.referent(ty).bare(),
            };
            types.iter().map(stripped).map(Argument::Type).collect()
        };
        let patterns = strip(patterns);
        let actual = strip(actual);
        let mut deduction = Deduction::new(&self[template].declaration.parameters);
        let has_pack = patterns.last().is_some_and(|last| self.expansion_pattern(last).is_some());
        let count =
            if has_pack { patterns.len().min(actual.len() + 1) } else { patterns.len().min(actual.len()) };
        self.deduce_list(&patterns[..count], &actual, &mut deduction, true)
    }

    /// The type of a declaration with `auto`, or with a template's name and no arguments.
    pub fn deduce_declared_type(
        &mut self,
        declared: Type,
        initializer: &Initializer,
        at: Pos,
    ) -> Result<Type> {
        if let Shape::Deduced(template) = self.shape(declared) {
            return Ok(self.deduce_class(template, initializer, at)?.with(declared.qualifiers()));
        }
        if !self.has_auto(declared) {
            return Ok(declared);
        }
        let value = match initializer {
            Initializer::Copy(value) => Some(value.clone()),
            Initializer::Direct(values) if values.len() == 1 => Some(values[0].clone()),
            Initializer::List(list) => {
                list.list().filter(|items| items.len() == 1).map(|items| items[0].value.clone())
            }
            _ => None,
        };
        let Some(mut value) = value else {
            bail!(at, "`auto` needs one initial value to take its type from")
        };
        if let Some(first) = value.list().and_then(|items| items.first().cloned()) {
            let element = Argument::Type(self.decayed(first.value.ty));
            let list = self.std_instance("initializer_list", &[element]);
            value = prvalue(
                Kind::This,
                list.ok_or_else(|| error!(at, "this list needs `#include <initializer_list>`"))?,
                at,
            );
        }
        self.deduce_auto(declared, value, at)
    }

    pub fn deduce_auto(&mut self, declared: Type, value: Expr, at: Pos) -> Result<Type> {
        let value = self.unevaluated(|this| this.resolve(value))?;
        if declared == Type::DECLTYPE_AUTO {
            return Ok(self.declared_type(&value, self.at));
        }
        let parameter = TemplateParameter {
            name: self.special.none,
            kind: ParameterKind::Type,
            is_pack: false,
            default: None,
        };
        let mut deduction = Deduction::new(&Rc::from([parameter]));
        let placeholder = self.make_type(Shape::Parameter(0));
        let pattern = self.replace_auto(declared, placeholder);
        match (self.deduce_from_value(pattern, &value, &mut deduction), &deduction.values[0]) {
            (true, &Some(Argument::Type(deduced))) => Ok(self.replace_auto(declared, deduced)),
            _ => bail!(
                at,
                "`{}` does not fit a value of type `{}`",
                self.type_name(declared),
                self.type_name(value.ty)
            ),
        }
    }

    fn replace_auto(&mut self, ty: Type, replacement: Type) -> Type {
        let make: fn(&mut Self, Type) -> Type = match self.shape(ty) {
            Shape::Auto => return self.qualified(replacement, ty.qualifiers()),
            Shape::Pointer(_) => Self::pointer_to,
            Shape::Reference(_) => Self::reference_to,
            Shape::RvalueReference(_) => Self::rvalue_reference_to,
            _ => return ty,
        };
        let inner = self.replace_auto(self.pointee(ty).unwrap_or(self.referent(ty)), replacement);
        make(self, inner).with(ty.qualifiers())
    }
}
